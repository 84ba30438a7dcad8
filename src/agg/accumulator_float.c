/*
 * accumulator_float.c
 *		sum, avg, variance and stddev of floats.
 *
 * Each group takes its values in their order, by the same operations as the server, so that in a
 * serial plan the results agree to the bit. Variances use the recurrence of Youngs and Cramer.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/float.h"
#include "utils/fmgroids.h"

#include "agg/accumulator.h"

typedef struct FloatSum
{
	SfStateHead head;
	double sum;
} FloatSum;

typedef struct Moments
{
	SfStateHead head;
	double count;
	double sum;
	double squares; /* the sum of the squared distances from the mean */
} Moments;

/* The server starts with the first value. Only -0 changes no value that it is added to. */
static void
begin_sum(SfAccumulator *accumulator, void *initial)
{
	((FloatSum *) initial)->sum = -0.0;
}

/* Adds with the rounding of the sum's type, and with the server's error for an overflow. */
SF_INLINE double
add_floats(double a, double b, bool is_real)
{
	return is_real ? float4_pl((float) a, (float) b) : float8_pl(a, b);
}

static void
add_to_sum(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	const double *reals = vector->reals;
	bool is_real = accumulator->variant == FLOAT4OID;
	FloatSum *only = sf_only_state(accumulator);
	double sum = only != NULL ? only->sum : 0;

	if (only == NULL)
	{
		SF_EACH_STATE(accumulator, FloatSum, selection,
					  state->sum = add_floats(state->sum, reals[row], is_real));
		return;
	}
	SF_EACH_ROW(selection, sum = add_floats(sum, reals[row], is_real));
	only->sum = sum;
}

static void
merge_sums(SfAccumulator *accumulator, void *state, const void *other)
{
	FloatSum *own = state;

	own->sum =
		add_floats(own->sum, ((const FloatSum *) other)->sum, accumulator->variant == FLOAT4OID);
}

static void
finish_sum(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
		   size_t row)
{
	result->reals[row] = ((const FloatSum *) state)->sum;
}

/* An infinite sum is an error unless an input was infinite, and then there is no variance. */
SF_INLINE void
add_moment(Moments *state, double value)
{
	double old_count = state->count;
	double old_sum = state->sum;
	double distance;

	state->count += 1;
	state->sum += value;
	if (unlikely(old_count == 0))
	{
		state->squares = isfinite(value) ? 0 : get_float8_nan();
		return;
	}
	distance = value * state->count - state->sum;
	state->squares += distance * distance / (state->count * old_count);
	if (unlikely(isinf(state->sum) || isinf(state->squares)))
	{
		if (!isinf(old_sum) && !isinf(value))
			float_overflow_error();
		state->squares = get_float8_nan();
	}
}

static void
add_moments(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	const double *reals = vector->reals;

	SF_EACH_STATE(accumulator, Moments, selection, add_moment(state, reals[row]));
}

static void
merge_moments(SfAccumulator *accumulator, void *state, const void *other)
{
	Moments *a = state;
	const Moments *b = other;
	double squares = a->squares + b->squares;

	if (a->count > 0 && b->count > 0)
	{
		double distance = a->sum / a->count - b->sum / b->count;

		squares += a->count * b->count * distance * distance / (a->count + b->count);
		if (isinf(squares))
			float_overflow_error();
	}
	a->sum = float8_pl(a->sum, b->sum);
	a->count += b->count;
	a->squares = squares;
}

static void
finish_average(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
			   size_t row)
{
	result->reals[row] = ((const Moments *) state)->sum / (double) count;
}

static void
finish_variance(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
				size_t row)
{
	int form = aggregate->function->form;
	int64 divisor = form & SF_OF_SAMPLE ? count - 1 : count;
	double variance = ((const Moments *) state)->squares / (double) Max(divisor, 1);

	if (divisor == 0)
		sf_vector_set_state(result, row, SF_NULL);
	else
		result->reals[row] = form & SF_DEVIATION ? sqrt(variance) : variance;
}

static const SfStateRoutines sum = {
	.size = sizeof(FloatSum), .begin = begin_sum, .add = add_to_sum, .merge = merge_sums};
static const SfStateRoutines moments = {
	.size = sizeof(Moments), .add = add_moments, .merge = merge_moments};

const SfAggregateFunction sf_float_aggregates[] = {
	{F_SUM_FLOAT4, &sum, FLOAT4OID, finish_sum, .depends_on_order = true},
	{F_SUM_FLOAT8, &sum, FLOAT8OID, finish_sum, .depends_on_order = true},
	{F_AVG_FLOAT4, &moments, 0, finish_average, .depends_on_order = true},
	{F_AVG_FLOAT8, &moments, 0, finish_average, .depends_on_order = true},
	SF_VARIANCES(FLOAT4, &moments, finish_variance, .depends_on_order = true),
	SF_VARIANCES(FLOAT8, &moments, finish_variance, .depends_on_order = true),
	{0}};
