/*
 * entries.c
 *		Finding where a log's entries end, and making rows of them.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/log_layout.h"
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

/*
 * Does a line start an entry, be it a bad one? There must be no batch, since this uses its spans.
 */
static bool
starts_entry(const SfReader *reader, Line line)
{
	const SfLineBatch *batch = reader->state;
	int last;

	return !sf_holds_no_record(reader, line.text, line.end) &&
		   batch->start_entry(reader, line.text, line.end - line.text, batch->spans, &last) !=
			   SF_LOG_NO_START;
}

/* What a line is as a part of an entry. */
static inline SfLogPart
part_of(const SfReader *reader, Line line)
{
	if (sf_holds_no_record(reader, line.text, line.end))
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
whole_entries(const SfReader *reader, size_t len)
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
		if (is_new && !sf_holds_no_record(reader, entry.text, entry.end) &&
			!add_entry(reader, entry))
			return;
		batch->open_entries = open_after(batch->open_entries, first);
	}
}

/*
 * Takes entries under SF_ENTRIES_CONTINUED. To find where an entry ends, the lines after it are
 * split into the spans of the next row. So if all is well, no line is split twice.
 */
static void
take_continued(SfReader *reader)
{
	SfWindow *window = reader->window;
	SfLineBatch *batch = reader->state;
	uint32 nlines = window->split.nrecords;
	bool needs_joining =
		window->split.any_cr || reader->dialect.comment_len > 0 || batch->heading.lines != NIL;
	SfLogFit fit = SF_LOG_NO_START; /* of the entry's first line, if that has been split */
	int last = -1;

	while (window->next_record < nlines && sf_line_batch_has_room(reader))
	{
		int row = reader->nrows;
		SfFieldSpan *spans = sf_spans_of_row(batch, row);
		Line entry = window_line(window, window->next_record);
		const char *first_end = entry.end;
		SfLogFit next_fit = SF_LOG_NO_START;
		int next_last = -1;
		uint32 next = window->next_record + 1;

		if (fit != SF_LOG_FITS && sf_holds_no_record(reader, entry.text, entry.end))
		{
			window->next_record++;
			continue;
		}
		for (; next < nlines; next++)
		{
			Line line = window_line(window, next);

			if (sf_holds_no_record(reader, line.text, line.end))
				continue;
			next_fit = batch->start_entry(reader, line.text, line.end - line.text,
										  spans + batch->nspans, &next_last);
			if (next_fit != SF_LOG_NO_START)
				break;
			entry.end = line.end;
		}

		if (likely(fit == SF_LOG_FITS && find_invalid(reader, entry) == NULL &&
				   entry.end - entry.text <= reader->options->max_record_size))
		{
			if (entry.end > first_end && last >= 0)
				spans[last] = sf_make_span(spans[last].start, entry.end - entry.text,
										   spans[last].escaped || needs_joining);
			batch->text[row] = entry.text;
			batch->len[row] = entry.end - entry.text;
			batch->line[row] = reader->line + window->next_record;
			reader->nrows++;
		}
		else if (!add_entry(reader, entry))
			return;
		window->next_record = next;
		fit = reader->nrows > row ? next_fit : SF_LOG_NO_START;
		last = next_last;
	}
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
