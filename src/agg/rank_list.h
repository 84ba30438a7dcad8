/*
 * rank_list.h
 *		Lists of keys, one for each group, in which the key of any rank can be found.
 *
 * A list grows in memory while the groups' budget lasts, and after that in a temporary file that
 * all lists of a store share. Nothing is ever sorted.
 */
#ifndef SF_AGG_RANK_LIST_H
#define SF_AGG_RANK_LIST_H

#include "expr/group_table.h"

/* Zeros make an empty list. */
typedef struct SfRankList
{
	uint64 *keys; /* those that are in memory */
	uint32 count;
	uint32 capacity;
	int64 last_block; /* where the latest of its blocks ends in the file, or 0 */
} SfRankList;

/* The lists lie in the memory of a table's groups, and go with them. */
typedef struct SfRankStore
{
	SfGroupTable *table;
	struct BufFile *file; /* made when needed */
	int64 end;
	MemoryContext context;
} SfRankStore;

/* The key of a rank, and the one that would follow it in a sort, if any does. */
typedef struct SfRanked
{
	uint64 key;
	uint64 next;
} SfRanked;

extern void sf_rank_list_make_room(SfRankStore *store, SfRankList *list);
extern SfRanked sf_rank_list_find(SfRankStore *store, const SfRankList *list, int64 count,
								  int64 rank);
extern void sf_rank_store_close(SfRankStore *store);

static inline void
sf_rank_list_add(SfRankStore *store, SfRankList *list, uint64 key)
{
	if (unlikely(list->count == list->capacity))
		sf_rank_list_make_room(store, list);
	list->keys[list->count++] = key;
}

#endif
