/*
 * batch.c
 *		Writes waiting rows: first to the heap, table by table, and then to indexes and the trigger
 *		queue in order of arrival, so that triggers fire in the order of an ordinary INSERT.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "insert/batch.h"

/* The smallest batch: several pages' worth of short rows, that stay in the second-level cache. */
#define SF_BATCH_ROWS 1024
#define SF_BATCH_BYTES ((Size) 192 * 1024)

/* A batch grows with the number of partitions that share it, up to this factor. */
#define SF_MAX_BATCH_SCALE 16

/* Each bulk insert state pins a buffer and claims a ring of others. */
#define SF_MAX_BULK_STATES Min(32, NBuffers / 16)

/* Prepares a zeroed batch. */
void
sf_insert_batch_init(SfInsertBatch *batch, EState *estate)
{
	sf_waiting_init(&batch->rows, estate);
	sf_waiting_clear(&batch->rows, SF_BATCH_ROWS, SF_BATCH_BYTES);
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

/* Stores the rows in their tables. Returns whether any of those has indexes or row triggers. */
static bool
store_rows(SfInsertBatch *batch)
{
	TupleTableSlot **slots = sf_waiting_by_target(&batch->rows, batch->targets);
	bool after_steps = false;
	ListCell *cell;

	foreach (cell, batch->targets)
	{
		SfInsertTarget *target = lfirst(cell);

		sf_waiting_store(&batch->rows, target, slots, 0);
		slots += target->nwaiting;
		target->nwaiting = 0;
		after_steps |= target->has_after_steps;
	}
	return after_steps;
}

/* Makes the stored rows' index entries and queues their triggers. */
static void
run_after_steps(SfInsertBatch *batch)
{
	for (int i = 0; i < batch->rows.count; i++)
	{
		SfWaitingRow *row = (SfWaitingRow *) batch->rows.slots[i];

		if (!row->target->has_after_steps)
			continue;
		CHECK_FOR_INTERRUPTS();
		batch->current = row;
		sf_target_after_insert(row->target, &row->slot, batch->rows.estate);
		batch->current = NULL;
	}
}

/* Inserts the waiting rows, if there are any. */
void
sf_insert_batch_write(SfInsertBatch *batch)
{
	int scale = Min(list_length(batch->targets), SF_MAX_BATCH_SCALE);

	if (batch->rows.count == 0)
		return;

	assign_bulk_states(batch);
	if (store_rows(batch))
		run_after_steps(batch);
	batch->rows_written += batch->rows.count;
	batch->batches_written++;

	list_free(batch->targets);
	batch->targets = NIL;
	sf_waiting_clear(&batch->rows, scale * SF_BATCH_ROWS, scale * SF_BATCH_BYTES);
}

/* Inserts the last rows and gives back all buffer pins. After an error the server does that. */
void
sf_insert_batch_finish(SfInsertBatch *batch)
{
	sf_insert_batch_write(batch);
	release_idle_targets(batch);
}
