/*
 * load_statement.c
 *		Runs the INSERT or MERGE of a load on one part of one file.
 *
 * The statement names the source like any table. While its executor starts, the Foreign Scan is
 * handed the file and the position to read from. That is tied to this one plan, so a trigger or a
 * function that queries the source meanwhile still sees all of it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "jit/jit.h"
#include "miscadmin.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "common/compat.h"
#include "load/load_rejects.h"
#include "load/load_statement.h"

#define REPLAN_FACTOR 16

/* One execution of the statement. */
typedef struct Run
{
	SfLoad *load;
	SfLoadStatement *statement;
	SfFilePart *part;
	SfRowSupplier supplier; /* or NULL, to read the file */
	void *supplier_argument;
} Run;

/* The innermost run. A trigger can start another load. */
static Run *current_run;

/* Receives the records that a scan cannot read. A rescan meets them a second time. */
static void
reject_record(void *argument, const SfReject *reject)
{
	SfFilePart *part = argument;

	part->nbad_rows =
		sf_counter_get(part->scan->queue->counters, SF_COUNT_ROWS) - part->scan->ngood;
	if (sf_counter_get(part->scan->queue->counters, SF_COUNT_SKIPPED) > part->nunreadable)
	{
		part->nunreadable++;
		sf_rejects_add(part->rejects, reject, NULL);
	}
}

/* Creates a scan that reads only a part of a file, and notes where it ends. */
SfScan *
sf_create_part_scan(SfLoad *load, SfFilePart *part, SfScanRequest *request)
{
	SfScan *scan;

	request->options = load->source_options;
	request->files = list_make1(part->file);
	if (load->rejects != NULL)
	{
		request->on_reject = reject_record;
		request->reject_argument = part;
	}
	scan = sf_scan_create(request);
	scan->reader->hole = part->hole;
	scan->reader->start = part->start;
	scan->reader->tracks_end = true;
	scan->reader->checks_all = true;
	part->scan = scan;
	part->rejects = load->rejects;
	return scan;
}

/* Notes how far the part's scan has come. */
void
sf_note_part_end(SfFilePart *part)
{
	part->end = part->scan->reader->end;
	part->left_unfinished = part->scan->reader->left_unfinished;
	part->has_good_record =
		sf_counter_get(part->scan->queue->counters, SF_COUNT_ROWS) > part->nbad_rows;
	part->is_filtered_out =
		part->end.line == 0 &&
		sf_counter_get(part->scan->queue->counters, SF_COUNT_FILES_SKIPPED) > 0 &&
		sf_counter_get(part->scan->queue->counters, SF_COUNT_FILES_READ) == 0;
}

/* Creates the scan of a plan node. If it is the source in a load's statement, it reads its part. */
SfScan *
sf_create_node_scan(SfScanRequest *request)
{
	Run *run = current_run;

	if (run == NULL || request->estate->es_plannedstmt != run->statement->plan ||
		RelationGetRelid(request->relation) != RelationGetRelid(run->load->source))
		return sf_scan_create(request);

	/* Rechecking a row after a concurrent update makes a copy of the node, which reads nothing. */
	if (request->estate->es_epq_active != NULL)
	{
		request->options = run->load->source_options;
		request->files = list_make1(run->part->file);
		return sf_scan_create(request);
	}
	return sf_create_part_scan(run->load, run->part, request);
}

/* Takes the place of the Foreign Scan's ExecProcNode when rows are supplied. */
static TupleTableSlot *
return_supplied_row(PlanState *node)
{
	TupleTableSlot *slot = current_run->part->scan->slot;

	CHECK_FOR_INTERRUPTS();
	ExecClearTuple(slot);
	if (!current_run->supplier(current_run->supplier_argument, slot))
		return NULL;
	ExecStoreVirtualTuple(slot);
	if (node->ps_ProjInfo == NULL)
		return slot;
	ResetExprContext(node->ps_ExprContext);
	node->ps_ExprContext->ecxt_scantuple = slot;
	return ExecProject(node->ps_ProjInfo);
}

/*
 * Returns what fraction of a table's files, which have size bytes, a scan that is being planned
 * will read. It is less than 1 only for a load's source.
 */
double
sf_planned_load_fraction(Oid relid, double size)
{
	const Run *run = current_run;

	if (run == NULL || run->statement->plan != NULL || relid != RelationGetRelid(run->load->source))
		return 1;
	return Min(1, run->statement->planned_bytes / Max(size, 1));
}

/*
 * Returns the plan. A given statement may have joins, so it is planned again for a part of quite
 * another size. A plan is run many times, and JIT would compile it anew for each.
 */
static PlannedStmt *
plan_for(const Run *run)
{
	SfLoadStatement *statement = run->statement;
	double bytes = (double) Max(run->part->file->size - run->part->start.offset, BLCKSZ);
	bool suits =
		run->load->options.statement == NULL || (bytes < statement->planned_bytes * REPLAN_FACTOR &&
												 bytes * REPLAN_FACTOR > statement->planned_bytes);

	if (statement->plan == NULL || !suits)
	{
		MemoryContext outer = MemoryContextSwitchTo(statement->plan_context);

		MemoryContextReset(statement->plan_context);
		statement->plan = NULL;
		statement->planned_bytes = bytes;
		statement->plan = sf_plan_query(copyObjectImpl(statement->query), statement->sql, 0);
		statement->plan->jitFlags = PGJIT_NONE;
		MemoryContextSwitchTo(outer);
	}
	return statement->plan;
}

/* Takes the statement through the executor, and returns the number of rows that it wrote. */
static int64
execute(Run *run)
{
	SfLoadStatement *statement = run->statement;
	QueryDesc *query =
		CreateQueryDesc(plan_for(run), statement->sql, GetActiveSnapshot(), InvalidSnapshot,
						None_Receiver, statement->parameters, NULL, 0);
	int64 count;

	run->part->scan = NULL;
	ExecutorStart(query, 0);
	if (run->supplier != NULL && run->part->scan != NULL)
		ExecSetExecProcNode(run->part->scan->request.node, return_supplied_row);
	sf_executor_run(query);
	ExecutorFinish(query);
	count = (int64) query->estate->es_processed;
	if (run->part->scan != NULL)
		sf_note_part_end(run->part);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	return count;
}

/* Runs the statement as a command of its own, which sees the rows of those before it. */
static int64
run_statement(Run *run)
{
	Run *outer = current_run;
	volatile int64 count = 0;

	CommandCounterIncrement();
	PushCopiedSnapshot(GetTransactionSnapshot());
	UpdateActiveSnapshotCommandId();
	current_run = run;
	PG_TRY();
	{
		count = execute(run);
	}
	PG_FINALLY();
	{
		current_run = outer;
	}
	PG_END_TRY();
	PopActiveSnapshot();
	CommandCounterIncrement();
	return count;
}

/* Runs the statement on a part of a file, and returns the number of rows that it wrote. */
int64
sf_statement_load(SfLoad *load, SfFilePart *part)
{
	return run_statement(&(Run){.load = load, .statement = load->statement, .part = part});
}

/* Runs another statement on a part, and leaves its bad records to the load's own to reject. */
void
sf_statement_run_quietly(SfLoad *load, SfLoadStatement *statement, SfFilePart part)
{
	part.nunreadable = PG_INT64_MAX;
	run_statement(&(Run){.load = load, .statement = statement, .part = &part});
}

/* Runs an insert on rows of a file that have already been read. */
int64
sf_statement_insert(SfLoad *load, SfLoadStatement *statement, SfFile *file, SfRowSupplier supplier,
					void *argument)
{
	SfFilePart unread = {.file = file};
	int64 count = run_statement(&(Run){.load = load,
									   .statement = statement,
									   .part = &unread,
									   .supplier = supplier,
									   .supplier_argument = argument});

	/* A node above the scan that took its batches directly would have read the whole file. */
	if (unread.end.line != 0)
		elog(ERROR, "the insert read the source in place of the rows that it was given");
	return count;
}
