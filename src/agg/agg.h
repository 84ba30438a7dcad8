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

/*
 * The members of the aggregate node's private list. Its columns are the keys, the Aggrefs and the
 * calls of GROUPING, as the query wrote them. The expressions here read the child's columns.
 */
enum SfAggregatePrivate
{
	SF_AGG_KEYS,
	SF_AGG_EQUALITIES,  /* the operator of each key */
	SF_AGG_ARGUMENTS,   /* each is NULL in rows that its FILTER refuses */
	SF_AGG_ARGUMENT_OF, /* for each Aggref, the position of its first, or -1 for count(*) */
	SF_AGG_ABSENT_KEYS, /* for each grouping set, the positions of the keys that it lacks */
	SF_AGG_SET_MASKS    /* for each call of GROUPING, its result in each set */
};

/* Likewise for a set operation, whose columns are the result's. */
enum SfSetOperationPrivate
{
	SF_SET_KIND,       /* two integers: the SetOperation, and whether it has ALL */
	SF_SET_EQUALITIES, /* the operator of each column */
	SF_SET_INPUTS      /* for each child, the result's columns as expressions of its own */
};

extern SfOperator sf_aggregate_operator;
extern SfOperator sf_set_operator;

extern void sf_register_grouping_operator(SfOperator *routines);

extern const char *sf_add_aggregate_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped,
										  const GroupPathExtraData *extra);
extern const char *sf_add_distinct_paths(PlannerInfo *root, RelOptInfo *input,
										 RelOptInfo *distinct);
extern const char *sf_add_set_operation_paths(PlannerInfo *root, RelOptInfo *result);

#endif
