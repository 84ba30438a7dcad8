/*
 * file_start.c
 *		Opens the next file of a scan's queue, and decides how it is read.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "index/index_scan.h"
#include "scan/file_queue.h"

#define REMOTE_CHUNK_FACTOR 64
#define LARGEST_REMOTE_CHUNK ((int64) 16 * 1024 * 1024)

/* For each remote file that is read, up to so many more are asked for. */
#define FILES_AHEAD_STEP 4

/* The index is preferred to the column cache if it wants no more than one block in so many. */
#define SPARSE_BLOCKS 32

static SfFile *
current_file(const SfFileQueue *queue)
{
	return list_nth(queue->files, queue->file);
}

/* Closes the current file, which the reader may not have begun on. */
void
sf_queue_close_file(SfFileQueue *queue)
{
	if (queue->source != NULL && queue->reader->input->source == NULL)
		sf_source_close(queue->source);
	queue->source = NULL;
	sf_reader_close(queue->reader);
}

/* Makes a file the current one, and returns whether the scan wants it. */
static bool
select_file(SfFileQueue *queue, int file)
{
	CHECK_FOR_INTERRUPTS();
	sf_queue_close_file(queue);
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
void
sf_queue_count_serial_time(SfFileQueue *queue, instr_time since)
{
	instr_time now;

	INSTR_TIME_SET_CURRENT(now);
	INSTR_TIME_SUBTRACT(now, since);
	sf_counter_add(queue->counters, SF_COUNT_SERIAL_NS, (int64) (INSTR_TIME_GET_DOUBLE(now) * 1e9));
}

/* Returns the number of the next file for this process to open, or -1. */
int
sf_queue_claim_file(SfFileQueue *queue)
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
		 (file = sf_queue_claim_file(queue)) >= 0;
		 i++)
	{
		if (queue->shared != NULL)
			sf_publish_file(queue->shared, file, NULL, queue->seam);
		sf_early_open(queue->early, file);
		sf_counter_add(queue->counters, SF_COUNT_FILES_AHEAD, 1);
	}
}

/* Starts on a file that no other process has claimed, and decides how it is read. */
void
sf_queue_start_file(SfFileQueue *queue, int file, bool is_early)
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
	else if (queue->listener != NULL && queue->reader->input->source != NULL)
		cut_for_listener(queue);
	if (queue->shares_chunks)
		sf_queue_count_serial_time(queue, since);
}

/* Opens the current file's path, if that still leads to the file that another process has open. */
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
void
sf_queue_join_file(SfFileQueue *queue, int file)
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
