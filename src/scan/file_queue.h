/*
 * file_queue.h
 *		Sets a scan's reader on one part of its input after another.
 *
 * A part is what one process reads in one go: a program's output, a whole file, or a chunk of a
 * file. The queue lists the files, leaves out those that the scan or the index rules out, and in a
 * parallel scan shares the rest with the other processes.
 */
#ifndef SF_SCAN_FILE_QUEUE_H
#define SF_SCAN_FILE_QUEUE_H

#include "portability/instr_time.h"

#include "scan/shared.h"
#include "store/follower.h"
#include "store/early_sources.h"

/* Is told of each file before it is opened, and returns whether the file is to be read. */
typedef bool (*SfFileHandler)(void *argument, const SfFile *file);

/* Has a serial scan read its files in chunks, and is told where those lie. */
typedef struct SfChunkListener
{
	int64 chunk_size;
	void (*file_opened)(void *argument, const SfSource *source, const SfExtent *extent_or_null);
	void (*chunk_entered)(void *argument, SfSeam seam);
	void *argument;
} SfChunkListener;

/* Reads files by the blocks of the column cache. Each block is a part. */
typedef struct SfBlockReader
{
	/* Sets the queue's layout and seam for the file that it has opened, or returns false. */
	bool (*take_file)(void *argument);

	/* Returns whether the open file can be read by a layout that another process has set. */
	bool (*join_file)(void *argument);

	/* These may move the queue's seam on, and set the number of chunks if that was SF_NO_LIMIT. */
	void (*begin_block)(void *argument, int64 block);
	int (*next_batch)(void *argument);

	bool (*has_skipped_rows)(void *argument);
	void *argument; /* NULL if the scan has no such reader */
} SfBlockReader;

/* How the current file is read. */
typedef enum SfReadMode
{
	SF_READ_NOTHING,
	SF_READ_WHOLE,
	SF_READ_CHUNKS, /* all its chunks, each of which yields the seam of the next */
	SF_READ_BLOCKS, /* the chunks that the index wants, with the seams that it has stored */
	SF_READ_CACHED  /* by the SfBlockReader */
} SfReadMode;

typedef struct SfFileQueue
{
	SfReader *reader;
	SfFileHandler handler;
	void *handler_argument;
	MemoryContext context;
	struct SfIndexScan *index;       /* NULL if the scan may not use one */
	const SfChunkListener *listener; /* the caller may set this before the first part */
	SfBlockReader blocks;            /* likewise */
	bool reads_all;                  /* no row will be left unread */
	bool shows_last_words;           /* of a program that fails */

	List *files;  /* of SfFile; see sf_list_table */
	char **names; /* their printable paths, made when needed */
	SfFollower *follower;
	SfEarlySources *early; /* NULL unless the files are remote */
	int64 total_size;
	int next_file;    /* to open; in a parallel scan, the next to help with */
	int end_file;     /* the number after the last one to read */
	SfShared *shared; /* NULL unless the scan is parallel */
	SfCounters *counters;
	SfCounters own_counters;

	/* The current file. */
	int file;         /* -1 if there is none */
	SfSource *source; /* if it is regular and open; the reader may not have begun on it */
	SfReadMode mode;
	SfChunkLayout layout;
	bool shares_chunks;  /* they are claimed from the shared state */
	int64 next_chunk;    /* otherwise, the next one */
	SfSeam seam;         /* and under SF_READ_CHUNKS, the state before it */
	int64 next_expected; /* the first block of which the store has not been told */
	int64 counted_bytes; /* of the file that are in the counters */
	bool any_good;       /* under SF_READ_CACHED, among its records so far */
	bool any_bad;

	/* If the current part is only a number of rows from the index, those not yet handed out. */
	bool part_is_counted;
	int64 known_rows;
} SfFileQueue;

extern SfFileQueue *sf_queue_create(SfReader *reader, SfFileHandler handler, void *argument);
extern void sf_queue_set_files(SfFileQueue *queue, List *files);
extern void sf_queue_list_files(SfFileQueue *queue);
extern void sf_queue_set_privileges(SfFileQueue *queue, bool may_show_records, bool is_owner);
extern void sf_queue_share(SfFileQueue *queue, SfShared *shared);
extern void sf_queue_unshare(SfFileQueue *queue);
extern void sf_queue_restart(SfFileQueue *queue);
extern void sf_queue_restart_with_file(SfFileQueue *queue, int file);
extern void sf_queue_begin_text(SfFileQueue *queue);
extern bool sf_queue_next(SfFileQueue *queue);
extern int sf_queue_next_batch(SfFileQueue *queue);
extern bool sf_queue_finish_part(SfFileQueue *queue, bool any_good, bool any_bad);
extern void sf_queue_count_bytes(SfFileQueue *queue);
extern bool sf_queue_has_asked_index(SfFileQueue *queue);
extern const char *sf_queue_name(SfFileQueue *queue);

/* file_start.c, for the queue itself */
extern int sf_queue_claim_file(SfFileQueue *queue);
extern void sf_queue_start_file(SfFileQueue *queue, int file, bool is_early);
extern void sf_queue_join_file(SfFileQueue *queue, int file);
extern void sf_queue_close_file(SfFileQueue *queue);
extern void sf_queue_count_serial_time(SfFileQueue *queue, instr_time since);

#endif
