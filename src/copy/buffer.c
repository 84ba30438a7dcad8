/*
 * buffer.c
 *		The rows of COPY FROM that wait to be inserted together.
 *
 * Rows are checked, formed and indexed as those of a batch insert are (insert/insert.h). But that
 * keeps the order of an INSERT, and this must keep the order of the server's COPY. When rows are
 * inserted, and which partition goes first, decides which of two faults is reported and in what
 * order triggers fire. Nothing is allocated ahead, since most COPYs are small.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "commands/progress.h"
#include "pgstat.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "copy/buffer.h"

/* After a flush, the server remembers no more partitions than this. */
#define MAX_TABLES 32

#define MAX_SPACE ((Size) 1024 * 1024)

/* Prepares a zeroed buffer. */
void
sf_buffer_init(SfCopyBuffer *buffer, CopyFromState cstate, EState *estate, int options)
{
	buffer->cstate = cstate;
	buffer->estate = estate;
	buffer->options = options;
	buffer->rows = palloc(SF_BUFFER_ROWS * sizeof(SfWaitingRow *));
	buffer->scratch =
		AllocSetContextCreate(estate->es_query_cxt, "simd_fdw COPY rows", ALLOCSET_DEFAULT_SIZES);
}

/* What the buffer knows of a heap table. It is kept where the server's COPY keeps its own. */
SfBufferedTable *
sf_buffer_table(SfCopyBuffer *buffer, ResultRelInfo *info)
{
	SfBufferedTable *table = (SfBufferedTable *) info->ri_CopyMultiInsertBuffer;

	if (table == NULL)
	{
		table = palloc0(sizeof(SfBufferedTable));
		table->target.info = info;
		sf_target_prepare(&table->target, buffer->estate);
		info->ri_CopyMultiInsertBuffer = (void *) table;
	}
	return table;
}

static void
remember_table(SfCopyBuffer *buffer, SfBufferedTable *table)
{
	table->slots = palloc(SF_BUFFER_ROWS * sizeof(TupleTableSlot *));
	table->target.bulk = GetBulkInsertState();
	buffer->tables = lappend(buffer->tables, table);
}

static void
forget_table(SfBufferedTable *table)
{
	FreeBulkInsertState(table->target.bulk);
	pfree(table->slots);
	table->slots = NULL;
}

/* Forms a tuple for which the space has no room. */
static pg_noinline void
store_overflow(SfCopyBuffer *buffer, SfWaitingRow *waiting, TupleTableSlot *row)
{
	MemoryContext outer = MemoryContextSwitchTo(buffer->scratch);
	HeapTuple tuple = heap_form_tuple(row->tts_tupleDescriptor, row->tts_values, row->tts_isnull);

	MemoryContextSwitchTo(outer);
	sf_waiting_row_store(waiting, tuple->t_data, tuple->t_len);
	buffer->overflow += MAXALIGN(tuple->t_len);
}

/* Copies a checked row into the buffer. */
static pg_attribute_always_inline void
store_row(SfCopyBuffer *buffer, SfBufferedTable *table, TupleTableSlot *row, bool has_nulls)
{
	const SfTupleLayout *layout = &table->target.layout;
	char *tuple = buffer->space + buffer->used;
	Size room = buffer->size - buffer->used;
	SfWaitingRow *waiting;
	uint32 length = has_nulls ? sf_tuple_form(layout, row->tts_values, row->tts_isnull, tuple, room)
							  : sf_tuple_form(layout, row->tts_values, NULL, tuple, room);

	if (unlikely(buffer->nrows == buffer->nslots))
		buffer->rows[buffer->nslots++] = sf_waiting_row_create();
	waiting = buffer->rows[buffer->nrows++];
	if (likely(length > 0))
		sf_waiting_row_store(waiting, (HeapTupleHeader) tuple, length);
	else
		store_overflow(buffer, waiting, row);
	buffer->used += MAXALIGN(length);
	waiting->origin.line = (int64) buffer->cstate->cur_lineno;
	table->slots[table->target.nwaiting++] = &waiting->slot;
}

static pg_noinline void
check_and_store(SfCopyBuffer *buffer, SfBufferedTable *table, TupleTableSlot *row)
{
	TupleTableSlot *slot = sf_target_check(&table->target, row, buffer->estate);

	store_row(buffer, table, slot, sf_any_null(slot->tts_isnull, table->target.layout.ncolumns));
	ExecClearTuple(slot);
}

/* Checks a row of the statement's table and adds it, which may fill the buffer. */
void
sf_buffer_add(SfCopyBuffer *buffer, SfBufferedTable *table, TupleTableSlot *row, int record_len)
{
	const SfInsertTarget *target = &table->target;
	bool has_nulls =
		!target->checks_every_row && sf_any_null(row->tts_isnull, target->layout.ncolumns);

	if (unlikely(table->slots == NULL))
		remember_table(buffer, table);
	if (target->checks_every_row || (has_nulls && target->checks_nulls))
		check_and_store(buffer, table, row);
	else
		store_row(buffer, table, row, has_nulls);
	buffer->nbytes += record_len;
	if (buffer->nrows == SF_BUFFER_ROWS || buffer->nbytes >= SF_BUFFER_BYTES)
		sf_buffer_flush(buffer, table);
}

/* Inserts a table's waiting rows. An error in an index names the row's line. */
static void
flush_table(SfCopyBuffer *buffer, SfBufferedTable *table)
{
	SfInsertTarget *target = &table->target;
	uint64 line = buffer->cstate->cur_lineno;
	MemoryContext outer = MemoryContextSwitchTo(buffer->scratch);

	table_multi_insert(target->info->ri_RelationDesc, table->slots, target->nwaiting,
					   buffer->estate->es_output_cid, buffer->options, target->bulk);
	MemoryContextSwitchTo(outer);
	for (int i = 0; target->has_after_steps && i < target->nwaiting; i++)
	{
		SfWaitingRow *row = (SfWaitingRow *) table->slots[i];

		buffer->cstate->cur_lineno = row->origin.line;
		row->tuple.t_self = row->slot.tts_tid;
		sf_target_after_insert(target, &row->tuple, buffer->estate);
	}
	buffer->cstate->cur_lineno = line;
	buffer->ninserted += target->nwaiting;
	target->nwaiting = 0;
	if (!SF_COPY_COUNTS_WAITING_ROWS)
		pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED, (int64) buffer->ninserted);
}

/* Zeroes the space for tuples. If a full buffer needed more, the next one gets it. */
static void
reset_space(SfCopyBuffer *buffer, bool may_grow)
{
	Size wanted = Min(2 * (buffer->used + buffer->overflow), MAX_SPACE);

	MemoryContextReset(buffer->scratch);
	if (may_grow && buffer->overflow > 0 && wanted > buffer->size)
	{
		if (buffer->space != NULL)
			pfree(buffer->space);
		buffer->space = palloc0(wanted);
		buffer->size = wanted;
	}
	else if (buffer->used > 0)
		memset(buffer->space, 0, buffer->used);
	buffer->used = buffer->overflow = 0;
}

/* Inserts the waiting rows. current is the table of the row that filled the buffer, or NULL. */
void
sf_buffer_flush(SfCopyBuffer *buffer, const SfBufferedTable *current)
{
	bool shows_record = buffer->cstate->line_buf_valid;
	ListCell *cell;

	if (buffer->nrows == 0)
		return;
	buffer->cstate->line_buf_valid = false;
	foreach (cell, buffer->tables)
		if (((SfBufferedTable *) lfirst(cell))->target.nwaiting > 0)
			flush_table(buffer, lfirst(cell));
	buffer->cstate->line_buf_valid = shows_record;
	buffer->nrows = 0;
	buffer->nbytes = 0;
	reset_space(buffer, current != NULL);

	while (list_length(buffer->tables) > MAX_TABLES)
	{
		SfBufferedTable *oldest = linitial(buffer->tables);

		buffer->tables = list_delete_first(buffer->tables);
		if (oldest == current)
			buffer->tables = lappend(buffer->tables, oldest);
		else
			forget_table(oldest);
	}
}

/* Gives back the pins of an empty buffer. After an error the server does that. */
void
sf_buffer_close(SfCopyBuffer *buffer)
{
	ListCell *cell;

	foreach (cell, buffer->tables)
		forget_table(lfirst(cell));
}
