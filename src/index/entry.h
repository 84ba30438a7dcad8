/*
 * entry.h
 *		The layout of a file's entry in the index.
 *
 * An entry is a header and a number of segments, each of which is one stored record. A segment
 * describes a run of blocks, column by column, so that a query fetches only the columns that it
 * tests, and neither building nor reading an entry takes more memory for a larger file.
 */
#ifndef SF_INDEX_ENTRY_H
#define SF_INDEX_ENTRY_H

#include "lib/stringinfo.h"

#include "format/chunk.h"
#include "index/index.h"

typedef struct SfEntryHeader
{
	SfStamp stamp;
	SfExtent extent;  /* the part of the file that its blocks divide */
	int64 block_size; /* in bytes; 0 if the file cannot be cut */
	int64 nblocks;
	int64 blocks_per_segment;
	int64 nrows; /* rows with a bad value are among them */
} SfEntryHeader;

typedef struct SfEntry
{
	const SfIndex *index;
	SfFileId id;
	SfEntryHeader header;
} SfEntry;

typedef struct SfBlock
{
	SfSeam seam; /* tells at which line the block starts, and whether within a record */
	uint32 nrows;
	bool count_is_trusted; /* a scan returns exactly nrows rows from it, and skips none */
} SfBlock;

#define SF_NEXTREMES 4

/*
 * The few least and greatest distinct keys of a column whose keys are one word, each list from the
 * outside in. In a file that is mostly in order, one stray value would otherwise stretch the range
 * of its block over half the file. Unused places hold the key at the other end of the scale.
 */
typedef struct SfExtremes
{
	uint64 least[SF_NEXTREMES];
	uint64 greatest[SF_NEXTREMES];
} SfExtremes;

/* What is known of one column in one block. */
typedef struct SfSummary
{
	uint32 nnulls;
	uint32 filter_start; /* the offset of its Bloom filter among the column's in the segment */
	uint32 filter_size;  /* 0 if it has none */
	bool is_trusted;     /* the fast converter took every value; if not, the rest means nothing */
	bool has_values;     /* some are not NULL */
	SfIndexKey min;
	SfIndexKey max;
	SfExtremes extremes; /* not for keys of bytes */
} SfSummary;

/* A segment that is being read. Its parts are fetched when they are first needed. */
typedef struct SfSegment
{
	const SfIndex *index;
	int64 first_block;
	int nblocks;
	Datum record;
	uint32 *offsets; /* of its parts */
	SfBlock *blocks;
	SfSummary **summaries; /* by column */
} SfSegment;

/* A segment that is being written. */
typedef struct SfSegmentWriter
{
	const SfIndex *index;
	StringInfoData *parts;
} SfSegmentWriter;

extern bool sf_entry_find(const SfIndex *index, const SfFile *file, SfEntry *entry);
extern void sf_entry_store_header(const SfEntry *entry);

extern SfSegment *sf_segment_open(const SfEntry *entry, int64 block);
extern const SfBlock *sf_segment_blocks(SfSegment *segment);
extern const SfSummary *sf_segment_summaries(SfSegment *segment, int column);
extern const char *sf_segment_filters(const SfSegment *segment, int column, uint32 start,
									  uint32 end);

extern SfSegmentWriter sf_segment_writer_create(const SfIndex *index);
extern void sf_segment_add_block(SfSegmentWriter *writer, const SfBlock *block);
extern void sf_segment_add_summary(SfSegmentWriter *writer, int column, SfSummary summary,
								   const uint64 *hashes, Size nhashes);
extern void sf_segment_store(SfSegmentWriter *writer, const SfEntry *entry, int64 block);
extern Size sf_stored_size_of_block(const SfIndex *index);

#endif
