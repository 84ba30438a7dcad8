/*
 * hash_table.h
 *		The hash table of a join: the build side's rows, found by their keys a batch at a time.
 *
 * A group table finds the keys, and each of its groups holds a chain of the rows that have them.
 */
#ifndef SF_JOIN_HASH_TABLE_H
#define SF_JOIN_HASH_TABLE_H

#include "rows/group_table.h"
#include "join/spec.h"
#include "rows/row_store.h"

/* What a row of the store starts with. */
typedef struct SfBuildRow
{
	struct SfBuildRow *next;
	bool is_matched; /* by some probe row */
} SfBuildRow;

/* A row of a chain that has been sorted. See ranges.h. */
typedef struct SfSortedRow
{
	uint64 words[2];
	uint64 least_in_block; /* of the second words */
	uint64 least_so_far;
	SfBuildRow *row;
} SfSortedRow;

/* The state of a group. Unless the join has bounds, it has room only for the first member. */
typedef struct SfChain
{
	SfBuildRow *first;
	uint32 count;
	SfSortedRow *sorted;
} SfChain;

typedef struct SfJoinTable
{
	const SfJoinSpec *spec;
	SfGroupTable *groups;
	SfBuildRow *keyless;  /* the rows with a NULL key, if the join returns them */
	bool is_unique;       /* no chain has two rows */
	uint32 longest_chain; /* is counted only if the join has bounds */
	bool is_sorted;

	SfRowStore *rows;
	SfMemoryBudget budget; /* whose context holds the groups and the rows */

	/* If a key is a word, a bit for each of its values, folded. Most misses end here. */
	int filtered_key;
	uint64 *filter;
	uint64 filter_mask;
	int64 min;
	int64 max;

	SfRow probed_rows[SF_MAX_BATCH_ROWS]; /* may hold the result of a lookup */
} SfJoinTable;

extern SfJoinTable *sf_join_table_create(const SfJoinSpec *spec);
extern void sf_join_table_clear(SfJoinTable *table);
extern void sf_join_table_add(SfJoinTable *table, const SfVector *const *vectors,
							  SfSelection selection);
extern Size sf_join_table_memory(const SfJoinTable *table);
extern bool sf_join_table_is_full(const SfJoinTable *table, Size limit);
extern void sf_join_table_finish(SfJoinTable *table);
extern SfSelection sf_join_table_filter(const SfJoinTable *table, const SfVector *key,
										SfSelection selection, SfRow *out);
extern SfSelection sf_join_table_look_up(SfJoinTable *table, const SfVector *const *keys,
										 SfSelection selection, SfChain **chains);

#endif
