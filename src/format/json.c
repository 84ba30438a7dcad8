/*
 * json.c
 *		The routine table of JSON: an object to a line, or an array of objects.
 *
 * A row has a span for each node of the tree of wanted keys. Escapes are undone only when a column
 * is extracted. Extraction cannot fail, so those that could not be undone are found beforehand.
 */
#include "postgres.h"

#include "format/json_array.h"
#include "format/json_columns.h"
#include "format/json_walk.h"
#include "format/line_format.h"
#include "format/lines.h"
#include "format/markers.h"

typedef struct JsonState
{
	SfLineBatch batch;
	SfJsonColumns wanted;
	SfJsonParser *parser;
	MemoryContextCallback free_parser;
	bool checks_all;
	bool is_utf8;      /* the server encoding is */
	SfJsonArray array; /* if the reader is sequential */
} JsonState;

/* Describes a record that simdjson or the walk has refused. */
static SfVerdict
refuse_record(SfJsonError error, SfFault *fault)
{
	static const char *const messages[] = {
		[SF_JSON_NOT_AN_OBJECT] = "record is not a JSON object",
		[SF_JSON_BAD_STRUCTURE] =
			"invalid JSON: a bracket, comma, colon, key or value is missing or out of place",
		[SF_JSON_BAD_STRING] = "invalid JSON: a string is not closed, or holds a control character",
		[SF_JSON_BAD_ESCAPE] = "invalid JSON: a backslash begins no valid escape",
		[SF_JSON_BAD_TOKEN] = "invalid JSON: a value is not a string, number, true, false or null",
		[SF_JSON_TOO_DEEP] =
			("JSON is nested more than " CppAsString2(SF_JSON_MAX_DEPTH) " levels deep")};

	if (error == SF_JSON_NO_MEMORY)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
						errdetail("Failed while parsing a JSON record.")));
	sf_set_fault(fault, SF_FAULT_MALFORMED, "%s", messages[error]);
	if (error == SF_JSON_NOT_AN_OBJECT)
		fault->hint = "The file must hold an object on each line, or one array of objects.";
	return SF_RECORD_FAULTY;
}

/* Does a line start with an object that another follows, perhaps after a comma? */
static bool
has_second_object(const char *text, const char *end)
{
	const char *p = sf_json_skip_spaces(text, end);
	SfJsonScan scan = {0};

	if (sf_json_scan_value(&scan, p, end - p) != SF_JSON_ENDED)
		return false;
	p = sf_json_skip_spaces(p + scan.len, end);
	p = sf_json_skip_spaces(p + (p < end && *p == ','), end);
	return p < end && *p == '{';
}

/* Describes a line with several objects. */
static SfVerdict
refuse_second_object(SfFault *fault)
{
	sf_set_fault(fault, SF_FAULT_MALFORMED, "line has more than one JSON object");
	fault->hint =
		"Put each object on a line of its own, as \"jq -c .\" does, or all of them in one array.";
	return SF_RECORD_FAULTY;
}

/* Describes an escape that stands for nothing that a column could hold. */
static SfVerdict
refuse_escape(SfJsonEscapeError error, int column, SfFault *fault)
{
	if (error == SF_JSON_ESCAPED_NUL)
		sf_set_fault(fault, SF_FAULT_UNTRANSLATABLE, "\\u0000 cannot be converted to text");
	else if (error == SF_JSON_LONE_SURROGATE)
		sf_set_fault(fault, SF_FAULT_MALFORMED,
					 "invalid JSON: half of a surrogate pair is missing");
	else
		sf_set_fault(fault, SF_FAULT_UNTRANSLATABLE,
					 "escaped character has no equivalent in encoding \"%s\"",
					 GetDatabaseEncodingName());
	fault->column = column;
	fault->hint = "To replace such characters, set invalid_bytes 'replace'.";
	return SF_RECORD_FAULTY;
}

/* The span of a column's value: that of the first of its names that the record has. */
static inline SfFieldSpan
span_of_column(const SfJsonColumn *column, const SfFieldSpan *spans)
{
	SfFieldSpan span = spans[column->node];

	for (int i = 0; unlikely(!span.present) && i < list_length(column->other_nodes); i++)
		span = spans[list_nth_int(column->other_nodes, i)];
	return span;
}

/* Does a column take a value that starts with this byte in another form than it is written in? */
static inline bool
is_decoded(const SfJsonColumn *column, char first)
{
	return first == '"' ? column->target != SF_TARGET_JSON
						: first == '[' && column->target == SF_TARGET_ARRAY;
}

/* Checks that the escapes which extraction would undo stand for characters. */
static SfVerdict
check_escapes(const SfReader *reader, const char *text, const SfFieldSpan *spans, SfFault *fault)
{
	const SfJsonColumns *wanted = &((JsonState *) reader->state)->wanted;

	for (int i = 0; i < reader->options->ncolumns; i++)
	{
		const SfJsonColumn *column = &wanted->columns[i];
		SfFieldSpan span;
		SfJsonEscapeError error;

		if (column->node == SF_JSON_NO_NODE)
			continue;
		span = span_of_column(column, spans);
		if (!span.escaped || !is_decoded(column, text[span.start]) ||
			(column->style.json_elements && text[span.start] == '['))
			continue;
		error = sf_json_check_escapes(wanted->tree->encoder, text + span.start,
									  text + span.start + span.len);
		if (error != SF_JSON_ESCAPES_GOOD)
			return refuse_escape(error, i, fault);
	}
	return SF_RECORD_GOOD;
}

/*
 * A copy of a record that simdjson takes for UTF-8. In a server encoding no byte of a longer
 * character is ASCII, so a letter in place of each changes nothing of the structure.
 */
static const char *
mask_foreign_bytes(SfReader *reader, const char *text, uint32 len)
{
	char *copy = sf_scratch_reserve(&reader->work, len);

	for (uint32 i = 0; i < len; i++)
		copy[i] = (char) (IS_HIGHBIT_SET(text[i]) ? 'x' : text[i]);
	return copy;
}

/* An SfLineSplitter. */
static SfVerdict
split_record(SfReader *reader, const char *text, uint32 len, SfFieldSpan *spans, SfFault *fault)
{
	JsonState *state = reader->state;
	SfJsonRecord record = {text, state->is_utf8 ? text : mask_foreign_bytes(reader, text, len),
						   len};
	SfJsonError error = sf_json_walk(state->parser, &record, state->checks_all, spans);

	if (unlikely(error == SF_JSON_BAD_STRUCTURE) && has_second_object(text, text + len))
		return refuse_second_object(fault);
	if (unlikely(error != SF_JSON_GOOD))
		return refuse_record(error, fault);
	return spans[SF_JSON_ROOT].escaped ? check_escapes(reader, text, spans, fault) : SF_RECORD_GOOD;
}

/* A memory context's callback. */
static void
free_parser(void *argument)
{
	sf_json_parser_free(argument);
}

/* Makes the state, which serves one file after another. */
static void
create_state(SfReader *reader)
{
	JsonState *state = sf_create_line_state(reader, sizeof(JsonState));
	MemoryContext outer = MemoryContextSwitchTo(reader->work.context);

	/* Which records are skipped must not depend on the columns that a query uses. */
	state->checks_all = reader->checks_all || reader->options->on_error != SF_ON_ERROR_STOP;
	state->is_utf8 = GetDatabaseEncoding() == PG_UTF8;
	state->wanted = sf_json_columns_create(reader, state->checks_all);
	sf_prepare_line_batch(reader, split_record, state->wanted.tree->nnodes);
	MemoryContextSwitchTo(outer);

	state->parser = sf_json_parser_create(state->wanted.tree);
	if (state->parser == NULL)
		refuse_record(SF_JSON_NO_MEMORY, NULL);
	state->free_parser = (MemoryContextCallback){.func = free_parser, .arg = state->parser};
	MemoryContextRegisterResetCallback(reader->work.context, &state->free_parser);
}

/* See SfFormat. An array may be one line of any length, so its lines must not be looked for. */
static void
begin_json(SfReader *reader)
{
	JsonState *state;

	if (reader->state == NULL)
		create_state(reader);
	state = reader->state;
	state->array = (SfJsonArray){0};
	reader->hides_fields = !state->wanted.takes_record;

	sf_lines_restart(reader);
	reader->sequential = reader->options->skip == 0 && sf_json_file_spans_lines(reader);
	if (!reader->sequential)
		sf_begin_line_file(reader);
	if (reader->options->skip > 0 && reader->start.offset == 0)
		reader->sequential = sf_json_file_spans_lines(reader);
}

/* See SfFormat. */
static bool
next_json(SfReader *reader)
{
	JsonState *state = reader->state;

	return reader->sequential ? sf_next_json_elements(reader, &state->array)
							  : sf_next_line_batch(reader);
}

/* An SfFieldRewriter for a string with its quotes, or for an array. */
static char *
decode_value(const void *argument, const char *text, const char *end, char *out)
{
	const SfJsonArrayStyle *style = argument;

	return *text == '"' ? sf_json_unescape(style->encoder, text + 1, end - 1, out)
						: sf_json_array_literal(style, text, end, out);
}

/* See SfFormat. */
static void
extract_json(SfReader *reader, int index, SfSelection selection, const SfFields *fields,
			 SfScratch *decoded)
{
	const JsonState *state = reader->state;
	const SfJsonColumn column = state->wanted.columns[index];
	const SfValueOptions *options = &reader->options->columns[index].value;
	SfRewrite rewrite = {decode_value, &column.style,
						 column.target == SF_TARGET_ARRAY ? SF_JSON_ARRAY_GROWTH : 1, 0};
	SfRow rows[SF_MAX_BATCH_ROWS];
	int count = 0;

	Assert(column.node != SF_JSON_NO_NODE);
	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];
		SfFieldSpan span = span_of_column(&column, sf_spans_of_row(&state->batch, row));
		const char *text = state->batch.text[row] + span.start;
		bool is_null = !span.present || *text == 'n';
		bool changes = span.present && is_decoded(&column, *text);
		bool loses_quotes = changes && *text == '"' && !span.escaped;

		fields->text[row] = text + loses_quotes;
		fields->len[row] = span.len - 2 * loses_quotes;
		fields->state[row] = is_null ? SF_NULL : 0;
		rows[count] = row;
		count += changes && !loses_quotes;
	}
	sf_rewrite_fields(rewrite, (SfSelection){rows, count}, *fields, decoded);
	if (options->trim)
		sf_trim_fields(selection, *fields);
	sf_mark_null_values(options, selection, *fields);
}

/* See SfFormat. */
static SfSampleCount
count_json(const SfOptions *options, char *sample, size_t len, bool is_all)
{
	size_t mark = len >= 3 && memcmp(sample, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

	return sf_json_spans_lines(sample + mark, sample + len)
			   ? sf_count_json_elements(sample, len)
			   : sf_count_lines(options, sample, len, is_all);
}

const SfFormat sf_format_json = {.begin = begin_json,
								 .next = next_json,
								 .extract = extract_json,
								 .line_of = sf_line_of_line_row,
								 .record_of = sf_record_of_line_row,
								 .count_sample = count_json};
