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
#include "utils/lsyscache.h"

#include "agg/agg.h"
#include "agg/grouping.h"
#include "agg/node.h"
#include "common/compat.h"
#include "exec/operator.h"
#include "expr/projection.h"

typedef struct AggregateNode
{
	SfCustomNode node;
	List *private;
	List *calls; /* the Aggrefs */
	int nkeys;
	SfSharedGroupings *shared;

	/* For one pass over the input. */
	MemoryContext memory; /* NULL before and after it */
	SfGroupingSite site;
	SfGrouping *grouping;
	List *distinct; /* a grouping for each stream but the first */
	uint32 first;   /* the number of the batch's first group */
	uint32 next;
	SfColumnBatch batch;
	SfVector **columns;
	uint64 *column_numbers;

	/* These last from the first pass to the end of the node's run. */
	SfEvaluator *evaluator;
	SfProjection *projection;

	/* For EXPLAIN. */
	int64 direct_rows;
	int64 spilled_rows;
	Size peak_memory;
} AggregateNode;

#define PRIVATE(state, member) ((List *) list_nth((state)->private, member))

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

/* See SfBatchRoutines. A key or a result is made only for the groups that are still selected. */
static const SfVector *
get_column(SfColumnBatch *batch, int column)
{
	AggregateNode *state = batch->maker;
	MemoryContext outer;

	if (state->column_numbers[column] == batch->number)
		return state->columns[column];
	state->column_numbers[column] = batch->number;
	outer = MemoryContextSwitchTo(state->memory);
	if (state->columns[column] == NULL)
		state->columns[column] =
			sf_vector_create(TupleDescAttr(state->node.producer.input, column)->atttypid,
							 state->nkeys > 0 ? SF_MAX_BATCH_ROWS : 1);
	MemoryContextSwitchTo(batch->memory);
	if (column < state->nkeys)
		sf_groups_load_key(state->grouping->table, column, state->first, batch->selection,
						   state->columns[column]);
	else
		sf_aggregates_finish(state->grouping->aggregates, column - state->nkeys, state->first,
							 batch->selection, state->columns[column]);
	MemoryContextSwitchTo(outer);
	return state->columns[column];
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
		AllocSetContextCreate(state->memory, "simd_fdw group tables", ALLOCSET_SMALL_SIZES);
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

/* Makes all that a pass over the input needs. */
static void
begin_pass(AggregateNode *state)
{
	static const SfBatchRoutines routines = {.column = get_column};
	SfProducer *producer = &state->node.producer;
	MemoryContext outer = MemoryContextSwitchTo(producer->context);

	if (state->evaluator == NULL)
	{
		state->evaluator = sf_evaluator_create(
			producer->estate, ExecGetResultType(outerPlanState(state)), true, &producer->counters);
		state->projection = sf_projection_create(
			state->evaluator,
			list_concat_copy(PRIVATE(state, SF_AGG_KEYS), PRIVATE(state, SF_AGG_ARGUMENTS)));
	}
	sf_evaluator_rescan(state->evaluator);
	state->memory =
		AllocSetContextCreate(producer->context, "simd_fdw aggregate", ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(state->memory);
	create_groupings(state);
	sf_batch_init(&state->batch, &routines, state);
	state->columns = palloc0(producer->input->natts * sizeof(SfVector *));
	state->column_numbers = palloc0(producer->input->natts * sizeof(uint64));
	state->next = 0;
	MemoryContextSwitchTo(outer);
}

/* Brings what EXPLAIN shows up to date, and frees the pass's files and memory. */
static void
end_pass(AggregateNode *state)
{
	ListCell *cell;

	if (state->memory == NULL)
		return;
	state->direct_rows += state->grouping->table->direct_rows;
	state->spilled_rows += state->site.spilled_rows;
	state->peak_memory = Max(state->peak_memory, state->site.budget.peak);
	sf_grouping_close(state->grouping);
	foreach (cell, state->distinct)
		sf_grouping_close(lfirst(cell));
	MemoryContextDelete(state->memory);
	state->memory = NULL;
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
			MemoryContextReset(state->batch.memory);
		}
}

/* Reads all input, after which the grouping can hand out its groups. */
static void
read_input(AggregateNode *state)
{
	MemoryContext outer = MemoryContextSwitchTo(state->batch.memory);
	SfProjection *projection = state->projection;
	ListCell *cell;

	for (SfColumnBatch *batch; (batch = sf_batch_input_next(state->node.input)) != NULL;)
		for (sf_projection_begin(projection, batch); sf_projection_next(projection);)
		{
			add_rows(state, projection->vectors, projection->selection);
			MemoryContextReset(state->batch.memory);
		}
	foreach (cell, state->distinct)
		add_distinct_values(state, lfirst(cell), foreach_current_index(cell) + 1);
	sf_grouping_end_input(state->grouping);
	MemoryContextSwitchTo(outer);
}

/* Begins a pass and reads the input. Returns false for a worker that is too late to take part. */
static bool
aggregate_input(AggregateNode *state)
{
	SfSharedGroupings *shared = state->shared;

	if (shared != NULL && BarrierAttach(&shared->barrier) > 0)
	{
		BarrierDetach(&shared->barrier);
		return false;
	}
	begin_pass(state);
	if (shared != NULL)
		state->site.process = (int) pg_atomic_fetch_add_u32(&shared->nprocesses, 1);
	read_input(state);
	if (shared != NULL)
		BarrierDetach(&shared->barrier);
	return sf_grouping_next_groups(state->grouping);
}

/* Makes a batch of the next groups for the producer. */
static SfColumnBatch *
make_batch(void *node)
{
	AggregateNode *state = node;
	bool has_groups = state->memory != NULL || aggregate_input(state);

	if (has_groups && state->next == state->grouping->table->count)
	{
		has_groups = sf_grouping_next_groups(state->grouping);
		state->next = 0;
	}
	if (!has_groups)
	{
		end_pass(state);
		return NULL;
	}
	state->first = state->next;
	state->next = Min(state->grouping->table->count, state->first + SF_MAX_BATCH_ROWS);
	sf_batch_begin(&state->batch, (int) (state->next - state->first));
	return &state->batch;
}

/* Is told that the producer's run, in which the evaluator lives, has ended. */
static void
release(void *node)
{
	AggregateNode *state = node;

	if (state->evaluator != NULL)
		sf_evaluator_end(state->evaluator);
	state->evaluator = NULL;
}

/* BeginCustomScan. */
static void
begin(CustomScanState *node, EState *estate, int flags)
{
	AggregateNode *state = (AggregateNode *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;
	ListCell *cell;

	state->private = plan->custom_private;
	state->nkeys = list_length(PRIVATE(state, SF_AGG_KEYS));
	for_each_from (cell, plan->custom_scan_tlist, state->nkeys)
		state->calls = lappend(state->calls, lfirst_node(TargetEntry, cell)->expr);
	check_privileges(state);
	sf_begin_custom_node(&state->node, flags, true, make_batch);
	state->node.producer.release = release;
}

/* ReScanCustomScan. */
static void
rescan(CustomScanState *node)
{
	end_pass((AggregateNode *) node);
	sf_rescan_custom_node(node);
}

/* EndCustomScan. */
static void
end(CustomScanState *node)
{
	end_pass((AggregateNode *) node);
	sf_end_custom_node(node);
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
	end_pass(state);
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
	end_pass(state);
	sf_producer_rescan(&state->node.producer);
	state->node.producer.at_end = true;
	state->shared = NULL;
}

/* ExplainCustomScan. In a parallel plan, what has been counted is the leader's share. */
static void
explain(CustomScanState *node, List *ancestors, ExplainState *es)
{
	AggregateNode *state = (AggregateNode *) node;
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, ((CustomScan *) node->ss.ps.plan)->custom_scan_tlist)
		if (foreach_current_index(cell) < state->nkeys)
			keys = lappend(keys, lfirst_node(TargetEntry, cell)->expr);
	sf_explain_expressions("Pushed Group Key", keys, &node->ss.ps, ancestors, es);
	sf_explain_expressions("Pushed Aggregates", state->calls, &node->ss.ps, ancestors, es);
	end_pass(state);
	if (es->analyze && state->peak_memory > 0)
		ExplainPropertyInteger("Memory Usage", "kB", (int64) (state->peak_memory + 1023) / 1024,
							   es);
	if (es->analyze && (state->spilled_rows > 0 || es->format != EXPLAIN_FORMAT_TEXT))
		ExplainPropertyInteger("Spilled Rows", NULL, state->spilled_rows, es);
	if (es->analyze && es->verbose && state->nkeys > 0)
		ExplainPropertyInteger("Rows Grouped Directly", NULL, state->direct_rows, es);
	sf_explain_server_work(&state->node.producer.counters, es);
}

/* CreateCustomScanState. */
static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = "simd_fdw aggregate",
											  .BeginCustomScan = begin,
											  .ExecCustomScan = sf_exec_custom_node,
											  .EndCustomScan = end,
											  .ReScanCustomScan = rescan,
											  .EstimateDSMCustomScan = estimate_shared,
											  .InitializeDSMCustomScan = initialize_shared,
											  .ReInitializeDSMCustomScan = reinitialize_shared,
											  .InitializeWorkerCustomScan = initialize_worker,
											  .ShutdownCustomScan = shut_down,
											  .ExplainCustomScan = explain};

	return sf_make_custom_state(sizeof(AggregateNode), &methods);
}

const CustomScanMethods sf_aggregate_methods = {"simd_fdw aggregate", create_state};
