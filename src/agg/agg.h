/*
 * agg.h
 *		Groups, DISTINCT and set operations over column batches.
 *
 * Each is a Custom Scan that reads the batches of its child, which may be a scan, a join, an Append
 * of them, or any other plan. It makes batches in turn, so HAVING and ORDER BY ... LIMIT work on
 * groups as conditions do on a file's rows.
 *
 *	node.c				the node that groups and aggregates
 *	request.c, plan.c	what a query asks of it, and the paths that the planner is offered
 *	set_operation*.c	the node for UNION, INTERSECT and EXCEPT, and its paths
 *	grouping_node.c		what the two nodes have in common
 *	grouping.c			finishes groups within the memory limit, by spilling partitions
 *	grouping_sets.c		adds rows to several sets of groups
 *	aggregates.c		lays out a query's aggregates in each group; states.c moves them
 *	accumulator*.c		the aggregate functions
 *	transition.c		calls the server's functions for any other aggregate
 *	ordered_set.c		keeps the values of percentiles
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
extern SfOperator sf_set_operator;

extern void sf_register_grouping_operator(SfOperator *routines);

extern const char *sf_add_aggregate_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped,
										  const GroupPathExtraData *extra);
extern const char *sf_add_distinct_paths(PlannerInfo *root, RelOptInfo *input,
										 RelOptInfo *distinct);
extern const char *sf_add_set_operation_paths(PlannerInfo *root, RelOptInfo *result);

#endif
