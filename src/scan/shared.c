/*
 * shared.c
 *		How the processes of a parallel scan share files and chunks.
 *
 * Whoever claims a file or a chunk publishes it before it returns to the executor, so nobody waits
 * for a process that is stuck on a full tuple queue. If it fails instead, the leader hears of that
 * while it waits, and ends the others.
 */
#include "postgres.h"

#include "storage/condition_variable.h"
#include "storage/shmem.h"
#include "storage/spin.h"
#include "utils/wait_event.h"

#include "input/files.h"
#include "scan/shared.h"

/* The chunk before is mostly moments from being published; going to sleep would take longer. */
#define SPINS_BEFORE_SLEEP 2000

typedef struct SharedFile
{
	Size path_offset;
	SfFile listed; /* its path is the leader's pointer */

	/* 0 until the file is published, then 1 more than its published chunks. Guards cut and seam. */
	pg_atomic_uint64 progress;
	SfCutFile cut;
	SfSeam seam;

	/* Under the mutex. A file that is not cut has no chunks. */
	int64 nchunks;
	int64 nclaimed;
	int64 nfinished;
	bool any_good;
	bool any_bad;
} SharedFile;

struct SfShared
{
	SfCounters counters;
	ConditionVariable published;
	slock_t mutex;
	int nfiles;
	int nclaimed;
	SharedFile files[FLEXIBLE_ARRAY_MEMBER]; /* and then their paths */
};

/* The size of the state for a list of SfFile. */
Size
sf_shared_size(List *files)
{
	Size size = offsetof(SfShared, files);
	ListCell *cell;

	foreach (cell, files)
		size = add_size(size, sizeof(SharedFile) + strlen(((SfFile *) lfirst(cell))->path) + 1);
	return size;
}

/* Sets the state up, and goes on from what has been counted so far. */
void
sf_shared_init(SfShared *shared, List *files, SfCounters *counters)
{
	char *paths = (char *) &shared->files[list_length(files)];

	sf_counters_init(&shared->counters, counters);
	ConditionVariableInit(&shared->published);
	SpinLockInit(&shared->mutex);
	shared->nfiles = list_length(files);
	for (int i = 0; i < shared->nfiles; i++)
	{
		SfFile *file = list_nth(files, i);

		shared->files[i].path_offset = paths - (char *) shared;
		shared->files[i].listed = *file;
		paths = stpcpy(paths, file->path) + 1;
	}
	sf_shared_restart(shared);
}

/* Makes all files unclaimed. No worker may be running. */
void
sf_shared_restart(SfShared *shared)
{
	sf_counters_restart(&shared->counters);
	shared->nclaimed = 0;
	for (int i = 0; i < shared->nfiles; i++)
	{
		SharedFile *file = &shared->files[i];

		*file = (SharedFile){.path_offset = file->path_offset, .listed = file->listed};
		pg_atomic_init_u64(&file->progress, 0);
	}
}

/* A copy of the leader's list of SfFile. */
List *
sf_shared_files(SfShared *shared)
{
	List *files = NIL;

	for (int i = 0; i < shared->nfiles; i++)
	{
		SfFile *file = palloc(sizeof(SfFile));

		*file = shared->files[i].listed;
		file->path = pstrdup((char *) shared + shared->files[i].path_offset);
		files = lappend(files, file);
	}
	return files;
}

SfCounters *
sf_shared_counters(SfShared *shared)
{
	return &shared->counters;
}

/* Waits until a file's progress has reached a value. */
static void
await(SfShared *shared, SharedFile *file, uint64 progress)
{
	for (int i = 0; i < SPINS_BEFORE_SLEEP && pg_atomic_read_u64(&file->progress) < progress; i++)
		SPIN_DELAY();
	while (pg_atomic_read_u64(&file->progress) < progress)
		ConditionVariableSleep(&shared->published, PG_WAIT_EXTENSION);
	ConditionVariableCancelSleep();
	pg_memory_barrier();
}

/* Moves a file's progress on. The addition is a full barrier. */
static void
advance(SfShared *shared, SharedFile *file)
{
	pg_atomic_fetch_add_u64(&file->progress, 1);
	ConditionVariableBroadcast(&shared->published);
}

/* The number of a file that nobody has opened, or -1. The caller must publish it. */
int
sf_claim_file(SfShared *shared)
{
	int file;

	SpinLockAcquire(&shared->mutex);
	file = shared->nclaimed < shared->nfiles ? shared->nclaimed++ : -1;
	SpinLockRelease(&shared->mutex);
	return file;
}

/* Offers a claimed file's chunks to all, or, if cut is NULL, tells them that there are none. */
void
sf_publish_file(SfShared *shared, int number, const SfCutFile *cut, SfSeam first)
{
	SharedFile *file = &shared->files[number];

	if (cut != NULL)
	{
		file->cut = *cut;
		file->seam = first;
		file->nchunks = (cut->extent.end - cut->extent.start - 1) / cut->chunk_size + 1;
	}
	advance(shared, file);
}

/* Waits for a file that another has claimed, and returns whether it has unclaimed chunks. */
bool
sf_await_file(SfShared *shared, int number, SfCutFile *cut)
{
	SharedFile *file = &shared->files[number];
	bool has_chunks;

	await(shared, file, 1);
	*cut = file->cut;
	SpinLockAcquire(&shared->mutex);
	has_chunks = file->nclaimed < file->nchunks;
	SpinLockRelease(&shared->mutex);
	return has_chunks;
}

/* The number of a published file's next chunk, or -1. The caller must publish the seam after it. */
int64
sf_claim_chunk(SfShared *shared, int number)
{
	SharedFile *file = &shared->files[number];
	int64 chunk;

	SpinLockAcquire(&shared->mutex);
	chunk = file->nclaimed < file->nchunks ? file->nclaimed++ : -1;
	SpinLockRelease(&shared->mutex);
	return chunk;
}

/* Waits for the seam before a claimed chunk. */
SfSeam
sf_await_seam(SfShared *shared, int number, int64 chunk)
{
	await(shared, &shared->files[number], chunk + 1);
	return shared->files[number].seam;
}

/* Passes the seam on to the next chunk. Once the data has stopped, no more are handed out. */
void
sf_publish_seam(SfShared *shared, int number, SfSeam after)
{
	SharedFile *file = &shared->files[number];

	if (after.stopped)
	{
		SpinLockAcquire(&shared->mutex);
		file->nchunks = file->nclaimed;
		SpinLockRelease(&shared->mutex);
	}
	file->seam = after;
	advance(shared, file);
}

/* Adds what a chunk held to what its file has. Returns true, with the sums, for the file's last. */
bool
sf_finish_chunk(SfShared *shared, int number, bool *any_good, bool *any_bad)
{
	SharedFile *file = &shared->files[number];
	bool last;

	SpinLockAcquire(&shared->mutex);
	*any_good = file->any_good |= *any_good;
	*any_bad = file->any_bad |= *any_bad;
	last = ++file->nfinished == file->nchunks;
	SpinLockRelease(&shared->mutex);
	return last;
}
