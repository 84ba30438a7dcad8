/*
 * file_queue.h
 *		Sets a reader on one piece of the input after another: a program, a file or a chunk.
 */
#ifndef SF_SCAN_FILE_QUEUE_H
#define SF_SCAN_FILE_QUEUE_H

#include "scan/shared.h"

/* Is told of each file before it is opened, and says whether it is to be read. */
typedef bool (*SfFileHandler)(void *argument, const char *path);

typedef struct SfFeed
{
	SfReader *reader;
	SfFileHandler handler;
	void *handler_argument;
	MemoryContext context;

	List *files;  /* of SfFile; for a program, one with its command */
	char **names; /* their printable paths, made when needed */
	int64 total_size;
	SfShared *shared; /* NULL unless the scan is parallel */
	SfTally *tally;
	SfTally own_tally;

	int next_file; /* in a parallel scan, the next to look at for chunks */
	int file;      /* the one in hand, or -1 */
	bool in_chunks;
	SfCutFile cut;
	int64 counted_bytes; /* of the file, in the tally */
} SfFeed;

extern SfFeed *sf_feed_create(SfReader *reader, SfFileHandler handler, void *argument);
extern void sf_feed_list_files(SfFeed *feed);
extern void sf_feed_share(SfFeed *feed, SfShared *shared);
extern void sf_feed_unshare(SfFeed *feed);
extern void sf_feed_restart(SfFeed *feed);
extern bool sf_feed_next(SfFeed *feed);
extern bool sf_feed_finish_piece(SfFeed *feed, bool any_good, bool any_bad);
extern void sf_feed_count_bytes(SfFeed *feed);
extern const char *sf_feed_name(SfFeed *feed);

#endif
