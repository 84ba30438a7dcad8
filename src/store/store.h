/*
 * store.h
 *		Where bytes lie: the one way to list, describe, read and make files.
 *
 * A store is a table of routines, an SfStore. They are for local files (local.h), S3 and web
 * servers (remote.h), the output of programs (program.c), and bytes in hand (bytes.c, spool.c).
 * The folders above call the functions of this file, of source.h and of new_file.h, which pick the
 * store by the table's root and the path. They make no system call on a user's file, and know it
 * only as an SfFile, which has two tokens:
 *
 *	- Its version changes whenever its bytes may have. Whatever is kept about a file, such as an
 *	  index entry or a sample, counts for as long as that stays the same (index/stamp.h).
 *
 *	- Its identity stays while it is renamed or grows. A scan (follower.h) and the loader follow it
 *	  through a rotation by that.
 *
 * The cut leaves each store free to do its work in its own way. It gets a pattern whole, so it can
 * list no more than it needs. It gets the root in each call, and with that whose rights count. It
 * is told the offset of each read, and sees in the source how far the reading will go on. And a
 * file that has no size or version, or cannot be read at any offset, is just a stream to all above.
 */
#ifndef SF_STORE_STORE_H
#define SF_STORE_STORE_H

#include <time.h>

#include "common/options.h"
#include "common/url.h"

#define SF_NS_PER_SECOND INT64CONST(1000000000)

typedef struct SfSource SfSource;
typedef struct SfNewFile SfNewFile;

/* Indexes store this as it is. */
typedef struct SfVersion
{
	uint64 words[4];
} SfVersion;

typedef struct SfIdentity
{
	uint64 volume; /* a remount may renumber it, so it is never stored; 0 then matches any */
	uint64 number; /* may be given to a new file once this one is gone; see sf_is_same_file */
} SfIdentity;

typedef enum SfFileType
{
	SF_FILE_MISSING,
	SF_FILE_DENIED,  /* we lack the right to look */
	SF_FILE_UNKNOWN, /* looking has failed for another reason */
	SF_FILE_REGULAR, /* it has a size and a version, and can be read at any offset */
	SF_FILE_STREAM,  /* it gives its bytes once, in order */
	SF_FILE_FOLDER,
	SF_FILE_LINK
} SfFileType;

/* A file at one moment. Unless it is regular, size is -1 and the rest 0, but a folder's mtime. */
typedef struct SfFile
{
	char *path; /* relative to the root's directory, if there is one */
	SfFileType type;
	bool knows_birth;
	bool is_object; /* it appears whole, and its version changes at once with its bytes */
	char etag[42];  /* of a remote file, in quotes; empty if it is too long */
	int64 size;
	int64 mtime; /* when it was written, by its writer's word, in nanoseconds since 1970 */
	int64 ctime; /* when it was last made, written or renamed, by the store's clock */
	int64 birth; /* see sf_file_birth */
	SfVersion version;
	SfIdentity identity;
} SfFile;

/* How a path is looked at. */
typedef enum SfLook
{
	SF_LOOK_AT_TARGET, /* at what it leads to; the answer may come from a cache, as under NFS */
	SF_LOOK_AT_NAME,   /* the same, but a link is not followed */
	SF_LOOK_AS_READER  /* at what would be read now, which takes the right to read it */
} SfLook;

/* Tells a store whose listings are slow which files and folders it is free to leave out. */
typedef struct SfListFilter
{
	/* A folder is judged by the partitions in its path, which nothing beneath it may override. */
	bool (*may_want)(struct SfListFilter *filter, const SfFile *file);
	bool has_refused; /* so an empty list need not mean that nothing matches */
} SfListFilter;

/* The routines are described at the functions that call them. */
typedef struct SfStore
{
	/* Names; see store.c. A store whose sources are only ever pinned to a root needs none. */
	List *(*list)(const SfRoot *root, const char *filename, bool report_errors);
	List *(*list_folder)(const SfRoot *root, const char *folder, bool report_errors);
	SfFile (*stat)(const SfRoot *root, const char *path, SfLook look);
	void (*check_readable)(const SfRoot *root, const char *path);
	int64 (*birth)(const SfRoot *root, const SfFile *file); /* optional */

	/*
	 * Reading; see source.c. open returns NULL for a failure that it is not to report. A stream is
	 * asked only for the offset that comes next.
	 */
	SfSource *(*open)(const SfRoot *root, const char *path, bool report_errors);
	size_t (*read_at)(SfSource *source, int64 offset, char *buffer, size_t size);
	void (*close)(SfSource *source, bool is_at_end); /* optional, like the next three */
	void (*check_not_truncated)(const SfSource *source);
	int64 (*hole_size)(const SfSource *source);
	void (*add_last_words)(const SfSource *source);

	/*
	 * For a store that is slow to answer, and whose files are never renamed. open_listed asks
	 * nothing yet, and the source gives that very version or an error. ask_early has the first
	 * bytes sent for, and does not wait.
	 */
	SfSource *(*open_listed)(const SfRoot *root, const SfFile *file, bool reads_whole);
	void (*ask_early)(SfSource *source);
	bool (*expect)(SfSource *source, int64 start, int64 end);

	/* For a store that gives each user rights of their own; see store.c. */
	bool (*has_read)(const SfRoot *root, const SfFile *file);
	uint64 (*hash_reader)(const SfRoot *root);

	/* Writing, if the store can; see new_file.h. Those that serve an abort raise no error. */
	char *(*check_replaceable)(const SfRoot *root, const char *path);
	void (*create)(SfNewFile *file);
	void (*write)(SfNewFile *file, const char *data, size_t len); /* at file->size */
	void (*finish)(SfNewFile *file);
	void (*publish)(List *files, bool with_commit);
	void (*discard)(SfNewFile *file);
	void (*end_transaction)(bool has_committed); /* comes after those two */
	void (*reopen)(SfNewFile *file);             /* optional, along with the next */
	void (*cut_back)(SfNewFile *file);           /* to file->end */
} SfStore;

extern const SfStore sf_local_store;
extern const SfStore sf_program_store;
extern const SfStore sf_s3_store;
extern const SfStore sf_web_store;

extern const SfStore *sf_store_of(const SfRoot *root, const char *path);
extern const char *sf_full_path(const SfRoot *root, const char *path);
extern bool sf_is_pattern(const SfRoot *root, const char *filename);
extern List *sf_list_files(const SfRoot *root, const char *filename, bool report_errors);
extern List *sf_list_folder(const SfRoot *root, const char *folder, bool report_errors);
extern SfFile sf_look_at(const SfRoot *root, const char *path, SfLook look);
extern void sf_check_readable(const SfRoot *root, const char *path);
extern bool sf_may_read_listed(const SfRoot *root, const SfFile *file);
extern uint64 sf_hash_reader(const SfRoot *root, const char *path);
extern void sf_wait_only_briefly(SfRoot *root);

extern SfFile sf_regular_file(const char *path, int64 size, int64 mtime, int64 ctime,
							  SfIdentity identity);
extern int64 sf_file_birth(const SfRoot *root, SfFile *file);
extern bool sf_is_same_file(const SfRoot *root, const SfFile *earlier, SfFile *now, bool guess);
extern int sf_compare_identities(const SfFile *a, const SfFile *b);

/* Describes what is not a regular file. The path is not copied. */
static inline SfFile
sf_file_of_type(const char *path, SfFileType type)
{
	return (SfFile){.path = unconstify(char *, path), .type = type, .size = -1};
}

static inline bool
sf_file_exists(SfFile file)
{
	return file.type >= SF_FILE_REGULAR;
}

static inline bool
sf_same_version(const SfVersion *a, const SfVersion *b)
{
	return memcmp(a, b, sizeof(SfVersion)) == 0;
}

static inline bool
sf_same_identity(const SfFile *a, const SfFile *b)
{
	return a->identity.number == b->identity.number &&
		   (a->identity.volume == b->identity.volume || a->identity.volume == 0 ||
			b->identity.volume == 0);
}

static inline int64
sf_nanoseconds(struct timespec time)
{
	return time.tv_sec * SF_NS_PER_SECOND + time.tv_nsec;
}

/* Returns a time to compare with those of files, which are never behind the coarse clock. */
static inline int64
sf_read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return sf_nanoseconds(now);
}

#endif
