/*
 * ordered_set.h
 *		The values of an ordered-set aggregate, as keys, among which any position can be found.
 *
 * Each group has a set, which may hold a key many times. It grows in memory while the groups'
 * budget lasts, and after that in a temporary file that all sets of a store share. Nothing is ever
 * sorted.
 */
#ifndef SF_AGG_ORDERED_SET_H
#define SF_AGG_ORDERED_SET_H

#include "rows/group_table.h"

/* Zeros make an empty set. */
typedef struct SfOrderedSet
{
	uint64 *keys; /* those that are in memory */
	uint32 count;
	uint32 capacity;
	int64 chain; /* the chain of those in the spill */
} SfOrderedSet;

/* The sets lie in the memory of a table's groups, and go with them. */
typedef struct SfSetStore
{
	SfGroupTable *table;
	struct SfSpill *spill; /* made when needed */
	MemoryContext context;
} SfSetStore;

/* The key of a position, and the one that would follow it in a sort, if any does. */
typedef struct SfFoundKey
{
	uint64 key;
	uint64 next;
} SfFoundKey;

extern void sf_ordered_set_make_room(SfSetStore *store, SfOrderedSet *set);
extern SfFoundKey sf_ordered_set_find(SfSetStore *store, const SfOrderedSet *set, int64 count,
									  int64 position);
extern void sf_set_store_close(SfSetStore *store);

static inline void
sf_ordered_set_add(SfSetStore *store, SfOrderedSet *set, uint64 key)
{
	if (unlikely(set->count == set->capacity))
		sf_ordered_set_make_room(store, set);
	set->keys[set->count++] = key;
}

#endif
