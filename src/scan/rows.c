/*
 * rows.c
 *		From a scan's batches to one row at a time in its slot.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "expr/filter.h"
#include "scan/column.h"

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

/* Adds to EXPLAIN's "Rows Removed by Filter". */
void
sf_scan_count_removed(SfScan *scan, int count)
{
	if (scan->request.node != NULL)
		InstrCountFiltered1(scan->request.node, count);
}

/* Loads the early columns and doubts the rows with a pending value. Returns whether any may be. */
static bool
doubt_pending_rows(SfScan *scan, SfSelection all)
{
	SfPhase *early = &scan->full.early;

	load_phase(scan, early, all);
	for (int i = 0; i < early->ncolumns; i++)
		if (early->columns[i]->any_pending)
			SF_EACH_ROW(all, if (early->columns[i]->fields.state[row] & SF_PENDING)
								 sf_doubt_row(scan->doubts, row));
	return early->any_pending;
}

/* Adds the doubted rows to those that have passed. */
static int
keep_doubted_rows(SfScan *scan, SfSelection all, SfSelection passed)
{
	bool kept[SF_MAX_BATCH_ROWS] = {0};
	int count = 0;

	SF_EACH_ROW(passed, kept[row] = true);
	SF_EACH_ROW(all, scan->selected[count] = (SfRow) row;
				count += kept[row] | scan->doubts->rows[row]);
	return count;
}

/*
 * Runs the filter. The rows that are left have either passed it or are marked in scan->doubts.
 * Under checks_all_rows, their early columns are loaded.
 */
SfSelection
sf_scan_select(SfScan *scan, SfSelection selection)
{
	SfSelection passed = selection;
	bool any_pending;

	if (scan->doubts->any)
		memset(scan->doubts, 0, sizeof(SfDoubts));

	/* This comes first: a row that may yet be dropped is not sure to reach any condition. */
	any_pending = scan->checks_all_rows && doubt_pending_rows(scan, selection);
	if (scan->filter != NULL)
		passed = (SfSelection){
			scan->selected, sf_filter_run(scan->filter, selection, scan->selected, scan->doubts)};
	if (!any_pending)
		return passed;
	return (SfSelection){scan->selected, keep_doubted_rows(scan, selection, passed)};
}

/* Gets some rows ready for sf_scan_finish_row, which will apply every condition to them. */
void
sf_scan_load_rows(SfScan *scan, SfSelection selection)
{
	scan->route = &scan->full;
	scan->rechecks = scan->late_is_loaded = true;
	load_phase(scan, &scan->full.early, selection);
	load_phase(scan, &scan->full.late, selection);
}

/* Filters the batch from its first unseen row on, and gets those that are left ready. */
static void
load_unseen(SfScan *scan, bool with_late)
{
	SfSelection selection = sf_scan_select(
		scan, (SfSelection){scan->all_rows + scan->unseen, scan->nrows - scan->unseen});
	const PlanState *node = scan->request.node;

	scan->next = selection.rows;
	scan->end = selection.rows + selection.count;
	scan->zone = session_timezone;
	scan->nloaded = selection.count;
	scan->npassed = 0;
	scan->late_is_loaded = with_late;
	scan->rechecks = scan->filter != NULL && scan->doubts->any;
	scan->route = scan->rechecks || scan->checks_all_rows ? &scan->full : &scan->filtered;
	if (selection.count == 0)
		return;

	/* A column that this route does not store must not keep a value whose memory is gone. */
	ExecClearTuple(scan->slot);
	memset(scan->slot->tts_isnull, true, scan->options->ncolumns);
	if (!scan->checks_all_rows)
		load_phase(scan, &scan->route->early, selection);
	if (with_late)
		load_phase(scan, &scan->route->late, selection);
	scan->is_plain = scan->request.qual == NULL && !scan->rechecks &&
					 !scan->route->early.any_pending && scan->route->late.ncolumns == 0 &&
					 (scan->filter == NULL || node->instrument == NULL);
}

/* Counts the unseen rows before this one as removed. Where that is measured, no row is plain. */
static void
pass_over(SfScan *scan, int row)
{
	if (scan->filter != NULL)
		sf_scan_count_removed(scan, row - scan->unseen);
	scan->unseen = row;
}

/* Gets the next batch that has rows to fetch ready, and returns false at the end. */
static bool
load_batch(SfScan *scan)
{
	do
	{
		bool dense = scan->npassed * SPARSE >= scan->nloaded;

		pass_over(scan, scan->nrows);
		scan->nrows = scan->unseen = 0;
		scan->nrows = sf_scan_next_batch(scan).count;
		if (scan->nrows == 0)
			return false;
		load_unseen(scan, dense);
	} while (scan->next == scan->end);
	return true;
}

/* Does the row in the slot pass the conditions that are still open? */
static bool
passes_quals(SfScan *scan)
{
	/* An INSERT that was handed the slot may have made it its target's. */
	scan->slot->tts_tableOid = scan->progress.relid;
	if ((!scan->rechecks || ExecQual(scan->request.pushed_qual, scan->econtext)) &&
		ExecQual(scan->request.qual, scan->econtext))
		return true;
	sf_scan_count_removed(scan, 1);
	return false;
}

/* Finishes a loaded row in the slot. Returns false if it is dropped or does not pass the quals. */
static inline bool
finish_row(SfScan *scan, SfRow row)
{
	SfRoute *route = scan->route;

	CHECK_FOR_INTERRUPTS();
	ResetExprContext(scan->econtext);
	ExecClearTuple(scan->slot);
	scan->row = row;
	scan->row_is_nulled = false;
	if (!finish_phase(scan, &route->early, row))
		return false;
	store_phase(&route->early, row, scan->slot);
	ExecStoreVirtualTuple(scan->slot);
	if (!passes_quals(scan))
		return false;

	scan->npassed++;
	if (!scan->late_is_loaded)
		load_phase(scan, &route->late, (SfSelection){&row, 1});
	if (!finish_phase(scan, &route->late, row))
		return false;
	store_phase(&route->late, row, scan->slot);
	return true;
}

/* sf_scan_next_row for all but the commonest case. */
static pg_noinline TupleTableSlot *
next_row_slowly(SfScan *scan)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	bool found = false;

	/* SET TIME ZONE between two fetches must change the rows that were worked on ahead. */
	if (scan->zone != session_timezone && scan->row + 1 < scan->nrows)
	{
		scan->unseen = scan->row + 1;
		load_unseen(scan, false);
	}

	while (!found && (scan->next < scan->end || load_batch(scan)))
	{
		pass_over(scan, *scan->next);
		scan->unseen++;
		found = finish_row(scan, *scan->next++);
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
	store_phase(&scan->route->early, scan->row, slot);
	return slot;
}

/* The slot with one of the rows given to sf_scan_load_rows; NULL if it is dropped or fails. */
TupleTableSlot *
sf_scan_finish_row(SfScan *scan, SfRow row)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	bool found = finish_row(scan, row);

	MemoryContextSwitchTo(outer);
	return found ? scan->slot : NULL;
}

/* Loads and finishes one row of the latest batch. */
TupleTableSlot *
sf_scan_fetch_row(SfScan *scan, SfRow row)
{
	sf_scan_load_rows(scan, (SfSelection){&scan->all_rows[row], 1});
	return sf_scan_finish_row(scan, row);
}
