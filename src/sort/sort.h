/*
 * sort.h
 *		ORDER BY over column batches.
 *
 *	plan.c		puts our sort in the place of the server's
 *	node.c		feeds a sorter (rows/sorter.h), and applies the LIMIT and the OFFSET
 */
#ifndef SF_SORT_SORT_H
#define SF_SORT_SORT_H

#include "exec/operator.h"

/*
 * The members of the node's private list. Its columns are its child's. Its expressions are the
 * LIMIT and the OFFSET, either of which may be NULL; or there are none, if all rows are needed.
 */
enum SfSortPrivate
{
	SF_SORT_KEYS,    /* Vars of the child's columns */
	SF_SORT_CLAUSES, /* their SortGroupClauses */
	SF_SORT_FLAGS,   /* an Integer */
	SF_SORT_GUESS    /* a Const for SfSortRequest's guess, or NULL */
};

#define SF_SORT_WITH_TIES 1
#define SF_SORT_IS_PARTIAL 2 /* any of its rows may be the first after the OFFSET */
#define SF_SORT_IS_LIMIT 4   /* there is no Limit above */

extern SfOperator sf_sort_operator;

extern Path *sf_make_sorted_path(PlannerInfo *root, RelOptInfo *rel, Path *child, List *clauses,
								 List *pathkeys);
extern const char *sf_add_sort_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *ordered,
									 Const *guess);
extern void sf_push_limit_into_sort(PlannerInfo *root, RelOptInfo *final);

#endif
