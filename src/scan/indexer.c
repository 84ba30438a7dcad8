/*
 * indexer.c
 *		Scans those of a table's files that lack a valid entry in its index, and stores theirs.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/wait_event.h"

#include "common/printable.h"
#include "index/builder.h"
#include "scan/indexer.h"
#include "scan/scan.h"
#include "scan/state.h"

#define NS_PER_MS INT64CONST(1000000)

/* The warning about files that were left out names so many of them. */
#define MAX_NAMED_FILES 20

typedef struct Indexer
{
	Relation relation;
	SfOptions *options;
	SfIndex *index;
	SfEntryBuilder *builder;
	SfScan *scan;
	SfChunkListener listener;
	int64 start_time;

	SfFile file;    /* the one that is being read, as it was once it had settled */
	bool is_same;   /* the scan has opened that version */
	int64 nskipped; /* the scan's count of skipped records when the current block began */

	int nleft_out;
	StringInfoData left_out; /* their names */
} Indexer;

/*
 * Waits until a file has settled, and returns false if it cannot be had so. Only changes from
 * before the call are waited for, so all files together take at most one settling time.
 */
static bool
await_settled(const Indexer *indexer, const SfFile *file)
{
	int64 left;

	while ((left = sf_settled_at(file) - sf_read_clock(CLOCK_REALTIME)) > 0)
	{
		if (Max(file->mtime, file->ctime) > indexer->start_time)
			return false;
		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
						 (long) (left / NS_PER_MS + 1), PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
	return true;
}

/* Returns whether the file that is being indexed still has the version that it had. */
static bool
is_unchanged(const Indexer *indexer)
{
	SfFile now = sf_look_at(&indexer->options->root, indexer->file.path, SF_LOOK_AS_READER);

	return sf_same_version(&indexer->file.version, &now.version);
}

/* Distrusts the current block's count if the scan has skipped any of its records. */
static void
check_skipped_records(Indexer *indexer)
{
	int64 nskipped = sf_counter_get(indexer->scan->queue->counters, SF_COUNT_SKIPPED);

	if (nskipped != indexer->nskipped)
		sf_builder_distrust_count(indexer->builder);
	indexer->nskipped = nskipped;
}

/* See SfChunkListener. */
static void
begin_file(void *argument, const SfSource *source, const SfExtent *extent)
{
	Indexer *indexer = argument;

	indexer->is_same = sf_same_version(&indexer->file.version, &source->file.version);
	indexer->nskipped = sf_counter_get(indexer->scan->queue->counters, SF_COUNT_SKIPPED);
	sf_builder_begin_entry(indexer->builder, &indexer->file, extent);
}

/* See SfChunkListener. */
static void
begin_chunk(void *argument, SfSeam seam)
{
	Indexer *indexer = argument;

	check_skipped_records(indexer);
	sf_builder_begin_block(indexer->builder, seam);
}

/* Scans the current file and stores its entry. Returns false if the file changed meanwhile. */
static bool
build_entry(Indexer *indexer, int number)
{
	SfScan *scan = indexer->scan;
	SfColumnBatch *batch;

	sf_scan_restart(scan);
	sf_queue_restart_with_file(scan->queue, number);
	while ((batch = sf_scan_next_batch(scan)) != NULL)
		sf_builder_add_batch(indexer->builder, batch);
	check_skipped_records(indexer);
	sf_builder_finish_entry(indexer->builder);
	return indexer->is_same && is_unchanged(indexer);
}

/* Notes a file that is left without an entry because it is being written. */
static void
leave_out(Indexer *indexer, const char *path)
{
	if (indexer->nleft_out < MAX_NAMED_FILES)
		appendStringInfo(&indexer->left_out, "%s\"%s\"", indexer->nleft_out > 0 ? ", " : "",
						 sf_printable(path));
	else if (indexer->nleft_out == MAX_NAMED_FILES)
		appendStringInfoString(&indexer->left_out, " and others");
	indexer->nleft_out++;
}

/*
 * Gives a file an entry unless it has a valid one, and returns whether it did. An entry goes by the
 * name, so the scan is to read the file that has that now, and not follow the one that was listed.
 */
static bool
index_file(Indexer *indexer, int number, SfFile *listed)
{
	char *path = listed->path;
	SfEntry entry;

	*listed = indexer->file = sf_look_at(&indexer->options->root, path, SF_LOOK_AS_READER);
	if (listed->size < 0 && listed->type != SF_FILE_MISSING)
		sf_check_readable(&indexer->options->root, path);
	if (sf_entry_find(indexer->index, &indexer->file, &entry))
		return false;

	sf_storage_forget_file(&entry.id);
	if (indexer->file.size >= 0 && await_settled(indexer, &indexer->file) &&
		is_unchanged(indexer) && build_entry(indexer, number))
		return true;
	sf_storage_forget_file(&entry.id);
	leave_out(indexer, path);
	return false;
}

/* Indexes those of a list of files that need it, and returns how many those were. */
static int64
index_files(Indexer *indexer, List *files)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw indexing", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(memory);
	int64 count = 0;
	ListCell *cell;

	foreach (cell, files)
	{
		count += index_file(indexer, foreach_current_index(cell), lfirst(cell));
		MemoryContextReset(memory);
	}
	MemoryContextSwitchTo(outer);
	return count;
}

/* Removes the entries of files that are not in a list. */
static void
forget_missing_files(const SfIndex *index, List *files)
{
	SfFileId *ids = palloc(list_length(files) * sizeof(SfFileId));

	for (int i = 0; i < list_length(files); i++)
		ids[i] = sf_index_file_id(index, ((SfFile *) list_nth(files, i))->path);
	sf_storage_forget_other_files(index->relid, ids, list_length(files));
}

/* Sets up the scan, which converts columns when the builder asks and tells of no skipped row. */
static void
start_scan(Indexer *indexer, List *files)
{
	SfScanRequest request = {.schema = sf_schema_of_table(indexer->relation, indexer->options),
							 .files = files,
							 .sampling = true};

	indexer->options->log_verbosity = SF_VERBOSITY_SILENT;
	for (int i = 0; i < indexer->options->ncolumns; i++)
		if (indexer->index->classes[i] != SF_CLASS_NONE)
			request.columns = bms_add_member(request.columns, i);
	indexer->scan = sf_scan_create(&request);
	indexer->listener =
		(SfChunkListener){sf_index_block_size(indexer->index), begin_file, begin_chunk, indexer};
	indexer->scan->queue->listener = &indexer->listener;
	sf_scan_start(indexer->scan);
}

/* Forgets the files that are gone, indexes the others, and returns how many entries it made. */
static int64
update_entries(Indexer *indexer, List *files)
{
	int64 count = 0;

	indexer->index = sf_index_open(indexer->relation, indexer->options, NULL);
	forget_missing_files(indexer->index, files);
	if (files != NIL)
	{
		indexer->builder = sf_builder_create(indexer->index);
		start_scan(indexer, files);
		count = index_files(indexer, files);
		sf_scan_end(indexer->scan);
	}
	return count;
}

/* Warns of what keeps queries from using the index. */
static void
report_gaps(const Indexer *indexer)
{
	if (indexer->nleft_out > 0)
		ereport(
			WARNING,
			(errmsg_plural("%d file was not indexed because it is still changing: %s",
						   "%d files were not indexed because they are still changing: %s",
						   indexer->nleft_out, indexer->nleft_out, indexer->left_out.data),
			 errdetail("A file is also left out while its modification time lies in the future."),
			 errhint("Queries read such a file in full. Call simd_fdw_index() again later.")));
	if (sf_has_volatile_default(indexer->relation, indexer->options))
		ereport(WARNING,
				(errmsg("queries will not use the index of foreign table \"%s\"",
						RelationGetRelationName(indexer->relation)),
				 errdetail("A column has a volatile default, which every row must reach.")));
}

/* Brings the entries of a table that has an index up to date, and returns how many were made. */
int64
sf_update_index(Relation relation, SfOptions *options, List *files)
{
	Indexer indexer = {
		.relation = relation, .options = options, .start_time = sf_read_clock(CLOCK_REALTIME)};
	int64 count;

	initStringInfo(&indexer.left_out);
	count = update_entries(&indexer, files);
	report_gaps(&indexer);
	return count;
}
