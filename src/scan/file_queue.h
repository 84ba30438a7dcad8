/*
 * file_queue.h
 *		Sets a reader on one piece of the input after another: a program, a file or a chunk.
 */
#ifndef SF_SCAN_FILE_QUEUE_H
#define SF_SCAN_FILE_QUEUE_H

#include "input/files.h"
#include "scan/shared.h"

/* Is told of each file before it is opened, and says whether it is to be read. */
typedef bool (*SfFileHandler)(void *argument, const SfFile *file);

typedef struct SfFileQueue
{
	SfReader *reader;
	SfFileHandler handler;
	void *handler_argument;
	MemoryContext context;

	List *files;  /* of SfFile; for a program, one with its command */
	char **names; /* their printable paths, made when needed */
	int64 total_size;
	SfShared *shared; /* NULL unless the scan is parallel */
	SfCounters *counters;
	SfCounters own_counters;

	int next_file; /* in a parallel scan, the next to look at for chunks */
	int file;      /* the one in hand, or -1 */
	bool in_chunks;
	SfCutFile cut;
	int64 counted_bytes; /* of the file, in the counters */
} SfFileQueue;

extern SfFileQueue *sf_queue_create(SfReader *reader, SfFileHandler handler, void *argument);
extern void sf_queue_set_files(SfFileQueue *queue, List *files);
extern void sf_queue_list_files(SfFileQueue *queue);
extern void sf_queue_share(SfFileQueue *queue, SfShared *shared);
extern void sf_queue_unshare(SfFileQueue *queue);
extern void sf_queue_restart(SfFileQueue *queue);
extern bool sf_queue_next(SfFileQueue *queue);
extern bool sf_queue_finish_piece(SfFileQueue *queue, bool any_good, bool any_bad);
extern void sf_queue_count_bytes(SfFileQueue *queue);
extern const char *sf_queue_name(SfFileQueue *queue);

#endif
