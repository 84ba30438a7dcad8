/*
 * shared.h
 *		How the processes of a parallel scan share files and chunks.
 */
#ifndef SF_SCAN_SHARED_H
#define SF_SCAN_SHARED_H

#include "format/chunk.h"
#include "scan/counters.h"

typedef struct SfShared SfShared;

/* How a file is cut into chunks. The process that opens it tells this to those that help. */
typedef struct SfChunkLayout
{
	SfExtent extent;
	int64 chunk_size;
	int64 nchunks;
	bool is_indexed;     /* the chunks are the blocks of an index entry, which has their seams */
	SfIdentity identity; /* otherwise this tells whether a worker has opened the same file */

	/* If the chunks are the blocks of the column cache, as in SfCacheLayout. */
	bool is_cached;
	int64 block_rows;
	SfVersion version;
} SfChunkLayout;

extern Size sf_shared_size(List *files);
extern void sf_shared_init(SfShared *shared, List *files, SfCounters *counters);
extern void sf_shared_restart(SfShared *shared);
extern List *sf_shared_files(SfShared *shared);
extern SfCounters *sf_shared_counters(SfShared *shared);

extern int sf_claim_file(SfShared *shared);
extern void sf_publish_file(SfShared *shared, int file, const SfChunkLayout *layout, SfSeam first);
extern bool sf_await_file(SfShared *shared, int file, SfChunkLayout *layout);

extern int64 sf_claim_chunk(SfShared *shared, int file);
extern SfSeam sf_await_seam(SfShared *shared, int file, int64 chunk);
extern void sf_publish_seam(SfShared *shared, int file, SfSeam after);
extern bool sf_finish_chunk(SfShared *shared, int file, bool *any_good, bool *any_bad);

#endif
