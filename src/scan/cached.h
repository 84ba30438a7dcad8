/*
 * cached.h
 *		What a scan keeps while it reads files through the column cache (cache/cache.h).
 *
 * Such a file is read a block at a time. A block for which the cache has all that the scan converts
 * is replayed: its batches are made without the reader. Any other block is read as text, just as it
 * would be without a cache, so that faults are reported as ever. Its cached columns still come from
 * the cache, and the others are converted for every row and added to it when the block ends.
 *
 * A column's body is read only when a row of it is wanted, and may be gone by then. The file has
 * been open all along for that case: the reader catches up, and the block goes on as text.
 *
 * cached_file.c	from block to block				cached_text.c	the reader's place in a block
 * cached_column.c	vectors from the cache			cache_fill.c	adding blocks to it
 */
#ifndef SF_SCAN_CACHED_H
#define SF_SCAN_CACHED_H

#include "cache/cache.h"
#include "scan/state.h"

/* How much of a column's current block is in hand. */
typedef enum SfBlockState
{
	SF_BLOCK_UNSOUGHT,
	SF_BLOCK_MISSING,
	SF_BLOCK_FOUND, /* its header */
	SF_BLOCK_LOADED
} SfBlockState;

typedef struct SfCachedColumn
{
	SfColumn *column; /* NULL for the rows' lines, which are held less each row's number */
	AttrNumber attribute;
	Oid type;
	SfBlockState state;
	SfCachedBlock *block;
	SfBlockBuilder *builder;
	SfFields recovered; /* of the batch, if it has had to be read as text after all */
} SfCachedColumn;

/* The session's settings that the definition's hash depends on. */
typedef struct SfTimeSettings
{
	pg_tz *zone;
	int date_order;
	const char *abbreviations;
} SfTimeSettings;

/* Where the reader is. Rows are counted from the start of a cut block, or else of the file. */
typedef struct SfTextPlace
{
	int64 first_row; /* of its batch */
	int nrows;
	bool is_at_end;
	bool is_in_chunk;
	int64 offset; /* of the next chunk */
	SfSeam seam;  /* before that */
} SfTextPlace;

typedef struct SfCachedScan
{
	SfScan *scan;
	Relation relation;
	Bitmapset *tested; /* the columns that conditions read, or that are checked in all rows */
	bool counts_only;  /* for the reader, in a file that is not read through the cache */
	SfCachedColumn lines;
	List *columns;             /* of SfCachedColumn */
	SfCachedColumn **by_index; /* NULL for those that are not among them */
	SfTimeSettings settings;
	pg_uuid_t definition;
	bool is_refused;      /* the cache has had no room, so no more columns are added */
	bool is_full;         /* nor has its reserve, for the rows' lines */
	MemoryContext memory; /* holds the blocks and the builders; empty at the scan's end */

	/* The current file. */
	SfFile file; /* as it was opened, under the path that was listed */
	SfCacheEntry entry;
	bool layout_is_stored;
	bool has_settled;
	bool file_has_faults;
	SfTextPlace text;

	/* The current block. */
	int64 block;
	SfBlockText noticed;
	SfSummary **summaries; /* by index */
	bool reads_text;
	bool is_skipped;
	int64 position; /* its rows that have been handed out */
	List *filling;  /* the SfCachedColumns that are being built */

	/* The current batch. */
	bool has_batch;
	bool is_replayed;
	bool is_recovered;
	int first; /* what makes a row's number in the batch its number in the block */
	SfSelection rows;
} SfCachedScan;

static inline bool
sf_is_cut(const SfCachedScan *cache)
{
	return cache->entry.layout.block_size > 0;
}

/* Is the file still the version that its entry describes? */
static inline bool
sf_cached_file_holds(const SfCachedScan *cache)
{
	return sf_stamp_counts_for_reader(&cache->entry.layout.stamp, cache->definition,
									  &cache->scan->options->root, &cache->file);
}

/* Is the scan's batch one that the cache has made without the reader? */
static inline bool
sf_batch_is_cached(const SfScan *scan)
{
	return scan->cache != NULL && scan->cache->has_batch && scan->cache->is_replayed;
}

#endif
