/*
 * scan.c
 *		Setting a scan up, and taking it from batch to batch.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "rewrite/rewriteHandler.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "common/catch.h"
#include "common/compat.h"
#include "scan/cached.h"
#include "scan/cached_file.h"
#include "scan/column.h"
#include "scan/column_batch.h"
#include "scan/convert.h"
#include "scan/report.h"
#include "scan/scan.h"
#include "scan/source.h"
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

	scan->has_faults = true;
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
	scan->has_faults = false;
	if (scan->cache != NULL)
		scan->reader->warned = 0;
	for (int i = 0; i < scan->options->ncolumns; i++)
		if (scan->columns[i] != NULL && scan->columns[i]->options->source != SF_SOURCE_FIELD)
			sf_column_set_file(scan, scan->columns[i], file);
	return scan->request.file_tested == NULL || passes_file_qual(scan);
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

/* Chooses how many rows a batch of these columns has. */
static int
choose_batch_size(const SfScan *scan, const Bitmapset *columns)
{
	int nrows = Min(SF_MAX_BATCH_ROWS, BATCH_VALUES / Max(1, bms_num_members(columns)));
	int64 padding = 1;

	/* A cached column is not touched at all unless some row needs it. */
	if (scan->request.econtext != NULL && sf_has_cache(scan->options))
		nrows = SF_MAX_BATCH_ROWS;
	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		if (scan->options->columns[i].type == BPCHAROID)
			padding += Max(0, scan->columns[i]->typmod);
	return (int) Min(Max(MIN_BATCH_ROWS, nrows), 1 + BATCH_PADDING / padding);
}

/* Describes the columns that are converted. */
static void
create_columns(SfScan *scan)
{
	const SfScanRequest *request = &scan->request;
	Bitmapset *checked = checked_columns(scan->options);
	Bitmapset *all = bms_union(bms_union(request->columns, checked), request->file_tested);

	scan->reader->counts_only = true;
	scan->columns = palloc0(scan->options->ncolumns * sizeof(SfColumn *));
	for (int i = -1; (i = bms_next_member(all, i)) >= 0;)
	{
		SfColumn *column = scan->columns[i] =
			sf_column_create(scan, i, bms_is_member(i, request->columns));

		if (column->options->source == SF_SOURCE_FIELD ||
			column->options->source == SF_SOURCE_LINE_NUMBER || request->on_reject != NULL)
			scan->reader->counts_only = false;
		if (column->default_is_volatile || bms_is_member(i, checked))
			scan->checked = lappend(scan->checked, column);
		scan->has_volatile_default |= column->default_is_volatile;
	}
	for (int i = 0; i < scan->options->ncolumns; i++)
		scan->reader->unused[i] = scan->columns[i] == NULL;
	scan->reader->max_rows = choose_batch_size(scan, all);
	scan->converted = all;
}

/* Returns a copy of the schema's options, with what the request overrules. */
static SfOptions *
options_for(const SfScanRequest *request)
{
	SfOptions *options =
		memcpy(palloc(sizeof(SfOptions)), request->schema.options, sizeof(SfOptions));

	if (request->sampling || request->on_reject != NULL)
		options->reject_limit = 0;
	if (request->on_reject != NULL)
	{
		options->on_error = SF_ON_ERROR_IGNORE;
		options->log_verbosity = SF_VERBOSITY_SILENT;
	}
	return options;
}

/* The schema of an open table, with its own options unless others are given. */
SfSchema
sf_schema_of_table(Relation relation, const SfOptions *options)
{
	SfSchema schema = {.name = pstrdup(RelationGetRelationName(relation)),
					   .descriptor = RelationGetDescr(relation),
					   .options = options != NULL ? options : sf_options_of_table(relation),
					   .defaults =
						   palloc0(RelationGetNumberOfAttributes(relation) * sizeof(Expr *)),
					   .relid = RelationGetRelid(relation)};

	for (int i = 0; i < schema.options->ncolumns; i++)
		if (schema.options->columns[i].has_default)
			schema.defaults[i] = (Expr *) build_column_default(relation, i + 1);
	return schema;
}

/* Finds out what messages may show. ANALYZE runs as the owner, but they go to whoever called it. */
static void
check_privileges(SfScan *scan)
{
	Oid relid = scan->request.schema.copy_type != 0 ? InvalidOid : scan->request.schema.relid;

	scan->viewer = scan->request.sampling ? GetOuterUserId() : GetUserId();
	scan->may_show_records =
		!OidIsValid(relid) || pg_class_aclcheck(relid, scan->viewer, ACL_SELECT) == ACLCHECK_OK;
	scan->is_owner = !OidIsValid(relid) || sf_owns_relation(relid, scan->viewer);
	sf_queue_set_privileges(scan->queue, scan->may_show_records, scan->is_owner);
}

/*
 * A scan that has touched no file yet. In a plan it lives in the current memory context, and
 * otherwise in one below that, which sf_scan_end deletes.
 */
SfScan *
sf_scan_create(const SfScanRequest *request)
{
	MemoryContext outer = MemoryContextSwitchTo(
		request->econtext != NULL
			? CurrentMemoryContext
			: AllocSetContextCreate(CurrentMemoryContext, "simd_fdw scan", ALLOCSET_DEFAULT_SIZES));
	SfScan *scan = palloc0(sizeof(SfScan));

	scan->context = CurrentMemoryContext;
	scan->request = *request;
	scan->options = options_for(request);
	scan->reader = sf_reader_create(scan->options, handle_fault, scan);
	scan->reader->hole = request->hole;
	scan->reader->start = request->start;
	scan->reader->tracks_end = scan->reader->checks_all = request->is_resumable;
	scan->queue = sf_queue_create(scan->reader, handle_file, scan);
	scan->progress.relid = request->schema.relid;
	scan->progress.copy_type = request->schema.copy_type;
	check_privileges(scan);
	scan->fault_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw fault", ALLOCSET_START_SMALL_SIZES);
	scan->message_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw message", ALLOCSET_SMALL_SIZES);

	scan->slot =
		ExecStoreAllNullTuple(MakeSingleTupleTableSlot(request->schema.descriptor, &TTSOpsVirtual));
	scan->slot->tts_tableOid = request->schema.relid;
	scan->econtext = request->econtext != NULL ? request->econtext : CreateStandaloneExprContext();
	scan->econtext->ecxt_scantuple = scan->slot;
	create_columns(scan);
	MemoryContextSwitchTo(outer);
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
	MemoryContext outer = MemoryContextSwitchTo(scan->context);

	error_context_stack = &callback;
	if (scan->request.files != NIL)
		sf_queue_set_files(scan->queue, scan->request.files);
	else
		sf_queue_list_files(scan->queue);
	if (scan->cache != NULL)
	{
		if (scan->request.file_tested == NULL)
			sf_cache_forget_other_files(scan->options, scan->queue->files);
		sf_cache_enforce_size();
	}
	if (scan->options->filename != NULL && scan->request.file_tested == NULL &&
		list_length(scan->queue->files) == 1 &&
		(!sf_is_remote(&scan->options->root, scan->options->filename) ||
		 !sf_file_exists(*(SfFile *) linitial(scan->queue->files))))
		sf_check_readable(&scan->options->root, ((SfFile *) linitial(scan->queue->files))->path);
	error_context_stack = callback.previous;
	MemoryContextSwitchTo(outer);
}

/* Says how the batches will be read. Until then it is SF_READS_ROWS. */
void
sf_scan_set_reading(SfScan *scan, SfReading reading)
{
	scan->reading = reading;
	scan->queue->reads_all = reading == SF_READS_ALL_VECTORS;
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
	move_count(scan, SF_COUNT_CACHE_VALUES, &scan->ncached);
	move_count(scan, SF_COUNT_SLOW_CONVERSIONS, &scan->nslow);
	move_count(scan, SF_COUNT_VECTORIZED, &scan->shortcuts.vectorized);
	move_count(scan, SF_COUNT_SAME_SCALE, &scan->shortcuts.same_scale);
	move_count(scan, SF_COUNT_INSPECTED, &scan->reader->counts.inspected);
	move_count(scan, SF_COUNT_STRIDED, &scan->reader->counts.strided);
	move_count(scan, SF_COUNT_VERIFIED, &scan->reader->counts.verified);
	move_count(scan, SF_COUNT_PLAIN, &scan->reader->counts.plain);
	move_count(scan, SF_COUNT_RECALLED, &scan->reader->counts.recalled);
}

/* Begins another pass. Where that starts is up to the scan's source, if it has one. */
void
sf_scan_restart(SfScan *scan)
{
	scan->is_replaying = false;
	scan->next_row = scan->batch.selection.count = 0;
	if (scan->source == NULL)
		sf_scan_seek(scan, SF_ALL_FILES);
	else
		pg_atomic_write_u64(&scan->queue->counters->values[SF_COUNT_NULLED], 0);
}

/* Frees the batch and the columns' values, for a scan that is unlikely to be read again. */
void
sf_scan_release(SfScan *scan)
{
	MemoryContextDelete(scan->batch_context);
	scan->batch_context = NULL;
	scan->batch = (SfColumnBatch){0};
}

/* Closes the scan, and tells of skipped rows. */
void
sf_scan_end(SfScan *scan)
{
	sf_reader_close(scan->reader);
	sf_progress_end(&scan->progress);
	sf_report_totals(scan);
	ReleaseTupleDesc(scan->slot->tts_tupleDescriptor);
	if (scan->request.econtext == NULL)
	{
		FreeExprContext(scan->econtext, true);
		MemoryContextDelete(scan->context);
	}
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
		{
			sf_queue_begin_text(scan->queue);
			sf_report_useless_file(scan);
		}
		scan->is_reading = false;
		scan->ngood = scan->nbad = 0;
		sf_progress_update(&scan->progress, scan->queue);
		if (!sf_queue_next(scan->queue))
		{
			sf_reader_release(scan->reader);
			if (scan->cache != NULL)
				sf_cached_release(scan);
			return 0;
		}
		scan->is_reading = true;
	}
	return nrows;
}

/* Reads the next batch of records from the files, or returns NULL at the end. */
SfColumnBatch *
sf_scan_read_batch(SfScan *scan)
{
	ErrorContextCallback callback = {error_context_stack, sf_input_context, scan};
	MemoryContext outer = MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	int nrows;

	CHECK_FOR_INTERRUPTS();
	scan->is_replaying = false;
	if (scan->cache != NULL)
		scan->cache->has_batch = false;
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
	if (nrows > 0 && scan->queue->mode == SF_READ_CACHED)
		sf_cached_begin_batch(scan);
	return nrows > 0 ? &scan->batch : NULL;
}

/*
 * Moves on to the next batch, or returns NULL at the end. Unless the scan is sampling, the rows
 * that on_error may yet drop are marked for recheck.
 */
SfColumnBatch *
sf_scan_next_batch(SfScan *scan)
{
	SfColumnBatch *batch;

	if (scan->batch_context == NULL)
		sf_scan_allocate_batch(scan);
	batch =
		scan->source != NULL ? scan->source->next_batch(scan->source) : sf_scan_read_batch(scan);
	if (batch != NULL && !scan->request.sampling)
		sf_scan_check_rows(scan);
	return batch;
}
