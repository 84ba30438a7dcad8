/*
 * batch.h
 *		Rows that wait to be inserted together.
 */
#ifndef SF_INSERT_BATCH_H
#define SF_INSERT_BATCH_H

#include "insert/slot.h"
#include "insert/target.h"

/* One batch serves all partitions, so its size does not depend on their number. */
typedef struct SfInsertBatch
{
	EState *estate;
	PlanState *source;
	MemoryContext scratch; /* reset after each write */
	int scale;             /* the size, as a multiple of the smallest */

	SfWaitingRow **rows; /* in order of arrival */
	SfWaitingRow **next_row;
	SfWaitingRow **rows_end;
	char *space; /* their tuples; zero from next_byte on */
	char *next_byte;
	char *space_end;

	List *targets;               /* those with waiting rows */
	List *bulk_targets;          /* those with a bulk insert state */
	const SfWaitingRow *current; /* the row being indexed, for error messages */

	uint64 rows_written;
	uint64 batches_written;
} SfInsertBatch;

extern void sf_insert_batch_init(SfInsertBatch *batch, PlanState *source, EState *estate);
extern void sf_insert_batch_add_last(SfInsertBatch *batch, SfInsertTarget *target,
									 TupleTableSlot *slot);
extern void sf_insert_batch_write(SfInsertBatch *batch);
extern void sf_insert_batch_finish(SfInsertBatch *batch);

/* Appends the tuple that was formed from the source's latest row. */
static inline void
sf_insert_batch_enter(SfInsertBatch *batch, SfInsertTarget *target, void *tuple, uint32 length)
{
	SfWaitingRow *row = *batch->next_row++;

	sf_waiting_row_store(row, tuple, length);
	row->target = target;
	if (target->has_after_steps)
		row->origin = sf_trace_row(batch->source);
	if (unlikely(target->nwaiting++ == 0))
		batch->targets = lappend(batch->targets, target);
}

/* Copies a checked, fully deformed row into the batch. Returns whether it must now be written. */
static pg_attribute_always_inline bool
sf_insert_batch_add(SfInsertBatch *batch, SfInsertTarget *target, TupleTableSlot *slot,
					bool has_nulls)
{
	char *tuple = batch->next_byte;
	Size room = batch->space_end - tuple;
	uint32 length;

	if (has_nulls)
		length = sf_tuple_form(&target->layout, slot->tts_values, slot->tts_isnull, tuple, room);
	else
		length = sf_tuple_form(&target->layout, slot->tts_values, NULL, tuple, room);
	if (unlikely(length == 0))
	{
		sf_insert_batch_add_last(batch, target, slot);
		return true;
	}

	batch->next_byte = tuple + MAXALIGN(length);
	sf_insert_batch_enter(batch, target, tuple, length);
	return batch->next_row == batch->rows_end;
}

#endif
