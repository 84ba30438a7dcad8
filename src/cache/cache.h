/*
 * cache.h
 *		Converted columns, kept between queries.
 *
 * A file has one entry for each stamp (index/stamp.h) under which it has been read. The entry's
 * layout divides the file's rows into blocks, and each block of each column is a small file of its
 * own, which appears whole by a rename and has a checksum. So an entry is never half written: it
 * just has some blocks and lacks others, and any process may add one or remove one at any time. A
 * scan reads the text wherever a block is missing (scan/cached.h).
 *
 * packed.c		integers in few bits			string_set.c	the entries of a block
 * block.c		from a block to vectors			block_builder.c	from vectors to a block
 * folders.c	listing and removing			space.c			adding files, and eviction
 * cache.c		a file's entry					estimate.c		what the planner is told
 */
#ifndef SF_CACHE_CACHE_H
#define SF_CACHE_CACHE_H

#include "cache/block.h"
#include "cache/folders.h"
#include "cache/space.h"

/* A file that can be cut into chunks is divided by bytes, and any other by rows. */
typedef struct SfCacheLayout
{
	SfStamp stamp;
	SfExtent extent;
	SfSeam first;
	int64 block_size; /* in bytes, or 0 */
	int64 block_rows; /* or 0 */
	int64 nblocks;    /* by rows, 0 until the file has been read to its end without a fault */
} SfCacheLayout;

typedef struct SfCacheEntry
{
	Oid relid;
	const char *path; /* of the user's file */
	char folder[MAXPGPATH];
	SfCacheLayout layout;
} SfCacheEntry;

/* What the cache tells the planner about some files. */
typedef struct SfCacheEstimate
{
	double share;   /* of their bytes for which all the columns seem to be cached */
	double rows;    /* in all of them, going by those; or 0 */
	bool is_shared; /* several processes can read one file */
} SfCacheEstimate;

extern bool sf_has_cache(const SfOptions *options);
extern bool sf_is_cached_column(const SfColumnOptions *column);
extern bool sf_cache_open(SfCacheEntry *entry, const SfOptions *options, pg_uuid_t definition,
						  const SfFile *file);
extern void sf_cache_note_use(const SfCacheEntry *entry, AttrNumber attribute);
extern bool sf_cache_read_block(const SfCacheEntry *entry, AttrNumber attribute, int64 block,
								SfBlockHeader *header, SfScratch *body);
extern SfCacheWrite sf_cache_write_block(const SfCacheEntry *entry, AttrNumber attribute,
										 int64 block, const SfBlockHeader *header, StringInfo body);
extern SfCacheWrite sf_cache_write_layout(const SfCacheEntry *entry);
extern const char *sf_cached_file_name(const SfColumnFolder *folder, SfScratch *room);
extern void sf_cache_forget_other_files(const SfOptions *options, List *files);

/* estimate.c */
extern SfCacheEstimate sf_cache_estimate(Relation relation, const SfOptions *options, List *files,
										 const Bitmapset *columns);

#endif
