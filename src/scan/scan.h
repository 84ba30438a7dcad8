/*
 * scan.h
 *		A scan of one foreign table, for the executor, ANALYZE and simd_fdw_rejects.
 *
 * It works a batch ahead, but only with steps that cannot fail. Whatever can, such as an input
 * function or a condition, waits until its row is fetched.
 */
#ifndef SF_SCAN_SCAN_H
#define SF_SCAN_SCAN_H

#include "nodes/execnodes.h"
#include "pgtime.h"

#include "column/converter.h"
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

typedef struct SfFilter SfFilter;
typedef struct SfAggregation SfAggregation;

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
	PlanState *node;        /* whose instrumentation counts the rows that qual removes, or NULL */
	bool sampling;          /* volatile defaults are NULL, and reject_limit does not apply */

	/* If set, these take the place of the table's options, and of the files that they name. */
	SfOptions *options;
	List *files; /* of SfFile */

	/* If set, the scan is under on_error 'ignore', and reports bad records only to this. */
	void (*on_reject)(void *argument, const SfReject *reject);
	void *reject_argument;
} SfScanRequest;

typedef struct SfColumn
{
	/* For the rows of the batch that have been loaded. */
	Datum *values;
	SfFields fields;
	bool any_pending;

	int index;
	const SfColumnOptions *options;
	SfConverter *converter; /* NULL for a column that is always NULL */
	bool stored;            /* false if its values are only checked */
	bool visible;           /* errors may show its values */
	ExprState *default_value;
	bool default_is_volatile;
	const char *file_text; /* of a filename or partition column, or NULL */
	size_t file_text_len;
	SfScratch decoded;
} SfColumn;

/* Columns that are converted together, in the table's order. */
typedef struct SfPhase
{
	SfColumn **columns;
	int ncolumns;
	SfColumn **stored; /* those of them that are */
	int nstored;
	bool any_pending;
} SfPhase;

/* How loaded rows are finished. */
typedef struct SfRoute
{
	SfPhase early; /* converted for every row */
	SfPhase late;  /* converted for rows that pass the quals */
} SfRoute;

typedef struct SfScan
{
	/* The rows of the batch that have not been fetched. */
	const SfRow *next;
	const SfRow *end;
	bool is_plain; /* nothing about them can fail */
	pg_tz *zone;   /* the session's, when they were loaded */
	SfRow row;     /* the latest that was fetched */
	TupleTableSlot *slot;

	SfScanRequest request;
	SfOptions *options;
	SfReader *reader;
	SfFileQueue *queue;
	SfProgress progress;
	ExprContext *econtext;       /* its per-tuple memory is reset for each row that needs any */
	MemoryContext fault_context; /* reset after each fault */

	SfColumn **columns; /* by index; NULL for those that are never converted */
	SfRoute full;       /* for rows that the pushed conditions may yet refuse */
	SfRoute filtered;   /* for rows that have passed them */
	SfRoute *route;     /* that of the loaded rows */
	bool rechecks;      /* those go through pushed_qual */
	bool late_is_loaded;
	int nloaded;
	int npassed; /* of those */
	SfRow all_rows[SF_MAX_BATCH_ROWS];

	SfAggregation *aggregation; /* that takes the batches instead, or NULL */
	SfFilter *filter;           /* or NULL */
	bool checks_all_rows;       /* full.early's pending values are made even in rows that fail */
	struct SfDoubts *doubts;
	int nrows;  /* in the batch, or zero if no more of them are wanted */
	int unseen; /* the first of them that has not been counted as fetched or as removed */
	SfRow selected[SF_MAX_BATCH_ROWS];

	/* The piece that is being read. */
	bool in_piece;
	int64 ngood;
	int64 nbad;
	int64 nslow; /* conversions that are not yet in the counters */
	bool row_is_nulled;

	Oid viewer;            /* the user whose privileges decide what messages show */
	bool may_show_records; /* the user has SELECT on the whole table */
	bool is_owner;
	bool is_reporting; /* an error context more exact than the file is in force */
} SfScan;

/* scan.c */
extern SfScan *sf_scan_create(const SfScanRequest *request);
extern void sf_scan_start(SfScan *scan);
extern void sf_scan_restart(SfScan *scan);
extern void sf_scan_end(SfScan *scan);
extern void sf_scan_update_counters(SfScan *scan);
extern SfSelection sf_scan_next_batch(SfScan *scan);

/* rows.c */
extern TupleTableSlot *sf_scan_next_row(SfScan *scan);
extern TupleTableSlot *sf_scan_fetch_row(SfScan *scan, SfRow row);
extern SfSelection sf_scan_select(SfScan *scan, SfSelection selection);
extern void sf_scan_load_rows(SfScan *scan, SfSelection selection);
extern TupleTableSlot *sf_scan_finish_row(SfScan *scan, SfRow row);
extern void sf_scan_count_removed(SfScan *scan, int count);

#endif
