/*
 * state.h
 *		The parts of a reader that only this folder knows: lines, the window, and csv's and text's.
 */
#ifndef SF_FORMAT_STATE_H
#define SF_FORMAT_STATE_H

#include "common/scratch.h"
#include "core/split.h"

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

/* Whole records at the start of the buffer, which have been split. */
typedef struct SfWindow
{
	const char *data;
	SfSplit split;
	bool regular;       /* all are rows, and have the reader's nfields */
	bool counted;       /* and the split has no positions */
	bool unended;       /* the file lacks the last one's line end */
	uint32 nlines;      /* physical lines */
	uint32 next_record; /* the first that has not been handed out */
	uint32 next_sep;
	uint32 invalid; /* the offset of the next invalid byte, or split.end */
	uint32 mark;    /* an offset whose line is known */
	uint32 mark_lines;
} SfWindow;

/* Which records of the open file are dropped although they may look like rows; see filler.h. */
typedef struct SfFiller
{
	bool has_empty_rows;
	uint32 nnames;     /* of the header, or 0 if a record that repeats it is a row */
	const char *names; /* one after another */
	const uint32 *name_lens;
	SfScratch header;    /* holds those two */
	SfPrefixes prefixes; /* no filler starts otherwise */
} SfFiller;

typedef struct SfDelimited
{
	SfFiller filler;
	bool implies_trim; /* the file's header does so, for the columns that do not set that option */

	/* The rows of the batch. */
	uint32 first_record;               /* in the window, if that is regular */
	bool ragged;                       /* some may be shorter or longer than the reader's nfields */
	uint32 first[SF_MAX_BATCH_ROWS];   /* the index in seps of each row's first field's end */
	uint32 nfields[SF_MAX_BATCH_ROWS]; /* if ragged */
} SfDelimited;

#define sf_delimited(reader) ((SfDelimited *) (reader)->state)

#endif
