/*
 * passes.h
 *		Runs a join within its memory, in as many passes as that takes.
 *
 * A pass fills the hash table from the build side and probes it. Build rows for which there is no
 * room go to partitions of a temporary file. So does each probe row that might match one of them,
 * after it has probed the table, and each partition then gets a pass of its own. A partition that
 * has most of the rows, as when they share a key, is not divided again but taken one tableful after
 * another.
 */
#ifndef SF_JOIN_PASSES_H
#define SF_JOIN_PASSES_H

#include "join/matcher.h"

typedef enum SfJoinPhase
{
	SF_JOIN_STARTING,
	SF_JOIN_PROBING,
	SF_JOIN_RETURNING_UNMATCHED,
	SF_JOIN_DONE
} SfJoinPhase;

typedef struct SfJoinRun
{
	/* The node sets these, and the rest is private. */
	const SfJoinSpec *spec;
	SfJoinSide *probe;
	SfJoinSide *build;
	SfJoinTable *table;
	SfMatcher *matcher;
	List *key_columns; /* see restrictions.h */
	SfNode *node;
	int64 *direct_rows; /* counts the probe rows that were looked up without hashing */
	MemoryContext context;
	MemoryContext scratch; /* is reset for each part of a side */

	SfJoinPhase phase;
	bool has_whole_build; /* the table holds all of the build side */
	bool has_null_key;    /* NOT IN has found one on the build side */
	bool is_probing_rows; /* the matcher has been given the probe side's current rows */

	List *waiting;             /* the overflows whose partitions are to be joined, the next last */
	struct Overflow *overflow; /* what the current pass has no room for, or NULL */
	uint32 partition_of_row[SF_MAX_BATCH_ROWS];
	SfRow keyed_rows[SF_MAX_BATCH_ROWS];
} SfJoinRun;

extern SfColumnBatch *sf_join_next_batch(SfJoinRun *run);
extern void sf_join_restart(SfJoinRun *run, bool keeps_table);

#endif
