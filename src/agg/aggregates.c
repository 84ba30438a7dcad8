/*
 * aggregates.c
 *		A query's aggregates together: their accumulators, and where those lie in each group.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "agg/aggregates.h"
#include "exec/operator.h"

/* A result may be as long as its group's values, so a batch of groups stands for so many rows. */
#define MAX_COLLECTED_ROWS 16384

/* Returns how an aggregate is computed, or NULL if only the server can. */
const SfAggregateFunction *
sf_find_aggregate(const Aggref *call)
{
	static const SfAggregateFunction *const tables[] = {
		sf_sum_aggregates,        sf_float_aggregates, sf_extreme_aggregates,
		sf_percentile_aggregates, sf_mode_aggregates,  sf_first_aggregates};

	for (size_t i = 0; i < lengthof(tables); i++)
		for (const SfAggregateFunction *function = tables[i]; function->state != NULL; function++)
			if (function->function == call->aggfnoid)
				return function->accepts == NULL || function->accepts(call) ? function : NULL;
	if (list_length(call->aggargtypes) == 1 && OidIsValid(sf_folding_function(call->aggfnoid)))
		return &sf_folding_aggregate;
	return NULL;
}

/* The same for any call of an aggregate in groups, which may have DISTINCT and ORDER BY. */
const SfAggregateFunction *
sf_choose_aggregate(const Aggref *call, bool has_keys)
{
	const SfAggregateFunction *function = sf_find_aggregate(call);

	if (function == NULL || (call->aggorder != NIL && !AGGKIND_IS_ORDERED_SET(call->aggkind)) ||
		(call->aggdistinct != NIL &&
		 (function->depends_on_order ||
		  !linitial_node(SortGroupClause, call->aggdistinct)->hashable)))
		return sf_server_aggregate(call, has_keys);
	return function;
}

/* Makes a call of count, for a node's own use. */
Aggref *
sf_make_count(bool has_argument)
{
	Aggref *call = makeNode(Aggref);

	call->aggfnoid = has_argument ? F_COUNT_ANY : F_COUNT_;
	call->aggtype = INT8OID;
	return call;
}

/* Makes a call of no function, which stands for a column's value in a group's first row. */
Aggref *
sf_make_first(const Node *column)
{
	Aggref *call = makeNode(Aggref);

	call->aggtype = exprType(column);
	return call;
}

/*
 * Returns the stream for a DISTINCT aggregate, which is added if it is the first of its argument.
 */
static SfValueStream *
distinct_stream(SfAggregates *aggregates, const Aggref *call, int position, Node *argument)
{
	List *clauses = call->aggdistinct != NIL ? call->aggdistinct : call->aggorder;
	SfKeyType key = {exprType(argument), exprTypmod(argument), exprCollation(argument),
					 linitial_node(SortGroupClause, clauses)->eqop};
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
			!function->counts_values && accumulator->call->inputcollid == call->inputcollid)
			return accumulator;
	}
	accumulator = palloc(sizeof(SfAccumulator));
	*accumulator = (SfAccumulator){.routines = routines,
								   .variant = function->variant,
								   .call = call,
								   .argument = argument,
								   .offset = aggregates->state_size,
								   .held_type = call->aggtype,
								   .is_distinct = stream != linitial(aggregates->streams)};
	get_typlenbyval(call->aggtype, &accumulator->held_len, &accumulator->held_by_value);
	aggregates->state_size += routines->size;
	aggregates->is_serial |= routines->is_serial;
	aggregates->nsorts += routines->sorts;
	aggregates->accumulators = lappend(aggregates->accumulators, accumulator);
	stream->accumulators = lappend(stream->accumulators, accumulator);
	return accumulator;
}

/* Finds an aggregate its stream and its accumulators. */
static void
lay_out(SfAggregates *aggregates, SfAggregate *item, int position, List *arguments)
{
	const SfAggregateFunction *function = item->function;
	SfValueStream *stream = linitial(aggregates->streams);

	if (function->counts_values ||
		(item->call->aggdistinct != NIL && !sf_is_server_aggregate(function)))
	{
		stream = distinct_stream(aggregates, item->call, position, list_nth(arguments, position));
		if (function->counts_values)
			stream->types = list_make2_oid(stream->key.type, INT8OID);
		position = 0;
	}
	item->accumulator = accumulator_for(aggregates, stream, item, function->state, position);
	if (function->second_state != NULL)
		item->second = accumulator_for(aggregates, stream, item, function->second_state, position);
	if (!sf_is_server_aggregate(function))
		return;
	item->accumulator->arguments = list_copy_tail(arguments, position);
	item->accumulator->aggregates = lappend(item->accumulator->aggregates, item);
	item->results = sf_vector_create(item->call->aggtype, SF_MAX_BATCH_ROWS);
}

/*
 * Lays out some Aggrefs, perhaps none, in the current memory context. For each, argument_of has the
 * position of its first argument in the list of expressions, or -1 for count(*).
 */
SfAggregates *
sf_aggregates_create(List *calls, List *argument_of, List *arguments, bool has_keys)
{
	SfAggregates *aggregates = palloc0(sizeof(SfAggregates));
	SfValueStream *rows = palloc0(sizeof(SfValueStream));

	aggregates->streams = list_make1(rows);
	aggregates->count = list_length(calls);
	aggregates->state_size = calls != NIL ? sizeof(int64) : 0;
	aggregates->items = palloc0(aggregates->count * sizeof(SfAggregate));
	rows->types = sf_types_of(arguments);
	for (int i = 0; i < aggregates->count; i++)
	{
		SfAggregate *item = &aggregates->items[i];

		item->call = list_nth(calls, i);
		item->function = sf_choose_aggregate(item->call, has_keys);
		lay_out(aggregates, item, list_nth_int(argument_of, i), arguments);
	}
	return aggregates;
}

/* Gives the server's aggregates what they need. Those that sort take most of a budget away. */
void
sf_aggregates_equip(SfAggregates *aggregates, struct EState *estate, SfMemoryBudget *budget)
{
	Size share = aggregates->nsorts > 0 ? budget->limit / 4 * 3 / aggregates->nsorts : 0;
	ListCell *cell;

	budget->limit -= share * aggregates->nsorts;
	foreach (cell, aggregates->accumulators)
	{
		((SfAccumulator *) lfirst(cell))->estate = estate;
		((SfAccumulator *) lfirst(cell))->sort_memory = share;
	}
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

/* Empties the table that holds the states. */
void
sf_aggregates_clear(SfAggregates *aggregates, SfGroupTable *table)
{
	ListCell *cell;

	foreach (cell, aggregates->accumulators)
		if (((SfAccumulator *) lfirst(cell))->routines->clear != NULL)
			((SfAccumulator *) lfirst(cell))->routines->clear(lfirst(cell));
	sf_groups_clear(table);
}

/* Releases what the accumulators have beside memory. Returns how many rows their sorts spilled. */
int64
sf_aggregates_end(SfAggregates *aggregates)
{
	int64 spilled_rows = 0;
	ListCell *cell;

	foreach (cell, aggregates->accumulators)
	{
		SfAccumulator *accumulator = lfirst(cell);

		if (accumulator->routines->end != NULL)
			accumulator->routines->end(accumulator);
		spilled_rows += accumulator->spilled_rows;
	}
	return spilled_rows;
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
		SF_ROW_COUNT(states) += table->found.count;
	else if (stream == 0)
		SF_EACH_ROW(table->found, SF_ROW_COUNT(states + table->offsets[row])++);
	foreach (cell, ((SfValueStream *) list_nth(aggregates->streams, stream))->accumulators)
	{
		SfAccumulator *accumulator = lfirst(cell);

		if (accumulator->routines->add_rows != NULL)
			accumulator->routines->add_rows(accumulator, values + accumulator->argument,
											table->found);
		else if (accumulator->argument >= 0)
			accumulate(accumulator, values[accumulator->argument], stream == 0);
	}
}

/*
 * Makes the next batch of the table's groups ready to be finished, and returns how many it has. The
 * results of the server's aggregates go into the current memory context.
 */
int
sf_aggregates_complete(SfAggregates *aggregates, const SfGroupTable *table, uint32 first)
{
	int most = sf_groups_from(table, first).count;
	int count = aggregates->nsorts > 0 ? 0 : most;
	ListCell *cell;

	for (int64 nrows = 0; count < most && nrows < MAX_COLLECTED_ROWS; count++)
		nrows += SF_ROW_COUNT(sf_group_state(table, first + count));
	foreach (cell, aggregates->accumulators)
		if (((SfAccumulator *) lfirst(cell))->routines->complete != NULL)
			((SfAccumulator *) lfirst(cell))->routines->complete(lfirst(cell), first, count);
	return count;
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
	bool is_distinct = accumulator->is_distinct;

	sf_vector_begin(result);
	if (item->results != NULL)
		sf_vector_gather(result, selection, item->results, NULL);
	else
		SF_EACH_ROW(selection, {
			const char *states = sf_group_state(accumulator->table, first + row);
			const SfStateHead *state = (const SfStateHead *) (states + accumulator->offset);
			int64 count = state->count + (is_distinct ? 0 : SF_ROW_COUNT(states));

			if (count > 0 || is_count)
				function->finish(item, state, count, result, row);
			else
				sf_vector_set_state(result, row, SF_NULL);
		});
	sf_vector_finish(result, selection);
}
