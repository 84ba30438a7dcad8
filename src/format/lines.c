/*
 * lines.c
 *		Keeps whole physical lines in the buffer.
 *
 * It holds back the lines that skip, the footer options and unfinished_line drop. Reading more may
 * move the buffer, so everything here counts from its first unused byte.
 */
#include "postgres.h"

#include "format/lines.h"

/* A chunk's last record seldom runs far into the next chunk, so reads past the end start small. */
#define OVERRUN_STEP 4096

#define LONGEST_PROGRESS_BAR 65536

/* Raises the error for the record at the buffer's start, which is longer than max_record_size. */
void
sf_refuse_long_record(SfReader *reader)
{
	SfFault fault;

	sf_set_length_fault(&fault, reader);
	fault.line = reader->line;
	if (!reader->format->binary_fields)
		fault.record = sf_input_next(reader->input);
	fault.record_len = sf_input_len(reader->input);
	sf_reader_report(reader, &fault);
}

/* Reads more bytes, and returns false if there are none. */
static bool
fill(SfReader *reader)
{
	SfLines *lines = reader->lines;
	SfInput *input = reader->input;
	size_t len = sf_input_len(input);
	size_t most = reader->options->max_record_size +
				  (lines->footer_lines > 0 || lines->seeks_footer ? SF_MAX_FOOTER_SIZE : 0);

	/* What is held back may be searched again after each read, so reads grow with it. */
	size_t amount = Max((size_t) reader->chunk_size, len / 8);

	if (len - lines->whole > most)
		sf_refuse_long_record(reader);
	if (lines->overrun_limit >= 0 && !lines->drained)
	{
		if (len == 0)
			return false;
		if (!lines->overrun)
			lines->chunk_end = input->moved + input->end;
		lines->overrun = true;
		input->source->limit = lines->overrun_limit;
		amount = Min(amount, Max(len, OVERRUN_STEP));
	}
	lines->drained = lines->drained || sf_input_fill(input, amount) == 0;
	return !lines->drained;
}

/* How much of the buffer's first len bytes, which are whole lines, cannot turn out to be footer. */
static size_t
before_any_footer(const SfReader *reader, size_t len)
{
	const char *next = sf_input_next(reader->input);

	len = sf_footer_start(next, len, reader->lines->footer_lines, reader->dialect.eol);
	return reader->lines->seeks_footer ? sf_find_footer(reader, next, len).earliest : len;
}

/* Raises the error for a footer that starts with the buffer, and seems to consist of rows. */
static void
refuse_labelled_rows(SfReader *reader)
{
	SfFault fault;

	sf_set_fault(&fault, SF_FAULT_LABELLED_ROWS,
				 "footer_labels matches what looks like rows, from here to the end of the file");
	fault.hint = "Give footer_labels only labels that no row has, or set skip_footer in its place.";
	fault.line = reader->line;
	sf_reader_report(reader, &fault);
}

/* At the file's end, releases the lines that were held back but are not footer after all. */
static void
settle_footer(SfReader *reader)
{
	SfLines *lines = reader->lines;
	const char *next = sf_input_next(reader->input);
	const char *last = memrchr(next, reader->dialect.eol, sf_input_len(reader->input));
	size_t len = last != NULL ? (size_t) (last - next) + 1 : 0;
	size_t counted = sf_footer_start(next, len, lines->footer_lines, reader->dialect.eol);
	SfFooter footer = sf_find_footer(reader, next, counted);

	lines->whole = Max(lines->whole, footer.start);
	if (lines->whole == 0 &&
		(footer.drops_rows || (footer.may_drop_rows && reader->line == lines->first_row_line)))
		refuse_labelled_rows(reader);
	if (lines->whole == 0 && counted == 0 && len > 0)
		sf_check_skipped_footer(reader, next, len, reader->line);
}

/*
 * Takes off the Ctrl-Z bytes with which DOS ended a file, unless their line is to be left unread.
 */
static void
drop_control_z(SfReader *reader)
{
	SfInput *input = reader->input;
	size_t len = sf_input_len(input);

	while (len > 0 && sf_input_next(input)[len - 1] == '\x1a')
		len--;
	if (len > 0 && sf_input_next(input)[len - 1] != reader->dialect.eol &&
		reader->options->unfinished_line == SF_UNFINISHED_SKIP)
		return;
	input->end = input->start + len;
	reader->lines->searched = Min(reader->lines->searched, len);
}

/* Gives a last line the line end that it lacks, unless unfinished_line leaves it out. */
static bool
add_last_eol(SfReader *reader)
{
	SfInput *input = reader->input;

	if (reader->options->ignore_control_z)
		drop_control_z(reader);
	if (sf_input_len(input) == 0 || input->data[input->end - 1] == reader->dialect.eol)
		return false;
	if (reader->options->unfinished_line == SF_UNFINISHED_SKIP)
	{
		reader->left_unfinished = true;
		return false;
	}
	input->data[input->end++] = reader->dialect.eol;
	reader->lines->added_eol = true;
	return true;
}

/* Makes reader->lines->whole larger, and returns false if the data has no more lines. */
bool
sf_more_lines(SfReader *reader)
{
	SfLines *lines = reader->lines;
	SfInput *input = reader->input;
	size_t before = lines->whole;

	do
	{
		const char *next = sf_input_next(input);
		const char *last = memrchr(next + lines->searched, reader->dialect.eol,
								   sf_input_len(input) - lines->searched);
		size_t whole = last != NULL ? before_any_footer(reader, last - next + 1) : 0;

		lines->searched = sf_input_len(input);
		if (whole > before)
		{
			lines->whole = whole;
			return true;
		}
	} while (fill(reader) || add_last_eol(reader));

	if (lines->seeks_footer)
		settle_footer(reader);
	return lines->whole > before;
}

/* The end of about wanted bytes of whole lines that start at from; at least one line. */
size_t
sf_lines_from(const SfReader *reader, size_t from, size_t wanted)
{
	const char *next = sf_input_next(reader->input);
	const char *last;

	if (reader->lines->whole - from <= wanted)
		return reader->lines->whole;
	last = memrchr(next + from, reader->dialect.eol, wanted);
	if (last == NULL)
		last =
			memchr(next + from + wanted, reader->dialect.eol, reader->lines->whole - from - wanted);
	return last - next + 1;
}

/* Gives up the first lines of the buffer. */
void
sf_use_lines(SfReader *reader, size_t len, int64 nlines)
{
	reader->input->start += len;
	reader->lines->whole -= len;
	reader->lines->searched -= len;
	reader->line += nlines;
}

/* The length of the next physical line with its end, or 0 if there is none. */
size_t
sf_peek_line(SfReader *reader)
{
	size_t len =
		reader->lines->whole > 0 || sf_more_lines(reader) ? sf_lines_from(reader, 0, 0) : 0;

	if (len > (size_t) reader->options->max_record_size + 1)
		sf_refuse_long_record(reader);
	return len;
}

/* The length of the next record; 0 if it does not end within about bound bytes, or at all. */
size_t
sf_find_record(SfReader *reader, size_t bound)
{
	size_t seen = 0;

	while (seen <= bound && (seen < reader->lines->whole || sf_more_lines(reader)))
	{
		size_t from = sf_lines_stand_alone(&reader->dialect) ? seen : 0;
		SfLineSummary summarize;

		seen = sf_lines_from(reader, seen, seen);
		summarize = reader->lines->kernel->summarize(
			&reader->dialect, sf_input_next(reader->input) + from, seen - from, from > 0);
		if (summarize.first_end > 0)
			return from + summarize.first_end;
	}
	return 0;
}

/*
 * Ends a last record of text whose final line end is escaped. If that is one we added, the file
 * ended in a backslash, which COPY drops. Returns false for csv, where a quote is open.
 */
bool
sf_close_last_record(SfReader *reader)
{
	SfLines *lines = reader->lines;
	SfInput *input = reader->input;

	if (!reader->dialect.backslashes)
		return false;
	if (lines->added_eol && lines->whole == sf_input_len(input))
		lines->whole--;
	else
		lines->whole++;
	input->end = input->start + lines->whole;
	input->data[input->end - 1] = reader->dialect.eol;
	lines->searched = lines->whole;
	lines->added_eol = true;
	return true;
}

/* The byte at an offset, or -1 past the file's end. */
static int
byte_at(SfReader *reader, size_t offset)
{
	while (offset >= sf_input_len(reader->input))
		if (!fill(reader))
			return -1;
	return (unsigned char) sf_input_next(reader->input)[offset];
}

/* Is the line break at offset hidden, given that the one just before from was? */
static bool
is_hidden_break(const SfReader *reader, size_t from, size_t offset)
{
	const char *next = sf_input_next(reader->input);
	SfDialect dialect = reader->dialect;

	dialect.eol = next[offset];
	return reader->lines->kernel->summarize(&dialect, next + from, offset + 1 - from, from > 0)
		.inside;
}

/* The first line end settles the file's. Quotes mean nothing in a line that may be dropped. */
static char
find_eol(SfReader *reader)
{
	const SfDialect *dialect = &reader->dialect;
	bool physical = reader->options->skip > 0 || reader->options->header == SF_HEADER_NAMES;
	size_t from = 0;
	size_t offset = 0;
	int c;

	/* MySQL writes a CR within a value as it is. */
	if (dialect->escapes_anywhere)
		return '\n';
	for (; (c = byte_at(reader, offset)) >= 0; offset++)
	{
		if (c != '\r' && c != '\n')
			continue;
		if (physical || !is_hidden_break(reader, from, offset))
			break;

		/* A line break may be the escape, and the summary must not start within its pair. */
		if (dialect->quoting && c == dialect->escape &&
			(byte_at(reader, offset + 1) == c ||
			 byte_at(reader, offset + 1) == (unsigned char) dialect->quote))
			offset++;
		from = offset + 1;
	}
	if (c != '\r')
		return '\n';
	while (c == '\r')
		c = byte_at(reader, ++offset);

	/* In a file that is still being written, the LF may be yet to come. */
	if (c < 0 && reader->options->unfinished_line == SF_UNFINISHED_SKIP)
		return '\n';

	/* A log's first line may have a progress bar, which CRs redraw. Lines then follow an LF. */
	while (dialect->delimiter[0] == '\n' && c >= 0 && c != '\n' && offset < LONGEST_PROGRESS_BAR)
		if ((c = byte_at(reader, ++offset)) == '\n' && byte_at(reader, offset + 1) < 0)
			return '\r';
	return c == '\n' ? '\n' : '\r';
}

/* Starts afresh on whatever the input's buffer holds. */
void
sf_lines_restart(SfReader *reader)
{
	SfLines *lines = reader->lines;

	*reader->window = (SfWindow){0};
	lines->whole = lines->searched = 0;
	lines->footer_lines = 0;
	lines->seeks_footer = false;
	reader->finished = lines->drained = lines->added_eol = false;
	lines->overrun = lines->endless = false;
	lines->overrun_limit = -1;
}

/* Starts on a file: settles its line end, and drops the lines of skip into a heading, or NULL. */
void
sf_lines_begin(SfReader *reader, SfPageHeading *heading)
{
	sf_lines_restart(reader);
	reader->lines->footer_lines = reader->options->skip_footer;
	reader->dialect.eol = find_eol(reader);
	for (int64 i = 0; i < reader->options->skip && !reader->finished; i++)
	{
		size_t len = sf_peek_line(reader);

		reader->finished = len == 0;
		if (heading != NULL)
			sf_add_heading_line(heading, sf_input_next(reader->input), len);
		sf_use_lines(reader, len, len > 0);
	}
}

/*
 * Moves from the header to the rows, or to reader->start unless the format must read every line.
 * The window must have been left, and reader->nfields must be final, since a footer is told from
 * records by it.
 */
void
sf_lines_begin_rows(SfReader *reader)
{
	SfLines *lines = reader->lines;
	const SfOptions *options = reader->options;

	/* A file that ends within its header must be read from its start again. */
	if (reader->finished)
	{
		reader->end.offset = reader->input->member == NULL ? 0 : -1;
		return;
	}
	lines->first_row_line = reader->line;
	if (reader->input->member != NULL && !reader->sequential)
	{
		/* A member of a zip cannot be entered in the middle. */
		for (size_t len; reader->line < reader->start.line && (len = sf_peek_line(reader)) > 0;)
			sf_use_lines(reader, len, 1);
	}
	else if (reader->start.offset > 0 && reader->start.line >= reader->line && !reader->sequential)
	{
		sf_input_resume(reader->input, reader->start.offset);
		sf_lines_restart(reader);
		lines->footer_lines = options->skip_footer;
		reader->line = reader->start.line;
	}
	lines->seeks_footer =
		options->skip_footer > 0 || options->footer_notes || options->footer_labels != NIL;
	if (lines->seeks_footer)
		lines->whole = lines->searched = 0;
}

/* Notes that the rows have ended at an offset among the unused bytes, where a line starts. */
void
sf_lines_end(SfReader *reader, size_t offset, int64 line)
{
	SfInput *input = reader->input;
	SfPosition from = reader->start.offset > 0 ? reader->start : (SfPosition){0, 1};

	reader->finished = true;
	if (!reader->tracks_end)
		return;
	reader->end.line = line;
	if (offset == sf_input_len(input) && reader->lines->drained)
		reader->end.offset = sf_input_bytes_read(input);
	else if (!sf_input_is_transcoded(input))
		reader->end.offset = sf_input_bytes_read(input) - (int64) (sf_input_len(input) - offset) +
							 reader->lines->added_eol;
	else
		reader->end.offset =
			sf_input_find_line(input, from.offset, line - from.line, reader->dialect.eol);
	if (input->member != NULL)
		reader->end.offset = -1;
}
