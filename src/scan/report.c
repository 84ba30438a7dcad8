/*
 * report.c
 *		Telling the user of bad records and values, as far as privileges and on_error allow.
 *
 * Privileges are those of the current user, so that a view does not lend its owner's to a message.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "common/compat.h"
#include "common/printable.h"
#include "scan/cached_column.h"
#include "scan/hints.h"
#include "scan/report.h"
#include "store/files.h"

/* So many useless files are named, and the others are counted. */
#define MAX_USELESS_FILES_NAMED 5

/* A fault whose message is being made. */
typedef struct FaultPlace
{
	SfScan *scan;
	const SfFault *fault;
} FaultPlace;

static const SfHintRoutines *hints;

/* Installs the routines that give hints. This must happen before the first scan. */
void
sf_set_hint_routines(const SfHintRoutines *routines)
{
	hints = routines;
}

/* Has the user SELECT on a column? */
bool
sf_may_show_column(const SfScan *scan, int index)
{
	return scan->may_show_records || scan->options->columns[index].source == SF_SOURCE_NOTHING ||
		   pg_attribute_aclcheck(scan->request.schema.relid, (AttrNumber) (index + 1), scan->viewer,
								 ACL_SELECT) == ACLCHECK_OK;
}

/* A record may hold fields that the table leaves out. Only its owner could choose to read those. */
bool
sf_may_show_record(const SfScan *scan)
{
	return scan->may_show_records && (scan->is_owner || !sf_reader_hides_fields(scan->reader));
}

/* A line of the file that is being read, or 0 for none. */
static SfOrigin
origin_at(SfScan *scan, int64 line)
{
	return (SfOrigin){sf_queue_name(scan->queue), scan->reader->input->member, line};
}

/* Names the table and the file, and then the line and the column if they are known. */
static StringInfo
describe_place(SfScan *scan, SfOrigin origin, int column)
{
	bool is_copy = scan->request.schema.copy_type != 0;
	StringInfo text = makeStringInfo();

	appendStringInfo(text, "%s %s", is_copy ? "COPY" : "foreign table", scan->request.schema.name);
	if (origin.file != NULL && !is_copy)
		appendStringInfo(text, ", %s \"%s\"", scan->options->program ? "program" : "file",
						 origin.file);
	if (origin.member != NULL && scan->may_show_records)
		appendStringInfo(text, ", member \"%s\"", origin.member);
	if (origin.line > 0)
		appendStringInfo(text, ", line %lld", (long long) origin.line);
	if (column >= 0)
		appendStringInfo(text, ", column %s", scan->options->columns[column].name);
	return text;
}

/*
 * Begins an error context line. A callback runs in ErrorContext, which no notice or warning resets,
 * so what it allocated there would stay until the session's next error.
 */
static MemoryContext
begin_context_line(SfScan *scan)
{
	MemoryContextReset(scan->message_context);
	return MemoryContextSwitchTo(scan->message_context);
}

/* An error context callback for reading; a fault or a value that is being reported has its own. */
void
sf_input_context(void *argument)
{
	SfScan *scan = argument;
	MemoryContext outer = begin_context_line(scan);

	if (!scan->is_reporting)
		errcontext("%s", describe_place(scan, origin_at(scan, 0), -1)->data);
	MemoryContextSwitchTo(outer);
}

/* Where a row of the batch is from; for -1, the file that is being read. */
SfOrigin
sf_scan_origin(SfScan *scan, int row)
{
	if (row >= 0 && scan->is_replaying)
		return scan->source->origin_of(scan->source, (SfRow) row);
	if (row >= 0 && sf_batch_is_cached(scan))
		return sf_cached_origin(scan, (SfRow) row);
	return origin_at(scan, row >= 0 ? sf_reader_line(scan->reader, (SfRow) row) : 0);
}

/* An error context callback for an SfValuePlace. */
void
sf_value_context(void *argument)
{
	const SfValuePlace *place = argument;
	const SfColumn *column = place->column;
	MemoryContext outer = begin_context_line(place->scan);
	StringInfo text =
		describe_place(place->scan, sf_scan_origin(place->scan, place->row), column->index);

	if (place->text != NULL && column->visible && !place->scan->reader->format->binary_fields)
		appendStringInfo(text, ": \"%s\"", sf_excerpt(place->text, place->len));
	errcontext("%s", text->data);
	MemoryContextSwitchTo(outer);
}

/* May the user see what a fault tells of the file? */
static bool
may_show_fault(const SfScan *scan, const SfFault *fault)
{
	return fault->in_header ? scan->may_show_records : sf_may_show_record(scan);
}

/* An error context callback for a FaultPlace. */
static void
fault_context(void *argument)
{
	const FaultPlace *place = argument;
	const SfFault *fault = place->fault;
	MemoryContext outer = begin_context_line(place->scan);
	StringInfo text =
		describe_place(place->scan, origin_at(place->scan, fault->line), fault->column);

	/* A header whose names were sought is in the message, and no longer in the buffer. */
	if (fault->record != NULL && may_show_fault(place->scan, fault) &&
		!(fault->in_header && place->scan->options->header == SF_HEADER_NAMES))
		appendStringInfo(text, "%s \"%s\"", fault->column >= 0 ? ", in record" : ":",
						 sf_record_excerpt(place->scan->reader, fault->record, fault->record_len));
	errcontext("%s", text->data);
	MemoryContextSwitchTo(outer);
}

/* The slow path, by one of its two ways. */
static ErrorData *
convert(const SfValuePlace *place, bool softly, Datum *value)
{
	if (softly)
		return sf_try_convert_value(place->column->converter, place->text, place->len, value);
	*value = sf_convert_value(place->column->converter, place->text, place->len);
	return NULL;
}

/* Takes all that an input function may have said of its value out of an error. */
static ErrorData *
censor(ErrorData *error, const SfValuePlace *place)
{
	if (error == NULL)
		return NULL;
	error->message = psprintf("invalid value for column \"%s\"", place->column->options->name);
	error->detail = pstrdup("The value is not shown without the SELECT privilege on its column.");
	error->hint = error->internalquery = NULL;
	error->context =
		describe_place(place->scan, sf_scan_origin(place->scan, place->row), place->column->index)
			->data;
	return error;
}

/* The slow path for a column that the user may not see. */
static ErrorData *
convert_unseen(const SfValuePlace *place, bool softly, Datum *value)
{
	MemoryContext context = CurrentMemoryContext;
	ErrorData *volatile error = NULL;

	PG_TRY();
	{
		error = convert(place, softly, value);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		if (ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_OPERATOR_INTERVENTION)
			censor(error, place);
		else
			error->context = NULL;
		ReThrowError(error);
	}
	PG_END_TRY();
	return censor(error, place);
}

/* A hint looks at the value's whole record, which the column cache does not have. */
static const char *
hint_for_value(const SfValuePlace *place)
{
	SfScan *scan = place->scan;
	int row =
		sf_batch_is_cached(scan) ? sf_cached_find_record(scan, (SfRow) place->row) : place->row;
	SfRefusedValue refused = {scan->reader,         scan->request.schema.descriptor,
							  place->column->index, (SfRow) row,
							  place->text,          place->len};

	return row >= 0 ? hints->for_value(&refused, sf_may_show_record(scan)) : NULL;
}

/* The slow path for a column that the user may see. An error that stops the scan gets a hint. */
static ErrorData *
convert_seen(const SfValuePlace *place, bool softly, Datum *value)
{
	bool may_hint = !softly && place->row >= 0 && place->text != NULL &&
					place->column->options->source == SF_SOURCE_FIELD &&
					!place->scan->reader->format->binary_fields && !place->scan->is_replaying;
	ErrorData *error = convert(place, softly || may_hint, value);

	if (unlikely(error != NULL) && may_hint)
	{
		const char *hint = hint_for_value(place);

		if (hint != NULL)
			error->hint = pstrdup(hint);
		ThrowErrorData(error);
	}
	return error;
}

/* Converts a value by the slow path. A bad one is an error; softly, that is returned. */
ErrorData *
sf_convert_in_place(SfValuePlace *place, bool softly, Datum *value)
{
	ErrorContextCallback callback = {error_context_stack, sf_value_context, place};
	bool was_reporting = place->scan->is_reporting;
	ErrorData *error;

	error_context_stack = &callback;
	place->scan->is_reporting = true;
	error = (place->column->visible ? convert_seen : convert_unseen)(place, softly, value);
	place->scan->is_reporting = was_reporting;
	error_context_stack = callback.previous;
	return error;
}

/* Hands a dropped record to the caller that asked for them. */
static void
pass_reject(SfScan *scan, SfReject reject, int column, const char *record, size_t len)
{
	if (scan->options->program == NULL)
		reject.path = sf_full_path(&scan->options->root, sf_queue_name(scan->queue));
	if (column >= 0)
		reject.column = scan->options->columns[column].name;
	if (record != NULL && sf_may_show_record(scan))
		reject.record = sf_record_text(scan->reader, record, len);
	scan->request.on_reject(scan->request.reject_argument, &reject);
}

/* Counts a dropped record, under the error context of its place. */
static void
count_skipped(SfScan *scan, const char *message)
{
	const SfOptions *options = scan->options;
	int64 count = (int64) sf_counter_add(scan->queue->counters, SF_COUNT_SKIPPED, 1);

	scan->nbad++;
	if (options->reject_limit > 0 && count > options->reject_limit)
		ereport(ERROR, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
						errmsg("skipped more than reject_limit (%lld) rows",
							   (long long) options->reject_limit),
						errdetail("The last one: %s.", message),
						errhint("simd_fdw_rejects() lists them all.")));
	if (options->log_verbosity == SF_VERBOSITY_VERBOSE)
		ereport(NOTICE, (errmsg("skipping row: %s", message)));
}

/* Has no process of the scan given this warning yet? */
static bool
is_first_warning(SfScan *scan, SfFaultKind kind)
{
	uint64 bit = UINT64CONST(1) << kind;

	return (pg_atomic_fetch_or_u64(&scan->queue->counters->values[SF_COUNT_WARNED], bit) & bit) ==
		   0;
}

/* Raises a fault's error or warning, or counts its record as skipped. */
void
sf_report_fault(SfScan *scan, const SfFault *fault)
{
	FaultPlace place = {scan, fault};
	ErrorContextCallback callback = {error_context_stack, fault_context, &place};
	bool warns = sf_fault_is_warning(fault->kind);
	const char *message =
		fault->telling[0] != '\0' && may_show_fault(scan, fault) ? fault->telling : fault->message;

	error_context_stack = &callback;
	scan->is_reporting = true;
	if (scan->options->on_error == SF_ON_ERROR_IGNORE && sf_fault_is_skippable(fault->kind) &&
		!fault->in_header)
	{
		count_skipped(scan, message);
		if (scan->request.on_reject != NULL)
			pass_reject(scan,
						(SfReject){.line = fault->line,
								   .sqlstate = sf_fault_sqlstate(fault),
								   .message = message},
						fault->column, fault->record, fault->record_len);
	}
	else if (!warns || is_first_warning(scan, fault->kind))
	{
		const char *hint =
			hints->for_fault(scan->reader, fault, !warns && may_show_fault(scan, fault));

		ereport(warns ? WARNING : ERROR, (errcode(sf_fault_sqlstate(fault)), errmsg("%s", message),
										  hint ? errhint("%s", hint) : 0));
	}
	scan->is_reporting = false;
	error_context_stack = callback.previous;
}

/* Counts a bad value for which on_error drops the row or gives NULL. */
void
sf_report_bad_value(SfValuePlace *place, const ErrorData *error)
{
	SfScan *scan = place->scan;
	ErrorContextCallback callback = {error_context_stack, sf_value_context, place};

	error_context_stack = &callback;
	if (scan->options->on_error == SF_ON_ERROR_IGNORE)
	{
		scan->ngood--;
		sf_counter_add(scan->queue->counters, SF_COUNT_DROPPED, 1);
		count_skipped(scan, error->message);
	}
	else
	{
		sf_counter_add(scan->queue->counters, SF_COUNT_NULLED, !scan->nulled->has[place->row]);
		sf_add_row(scan->nulled, place->row);
		if (scan->options->log_verbosity == SF_VERBOSITY_VERBOSE)
			ereport(NOTICE, (errmsg("setting a value to null: %s", error->message)));
	}
	error_context_stack = callback.previous;

	if (scan->request.on_reject != NULL)
	{
		SfReject reject = {.line = sf_scan_origin(place->scan, place->row).line,
						   .sqlstate = error->sqlerrcode,
						   .message = error->message};
		size_t len;
		const char *record = sf_reader_record(scan->reader, (SfRow) place->row, &len);

		pass_reject(scan, reject, place->column->index, record, len);
	}
}

/* Warns of a file all of whose records were skipped: most likely an option is wrong. */
void
sf_report_useless_file(SfScan *scan)
{
	const char *hint;

	if (scan->request.on_reject != NULL ||
		sf_counter_add(scan->queue->counters, SF_COUNT_USELESS_FILES, 1) > MAX_USELESS_FILES_NAMED)
		return;
	hint = scan->may_show_records ? hints->for_skipped_file(scan->reader) : NULL;
	if (hint == NULL)
		hint = "simd_fdw_rejects() tells why. Check format and delimiter.";
	ereport(WARNING, (errmsg("every record of \"%s\" was skipped", sf_queue_name(scan->queue)),
					  errhint("%s", hint)));
}

/* Tells how many rows were skipped or changed. */
void
sf_report_totals(SfScan *scan)
{
	long long skipped = sf_counter_get(scan->queue->counters, SF_COUNT_SKIPPED);
	long long nulled = sf_counter_get(scan->queue->counters, SF_COUNT_NULLED);
	long long unnamed =
		sf_counter_get(scan->queue->counters, SF_COUNT_USELESS_FILES) - MAX_USELESS_FILES_NAMED;
	bool is_copy = scan->request.schema.copy_type != 0;
	const char *kind = is_copy ? "COPY" : "foreign table";

	/* The leader tells of a parallel scan. */
	if (scan->is_helping)
		return;
	if (unnamed > 0)
		ereport(WARNING,
				(errmsg_plural("every record of %lld more file was skipped",
							   "every record of %lld more files was skipped", unnamed, unnamed)));
	if (scan->options->log_verbosity == SF_VERBOSITY_SILENT)
		return;
	if (skipped > 0)
		ereport(NOTICE, (errmsg_plural("%lld row was skipped in %s \"%s\"",
									   "%lld rows were skipped in %s \"%s\"", skipped, skipped,
									   kind, scan->request.schema.name),
						 is_copy ? 0 : errhint("simd_fdw_rejects() lists the bad records.")));

	/*
	 * ANALYZE converts only some rows, so its count would be neither the table's nor the sample's.
	 */
	if (nulled > 0 && !scan->request.sampling)
		ereport(NOTICE, (errmsg_plural("in %lld row of %s \"%s\", bad values were set to null",
									   "in %lld rows of %s \"%s\", bad values were set to null",
									   nulled, nulled, kind, scan->request.schema.name)));
}
