/*
 * support.h
 *		What the planner asks about a window and its calls.
 */
#ifndef SF_WINDOW_SUPPORT_H
#define SF_WINDOW_SUPPORT_H

#include "nodes/parsenodes.h"

/* The first rows of each partition, to which a condition such as rank() <= 3 limits a result. */
typedef struct SfBestRows
{
	int count; /* zero if there is no such limit */
	bool is_dense;
} SfBestRows;

extern WindowFunc *sf_without_filter(const WindowFunc *call);
extern const char *sf_why_not_window(const WindowClause *clause, List *calls);
extern bool sf_arguments_may_fail(List *calls);
extern bool sf_window_may_fail(const WindowClause *clause, List *calls);
extern bool sf_are_totals(const WindowClause *clause, List *calls);
extern SfBestRows sf_find_best_rows(List *conditions, List *clauses, List *calls);
extern bool sf_has_ranks(const Node *key, const SortGroupClause *clause);

#endif
