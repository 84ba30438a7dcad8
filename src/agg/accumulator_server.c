/*
 * accumulator_server.c
 *		Any aggregate, by the server's own functions.
 *
 * Most have a small state, which lies in its group like any other. But if a call has ORDER BY or
 * DISTINCT, or its state may grow with each row, as that of string_agg does, its rows are sorted by
 * their group's number. The groups are then computed one after another, so that memory holds only
 * one state. The sort is stable, so without ORDER BY a group still takes its rows as they came.
 *
 * Such a call needs no sort for a few groups that fit. So it starts with early states, each in
 * memory of its own, and sorts only the rows that come after those have become too many or too
 * large.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "agg/transition.h"
#include "rows/sorter.h"

#define MAX_EARLY_STATES 1024

/* What an early state is taken to need at first, with its memory context. */
#define EARLY_STATE_SIZE ((Size) 16 * 1024)

typedef struct EarlyState
{
	SfTransitionState state;
	struct ExprContext *memory;
} EarlyState;

typedef struct ServerCall
{
	SfTransition *transition;
	List *arguments;          /* those of the call, and what else it is ordered by */
	List *columns;            /* the positions of those that are not constants */
	int nread_columns;        /* how many of these the transition function takes */
	const SfVector **vectors; /* a group's number, and then each column */

	/* For rows that are sorted. */
	EarlyState *early; /* by group; made when needed */
	uint32 nearly;
	SfSortRequest request;
	SfSorter *sorter; /* made when needed */
	SfVector *numbers;
	SfColumnBatch *batch; /* the latest of the sorter's */
	int next;             /* row in that */
	bool is_read;         /* the sorter has no further batch */
	MemoryContext context;
	MemoryContext row_memory;
} ServerCall;

static void
begin_call(SfAccumulator *accumulator, void *initial)
{
	const Aggref *call = accumulator->call;
	ServerCall *server = accumulator->private = palloc0(sizeof(ServerCall));

	server->transition = sf_transition_create(accumulator, accumulator->table->memory.context);
	server->arguments = list_truncate(
		list_copy_tail(accumulator->arguments, call->aggfilter != NULL), list_length(call->args));
	for (int i = 0; i < list_length(server->arguments); i++)
		if (!IsA(list_nth(server->arguments, i), Const))
		{
			server->columns = lappend_int(server->columns, i);
			server->nread_columns += i < server->transition->ninputs;
		}
	server->vectors = palloc((1 + list_length(server->columns)) * sizeof(SfVector *));
	server->context = CurrentMemoryContext;
	server->row_memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw transition", ALLOCSET_DEFAULT_SIZES);
	accumulator->held_type = call->aggtranstype;
	for (int i = 0; i < server->transition->ninputs; i++)
	{
		const Const *constant = list_nth(server->arguments, i);

		if (IsA(constant, Const))
			server->transition->inputs[i] =
				(NullableDatum){constant->constvalue, constant->constisnull};
	}
}

/* Notes the vectors of the columns, and returns the rows that pass the FILTER. */
static SfSelection
take_columns(SfAccumulator *accumulator, const SfVector *const *values, SfSelection selection,
			 SfRow *out)
{
	ServerCall *server = accumulator->private;

	if (accumulator->call->aggfilter != NULL)
		selection = sf_rows_with_value(*values++, selection, out);
	for (int i = 0; i < list_length(server->columns); i++)
		server->vectors[1 + i] = values[list_nth_int(server->columns, i)];
	return selection;
}

/* Gives a state one row of the vectors. The row's memory must be the current one. */
SF_INLINE void
step(ServerCall *server, SfTransitionState *state, size_t row)
{
	for (int i = 0; i < server->nread_columns; i++)
	{
		const SfVector *vector = server->vectors[1 + i];
		NullableDatum *input = &server->transition->inputs[list_nth_int(server->columns, i)];

		input->isnull = vector->state[row] != 0;
		input->value = input->isnull ? (Datum) 0 : sf_vector_datum(vector, row);
	}
	CHECK_FOR_INTERRUPTS();
	sf_transition_step(server->transition, state);
	if (MemoryContextMemAllocated(server->row_memory, false) > ALLOCSET_DEFAULT_INITSIZE)
		MemoryContextReset(server->row_memory);
}

static void
add_to_states(SfAccumulator *accumulator, const SfVector *const *values, SfSelection selection)
{
	ServerCall *server = accumulator->private;
	MemoryContext outer = MemoryContextSwitchTo(server->row_memory);
	SfRow rows[SF_MAX_BATCH_ROWS];

	selection = take_columns(accumulator, values, selection, rows);
	SF_EACH_STATE(accumulator, SfTransitionState, selection, step(server, state, row));
	MemoryContextSwitchTo(outer);
}

static void
merge_states(SfAccumulator *accumulator, void *state, const void *other)
{
	sf_transition_combine(((ServerCall *) accumulator->private)->transition, state, other);
}

static void
begin_results(const SfAccumulator *accumulator)
{
	ListCell *cell;

	foreach (cell, accumulator->aggregates)
		sf_vector_begin(((SfAggregate *) lfirst(cell))->results);
}

static void
complete_states(SfAccumulator *accumulator, uint32 first, int count)
{
	begin_results(accumulator);
	for (int row = 0; row < count; row++)
	{
		CHECK_FOR_INTERRUPTS();
		sf_transition_finish(
			((ServerCall *) accumulator->private)->transition,
			(SfTransitionState *) (sf_group_state(accumulator->table, first + row) +
								   accumulator->offset),
			row);
	}
}

/* The order in which a transition function takes its rows. An ordered set sorts by itself. */
static List *
order_of(const Aggref *call)
{
	if (AGGKIND_IS_ORDERED_SET(call->aggkind))
		return NIL;
	return call->aggdistinct != NIL ? call->aggdistinct : call->aggorder;
}

static void
begin_sorted(SfAccumulator *accumulator, void *initial)
{
	const Aggref *call = accumulator->call;
	SfSortColumn *keys = palloc((1 + list_length(order_of(call))) * sizeof(SfSortColumn));
	ServerCall *server;
	ListCell *cell;

	begin_call(accumulator, initial);
	server = accumulator->private;
	server->numbers = sf_vector_create(INT4OID, SF_MAX_BATCH_ROWS);
	server->request = (SfSortRequest){.types = list_make1_oid(INT4OID),
									  .keys = keys,
									  .nkeys = 1,
									  .counts_equal_keys = call->aggdistinct != NIL};
	server->transition->parent =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw states", ALLOCSET_SMALL_SIZES);
	if (order_of(call) == NIL)
		server->nearly = Min(accumulator->sort_memory / 3 / EARLY_STATE_SIZE, MAX_EARLY_STATES);
	keys[0] = (SfSortColumn){.ordering = Int4LessOperator};
	foreach (cell, server->columns)
		server->request.types = lappend_oid(
			server->request.types, exprType(list_nth(server->arguments, lfirst_int(cell))));
	foreach (cell, order_of(call))
	{
		SortGroupClause *clause = lfirst(cell);
		int position = get_sortgroupclause_tle(clause, call->args)->resno - 1;

		for (int i = 0; i < list_length(server->columns); i++)
			if (list_nth_int(server->columns, i) == position)
				keys[server->request.nkeys++] = (SfSortColumn){
					.column = 1 + i,
					.ordering = clause->sortop,
					.collation = exprCollation(list_nth(server->arguments, position)),
					.nulls_first = clause->nulls_first};
	}
}

static void
add_to_early_states(ServerCall *server, SfSelection selection)
{
	MemoryContext outer = MemoryContextSwitchTo(server->row_memory);
	struct ExprContext **memory = server->transition->memory;

	if (server->early == NULL)
		server->early =
			MemoryContextAllocZero(server->context, server->nearly * sizeof(EarlyState));
	SF_EACH_ROW(selection, {
		EarlyState *early = &server->early[server->numbers->values[row]];

		*memory = early->memory;
		step(server, &early->state, row);
		early->memory = *memory;
	});
	*memory = NULL;
	MemoryContextSwitchTo(outer);
}

/* Starts the sorter unless early states have room. A state may double, so they get a third. */
static void
consider_sorting(SfAccumulator *accumulator)
{
	ServerCall *server = accumulator->private;
	Size used = MemoryContextMemAllocated(server->transition->parent, true);
	Size limit = accumulator->sort_memory;
	MemoryContext outer;

	if (accumulator->table->count <= server->nearly && used < limit / 3)
		return;
	outer = MemoryContextSwitchTo(server->context);
	server->request.memory_limit = limit - Min(used, limit / 3 * 2);
	server->sorter = sf_sorter_create(&server->request);
	MemoryContextSwitchTo(outer);
}

static void
add_to_sort(SfAccumulator *accumulator, const SfVector *const *values, SfSelection selection)
{
	ServerCall *server = accumulator->private;
	const SfGroupTable *table = accumulator->table;
	SfRow rows[SF_MAX_BATCH_ROWS];

	selection = take_columns(accumulator, values, selection, rows);
	if (selection.count == 0)
		return;
	SF_EACH_ROW(selection,
				server->numbers->values[row] = (int64) (table->offsets[row] / table->group_size));
	server->vectors[0] = server->numbers;
	if (server->sorter == NULL)
		consider_sorting(accumulator);
	if (server->sorter != NULL)
		sf_sorter_add(server->sorter, server->vectors, selection);
	else
		add_to_early_states(server, selection);
}

/* Returns a group's early state, if any, whose memory then is the transition's. */
static SfTransitionState
take_early_state(ServerCall *server, uint32 number)
{
	EarlyState early = {0};

	if (server->early != NULL && number < server->nearly && server->early[number].memory != NULL)
	{
		early = server->early[number];
		server->early[number] = (EarlyState){0};
		sf_transition_forget(server->transition);
		*server->transition->memory = early.memory;
	}
	return early.state;
}

/* Makes next a row of the sorter's batch. Returns false after the last. */
static bool
has_sorted_row(ServerCall *server)
{
	if (server->batch != NULL && server->next < server->batch->selection.count)
		return true;
	if (server->sorter == NULL || server->is_read)
		return false;
	server->batch = sf_sorter_read(server->sorter);
	server->next = 0;
	server->is_read = server->batch == NULL;
	for (int i = 0; !server->is_read && i <= server->nread_columns; i++)
		server->vectors[i] = sf_batch_column(server->batch, i);
	return !server->is_read;
}

/* Gives a state the rows of a group, which are the sorter's next if it has any. */
static void
read_group(ServerCall *server, SfTransitionState *state, uint32 number)
{
	MemoryContext outer = MemoryContextSwitchTo(server->row_memory);

	for (; has_sorted_row(server) && server->vectors[0]->values[server->next] == number;
		 server->next++)
		if (!server->request.counts_equal_keys ||
			sf_sorter_equal_keys(server->sorter)[server->next] < server->request.nkeys)
			step(server, state, server->next);
	MemoryContextSwitchTo(outer);
}

static void
complete_sorted(SfAccumulator *accumulator, uint32 first, int count)
{
	ServerCall *server = accumulator->private;

	begin_results(accumulator);
	for (int row = 0; row < count; row++)
	{
		SfTransitionState state = take_early_state(server, first + row);

		read_group(server, &state, first + row);
		sf_transition_finish(server->transition, &state, row);
		sf_transition_reset(server->transition);
	}
}

static void
clear_call(SfAccumulator *accumulator)
{
	ServerCall *server = accumulator->private;
	SfMemoryBudget *budget = accumulator->table->budget;

	for (uint32 i = 0; server->early != NULL && i < server->nearly; i++)
		take_early_state(server, i);
	sf_transition_forget(server->transition);
	if (server->sorter == NULL)
		return;
	budget->peak = Max(budget->peak, MemoryContextMemAllocated(budget->context, true) +
										 sf_sorter_peak_memory(server->sorter));
	accumulator->spilled_rows += sf_sorter_spilled_rows(server->sorter);
	sf_sorter_close(server->sorter);
	server->sorter = NULL;
	server->batch = NULL;
	server->is_read = false;
}

static void
end_call(SfAccumulator *accumulator)
{
	clear_call(accumulator);
	sf_transition_end(((ServerCall *) accumulator->private)->transition);
}

#define STATE_IN_GROUP                                                                             \
	.size = TYPEALIGN(8, sizeof(SfTransitionState)), .begin = begin_call,                          \
	.add_rows = add_to_states, .complete = complete_states, .clear = clear_call, .end = end_call

static const SfStateRoutines combined = {STATE_IN_GROUP, .may_hold = true, .merge = merge_states};
static const SfStateRoutines serial = {STATE_IN_GROUP, .is_serial = true};
static const SfStateRoutines sorted = {.size = sizeof(SfStateHead),
									   .is_serial = true,
									   .sorts = true,
									   .begin = begin_sorted,
									   .add_rows = add_to_sort,
									   .complete = complete_sorted,
									   .clear = clear_call,
									   .end = end_call};

/* A state is taken to grow unless it has a declared size, a fixed one, or can be combined. */
const SfAggregateFunction *
sf_server_aggregate(const Aggref *call, bool has_keys)
{
	static const SfAggregateFunction by_combining = {.state = &combined, .depends_on_order = true};
	static const SfAggregateFunction in_groups = {.state = &serial, .depends_on_order = true};
	static const SfAggregateFunction by_sorting = {.state = &sorted, .depends_on_order = true};
	FormData_pg_aggregate form = sf_aggregate_form(call->aggfnoid);
	bool is_internal = call->aggtranstype == INTERNALOID;
	bool combines = OidIsValid(form.aggcombinefn) && !is_internal;
	bool may_grow =
		form.aggtransspace <= 0 && !combines && (is_internal || get_typlen(call->aggtranstype) < 0);

	if (order_of(call) != NIL || (has_keys && (may_grow || AGGKIND_IS_ORDERED_SET(call->aggkind))))
		return &by_sorting;
	return combines ? &by_combining : &in_groups;
}
