/*
 * accumulator_extreme.c
 *		min, max, bool_and and bool_or, and the aggregates that fold values with one function.
 *
 * Of two equal values that look different, such as 1.0 and 1.00, min and max keep the later, as the
 * server's do.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "utils/builtins.h"
#include "utils/float.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/varlena.h"

#include "agg/accumulator.h"
#include "column/compare.h"
#include "common/compat.h"

/* The variants: the sign that a comparison must not have for a new value to be kept. */
#define MIN 1
#define MAX (-1)

typedef struct Extreme
{
	SfStateHead head;
	union
	{
		int64 word;
		double real;
	};
} Extreme;

/* The numeric is held only if it is boxed. */
typedef struct NumericExtreme
{
	SfStateHead head;
	Datum held;
	bool holds;
	bool has_number;
	uint8 scale;
	uint8 display;
	SfWide value;
} NumericExtreme;

/* An extreme starts where any value replaces it. */
static void
begin_words(SfAccumulator *accumulator, void *initial)
{
	((Extreme *) initial)->word = accumulator->variant == MIN ? PG_INT64_MAX : PG_INT64_MIN;
}

static void
add_words(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	const int64 *values = vector->values;

	if (accumulator->variant == MIN)
		SF_EACH_STATE(accumulator, Extreme, selection, state->word = Min(state->word, values[row]));
	else
		SF_EACH_STATE(accumulator, Extreme, selection, state->word = Max(state->word, values[row]));
}

static void
merge_words(SfAccumulator *accumulator, void *state, const void *other)
{
	int64 *own = &((Extreme *) state)->word;
	int64 word = ((const Extreme *) other)->word;

	*own = accumulator->variant == MIN ? Min(*own, word) : Max(*own, word);
}

/* Words and floats have the same size and place. */
static void
finish_extreme(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
			   size_t row)
{
	result->values[row] = ((const Extreme *) state)->word;
}

static void
begin_floats(SfAccumulator *accumulator, void *initial)
{
	((Extreme *) initial)->real =
		accumulator->variant == MIN ? get_float8_nan() : -get_float8_infinity();
}

SF_INLINE void
offer_float(int variant, Extreme *state, double real)
{
	if (variant == MIN ? float8_le(real, state->real) : float8_ge(real, state->real))
		state->real = real;
}

static void
add_floats(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	const double *reals = vector->reals;
	int variant = accumulator->variant;

	SF_EACH_STATE(accumulator, Extreme, selection, offer_float(variant, state, reals[row]));
}

static void
merge_floats(SfAccumulator *accumulator, void *state, const void *other)
{
	offer_float(accumulator->variant, state, ((const Extreme *) other)->real);
}

static SfNumber
number_of(const NumericExtreme *state)
{
	return (SfNumber){state->value, state->scale, state->display};
}

/* Offers a numeric as a Datum, which is how it must be compared with a boxed one. */
static void
offer_numeric(SfAccumulator *accumulator, NumericExtreme *state, Datum value)
{
	if (state->has_number || state->holds)
	{
		Datum best = state->holds ? state->held : sf_number_datum(number_of(state));

		if (DatumGetInt32(DirectFunctionCall2(numeric_cmp, value, best)) * accumulator->variant > 0)
			return;
	}
	sf_hold(accumulator, (SfHoldingHead *) state, value);
}

SF_INLINE void
offer_number(SfAccumulator *accumulator, NumericExtreme *state, SfNumber number)
{
	if (unlikely(state->holds))
		offer_numeric(accumulator, state, sf_number_datum(number));
	else if (!state->has_number ||
			 sf_compare_numbers(number, number_of(state)) != accumulator->variant)
	{
		state->has_number = true;
		state->value = number.value;
		state->scale = (uint8) number.scale;
		state->display = (uint8) number.display;
	}
}

static void
add_numerics(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	SfNumber number;

	SF_EACH_STATE(accumulator, NumericExtreme, selection, {
		if (likely(sf_vector_number(vector, row, &number)))
			offer_number(accumulator, state, number);
		else
			offer_numeric(accumulator, state, vector->datums[row]);
	});
}

static void
merge_numerics(SfAccumulator *accumulator, void *state, const void *other_state)
{
	const NumericExtreme *other = other_state;

	if (other->holds)
		offer_numeric(accumulator, state, other->held);
	else if (other->has_number)
		offer_number(accumulator, state, number_of(other));
}

static void
finish_held(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
			size_t row)
{
	sf_vector_set_datum(result, row, ((const SfHoldingHead *) state)->held, false,
						CurrentMemoryContext);
}

static void
finish_numeric(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
			   size_t row)
{
	if (((const NumericExtreme *) state)->holds)
		finish_held(aggregate, state, count, result, row);
	else
		sf_vector_set_number(result, row, number_of(state));
}

SF_INLINE void
offer_text(SfAccumulator *accumulator, SfHoldingHead *state, const char *text, uint32 len,
		   bool by_bytes)
{
	if (state->holds)
	{
		const char *best = VARDATA(DatumGetPointer(state->held));
		uint32 best_len = VARSIZE(DatumGetPointer(state->held)) - VARHDRSZ;
		int order = by_bytes ? sf_compare_bytes(text, len, best, best_len)
							 : varstr_cmp(text, (int) len, best, (int) best_len,
										  accumulator->call->inputcollid);

		if (order == 0 ? by_bytes : (order > 0) == (accumulator->variant == MIN))
			return;
	}
	sf_hold(accumulator, state, PointerGetDatum(cstring_to_text_with_len(text, (int) len)));
}

static void
add_texts(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	Oid collation = accumulator->call->inputcollid;
	bool by_bytes = OidIsValid(collation) && sf_collation_sorts_bytes(collation);

	SF_EACH_STATE(accumulator, SfHoldingHead, selection,
				  offer_text(accumulator, state, vector->text[row], vector->len[row], by_bytes));
}

static void
merge_texts(SfAccumulator *accumulator, void *state, const void *other_state)
{
	const SfHoldingHead *other = other_state;

	if (other->holds)
		offer_text(accumulator, state, VARDATA(DatumGetPointer(other->held)),
				   VARSIZE(DatumGetPointer(other->held)) - VARHDRSZ, false);
}

/*
 * Is this one of the server's aggregates whose transition functions are known to be ordinary ones?
 * Others, as that of range_intersect_agg, may insist on being called by an Agg node.
 */
static bool
is_known_to_fold(Oid aggregate)
{
	static const char *const names[] = {"min",    "max",     "sum",      "bit_and",
										"bit_or", "bit_xor", "any_value"};
	const char *name = aggregate < FirstGenbkiObjectId ? get_func_name(aggregate) : NULL;

	for (size_t i = 0; name != NULL && i < lengthof(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

/*
 * Returns the function with which an aggregate combines two values into a third, if that is all
 * that it does, as in max(inet) or bit_or. Otherwise returns InvalidOid.
 */
Oid
sf_folding_function(Oid aggregate)
{
	HeapTuple tuple;
	Form_pg_aggregate form;
	Oid function = InvalidOid;
	bool starts_null;

	if (!is_known_to_fold(aggregate))
		return InvalidOid;
	tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate));
	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for aggregate %u", aggregate);
	form = (Form_pg_aggregate) GETSTRUCT(tuple);
	SysCacheGetAttr(AGGFNOID, tuple, Anum_pg_aggregate_agginitval, &starts_null);
	if (starts_null && form->aggtransfn == form->aggcombinefn && !OidIsValid(form->aggfinalfn) &&
		func_strict(form->aggtransfn))
		function = form->aggtransfn;
	ReleaseSysCache(tuple);
	return function;
}

/* The variant is the function, or zero for the aggregate's own. */
static void
begin_fold(SfAccumulator *accumulator, void *initial)
{
	fmgr_info(accumulator->variant != 0 ? (Oid) accumulator->variant
										: sf_folding_function(accumulator->call->aggfnoid),
			  &accumulator->function);
}

static void
fold(SfAccumulator *accumulator, SfHoldingHead *state, Datum value)
{
	if (state->holds)
		value = FunctionCall2Coll(&accumulator->function, accumulator->call->inputcollid,
								  state->held, value);
	if (!state->holds || value != state->held)
		sf_hold(accumulator, state, value);
}

static void
add_folded(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	SF_EACH_STATE(accumulator, SfHoldingHead, selection,
				  fold(accumulator, state, sf_vector_datum(vector, row)));
}

static void
merge_folded(SfAccumulator *accumulator, void *state, const void *other)
{
	if (((const SfHoldingHead *) other)->holds)
		fold(accumulator, state, ((const SfHoldingHead *) other)->held);
}

static void
finish_interval_average(const SfAggregate *aggregate, const void *state, int64 count,
						SfVector *result, size_t row)
{
	result->datums[row] = DirectFunctionCall2(interval_div, ((const SfHoldingHead *) state)->held,
											  Float8GetDatum((double) count));
}

#define HOLDING_SIZE TYPEALIGN(8, sizeof(SfHoldingHead))

static const SfStateRoutines words = {
	.size = sizeof(Extreme), .begin = begin_words, .add = add_words, .merge = merge_words};
static const SfStateRoutines floats = {
	.size = sizeof(Extreme), .begin = begin_floats, .add = add_floats, .merge = merge_floats};
static const SfStateRoutines numerics = {.size = TYPEALIGN(8, sizeof(NumericExtreme)),
										 .may_hold = true,
										 .add = add_numerics,
										 .merge = merge_numerics};
static const SfStateRoutines texts = {
	.size = HOLDING_SIZE, .may_hold = true, .add = add_texts, .merge = merge_texts};
static const SfStateRoutines folded = {.size = HOLDING_SIZE,
									   .may_hold = true,
									   .begin = begin_fold,
									   .add = add_folded,
									   .merge = merge_folded};

/* The lines for min and max of a type. */
/* clang-format off */
#define EXTREMES(type, state, routine) \
	{F_MIN_##type, &(state), MIN, .finish = (routine)}, \
	{F_MAX_##type, &(state), MAX, .finish = (routine)}
/* clang-format on */

const SfAggregateFunction sf_extreme_aggregates[] = {
	EXTREMES(INT2, words, finish_extreme),
	EXTREMES(INT4, words, finish_extreme),
	EXTREMES(INT8, words, finish_extreme),
	EXTREMES(DATE, words, finish_extreme),
	EXTREMES(TIME, words, finish_extreme),
	EXTREMES(TIMESTAMP, words, finish_extreme),
	EXTREMES(TIMESTAMPTZ, words, finish_extreme),
	EXTREMES(FLOAT4, floats, finish_extreme),
	EXTREMES(FLOAT8, floats, finish_extreme),
	EXTREMES(NUMERIC, numerics, finish_numeric),
	EXTREMES(TEXT, texts, finish_held),
	{F_BOOL_AND, &words, MIN, .finish = finish_extreme},
	{F_EVERY, &words, MIN, .finish = finish_extreme},
	{F_BOOL_OR, &words, MAX, .finish = finish_extreme},
	{F_SUM_INTERVAL, &folded, F_INTERVAL_PL, finish_held, .depends_on_order = true},
	{F_AVG_INTERVAL, &folded, F_INTERVAL_PL, finish_interval_average, .depends_on_order = true},
	{0}};

const SfAggregateFunction sf_folding_aggregate = {InvalidOid, &folded, 0, finish_held,
												  .depends_on_order = true};
