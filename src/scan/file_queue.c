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

/* A feed with no files yet. */
SfFeed *
sf_feed_create(SfReader *reader, SfFileHandler handler, void *argument)
{
	SfFeed *feed = palloc0(sizeof(SfFeed));

	feed->reader = reader;
	feed->handler = handler;
	feed->handler_argument = argument;
	feed->context = CurrentMemoryContext;
	feed->tally = &feed->own_tally;
	feed->file = -1;
	sf_tally_init(feed->tally, NULL);
	return feed;
}

/* Takes on a list of files. */
static void
set_files(SfFeed *feed, List *files)
{
	const char *filename = feed->reader->options->filename;

	feed->files = files;
	feed->names = MemoryContextAllocZero(feed->context, sizeof(char *) * list_length(files));
	feed->total_size = sf_total_size(files);
	feed->reader->tolerates_empty = filename != NULL && files != NIL &&
									strcmp(((SfFile *) linitial(files))->path, filename) != 0;
}

/* Expands the table's pattern, once for the whole execution. */
void
sf_feed_list_files(SfFeed *feed)
{
	const SfOptions *options = feed->reader->options;

	if (options->program != NULL)
	{
		SfFile *command = palloc(sizeof(SfFile));

		*command = (SfFile){.path = options->program, .size = -1};
		set_files(feed, list_make1(command));
		return;
	}
	set_files(feed, sf_list_files(options->filename, true));
	if (feed->files == NIL && !options->allow_no_files)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
						errmsg("no file matches \"%s\"", options->filename),
						errhint("To read that as an empty table, set allow_no_files 'true'.")));
}

/* Joins a parallel scan. A worker gets its files from it. */
void
sf_feed_share(SfFeed *feed, SfShared *shared)
{
	if (IsParallelWorker())
	{
		MemoryContext outer = MemoryContextSwitchTo(feed->context);

		set_files(feed, sf_shared_files(shared));
		MemoryContextSwitchTo(outer);
	}
	feed->shared = shared;
	feed->tally = sf_shared_tally(shared);
}

/* Leaves a parallel scan, whose memory is about to go, and keeps its counts. */
void
sf_feed_unshare(SfFeed *feed)
{
	if (feed->shared == NULL)
		return;
	sf_tally_init(&feed->own_tally, feed->tally);
	feed->tally = &feed->own_tally;
	feed->shared = NULL;
	feed->in_chunks = false;
	feed->next_file = list_length(feed->files);
}

/* Closes what is open, and goes back to the start. */
void
sf_feed_restart(SfFeed *feed)
{
	sf_reader_close(feed->reader);
	feed->next_file = 0;
	feed->file = -1;
	feed->in_chunks = false;
	if (feed->shared == NULL)
		sf_tally_restart(feed->tally);
}

/* The path or command in hand. */
static const char *
path_in_hand(const SfFeed *feed)
{
	return ((SfFile *) list_nth(feed->files, feed->file))->path;
}

/* The same, printable and good for the whole execution; NULL if there is none. */
const char *
sf_feed_name(SfFeed *feed)
{
	if (feed->file < 0)
		return NULL;
	if (feed->names[feed->file] == NULL)
		feed->names[feed->file] =
			MemoryContextStrdup(feed->context, sf_printable(path_in_hand(feed)));
	return feed->names[feed->file];
}

/* Takes a file in hand, and returns whether it is to be read. */
static bool
take_file(SfFeed *feed, int file)
{
	CHECK_FOR_INTERRUPTS();
	sf_reader_close(feed->reader);
	feed->file = file;
	feed->in_chunks = false;
	feed->counted_bytes = 0;
	return feed->handler(feed->handler_argument, path_in_hand(feed));
}

/* Opens a file that is this process's to open, unless it is to be skipped. */
static bool
open_file(SfFeed *feed, int file)
{
	bool wanted = take_file(feed, file);

	sf_tally_add(feed->tally, wanted ? SF_COUNT_FILES_READ : SF_COUNT_FILES_SKIPPED, 1);
	if (wanted)
		sf_reader_open(feed->reader, path_in_hand(feed));
	return wanted;
}

/* Decides whether the file just opened is worth sharing and can be, and tells the others. */
static void
offer_file(SfFeed *feed)
{
	SfReader *reader = feed->reader;
	SfSeam first = {0};

	if (!reader->finished)
	{
		const struct stat *status = &reader->input->source->status;

		feed->cut = (SfCutFile){
			.device = status->st_dev, .inode = status->st_ino, .chunk_size = reader->chunk_size};
		feed->in_chunks = status->st_size > 2 * feed->cut.chunk_size &&
						  sf_find_extent(reader, &feed->cut.extent, &first);
	}
	sf_publish_file(feed->shared, feed->file, feed->in_chunks ? &feed->cut : NULL, first);
}

/* Opens a file that another process has cut, and reads its header for itself. */
static void
join_file(SfFeed *feed, int file)
{
	const SfInput *input = feed->reader->input;

	take_file(feed, file);
	sf_reader_open(feed->reader, path_in_hand(feed));
	if (input->source->status.st_dev != feed->cut.device ||
		input->source->status.st_ino != feed->cut.inode || !input->seekable ||
		input->source->status.st_size < feed->cut.extent.end)
		ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
						errmsg("file \"%s\" was replaced or truncated during the scan",
							   sf_feed_name(feed))));
	feed->in_chunks = true;
}

/* Counts the time since a moment as work that cannot be shared. */
static void
count_serial_time(SfFeed *feed, instr_time since)
{
	instr_time now;

	INSTR_TIME_SET_CURRENT(now);
	INSTR_TIME_SUBTRACT(now, since);
	sf_tally_add(feed->tally, SF_COUNT_SERIAL_NS, (int64) (INSTR_TIME_GET_DOUBLE(now) * 1e9));
}

/* Sets the reader on another chunk of the file in hand, if there is one. */
static bool
next_chunk(SfFeed *feed)
{
	int64 number = sf_claim_chunk(feed->shared, feed->file);
	int64 start = feed->cut.extent.start + number * feed->cut.chunk_size;
	int64 end = Min(start + feed->cut.chunk_size, feed->cut.extent.end);
	SfChunk chunk;
	SfSeam before;
	instr_time since;

	if (number < 0)
		return false;
	chunk = sf_load_chunk(feed->reader, &feed->cut.extent, start, end);
	before = sf_await_seam(feed->shared, feed->file, number);
	INSTR_TIME_SET_CURRENT(since);
	sf_publish_seam(feed->shared, feed->file, sf_seam_after(feed->reader, &chunk, before));
	count_serial_time(feed, since);

	sf_enter_chunk(feed->reader, &chunk, before);
	sf_tally_add(feed->tally, SF_COUNT_BYTES, number == 0 ? end : end - start);
	return true;
}

/* Opens and publishes a file that this process has claimed, and returns whether it is read. */
static bool
open_shared_file(SfFeed *feed, int file)
{
	instr_time since;
	bool wanted;

	INSTR_TIME_SET_CURRENT(since);
	wanted = open_file(feed, file);
	offer_file(feed);
	if (feed->in_chunks)
		count_serial_time(feed, since);
	return wanted;
}

/* sf_feed_next for a parallel scan. */
static bool
next_shared(SfFeed *feed)
{
	while (!feed->in_chunks || !next_chunk(feed))
	{
		int file = sf_claim_file(feed->shared);

		feed->in_chunks = false;
		if (file >= 0)
		{
			if (open_shared_file(feed, file) && !feed->in_chunks)
				return true;
		}
		else if (feed->next_file == list_length(feed->files))
			return false;
		else if (sf_await_file(feed->shared, feed->next_file++, &feed->cut))
			join_file(feed, feed->next_file - 1);
	}
	return true;
}

/* sf_feed_next for a serial scan. */
static bool
next_own(SfFeed *feed)
{
	while (feed->next_file < list_length(feed->files))
		if (open_file(feed, feed->next_file++))
			return true;
	return false;
}

/* Sets the reader on the next piece. At the end it closes it, and returns false. */
bool
sf_feed_next(SfFeed *feed)
{
	if (feed->shared != NULL ? next_shared(feed) : next_own(feed))
	{
		sf_tally_add(feed->tally, SF_COUNT_CHUNKS, 1);
		sf_tally_add(feed->tally, SF_COUNT_WORKER_CHUNKS, IsParallelWorker());
		return true;
	}
	sf_reader_close(feed->reader);
	return false;
}

/* Ends a piece. Returns true if that ends a file that had bad records and no good one. */
bool
sf_feed_finish_piece(SfFeed *feed, bool any_good, bool any_bad)
{
	if (feed->in_chunks && !sf_finish_chunk(feed->shared, feed->file, &any_good, &any_bad))
		return false;
	return any_bad && !any_good;
}

/* Brings the tally of bytes up to date. A chunk is counted whole when it is loaded. */
void
sf_feed_count_bytes(SfFeed *feed)
{
	const SfSource *source = feed->reader->input->source;

	if (feed->in_chunks || source == NULL || source->offset == feed->counted_bytes)
		return;
	sf_tally_add(feed->tally, SF_COUNT_BYTES, source->offset - feed->counted_bytes);
	feed->counted_bytes = source->offset;
}
