/*
 * safety.h
 *		Keeps code that is not parallel safe out of workers and out of parallel mode.
 */
#ifndef SF_FDW_SAFETY_H
#define SF_FDW_SAFETY_H

#include "nodes/pathnodes.h"

extern void sf_parallel_safety_init(void);
extern bool sf_is_parallel_safe(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry);

#endif
