/*
 * merge.c
 *		Sorted runs of rows, read as one.
 *
 * Each run has one block in memory. A batch only notes where its rows are in those, so it ends when
 * a block does. The runs are kept in a heap, and mostly compared by the words of their first key.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "rows/merge.h"

/* About what a vector takes for each row that it has room for. */
#define VECTOR_ROW_SIZE 16

typedef struct Cursor
{
	SfSpillReader reader;
	SfRowOrder *order; /* in the reader's place */
	MemoryContext memory;
	SfVector **vectors;
	const SfVector **keys; /* those of them that are */
	int nrows;
	int row;
	uint64 *words;

	/* The rows of the batch that come from this run. */
	SfRow *taken;
	int ntaken;
} Cursor;

struct SfMerge
{
	MemoryContext context; /* holds all of this */
	SfSortKeys *keys;
	int ncolumns;
	Cursor *cursors;
	int ncursors;
	Cursor **heap; /* the run with the first row is on top */
	int heap_size;

	int nrows;
	SfRow sources[SF_MAX_BATCH_ROWS]; /* where each row of the batch is in its run's block */

	uint16 *equal_keys; /* NULL if they are not counted */
	const SfVector **previous;
	size_t previous_row;
	SfSavedKeys saved; /* the previous row, once its block is gone */
};

/* Returns the memory that each run of a merge takes. */
Size
sf_merge_size_of_run(const SfSpill *spill, int ncolumns, Size block_size)
{
	Size vector_size = sizeof(SfVector) + (Size) sf_spill_max_block_rows(spill) * VECTOR_ROW_SIZE;

	return block_size + (ncolumns + 1) * vector_size;
}

/* Moves to a run's next block. Returns false if it has none. */
static bool
read_block(SfMerge *merge, Cursor *cursor)
{
	MemoryContextReset(cursor->memory);
	cursor->row = 0;
	if (cursor->order == NULL)
		cursor->nrows =
			sf_spill_read(&cursor->reader, cursor->vectors, merge->ncolumns, cursor->memory);
	else
	{
		cursor->nrows = sf_row_order_next(cursor->order);
		for (int i = 0; i < merge->ncolumns; i++)
			sf_row_order_load(cursor->order, i, sf_all_rows(cursor->nrows), cursor->vectors[i]);
	}
	sf_sort_key_words(merge->keys->keys, cursor->keys[0], sf_all_rows(cursor->nrows), 0,
					  cursor->words);
	return cursor->nrows > 0;
}

SF_INLINE bool
comes_first(SfMerge *merge, const Cursor *a, const Cursor *b)
{
	int order;

	if (a->words[a->row] != b->words[b->row])
		return a->words[a->row] < b->words[b->row];
	order = sf_compare_keys(merge->keys, a->keys, a->row, b->keys, b->row);
	return order != 0 ? order < 0 : a < b;
}

/* Moves the run at a place of the heap down to where it belongs. */
SF_INLINE void
sift_down(SfMerge *merge, int place)
{
	Cursor **heap = merge->heap;
	Cursor *cursor = heap[place];

	for (int child; (child = 2 * place + 1) < merge->heap_size; place = child)
	{
		child += child + 1 < merge->heap_size && comes_first(merge, heap[child + 1], heap[child]);
		if (!comes_first(merge, heap[child], cursor))
			break;
		heap[place] = heap[child];
	}
	heap[place] = cursor;
}

static void
add_cursor(SfMerge *merge, SfMergeInput runs, List *types)
{
	int number = merge->ncursors++;
	Cursor *cursor = &merge->cursors[number];
	int capacity = number < runs.nchains ? sf_spill_max_block_rows(runs.spill) : SF_MAX_BATCH_ROWS;

	if (number < runs.nchains)
		sf_spill_rewind(&cursor->reader, runs.spill, runs.chains[number]);
	else
		sf_row_order_seek(cursor->order = runs.last, 0);
	cursor->memory = AllocSetContextCreate(merge->context, "simd_fdw run", ALLOCSET_SMALL_SIZES);
	cursor->vectors = sf_create_vectors(types, capacity);
	cursor->words = palloc(capacity * sizeof(uint64));
	cursor->taken = palloc(capacity * sizeof(SfRow));
	cursor->keys = sf_vectors_of_keys(merge->keys, cursor->vectors);
	if (read_block(merge, cursor))
		merge->heap[merge->heap_size++] = cursor;
}

/* Begins a merge, below the current memory context. */
SfMerge *
sf_merge_create(SfMergeInput runs, List *types, SfSortKeys *keys, bool counts_equal_keys)
{
	MemoryContext outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw merge", ALLOCSET_SMALL_SIZES));
	SfMerge *merge = palloc0(sizeof(SfMerge));
	int nruns = runs.nchains + (runs.last != NULL);

	merge->context = CurrentMemoryContext;
	merge->keys = keys;
	merge->ncolumns = list_length(types);
	merge->cursors = palloc0(nruns * sizeof(Cursor));
	merge->heap = palloc(nruns * sizeof(Cursor *));
	sf_saved_keys_init(&merge->saved);
	if (counts_equal_keys)
		merge->equal_keys = palloc0(SF_MAX_BATCH_ROWS * sizeof(uint16));
	while (merge->ncursors < nruns)
		add_cursor(merge, runs, types);
	for (int place = merge->heap_size / 2 - 1; place >= 0; place--)
		sift_down(merge, place);
	MemoryContextSwitchTo(outer);
	return merge;
}

/* It must be freed before its spill is closed. */
void
sf_merge_free(SfMerge *merge)
{
	for (int i = 0; i < merge->ncursors; i++)
		sf_spill_end_reading(&merge->cursors[i].reader);
	MemoryContextDelete(merge->context);
}

/* Replaces the block of the run on top of the heap, which the batch before has used up. */
static void
refill_top(SfMerge *merge)
{
	if (merge->equal_keys != NULL)
	{
		sf_save_keys(&merge->saved, merge->keys, merge->previous, merge->previous_row);
		merge->previous = merge->saved.vectors;
		merge->previous_row = 0;
	}
	if (!read_block(merge, merge->heap[0]))
		merge->heap[0] = merge->heap[--merge->heap_size];
	sift_down(merge, 0);
}

/* Compares the row that is being taken with the one before. */
static void
count_equal_keys(SfMerge *merge, const Cursor *cursor)
{
	int order = merge->previous == NULL ? 1
										: sf_compare_keys(merge->keys, cursor->keys, cursor->row,
														  merge->previous, merge->previous_row);

	merge->equal_keys[merge->nrows] = (uint16) (order == 0 ? merge->keys->count : order - 1);
	merge->previous = cursor->keys;
	merge->previous_row = cursor->row;
}

/* Moves on to the next rows, and returns their number; zero at the end. */
int
sf_merge_next(SfMerge *merge)
{
	if (merge->heap_size > 0 && merge->heap[0]->row == merge->heap[0]->nrows)
		refill_top(merge);
	for (int i = 0; i < merge->ncursors; i++)
		merge->cursors[i].ntaken = 0;
	for (merge->nrows = 0; merge->heap_size > 0 && merge->nrows < SF_MAX_BATCH_ROWS;)
	{
		Cursor *cursor = merge->heap[0];

		if (merge->equal_keys != NULL)
			count_equal_keys(merge, cursor);
		merge->sources[merge->nrows] = (SfRow) cursor->row;
		cursor->taken[cursor->ntaken++] = (SfRow) merge->nrows++;
		if (++cursor->row == cursor->nrows)
			break;
		sift_down(merge, 0);
	}
	return merge->nrows;
}

/* Fills a vector with a column. */
void
sf_merge_load(const SfMerge *merge, int column, SfVector *vector)
{
	sf_vector_begin(vector);
	for (const Cursor *cursor = merge->cursors; cursor < merge->cursors + merge->ncursors; cursor++)
		if (cursor->ntaken > 0)
			sf_vector_gather(vector, (SfSelection){cursor->taken, cursor->ntaken},
							 cursor->vectors[column], merge->sources);
	sf_vector_finish(vector, sf_all_rows(merge->nrows));
}

/* See sf_sorter_equal_keys. */
const uint16 *
sf_merge_equal_keys(const SfMerge *merge)
{
	return merge->equal_keys;
}
