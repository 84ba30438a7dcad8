/*
 * column_batch.c
 *		A scan's column batch, whose columns are converted when they are asked for.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "scan/cached_column.h"
#include "scan/column.h"
#include "scan/column_batch.h"
#include "scan/convert.h"

/* See SfBatchRoutines. */
static const SfVector *
get_column(SfColumnBatch *batch, int column)
{
	SfScan *scan = batch->maker;

	return sf_column_vector(scan, scan->columns[column]);
}

/* Makes the Datum of a field that may be pending, so that it lasts as long as the batch. */
static bool
finish_for_batch(SfScan *scan, SfColumn *column, SfRow row)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->batch.memory);
	bool is_kept;

	sf_column_vector(scan, column);
	is_kept = sf_column_finish(scan, column, row);
	MemoryContextSwitchTo(outer);
	return is_kept;
}

/* See SfBatchRoutines. A value that could drop its row has been made when that was rechecked. */
static Datum
compute_value(SfColumnBatch *batch, int index, SfRow row, bool *is_null)
{
	SfScan *scan = batch->maker;
	SfColumn *column = scan->columns[index];

	finish_for_batch(scan, column, row);
	*is_null = column->fields.state[row] == SF_NULL;
	return column->datums[row];
}

/* See SfBatchRoutines. */
static bool
recheck_row(SfColumnBatch *batch, SfRow row)
{
	SfScan *scan = batch->maker;

	for (int i = 0; i < list_length(scan->checked); i++)
		if (!finish_for_batch(scan, list_nth(scan->checked, i), row))
			return false;
	return true;
}

/* See SfBatchRoutines. */
static bool
get_json_text(SfColumnBatch *batch, int column, SfSelection selection, const SfFields *fields)
{
	SfScan *scan = batch->maker;
	SfScratch decoded = {.context = batch->memory};

	if (scan->is_replaying || !sf_has_json_text(scan->options, scan->columns[column]->options))
		return false;
	if (!sf_cached_fields(scan, column, selection, fields))
		sf_reader_extract(scan->reader, column, selection, fields, &decoded);
	return true;
}

/*
 * Converts the columns that count even in rows that fail the conditions, and marks the rows in
 * which any is pending for recheck. This comes first, as such a row is not sure to reach any
 * condition.
 */
void
sf_scan_check_rows(SfScan *scan)
{
	SfColumnBatch *batch = &scan->batch;

	if (scan->checked_number == batch->number)
		return;
	scan->checked_number = batch->number;
	scan->any_checked_pending = false;
	for (int i = 0; i < list_length(scan->checked) && !scan->queue->part_is_counted; i++)
	{
		SfColumn *column = list_nth(scan->checked, i);

		if (sf_cached_is_clean(scan, column))
		{
			column->any_pending = false;
			column->clean_number = batch->number;
			continue;
		}
		if (scan->reading == SF_READS_ROWS && column->stored)
		{
			sf_column_load_datums(scan, column, batch->selection);
			column->datums_number = batch->number;
		}
		else
			column->any_pending = (sf_column_vector(scan, column)->states & SF_PENDING) != 0;
		scan->any_checked_pending |= column->any_pending;
		if (column->any_pending)
			SF_EACH_ROW(batch->selection, if (column->fields.state[row] & SF_PENDING)
											  sf_add_row(batch->recheck, row));
	}
}

/* Makes room for the batch and the columns' values, until sf_scan_release. */
void
sf_scan_allocate_batch(SfScan *scan)
{
	static const SfBatchRoutines routines = {get_column, compute_value, recheck_row, get_json_text};
	MemoryContext outer;

	scan->batch_context =
		AllocSetContextCreate(scan->context, "simd_fdw columns", ALLOCSET_DEFAULT_SIZES);
	outer = MemoryContextSwitchTo(scan->batch_context);
	sf_batch_init(&scan->batch, &routines, scan);
	scan->nulled = palloc0(sizeof(SfRowSet));
	for (int i = 0; i < scan->options->ncolumns; i++)
		if (scan->columns[i] != NULL)
			sf_column_allocate(scan, scan->columns[i]);
	MemoryContextSwitchTo(outer);
}
