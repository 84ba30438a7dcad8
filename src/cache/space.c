/*
 * space.c
 *		Adding files to the cache, within simd_fdw.cache_size.
 *
 * One small file holds the cache's size, and whoever adds to the cache holds a lock on it. Removals
 * are not subtracted, so it may overstate: only when it says that there is no room are the folders
 * measured. The lock is flock's, as the server's own let the processes of one query through, and
 * it goes with the descriptor, which an abort closes.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "access/xact.h"
#include "common/file_perm.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/timestamp.h"

#include "cache/folders.h"
#include "cache/space.h"
#include "common/settings.h"

#define SIZE_FILE SF_CACHE_FOLDER "/size"
#define NEW_FILE SF_CACHE_FOLDER "/new"

/* The lock is tried for about a second. */
#define LOCK_TRIES 5000
#define LOCK_PAUSE_US 150

/*
 * A table's columns do not push each other out until they have been unused for so long. Otherwise
 * each query on a table that is larger than the cache would write what the next one evicts.
 */
#define OWN_COLUMNS_STAY (5 * USECS_PER_MINUTE)

/* This share of the cache is for the small files that are let into the reserve. */
#define RESERVE_DIVISOR 32

/* One measuring of the folders finds at most so many to evict. */
#define MAX_VICTIMS 2048

typedef struct Survey
{
	Oid relid;  /* that wants room; without one, nothing is spared */
	int64 size; /* of the whole cache */
	int nvictims;
	SfColumnFolder victims[2 * MAX_VICTIMS];
} Survey;

static int64
size_limit(void)
{
	return (int64) sf_cache_size * 1024;
}

static int
compare_last_use(const void *a, const void *b)
{
	return timestamp_cmp_internal(((const SfColumnFolder *) a)->last_used,
								  ((const SfColumnFolder *) b)->last_used);
}

static void
keep_oldest(Survey *survey)
{
	qsort(survey->victims, survey->nvictims, sizeof(SfColumnFolder), compare_last_use);
	survey->nvictims = Min(survey->nvictims, MAX_VICTIMS);
}

/* An SfColumnFolderVisitor. What the statement itself has used is spared too. */
static void
survey_folder(void *argument, const SfColumnFolder *folder)
{
	Survey *survey = argument;
	bool is_own = folder->database == MyDatabaseId && folder->relid == survey->relid;

	survey->size += folder->disk_size;
	if (OidIsValid(survey->relid) &&
		folder->last_used >= GetCurrentStatementStartTimestamp() - (is_own ? OWN_COLUMNS_STAY : 0))
		return;
	if (survey->nvictims == lengthof(survey->victims))
		keep_oldest(survey);
	survey->victims[survey->nvictims++] = *folder;
}

/*
 * Evicts the least recently used columns until so much fits, and returns the cache's size. It makes
 * a little more room than that, so that the folders need not be measured for each file.
 */
static int64
make_room(Oid relid, int64 needed)
{
	Survey *survey = palloc(sizeof(Survey));
	int64 goal = size_limit() - needed - size_limit() / 32;
	int64 size = PG_INT64_MAX;

	sf_cache_forget_dropped();
	for (bool has_more = true; has_more && size > goal;)
	{
		survey->relid = relid;
		survey->size = survey->nvictims = 0;
		sf_cache_visit(survey_folder, survey);
		keep_oldest(survey);
		has_more = survey->nvictims == MAX_VICTIMS && survey->size <= size;
		size = survey->size;
		for (int i = 0; i < survey->nvictims && size > goal; i++)
		{
			sf_cache_evict(&survey->victims[i]);
			size -= survey->victims[i].disk_size;
		}
	}
	pfree(survey);
	return size;
}

/* Makes the folders above a file, for the server's user alone, and returns how many those were. */
static int
make_folders(const char *file)
{
	char path[MAXPGPATH];
	int count = 0;

	strlcpy(path, file, sizeof(path));
	for (char *slash = path; (slash = strchr(slash, '/')) != NULL; *slash++ = '/')
	{
		*slash = '\0';
		count += mkdir(path, strlen(path) < strlen(SF_CACHE_FOLDER) ? pg_dir_create_mode
																	: PG_DIR_MODE_OWNER) == 0;
	}
	return count;
}

static int
open_file(const char *path, int flags)
{
	return OpenTransientFilePerm(path, flags | PG_BINARY, PG_FILE_MODE_OWNER);
}

static bool
lock(int fd)
{
	for (int i = 0; flock(fd, LOCK_EX | LOCK_NB) != 0; i++)
	{
		if (errno != EWOULDBLOCK || i == LOCK_TRIES)
			return false;
		CHECK_FOR_INTERRUPTS();
		pg_usleep(LOCK_PAUSE_US);
	}
	return true;
}

/* The size is stored along with its complement. If they disagree, the cache counts as overfull. */
static int64
read_size(int fd)
{
	int64 stored[2];

	if (pread(fd, stored, sizeof(stored), 0) != sizeof(stored) || stored[0] != ~stored[1])
		return PG_INT64_MAX / 2;
	return stored[0];
}

static bool
write_size(int fd, int64 size)
{
	int64 stored[2] = {size, ~size};

	return pwrite(fd, stored, sizeof(stored), 0) == sizeof(stored);
}

/* Shrinks the cache if simd_fdw.cache_size has been lowered. */
void
sf_cache_enforce_size(void)
{
	int fd = open_file(SIZE_FILE, O_RDWR);

	if (fd < 0)
		return;
	if (read_size(fd) > size_limit() && lock(fd))
		(void) write_size(fd, make_room(InvalidOid, 0));
	CloseTransientFile(fd);
}

/* Writes NEW_FILE, and returns whether it is whole. */
static bool
write_new_file(const struct iovec *parts, int nparts, int64 size)
{
	int fd = open_file(NEW_FILE, O_WRONLY | O_CREAT | O_TRUNC);
	bool is_whole = fd >= 0 && writev(fd, parts, nparts) == size;

	return fd >= 0 && CloseTransientFile(fd) == 0 && is_whole;
}

/* Adds a file while the size is locked. The size is raised first, so a crash cannot lose any. */
static bool
add_file(int size_fd, Oid relid, const char *path, const struct iovec *parts, int nparts,
		 int64 reserve)
{
	const int64 folders = (int64) 4 * SF_DISK_PAGE;
	int64 used = read_size(size_fd);
	int64 size = 0;
	int64 needed;

	for (int i = 0; i < nparts; i++)
		size += (int64) parts[i].iov_len;
	needed = (int64) TYPEALIGN64(SF_DISK_PAGE, size) + folders;
	if (used + needed + reserve > size_limit() && needed + reserve <= size_limit())
		(void) write_size(size_fd, used = make_room(relid, needed + reserve));
	if (used + needed + reserve > size_limit() || !write_size(size_fd, used + needed))
		return false;

	/* A rename onto another file would have some file systems write this one out at once. */
	(void) unlink(path);
	if (write_new_file(parts, nparts, size))
	{
		if (rename(NEW_FILE, path) == 0)
			return write_size(size_fd, used + needed - folders);
		if (make_folders(path) > 0 && rename(NEW_FILE, path) == 0)
			return true;
	}
	(void) unlink(NEW_FILE);
	return false;
}

/* Gives a table a file, which appears whole or not at all. */
SfCacheWrite
sf_cache_write_file(Oid relid, const char *path, const struct iovec *parts, int nparts,
					bool may_use_reserve)
{
	int64 reserve = may_use_reserve ? 0 : size_limit() / RESERVE_DIVISOR;
	int fd = open_file(SIZE_FILE, O_RDWR | O_CREAT);
	SfCacheWrite result = SF_CACHE_BUSY;

	if (fd < 0)
	{
		(void) make_folders(SIZE_FILE);
		if ((fd = open_file(SIZE_FILE, O_RDWR | O_CREAT)) < 0)
			return SF_CACHE_REFUSED;
	}
	if (lock(fd))
		result =
			add_file(fd, relid, path, parts, nparts, reserve) ? SF_CACHE_WRITTEN : SF_CACHE_REFUSED;
	CloseTransientFile(fd);
	return result;
}
