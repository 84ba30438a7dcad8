/*
 * source.c
 *		Lets a cache give a scan its batches.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "index/index_scan.h"
#include "scan/cached_file.h"
#include "scan/column.h"
#include "scan/convert.h"
#include "scan/report.h"
#include "scan/source.h"

/* Is a scan sure to find the same rows in a file each time? */
bool
sf_scan_is_repeatable(const SfScan *scan)
{
	return scan->options->program == NULL && !scan->has_volatile_default;
}

/*
 * The scan gives up its index, which would leave out rows that the source may want later, and the
 * column cache, which does not have fields as they are written.
 */
void
sf_scan_set_source(SfScan *scan, SfBatchSource *source)
{
	scan->source = source;
	if (scan->queue->index != NULL)
		sf_index_scan_release(scan->queue->index);
	scan->queue->index = NULL;
	if (scan->cache != NULL)
		sf_cached_release(scan);
	scan->queue->blocks.argument = scan->cache = NULL;
}

/* The columns that the scan may ask its source for. */
Bitmapset *
sf_scan_columns(const SfScan *scan)
{
	return scan->converted;
}

/* The most rows that a batch may have. */
int
sf_scan_batch_size(const SfScan *scan)
{
	return scan->reader->max_rows;
}

/* Do the scan's conditions let a file be read? */
bool
sf_scan_wants_file(SfScan *scan, int file)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	SfFileQueue *queue = scan->queue;
	int open_file = queue->file;
	bool is_wanted;

	CHECK_FOR_INTERRUPTS();
	queue->file = file;
	is_wanted = queue->handler(queue->handler_argument, list_nth(queue->files, file));
	queue->file = open_file;
	MemoryContextSwitchTo(outer);
	return is_wanted;
}

/* Has the scan read one file, or SF_ALL_FILES, from the start. */
void
sf_scan_seek(SfScan *scan, int file)
{
	scan->is_reading = false;
	if (file == SF_ALL_FILES)
		sf_queue_restart(scan->queue);
	else
		sf_queue_restart_with_file(scan->queue, file);
}

/* Begins a batch of so many of the source's own rows. */
SfColumnBatch *
sf_scan_begin_batch(SfScan *scan, int nrows)
{
	scan->is_replaying = true;
	sf_batch_begin(&scan->batch, nrows);
	sf_clear_rows(scan->nulled);
	return &scan->batch;
}

/* Leaves out the rows that on_error 'ignore' will drop. The new selection is written to rows. */
void
sf_scan_select_good_rows(SfScan *scan, SfRow *rows)
{
	for (int i = 0; i < list_length(scan->checked) && scan->batch.selection.count > 0; i++)
	{
		const uint8 *state = sf_column_vector(scan, list_nth(scan->checked, i))->state;
		int count = 0;

		SF_EACH_ROW(scan->batch.selection, rows[count] = (SfRow) row;
					count += (state[row] & (SF_PENDING | SF_DEFAULT)) != SF_PENDING);
		scan->batch.selection = (SfSelection){rows, count};
	}
}

/* Returns a column as it is written. That spoils its values, until the batch has a new number. */
const SfFields *
sf_scan_fields(SfScan *scan, int column)
{
	sf_column_extract(scan, scan->columns[column], scan->batch.selection);
	return &scan->columns[column]->fields;
}

/* Sets the line of each row, and returns the rest of their origin. There must be a row. */
SfOrigin
sf_scan_lines(SfScan *scan, int64 *lines)
{
	SF_EACH_ROW(scan->batch.selection, lines[row] = sf_reader_line(scan->reader, (SfRow) row));
	return sf_scan_origin(scan, -1);
}
