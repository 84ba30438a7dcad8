/*
 * column.c
 *		One column of a scan: its fields, its values, and the slow path for those that need it.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "common/binary_encoding.h"
#include "common/compat.h"
#include "common/printable.h"
#include "scan/cached_column.h"
#include "scan/column.h"
#include "scan/report.h"
#include "store/files.h"

/* Prepares what the default marker stands for. */
static void
prepare_default(SfScan *scan, SfColumn *column)
{
	Expr *expression = expression_planner(scan->request.schema.defaults[column->index]);
	bool is_volatile = contain_volatile_functions((Node *) expression);

	if (is_volatile && scan->request.sampling)
		return;
	column->default_value = ExecInitExpr(expression, NULL);
	column->default_is_volatile = is_volatile;
}

static Form_pg_attribute
attribute_of(const SfScan *scan, const SfColumn *column)
{
	return TupleDescAttr(scan->request.schema.descriptor, column->index);
}

/* Makes a column's converter, or returns NULL if it is always NULL. */
static SfConverter *
make_converter(const SfScan *scan, const SfColumn *column)
{
	SfConverter *converter;

	if (column->options->source == SF_SOURCE_NOTHING)
		return NULL;
	converter = sf_converter_create(
		attribute_of(scan, column)->atttypid, column->typmod, &column->options->value,
		scan->reader->format->binary_fields && column->options->source == SF_SOURCE_FIELD);
	sf_converter_set_encoding(converter, scan->options);
	return converter;
}

/* An error context callback for an SfColumnOptions. */
static void
missing_value_context(void *argument)
{
	errcontext("option missing_value of column %s", ((const SfColumnOptions *) argument)->name);
}

/* Gives the reader a column's missing_value as a binary field. */
static void
send_missing_value(SfScan *scan, const SfColumn *column, Datum value)
{
	int before = sf_lend_client_encoding(sf_binary_encoding(scan->options));

	PG_TRY();
	{
		Oid function;
		bool is_varlena;
		bytea *field;

		getTypeBinaryOutputInfo(column->options->type, &function, &is_varlena);
		field = OidSendFunctionCall(function, value);
		sf_reader_set_missing(scan->reader, column->index, VARDATA(field),
							  VARSIZE(field) - VARHDRSZ);
	}
	PG_FINALLY();
	{
		sf_lend_client_encoding(before);
	}
	PG_END_TRY();
}

/* Raises the error of a bad missing_value now, since on_error would skip whole files for it. */
static void
prepare_missing_value(SfScan *scan, const SfColumn *column)
{
	const SfColumnOptions *options = column->options;
	ErrorContextCallback callback = {error_context_stack, missing_value_context, (void *) options};
	SfConverter *converter = sf_converter_create(attribute_of(scan, column)->atttypid,
												 column->typmod, &options->value, false);
	Datum value;

	error_context_stack = &callback;
	value = sf_convert_value(converter, options->missing_value, strlen(options->missing_value));
	if (scan->reader->format->binary_fields && options->source == SF_SOURCE_FIELD)
		send_missing_value(scan, column, value);
	error_context_stack = callback.previous;
}

/* Describes a column, and checks its options. It takes no room for values yet. */
SfColumn *
sf_column_create(SfScan *scan, int index, bool stored)
{
	SfColumn *column = palloc0(sizeof(SfColumn));
	MemoryContext outer;
	SfConverter *converter;

	column->index = index;
	column->options = &scan->options->columns[index];
	column->typmod = attribute_of(scan, column)->atttypmod;
	column->stored = stored;
	column->visible = sf_may_show_column(scan, index);
	if (stored && column->options->has_default)
		prepare_default(scan, column);

	outer = MemoryContextSwitchTo(scan->fault_context);
	converter = make_converter(scan, column);
	if (converter != NULL)
		sf_check_own_options(converter, column->options, &scan->options->value);
	if (converter != NULL && column->options->missing_value != NULL)
		prepare_missing_value(scan, column);
	column->is_fast = converter != NULL && sf_converter_is_fast(converter);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(scan->fault_context);
	return column;
}

/* Gives a column its converter and room for the reader's batches, in the current memory context. */
void
sf_column_allocate(SfScan *scan, SfColumn *column)
{
	Oid type = attribute_of(scan, column)->atttypid;
	int nrows = scan->reader->max_rows;
	SfVector *vector = column->vector = sf_vector_create(OidIsValid(type) ? type : INT4OID, nrows);
	bool holds_datums =
		vector->kind == SF_KIND_DATUM ||
		(FLOAT8PASSBYVAL && (vector->kind == SF_KIND_WORD || vector->type == FLOAT8OID));

	column->converter = make_converter(scan, column);
	if (column->converter != NULL)
	{
		sf_watch_date_order(column->converter, column->options);
		sf_count_shortcuts(column->converter, &scan->shortcuts);
	}
	column->datums = holds_datums ? vector->datums : palloc0(nrows * sizeof(Datum));
	column->fields = (SfFields){vector->text, vector->len, vector->state};
	if (vector->kind != SF_KIND_STRING)
	{
		column->fields.text = palloc(nrows * sizeof(char *));
		column->fields.len = palloc(nrows * sizeof(uint32));
	}
	column->decoded = SF_NEW_SCRATCH;
}

/* Sets the text that a metadata column has throughout a file. */
void
sf_column_set_file(SfScan *scan, SfColumn *column, const SfFile *file)
{
	size_t len = 0;
	const char *text = sf_file_metadata(scan->options, column->options, file, &len);
	StringInfoData printable;

	column->file_text = NULL;
	if (text == NULL)
		return;
	initStringInfo(&printable);
	sf_append_printable(&printable, text, len);
	column->file_text_len = printable.len;
	column->file_text =
		memcpy(sf_scratch_reserve(&column->decoded, printable.len), printable.data, printable.len);
}

/*
 * Puts a filename or partition column's value in the slot, before the file is opened. Returns false
 * for a bad value under on_error 'ignore', which each of the file's rows will be rejected for.
 */
bool
sf_column_file_value(SfScan *scan, SfColumn *column)
{
	SfValuePlace place = {scan, column, -1, column->file_text, column->file_text_len};
	Datum *value = &scan->slot->tts_values[column->index];
	bool is_bad = sf_convert_in_place(&place, scan->options->on_error != SF_ON_ERROR_STOP, value);

	scan->slot->tts_isnull[column->index] = is_bad || column->file_text == NULL;
	return !is_bad || scan->options->on_error == SF_ON_ERROR_SET_NULL;
}

/* Gives each selected row the text that the column has throughout the file. */
static void
repeat_file_text(SfColumn *column, SfSelection selection)
{
	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];

		column->fields.text[row] = column->file_text;
		column->fields.len[row] = column->file_text_len;
		column->fields.state[row] = column->file_text != NULL ? 0 : SF_NULL;
	}
}

/* Gives each selected row the name of the zip member that the batch is from, or NULL. */
static void
repeat_member_name(SfScan *scan, SfColumn *column, SfSelection selection)
{
	const char *name =
		sf_batch_is_cached(scan) ? sf_cached_origin(scan, 0).member : scan->reader->input->member;

	column->file_text_len = name != NULL ? strlen(name) : 0;
	column->file_text = name != NULL
							? memcpy(sf_scratch_reserve(&column->decoded, column->file_text_len),
									 name, column->file_text_len)
							: NULL;
	repeat_file_text(column, selection);
}

/* Gives each selected row its line number, as text, so that the column can have any type. */
static void
spell_line_numbers(SfScan *scan, SfColumn *column, SfSelection selection)
{
	char *out = sf_scratch_reserve(&column->decoded, (Size) selection.count * (MAXINT8LEN + 1));

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];

		column->fields.text[row] = out;
		column->fields.len[row] = pg_lltoa(sf_scan_origin(scan, row).line, out);
		column->fields.state[row] = 0;
		out += column->fields.len[row];
	}
}

/* Fills in column->fields for some rows of the batch. Those of earlier calls are lost. */
void
sf_column_extract(SfScan *scan, SfColumn *column, SfSelection selection)
{
	if (scan->is_replaying)
		scan->source->extract(scan->source, column->index, selection, &column->fields);
	else if (column->options->source == SF_SOURCE_FIELD)
	{
		if (!sf_cached_fields(scan, column->index, selection, &column->fields))
			sf_reader_extract(scan->reader, column->index, selection, &column->fields,
							  &column->decoded);
	}
	else if (column->options->source == SF_SOURCE_LINE_NUMBER)
		spell_line_numbers(scan, column, selection);
	else if (column->options->source == SF_SOURCE_MEMBER)
		repeat_member_name(scan, column, selection);
	else
		repeat_file_text(column, selection);
}

/* Evaluates the column's default, and returns whether it is NULL. One that nobody will see is. */
static bool
evaluate_default(SfScan *scan, SfColumn *column, SfRow row)
{
	SfValuePlace place = {scan, column, row, NULL, 0};
	ErrorContextCallback callback = {error_context_stack, sf_value_context, &place};
	bool is_null = true;

	error_context_stack = &callback;
	if (column->default_value != NULL)
		column->datums[row] = ExecEvalExpr(column->default_value, scan->econtext, &is_null);
	error_context_stack = callback.previous;
	return is_null;
}

/*
 * Makes a field's Datum in the current memory context, if it is pending and that has not been done.
 * Returns false if on_error 'ignore' drops the row for it.
 */
bool
sf_column_finish(SfScan *scan, SfColumn *column, SfRow row)
{
	uint8 state = column->fields.state[row];
	SfValuePlace place = {scan, column, row, NULL, 0};
	SfOnError on_error = scan->options->on_error;
	bool is_null = (state & SF_NULL) != 0;
	ErrorData *error = NULL;

	if ((state & (SF_PENDING | SF_CONVERTED)) != SF_PENDING)
		return true;
	if (state & SF_DEFAULT)
		is_null = evaluate_default(scan, column, row);
	else
	{
		place.text = is_null ? NULL : column->fields.text[row];
		place.len = is_null ? 0 : column->fields.len[row];
		scan->nslow++;
		error = sf_convert_in_place(&place, on_error != SF_ON_ERROR_STOP, &column->datums[row]);
	}
	if (error != NULL)
	{
		sf_report_bad_value(&place, error);
		if (on_error == SF_ON_ERROR_IGNORE)
			return false;

		/* A domain may refuse the NULL too. */
		place.text = NULL;
		sf_convert_in_place(&place, false, &column->datums[row]);
		is_null = true;
	}
	sf_vector_set_state(column->vector, row, is_null ? SF_NULL : SF_PENDING | SF_CONVERTED);
	return true;
}
