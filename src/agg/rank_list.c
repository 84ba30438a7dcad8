/*
 * rank_list.c
 *		Lists of keys, one for each group, in which the key of any rank can be found.
 *
 * In the file a list is a chain of blocks, each of which ends with a link to the one before. If a
 * list is too long to be read back whole, passes over it count its keys by their leading bits, and
 * so narrow down the range of keys that holds the rank until that range fits in memory.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/buffile.h"
#include "utils/memutils.h"

#include "agg/rank_list.h"
#include "core/select_rank.h"

#define FIRST_CAPACITY 2

/* A list may always grow to this many keys, since shorter blocks would be slow to read back. */
#define LEAST_BLOCK 32

/* Keys go to the file and come back in blocks of at most this many. */
#define LARGEST_BLOCK 1024

/* Each pass settles this many more bits of the wanted key. */
#define BITS_PER_PASS 12

/* What follows a block's keys. */
typedef struct Link
{
	int64 previous;
	int64 count;
} Link;

/* A walk over a list, a block at a time. */
typedef struct Cursor
{
	SfRankStore *store;
	const SfRankList *list;
	int64 next_block; /* or -1 once the keys in memory have been handed out */
	const uint64 *keys;
	int64 count;
	uint64 buffer[LARGEST_BLOCK];
} Cursor;

/* The keys that have the same bits as low, but for the last nbits. */
typedef struct Range
{
	uint64 low;
	int nbits;
	int64 count;
	int64 rank; /* of the wanted key among them */
} Range;

static void
seek(SfRankStore *store, int64 offset)
{
	if (BufFileSeek(store->file, 0, offset, SEEK_SET) != 0)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not seek in temporary file")));
}

static void
read_at(SfRankStore *store, int64 offset, void *to, Size size)
{
	seek(store, offset);
	if (BufFileRead(store->file, to, size) != size)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not read from temporary file")));
}

/* Moves the keys that a list has in memory to the file. */
static void
write_blocks(SfRankStore *store, SfRankList *list)
{
	if (store->file == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(store->context);

		store->file = BufFileCreateTemp(false);
		MemoryContextSwitchTo(outer);
	}
	seek(store, store->end);
	while (list->count > 0)
	{
		Link link = {list->last_block, Min(list->count, LARGEST_BLOCK)};

		list->count -= (uint32) link.count;
		BufFileWrite(store->file, list->keys + list->count, link.count * sizeof(uint64));
		BufFileWrite(store->file, &link, sizeof(link));
		store->end += (int64) (link.count * sizeof(uint64) + sizeof(link));
		list->last_block = store->end;
	}
}

/* Enlarges or empties a full list. Half of the budget is left for new groups and for finding. */
void
sf_rank_list_make_room(SfRankStore *store, SfRankList *list)
{
	SfMemoryBudget *budget = store->table->budget;
	Size size = Max(list->capacity * (Size) 2, FIRST_CAPACITY) * sizeof(uint64);

	if (list->capacity >= LEAST_BLOCK)
	{
		Size used = MemoryContextMemAllocated(budget->context, true);

		budget->peak = Max(budget->peak, used);
		if (used + size > budget->limit / 2 || !AllocSizeIsValid(size))
		{
			write_blocks(store, list);
			return;
		}
	}
	list->keys = list->keys != NULL ? repalloc(list->keys, size)
									: MemoryContextAlloc(store->table->memory.context, size);
	list->capacity = (uint32) (size / sizeof(uint64));
}

static void
begin_walk(Cursor *cursor, SfRankStore *store, const SfRankList *list)
{
	cursor->store = store;
	cursor->list = list;
	cursor->next_block = list->last_block;
}

/* Moves on to the next keys of a list. Returns false if there are none. */
static bool
next_keys(Cursor *cursor)
{
	int64 link_at = cursor->next_block - (int64) sizeof(Link);
	Link link = {-1, cursor->list->count};

	CHECK_FOR_INTERRUPTS();
	if (cursor->next_block < 0)
		return false;
	cursor->keys = cursor->list->keys;
	if (cursor->next_block > 0)
	{
		read_at(cursor->store, link_at, &link, sizeof(link));
		read_at(cursor->store, link_at - link.count * (int64) sizeof(uint64), cursor->buffer,
				link.count * sizeof(uint64));
		cursor->keys = cursor->buffer;
	}
	cursor->count = link.count;
	cursor->next_block = link.previous;
	return true;
}

/* The distance from a range's lowest key to its highest. */
static uint64
width_of(Range range)
{
	return range.nbits > 0 ? PG_UINT64_MAX >> (64 - range.nbits) : 0;
}

/* Returns the part of a range that holds its rank, by counting the keys in each part. */
static Range
narrow(SfRankStore *store, const SfRankList *list, Range range)
{
	int64 *counts = palloc0(sizeof(int64) << BITS_PER_PASS);
	int nbits = Max(range.nbits - BITS_PER_PASS, 0);
	uint64 width = width_of(range);
	uint64 part = 0;
	Cursor cursor;

	for (begin_walk(&cursor, store, list); next_keys(&cursor);)
		for (int64 i = 0; i < cursor.count; i++)
			if (cursor.keys[i] - range.low <= width)
				counts[(cursor.keys[i] - range.low) >> nbits]++;
	for (; range.rank >= counts[part]; part++)
		range.rank -= counts[part];
	range = (Range){range.low + (part << nbits), nbits, counts[part], range.rank};
	pfree(counts);
	return range;
}

/* Copies a range's keys, unless to is NULL, and returns the least key above it. */
static uint64
collect(SfRankStore *store, const SfRankList *list, Range range, uint64 *to)
{
	uint64 width = width_of(range);
	uint64 above = PG_UINT64_MAX;
	Cursor cursor;

	for (begin_walk(&cursor, store, list); next_keys(&cursor);)
		for (int64 i = 0; i < cursor.count; i++)
		{
			uint64 key = cursor.keys[i];

			above = Min(above, key > range.low + width ? key : PG_UINT64_MAX);
			if (key - range.low <= width && to != NULL)
				*to++ = key;
		}
	return above;
}

/* Finds a rank among keys in memory, which it reorders. No key but above may follow them all. */
static SfRanked
find_among(uint64 *keys, int64 count, int64 rank, uint64 above)
{
	sf_select_rank(keys, count, rank);
	for (int64 i = rank + 1; i < count; i++)
		above = Min(above, keys[i]);
	return (SfRanked){keys[rank], above};
}

/* Finds a rank, which counts from 0, in a list of count keys. */
SfRanked
sf_rank_list_find(SfRankStore *store, const SfRankList *list, int64 count, int64 rank)
{
	Size most = Min(store->table->budget->limit / 2, MaxAllocSize) / sizeof(uint64);
	Range range = {0, 64, count, rank};
	SfRanked ranked;
	uint64 *keys;

	CHECK_FOR_INTERRUPTS();
	if (list->last_block == 0)
		return find_among(list->keys, count, rank, PG_UINT64_MAX);
	while ((Size) range.count > most && range.nbits > 0)
		range = narrow(store, list, range);
	if (range.nbits == 0)
		return (SfRanked){range.low, range.rank + 1 < range.count
										 ? range.low
										 : collect(store, list, range, NULL)};
	keys = palloc(range.count * sizeof(uint64));
	ranked = find_among(keys, range.count, range.rank, collect(store, list, range, keys));
	pfree(keys);
	return ranked;
}

/* Removes the store's file, if it has one. */
void
sf_rank_store_close(SfRankStore *store)
{
	if (store->file != NULL)
		BufFileClose(store->file);
	store->file = NULL;
}
