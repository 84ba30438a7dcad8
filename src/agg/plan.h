/*
 * plan.h
 *		The paths that aggregate inside the scan.
 */
#ifndef SF_AGG_PLAN_H
#define SF_AGG_PLAN_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

extern void sf_aggregate_pushdown_init(void);
extern void sf_add_aggregate_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *table,
								   RelOptInfo *grouped, void *extra);
extern void sf_make_plan_aggregate(ForeignScan *plan, ForeignPath *path);

#endif
