/*
 * set_operation.c
 *		The Custom Scan for UNION, INTERSECT and EXCEPT.
 *
 * The rows of all children are grouped by every column. For INTERSECT and EXCEPT a group counts its
 * rows, and those of them that came from the right child, which tells how often it is returned.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"

#include "agg/agg.h"
#include "agg/grouping_node.h"
#include "common/compat.h"

typedef struct SetNode
{
	SfGroupingNode base;
	SetOperation operation;
	bool all;
	List *columns;
	List *projections; /* for the run, one for each child */

	/* For one pass. The groups are taken from the table a batch at a time. */
	SfGrouping *grouping;
	SfVector *copies; /* how often each of those is still to be returned */
	SfVector *right;  /* how many of its rows are the right child's */
	uint32 first;
	int ngroups;
	int next; /* among those */

	/* For the node's own batch. */
	const SfVector *const *keys; /* NULL until a column is read */
	SfRow group_of[SF_MAX_BATCH_ROWS];
} SetNode;

static void
begin(SfNode *node)
{
	SetNode *state = (SetNode *) node;
	ListCell *cell;

	state->operation = linitial_int(SF_NODE_LIST(state, SF_SET_KIND));
	state->all = lsecond_int(SF_NODE_LIST(state, SF_SET_KIND));
	state->columns =
		get_tlist_exprs(((CustomScan *) node->scan.ss.ps.plan)->custom_scan_tlist, true);
	state->base.max_groupings = 1;
	foreach (cell, SF_NODE_LIST(state, SF_SET_EQUALITIES))
		sf_check_function(get_opcode(lfirst_oid(cell)), OBJECT_FUNCTION, GetUserId());
	foreach (cell, SF_NODE_LIST(state, SF_SET_INPUTS))
	{
		/* This checks the right to any cast. */
		ExecInitExprList(lfirst(cell), NULL);
		sf_batch_input_read_all(node->inputs[foreach_current_index(cell)]);
	}
}

static void
begin_run(SfNode *node)
{
	SetNode *state = (SetNode *) node;
	ListCell *cell;

	state->projections = NIL;
	foreach (cell, SF_NODE_LIST(state, SF_SET_INPUTS))
		state->projections =
			lappend(state->projections,
					sf_node_projection(node, foreach_current_index(cell), lfirst(cell)));
}

/* Makes count(*) and the count of an argument that only the right child's rows have. */
static SfAggregates *
create_counts(const SetNode *state)
{
	if (state->operation == SETOP_UNION)
		return sf_aggregates_create(NIL, NIL, NIL, true);
	return sf_aggregates_create(list_make2(sf_make_count(false), sf_make_count(true)),
								list_make2_int(-1, 0), list_make1(makeBoolConst(true, false)),
								true);
}

static void
read_child(SetNode *state, int child, const SfVector *is_right)
{
	SfProjection *projection = list_nth(state->projections, child);
	MemoryContext outer = MemoryContextSwitchTo(state->base.scratch);
	const SfVector *vectors[SF_MAX_GROUP_KEYS + 1];

	vectors[projection->nvectors] = is_right;
	while (sf_batch_input_project(state->base.node.inputs[child], projection))
	{
		memcpy(vectors, projection->vectors, projection->nvectors * sizeof(SfVector *));
		sf_grouping_add(state->grouping, 0, vectors, projection->selection);
		MemoryContextReset(state->base.scratch);
	}
	MemoryContextSwitchTo(outer);
}

static void
read_input(SfNode *node)
{
	SetNode *state = (SetNode *) node;
	SfVector *is_right = sf_vector_create(BOOLOID, SF_MAX_BATCH_ROWS);

	state->copies = sf_vector_create(INT8OID, SF_MAX_BATCH_ROWS);
	state->right = sf_vector_create(INT8OID, SF_MAX_BATCH_ROWS);
	state->grouping = sf_grouping_create(
		&state->base.site, sf_describe_keys(state->columns, SF_NODE_LIST(state, SF_SET_EQUALITIES)),
		list_length(state->columns), create_counts(state));
	for (int child = 0; child < list_length(state->projections); child++)
	{
		sf_vector_fill(is_right, BoolGetDatum(true), child == 0, CurrentMemoryContext);
		read_child(state, child, is_right);
		if (state->operation != SETOP_UNION)
			sf_grouping_ignore_new_keys(state->grouping);
	}
	sf_grouping_end_input(state->grouping);
}

static void
begin_pass(SfNode *node)
{
	SetNode *state = (SetNode *) node;

	state->first = state->ngroups = state->next = 0;
	sf_group_input(node, read_input);
}

/* How often INTERSECT or EXCEPT returns a row that each child has so often. */
static int64
count_copies(const SetNode *state, int64 left, int64 right)
{
	if (state->operation == SETOP_INTERSECT)
		return state->all ? Min(left, right) : left > 0 && right > 0;
	return state->all ? Max(left - right, 0) : left > 0 && right == 0;
}

/* Moves on to the next groups, and counts their copies. Returns false after the last. */
static bool
take_groups(SetNode *state)
{
	SfGrouping *grouping = state->grouping;
	int64 *copies = state->copies->values;
	const int64 *right = state->right->values;
	SfSelection rows;

	state->first += state->ngroups;
	if (state->ngroups == 0 || state->first == grouping->table->count)
	{
		state->first = 0;
		if (!sf_grouping_next_groups(grouping))
			return false;
	}
	rows = sf_groups_from(grouping->table, state->first);
	state->ngroups = rows.count;
	state->next = 0;
	state->keys = NULL;
	MemoryContextReset(state->base.scratch);
	if (state->operation == SETOP_UNION)
	{
		SF_EACH_ROW(rows, copies[row] = 1);
		return true;
	}
	sf_aggregates_finish(grouping->aggregates, 0, state->first, rows, state->copies);
	sf_aggregates_finish(grouping->aggregates, 1, state->first, rows, state->right);
	SF_EACH_ROW(rows, copies[row] = count_copies(state, copies[row] - right[row], right[row]));
	return true;
}

static SfColumnBatch *
next_batch(SfNode *node)
{
	SetNode *state = (SetNode *) node;
	int nrows = 0;

	if (state->base.site.groupings == NIL || (state->next == state->ngroups && !take_groups(state)))
		return NULL;
	while (state->next < state->ngroups && nrows < SF_MAX_BATCH_ROWS)
		if (state->copies->values[state->next]-- > 0)
			state->group_of[nrows++] = (SfRow) state->next;
		else
			state->next++;
	return sf_node_batch(node, nrows);
}

static void
fill_column(SfNode *node, int column, SfSelection selection, SfVector *vector)
{
	SetNode *state = (SetNode *) node;

	if (state->keys == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(state->base.scratch);

		state->keys = sf_grouping_load_keys(state->grouping, state->first, state->ngroups);
		MemoryContextSwitchTo(outer);
	}
	sf_vector_begin(vector);
	sf_vector_gather(vector, selection, state->keys[column], state->group_of);
	sf_vector_finish(vector, selection);
}

static void
explain(SfNode *node, List *ancestors, ExplainState *es)
{
	static const char *const names[] = {
		[SETOP_UNION] = "Union", [SETOP_INTERSECT] = "Intersect", [SETOP_EXCEPT] = "Except"};
	SetNode *state = (SetNode *) node;

	ExplainPropertyText("Pushed Set Operation",
						psprintf("%s%s", names[state->operation], state->all ? " All" : ""), es);
}

SfOperator sf_set_operator = {.name = "simd_fdw set operation",
							  .size = sizeof(SetNode),
							  .begin = begin,
							  .begin_run = begin_run,
							  .begin_pass = begin_pass,
							  .next_batch = next_batch,
							  .fill_column = fill_column,
							  .end_pass = sf_close_groupings,
							  .explain = explain};
