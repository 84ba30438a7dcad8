/*
 * window.c
 *		Splits the buffer a window at a time, so that bytes and positions stay in the cache.
 *
 * Most windows are regular: the totals of the split and one byte of each record prove that all
 * their records are rows. The records of any other window are inspected one by one.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "common/compat.h"
#include "format/delimited.h"

#define WINDOW_SIZE 32768

/* The number of line ends between two offsets of the window. */
static uint32
count_lines(const SfReader *reader, uint32 from, uint32 to)
{
	const char *p = reader->window.data + from;
	const char *end = reader->window.data + to;
	uint32 count = 0;

	for (; (p = memchr(p, reader->dialect.eol, end - p)) != NULL; p++)
		count++;
	return count;
}

/* The line of an offset in the window. It is cheap for offsets in rising order. */
int64
sf_line_at(SfReader *reader, uint32 offset)
{
	SfWindow *window = &reader->window;

	if (offset < window->mark)
		window->mark = window->mark_lines = 0;
	window->mark_lines += count_lines(reader, window->mark, offset);
	window->mark = offset;
	return reader->line + window->mark_lines;
}

/*
 * The offset of the first invalid byte from a character's start on, or end. In a server encoding
 * no part of a longer character is ASCII, so only the stretches with foreign bytes need verifying.
 */
uint32
sf_next_invalid(const SfReader *reader, uint32 from, uint32 end)
{
	const uint64 *foreign = reader->window.split.foreign;

	if (!reader->window.split.any_foreign)
		return end;
	while ((from = sf_next_bit(foreign, from, end)) < end)
	{
		uint32 word = from / 64;
		uint32 stop;

		while ((word + 1) * 64 < end && foreign[word + 1] != 0)
			word++;
		stop = Min(end, (word + 1) * 64 - (uint32) __builtin_clzll(foreign[word]));
		from += pg_encoding_verifymbstr(reader->input->verify_encoding, reader->window.data + from,
										(int) (stop - from));

		/* The bytes of a comment are not marked, and do not count. */
		if (from < stop && sf_bit(foreign, from))
			return from;
	}
	return end;
}

/* The record whose first field ends at seps[first]. */
SfRecord
sf_record_at(const SfReader *reader, uint32 first)
{
	const SfWindow *window = &reader->window;
	const uint32 *ends = window->split.seps + first;
	SfRecord record = {.first = first, .span.start = ends[-1] + 1};

	while (window->data[ends[record.nfields++]] != reader->dialect.eol)
		;
	record.eol = ends[record.nfields - 1];
	record.span.end = sf_strip_line_end(reader, (SfSpan){record.span.start, record.eol});
	return record;
}

/* Begins a window on the first len bytes. Pages that a split does not write are never touched. */
static void
lay_out(SfReader *reader, size_t len)
{
	size_t nwords = (len + 63) / 64;
	uint64 *bitmaps = (uint64 *) sf_scratch_reserve(&reader->positions,
													3 * nwords * sizeof(uint64) +
														(1 + len + SF_SEPS_SLACK) * sizeof(uint32));
	uint32 *seps = (uint32 *) (bitmaps + 3 * nwords) + 1;

	/* The first record, like the others, starts one past the separator before it. */
	seps[-1] = PG_UINT32_MAX;
	reader->window = (SfWindow){.data = sf_input_next(reader->input),
								.unended = reader->added_eol && len == sf_input_len(reader->input),
								.split = {.seps = seps,
										  .foreign = bitmaps,
										  .coded = bitmaps + nwords,
										  .odd = bitmaps + 2 * nwords}};
}

/* Notes what follows from a split or a count of len bytes. */
static void
finish_window(SfReader *reader, size_t len)
{
	SfWindow *window = &reader->window;

	window->nlines = window->split.nlines - count_lines(reader, window->split.end, len);
	window->invalid = sf_next_invalid(reader, 0, window->split.end);
	window->unended &= window->split.end == len;
}

/* Makes a window of the records that end within the first len bytes, which are whole lines. */
void
sf_split_window(SfReader *reader, size_t len)
{
	lay_out(reader, len);
	reader->kernel->split(&reader->dialect, reader->window.data, len, &reader->window.split);
	finish_window(reader, len);
}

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
	return differences == 0;
}

/* Tries to make a regular window without writing out positions. */
static bool
count_window(SfReader *reader, size_t len)
{
	SfWindow *window = &reader->window;

	lay_out(reader, len);
	if (!reader->kernel->count(&reader->dialect, window->data, len, reader->nfields,
							   &window->split))
		return false;
	finish_window(reader, len);
	window->regular = window->counted = window->invalid == window->split.end;
	return window->regular;
}

/* Makes a window of rows from the first len bytes, and returns whether any record ends there. */
static bool
make_window(SfReader *reader, size_t len)
{
	bool hopeful = may_be_regular(reader, len);

	if (!(hopeful && reader->counts_only && reader->kernel->count && count_window(reader, len)))
	{
		sf_split_window(reader, len);
		reader->window.regular = hopeful && is_regular(reader);
	}
	return reader->window.split.nrecords > 0;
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

	sf_set_fault(&fault, SF_FAULT_UNTERMINATED_QUOTE, "unterminated CSV quoted field");
	sf_report_record(reader, &record, &fault);
}

/* The length of the next record, which has begun. It is an error if that has no end in reach. */
static size_t
measure_record(SfReader *reader)
{
	size_t most = reader->options->max_record_size;
	size_t len = sf_find_record(reader, most);

	if (len == 0 && reader->whole <= most + 1 && reader->drained)
	{
		if (!sf_close_last_record(reader))
			refuse_open_record(reader);
		len = reader->whole;
	}
	if (len == 0 || len > most + 1 || (reader->overrun && reader->endless))
		sf_refuse_long_record(reader);
	return len;
}

/* Gives up the window's bytes. */
void
sf_leave_window(SfReader *reader)
{
	sf_use_lines(reader, reader->window.split.end, reader->window.nlines);
	reader->window = (SfWindow){0};
}

/* Moves on to the next records, or to just one. Returns false at the end of the file or chunk. */
bool
sf_next_window(SfReader *reader, bool one_record)
{
	size_t len;

	CHECK_FOR_INTERRUPTS();
	if (reader->finished)
		return false;
	sf_leave_window(reader);
	reader->finished = reader->overrun || (reader->whole == 0 && !sf_more_lines(reader));
	if (reader->finished)
		return false;

	/* A long line is measured first: it must not be split if it is too long. */
	len = sf_lines_from(reader, 0, WINDOW_SIZE);
	if (!one_record && !reader->overrun && len <= WINDOW_SIZE && make_window(reader, len))
		return true;
	len = measure_record(reader);
	if (one_record)
		sf_split_window(reader, len);
	else
		make_window(reader, len);
	return true;
}
