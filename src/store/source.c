/*
 * source.c
 *		The first stage: a file, a FIFO or a program's output.
 *
 * Descriptors are counted as the server's external ones. Its transient ones will not do: they are
 * closed with the subtransaction that opened them, which a cursor can outlive.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "common/printable.h"
#include "store/program.h"
#include "store/source.h"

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

/* Raises the error that opening a file would, without opening it. */
void
sf_check_readable(const SfRoot *root, const char *path)
{
	struct stat status = {0};

	if (root->pinned != NULL)
		return;
	if (!sf_root_can_read(root, path) || sf_root_stat(root, path, &status) != 0)
		refuse_open(root, path);
	refuse_directory(path, &status);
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
		got = pread(source->fd, buffer, size, offset);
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
	SfLandmark *landmark = &source->landmark;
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
	const SfLandmark *landmark = &source->landmark;
	char bytes[sizeof(landmark->bytes)];

	return read_bytes(source, landmark->offset, bytes, landmark->len) == landmark->len &&
		   memcmp(bytes, landmark->bytes, landmark->len) == 0;
}

/*
 * Raises an error if a regular file that has been read up to an offset has not merely grown since
 * it was opened. It may have been truncated and then written past its old size, as a busy log is
 * by copytruncate. Files in /proc always claim to be empty.
 */
void
sf_source_check_not_truncated(const SfSource *source, int64 offset)
{
	const struct stat *opened = &source->status;
	struct stat now;

	if (fstat(source->fd, &now) != 0)
		refuse_read(source);
	if (now.st_size == opened->st_size && now.st_mtim.tv_sec == opened->st_mtim.tv_sec &&
		now.st_mtim.tv_nsec == opened->st_mtim.tv_nsec)
		return;
	if (now.st_size < Max(offset, opened->st_size) || !has_landmark(source))
		ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
						errmsg("file \"%s\" was truncated during the scan", source->name),
						errhint("The file may have been rotated. Try again.")));
}

/* Reads from a regular file, without moving its stream. Returns 0 only at the file's end. */
size_t
sf_source_read_at(SfSource *source, int64 offset, char *buffer, size_t size)
{
	int64 old_end = source->status.st_size;
	size_t got;

	if (source->is_pinned)
	{
		if (offset >= old_end)
			return 0;
		size = Min(size, (uint64) (old_end - offset));
	}
	got = read_bytes(source, offset, buffer, size);
	if (got == 0 || (offset <= old_end && offset + (int64) got > old_end))
		sf_source_check_not_truncated(source, offset);
	set_landmark(source, offset, buffer, got);
	return got;
}

/* SfStream.read for a regular file. */
static size_t
read_file(SfStream *stream, char *buffer, size_t size)
{
	SfSource *source = (SfSource *) stream;

	if (source->offset >= source->limit)
		return 0;
	size = Min(size, (uint64) (source->limit - source->offset));
	size = sf_source_read_at(source, source->offset, buffer, size);
	source->offset += (int64) size;
	return size;
}

/* Waits until a FIFO has data or has been closed, and takes interrupts meanwhile. */
static void
wait_for_data(const SfSource *source)
{
	int events = 0;

	while ((events & WL_SOCKET_READABLE) == 0)
	{
		events = WaitLatchOrSocket(MyLatch, WL_LATCH_SET | WL_SOCKET_READABLE | WL_EXIT_ON_PM_DEATH,
								   source->fd, -1, PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
}

/* SfStream.read for all else. A program that failed has not reached its end, and is an error. */
static size_t
read_pipe(SfStream *stream, char *buffer, size_t size)
{
	SfSource *source = (SfSource *) stream;
	ssize_t got;

	if (source->awaits_writer)
		wait_for_data(source);
	source->awaits_writer = false;

	while ((got = read(source->fd, buffer, size)) < 0)
	{
		if (errno == EAGAIN && source->program != NULL)
			sf_program_await_output(source->program, source->fd);
		else if (errno == EAGAIN)
			wait_for_data(source);
		else if (errno != EINTR)
			refuse_read(source);
	}
	if (got == 0 && source->program != NULL)
		sf_program_wait(source->program, false);
	source->offset += got;
	return (size_t) got;
}

/* Closes the descriptor, if it is open. */
static void
close_source(void *argument)
{
	SfSource *source = argument;

	if (source->fd < 0)
		return;
	close(source->fd);
	source->fd = -1;
	ReleaseExternalFD();
}

/* A source with no descriptor yet, but with the server's leave to open one. */
static SfSource *
new_source(const char *name)
{
	SfSource *source = palloc0(sizeof(SfSource));

	source->stream.read = read_pipe;
	source->name = sf_printable(name);
	source->fd = -1;
	source->limit = SF_NO_LIMIT;
	sf_call_on_reset(close_source, source);

	if (!AcquireExternalFD())
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_RESOURCES),
						errmsg("could not open \"%s\": too many scans are open", source->name),
						errdetail("Each open scan holds a file descriptor, and a session can spare "
								  "about a third of max_files_per_process for that."),
						errhint("Close some cursors, or raise max_files_per_process.")));
	ReleaseExternalFD();
	return source;
}

/* Opens a file of any kind but a folder. A FIFO need not have a writer yet. */
SfSource *
sf_source_open_file(const SfRoot *root, const char *path)
{
	SfSource *source = new_source(path);

	source->path = pstrdup(path);
	source->is_pinned = root->pinned != NULL;
	source->fd = source->is_pinned ? fcntl(root->pinned->fd, F_DUPFD_CLOEXEC, 0)
								   : sf_root_open(root, path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
	if (source->fd < 0)
		refuse_open(root, path);
	ReserveExternalFD();

	if (source->is_pinned)
		source->status = root->pinned->status;
	else if (fstat(source->fd, &source->status) != 0)
		refuse_read(source);
	refuse_directory(path, &source->status);
	if (S_ISREG(source->status.st_mode))
		source->stream.read = read_file;
	source->awaits_writer = S_ISFIFO(source->status.st_mode);
	return source;
}

/* Starts a shell command. */
SfSource *
sf_source_run_program(const char *command)
{
	SfSource *source = new_source(command);

	source->program = sf_program_start(command, &source->fd);
	ReserveExternalFD();
	return source;
}

/* Stops reading before the end of the data, and ends a program that is still running. */
void
sf_source_close(SfSource *source)
{
	close_source(source);
	if (source->program != NULL)
		sf_program_stop(source->program);
}

/* Stops reading at the end of the data, waits for a program, and raises an error if it failed. */
void
sf_source_finish(SfSource *source)
{
	close_source(source);
	if (source->program != NULL)
		sf_program_wait(source->program, true);
}
