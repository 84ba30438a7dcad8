/*
 * line_format.h
 *		What the formats share whose records are lines: JSON, logs and fixed width.
 *
 * To the layers below, such a file is csv with one field and no quotes. So it gets skip, comment,
 * footers, encodings and chunks as csv does, and a kernel finds its line ends. The format supplies
 * a function that splits one line into spans. Extraction turns one span of each row into a field.
 *
 * If a line can hold data that no column shows, the format must set the reader's hides_fields.
 * Otherwise an error quotes the whole line to anyone who may read all the columns.
 */
#ifndef SF_FORMAT_LINE_FORMAT_H
#define SF_FORMAT_LINE_FORMAT_H

#include "core/log_template.h"
#include "format/inspect.h"
#include "format/pages.h"

/* DOS ended its text files with this byte, and some exports still do. */
#define SF_CONTROL_Z '\x1a'

/*
 * Fills in a row's spans from a record that is not blank and is validly encoded. For a bad record
 * it begins a fault, and may be called again for the same one. It never ends the data.
 */
typedef SfVerdict (*SfLineSplitter)(SfReader *reader, const char *text, uint32 len,
									SfFieldSpan *spans, SfFault *fault);

/*
 * The same for the first line of an entry, which need not be validly encoded. It reports nothing.
 * *last is the span that further lines continue, or -1.
 */
typedef SfLogFit (*SfEntryStarter)(SfReader *reader, const char *text, uint32 len,
								   SfFieldSpan *spans, int *last);

/* The rows of a batch. This is the first member of each such format's state. */
typedef struct SfLineBatch
{
	SfLineSplitter split;
	int nspans;         /* for each row */
	int capacity;       /* in rows */
	SfFieldSpan *spans; /* with room for one more row, to look ahead */
	int *span_of;       /* for each column, which of a row's spans is its field; or -1 */
	SfPageHeading heading;
	uint8 open_entries; /* under SF_ENTRIES_IN_PARTS, before the window's next line */

	/* Under SF_ENTRIES_CONTINUED. The other two spare most lines the call. */
	SfEntryStarter start_entry;
	bool indents_continue;          /* no indented line starts an entry */
	const struct SfLogHeads *heads; /* or NULL */

	const char *text[SF_MAX_BATCH_ROWS];
	uint32 len[SF_MAX_BATCH_ROWS];
	int64 line[SF_MAX_BATCH_ROWS];
} SfLineBatch;

/* Writes another form of a field, and returns the end of that. */
typedef char *(*SfFieldRewriter)(const void *argument, const char *text, const char *end,
								 char *out);

/* A way to rewrite fields, which makes at most len * factor + extra bytes of each. */
typedef struct SfRewrite
{
	SfFieldRewriter write;
	const void *argument;
	size_t factor;
	size_t extra;
} SfRewrite;

extern void *sf_create_line_state(SfReader *reader, size_t size);
extern void sf_prepare_line_batch(SfReader *reader, SfLineSplitter split, int nspans);
extern void sf_begin_line_file(SfReader *reader);
extern bool sf_add_line_record(SfReader *reader, const char *text, uint32 len, int64 line,
							   const char *invalid);
extern bool sf_fill_line_batch(SfReader *reader, void (*take)(SfReader *reader));
extern SfSelection sf_locate_fields(const SfReader *reader, int column, SfSelection selection,
									SfFields fields, SfRow *escaped);
extern void sf_rewrite_fields(SfRewrite rewrite, SfSelection selection, SfFields fields,
							  SfScratch *decoded);
extern void sf_mark_line_nulls(const SfReader *reader, int column, SfSelection selection,
							   SfFields fields);
extern bool sf_lacks_empty_value(Oid type);
extern void sf_extract_words(SfReader *reader, int column, SfSelection selection,
							 const SfFields *fields, SfScratch *decoded);
extern SfVerdict sf_check_word_count(const SfReader *reader, uint32 count, uint32 expected,
									 SfFault *fault);

/* Routines for an SfFormat. */
extern bool sf_next_line_batch(SfReader *reader);
extern int64 sf_line_of_line_row(SfReader *reader, SfRow row);
extern const char *sf_record_of_line_row(const SfReader *reader, SfRow row, size_t *len);

/* The spans of one row of the batch. */
static inline SfFieldSpan *
sf_spans_of_row(const SfLineBatch *batch, int row)
{
	return batch->spans + (size_t) row * batch->nspans;
}

/* Is a line a comment or part of a page's heading? */
static inline bool
sf_is_aside(const SfReader *reader, const char *text, const char *end)
{
	const SfDialect *dialect = &reader->dialect;
	const SfPageHeading *heading = &((SfLineBatch *) reader->state)->heading;

	if (unlikely(heading->lines != NIL) && sf_repeats_heading(heading, text, end))
		return true;
	return unlikely(dialect->comment_len > 0) && (size_t) (end - text) >= dialect->comment_len &&
		   memcmp(text, dialect->comment, dialect->comment_len) == 0;
}

/* Is a line such a one, or has it nothing that would show? */
static inline bool
sf_holds_no_record(const SfReader *reader, const char *text, const char *end)
{
	if (sf_is_aside(reader, text, end))
		return true;
	while (text < end && (sf_is_pad(*text) || *text == '\f' || *text == SF_CONTROL_Z))
		text++;
	return text == end;
}

/* May another row be added to the batch? */
static inline bool
sf_line_batch_has_room(const SfReader *reader)
{
	return reader->nrows < Min(reader->max_rows, ((SfLineBatch *) reader->state)->capacity);
}

#endif
