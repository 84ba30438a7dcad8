/*
 * progress.h
 *		A scan's row in pg_stat_progress_copy.
 */
#ifndef SF_EXEC_PROGRESS_H
#define SF_EXEC_PROGRESS_H

#include "exec/feed.h"

typedef struct SfProgress
{
	Oid relid;
	bool has_slot;
} SfProgress;

extern void sf_progress_update(SfProgress *progress, SfFeed *feed);
extern void sf_progress_end(SfProgress *progress);

#endif
