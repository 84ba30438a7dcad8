/*
 * top_n_plan.h
 *		What the planner and the node for ORDER BY ... LIMIT share.
 */
#ifndef SF_AGG_TOP_N_PLAN_H
#define SF_AGG_TOP_N_PLAN_H

#include "nodes/pathnodes.h"

/* With a larger n, too many rows would pass for the node to pay. */
#define SF_MAX_TOP_N 10000

/*
 * The members of the node's custom_private. Its custom_scan_tlist has the child's columns, and its
 * custom_exprs are the LIMIT and the OFFSET.
 */
enum SfTopNPrivate
{
	SF_TOP_N_KEYS,   /* Vars of the child's columns */
	SF_TOP_N_CLAUSES /* their SortGroupClauses */
};

extern double sf_top_n_bound(PlannerInfo *root);

#endif
