/*
 * local.c
 *		The store of local files: its table, and how files are described and read.
 *
 * Files are never mapped, because a mapped file that is truncated raises SIGBUS and restarts the
 * cluster.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "common/printable.h"
#include "store/local.h"
#include "store/source.h"

#define READ_FLAGS (O_RDONLY | O_NONBLOCK | O_NOCTTY)

/* Some bytes that were read early. If they are no longer there, the file has been written anew. */
typedef struct Landmark
{
	int64 offset;
	size_t len;
	char bytes[256];
} Landmark;

/* The state of a source. */
typedef struct OpenFile
{
	int fd;
	bool awaits_writer;
	Landmark landmark;
} OpenFile;

/* Describes a file by what stat said of it; by zeros, one that is missing. */
SfFile
sf_file_from_stat(const char *path, const struct stat *status)
{
	SfFile file = sf_file_of_type(path, SF_FILE_MISSING);

	if (S_ISREG(status->st_mode))
		return sf_regular_file(path, status->st_size, sf_nanoseconds(status->st_mtim),
							   sf_nanoseconds(status->st_ctim),
							   (SfIdentity){status->st_dev, status->st_ino});
	if (S_ISDIR(status->st_mode))
	{
		file.type = SF_FILE_FOLDER;
		file.mtime = sf_nanoseconds(status->st_mtim);
	}
	else if (status->st_mode != 0)
		file.type = S_ISLNK(status->st_mode) ? SF_FILE_LINK : SF_FILE_STREAM;
	return file;
}

/* SfStore.stat. */
static SfFile
look_at(const SfRoot *root, const char *path, SfLook look)
{
	struct stat status;
	int result = look == SF_LOOK_AS_READER
					 ? sf_stat_and_close(sf_root_open(root, path, READ_FLAGS), &status)
				 : look == SF_LOOK_AT_NAME ? sf_root_lstat(root, path, &status)
										   : sf_root_stat(root, path, &status);

	if (result == 0)
		return sf_file_from_stat(path, &status);
	return sf_file_of_type(path, errno == ENOENT   ? SF_FILE_MISSING
								 : errno == EACCES ? SF_FILE_DENIED
												   : SF_FILE_UNKNOWN);
}

/* SfStore.list_folder. */
static List *
list_folder(const SfRoot *root, const char *folder, bool report_errors)
{
	List *names;

	if (sf_root_list(root, folder, &names) || !report_errors)
		return names;
	sf_refuse_if_outside(root, folder);
	ereport(ERROR,
			(errcode_for_file_access(), errmsg("could not open directory \"%s\": %m", folder),
			 strlen(folder) + MAX_MULTIBYTE_CHAR_LEN >= NAMEDATALEN
				 ? errhint("A schema's name is cut at %d bytes. Give a longer path as "
						   "the option directory.",
						   NAMEDATALEN - 1)
				 : 0));
}

/* Reports errno for a file that cannot be opened. */
static void
refuse_open(const SfRoot *root, const char *path)
{
	bool misplaced = errno == ENOENT || errno == EACCES;

	sf_refuse_if_outside(root, path);
	ereport(ERROR, (errcode_for_file_access(),
					errmsg("could not open file \"%s\" for reading: %m", sf_printable(path)),
					misplaced ? errhint("The file is read by the server's process and with its "
										"rights; a relative path starts at the %s directory.",
										root->directory != NULL ? "foreign server's" : "data")
							  : 0));
}

/* Raises an error for a folder. */
static void
refuse_directory(const char *path, const struct stat *status)
{
	if (S_ISDIR(status->st_mode))
		ereport(ERROR,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE),
				 errmsg("\"%s\" is a directory", sf_printable(path)),
				 errhint("To read the files in it, end filename with a pattern such as *.csv.")));
}

/* SfStore.check_readable. */
static void
check_readable(const SfRoot *root, const char *path)
{
	struct stat status = {0};

	if (!sf_root_can_read(root, path) || sf_root_stat(root, path, &status) != 0)
		refuse_open(root, path);
	refuse_directory(path, &status);
}

static OpenFile *
state_of(const SfSource *source)
{
	return source->state;
}

/* Reports errno for a failed read. */
static void
refuse_read(const SfSource *source)
{
	ereport(ERROR,
			(errcode_for_file_access(), errmsg("could not read from \"%s\": %m", source->name)));
}

/* Works like pread, but goes on after a signal, and raises an error in place of returning -1. */
static size_t
read_bytes(const SfSource *source, int64 offset, char *buffer, size_t size)
{
	ssize_t got;

	do
	{
		CHECK_FOR_INTERRUPTS();
		pgstat_report_wait_start(WAIT_EVENT_COPY_FILE_READ);
		got = pread(state_of(source)->fd, buffer, size, offset);
		pgstat_report_wait_end();
	} while (got < 0 && errno == EINTR);

	if (got < 0)
		refuse_read(source);
	return (size_t) got;
}

/* Remembers the end of some bytes that were read, unless as much has been. */
static void
set_landmark(SfSource *source, int64 offset, const char *bytes, size_t len)
{
	Landmark *landmark = &state_of(source)->landmark;
	size_t kept = Min(len, sizeof(landmark->bytes));

	if (kept <= landmark->len)
		return;
	landmark->offset = offset + (int64) (len - kept);
	landmark->len = kept;
	memcpy(landmark->bytes, bytes + len - kept, kept);
}

static bool
has_landmark(const SfSource *source)
{
	const Landmark *landmark = &state_of(source)->landmark;
	char bytes[sizeof(landmark->bytes)];

	return read_bytes(source, landmark->offset, bytes, landmark->len) == landmark->len &&
		   memcmp(bytes, landmark->bytes, landmark->len) == 0;
}

/*
 * Returns whether a regular file that has been read up to an offset has been written since it was
 * opened, and raises an error unless it has merely grown. It may have been truncated and then
 * written past its old size, as a busy log is by copytruncate. Files in /proc claim to be empty.
 */
static bool
has_grown(const SfSource *source, int64 offset)
{
	const SfFile *opened = &source->file;
	struct stat now;

	if (fstat(state_of(source)->fd, &now) != 0)
		refuse_read(source);
	if (now.st_size == opened->size && sf_nanoseconds(now.st_mtim) == opened->mtime)
		return false;
	if (now.st_size < Max(offset, opened->size) || !has_landmark(source))
		ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
						errmsg("file \"%s\" was truncated during the scan", source->name),
						errhint("The file may have been rotated. Try again.")));
	return true;
}

/* SfStore.check_not_truncated. */
static void
check_not_truncated(const SfSource *source)
{
	(void) has_grown(source, 0);
}

/* Waits until a FIFO has data or has been closed, and takes interrupts meanwhile. */
static void
wait_for_data(const SfSource *source)
{
	int events = 0;

	while ((events & WL_SOCKET_READABLE) == 0)
	{
		events = WaitLatchOrSocket(MyLatch, WL_LATCH_SET | WL_SOCKET_READABLE | WL_EXIT_ON_PM_DEATH,
								   state_of(source)->fd, -1, PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
}

/* Reads from a FIFO or a device. */
static size_t
read_stream(SfSource *source, char *buffer, size_t size)
{
	OpenFile *state = source->state;
	ssize_t got;

	if (state->awaits_writer)
		wait_for_data(source);
	state->awaits_writer = false;

	while ((got = read(state->fd, buffer, size)) < 0)
	{
		if (errno == EAGAIN)
			wait_for_data(source);
		else if (errno != EINTR)
			refuse_read(source);
	}
	return (size_t) got;
}

/* SfStore.read_at. */
static size_t
read_at(SfSource *source, int64 offset, char *buffer, size_t size)
{
	int64 old_end = source->file.size;
	size_t got;

	if (!sf_source_is_regular(source))
		return read_stream(source, buffer, size);
	if (offset == old_end && offset > 0 && !has_grown(source, offset))
		return 0;
	got = read_bytes(source, offset, buffer, size);
	if (got == 0 || (offset <= old_end && offset + (int64) got > old_end))
		(void) has_grown(source, offset);
	set_landmark(source, offset, buffer, got);
	return got;
}

/* SfStore.hole_size. */
static int64
hole_size(const SfSource *source)
{
	int64 offset = lseek(state_of(source)->fd, 0, SEEK_DATA);

	return Max(offset, 0);
}

/* SfStore.open. */
static SfSource *
open_file(const SfRoot *root, const char *path, bool report_errors)
{
	SfSource *source = sf_source_create(&sf_local_store, path, sizeof(OpenFile));
	OpenFile *state = source->state;
	struct stat status = {0};

	sf_prepare_descriptor(&state->fd, source->name);
	state->fd = sf_root_open(root, path, READ_FLAGS);
	if (state->fd < 0 && report_errors)
		refuse_open(root, path);
	if (state->fd < 0)
		return NULL;
	ReserveExternalFD();

	if (fstat(state->fd, &status) != 0)
		refuse_read(source);
	if (report_errors)
		refuse_directory(path, &status);
	source->file = sf_file_from_stat(pstrdup(path), &status);
	state->awaits_writer = S_ISFIFO(status.st_mode);
	return source;
}

/* SfStore.close. */
static void
close_file(SfSource *source, bool is_at_end)
{
	sf_close_descriptor(&state_of(source)->fd);
}

const SfStore sf_local_store = {
	.list = sf_local_list,
	.list_folder = list_folder,
	.stat = look_at,
	.check_readable = check_readable,
	.birth = sf_local_birth,
	.open = open_file,
	.read_at = read_at,
	.close = close_file,
	.check_not_truncated = check_not_truncated,
	.hole_size = hole_size,
	.check_replaceable = sf_local_check_replaceable,
	.create = sf_local_create,
	.write = sf_local_write,
	.finish = sf_local_finish,
	.publish = sf_local_publish,
	.discard = sf_local_discard,
	.end_transaction = sf_local_end_transaction,
	.reopen = sf_local_reopen,
	.cut_back = sf_local_cut_back,
};
