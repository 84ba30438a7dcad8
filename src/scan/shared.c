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

#include "scan/shared.h"
#include "store/files.h"

/* The seam that a process waits for mostly comes sooner than the process could go to sleep. */
#define SPINS_BEFORE_SLEEP 2000

typedef struct SharedFile
{
	Size path_offset;
	SfFile listed; /* its path is the leader's pointer */

	/*
	 * This is 0 until the file is published, and then 1 more than the number of chunks whose seams
	 * have been. A process may read layout and seam once it has seen the value that it waits for.
	 */
	pg_atomic_uint64 progress;
	SfChunkLayout layout;
	SfSeam seam;

	/* These are protected by the mutex. A file that one process reads has no chunks. */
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

/* Returns the size of the shared state for a list of SfFile. */
Size
sf_shared_size(List *files)
{
	Size size = offsetof(SfShared, files);
	ListCell *cell;

	foreach (cell, files)
		size = add_size(size, sizeof(SharedFile) + strlen(((SfFile *) lfirst(cell))->path) + 1);
	return size;
}

/* Sets the shared state up. Its counters start with the values of the given ones. */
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

/* Returns a copy of the leader's list of SfFile. */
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

/* Claims a file, and returns its number or -1 if none is left. The caller must publish it. */
int
sf_claim_file(SfShared *shared)
{
	int file;

	SpinLockAcquire(&shared->mutex);
	file = shared->nclaimed < shared->nfiles ? shared->nclaimed++ : -1;
	SpinLockRelease(&shared->mutex);
	return file;
}

/* Offers a claimed file's chunks to all processes. With no layout, the caller reads it alone. */
void
sf_publish_file(SfShared *shared, int number, const SfChunkLayout *layout, SfSeam first)
{
	SharedFile *file = &shared->files[number];

	if (layout != NULL)
	{
		file->layout = *layout;
		file->seam = first;
		file->nchunks = layout->nchunks;
	}
	advance(shared, file);
}

/* Waits for a file that another has claimed, and returns whether it has unclaimed chunks. */
bool
sf_await_file(SfShared *shared, int number, SfChunkLayout *layout)
{
	SharedFile *file = &shared->files[number];
	bool has_chunks;

	await(shared, file, 1);
	*layout = file->layout;
	SpinLockAcquire(&shared->mutex);
	has_chunks = file->nclaimed < file->nchunks;
	SpinLockRelease(&shared->mutex);
	return has_chunks;
}

/*
 * Claims a chunk of a published file, and returns its number or -1 if none is left. Unless the file
 * is indexed, the caller must publish the seam after the chunk.
 */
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

/*
 * Records whether a finished chunk had good and bad records, and replaces both flags with those of
 * the whole file so far. Returns true if the chunk was the last to finish.
 */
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
