/*
 * insert.c
 *		The executor node that inserts rows in batches.
 *
 *		Insert on t                                  the server's ModifyTable
 *		  ->  Custom Scan (simd_fdw batch insert)    this node
 *				->  the source
 *
 * The node stores the rows that it can batch, and returns the others to the server's node, which
 * inserts them one by one. So privileges, statement triggers, partition routing and every unusual
 * row remain the server's work.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "executor/execPartition.h"
#include "executor/executor.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "common/settings.h"
#include "insert/batch.h"
#include "insert/insert.h"
#include "insert/rules.h"

typedef struct SfLeafEntry
{
	Oid relid;
	char status;
	SfInsertTarget *target;
} SfLeafEntry;

#define SH_PREFIX leaves
#define SH_ELEMENT_TYPE SfLeafEntry
#define SH_KEY_TYPE Oid
#define SH_KEY relid
#define SH_HASH_KEY(table, key) murmurhash32(key)
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

typedef struct SfInsertState
{
	CustomScanState scan;
	PlanState *source;
	bool source_projects;     /* it is a scan, in whose select list a cast or a domain may fail */
	ModifyTableState *modify; /* the node above; NULL if all rows are to be returned to it */
	SfInsertTarget *table;    /* the only target, unless the table is partitioned */
	leaves_hash *leaves;      /* else the leaf partitions that rows have reached */
	SfInsertBatch batch;
	bool checking; /* an error raised now concerns the source's latest row */
	uint64 rows_returned;
} SfInsertState;

static ExecutorStart_hook_type previous_executor_start;

/* Error context: names the file and line of the row at fault. The scan reports its own errors. */
static void
name_faulty_row(void *argument)
{
	SfInsertState *state = argument;
	SfOrigin origin = {0};

	if (state->batch.current != NULL)
		origin = state->batch.current->origin;
	else if (state->checking)
		origin = sf_trace_row(state->source);
	if (origin.file != NULL && origin.line > 0)
		errcontext("row from file \"%s\", line %lld", origin.file, (long long) origin.line);
}

/* Prepares a table at its first row. Returns NULL if it cannot take batches. */
static SfInsertTarget *
open_target(ResultRelInfo *info, EState *estate)
{
	return sf_can_insert_batches(info->ri_RelationDesc) ? sf_target_open(info, estate) : NULL;
}

/* Finds the leaf partition that a row belongs to. Returns NULL as open_target does. */
static SfInsertTarget *
route_row(SfInsertState *state, TupleTableSlot *row)
{
	ModifyTableState *modify = state->modify;
	EState *estate = modify->ps.state;
	ResultRelInfo *leaf;
	SfLeafEntry *entry;
	bool found;

	ResetPerTupleExprContext(estate);
	state->checking = true;
	leaf = ExecFindPartition(modify, modify->rootResultRelInfo, modify->mt_partition_tuple_routing,
							 row, estate);
	state->checking = false;

	entry = leaves_insert(state->leaves, RelationGetRelid(leaf->ri_RelationDesc), &found);
	if (!found)
		entry->target = open_target(leaf, estate);
	return entry->target;
}

/* Inserts rows up to the first that cannot be batched, and returns that one; NULL at the end. */
static TupleTableSlot *
insert_rows(SfInsertState *state)
{
	for (;;)
	{
		TupleTableSlot *row;
		SfInsertTarget *target;
		bool is_full;

		state->checking = state->source_projects;
		row = ExecProcNode(state->source);
		state->checking = false;
		if (TupIsNull(row))
		{
			sf_insert_batch_finish(&state->batch);
			return NULL;
		}
		target = state->leaves == NULL ? state->table : route_row(state, row);
		if (unlikely(target == NULL))
		{
			/* The row's triggers may read the table, so earlier rows must be there. */
			sf_insert_batch_write(&state->batch);
			state->rows_returned++;
			return row;
		}
		state->checking = true;
		is_full = sf_insert_batch_add(&state->batch, target, row, state->source);
		state->checking = false;
		if (unlikely(is_full))
			sf_insert_batch_write(&state->batch);
	}
}

/* Sets up for the first row. By now the BEFORE statement triggers have run. */
static void
start_inserting(SfInsertState *state)
{
	EState *estate = state->scan.ss.ps.state;

	sf_insert_batch_init(&state->batch, estate);
	if (state->modify->mt_partition_tuple_routing == NULL)
		state->table = open_target(state->modify->resultRelInfo, estate);
	else
		state->leaves = leaves_create(estate->es_query_cxt, 16, NULL);
	state->source_projects =
		IsA(state->source, ForeignScanState) && state->source->ps_ProjInfo != NULL;
}

/* ExecCustomScan: the next row that the server's node must insert. */
static TupleTableSlot *
exec_insert(CustomScanState *node)
{
	SfInsertState *state = (SfInsertState *) node;
	ErrorContextCallback context = {error_context_stack, name_faulty_row, state};
	TupleTableSlot *row;

	if (state->modify == NULL)
		return ExecProcNode(state->source);
	if (state->batch.rows.estate == NULL)
		start_inserting(state);

	error_context_stack = &context;
	row = insert_rows(state);
	error_context_stack = context.previous;

	if (row == NULL && state->modify->canSetTag)
		node->ss.ps.state->es_processed += state->batch.rows_written;
	return row;
}

/* BeginCustomScan. */
static void
begin_insert(CustomScanState *node, EState *estate, int eflags)
{
	SfInsertState *state = (SfInsertState *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;

	state->source = ExecInitNode(linitial(plan->custom_plans), estate, eflags);
	node->custom_ps = list_make1(state->source);

	/* Rows are returned in the source's own slots. */
	node->ss.ps.resultopsset = true;
	node->ss.ps.resultopsfixed = false;
}

/* EndCustomScan. */
static void
end_insert(CustomScanState *node)
{
	ExecEndNode(((SfInsertState *) node)->source);
}

/* ReScanCustomScan. The server never rescans an INSERT. */
static void
rescan_insert(CustomScanState *node)
{
	elog(ERROR, "a batch insert cannot be rescanned");
}

/* ExplainCustomScan. */
static void
explain_insert(CustomScanState *node, List *ancestors, ExplainState *es)
{
	SfInsertState *state = (SfInsertState *) node;

	if (state->modify == NULL)
		ExplainPropertyText("Batching", "off", es);
	else if (es->analyze)
	{
		ExplainPropertyUInteger("Rows Batched", NULL, state->batch.rows_written, es);
		ExplainPropertyUInteger("Batches", NULL, state->batch.batches_written, es);
		ExplainPropertyUInteger("Rows Inserted Singly", NULL, state->rows_returned, es);
	}
}

static const CustomExecMethods exec_methods = {
	.CustomName = SF_INSERT_NODE_NAME,
	.BeginCustomScan = begin_insert,
	.ExecCustomScan = exec_insert,
	.EndCustomScan = end_insert,
	.ReScanCustomScan = rescan_insert,
	.ExplainCustomScan = explain_insert,
};

/* CreateCustomScanState. */
static Node *
create_state(CustomScan *plan)
{
	SfInsertState *state = palloc0(sizeof(SfInsertState));

	NodeSetTag(state, T_CustomScanState);
	state->scan.methods = &exec_methods;
	return (Node *) state;
}

const CustomScanMethods sf_insert_scan_methods = {
	.CustomName = SF_INSERT_NODE_NAME,
	.CreateCustomScanState = create_state,
};

/*
 * ExecutorStart hook: tells our node about the one above it, as a node cannot find its parent. It
 * stays idle if another extension has rearranged the plan, or the setting is off by now.
 */
static void
start_executor(QueryDesc *query, int eflags)
{
	PlanState *below;

	if (previous_executor_start != NULL)
		previous_executor_start(query, eflags);
	else
		standard_ExecutorStart(query, eflags);

	if (!sf_enable_batch_insert || query->planstate == NULL ||
		!IsA(query->planstate, ModifyTableState))
		return;
	below = outerPlanState(query->planstate);
	if (IsA(below, CustomScanState) && ((CustomScanState *) below)->methods == &exec_methods)
		((SfInsertState *) below)->modify = (ModifyTableState *) query->planstate;
}

/* Makes the node known to the server. */
void
sf_insert_node_init(void)
{
	RegisterCustomScanMethods(&sf_insert_scan_methods);
	previous_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = start_executor;
}
