/*
 * delimited.h
 *		What the parts of the csv and text formats ask of each other.
 */
#ifndef SF_FORMAT_DELIMITED_H
#define SF_FORMAT_DELIMITED_H

#include "format/reader.h"

/* Lines that are held back as a possible footer may take this much beside a record. */
#define SF_MAX_FOOTER_SIZE (INT64CONST(16) * 1024 * 1024)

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

typedef enum SfVerdict
{
	SF_RECORD_GOOD,
	SF_RECORD_DROPPED,
	SF_RECORD_ENDS_DATA,
	SF_RECORD_FAULTY
} SfVerdict;

/* lines.c */
extern void sf_lines_begin(SfReader *reader);
extern void sf_lines_restart(SfReader *reader);
extern bool sf_more_lines(SfReader *reader);
extern size_t sf_lines_from(const SfReader *reader, size_t from, size_t wanted);
extern void sf_use_lines(SfReader *reader, size_t len, int64 nlines);
extern size_t sf_peek_line(SfReader *reader);
extern size_t sf_find_record(SfReader *reader, size_t bound);
extern bool sf_close_last_record(SfReader *reader);
extern size_t sf_footer_start(const char *data, size_t len, int64 nlines, char eol);
extern bool sf_is_blank(const char *p, const char *end);
extern void sf_refuse_long_record(SfReader *reader);

/* window.c */
extern bool sf_next_window(SfReader *reader, bool one_record);
extern void sf_split_window(SfReader *reader, size_t len);
extern void sf_leave_window(SfReader *reader);
extern uint32 sf_next_invalid(const SfReader *reader, uint32 from, uint32 end);
extern int64 sf_line_at(SfReader *reader, uint32 offset);
extern SfRecord sf_record_at(const SfReader *reader, uint32 first);

/* inspect.c */
extern SfVerdict sf_inspect_bytes(SfReader *reader, const SfRecord *record, SfFault *fault);
extern SfVerdict sf_inspect_row(SfReader *reader, SfRecord *record, SfFault *fault);
extern bool sf_is_blank_record(const SfReader *reader, const SfRecord *record);
extern void sf_report_record(SfReader *reader, const SfRecord *record, SfFault *fault);

/* header.c */
extern void sf_read_header(SfReader *reader);

/* extract.c */
extern void sf_extract_delimited(SfReader *reader, int column, SfSelection selection,
								 const SfFields *fields, SfScratch *decoded);

/* Can a line be read knowing only whether a record is open? Not if a line end escapes. */
static inline bool
sf_lines_stand_alone(const SfDialect *dialect)
{
	return !dialect->quoting || dialect->escape != dialect->eol;
}

/* Drops the bytes at a span's end that pass a test, but for one that a backslash takes with it. */
SF_INLINE uint32
sf_strip_end(const SfReader *reader, SfSpan span, bool (*unwanted)(char))
{
	const char *data = reader->window.data;
	uint32 end = span.end;
	uint32 run = 0;

	while (end > span.start && unwanted(data[end - 1]))
		end--;
	if (reader->dialect.backslashes && end < span.end)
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
	return reader->window.split.any_cr ? sf_strip_end(reader, span, sf_is_cr) : span.end;
}

/* A span without the spaces and tabs around it. */
static inline SfSpan
sf_trim(const SfReader *reader, SfSpan span)
{
	while (span.start < span.end && sf_is_pad(reader->window.data[span.start]))
		span.start++;
	span.end = sf_strip_end(reader, span, sf_is_pad);
	return span;
}

/* One field of a record, as it stands in the file. */
static inline SfSpan
sf_field_span(const SfReader *reader, const SfRecord *record, uint32 field)
{
	const uint32 *end = reader->window.split.seps + record->first + field;

	return (SfSpan){field == 0 ? record->span.start : end[-1] + reader->dialect.delimiter_len,
					Min(*end, record->span.end)};
}

/* Does a field hold quotes or backslashes? */
static inline bool
sf_field_is_coded(const SfReader *reader, const SfRecord *record, uint32 field)
{
	const SfSplit *split = &reader->window.split;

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
	return sf_spells(reader->window.data + span.start, span.end - span.start, string);
}

#endif
