/*
 * top_n_plan.h
 *		What the planner and the node for ORDER BY ... LIMIT share.
 */
#ifndef SF_SORT_TOP_N_PLAN_H
#define SF_SORT_TOP_N_PLAN_H

#include "exec/limit.h"

/*
 * The members of the node's custom_private. Its custom_scan_tlist has the child's columns, and its
 * custom_exprs are the LIMIT and the OFFSET.
 */
enum SfTopNPrivate
{
	SF_TOP_N_KEYS,   /* Vars of the child's columns */
	SF_TOP_N_CLAUSES /* their SortGroupClauses */
};

#endif
