/*
 * request.h
 *		What a scan is given. Columns are named by their index: the attribute number less one.
 */
#ifndef SF_SCAN_REQUEST_H
#define SF_SCAN_REQUEST_H

#include "catalog/pg_type_d.h"
#include "nodes/execnodes.h"

#include "column/batch.h"
#include "format/reader.h"

typedef struct SfScan SfScan;

/* What is read. All of it must outlast the scan, which changes none of it. */
typedef struct SfSchema
{
	const char *name; /* for messages */
	TupleDesc descriptor;
	const SfOptions *options;
	Expr **defaults; /* by index; needed only for columns whose options say has_default */

	/* The table whose privileges limit what messages show. If there is none, nothing does. */
	Oid relid;

	/* Not 0 for the input of a COPY into that table, all of which the user may see. */
	int copy_type; /* as in pg_stat_progress_copy */
} SfSchema;

/* A record that on_error 'ignore' drops. The strings are those that the user may see, or NULL. */
typedef struct SfReject
{
	const char *path;
	int64 line;
	const char *column;
	int sqlstate;
	const char *message;
	const char *record;
} SfReject;

typedef struct SfScanRequest
{
	SfSchema schema;
	Bitmapset *columns; /* that the caller reads */
	List *files;        /* of SfFile; NIL for those that the options name */
	bool sampling;      /* volatile defaults are NULL, and reject_limit does not apply */

	/* For a scan in a plan: its node's, and conditions on filename and partition columns. */
	ExprContext *econtext;
	ExprState *file_qual;
	ExprState *tentative_file_qual; /* an error in this one only means that the file is read */
	Bitmapset *file_tested;         /* the columns that they read */

	/* For a scan of one file that another is to resume; see SfReader and sf_scan_stopped_at. */
	bool is_resumable;
	int64 hole;
	SfPosition start;

	/* If set, the scan is under on_error 'ignore', and reports bad records only to this. */
	void (*on_reject)(void *argument, const SfReject *reject);
	void *reject_argument;
} SfScanRequest;

/* How the caller reads the batches, which decides how far values are converted ahead. */
typedef enum SfReading
{
	SF_READS_ROWS,       /* by rows.h */
	SF_READS_VECTORS,    /* by sf_batch_column */
	SF_READS_ALL_VECTORS /* and it is sure to want every row, so input functions are called too */
} SfReading;

/* Where a row is from. */
typedef struct SfOrigin
{
	const char *file;   /* printable, and lasts as long as the scan; or NULL */
	const char *member; /* of an archive, or NULL */
	int64 line;         /* or 0 */
} SfOrigin;

/* A cache that gives a scan its batches; see source.h. Its state starts with this. */
typedef struct SfBatchSource SfBatchSource;

struct SfBatchSource
{
	/* Returns the batch of sf_scan_read_batch or of sf_scan_begin_batch, or NULL at the end. */
	SfColumnBatch *(*next_batch)(SfBatchSource *source);

	/* For a batch that the source has begun, these take the reader's place. */
	void (*extract)(SfBatchSource *source, int column, SfSelection selection,
					const SfFields *fields);
	SfOrigin (*origin_of)(SfBatchSource *source, SfRow row);
};

/* Are a jsonb column's fields JSON that the reader has checked? */
static inline bool
sf_has_json_text(const SfOptions *options, const SfColumnOptions *column)
{
	return options->format == SF_FORMAT_JSON && column->source == SF_SOURCE_FIELD &&
		   column->type == JSONBOID && column->missing_value == NULL;
}

#endif
