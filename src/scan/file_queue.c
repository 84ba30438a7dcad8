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
#include "miscadmin.h"
#include "portability/instr_time.h"

#include "common/printable.h"
#include "index/index_scan.h"
#include "scan/file_queue.h"
#include "store/shard.h"
#include "store/steady_list.h"

#define REMOTE_CHUNK_FACTOR 64
#define LARGEST_REMOTE_CHUNK ((int64) 16 * 1024 * 1024)

/* For each remote file that is read, up to so many more are asked for. */
#define FILES_AHEAD_STEP 4

/* The index is preferred to the column cache if it wants no more than one block in so many. */
#define SPARSE_BLOCKS 32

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

/* Closes the current file, which the reader may not have begun on. */
static void
close_file(SfFileQueue *queue)
{
	if (queue->source != NULL && queue->reader->input->source == NULL)
		sf_source_close(queue->source);
	queue->source = NULL;
	sf_reader_close(queue->reader);
}

/* Closes what is open, and goes back to the start. */
void
sf_queue_restart(SfFileQueue *queue)
{
	close_file(queue);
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

static SfFile *
current_file(const SfFileQueue *queue)
{
	return list_nth(queue->files, queue->file);
}

/* Returns the current path or command, printable and good for the whole execution, or NULL. */
const char *
sf_queue_name(SfFileQueue *queue)
{
	if (queue->file < 0)
		return NULL;
	if (queue->names[queue->file] == NULL)
		queue->names[queue->file] =
			MemoryContextStrdup(queue->context, sf_printable(current_file(queue)->path));
	return queue->names[queue->file];
}

/* Makes a file the current one, and returns whether the scan wants it. */
static bool
select_file(SfFileQueue *queue, int file)
{
	CHECK_FOR_INTERRUPTS();
	close_file(queue);
	queue->file = file;
	queue->mode = SF_READ_NOTHING;
	queue->shares_chunks = queue->any_good = queue->any_bad = false;
	queue->next_chunk = queue->next_expected = queue->counted_bytes = queue->known_rows = 0;
	return queue->handler(queue->handler_argument, current_file(queue));
}

/* Has the reader read up to the open file's first row, unless it has. */
void
sf_queue_begin_text(SfFileQueue *queue)
{
	SfReader *reader = queue->reader;

	if (reader->input->source != NULL)
		return;
	sf_input_begin(reader->input, reader->options, queue->source);
	sf_reader_begin(reader);
}

/* Opens the current file. Only regular files can be followed, and are not read from at once. */
static void
open_file(SfFileQueue *queue, bool reads_whole)
{
	SfReader *reader = queue->reader;

	if (current_file(queue)->size < 0 || reader->options->root.pinned != NULL)
		sf_reader_open(reader, current_file(queue)->path);
	else
	{
		MemoryContext outer = MemoryContextSwitchTo(reader->input->context);

		queue->source = sf_early_take(queue->early, queue->file);
		if (queue->source == NULL)
			queue->source = sf_open_listed_file(queue->follower, current_file(queue), reads_whole);
		MemoryContextSwitchTo(outer);
	}
}

/* Returns whether the open file is the very one that an entry describes. */
static bool
is_described(const SfFileQueue *queue, const SfEntry *entry)
{
	return queue->source != NULL &&
		   sf_stamp_counts(&entry->header.stamp, entry->index->definition, &queue->source->file);
}

/* Returns where the blocks of a file with a valid entry lie. */
static SfChunkLayout
layout_of_entry(const SfEntryHeader *header)
{
	return (SfChunkLayout){.extent = header->extent,
						   .chunk_size = header->block_size,
						   .nchunks = header->nblocks,
						   .is_indexed = true};
}

/*
 * Asks the index which blocks of the current file are needed, and opens the file if any are. Sets
 * the mode, and returns how many are needed.
 */
static int64
open_with_index(SfFileQueue *queue)
{
	const SfBlockChoice *choice = sf_index_scan_choose_blocks(queue->index, current_file(queue));
	const SfEntryHeader *header;

	queue->mode = SF_READ_WHOLE;
	if (choice == NULL || choice->nwanted > 0)
		open_file(queue, queue->reads_all && choice == NULL);
	if (choice == NULL || (choice->nwanted > 0 && !is_described(queue, &choice->entry)))
	{
		sf_counter_add(queue->counters, SF_COUNT_FILES_NOT_INDEXED, 1);
		return 0;
	}

	header = &choice->entry.header;

	/* The cache would count the bad rows of the blocks that the index skips. */
	if (queue->blocks.argument != NULL && choice->nwanted * SPARSE_BLOCKS > header->nblocks &&
		queue->reader->options->on_error != SF_ON_ERROR_IGNORE)
		return 0;
	queue->known_rows = choice->known_rows;
	if (choice->nwanted == 0)
	{
		queue->mode = SF_READ_NOTHING;
		sf_counter_add(queue->counters, SF_COUNT_BLOCKS_SKIPPED, header->nblocks);
	}
	else if (header->block_size > 0 && (choice->nwanted < header->nblocks || choice->may_narrow))
	{
		queue->mode = SF_READ_BLOCKS;
		queue->layout = layout_of_entry(header);
	}
	else
		sf_counter_add(queue->counters, SF_COUNT_BLOCKS_READ, header->nblocks);
	return choice->nwanted;
}

/* Has the file that was just opened read in chunks, if it can be and is larger than a size. */
static void
cut_file(SfFileQueue *queue, int64 chunk_size, int64 least_size)
{
	const SfFile *file = &queue->reader->input->source->file;
	SfChunkLayout layout = {.chunk_size = chunk_size, .identity = file->identity};

	if (queue->reader->finished || file->size <= least_size ||
		!sf_find_extent(queue->reader, &layout.extent, &queue->seam))
		return;
	layout.nchunks = (layout.extent.end - layout.extent.start - 1) / chunk_size + 1;
	queue->layout = layout;
	queue->mode = SF_READ_CHUNKS;
}

/* Cuts the file that was just opened as the listener asks, and tells it of the result. */
static void
cut_for_listener(SfFileQueue *queue)
{
	const SfChunkListener *listener = queue->listener;

	cut_file(queue, listener->chunk_size, listener->chunk_size);
	listener->file_opened(listener->argument, queue->reader->input->source,
						  queue->mode == SF_READ_CHUNKS ? &queue->layout.extent : NULL);
}

/* Tells the other processes whether the current file has enough chunks for them to help. */
static void
offer_file(SfFileQueue *queue, int64 wanted_blocks)
{
	const int64 few = 2;
	const SfFile *file = current_file(queue);
	bool is_remote = sf_is_remote(&queue->reader->options->root, file->path);
	int64 size = queue->reader->chunk_size;

	/* A process cannot know its next chunk, so each costs it a wait for a remote store. */
	if (is_remote)
		size = Max(size, Min(size * REMOTE_CHUNK_FACTOR, LARGEST_REMOTE_CHUNK));
	if (queue->mode == SF_READ_WHOLE)
		cut_file(queue, size, few * size);
	queue->shares_chunks = queue->mode == SF_READ_CHUNKS ||
						   (queue->mode == SF_READ_BLOCKS && wanted_blocks > few && !is_remote) ||
						   (queue->mode == SF_READ_CACHED && queue->layout.nchunks > 1 &&
							queue->layout.nchunks != SF_NO_LIMIT);
	sf_publish_file(queue->shared, queue->file, queue->shares_chunks ? &queue->layout : NULL,
					queue->seam);
}

/* Counts the time since a moment as work that other processes may have had to wait for. */
static void
count_serial_time(SfFileQueue *queue, instr_time since)
{
	instr_time now;

	INSTR_TIME_SET_CURRENT(now);
	INSTR_TIME_SUBTRACT(now, since);
	sf_counter_add(queue->counters, SF_COUNT_SERIAL_NS, (int64) (INSTR_TIME_GET_DOUBLE(now) * 1e9));
}

/* Returns the number of the next file for this process to open, or -1. */
static int
claim_file(SfFileQueue *queue)
{
	if (queue->shared != NULL)
		return sf_claim_file(queue->shared);
	return queue->next_file < queue->end_file ? queue->next_file++ : -1;
}

/* Claims and opens more remote files. Others are told at once that these need no help. */
static void
read_ahead(SfFileQueue *queue)
{
	int file;

	for (int i = 0;
		 i < FILES_AHEAD_STEP && sf_early_has_room(queue->early, queue->shared != NULL) &&
		 (file = claim_file(queue)) >= 0;
		 i++)
	{
		if (queue->shared != NULL)
			sf_publish_file(queue->shared, file, NULL, queue->seam);
		sf_early_open(queue->early, file);
		sf_counter_add(queue->counters, SF_COUNT_FILES_AHEAD, 1);
	}
}

/* Starts on a file that no other process has claimed, and decides how it is read. */
static void
start_file(SfFileQueue *queue, int file, bool is_early)
{
	int64 wanted_blocks = 0;
	instr_time since;
	bool is_wanted;
	bool asks_index;

	INSTR_TIME_SET_CURRENT(since);
	is_wanted = select_file(queue, file);
	asks_index = is_wanted && queue->index != NULL && sf_index_scan_can_skip(queue->index);
	if (asks_index)
		wanted_blocks = open_with_index(queue);
	else if (is_wanted)
	{
		open_file(queue, queue->reads_all);
		queue->mode = SF_READ_WHOLE;
	}
	if (queue->mode == SF_READ_WHOLE && queue->source != NULL && queue->blocks.argument != NULL &&
		queue->blocks.take_file(queue->blocks.argument))
		queue->mode = SF_READ_CACHED;
	else if (queue->mode != SF_READ_NOTHING)
		sf_queue_begin_text(queue);
	if (!asks_index && queue->reader->input->source != NULL)
		read_ahead(queue);
	sf_counter_add(queue->counters,
				   queue->mode != SF_READ_NOTHING ? SF_COUNT_FILES_READ : SF_COUNT_FILES_SKIPPED,
				   1);

	if (queue->shared != NULL && !is_early)
		offer_file(queue, wanted_blocks);
	else if (queue->listener != NULL && is_wanted)
		cut_for_listener(queue);
	if (queue->shares_chunks)
		count_serial_time(queue, since);
}

/* Opens the current file's path, if that still leads to the file that another process has opened.
 */
static bool
open_if_there(SfFileQueue *queue, SfIdentity identity)
{
	SfReader *reader = queue->reader;
	MemoryContext outer = MemoryContextSwitchTo(reader->input->context);

	queue->source =
		sf_is_remote(&reader->options->root, current_file(queue)->path)
			? sf_open_listed_file(queue->follower, current_file(queue), false)
			: sf_open_if_there(&reader->options->root,
							   &(SfFile){.path = current_file(queue)->path, .identity = identity});
	MemoryContextSwitchTo(outer);
	return queue->source != NULL;
}

/* Opens a file that another process has cut into chunks, if it is still where it was listed. */
static bool
join_chunks(SfFileQueue *queue)
{
	SfReader *reader = queue->reader;

	if (!open_if_there(queue, queue->layout.identity))
		return false;
	sf_input_begin(reader->input, reader->options, queue->source);
	if (!reader->input->seekable || queue->source->file.size < queue->layout.extent.end)
		return false;
	sf_reader_begin(reader);
	return true;
}

/* Opens a file that another process reads by the index, if its entry is valid for this one too. */
static bool
join_blocks(SfFileQueue *queue)
{
	const SfBlockChoice *choice;

	if (queue->index == NULL || !sf_index_scan_can_skip(queue->index))
		return false;
	choice = sf_index_scan_choose_blocks(queue->index, current_file(queue));
	return choice != NULL && choice->entry.header.block_size == queue->layout.chunk_size &&
		   choice->entry.header.nblocks == queue->layout.nchunks &&
		   open_if_there(queue, current_file(queue)->identity) &&
		   is_described(queue, &choice->entry);
}

/* Opens a file that another process reads through the column cache, if it has the same version. */
static bool
join_cached(SfFileQueue *queue)
{
	return queue->blocks.argument != NULL && open_if_there(queue, queue->layout.identity) &&
		   queue->blocks.join_file(queue->blocks.argument);
}

/* Helps with a file that another process has claimed, if it has chunks left and can be had. */
static void
join_file(SfFileQueue *queue, int file)
{
	if (!sf_await_file(queue->shared, file, &queue->layout))
		return;
	select_file(queue, file);
	if (queue->layout.is_cached)
		queue->mode = join_cached(queue) ? SF_READ_CACHED : SF_READ_NOTHING;
	else if (queue->layout.is_indexed)
		queue->mode = join_blocks(queue) ? SF_READ_BLOCKS : SF_READ_NOTHING;
	else
		queue->mode = join_chunks(queue) ? SF_READ_CHUNKS : SF_READ_NOTHING;
	if (queue->mode == SF_READ_BLOCKS)
		sf_queue_begin_text(queue);
	queue->shares_chunks = queue->mode != SF_READ_NOTHING;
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
	count_serial_time(queue, since);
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
			start_file(queue, file, true);
		else if ((file = claim_file(queue)) >= 0)
			start_file(queue, file, false);
		else if (queue->next_file < queue->end_file)
			join_file(queue, queue->next_file++);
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
		close_file(queue);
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
