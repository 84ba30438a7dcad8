/*
 * buffer.c
 *		The rows of COPY FROM that wait to be inserted together.
 *
 * Rows are checked, formed and indexed as those of a batch insert are (insert/insert.h). But that
 * keeps the order of an INSERT, and this must keep the order of the server's COPY. When rows are
 * inserted, and which partition goes first, decides which of two faults is reported and in what
 * order triggers fire. The space for tuples is only made once a buffer has been full, since most
 * COPYs are small.
 */
#include "postgres.h"

#include "commands/progress.h"
#include "pgstat.h"

#include "copy/buffer.h"

/* The server inserts its own buffer when that has so many rows, or so many bytes of records. */
#define MAX_ROWS 1000
#define MAX_BYTES 65535

/* After a flush, it remembers no more partitions than this. */
#define MAX_TARGETS 32

#define MAX_SPACE ((Size) 1024 * 1024)

/* Prepares a zeroed buffer. */
void
sf_buffer_init(SfCopyBuffer *buffer, CopyFromState cstate, EState *estate, int options)
{
	buffer->cstate = cstate;
	buffer->options = options;
	sf_waiting_init(&buffer->rows, estate);
	sf_waiting_clear(&buffer->rows, MAX_ROWS, 0);
}

/* Returns the target for a heap table. It is kept where the server's COPY keeps its own buffer. */
SfInsertTarget *
sf_buffer_target(const SfCopyBuffer *buffer, ResultRelInfo *info)
{
	if (info->ri_CopyMultiInsertBuffer == NULL)
		info->ri_CopyMultiInsertBuffer = (void *) sf_target_open(info, buffer->rows.estate);
	return (SfInsertTarget *) info->ri_CopyMultiInsertBuffer;
}

/* Checks a row of the statement's table and adds it, which may fill the buffer. */
void
sf_buffer_add(SfCopyBuffer *buffer, SfInsertTarget *target, TupleTableSlot *row, int record_len)
{
	if (unlikely(target->bulk == NULL))
	{
		target->bulk = GetBulkInsertState();
		buffer->targets = lappend(buffer->targets, target);
	}
	sf_waiting_add(&buffer->rows, target, row)->origin.line = (int64) buffer->cstate->cur_lineno;
	buffer->nbytes += record_len;
	if (buffer->rows.count == MAX_ROWS || buffer->nbytes >= MAX_BYTES)
		sf_buffer_flush(buffer, target);
}

/* Inserts a table's waiting rows. An error in an index names the row's line. */
static void
flush_target(SfCopyBuffer *buffer, SfInsertTarget *target, TupleTableSlot **slots)
{
	uint64 line = buffer->cstate->cur_lineno;

	sf_waiting_store(&buffer->rows, target, slots, buffer->options);
	for (int i = 0; target->has_after_steps && i < target->nwaiting; i++)
	{
		buffer->cstate->cur_lineno = ((SfWaitingRow *) slots[i])->origin.line;
		sf_target_after_insert(target, slots[i], buffer->rows.estate);
	}
	buffer->cstate->cur_lineno = line;
	buffer->ninserted += target->nwaiting;
	if (!SF_COPY_COUNTS_WAITING_ROWS)
		pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED, (int64) buffer->ninserted);
}

/* Forgets the oldest tables, but for the current one, until no more than so many are left. */
static void
forget_targets(SfCopyBuffer *buffer, int most, const SfInsertTarget *current)
{
	while (list_length(buffer->targets) > most)
	{
		SfInsertTarget *oldest = linitial(buffer->targets);

		buffer->targets = list_delete_first(buffer->targets);
		if (oldest == current)
			buffer->targets = lappend(buffer->targets, oldest);
		else
		{
			FreeBulkInsertState(oldest->bulk);
			oldest->bulk = NULL;
		}
	}
}

/* Inserts the waiting rows. current is the table of the row that filled the buffer, or NULL. */
void
sf_buffer_flush(SfCopyBuffer *buffer, const SfInsertTarget *current)
{
	SfWaitingRows *rows = &buffer->rows;
	bool shows_record = buffer->cstate->line_buf_valid;
	bool was_cramped = current != NULL && rows->overflow > 0;
	TupleTableSlot **slots;
	ListCell *cell;

	if (rows->count == 0)
		return;
	slots = sf_waiting_by_target(rows, buffer->targets);
	buffer->cstate->line_buf_valid = false;
	foreach (cell, buffer->targets)
	{
		SfInsertTarget *target = lfirst(cell);

		if (target->nwaiting > 0)
			flush_target(buffer, target, slots);
		slots += target->nwaiting;
		target->nwaiting = 0;
	}
	buffer->cstate->line_buf_valid = shows_record;
	buffer->nbytes = 0;
	sf_waiting_clear(rows, MAX_ROWS,
					 was_cramped ? Min(2 * (rows->used + rows->overflow), MAX_SPACE) : 0);
	forget_targets(buffer, MAX_TARGETS, current);
}

/* Gives back the pins of an empty buffer. After an error the server does that. */
void
sf_buffer_close(SfCopyBuffer *buffer)
{
	forget_targets(buffer, 0, NULL);
}
