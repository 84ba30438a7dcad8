/*
 * insert.h
 *		Plans batched inserts.
 */
#ifndef SF_PLAN_INSERT_H
#define SF_PLAN_INSERT_H

extern void sf_batch_insert_init(void);

#endif
