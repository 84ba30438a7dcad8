/*
 * accumulator_first.c
 *		A column that is neither a key nor aggregated, which has the value of a group's first row.
 *
 * It may depend on a primary key among the keys. Or it is within a key, which the planner will have
 * computed again in a later step; so all such columns must come from one row, NULL or not.
 */
#include "postgres.h"

#include "agg/accumulator.h"

typedef struct First
{
	SfHoldingHead value;
	bool has_row;
} First;

static void
add_rows(SfAccumulator *accumulator, const SfVector *const *values, SfSelection selection)
{
	SF_EACH_STATE(accumulator, First, selection, {
		if (!state->has_row && values[0]->state[row] == 0)
			sf_hold(accumulator, &state->value, sf_vector_datum(values[0], row));
		state->has_row = true;
	});
}

static void
merge_firsts(SfAccumulator *accumulator, void *own_state, const void *other_state)
{
	First *state = own_state;
	const First *other = other_state;

	if (!state->has_row && other->value.holds)
		sf_hold(accumulator, &state->value, other->value.held);
	state->has_row |= other->has_row;
}

static void
finish_first(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
			 size_t row)
{
	const SfHoldingHead *value = state;

	sf_vector_set_datum(result, row, value->held, !value->holds, CurrentMemoryContext);
}

static const SfStateRoutines first = {
	.size = sizeof(First), .may_hold = true, .add_rows = add_rows, .merge = merge_firsts};

const SfAggregateFunction sf_first_aggregates[] = {
	{.function = InvalidOid, .state = &first, .finish = finish_first}, {0}};
