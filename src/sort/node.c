/*
 * node.c
 *		The Custom Scan that sorts.
 *
 * Under a LIMIT it first reads only the keys of a batch, and the other columns for just the rows
 * that may still be among the first.
 */
#include "postgres.h"

#include "common/int.h"
#include "executor/executor.h"
#include "miscadmin.h"

#include "common/compat.h"
#include "exec/explain.h"
#include "rows/sorter.h"
#include "sort/sort.h"

typedef struct SortNode
{
	SfNode node;
	int flags;
	List *counts; /* the ExprStates of the LIMIT and the OFFSET */
	SfSortRequest request;

	/* For the run. */
	SfProjection *keys;
	SfProjection *columns;
	SfSorter *sorter;
	bool has_input; /* all of it is in the sorter */
	SfRow candidates[SF_MAX_BATCH_ROWS];

	/* For the pass. */
	int64 nread;

	/* For EXPLAIN. */
	int64 ranked_values;
	int64 removed_rows;
} SortNode;

/*
 * Has EXPLAIN ask the child for the names of plain columns. Those of a set operation are Vars of no
 * relation, which it cannot show, and the planner needs them as they are until its last step.
 */
static void
name_columns_after_child(const CustomScan *plan)
{
	ListCell *cell;

	foreach (cell, plan->custom_scan_tlist)
	{
		const TargetEntry *entry = lfirst(cell);
		Var *column = (Var *) entry->expr;

		if (!IsA(column, Var))
			continue;
		column->varno = OUTER_VAR;
		column->varattno = entry->resno;
	}
}

static void
begin(SfNode *node)
{
	SortNode *state = (SortNode *) node;
	List *keys = list_nth(node->private, SF_SORT_KEYS);
	const Const *guess = list_nth(node->private, SF_SORT_GUESS);
	List *clauses = list_nth(node->private, SF_SORT_CLAUSES);

	state->flags = intVal(list_nth(node->private, SF_SORT_FLAGS));
	state->request = (SfSortRequest){.keys = sf_sort_columns(keys, clauses, 0),
									 .nkeys = list_length(keys),
									 .keeps_ties = (state->flags & SF_SORT_WITH_TIES) != 0};
	if (guess != NULL)
	{
		SfVector *vector = sf_vector_create(guess->consttype, 1);

		sf_vector_fill(vector, guess->constvalue, false, CurrentMemoryContext);
		state->request.guess = vector;
	}
	state->counts =
		ExecInitExprList(((CustomScan *) node->scan.ss.ps.plan)->custom_exprs, &node->scan.ss.ps);
	sf_batch_input_read_all(node->inputs[0]);
	name_columns_after_child((CustomScan *) node->scan.ss.ps.plan);
}

static void
begin_run(SfNode *node)
{
	SortNode *state = (SortNode *) node;
	List *columns = sf_batch_input_columns(node->inputs[0]);

	state->request.memory_limit = (Size) work_mem * 1024;
	state->request.types = sf_types_of(columns);
	state->sorter = sf_sorter_create(&state->request);
	state->keys = sf_node_projection(node, 0, list_nth(node->private, SF_SORT_KEYS));
	state->columns = sf_node_projection(node, 0, columns);
}

/* Computes the LIMIT or the OFFSET. Any Limit above has done the same, and refused a negative. */
static int64
compute_count(const SortNode *state, int index, int64 if_absent)
{
	ExprState *count = state->counts != NIL ? list_nth(state->counts, index) : NULL;
	bool is_null = true;
	Datum value =
		count == NULL
			? (Datum) 0
			: ExecEvalExprSwitchContext(count, state->node.scan.ss.ps.ps_ExprContext, &is_null);

	return is_null ? if_absent : DatumGetInt64(value);
}

static void
reset_sorter(SortNode *state)
{
	SfSortRequest *request = &state->request;
	int64 offset = compute_count(state, 1, 0);

	if (pg_add_s64_overflow(compute_count(state, 0, PG_INT64_MAX), offset, &request->bound) ||
		request->bound > PG_INT64_MAX / 4)
		request->bound = 0;
	request->nskipped = state->flags & SF_SORT_IS_PARTIAL ? 0 : offset;
	sf_sorter_reset(state->sorter, request);
}

/* Narrows a batch to the rows that may be within the bound. */
static void
select_candidates(SortNode *state, SfColumnBatch *batch)
{
	SfProjection *keys = state->keys;
	int count = 0;

	for (sf_projection_begin(keys, batch); sf_projection_next(keys);)
	{
		SfSelection kept = sf_sorter_candidates(state->sorter, keys->vectors, keys->selection,
												state->candidates + count);

		state->removed_rows += keys->selection.count - kept.count;
		count += kept.count;
	}
	batch->selection = (SfSelection){state->candidates, count};
}

static void
read_input(SortNode *state)
{
	SfProjection *columns = state->columns;
	SfColumnBatch *batch;

	reset_sorter(state);
	while ((batch = sf_batch_input_next(state->node.inputs[0])) != NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(batch->memory);

		if (state->request.bound > 0)
			select_candidates(state, batch);
		if (batch->selection.count > 0)
			for (sf_projection_begin(columns, batch); sf_projection_next(columns);)
				sf_sorter_add(state->sorter, columns->vectors, columns->selection);
		MemoryContextSwitchTo(outer);
	}
}

static void
close_sorter(SfNode *node)
{
	SortNode *state = (SortNode *) node;

	if (state->sorter == NULL)
		return;
	node->peak_memory = Max(node->peak_memory, sf_sorter_peak_memory(state->sorter));
	node->spilled_rows += sf_sorter_spilled_rows(state->sorter);
	state->ranked_values += sf_sorter_ranked_values(state->sorter);
	sf_sorter_close(state->sorter);
	state->sorter = NULL;
	state->has_input = false;
}

static void
begin_pass(SfNode *node)
{
	SortNode *state = (SortNode *) node;

	state->nread = 0;
	if (!state->has_input)
		read_input(state);
	if (sf_sorter_guessed_wrong(state->sorter))
	{
		state->request.guess = NULL;
		sf_batch_input_rescan(node->inputs[0]);
		read_input(state);
	}
	state->has_input = true;
	sf_sorter_rewind(state->sorter);
}

/* Returns the sorter's batch; in a Limit's place, with only the rows that that would return. */
static SfColumnBatch *
next_batch(SfNode *node)
{
	SortNode *state = (SortNode *) node;
	int64 nwanted = (state->request.bound > 0 ? state->request.bound : PG_INT64_MAX) - state->nread;
	SfColumnBatch *batch = nwanted > 0 ? sf_sorter_read(state->sorter) : NULL;

	if (batch != NULL && (state->flags & SF_SORT_IS_LIMIT))
	{
		int count = (int) Min(batch->selection.count, nwanted);
		int nskipped = (int) Max(0, Min(state->request.nskipped - state->nread, count));

		state->nread += count;
		batch->selection = (SfSelection){batch->selection.rows + nskipped, count - nskipped};
	}
	return batch;
}

/* The sorted rows are returned again, unless they depend on a parameter that has changed. */
static bool
rescan(SfNode *node)
{
	SortNode *state = (SortNode *) node;

	state->has_input &= node->scan.ss.ps.chgParam == NULL;
	if (!state->has_input)
		sf_batch_input_rescan(node->inputs[0]);
	return true;
}

/* The sorter is closed, so that its work is counted. */
static void
explain(SfNode *node, List *ancestors, ExplainState *es)
{
	const SortNode *state = (SortNode *) node;
	List *counts = ((CustomScan *) node->scan.ss.ps.plan)->custom_exprs;

	close_sorter(node);
	sf_explain_expressions("Pushed Sort Key", list_nth(node->private, SF_SORT_KEYS),
						   &node->scan.ss.ps, ancestors, es);
	if (counts != NIL && linitial(counts) != NULL)
		sf_explain_expressions("Pushed Limit", list_make1(linitial(counts)), &node->scan.ss.ps,
							   ancestors, es);
	if (counts != NIL && lsecond(counts) != NULL)
		sf_explain_expressions("Pushed Offset", list_make1(lsecond(counts)), &node->scan.ss.ps,
							   ancestors, es);
	if (!es->analyze || !es->verbose)
		return;
	if (state->counts != NIL)
		ExplainPropertyInteger("Rows Removed by Key", NULL, state->removed_rows, es);
	ExplainPropertyInteger("Values Sorted by Server", NULL, state->ranked_values, es);
}

SfOperator sf_sort_operator = {.name = "simd_fdw sort",
							   .size = sizeof(SortNode),
							   .begin = begin,
							   .begin_run = begin_run,
							   .begin_pass = begin_pass,
							   .next_batch = next_batch,
							   .end_run = close_sorter,
							   .rescan = rescan,
							   .explain = explain};
