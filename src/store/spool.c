/*
 * spool.c
 *		The store of streams that have been copied to a temporary file, to be read more than once.
 */
#include "postgres.h"

#include "commands/tablespace.h"
#include "storage/fd.h"
#include "utils/wait_event.h"

#include "store/source.h"

#define COPY_SIZE 65536

/* SfStore.read_at. */
static size_t
read_at(SfSource *source, int64 offset, char *buffer, size_t size)
{
	int got = (int) FileRead(*(File *) source->state, buffer, Min(size, COPY_SIZE), offset,
							 WAIT_EVENT_BUFFILE_READ);

	if (got < 0)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not read temporary file: %m")));
	return got;
}

/* SfStore.close. After an error, the server closes the file. */
static void
close_file(SfSource *source, bool is_at_end)
{
	if (*(File *) source->state > 0)
		FileClose(*(File *) source->state);
	*(File *) source->state = 0;
}

static const SfStore spool_store = {.read_at = read_at, .close = close_file};

/* Reads a stream to its end, and returns a regular source of its bytes, which must be closed. */
SfSource *
sf_source_spool(SfSource *stream)
{
	SfSource *source = sf_source_create(&spool_store, stream->file.path, sizeof(File));
	char *buffer = palloc(COPY_SIZE);
	int64 size = 0;
	File file;

	PrepareTempTablespaces();
	file = *(File *) source->state = OpenTemporaryFile(false);
	for (int len; (len = (int) sf_stream_read(&stream->stream, buffer, COPY_SIZE)) > 0; size += len)
		if (FileWrite(file, buffer, len, size, WAIT_EVENT_BUFFILE_WRITE) != len)
			ereport(ERROR,
					(errcode_for_file_access(), errmsg("could not write temporary file: %m")));
	sf_source_finish(stream);
	source->file = sf_regular_file(stream->file.path, size, 0, 0, (SfIdentity){0});
	source->is_pinned = true;
	return source;
}
