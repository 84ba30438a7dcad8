/*
 * rows.c
 *		From a scan's batches to one row at a time in its slot.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "exec/column.h"

/* If fewer than one row in this many pass, late columns are loaded a row at a time. */
#define SPARSE 8

/* Loads the columns of a phase for some rows. */
static void
load_phase(SfScan *scan, SfPhase *phase, SfSelection selection)
{
	phase->any_pending = false;
	for (int i = 0; i < phase->ncolumns; i++)
	{
		sf_column_load(scan, phase->columns[i], selection);
		phase->any_pending |= phase->columns[i]->any_pending;
	}
}

/* Makes a row's pending values. Returns false if the row is dropped for one. */
static bool
finish_phase(SfScan *scan, const SfPhase *phase, SfRow row)
{
	for (int i = 0; i < phase->ncolumns && phase->any_pending; i++)
	{
		SfColumn *column = phase->columns[i];

		if ((column->fields.state[row] & SF_PENDING) && !sf_column_finish(scan, column, row))
			return false;
	}
	return true;
}

/* Copies a row's values to the slot. */
static inline void
store_phase(const SfPhase *phase, SfRow row, TupleTableSlot *slot)
{
	SfColumn *const *columns = phase->stored;
	Datum *values = slot->tts_values;
	bool *nulls = slot->tts_isnull;

	for (int i = 0, count = phase->nstored; i < count; i++)
	{
		const SfColumn *column = columns[i];
		int index = column->index;

		values[index] = column->values[row];
		nulls[index] = column->fields.state[row] & SF_NULL;
	}
}

/* Gets some rows of the batch ready to be fetched. */
static void
load_rows(SfScan *scan, SfSelection selection, bool with_late)
{
	scan->next = selection.rows;
	scan->end = selection.rows + selection.count;
	scan->zone = session_timezone;
	scan->late_is_loaded = with_late;

	load_phase(scan, &scan->early, selection);
	if (with_late)
		load_phase(scan, &scan->late, selection);
	scan->is_plain = scan->request.qual == NULL && !scan->early.any_pending;
}

/* Gets the next batch ready, and returns false at the end. */
static bool
load_batch(SfScan *scan)
{
	bool dense = scan->npassed * SPARSE >= scan->reader->batch.nrows;
	SfSelection selection = sf_scan_next_batch(scan);

	scan->npassed = 0;
	if (selection.count > 0)
		load_rows(scan, selection, dense);
	return selection.count > 0;
}

/* Finishes a loaded row in the slot. Returns false if it is dropped or does not pass the qual. */
static bool
finish_row(SfScan *scan, SfRow row)
{
	scan->row_is_nulled = false;
	if (!finish_phase(scan, &scan->early, row))
		return false;
	store_phase(&scan->early, row, scan->slot);
	ExecStoreVirtualTuple(scan->slot);
	if (scan->request.qual == NULL)
		return true;

	/* An INSERT that was handed the slot may have made it its target's. */
	scan->slot->tts_tableOid = scan->progress.relid;
	if (!ExecQual(scan->request.qual, scan->econtext))
	{
		if (scan->request.node != NULL)
			InstrCountFiltered1(scan->request.node, 1);
		return false;
	}

	scan->npassed++;
	if (!scan->late_is_loaded)
		load_phase(scan, &scan->late, (SfSelection){&row, 1});
	if (!finish_phase(scan, &scan->late, row))
		return false;
	store_phase(&scan->late, row, scan->slot);
	return true;
}

/* sf_scan_next_row for all but the commonest case. */
static pg_noinline TupleTableSlot *
next_row_slowly(SfScan *scan)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	bool found = false;

	/* SET TIME ZONE between two fetches must change the rows that were converted ahead. */
	if (scan->zone != session_timezone && scan->next < scan->end)
		load_rows(scan, (SfSelection){scan->next, (int) (scan->end - scan->next)}, false);

	while (!found && (scan->next < scan->end || load_batch(scan)))
	{
		CHECK_FOR_INTERRUPTS();
		ResetExprContext(scan->econtext);
		ExecClearTuple(scan->slot);
		scan->row = *scan->next++;
		found = finish_row(scan, scan->row);
	}
	MemoryContextSwitchTo(outer);
	return found ? scan->slot : ExecClearTuple(scan->slot);
}

/* The scan's slot with the next row that passes, or empty. Its values last until the next call. */
TupleTableSlot *
sf_scan_next_row(SfScan *scan)
{
	TupleTableSlot *slot = scan->slot;

	/* The slot still holds the row before, so only its values need to change. */
	if (unlikely(scan->next == scan->end || !scan->is_plain || scan->zone != session_timezone ||
				 (slot->tts_flags & (TTS_FLAG_EMPTY | TTS_FLAG_SHOULDFREE)) != 0))
		return next_row_slowly(scan);
	scan->row = *scan->next++;
	store_phase(&scan->early, scan->row, slot);
	return slot;
}

/* Converts one row of the latest batch, and returns the slot with it; NULL if it is dropped. */
TupleTableSlot *
sf_scan_fetch_row(SfScan *scan, SfRow row)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	bool found;

	CHECK_FOR_INTERRUPTS();
	ResetExprContext(scan->econtext);
	ExecClearTuple(scan->slot);
	load_rows(scan, (SfSelection){&scan->all_rows[row], 1}, false);
	scan->row = *scan->next++;
	found = finish_row(scan, row);
	MemoryContextSwitchTo(outer);
	return found ? scan->slot : NULL;
}
