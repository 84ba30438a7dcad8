/*
 * join_safety.h
 *		Keeps a wrong estimate from turning a join with a file into a quadratic one.
 */
#ifndef SF_FDW_JOIN_SAFETY_H
#define SF_FDW_JOIN_SAFETY_H

extern void sf_join_safety_init(void);

#endif
