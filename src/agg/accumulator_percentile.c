/*
 * accumulator_percentile.c
 *		percentile_cont and percentile_disc.
 *
 * A group keeps all its values, as unsigned keys that have the same order. Such a state is too
 * large to pass between processes, so these aggregates get no parallel plan.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/typcache.h"

#include "agg/accumulator.h"
#include "agg/ordered_set.h"
#include "column/order.h"

/* Each fraction has its own search, so for more than these the server's one sort is faster. */
#define MAX_FRACTIONS 20

typedef struct Fractions
{
	bool is_array;
	int count;
	double values[MAX_FRACTIONS];
} Fractions;

typedef struct Values
{
	SfStateHead head;
	SfOrderedSet set;
} Values;

/* What an accumulator has beside its groups' states. */
typedef struct Percentiles
{
	SfSetStore store;
	SfVector *element; /* holds one value on its way into an array */
} Percentiles;

/* The form of percentile_cont. */
#define CONTINUOUS 1

typedef void (*Setter)(const SfAggregate *aggregate, const void *state, int64 count,
					   double fraction, SfVector *result, size_t row);

/* The type of the values that a call orders. */
static Oid
value_type(const Aggref *call)
{
	return exprType((Node *) linitial_node(TargetEntry, call->args)->expr);
}

static SfSetStore *
store_of(const SfAccumulator *accumulator)
{
	return &((Percentiles *) accumulator->private)->store;
}

static void
begin_values(SfAccumulator *accumulator, void *initial)
{
	Percentiles *percentiles = palloc(sizeof(Percentiles));

	percentiles->store = (SfSetStore){.table = accumulator->table, .context = CurrentMemoryContext};
	percentiles->element = sf_vector_create(value_type(accumulator->call), 1);
	accumulator->private = percentiles;
}

static void
add_values(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	SfSetStore *store = store_of(accumulator);
	bool is_float = vector->kind == SF_KIND_FLOAT;

	SF_EACH_STATE(accumulator, Values, selection,
				  sf_ordered_set_add(store, &state->set,
									 is_float ? sf_reversible_word_of_float(vector->reals[row])
											  : sf_word_of_integer(vector->values[row])));
}

static void
end_values(SfAccumulator *accumulator)
{
	sf_set_store_close(store_of(accumulator));
}

/* Returns the fractions that a call asks for. There are none unless they are constants. */
static Fractions
fractions_of(const Aggref *call)
{
	const Const *argument = linitial(call->aggdirectargs);
	Fractions fractions = {0};
	ArrayType *array;

	if (!IsA(argument, Const) || argument->constisnull)
		return fractions;
	if (argument->consttype == FLOAT8OID)
		return (Fractions){.count = 1, .values = {DatumGetFloat8(argument->constvalue)}};
	array = DatumGetArrayTypeP(argument->constvalue);
	if (ARR_NDIM(array) != 1 || ARR_LBOUND(array)[0] != 1 || ARR_HASNULL(array) ||
		ARR_DIMS(array)[0] > MAX_FRACTIONS)
		return fractions;
	fractions.is_array = true;
	fractions.count = ARR_DIMS(array)[0];
	memcpy(fractions.values, ARR_DATA_PTR(array), fractions.count * sizeof(double));
	return fractions;
}

static SfFoundKey
find_position(const SfAggregate *aggregate, const void *state, int64 count, int64 position)
{
	return sf_ordered_set_find(store_of(aggregate->accumulator), &((const Values *) state)->set,
							   count, position);
}

/* Sets a row to the value that is interpolated between the two that a fraction falls between. */
static void
set_continuous(const SfAggregate *aggregate, const void *state, int64 count, double fraction,
			   SfVector *result, size_t row)
{
	double place = fraction * (double) (count - 1);
	double beyond = place - floor(place);
	SfFoundKey found = find_position(aggregate, state, count, (int64) floor(place));
	double low = sf_float_of_word(found.key);

	result->reals[row] = beyond > 0 ? low + beyond * (sf_float_of_word(found.next) - low) : low;
}

/* Sets a row to the first value that has at least a fraction of all at or before it. */
static void
set_discrete(const SfAggregate *aggregate, const void *state, int64 count, double fraction,
			 SfVector *result, size_t row)
{
	int64 place = (int64) ceil(fraction * (double) count);
	uint64 key = find_position(aggregate, state, count, Max(place, 1) - 1).key;

	if (result->kind == SF_KIND_FLOAT)
		result->reals[row] = sf_float_of_word(key);
	else
		result->values[row] = sf_integer_of_word(key);
}

/* Sets a row to the percentile of a call's fraction, or to an array with one for each of them. */
static void
finish_percentile(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
				  size_t row)
{
	SfVector *element = ((Percentiles *) aggregate->accumulator->private)->element;
	Setter set = aggregate->function->form == CONTINUOUS ? set_continuous : set_discrete;
	ArrayBuildState *array = NULL;
	Fractions fractions = fractions_of(aggregate->call);

	if (!fractions.is_array)
	{
		set(aggregate, state, count, fractions.values[0], result, row);
		return;
	}
	for (int i = 0; i < fractions.count; i++)
	{
		set(aggregate, state, count, fractions.values[i], element, 0);
		array = accumArrayResult(array, sf_vector_datum(element, 0), false, element->type,
								 CurrentMemoryContext);
	}
	sf_vector_set_datum(result, row, makeArrayResult(array, CurrentMemoryContext), false,
						CurrentMemoryContext);
}

/* Are a call's fractions valid constants, and its order the rising one of a type that has keys? */
static bool
accepts(const Aggref *call)
{
	Oid type = value_type(call);
	Fractions fractions = fractions_of(call);

	for (int i = 0; i < fractions.count; i++)
		if (!(fractions.values[i] >= 0 && fractions.values[i] <= 1))
			return false;
	return fractions.count > 0 &&
		   (sf_type_of(type)->kind == SF_KIND_WORD || sf_type_of(type)->kind == SF_KIND_FLOAT) &&
		   linitial_node(SortGroupClause, call->aggorder)->sortop ==
			   lookup_type_cache(type, TYPECACHE_LT_OPR)->lt_opr;
}

static const SfStateRoutines all_values = {.size = sizeof(Values),
										   .is_serial = true,
										   .begin = begin_values,
										   .add = add_values,
										   .end = end_values};

const SfAggregateFunction sf_percentile_aggregates[] = {
	{F_PERCENTILE_CONT_FLOAT8_FLOAT8, &all_values, 0, finish_percentile, CONTINUOUS,
	 .accepts = accepts},
	{F_PERCENTILE_CONT__FLOAT8_FLOAT8, &all_values, 0, finish_percentile, CONTINUOUS,
	 .accepts = accepts},
	{F_PERCENTILE_DISC_FLOAT8_ANYELEMENT, &all_values, 0, finish_percentile, .accepts = accepts},
	{F_PERCENTILE_DISC__FLOAT8_ANYELEMENT, &all_values, 0, finish_percentile, .accepts = accepts},
	{0}};
