/*
 * ranks.c
 *		Words for values that only the server can compare.
 *
 * A comparison under a collation is dear, so the server sees each distinct string just once.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "rows/ranks.h"

/* Abbreviating a value costs about as much as the comparisons that it saves among so many. */
#define MIN_ABBREVIATED 64

/* What the Datum of a numeric or an empty string takes, with the allocator's header. */
#define DATUM_SIZE 40

/* A value, which some adjacent entries have. */
typedef struct Item
{
	Datum datum;
	Datum abbreviation; /* or the Datum again */
	uint32 start;
	uint32 end;
	bool is_null;
} Item;

/* Returns the memory that ranking some more values may take. */
Size
sf_ranks_size(const SfVector *vector, SfSelection selection)
{
	Size size = selection.count * (sizeof(Item) + (vector->kind == SF_KIND_DATUM ? 0 : DATUM_SIZE));

	if (vector->kind == SF_KIND_STRING)
		SF_EACH_ROW(selection, size += vector->state[row] == 0 ? vector->len[row] * 3 / 2 : 0);
	return size;
}

/* Brings entries with equal strings together, where the first of them was, so order is kept. */
static void
gather_equal_strings(const SfRowStore *store, int column, SfVector *vector, SfSortEntry *entries,
					 SfSortEntry *scratch, uint32 count)
{
	for (uint32 at = 0; at < count; at += SF_MAX_BATCH_ROWS)
	{
		SfSelection selection = sf_load_entries(store, column, entries + at, count - at, vector);

		SF_EACH_ROW(selection, entries[at + row].word =
								   vector->state[row] != 0
									   ? 0
									   : sf_hash_string(vector->text[row], vector->len[row]));
	}
	sf_radix_sort(entries, scratch, count, 0, count);
	for (uint32 start = 0, end = 0; start < count; start = end)
		for (uint64 hash = entries[start].word; end < count && entries[end].word == hash; end++)
			entries[end].word = entries[start].row;
	sf_radix_sort(entries, scratch, count, 0, count);
}

/* Makes an item for each entry but those that repeat a string, and returns their number. */
static uint32
make_items(const SfRowStore *store, int column, SfVector *vector, const SfSortEntry *entries,
		   uint32 count, Item *items)
{
	const char *text = NULL; /* of the latest item */
	uint32 len = 0;
	uint32 nitems = 0;

	for (uint32 at = 0; at < count; at += SF_MAX_BATCH_ROWS)
	{
		SfSelection selection = sf_load_entries(store, column, entries + at, count - at, vector);

		SF_EACH_ROW(selection, {
			bool is_null = vector->state[row] != 0;
			bool is_string = !is_null && vector->kind == SF_KIND_STRING;

			if (is_string && text != NULL && vector->len[row] == len &&
				sf_same_bytes(vector->text[row], text, len))
				continue;
			text = is_string ? vector->text[row] : NULL;
			len = is_string ? vector->len[row] : 0;
			items[nitems++] = (Item){.datum = is_null ? (Datum) 0 : sf_vector_datum(vector, row),
									 .start = at + (uint32) row,
									 .is_null = is_null};
		});
	}
	return nitems;
}

static int
compare_items(const void *first, const void *second, void *argument)
{
	const Item *a = first;
	const Item *b = second;
	SortSupport support = argument;
	int order =
		ApplySortComparator(a->abbreviation, a->is_null, b->abbreviation, b->is_null, support);

	CHECK_FOR_INTERRUPTS();
	if (order != 0 || support->abbrev_converter == NULL)
		return order;
	return ApplySortAbbrevFullComparator(a->datum, a->is_null, b->datum, b->is_null, support);
}

/* Sets the word of each entry to the rank of its key. The vector is for loading that. */
void
sf_rank_entries(const SfRowStore *store, SfSortKey *key, SfVector *vector, SfSortEntry *entries,
				SfSortEntry *scratch, uint32 count)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw ranks", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(memory);
	Item *items = palloc_extended(count * sizeof(Item), MCXT_ALLOC_HUGE);
	SortSupport support;
	uint32 nitems;
	uint64 rank = 0;

	if (vector->kind == SF_KIND_STRING)
		gather_equal_strings(store, key->column, vector, entries, scratch, count);
	nitems = make_items(store, key->column, vector, entries, count, items);
	key->nranked += nitems;
	support = nitems >= MIN_ABBREVIATED ? &key->abbreviating : &key->support;
	for (Item *item = items; item < items + nitems; item++)
	{
		CHECK_FOR_INTERRUPTS();
		item->end = item + 1 < items + nitems ? item[1].start : count;
		item->abbreviation = item->is_null || support->abbrev_converter == NULL
								 ? item->datum
								 : support->abbrev_converter(item->datum, support);
	}
	qsort_arg(items, nitems, sizeof(Item), compare_items, support);
	for (const Item *item = items; item < items + nitems; item++)
	{
		rank += item > items && compare_items(item - 1, item, support) != 0;
		for (uint32 i = item->start; i < item->end; i++)
			entries[i].word = rank;
	}
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(memory);
}
