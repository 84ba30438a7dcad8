/*
 * spool.c
 *		Rows that are read in the order in which they were added.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "rows/row_store.h"
#include "rows/spill.h"
#include "rows/spool.h"

#define MAX_BLOCK_SIZE ((Size) 256 * 1024)

struct SfSpool
{
	MemoryContext context;
	List *types;
	Size limit;
	SfRowStore *store;
	SfSpill *spill; /* NULL while the store has room */
	List *chains;   /* of int64: the spill's rows, cut wherever a reader has caught up with them */
};

struct SfSpoolReader
{
	SfColumnBatch batch;
	SfSpool *spool;
	uint32 next_row; /* in the store */
	int next_chain;
	SfSpillReader blocks;

	SfVector **vectors;
	bool *is_loaded; /* for each of those */
	void *rows[SF_MAX_BATCH_ROWS];
};

/* Makes room, below the current memory context, for rows whose columns have these types. */
SfSpool *
sf_spool_create(List *types, Size memory_limit)
{
	MemoryContext outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw spool", ALLOCSET_SMALL_SIZES));
	SfSpool *spool = palloc(sizeof(SfSpool));

	*spool = (SfSpool){.context = CurrentMemoryContext,
					   .types = list_copy(types),
					   .limit = memory_limit,
					   .store = sf_row_store_create(list_length(types), 0)};
	MemoryContextSwitchTo(outer);
	return spool;
}

/* Appends the selected rows, in which nothing is pending. */
void
sf_spool_add(SfSpool *spool, const SfVector *const *vectors, SfSelection selection)
{
	Size block_size = Min(spool->limit / 8, MAX_BLOCK_SIZE);
	void *rows[SF_MAX_BATCH_ROWS];

	if (spool->spill == NULL && (sf_row_store_size(spool->store) > spool->limit - 2 * block_size ||
								 spool->store->count >= SF_MAX_STORED_ROWS))
	{
		MemoryContext outer = MemoryContextSwitchTo(spool->context);

		spool->spill = sf_spill_create(1, block_size, NULL, NULL);
		MemoryContextSwitchTo(outer);
	}
	if (spool->spill != NULL)
		sf_spill_write(spool->spill, NULL, vectors, list_length(spool->types), selection);
	else
		sf_row_store_add(spool->store, vectors, list_length(spool->types), selection, rows);
}

/* See SfBatchRoutines. */
static const SfVector *
get_column(SfColumnBatch *batch, int column)
{
	SfSpoolReader *reader = batch->maker;

	if (!reader->is_loaded[column])
		sf_row_store_load(reader->spool->store, column, reader->rows, batch->selection,
						  reader->vectors[column]);
	reader->is_loaded[column] = true;
	return reader->vectors[column];
}

/* Returns a reader that is at the first row, and lasts as long as the spool. */
SfSpoolReader *
sf_spool_create_reader(SfSpool *spool)
{
	static const SfBatchRoutines routines = {.column = get_column};
	MemoryContext outer = MemoryContextSwitchTo(spool->context);
	SfSpoolReader *reader = palloc0(sizeof(SfSpoolReader));

	sf_batch_init(&reader->batch, &routines, reader);
	reader->spool = spool;
	reader->vectors = sf_create_vectors(spool->types, SF_MAX_BATCH_ROWS);
	reader->is_loaded = palloc(list_length(spool->types) * sizeof(bool));
	MemoryContextSwitchTo(outer);
	return reader;
}

/* Sets a reader on the spill's next chain. Returns false if it has read all rows. */
static bool
begin_chain(SfSpoolReader *reader)
{
	SfSpool *spool = reader->spool;

	if (reader->next_chain == list_length(spool->chains))
	{
		int64 chain = spool->spill != NULL ? sf_spill_end_chain(spool->spill, 0) : 0;
		MemoryContext outer;

		if (chain == 0)
			return false;
		outer = MemoryContextSwitchTo(spool->context);
		spool->chains =
			lappend(spool->chains, memcpy(palloc(sizeof(chain)), &chain, sizeof(chain)));
		MemoryContextSwitchTo(outer);
	}
	sf_spill_rewind(&reader->blocks, spool->spill,
					*(int64 *) list_nth(spool->chains, reader->next_chain++));
	return true;
}

/* Returns the reader's next batch, or NULL if it has read all rows that have been added. */
SfColumnBatch *
sf_spool_read(SfSpoolReader *reader)
{
	const SfRowStore *store = reader->spool->store;
	int ncolumns = list_length(reader->spool->types);
	SfColumnBatch *batch = &reader->batch;
	int count = (int) Min(store->count - reader->next_row, SF_MAX_BATCH_ROWS);

	CHECK_FOR_INTERRUPTS();
	sf_batch_begin(batch, count);
	SF_EACH_ROW(batch->selection, reader->rows[row] = sf_stored_row(store, reader->next_row++));
	memset(reader->is_loaded, count == 0, ncolumns * sizeof(bool));
	while (count == 0 &&
		   (count = sf_spill_read(&reader->blocks, reader->vectors, ncolumns, batch->memory)) == 0)
		if (!begin_chain(reader))
			return NULL;
	batch->selection = sf_all_rows(count);
	return batch;
}

/* Sets a reader on the first row again. */
void
sf_spool_rewind(SfSpoolReader *reader)
{
	sf_spill_end_reading(&reader->blocks);
	reader->next_row = reader->next_chain = 0;
}

Size
sf_spool_memory_size(const SfSpool *spool)
{
	return MemoryContextMemAllocated(spool->context, true);
}

int64
sf_spool_disk_size(const SfSpool *spool)
{
	return spool->spill != NULL ? sf_spill_size(spool->spill) : 0;
}

/* Deletes the file, and frees the rows and the readers. */
void
sf_spool_close(SfSpool *spool)
{
	if (spool->spill != NULL)
		sf_spill_close(spool->spill);
	MemoryContextDelete(spool->context);
}
