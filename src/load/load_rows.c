/*
 * load_rows.c
 *		Inserts the good rows of a file, and rejects those that break a constraint.
 *
 * The file is read once, into a buffer of maintenance_work_mem. Each time that it is full:
 *
 * 1. The screen marks the rows that it expects to be refused.
 * 2. Suspects that are bad in themselves are inserted one by one, so that the server has the last
 *    word and gives the message.
 * 3. The good rows are inserted by the load's statement, many to a subtransaction. If one fails
 *    after all, as through a trigger, the failed run is halved until that row is alone.
 * 4. Suspected duplicates are rejected without an insert if their keys are now in the table, and
 *    otherwise treated as in step 2.
 *
 * Step 3 alone would give the same result. The screen saves the subtransactions and the dead rows.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "common/printable.h"
#include "load/attempt.h"
#include "load/load_rejects.h"
#include "load/load_rows.h"
#include "load/screen.h"

/* The first run has this many rows. Each one that succeeds lets the next be twice as long. */
#define FIRST_RUN_LENGTH 16384

struct SfRowInserter
{
	SfLoad *load;
	SfRowBuffer *buffer;
	SfScreen *screen;              /* NULL if the target is not one that can be screened */
	MemoryContext attempt_context; /* reset before each subtransaction */
	int64 run_length;
	SfFile *file;
	int64 ninserted; /* of that file */
};

/* Some rows that one statement is to insert. */
typedef struct Run
{
	SfRowInserter *inserter;
	List *rows;
	int next;
	int end;
	int64 ninserted;
} Run;

/* Prepares to insert the rows of one call. */
SfRowInserter *
sf_row_inserter_begin(SfLoad *load)
{
	SfRowInserter *inserter = palloc0(sizeof(SfRowInserter));

	inserter->load = load;
	inserter->buffer =
		sf_row_buffer_create(RelationGetDescr(load->source), load->statement->columns);
	inserter->screen = sf_screen_create(load);
	inserter->attempt_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw attempt", ALLOCSET_DEFAULT_SIZES);
	inserter->run_length = FIRST_RUN_LENGTH;
	sf_set_constraints_immediate(load->target);
	return inserter;
}

void
sf_row_inserter_end(SfRowInserter *inserter)
{
	sf_defer_constraints_again(inserter->load->target);
}

/* Returns whether an error is the fault of a row. A cancel, a full disk or a deadlock is not. */
static bool
is_fault_of_row(int sqlstate)
{
	return ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_DATA_EXCEPTION ||
		   ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION;
}

/*
 * Does some work in a subtransaction. Returns NULL, or the error of a row for which it was rolled
 * back, which lasts until the next attempt. Other errors are raised.
 */
static ErrorData *
attempt(SfRowInserter *inserter, void (*work)(void *argument), void *argument)
{
	MemoryContext outer = MemoryContextSwitchTo(inserter->attempt_context);
	ErrorData *error;

	CHECK_FOR_INTERRUPTS();
	MemoryContextReset(inserter->attempt_context);
	error = sf_attempt(work, argument);
	MemoryContextSwitchTo(outer);
	if (error != NULL && !is_fault_of_row(error->sqlerrcode))
		ReThrowError(error);
	return error;
}

/* Sends a row to the rejects table. */
static void
reject_row(SfRowInserter *inserter, SfBufferedRow *row, const ErrorData *error)
{
	MemoryContext outer = MemoryContextSwitchTo(inserter->attempt_context);
	SfReject reject = {.line = row->line,
					   .column = error->column_name,
					   .sqlstate = error->sqlerrcode,
					   .message = error->message};
	StringInfoData record;

	if (row->record != NULL)
	{
		initStringInfo(&record);
		sf_append_printable(&record, row->record, row->record_len);
		reject.record = record.data;
	}
	sf_rejects_add(inserter->load->rejects, &reject, error->detail);
	MemoryContextSwitchTo(outer);
}

/* An SfRowSupplier for a Run. */
static bool
supply_row(void *argument, TupleTableSlot *slot)
{
	Run *run = argument;

	if (run->next == run->end)
		return false;
	sf_fill_slot(slot, list_nth(run->rows, run->next++));
	return true;
}

/* Inserts a Run. */
static void
insert_run(void *argument)
{
	Run *run = argument;

	run->ninserted = sf_statement_insert(run->inserter->load, run->inserter->file, supply_row, run);
}

/*
 * Inserts the rows from start to before end, or none of them. If it is one row that fails, that is
 * rejected. Returns -1 if the rows are dealt with, and else how far the statement came.
 */
static int
try_rows(SfRowInserter *inserter, List *rows, int start, int end, bool *was_rejected)
{
	Run run = {.inserter = inserter, .rows = rows, .next = start, .end = end};
	const ErrorData *error = attempt(inserter, insert_run, &run);

	if (error == NULL)
		inserter->ninserted += run.ninserted;
	else if (end - start == 1)
		reject_row(inserter, list_nth(rows, start), error);
	*was_rejected = error != NULL && end - start == 1;
	return error == NULL || *was_rejected ? -1 : Max(run.next, start + 1);
}

/*
 * Given that a row from start to before end has failed, inserts those before it and rejects it.
 * Returns the position after it. Most often it is the last row, so that is tried first.
 */
static int
isolate_failure(SfRowInserter *inserter, List *rows, int start, int end)
{
	bool was_rejected = false;

	for (int split = Max(end - 1, start + 1); start < end && !was_rejected;
		 split = start + Max((end - start) / 2, 1))
	{
		int reached = try_rows(inserter, rows, start, split, &was_rejected);

		if (reached < 0)
			start = split;
		else
			end = reached;
	}
	return start;
}

/* Inserts rows that are expected to be good, in runs that shrink if that proves wrong. */
static void
insert_in_runs(SfRowInserter *inserter, List *rows)
{
	for (int start = 0; start < list_length(rows);)
	{
		int end = (int) Min(start + inserter->run_length, list_length(rows));
		bool was_rejected;
		int reached = try_rows(inserter, rows, start, end, &was_rejected);

		if (reached >= 0)
		{
			end = isolate_failure(inserter, rows, start, reached);
			inserter->run_length = Max((end - start) / 2, 1);
		}
		else if (!was_rejected && end - start == inserter->run_length)
			inserter->run_length *= 2;
		start = end;
	}
}

/* Screens rows. One for which the screen raises an error, as when a cast fails, is a suspect. */
static void
screen_rows(SfRowInserter *inserter, List *rows, bool confirming)
{
	if (inserter->screen == NULL)
		return;
	sf_screen_begin(inserter->screen, rows, confirming);
	while (!sf_screen_is_done(inserter->screen))
		if (attempt(inserter, sf_screen_continue, inserter->screen) != NULL)
			sf_screen_pass_over_row(inserter->screen);
}

/* Rejects the suspects that are known duplicates, and gives the server the others one by one. */
static void
judge_suspects(SfRowInserter *inserter, List *suspects)
{
	for (int i = 0; i < list_length(suspects); i++)
	{
		SfBufferedRow *row = list_nth(suspects, i);
		bool was_rejected;

		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(inserter->attempt_context);
		if (row->duplicate_message != NULL)
			reject_row(inserter, row,
					   &(ErrorData){.sqlerrcode = ERRCODE_UNIQUE_VIOLATION,
									.message = row->duplicate_message,
									.detail = row->duplicate_detail});
		else
			try_rows(inserter, suspects, i, i + 1, &was_rejected);
	}
}

/* Inserts or rejects every buffered row, and empties the buffer. */
static void
flush(SfRowInserter *inserter)
{
	List *lists[SF_NPREDICTIONS] = {NIL};
	ListCell *cell;

	screen_rows(inserter, inserter->buffer->rows, false);
	foreach (cell, inserter->buffer->rows)
	{
		SfBufferedRow *row = lfirst(cell);

		lists[row->prediction] = lappend(lists[row->prediction], row);
	}
	judge_suspects(inserter, lists[SF_ROW_BAD]);
	insert_in_runs(inserter, lists[SF_ROW_GOOD]);
	screen_rows(inserter, lists[SF_ROW_DUPLICATE], true);
	judge_suspects(inserter, lists[SF_ROW_DUPLICATE]);

	for (int i = 0; i < SF_NPREDICTIONS; i++)
		list_free(lists[i]);
	sf_row_buffer_clear(inserter->buffer);
}

/*
 * Buffers the row that a scan has just returned. Only the owner may see fields that are left out.
 */
static void
buffer_row(SfRowInserter *inserter, SfScan *scan, TupleTableSlot *slot, bool shows_record)
{
	size_t len = 0;
	const char *record =
		shows_record ? sf_reader_record(scan->reader, scan->batch.current, &len) : NULL;

	sf_row_buffer_add(inserter->buffer, slot, sf_reader_line(scan->reader, scan->batch.current),
					  record, len);
}

/* Reads all rows of a scan, and flushes them whenever the buffer is full. */
static void
read_rows(SfRowInserter *inserter, SfScan *scan)
{
	Size limit = Min((Size) maintenance_work_mem * 1024, MaxAllocSize);
	TupleTableSlot *slot;

	while (!TTS_EMPTY(slot = sf_scan_next_row(scan)))
	{
		buffer_row(inserter, scan, slot, scan->is_owner || !sf_reader_hides_fields(scan->reader));
		if (inserter->buffer->size >= limit)
			flush(inserter);
	}
	flush(inserter);
}

/* Loads a part of a file, and returns the number of rows that reached the target. */
int64
sf_insert_good_rows(SfRowInserter *inserter, SfFilePart *part)
{
	SfLoad *load = inserter->load;
	SfScanRequest request = {.relation = load->source,
							 .estate = CreateExecutorState(),
							 .returned = load->statement->columns};
	MemoryContext outer = MemoryContextSwitchTo(request.estate->es_query_cxt);
	SfScan *scan = sf_create_part_scan(load, part, &request);

	inserter->file = part->file;
	inserter->ninserted = 0;
	sf_scan_start(scan);
	read_rows(inserter, scan);
	sf_note_part_end(part);
	sf_scan_end(scan);

	MemoryContextSwitchTo(outer);
	ExecResetTupleTable(request.estate->es_tupleTable, false);
	FreeExecutorState(request.estate);
	return inserter->ninserted;
}
