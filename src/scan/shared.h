/*
 * shared.h
 *		How the processes of a parallel scan share files and chunks.
 */
#ifndef SF_SCAN_SHARED_H
#define SF_SCAN_SHARED_H

#include "format/chunk.h"
#include "scan/counters.h"

typedef struct SfShared SfShared;

/* What the process that opened a file first tells those that join it. */
typedef struct SfCutFile
{
	SfExtent extent;
	dev_t device;
	ino_t inode;
	int64 chunk_size;
} SfCutFile;

extern Size sf_shared_size(List *files);
extern void sf_shared_init(SfShared *shared, List *files, SfCounters *counters);
extern void sf_shared_restart(SfShared *shared);
extern List *sf_shared_files(SfShared *shared);
extern SfCounters *sf_shared_counters(SfShared *shared);

extern int sf_claim_file(SfShared *shared);
extern void sf_publish_file(SfShared *shared, int file, const SfCutFile *cut, SfSeam first);
extern bool sf_await_file(SfShared *shared, int file, SfCutFile *cut);

extern int64 sf_claim_chunk(SfShared *shared, int file);
extern SfSeam sf_await_seam(SfShared *shared, int file, int64 chunk);
extern void sf_publish_seam(SfShared *shared, int file, SfSeam after);
extern bool sf_finish_chunk(SfShared *shared, int file, bool *any_good, bool *any_bad);

#endif
