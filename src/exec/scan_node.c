/*
 * rows.c
 *		From a scan's batches to one row at a time in its slot.
 *
 * The columns that the executor's conditions read are converted first, and the others only for rows
 * that pass. In most batches there is neither such a condition nor a pending value, and a row then
 * costs no more than copying its Datums.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "scan/column.h"
#include "scan/column_batch.h"
#include "scan/convert.h"
#include "scan/rows.h"

/* If fewer than one row in this many pass, the late columns are converted a row at a time. */
#define SPARSE 8

/* Converts a group of columns for some rows. */
static void
load_columns(SfScan *scan, SfColumnGroup *group, SfSelection selection)
{
	group->any_pending = false;
	for (int i = 0; i < group->count; i++)
	{
		sf_column_load_datums(scan, group->columns[i], selection);
		group->any_pending |= group->columns[i]->any_pending;
	}
}

/* Copies a row's values to the slot. */
static inline void
store_columns(const SfColumnGroup *group, SfRow row, TupleTableSlot *slot)
{
	SfColumn *const *columns = group->columns;
	Datum *values = slot->tts_values;
	bool *nulls = slot->tts_isnull;

	for (int i = 0, count = group->count; i < count; i++)
	{
		const SfColumn *column = columns[i];
		int index = column->index;

		values[index] = column->datums[row];
		nulls[index] = column->fields.state[row] & SF_NULL;
	}
}

/* Converts the selected rows of a batch that is new, or that has been filtered again. */
static void
load_batch(SfScan *scan)
{
	SfSelection selection = scan->batch.selection;
	const PlanState *node = scan->request.node;
	SfRowPlan *plan = scan->batch.recheck->any ? &scan->with_recheck : &scan->without_recheck;

	scan->late_is_loaded = scan->npassed * SPARSE >= scan->nloaded;
	scan->loaded_number = scan->batch.number;
	scan->zone = session_timezone;
	scan->nloaded = selection.count;
	scan->npassed = 0;
	scan->row_plan = plan;

	/* A column that this plan does not store must not keep a value whose memory is gone. */
	memset(ExecClearTuple(scan->slot)->tts_isnull, true, scan->options->ncolumns);
	load_columns(scan, &plan->early, selection);
	if (scan->late_is_loaded)
		load_columns(scan, &plan->late, selection);
	scan->is_plain = scan->request.qual == NULL && !scan->batch.recheck->any &&
					 !plan->early.any_pending && (node == NULL || node->instrument == NULL);
}

/* Does the row in the slot pass the conditions that are still open? */
static bool
passes_conditions(SfScan *scan, SfRow row)
{
	bool passes = true;

	/* An INSERT that was handed the slot may have made it its target's. */
	scan->slot->tts_tableOid = scan->progress.relid;
	if (scan->batch.recheck->has[row] && scan->request.pushed != NIL)
	{
		passes = ExecQual(scan->request.pushed_qual, scan->econtext);
		sf_filter_note_rechecked(scan->producer.filter, &scan->batch, row);
	}
	if (passes && ExecQual(scan->request.qual, scan->econtext))
		return true;
	sf_producer_count_removed(&scan->producer, 1);
	return false;
}

/* Makes a row's pending values in a group of columns. Returns false if the row is dropped. */
static bool
finish_columns(SfScan *scan, const SfColumnGroup *group, SfRow row)
{
	for (int i = 0; i < group->count && group->any_pending; i++)
		if (!sf_column_finish(scan, group->columns[i], row))
			return false;
	return true;
}

/* Puts a loaded row in the slot. Returns false if it is dropped or does not pass the conditions. */
static bool
build_row(SfScan *scan, SfRow row)
{
	SfRowPlan *plan = scan->row_plan;

	ExecClearTuple(scan->slot);
	if ((scan->batch.recheck->has[row] && !finish_columns(scan, &scan->checked, row)) ||
		!finish_columns(scan, &plan->early, row))
		return false;
	store_columns(&plan->early, row, scan->slot);
	ExecStoreVirtualTuple(scan->slot);
	if (!passes_conditions(scan, row))
		return false;

	scan->npassed++;
	if (!scan->late_is_loaded)
		load_columns(scan, &plan->late, (SfSelection){&row, 1});
	if (!finish_columns(scan, &plan->late, row))
		return false;
	store_columns(&plan->late, row, scan->slot);
	return true;
}

/* sf_scan_next_row for all but the commonest case. */
static pg_noinline TupleTableSlot *
next_row_slowly(SfScan *scan)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	bool found = false;

	while (!found && sf_producer_step(&scan->producer))
	{
		ResetExprContext(scan->econtext);
		if (scan->loaded_number != scan->batch.number)
		{
			/* A batch that has been filtered again has lost what its checks converted. */
			if (scan->checked_number != scan->batch.number)
				sf_scan_check_rows(scan);
			load_batch(scan);
		}
		found = build_row(scan, scan->batch.current);
	}
	MemoryContextSwitchTo(outer);
	return found ? scan->slot : ExecClearTuple(scan->slot);
}

/* The scan's slot with the next row that passes, or empty. Its values last until the next call. */
TupleTableSlot *
sf_scan_next_row(SfScan *scan)
{
	SfProducer *producer = &scan->producer;
	TupleTableSlot *slot = scan->slot;

	/* The slot still holds the row before, so only its values need to change. */
	if (unlikely(producer->next == producer->end || !scan->is_plain ||
				 scan->zone != session_timezone ||
				 (slot->tts_flags & (TTS_FLAG_EMPTY | TTS_FLAG_SHOULDFREE)) != 0))
		return next_row_slowly(scan);
	scan->batch.current = *producer->next++;
	store_columns(&scan->row_plan->early, scan->batch.current, slot);
	return slot;
}

/* Converts one row of the batch that sf_scan_next_batch has returned. NULL if it is dropped. */
TupleTableSlot *
sf_scan_fetch_row(SfScan *scan, SfRow row)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	bool found;

	ResetExprContext(scan->econtext);
	scan->batch.selection = (SfSelection){sf_all_rows(0).rows + row, 1};
	scan->batch.current = row;
	load_batch(scan);
	found = build_row(scan, row);
	MemoryContextSwitchTo(outer);
	return found ? scan->slot : NULL;
}
