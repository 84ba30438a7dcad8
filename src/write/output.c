/*
 * output.c
 *		One file that is being written: its buffer, its compressor and its descriptor.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "storage/fd.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "common/printable.h"
#include "store/stream.h"
#include "write/output.h"

/* The mode that COPY TO gives a new file. */
#define FILE_MODE 0644

/* A long record is written in slices, between which the statement can be cancelled. */
#define SLICE (2 * SF_OUTPUT_BATCH)

#define WRITE_BACK_SIZE (4 * 1024 * 1024)

/* Reports errno for a file that could not be written. */
static void
refuse_write(const SfOutput *output)
{
	ereport(ERROR,
			(errcode_for_file_access(), errmsg("could not write to file \"%s\": %m",
											   sf_printable(sf_new_file_path(output->file)))));
}

/* Closes the descriptor, if it is open. */
static void
close_descriptor(void *argument)
{
	SfOutput *output = argument;

	if (output->fd < 0)
		return;
	close(output->fd);
	output->fd = -1;
	ReleaseExternalFD();
}

/*
 * Lets those read the file who could read the one that it replaces. If it cannot have that file's
 * group, its own group gets no more than others do. Some file systems have no modes to set.
 */
static void
set_permissions(int fd, const struct stat *replaced)
{
	mode_t mode = replaced != NULL ? replaced->st_mode & ACCESSPERMS : FILE_MODE;

	if (replaced != NULL && fchown(fd, (uid_t) -1, replaced->st_gid) != 0)
		mode = (mode & ~S_IRWXG) | (mode & S_IRWXO) << 3;
	fchmod(fd, mode);
}

/* Starts a compressed stream, if the file has them. */
static void
begin_stream(SfOutput *output)
{
	MemoryContext outer = MemoryContextSwitchTo(output->context);

	if (output->compressor != NULL)
		output->compressor_state = output->compressor->create(&output->compressed);
	MemoryContextSwitchTo(outer);
}

/* Returns an output with no descriptor yet, in a memory context of its own. */
static SfOutput *
create_output(SfNewFile *file, SfWriter *writer)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw output", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	SfOutput *output = palloc(sizeof(SfOutput));

	*output = (SfOutput){.context = context, .writer = writer, .file = file, .fd = -1};
	initStringInfo(&output->records);
	initStringInfo(&output->compressed);
	output->compressor = sf_new_file_destination(file)->compressor;
	begin_stream(output);
	sf_call_on_reset(close_descriptor, output);
	MemoryContextSwitchTo(outer);
	return output;
}

/*
 * Creates a file and begins it. replaced describes the file whose place it will take, or is NULL.
 */
SfOutput *
sf_output_open(SfNewFile *file, SfWriter *writer, const struct stat *replaced)
{
	SfOutput *output = create_output(file, writer);
	MemoryContext outer = MemoryContextSwitchTo(output->context);

	output->fd = sf_new_file_create(file);
	ReserveExternalFD();
	set_permissions(output->fd, replaced);
	sf_writer_begin_file(writer, &output->records);
	MemoryContextSwitchTo(outer);
	return output;
}

/* Goes on with a file where sf_output_close has said that its rows end. */
SfOutput *
sf_output_reopen(SfNewFile *file, SfWriter *writer, int64 rows_end)
{
	SfOutput *output = create_output(file, writer);

	if ((output->fd = sf_new_file_open(file)) < 0)
		refuse_write(output);
	ReserveExternalFD();
	output->is_reopened = true;
	output->size = output->size_on_its_way = rows_end;
	return output;
}

/*
 * Has the kernel write out what has gathered, so that the final fsync has little to wait for. That
 * also reports any failure. pg_flush_data would do the same, but it panics if the disk fails.
 */
static void
start_write_back(SfOutput *output)
{
	if (!enableFsync || output->size - output->size_on_its_way < WRITE_BACK_SIZE)
		return;
	sync_file_range(output->fd, output->size_on_its_way, WRITE_BACK_SIZE, SYNC_FILE_RANGE_WRITE);
	output->size_on_its_way += WRITE_BACK_SIZE;
}

/* Writes bytes to the file. After a short write, the next one tells what is wrong. */
static void
write_bytes(SfOutput *output, const char *data, size_t len)
{
	while (len > 0)
	{
		ssize_t written;

		CHECK_FOR_INTERRUPTS();
		errno = ENOSPC;
		pgstat_report_wait_start(WAIT_EVENT_COPY_FILE_WRITE);
		written = pwrite(output->fd, data, len, output->size);
		pgstat_report_wait_end();
		if (written < 0 && errno == EINTR)
			continue;
		if (written <= 0)
			refuse_write(output);
		data += written;
		len -= written;
		output->size += written;
	}
	start_write_back(output);
}

/* Writes bytes through the compressor, if there is one. */
static void
write_slice(SfOutput *output, const char *data, size_t len, bool last)
{
	if (output->compressor == NULL)
	{
		write_bytes(output, data, len);
		return;
	}
	CHECK_FOR_INTERRUPTS();
	output->compressor->compress(output->compressor_state, data, len, last, &output->compressed);
	write_bytes(output, output->compressed.data, output->compressed.len);
	resetStringInfo(&output->compressed);
}

/* Writes all the records that have been appended. */
static void
write_records(SfOutput *output, bool last)
{
	const char *data = output->records.data;
	int len = output->records.len;

	for (; len > SLICE; data += SLICE, len -= SLICE)
		write_slice(output, data, SLICE, false);
	write_slice(output, data, len, last);
	resetStringInfo(&output->records);
}

/* The part of sf_output_advance that is not inlined. */
void
sf_output_write(SfOutput *output)
{
	write_records(output, false);
}

/*
 * Ends the file and frees the output. Returns the offset at which its rows end. The file still has
 * its hidden name, and is flushed to disk unless it has been reopened.
 */
int64
sf_output_close(SfOutput *output)
{
	int fd = output->fd;
	int64 rows_end;

	write_records(output, true);
	rows_end = output->size;

	/* A trailer is compressed apart, so that more rows can take its place. */
	sf_writer_end_file(output->writer, &output->records);
	if (output->records.len > 0)
	{
		begin_stream(output);
		write_records(output, true);
	}
	if (!output->is_reopened && pg_fsync(fd) != 0)
		refuse_write(output);

	/* With fsync off, closing is where a network file system reports that it is full. */
	output->fd = -1;
	ReleaseExternalFD();
	if (close(fd) != 0)
		refuse_write(output);
	MemoryContextDelete(output->context);
	return rows_end;
}
