/*
 * records.c
 *		Moving from one window of whole records to the next.
 *
 * Most windows are regular: the totals of the split and one byte of each record prove that all
 * their records are rows. The records of any other window are inspected one by one.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "common/compat.h"
#include "format/filler.h"
#include "format/inspect.h"
#include "format/lines.h"
#include "format/records.h"
#include "format/totals.h"

#define WINDOW_SIZE 65536
#define MIN_COUNTED_FIELDS 3

/* An unfinished record of more lines than this is more likely to be a quote that never closes. */
#define MAX_UNFINISHED_LINES 100

/* Could all records of the first len bytes be rows, if they have the right number of fields? */
static bool
may_be_regular(const SfReader *reader, size_t len)
{
	const SfOptions *options = reader->options;

	if (reader->nfields == 0 || options->trailing_delimiter || options->default_marker != NULL ||
		len > (size_t) options->max_record_size ||
		(reader->lines->added_eol && len == sf_input_len(reader->input)))
		return false;

	/* With more fields, a csv line of \. is not regular anyway. */
	return !SF_COPY_ENDS_CSV_AT_MARKER || options->format != SF_FORMAT_CSV || reader->nfields > 1 ||
		   (reader->warned & (1U << SF_FAULT_CSV_MARKER_WARNING)) != 0 ||
		   memmem(sf_input_next(reader->input), len, "\\.", 2) == NULL;
}

/* Is the window's record at p filler? */
SF_INLINE bool
is_filler_at(const SfReader *reader, const char *p)
{
	return sf_has_prefix(&sf_delimited(reader)->filler.prefixes, p) &&
		   sf_is_filler(reader, p, reader->window->data + reader->window->split.end);
}

/* Is each stride-th separator of the window a record's end and, if asked, not before filler? */
SF_INLINE bool
ends_rows(const SfReader *reader, uint32 stride, bool minds_filler)
{
	const char *data = reader->window->data;
	const uint32 *seps = reader->window->split.seps;
	size_t count = reader->window->split.nseps;
	char eol = reader->dialect.eol;

	for (size_t i = stride - 1; i < count; i += stride)
		if (data[seps[i]] != eol || (minds_filler && is_filler_at(reader, data + seps[i] + 1)))
			return false;
	return !(minds_filler && is_filler_at(reader, data));
}

/* Is every record of a window that has been split a row with the reader's nfields? */
static bool
is_regular(const SfReader *reader)
{
	const SfWindow *window = reader->window;
	const SfSplit *split = &window->split;
	uint32 nfields = reader->nfields;

	if (split->any_odd || split->any_comment || window->invalid < split->end ||
		split->nseps != (uint64) split->nrecords * nfields)
		return false;
	if (sf_may_have_filler(reader))
		return ends_rows(reader, nfields, true);
	return nfields == 1 || ends_rows(reader, nfields, false);
}

/*
 * Tries to make a regular window of the first len bytes by counting them. That spares work for each
 * field but adds some for each record, so it does not pay for records of few fields.
 */
static bool
count_rows(SfReader *reader, size_t len)
{
	return reader->counts_only && reader->nfields >= MIN_COUNTED_FIELDS &&
		   reader->lines->kernel->count != NULL && sf_count_window(reader, len) &&
		   ends_rows(reader, 1, true);
}

/* Might the window hold a quote that was left open? */
static bool
may_join_lines(const SfReader *reader)
{
	return sf_checks_open_quotes(reader) &&
		   reader->window->nlines != reader->window->split.nrecords;
}

/* Makes a window of rows from the first len bytes, and returns whether any record ends there. */
static bool
make_window(SfReader *reader, size_t len)
{
	bool possible = may_be_regular(reader, len);

	if (!possible || !count_rows(reader, len) || may_join_lines(reader))
	{
		sf_split_window(reader, len);
		reader->window->regular = possible && is_regular(reader) && !may_join_lines(reader);
	}
	return reader->window->split.nrecords > 0;
}

/*
 * Splits the first len bytes, and returns whether they make a regular window. This reports nothing,
 * so the caller may still drop the window, as it must if the result is false.
 */
bool
sf_try_regular_window(SfReader *reader, size_t len)
{
	return may_be_regular(reader, len) && sf_find_totals(reader, len) == len &&
		   make_window(reader, len) && reader->window->regular;
}

/* Raises the error for a csv record that the file ends in. As in COPY, bad bytes come first. */
static void
refuse_open_record(SfReader *reader)
{
	SfWindow *window = reader->window;
	uint32 len = reader->lines->whole;
	SfRecord record = {.span = {0, len - 1}, .eol = len - 1};
	SfFault fault;

	sf_split_window(reader, len);
	window->split.end = len;
	window->invalid = sf_next_invalid(reader, 0, len);

	/* A stray quote that only draws a warning must not hide the faults after it. */
	if (reader->dialect.stray_quotes == SF_STRAY_WARN)
		reader->dialect.stray_quotes = SF_STRAY_COPY;
	if (reader->options->on_error != SF_ON_ERROR_IGNORE &&
		sf_inspect_bytes(reader, &record, &fault) == SF_RECORD_FAULTY)
		sf_report_record(reader, &record, &fault);

	sf_set_fault(&fault, SF_FAULT_UNTERMINATED_QUOTE, "unterminated CSV quoted field%s",
				 reader->dialect.escapes_anywhere ? " or backslash escape" : "");
	sf_report_record(reader, &record, &fault);
}

/* Leaves the record that the file ends in for a later scan. */
static void
leave_open_record(SfReader *reader)
{
	uint32 nlines;
	SfFault fault;

	reader->left_unfinished = true;
	*reader->window = (SfWindow){.data = sf_input_next(reader->input)};
	nlines = sf_count_line_ends(reader, 0, reader->lines->whole);
	if (nlines <= MAX_UNFINISHED_LINES)
		return;
	sf_set_fault(&fault, SF_FAULT_OPEN_QUOTE_WARNING,
				 "a quote that is not closed makes the last %u lines one unfinished record",
				 nlines);
	fault.line = reader->line;
	sf_reader_report(reader, &fault);
}

/*
 * The length of the next record, which has begun. If the file ends within it, that is an error, or
 * under unfinished_line 'skip' the result is 0.
 */
static size_t
measure_record(SfReader *reader)
{
	size_t most = reader->options->max_record_size;
	size_t len = sf_find_record(reader, most);

	if (len == 0 && reader->lines->whole <= most + 1 && reader->lines->drained)
	{
		if (reader->options->unfinished_line == SF_UNFINISHED_SKIP)
		{
			leave_open_record(reader);
			return 0;
		}
		if (!sf_close_last_record(reader))
			refuse_open_record(reader);
		len = reader->lines->whole;
	}
	if (len == 0 || len > most + 1 || (reader->lines->overrun && reader->lines->endless))
		sf_refuse_long_record(reader);
	return len;
}

/* Makes a window of the next rows. Returns false if there is none. */
static bool
find_rows(SfReader *reader)
{
	size_t len = sf_lines_from(reader, 0, WINDOW_SIZE);
	size_t totals = sf_find_totals(reader, len);

	/* What may be a row of totals waits until it comes first, and is then sure to be a record. */
	if (totals > 0)
		len = totals;
	else if (sf_refuse_last_totals(reader))
		return true;

	/* A long line is measured first: it must not be split if it is too long. */
	if (!reader->lines->overrun && len <= WINDOW_SIZE && make_window(reader, len))
		return true;
	len = measure_record(reader);
	if (len > 0)
		make_window(reader, len);
	return len > 0;
}

/* Does the next record belong to another chunk? */
static bool
is_past_chunk(const SfReader *reader)
{
	return reader->lines->overrun &&
		   reader->input->moved + reader->input->start >= reader->lines->chunk_end;
}

/* Makes a window of the next record, entries or rows. Returns false if there is none. */
static bool
find_window(SfReader *reader, bool one_record)
{
	size_t len;

	if (!one_record && reader->lines->entries == SF_ENTRIES_NONE)
		return find_rows(reader);
	len =
		one_record ? measure_record(reader) : reader->format->measure_entries(reader, WINDOW_SIZE);
	if (len > 0)
		sf_split_window(reader, len);
	return len > 0;
}

/*
 * Moves on to the next rows, which may be none, or to one record of a header. Returns false at the
 * end of the file or chunk.
 */
bool
sf_next_window(SfReader *reader, bool one_record)
{
	CHECK_FOR_INTERRUPTS();
	if (reader->finished)
		return false;
	sf_leave_window(reader);
	if (!is_past_chunk(reader) && (reader->lines->whole > 0 || sf_more_lines(reader)) &&
		find_window(reader, one_record))
		return true;
	reader->finished = true;
	if (!one_record)
		sf_lines_end(reader, 0, reader->line);
	return false;
}
