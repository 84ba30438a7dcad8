/*
 * hashed_rows.c
 *		Rows that are found by a hash.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "rows/hashed_rows.h"
#include "rows/row_store.h"
#include "rows/spill.h"

#define BLOCK_SIZE 4096
#define READING_SIZE ((Size) 96 * 1024) /* about what the cursors and the runs' files take */
#define MIN_BUCKETS 64
#define NO_ROW PG_UINT32_MAX

/* What a row in memory starts with. */
typedef struct Link
{
	uint32 hash;
	uint32 next; /* in its bucket's chain, which is a ring */
} Link;

typedef struct Mark
{
	uint32 last_hash;
	int64 block;
} Mark;

/* In a run, a row's hash is its last column. */
typedef struct Run
{
	SfSpill *spill;
	Mark *marks; /* one for each block */
	Size nmarks;
} Run;

/* A place in a run. */
typedef struct Cursor
{
	const Run *run;
	Size next_mark;
	SfVector **vectors; /* hold the block before that mark; made when needed */
	int nrows;
	SfRow row;
	MemoryContext memory;
} Cursor;

struct SfHashedRows
{
	MemoryContext context;
	List *types; /* of a run's columns */
	int ncolumns;
	Size limit; /* of the store */
	SfRowStore *store;

	/* Rows are put in chains only when a search comes, as those that go to a run need none. */
	uint32 *buckets; /* the last row of each chain, or NO_ROW */
	uint32 nbuckets;
	uint32 nlinked;

	List *runs;        /* the oldest first */
	Cursor cursors[2]; /* for merging; a search uses the first */

	/* The search, and its latest batch. */
	uint32 hash;
	int next_run;
	uint32 next;        /* the row in memory to look at, or NO_ROW */
	SfRowStore *copies; /* has the batch's rows if they are from a run */
	void *rows[SF_MAX_BATCH_ROWS];
};

#define ST_SORT sort_words
#define ST_ELEMENT_TYPE uint64
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* Makes room, below the current memory context, for rows whose columns have these types. */
SfHashedRows *
sf_hashed_rows_create(List *types, Size memory_limit)
{
	MemoryContext outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw hashed rows", ALLOCSET_SMALL_SIZES));
	SfHashedRows *hashed = palloc0(sizeof(SfHashedRows));

	hashed->context = CurrentMemoryContext;
	hashed->types = lappend_oid(list_copy(types), INT8OID);
	hashed->ncolumns = list_length(types);

	/* The rest is for the buckets, or for sorting. */
	hashed->limit = (memory_limit - Min(READING_SIZE, memory_limit / 3 * 2)) / 4 * 3;
	hashed->store = sf_row_store_create(hashed->ncolumns, sizeof(Link));
	hashed->copies = sf_row_store_create(hashed->ncolumns, sizeof(Link));
	MemoryContextSwitchTo(outer);
	return hashed;
}

SF_INLINE Link *
link_of(const SfHashedRows *hashed, uint32 number)
{
	return sf_stored_row(hashed->store, number);
}

SF_INLINE uint32
hash_at(const SfHashedRows *hashed, const Cursor *cursor, size_t row)
{
	return (uint32) cursor->vectors[hashed->ncolumns]->values[row];
}

/* Returns the most rows that a block can have. Each takes its hash, and a byte for each column. */
static int
block_capacity(const SfHashedRows *hashed)
{
	return BLOCK_SIZE / (list_length(hashed->types) + (int) sizeof(int64)) + 1;
}

static Run *
begin_run(void)
{
	Run *run = palloc0(sizeof(Run));

	run->spill = sf_spill_create(1, BLOCK_SIZE, NULL, NULL);
	run->marks = palloc(sizeof(Mark));
	return run;
}

/* Notes a run's latest block, if that is a new one. */
static void
mark_block(Run *run, uint32 last_hash)
{
	int64 block = sf_spill_chain(run->spill, 0);

	if (block == (run->nmarks > 0 ? run->marks[run->nmarks - 1].block : 0))
		return;
	if (run->nmarks > 0 && (run->nmarks & (run->nmarks - 1)) == 0)
		run->marks = repalloc_huge(run->marks, 2 * run->nmarks * sizeof(Mark));
	run->marks[run->nmarks++] = (Mark){last_hash, block};
}

/* Appends a cursor's row to a run, and moves past it. Returns its hash. */
static uint32
move_row(const SfHashedRows *hashed, Cursor *from, Run *run)
{
	uint32 hash = hash_at(hashed, from, from->row);

	sf_spill_write(run->spill, NULL, (const SfVector *const *) from->vectors, hashed->ncolumns + 1,
				   (SfSelection){&from->row, 1});
	mark_block(run, hash);
	from->row++;
	return hash;
}

static Run *
end_run(Run *run, uint32 last_hash)
{
	sf_spill_finish(run->spill);
	mark_block(run, last_hash);
	return run;
}

static void
close_run(Run *run)
{
	sf_spill_close(run->spill);
	pfree(run->marks);
	pfree(run);
}

/* Sets a cursor before a block of a run. */
static void
start_cursor(Cursor *cursor, const Run *run, Size mark)
{
	cursor->run = run;
	cursor->next_mark = mark;
	cursor->nrows = cursor->row = 0;
}

/* Is a cursor on a row? It moves on to the next block if need be. */
static bool
has_row(const SfHashedRows *hashed, Cursor *cursor)
{
	if (cursor->row < cursor->nrows)
		return true;
	if (cursor->run == NULL || cursor->next_mark == cursor->run->nmarks)
		return false;
	MemoryContextReset(cursor->memory);
	cursor->row = 0;
	cursor->nrows =
		sf_spill_read_block(cursor->run->spill, cursor->run->marks[cursor->next_mark++].block,
							cursor->vectors, hashed->ncolumns + 1, cursor->memory);
	return true;
}

/* Replaces two runs with one. */
static Run *
merge(SfHashedRows *hashed, Run *older, Run *newer)
{
	Cursor *cursors = hashed->cursors;
	Run *merged = begin_run();
	uint32 hash = 0;

	start_cursor(&cursors[0], older, 0);
	start_cursor(&cursors[1], newer, 0);
	for (;;)
	{
		bool has_older = has_row(hashed, &cursors[0]);
		bool takes_newer = has_row(hashed, &cursors[1]) &&
						   (!has_older || hash_at(hashed, &cursors[1], cursors[1].row) <
											  hash_at(hashed, &cursors[0], cursors[0].row));

		if (!has_older && !takes_newer)
			break;
		hash = move_row(hashed, &cursors[takes_newer], merged);
	}
	close_run(older);
	close_run(newer);
	return end_run(merged, hash);
}

/* Returns a run of the rows that are in memory. */
static Run *
write_run(SfHashedRows *hashed)
{
	uint32 count = hashed->store->count;
	uint64 *order = MemoryContextAllocHuge(CurrentMemoryContext, count * sizeof(uint64));
	Cursor *cursor = &hashed->cursors[0];
	Run *run = begin_run();
	uint32 hash = 0;

	for (uint32 i = 0; i < count; i++)
		order[i] = (uint64) link_of(hashed, i)->hash << 32 | i;
	sort_words(order, count);
	for (uint32 first = 0; first < count; first += cursor->row)
	{
		SfSelection rows = sf_all_rows((int) Min(count - first, (uint32) block_capacity(hashed)));

		SF_EACH_ROW(rows, {
			hashed->rows[row] = link_of(hashed, (uint32) order[first + row]);
			cursor->vectors[hashed->ncolumns]->values[row] = (int64) (order[first + row] >> 32);
		});
		for (int i = 0; i < hashed->ncolumns; i++)
			sf_hashed_rows_load(hashed, i, rows, cursor->vectors[i]);
		for (cursor->row = 0; cursor->row < rows.count;)
			hash = move_row(hashed, cursor, run);
	}
	pfree(order);
	return end_run(run, hash);
}

static void
drop_buckets(SfHashedRows *hashed)
{
	if (hashed->nbuckets > 0)
		pfree(hashed->buckets);
	hashed->nbuckets = hashed->nlinked = 0;
}

/* Moves the rows from memory to a run. */
static void
empty_memory(SfHashedRows *hashed)
{
	MemoryContext outer = MemoryContextSwitchTo(hashed->context);
	Run *run;

	for (Size i = 0; i < lengthof(hashed->cursors) && hashed->runs == NIL; i++)
		hashed->cursors[i] = (Cursor){
			.vectors = sf_create_vectors(hashed->types, block_capacity(hashed)),
			.memory = AllocSetContextCreate(hashed->context, "simd_fdw run", ALLOCSET_SMALL_SIZES)};
	drop_buckets(hashed);
	run = write_run(hashed);
	sf_row_store_clear(hashed->store);
	while (hashed->runs != NIL &&
		   sf_spill_size(((Run *) llast(hashed->runs))->spill) < sf_spill_size(run->spill) / 2 * 3)
	{
		run = merge(hashed, llast(hashed->runs), run);
		hashed->runs = list_delete_last(hashed->runs);
	}
	hashed->runs = lappend(hashed->runs, run);
	MemoryContextSwitchTo(outer);
}

/* Adds the selected rows, each under its hash. This ends any search. */
void
sf_hashed_rows_add(SfHashedRows *hashed, const SfVector *const *vectors, const uint32 *hashes,
				   SfSelection selection)
{
	sf_row_store_add(hashed->store, vectors, hashed->ncolumns, selection, hashed->rows);
	SF_EACH_ROW(selection, ((Link *) hashed->rows[row])->hash = hashes[row]);
	if (sf_row_store_size(hashed->store) > hashed->limit ||
		hashed->store->count >= SF_MAX_STORED_ROWS)
		empty_memory(hashed);
}

SF_INLINE uint32 *
bucket_of(const SfHashedRows *hashed, uint32 hash)
{
	return &hashed->buckets[(uint64) hash * hashed->nbuckets >> 32];
}

/* Puts every row that is in memory in its chain, with more buckets if the chains grow long. */
static void
link_rows(SfHashedRows *hashed)
{
	if (hashed->store->count / 4 >= hashed->nbuckets)
	{
		drop_buckets(hashed);
		hashed->nbuckets = Max(hashed->store->count / 2, MIN_BUCKETS);
		hashed->buckets =
			MemoryContextAllocHuge(hashed->context, hashed->nbuckets * sizeof(uint32));
		for (uint32 i = 0; i < hashed->nbuckets; i++)
			hashed->buckets[i] = NO_ROW;
	}
	for (; hashed->nlinked < hashed->store->count; hashed->nlinked++)
	{
		Link *link = link_of(hashed, hashed->nlinked);
		uint32 *last = bucket_of(hashed, link->hash);
		Link *before = *last != NO_ROW ? link_of(hashed, *last) : link;

		CHECK_FOR_INTERRUPTS();
		link->next = before != link ? before->next : hashed->nlinked;
		*last = before->next = hashed->nlinked;
	}
}

/* Begins a search for the rows with a hash. */
void
sf_hashed_rows_search(SfHashedRows *hashed, uint32 hash)
{
	uint32 last;

	link_rows(hashed);
	last = *bucket_of(hashed, hash);
	hashed->hash = hash;
	hashed->next_run = 0;
	hashed->next = last != NO_ROW ? link_of(hashed, last)->next : NO_ROW;
	start_cursor(&hashed->cursors[0], NULL, 0);
}

/* Returns the first block of a run that may have a hash. */
static Size
find_mark(const Run *run, uint32 hash)
{
	Size low = 0;

	for (Size high = run->nmarks; low < high;)
	{
		Size middle = low + (high - low) / 2;

		if (run->marks[middle].last_hash < hash)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Adds rows with the hash from the cursor's block to a batch of count. Returns the new count. */
static int
copy_from_block(SfHashedRows *hashed, Cursor *cursor, int count, int max_rows)
{
	void *copies[SF_MAX_BATCH_ROWS];
	SfSelection found;

	while (cursor->row < cursor->nrows && hash_at(hashed, cursor, cursor->row) < hashed->hash)
		cursor->row++;
	found = (SfSelection){sf_all_rows(0).rows + cursor->row, 0};
	for (; cursor->row < cursor->nrows && count + found.count < max_rows; cursor->row++)
	{
		if (hash_at(hashed, cursor, cursor->row) > hashed->hash)
		{
			start_cursor(cursor, NULL, 0);
			break;
		}
		found.count++;
	}
	sf_row_store_add(hashed->copies, (const SfVector *const *) cursor->vectors, hashed->ncolumns,
					 found, copies);
	SF_EACH_ROW(found, hashed->rows[count++] = copies[row]);
	return count;
}

/* Makes a batch of the search's next rows in runs. It ends early if they take much memory. */
static int
next_in_runs(SfHashedRows *hashed, int max_rows)
{
	Cursor *cursor = &hashed->cursors[0];
	int count = 0;

	sf_row_store_clear(hashed->copies);
	while (count == 0 ||
		   (count < max_rows && sf_row_store_size(hashed->copies) < hashed->limit / 3))
	{
		if (has_row(hashed, cursor))
			count = copy_from_block(hashed, cursor, count, max_rows);
		else if (hashed->next_run < list_length(hashed->runs))
		{
			const Run *run = list_nth(hashed->runs, hashed->next_run++);

			start_cursor(cursor, run, find_mark(run, hashed->hash));
		}
		else
			break;
	}
	return count;
}

/* Makes the search's next batch, of at most max_rows. Returns its number of rows: 0 at the end. */
int
sf_hashed_rows_next(SfHashedRows *hashed, int max_rows)
{
	int count = hashed->runs != NIL ? next_in_runs(hashed, max_rows) : 0;

	if (count > 0)
		return count;
	while (hashed->next != NO_ROW && count < max_rows)
	{
		Link *link = link_of(hashed, hashed->next);

		/* Numbers rise along a chain, until it comes round to its first row. */
		CHECK_FOR_INTERRUPTS();
		hashed->next = link->next > hashed->next ? link->next : NO_ROW;
		if (link->hash == hashed->hash)
			hashed->rows[count++] = link;
	}
	return count;
}

/* Fills a vector with a column of some of the batch's rows. Strings have SF_PADDING on both sides.
 */
void
sf_hashed_rows_load(const SfHashedRows *hashed, int column, SfSelection selection, SfVector *vector)
{
	/* The copies are laid out as the store's own rows are. */
	sf_row_store_load(hashed->store, column, hashed->rows, selection, vector);
}

Size
sf_hashed_rows_memory_size(const SfHashedRows *hashed)
{
	return MemoryContextMemAllocated(hashed->context, true);
}

int64
sf_hashed_rows_disk_size(const SfHashedRows *hashed)
{
	int64 size = 0;
	ListCell *cell;

	foreach (cell, hashed->runs)
		size += sf_spill_size(((const Run *) lfirst(cell))->spill);
	return size;
}

/* Deletes the files, and frees the rows. */
void
sf_hashed_rows_close(SfHashedRows *hashed)
{
	ListCell *cell;

	foreach (cell, hashed->runs)
		close_run(lfirst(cell));
	MemoryContextDelete(hashed->context);
}
