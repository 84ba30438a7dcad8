/*
 * rows.c
 *		A scan's batches as rows in its slot.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "scan/column.h"
#include "scan/column_batch.h"
#include "scan/convert.h"
#include "scan/rows.h"
#include "scan/scan.h"

/* Makes the group of some of the columns that a scan was asked for. */
SfColumnGroup
sf_column_group(const Bitmapset *columns)
{
	SfColumnGroup group = {.columns = palloc(bms_num_members(columns) * sizeof(SfDatumColumn))};

	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		group.columns[group.count++].index = i;
	return group;
}

/* It is also the scan tuple of the request's econtext. */
TupleTableSlot *
sf_scan_slot(const SfScan *scan)
{
	return scan->slot;
}

/* Prepares for the rows of a batch that is new, or that has been given a new number. */
void
sf_scan_begin_rows(SfScan *scan)
{
	sf_scan_check_rows(scan);

	/* A column that is not stored must not keep a value whose memory is gone. */
	memset(ExecClearTuple(scan->slot)->tts_isnull, true, scan->options->ncolumns);
}

/* Converts a group for some selected rows, as far as that cannot fail. */
void
sf_scan_load_group(SfScan *scan, SfColumnGroup *group, SfSelection selection)
{
	group->any_pending = false;
	for (int i = 0; i < group->count; i++)
	{
		SfColumn *column = scan->columns[group->columns[i].index];

		sf_column_load_datums(scan, column, selection);
		group->columns[i] = (SfDatumColumn){column->index, column->datums, column->fields.state};
		group->any_pending |= column->any_pending;
	}
}

/* Settles a row that is marked for recheck. Returns false if on_error drops it. */
bool
sf_scan_confirm_row(SfScan *scan, SfRow row)
{
	for (int i = 0; i < list_length(scan->checked) && scan->any_checked_pending; i++)
	{
		SfColumn *column = list_nth(scan->checked, i);

		if (column->clean_number != scan->batch.number && !sf_column_finish(scan, column, row))
			return false;
	}
	return true;
}

/*
 * Puts a loaded row's values in the slot, and makes the pending ones in the current memory context.
 * Returns false if on_error drops the row.
 */
bool
sf_scan_store_group(SfScan *scan, const SfColumnGroup *group, SfRow row)
{
	for (int i = 0; i < group->count && group->any_pending; i++)
		if (!sf_column_finish(scan, scan->columns[group->columns[i].index], row))
			return false;
	sf_copy_group(group, row, scan->slot);
	return true;
}

/* Converts all columns of the batch's selected rows. */
static void
load_rows(SfScan *scan)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->context);

	if (scan->all == NULL)
	{
		scan->all = palloc(sizeof(SfColumnGroup));
		*scan->all = sf_column_group(scan->request.columns);
	}
	MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	sf_scan_begin_rows(scan);
	sf_scan_load_group(scan, scan->all, scan->batch.selection);
	scan->zone = session_timezone;
	MemoryContextSwitchTo(outer);
}

/* Returns the slot with a loaded row, or NULL if that is dropped. */
static TupleTableSlot *
build_row(SfScan *scan, SfRow row)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	bool is_kept;

	ResetExprContext(scan->econtext);
	ExecClearTuple(scan->slot);
	scan->batch.current = row;
	is_kept = (!scan->batch.recheck->has[row] || sf_scan_confirm_row(scan, row)) &&
			  sf_scan_store_group(scan, scan->all, row);
	MemoryContextSwitchTo(outer);
	return is_kept ? ExecStoreVirtualTuple(scan->slot) : NULL;
}

/* The scan's slot with the next row, or empty at the end. Its values last until the next call. */
TupleTableSlot *
sf_scan_next_row(SfScan *scan)
{
	TupleTableSlot *slot = NULL;

	while (slot == NULL)
	{
		if (scan->next_row == scan->batch.selection.count)
		{
			scan->next_row = 0;
			if (sf_scan_next_batch(scan) == NULL)
				return ExecClearTuple(scan->slot);
			load_rows(scan);
		}
		else if (unlikely(scan->zone != session_timezone))
		{
			scan->batch.number = sf_new_batch_number();
			load_rows(scan);
		}
		slot = build_row(scan, (SfRow) scan->next_row++);
	}
	return slot;
}

/* Converts one row of the batch that sf_scan_next_batch has returned. NULL if it is dropped. */
TupleTableSlot *
sf_scan_fetch_row(SfScan *scan, SfRow row)
{
	scan->batch.selection = (SfSelection){sf_all_rows(0).rows + row, 1};
	load_rows(scan);
	return build_row(scan, row);
}
