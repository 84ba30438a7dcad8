/*
 * ordered_set.c
 *		The values of an ordered-set aggregate, as keys, among which any position can be found.
 *
 * If a set is too long to be read back whole, passes over it count its keys by their leading bits,
 * and so narrow down the range of keys that holds the position until that range fits in memory.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "agg/ordered_set.h"
#include "core/select_nth.h"
#include "rows/spill.h"

#define FIRST_CAPACITY 2

/* A set may always grow to this many keys, since shorter blocks would be slow to read back. */
#define LEAST_BLOCK 32

/* Keys go to the file and come back in blocks of at most this many. */
#define LARGEST_BLOCK 1024

/* Each pass settles this many more bits of the wanted key. */
#define BITS_PER_PASS 12

/* A walk over a set, a block at a time. */
typedef struct Cursor
{
	SfSetStore *store;
	const SfOrderedSet *set;
	int64 next_block; /* 0 when only the keys in memory are left, and -1 after those */
	uint64 *keys;
	int64 count;
} Cursor;

/* The keys that have the same bits as low, but for the last nbits. */
typedef struct Range
{
	uint64 low;
	int nbits;
	int64 count;
	int64 position; /* of the wanted key among them */
} Range;

/* Moves the keys that a set has in memory to the file. */
static void
write_blocks(SfSetStore *store, SfOrderedSet *set)
{
	if (store->spill == NULL)
		store->spill = sf_spill_create(store->context, 1, 0, NULL, NULL);
	while (set->count > 0)
	{
		uint32 count = Min(set->count, LARGEST_BLOCK);
		SfBlockHeader header = {set->chain, count * (int64) sizeof(uint64), count};

		set->count -= count;
		set->chain = sf_spill_write_bytes(store->spill, header, set->keys + set->count);
	}
}

/* Enlarges or empties a full set. Half of the budget is left for new groups and for finding. */
void
sf_ordered_set_make_room(SfSetStore *store, SfOrderedSet *set)
{
	SfMemoryBudget *budget = store->table->budget;
	Size size = Max(set->capacity * (Size) 2, FIRST_CAPACITY) * sizeof(uint64);

	if (set->capacity >= LEAST_BLOCK)
	{
		Size used = MemoryContextMemAllocated(budget->context, true);

		budget->peak = Max(budget->peak, used);
		if (used + size > budget->limit / 2 || !AllocSizeIsValid(size))
		{
			write_blocks(store, set);
			return;
		}
	}
	set->keys = set->keys != NULL ? repalloc(set->keys, size)
								  : MemoryContextAlloc(store->table->memory.context, size);
	set->capacity = (uint32) (size / sizeof(uint64));
}

/* Moves on to the next keys of a set. Returns false if there are none. */
static bool
next_keys(Cursor *cursor)
{
	SfBlockHeader header = {.previous = -1, .nrows = cursor->set->count};

	if (cursor->next_block < 0)
		return false;
	if (cursor->keys != NULL)
		pfree(cursor->keys);
	cursor->keys = cursor->next_block == 0
					   ? cursor->set->keys
					   : (uint64 *) sf_spill_read_bytes(cursor->store->spill, cursor->next_block,
														&header, CurrentMemoryContext);
	cursor->count = header.nrows;
	cursor->next_block = header.previous;
	return true;
}

/* The distance from a range's lowest key to its highest. */
static uint64
width_of(Range range)
{
	return range.nbits > 0 ? PG_UINT64_MAX >> (64 - range.nbits) : 0;
}

/* Returns the part of a range that holds its position, by counting the keys in each part. */
static Range
narrow(SfSetStore *store, const SfOrderedSet *set, Range range)
{
	int64 *counts = palloc0(sizeof(int64) << BITS_PER_PASS);
	int nbits = Max(range.nbits - BITS_PER_PASS, 0);
	uint64 width = width_of(range);
	uint64 part = 0;

	for (Cursor cursor = {.store = store, .set = set, .next_block = set->chain};
		 next_keys(&cursor);)
		for (int64 i = 0; i < cursor.count; i++)
			if (cursor.keys[i] - range.low <= width)
				counts[(cursor.keys[i] - range.low) >> nbits]++;
	for (; range.position >= counts[part]; part++)
		range.position -= counts[part];
	range = (Range){range.low + (part << nbits), nbits, counts[part], range.position};
	pfree(counts);
	return range;
}

/* Copies a range's keys, unless to is NULL, and returns the least key above it. */
static uint64
collect(SfSetStore *store, const SfOrderedSet *set, Range range, uint64 *to)
{
	uint64 width = width_of(range);
	uint64 above = PG_UINT64_MAX;

	for (Cursor cursor = {.store = store, .set = set, .next_block = set->chain};
		 next_keys(&cursor);)
		for (int64 i = 0; i < cursor.count; i++)
		{
			uint64 key = cursor.keys[i];

			above = Min(above, key > range.low + width ? key : PG_UINT64_MAX);
			if (key - range.low <= width && to != NULL)
				*to++ = key;
		}
	return above;
}

/*
 * Finds a position among keys in memory, which it reorders. If that is the last of them, the next
 * key is the one given as above.
 */
static SfFoundKey
find_among(uint64 *keys, int64 count, int64 position, uint64 above)
{
	sf_select_nth(keys, count, position);
	for (int64 i = position + 1; i < count; i++)
		above = Min(above, keys[i]);
	return (SfFoundKey){keys[position], above};
}

/* Finds a position, which counts from 0, in a set of count keys. */
SfFoundKey
sf_ordered_set_find(SfSetStore *store, const SfOrderedSet *set, int64 count, int64 position)
{
	Size most = Min(store->table->budget->limit / 2, MaxAllocSize) / sizeof(uint64);
	Range range = {0, 64, count, position};
	SfFoundKey found;
	uint64 *keys;

	CHECK_FOR_INTERRUPTS();
	if (set->chain == 0)
		return find_among(set->keys, count, position, PG_UINT64_MAX);
	while ((Size) range.count > most && range.nbits > 0)
		range = narrow(store, set, range);
	if (range.nbits == 0)
		return (SfFoundKey){range.low, range.position + 1 < range.count
										   ? range.low
										   : collect(store, set, range, NULL)};
	keys = palloc(range.count * sizeof(uint64));
	found = find_among(keys, range.count, range.position, collect(store, set, range, keys));
	pfree(keys);
	return found;
}

/* Removes the store's file, if it has one. */
void
sf_set_store_close(SfSetStore *store)
{
	if (store->spill != NULL)
		sf_spill_close(store->spill);
	store->spill = NULL;
}
