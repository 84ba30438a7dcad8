/*
 * json_values.c
 *		From the spans of JSON records to the fields of a column.
 *
 * Escapes are undone only when a column is extracted. Extraction cannot fail, so those that could
 * not be undone are found beforehand.
 */
#include "postgres.h"

#include "format/json_columns.h"
#include "format/markers.h"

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
static inline const SfFieldSpan *
span_of_column(const SfJsonColumn *column, const SfFieldSpan *spans)
{
	const SfFieldSpan *span = &spans[column->node];

	for (int i = 0; unlikely(!span->present) && i < list_length(column->other_nodes); i++)
		span = &spans[list_nth_int(column->other_nodes, i)];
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
SfVerdict
sf_check_json_escapes(const SfReader *reader, const SfJsonColumns *wanted, const char *text,
					  const SfFieldSpan *spans, SfFault *fault)
{
	for (int i = 0; i < reader->options->ncolumns; i++)
	{
		const SfJsonColumn *column = &wanted->columns[i];
		SfFieldSpan span;
		SfJsonEscapeError error;

		if (column->node == SF_JSON_NO_NODE)
			continue;
		span = *span_of_column(column, spans);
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

/* An SfFieldRewriter for a string with its quotes, or for an array. */
static char *
decode_value(const void *argument, const char *text, const char *end, char *out)
{
	const SfJsonArrayStyle *style = &((const SfJsonColumn *) argument)->style;

	return *text == '"' ? sf_json_unescape(style->encoder, text + 1, end - 1, out)
						: sf_json_array_literal(style, text, end, out);
}

/* The same for a column of JSON or of an array of JSON, whose value may hold NaN or Infinity. */
static char *
decode_nonfinite(const void *argument, const char *text, const char *end, char *out)
{
	char *quoted;

	if (((const SfJsonColumn *) argument)->target == SF_TARGET_JSON)
		return sf_json_quote_nonfinite(text, end, out);
	quoted = palloc((end - text) * SF_JSON_QUOTING_GROWTH + SF_PADDING);
	out = decode_value(argument, quoted, sf_json_quote_nonfinite(text, end, quoted), out);
	pfree(quoted);
	return out;
}

/*
 * Points a column's fields at their values, a plain string without its quotes. Returns the rows
 * that have yet to be decoded, which it lists in rows.
 */
static SfSelection
locate_values(const SfLineBatch *batch, const SfJsonColumn column, SfSelection selection,
			  const SfFields fields, SfRow *rows)
{
	const SfFieldSpan *spans = batch->spans;
	const size_t nspans = batch->nspans;
	int count = 0;

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];
		const SfFieldSpan *span = span_of_column(&column, spans + row * nspans);
		const char *text = batch->text[row] + span->start;
		uint32 len = span->len;
		uint8 state = 0;

		if (!span->present || *text == 'n')
			state = SF_NULL;
		else if (*text == '"' && !span->escaped && column.target != SF_TARGET_JSON)
		{
			text++;
			len -= 2;
		}
		else if (unlikely(is_decoded(&column, *text)))
			rows[count++] = row;
		fields.text[row] = text;
		fields.len[row] = len;
		fields.state[row] = state;
	}
	return (SfSelection){rows, count};
}

/* SfFormat's extract. */
void
sf_extract_json(const SfReader *reader, const SfJsonColumns *wanted, int index,
				SfSelection selection, const SfFields *fields, SfScratch *decoded)
{
	const SfJsonColumn *column = &wanted->columns[index];
	const SfValueOptions *options = &reader->options->columns[index].value;
	bool quotes_all = wanted->has_nonfinite && column->target == SF_TARGET_JSON;
	SfRewrite rewrite = {decode_value, column,
						 column->target == SF_TARGET_ARRAY ? SF_JSON_ARRAY_GROWTH : 1, 0};
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection coded;

	Assert(column->node != SF_JSON_NO_NODE);
	coded = locate_values(reader->state, *column, selection, *fields, rows);
	if (quotes_all || (wanted->has_nonfinite && column->style.json_elements))
	{
		rewrite.write = decode_nonfinite;
		rewrite.factor *= SF_JSON_QUOTING_GROWTH;
	}
	sf_rewrite_fields(rewrite, quotes_all ? selection : coded, *fields, decoded);
	if (options->trim)
		sf_trim_fields(selection, *fields);
	sf_mark_null_values(options, selection, *fields);
}
