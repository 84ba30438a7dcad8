/*
 * join.h
 *		Hash joins on column batches.
 *
 * The join is a Custom Scan with two children. It puts the rows of the build side, which may be any
 * plan, into a hash table, and probes that with the batches of the other side, which is a file or
 * something made of files. Its result is batches too, so joins stack and feed aggregates. A probe
 * column is converted only when a reader asks for it, and so only for rows that have matched.
 *
 *	plan.c, clauses.c	when the planner is offered the node, and what it tells the executor
 *	not_in.c			the same for NOT IN
 *	node.c				the Custom Scan
 *	passes.c			the order of the work, and partitions for what outgrows memory
 *	side.c				the rows of one side, from its child or from a partition
 *	hash_table.c		the hash table
 *	ranges.c			sorts its chains, and searches them for inequalities
 *	matcher.c			finds the pairs of rows that the type of join returns
 *	restrictions.c		tells the probe side's scans which keys there are
 *	pairs.c				presents pairs as a batch
 */
#ifndef SF_JOIN_JOIN_H
#define SF_JOIN_JOIN_H

#include "nodes/pathnodes.h"

extern bool sf_has_join_path(List *paths);
extern const char *sf_why_server_joins(const PlannerInfo *root);
extern void sf_join_init(void);

#endif
