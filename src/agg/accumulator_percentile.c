/*
 * accumulator_percentile.c
 *		percentile_cont and percentile_disc.
 *
 * A group keeps all its values, as unsigned keys that have the same order. Such a state is too
 * large to pass between processes, so these aggregates get no parallel plan.
 */
#include "postgres.h"

#include <math.h>

#include "nodes/nodeFuncs.h"
#include "utils/float.h"
#include "utils/fmgroids.h"
#include "utils/typcache.h"

#include "agg/accumulator.h"
#include "agg/rank_list.h"

#define SIGN_BIT (UINT64CONST(1) << 63)

typedef struct Values
{
	SfStateHead head;
	SfRankList list;
} Values;

/* A negative float's bits fall as it rises, so they are inverted. Every NaN comes last. */
SF_INLINE uint64
key_of_float(double value)
{
	uint64 bits;

	memcpy(&bits, &value, sizeof(bits));
	return isnan(value) ? PG_UINT64_MAX : bits ^ ((0 - (bits >> 63)) | SIGN_BIT);
}

static double
float_of_key(uint64 key)
{
	uint64 bits = (key & SIGN_BIT) != 0 ? key ^ SIGN_BIT : ~key;
	double value;

	memcpy(&value, &bits, sizeof(value));
	return key == PG_UINT64_MAX ? get_float8_nan() : value;
}

static void
begin_values(SfAccumulator *accumulator, void *initial)
{
	SfRankStore *store = palloc(sizeof(SfRankStore));

	*store = (SfRankStore){.table = accumulator->table, .context = CurrentMemoryContext};
	accumulator->private = store;
}

static void
add_values(SfAccumulator *accumulator, const SfVector *vector, SfSelection selection)
{
	SfRankStore *store = accumulator->private;
	bool is_float = vector->kind == SF_KIND_FLOAT;

	SF_EACH_STATE(accumulator, Values, selection,
				  sf_rank_list_add(store, &state->list,
								   is_float ? key_of_float(vector->reals[row])
											: (uint64) vector->values[row] ^ SIGN_BIT));
}

static void
end_values(SfAccumulator *accumulator)
{
	sf_rank_store_close(accumulator->private);
}

/* Returns the fraction that a call asks for, or NaN unless it is a constant. */
static double
fraction_of(const Aggref *call)
{
	const Const *fraction = linitial(call->aggdirectargs);

	return IsA(fraction, Const) && !fraction->constisnull ? DatumGetFloat8(fraction->constvalue)
														  : get_float8_nan();
}

static SfRanked
find_rank(const SfAggregate *aggregate, const void *state, int64 count, int64 rank)
{
	return sf_rank_list_find(aggregate->accumulator->private, &((const Values *) state)->list,
							 count, rank);
}

/* The value is interpolated between the two that the fraction falls between. */
static void
finish_continuous(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
				  size_t row)
{
	double place = fraction_of(aggregate->call) * (double) (count - 1);
	double beyond = place - floor(place);
	SfRanked ranked = find_rank(aggregate, state, count, (int64) floor(place));
	double low = float_of_key(ranked.key);

	result->reals[row] = beyond > 0 ? low + beyond * (float_of_key(ranked.next) - low) : low;
}

/* The value is the first that has at least the fraction of all at or before it. */
static void
finish_discrete(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
				size_t row)
{
	int64 place = (int64) ceil(fraction_of(aggregate->call) * (double) count);
	uint64 key = find_rank(aggregate, state, count, Max(place, 1) - 1).key;

	if (result->kind == SF_KIND_FLOAT)
		result->reals[row] = float_of_key(key);
	else
		result->values[row] = (int64) (key ^ SIGN_BIT);
}

/* Is a call's fraction a valid constant, and its order the rising one of a type that has keys? */
static bool
accepts(const Aggref *call)
{
	Oid type = exprType((Node *) linitial_node(TargetEntry, call->args)->expr);
	double fraction = fraction_of(call);

	return fraction >= 0 && fraction <= 1 &&
		   (sf_kind_of(type) == SF_KIND_WORD || sf_kind_of(type) == SF_KIND_FLOAT) &&
		   linitial_node(SortGroupClause, call->aggorder)->sortop ==
			   lookup_type_cache(type, TYPECACHE_LT_OPR)->lt_opr;
}

static const SfStateRoutines all_values = {
	.size = sizeof(Values), .begin = begin_values, .add = add_values, .end = end_values};

const SfAggregateFunction sf_percentile_aggregates[] = {
	{F_PERCENTILE_CONT_FLOAT8_FLOAT8, &all_values, .finish = finish_continuous, .accepts = accepts},
	{F_PERCENTILE_DISC_FLOAT8_ANYELEMENT, &all_values, .finish = finish_discrete,
	 .accepts = accepts},
	{0}};
