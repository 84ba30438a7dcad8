/*
 * aggregates.c
 *		A query's aggregates together: their accumulators, and where those lie in each group.
 *
 * If there are any, a group's state starts with the number of its rows in the first stream.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "agg/aggregates.h"

#define ROW_COUNT(state) (*(int64 *) (state))

/* Returns how an aggregate is computed, or NULL if only the server can. */
const SfAggregateFunction *
sf_find_aggregate(const Aggref *call)
{
	static const SfAggregateFunction *const tables[] = {
		sf_sum_aggregates, sf_float_aggregates, sf_extreme_aggregates, sf_percentile_aggregates};

	for (size_t i = 0; i < lengthof(tables); i++)
		for (const SfAggregateFunction *function = tables[i]; function->state != NULL; function++)
			if (function->function == call->aggfnoid)
				return function->accepts == NULL || function->accepts(call) ? function : NULL;
	if (list_length(call->aggargtypes) == 1 && OidIsValid(sf_folding_function(call->aggfnoid)))
		return &sf_folding_aggregate;
	return NULL;
}

/*
 * Returns the stream for a DISTINCT aggregate, which is added if it is the first of its argument.
 */
static SfValueStream *
distinct_stream(SfAggregates *aggregates, const Aggref *call, int position, Node *argument)
{
	SfKeyType key = {exprType(argument), exprTypmod(argument), exprCollation(argument),
					 linitial_node(SortGroupClause, call->aggdistinct)->eqop};
	SfValueStream *stream;
	ListCell *cell;

	for_each_from (cell, aggregates->streams, 1)
		if (((SfValueStream *) lfirst(cell))->argument == position &&
			((SfValueStream *) lfirst(cell))->key.equality == key.equality)
			return lfirst(cell);
	stream = palloc(sizeof(SfValueStream));
	*stream = (SfValueStream){list_make1_oid(key.type), NIL, position, key};
	aggregates->streams = lappend(aggregates->streams, stream);
	return stream;
}

/* Returns a stream's accumulator for a state, which is added unless another can be shared. */
static SfAccumulator *
accumulator_for(SfAggregates *aggregates, SfValueStream *stream, const SfAggregate *aggregate,
				const SfStateRoutines *routines, int argument)
{
	const SfAggregateFunction *function = aggregate->function;
	const Aggref *call = aggregate->call;
	SfAccumulator *accumulator;
	ListCell *cell;

	foreach (cell, stream->accumulators)
	{
		accumulator = lfirst(cell);
		if (accumulator->argument == argument && accumulator->routines == routines &&
			accumulator->variant == function->variant && function != &sf_folding_aggregate &&
			accumulator->call->inputcollid == call->inputcollid)
			return accumulator;
	}
	accumulator = palloc(sizeof(SfAccumulator));
	*accumulator = (SfAccumulator){.routines = routines,
								   .variant = function->variant,
								   .call = call,
								   .argument = argument,
								   .offset = aggregates->state_size,
								   .held_type = call->aggtype};
	get_typlenbyval(call->aggtype, &accumulator->held_len, &accumulator->held_by_value);
	aggregates->state_size += routines->size;
	aggregates->accumulators = lappend(aggregates->accumulators, accumulator);
	stream->accumulators = lappend(stream->accumulators, accumulator);
	return accumulator;
}

/*
 * Lays out some Aggrefs, perhaps none, in the current memory context. For each, argument_of has the
 * position of its argument in the list of expressions, or -1 for count(*).
 */
SfAggregates *
sf_aggregates_create(List *calls, List *argument_of, List *arguments)
{
	SfAggregates *aggregates = palloc0(sizeof(SfAggregates));
	SfValueStream *rows = palloc0(sizeof(SfValueStream));
	ListCell *cell;

	aggregates->streams = list_make1(rows);
	aggregates->count = list_length(calls);
	aggregates->state_size = calls != NIL ? sizeof(int64) : 0;
	aggregates->items = palloc0(aggregates->count * sizeof(SfAggregate));
	foreach (cell, arguments)
		rows->types = lappend_oid(rows->types, exprType(lfirst(cell)));
	for (int i = 0; i < aggregates->count; i++)
	{
		SfAggregate *item = &aggregates->items[i];
		const Aggref *call = list_nth(calls, i);
		int position = list_nth_int(argument_of, i);
		SfValueStream *stream =
			call->aggdistinct == NIL
				? rows
				: distinct_stream(aggregates, call, position, list_nth(arguments, position));
		int argument = stream == rows ? position : 0;

		item->call = call;
		item->function = sf_find_aggregate(call);
		item->accumulator =
			accumulator_for(aggregates, stream, item, item->function->state, argument);
		if (item->function->second_state != NULL)
			item->second =
				accumulator_for(aggregates, stream, item, item->function->second_state, argument);
	}
	return aggregates;
}

/* Tells the accumulators of the table that holds their states, and gives that the initial ones. */
void
sf_aggregates_attach(SfAggregates *aggregates, SfGroupTable *table)
{
	ListCell *cell;

	foreach (cell, aggregates->accumulators)
	{
		SfAccumulator *accumulator = lfirst(cell);

		accumulator->table = table;
		if (accumulator->routines->begin != NULL)
			accumulator->routines->begin(accumulator, table->initial_state + accumulator->offset);
	}
}

/* Releases what the accumulators have beside memory. */
void
sf_aggregates_end(SfAggregates *aggregates)
{
	ListCell *cell;

	foreach (cell, aggregates->accumulators)
	{
		SfAccumulator *accumulator = lfirst(cell);

		if (accumulator->routines->end != NULL)
			accumulator->routines->end(accumulator);
	}
}

/* Gives an accumulator the found rows of a vector, which their groups may already have counted. */
static void
accumulate(SfAccumulator *accumulator, const SfVector *values, bool are_counted)
{
	SfSelection found = accumulator->table->found;
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection filled = sf_rows_with_value(values, found, rows);
	SfStateHead *only = sf_only_state(accumulator);

	if (only != NULL)
		only->count += filled.count - (are_counted ? found.count : 0);
	else if (!are_counted)
		SF_EACH_STATE(accumulator, SfStateHead, filled, state->count++);
	else if (filled.count < found.count)
		SF_EACH_STATE(accumulator, SfStateHead, found, state->count -= values->state[row]);
	if (filled.count > 0 && accumulator->routines->add != NULL)
		accumulator->routines->add(accumulator, values, filled);
}

/* Takes in a stream's values for the rows whose groups the table has just found. */
void
sf_aggregates_add(SfAggregates *aggregates, int stream, SfGroupTable *table,
				  const SfVector *const *values)
{
	char *states = sf_group_state(table, 0);
	ListCell *cell;

	if (aggregates->count == 0)
		return;
	if (stream == 0 && table->nkeys == 0)
		ROW_COUNT(states) += table->found.count;
	else if (stream == 0)
		SF_EACH_ROW(table->found, ROW_COUNT(states + table->offsets[row])++);
	foreach (cell, ((SfValueStream *) list_nth(aggregates->streams, stream))->accumulators)
	{
		SfAccumulator *accumulator = lfirst(cell);

		if (accumulator->argument >= 0)
			accumulate(accumulator, values[accumulator->argument], stream == 0);
	}
}

/*
 * Fills a vector with one aggregate of the groups whose numbers are first plus each selected row.
 */
void
sf_aggregates_finish(const SfAggregates *aggregates, int aggregate, uint32 first,
					 SfSelection selection, SfVector *result)
{
	const SfAggregate *item = &aggregates->items[aggregate];
	const SfAggregateFunction *function = item->function;
	const SfAccumulator *accumulator = item->accumulator;
	bool is_count = function->function == F_COUNT_ || function->function == F_COUNT_ANY;
	bool is_distinct = accumulator->call->aggdistinct != NIL;

	sf_vector_begin(result);
	SF_EACH_ROW(selection, {
		const char *states = sf_group_state(accumulator->table, first + row);
		const SfStateHead *state = (const SfStateHead *) (states + accumulator->offset);
		int64 count = state->count + (is_distinct ? 0 : ROW_COUNT(states));

		if (count > 0 || is_count)
			function->finish(item, state, count, result, row);
		else
			sf_vector_set_state(result, row, SF_NULL);
	});
	sf_vector_finish(result, selection);
}

/* Returns the types of the vectors in which states pass between processes. */
List *
sf_state_types(const SfAggregates *aggregates)
{
	List *types = aggregates->count > 0 ? list_make1_oid(TEXTOID) : NIL;
	ListCell *cell;

	foreach (cell, aggregates->accumulators)
		if (((SfAccumulator *) lfirst(cell))->routines->may_hold)
			types = lappend_oid(types, ((SfAccumulator *) lfirst(cell))->held_type);
	return types;
}

/* Fills such vectors from the groups whose numbers are first plus each selected row. */
void
sf_export_states(const SfAggregates *aggregates, const SfGroupTable *table, uint32 first,
				 SfSelection selection, SfVector *const *states)
{
	ListCell *cell;

	if (aggregates->count == 0)
		return;
	sf_vector_begin(*states);
	SF_EACH_ROW(selection, (*states)->text[row] = sf_group_state(table, first + row);
				(*states)->len[row] = (uint32) aggregates->state_size);
	foreach (cell, aggregates->accumulators)
	{
		const SfAccumulator *accumulator = lfirst(cell);

		if (!accumulator->routines->may_hold)
			continue;
		sf_vector_begin(*++states);
		SF_EACH_ROW(selection, {
			const SfHoldingHead *state =
				(SfHoldingHead *) (sf_group_state(table, first + row) + accumulator->offset);

			sf_vector_set_datum(*states, row, state->held, !state->holds, CurrentMemoryContext);
		});
	}
}

/* Merges such vectors into the groups that the table has just found for their rows. */
void
sf_merge_states(SfAggregates *aggregates, SfGroupTable *table, const SfVector *const *states)
{
	char *others = palloc(aggregates->state_size);
	ListCell *cell;

	if (aggregates->count == 0)
		return;
	SF_EACH_ROW(table->found, {
		char *own = sf_group_state(table, 0) + table->offsets[row];
		const SfVector *const *held = states;

		/* The copy is aligned, and its pointers can be replaced by ours. */
		memcpy(others, states[0]->text[row], aggregates->state_size);
		ROW_COUNT(own) += ROW_COUNT(others);
		foreach (cell, aggregates->accumulators)
		{
			SfAccumulator *accumulator = lfirst(cell);
			SfHoldingHead *other = (SfHoldingHead *) (others + accumulator->offset);

			if (accumulator->routines->may_hold && (*++held)->state[row] == 0)
				other->held = sf_vector_datum(*held, row);
			((SfStateHead *) (own + accumulator->offset))->count += other->head.count;
			if (accumulator->routines->merge != NULL)
				accumulator->routines->merge(accumulator, own + accumulator->offset, other);
		}
	});
}
