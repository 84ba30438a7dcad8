/*
 * file_queue.c
 *		Sets a reader on one piece of the input after another: a program, a file or a chunk.
 *
 * In a parallel scan each process takes files of its own while there are any, and then helps with
 * the chunks of the others' files.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "miscadmin.h"
#include "portability/instr_time.h"

#include "common/printable.h"
#include "input/files.h"
#include "scan/file_queue.h"

/* A queue with no files yet. */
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

/* Takes on a list of files. */
void
sf_queue_set_files(SfFileQueue *queue, List *files)
{
	const char *filename = queue->reader->options->filename;

	queue->files = files;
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

	if (options->program != NULL)
	{
		SfFile *command = palloc(sizeof(SfFile));

		*command = (SfFile){.path = options->program, .size = -1};
		sf_queue_set_files(queue, list_make1(command));
		return;
	}
	sf_queue_set_files(queue, sf_list_files(&options->root, options->filename, true));
	if (queue->files == NIL && !options->allow_no_files)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
						errmsg("no file matches \"%s\"", options->filename),
						errhint("To read that as an empty table, set allow_no_files 'true'.")));
}

/* Joins a parallel scan. A worker gets its files from it. */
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

/* Leaves a parallel scan, whose memory is about to go, and keeps its counts. */
void
sf_queue_unshare(SfFileQueue *queue)
{
	if (queue->shared == NULL)
		return;
	sf_counters_init(&queue->own_counters, queue->counters);
	queue->counters = &queue->own_counters;
	queue->shared = NULL;
	queue->in_chunks = false;
	queue->next_file = list_length(queue->files);
}

/* Closes what is open, and goes back to the start. */
void
sf_queue_restart(SfFileQueue *queue)
{
	sf_reader_close(queue->reader);
	queue->next_file = 0;
	queue->file = -1;
	queue->in_chunks = false;
	if (queue->shared == NULL)
		sf_counters_restart(queue->counters);
}

/* The path or command in hand. */
static const char *
path_in_hand(const SfFileQueue *queue)
{
	return ((SfFile *) list_nth(queue->files, queue->file))->path;
}

/* The same, printable and good for the whole execution; NULL if there is none. */
const char *
sf_queue_name(SfFileQueue *queue)
{
	if (queue->file < 0)
		return NULL;
	if (queue->names[queue->file] == NULL)
		queue->names[queue->file] =
			MemoryContextStrdup(queue->context, sf_printable(path_in_hand(queue)));
	return queue->names[queue->file];
}

/* Takes a file in hand, and returns whether it is to be read. */
static bool
take_file(SfFileQueue *queue, int file)
{
	CHECK_FOR_INTERRUPTS();
	sf_reader_close(queue->reader);
	queue->file = file;
	queue->in_chunks = false;
	queue->counted_bytes = 0;
	return queue->handler(queue->handler_argument, list_nth(queue->files, file));
}

/* Opens a file that is this process's to open, unless it is to be skipped. */
static bool
open_file(SfFileQueue *queue, int file)
{
	bool wanted = take_file(queue, file);

	sf_counter_add(queue->counters, wanted ? SF_COUNT_FILES_READ : SF_COUNT_FILES_SKIPPED, 1);
	if (wanted)
		sf_reader_open(queue->reader, path_in_hand(queue));
	return wanted;
}

/* Decides whether the file just opened is worth sharing and can be, and tells the others. */
static void
offer_file(SfFileQueue *queue)
{
	SfReader *reader = queue->reader;
	SfSeam first = {0};

	if (!reader->finished)
	{
		const struct stat *status = &reader->input->source->status;

		queue->cut = (SfCutFile){
			.device = status->st_dev, .inode = status->st_ino, .chunk_size = reader->chunk_size};
		queue->in_chunks = status->st_size > 2 * queue->cut.chunk_size &&
						   sf_find_extent(reader, &queue->cut.extent, &first);
	}
	sf_publish_file(queue->shared, queue->file, queue->in_chunks ? &queue->cut : NULL, first);
}

/* Opens a file that another process has cut, and reads its header for itself. */
static void
join_file(SfFileQueue *queue, int file)
{
	const SfInput *input = queue->reader->input;

	take_file(queue, file);
	sf_reader_open(queue->reader, path_in_hand(queue));
	if (input->source->status.st_dev != queue->cut.device ||
		input->source->status.st_ino != queue->cut.inode || !input->seekable ||
		input->source->status.st_size < queue->cut.extent.end)
		ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
						errmsg("file \"%s\" was replaced or truncated during the scan",
							   sf_queue_name(queue))));
	queue->in_chunks = true;
}

/* Counts the time since a moment as work that cannot be shared. */
static void
count_serial_time(SfFileQueue *queue, instr_time since)
{
	instr_time now;

	INSTR_TIME_SET_CURRENT(now);
	INSTR_TIME_SUBTRACT(now, since);
	sf_counter_add(queue->counters, SF_COUNT_SERIAL_NS, (int64) (INSTR_TIME_GET_DOUBLE(now) * 1e9));
}

/* Sets the reader on another chunk of the file in hand, if there is one. */
static bool
next_chunk(SfFileQueue *queue)
{
	int64 number = sf_claim_chunk(queue->shared, queue->file);
	int64 start = queue->cut.extent.start + number * queue->cut.chunk_size;
	int64 end = Min(start + queue->cut.chunk_size, queue->cut.extent.end);
	SfChunk chunk;
	SfSeam before;
	instr_time since;

	if (number < 0)
		return false;
	chunk = sf_load_chunk(queue->reader, &queue->cut.extent, start, end);
	before = sf_await_seam(queue->shared, queue->file, number);
	INSTR_TIME_SET_CURRENT(since);
	sf_publish_seam(queue->shared, queue->file, sf_seam_after(queue->reader, &chunk, before));
	count_serial_time(queue, since);

	sf_enter_chunk(queue->reader, &chunk, before);
	sf_counter_add(queue->counters, SF_COUNT_BYTES, number == 0 ? end : end - start);
	return true;
}

/* Opens and publishes a file that this process has claimed, and returns whether it is read. */
static bool
open_shared_file(SfFileQueue *queue, int file)
{
	instr_time since;
	bool wanted;

	INSTR_TIME_SET_CURRENT(since);
	wanted = open_file(queue, file);
	offer_file(queue);
	if (queue->in_chunks)
		count_serial_time(queue, since);
	return wanted;
}

/* sf_queue_next for a parallel scan. */
static bool
next_shared(SfFileQueue *queue)
{
	while (!queue->in_chunks || !next_chunk(queue))
	{
		int file = sf_claim_file(queue->shared);

		queue->in_chunks = false;
		if (file >= 0)
		{
			if (open_shared_file(queue, file) && !queue->in_chunks)
				return true;
		}
		else if (queue->next_file == list_length(queue->files))
			return false;
		else if (sf_await_file(queue->shared, queue->next_file++, &queue->cut))
			join_file(queue, queue->next_file - 1);
	}
	return true;
}

/* sf_queue_next for a serial scan. */
static bool
next_own(SfFileQueue *queue)
{
	while (queue->next_file < list_length(queue->files))
		if (open_file(queue, queue->next_file++))
			return true;
	return false;
}

/* Sets the reader on the next piece. At the end it closes it, and returns false. */
bool
sf_queue_next(SfFileQueue *queue)
{
	if (queue->shared != NULL ? next_shared(queue) : next_own(queue))
	{
		sf_counter_add(queue->counters, SF_COUNT_CHUNKS, 1);
		sf_counter_add(queue->counters, SF_COUNT_WORKER_CHUNKS, IsParallelWorker());
		return true;
	}
	sf_reader_close(queue->reader);
	return false;
}

/* Ends a piece. Returns true if that ends a file that had bad records and no good one. */
bool
sf_queue_finish_piece(SfFileQueue *queue, bool any_good, bool any_bad)
{
	if (queue->in_chunks && !sf_finish_chunk(queue->shared, queue->file, &any_good, &any_bad))
		return false;
	return any_bad && !any_good;
}

/* Brings the count of bytes up to date. A chunk is counted whole when it is loaded. */
void
sf_queue_count_bytes(SfFileQueue *queue)
{
	const SfSource *source = queue->reader->input->source;

	if (queue->in_chunks || source == NULL || source->offset == queue->counted_bytes)
		return;
	sf_counter_add(queue->counters, SF_COUNT_BYTES, source->offset - queue->counted_bytes);
	queue->counted_bytes = source->offset;
}
