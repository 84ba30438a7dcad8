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
#include "format/inspect.h"
#include "format/lines.h"
#include "format/records.h"

#define WINDOW_SIZE 65536

/* An unfinished record of more lines than this is more likely to be a quote that never closes. */
#define MAX_UNFINISHED_LINES 100

/* Could all records of the first len bytes be rows, if they have the right number of fields? */
static bool
may_be_regular(const SfReader *reader, size_t len)
{
	const SfOptions *options = reader->options;

	if (reader->nfields == 0 || options->trailing_delimiter || options->skip_empty_rows ||
		options->default_marker != NULL || len > (size_t) options->max_record_size ||
		(reader->added_eol && len == sf_input_len(reader->input)))
		return false;

	/* With more fields, a csv line of \. is not regular anyway. */
	return !SF_COPY_ENDS_CSV_AT_MARKER || options->format != SF_FORMAT_CSV || reader->nfields > 1 ||
		   (reader->warned & (1U << SF_FAULT_CSV_MARKER_WARNING)) != 0 ||
		   memmem(sf_input_next(reader->input), len, "\\.", 2) == NULL;
}

/* Has a window whose records all have the reader's nfields one that is nothing but delimiters? */
static bool
has_empty_row(const SfReader *reader)
{
	const SfSplit *split = &reader->window.split;
	uint32 shortest = (reader->nfields - 1) * reader->dialect.delimiter_len + 1;
	uint32 before = PG_UINT32_MAX;

	for (uint32 i = reader->nfields - 1; i < split->nseps; i += reader->nfields)
	{
		uint32 end = split->seps[i];

		if (unlikely(end - before <= shortest + 1) &&
			(end - before == shortest || reader->window.data[end - 1] == '\r'))
			return true;
		before = end;
	}
	return false;
}

/* Does every record of a window that has been split have the reader's nfields, and nothing odd? */
static bool
is_regular(const SfReader *reader)
{
	const SfWindow *window = &reader->window;
	const SfSplit *split = &window->split;
	uint32 nfields = reader->nfields;
	char differences = 0;

	if (split->any_odd || split->any_comment || window->invalid < split->end ||
		split->nseps != (uint64) split->nrecords * nfields)
		return false;
	if (nfields > 1)
		for (uint32 i = nfields - 1; i < split->nseps; i += nfields)
			differences =
				(char) (differences | (window->data[split->seps[i]] ^ reader->dialect.eol));
	return differences == 0 && !(sf_checks_empty_rows(reader) && has_empty_row(reader)) &&
		   !(sf_checks_open_quotes(reader) && window->nlines != split->nrecords);
}

/*
 * Is it enough to count the next records? A count cannot see empty rows or excuse a formula's
 * quotes. Spreadsheets leave their empty rows at the end, so the warning of them costs one split.
 */
static bool
may_count(const SfReader *reader, size_t len)
{
	const SfInput *input = reader->input;
	bool is_last =
		len == sf_input_len(input) && input->source->offset == input->source->status.st_size;

	return reader->counts_only && reader->kernel->count != NULL &&
		   !(reader->options->formula_text && reader->dialect.mark_stray_open) &&
		   !(is_last && sf_checks_empty_rows(reader));
}

/* Makes a window of rows from the first len bytes, and returns whether any record ends there. */
static bool
make_window(SfReader *reader, size_t len)
{
	bool possible = may_be_regular(reader, len);

	if (!(possible && may_count(reader, len) && sf_count_window(reader, len)) ||
		(sf_checks_open_quotes(reader) && reader->window.nlines != reader->window.split.nrecords))
	{
		sf_split_window(reader, len);
		reader->window.regular = possible && is_regular(reader);
	}
	return reader->window.split.nrecords > 0;
}

/*
 * Splits the first len bytes, and returns whether they make a regular window. This reports nothing,
 * so the caller may still drop the window, as it must if the result is false.
 */
bool
sf_try_regular_window(SfReader *reader, size_t len)
{
	return may_be_regular(reader, len) && make_window(reader, len) && reader->window.regular;
}

/* Raises the error for a csv record that the file ends in. As in COPY, bad bytes come first. */
static void
refuse_open_record(SfReader *reader)
{
	SfWindow *window = &reader->window;
	uint32 len = reader->whole;
	SfRecord record = {.span = {0, len - 1}, .eol = len - 1};
	SfFault fault;

	sf_split_window(reader, len);
	window->split.end = len;
	window->invalid = sf_next_invalid(reader, 0, len);

	/* A stray quote that only draws a warning must not hide the faults after it. */
	reader->dialect.mark_stray_open = reader->dialect.mark_stray_close;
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
	reader->window = (SfWindow){.data = sf_input_next(reader->input)};
	nlines = sf_count_line_ends(reader, 0, reader->whole);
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

	if (len == 0 && reader->whole <= most + 1 && reader->drained)
	{
		if (reader->options->unfinished_line == SF_UNFINISHED_SKIP)
		{
			leave_open_record(reader);
			return 0;
		}
		if (!sf_close_last_record(reader))
			refuse_open_record(reader);
		len = reader->whole;
	}
	if (len == 0 || len > most + 1 || (reader->overrun && reader->endless))
		sf_refuse_long_record(reader);
	return len;
}

/* Makes a window of the next records, or of just one. Returns false if there is none. */
static bool
find_window(SfReader *reader, bool one_record)
{
	size_t len;

	if (reader->overrun || (reader->whole == 0 && !sf_more_lines(reader)))
		return false;

	/* A long line is measured first: it must not be split if it is too long. */
	len = sf_lines_from(reader, 0, WINDOW_SIZE);
	if (!one_record && !reader->overrun && len <= WINDOW_SIZE && make_window(reader, len))
		return true;
	len = measure_record(reader);
	if (len == 0)
		return false;
	if (one_record)
		sf_split_window(reader, len);
	else
		make_window(reader, len);
	return true;
}

/* Under header 'names', would the window end the rows with a row of totals if the file ended? */
static bool
may_end_in_totals(const SfReader *reader)
{
	const SfOptions *options = reader->options;
	const SfWindow *window = &reader->window;

	/* A table with write_to holds what was inserted, and can have no option for a footer. */
	return options->header == SF_HEADER_NAMES && reader->format->delimited &&
		   options->write_to == NULL && !reader->seeks_footer &&
		   options->on_error != SF_ON_ERROR_IGNORE && window->split.end > 0 &&
		   window->split.end == sf_input_len(reader->input) &&
		   sf_ends_in_totals(reader, window->data, window->split.end);
}

/* Warns that it did, unless only a chunk has ended. Every sum over the table would be doubled. */
static void
warn_of_totals(SfReader *reader)
{
	const SfSource *source = reader->input->source;
	SfFault fault;

	if (!reader->drained && source->offset < source->status.st_size)
		return;
	sf_set_fault(&fault, SF_FAULT_FOOTER_WARNING,
				 "the last record looks like a row of totals, and is read as a row");
	fault.hint = "To leave it out, give its label in footer_labels, such as 'Total'.";
	sf_reader_report(reader, &fault);
}

/*
 * Moves on to the next rows, or to one record of a header. Returns false at the end of the file or
 * chunk.
 */
bool
sf_next_window(SfReader *reader, bool one_record)
{
	bool ends_in_totals;

	CHECK_FOR_INTERRUPTS();
	if (reader->finished)
		return false;
	ends_in_totals = may_end_in_totals(reader);
	sf_leave_window(reader);
	if (find_window(reader, one_record))
		return true;
	reader->finished = true;
	if (ends_in_totals)
		warn_of_totals(reader);
	if (!one_record)
		sf_lines_end(reader, 0, reader->line);
	return false;
}
