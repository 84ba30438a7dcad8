/*
 * join.h
 *		Hash joins on column batches, and the cache of a scan that is run again.
 *
 * The join is a Custom Scan with two children. It puts the rows of the build side, which may be any
 * plan, into a hash table, and probes that with the batches of the other side, which is a file or
 * something made of files. Its result is batches too, so joins stack and feed aggregates. A probe
 * column is converted only when a reader asks for it, and so only for rows that have matched.
 *
 *	plan.c, clauses.c	when the planner is offered the node, and what it tells the executor
 *	node.c				the Custom Scan
 *	passes.c			the order of the work, and partitions for what outgrows memory
 *	side.c				the rows of one side, from its child or from a partition
 *	table.c				the hash table
 *	matcher.c			finds the pairs of rows that the type of join returns
 *	restrictions.c		tells the probe side's scans which keys there are
 *	pairs.c				presents pairs as a batch
 *
 * A Foreign Scan that the executor runs once for each row of something else, as in a correlated
 * subquery, is a join too, though the planner cannot make it one. It keeps its fields instead.
 *
 *	rescan_cache.c		fills the cache, and gives the scan its batches
 *	rescan_keys.c		which conditions choose the rows to keep, and which find them again
 *	kept_rows.c			rows as records, and records as fields
 *	record_store.c		records by their hash, in memory and in temporary files
 */
#ifndef SF_JOIN_JOIN_H
#define SF_JOIN_JOIN_H

#include "scan/state.h"

struct ExplainState;

/* plan.c */
extern void sf_join_init(void);

/* rescan_cache.c, for a scan that is a plan node. */
extern void sf_rescan_with_cache(SfScan *scan);
extern void sf_end_rescan_cache(SfScan *scan);
extern void sf_explain_rescan_cache(SfScan *scan, struct ExplainState *state);

#endif
