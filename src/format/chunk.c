/*
 * chunk.c
 *		Reading one part of a file, so that several processes can share it.
 *
 * Lines are found in the file's own bytes. That is safe in every encoding that the server knows:
 * none has an LF within a longer character.
 */
#include "postgres.h"

#include "core/grammar.h"
#include "format/chunk.h"
#include "format/entries.h"
#include "format/lines.h"
#include "format/records.h"

/* Reads that look for a line end start small, and grow. */
#define FIRST_READ_SIZE 512
#define LARGEST_READ_SIZE 32768

/* A larger chunk is not split in one piece, because its positions would not stay in the cache. */
#define LARGEST_SPLIT_CHUNK (512 * 1024)

/* After a split that was of no use, this many chunks are summarized without trying one. */
#define CHUNKS_AFTER_WASTED_SPLIT 7

/* The offset after the count-th LF from an offset on; or limit, or the file's end. */
static int64
after_lines(SfSource *source, int64 offset, int64 count, int64 limit)
{
	char buffer[LARGEST_READ_SIZE];

	for (int64 size = FIRST_READ_SIZE; count > 0 && offset < limit;
		 size = Min(size * 4, LARGEST_READ_SIZE))
	{
		size_t got = sf_source_read_at(source, offset, buffer, Min(size, limit - offset));

		if (got == 0)
			break;
		for (const char *p = buffer; (p = memchr(p, '\n', buffer + got - p)) != NULL; p++)
			if (--count == 0)
				return offset + (p - buffer) + 1;
		offset += (int64) got;
	}
	return offset;
}

/* Reads the bytes from one offset to another into the work area, less an unfinished last line. */
static char *
read_tail(SfReader *reader, int64 from, int64 end, size_t *len)
{
	char *tail = sf_scratch_reserve(&reader->work, end - from);
	size_t got = 1;

	for (*len = 0; got > 0 && from + (int64) *len < end; *len += got)
		got = sf_source_read_at(reader->input->source, from + (int64) *len, tail + *len,
								end - from - *len);
	if (reader->options->unfinished_line == SF_UNFINISHED_SKIP)
		while (*len > 0 && tail[*len - 1] != '\n')
			(*len)--;
	return tail;
}

/* Might transcoding change what the footer options make of these bytes? */
static bool
needs_transcoding(const SfReader *reader, const char *data, size_t len)
{
	const SfOptions *options = reader->options;
	bool by_content = options->footer_notes || options->footer_labels != NIL;

	for (size_t i = 0; i < len && reader->input->transcoder != NULL; i++)
		if (data[i] == '\0' || (by_content && IS_HIGHBIT_SET(data[i])))
			return true;
	return false;
}

/* Where the footer starts in a range of the file; -1 if only a serial scan can tell. */
static int64
find_footer(SfReader *reader, int64 start, int64 end)
{
	for (int64 size = FIRST_READ_SIZE; size <= 2 * SF_MAX_FOOTER_SIZE; size *= 2)
	{
		int64 from = Max(start, end - size);
		size_t len;
		char *tail = read_tail(reader, from, end, &len);
		size_t counted = sf_footer_start(tail, len, reader->options->skip_footer, '\n');
		SfFooter footer = sf_find_footer(reader, tail, counted);

		/* The search must have stopped at a line that was read whole. */
		size_t stop = sf_footer_start(tail, footer.earliest, 1, '\n');

		if (footer.drops_rows || needs_transcoding(reader, tail + stop, len - stop))
			return -1;
		if (stop == 0 && from > start)
			continue;
		if (counted < len)
			sf_check_skipped_footer(reader, tail + counted, len - counted, 0);
		return from + (int64) footer.start;
	}
	return -1;
}

/* Finds the rows of a file that has just been opened. Returns false if it cannot be cut. */
bool
sf_find_extent(SfReader *reader, SfExtent *extent, SfSeam *first)
{
	SfInput *input = reader->input;
	int64 size = input->source->file.size;

	if (!input->seekable || reader->finished || reader->tracks_end || reader->start.offset > 0 ||
		!sf_reader_can_be_cut(reader))
		return false;

	*first = (SfSeam){.line = reader->line};
	extent->start = after_lines(input->source, input->bom_len, reader->line - 1, size);
	extent->end = size;
	extent->limit = SF_NO_LIMIT;
	if ((reader->lines->footer_lines > 0 || reader->lines->seeks_footer) && extent->start < size)
		extent->end = extent->limit = find_footer(reader, extent->start, size);
	return extent->start < extent->end;
}

/* Does the number of quotes alone decide what is quoted? Then one summary gives the other. */
static bool
is_parity(const SfDialect *dialect)
{
	return dialect->quoting && dialect->escape == dialect->quote &&
		   sf_quotes_open_anywhere(dialect) && dialect->comment_len == 0;
}

/* Summarizes the chunk's lines for one start. */
static SfLineSummary
summarize(const SfReader *reader, const SfChunk *chunk, bool inside)
{
	if (chunk->len == 0)
		return (SfLineSummary){.inside = inside};
	return reader->lines->kernel->summarize(&reader->dialect, sf_input_next(reader->input),
											chunk->len, inside);
}

/*
 * Summarizes the chunk for a start within a record, from its other summary where that can be done.
 */
static SfLineSummary
summarize_from_inside(const SfReader *reader, const SfChunk *chunk)
{
	SfLineSummary summary = {.nlines = chunk->from_outside.nlines};

	if (is_parity(&reader->dialect))
		summary.inside = !chunk->from_outside.inside;
	else if (sf_can_read_backwards(&reader->dialect))
		summary.inside =
			sf_ends_in_quotes(&reader->dialect, sf_input_next(reader->input), chunk->len, true);
	else
		summary = summarize(reader, chunk, true);
	return summary;
}

/* Gives up a split of the chunk. What spoiled it is likely to occur in the next chunks too. */
static void
drop_split(SfReader *reader)
{
	*reader->window = (SfWindow){0};
	reader->lines->unsplit_chunks = CHUNKS_AFTER_WASTED_SPLIT;
}

/*
 * Tries to make one regular window of the chunk, as if it began at a record's start. Most chunks
 * do, and their bytes are then passed over only once, since the split tells all that a summary
 * would. A regular window has no end marker, but the open record after it might, unless it is csv.
 */
static bool
split_chunk(SfReader *reader, SfChunk *chunk)
{
	const SfSplit *split = &reader->window->split;

	if (!reader->format->delimited || chunk->len == 0 || chunk->len > LARGEST_SPLIT_CHUNK)
		return false;
	if (reader->lines->unsplit_chunks > 0)
	{
		reader->lines->unsplit_chunks--;
		return false;
	}
	if (!sf_try_regular_window(reader, chunk->len) ||
		(split->end < chunk->len && !reader->dialect.quoting))
	{
		drop_split(reader);
		return false;
	}
	chunk->from_outside =
		(SfLineSummary){.nlines = split->nlines, .inside = split->end < chunk->len};
	return true;
}

/*
 * Summarizes the chunk for both start states, if both are likely and the second can take a pass of
 * its own. Doing it now keeps the work out of sf_seam_after, for which the next chunk has to wait.
 */
void
sf_summarize_chunk(SfReader *reader, SfChunk *chunk)
{
	chunk->is_split = split_chunk(reader, chunk);
	if (!chunk->is_split)
		chunk->from_outside = summarize(reader, chunk, false);
	if (reader->lines->entries != SF_ENTRIES_NONE)
		chunk->open_entries = sf_summarize_entries(reader, chunk->len, &chunk->streams);
	chunk->has_from_inside =
		reader->dialect.quoting && !chunk->is_split && !sf_can_read_backwards(&reader->dialect);
	if (chunk->has_from_inside)
		chunk->from_inside = summarize_from_inside(reader, chunk);
}

/* Reads the lines that start from start up to end. It reports no fault. */
SfChunk
sf_load_chunk(SfReader *reader, const SfExtent *extent, int64 start, int64 end)
{
	SfInput *input = reader->input;
	int64 reach = end + ((int64) reader->options->max_record_size + 1) * MAX_MULTIBYTE_CHAR_LEN;
	int64 stop = end;
	SfChunk chunk = {0};
	const char *last;

	if (start > extent->start)
		start = after_lines(input->source, start - 1, 1, end);
	if (start < end)
		stop = after_lines(input->source, end - 1, 1, Min(reach, extent->limit));
	chunk.endless = stop == reach;

	sf_input_seek(input, start, chunk.endless ? end : stop);
	sf_lines_restart(reader);
	reader->lines->overrun_limit = extent->limit;
	for (size_t amount = input->source->limit - start; amount > 0 && sf_input_fill(input, amount);)
		amount = Max(input->source->limit - input->source->offset, FIRST_READ_SIZE);

	last = memrchr(sf_input_next(input), '\n', sf_input_len(input));
	chunk.len = last != NULL ? (size_t) (last - sf_input_next(input)) + 1 : 0;
	return chunk;
}

/* The seam after a loaded chunk. */
SfSeam
sf_seam_after(const SfReader *reader, const SfChunk *chunk, SfSeam before)
{
	SfLineSummary found = chunk->from_outside;

	if (before.inside)
		found = chunk->has_from_inside ? chunk->from_inside : summarize_from_inside(reader, chunk);
	return (SfSeam){.line = before.line + (int64) found.nlines,
					.inside = found.inside,
					.open_entries = (before.open_entries & ~chunk->streams) | chunk->open_entries,
					.stopped = before.stopped || found.marker || chunk->endless};
}

/* Sets the reader on the first record that starts in a loaded chunk. */
void
sf_enter_chunk(SfReader *reader, SfChunk *chunk, SfSeam before)
{
	if (chunk->is_split && (before.inside || before.stopped))
	{
		drop_split(reader);
		chunk->is_split = false;
	}
	reader->line = before.line;
	reader->lines->whole = reader->lines->searched = chunk->len;
	reader->finished = before.stopped;
	reader->lines->endless = chunk->endless;
	if (reader->lines->entries != SF_ENTRIES_NONE)
		sf_pass_open_entries(reader, before.open_entries);

	for (bool inside = before.inside; inside && !reader->finished;)
	{
		size_t len = sf_lines_from(reader, 0, 0);

		reader->finished = len == 0;
		if (len > 0)
		{
			inside = summarize(reader, &(SfChunk){.len = len}, true).inside;
			sf_use_lines(reader, len, 1);
		}
	}
}
