/*
 * accumulator_sum.c
 *		count, and sum, avg, variance and stddev of integers and numerics.
 */
#include "postgres.h"

#include "common/int.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"

#include "agg/accumulator.h"
#include "agg/variance.h"
#include "column/numeric.h"
#include "column/quotient.h"

/* Like the server's, a sum of 32-bit integers is taken not to overflow 64 bits. */
typedef struct IntegerSum
{
	SfStateHead head;
	int64 sum;
} IntegerSum;

/*
 * The sum is value / 10^scale, plus the numeric that is held, if any. That takes what 128 bits
 * cannot: NaN, the infinities, long values, and the sum itself before it would overflow.
 */
typedef struct NumericSum
{
	SfStateHead head;
	Datum held;
	bool holds;
	union
	{
		struct
		{
			uint8 scale;
			uint8 display;
		};
		uint16 scales; /* lets a loop test both at once */
	};
	SfWide value;
} NumericSum;

static void
finish_count(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
			 size_t row)
{
	result->values[row] = count;
}

static void
add_integers(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	const int64 *values = vector->values;
	IntegerSum *only = sf_only_state(accumulator);
	int64 sum = 0;

	if (only == NULL)
	{
		SF_EACH_STATE(accumulator, IntegerSum, selection, state->sum += values[row]);
		return;
	}
	SF_EACH_ROW_UNROLLED(selection, sum += values[row]);
	only->sum += sum;
}

static void
merge_integers(SfAccumulator *accumulator, void *state, const void *other)
{
	((IntegerSum *) state)->sum += ((const IntegerSum *) other)->sum;
}

static void
finish_integer_sum(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
				   size_t row)
{
	result->values[row] = ((const IntegerSum *) state)->sum;
}

/* Sets a row to the server's average, which is this very division. */
static void
set_numeric_average(SfVector *result, size_t row, Datum sum, int64 count)
{
	sf_vector_set_datum(result, row,
						DirectFunctionCall2(numeric_div, sum, sf_numeric_from_scaled(count, 0)),
						false, CurrentMemoryContext);
}

/* The same from a scaled integer. */
void
sf_set_average(SfVector *result, size_t row, SfNumber sum, int64 count)
{
	SfNumber average;

	if (sf_is_moderate(sum) && sf_divide_numbers(sum, (SfNumber){count, 0, 0}, &average))
		sf_vector_set_number(result, row, average);
	else
		set_numeric_average(result, row, sf_number_datum(sum), count);
}

static void
finish_integer_average(const SfAggregate *aggregate, const void *state, int64 count,
					   SfVector *result, size_t row)
{
	sf_set_average(result, row, (SfNumber){((const IntegerSum *) state)->sum, 0, 0}, count);
}

static SfNumber
scaled_part(const NumericSum *state)
{
	return (SfNumber){state->value, state->scale, state->display};
}

static void
add_datum(SfAccumulator *accumulator, NumericSum *state, Datum value)
{
	sf_hold(accumulator, (SfHoldingHead *) state,
			state->holds ? DirectFunctionCall2(numeric_add, state->held, value) : value);
}

/* Adds any number. It leaves the state moderate, so that 64-bit values can be added unchecked. */
static void
add_number(SfAccumulator *accumulator, NumericSum *state, SfNumber number)
{
	SfNumber sum = scaled_part(state);
	SfNumber raised = number;
	int scale = Max(sum.scale, number.scale);

	if (!sf_raise_scale(&sum, scale) || !sf_raise_scale(&raised, scale) || !sf_is_moderate(sum) ||
		!sf_is_moderate(raised))
	{
		add_datum(accumulator, state, sf_number_datum(scaled_part(state)));
		add_datum(accumulator, state, sf_number_datum(number));
		state->value = state->scale = state->display = 0;
		return;
	}
	state->value = sum.value + raised.value;
	state->scale = (uint8) scale;
	state->display = (uint8) Max(sum.display, number.display);
}

/* The same for a 64-bit value. It is a call of its own, so that the loops keep their registers. */
static pg_noinline pg_attribute_cold void
add_scaled(SfAccumulator *accumulator, NumericSum *state, int64 value, int scale, int display)
{
	add_number(accumulator, state, (SfNumber){value, scale, display});
}

/* The loops for 64-bit values at one scale, which nearly always is the state's too. */
static void
add_narrow(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	const int64 *values = vector->values;
	const uint8 *displays = vector->displays;
	int scale = vector->scale;
	uint16 both_scales = (uint16) (scale << 8 | scale);
	NumericSum *only = sf_only_state(accumulator);
	SfNumber sum = {0, scale, vector->displays_vary ? 0 : scale};

	if (only != NULL)
	{
		SF_EACH_ROW_UNROLLED(selection, sum.value += values[row]);
		if (vector->displays_vary)
			SF_EACH_ROW(selection, sum.display = Max(sum.display, displays[row]));
		add_number(accumulator, only, sum);
	}
	else if (!vector->displays_vary)
		SF_EACH_STATE(accumulator, NumericSum, selection, {
			if (likely(state->scales == both_scales))
				state->value += values[row];
			else
				add_scaled(accumulator, state, values[row], scale, scale);
		});
	else
		SF_EACH_STATE(accumulator, NumericSum, selection, {
			if (unlikely(state->scale != scale))
			{
				add_scaled(accumulator, state, values[row], scale, displays[row]);
				continue;
			}
			state->value += values[row];
			state->display = Max(state->display, displays[row]);
		});
}

/* Takes in numerics, or bigints, whose vectors are like narrow ones of scale zero. */
static void
add_numerics(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	SfNumber number;

	if (!vector->is_wide && sizeof(SfWide) > sizeof(int64))
		add_narrow(accumulator, vector, selection);
	else
		SF_EACH_STATE(accumulator, NumericSum, selection, {
			if (sf_vector_number(vector, row, &number))
				add_number(accumulator, state, number);
			else
				add_datum(accumulator, state, vector->datums[row]);
		});
}

/* Adds the square of any value of a vector. */
static pg_noinline void
add_square(SfAccumulator *accumulator, NumericSum *state, const SfVector *vector, size_t row)
{
	SfNumber number;
	SfWide square;
	Datum value;

	if (!sf_vector_number(vector, row, &number))
		value = vector->datums[row];
	else if (2 * number.scale > SF_WIDE_DIGITS ||
			 !sf_multiply_wide(number.value, number.value, &square))
		value = sf_number_datum(number);
	else
	{
		add_number(accumulator, state, (SfNumber){square, 2 * number.scale, 2 * number.display});
		return;
	}
	add_datum(accumulator, state, DirectFunctionCall2(numeric_mul, value, value));
}

/* Takes in the squares of numerics or of integers. Most fit 64 bits and have the state's scale. */
static void
add_squares(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	bool is_narrow = !vector->is_wide && sizeof(SfWide) > sizeof(int64);

	SF_EACH_STATE(accumulator, NumericSum, selection, {
		int64 square;

		if (likely(is_narrow && state->scale == 2 * vector->scale &&
				   !pg_mul_s64_overflow(vector->values[row], vector->values[row], &square)))
		{
			state->value += square;
			state->display = (uint8) Max(state->display, 2 * sf_vector_display(vector, row));
		}
		else
			add_square(accumulator, state, vector, row);
	});
}

static void
merge_numerics(SfAccumulator *accumulator, void *state, const void *other_state)
{
	const NumericSum *other = other_state;

	add_number(accumulator, state, scaled_part(other));
	if (other->holds)
		add_datum(accumulator, state, other->held);
}

/* The whole sum of a state, as a numeric. */
static Datum
whole_sum(const NumericSum *state)
{
	Datum scaled = sf_number_datum(scaled_part(state));

	return state->holds ? DirectFunctionCall2(numeric_add, state->held, scaled) : scaled;
}

static void
finish_numeric_sum(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
				   size_t row)
{
	if (((const NumericSum *) state)->holds)
		sf_vector_set_datum(result, row, whole_sum(state), false, CurrentMemoryContext);
	else
		sf_vector_set_number(result, row, scaled_part(state));
}

static void
finish_numeric_average(const SfAggregate *aggregate, const void *state, int64 count,
					   SfVector *result, size_t row)
{
	if (((const NumericSum *) state)->holds)
		set_numeric_average(result, row, whole_sum(state), count);
	else
		sf_set_average(result, row, scaled_part(state), count);
}

/* Sets a row to a variance or its root, from the sum of the values and that of their squares. */
static void
finish_variance(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
				size_t row)
{
	const char *states = (const char *) state - aggregate->accumulator->offset;
	const NumericSum *squares = (const NumericSum *) (states + aggregate->second->offset);
	bool of_sample = aggregate->function->form & SF_OF_SAMPLE;
	bool is_root = aggregate->function->form & SF_DEVIATION;
	Datum variance;

	if (of_sample && count == 1)
	{
		sf_vector_set_state(result, row, SF_NULL);
		return;
	}
	variance = sf_numeric_variance(count, whole_sum(state), whole_sum(squares), of_sample);
	sf_vector_set_datum(result, row, is_root ? sf_numeric_deviation(variance) : variance, false,
						CurrentMemoryContext);
}

static const SfStateRoutines counter = {.size = sizeof(SfStateHead)};
static const SfStateRoutines integer_sum = {
	.size = sizeof(IntegerSum), .add = add_integers, .merge = merge_integers};
static const SfStateRoutines scaled_sum = {.size = TYPEALIGN(8, sizeof(NumericSum)),
										   .may_hold = true,
										   .add = add_numerics,
										   .merge = merge_numerics};
static const SfStateRoutines sum_of_squares = {.size = TYPEALIGN(8, sizeof(NumericSum)),
											   .may_hold = true,
											   .add = add_squares,
											   .merge = merge_numerics};

const SfAggregateFunction sf_sum_aggregates[] = {
	{F_COUNT_, &counter, 0, .finish = finish_count},
	{F_COUNT_ANY, &counter, 0, .finish = finish_count},
	{F_SUM_INT2, &integer_sum, 0, .finish = finish_integer_sum},
	{F_SUM_INT4, &integer_sum, 0, .finish = finish_integer_sum},
	{F_SUM_INT8, &scaled_sum, 0, .finish = finish_numeric_sum},
	{F_SUM_NUMERIC, &scaled_sum, 0, .finish = finish_numeric_sum},
	{F_AVG_INT2, &integer_sum, 0, .finish = finish_integer_average},
	{F_AVG_INT4, &integer_sum, 0, .finish = finish_integer_average},
	{F_AVG_INT8, &scaled_sum, 0, .finish = finish_numeric_average},
	{F_AVG_NUMERIC, &scaled_sum, 0, .finish = finish_numeric_average},
	SF_VARIANCES(INT2, &scaled_sum, finish_variance, .second_state = &sum_of_squares),
	SF_VARIANCES(INT4, &scaled_sum, finish_variance, .second_state = &sum_of_squares),
	SF_VARIANCES(INT8, &scaled_sum, finish_variance, .second_state = &sum_of_squares),
	SF_VARIANCES(NUMERIC, &scaled_sum, finish_variance, .second_state = &sum_of_squares),
	{0}};
