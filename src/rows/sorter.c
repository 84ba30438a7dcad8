/*
 * sorter.c
 *		Rows that are read in the order of their keys.
 *
 * A sorter with a bound prunes its rows now and then: it selects the best, without sorting them,
 * and drops the others. The last of the best is the cutoff, which later rows must beat.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/select_nth.h"
#include "rows/runs.h"
#include "rows/sorter.h"

/* Pruning waits for up to so many more rows than twice the bound, and these stay in the cache. */
#define MAX_SLACK 8192

/* A guess is not used before so many times the bound have been offered. */
#define GUESS_DELAY 6

struct SfSorter
{
	MemoryContext context; /* holds all of this */
	SfSortRequest request;
	SfSortKeys *keys;
	int ncolumns;
	Size peak;
	int64 nadded;
	int64 nspilled;

	SfRowStore *store;
	Size order_size; /* the memory that ordering its rows will take */
	SfRuns *runs;    /* NULL while all rows are in memory */

	int64 nkept; /* by the latest pruning */
	SfSavedKeys cutoff;
	int64 noffered; /* as candidates */
	bool uses_guess;
	int64 nbetter; /* than the guess, since it has been used */

	/* Rows are read from the merge if there are runs on disk, and else from the order. */
	bool is_reading;
	SfRowOrder *order;
	SfMerge *merge;
	SfColumnBatch batch;
	SfVector **vectors;
	uint64 *loaded;               /* for each of those, the number of the batch that it holds */
	const SfVector **key_vectors; /* those of them that are keys */
};

/* See SfBatchRoutines. */
static const SfVector *
get_column(SfColumnBatch *batch, int column)
{
	SfSorter *sorter = batch->maker;
	SfVector *vector = sorter->vectors[column];

	if (sorter->loaded[column] == batch->number)
		return vector;
	sorter->loaded[column] = batch->number;
	if (sorter->merge != NULL)
		sf_merge_load(sorter->merge, column, vector);
	else
		sf_row_order_load(sorter->order, column, batch->selection, vector);
	return vector;
}

SfSorter *
sf_sorter_create(const SfSortRequest *request)
{
	static const SfBatchRoutines routines = {.column = get_column};
	MemoryContext outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw sorter", ALLOCSET_DEFAULT_SIZES));
	SfSorter *sorter = palloc0(sizeof(SfSorter));

	sorter->context = CurrentMemoryContext;
	sorter->request.types = list_copy(request->types);
	sorter->keys = sf_sort_keys_create(request->keys, request->nkeys, request->types);
	sorter->ncolumns = list_length(request->types);
	sorter->store = sf_row_store_create(sorter->ncolumns, 0);
	sf_saved_keys_init(&sorter->cutoff);
	sf_batch_init(&sorter->batch, &routines, sorter);
	sorter->vectors = sf_create_vectors(request->types, SF_MAX_BATCH_ROWS);
	sorter->key_vectors = sf_vectors_of_keys(sorter->keys, sorter->vectors);
	sorter->loaded = palloc0(sorter->ncolumns * sizeof(uint64));
	sf_sorter_reset(sorter, request);
	MemoryContextSwitchTo(outer);
	return sorter;
}

/* Drops all rows, and begins again with a request that has the same columns, keys and memory. */
void
sf_sorter_reset(SfSorter *sorter, const SfSortRequest *request)
{
	List *types = sorter->request.types;

	sf_sorter_rewind(sorter);
	if (sorter->order != NULL)
		sf_row_order_free(sorter->order);
	if (sorter->runs != NULL)
		sf_runs_close(sorter->runs);
	sorter->order = NULL;
	sorter->runs = NULL;
	sf_row_store_clear(sorter->store);
	sorter->order_size = 0;
	sorter->nadded = sorter->nkept = sorter->noffered = sorter->nbetter = 0;
	sorter->is_reading = sorter->uses_guess = false;
	sorter->cutoff.vectors = NULL;
	sorter->request = *request;
	sorter->request.types = types;
	if (request->guess != NULL)
		sf_sort_key_note(sorter->keys->keys, request->guess, sf_all_rows(1));
}

/* Deletes the file, and frees the sorter. */
void
sf_sorter_close(SfSorter *sorter)
{
	if (sorter->runs != NULL)
		sf_runs_close(sorter->runs);
	MemoryContextDelete(sorter->context);
}

/* Returns the greatest word of a batch's first key that a row within the bound can have. */
static uint64
greatest_word(const SfSorter *sorter, const uint64 *words, SfSelection selection)
{
	uint64_t copies[SF_MAX_BATCH_ROWS];
	int count = 0;

	if (selection.count <= sorter->request.bound)
		return PG_UINT64_MAX;
	SF_EACH_ROW(selection, copies[count++] = words[row]);
	sf_select_nth(copies, count, sorter->request.bound - 1);
	return copies[sorter->request.bound - 1];
}

static SfSelection
select_up_to(const uint64 *words, uint64 limit, SfSelection selection, SfRow *out)
{
	int count = 0;

	SF_EACH_ROW(selection, out[count] = (SfRow) row; count += words[row] <= limit);
	return (SfSelection){out, count};
}

/* Drops the rows that are worse than the guess, and counts those that are better. */
static SfSelection
apply_guess(SfSorter *sorter, const uint64 *words, SfSelection selection, SfRow *out)
{
	uint64 limit;

	sf_sort_key_words(sorter->keys->keys, sorter->request.guess, sf_all_rows(1), 0, &limit);
	selection = select_up_to(words, limit, selection, out);
	SF_EACH_ROW(selection, sorter->nbetter += words[row] < limit);
	return selection;
}

/*
 * Begins to use the guess if nearly as many of a batch's rows were candidates as could be. Well
 * into an input in random order that is all but impossible, so it is likely to be sorted the other
 * way.
 */
static void
consider_guess(SfSorter *sorter, int noffered, int ncandidates)
{
	int64 bound = sorter->request.bound;

	sorter->uses_guess |= sorter->request.guess != NULL &&
						  sorter->keys->keys[0].method != SF_SORT_BY_SERVER &&
						  sorter->noffered / GUESS_DELAY > Max(bound, SF_MAX_BATCH_ROWS) &&
						  ncandidates > Min(bound, noffered) * 3 / 4;
}

bool
sf_sorter_guessed_wrong(const SfSorter *sorter)
{
	return sorter->uses_guess && sorter->nbetter < sorter->request.bound;
}

/* Returns the rows that may be within the bound. The others need not be computed and added. */
SfSelection
sf_sorter_candidates(SfSorter *sorter, const SfVector *const *keys, SfSelection selection,
					 SfRow *out)
{
	const SfVector **cutoff = sorter->cutoff.vectors;
	uint64 words[SF_MAX_BATCH_ROWS];
	uint64 limit = PG_UINT64_MAX;
	int noffered = selection.count;
	int count = 0;

	if (sorter->request.bound == 0)
		return selection;
	sorter->noffered += noffered;
	for (int i = 0; i < sorter->keys->count; i++)
		sf_sort_key_note(&sorter->keys->keys[i], keys[i], selection);
	sf_sort_key_words(sorter->keys->keys, keys[0], selection, 0, words);
	if (sorter->uses_guess)
		selection = apply_guess(sorter, words, selection, out);
	if (cutoff != NULL)
		sf_sort_key_words(sorter->keys->keys, cutoff[0], sf_all_rows(1), 0, &limit);
	selection = select_up_to(words, limit, selection, out);
	selection = select_up_to(words, greatest_word(sorter, words, selection), selection, out);
	if (cutoff == NULL)
		return selection;
	SF_EACH_ROW(selection, out[count] = (SfRow) row;
				count += words[row] < limit || sf_compare_keys(sorter->keys, keys, row, cutoff, 0) <
												   (sorter->request.keeps_ties ? 1 : 0));
	consider_guess(sorter, noffered, count);
	return (SfSelection){out, count};
}

/* Begins to order the rows that are in memory. So many of the first may stay in any order. */
static SfRowOrder *
order_rows(const SfSorter *sorter, int64 nskipped)
{
	return sf_row_order_create(
		sorter->store, sorter->keys,
		(SfSortWindow){nskipped, sorter->request.bound, sorter->request.keeps_ties});
}

/* Loads all columns of an order's next rows into the sorter's vectors. */
static SfSelection
load_next_rows(SfSorter *sorter, SfRowOrder *order)
{
	SfSelection selection = sf_all_rows(sf_row_order_next(order));

	for (int i = 0; i < sorter->ncolumns; i++)
		sf_row_order_load(order, i, selection, sorter->vectors[i]);
	return selection;
}

/* Makes the last row within the bound the cutoff, if there are so many. */
static void
set_cutoff(SfSorter *sorter, SfRowOrder *order)
{
	if (sorter->request.bound == 0 || sorter->store->count < sorter->request.bound)
		return;
	sf_row_order_seek(order, (uint32) sorter->request.bound - 1);
	load_next_rows(sorter, order);
	sf_save_keys(&sorter->cutoff, sorter->keys, sorter->key_vectors, 0);
}

static void
store_rows(SfSorter *sorter, SfRowStore *store, const SfVector *const *vectors,
		   SfSelection selection)
{
	void *rows[SF_MAX_BATCH_ROWS];

	sf_row_store_add(store, vectors, sorter->ncolumns, selection, rows);
	sorter->order_size += sf_row_order_size(sorter->keys, vectors, selection);
}

/* Would keeping only so many of the rows in memory free enough to be worth copying them? */
static bool
is_worth_pruning(const SfSorter *sorter, int64 nkept)
{
	return sorter->request.bound > 0 && nkept <= (int64) sorter->store->count * 2 / 3;
}

/* Drops the rows in memory that are beyond the bound, unless too many of them are ties. */
static void
prune(SfSorter *sorter)
{
	SfRowOrder *order = order_rows(sorter, sorter->request.bound - 1);

	sorter->nkept = sf_row_order_count(order);
	set_cutoff(sorter, order);
	if (is_worth_pruning(sorter, sorter->nkept))
	{
		SfRowStore *best = sf_row_store_create(sorter->ncolumns, 0);
		SfSelection selection;

		sorter->order_size = 0;
		sf_row_order_seek(order, 0);
		while ((selection = load_next_rows(sorter, order)).count > 0)
			store_rows(sorter, best, (const SfVector **) sorter->vectors, selection);
		MemoryContextDelete(sorter->store->context);
		pfree(sorter->store);
		sorter->store = best;
	}
	sf_row_order_free(order);
}

/* Writes the rows that are in memory to the runs on disk. */
static void
write_run(SfSorter *sorter)
{
	SfRowOrder *order = order_rows(sorter, 0);
	SfSelection selection;

	if (sorter->runs == NULL)
		sorter->runs =
			sf_runs_create(sorter->request.types, sorter->keys, sorter->request.memory_limit);
	while ((selection = load_next_rows(sorter, order)).count > 0)
	{
		sf_runs_append(sorter->runs, (const SfVector **) sorter->vectors, sorter->key_vectors,
					   selection.count);
		sorter->nspilled += selection.count;
	}
	set_cutoff(sorter, order);
	sf_row_order_free(order);
	sf_row_store_clear(sorter->store);
	sorter->order_size = 0;
	sorter->nkept = 0;
}

static Size
memory_used(const SfSorter *sorter)
{
	return sf_row_store_size(sorter->store) + sorter->order_size;
}

/* Prunes the rows if it is time to, and writes them out if memory is full all the same. */
static void
make_room(SfSorter *sorter)
{
	const SfRowStore *store = sorter->store;
	int64 nneeded = Max(sorter->request.bound, sorter->nkept);
	Size limit = sorter->request.memory_limit;

	if (is_worth_pruning(sorter, nneeded))
	{
		Size copy_size = sf_row_store_size(store) / store->count * nneeded;

		if (memory_used(sorter) + copy_size > limit ||
			store->count >= 2 * nneeded + Min(sorter->nadded / 4, MAX_SLACK))
			prune(sorter);
	}
	if (memory_used(sorter) > limit || sorter->store->count >= SF_MAX_STORED_ROWS / 2)
		write_run(sorter);
}

/* Adds copies of the selected rows. */
void
sf_sorter_add(SfSorter *sorter, const SfVector *const *vectors, SfSelection selection)
{
	MemoryContext outer = MemoryContextSwitchTo(sorter->context);

	Assert(!sorter->is_reading);
	make_room(sorter);
	for (SfSortKey *key = sorter->keys->keys; key < sorter->keys->keys + sorter->keys->count; key++)
		sf_sort_key_note(key, vectors[key->column], selection);
	store_rows(sorter, sorter->store, vectors, selection);
	sorter->nadded += selection.count;
	sorter->peak = Max(sorter->peak, memory_used(sorter));
	MemoryContextSwitchTo(outer);
}

/* Orders the last rows, which stay in memory if a merge leaves room for them. */
static void
end_adding(SfSorter *sorter)
{
	if (sorter->runs == NULL)
		sorter->order = order_rows(sorter, sorter->request.nskipped);
	else if (memory_used(sorter) + sf_runs_merge_size(sorter->runs) <= sorter->request.memory_limit)
		sorter->order = order_rows(sorter, 0);
	else
		write_run(sorter);
	sorter->is_reading = true;
}

SfColumnBatch *
sf_sorter_read(SfSorter *sorter)
{
	MemoryContext outer = MemoryContextSwitchTo(sorter->context);
	int nrows;

	if (!sorter->is_reading)
		end_adding(sorter);
	if (sorter->merge == NULL && sorter->runs != NULL)
		sorter->merge =
			sf_runs_merge(sorter->runs, sorter->order, sorter->request.counts_equal_keys);
	nrows = sorter->merge != NULL ? sf_merge_next(sorter->merge) : sf_row_order_next(sorter->order);
	MemoryContextSwitchTo(outer);
	sf_batch_begin(&sorter->batch, nrows);
	return nrows > 0 ? &sorter->batch : NULL;
}

/* Lets the next read return the first rows again. */
void
sf_sorter_rewind(SfSorter *sorter)
{
	if (sorter->merge != NULL)
		sf_merge_free(sorter->merge);
	else if (sorter->order != NULL)
		sf_row_order_seek(sorter->order, 0);
	sorter->merge = NULL;
}

const uint16 *
sf_sorter_equal_keys(const SfSorter *sorter)
{
	return sorter->merge != NULL ? sf_merge_equal_keys(sorter->merge)
								 : sf_row_order_equal_keys(sorter->order);
}

Size
sf_sorter_peak_memory(const SfSorter *sorter)
{
	return sorter->peak;
}

int64
sf_sorter_spilled_rows(const SfSorter *sorter)
{
	return sorter->nspilled;
}

/* Returns how many values only the server's comparator could sort. */
int64
sf_sorter_ranked_values(const SfSorter *sorter)
{
	int64 count = 0;

	for (int i = 0; i < sorter->keys->count; i++)
		count += sorter->keys->keys[i].nranked;
	return count;
}
