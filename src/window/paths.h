/*
 * paths.h
 *		The path of one node that computes windows.
 */
#ifndef SF_WINDOW_PATHS_H
#define SF_WINDOW_PATHS_H

#include "nodes/pathnodes.h"

typedef struct SfWindowStep
{
	PlannerInfo *root;
	RelOptInfo *rel;
	List *clauses; /* of the windows; the keys of each are the first ones of the first */
	List *calls;
	List *conditions;
	PathTarget *target;
	bool keeps_order; /* a later step gains by rows that are sorted by the keys */
} SfWindowStep;

extern List *sf_window_keys(const WindowClause *clause);
extern List *sf_window_pathkeys(PlannerInfo *root, const WindowClause *clause);
extern List *sf_columns_used(Node *expression, List *columns);
extern List *sf_calls_above(List *calls, List *columns);
extern Path *sf_make_best_rows_path(const SfWindowStep *step, Path *child);
extern Path *sf_make_window_path(const SfWindowStep *step, Path *child, bool are_totals);

#endif
