/*
 * node.c
 *		The Custom Scan that computes the functions of all windows that share one order.
 *
 * Sorted rows go into a spool, and are returned from there as soon as all rows that their results
 * depend on have arrived. Rows that no later result needs are trimmed away, so the spool stays
 * small unless a function looks at a whole partition.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "miscadmin.h"

#include "rows/sorter.h"
#include "window/aggregate.h"
#include "window/private.h"
#include "window/window.h"

typedef struct WindowNode
{
	SfNode node;
	int ninputs;
	int ncalls;

	/* For the run. The spool's columns are the inputs, the equal keys, and computed arguments. */
	SfProjection *inputs;
	Bitmapset *spooled;     /* the inputs that are needed once they are sorted */
	List *computed;         /* the SfExprs of those arguments */
	SfWindowCall *unbegun;  /* each pass starts with a copy */
	const SfVector **added; /* for each column of the spool */
	SfVector *equal_keys;
	SfColumnBatch batch;

	/* For the pass. */
	SfSorter *sorter; /* NULL if there are no keys */
	SfWindowRows rows;
	SfSpoolReader *page;
	List *windows;
	SfWindowCall *calls;
	bool is_wary; /* a result may be an error, so each is computed only when it is fetched */
	int64 oldest_needed;
} WindowNode;

/* See SfBatchRoutines. */
static const SfVector *
get_column(SfColumnBatch *batch, int column)
{
	const WindowNode *state = batch->maker;

	return column < state->ninputs ? &state->page->vectors[column]
								   : state->calls[column - state->ninputs].result;
}

static int
count_spooled_columns(const WindowNode *state)
{
	return state->ninputs + 1 + list_length(state->computed);
}

/* Gives an argument its column in the spool. The server may need its inputs there too. */
static SfWindowArgument
add_argument(WindowNode *state, SfEvaluator *evaluator, Expr *expression)
{
	SfWindowArgument argument = {sf_compile(evaluator, expression), count_spooled_columns(state)};

	state->spooled = bms_add_members(state->spooled, sf_batch_columns_in((Node *) expression));
	if (IsA(expression, Var))
		argument.column = sf_column_of(expression);
	else
		state->computed = lappend(state->computed, argument.expr);
	return argument;
}

static void
begin_run(SfNode *node)
{
	static const SfBatchRoutines routines = {.column = get_column};
	WindowNode *state = (WindowNode *) node;
	SfEvaluator *evaluator =
		sf_node_evaluator(node, node->scan.ss.ss_ScanTupleSlot->tts_tupleDescriptor, false);

	if (node->reads_all || SF_NODE_LIST(node, SF_WINDOW_KEYS) != NIL)
		sf_batch_input_read_all(node->inputs[0]);
	state->inputs = sf_node_projection(node, 0, SF_NODE_LIST(node, SF_WINDOW_INPUTS));
	state->spooled = sf_window_outputs(node);
	state->computed = NIL;
	state->unbegun = palloc0(state->ncalls * sizeof(SfWindowCall));
	for (int i = 0; i < state->ncalls; i++)
	{
		SfWindowCall *call = &state->unbegun[i];

		call->function = list_nth(SF_NODE_LIST(node, SF_WINDOW_CALLS), i);
		call->result = sf_vector_create(call->function->wintype, SF_MAX_BATCH_ROWS);
		if (call->function->args != NIL)
			call->argument = add_argument(state, evaluator, linitial(call->function->args));
		if (list_length(call->function->args) == 3)
			call->fallback = add_argument(state, evaluator, lthird(call->function->args));
	}
	for (int i = 0; i < list_length(SF_NODE_LIST(node, SF_WINDOW_CLAUSES)); i++)
	{
		const WindowClause *clause = list_nth(SF_NODE_LIST(node, SF_WINDOW_CLAUSES), i);

		if (sf_has_range_offset(clause))
			state->spooled = bms_add_member(
				state->spooled, sf_column_of(list_nth(SF_NODE_LIST(node, SF_WINDOW_KEYS),
													  list_length(clause->partitionClause))));
	}
	state->added = palloc0(count_spooled_columns(state) * sizeof(SfVector *));
	state->added[state->ninputs] = state->equal_keys = sf_vector_create(INT8OID, SF_MAX_BATCH_ROWS);
	sf_batch_init(&state->batch, &routines, state);
}

/* Creates a sorter, which leaves an eighth of the memory to the spool. */
static SfSorter *
create_sorter(const SfNode *node)
{
	List *keys = SF_NODE_LIST(node, SF_WINDOW_KEYS);
	SfSortColumn *columns = sf_sort_columns(keys, SF_NODE_LIST(node, SF_WINDOW_ORDER),
											SF_WINDOW_NUMBER(node, SF_WINDOW_GROUPING_KEYS));

	return sf_sorter_create(
		&(SfSortRequest){.types = sf_types_of(SF_NODE_LIST(node, SF_WINDOW_INPUTS)),
						 .keys = columns,
						 .nkeys = list_length(keys),
						 .memory_limit = (Size) work_mem * 1024 / 8 * 7,
						 .counts_equal_keys = true});
}

/* Sets up a window, and the calls over it. */
static void
begin_window(WindowNode *state, const WindowClause *clause)
{
	SfWindow *window =
		sf_window_create(clause, SF_NODE_LIST(&state->node, SF_WINDOW_KEYS), &state->rows);

	state->windows = lappend(state->windows, window);
	for (int i = 0; i < state->ncalls; i++)
	{
		SfWindowCall *call = &state->calls[i];

		if (state->unbegun[i].function->winref != clause->winref)
			continue;
		*call = state->unbegun[i];
		call->window = window;
		call->reader = sf_spool_create_reader(state->rows.spool);
		if (call->function->winagg)
			sf_begin_frame_aggregate(call);
		else
			sf_begin_window_call(call);
	}
}

static void
begin_pass(SfNode *node)
{
	WindowNode *state = (WindowNode *) node;
	Size memory = (Size) work_mem * 1024;
	ListCell *cell;

	state->sorter = SF_NODE_LIST(node, SF_WINDOW_KEYS) != NIL ? create_sorter(node) : NULL;
	if (state->sorter != NULL)
	{
		while (sf_batch_input_project(node->inputs[0], state->inputs))
			sf_sorter_add(state->sorter, state->inputs->vectors, state->inputs->selection);
		memory -= Min(2 * sf_sorter_peak_memory(state->sorter), memory / 8 * 7);
	}
	state->rows = (SfWindowRows){.spool = sf_spool_create(count_spooled_columns(state), memory),
								 .equal_column = state->ninputs,
								 .reads_all = node->reads_all};
	state->page = sf_spool_create_reader(state->rows.spool);
	state->windows = NIL;
	state->is_wary = false;
	state->oldest_needed = 0;
	state->calls = palloc(state->ncalls * sizeof(SfWindowCall));
	foreach (cell, SF_NODE_LIST(node, SF_WINDOW_CLAUSES))
		begin_window(state, lfirst(cell));
}

/* Takes the sorter's next batch for the rows to add. Returns NULL at the end. */
static SfColumnBatch *
read_sorted(WindowNode *state, SfSelection *selection)
{
	SfColumnBatch *batch = sf_sorter_read(state->sorter);
	const uint16 *equal_keys;

	if (batch == NULL)
		return NULL;
	*selection = batch->selection;
	equal_keys = sf_sorter_equal_keys(state->sorter);
	for (int row = 0; row < selection->count; row++)
		state->equal_keys->values[row] = equal_keys[row];
	for (int i = 0; i < state->ninputs; i++)
		if (bms_is_member(i, state->spooled))
			state->added[i] = sf_batch_column(batch, i);
	return batch;
}

/* The same with a part of the child's batch, whose columns are then exactly the inputs. */
static SfColumnBatch *
read_unsorted(WindowNode *state, SfSelection *selection)
{
	SfProjection *inputs = state->inputs;

	if (!sf_batch_input_project(state->node.inputs[0], inputs))
		return NULL;
	*selection = inputs->selection;
	memcpy(state->added, inputs->vectors, state->ninputs * sizeof(SfVector *));
	return inputs->batch;
}

/* Lets each aggregate see its argument, and notes whether any result could be an error. */
static void
inspect_arguments(WindowNode *state, SfSelection selection)
{
	for (int i = 0; i < state->ncalls; i++)
	{
		SfWindowCall *call = &state->calls[i];
		const SfVector *values;

		if (!call->function->winagg || call->argument.expr == NULL)
			continue;
		values = state->added[call->argument.column];
		sf_frame_aggregate_sees(call, values, selection);
		if (!state->node.reads_all && sf_frame_aggregate_may_fail(call, values, selection))
			state->is_wary = true;
	}
}

/* Adds more rows to the spool, or finds that there are none. */
static void
read_more(WindowNode *state)
{
	SfSelection selection;
	SfColumnBatch *batch =
		state->sorter != NULL ? read_sorted(state, &selection) : read_unsorted(state, &selection);
	int column = state->ninputs + 1;
	MemoryContext outer;
	ListCell *cell;

	state->rows.is_complete = batch == NULL;
	if (batch == NULL)
		return;
	outer = MemoryContextSwitchTo(batch->memory);
	foreach (cell, state->computed)
	{
		const SfVector *values = state->added[column++] = sf_evaluate(lfirst(cell), batch);

		state->is_wary |= !state->node.reads_all && (values->states & SF_PENDING) &&
						  (sf_unite_states(values->state, selection) & SF_PENDING);
	}
	inspect_arguments(state, selection);
	sf_spool_add(state->rows.spool, state->added, selection);
	state->rows.count += selection.count;
	MemoryContextSwitchTo(outer);
}

/* Returns the end of the rows, from the one that is due, whose results can be computed. */
static int64
find_ready_rows(WindowNode *state)
{
	int64 end = state->rows.count;
	MemoryContext outer;
	ListCell *cell;

	if (state->rows.due == end)
		return end;
	sf_spool_seek(state->page, state->rows.due);
	sf_batch_begin(&state->batch, 0);
	outer = MemoryContextSwitchTo(state->batch.memory);
	foreach (cell, state->windows)
	{
		int64 found = sf_window_find_bounds(lfirst(cell), state->page);

		end = Min(end, found);
	}
	MemoryContextSwitchTo(outer);
	return state->is_wary ? Min(end, state->rows.due + 1) : end;
}

/* Makes the batch of those rows. */
static void
compute_results(WindowNode *state, int64 end)
{
	MemoryContext outer = MemoryContextSwitchTo(state->batch.memory);
	int64 first = state->page->first;
	SfSelection selection = {sf_all_rows(0).rows + (state->rows.due - first),
							 (int) (end - state->rows.due)};
	ListCell *cell;

	for (SfWindowCall *call = state->calls; call < state->calls + state->ncalls; call++)
	{
		sf_vector_begin(call->result);
		call->compute(call, state->page, selection);
		sf_vector_finish(call->result, selection);
	}
	state->batch.selection = selection;
	state->oldest_needed = state->rows.due = end;
	foreach (cell, state->windows)
		state->oldest_needed = Min(state->oldest_needed,
								   sf_window_oldest_needed(lfirst(cell), end - 1, end - 1 - first));
	MemoryContextSwitchTo(outer);
}

static SfColumnBatch *
next_batch(SfNode *node)
{
	WindowNode *state = (WindowNode *) node;
	int64 end;

	sf_spool_trim(state->rows.spool, state->oldest_needed);
	while ((end = find_ready_rows(state)) == state->rows.due)
	{
		if (state->rows.is_complete)
			return NULL;
		read_more(state);
	}
	compute_results(state, end);
	return &state->batch;
}

static void
end_pass(SfNode *node)
{
	WindowNode *state = (WindowNode *) node;
	Size memory = sf_spool_memory_size(state->rows.spool);

	node->spilled_rows += sf_spool_spilled_rows(state->rows.spool);
	sf_spool_close(state->rows.spool);
	if (state->sorter != NULL)
	{
		memory += sf_sorter_peak_memory(state->sorter);
		node->spilled_rows += sf_sorter_spilled_rows(state->sorter);
		sf_sorter_close(state->sorter);
	}
	node->peak_memory = Max(node->peak_memory, memory);
}

static void
begin(SfNode *node)
{
	WindowNode *state = (WindowNode *) node;

	state->ninputs = list_length(SF_NODE_LIST(node, SF_WINDOW_INPUTS));
	state->ncalls = list_length(SF_NODE_LIST(node, SF_WINDOW_CALLS));
	sf_window_check_privileges(node);
}

SfOperator sf_window_operator = {.name = "simd_fdw window",
								 .size = sizeof(WindowNode),
								 .computes_rows = true,
								 .begin = begin,
								 .begin_run = begin_run,
								 .begin_pass = begin_pass,
								 .next_batch = next_batch,
								 .end_pass = end_pass,
								 .explain = sf_window_explain};
