/*
 * local_write.c
 *		Writing a local file under a hidden name. local_commit.c gives it its own, or removes it.
 */
#include "postgres.h"

#include <fcntl.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "common/printable.h"
#include "store/links.h"
#include "store/local.h"
#include "store/local_write.h"
#include "store/visibility.h"
#include "store/files.h"

/* The mode that COPY TO gives a new file. */
#define FILE_MODE 0644

/* Another transaction's abort can remove an empty folder just as a file is to be made in it. */
#define CREATE_ATTEMPTS 20

#define WRITE_BACK_SIZE (4 * 1024 * 1024)

void
sf_name_at_stage(char out[PATH_MAX], const SfNewFile *file, SfStage stage)
{
	char name[PATH_MAX];

	sf_new_file_name(name, file);
	if (stage == SF_STAGE_PUBLISHED)
		strlcpy(out, name, PATH_MAX);
	else
		sf_hidden_path(out, file->destination->replaces ? file->unique : name,
					   stage == SF_STAGE_FINISHED);
}

/* Describes the folder of a file. */
void
sf_locate_folder(SfFolder *folder, const SfNewFile *file)
{
	const SfDestination *destination = file->destination;

	folder->root = &destination->root;
	folder->fixed_len = (int) strlen(destination->folder);
	folder->len = snprintf(folder->path, PATH_MAX, "%s%s", destination->folder, file->partition);
}

/* Gives a file the name of a later stage. */
void
sf_move_to_stage(SfNewFile *file, SfStage stage)
{
	SfFolder folder;
	char old_name[PATH_MAX];
	char new_name[PATH_MAX];
	int fd;
	bool renamed;

	sf_name_at_stage(old_name, file, sf_local_file(file)->stage);
	sf_name_at_stage(new_name, file, stage);
	sf_locate_folder(&folder, file);
	fd = sf_folder_open(&folder);
	renamed = fd >= 0 && renameat(fd, old_name, fd, new_name) == 0;
	sf_close_quietly(fd);
	if (!renamed)
		ereport(ERROR,
				(errcode_for_file_access(), errmsg("could not rename a new file to \"%s\": %m",
												   sf_printable(sf_new_file_path(file)))));
	sf_local_file(file)->stage = stage;
}

/* SfStore.check_replaceable. A rename would replace even a device or a read-only file. */
char *
sf_local_check_replaceable(const SfRoot *root, const char *path)
{
	bool is_confined = root->directory != NULL;
	struct stat status;
	bool exists;

	/* As in COPY TO, a slip must not overwrite a file of the data directory. */
	if (!is_confined && !is_absolute_path(path))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_NAME), errmsg("relative path not allowed for an export")));
	exists = (is_confined ? sf_root_lstat(root, path, &status) : stat(path, &status)) == 0;
	if (!exists && is_confined)
		sf_refuse_if_outside(root, path);
	if (sf_base_name(path)[0] == '\0' || (exists && !S_ISREG(status.st_mode)))
		ereport(ERROR,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE), errmsg("\"%s\" is not a regular file", path)));
	if (exists ? access(sf_full_path(root, path), W_OK) != 0 : errno != ENOENT)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not open file \"%s\" for writing: %m", path)));
	return is_confined ? pstrdup(path) : sf_real_path(path);
}

/*
 * Lets those read a file who could read the one that it replaces. If it cannot have that file's
 * group, its own group gets no more than others do. Some file systems have no modes to set.
 */
static void
set_permissions(const SfNewFile *file, int fd)
{
	struct stat old;
	bool replaces = file->destination->replaces &&
					sf_root_stat(&file->destination->root, sf_new_file_path(file), &old) == 0;
	mode_t mode = replaces ? old.st_mode & ACCESSPERMS : FILE_MODE;

	if (replaces && fchown(fd, (uid_t) -1, old.st_gid) != 0)
		mode = (mode & ~S_IRWXG) | (mode & S_IRWXO) << 3;
	fchmod(fd, mode);
}

/* Makes a file and the folders above it. Returns its descriptor, or -1. */
static int
try_to_create(SfNewFile *file)
{
	SfFolder folder;
	char name[PATH_MAX];
	int parent;
	int fd;

	sf_locate_folder(&folder, file);
	parent = file->destination->replaces
				 ? sf_folder_open(&folder)
				 : sf_folder_make(&folder, &sf_local_file(file)->existing_len);
	if (parent < 0)
		return -1;
	sf_name_at_stage(name, file, SF_STAGE_BEING_WRITTEN);
	fd = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	sf_close_quietly(parent);
	return fd;
}

/* Reports errno for a file that could not be made. */
static void
refuse_creation(const SfNewFile *file)
{
	const SfDestination *destination = file->destination;
	const char *path = destination->replaces ? sf_new_file_path(file)
											 : psprintf("%s%s%s", destination->folder,
														file->partition, destination->name);
	const char *hint = NULL;

	sf_refuse_if_outside(&destination->root, path);
	if (errno == EACCES || errno == ENOENT)
		hint = "The file is written by the server's process, which must be able to make files in "
			   "its folder.";
	else if ((errno == ENOTDIR || errno == ELOOP) && destination->depth > 0)
		hint = "A partition's folder must be a real folder, not a symbolic link.";
	ereport(ERROR, (errcode_for_file_access(),
					errmsg("could not create file \"%s\": %m", sf_printable(path)),
					hint != NULL ? errhint("%s", hint) : 0));
}

/* SfStore.create. */
void
sf_local_create(SfNewFile *file)
{
	SfLocalFile *local = file->state = MemoryContextAlloc(TopTransactionContext, sizeof(*local));
	struct stat status;
	SfFolder fixed;

	*local = (SfLocalFile){.fd = -1, .existing_len = PATH_MAX};

	/* This comes first, because the marker of a commit that crashed is a leftover too. */
	sf_settle_commits_if_due();
	sf_locate_folder(&fixed, file);
	fixed.path[fixed.len = fixed.fixed_len] = '\0';
	sf_remove_leftovers(&fixed, file->destination->depth);
	for (int i = 0; i < CREATE_ATTEMPTS && local->fd < 0 && (i == 0 || errno == ENOENT); i++)
		local->fd = try_to_create(file);
	if (local->fd < 0)
		refuse_creation(file);
	ReserveExternalFD();
	local->stage = SF_STAGE_BEING_WRITTEN;
	local->inode = fstat(local->fd, &status) == 0 ? status.st_ino : 0;
	set_permissions(file, local->fd);
}

/* Reports errno for a file that could not be written. The abort closes it. */
static void
refuse_write(const SfNewFile *file)
{
	ereport(ERROR, (errcode_for_file_access(), errmsg("could not write to file \"%s\": %m",
													  sf_printable(sf_new_file_path(file)))));
}

/* SfStore.write. After a short write, the next one tells what is wrong. */
void
sf_local_write(SfNewFile *file, const char *data, size_t len)
{
	SfLocalFile *local = file->state;
	int64 offset = file->size;

	while (len > 0)
	{
		ssize_t written;

		CHECK_FOR_INTERRUPTS();
		errno = ENOSPC;
		pgstat_report_wait_start(WAIT_EVENT_COPY_FILE_WRITE);
		written = pwrite(local->fd, data, len, offset);
		pgstat_report_wait_end();
		if (written < 0 && errno == EINTR)
			continue;
		if (written <= 0)
			refuse_write(file);
		data += written;
		len -= written;
		offset += written;
	}

	/*
	 * The kernel is to write out what has gathered, so that the final fsync has little to wait for.
	 * That also reports any failure. pg_flush_data would do this, but it panics if the disk fails.
	 */
	if (enableFsync && offset - local->size_on_its_way >= WRITE_BACK_SIZE)
	{
		sync_file_range(local->fd, local->size_on_its_way, WRITE_BACK_SIZE, SYNC_FILE_RANGE_WRITE);
		local->size_on_its_way += WRITE_BACK_SIZE;
	}
}

/* SfStore.finish. What is added to a reopened file is flushed only once, at the commit. */
void
sf_local_finish(SfNewFile *file)
{
	SfLocalFile *local = file->state;
	int fd = local->fd;

	if (!local->is_dirty && pg_fsync(fd) != 0)
		refuse_write(file);

	/* With fsync off, closing is where a network file system reports that it is full. */
	local->fd = -1;
	ReleaseExternalFD();
	if (close(fd) != 0)
		refuse_write(file);
	if (local->stage == SF_STAGE_BEING_WRITTEN && !file->destination->replaces)
		sf_move_to_stage(file, SF_STAGE_FINISHED);
}

/* Opens a finished file. It raises no error, but returns false with errno set. */
static bool
open_again(const SfNewFile *file)
{
	SfLocalFile *local = file->state;
	SfFolder folder;
	char name[PATH_MAX];
	struct stat status;
	int parent;

	sf_close_descriptor(&local->fd);
	sf_locate_folder(&folder, file);
	if ((parent = sf_folder_open(&folder)) < 0)
		return false;
	sf_name_at_stage(name, file, local->stage);
	local->fd = openat(parent, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	sf_close_quietly(parent);
	if (local->fd < 0)
		return false;
	ReserveExternalFD();
	if (fstat(local->fd, &status) == 0 && status.st_ino == local->inode)
		return true;

	/* Whoever can write to the folder has put another file in its place. */
	sf_close_descriptor(&local->fd);
	errno = ENOENT;
	return false;
}

/* SfStore.reopen. */
void
sf_local_reopen(SfNewFile *file)
{
	if (!open_again(file))
		refuse_write(file);
	sf_local_file(file)->is_dirty = true;
	sf_local_file(file)->size_on_its_way = file->size;
}

/* SfStore.cut_back. A failure waits for the commit. */
void
sf_local_cut_back(SfNewFile *file)
{
	SfLocalFile *local = file->state;
	const SfFileEnd *end = &file->end;

	if (!open_again(file) || ftruncate(local->fd, end->offset + end->len) != 0 ||
		pwrite(local->fd, end->trailer, end->len, end->offset) != end->len)
		local->failure = errno != 0 ? errno : ENOSPC;
	sf_close_descriptor(&local->fd);
}

/* Flushes what has been added to a file since it was first finished. */
void
sf_flush_additions(SfNewFile *file)
{
	SfLocalFile *local = file->state;

	CHECK_FOR_INTERRUPTS();
	if ((errno = local->failure) != 0 ||
		(local->is_dirty && (!open_again(file) || pg_fsync(local->fd) != 0)))
		refuse_write(file);
	sf_close_descriptor(&local->fd);
}
