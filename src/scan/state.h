/*
 * state.h
 *		What a scan keeps while it runs. Only this folder may include it.
 */
#ifndef SF_SCAN_STATE_H
#define SF_SCAN_STATE_H

#include "pgtime.h"

#include "column/converter.h"
#include "scan/progress.h"
#include "scan/request.h"

typedef struct SfColumn
{
	/* For the rows of the batch that have been converted. The vector shares the fields' states. */
	Datum *datums;
	SfFields fields;
	bool any_pending; /* among the Datums */
	SfVector *vector;
	uint64 vector_number;   /* the batch whose selected rows the vector holds */
	uint64 datums_number;   /* likewise for the Datums */
	uint64 clean_number;    /* the batch in which it is known to have no pending value */
	uint64 supplied_number; /* the batch whose vector came from a cache */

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

struct SfScan
{
	SfColumnBatch batch; /* its columns are the schema's */
	SfReading reading;
	SfScanRequest request;
	const SfOptions *options; /* the schema's, as far as the request does not overrule them */
	SfReader *reader;
	SfFileQueue *queue;
	SfBatchSource *source;      /* or NULL */
	struct SfCachedScan *cache; /* or NULL */
	bool is_replaying;          /* the batch is of its rows, and not of the reader's */
	bool is_helping;            /* in a parallel scan that another process leads */
	SfProgress progress;
	TupleTableSlot *slot;
	MemoryContext context;
	MemoryContext batch_context;   /* holds the batch and the columns' values; or NULL */
	ExprContext *econtext;         /* its per-tuple memory is reset for each row that needs any */
	MemoryContext fault_context;   /* is reset after each fault */
	MemoryContext message_context; /* is reset after each error context line */

	SfColumn **columns;   /* by index; NULL for those that are never converted */
	Bitmapset *converted; /* the others */
	bool has_volatile_default;
	List *checked;         /* SfColumns that are converted even in rows that fail the conditions */
	uint64 checked_number; /* the batch in which they have been */
	bool any_checked_pending;
	SfRowSet *nulled; /* its rows in which a bad value has become NULL */

	/* For sf_scan_next_row. */
	struct SfColumnGroup *all;
	int next_row;
	pg_tz *zone; /* the session's, when the batch was converted */

	/* The file or chunk that is being read. */
	bool is_reading;
	int64 ngood;
	int64 nbad;
	bool has_faults; /* since the file or the cache's block began */

	/* What has not yet been added to the counters. */
	int64 nconverted;
	int64 ncached;
	int64 nslow;
	SfShortcutCounts shortcuts;

	Oid viewer;            /* the user whose privileges decide what messages show */
	bool may_show_records; /* the user has SELECT on the whole table */
	bool is_owner;
	bool is_reporting; /* an error context more exact than the file is in force */
};

extern void sf_scan_update_counters(SfScan *scan);

#endif
