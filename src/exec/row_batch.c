/*
 * row_batch.c
 *		A column batch that is filled from the executor's rows. Nothing in it is ever pending.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "exec/row_batch.h"

/* A batch is full at about so many values, or once what they point to takes so much. */
#define MAX_VALUES 8192
#define MAX_MEMORY ((Size) 512 * 1024)

struct SfRowBatch
{
	SfColumnBatch batch;
	SfVector **vectors;
	int ncolumns;
	int nrows;
	int capacity;
};

/* See SfBatchRoutines. */
static const SfVector *
get_column(SfColumnBatch *batch, int column)
{
	return ((SfRowBatch *) batch->maker)->vectors[column];
}

/* Creates a batch for rows of this type, in the current memory context. */
SfRowBatch *
sf_row_batch_create(TupleDesc descriptor)
{
	static const SfBatchRoutines routines = {.column = get_column};
	SfRowBatch *rows = palloc0(sizeof(SfRowBatch));

	sf_batch_init(&rows->batch, &routines, rows);
	rows->ncolumns = descriptor->natts;
	rows->capacity = Min(SF_MAX_BATCH_ROWS, 1 + MAX_VALUES / Max(1, rows->ncolumns));
	rows->vectors = palloc(rows->ncolumns * sizeof(SfVector *));
	for (int i = 0; i < rows->ncolumns; i++)
		rows->vectors[i] = sf_vector_create(TupleDescAttr(descriptor, i)->atttypid, rows->capacity);
	return rows;
}

/* Empties the batch. */
void
sf_row_batch_begin(SfRowBatch *rows)
{
	sf_batch_begin(&rows->batch, 0);
	rows->nrows = 0;
	for (int i = 0; i < rows->ncolumns; i++)
		sf_vector_begin(rows->vectors[i]);
}

/* Adds a copy of a row, and returns whether there is room for another. */
bool
sf_row_batch_add(SfRowBatch *rows, TupleTableSlot *slot)
{
	slot_getallattrs(slot);
	for (int i = 0; i < rows->ncolumns; i++)
		sf_vector_set_datum(rows->vectors[i], rows->nrows, slot->tts_values[i], slot->tts_isnull[i],
							rows->batch.memory);
	return ++rows->nrows < rows->capacity &&
		   MemoryContextMemAllocated(rows->batch.memory, false) < MAX_MEMORY;
}

/* Returns the batch of the rows that have been added, all of them selected. */
SfColumnBatch *
sf_row_batch_finish(SfRowBatch *rows)
{
	rows->batch.selection = sf_all_rows(rows->nrows);
	for (int i = 0; i < rows->ncolumns; i++)
		sf_vector_finish(rows->vectors[i], rows->batch.selection);
	return &rows->batch;
}
