/*
 * batch.c
 *		Writes waiting rows: first to the heap, table by table, and then to indexes and the trigger
 *		queue in order of arrival, so that triggers fire in the order of an ordinary INSERT.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "insert/batch.h"

/* The smallest batch: several pages' worth of short rows, that stay in the second-level cache. */
#define SF_BATCH_ROWS ((Size) 1024)
#define SF_BATCH_BYTES ((Size) 192 * 1024)

/* A batch grows with the number of partitions that share it, up to this factor. */
#define SF_MAX_BATCH_SCALE 16

/* Each bulk insert state pins a buffer and claims a ring of others. */
#define SF_MAX_BULK_STATES Min(32, NBuffers / 16)

/* Gives an empty batch the room of a larger scale. */
static void
enlarge(SfInsertBatch *batch, int scale)
{
	MemoryContext caller = MemoryContextSwitchTo(batch->estate->es_query_cxt);
	Size size = scale * SF_BATCH_ROWS * sizeof(SfWaitingRow *);

	batch->rows = batch->scale == 0 ? palloc(size) : repalloc(batch->rows, size);
	batch->next_row = batch->rows;
	batch->rows_end = batch->rows + scale * SF_BATCH_ROWS;
	for (Size i = batch->scale * SF_BATCH_ROWS; i < scale * SF_BATCH_ROWS; i++)
		batch->rows[i] = sf_waiting_row_create();

	if (batch->space != NULL)
		pfree(batch->space);
	batch->space = palloc0(scale * SF_BATCH_BYTES);
	batch->next_byte = batch->space;
	batch->space_end = batch->space + scale * SF_BATCH_BYTES;
	batch->scale = scale;
	MemoryContextSwitchTo(caller);
}

/* Prepares a zeroed batch for the rows of this plan. */
void
sf_insert_batch_init(SfInsertBatch *batch, PlanState *source, EState *estate)
{
	batch->estate = estate;
	batch->source = source;
	batch->scratch =
		AllocSetContextCreate(estate->es_query_cxt, "simd_fdw insert", ALLOCSET_DEFAULT_SIZES);
	enlarge(batch, 1);
}

/*
 * Adds a row that sf_tuple_form gave up on. The batch must be written next: the row may be of any
 * size, and may point to values that last only until the source's next row.
 */
void
sf_insert_batch_add_last(SfInsertBatch *batch, SfInsertTarget *target, TupleTableSlot *slot)
{
	TupleDesc desc = RelationGetDescr(target->info->ri_RelationDesc);
	MemoryContext caller = MemoryContextSwitchTo(batch->scratch);
	HeapTuple tuple = heap_form_tuple(desc, slot->tts_values, slot->tts_isnull);

	MemoryContextSwitchTo(caller);
	sf_insert_batch_enter(batch, target, tuple->t_data, tuple->t_len);
}

/* Frees the bulk insert states of tables that have no waiting rows. */
static void
release_idle_targets(SfInsertBatch *batch)
{
	ListCell *cell;

	foreach (cell, batch->bulk_targets)
	{
		SfInsertTarget *target = lfirst(cell);

		if (target->nwaiting > 0)
			continue;
		FreeBulkInsertState(target->bulk);
		target->bulk = NULL;
		batch->bulk_targets = foreach_delete_current(batch->bulk_targets, cell);
	}
}

/* Gives bulk insert states to as many of the batch's tables as the limit allows. */
static void
assign_bulk_states(SfInsertBatch *batch)
{
	ListCell *cell;

	if (list_length(batch->bulk_targets) >= SF_MAX_BULK_STATES)
		release_idle_targets(batch);
	foreach (cell, batch->targets)
	{
		SfInsertTarget *target = lfirst(cell);

		if (target->bulk != NULL || list_length(batch->bulk_targets) >= SF_MAX_BULK_STATES)
			continue;
		target->bulk = GetBulkInsertState();
		batch->bulk_targets = lappend(batch->bulk_targets, target);
	}
}

/* Returns the rows' slots, sorted by table in the order of batch->targets. */
static TupleTableSlot **
group_by_target(SfInsertBatch *batch)
{
	SfWaitingRow **end = batch->next_row;
	TupleTableSlot **slots = palloc((end - batch->rows) * sizeof(TupleTableSlot *));
	TupleTableSlot **group = slots;
	ListCell *cell;

	foreach (cell, batch->targets)
	{
		SfInsertTarget *target = lfirst(cell);

		target->group = group;
		group += target->nwaiting;
	}
	for (SfWaitingRow **row = batch->rows; row < end; row++)
		*(*row)->target->group++ = &(*row)->slot;
	return slots;
}

/* Stores the rows in their tables. Returns whether any of those has indexes or row triggers. */
static bool
store_rows(SfInsertBatch *batch)
{
	MemoryContext caller = MemoryContextSwitchTo(batch->scratch);
	TupleTableSlot **slots = group_by_target(batch);
	bool after_steps = false;
	ListCell *cell;

	foreach (cell, batch->targets)
	{
		SfInsertTarget *target = lfirst(cell);

		table_multi_insert(target->info->ri_RelationDesc, slots, target->nwaiting,
						   batch->estate->es_output_cid, 0, target->bulk);
		slots += target->nwaiting;
		target->nwaiting = 0;
		after_steps |= target->has_after_steps;
	}
	MemoryContextSwitchTo(caller);
	return after_steps;
}

/* Makes the stored rows' index entries and queues their triggers. */
static void
run_after_steps(SfInsertBatch *batch)
{
	for (SfWaitingRow **next = batch->rows; next < batch->next_row; next++)
	{
		SfWaitingRow *row = *next;

		if (!row->target->has_after_steps)
			continue;
		CHECK_FOR_INTERRUPTS();

		/* If the heap stored a toasted copy, only the slot has its position. */
		row->tuple.t_self = row->slot.tts_tid;
		batch->current = row;
		sf_target_after_insert(row->target, &row->tuple, batch->estate);
		batch->current = NULL;
	}
}

/* Empties the batch, and enlarges it if it was shared by more tables than it suits. */
static void
reset_batch(SfInsertBatch *batch)
{
	int scale = Min(list_length(batch->targets), SF_MAX_BATCH_SCALE);

	list_free(batch->targets);
	batch->targets = NIL;
	MemoryContextReset(batch->scratch);
	if (scale > batch->scale)
	{
		enlarge(batch, scale);
		return;
	}
	memset(batch->space, 0, batch->next_byte - batch->space);
	batch->next_byte = batch->space;
	batch->next_row = batch->rows;
}

/* Inserts the waiting rows, if there are any. */
void
sf_insert_batch_write(SfInsertBatch *batch)
{
	if (batch->next_row == batch->rows)
		return;

	assign_bulk_states(batch);
	if (store_rows(batch))
		run_after_steps(batch);
	batch->rows_written += batch->next_row - batch->rows;
	batch->batches_written++;
	reset_batch(batch);
}

/* Inserts the last rows and gives back all buffer pins. After an error the server does that. */
void
sf_insert_batch_finish(SfInsertBatch *batch)
{
	sf_insert_batch_write(batch);
	release_idle_targets(batch);
}
