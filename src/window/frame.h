/*
 * frame.h
 *		Where each row's partition, peers and frame start and end, as positions in a spool.
 *
 * None of these ever moves backwards. An end is the position after the last row.
 */
#ifndef SF_WINDOW_FRAME_H
#define SF_WINDOW_FRAME_H

#include "fmgr.h"
#include "nodes/parsenodes.h"

#include "rows/spool.h"

/* More rows than there can be, and yet safe to add to a position. */
#define SF_ALL_ROWS (PG_INT64_MAX / 4)

/* A node's input, in its order. */
typedef struct SfWindowRows
{
	SfSpool *spool;
	int equal_column; /* has how many leading keys equal those of the row before */
	int64 count;      /* so far */
	bool is_complete;

	/* An error must wait until its row is fetched, unless the node's reader takes every row. */
	bool reads_all;
	int64 due; /* the first row that has not been returned */
} SfWindowRows;

/* The search for the end of some rows that have equal keys. */
typedef struct SfBoundary
{
	SfSpoolReader *reader;
	int nkeys;
	int64 end; /* or how far the search has come */
	bool is_found;
} SfBoundary;

/* A frame's start or end. */
typedef struct SfEdge
{
	bool is_end;
	bool subtracts; /* from the current row's position, or from its key */
	Datum offset;
	int64 distance; /* the offset with that sign, in rows or in the key's units */

	/* For RANGE. */
	bool has_distance;
	FmgrInfo in_range;
	MemoryContext scratch;
	SfSpoolReader *reader;
	int64 position;
	int64 peers; /* the start of those that it is right for */
} SfEdge;

typedef struct SfWindow
{
	const WindowClause *clause;
	SfWindowRows *rows;
	int range_column; /* the key of ORDER BY, if offsets apply to it; otherwise -1 */

	/* What its functions need. */
	int64 rows_before;
	int64 rows_after;
	bool needs_peers_end;
	bool needs_frame;
	bool needs_whole_frame; /* and not only the rows that enter it */

	SfBoundary partition;
	SfBoundary peers;
	SfEdge start;
	SfEdge end;
	int64 found; /* the position up to which the arrays have been filled */
	int64 latest_partition;
	int64 latest_peers;

	/* For each row of the current page. A partition's end is only exact within rows_after. */
	int64 partition_starts[SF_MAX_BATCH_ROWS];
	int64 partition_ends[SF_MAX_BATCH_ROWS];
	int64 peers_starts[SF_MAX_BATCH_ROWS];
	int64 peers_ends[SF_MAX_BATCH_ROWS];
	int64 frame_starts[SF_MAX_BATCH_ROWS];
	int64 frame_ends[SF_MAX_BATCH_ROWS];
} SfWindow;

extern bool sf_has_range_offset(const WindowClause *clause);
extern SfWindow *sf_window_create(const WindowClause *clause, List *keys, SfWindowRows *rows);
extern void sf_window_need_frame(SfWindow *window);
extern int64 sf_window_find_bounds(SfWindow *window, const SfSpoolReader *page);
extern int64 sf_window_oldest_needed(const SfWindow *window, int64 position, size_t row);

#endif
