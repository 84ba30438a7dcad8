/*
 * file_queue.c
 *		Sets a scan's reader on one part of its input after another.
 *
 * In a parallel scan each process opens files of its own while there are any, and then helps with
 * the chunks of the files that the others have opened. The process that opens a file goes on until
 * all its chunks are claimed, so another is free not to help.
 */
#include "postgres.h"

#include "access/parallel.h"

#include "common/printable.h"
#include "index/index_scan.h"
#include "scan/file_queue.h"
#include "store/shard.h"
#include "store/steady_list.h"

/* Returns a queue with no files yet. It lives in the current memory context. */
SfFileQueue *
sf_queue_create(SfReader *reader, SfFileHandler handler, void *argument)
{
	SfFileQueue *queue = palloc0(sizeof(SfFileQueue));

	queue->reader = reader;
	queue->handler = handler;
	queue->handler_argument = argument;
	queue->context = CurrentMemoryContext;
	queue->counters = &queue->own_counters;
	queue->file = -1;
	sf_counters_init(queue->counters, NULL);
	return queue;
}

/* Gives the queue its list of SfFile. */
void
sf_queue_set_files(SfFileQueue *queue, List *files)
{
	const char *filename = queue->reader->options->filename;

	queue->files = files;
	queue->follower = sf_follower_create(queue->reader->options, files);
	queue->early = sf_early_create(&queue->reader->options->root, files);
	queue->end_file = list_length(files);
	queue->names = MemoryContextAllocZero(queue->context, sizeof(char *) * list_length(files));
	queue->total_size = sf_total_size(files);
	queue->reader->tolerates_empty = filename != NULL && files != NIL &&
									 strcmp(((SfFile *) linitial(files))->path, filename) != 0;
}

/* Expands the table's pattern, once for the whole execution. */
void
sf_queue_list_files(SfFileQueue *queue)
{
	const SfOptions *options = queue->reader->options;
	List *files = sf_list_table(options);

	sf_queue_set_files(queue, sf_files_of_shard(options, files));
	if (files == NIL && !options->allow_no_files &&
		(options->root.filter == NULL || !options->root.filter->has_refused))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
						errmsg("no file matches \"%s\"", options->filename),
						errhint("To read that as an empty table, set allow_no_files 'true'.")));
}

/*
 * Is told what the user may see. What a program writes to standard error may quote any of its data,
 * so it counts as a whole record, in a table whose header may not have been read.
 */
void
sf_queue_set_privileges(SfFileQueue *queue, bool may_show_records, bool is_owner)
{
	const SfOptions *options = queue->reader->options;
	bool may_hide_fields = !queue->reader->format->delimited || options->ignore_extra_fields ||
						   options->header == SF_HEADER_NAMES;

	queue->shows_last_words = may_show_records && (is_owner || !may_hide_fields);
}

/* An error context callback for reading, during which a program may fail. */
static void
add_last_words(void *argument)
{
	const SfFileQueue *queue = argument;
	const SfSource *source = queue->reader->input->source;

	if (queue->shows_last_words && source != NULL)
		sf_source_add_last_words(source);
}

/* Joins a parallel scan. A worker gets the leader's list of files from the shared state. */
void
sf_queue_share(SfFileQueue *queue, SfShared *shared)
{
	if (IsParallelWorker())
	{
		MemoryContext outer = MemoryContextSwitchTo(queue->context);

		sf_queue_set_files(queue, sf_shared_files(shared));
		MemoryContextSwitchTo(outer);
	}
	queue->shared = shared;
	queue->counters = sf_shared_counters(shared);
}

/* Leaves a parallel scan before its shared memory is freed, and keeps a copy of the counters. */
void
sf_queue_unshare(SfFileQueue *queue)
{
	if (queue->shared == NULL)
		return;
	sf_counters_init(&queue->own_counters, queue->counters);
	queue->counters = &queue->own_counters;
	queue->shared = NULL;
	queue->shares_chunks = false;
	sf_early_forget(queue->early);
	queue->mode = SF_READ_NOTHING;
	queue->next_file = queue->end_file;
}

/* Closes what is open, and goes back to the start. */
void
sf_queue_restart(SfFileQueue *queue)
{
	sf_queue_close_file(queue);
	sf_early_forget(queue->early);
	queue->next_file = 0;
	queue->file = -1;
	queue->mode = SF_READ_NOTHING;
	queue->known_rows = 0;
	if (queue->index != NULL)
		sf_index_scan_restart(queue->index);
	if (queue->shared == NULL)
		sf_counters_restart(queue->counters);
}

/* Restarts a serial scan so that it reads only one file of its list, given by its number. */
void
sf_queue_restart_with_file(SfFileQueue *queue, int file)
{
	sf_queue_restart(queue);
	queue->next_file = file;
	queue->end_file = file + 1;
}

/* Returns the current path or command, printable and good for the whole execution, or NULL. */
const char *
sf_queue_name(SfFileQueue *queue)
{
	const SfFile *file;

	if (queue->file < 0)
		return NULL;
	file = list_nth(queue->files, queue->file);
	if (queue->names[queue->file] == NULL)
		queue->names[queue->file] = MemoryContextStrdup(queue->context, sf_printable(file->path));
	return queue->names[queue->file];
}

/* Returns the number of the next chunk of the current file for this process, or -1. */
static int64
claim_chunk(SfFileQueue *queue)
{
	if (queue->shares_chunks)
		return sf_claim_chunk(queue->shared, queue->file);
	return queue->next_chunk < queue->layout.nchunks ? queue->next_chunk++ : -1;
}

/* Tells the store that a chunk will be read. Returns whether it wants to know of more. */
static bool
expect_chunk(SfFileQueue *queue, int64 number)
{
	const SfChunkLayout *layout = &queue->layout;
	int64 start = layout->extent.start + number * layout->chunk_size;

	return sf_source_expect(queue->reader->input->source, start,
							Min(start + layout->chunk_size, layout->extent.end));
}

/* Tells a remote store of the blocks that the index wants, from one on. */
static void
expect_blocks(SfFileQueue *queue, int64 number)
{
	queue->next_expected = Max(queue->next_expected, number);
	while (sf_source_is_remote(queue->reader->input->source) &&
		   queue->next_expected < queue->layout.nchunks &&
		   (!sf_index_scan_wants_block(queue->index, queue->next_expected) ||
			expect_chunk(queue, queue->next_expected)))
		queue->next_expected++;
}

/* Reads a chunk of the current file into the reader's buffer. The first counts the header too. */
static SfChunk
load_chunk(SfFileQueue *queue, int64 number)
{
	const SfChunkLayout *layout = &queue->layout;
	int64 start = layout->extent.start + number * layout->chunk_size;
	int64 end = Min(start + layout->chunk_size, layout->extent.end);

	sf_counter_add(queue->counters, SF_COUNT_BYTES, number == 0 ? end : end - start);
	return sf_load_chunk(queue->reader, &layout->extent, start, end);
}

/* Returns the seam before a loaded chunk, and passes the seam after it on to the next. */
static SfSeam
pass_seam(SfFileQueue *queue, int64 number, const SfChunk *chunk)
{
	SfSeam before = queue->seam;
	instr_time since;

	if (!queue->shares_chunks)
	{
		queue->seam = sf_seam_after(queue->reader, chunk, before);
		if (queue->seam.stopped)
			queue->layout.nchunks = queue->next_chunk;
		return before;
	}
	before = sf_await_seam(queue->shared, queue->file, number);
	INSTR_TIME_SET_CURRENT(since);
	sf_publish_seam(queue->shared, queue->file, sf_seam_after(queue->reader, chunk, before));
	sf_queue_count_serial_time(queue, since);
	return before;
}

/* Sets the reader on the next chunk under SF_READ_CHUNKS, and returns false if there is none. */
static bool
next_chunk(SfFileQueue *queue)
{
	int64 number = claim_chunk(queue);
	SfChunk chunk;
	SfSeam seam;

	if (number < 0)
		return false;
	if (queue->shares_chunks)
		expect_chunk(queue, number);
	chunk = load_chunk(queue, number);
	sf_summarize_chunk(queue->reader, &chunk);
	seam = pass_seam(queue, number, &chunk);
	if (queue->listener != NULL)
		queue->listener->chunk_entered(queue->listener->argument, seam);
	sf_enter_chunk(queue->reader, &chunk, seam);
	if (chunk.is_split)
		sf_counter_add(queue->counters, SF_COUNT_ONE_PASS_CHUNKS, 1);
	return true;
}

/* Does the same under SF_READ_BLOCKS. */
static bool
next_block(SfFileQueue *queue)
{
	int64 nskipped = 0;
	int64 number;
	SfChunk chunk;

	while ((number = claim_chunk(queue)) >= 0 && !sf_index_scan_wants_block(queue->index, number))
		nskipped++;
	sf_counter_add(queue->counters, SF_COUNT_BLOCKS_SKIPPED, nskipped);
	if (number < 0)
		return false;
	sf_counter_add(queue->counters, SF_COUNT_BLOCKS_READ, 1);
	expect_blocks(queue, number);
	chunk = load_chunk(queue, number);
	sf_enter_chunk(queue->reader, &chunk, sf_index_scan_seam(queue->index, number));
	return true;
}

/* Does the same under SF_READ_CACHED. */
static bool
next_cached_block(SfFileQueue *queue)
{
	int64 number = claim_chunk(queue);

	if (number < 0)
		return false;
	if (queue->layout.nchunks != SF_NO_LIMIT)
		sf_counter_add(queue->counters, SF_COUNT_BYTES,
					   (queue->source->file.size + number) / queue->layout.nchunks);
	queue->blocks.begin_block(queue->blocks.argument, number);
	return true;
}

/* Finds the next part, and returns false if there is none. */
static bool
next_part(SfFileQueue *queue)
{
	for (;;)
	{
		int file;

		if ((queue->mode == SF_READ_CHUNKS && next_chunk(queue)) ||
			(queue->mode == SF_READ_BLOCKS && next_block(queue)) ||
			(queue->mode == SF_READ_CACHED && next_cached_block(queue)))
			return true;

		/* Chunks stop short of the file's end, where the source would check this itself. */
		if (queue->mode == SF_READ_CHUNKS || queue->mode == SF_READ_BLOCKS)
			sf_source_check_not_truncated(queue->reader->input->source);
		queue->mode = SF_READ_NOTHING;

		if ((file = sf_early_next(queue->early)) >= 0)
			sf_queue_start_file(queue, file, true);
		else if ((file = sf_queue_claim_file(queue)) >= 0)
			sf_queue_start_file(queue, file, false);
		else if (queue->next_file < queue->end_file)
			sf_queue_join_file(queue, queue->next_file++);
		else
			return false;
		if (queue->mode == SF_READ_WHOLE || queue->known_rows > 0)
			return true;
	}
}

/* Moves on to the next part. At the end it closes the reader, and returns false. */
bool
sf_queue_next(SfFileQueue *queue)
{
	ErrorContextCallback callback = {error_context_stack, add_last_words, queue};
	bool found;

	error_context_stack = &callback;
	found = next_part(queue);
	if (!found)
		sf_queue_close_file(queue);
	error_context_stack = callback.previous;
	if (!found)
	{
		if (queue->index != NULL)
			sf_index_scan_release(queue->index);
		return false;
	}
	queue->part_is_counted = queue->known_rows > 0;
	sf_counter_add(queue->counters, SF_COUNT_CHUNKS, 1);
	sf_counter_add(queue->counters, SF_COUNT_WORKER_CHUNKS, IsParallelWorker());
	return true;
}

/*
 * Moves on to the next batch of the current part, and returns its number of rows, or 0 at the end
 * of the part. Under part_is_counted the rows are not in the reader, and have nothing to extract.
 */
int
sf_queue_next_batch(SfFileQueue *queue)
{
	ErrorContextCallback callback = {error_context_stack, add_last_words, queue};
	int nrows = (int) Min(queue->known_rows, queue->reader->max_rows);

	if (queue->part_is_counted)
	{
		queue->known_rows -= nrows;
		return nrows;
	}
	if (queue->mode == SF_READ_CACHED)
		return queue->blocks.next_batch(queue->blocks.argument);
	error_context_stack = &callback;
	nrows = sf_reader_next(queue->reader) ? queue->reader->nrows : 0;
	error_context_stack = callback.previous;
	return nrows;
}

/*
 * Ends a part. Returns true if that ends a file which had bad records and no good one. Of a file
 * that was read in part, that is never known.
 */
bool
sf_queue_finish_part(SfFileQueue *queue, bool any_good, bool any_bad)
{
	bool ends_file = queue->mode == SF_READ_WHOLE;

	if (queue->mode == SF_READ_CACHED)
	{
		any_good = queue->any_good |=
			any_good || queue->blocks.has_skipped_rows(queue->blocks.argument);
		any_bad = queue->any_bad |= any_bad;
		ends_file = queue->next_chunk == queue->layout.nchunks;
	}
	if (queue->mode != SF_READ_BLOCKS && queue->shares_chunks)
		ends_file = sf_finish_chunk(queue->shared, queue->file, &any_good, &any_bad);
	return ends_file && any_bad && !any_good;
}

/* Brings the count of bytes up to date. A chunk is counted whole when it is loaded. */
void
sf_queue_count_bytes(SfFileQueue *queue)
{
	const SfSource *source = queue->reader->input->source;
	bool is_in_order = queue->mode == SF_READ_WHOLE ||
					   (queue->mode == SF_READ_CACHED && queue->layout.nchunks == SF_NO_LIMIT);

	if (!is_in_order || source == NULL || source->offset == queue->counted_bytes)
		return;
	sf_counter_add(queue->counters, SF_COUNT_BYTES, source->offset - queue->counted_bytes);
	queue->counted_bytes = source->offset;
}

/* Returns whether any process of the scan has looked a file up in the index. */
bool
sf_queue_has_asked_index(SfFileQueue *queue)
{
	return sf_counter_get(queue->counters, SF_COUNT_FILES_NOT_INDEXED) > 0 ||
		   sf_counter_get(queue->counters, SF_COUNT_BLOCKS_READ) > 0 ||
		   sf_counter_get(queue->counters, SF_COUNT_BLOCKS_SKIPPED) > 0;
}
