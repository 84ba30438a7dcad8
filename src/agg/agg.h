/*
 * agg.h
 *		Groups and DISTINCT over column batches.
 *
 * Each is a Custom Scan that reads the batches of its child, which may be a scan, a join, an Append
 * of them, or any other plan. It makes batches in turn, so HAVING and ORDER BY ... LIMIT work on
 * groups as conditions do on a file's rows.
 *
 *	node.c, plan.c		the node that groups and aggregates, and when the planner is offered it
 *	grouping.c			finishes groups within the memory limit, by spilling partitions
 *	accumulator*.c		the aggregate functions
 *	ordered_set.c		keeps the values of percentiles
 *	arguments.c			computes keys and arguments for aggregates that stay the server's
 *
 * The node finishes its groups itself, even in a parallel plan, rather than hand partial states to
 * the server's Agg: their formats are private, and every group would be hashed a second time.
 *
 * The functions that add paths return NULL, or else tell a user why they could not.
 */
#ifndef SF_AGG_AGG_H
#define SF_AGG_AGG_H

#include "exec/operator.h"

extern SfOperator sf_aggregate_operator;
extern SfOperator sf_arguments_operator;

extern const char *sf_add_aggregate_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped,
										  const GroupPathExtraData *extra);
extern const char *sf_add_distinct_paths(PlannerInfo *root, RelOptInfo *input,
										 RelOptInfo *distinct);
extern void sf_compute_arguments_below(PlannerInfo *root, RelOptInfo *grouped,
									   const GroupPathExtraData *extra);

#endif
