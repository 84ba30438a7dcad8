/*
 * scan.c
 *		Setting a scan up, and taking it from batch to batch.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "common/catch.h"
#include "common/compat.h"
#include "scan/column.h"
#include "scan/column_batch.h"
#include "scan/convert.h"
#include "scan/report.h"
#include "scan/scan.h"
#include "store/files.h"

/* A batch has about this many values, so that they stay in the cache, but not too few rows. */
#define BATCH_VALUES 8192
#define MIN_BATCH_ROWS 16

/* A char(n) value takes its full width, however short its field is. A batch has about so much. */
#define BATCH_PADDING (8 * 1024 * 1024)

/* Like COPY, converts what a short record has before it says that the rest is missing. */
static void
convert_short_record(SfScan *scan, uint32 nfields)
{
	sf_batch_begin(&scan->batch, 1);
	for (int i = 0; i < scan->options->ncolumns; i++)
	{
		SfColumn *column = scan->columns[i];

		if (column == NULL || (uint32) scan->reader->field_of[i] >= nfields)
			continue;
		sf_column_load_datums(scan, column, sf_all_rows(1));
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

typedef struct TentativeTest
{
	SfScan *scan;
	bool passes;
} TentativeTest;

static void
test_tentative_qual(void *argument)
{
	TentativeTest *test = argument;

	test->passes = ExecQual(test->scan->request.tentative_file_qual, test->scan->econtext);
}

/*
 * Tests the conditions on a file that other conditions may be guarding. An error in them is not
 * ours to raise, so the file is then read, and each of its rows is tested in the right order.
 */
static bool
may_pass_tentative_qual(SfScan *scan)
{
	TentativeTest test = {scan, true};

	return !sf_try(test_tentative_qual, &test) || test.passes;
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
	return ExecQual(scan->request.file_qual, scan->econtext) && may_pass_tentative_qual(scan);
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
	return scan->request.file_tested == NULL || passes_file_qual(scan);
}

/* Returns the group of those of a scan's columns whose indexes are in a set. */
static SfColumnGroup
make_group(const SfScan *scan, const Bitmapset *columns)
{
	SfColumnGroup group = {.columns = palloc(bms_num_members(columns) * sizeof(SfColumn *))};

	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		group.columns[group.count++] = scan->columns[i];
	return group;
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

/* Plans rows of which the executor tests these columns. Without any test, all columns are early. */
static SfRowPlan
plan_rows(const SfScan *scan, const Bitmapset *tested, bool has_test)
{
	const Bitmapset *returned = scan->request.returned;

	if (!has_test)
		return (SfRowPlan){.early = make_group(scan, returned)};
	return (SfRowPlan){make_group(scan, tested),
					   make_group(scan, bms_difference(returned, tested))};
}

/* Chooses how many rows a batch of these columns has. */
static int
choose_batch_size(const SfScan *scan, const Bitmapset *columns)
{
	int nrows = Min(SF_MAX_BATCH_ROWS, BATCH_VALUES / Max(1, bms_num_members(columns)));
	int64 padding = 1;

	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		if (scan->options->columns[i].type == BPCHAROID)
			padding += Max(0, scan->columns[i]->typmod);
	return (int) Min(Max(MIN_BATCH_ROWS, nrows), 1 + BATCH_PADDING / padding);
}

/* Describes the columns that are converted, and plans when each is. */
static void
create_columns(SfScan *scan)
{
	const SfScanRequest *request = &scan->request;
	Bitmapset *tested = bms_union(request->tested, request->pushed_tested);
	Bitmapset *stored = bms_union(request->returned, tested);
	Bitmapset *checked = checked_columns(scan->options);
	Bitmapset *all = bms_union(bms_union(stored, checked), request->file_tested);

	scan->reader->counts_only = true;
	scan->columns = palloc0(scan->options->ncolumns * sizeof(SfColumn *));
	for (int i = -1; (i = bms_next_member(all, i)) >= 0;)
	{
		SfColumn *column = scan->columns[i] = sf_column_create(scan, i, bms_is_member(i, stored));

		if (column->options->source == SF_SOURCE_FIELD ||
			column->options->source == SF_SOURCE_LINE_NUMBER || request->on_reject != NULL)
			scan->reader->counts_only = false;
		if (column->default_is_volatile)
			checked = bms_add_member(checked, i);
		scan->has_volatile_default |= column->default_is_volatile;
	}
	for (int i = 0; i < scan->options->ncolumns; i++)
		scan->reader->unused[i] = scan->columns[i] == NULL;
	scan->reader->max_rows = choose_batch_size(scan, all);
	scan->checked = make_group(scan, checked);
	scan->with_recheck = plan_rows(scan, tested, request->qual != NULL || request->pushed != NIL);
	scan->without_recheck = plan_rows(scan, request->tested, request->qual != NULL);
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

/* Makes a batch for the producer, whose rows that may yet be dropped are marked for recheck. */
static SfColumnBatch *
make_batch(void *maker)
{
	SfColumnBatch *batch = sf_scan_next_batch(maker);

	if (batch != NULL)
		sf_scan_check_rows(maker);
	return batch;
}

/* Is told that the memory of the run, which holds the batch and the columns' values, is going. */
static void
release_run(void *maker)
{
	SfScan *scan = maker;

	scan->batch = (SfColumnBatch){0};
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
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw fault", ALLOCSET_START_SMALL_SIZES);
	scan->message_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw message", ALLOCSET_SMALL_SIZES);

	scan->slot = ExecInitExtraTupleSlot(request->estate, RelationGetDescr(request->relation),
										&TTSOpsVirtual);
	ExecStoreAllNullTuple(scan->slot);
	scan->slot->tts_tableOid = relid;
	scan->econtext =
		request->node != NULL ? request->node->ps_ExprContext : CreateExprContext(request->estate);
	scan->econtext->ecxt_scantuple = scan->slot;

	create_columns(scan);
	sf_producer_init(&scan->producer, request->estate, request->node,
					 RelationGetDescr(request->relation));
	scan->producer.make_batch = make_batch;
	scan->producer.release = release_run;
	scan->producer.maker = scan;
	scan->producer.pushed = request->pushed;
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
	if (scan->options->filename != NULL && scan->request.file_tested == NULL &&
		list_length(scan->queue->files) == 1)
		sf_check_readable(&scan->options->root, ((SfFile *) linitial(scan->queue->files))->path);
	error_context_stack = callback.previous;
}

/* Adds a count to a counter, which other processes may share, and starts it again. */
static void
move_count(SfScan *scan, SfCounter counter, int64 *count)
{
	if (*count > 0)
		sf_counter_add(scan->queue->counters, counter, *count);
	*count = 0;
}

/* Adds what has been counted apart to the counters. */
void
sf_scan_update_counters(SfScan *scan)
{
	sf_queue_count_bytes(scan->queue);
	move_count(scan, SF_COUNT_CONVERSIONS, &scan->nconverted);
	move_count(scan, SF_COUNT_SLOW_CONVERSIONS, &scan->nslow);
	move_count(scan, SF_COUNT_VECTORIZED, &scan->shortcuts.vectorized);
	move_count(scan, SF_COUNT_SAME_SCALE, &scan->shortcuts.same_scale);
	move_count(scan, SF_COUNT_INSPECTED, &scan->reader->counts.inspected);
	move_count(scan, SF_COUNT_STRIDED, &scan->reader->counts.strided);
	move_count(scan, SF_COUNT_VERIFIED, &scan->reader->counts.verified);
}

/* Goes back to the start. */
void
sf_scan_restart(SfScan *scan)
{
	sf_producer_rescan(&scan->producer);
	scan->is_reading = false;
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

/* Moves on to the next batch, in whichever file or chunk that is, and returns its rows or 0. */
static int
read_batch(SfScan *scan)
{
	int nrows;

	while (!scan->is_reading || (nrows = sf_queue_next_batch(scan->queue)) == 0)
	{
		sf_scan_update_counters(scan);
		if (scan->is_reading && sf_queue_finish_part(scan->queue, scan->ngood > 0, scan->nbad > 0))
			sf_report_useless_file(scan);
		scan->is_reading = false;
		scan->ngood = scan->nbad = 0;
		sf_progress_update(&scan->progress, scan->queue);
		if (!sf_queue_next(scan->queue))
		{
			sf_reader_release(scan->reader);
			return 0;
		}
		scan->is_reading = true;
	}
	return nrows;
}

/*
 * Moves on to the next batch of records, or returns NULL at the end. All its rows are selected, no
 * column has been converted, and no condition has been tested.
 */
SfColumnBatch *
sf_scan_next_batch(SfScan *scan)
{
	ErrorContextCallback callback = {error_context_stack, sf_input_context, scan};
	MemoryContext outer = MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	int nrows;

	CHECK_FOR_INTERRUPTS();
	if (scan->batch.routines == NULL)
		sf_scan_allocate_batch(scan);
	ResetExprContext(scan->econtext);
	error_context_stack = &callback;
	nrows = read_batch(scan);
	error_context_stack = callback.previous;
	MemoryContextSwitchTo(outer);

	scan->ngood += nrows;
	sf_counter_add(scan->queue->counters, SF_COUNT_ROWS, nrows);
	sf_scan_update_counters(scan);
	if (nrows > 0)
		sf_progress_update(&scan->progress, scan->queue);
	else
		sf_progress_end(&scan->progress);
	sf_batch_begin(&scan->batch, nrows);
	sf_clear_rows(scan->nulled);
	return nrows > 0 ? &scan->batch : NULL;
}
