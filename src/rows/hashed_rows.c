/*
 * hashed_rows.c
 *		Rows that are found by a hash.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "rows/hash_run.h"
#include "rows/hashed_rows.h"
#include "rows/row_store.h"

#define READING_SIZE ((Size) 96 * 1024) /* about what the cursors and the runs' files take */
#define MIN_BUCKETS 64
#define MAX_CHAIN 4 /* in the mean */
#define NO_ROW PG_UINT32_MAX

/* A row in memory starts with its hash. */
#define HASH_OF(row) (*(uint32 *) (row))

struct SfHashedRows
{
	MemoryContext context;
	List *types;
	int ncolumns;
	Size limit; /* of the store */
	SfRowStore *store;

	/* Rows are put in chains only when a search comes, as those that go to a run need none. */
	uint32 *buckets; /* the last row of each chain, or NO_ROW */
	uint32 nbuckets;
	uint32 *links; /* each row's next in its chain, which is a ring; they follow the buckets */
	uint32 nlinked;

	List *runs;        /* the oldest first */
	int64 extra_reads; /* of blocks, that one run would have saved since the last was written */
	SfRunCursor cursors[2]; /* for merging; a search uses the first */

	/* The search, and its latest batch. */
	uint32 hash;
	int next_run;
	uint32 next;        /* the row in memory to look at, or NO_ROW */
	SfRowStore *copies; /* has the batch's rows if they are from a run */
	void *rows[SF_MAX_BATCH_ROWS];
};

/* Makes room, below the current memory context, for rows whose columns have these types. */
SfHashedRows *
sf_hashed_rows_create(List *types, Size memory_limit)
{
	MemoryContext outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw hashed rows", ALLOCSET_SMALL_SIZES));
	SfHashedRows *hashed = palloc0(sizeof(SfHashedRows));

	hashed->context = CurrentMemoryContext;
	hashed->types = list_copy(types);
	hashed->ncolumns = list_length(types);

	/* The rest is for the chains, or for sorting. */
	hashed->limit = (memory_limit - Min(READING_SIZE, memory_limit / 3 * 2)) / 11 * 8;
	hashed->store = sf_row_store_create(hashed->ncolumns, sizeof(uint32));
	hashed->copies = sf_row_store_create(hashed->ncolumns, sizeof(uint32));
	MemoryContextSwitchTo(outer);
	return hashed;
}

/* Returns the numbers of the rows in memory, in a stable order of their hashes: a radix sort. */
static uint32 *
sort_rows(const SfHashedRows *hashed)
{
	uint32 count = hashed->store->count;
	uint32 *order = MemoryContextAllocHuge(CurrentMemoryContext, (Size) count * 3 * sizeof(uint32));
	uint32 *hashes = order + (Size) count * 2; /* close together, as they are read in no order */

	for (uint32 i = 0; i < count; i++)
	{
		order[i] = i;
		hashes[i] = HASH_OF(sf_stored_row(hashed->store, i));
	}
	for (int shift = 0; shift < 32; shift += 8)
	{
		const uint32 *from = shift % 16 == 0 ? order : order + count;
		uint32 *to = shift % 16 == 0 ? order + count : order;
		uint32 starts[256 + 1] = {0};

		CHECK_FOR_INTERRUPTS();
		for (uint32 i = 0; i < count; i++)
			starts[(uint8) (hashes[i] >> shift) + 1]++;
		for (int digit = 1; digit < 256; digit++)
			starts[digit] += starts[digit - 1];
		for (uint32 i = 0; i < count; i++)
			to[starts[(uint8) (hashes[from[i]] >> shift)]++] = from[i];
	}
	return order;
}

/* Returns a run of the rows that are in memory. */
static SfHashRun *
write_run(SfHashedRows *hashed)
{
	uint32 count = hashed->store->count;
	uint32 *order = sort_rows(hashed);
	SfRunCursor *cursor = &hashed->cursors[0];
	SfHashRun *run = sf_run_begin();

	for (uint32 first = 0; first < count; first += cursor->row)
	{
		SfSelection rows = sf_all_rows((int) Min(count - first, (uint32) cursor->capacity));

		SF_EACH_ROW(rows, {
			hashed->rows[row] = sf_stored_row(hashed->store, order[first + row]);
			__builtin_prefetch(hashed->rows[row]);
		});
		SF_EACH_ROW(rows,
					cursor->vectors[hashed->ncolumns]->values[row] = HASH_OF(hashed->rows[row]));
		for (int i = 0; i < hashed->ncolumns; i++)
			sf_hashed_rows_load(hashed, i, rows, cursor->vectors[i]);
		for (cursor->row = 0; cursor->row < rows.count;)
			sf_run_append(run, cursor);
	}
	pfree(order);
	sf_run_end(run);
	return run;
}

static void
drop_buckets(SfHashedRows *hashed)
{
	if (hashed->nbuckets > 0)
		pfree(hashed->buckets);
	hashed->nbuckets = hashed->nlinked = 0;
}

/* Adds the newest run, and merges it with all others, or with those that are not much larger. */
static void
add_run(SfHashedRows *hashed, SfHashRun *run, bool merges_all)
{
	MemoryContext outer = MemoryContextSwitchTo(hashed->context);

	while (hashed->runs != NIL &&
		   (merges_all || sf_spill_size(((SfHashRun *) llast(hashed->runs))->spill) <
							  sf_spill_size(run->spill) / 2 * 3))
	{
		run = sf_run_merge(llast(hashed->runs), run, hashed->cursors);
		hashed->runs = list_delete_last(hashed->runs);
	}
	hashed->runs = lappend(hashed->runs, run);
	hashed->extra_reads = 0;
	MemoryContextSwitchTo(outer);
}

/* Moves the rows from memory to a run. */
static void
empty_memory(SfHashedRows *hashed)
{
	MemoryContext outer = MemoryContextSwitchTo(hashed->context);
	SfHashRun *run;

	for (Size i = 0; i < lengthof(hashed->cursors) && hashed->runs == NIL; i++)
		sf_run_cursor_init(&hashed->cursors[i], hashed->types);
	drop_buckets(hashed);
	run = write_run(hashed);
	sf_row_store_clear(hashed->store);
	add_run(hashed, run, false);
	MemoryContextSwitchTo(outer);
}

/* Adds the selected rows, each under its hash. This ends any search. */
void
sf_hashed_rows_add(SfHashedRows *hashed, const SfVector *const *vectors, const uint32 *hashes,
				   SfSelection selection)
{
	sf_row_store_add(hashed->store, vectors, hashed->ncolumns, selection, hashed->rows);
	SF_EACH_ROW(selection, HASH_OF(hashed->rows[row]) = hashes[row]);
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
	if (hashed->store->count / MAX_CHAIN >= hashed->nbuckets)
	{
		drop_buckets(hashed);
		hashed->nbuckets = Max(hashed->store->count / 2, MIN_BUCKETS);
		hashed->buckets = MemoryContextAllocHuge(
			hashed->context, (Size) hashed->nbuckets * (1 + MAX_CHAIN) * sizeof(uint32));
		hashed->links = hashed->buckets + hashed->nbuckets;
		for (uint32 i = 0; i < hashed->nbuckets; i++)
			hashed->buckets[i] = NO_ROW;
	}
	for (; hashed->nlinked < hashed->store->count; hashed->nlinked++)
	{
		uint32 number = hashed->nlinked;
		uint32 *last = bucket_of(hashed, HASH_OF(sf_stored_row(hashed->store, number)));
		uint32 before = *last != NO_ROW ? *last : number;

		CHECK_FOR_INTERRUPTS();
		hashed->links[number] = before != number ? hashed->links[before] : number;
		*last = hashed->links[before] = number;
	}
}

/* Begins a search for the rows with a hash. */
void
sf_hashed_rows_search(SfHashedRows *hashed, uint32 hash)
{
	uint32 last;

	/* Once the searches have read in vain what a merge moves, a single run is likely to pay. */
	hashed->extra_reads += Max(list_length(hashed->runs) - 1, 0);
	if (hashed->extra_reads * BLCKSZ > 2 * sf_hashed_rows_disk_size(hashed))
	{
		SfHashRun *newest = llast(hashed->runs);

		hashed->runs = list_delete_last(hashed->runs);
		add_run(hashed, newest, true);
	}
	link_rows(hashed);
	last = *bucket_of(hashed, hash);
	hashed->hash = hash;
	hashed->next_run = 0;
	hashed->next = last != NO_ROW ? hashed->links[last] : NO_ROW;
	sf_run_seek(&hashed->cursors[0], NULL, 0);
}

/* Adds rows with the hash from the cursor's block to a batch of count. Returns the new count. */
static int
copy_from_block(SfHashedRows *hashed, SfRunCursor *cursor, int count, int max_rows)
{
	void *copies[SF_MAX_BATCH_ROWS];
	SfSelection found;

	while (cursor->row < cursor->nrows && sf_run_hash(cursor) < hashed->hash)
		cursor->row++;
	found = (SfSelection){sf_all_rows(0).rows + cursor->row, 0};
	for (; cursor->row < cursor->nrows && count + found.count < max_rows; cursor->row++)
	{
		if (sf_run_hash(cursor) > hashed->hash)
		{
			sf_run_seek(cursor, NULL, 0);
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
	SfRunCursor *cursor = &hashed->cursors[0];
	int count = 0;

	sf_row_store_clear(hashed->copies);
	while (count == 0 ||
		   (count < max_rows && sf_row_store_size(hashed->copies) < hashed->limit / 3))
	{
		if (sf_run_has_row(cursor))
			count = copy_from_block(hashed, cursor, count, max_rows);
		else if (hashed->next_run < list_length(hashed->runs))
		{
			const SfHashRun *run = list_nth(hashed->runs, hashed->next_run++);

			sf_run_seek(cursor, run, hashed->hash);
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
		void *row = sf_stored_row(hashed->store, hashed->next);
		uint32 next = hashed->links[hashed->next];

		/* Numbers rise along a chain, until it comes round to its first row. */
		CHECK_FOR_INTERRUPTS();
		hashed->next = next > hashed->next ? next : NO_ROW;
		if (HASH_OF(row) == hashed->hash)
			hashed->rows[count++] = row;
	}
	return count;
}

/* Fills a vector with a column of some of the batch's rows. Strings are padded on both sides. */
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
		size += sf_spill_size(((const SfHashRun *) lfirst(cell))->spill);
	return size;
}

/* Deletes the files, and frees the rows. */
void
sf_hashed_rows_close(SfHashedRows *hashed)
{
	ListCell *cell;

	foreach (cell, hashed->runs)
		sf_run_close(lfirst(cell));
	MemoryContextDelete(hashed->context);
}
