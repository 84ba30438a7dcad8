/*
 * plan.h
 *		Plans batched inserts.
 */
#ifndef SF_INSERT_PLAN_H
#define SF_INSERT_PLAN_H

extern void sf_batch_insert_init(void);

#endif
