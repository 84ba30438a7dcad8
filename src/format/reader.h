/*
 * reader.h
 *		From a file to batches of records, and from a batch to one column's fields.
 */
#ifndef SF_FORMAT_READER_H
#define SF_FORMAT_READER_H

#include "common/scratch.h"
#include "core/split.h"
#include "format/fault.h"
#include "input/input.h"

typedef struct SfReader SfReader;

/*
 * Is told of each fault, and only once all rows before it have been handed out. It raises an error,
 * or returns to have a skippable record skipped or a warning passed over. For missing data, the
 * reader's batch is that one short record.
 */
typedef void (*SfFaultHandler)(void *argument, const SfFault *fault);

/* A format's routines. */
typedef struct SfFormat
{
	void (*begin)(SfReader *reader); /* reads what comes before the first row */
	bool (*next)(SfReader *reader);
	void (*extract)(SfReader *reader, int column, SfSelection selection, const SfFields *fields,
					SfScratch *decoded);
	int64 (*line_of)(SfReader *reader, SfRow row);
} SfFormat;

/* Rows with nothing wrong but perhaps their values. */
typedef struct SfRecordBatch
{
	int nrows;
	uint32 first_record; /* in the window, if that is regular */
	bool ragged;         /* some rows may be shorter or longer than the reader's nfields */
	uint32 first[SF_MAX_BATCH_ROWS];   /* the index in seps of each row's first field's end */
	uint32 nfields[SF_MAX_BATCH_ROWS]; /* if ragged */
} SfRecordBatch;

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

struct SfReader
{
	/* The caller may set these before it opens a file. */
	int max_rows;         /* in a batch */
	bool counts_only;     /* no field and no line number will be asked for */
	bool tolerates_empty; /* an empty file need not have a matching header */

	const SfOptions *options;
	const SfFormat *format;
	SfFaultHandler handler;
	void *handler_argument;
	int chunk_size;
	int64 ninspected; /* records that were not in a regular window; the caller may reset it */
	uint32 warned;    /* a bit for each SfFaultKind */

	/* The file that is open. */
	SfInput *input;
	SfDialect dialect;
	const SfKernel *kernel;
	uint32 nfields; /* that a record should have, less a trailing delimiter's */
	int *field_of;  /* for each column, or -1 */
	bool finished;

	/* Its unused bytes. */
	int64 line;      /* on which they start */
	size_t whole;    /* how many are whole lines, and not perhaps the footer */
	size_t searched; /* how many have been searched for line ends */
	int64 footer_lines;
	bool drained;   /* the input has no more */
	bool added_eol; /* the last one is not the file's */

	/* If the input's limit is a chunk's end: how far its last record may run on. Else -1. */
	int64 overrun_limit;
	bool overrun;
	bool endless; /* that record must be refused, because no chunk after it is read */

	SfWindow window;
	SfRecordBatch batch;
	SfScratch positions; /* holds the window's arrays */
	SfScratch work;
};

extern const SfFormat sf_format_csv;
extern const SfFormat sf_format_text;
extern const SfFormat sf_format_binary;

extern SfDialect sf_dialect_of(const SfOptions *options);
extern SfReader *sf_reader_create(const SfOptions *options, SfFaultHandler handler, void *argument);
extern void sf_reader_open(SfReader *reader, const char *path);
extern void sf_reader_close(SfReader *reader);
extern void sf_reader_release(SfReader *reader);
extern void sf_reader_report(SfReader *reader, const SfFault *fault);
extern int sf_column_of_field(const SfReader *reader, uint32 field);
extern const char *sf_reader_record(const SfReader *reader, SfRow row, size_t *len);

/* Moves on to the next batch, which has at least one row. Returns false at the end. */
static inline bool
sf_reader_next(SfReader *reader)
{
	return reader->format->next(reader);
}

/*
 * Fills in a column's fields for some rows of the batch, with SF_NULL and SF_DEFAULT decided. They
 * last until the next batch, or the next use of decoded.
 */
static inline void
sf_reader_extract(SfReader *reader, int column, SfSelection selection, const SfFields *fields,
				  SfScratch *decoded)
{
	reader->format->extract(reader, column, selection, fields, decoded);
}

/* The line on which a row of the batch starts; perhaps 0, for unknown, under counts_only. */
static inline int64
sf_reader_line(SfReader *reader, SfRow row)
{
	return reader->format->line_of(reader, row);
}

#endif
