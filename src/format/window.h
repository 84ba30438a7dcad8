/*
 * window.h
 *		A stretch of the buffer that has been split into records and fields.
 */
#ifndef SF_FORMAT_WINDOW_H
#define SF_FORMAT_WINDOW_H

#include "core/grammar.h"
#include "format/reader.h"
#include "format/state.h"

/* Bytes of the window, by their offsets. */
typedef struct SfSpan
{
	uint32 start;
	uint32 end;
} SfSpan;

typedef struct SfRecord
{
	SfSpan span;  /* without its line end */
	uint32 first; /* the index in seps of its first field's end */
	uint32 nfields;
	uint32 eol; /* the offset of its last byte */
} SfRecord;

extern void sf_split_window(SfReader *reader, size_t len);
extern bool sf_count_window(SfReader *reader, size_t len);
extern void sf_leave_window(SfReader *reader);
extern uint32 sf_next_invalid(const SfReader *reader, uint32 from, uint32 end);
extern uint32 sf_count_line_ends(const SfReader *reader, uint32 from, uint32 to);
extern int64 sf_line_at(SfReader *reader, uint32 offset);
extern SfRecord sf_record_at(const SfReader *reader, uint32 first);

/* Are a column's fields trimmed in the open file? */
static inline bool
sf_trims_column(const SfReader *reader, int column)
{
	const SfValueOptions *options = &reader->options->columns[column].value;

	return options->trim_given ? options->trim : sf_delimited(reader)->implies_trim;
}

/* Can any record of the open file be filler? */
static inline bool
sf_may_have_filler(const SfReader *reader)
{
	return sf_delimited(reader)->filler.has_empty_rows || sf_delimited(reader)->filler.nnames > 0;
}

/* Drops the bytes at a span's end that pass a test, but for one that a backslash takes with it. */
SF_INLINE uint32
sf_strip_end(const SfReader *reader, SfSpan span, bool (*unwanted)(char))
{
	const char *data = reader->window->data;
	uint32 end = span.end;
	uint32 run = 0;

	while (end > span.start && unwanted(data[end - 1]))
		end--;
	if (sf_has_backslashes(&reader->dialect) && end < span.end)
		while (end - run > span.start && data[end - run - 1] == '\\')
			run++;
	return end + run % 2;
}

static inline bool
sf_is_cr(char c)
{
	return c == '\r';
}

/* Where a span that reaches a record's last byte ends, without the rest of its line end. */
static inline uint32
sf_strip_line_end(const SfReader *reader, SfSpan span)
{
	return reader->window->split.any_cr ? sf_strip_end(reader, span, sf_is_cr) : span.end;
}

/* A span without the spaces and tabs around it. */
static inline SfSpan
sf_trim(const SfReader *reader, SfSpan span)
{
	while (span.start < span.end && sf_is_pad(reader->window->data[span.start]))
		span.start++;
	span.end = sf_strip_end(reader, span, sf_is_pad);
	return span;
}

/* One field of a record, as it stands in the file. */
static inline SfSpan
sf_field_span(const SfReader *reader, const SfRecord *record, uint32 field)
{
	const uint32 *end = reader->window->split.seps + record->first + field;

	return (SfSpan){field == 0 ? record->span.start : end[-1] + reader->dialect.delimiter_len,
					Min(*end, record->span.end)};
}

/* Does a field hold quotes or backslashes? */
static inline bool
sf_field_is_coded(const SfReader *reader, const SfRecord *record, uint32 field)
{
	const SfSplit *split = &reader->window->split;

	return sf_bit(split->coded, split->seps[record->first + field]);
}

/* Are these bytes exactly this string? */
static inline bool
sf_spells(const char *text, size_t len, const char *string)
{
	return strlen(string) == len && memcmp(text, string, len) == 0;
}

/* Does a span hold exactly this string? */
static inline bool
sf_span_is(const SfReader *reader, SfSpan span, const char *string)
{
	return sf_spells(reader->window->data + span.start, span.end - span.start, string);
}

#endif
