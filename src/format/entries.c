/*
 * entries.c
 *		Finding where a log's entries end, and making rows of them.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "common/settings.h"
#include "core/log_heads.h"
#include "format/entries.h"
#include "format/lines.h"

/* A line without the form feeds before it and its line end. */
typedef struct Line
{
	const char *text;
	const char *end;
} Line;

/* The line from text to its last byte. */
static inline Line
make_line(const char *text, const char *eol)
{
	while (text < eol && unlikely(*text == '\f'))
		text++;
	while (eol > text && unlikely(eol[-1] == '\r'))
		eol--;
	return (Line){text, eol};
}

/* Returns the line at *p, and moves that past its line end, or to one past end if it has none. */
static Line
next_line(const SfReader *reader, const char **p, const char *end)
{
	const char *text = *p;
	const char *eol = memchr(text, reader->dialect.eol, end - text);

	eol = eol != NULL ? eol : end;
	*p = eol + 1;
	return make_line(text, eol);
}

/* A line of the window, by its number. */
static inline Line
window_line(const SfWindow *window, uint32 number)
{
	const uint32 *eol = window->split.seps + number;

	return make_line(window->data + (uint32) (eol[-1] + 1), window->data + *eol);
}

/* See sf_holds_no_record. */
static inline bool
holds_nothing(const SfReader *reader, Line line)
{
	return sf_holds_no_record(reader, line.text, line.end);
}

/* May a line be a comment, or part of a page's heading? */
static inline bool
has_asides(const SfReader *reader)
{
	return reader->dialect.comment_len > 0 || ((SfLineBatch *) reader->state)->heading.lines != NIL;
}

/* Does a line start an entry, be it a bad one? */
static bool
starts_entry(SfReader *reader, Line line)
{
	const SfLineBatch *batch = reader->state;
	SfFieldSpan *spare = sf_spans_of_row(batch, batch->capacity);
	int last;

	return !holds_nothing(reader, line) &&
		   batch->start_entry(reader, line.text, line.end - line.text, spare, &last) !=
			   SF_LOG_NO_START;
}

/* What a line is as a part of an entry. */
static inline SfLogPart
part_of(const SfReader *reader, Line line)
{
	if (holds_nothing(reader, line))
		return (SfLogPart){.is_last = true, .message = line.end};
	return sf_log_read_part(line.text, line.end);
}

/* The streams that have an open entry after a part. */
static inline uint8
open_after(uint8 open, SfLogPart part)
{
	return part.is_last ? open & ~part.stream : open | part.stream;
}

/* How many of the buffer's first len bytes are sure to be whole entries; perhaps none. */
static size_t
whole_entries(SfReader *reader, size_t len)
{
	const char *data = sf_input_next(reader->input);
	size_t whole = 0;
	uint8 open = 0;

	if (reader->lines->entries == SF_ENTRIES_IN_PARTS)
	{
		for (const char *p = data; p < data + len;)
		{
			open = open_after(open, part_of(reader, next_line(reader, &p, data + len)));
			whole = open == 0 ? (size_t) (p - data) : whole;
		}
		return whole;
	}
	for (const char *eol = data + len - 1, *before;
		 (before = memrchr(data, reader->dialect.eol, eol - data)) != NULL; eol = before)
		if (starts_entry(reader, make_line(before + 1, eol)))
			return before + 1 - data;
	return 0;
}

/*
 * The length of the first entry, with any that it overlaps; 0 if it is left for a later scan. Once
 * this has read past a chunk's end it must take all the lines that start within the chunk, since no
 * window follows. The file's last line can be such a one, if it has no line end.
 */
static size_t
measure_entry(SfReader *reader, size_t slack)
{
	size_t owned = reader->lines->overrun ? 0 : sf_input_len(reader->input);
	size_t len = 0;
	uint8 open = 0;

	while (len < reader->lines->whole || sf_more_lines(reader))
	{
		const char *data = sf_input_next(reader->input);
		const char *p = data + len;
		Line line = next_line(reader, &p, data + reader->lines->whole);

		CHECK_FOR_INTERRUPTS();
		if (reader->lines->overrun && reader->lines->endless)
			sf_refuse_long_record(reader);
		if (reader->lines->entries == SF_ENTRIES_CONTINUED && len > 0 &&
			!(reader->lines->overrun && len < owned) && starts_entry(reader, line))
			return len;
		len = p - data;

		/* The exact check is that of each row, which does not count the blank lines after it. */
		if (len > reader->options->max_record_size + slack)
			sf_refuse_long_record(reader);
		if (reader->lines->entries == SF_ENTRIES_IN_PARTS &&
			(open = open_after(open, part_of(reader, line))) == 0)
			return len;
	}
	if (reader->options->unfinished_line != SF_UNFINISHED_SKIP)
		return len;
	reader->left_unfinished = true;
	return 0;
}

/* The length of the next window, which is about wanted bytes or one entry; 0 if there is none. */
size_t
sf_measure_entries(SfReader *reader, size_t wanted)
{
	size_t len = sf_lines_from(reader, 0, wanted);

	((SfLineBatch *) reader->state)->open_entries = 0;
	len = !reader->lines->overrun && len <= wanted ? whole_entries(reader, len) : 0;
	return len > 0 ? len : measure_entry(reader, wanted);
}

/* The first invalid byte of an entry in the window, or NULL. */
static inline const char *
find_invalid(SfReader *reader, Line entry)
{
	SfWindow *window = reader->window;

	if (unlikely(window->data + window->invalid < entry.text))
		window->invalid = sf_next_invalid(reader, entry.text - window->data, window->split.end);
	return window->data + window->invalid < entry.end ? window->data + window->invalid : NULL;
}

/* Has the format's splitter judge the entry on the window's next line; see sf_add_line_record. */
static bool
add_entry(SfReader *reader, Line entry)
{
	return sf_add_line_record(reader, entry.text, entry.end - entry.text,
							  reader->line + reader->window->next_record,
							  find_invalid(reader, entry));
}

/* Takes entries under SF_ENTRIES_IN_PARTS. */
static void
take_parts(SfReader *reader)
{
	SfWindow *window = reader->window;
	SfLineBatch *batch = reader->state;

	for (; window->next_record < window->split.nrecords && sf_line_batch_has_room(reader);
		 window->next_record++)
	{
		Line entry = window_line(window, window->next_record);
		SfLogPart first = part_of(reader, entry);
		bool is_new = (batch->open_entries & first.stream) == 0;
		bool is_whole = first.is_last || !is_new;

		for (uint32 i = window->next_record + 1; !is_whole && i < window->split.nrecords; i++)
		{
			SfLogPart part = part_of(reader, window_line(window, i));

			if (part.stream != first.stream)
				continue;
			entry.end = window_line(window, i).end;
			is_whole = part.is_last;
		}
		if (is_new && !holds_nothing(reader, entry) && !add_entry(reader, entry))
			return;
		batch->open_entries = open_after(batch->open_entries, first);
	}
}

/*
 * Adds to a row a line of the window that starts no entry, and the indented ones after it if they
 * can start none. They continue the span last, unless that is -1. Returns the last line's number.
 */
static uint32
continue_row(const SfReader *reader, int row, int last, uint32 number)
{
	SfLineBatch *batch = reader->state;
	const SfWindow *window = reader->window;
	SfFieldSpan *span = sf_spans_of_row(batch, row) + Max(last, 0);
	uint32 filled;

	while (batch->indents_continue && number + 1 < window->split.nrecords &&
		   sf_is_pad(window->data[window->split.seps[number] + 1]))
		number++;
	for (filled = number; holds_nothing(reader, window_line(window, filled));)
		filled--;
	batch->len[row] = window_line(window, filled).end - batch->text[row];
	if (last >= 0)
		*span = sf_make_span(span->start, batch->len[row],
							 span->escaped || window->split.any_cr || has_asides(reader));
	return number;
}

/* Makes a row of each line from a number on while its head is known, and returns the next's. */
static __attribute__((noinline)) uint32
take_known_lines(SfReader *reader, uint32 first, int room)
{
	SfLineBatch *batch = reader->state;
	const SfLogHeads *heads = batch->heads;
	const char *data = reader->window->data;
	const uint32 *eols = reader->window->split.seps + first;
	const char *text = data + (uint32) (eols[-1] + 1);
	SfFieldSpan *spans = sf_spans_of_row(batch, reader->nrows);
	size_t nspans = batch->nspans;
	size_t row = reader->nrows;
	size_t most = Min(reader->window->split.nrecords - first, (uint32) room);
	int64 line = reader->line + first;
	size_t count = 0;

	for (; count < most; count++, spans += nspans)
	{
		const char *eol = data + eols[count];
		uint32 len = eol - text;

		while (len > 0 && unlikely(text[len - 1] == '\r'))
			len--;
		if (!sf_log_recall_head(heads, text, len, spans))
			break;
		batch->text[row + count] = text;
		batch->len[row + count] = len;
		batch->line[row + count] = line + (int64) count;
		text = eol + 1;
	}
	reader->nrows += (int) count;
	reader->counts.recalled += (int64) count;
	return first + (uint32) count;
}

/*
 * The shortcut for entries whose bytes and lengths are known to be good. Each line is split once,
 * into the spans of the next row. It stops at an entry that does not fit, or if the batch is full.
 */
static void
take_fitting_entries(SfReader *reader)
{
	SfLineBatch *batch = reader->state;
	SfWindow *window = reader->window;
	bool has_heads = batch->heads != NULL && !has_asides(reader);
	int capacity = Min(reader->max_rows, batch->capacity);
	int first_row = reader->nrows;
	int last = has_heads ? batch->heads->message_slot : -1;
	uint32 next = window->next_record;

	for (;; next++)
	{
		int row;
		int new_last;
		SfLogFit fit;
		Line line;

		if (has_heads)
			next = take_known_lines(reader, next, capacity - reader->nrows);
		if (next == window->split.nrecords)
			break;
		row = reader->nrows;
		line = window_line(window, next);
		if (holds_nothing(reader, line))
			continue;
		fit = batch->start_entry(reader, line.text, line.end - line.text,
								 sf_spans_of_row(batch, row), &new_last);
		if (fit == SF_LOG_NO_START && row > first_row)
		{
			next = continue_row(reader, row - 1, last, next);
			continue;
		}
		if (fit != SF_LOG_FITS || row == capacity)
			break;
		last = new_last;
		batch->text[row] = line.text;
		batch->len[row] = line.end - line.text;
		batch->line[reader->nrows++] = reader->line + next;
	}
	window->next_record = next;
}

/* Finds the end of the window's next entry, and takes it. Returns as add_entry does. */
static bool
take_entry(SfReader *reader)
{
	SfWindow *window = reader->window;
	Line entry = window_line(window, window->next_record);
	bool is_entry = !holds_nothing(reader, entry);
	uint32 next = window->next_record + 1;

	for (; is_entry && next < window->split.nrecords; next++)
	{
		Line line = window_line(window, next);

		if (starts_entry(reader, line))
			break;
		if (!holds_nothing(reader, line))
			entry.end = line.end;
	}
	if (is_entry && !add_entry(reader, entry))
		return false;
	window->next_record = next;
	return true;
}

/* Takes entries under SF_ENTRIES_CONTINUED. */
static void
take_continued(SfReader *reader)
{
	const SfWindow *window = reader->window;

	do
	{
		if (sf_enable_log_shortcuts && window->invalid == window->split.end &&
			window->split.end <= (uint32) reader->options->max_record_size)
			take_fitting_entries(reader);
	} while (window->next_record < window->split.nrecords && sf_line_batch_has_room(reader) &&
			 take_entry(reader));
}

/* SfFormat's next, for any log. */
bool
sf_next_entry_batch(SfReader *reader)
{
	if (reader->lines->entries == SF_ENTRIES_NONE)
		return sf_next_line_batch(reader);
	return sf_fill_line_batch(
		reader, reader->lines->entries == SF_ENTRIES_IN_PARTS ? take_parts : take_continued);
}

/* Finds the streams that have lines in a loaded chunk, and returns those that it leaves open. */
uint8
sf_summarize_entries(const SfReader *reader, size_t len, uint8 *streams)
{
	const char *p = sf_input_next(reader->input);
	const char *end = p + len;
	uint8 open = 0;

	if (reader->lines->entries == SF_ENTRIES_CONTINUED)
		return *streams = len > 0;
	while (p < end)
	{
		SfLogPart part = part_of(reader, next_line(reader, &p, end));

		*streams |= part.stream;
		open = open_after(open, part);
	}
	return open;
}

/* Drops the lines at a chunk's start that an earlier chunk owns, since it left entries open. */
void
sf_pass_open_entries(SfReader *reader, uint8 open)
{
	while (open != 0 && !reader->finished)
	{
		const char *data = sf_input_next(reader->input);
		const char *p = data;

		/* After the whole lines, the chunk may have the file's last, which has no line end. */
		Line line = next_line(reader, &p, data + sf_input_len(reader->input));

		if (reader->lines->entries == SF_ENTRIES_CONTINUED && starts_entry(reader, line))
			return;
		reader->finished = reader->lines->whole == 0;
		if (reader->lines->entries == SF_ENTRIES_IN_PARTS)
			open = open_after(open, part_of(reader, line));
		if (!reader->finished)
			sf_use_lines(reader, p - data, 1);
	}
}

/* The length of an entry's first line. */
uint32
sf_first_line_len(const SfReader *reader, const char *text, uint32 len)
{
	const char *p = text;

	return next_line(reader, &p, text + len).end - text;
}

/*
 * An SfFieldRewriter, whose argument is the reader, for a field that goes on in further lines. It
 * drops comments and the CR of a CRLF. Of an entry in parts it takes all, and writes the message.
 */
char *
sf_join_entry_lines(const void *argument, const char *text, const char *end, char *out)
{
	const SfReader *reader = argument;
	uint8 stream = 0;

	for (const char *p = text; p < end;)
	{
		const char *start = p;
		Line line = next_line(reader, &p, end);

		if (reader->lines->entries == SF_ENTRIES_IN_PARTS)
		{
			SfLogPart part = part_of(reader, line);

			stream = start == text ? part.stream : stream;
			start = part.stream == stream ? part.message : line.end;
		}
		else if (start > text)
		{
			if (sf_is_aside(reader, line.text, line.end))
				continue;
			*out++ = reader->dialect.eol;
		}
		memcpy(out, start, line.end - start);
		out += line.end - start;
	}
	return out;
}
