/*
 * sort.h
 *		ORDER BY over column batches.
 *
 *	top_n.c		lets only rows that may be among the first n through to the server's Sort
 */
#ifndef SF_SORT_SORT_H
#define SF_SORT_SORT_H

#include "exec/operator.h"

extern SfOperator sf_top_n_operator;

extern void sf_add_top_n_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *ordered);

#endif
