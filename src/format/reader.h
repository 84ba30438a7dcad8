/*
 * reader.h
 *		From a file to batches of records, and from a batch to one column's fields.
 *
 * This folder takes bytes in the server encoding (src/input) and returns fields: a pointer, a
 * length and a NULL flag for each row of a column, with quotes and escapes undone. It knows nothing
 * of values. Converters, filters, the index and the loader all work on fields, and so serve every
 * format alike.
 *
 * A caller creates an SfReader, opens a file, and calls sf_reader_next until that returns false.
 * This finds the records of a batch and checks their structure. A bad record is passed as an
 * SfFault to the caller's handler, once all rows before it have been handed out. Fields are only
 * made by sf_reader_extract, for one column and the rows that are still selected, so a column that
 * a query does not use costs little. Extraction cannot fail, and may be repeated.
 *
 * Each format is one SfFormat, named by one line in common/format_list.h. The scan does not ask
 * which format it has, but what the format can do.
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

/* A format's properties and routines. */
typedef struct SfFormat
{
	bool binary_fields; /* fields are in their types' send format, and records are not text */
	bool delimited;     /* the reader's dialect alone describes how records are split */

	/* Reads what comes before the first row. It sets the reader's sequential and hides_fields. */
	void (*begin)(SfReader *reader);

	/* See the function sf_reader_... that calls each of these. */
	bool (*next)(SfReader *reader);
	void (*extract)(SfReader *reader, int column, SfSelection selection, const SfFields *fields,
					SfScratch *decoded);
	int64 (*line_of)(SfReader *reader, SfRow row);
	const char *(*record_of)(const SfReader *reader, SfRow row, size_t *len);

	/* Only if begin sets entries: the length of the next window of them, or 0. */
	size_t (*measure_entries)(SfReader *reader, size_t wanted);
} SfFormat;

/* A place between two records. It counts bytes after decompression and before transcoding. */
typedef struct SfPosition
{
	int64 offset;
	int64 line;
} SfPosition;

/* What EXPLAIN shows of a reader's work. */
typedef struct SfReaderCounts
{
	int64 inspected; /* records that were not in a regular window */
	int64 strided;   /* fields that were located four at a time */
	int64 verified;  /* bytes of the windows whose UTF-8 was checked in one go */
	int64 plain;     /* fields of a log that needed no closer look */
	int64 recalled;  /* entries of a log that began like an earlier one */
} SfReaderCounts;

/* The field that a column has where a file lacks it. It is padded. */
typedef struct SfMissingField
{
	const char *text; /* or NULL */
	uint32 len;
} SfMissingField;

/* What those who guess may know of the open file, and of the text that the batch is a part of. */
typedef struct SfReaderView
{
	const char *text; /* whole records, or NULL */
	size_t len;
	bool has_comments;
	bool has_multiline; /* records */
	bool is_drained;    /* the input has no more */
	bool added_eol;     /* its last byte is not the file's */
	bool implies_trim;
	bool drops_empty_rows;
} SfReaderView;

struct SfReader
{
	/* The caller may set these before it opens a file. */
	int max_rows;         /* in a batch */
	bool counts_only;     /* no field and no line number will be asked for */
	bool tolerates_empty; /* an empty file need not have a matching header */
	bool checks_all;      /* check even the parts of a record that no column reads */
	bool *unused;         /* for each column, true if it will never be extracted */
	int64 hole;           /* so many bytes at the start of the file are passed over */
	SfPosition start;     /* where the rows are to start, once the header is read; or zeros */
	bool tracks_end;      /* set end and left_unfinished; one process must then read the file */
	int chunk_size;       /* how many bytes are read at a time */

	/* The caller may look at these. */
	const SfOptions *options;
	const SfFormat *format;
	SfInput *input;
	int nrows;         /* in the batch, with nothing wrong but perhaps their values */
	uint32 nfields;    /* that a record should have, less a trailing delimiter's */
	int *field_of;     /* for each column, or -1 */
	SfDialect dialect; /* of the open file, unless it is binary */
	bool finished;
	bool sequential;       /* what a record means depends on those before it */
	SfReaderCounts counts; /* and may reset these */

	/* These are set when sf_reader_next has returned false, and kept until the next file. */
	SfPosition end; /* after the last whole record, which a later scan may take as its start */
	bool left_unfinished; /* unfinished_line 'skip' left a record unread */

	/* The rest is this folder's own. */
	SfFaultHandler handler;
	void *handler_argument;
	uint32 warned;           /* a bit for each SfFaultKind */
	SfMissingField *missing; /* for each column */
	bool hides_fields;       /* records may hold data that no column of the table shows */
	int64 line;              /* on which the input's unused bytes start */
	struct SfLines *lines;   /* the two layers below the formats of text */
	struct SfWindow *window;
	void *state;    /* the format's own, or NULL; it is in the memory context of work */
	SfScratch work; /* which sf_reader_release resets */
};

#define SF_FORMAT(symbol, name, routines, null_marker) extern const SfFormat routines;
#include "common/format_list.h"
#undef SF_FORMAT

extern const SfFormat *sf_format_of(const SfOptions *options);
extern SfDialect sf_dialect_of(const SfOptions *options);
extern SfReader *sf_reader_create(const SfOptions *options, SfFaultHandler handler, void *argument);
extern void sf_reader_set_missing(SfReader *reader, int column, const char *text, size_t len);
extern void sf_reader_fill_in_missing(const SfReader *reader, int column, SfSelection selection,
									  const SfFields *fields);
extern bool sf_reader_may_lack_last_field(const SfReader *reader);
extern void sf_reader_fit_fields(SfReader *reader, uint32 count);
extern void sf_reader_open(SfReader *reader, const char *path);
extern void sf_reader_begin(SfReader *reader);
extern bool sf_reader_next_member(SfReader *reader);
extern void sf_reader_close(SfReader *reader);
extern void sf_reader_release(SfReader *reader);
extern void sf_reader_report(SfReader *reader, const SfFault *fault);
extern void sf_set_encoding_fault(SfFault *fault, const SfReader *reader, const char *p);
extern void sf_set_length_fault(SfFault *fault, const SfReader *reader);
extern char *sf_record_text(const SfReader *reader, const char *record, size_t len);
extern char *sf_record_excerpt(const SfReader *reader, const char *record, size_t len);
extern int sf_column_of_field(const SfReader *reader, uint32 field);
extern bool sf_reader_can_be_cut(const SfReader *reader);
extern SfReaderView sf_reader_view(const SfReader *reader);
extern bool sf_reader_was_coded(const SfReader *reader, const char *field);
extern bool sf_reader_hides_fields(const SfReader *reader);
extern const SfKernel *sf_reader_kernel(const SfReader *reader);

/* Moves on to the next batch, which has at least one row. Returns false at the end. */
static inline bool
sf_reader_next(SfReader *reader)
{
	return reader->format->next(reader) || sf_reader_next_member(reader);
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
	if (reader->missing[column].text != NULL)
		sf_reader_fill_in_missing(reader, column, selection, fields);
}

/* The line on which a row of the batch starts; perhaps 0, for unknown, under counts_only. */
static inline int64
sf_reader_line(SfReader *reader, SfRow row)
{
	return reader->format->line_of(reader, row);
}

/*
 * The bytes of a row of the batch, in the input's buffer and without a line end. NULL if fields are
 * binary, and perhaps under counts_only.
 */
static inline const char *
sf_reader_record(const SfReader *reader, SfRow row, size_t *len)
{
	*len = 0;
	return reader->format->binary_fields ? NULL : reader->format->record_of(reader, row, len);
}

#endif
