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

/* What a format makes of the first bytes of a file. */
typedef struct SfSampleCount
{
	uint32 nrecords; /* that end in the sample, a header's among them */
	size_t len;      /* the bytes that they take, or all of the sample if there is none */
	bool can_be_cut; /* what sf_reader_can_be_cut is likely to say */
} SfSampleCount;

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

	/*
	 * Counts records for the planner, and finds no fault. The sample has SF_PADDING, and room for a
	 * line end if it is all of the file. NULL if a format cannot tell.
	 */
	SfSampleCount (*count_sample)(const SfOptions *options, char *sample, size_t len, bool is_all);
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

/* A place between two records. It counts bytes after decompression and before transcoding. */
typedef struct SfPosition
{
	int64 offset;
	int64 line;
} SfPosition;

/* How lines make records, in a format of line_format.h; see entries.h. */
typedef enum SfEntryKind
{
	SF_ENTRIES_NONE,      /* each is one */
	SF_ENTRIES_CONTINUED, /* one that starts no entry continues the entry before it */
	SF_ENTRIES_IN_PARTS   /* each says whether another part follows, as in CRI */
} SfEntryKind;

/* What EXPLAIN shows of a reader's work. */
typedef struct SfReaderCounts
{
	int64 inspected; /* records that were not in a regular window */
	int64 strided;   /* fields that were located four at a time */
	int64 verified;  /* bytes of the windows whose UTF-8 was checked in one go */
} SfReaderCounts;

/* The field that a column has where a file lacks it. It is padded. */
typedef struct SfMissingField
{
	const char *text; /* or NULL */
	uint32 len;
} SfMissingField;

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
	bool tracks_end;      /* set the next two; the file must then be read by one process */

	/* Set when sf_reader_next has returned false, and kept until the next file is opened. */
	SfPosition end; /* after the last whole record, which a later scan may take as its start */
	bool left_unfinished; /* unfinished_line 'skip' left a record unread */

	const SfOptions *options;
	const SfFormat *format;
	SfFaultHandler handler;
	void *handler_argument;
	int chunk_size;
	SfMissingField *missing; /* for each column */
	SfReaderCounts counts;   /* the caller may reset them */
	uint32 warned;           /* a bit for each SfFaultKind */

	/* The format's own state, or NULL. Its memory context is reset by sf_reader_release. */
	void *state;

	/* The file that is open. */
	SfInput *input;
	SfDialect dialect;
	const SfKernel *kernel;
	uint32 nfields; /* that a record should have, less a trailing delimiter's */
	int *field_of;  /* for each column, or -1 */
	bool finished;
	bool sequential;   /* what a record means depends on those before it */
	bool hides_fields; /* records may hold data that no column of the table shows */
	bool implies_trim; /* its header does so, for the columns that do not set that option */
	SfEntryKind entries;
	int64 first_row_line;
	SfFiller filler;

	/* Its unused bytes. */
	int64 line;        /* on which they start */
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

	SfWindow window;
	SfRecordBatch batch;
	SfScratch positions; /* holds the window's arrays */
	SfScratch work;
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
extern void sf_reader_imply_trim(SfReader *reader, bool implied);
extern bool sf_reader_can_be_cut(const SfReader *reader);
extern bool sf_reader_hides_fields(const SfReader *reader);
extern const SfKernel *sf_reader_kernel(const SfReader *reader);
extern SfSampleCount sf_count_split_records(SfDialect dialect, char *sample, size_t len,
											bool is_all);

/* Are a column's fields trimmed in the open file? */
static inline bool
sf_reader_trims(const SfReader *reader, int column)
{
	const SfValueOptions *options = &reader->options->columns[column].value;

	return options->trim_given ? options->trim : reader->implies_trim;
}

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
