/*
 * node.c
 *		The Custom Scan that groups and aggregates.
 *
 * A DISTINCT aggregate takes two steps. Its argument is first grouped together with the keys, which
 * removes the duplicates, and the resulting groups are then added to the query's own.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"

#include "agg/agg.h"
#include "agg/grouping.h"
#include "agg/node.h"
#include "common/compat.h"
#include "exec/explain.h"
#include "expr/projection.h"

typedef struct AggregateNode
{
	SfNode node;
	List *calls; /* the Aggrefs */
	int nkeys;
	SfSharedGroupings *shared;
	SfProjection *projection; /* for the run */

	/* For one pass over the input. */
	MemoryContext scratch;
	SfGroupingSite site;
	SfGrouping *grouping; /* NULL in a worker that is too late to take part */
	List *distinct;       /* a grouping for each stream but the first */
	uint32 first;         /* the number of the batch's first group */
	uint32 next;          /* that of the next batch's; 0 if the table has no more */

	/* For EXPLAIN. */
	int64 direct_rows;
	int64 spilled_rows;
	Size peak_memory;
} AggregateNode;

#define PRIVATE(state, member) ((List *) list_nth((state)->node.private, member))

static void
check_execute(Oid function, ObjectType type)
{
	AclResult result = sf_check_execute(function, GetUserId());

	if (result != ACLCHECK_OK)
		aclcheck_error(result, type, get_func_name(function));
	InvokeFunctionExecuteHook(function);
}

/* Checks the user's right to all that the node computes, as the server's Agg would at its start. */
static void
check_privileges(AggregateNode *state)
{
	ListCell *cell;

	foreach (cell, state->calls)
		check_execute(lfirst_node(Aggref, cell)->aggfnoid, OBJECT_AGGREGATE);
	foreach (cell, PRIVATE(state, SF_AGG_EQUALITIES))
		check_execute(get_opcode(lfirst_oid(cell)), OBJECT_FUNCTION);
	foreach (cell, list_concat_copy(PRIVATE(state, SF_AGG_KEYS), PRIVATE(state, SF_AGG_ARGUMENTS)))
		if (!IsA(lfirst(cell), Var))
			ExecInitExpr(lfirst(cell), NULL);
}

/* Describes the query's keys, with room for one more. */
static SfKeyType *
describe_keys(const AggregateNode *state)
{
	SfKeyType *keys = palloc((state->nkeys + 1) * sizeof(SfKeyType));

	for (int i = 0; i < state->nkeys; i++)
	{
		Node *key = list_nth(PRIVATE(state, SF_AGG_KEYS), i);

		keys[i] = (SfKeyType){exprType(key), exprTypmod(key), exprCollation(key),
							  list_nth_oid(PRIVATE(state, SF_AGG_EQUALITIES), i)};
	}
	return keys;
}

/* Makes a key or a result, only for the groups that are still selected. */
static void
fill_column(SfNode *node, int column, SfSelection selection, SfVector *vector)
{
	AggregateNode *state = (AggregateNode *) node;

	if (column < state->nkeys)
		sf_groups_load_key(state->grouping->table, column, state->first, selection, vector);
	else
		sf_aggregates_finish(state->grouping->aggregates, column - state->nkeys, state->first,
							 selection, vector);
}

/* Makes the empty groupings of a pass, in the current memory context. */
static void
create_groupings(AggregateNode *state)
{
	SfAggregates *aggregates = sf_aggregates_create(
		state->calls, PRIVATE(state, SF_AGG_ARGUMENT_OF), PRIVATE(state, SF_AGG_ARGUMENTS));
	ListCell *cell;

	state->site = (SfGroupingSite){.shared = state->shared};
	state->site.budget.limit = get_hash_memory_limit();
	state->site.budget.context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw group tables", ALLOCSET_SMALL_SIZES);
	state->grouping =
		sf_grouping_create(&state->site, describe_keys(state), state->nkeys, aggregates);
	for_each_from (cell, aggregates->streams, 1)
	{
		SfKeyType *keys = describe_keys(state);

		keys[state->nkeys] = ((SfValueStream *) lfirst(cell))->key;
		state->distinct =
			lappend(state->distinct, sf_grouping_create(&state->site, keys, state->nkeys + 1,
														sf_aggregates_create(NIL, NIL, NIL)));
	}
}

static void
begin_run(SfNode *node)
{
	AggregateNode *state = (AggregateNode *) node;

	state->projection = sf_projection_create(
		sf_node_evaluator(node, ExecGetResultType(outerPlanState(node)), true),
		list_concat_copy(PRIVATE(state, SF_AGG_KEYS), PRIVATE(state, SF_AGG_ARGUMENTS)));
}

/* Brings what EXPLAIN shows up to date, and closes the pass's files. */
static void
end_pass(SfNode *node)
{
	AggregateNode *state = (AggregateNode *) node;
	ListCell *cell;

	if (state->grouping == NULL)
		return;
	state->direct_rows += state->grouping->table->direct_rows;
	state->spilled_rows += state->site.spilled_rows;
	state->peak_memory = Max(state->peak_memory, state->site.budget.peak);
	sf_grouping_close(state->grouping);
	foreach (cell, state->distinct)
		sf_grouping_close(lfirst(cell));
	state->grouping = NULL;
	state->distinct = NIL;
}

/* Adds some rows, given their keys and arguments, to every grouping. */
static void
add_rows(AggregateNode *state, const SfVector *const *vectors, SfSelection selection)
{
	const SfVector *pair[SF_MAX_GROUP_KEYS];
	SfRow rows[SF_MAX_BATCH_ROWS];
	ListCell *cell;

	sf_grouping_add(state->grouping, 0, vectors, selection);
	foreach (cell, state->distinct)
	{
		const SfValueStream *stream =
			list_nth(state->grouping->aggregates->streams, foreach_current_index(cell) + 1);
		SfSelection filled;

		memcpy(pair, vectors, state->nkeys * sizeof(SfVector *));
		pair[state->nkeys] = vectors[state->nkeys + stream->argument];
		filled = sf_rows_with_value(pair[state->nkeys], selection, rows);
		if (filled.count > 0)
			sf_grouping_add(lfirst(cell), 0, pair, filled);
	}
}

/* Adds the distinct values that a grouping has found to the query's groups. */
static void
add_distinct_values(AggregateNode *state, SfGrouping *distinct, int stream)
{
	sf_grouping_end_input(distinct);
	while (sf_grouping_next_groups(distinct))
		for (uint32 first = 0; first < distinct->table->count; first += SF_MAX_BATCH_ROWS)
		{
			int count = (int) Min(distinct->table->count - first, SF_MAX_BATCH_ROWS);

			sf_grouping_add(state->grouping, stream, sf_grouping_load_keys(distinct, first, count),
							sf_all_rows(count));
			MemoryContextReset(state->scratch);
		}
}

/* Reads all input, after which the grouping can hand out its groups. */
static void
read_input(AggregateNode *state)
{
	MemoryContext outer = MemoryContextSwitchTo(state->scratch);
	SfProjection *projection = state->projection;
	ListCell *cell;

	for (SfColumnBatch *batch; (batch = sf_batch_input_next(state->node.inputs[0])) != NULL;)
		for (sf_projection_begin(projection, batch); sf_projection_next(projection);)
		{
			add_rows(state, projection->vectors, projection->selection);
			MemoryContextReset(state->scratch);
		}
	foreach (cell, state->distinct)
		add_distinct_values(state, lfirst(cell), foreach_current_index(cell) + 1);
	sf_grouping_end_input(state->grouping);
	MemoryContextSwitchTo(outer);
}

/* Reads the input, unless the other processes have already finished it. */
static void
begin_pass(SfNode *node)
{
	AggregateNode *state = (AggregateNode *) node;
	SfSharedGroupings *shared = state->shared;

	if (shared == NULL || BarrierAttach(&shared->barrier) == 0)
	{
		state->scratch = AllocSetContextCreate(CurrentMemoryContext, "simd_fdw aggregate",
											   ALLOCSET_DEFAULT_SIZES);
		create_groupings(state);
		if (shared != NULL)
			state->site.process = (int) pg_atomic_fetch_add_u32(&shared->nprocesses, 1);
		read_input(state);
	}
	if (shared != NULL)
		BarrierDetach(&shared->barrier);
	state->next = 0;
}

/* Makes a batch of the next groups. */
static SfColumnBatch *
next_batch(SfNode *node)
{
	AggregateNode *state = (AggregateNode *) node;

	if (state->grouping == NULL || (state->next == 0 && !sf_grouping_next_groups(state->grouping)))
		return NULL;
	state->first = state->next;
	state->next += SF_MAX_BATCH_ROWS;
	if (state->next >= state->grouping->table->count)
		state->next = 0;
	return sf_node_batch(
		node, (int) Min(state->grouping->table->count - state->first, SF_MAX_BATCH_ROWS));
}

static void
begin(SfNode *node)
{
	AggregateNode *state = (AggregateNode *) node;
	ListCell *cell;

	state->nkeys = list_length(PRIVATE(state, SF_AGG_KEYS));
	for_each_from (cell, ((CustomScan *) node->scan.ss.ps.plan)->custom_scan_tlist, state->nkeys)
		state->calls = lappend(state->calls, lfirst_node(TargetEntry, cell)->expr);
	check_privileges(state);
	sf_batch_input_read_all(node->inputs[0]);
}

/* EstimateDSMCustomScan. There is at most one grouping for each aggregate, and one more. */
static Size
estimate_shared(CustomScanState *node, ParallelContext *context)
{
	return offsetof(SfSharedGroupings, nclaimed) +
		   (list_length(((AggregateNode *) node)->calls) + 1) * sizeof(pg_atomic_uint32);
}

static void
reset_shared(AggregateNode *state)
{
	BarrierInit(&state->shared->barrier, 0);
	pg_atomic_init_u32(&state->shared->nprocesses, 0);
	for (int i = 0; i <= list_length(state->calls); i++)
		pg_atomic_init_u32(&state->shared->nclaimed[i], 0);
}

/* InitializeDSMCustomScan. Without a segment there will be no worker. */
static void
initialize_shared(CustomScanState *node, ParallelContext *context, void *shared)
{
	AggregateNode *state = (AggregateNode *) node;

	state->shared = context->seg != NULL ? shared : NULL;
	if (state->shared == NULL)
		return;
	state->shared->segment = dsm_segment_handle(context->seg);
	SharedFileSetInit(&state->shared->files, context->seg);
	reset_shared(state);
}

/* ReInitializeDSMCustomScan. */
static void
reinitialize_shared(CustomScanState *node, ParallelContext *context, void *shared)
{
	AggregateNode *state = (AggregateNode *) node;

	if (state->shared == NULL)
		return;
	end_pass(&state->node);
	SharedFileSetDeleteAll(&state->shared->files);
	reset_shared(state);
}

/* InitializeWorkerCustomScan. */
static void
initialize_worker(CustomScanState *node, shm_toc *toc, void *shared)
{
	AggregateNode *state = (AggregateNode *) node;

	state->shared = shared;
	SharedFileSetAttach(&state->shared->files, dsm_find_mapping(state->shared->segment));
}

/*
 * ShutdownCustomScan. In a parallel plan the shared memory is about to go, and the files with it.
 */
static void
shut_down(CustomScanState *node)
{
	AggregateNode *state = (AggregateNode *) node;

	if (state->shared == NULL)
		return;
	sf_node_stop(&state->node);
	state->shared = NULL;
}

static void
explain(SfNode *node, List *ancestors, ExplainState *es)
{
	AggregateNode *state = (AggregateNode *) node;
	PlanState *plan_state = &node->scan.ss.ps;
	List *columns = get_tlist_exprs(((CustomScan *) plan_state->plan)->custom_scan_tlist, true);

	sf_explain_expressions("Pushed Group Key", list_truncate(columns, state->nkeys), plan_state,
						   ancestors, es);
	sf_explain_expressions("Pushed Aggregates", state->calls, plan_state, ancestors, es);
	sf_explain_memory(state->peak_memory, state->spilled_rows, es);
	if (es->analyze && es->verbose && state->nkeys > 0)
		ExplainPropertyInteger("Rows Grouped Directly", NULL, state->direct_rows, es);
}

SfOperator sf_aggregate_operator = {.name = "simd_fdw aggregate",
									.size = sizeof(AggregateNode),
									.begin = begin,
									.begin_run = begin_run,
									.begin_pass = begin_pass,
									.next_batch = next_batch,
									.fill_column = fill_column,
									.end_pass = end_pass,
									.explain = explain,
									.exec = {.EstimateDSMCustomScan = estimate_shared,
											 .InitializeDSMCustomScan = initialize_shared,
											 .ReInitializeDSMCustomScan = reinitialize_shared,
											 .InitializeWorkerCustomScan = initialize_worker,
											 .ShutdownCustomScan = shut_down}};
