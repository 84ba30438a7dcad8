/*
 * node.c
 *		The Custom Scan that joins.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "executor/nodeSubplan.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"

#include "common/compat.h"
#include "exec/explain.h"
#include "expr/equality.h"
#include "join/passes.h"
#include "join/restrictions.h"

typedef struct JoinNode
{
	SfNode node; /* whose inputs are the probe side and the build side */
	SfJoinSpec spec;
	PlanState *build;
	PlanState *subplan; /* of NOT IN: the build side, or a node that only keeps its rows */
	JoinType type;
	bool is_swapped;
	bool may_keep_table; /* on a rescan, if the build side has not changed */
	SfJoinRun *run;      /* or NULL */
	int64 direct_rows;   /* for EXPLAIN */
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

/* Only now is it known whether the node's own reader takes every row. */
static void
begin_run(SfNode *node)
{
	JoinNode *state = (JoinNode *) node;
	const SfJoinSpec *spec = &state->spec;
	SfJoinRun *run = state->run = palloc0(sizeof(SfJoinRun));

	if (node->reads_all || (state->type == JOIN_ANTI && state->is_swapped))
		sf_batch_input_read_all(node->inputs[0]);
	run->spec = spec;
	run->probe =
		sf_side_create(node, 0, keys_of_side(spec, 0), sf_batch_input_columns(node->inputs[0]));
	run->build = sf_side_create(node, 1, keys_of_side(spec, 1), spec->stored);
	run->build->wants_columns = true;
	run->table = sf_join_table_create(spec);
	run->key_columns = sf_find_key_columns(run->table, outerPlanState(state));
	run->matcher = sf_matcher_create(run->table, node);
	run->node = node;
	run->direct_rows = &state->direct_rows;
	run->context = CurrentMemoryContext;
	run->scratch = AllocSetContextCreate(run->context, "simd_fdw join", ALLOCSET_START_SMALL_SIZES);
}

/* The scans of several partitions may share a subplan, and so it is rescanned only now. */
static void
begin_pass(SfNode *node)
{
	JoinNode *state = (JoinNode *) node;
	MemoryContext outer;

	if (state->subplan == NULL || state->run->has_whole_build)
		return;

	/* What the server's nodes allocate in a rescan must outlast the pass. */
	outer = MemoryContextSwitchTo(node->scan.ss.ps.state->es_query_cxt);
	if (state->subplan != state->build && state->subplan->chgParam != NULL)
		ExecReScan(state->subplan);
	sf_batch_input_rescan(node->inputs[1]);
	MemoryContextSwitchTo(outer);
}

static SfColumnBatch *
next_batch(SfNode *node)
{
	return sf_join_next_batch(((JoinNode *) node)->run);
}

static void
end_run(SfNode *node)
{
	JoinNode *state = (JoinNode *) node;

	sf_join_restart(state->run, false);
	sf_drop_runtime_filters(state->run->key_columns);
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
	spec->bounds = list_nth(private, SF_JOIN_BOUNDS);
	spec->nkeys = list_length(spec->keys);
	foreach (cell,
			 pull_var_clause((Node *) list_make3(spec->filter, spec->columns, spec->bounds), 0))
		if (lfirst_node(Var, cell)->varno == INNER_VAR)
			spec->stored = list_append_unique(spec->stored, lfirst(cell));
	set_rules(spec, state->type, state->is_swapped);
	state->may_keep_table = !spec->returns_unmatched_build && !spec->matches_build_once &&
							!sf_changes_on_rescan((Node *) keys_of_side(spec, 1));
}

/* Makes the build side of NOT IN from the subplan. One that is shared must go on giving rows. */
static void
open_subplan(JoinNode *state)
{
	PlanState *node = &state->node.scan.ss.ps;
	SubPlanState *subplan =
		ExecInitSubPlan(linitial_node(SubPlan, ((CustomScan *) node->plan)->custom_exprs), node);
	bool is_own = boolVal(list_nth(state->node.private, SF_JOIN_OWNS_SUBPLAN));

	node->subPlan = lappend(node->subPlan, subplan);
	state->build = state->subplan = subplan->planstate;
	if (is_own && IsA(state->build, MaterialState) && state->build->initPlan == NIL)
		state->build = outerPlanState(state->build);
	state->node.inputs[1] = (is_own ? sf_batch_input_create : sf_row_input_create)(state->build);
	state->spec.is_not_in = true;
}

static void
begin(SfNode *node)
{
	JoinNode *state = (JoinNode *) node;

	read_plan(state, node->private);
	state->build = innerPlanState(node);
	if (state->build == NULL)
		open_subplan(state);
	sf_batch_input_read_all(node->inputs[1]);

	/* This checks the user's right to every function, as the server's join would at its start. */
	ExecInitQual(list_concat_copy(state->spec.keys, state->spec.filter), NULL);
}

/* A subquery is rescanned even before its first run, whose table is then worth keeping. */
static bool
rescan(SfNode *node)
{
	JoinNode *state = (JoinNode *) node;

	if (state->run != NULL)
		sf_join_restart(state->run,
						state->may_keep_table &&
							(state->subplan != NULL ? state->subplan : state->build)->chgParam ==
								NULL);
	if (state->subplan == NULL && (state->run == NULL || !state->run->has_whole_build))
		sf_batch_input_rescan(node->inputs[1]);
	sf_batch_input_rescan(node->inputs[0]);
	return state->may_keep_table;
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
explain(SfNode *node, List *ancestors, ExplainState *es)
{
	JoinNode *state = (JoinNode *) node;

	ExplainPropertyText("Pushed Join", state->spec.is_not_in ? "Not In" : type_name(state), es);
	if (state->spec.is_not_in)
		sf_explain_expressions("Hash Key", keys_of_side(&state->spec, 0), &node->scan.ss.ps,
							   ancestors, es);
	else if (contain_var_clause((Node *) state->spec.keys))
		sf_explain_conditions("Hash Cond", state->spec.keys, &node->scan.ss.ps, ancestors, es);
	sf_explain_conditions("Range Cond", state->spec.bounds, &node->scan.ss.ps, ancestors, es);
	sf_explain_conditions("Join Filter", state->spec.filter, &node->scan.ss.ps, ancestors, es);
	if (es->analyze && es->verbose && state->direct_rows > 0)
		ExplainPropertyInteger("Rows Joined Directly", NULL, state->direct_rows, es);
}

SfOperator sf_join_operator = {.name = "simd_fdw join",
							   .size = sizeof(JoinNode),
							   .computes_rows = true,
							   .begin = begin,
							   .begin_run = begin_run,
							   .begin_pass = begin_pass,
							   .next_batch = next_batch,
							   .end_run = end_run,
							   .rescan = rescan,
							   .explain = explain};
