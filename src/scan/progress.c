/*
 * progress.c
 *		A scan's row in pg_stat_progress_copy.
 *
 * A backend has one slot for all commands. A scan takes it only while it is free, and may lose it
 * to a command that runs between two fetches. The leader of a parallel scan reports for all.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "commands/progress.h"
#include "utils/backend_status.h"

#include "common/compat.h"
#include "scan/progress.h"

/* Returns whether the scan still has the slot. */
static bool
owns_slot(const SfProgress *progress)
{
	return progress->has_slot && MyBEEntry->st_progress_command == PROGRESS_COMMAND_COPY &&
		   MyBEEntry->st_progress_command_target == progress->relid;
}

/* Takes the slot if it is free. */
static void
take_slot(SfProgress *progress, const SfFileQueue *queue)
{
	progress->has_slot = MyBEEntry != NULL && !IsParallelWorker() &&
						 MyBEEntry->st_progress_command == PROGRESS_COMMAND_INVALID;
	if (!progress->has_slot)
		return;
	pgstat_progress_start_command(PROGRESS_COMMAND_COPY, progress->relid);
	pgstat_progress_update_param(PROGRESS_COPY_COMMAND, PROGRESS_COPY_COMMAND_FROM);
	pgstat_progress_update_param(PROGRESS_COPY_TYPE, progress->copy_type != 0 ? progress->copy_type
													 : queue->reader->options->program != NULL
														 ? PROGRESS_COPY_TYPE_PROGRAM
														 : PROGRESS_COPY_TYPE_FILE);
	pgstat_progress_update_param(PROGRESS_COPY_BYTES_TOTAL, queue->total_size);
}

/* Shows the counters. Before 17 the view has no column for skipped rows. */
void
sf_progress_update(SfProgress *progress, SfFileQueue *queue)
{
	const int indexes[] = {PROGRESS_COPY_BYTES_PROCESSED, PROGRESS_COPY_TUPLES_PROCESSED,
						   SF_PROGRESS_SKIPPED};
	const int64 values[] = {sf_counter_get(queue->counters, SF_COUNT_BYTES),
							sf_counter_get(queue->counters, SF_COUNT_ROWS),
							sf_counter_get(queue->counters, SF_COUNT_SKIPPED)};

	if (!owns_slot(progress))
		take_slot(progress, queue);
	if (progress->has_slot)
		pgstat_progress_update_multi_param(lengthof(indexes), indexes, values);
}

/* Gives the slot back. An abort does so by itself. */
void
sf_progress_end(SfProgress *progress)
{
	if (owns_slot(progress))
		pgstat_progress_end_command();
	progress->has_slot = false;
}
