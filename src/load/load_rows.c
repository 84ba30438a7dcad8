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
 * 4. Suspected duplicates are treated as in step 2. That leaves a dead row, so once the server has
 *    refused one, others whose keys are in the same index get its error, with their own key in it.
 *
 * Step 3 alone would give the same result. The screen saves the subtransactions and the dead rows.
 *
 * Under key, step 3 takes only the last row of each key, and the one before it if that is rejected.
 * Under on_error 'stop' the first bad row is an error. A dry run takes the screen's word.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "common/printable.h"
#include "load/attempt.h"
#include "load/listed_file.h"
#include "load/load_file.h"
#include "load/load_rejects.h"
#include "load/screen.h"
#include "load/upsert.h"
#include "rows/row_store.h"
#include "scan/rows.h"

/* The first run has this many rows. Each one that succeeds lets the next be twice as long. */
#define FIRST_RUN_LENGTH 16384

#define RECORD_BLOCK_SIZE ((Size) 256 * 1024)

struct SfRowInserter
{
	SfLoad *load;
	SfRowStore *buffer;            /* each of its rows starts with an SfBufferedRow */
	MemoryContext record_context;  /* holds their records */
	SfScreen *screen;              /* NULL if the target is not one that can be screened */
	MemoryContext attempt_context; /* reset before each subtransaction */
	int64 run_length;
	ErrorData foreseen; /* what a dry run says of a suspect */

	const SfLoadFile *file;
	int64 ninserted; /* of that file */
	int64 naccepted; /* its rows that have been read, and not rejected */
};

/* Some rows that one statement is to insert. */
typedef struct Run
{
	SfRowInserter *inserter;
	SfLoadStatement *statement;
	List *rows;
	int next;
	int end;
	int64 ninserted;
} Run;

/* The server's error for a key that an index already holds. */
typedef struct Precedent
{
	Oid index;
	char *message;
	char *before_key; /* the two parts of the detail; NULL if there is none */
	char *after_key;
} Precedent;

/* Prepares to insert the rows of one call. */
SfRowInserter *
sf_row_inserter_create(SfLoad *load)
{
	SfRowInserter *inserter = palloc0(sizeof(SfRowInserter));

	inserter->load = load;
	inserter->buffer =
		sf_row_store_create(RelationGetNumberOfAttributes(load->source), sizeof(SfBufferedRow));
	inserter->record_context = GenerationContextCreate(
		CurrentMemoryContext, "simd_fdw records", 0, ALLOCSET_DEFAULT_INITSIZE, RECORD_BLOCK_SIZE);
	inserter->screen = sf_screen_create(load);
	inserter->foreseen.sqlerrcode = ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION;
	inserter->foreseen.message =
		psprintf("row would break a constraint of \"%s\", or not fit a column",
				 RelationGetRelationName(load->target));
	inserter->attempt_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw attempt", ALLOCSET_DEFAULT_SIZES);

	/* With nothing to reject, a row may refer to any other that is in the buffer. */
	inserter->run_length = load->options.keeps_rejects ? FIRST_RUN_LENGTH : PG_INT32_MAX;
	return inserter;
}

/* Raises a row's error, with its line. */
static void
stop_at_row(const SfRowInserter *inserter, const SfBufferedRow *row, const ErrorData *error)
{
	ErrorData copy = *error;

	copy.elevel = ERROR;
	copy.context = psprintf("foreign table %s, line %lld",
							RelationGetRelationName(inserter->load->source), (long long) row->line);
	ThrowErrorData(&copy);
}

/* Sends a row to the rejects table, if there is one. */
static void
reject_row(SfRowInserter *inserter, SfBufferedRow *row, const ErrorData *error)
{
	MemoryContext outer = MemoryContextSwitchTo(inserter->attempt_context);
	SfReject reject = {.line = row->line,
					   .column = error->column_name,
					   .sqlstate = error->sqlerrcode,
					   .message = error->message};
	StringInfoData record;

	if (inserter->load->rejects == NULL || error->sqlerrcode == ERRCODE_CARDINALITY_VIOLATION)
		stop_at_row(inserter, row, error);
	row->is_rejected = true;
	inserter->naccepted--;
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

	run->ninserted = sf_statement_insert(run->inserter->load, run->statement,
										 run->inserter->file->file, supply_row, run);
}

/*
 * Inserts the rows from *start to before *end and moves *start past them, or else returns an error
 * and moves *end back to where the statement has come. A row that fails alone is rejected.
 */
static const ErrorData *
try_rows(SfRowInserter *inserter, List *rows, int *start, int *end)
{
	Run run = {.inserter = inserter,
			   .statement = inserter->load->statement,
			   .rows = rows,
			   .next = *start,
			   .end = *end,
			   .ninserted = *end - *start};
	const ErrorData *error = inserter->load->options.dry_run
								 ? NULL
								 : sf_attempt_rows(inserter->attempt_context, insert_run, &run);

	if (error == NULL)
	{
		inserter->ninserted += run.ninserted;
		*start = *end;
	}
	else if (*end - *start == 1)
		reject_row(inserter, list_nth(rows, (*start)++), error);
	else
		*end = Max(run.next, *start + 1);
	return error;
}

/*
 * Given that a row from start to before end has failed, inserts those before it and rejects it.
 * Returns the position after it. Most often it is the last row, so that is tried first.
 */
static int
isolate_failure(SfRowInserter *inserter, List *rows, int start, int end)
{
	for (int split = Max(end - 1, start + 1); start < end;
		 split = start + Max((end - start) / 2, 1))
		if (try_rows(inserter, rows, &start, &split) != NULL)
			end = split;
	return start;
}

/* Inserts rows that are expected to be good, in runs that shrink if that proves wrong. */
static void
insert_in_runs(SfRowInserter *inserter, List *rows)
{
	for (int start = 0; start < list_length(rows);)
	{
		int first = start;
		int end = (int) Min(start + inserter->run_length, list_length(rows));

		if (try_rows(inserter, rows, &start, &end) != NULL)
		{
			start = isolate_failure(inserter, rows, start, end);
			inserter->run_length = Max((start - first) / 2, 1);
		}
		else if (end - first == inserter->run_length)
			inserter->run_length *= 2;
	}
}

/* Adds a row's error to a list of Precedent, if it is about the key that the screen has found. */
static List *
add_precedent(List *precedents, const SfBufferedRow *row, const ErrorData *error)
{
	Precedent *precedent;
	const char *key;

	if (error == NULL || !OidIsValid(row->duplicate_index) ||
		error->sqlerrcode != ERRCODE_UNIQUE_VIOLATION || error->constraint_name == NULL ||
		strcmp(error->constraint_name, get_rel_name(row->duplicate_index)) != 0)
		return precedents;
	key = error->detail != NULL ? strstr(error->detail, row->duplicate_key) : NULL;
	if ((key != NULL) != (row->duplicate_key[0] != '\0'))
		return precedents;
	precedent = palloc0(sizeof(Precedent));
	precedent->index = row->duplicate_index;
	precedent->message = pstrdup(error->message);
	if (key != NULL)
	{
		precedent->before_key = pnstrdup(error->detail, key - error->detail);
		precedent->after_key = pstrdup(key + strlen(row->duplicate_key));
	}
	return lappend(precedents, precedent);
}

/* Rejects a row if its error has a precedent, and returns whether it has. */
static bool
follow_precedent(SfRowInserter *inserter, List *precedents, SfBufferedRow *row)
{
	ListCell *cell;

	foreach (cell, precedents)
	{
		const Precedent *precedent = lfirst(cell);
		char *detail = NULL;

		if (precedent->index != row->duplicate_index)
			continue;
		if (precedent->before_key != NULL)
			detail =
				psprintf("%s%s%s", precedent->before_key, row->duplicate_key, precedent->after_key);
		reject_row(inserter, row,
				   &(ErrorData){.sqlerrcode = ERRCODE_UNIQUE_VIOLATION,
								.message = precedent->message,
								.detail = detail});
		return true;
	}
	return false;
}

/* Gives the server the suspects one by one. */
static void
judge_suspects(SfRowInserter *inserter, List *suspects)
{
	List *precedents = NIL;

	for (int i = 0; i < list_length(suspects); i++)
	{
		SfBufferedRow *row = list_nth(suspects, i);

		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(inserter->attempt_context);
		if (inserter->load->options.dry_run)
			reject_row(inserter, row, &inserter->foreseen);
		else if (!follow_precedent(inserter, precedents, row))
			precedents = add_precedent(precedents, row,
									   try_rows(inserter, suspects, &(int){i}, &(int){i + 1}));
	}
}

static void
screen_rows(SfRowInserter *inserter, List *rows)
{
	if (inserter->screen != NULL)
		sf_screen_rows(inserter->screen, rows,
					   inserter->load->options.key == NIL && !inserter->file->is_replacing,
					   inserter->attempt_context);
}

/*
 * Inserts the rows whose keys are new, and returns the others but for the unchanged. If that fails,
 * as when another session has just taken a key, all of them are left to the upsert.
 */
static List *
insert_new_rows(SfRowInserter *inserter, List *rows)
{
	Run run = {.inserter = inserter, .statement = inserter->load->statement->plain};
	List *others = NIL;
	ListCell *cell;

	foreach (cell, rows)
	{
		SfBufferedRow *row = lfirst(cell);

		if (row->lookup == SF_KEY_NEW && row->prediction == SF_ROW_GOOD &&
			!inserter->load->options.dry_run)
			run.rows = lappend(run.rows, row);
		else if (row->lookup != SF_KEY_UNCHANGED || row->prediction != SF_ROW_GOOD)
			others = lappend(others, row);
	}
	run.end = list_length(run.rows);
	if (run.rows != NIL && sf_attempt_rows(inserter->attempt_context, insert_run, &run) != NULL)
		return rows;
	inserter->ninserted += run.ninserted;
	return others;
}

/*
 * Upserts the last rows of their keys, or those before them if they are rejected. The suspects have
 * had their turn.
 */
static void
upsert_rows(SfRowInserter *inserter, List *rows, List *suspects)
{
	bool is_as_screened = true;

	for (int i = 0; i < list_length(suspects); i++)
		is_as_screened &= ((SfBufferedRow *) list_nth(suspects, i))->is_rejected;
	if (is_as_screened)
		rows = insert_new_rows(inserter, rows);
	while (rows != NIL)
	{
		List *untried = NIL;
		ListCell *cell;

		foreach (cell, rows)
		{
			SfBufferedRow *row = lfirst(cell);

			while (row != NULL && row->is_rejected)
				row = row->earlier;
			if (row != NULL && row->prediction == SF_ROW_GOOD)
				untried = lappend(untried, row);
		}
		insert_in_runs(inserter, untried);
		list_free(rows);
		rows = NIL;
		foreach (cell, untried)
			if (((SfBufferedRow *) lfirst(cell))->is_rejected)
				rows = lappend(rows, lfirst(cell));
		list_free(untried);
	}
}

static void
clear_buffer(SfRowInserter *inserter)
{
	sf_row_store_clear(inserter->buffer);
	MemoryContextReset(inserter->record_context);
}

/* Inserts or rejects every buffered row, and empties the buffer. */
static void
flush(SfRowInserter *inserter)
{
	List *lists[SF_NPREDICTIONS] = {NIL};
	List *rows = NIL;
	List *last_rows = NIL;
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw flush", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	ListCell *cell;

	for (uint32 i = 0; i < inserter->buffer->count; i++)
		rows = lappend(rows, sf_stored_row(inserter->buffer, i));
	if (inserter->load->order != NULL && rows != NIL)
		sf_check_file_order(inserter->load, inserter->file);
	inserter->naccepted += list_length(rows);
	if (inserter->load->options.key != NIL)
		last_rows = sf_last_row_of_each_key(inserter->load, rows);
	screen_rows(inserter, rows);
	foreach (cell, rows)
	{
		SfBufferedRow *row = lfirst(cell);

		lists[row->prediction] = lappend(lists[row->prediction], row);
	}
	judge_suspects(inserter, lists[SF_ROW_BAD]);
	if (inserter->load->options.key != NIL)
		upsert_rows(inserter, last_rows, lists[SF_ROW_BAD]);
	else
		insert_in_runs(inserter, lists[SF_ROW_GOOD]);
	screen_rows(inserter, lists[SF_ROW_DUPLICATE]);
	judge_suspects(inserter, lists[SF_ROW_DUPLICATE]);

	MemoryContextSwitchTo(outer);
	MemoryContextDelete(context);
	clear_buffer(inserter);
}

/* Buffers the row that a scan has just returned. */
static void
buffer_row(SfRowInserter *inserter, SfScan *scan, TupleTableSlot *slot, bool shows_record)
{
	SfBufferedRow *row = sf_row_store_add_datums(inserter->buffer, slot->tts_tupleDescriptor,
												 slot->tts_values, slot->tts_isnull);
	size_t len = 0;
	const char *record = shows_record ? sf_scan_row_record(scan, &len) : NULL;

	*row = (SfBufferedRow){.line = sf_scan_row_origin(scan).line,
						   .record_len = (uint32) len,
						   .values = sf_stored_datums(inserter->buffer, row),
						   .nulls = sf_stored_nulls(inserter->buffer, row)};
	if (record != NULL)
		row->record = memcpy(MemoryContextAlloc(inserter->record_context, len), record, len);
}

/* Reads all rows of a scan, and flushes them whenever the buffer is full. */
static void
read_rows(SfRowInserter *inserter, SfScan *scan)
{
	Size limit = Min((Size) maintenance_work_mem * 1024, MaxAllocSize);
	TupleTableSlot *slot;

	while (!TTS_EMPTY(slot = sf_scan_next_row(scan)))
	{
		buffer_row(inserter, scan, slot, inserter->load->rejects != NULL);
		if (sf_row_store_size(inserter->buffer) +
				MemoryContextMemAllocated(inserter->record_context, false) >=
			limit)
			flush(inserter);
	}
	flush(inserter);
}

/* Loads a part of a file, and returns the number of rows that reached the target. */
int64
sf_insert_good_rows(SfRowInserter *inserter, const SfLoadFile *file, SfFilePart *part)
{
	SfLoad *load = inserter->load;
	SfScanRequest request = {.columns = load->statement->columns};
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw file", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(memory);
	SfScan *scan = sf_create_part_scan(load, part, &request);

	inserter->file = file;
	inserter->ninserted = inserter->naccepted = 0;

	/* A file that has failed may have left rows. */
	clear_buffer(inserter);
	if (load->order != NULL)
		sf_guard_later_rows(load, file);
	sf_scan_start(scan);
	read_rows(inserter, scan);
	sf_note_part_end(part);
	part->has_good_record = inserter->naccepted > 0;
	sf_scan_end(scan);

	MemoryContextSwitchTo(outer);
	MemoryContextDelete(memory);
	return inserter->ninserted;
}
