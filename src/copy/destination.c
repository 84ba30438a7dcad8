/*
 * destination.c
 *		Where the records of COPY TO go: a file, a program or the client.
 *
 * Unlike an export, COPY writes in place, so that it can feed a FIFO or a device. Only the process
 * that writes can report a failure, so these few errors are worded here, as the server words them.
 */
#include "postgres.h"

#include <sys/stat.h>
#include <unistd.h>

#include "libpq/pqformat.h"
#include "storage/fd.h"

#include "copy/client.h"
#include "copy/destination.h"
#include "write/output.h"

/* Returns false if opening is bound to fail, so that the server can say why. */
bool
sf_destination_can_open(const CopyStmt *stmt)
{
	struct stat status;
	char *folder;

	if (stmt->filename == NULL || stmt->is_program)
		return true;
	if (!is_absolute_path(stmt->filename))
		return false;
	if (stat(stmt->filename, &status) == 0)
		return !S_ISDIR(status.st_mode) && access(stmt->filename, W_OK) == 0;

	/* A dangling link does not tell in which folder its file would be made. */
	if (errno != ENOENT || lstat(stmt->filename, &status) == 0)
		return false;
	folder = pstrdup(stmt->filename);
	strrchr(folder, '/')[1] = '\0';
	return access(folder, W_OK | X_OK) == 0;
}

/* Opens a file that others may read, though the server's umask may not let them. */
static FILE *
open_readable(const char *path)
{
	mode_t mask = umask(S_IWGRP | S_IWOTH);
	FILE *volatile file = NULL;

	PG_TRY();
	{
		file = AllocateFile(path, PG_BINARY_W);
	}
	PG_FINALLY();
	{
		umask(mask);
	}
	PG_END_TRY();
	return file;
}

/* Opens the statement's file or starts its program. The client is not told anything yet. */
void
sf_destination_open(SfCopyDestination *destination, const CopyStmt *stmt,
					const SfCompressor *compressor)
{
	const char *name = stmt->filename;

	*destination = (SfCopyDestination){.stmt = stmt, .compressor = compressor};
	initStringInfo(&destination->records);
	if (compressor != NULL)
	{
		initStringInfo(&destination->compressed);
		destination->compressor_state = compressor->create(&destination->compressed);
	}
	if (name == NULL)
		return;
	destination->file = stmt->is_program ? OpenPipeStream(name, PG_BINARY_W) : open_readable(name);
	if (destination->file == NULL)
		ereport(ERROR,
				(errcode_for_file_access(),
				 stmt->is_program ? errmsg("could not execute command \"%s\": %m", name)
								  : errmsg("could not open file \"%s\" for writing: %m", name)));
}

/* Waits for the program, and raises an error if it failed. */
static void
close_program(SfCopyDestination *destination)
{
	int status = ClosePipeStream(destination->file);

	if (status == -1)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not close pipe to external command: %m")));
	if (status != 0)
		ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
						errmsg("program \"%s\" failed", destination->stmt->filename),
						errdetail_internal("%s", wait_result_to_str(status))));
}

/* Writes the whole records to the file, and returns whether that worked. */
static bool
write_records(SfCopyDestination *destination, bool last)
{
	const char *data = destination->records.data;
	size_t len = destination->whole;

	if (destination->compressor != NULL)
	{
		destination->compressor->compress(destination->compressor_state, data, len, last,
										  &destination->compressed);
		data = destination->compressed.data;
		len = destination->compressed.len;
	}
	destination->whole = destination->records.len = destination->compressed.len = 0;
	return len == 0 || (fwrite(data, len, 1, destination->file) == 1 && !ferror(destination->file));
}

/* Reports errno for a write. If a program has stopped reading, its status says more. */
static void
refuse_write(SfCopyDestination *destination)
{
	int cause = errno;

	if (destination->stmt->is_program && cause == EPIPE)
		close_program(destination);
	errno = cause;
	ereport(ERROR, (errcode_for_file_access(), destination->stmt->is_program
												   ? errmsg("could not write to COPY program: %m")
												   : errmsg("could not write to COPY file: %m")));
}

/* Takes the record that has been appended. Clients rely on getting each in a message of its own. */
void
sf_destination_advance(SfCopyDestination *destination)
{
	StringInfo records = &destination->records;

	destination->size += records->len - destination->whole;
	if (destination->file == NULL)
	{
		if (records->len > 0)
			sf_send_copy_data(records->data, records->len);
		records->len = 0;
		return;
	}
	destination->whole = records->len;
	if (records->len >= SF_OUTPUT_BATCH && !write_records(destination, false))
		refuse_write(destination);
}

/* Writes the rows that came before an error, as the server would have. It raises none. */
void
sf_destination_salvage(SfCopyDestination *destination)
{
	if (destination->compressor == NULL)
		write_records(destination, false);
}

/* Ends the data. */
void
sf_destination_finish(SfCopyDestination *destination)
{
	if (destination->file == NULL)
		pq_putemptymessage(SF_COPY_DONE);
	else if (!write_records(destination, true))
		refuse_write(destination);
}

/* Closes the file, or waits for the program. After an error the server does that. */
void
sf_destination_close(SfCopyDestination *destination)
{
	if (destination->stmt->is_program)
		close_program(destination);
	else if (destination->file != NULL && FreeFile(destination->file) != 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not close file \"%s\": %m", destination->stmt->filename)));
}
