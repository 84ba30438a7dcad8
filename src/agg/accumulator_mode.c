/*
 * accumulator_mode.c
 *		mode, from the distinct values of a group and their counts, so that nothing is sorted.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/sortsupport.h"

#include "agg/accumulator.h"

typedef struct Mode
{
	SfHoldingHead best;
	int64 frequency;
} Mode;

static void
begin_mode(SfAccumulator *accumulator, void *initial)
{
	const Aggref *call = accumulator->call;
	SortSupport order = accumulator->private = palloc0(sizeof(SortSupportData));

	order->ssup_cxt = CurrentMemoryContext;
	order->ssup_collation = exprCollation((Node *) linitial_node(TargetEntry, call->args)->expr);
	PrepareSortSupportFromOrderingOp(linitial_node(SortGroupClause, call->aggorder)->sortop, order);
}

/* Offers a value that is at least as frequent as the best. Of a tie, the first in order wins. */
static void
offer(SfAccumulator *accumulator, Mode *state, Datum value, int64 frequency)
{
	if (frequency == state->frequency &&
		ApplySortComparator(value, false, state->best.held, false, accumulator->private) >= 0)
		return;
	sf_hold(accumulator, &state->best, value);
	state->frequency = frequency;
}

static void
add_values(SfAccumulator *accumulator, const SfVector *const *values, SfSelection selection)
{
	const int64 *frequencies = values[1]->values;

	SF_EACH_STATE(accumulator, Mode, selection, {
		state->best.head.count++;
		if (frequencies[row] >= state->frequency)
			offer(accumulator, state, sf_vector_datum(values[0], row), frequencies[row]);
	});
}

static void
merge_modes(SfAccumulator *accumulator, void *state, const void *other_state)
{
	const Mode *other = other_state;

	if (other->best.holds && other->frequency >= ((Mode *) state)->frequency)
		offer(accumulator, state, other->best.held, other->frequency);
}

static void
finish_mode(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
			size_t row)
{
	sf_vector_set_datum(result, row, ((const Mode *) state)->best.held, false,
						CurrentMemoryContext);
}

static bool
accepts(const Aggref *call)
{
	return linitial_node(SortGroupClause, call->aggorder)->hashable;
}

static const SfStateRoutines mode = {.size = sizeof(Mode),
									 .may_hold = true,
									 .begin = begin_mode,
									 .add_rows = add_values,
									 .merge = merge_modes};

const SfAggregateFunction sf_mode_aggregates[] = {
	{F_MODE, &mode, 0, finish_mode, .accepts = accepts, .counts_values = true}, {0}};
