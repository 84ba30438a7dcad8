/*
 * lines.h
 *		Whole physical lines in the reader's buffer.
 */
#ifndef SF_FORMAT_LINES_H
#define SF_FORMAT_LINES_H

#include "format/footer.h"
#include "format/pages.h"
#include "format/window.h"

/* How lines make records, in a format of line_format.h; see entries.h. */
typedef enum SfEntryKind
{
	SF_ENTRIES_NONE,      /* each is one */
	SF_ENTRIES_CONTINUED, /* one that starts no entry continues the entry before it */
	SF_ENTRIES_IN_PARTS   /* each says whether another part follows, as in CRI */
} SfEntryKind;

/* What is known of the input's unused bytes. */
typedef struct SfLines
{
	const SfKernel *kernel; /* for the reader's dialect */
	SfScratch positions;    /* holds the window's arrays */
	SfEntryKind entries;
	int64 first_row_line;

	size_t whole;      /* how many are whole lines, and not perhaps the footer */
	size_t searched;   /* how many have been searched for line ends */
	bool seeks_footer; /* by its content; see footer.h */
	int64 footer_lines;
	bool drained;   /* the input has no more */
	bool added_eol; /* the last one is not the file's */

	/* If the input's limit is a chunk's end: how far its last record may run on. Else -1. */
	int64 overrun_limit;
	bool overrun;       /* bytes past that end have been read */
	uint64 chunk_end;   /* then, where it is in the input's stream */
	bool endless;       /* that record must be refused, because no chunk after it is read */
	int unsplit_chunks; /* so many more are summarized without trying to split them first */
} SfLines;

extern void sf_lines_begin(SfReader *reader, SfPageHeading *heading);
extern void sf_lines_begin_rows(SfReader *reader);
extern void sf_lines_end(SfReader *reader, size_t offset, int64 line);
extern void sf_lines_restart(SfReader *reader);
extern bool sf_more_lines(SfReader *reader);
extern size_t sf_lines_from(const SfReader *reader, size_t from, size_t wanted);
extern void sf_use_lines(SfReader *reader, size_t len, int64 nlines);
extern size_t sf_peek_line(SfReader *reader);
extern size_t sf_find_record(SfReader *reader, size_t bound);
extern bool sf_close_last_record(SfReader *reader);
extern void sf_refuse_long_record(SfReader *reader);

/*
 * Can a line be read knowing only whether a record is open? Not if a line end is the escape, or if
 * both a quote and a backslash can keep a record open.
 */
static inline bool
sf_lines_stand_alone(const SfDialect *dialect)
{
	return !dialect->quoting || (dialect->escape != dialect->eol && !dialect->escapes_anywhere);
}

#endif
