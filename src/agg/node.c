/*
 * node.c
 *		The Custom Scan that groups and aggregates.
 *
 * A DISTINCT aggregate takes two steps. Its argument is first grouped together with the keys, which
 * removes the duplicates, and the resulting groups are then added to the query's own.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"

#include "agg/agg.h"
#include "agg/grouping_node.h"
#include "agg/grouping_sets.h"
#include "agg/transition.h"
#include "common/compat.h"
#include "exec/explain.h"

typedef struct AggregateNode
{
	SfGroupingNode base;
	List *calls;        /* the Aggrefs */
	List *own_calls;    /* those in the query that have code of their own */
	List *server_calls; /* those that the server's functions compute */
	int nkeys;
	int nsets;
	bool rolls_up;
	SfProjection *projection; /* for the run */

	/* For one pass over the input. */
	SfGrouping *grouping;
	SfGroupingSets *sets;
	List *distinct;   /* a grouping for each stream but the first */
	SfVector *counts; /* of the rows that have each distinct value */
	uint32 first;     /* the number of the batch's first group */
	uint32 next;      /* that of the next batch's; 0 if the table has no more */
} AggregateNode;

/* Checks the user's right to all that the node computes, as the server's Agg would at its start. */
static void
check_privileges(AggregateNode *state)
{
	ListCell *cell;

	foreach (cell, list_concat_copy(state->own_calls, state->server_calls))
		sf_check_function(lfirst_node(Aggref, cell)->aggfnoid, OBJECT_AGGREGATE, GetUserId());
	foreach (cell, state->server_calls)
	{
		Oid owner;
		List *functions =
			sf_support_functions(lfirst_node(Aggref, cell)->aggfnoid,
								 state->base.node.scan.ss.ps.plan->parallel_aware, &owner);

		for (int i = 0; i < list_length(functions); i++)
			sf_check_function(list_nth_oid(functions, i), OBJECT_FUNCTION, owner);
	}
	foreach (cell, SF_NODE_LIST(state, SF_AGG_EQUALITIES))
		sf_check_function(get_opcode(lfirst_oid(cell)), OBJECT_FUNCTION, GetUserId());
	foreach (cell, list_concat_copy(SF_NODE_LIST(state, SF_AGG_KEYS),
									SF_NODE_LIST(state, SF_AGG_ARGUMENTS)))
		if (!IsA(lfirst(cell), Var))
			ExecInitExpr(lfirst(cell), NULL);
}

/* Fills a vector with a call of GROUPING, given its result in each set. */
static void
fill_mask(AggregateNode *state, List *masks, SfSelection selection, SfVector *vector)
{
	sf_groups_load_key(state->grouping->table, state->nkeys, state->first, selection, vector);
	SF_EACH_ROW(selection, vector->values[row] = list_nth_int(masks, (int) vector->values[row]));
}

/* Makes a key or a result, only for the groups that are still selected. */
static void
fill_column(SfNode *node, int column, SfSelection selection, SfVector *vector)
{
	AggregateNode *state = (AggregateNode *) node;
	int call = column - state->nkeys;

	if (call < 0)
		sf_groups_load_key(state->grouping->table, column, state->first, selection, vector);
	else if (call < list_length(state->calls))
		sf_aggregates_finish(state->grouping->aggregates, call, state->first, selection, vector);
	else
		fill_mask(state,
				  list_nth(SF_NODE_LIST(state, SF_AGG_SET_MASKS), call - list_length(state->calls)),
				  selection, vector);
}

/* Describes the keys of the query's groups, which with sets end in a set's number. */
static SfKeyType *
describe_keys(const AggregateNode *state)
{
	List *keys = list_copy(SF_NODE_LIST(state, SF_AGG_KEYS));
	List *equalities = list_copy(SF_NODE_LIST(state, SF_AGG_EQUALITIES));

	if (state->nsets == 0)
		return sf_describe_keys(keys, equalities);
	return sf_describe_keys(lappend(keys, makeNullConst(INT4OID, -1, InvalidOid)),
							lappend_oid(equalities, Int4EqualOperator));
}

static SfAggregates *
create_aggregates(const AggregateNode *state)
{
	return sf_aggregates_create(state->calls, SF_NODE_LIST(state, SF_AGG_ARGUMENT_OF),
								SF_NODE_LIST(state, SF_AGG_ARGUMENTS),
								state->nkeys + state->nsets > 0);
}

/* Makes the grouping that finds the values of a DISTINCT stream, and counts them if need be. */
static SfGrouping *
create_distinct(AggregateNode *state, const SfValueStream *stream)
{
	int nkeys = state->grouping->table->nkeys;
	SfKeyType *keys = describe_keys(state);
	List *calls = list_length(stream->types) > 1 ? list_make1(sf_make_count(false)) : NIL;

	keys[nkeys] = stream->key;
	return sf_grouping_create(&state->base.site, keys, nkeys + 1,
							  sf_aggregates_create(calls, list_make1_int(-1), NIL, true));
}

/* Makes the empty groupings of a pass, in the current memory context. */
static void
create_groupings(AggregateNode *state)
{
	SfAggregates *aggregates = create_aggregates(state);
	SfGroupingSite *site = &state->base.site;
	ListCell *cell;

	sf_aggregates_equip(aggregates, state->base.node.scan.ss.ps.state, &site->budget);
	state->grouping = sf_grouping_create(site, describe_keys(state),
										 state->nkeys + (state->nsets > 0), aggregates);
	state->distinct = NIL;
	for_each_from (cell, aggregates->streams, 1)
		state->distinct = lappend(state->distinct, create_distinct(state, lfirst(cell)));
	if (state->distinct != NIL)
		state->counts = sf_vector_create(INT8OID, SF_MAX_BATCH_ROWS);
	if (state->nsets > 0)
		state->sets = sf_sets_create(SF_NODE_LIST(state, SF_AGG_ABSENT_KEYS), state->grouping,
									 state->rolls_up ? create_aggregates(state) : NULL);
}

static void
begin_run(SfNode *node)
{
	AggregateNode *state = (AggregateNode *) node;

	state->projection = sf_node_projection(
		node, 0,
		list_concat_copy(SF_NODE_LIST(state, SF_AGG_KEYS), SF_NODE_LIST(state, SF_AGG_ARGUMENTS)));
}

/* Adds some rows, given their keys and the arguments, to the DISTINCT streams' groupings. */
static void
add_to_distinct(AggregateNode *state, const SfVector *const *vectors, SfSelection selection)
{
	int nkeys = state->grouping->table->nkeys;
	const SfVector *pair[SF_MAX_GROUP_KEYS];
	SfRow rows[SF_MAX_BATCH_ROWS];
	ListCell *cell;

	foreach (cell, state->distinct)
	{
		const SfValueStream *stream =
			list_nth(state->grouping->aggregates->streams, foreach_current_index(cell) + 1);
		SfSelection filled;

		memcpy(pair, vectors, nkeys * sizeof(SfVector *));
		pair[nkeys] = vectors[nkeys + stream->argument];
		filled = sf_rows_with_value(pair[nkeys], selection, rows);
		if (filled.count > 0)
			sf_grouping_add(lfirst(cell), 0, pair, filled);
	}
	MemoryContextReset(state->base.scratch);
}

/* Adds some rows, given their keys and arguments, to every grouping. */
static void
add_rows(AggregateNode *state, const SfVector *const *vectors, SfSelection selection)
{
	int narguments = list_length(SF_NODE_LIST(state, SF_AGG_ARGUMENTS));

	if (state->nsets == 0)
	{
		sf_grouping_add(state->grouping, 0, vectors, selection);
		add_to_distinct(state, vectors, selection);
		return;
	}
	sf_sets_add(state->sets, vectors, selection);
	MemoryContextReset(state->base.scratch);
	for (int set = 0; set < state->nsets && state->distinct != NIL; set++)
		add_to_distinct(state, sf_vectors_of_set(state->sets, set, vectors, narguments), selection);
}

/* Adds the distinct values that a grouping has found to the query's groups. */
static void
add_distinct_values(AggregateNode *state, SfGrouping *distinct, int stream)
{
	const SfVector *vectors[SF_MAX_GROUP_KEYS + 1];
	int nkeys = distinct->table->nkeys;

	vectors[nkeys] = state->counts;
	sf_grouping_end_input(distinct);
	while (sf_grouping_next_groups(distinct))
		for (uint32 first = 0; first < distinct->table->count; first += SF_MAX_BATCH_ROWS)
		{
			SfSelection rows = sf_groups_from(distinct->table, first);

			memcpy(vectors, sf_grouping_load_keys(distinct, first, rows.count),
				   nkeys * sizeof(SfVector *));
			if (distinct->aggregates->count > 0)
				sf_aggregates_finish(distinct->aggregates, 0, first, rows, state->counts);
			sf_grouping_add(state->grouping, stream, vectors, rows);
			MemoryContextReset(state->base.scratch);
		}
}

/* Reads all input, after which the grouping can hand out its groups. */
static void
read_input(SfNode *node)
{
	AggregateNode *state = (AggregateNode *) node;
	SfProjection *projection = state->projection;
	MemoryContext outer;
	ListCell *cell;

	create_groupings(state);
	outer = MemoryContextSwitchTo(state->base.scratch);
	while (sf_batch_input_project(node->inputs[0], projection))
		add_rows(state, projection->vectors, projection->selection);
	if (state->nsets > 0)
		sf_sets_end_input(state->sets);
	foreach (cell, state->distinct)
		add_distinct_values(state, lfirst(cell), foreach_current_index(cell) + 1);
	sf_grouping_end_input(state->grouping);
	MemoryContextSwitchTo(outer);
}

static void
begin_pass(SfNode *node)
{
	((AggregateNode *) node)->next = 0;
	sf_group_input(node, read_input);
}

/* Makes a batch of the next groups. */
static SfColumnBatch *
next_batch(SfNode *node)
{
	AggregateNode *state = (AggregateNode *) node;
	SfGrouping *grouping = state->grouping;
	MemoryContext outer;
	int count;

	if (state->base.site.groupings == NIL ||
		(state->next == 0 && !sf_grouping_next_groups(grouping)))
		return NULL;
	MemoryContextReset(state->base.scratch);
	outer = MemoryContextSwitchTo(state->base.scratch);
	state->first = state->next;
	count = sf_aggregates_complete(grouping->aggregates, grouping->table, state->first);
	MemoryContextSwitchTo(outer);
	state->next = (state->first + count) % grouping->table->count;
	return sf_node_batch(node, count);
}

static void
begin(SfNode *node)
{
	AggregateNode *state = (AggregateNode *) node;
	List *columns = ((CustomScan *) node->scan.ss.ps.plan)->custom_scan_tlist;

	state->nkeys = list_length(SF_NODE_LIST(state, SF_AGG_KEYS));
	state->nsets = list_length(SF_NODE_LIST(state, SF_AGG_ABSENT_KEYS));
	state->rolls_up = state->nsets > 1;
	for (int i = 0; i < list_length(SF_NODE_LIST(state, SF_AGG_ARGUMENT_OF)); i++)
	{
		Node *column = (Node *) list_nth_node(TargetEntry, columns, state->nkeys + i)->expr;
		Aggref *call = IsA(column, Aggref) ? (Aggref *) column : sf_make_first(column);
		const SfAggregateFunction *function = sf_choose_aggregate(call, true);

		state->calls = lappend(state->calls, call);
		if (sf_is_server_aggregate(function))
			state->server_calls = lappend(state->server_calls, call);
		else if (IsA(column, Aggref))
			state->own_calls = lappend(state->own_calls, call);
		state->rolls_up &= !function->depends_on_order && !function->state->is_serial;
	}
	state->base.max_groupings = list_length(state->calls) + 1;
	check_privileges(state);
	sf_batch_input_read_all(node->inputs[0]);
}

static void
explain(SfNode *node, List *ancestors, ExplainState *es)
{
	AggregateNode *state = (AggregateNode *) node;
	PlanState *plan_state = &node->scan.ss.ps;
	List *columns = get_tlist_exprs(((CustomScan *) plan_state->plan)->custom_scan_tlist, true);

	sf_explain_expressions("Pushed Group Key", list_truncate(columns, state->nkeys), plan_state,
						   ancestors, es);
	if (state->nsets > 0)
	{
		ExplainPropertyInteger("Pushed Grouping Sets", NULL, state->nsets, es);
		ExplainPropertyBool("Rolled Up", state->rolls_up, es);
	}
	sf_explain_expressions("Pushed Aggregates", state->own_calls, plan_state, ancestors, es);
	sf_explain_expressions("Server Aggregates", state->server_calls, plan_state, ancestors, es);
	if (es->analyze && es->verbose && state->nkeys > 0)
		ExplainPropertyInteger("Rows Grouped Directly", NULL, state->base.direct_rows, es);
}

SfOperator sf_aggregate_operator = {.name = "simd_fdw aggregate",
									.size = sizeof(AggregateNode),
									.begin = begin,
									.begin_run = begin_run,
									.begin_pass = begin_pass,
									.next_batch = next_batch,
									.fill_column = fill_column,
									.end_pass = sf_close_groupings,
									.explain = explain};
