/*
 * state.h
 *		What a scan is asked for, and what it keeps while it runs.
 */
#ifndef SF_SCAN_STATE_H
#define SF_SCAN_STATE_H

#include "nodes/execnodes.h"
#include "pgtime.h"

#include "column/converter.h"
#include "exec/producer.h"
#include "scan/progress.h"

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

/* Columns are named by their index, which is the attribute number less one. */
typedef struct SfScanRequest
{
	Relation relation;
	EState *estate;
	Bitmapset *returned; /* the columns that the caller reads */
	ExprState *qual;
	Bitmapset *tested;        /* the columns that it reads */
	List *pushed;             /* conditions that come before qual, and that a filter can test */
	ExprState *pushed_qual;   /* the same, for the rows that it cannot decide */
	Bitmapset *pushed_tested; /* the columns that they read */
	ExprState *file_qual;
	Bitmapset *file_tested; /* likewise; only filename and partition columns */
	ExprState
		*tentative_file_qual; /* the same, but an error in it only means that the file is read */
	PlanState *node;          /* whose instrumentation counts the rows that qual removes, or NULL */
	bool sampling;            /* volatile defaults are NULL, and reject_limit does not apply */

	/* If set, these take the place of the table's options, and of the files that they name. */
	SfOptions *options;
	List *files; /* of SfFile */

	/* If set, the scan is under on_error 'ignore', and reports bad records only to this. */
	void (*on_reject)(void *argument, const SfReject *reject);
	void *reject_argument;
} SfScanRequest;

typedef struct SfColumn
{
	/* For the rows of the batch that have been converted. The vector shares the fields' states. */
	Datum *datums;
	SfFields fields;
	bool any_pending; /* among the Datums */
	SfVector *vector;
	uint64 vector_number; /* the batch whose selected rows the vector holds */
	uint64 datums_number; /* likewise for the Datums */

	int index;
	const SfColumnOptions *options;
	int32 typmod;
	SfConverter *converter; /* NULL between runs, and for a column that is always NULL */
	bool is_fast;           /* the converter has a fast path */
	bool stored;            /* false if its values are only checked */
	bool visible;           /* errors may show its values */
	ExprState *default_value;
	bool default_is_volatile;
	const char *file_text; /* of a column that describes the file, or NULL */
	size_t file_text_len;
	SfScratch decoded;
} SfColumn;

/* Columns that are converted together, in the table's order. */
typedef struct SfColumnGroup
{
	SfColumn **columns;
	int count;
	bool any_pending;
} SfColumnGroup;

/* When the columns of a row are converted. */
typedef struct SfRowPlan
{
	SfColumnGroup early; /* before the executor tests conditions */
	SfColumnGroup late;  /* once it has passed them */
} SfRowPlan;

/* Where a row is from. */
typedef struct SfOrigin
{
	const char *file;   /* printable, or NULL */
	const char *member; /* of an archive, or NULL */
	int64 line;         /* or 0 */
} SfOrigin;

/* Gives a scan that is run again the fields that it has read before; see rescan/cache.c. */
typedef struct SfReplay
{
	bool is_active; /* the current batch is of such rows, and not the reader's */
	void (*extract)(const struct SfReplay *replay, const SfColumn *column, SfSelection selection);
	SfOrigin (*origin_of)(const struct SfReplay *replay, SfRow row);
} SfReplay;

typedef struct SfScan
{
	SfProducer producer;
	SfColumnBatch batch; /* its columns are the table's */

	/* For returning rows. */
	TupleTableSlot *slot;
	bool is_plain;        /* nothing about the rest of the batch can fail */
	pg_tz *zone;          /* the session's, when it was converted */
	uint64 loaded_number; /* the batch that has been converted */
	SfRowPlan *row_plan;  /* one of the next two */
	SfRowPlan with_recheck;
	SfRowPlan without_recheck;
	bool late_is_loaded;
	int nloaded;
	int npassed; /* of those */

	SfScanRequest request;
	SfOptions *options;
	SfReader *reader;
	SfFileQueue *queue;
	SfReplay *replay; /* or NULL */
	SfProgress progress;
	ExprContext *econtext;         /* its per-tuple memory is reset for each row that needs any */
	MemoryContext fault_context;   /* is reset after each fault */
	MemoryContext message_context; /* is reset after each error context line */

	SfColumn **columns; /* by index; NULL for those that are never converted */
	bool has_volatile_default;
	SfColumnGroup checked; /* are converted even in rows that fail the conditions */
	uint64 checked_number; /* the batch in which they have been */
	SfRowSet *nulled;      /* its rows in which a bad value has become NULL */

	/* The file or chunk that is being read. */
	bool is_reading;
	int64 ngood;
	int64 nbad;

	/* What has not yet been added to the counters. */
	int64 nconverted;
	int64 nslow;
	SfShortcutCounts shortcuts;

	Oid viewer;            /* the user whose privileges decide what messages show */
	bool may_show_records; /* the user has SELECT on the whole table */
	bool is_owner;
	bool is_reporting; /* an error context more exact than the file is in force */
} SfScan;

static inline bool
sf_scan_is_replaying(const SfScan *scan)
{
	return scan->replay != NULL && scan->replay->is_active;
}

#endif
