/*
 * progress.h
 *		A scan's row in pg_stat_progress_copy.
 */
#ifndef SF_SCAN_PROGRESS_H
#define SF_SCAN_PROGRESS_H

#include "scan/file_queue.h"

typedef struct SfProgress
{
	Oid relid;
	int copy_type; /* see SfSchema */
	bool has_slot;
} SfProgress;

extern void sf_progress_update(SfProgress *progress, SfFileQueue *queue);
extern void sf_progress_end(SfProgress *progress);

#endif
