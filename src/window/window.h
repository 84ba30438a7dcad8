/*
 * window.h
 *		Window functions and DISTINCT ON over column batches.
 *
 *	plan.c			the chain of windows; paths.c makes each node, and support.c says what it can do
 *	node.c			sorts the rows once for all windows that have the same order, and spools them
 *	frame.c			finds each row's partition, peers and frame, as positions in that spool
 *	functions.c		ranks, and the values of other rows
 *	aggregate.c		any aggregate over those frames; sums.c has a shortcut for the commonest
 *	totals.c		the operator for aggregates over whole partitions, which only hashes
 *	best_rows.c		the operator that drops most rows which cannot pass a rank <= 3
 */
#ifndef SF_WINDOW_WINDOW_H
#define SF_WINDOW_WINDOW_H

#include "exec/operator.h"

extern SfOperator sf_window_operator;
extern SfOperator sf_totals_operator;
extern SfOperator sf_best_rows_operator;

/* These return why they have left something to the server, or NULL. */
extern const char *sf_add_window_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output);
extern const char *sf_add_distinct_on_paths(PlannerInfo *root, RelOptInfo *input,
											RelOptInfo *output);

#endif
