/*
 * fixed.c
 *		The routine table of fixed width, and of columns that runs of blanks separate.
 *
 * In a line of ASCII, a position is an offset in the buffer. In any other line, the characters are
 * measured one by one: by then they are in the server encoding, whatever the positions count.
 */
#include "postgres.h"

#include "core/split_words.h"
#include "format/line_format.h"
#include "format/recode.h"

#define TO_LINE_END PG_INT32_MAX

/* The positions that a column takes, counted from 0. */
typedef struct Range
{
	uint32 start;
	uint32 end;
	int column;
} Range;

/* Where a range starts or ends. */
typedef struct Edge
{
	uint32 position;
	int range;
	bool is_end;
} Edge;

/* How many positions a character takes that is not ASCII. */
typedef enum Measure
{
	MEASURE_ONE,
	MEASURE_BUFFER, /* its bytes in the buffer */
	MEASURE_UTF16,
	MEASURE_RECODED /* its bytes once it is back in the file's encoding */
} Measure;

typedef struct FixedState
{
	SfLineBatch batch; /* with a span for each range, or else for each word */
	Range *ranges;
	Edge *edges; /* two for each range, in order of position */

	/* Of the file that is open. */
	int buffer_encoding;
	Measure measure;
	SfRecoder recoder;
} FixedState;

/* The number of positions that a character of len bytes takes. */
static inline uint32
measure_character(FixedState *state, const char *character, int len)
{
	char recoded[MAX_MULTIBYTE_CHAR_LEN];

	switch (state->measure)
	{
		case MEASURE_ONE:
			return 1;
		case MEASURE_BUFFER:
			return len;
		case MEASURE_UTF16:
			return state->buffer_encoding == PG_UTF8 && len == 4 ? 4 : 2;
		default:
			len = sf_recode_character(&state->recoder, character, len, recoded);
			return Max(1, len);
	}
}

/* A place in a line. */
typedef struct Cursor
{
	uint32 offset; /* in the window */
	uint64 position;
} Cursor;

/* Moves on to a position, or past it if that is inside a character, but not past the line's end. */
static inline Cursor
advance(const SfReader *reader, Cursor at, uint32 position, uint32 end)
{
	FixedState *state = reader->state;
	uint32 ascii_width = state->measure == MEASURE_UTF16 ? 2 : 1;

	while (at.position < position && at.offset < end)
	{
		const char *p = reader->window->data + at.offset;
		uint64 reach = at.offset + (position - at.position + ascii_width - 1) / ascii_width;
		uint32 len =
			sf_next_bit(reader->window->split.foreign, at.offset, Min(reach, end)) - at.offset;

		if (len > 0)
			at.position += (uint64) len * ascii_width;
		else
		{
			len = Min((uint32) pg_encoding_mblen(state->buffer_encoding, p), end - at.offset);
			at.position += measure_character(state, p, (int) len);
		}
		at.offset += len;
	}
	return at;
}

/* Splits a line whose positions are not its offsets. */
static SfVerdict
split_measured(SfReader *reader, SfSpan line, SfFieldSpan *spans, SfFault *fault)
{
	const FixedState *state = reader->state;
	Cursor at = {line.start, 0};

	for (int i = 0; i < 2 * state->batch.nspans; i++)
	{
		Edge edge = state->edges[i];
		uint32 offset;

		at = advance(reader, at, edge.position, line.end);
		if (at.position > edge.position)
		{
			sf_set_fault(fault, SF_FAULT_MALFORMED, "column %s inside a character",
						 edge.is_end ? "ends" : "starts");
			fault->column = state->ranges[edge.range].column;
			fault->hint = "If the widths count characters, drop the option width_unit.";
			return SF_RECORD_FAULTY;
		}
		offset = at.offset - line.start;
		spans[edge.range] =
			sf_make_span(edge.is_end ? spans[edge.range].start : offset, offset, false);
	}
	return SF_RECORD_GOOD;
}

/* An SfLineSplitter. What a short line lacks is empty, since editors drop trailing spaces. */
static SfVerdict
split_at_positions(SfReader *reader, const char *text, uint32 len, SfFieldSpan *spans,
				   SfFault *fault)
{
	const FixedState *state = reader->state;
	const SfSplit *split = &reader->window->split;
	uint32 start = text - reader->window->data;

	if (state->measure == MEASURE_UTF16 ||
		(split->any_foreign && sf_next_bit(split->foreign, start, start + len) < start + len))
		return split_measured(reader, (SfSpan){start, start + len}, spans, fault);
	for (int i = 0; i < state->batch.nspans; i++)
		spans[i] =
			sf_make_span(Min(state->ranges[i].start, len), Min(state->ranges[i].end, len), false);
	return SF_RECORD_GOOD;
}

/* An SfLineSplitter. */
static SfVerdict
split_at_blanks(SfReader *reader, const char *text, uint32 len, SfFieldSpan *spans, SfFault *fault)
{
	uint32 expected = ((FixedState *) reader->state)->batch.nspans;
	uint32 count = sf_split_words(text, len, spans, expected);

	if (likely(count == expected))
		return SF_RECORD_GOOD;
	if (count < expected)
		memset(spans + count, 0, sizeof(SfFieldSpan) * (expected - count));
	return sf_check_word_count(reader, count, expected, fault);
}

/* The range of a column, given where the one before it ends. */
static Range
range_of(const SfOptions *options, int index, uint32 previous_end)
{
	const SfColumnOptions *column = &options->columns[index];
	int64 start = column->position > 0 ? Min(column->position - 1, TO_LINE_END) : previous_end;
	int64 width = column->width > 0 ? Min(column->width, TO_LINE_END) : TO_LINE_END;

	if (column->position == 0 && previous_end == TO_LINE_END)
		ereport(ERROR, (errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
						errmsg("column \"%s\" needs a position, or the column before it a width",
							   column->name),
						errdetail("A column without a width takes the rest of the line.")));
	return (Range){start, Min(start + width, TO_LINE_END), index};
}

/* A comparison function for qsort, which puts a range's start before its end. */
static int
compare_edges(const void *a, const void *b)
{
	const Edge *first = a;
	const Edge *second = b;

	if (first->position != second->position)
		return first->position < second->position ? -1 : 1;
	return first->is_end - second->is_end;
}

/* Prepares to split at positions. Which records are skipped must not depend on the columns used. */
static void
prepare_ranges(SfReader *reader, FixedState *state)
{
	const SfOptions *options = reader->options;
	bool all = reader->checks_all || options->on_error != SF_ON_ERROR_STOP;
	Range range = {0};
	int count = 0;

	state->ranges = MemoryContextAlloc(reader->work.context, sizeof(Range) * options->ncolumns);
	state->edges = MemoryContextAlloc(reader->work.context, sizeof(Edge) * 2 * options->ncolumns);
	for (int i = 0, nedges = 0; i < options->ncolumns; i++)
	{
		if (options->columns[i].source != SF_SOURCE_FIELD)
			continue;
		range = range_of(options, i, range.end);
		if (reader->unused[i] && !all)
			continue;
		state->edges[nedges++] = (Edge){range.start, count, false};
		state->edges[nedges++] = (Edge){range.end, count, true};
		state->ranges[count] = range;
		state->batch.span_of[i] = count++;
	}
	qsort(state->edges, (size_t) 2 * count, sizeof(Edge), compare_edges);
	sf_prepare_line_batch(reader, split_at_positions, count);
	reader->hides_fields = true;
}

/* Makes the state, which serves one file after another. */
static void
create_state(SfReader *reader)
{
	const SfOptions *options = reader->options;
	FixedState *state = sf_create_line_state(reader, sizeof(FixedState));
	bool has_positions = false;

	for (int i = 0; i < options->ncolumns; i++)
	{
		has_positions |= options->columns[i].position > 0 || options->columns[i].width > 0;
		state->batch.span_of[i] = reader->field_of[i];
	}
	if (has_positions)
		prepare_ranges(reader, state);
	else
		sf_prepare_line_batch(reader, split_at_blanks, (int) reader->nfields);
}

/* Settles how the characters of the file that has been opened are measured. */
static void
choose_measure(const SfReader *reader, FixedState *state)
{
	int in_file = reader->input->encoding;

	/* SQL_ASCII on either side means that nothing is converted, but for UTF-16. */
	state->buffer_encoding = GetDatabaseEncoding();
	if (state->buffer_encoding == PG_SQL_ASCII)
		state->buffer_encoding = in_file >= SF_UTF16LE ? PG_UTF8 : in_file;

	if (reader->options->width_unit == SF_WIDTH_CHARACTERS)
		state->measure = MEASURE_ONE;
	else if (in_file >= SF_UTF16LE)
		state->measure = MEASURE_UTF16;
	else if (in_file == state->buffer_encoding || in_file == PG_SQL_ASCII)
		state->measure = MEASURE_BUFFER;
	else
		state->measure = pg_encoding_max_length(in_file) == 1 ? MEASURE_ONE : MEASURE_RECODED;

	if (state->measure == MEASURE_RECODED)
		sf_recoder_init(&state->recoder, state->buffer_encoding, in_file, reader->input->context);
}

/* See SfFormat. */
static void
begin_fixed(SfReader *reader)
{
	if (reader->state == NULL)
		create_state(reader);
	choose_measure(reader, reader->state);
	sf_begin_line_file(reader);
}

/*
 * An SfFieldRewriter that puts the decimal separator before the last digits of a whole number, and
 * keeps a sign or a currency mark on either side. A number that has a separator is left as it is.
 */
static char *
place_separator(const void *argument, const char *text, const char *end, char *out)
{
	const SfColumnOptions *column = argument;
	const char *separator = column->value.decimal_separator ? column->value.decimal_separator : ".";
	size_t separator_len = strlen(separator);
	const char *last = end;
	const char *first;
	int64 zeros;

	while (last > text && !isdigit((unsigned char) last[-1]))
		last--;
	for (first = last; first > text && isdigit((unsigned char) first[-1]);)
		first--;
	if (first == last || (first > text && memmem(text, first - text, separator, separator_len)) ||
		(last < end && memmem(last, end - last, separator, separator_len)))
		return (char *) memcpy(out, text, end - text) + (end - text);

	zeros = Max(0, column->implied_decimals - (last - first));
	last -= column->implied_decimals - zeros;
	out = (char *) memcpy(out, text, last - text) + (last - text);
	if (last == first)
		*out++ = '0';
	out = (char *) memcpy(out, separator, separator_len) + separator_len;
	out = (char *) memset(out, '0', zeros) + zeros;
	return (char *) memcpy(out, last, end - last) + (end - last);
}

/* See SfFormat. */
static void
extract_fixed(SfReader *reader, int index, SfSelection selection, const SfFields *fields,
			  SfScratch *decoded)
{
	const SfColumnOptions *column = &reader->options->columns[index];
	SfRewrite rewrite = {place_separator, column, 1,
						 1 + MAX_MULTIBYTE_CHAR_LEN + column->implied_decimals};
	SfRow rows[SF_MAX_BATCH_ROWS];

	if (column->implied_decimals == 0)
	{
		sf_extract_words(reader, index, selection, fields, decoded);
		return;
	}
	sf_locate_fields(reader, index, selection, *fields, rows);
	sf_mark_line_nulls(reader, index, selection, *fields);
	sf_rewrite_fields(rewrite, selection, *fields, decoded);
}

const SfFormat sf_format_fixed = {.begin = begin_fixed,
								  .next = sf_next_line_batch,
								  .extract = extract_fixed,
								  .line_of = sf_line_of_line_row,
								  .record_of = sf_record_of_line_row};
