/*
 * batch.c
 *		The column batch.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "column/batch.h"

/* Returns the selection of a batch's first count rows. */
SfSelection
sf_all_rows(int count)
{
	static SfRow rows[SF_MAX_BATCH_ROWS];

	if (unlikely(rows[1] == 0))
		for (int row = 0; row < SF_MAX_BATCH_ROWS; row++)
			rows[row] = (SfRow) row;
	return (SfSelection){rows, count};
}

/* Returns a number that no batch has had. It is never zero. */
uint64
sf_new_batch_number(void)
{
	static uint64 latest;

	return ++latest;
}

/* Sets up a batch with no rows, which lives in the current memory context. */
void
sf_batch_init(SfColumnBatch *batch, const SfBatchRoutines *routines, void *maker)
{
	*batch = (SfColumnBatch){.routines = routines,
							 .maker = maker,
							 .recheck = palloc0(sizeof(SfRowSet)),
							 .memory = AllocSetContextCreate(CurrentMemoryContext, "simd_fdw batch",
															 ALLOCSET_DEFAULT_SIZES)};
}

/* Drops a batch's rows and their memory, and begins another in which so many are selected. */
void
sf_batch_begin(SfColumnBatch *batch, int nrows)
{
	MemoryContextReset(batch->memory);
	sf_clear_rows(batch->recheck);
	batch->number = sf_new_batch_number();
	batch->selection = sf_all_rows(nrows);
}

/* Returns one value of a selected row, which may be made in the current memory context. */
Datum
sf_batch_value(SfColumnBatch *batch, int column, SfRow row, bool *is_null)
{
	const SfVector *vector = sf_batch_column(batch, column);

	if (unlikely(vector->state[row] & SF_PENDING))
		return batch->routines->compute(batch, column, row, is_null);
	*is_null = vector->state[row] != 0;
	return *is_null ? (Datum) 0 : sf_vector_datum(vector, row);
}
