/*
 * safety.h
 *		Whether a scan may run in a parallel worker.
 */
#ifndef SF_PLAN_SAFETY_H
#define SF_PLAN_SAFETY_H

#include "nodes/pathnodes.h"

extern bool sf_is_parallel_safe(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry);

#endif
