/*
 * window.c
 *		Splits the buffer a window at a time, so that bytes and positions stay in the cache.
 */
#include "postgres.h"

#include "format/lines.h"
#include "format/utf8.h"
#include "format/window.h"

/* The number of line ends between two offsets of the window. */
uint32
sf_count_line_ends(const SfReader *reader, uint32 from, uint32 to)
{
	const char *p = reader->window->data + from;
	const char *end = reader->window->data + to;
	uint32 count = 0;

	for (; (p = memchr(p, reader->dialect.eol, end - p)) != NULL; p++)
		count++;
	return count;
}

/* The line of an offset in the window. It is cheap for offsets in rising order. */
int64
sf_line_at(SfReader *reader, uint32 offset)
{
	SfWindow *window = reader->window;

	if (offset < window->mark)
		window->mark = window->mark_lines = 0;
	window->mark_lines += sf_count_line_ends(reader, window->mark, offset);
	window->mark = offset;
	return reader->line + window->mark_lines;
}

/*
 * The offset of the first invalid byte from a character's start on, or end. In a server encoding
 * no part of a longer character is ASCII, so only the stretches with foreign bytes need verifying.
 * The verifier reads all that it is given even if the first byte is bad, so it gets short stretches
 * at first and longer ones as long as all is well.
 */
uint32
sf_next_invalid(const SfReader *reader, uint32 from, uint32 end)
{
	const uint64 *foreign = reader->window->split.foreign;
	uint32 most_words = 1;

	if (!reader->window->split.any_foreign)
		return end;
	while ((from = sf_next_bit(foreign, from, end)) < end)
	{
		uint32 word = from / 64;
		uint32 last_word = word + most_words;
		uint32 stop;

		while (word < last_word && (word + 1) * 64 < end && foreign[word + 1] != 0)
			word++;
		stop = Min(end, (word + 1) * 64 - (uint32) __builtin_clzll(foreign[word]));
		from += pg_encoding_verifymbstr(reader->input->verify_encoding, reader->window->data + from,
										(int) (stop - from));

		most_words = Min(most_words * 4, 65536);

		/* A stretch that was cut short may end within a character. */
		if (word == last_word && from + MAX_MULTIBYTE_CHAR_LEN > stop)
			continue;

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
	const SfWindow *window = reader->window;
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
	uint64 *bitmaps = (uint64 *) sf_scratch_reserve(&reader->lines->positions,
													3 * nwords * sizeof(uint64) +
														(1 + len + SF_SEPS_SLACK) * sizeof(uint32));
	uint32 *seps = (uint32 *) (bitmaps + 3 * nwords) + 1;

	/* The first record, like the others, starts one past the separator before it. */
	seps[-1] = PG_UINT32_MAX;
	*reader->window =
		(SfWindow){.data = sf_input_next(reader->input),
				   .unended = reader->lines->added_eol && len == sf_input_len(reader->input),
				   .split = {.seps = seps,
							 .foreign = bitmaps,
							 .coded = bitmaps + nwords,
							 .odd = bitmaps + 2 * nwords}};
}

/* The offset of a new window's first invalid byte, or its end. Only the server can say which. */
static uint32
first_invalid(SfReader *reader)
{
	const SfSplit *split = &reader->window->split;

	if (split->any_foreign && !split->any_comment && reader->input->verify_encoding == PG_UTF8 &&
		sf_is_valid_utf8(reader->window->data, split->end, split->foreign))
	{
		reader->counts.verified += split->end;
		return split->end;
	}
	return sf_next_invalid(reader, 0, split->end);
}

/* Notes what follows from a split or a count of len bytes. */
static void
finish_window(SfReader *reader, size_t len)
{
	SfWindow *window = reader->window;

	window->nlines = window->split.nlines - sf_count_line_ends(reader, window->split.end, len);
	window->invalid = first_invalid(reader);
	window->unended &= window->split.end == len;
}

/* Makes a window of the records that end within the first len bytes, which are whole lines. */
void
sf_split_window(SfReader *reader, size_t len)
{
	lay_out(reader, len);
	reader->lines->kernel->split(&reader->dialect, reader->window->data, len,
								 &reader->window->split);
	finish_window(reader, len);
}

/* Tries to make a regular window whose only positions are the ends before what may be filler. */
bool
sf_count_window(SfReader *reader, size_t len)
{
	SfWindow *window = reader->window;

	lay_out(reader, len);
	if (!reader->lines->kernel->count(
			&reader->dialect, window->data, len, reader->nfields,
			sf_may_have_filler(reader) ? &sf_delimited(reader)->filler.prefixes : NULL,
			&window->split))
		return false;
	finish_window(reader, len);
	window->regular = window->counted = window->invalid == window->split.end;
	return window->regular;
}

/* Gives up the window's bytes. */
void
sf_leave_window(SfReader *reader)
{
	sf_use_lines(reader, reader->window->split.end, reader->window->nlines);
	*reader->window = (SfWindow){0};
}
