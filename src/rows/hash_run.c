/*
 * hash_run.c
 *		Rows in a temporary file in the order of their hashes.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/memutils.h"

#include "rows/hash_run.h"

#define BLOCK_SIZE 2048

typedef struct Mark
{
	uint32 last_hash;
	int64 block;
} Mark;

/* Begins a run in the current memory context. */
SfHashRun *
sf_run_begin(void)
{
	SfHashRun *run = palloc0(sizeof(SfHashRun));

	run->spill = sf_spill_create(CurrentMemoryContext, 1, BLOCK_SIZE, NULL, NULL);
	run->marks = palloc(sizeof(Mark));
	return run;
}

/* Notes a run's latest block, if that is a new one. */
static void
mark_block(SfHashRun *run)
{
	int64 block = sf_spill_chain(run->spill, 0);

	if (block == (run->nmarks > 0 ? run->marks[run->nmarks - 1].block : 0))
		return;
	if (run->nmarks > 0 && (run->nmarks & (run->nmarks - 1)) == 0)
		run->marks = repalloc_huge(run->marks, 2 * run->nmarks * sizeof(Mark));
	run->marks[run->nmarks++] = (Mark){run->last_hash, block};
}

/* Appends a cursor's row, and moves past it. No row of the run may have a greater hash. */
void
sf_run_append(SfHashRun *run, SfRunCursor *from)
{
	run->last_hash = sf_run_hash(from);
	sf_spill_write(run->spill, NULL, (const SfVector *const *) from->vectors, from->ncolumns + 1,
				   (SfSelection){&from->row, 1});
	mark_block(run);
	from->row++;
}

/* Ends the writing. */
void
sf_run_end(SfHashRun *run)
{
	sf_spill_finish(run->spill);
	mark_block(run);
}

/* Deletes the file, and frees the run. */
void
sf_run_close(SfHashRun *run)
{
	sf_spill_close(run->spill);
	pfree(run->marks);
	pfree(run);
}

/* Makes a cursor without rows in the current memory context, for columns of these types. */
void
sf_run_cursor_init(SfRunCursor *cursor, List *types)
{
	int ncolumns = list_length(types);

	/* In a block, a row takes at least its hash and a byte for each vector. */
	int capacity = BLOCK_SIZE / (ncolumns + 1 + (int) sizeof(int64)) + 1;

	*cursor = (SfRunCursor){
		.vectors = sf_create_vectors(lappend_oid(list_copy(types), INT8OID), capacity),
		.ncolumns = ncolumns,
		.capacity = capacity,
		.memory =
			AllocSetContextCreate(CurrentMemoryContext, "simd_fdw run", ALLOCSET_SMALL_SIZES)};
}

/* Sets a cursor before the first block that may have a hash. Without a run, it is at the end. */
void
sf_run_seek(SfRunCursor *cursor, const SfHashRun *run, uint32 hash)
{
	cursor->run = run;
	cursor->nrows = cursor->row = 0;
	cursor->next_mark = 0;
	for (Size high = run != NULL ? run->nmarks : 0; cursor->next_mark < high;)
	{
		Size middle = cursor->next_mark + (high - cursor->next_mark) / 2;

		if (run->marks[middle].last_hash < hash)
			cursor->next_mark = middle + 1;
		else
			high = middle;
	}
}

/* Is a cursor on a row? It moves on to the next block if need be. */
bool
sf_run_has_row(SfRunCursor *cursor)
{
	int64 block;

	if (cursor->row < cursor->nrows)
		return true;
	if (cursor->run == NULL || cursor->next_mark == cursor->run->nmarks)
		return false;
	MemoryContextReset(cursor->memory);
	cursor->row = 0;
	block = cursor->run->marks[cursor->next_mark++].block;
	cursor->nrows = sf_spill_read_block(cursor->run->spill, &block, cursor->vectors,
										cursor->ncolumns + 1, cursor->memory);
	return true;
}

/* Replaces two runs with one, in which the older one's rows come first among those of a hash. */
SfHashRun *
sf_run_merge(SfHashRun *older, SfHashRun *newer, SfRunCursor cursors[2])
{
	SfHashRun *merged = sf_run_begin();

	sf_run_seek(&cursors[0], older, 0);
	sf_run_seek(&cursors[1], newer, 0);
	for (;;)
	{
		bool has_older = sf_run_has_row(&cursors[0]);
		bool takes_newer = sf_run_has_row(&cursors[1]) &&
						   (!has_older || sf_run_hash(&cursors[1]) < sf_run_hash(&cursors[0]));

		if (!has_older && !takes_newer)
			break;
		sf_run_append(merged, &cursors[takes_newer]);
	}
	sf_run_end(merged);
	sf_run_close(older);
	sf_run_close(newer);
	return merged;
}
