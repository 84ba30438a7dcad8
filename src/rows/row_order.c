/*
 * row_order.c
 *		The rows of a row store in the order of their keys.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/radix_sort.h"
#include "rows/ranks.h"
#include "rows/row_order.h"

/* So many rows are fetched ahead at once, from a store that is too large for the cache. */
#define WARMED_ROWS 256
#define CACHED_ROWS 8192

/* Entries that tie in all before one of a key's words, and that are sorted by that word. */
typedef struct Range
{
	uint32 start;
	uint32 end;
	int key;
	uint32 next_offset; /* of the word that follows in strings */
	bool is_final;      /* entries with the same word are equal in this key */
} Range;

struct SfRowOrder
{
	MemoryContext context; /* holds all of this */
	const SfRowStore *store;
	SfSortKeys *keys;
	SfSortWindow window; /* whose bound is at most the number of rows */
	SfVector **vectors;  /* for each key */

	SfSortEntry *entries;
	SfSortEntry *scratch;
	uint16 *equal_keys; /* for each position */
	uint32 nsettled;    /* so many of the first entries have their places */
	uint32 nwarmed;

	/* The ranges that the first unsettled entry is in, the innermost last. */
	Range *ranges;
	Size nranges;
	Size max_ranges;

	/* The rows that are being read. */
	uint32 first;
	uint32 end;
	void *rows[SF_MAX_BATCH_ROWS];
};

/* Returns the memory that ordering some more rows will take, given a vector for each column. */
Size
sf_row_order_size(const SfSortKeys *keys, const SfVector *const *vectors, SfSelection selection)
{
	Size size = selection.count * (2 * sizeof(SfSortEntry) + sizeof(uint16));

	for (int i = 0; i < keys->count; i++)
		if (sf_sort_key_needs_server(&keys->keys[i]))
			size += sf_ranks_size(vectors[keys->keys[i].column], selection);
	return size;
}

/* Returns how many of a string's first bytes, up to limit, are those of another. */
SF_INLINE uint32
common_len(const char *a, const char *b, uint32 limit)
{
	uint32 len = 0;

	while (len + sizeof(uint64) <= limit && memcmp(a + len, b + len, sizeof(uint64)) == 0)
		len += sizeof(uint64);
	return limit - len < sizeof(uint64) && sf_same_bytes(a + len, b + len, limit - len) ? limit
																						: len;
}

/* What the strings of a range have in common, from some offset on. */
typedef struct Prefix
{
	const char *text; /* NULL before the first string */
	uint32 len;
	uint32 longest; /* string */
} Prefix;

/* Shortens a prefix to suit more strings. One that a word would hold is of no use. */
static void
narrow_prefix(Prefix *prefix, const SfSortKey *key, const SfVector *vector, SfSelection selection,
			  uint32 offset)
{
	SF_EACH_ROW(selection, {
		uint32 len;

		if (vector->state[row] != 0)
			continue;
		len = sf_sort_key_len(key, vector, row) - offset;
		if (prefix->text == NULL)
			*prefix = (Prefix){vector->text[row] + offset, len, len};
		prefix->longest = Max(prefix->longest, len);
		prefix->len = common_len(prefix->text, vector->text[row] + offset, Min(prefix->len, len));
		if (prefix->len <= SF_WORD_BYTES)
			break;
	});
}

/* Gives a range's entries the words of its key. What all its strings share is passed over next. */
static void
make_words(SfRowOrder *order, Range *range, uint32 offset)
{
	const SfSortKey *key = &order->keys->keys[range->key];
	SfVector *vector = order->vectors[range->key];
	Prefix prefix = {.len = key->method == SF_SORT_BY_BYTES ? PG_UINT32_MAX : 0};
	uint64 words[SF_MAX_BATCH_ROWS];

	for (uint32 at = range->start; at < range->end; at += SF_MAX_BATCH_ROWS)
	{
		SfSortEntry *entries = order->entries + at;
		SfSelection selection =
			sf_load_entries(order->store, key->column, entries, range->end - at, vector);

		if (vector->kind == SF_KIND_STRING && range->end - range->start >= WARMED_ROWS)
			sf_prefetch_strings(vector, selection);
		sf_sort_key_words(key, vector, selection, offset, words);
		SF_EACH_ROW(selection, entries[row].word = words[row]);
		if (prefix.len > SF_WORD_BYTES)
			narrow_prefix(&prefix, key, vector, selection, offset);
	}
	range->is_final = prefix.len > SF_WORD_BYTES && prefix.len == prefix.longest;
	range->next_offset = offset + Max(prefix.len, SF_WORD_BYTES);
}

/* Sorts a range by words or else by the server's ranks, and makes it the innermost. */
static void
push_range(SfRowOrder *order, Range range, uint32 offset, bool by_server)
{
	SfSortEntry *entries = order->entries + range.start;
	uint32 count = range.end - range.start;

	range.is_final = by_server;
	if (by_server)
		sf_rank_entries(order->store, &order->keys->keys[range.key], order->vectors[range.key],
						entries, order->scratch, count);
	else
		make_words(order, &range, offset);
	sf_radix_sort(entries, order->scratch, count, order->window.nskipped - range.start,
				  order->window.bound - range.start);
	if (order->nranges == order->max_ranges)
		order->ranges = repalloc_huge(order->ranges, (order->max_ranges *= 2) * sizeof(Range));
	order->ranges[order->nranges++] = range;
}

/* Returns a row's address, and has the processor fetch both its ends. */
SF_INLINE void *
fetch_row(const SfRowStore *store, uint32 number)
{
	char *row = sf_stored_row(store, number);

	__builtin_prefetch(row);
	__builtin_prefetch(row + store->row_size - 1);
	return row;
}

/* Has the processor fetch the next rows and their keys together, and not range by range. */
static void
warm_rows(SfRowOrder *order)
{
	const SfSortEntry *entries = order->entries + order->nsettled;
	uint32 count = Min(order->store->count - order->nsettled, WARMED_ROWS);

	for (uint32 i = 0; i < count; i++)
		fetch_row(order->store, entries[i].row);
	for (int i = 0; i < order->keys->count; i++)
		if (order->vectors[i]->kind == SF_KIND_STRING)
			sf_prefetch_strings(order->vectors[i],
								sf_load_entries(order->store, order->keys->keys[i].column, entries,
												count, order->vectors[i]));
	order->nwarmed = order->nsettled + count;
}

/* Takes the next step for the first unsettled entries, up to end, which tie in a range's word. */
static void
break_tie(SfRowOrder *order, Range tied, uint32 end)
{
	Range range = {.start = order->nsettled, .end = end, .key = tied.key};
	uint32 offset = tied.next_offset;
	SfSortMethod method = tied.is_final ? SF_SORT_BY_NOTHING
										: sf_sort_key_after_tie(&order->keys->keys[tied.key],
																order->entries[end - 1].word);

	if (method == SF_SORT_BY_NOTHING)
	{
		if (++range.key == order->keys->count)
		{
			while (++order->nsettled < end)
				order->equal_keys[order->nsettled] = (uint16) range.key;
			return;
		}
		method = order->keys->keys[range.key].method;
		offset = 0;
	}
	if (end > order->nwarmed && end - range.start < WARMED_ROWS &&
		order->store->count > CACHED_ROWS)
		warm_rows(order);
	push_range(order, range, offset, method == SF_SORT_BY_SERVER);
}

/* Sorts on until so many of the first entries have their places. */
static void
settle(SfRowOrder *order, uint32 count)
{
	const SfSortEntry *entries = order->entries;

	while (order->nsettled < count)
	{
		const Range *range = &order->ranges[order->nranges - 1];
		uint32 start = order->nsettled;
		uint32 end = start + 1;

		while (end < range->end && entries[end].word == entries[start].word)
			end++;
		if (start > range->start)
			order->equal_keys[start] = (uint16) range->key;
		order->nranges -= end == range->end;
		if (end - start == 1 || end <= order->window.nskipped || start >= order->window.bound)
			order->nsettled = end;
		else
			break_tie(order, *range, end);
	}
}

/* Begins to order a store's rows, whose keys have all been noted, below the current context. */
SfRowOrder *
sf_row_order_create(const SfRowStore *store, SfSortKeys *keys, SfSortWindow window)
{
	MemoryContext outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw order", ALLOCSET_DEFAULT_SIZES));
	SfRowOrder *order = palloc0(sizeof(SfRowOrder));
	Size count = store->count;

	order->context = CurrentMemoryContext;
	order->store = store;
	order->keys = keys;
	order->window = window;
	order->window.bound = window.bound > 0 ? Min(window.bound, (int64) count) : (int64) count;
	order->vectors = palloc(keys->count * sizeof(SfVector *));
	for (int i = 0; i < keys->count; i++)
		order->vectors[i] =
			sf_vector_create(keys->keys[i].type, (int) Min(count, SF_MAX_BATCH_ROWS));
	order->entries = palloc_extended(count * sizeof(SfSortEntry), MCXT_ALLOC_HUGE);
	order->scratch = palloc_extended(count * sizeof(SfSortEntry), MCXT_ALLOC_HUGE);
	order->equal_keys = palloc_extended(count * sizeof(uint16), MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	order->max_ranges = 8;
	order->ranges = palloc(order->max_ranges * sizeof(Range));
	for (uint32 i = 0; i < count; i++)
		order->entries[i].row = i;
	if (count > 0)
		push_range(order, (Range){.end = store->count}, 0,
				   keys->keys[0].method == SF_SORT_BY_SERVER);
	MemoryContextSwitchTo(outer);
	return order;
}

void
sf_row_order_free(SfRowOrder *order)
{
	MemoryContextDelete(order->context);
}

/* Returns how many rows are needed: those within the bound, and any ties that are to be kept. */
uint32
sf_row_order_count(SfRowOrder *order)
{
	SfSortWindow *window = &order->window;

	settle(order, (uint32) window->bound);
	while (window->keeps_ties && window->bound < order->nsettled &&
		   order->equal_keys[window->bound] == order->keys->count)
		window->bound++;
	return (uint32) window->bound;
}

/* Lets the reading go on from a position. */
void
sf_row_order_seek(SfRowOrder *order, uint32 position)
{
	order->end = position;
}

/* Moves on to the next of the rows that are needed, and returns their number; zero at the end. */
int
sf_row_order_next(SfRowOrder *order)
{
	int64 end = (int64) order->end + SF_MAX_BATCH_ROWS;

	CHECK_FOR_INTERRUPTS();
	order->first = order->end;
	order->end = (uint32) Min(end, end > order->window.bound ? sf_row_order_count(order) : end);
	settle(order, order->end);
	for (uint32 i = order->first; i < order->end; i++)
		order->rows[i - order->first] = fetch_row(order->store, order->entries[i].row);
	return (int) (order->end - order->first);
}

/* Fills a vector with a column. Its values last as long as the store's rows. */
void
sf_row_order_load(const SfRowOrder *order, int column, SfSelection selection, SfVector *vector)
{
	sf_row_store_load(order->store, column, order->rows, selection, vector);
	if (vector->kind == SF_KIND_STRING)
		sf_prefetch_strings(vector, selection);
}

/* See sf_sorter_equal_keys. */
const uint16 *
sf_row_order_equal_keys(const SfRowOrder *order)
{
	return order->equal_keys + order->first;
}
