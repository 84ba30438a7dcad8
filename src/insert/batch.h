/*
 * batch.h
 *		The rows of an INSERT that wait to be inserted together.
 */
#ifndef SF_INSERT_BATCH_H
#define SF_INSERT_BATCH_H

#include "insert/origin.h"
#include "insert/rows.h"

typedef struct SfInsertBatch
{
	SfWaitingRows rows;
	List *targets;               /* those with waiting rows */
	List *bulk_targets;          /* those with a bulk insert state */
	const SfWaitingRow *current; /* the row being indexed, for error messages */

	uint64 rows_written;
	uint64 batches_written;
} SfInsertBatch;

extern void sf_insert_batch_init(SfInsertBatch *batch, EState *estate);
extern void sf_insert_batch_write(SfInsertBatch *batch);
extern void sf_insert_batch_finish(SfInsertBatch *batch);

/*
 * Adds the latest row of a plan, and returns whether the batch must now be written. A row that has
 * overflowed may be of any size, and may point to values that last only until the plan's next row.
 */
static pg_attribute_always_inline bool
sf_insert_batch_add(SfInsertBatch *batch, SfInsertTarget *target, TupleTableSlot *slot,
					PlanState *source)
{
	SfWaitingRow *row;

	slot_getallattrs(slot);
	row = sf_waiting_add(&batch->rows, target, slot);
	if (target->has_after_steps)
		row->origin = sf_trace_row(source);
	if (unlikely(target->nwaiting == 1))
		batch->targets = lappend(batch->targets, target);
	return batch->rows.count == batch->rows.capacity || batch->rows.overflow > 0;
}

#endif
