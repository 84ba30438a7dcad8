/*
 * shared_file.c
 *		Letting the statements of a transaction add their rows to one file.
 */
#include "postgres.h"

#include <unistd.h>

#include "access/xact.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "common/printable.h"
#include "write/shared_file.h"

/* No format's trailer takes more, compressed or not. */
#define MAX_TRAILER_SIZE 64

struct SfSharedFile
{
	SfNewFile *file;           /* NULL once a rollback has removed it */
	int64 rows_end;            /* the offset of its trailer */
	SubTransactionId saved_in; /* a rollback of this one already undoes what is added now */
	bool is_dirty;             /* it has changed since it was flushed */
	int failure;               /* the errno of a rollback that could not restore it */
};

/* A file as it was before a subtransaction changed it. */
typedef struct SavedEnd
{
	SfSharedFile *shared;
	SubTransactionId subtransaction;
	int64 rows_end; /* -1 if there was no file */
	int trailer_size;
	char trailer[FLEXIBLE_ARRAY_MEMBER];
} SavedEnd;

/* The latest file of a table's folder. */
typedef struct Entry
{
	uint64 hash;
	SfSharedFile *shared;
} Entry;

/* Both are in TopTransactionContext. */
static HTAB *latest_files;
static List *saved_ends; /* oldest first; each file has at least one */

/* Reports errno, and closes the descriptor if there is one. */
static void
refuse_write(const SfSharedFile *shared, int fd)
{
	if (fd >= 0)
		sf_close_quietly(fd);
	ereport(ERROR,
			(errcode_for_file_access(), errmsg("could not write to file \"%s\": %m",
											   sf_printable(sf_new_file_path(shared->file)))));
}

/* Puts a file back as it was. An abort must not raise errors, so a failure waits for the commit. */
static void
restore_end(const SavedEnd *end)
{
	SfSharedFile *shared = end->shared;
	int fd = sf_new_file_open(shared->file);

	if (fd < 0 || ftruncate(fd, end->rows_end + end->trailer_size) != 0 ||
		pwrite(fd, end->trailer, end->trailer_size, end->rows_end) != end->trailer_size)
		shared->failure = errno != 0 ? errno : ENOSPC;
	if (fd >= 0)
		close(fd);
	shared->rows_end = end->rows_end;
	shared->saved_in = InvalidSubTransactionId;
}

/*
 * Undoes the work of a subtransaction and its children, which have higher numbers. The server calls
 * the latest callback first, so the files that new_file.c is about to remove still exist.
 */
static void
on_subtransaction_event(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
						void *argument)
{
	while (event == SUBXACT_EVENT_ABORT_SUB && saved_ends != NIL)
	{
		SavedEnd *end = llast(saved_ends);

		if (end->subtransaction < own)
			break;
		if (end->rows_end < 0)
			end->shared->file = NULL;
		else
			restore_end(end);
		saved_ends = list_delete_last(saved_ends);
		pfree(end);
	}
}

/* Flushes what has been added to a file. */
static void
flush_file(SfSharedFile *shared)
{
	int fd;

	CHECK_FOR_INTERRUPTS();
	if ((errno = shared->failure) != 0)
		refuse_write(shared, -1);
	if (!shared->is_dirty)
		return;
	if ((fd = sf_new_file_open(shared->file)) < 0 || pg_fsync(fd) != 0)
		refuse_write(shared, fd);
	close(fd);
	shared->is_dirty = false;
}

/* This too comes before new_file.c's, which gives the files their names. */
static void
on_transaction_event(XactEvent event, void *argument)
{
	ListCell *cell;

	if (event == XACT_EVENT_PRE_COMMIT)
		foreach (cell, saved_ends)
			flush_file(((SavedEnd *) lfirst(cell))->shared);
	else if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT)
	{
		latest_files = NULL;
		saved_ends = NIL;
	}
}

/* Notes how the current subtransaction has found a file. */
static void
save_end(SfSharedFile *shared, int64 rows_end, const char *trailer, int trailer_size)
{
	MemoryContext outer = MemoryContextSwitchTo(TopTransactionContext);
	SavedEnd *end = palloc(sizeof(SavedEnd) + trailer_size);

	*end = (SavedEnd){shared, GetCurrentSubTransactionId(), rows_end, trailer_size};
	memcpy(end->trailer, trailer, trailer_size);
	saved_ends = lappend(saved_ends, end);
	shared->saved_in = end->subtransaction;
	MemoryContextSwitchTo(outer);
}

static Entry *
search_latest_files(const SfDestination *destination, const char *partition, HASHACTION action)
{
	const char *definition = destination->definition;
	uint64 hash = hash_bytes_extended(
		(const unsigned char *) partition, (int) strlen(partition),
		hash_bytes_extended((const unsigned char *) definition, (int) strlen(definition), 0));

	return hash_search(latest_files, &hash, action, NULL);
}

/* Completes an INSERT's new file, and offers it to later statements. */
void
sf_finish_and_share(SfOutput *output)
{
	static bool registered = false;
	SfNewFile *file = output->file;
	int64 rows_end = sf_output_close(output);
	HASHCTL control = {
		.keysize = sizeof(uint64), .entrysize = sizeof(Entry), .hcxt = TopTransactionContext};
	SfSharedFile *shared = MemoryContextAlloc(TopTransactionContext, sizeof(SfSharedFile));

	sf_new_file_await_commit(file);
	if (!registered)
	{
		RegisterXactCallback(on_transaction_event, NULL);
		RegisterSubXactCallback(on_subtransaction_event, NULL);
		registered = true;
	}
	if (latest_files == NULL)
		latest_files = hash_create("simd_fdw shared files", 16, &control,
								   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	*shared = (SfSharedFile){.file = file, .rows_end = rows_end};
	save_end(shared, -1, "", 0);
	search_latest_files(sf_new_file_destination(file), sf_new_file_partition(file), HASH_ENTER)
		->shared = shared;
}

/* Returns the file of a table's folder to which rows can be added now, or NULL. */
SfSharedFile *
sf_find_shared_file(const SfDestination *destination, const char *partition)
{
	Entry *entry =
		latest_files != NULL ? search_latest_files(destination, partition, HASH_FIND) : NULL;
	const SfNewFile *file = entry != NULL ? entry->shared->file : NULL;

	if (file == NULL || strcmp(sf_new_file_partition(file), partition) != 0 ||
		strcmp(sf_new_file_destination(file)->definition, destination->definition) != 0 ||
		sf_new_file_was_listed(file))
		return NULL;
	return entry->shared;
}

/* Adds records to a file that has just been found. They are flushed to disk at the commit. */
void
sf_add_to_shared_file(SfSharedFile *shared, SfWriter *writer, StringInfo records)
{
	SfOutput *output = sf_output_reopen(shared->file, writer, shared->rows_end);

	if (shared->saved_in != GetCurrentSubTransactionId())
	{
		char trailer[MAX_TRAILER_SIZE];
		ssize_t size = pread(output->fd, trailer, sizeof(trailer), shared->rows_end);

		if (size < 0)
			refuse_write(shared, -1);
		save_end(shared, shared->rows_end, trailer, (int) size);
	}
	shared->is_dirty = true;
	appendBinaryStringInfo(&output->records, records->data, records->len);
	shared->rows_end = sf_output_close(output);
}
