/*
 * json.c
 *		The routine table of JSON: by lines, or as documents.
 *
 * A row has a span for each node of the tree of wanted keys. A record is split by the shape of
 * those before it if it can be, and otherwise by simdjson.
 */
#include "postgres.h"

#include "common/settings.h"
#include "core/json_shape.h"
#include "format/json_documents.h"
#include "format/json_columns.h"
#include "format/line_format.h"
#include "format/lines.h"

typedef struct JsonState
{
	SfLineBatch batch;
	SfJsonColumns wanted;
	SfJsonParser *parser;
	bool is_utf8;              /* the server encoding is */
	bool splits_line;          /* into several records, right now */
	uint32 line_used;          /* so much of the next line went into earlier batches */
	SfJsonDocuments documents; /* if the reader is sequential */
	SfJsonShape shape;
} JsonState;

/* Describes a record that simdjson or the walk has refused. */
static SfVerdict
refuse_record(const SfReader *reader, SfJsonError error, const char *text, uint32 len,
			  SfFault *fault)
{
	static const char *const messages[] = {
		[SF_JSON_NOT_AN_OBJECT] = "record is not a JSON object",
		[SF_JSON_EXTRA_ELEMENT] = "record has more elements than the first array has names",
		[SF_JSON_BAD_STRUCTURE] =
			"invalid JSON: a bracket, comma, colon, key or value is missing or out of place",
		[SF_JSON_BAD_STRING] = "invalid JSON: a string is not closed, or holds a control character",
		[SF_JSON_BAD_ESCAPE] = "invalid JSON: a backslash begins no valid escape",
		[SF_JSON_BAD_TOKEN] = "invalid JSON: a value is not a string, number, true, false or null",
		[SF_JSON_TOO_DEEP] =
			("JSON is nested more than " CppAsString2(SF_JSON_MAX_DEPTH) " levels deep")};
	SfJsonScan scan = {0};

	if (error == SF_JSON_NO_MEMORY)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
						errdetail("Failed while parsing a JSON record.")));
	sf_set_fault(fault, SF_FAULT_MALFORMED, "%s", messages[error]);
	if (error == SF_JSON_NOT_AN_OBJECT && *text == '[' && reader->sequential)
		fault->hint = "If records are arrays, the first must name a column, or columns need a "
					  "json_path such as '$[0]'.";
	else if (error == SF_JSON_NOT_AN_OBJECT)
		fault->hint = "The file must hold objects, or an array of them.";
	else if (*text == '{' && sf_json_scan_value(&scan, text, len) == SF_JSON_NEEDS_MORE &&
			 !scan.in_string)
		fault->hint =
			"If the object goes on below, set json_root to where the records are, such as "
			"'$.data', or to '$' if it is one.";
	return SF_RECORD_FAULTY;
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

/* Is a line nothing but objects and what may separate them, and more than just one object? */
static bool
is_series(const char *text, const char *end)
{
	const char *first = sf_json_skip_spaces(text, end);
	const char *p = sf_json_skip_separators(text, end);

	for (SfJsonScan scan = {0}; p < end; scan = (SfJsonScan){0})
	{
		if (*p != '{' || sf_json_scan_value(&scan, p, end - p) != SF_JSON_ENDED ||
			(p == first && sf_json_skip_spaces(p + scan.len, end) == end))
			return false;
		p = sf_json_skip_separators(p + scan.len, end);
	}
	return true;
}

/*
 * Adds each object of such a line to the batch. If the batch must end among them, the window is set
 * back so that the line comes again.
 */
static SfVerdict
split_series(SfReader *reader, const char *text, uint32 len)
{
	bool had_rows = reader->nrows > 0;
	JsonState *state = reader->state;
	const char *end = text + len;
	const char *p = sf_json_skip_separators(text + state->line_used, end);

	state->splits_line = true;
	while (p < end && sf_line_batch_has_room(reader))
	{
		const char *next = sf_json_value_end(p, end);

		if (!sf_add_line_record(reader, p, next - p, reader->line + reader->window->next_record,
								NULL))
			break;
		p = sf_json_skip_separators(next, end);
	}
	state->splits_line = false;
	state->line_used = p < end ? p - text : 0;

	/* A verdict of faulty only ends the batch, provided that it had rows before this line. */
	if (p < end && had_rows)
		return SF_RECORD_FAULTY;
	reader->window->next_record -= p < end;
	return SF_RECORD_DROPPED;
}

/* Splits a record that does not have the known shape, or a line that is not one record. */
static pg_noinline SfVerdict
walk_record(SfReader *reader, const char *text, uint32 len, SfFieldSpan *spans, SfFault *fault)
{
	JsonState *state = reader->state;
	const SfJsonColumns *wanted = &state->wanted;
	SfJsonRecord record = {.text = text, .len = len};
	SfJsonError error;

	record.utf8 = state->is_utf8 ? text : mask_foreign_bytes(reader, text, len);
	if (reader->sequential && (wanted->has_subscripts || wanted->names_len > 0))
		record.elements = &wanted->elements;
	error = sf_json_walk(state->parser, &record, state->shape.checks_all, spans);
	if (error != SF_JSON_GOOD && !reader->sequential && is_series(text, text + len))
		return split_series(reader, text, len);
	if (error != SF_JSON_GOOD)
		return refuse_record(reader, error, text, len, fault);

	reader->counts.inspected++;
	state->wanted.has_nonfinite |= record.has_nonfinite;
	if (sf_enable_json_shapes)
		sf_json_learn_shape(&state->shape, text, len);
	return spans[SF_JSON_ROOT].escaped
			   ? sf_check_json_escapes(reader, &state->wanted, text, spans, fault)
			   : SF_RECORD_GOOD;
}

/* An SfLineSplitter. */
static SfVerdict
split_record(SfReader *reader, const char *text, uint32 len, SfFieldSpan *spans, SfFault *fault)
{
	JsonState *state = reader->state;

	if (unlikely(state->line_used > 0) && !state->splits_line)
		return split_series(reader, text, len);
	if (!sf_json_match_shape(&state->shape, text, len, spans))
		return walk_record(reader, text, len, spans, fault);
	return spans[SF_JSON_ROOT].escaped
			   ? sf_check_json_escapes(reader, &state->wanted, text, spans, fault)
			   : SF_RECORD_GOOD;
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
	state->shape.checks_all = reader->checks_all || reader->options->on_error != SF_ON_ERROR_STOP;
	state->is_utf8 = GetDatabaseEncoding() == PG_UTF8;
	state->wanted = sf_json_columns_create(reader, state->shape.checks_all);
	state->shape.tree = state->wanted.tree;
	sf_prepare_line_batch(reader, split_record, state->wanted.tree->nnodes);
	state->parser = sf_json_parser_create(state->wanted.tree);
	if (state->parser == NULL)
		refuse_record(reader, SF_JSON_NO_MEMORY, "", 0, NULL);
	sf_call_on_reset(free_parser, state->parser);
	MemoryContextSwitchTo(outer);
}

/* See SfFormat. A document may be one line of any length, so its lines must not be looked for. */
static void
begin_json(SfReader *reader)
{
	const SfOptions *options = reader->options;
	JsonState *state;
	size_t head_len = 0;

	if (reader->state == NULL)
		create_state(reader);
	state = reader->state;
	state->line_used = 0;
	state->splits_line = false;
	state->wanted.names_len = 0;
	reader->hides_fields = !state->wanted.takes_record || options->json_root != NULL;

	/* The layout shows below the lines of skip. A sequential reader stays there. */
	reader->sequential = true;
	if (options->skip > 0)
		sf_begin_line_file(reader);
	else
		sf_lines_restart(reader);
	if (options->json_root == NULL || strcmp(options->json_root, "$") == 0)
		head_len = sf_read_json_head(reader);
	reader->sequential =
		options->json_root != NULL || !sf_json_is_lines(options, sf_input_next(reader->input),
														sf_input_next(reader->input) + head_len);

	if (reader->sequential)
		sf_begin_json_documents(reader, &state->documents, &state->wanted, head_len);
	else if (options->skip > 0)
		sf_lines_begin_rows(reader);
	else
		sf_begin_line_file(reader);
}

/* See SfFormat. */
static bool
next_json(SfReader *reader)
{
	JsonState *state = reader->state;

	return reader->sequential ? sf_next_json_records(reader, &state->documents)
							  : sf_next_line_batch(reader);
}

/* See SfFormat. */
static void
extract_json(SfReader *reader, int column, SfSelection selection, const SfFields *fields,
			 SfScratch *decoded)
{
	sf_extract_json(reader, &((JsonState *) reader->state)->wanted, column, selection, fields,
					decoded);
}

const SfFormat sf_format_json = {.begin = begin_json,
								 .next = next_json,
								 .extract = extract_json,
								 .line_of = sf_line_of_line_row,
								 .record_of = sf_record_of_line_row};
