/*
 * insert_batch.c
 *		Writes waiting rows: first to the heap, table by table, and then to indexes and the trigger
 *		queue in order of arrival, so that triggers fire in the order of an ordinary INSERT.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "load/insert_batch.h"

/* The smallest batch: several pages' worth of short rows, that stay in the second-level cache. */
#define SF_BATCH_ROWS ((Size) 1024)
#define SF_BATCH_BYTES ((Size) 192 * 1024)

/* A batch grows with the number of partitions that share it, up to this factor. */
#define SF_MAX_BATCH_SCALE 16

/* Each bulk insert state pins a buffer and claims a ring of others. */
#define SF_MAX_BULK_STATES Min(32, NBuffers / 16)

/* Allocates an empty batch of this scale. */
static void
allocate(SfInsertBatch *batch, int scale)
{
	/* Told that it owns its tuple, a slot does not copy it. These slots are never cleared. */
	const HeapTupleTableSlot carrier = {.base = {.type = T_TupleTableSlot,
												 .tts_flags = TTS_FLAG_SHOULDFREE,
												 .tts_ops = &TTSOpsHeapTuple}};
	MemoryContext context = batch->estate->es_query_cxt;

	batch->scale = scale;
	batch->rows = MemoryContextAlloc(context, scale * SF_BATCH_ROWS * sizeof(SfWaitingRow));
	batch->next_row = batch->rows;
	batch->rows_end = batch->rows + scale * SF_BATCH_ROWS;
	for (SfWaitingRow *row = batch->rows; row < batch->rows_end; row++)
	{
		memcpy((void *) &row->slot, &carrier, sizeof(carrier));
		row->slot.tuple = &row->slot.tupdata;
	}

	batch->space = MemoryContextAllocZero(context, scale * SF_BATCH_BYTES);
	batch->next_byte = batch->space;
	batch->space_end = batch->space + scale * SF_BATCH_BYTES;
}

/* Prepares a zeroed batch for the rows of this plan. */
void
sf_insert_batch_init(SfInsertBatch *batch, PlanState *source, EState *estate)
{
	batch->estate = estate;
	batch->source = source;
	batch->scratch =
		AllocSetContextCreate(estate->es_query_cxt, "simd_fdw insert", ALLOCSET_DEFAULT_SIZES);
	allocate(batch, 1);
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

/* The rows' slots, sorted by table in the order of batch->targets. */
static TupleTableSlot **
group_by_target(SfInsertBatch *batch)
{
	SfWaitingRow *end = batch->next_row;
	TupleTableSlot **slots = palloc((end - batch->rows) * sizeof(TupleTableSlot *));
	TupleTableSlot **group = slots;
	ListCell *cell;

	foreach (cell, batch->targets)
	{
		SfInsertTarget *target = lfirst(cell);

		target->group = group;
		group += target->nwaiting;
	}
	for (SfWaitingRow *row = batch->rows; row < end; row++)
		*row->target->group++ = &row->slot.base;
	return slots;
}

/* Stores the rows in their tables. Returns whether any of them must be followed up. */
static bool
store_rows(SfInsertBatch *batch)
{
	MemoryContext caller = MemoryContextSwitchTo(batch->scratch);
	TupleTableSlot **slots = group_by_target(batch);
	bool follow_up = false;
	ListCell *cell;

	foreach (cell, batch->targets)
	{
		SfInsertTarget *target = lfirst(cell);

		table_multi_insert(target->info->ri_RelationDesc, slots, target->nwaiting,
						   batch->estate->es_output_cid, 0, target->bulk);
		slots += target->nwaiting;
		target->nwaiting = 0;
		follow_up |= target->follows_up;
	}
	MemoryContextSwitchTo(caller);
	return follow_up;
}

/* Makes the stored rows' index entries and queues their triggers. */
static void
follow_up_rows(SfInsertBatch *batch)
{
	for (SfWaitingRow *row = batch->rows; row < batch->next_row; row++)
	{
		if (!row->target->follows_up)
			continue;
		CHECK_FOR_INTERRUPTS();

		/* If the heap stored a toasted copy, only the slot knows where. */
		row->slot.tupdata.t_self = row->slot.base.tts_tid;
		batch->current = row;
		sf_target_follow_up(row->target, &row->slot.tupdata, batch->estate);
		batch->current = NULL;
	}
}

/* Empties the batch, and enlarges it if it was shared by more tables than it suits. */
static void
start_over(SfInsertBatch *batch)
{
	int scale = Min(list_length(batch->targets), SF_MAX_BATCH_SCALE);

	list_free(batch->targets);
	batch->targets = NIL;
	MemoryContextReset(batch->scratch);
	if (scale > batch->scale)
	{
		pfree(batch->rows);
		pfree(batch->space);
		allocate(batch, scale);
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
		follow_up_rows(batch);
	batch->rows_written += batch->next_row - batch->rows;
	batch->batches_written++;
	start_over(batch);
}

/* Inserts the last rows and gives back all buffer pins. After an error the server does that. */
void
sf_insert_batch_finish(SfInsertBatch *batch)
{
	sf_insert_batch_write(batch);
	release_idle_targets(batch);
}
