/*
 * scan.c
 *		Setting a scan up, and taking it from batch to batch.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "expr/filter.h"
#include "input/files.h"
#include "scan/column.h"
#include "scan/report.h"

/* A batch has about this many values, so that they stay in the cache, but not too few rows. */
#define BATCH_VALUES 8192
#define MIN_BATCH_ROWS 16

/* Like COPY, converts what a short record has before it says that the rest is missing. */
static void
convert_short_record(SfScan *scan, uint32 nfields)
{
	for (int i = 0; i < scan->options->ncolumns; i++)
	{
		SfColumn *column = scan->columns[i];

		if (column == NULL || (uint32) scan->reader->field_of[i] >= nfields)
			continue;
		sf_column_load(scan, column, (SfSelection){scan->all_rows, 1});
		if (column->fields.state[0] & SF_PENDING)
			sf_column_finish(scan, column, 0);
	}
}

/* An SfFaultHandler. */
static void
handle_fault(void *argument, const SfFault *fault)
{
	SfScan *scan = argument;
	MemoryContext outer = MemoryContextSwitchTo(scan->fault_context);

	if (fault->kind == SF_FAULT_MISSING_DATA && scan->options->on_error == SF_ON_ERROR_STOP)
		convert_short_record(scan, fault->nfields);
	sf_report_fault(scan, fault);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(scan->fault_context);
}

/* Do the conditions on filename and partition columns let the file in hand be read? */
static bool
passes_file_qual(SfScan *scan)
{
	ExecClearTuple(scan->slot);
	for (int i = -1; (i = bms_next_member(scan->request.file_tested, i)) >= 0;)
		if (!sf_column_file_value(scan, scan->columns[i]))
			return true;
	ExecStoreVirtualTuple(scan->slot);
	return ExecQual(scan->request.file_qual, scan->econtext);
}

/* An SfFileHandler. */
static bool
handle_file(void *argument, const SfFile *file)
{
	SfScan *scan = argument;

	ResetExprContext(scan->econtext);
	for (int i = 0; i < scan->options->ncolumns; i++)
		if (scan->columns[i] != NULL && scan->columns[i]->options->source != SF_SOURCE_FIELD)
			sf_column_set_file(scan, scan->columns[i], file);
	return scan->request.file_qual == NULL || passes_file_qual(scan);
}

/* Adds a column to a phase. */
static void
add_to_phase(SfScan *scan, SfPhase *phase, SfColumn *column)
{
	if (phase->columns == NULL)
	{
		phase->columns = palloc(scan->options->ncolumns * sizeof(SfColumn *));
		phase->stored = palloc(scan->options->ncolumns * sizeof(SfColumn *));
	}
	phase->columns[phase->ncolumns++] = column;
	if (column->stored)
		phase->stored[phase->nstored++] = column;
}

/* Under on_error 'ignore' every column is checked, so that the rows do not depend on the query. */
static Bitmapset *
checked_columns(const SfOptions *options)
{
	Bitmapset *columns = NULL;

	for (int i = 0; i < options->ncolumns && options->on_error == SF_ON_ERROR_IGNORE; i++)
		if (options->columns[i].source != SF_SOURCE_NOTHING)
			columns = bms_add_member(columns, i);
	return columns;
}

/* Sorts some columns into a route's phases. With no qual to wait for, all are early. */
static void
plan_route(SfScan *scan, SfRoute *route, Bitmapset *columns, Bitmapset *tested, bool has_qual)
{
	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
	{
		SfColumn *column = scan->columns[i];
		bool always = scan->options->on_error == SF_ON_ERROR_IGNORE || column->default_is_volatile;

		scan->checks_all_rows |= always;
		add_to_phase(scan,
					 always || !has_qual || bms_is_member(i, tested) ? &route->early : &route->late,
					 column);
	}
}

/* Makes the columns that are converted, and the routes. */
static void
create_columns(SfScan *scan)
{
	const SfScanRequest *request = &scan->request;
	Bitmapset *tested = bms_union(request->tested, request->pushed_tested);
	Bitmapset *stored = bms_union(request->returned, tested);
	Bitmapset *checked = checked_columns(scan->options);
	Bitmapset *in_rows = bms_union(stored, checked);
	Bitmapset *all = bms_union(in_rows, request->file_tested);

	scan->reader->max_rows =
		Max(MIN_BATCH_ROWS, Min(SF_MAX_BATCH_ROWS, BATCH_VALUES / Max(1, bms_num_members(all))));
	scan->reader->counts_only = true;
	scan->columns = palloc0(scan->options->ncolumns * sizeof(SfColumn *));

	for (int i = -1; (i = bms_next_member(all, i)) >= 0;)
	{
		SfColumn *column = scan->columns[i] = sf_column_create(scan, i, bms_is_member(i, stored));

		if (column->options->source == SF_SOURCE_FIELD ||
			column->options->source == SF_SOURCE_LINE_NUMBER || request->on_reject != NULL)
			scan->reader->counts_only = false;
	}
	for (int i = 0; i < scan->options->ncolumns; i++)
		scan->reader->unused[i] = scan->columns[i] == NULL;
	plan_route(scan, &scan->full, in_rows, tested, request->qual != NULL || request->pushed != NIL);
	plan_route(scan, &scan->filtered, bms_union(request->returned, request->tested),
			   request->tested, request->qual != NULL);
}

/* The table's options, as far as the request does not overrule them. */
static SfOptions *
options_for(const SfScanRequest *request)
{
	SfOptions *options =
		request->options != NULL ? request->options : sf_options_of_table(request->relation);

	if (request->sampling || request->on_reject != NULL)
		options->reject_limit = 0;
	if (request->on_reject != NULL)
	{
		options->on_error = SF_ON_ERROR_IGNORE;
		options->log_verbosity = SF_VERBOSITY_SILENT;
	}
	return options;
}

/* A scan that has touched no file yet. It lives in the current memory context. */
SfScan *
sf_scan_create(const SfScanRequest *request)
{
	SfScan *scan = palloc0(sizeof(SfScan));
	Oid relid = RelationGetRelid(request->relation);

	scan->request = *request;
	scan->options = options_for(request);
	scan->reader = sf_reader_create(scan->options, handle_fault, scan);
	scan->queue = sf_queue_create(scan->reader, handle_file, scan);
	scan->progress.relid = relid;

	/* ANALYZE runs as the table's owner, but its messages go to whoever called it. */
	scan->viewer = request->sampling ? GetOuterUserId() : GetUserId();
	scan->may_show_records = sf_may_show_table(scan);
	scan->is_owner = sf_owns_relation(relid, scan->viewer);
	scan->fault_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw fault", ALLOCSET_DEFAULT_SIZES);

	scan->slot = ExecInitExtraTupleSlot(request->estate, RelationGetDescr(request->relation),
										&TTSOpsVirtual);
	ExecStoreAllNullTuple(scan->slot);
	scan->slot->tts_tableOid = relid;
	scan->econtext = CreateExprContext(request->estate);
	scan->econtext->ecxt_scantuple = scan->slot;

	for (int i = 0; i < SF_MAX_BATCH_ROWS; i++)
		scan->all_rows[i] = (SfRow) i;
	create_columns(scan);
	scan->doubts = palloc0(sizeof(SfDoubts));
	if (request->pushed != NIL)
		scan->filter = sf_filter_create(scan, request->pushed);
	return scan;
}

/*
 * Finds the files. They are opened when rows are fetched, so that a thousand partitions do not take
 * a thousand descriptors; but a lone file that cannot be is an error now, as in file_fdw.
 */
void
sf_scan_start(SfScan *scan)
{
	ErrorContextCallback callback = {error_context_stack, sf_input_context, scan};

	error_context_stack = &callback;
	if (scan->request.files != NIL)
		sf_queue_set_files(scan->queue, scan->request.files);
	else
		sf_queue_list_files(scan->queue);
	if (scan->options->filename != NULL && scan->request.file_qual == NULL &&
		list_length(scan->queue->files) == 1)
		sf_check_readable(&scan->options->root, ((SfFile *) linitial(scan->queue->files))->path);
	error_context_stack = callback.previous;
}

/* Adds what has been counted apart to the counters. */
void
sf_scan_update_counters(SfScan *scan)
{
	sf_queue_count_bytes(scan->queue);
	if (scan->nslow > 0)
		sf_counter_add(scan->queue->counters, SF_COUNT_SLOW_CONVERSIONS, scan->nslow);
	if (scan->reader->ninspected > 0)
		sf_counter_add(scan->queue->counters, SF_COUNT_INSPECTED, scan->reader->ninspected);
	scan->nslow = scan->reader->ninspected = 0;
}

/* Goes back to the start. */
void
sf_scan_restart(SfScan *scan)
{
	scan->next = scan->end;
	scan->nrows = scan->unseen = 0;
	if (scan->filter != NULL)
		sf_filter_forget_operands(scan->filter);
	scan->in_piece = false;
	sf_queue_restart(scan->queue);
}

/* Closes the scan, and tells of skipped rows. */
void
sf_scan_end(SfScan *scan)
{
	sf_reader_close(scan->reader);
	sf_progress_end(&scan->progress);
	sf_report_totals(scan);
}

/* Moves the reader on to the next batch, in whichever piece that is. */
static bool
read_batch(SfScan *scan)
{
	while (!scan->in_piece || !sf_reader_next(scan->reader))
	{
		sf_scan_update_counters(scan);
		if (scan->in_piece && sf_queue_finish_piece(scan->queue, scan->ngood > 0, scan->nbad > 0))
			sf_report_useless_file(scan);
		scan->in_piece = false;
		scan->ngood = scan->nbad = 0;
		sf_progress_update(&scan->progress, scan->queue);
		if (!sf_queue_next(scan->queue))
		{
			sf_reader_release(scan->reader);
			return false;
		}
		scan->in_piece = true;
	}
	return true;
}

/* Moves on to the next batch, and selects all its rows; none at the end. No column is loaded. */
SfSelection
sf_scan_next_batch(SfScan *scan)
{
	ErrorContextCallback callback = {error_context_stack, sf_input_context, scan};
	MemoryContext outer = MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	int nrows;

	CHECK_FOR_INTERRUPTS();
	ResetExprContext(scan->econtext);
	error_context_stack = &callback;
	nrows = read_batch(scan) ? scan->reader->batch.nrows : 0;
	error_context_stack = callback.previous;
	MemoryContextSwitchTo(outer);

	scan->ngood += nrows;
	sf_counter_add(scan->queue->counters, SF_COUNT_ROWS, nrows);
	sf_scan_update_counters(scan);
	if (nrows > 0)
		sf_progress_update(&scan->progress, scan->queue);
	else
		sf_progress_end(&scan->progress);
	return (SfSelection){scan->all_rows, nrows};
}
