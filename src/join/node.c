/*
 * node.c
 *		The Custom Scan that joins.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"
#include "utils/ruleutils.h"

#include "common/compat.h"
#include "exec/operator.h"
#include "expr/equality.h"
#include "join/passes.h"
#include "join/restrictions.h"

typedef struct JoinNode
{
	SfCustomNode node; /* whose input is the probe side */
	SfBatchInput *build_input;
	SfJoinSpec spec;
	JoinType type;
	bool is_swapped;
	bool may_keep_table; /* on a rescan, if the build side has not changed */
	bool has_started;
	SfJoinRun *run; /* lives as long as the producer's */
	SfJoinCounters counters;
} JoinNode;

/* Returns one side of each key: 0 for the probe side, 1 for the build side. */
static List *
keys_of_side(const SfJoinSpec *spec, int side)
{
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, spec->keys)
		keys = lappend(keys, list_nth(lfirst_node(OpExpr, cell)->args, side));
	return keys;
}

/* Returns a Var for each column of a child. */
static List *
all_columns(const PlanState *child)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, child->plan->targetlist)
		columns = lappend(columns, makeVarFromTargetEntry(OUTER_VAR, lfirst(cell)));
	return columns;
}

/* Makes what the producer's run needs, in the current memory context. */
static SfJoinRun *
create_run(JoinNode *state, bool reads_whole_probe)
{
	SfProducer *producer = &state->node.producer;
	const SfJoinSpec *spec = &state->spec;
	SfJoinRun *run = palloc0(sizeof(SfJoinRun));

	run->spec = spec;
	run->probe =
		sf_side_create(outerPlanState(state), state->node.input, keys_of_side(spec, 0),
					   all_columns(outerPlanState(state)), reads_whole_probe, &producer->counters);
	run->build = sf_side_create(innerPlanState(state), state->build_input, keys_of_side(spec, 1),
								spec->stored, true, &producer->counters);
	run->build->wants_columns = true;
	run->table = sf_join_table_create(spec);
	run->key_columns = sf_find_key_columns(run->table, outerPlanState(state));
	run->matcher = sf_matcher_create(run->table, producer);
	run->counters = &state->counters;
	run->context = CurrentMemoryContext;
	run->scratch = AllocSetContextCreate(run->context, "simd_fdw join", ALLOCSET_START_SMALL_SIZES);
	return run;
}

/* Starts a run. Only now is it known whether the node's own reader takes every row. */
static void
start_run(JoinNode *state)
{
	SfProducer *producer = &state->node.producer;
	bool reads_whole_probe = producer->reads_all || (state->type == JOIN_ANTI && state->is_swapped);
	MemoryContext outer = MemoryContextSwitchTo(producer->owner);

	if (!state->has_started && reads_whole_probe)
		state->node.input = sf_batch_input_create(outerPlanState(state), true);
	state->has_started = true;
	MemoryContextSwitchTo(producer->context);
	state->run = create_run(state, reads_whole_probe);
	MemoryContextSwitchTo(outer);
}

/* Makes a batch for the producer. */
static SfColumnBatch *
make_batch(void *node)
{
	JoinNode *state = node;

	if (state->run == NULL)
		start_run(state);
	return sf_join_next_batch(state->run);
}

/* Is told that the producer's run has ended, by which time the temporary files are closed. */
static void
release(void *node)
{
	JoinNode *state = node;

	if (state->run == NULL)
		return;
	sf_drop_runtime_filters(state->run->key_columns);
	sf_side_end(state->run->probe);
	sf_side_end(state->run->build);
	sf_matcher_end(state->run->matcher);
	state->run = NULL;
}

/* Works out what the type of join means. */
static void
set_rules(SfJoinSpec *spec, JoinType type, bool is_swapped)
{
	bool keeps_left = type == JOIN_LEFT || type == JOIN_ANTI;
	bool needs_one_match = type == JOIN_SEMI || type == JOIN_ANTI;

	spec->returns_matches = type != JOIN_ANTI;
	spec->returns_unmatched_probe = type == JOIN_FULL || (keeps_left && !is_swapped);
	spec->returns_unmatched_build = type == JOIN_FULL || (keeps_left && is_swapped);
	spec->matches_probe_once = needs_one_match && !is_swapped;
	spec->matches_build_once = needs_one_match && is_swapped;
}

static void
read_plan(JoinNode *state, List *private)
{
	SfJoinSpec *spec = &state->spec;
	ListCell *cell;

	state->type = (JoinType) intVal(list_nth(private, SF_JOIN_TYPE));
	state->is_swapped = boolVal(list_nth(private, SF_JOIN_IS_SWAPPED));
	spec->keys = list_nth(private, SF_JOIN_KEYS);
	spec->filter = list_nth(private, SF_JOIN_FILTER);
	spec->columns = list_nth(private, SF_JOIN_COLUMNS);
	spec->nkeys = list_length(spec->keys);
	foreach (cell, pull_var_clause((Node *) list_make2(spec->filter, spec->columns), 0))
		if (lfirst_node(Var, cell)->varno == INNER_VAR)
			spec->stored = list_append_unique(spec->stored, lfirst(cell));
	set_rules(spec, state->type, state->is_swapped);
	state->may_keep_table = !spec->returns_unmatched_build && !spec->matches_build_once &&
							!sf_changes_on_rescan((Node *) keys_of_side(spec, 1));
}

/* BeginCustomScan. */
static void
begin(CustomScanState *node, EState *estate, int flags)
{
	JoinNode *state = (JoinNode *) node;
	SfProducer *producer = &state->node.producer;

	read_plan(state, ((CustomScan *) node->ss.ps.plan)->custom_private);

	/* This checks the user's right to every function, as the server's join would at its start. */
	ExecInitQual(list_concat_copy(state->spec.keys, state->spec.filter), NULL);

	sf_begin_custom_node(&state->node, flags, false, make_batch);
	producer->release = release;
	producer->pushes_output =
		node->ss.ps.ps_ProjInfo != NULL && producer->offers_batches && producer->conditions == NIL;
	innerPlanState(node) =
		ExecInitNode(innerPlan(node->ss.ps.plan), estate,
					 flags & ~(EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK));
	state->build_input = sf_batch_input_create(innerPlanState(node), true);
}

/* ReScanCustomScan. */
static void
rescan(CustomScanState *node)
{
	JoinNode *state = (JoinNode *) node;

	if (state->run != NULL)
		sf_join_restart(state->run,
						state->may_keep_table && innerPlanState(node)->chgParam == NULL);
	if (state->run == NULL || !state->run->has_whole_build)
		sf_batch_input_rescan(state->build_input);
	sf_rescan_custom_node(node);

	/* A subquery is rescanned even before its first run, whose table is then worth keeping. */
	state->node.producer.was_rescanned |= state->may_keep_table;
}

/* EndCustomScan. */
static void
end(CustomScanState *node)
{
	JoinNode *state = (JoinNode *) node;

	if (state->run != NULL)
		sf_join_restart(state->run, false);
	sf_end_custom_node(node);
	ExecEndNode(innerPlanState(node));
}

/* The type of join in the server's words, in which the build side is the right one. */
static const char *
type_name(const JoinNode *state)
{
	switch (state->type)
	{
		case JOIN_LEFT:
			return state->is_swapped ? "Right" : "Left";
		case JOIN_SEMI:
			return state->is_swapped ? "Right Semi" : "Semi";
		case JOIN_ANTI:
			return state->is_swapped ? "Right Anti" : "Anti";
		default:
			return state->type == JOIN_FULL ? "Full" : "Inner";
	}
}

static void
explain_conditions(const char *label, List *conditions, PlanState *node, List *ancestors,
				   ExplainState *es)
{
	List *context = set_deparse_context_plan(es->deparse_cxt, node->plan, ancestors);

	if (conditions != NIL)
		ExplainPropertyText(
			label,
			deparse_expression((Node *) make_ands_explicit(conditions), context, true, false), es);
}

/* ExplainCustomScan. In a parallel plan, what has been counted is the leader's share. */
static void
explain(CustomScanState *node, List *ancestors, ExplainState *es)
{
	JoinNode *state = (JoinNode *) node;
	const SfJoinCounters *counters = &state->counters;

	ExplainPropertyText("Pushed Join", type_name(state), es);
	explain_conditions("Hash Cond", state->spec.keys, &node->ss.ps, ancestors, es);
	explain_conditions("Join Filter", state->spec.filter, &node->ss.ps, ancestors, es);
	if (es->analyze && counters->peak_memory > 0)
		ExplainPropertyInteger("Memory Usage", "kB", (int64) (counters->peak_memory + 1023) / 1024,
							   es);
	if (es->analyze && (counters->spilled_rows > 0 || es->format != EXPLAIN_FORMAT_TEXT))
		ExplainPropertyInteger("Spilled Rows", NULL, counters->spilled_rows, es);
	sf_explain_server_work(&state->node.producer.counters, es);
}

/* CreateCustomScanState. */
static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = "simd_fdw join",
											  .BeginCustomScan = begin,
											  .ExecCustomScan = sf_exec_custom_node,
											  .EndCustomScan = end,
											  .ReScanCustomScan = rescan,
											  .ExplainCustomScan = explain};

	return sf_make_custom_state(sizeof(JoinNode), &methods);
}

const CustomScanMethods sf_join_methods = {"simd_fdw join", create_state};
