/*
 * load_statement.c
 *		Runs the INSERT or MERGE of a load on one part of one file.
 *
 * The statement names the source like any table. Its planner and its Foreign Scan learn of the
 * file and the position from its list of parameters. That belongs to this one execution, so a
 * trigger or a function that queries the source meanwhile still sees all of it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "jit/jit.h"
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

/* A ParamFetchHook whose argument is a Run. */
static ParamExternData *
fetch_parameter(ParamListInfo list, int id, bool speculative, ParamExternData *workspace)
{
	return &((Run *) list->paramFetchArg)->statement->parameters->params[id - 1];
}

/* Returns the run that a list of parameters is for, if this table is its source. */
static Run *
run_of(ParamListInfo list, Oid relid)
{
	Run *run = list != NULL && list->paramFetch == fetch_parameter ? list->paramFetchArg : NULL;

	return run != NULL && RelationGetRelid(run->load->source) == relid ? run : NULL;
}

/* Receives the records that a scan cannot read. A rescan meets them a second time. */
static void
reject_record(void *argument, const SfReject *reject)
{
	SfFilePart *part = argument;

	if (sf_scan_count(part->scan, SF_COUNT_SKIPPED) > part->nunreadable)
	{
		part->nunreadable++;
		sf_rejects_add(part->rejects, reject, NULL);
	}
}

/* Creates a scan that reads only a part of a file, and notes where it ends. */
SfScan *
sf_create_part_scan(SfLoad *load, SfFilePart *part, SfScanRequest *request)
{
	request->schema = sf_schema_of_table(load->source, load->source_options);
	request->files = list_make1(part->file);
	request->is_resumable = true;
	request->hole = part->hole;
	request->start = part->start;
	request->on_reject = load->rejects != NULL ? reject_record : NULL;
	request->reject_argument = part;
	part->rejects = load->rejects;
	return part->scan = sf_scan_create(request);
}

/* Notes how far the part's scan has come. */
void
sf_note_part_end(SfFilePart *part)
{
	part->end = sf_scan_stopped_at(part->scan, &part->left_unfinished);
	part->has_good_record =
		sf_scan_count(part->scan, SF_COUNT_ROWS) > sf_scan_count(part->scan, SF_COUNT_DROPPED);
	part->is_filtered_out = part->end.line == 0 &&
							sf_scan_count(part->scan, SF_COUNT_FILES_SKIPPED) > 0 &&
							sf_scan_count(part->scan, SF_COUNT_FILES_READ) == 0;
}

/* If a plan node reads the source in a load's statement, creates its scan. Otherwise NULL. */
SfScan *
sf_create_source_scan(EState *estate, Relation relation, SfScanRequest *request,
					  SfScanOutput *output)
{
	Run *run = run_of(estate->es_param_list_info, RelationGetRelid(relation));

	if (run == NULL)
		return NULL;

	/* Rechecking a row after a concurrent update makes a copy of the node, which reads nothing. */
	if (estate->es_epq_active != NULL)
		return sf_create_part_scan(
			run->load, memcpy(palloc(sizeof(SfFilePart)), run->part, sizeof(SfFilePart)), request);
	output->supplier = run->supplier;
	output->supplier_argument = run->supplier_argument;
	return sf_create_part_scan(run->load, run->part, request);
}

/*
 * Returns what fraction of a table's files, which have size bytes, a scan that is being planned
 * will read. It is less than 1 only for a load's source.
 */
double
sf_planned_load_fraction(ParamListInfo parameters, Oid relid, double size)
{
	const Run *run = run_of(parameters, relid);

	return run != NULL ? Min(1, run->statement->planned_bytes / Max(size, 1)) : 1;
}

/*
 * Returns the plan. A given statement may have joins, so it is planned again for a part of quite
 * another size. A plan is run many times, and JIT would compile it anew for each.
 */
static PlannedStmt *
plan_for(const Run *run, ParamListInfo parameters)
{
	SfLoadStatement *statement = run->statement;
	double bytes = (double) Max(run->part->file->size - run->part->start.offset, BLCKSZ);
	bool suits =
		run->load->options.statement == NULL || (bytes < statement->planned_bytes * REPLAN_FACTOR &&
												 bytes * REPLAN_FACTOR > statement->planned_bytes);

	if (statement->plan == NULL || !suits)
	{
		MemoryContext outer;

		if (statement->plan_context == NULL)
			statement->plan_context =
				AllocSetContextCreate(GetMemoryChunkContext(statement->query), "simd_fdw load plan",
									  ALLOCSET_DEFAULT_SIZES);
		MemoryContextReset(statement->plan_context);
		outer = MemoryContextSwitchTo(statement->plan_context);
		statement->plan = NULL;
		statement->planned_bytes = bytes;
		statement->plan =
			sf_plan_query(copyObjectImpl(statement->query), statement->sql, 0, parameters);
		statement->plan->jitFlags = PGJIT_NONE;
		MemoryContextSwitchTo(outer);
	}
	return statement->plan;
}

/*
 * Runs the statement as a command of its own, which sees the rows of those before it. Returns the
 * number of rows that it wrote.
 */
static int64
run_statement(Run *run)
{
	SfLoadStatement *statement = run->statement;
	ParamListInfoData parameters = {.paramFetch = fetch_parameter, .paramFetchArg = run};
	QueryDesc *query;
	int64 count;

	CommandCounterIncrement();
	PushCopiedSnapshot(GetTransactionSnapshot());
	UpdateActiveSnapshotCommandId();
	query = CreateQueryDesc(plan_for(run, &parameters), statement->sql, GetActiveSnapshot(),
							InvalidSnapshot, None_Receiver, &parameters, NULL, 0);

	/* The planner has seen no values, because the plan is for other files too. */
	parameters.numParams = statement->parameters != NULL ? statement->parameters->numParams : 0;
	run->part->scan = NULL;
	ExecutorStart(query, 0);
	sf_executor_run(query);
	ExecutorFinish(query);
	count = (int64) query->estate->es_processed;
	if (run->part->scan != NULL)
		sf_note_part_end(run->part);
	ExecutorEnd(query);
	FreeQueryDesc(query);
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
	return run_statement(&(Run){load, statement, &(SfFilePart){.file = file}, supplier, argument});
}
