/*
 * cost.h
 *		What a scan costs, and how many workers it can use.
 */
#ifndef SF_FDW_COST_H
#define SF_FDW_COST_H

#include "nodes/pathnodes.h"

extern int sf_plan_workers(RelOptInfo *rel);
extern double sf_parallel_divisor(int workers);
extern Cost sf_worker_setup_cost(const RelOptInfo *rel, int workers);
extern Cost sf_scan_cost(PlannerInfo *root, RelOptInfo *rel, int workers);

#endif
