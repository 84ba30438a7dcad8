/*
 * line_format.c
 *		From windows of lines to batches, and from spans to fields.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"

#include "common/settings.h"
#include "core/split_words.h"
#include "format/line_format.h"
#include "format/lines.h"
#include "format/markers.h"
#include "format/records.h"

/* A batch has about this many spans at most, so that a wide table needs little memory. */
#define BATCH_SPANS 32768

/* Makes the reader's state, a struct that begins with an SfLineBatch. No column has a span yet. */
void *
sf_create_line_state(SfReader *reader, size_t size)
{
	SfLineBatch *batch = MemoryContextAllocZero(reader->work.context, size);
	size_t map_size = sizeof(int) * reader->options->ncolumns;

	batch->span_of = memset(MemoryContextAlloc(reader->work.context, map_size), -1, map_size);
	return reader->state = batch;
}

/* Says how lines are to be split, and into how many spans. */
void
sf_prepare_line_batch(SfReader *reader, SfLineSplitter split, int nspans)
{
	SfLineBatch *batch = reader->state;

	batch->split = split;
	batch->nspans = nspans;
	batch->capacity = Max(1, Min(SF_MAX_BATCH_ROWS, BATCH_SPANS / Max(1, nspans)));
	batch->spans = MemoryContextAllocZero(reader->work.context,
										  sizeof(SfFieldSpan) * nspans * (batch->capacity + 1));
}

/* Starts on the lines of a file, and drops those of skip and header. */
void
sf_begin_line_file(SfReader *reader)
{
	SfPageHeading *heading = &((SfLineBatch *) reader->state)->heading;
	const char *comment = reader->options->comment;
	int64 headers = reader->options->header_count;
	bool drops_repeats = reader->options->header_has_names && reader->nfields > 1 &&
						 reader->options->repeated_header == SF_REPEATED_DROP;

	/* With no fields to count, the layers below take no shortcut that is meant for csv. */
	reader->nfields = 0;
	reader->dialect = (SfDialect){.delimiter = "\n",
								  .delimiter_len = 1,
								  .eol = '\n',
								  .comment = comment,
								  .comment_len = comment ? (uint32) strlen(comment) : 0};
	reader->lines->kernel = sf_kernel_for_dialect(sf_chosen_kernel(), &reader->dialect);
	sf_reset_heading(heading, reader->work.context);
	sf_lines_begin(reader, heading);
	reader->dialect.delimiter[0] = reader->dialect.eol;

	while (headers > 0 && sf_next_window(reader, true))
		if (!reader->window->split.any_comment)
		{
			sf_add_heading_line(heading, reader->window->data, reader->window->split.end);
			headers--;
		}
	sf_settle_heading(heading, reader->options->header_count > 0);

	/* With no ruler to show a page's heading, only the header itself is dropped when it comes
	 * again. */
	if (heading->lines == NIL && drops_repeats && !reader->finished)
		sf_add_heading_line(heading, reader->window->data, reader->window->split.end);
	sf_leave_window(reader);
	sf_lines_begin_rows(reader);
}

/*
 * Splits a record and adds it to the batch, or drops it, or reports it. invalid is its first
 * invalid byte, or NULL. Returns false, and does nothing, for a bad record that must wait until the
 * rows before it have been handed out.
 */
bool
sf_add_line_record(SfReader *reader, const char *text, uint32 len, int64 line, const char *invalid)
{
	SfLineBatch *batch = reader->state;
	int row = reader->nrows;
	SfVerdict verdict = SF_RECORD_FAULTY;
	SfFault fault;

	/* A sequential reader cannot go straight to its start, so it drops the lines before. */
	if (unlikely(line < reader->start.line))
	{
		if (invalid == NULL)
			batch->split(reader, text, len, sf_spans_of_row(batch, row), &fault);
		return true;
	}

	if (unlikely(len > (uint32) reader->options->max_record_size))
		sf_set_length_fault(&fault, reader);
	else if (unlikely(invalid != NULL))
		sf_set_encoding_fault(&fault, reader, invalid);
	else
		verdict = batch->split(reader, text, len, sf_spans_of_row(batch, row), &fault);

	if (likely(verdict == SF_RECORD_GOOD))
	{
		batch->text[row] = text;
		batch->len[row] = len;
		batch->line[row] = line;
		reader->nrows++;
	}
	else if (verdict == SF_RECORD_FAULTY)
	{
		if (row > 0)
			return false;
		fault.line = line;
		fault.record = text;
		fault.record_len = len;
		sf_reader_report(reader, &fault);
	}
	return true;
}

/* Is a line that holds no record a row all the same? */
static bool
keeps_blank_line(const SfReader *reader, const char *text, const char *end)
{
	return reader->options->skip_empty_rows_given && !reader->options->skip_empty_rows &&
		   *text != SF_CONTROL_Z && !sf_is_aside(reader, text, end);
}

/* Makes a batch, perhaps an empty one, of the window's next lines up to a bad one. */
static void
take_lines(SfReader *reader)
{
	SfWindow *window = reader->window;

	for (; window->next_record < window->split.nrecords && sf_line_batch_has_room(reader);
		 window->next_record++)
	{
		const uint32 *eol = window->split.seps + window->next_record;
		uint32 start = eol[-1] + 1;
		uint32 end = sf_strip_line_end(reader, (SfSpan){start, *eol});

		/* A form feed starts a page, and takes no position. */
		while (start < end && unlikely(window->data[start] == '\f'))
			start++;
		if (sf_holds_no_record(reader, window->data + start, window->data + end) &&
			!keeps_blank_line(reader, window->data + start, window->data + end))
			continue;
		if (unlikely(window->invalid < start))
			window->invalid = sf_next_invalid(reader, start, window->split.end);
		if (!sf_add_line_record(reader, window->data + start, end - start,
								reader->line + window->next_record,
								window->invalid < end ? window->data + window->invalid : NULL))
			return;
	}
}

/* SfFormat's next, given a function that makes a batch, perhaps an empty one, from the window. */
bool
sf_fill_line_batch(SfReader *reader, void (*take)(SfReader *reader))
{
	const SfWindow *window = reader->window;

	reader->nrows = 0;
	while (reader->nrows == 0)
	{
		if (window->next_record == window->split.nrecords && !sf_next_window(reader, false))
			return false;
		take(reader);
	}
	return true;
}

/* See SfFormat. */
bool
sf_next_line_batch(SfReader *reader)
{
	return sf_fill_line_batch(reader, take_lines);
}

/* See SfFormat. */
int64
sf_line_of_line_row(SfReader *reader, SfRow row)
{
	return ((SfLineBatch *) reader->state)->line[row];
}

/* See SfFormat. */
const char *
sf_record_of_line_row(const SfReader *reader, SfRow row, size_t *len)
{
	const SfLineBatch *batch = reader->state;

	*len = batch->len[row];
	return batch->text[row];
}

/*
 * Points a column's fields at their spans; one that is not present is NULL. Returns the rows whose
 * span is escaped, which it lists in escaped.
 */
SfSelection
sf_locate_fields(const SfReader *reader, int column, SfSelection selection, SfFields fields,
				 SfRow *escaped)
{
	static const SfFieldSpan absent = {0};
	const SfLineBatch *batch = reader->state;
	int index = batch->span_of[column];
	const SfFieldSpan *spans = index >= 0 ? batch->spans + index : &absent;
	size_t stride = index >= 0 ? batch->nspans : 0;
	int count = 0;

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];
		SfFieldSpan span = spans[row * stride];

		fields.text[row] = batch->text[row] + span.start;
		fields.len[row] = span.len;
		fields.state[row] = span.present ? 0 : SF_NULL;
		escaped[count] = row;
		count += span.escaped;
	}
	return (SfSelection){escaped, count};
}

/*
 * Rewrites those of the selected fields that are not NULL. It can be done once for each extraction.
 */
void
sf_rewrite_fields(SfRewrite rewrite, SfSelection selection, SfFields fields, SfScratch *decoded)
{
	size_t size = 0;
	char *out;

	if (selection.count == 0)
		return;
	for (int i = 0; i < selection.count; i++)
		/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): a bit is 0 or 1 */
		size += fields.len[selection.rows[i]];
	out = sf_scratch_reserve(decoded, size * rewrite.factor + selection.count * rewrite.extra);

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];
		const char *text = fields.text[row];

		if (fields.state[row] != 0)
			continue;
		fields.text[row] = out;
		out = rewrite.write(rewrite.argument, text, text + fields.len[row], out);
		fields.len[row] = (uint32) (out - fields.text[row]);
	}
}

/* Follows the options trim, null and null_values. */
void
sf_mark_line_nulls(const SfReader *reader, int column, SfSelection selection, SfFields fields)
{
	const SfValueOptions *options = &reader->options->columns[column].value;

	if (options->trim)
		sf_trim_fields(selection, fields);
	sf_mark_fields(reader->options->null_marker, SF_NULL, selection, fields);
	sf_mark_null_values(options, selection, fields);
}

/* Is it a type, such as a number or a time, for which an empty field can only mean NULL? */
bool
sf_lacks_empty_value(Oid type)
{
	static const char categories[] = {TYPCATEGORY_BOOLEAN,  TYPCATEGORY_DATETIME,
									  TYPCATEGORY_NETWORK,  TYPCATEGORY_NUMERIC,
									  TYPCATEGORY_TIMESPAN, '\0'};

	return OidIsValid(type) && strchr(categories, TypeCategory(getBaseType(type))) != NULL;
}

/* An SfFieldRewriter. */
static char *
undouble_quotes(const void *argument, const char *text, const char *end, char *out)
{
	return sf_undouble_quotes(text, end, out);
}

/* SfFormat's extract, for spans that come from core/split_words.h. */
void
sf_extract_words(SfReader *reader, int column, SfSelection selection, const SfFields *fields,
				 SfScratch *decoded)
{
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection escaped = sf_locate_fields(reader, column, selection, *fields, rows);

	sf_mark_line_nulls(reader, column, selection, *fields);
	sf_rewrite_fields((SfRewrite){undouble_quotes, NULL, 1, 0}, escaped, *fields, decoded);
}

/* Judges the number of fields that a function of core/split_words.h has returned. */
SfVerdict
sf_check_word_count(const SfReader *reader, uint32 count, uint32 expected, SfFault *fault)
{
	if (count < expected && !reader->options->null_padding)
	{
		sf_set_fault(fault, SF_FAULT_MALFORMED, "line has only %u of %u fields", count, expected);
		fault->hint = "To fill short lines with NULL, set null_padding 'true'.";
	}
	else if (count > expected && !reader->options->ignore_extra_fields)
	{
		sf_set_fault(fault, SF_FAULT_MALFORMED, "line has more than %u fields", expected);
		fault->hint = "To cut long lines, set ignore_extra_fields 'true'.";
	}
	else
		return SF_RECORD_GOOD;
	return SF_RECORD_FAULTY;
}
