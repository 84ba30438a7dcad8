/*
 * filter_number.c
 *		Tests of the types that a vector holds in 64 bits.
 *
 * Every comparison becomes a range of integers. Where the operand is of another type or scale, the
 * range's ends are found by bisection with the server's own comparison, so they cannot differ.
 */
#include "postgres.h"

#include <math.h>

#include "access/nbtree.h"
#include "miscadmin.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "column/numeric.h"
#include "expr/filter_test.h"

/* No zone is as far from UTC. */
#define MAX_ZONE_OFFSET (8 * USECS_PER_DAY)

/* The least value with some property, if any has it. */
typedef struct Least
{
	bool exists;
	int64 value;
} Least;

/* Where an operand stands among a column's values. */
typedef struct Place
{
	Least not_below;
	Least above;
} Place;

/* What it takes to compare a column's values with an operand. */
typedef struct Probe
{
	FmgrInfo compare;
	Oid type;
	int scale;
	Datum operand;
} Probe;

/* An integer in the server's order of floats, where -0 is 0 and NaN is the greatest. */
SF_INLINE int64
float_key(double real)
{
	int64 bits;
	int64 magnitude;

	memcpy(&bits, &real, sizeof(bits));
	magnitude = bits & PG_INT64_MAX;
	return isnan(real) ? PG_INT64_MAX : bits < 0 ? -magnitude : magnitude;
}

/* Compares a value with the operand. Days outside the type's range count as infinite. */
static int
probe_at(Probe *probe, int64 value)
{
	int64 room[SF_NUMERIC_SIZE / sizeof(int64)];
	Datum datum = Int64GetDatum(value);

	if (probe->type == NUMERICOID)
		datum = sf_build_scaled_numeric(value, probe->scale, (char *) room);
	else if (probe->type == DATEOID && !IS_VALID_DATE(value))
		datum = DateADTGetDatum(value < 0 ? DATEVAL_NOBEGIN : DATEVAL_NOEND);
	return DatumGetInt32(FunctionCall2(&probe->compare, datum, probe->operand));
}

/* The least value from low to high whose comparison with the operand gives at least order. */
static Least
bisect(Probe *probe, int64 low, int64 high, int order)
{
	if (probe_at(probe, high) < order)
		return (Least){false, 0};
	if (probe_at(probe, low) >= order)
		return (Least){true, low};
	while (low < high)
	{
		int64 middle = low + (int64) (((uint64) high - (uint64) low) / 2);

		if (probe_at(probe, middle) >= order)
			high = middle;
		else
			low = middle + 1;
	}
	return (Least){true, low};
}

/* Places an operand that is not in the vector's units. */
static Place
search_place(Probe *probe, Datum operand)
{
	int64 high = probe->type == DATEOID ? PG_INT32_MAX : PG_INT64_MAX;
	Least least;

	probe->operand =
		probe->type == NUMERICOID ? PointerGetDatum(PG_DETOAST_DATUM(operand)) : operand;
	least = bisect(probe, -high - 1, high, 0);
	return (Place){least, least.exists ? bisect(probe, least.value, high, 1) : least};
}

/* Places an operand that is. */
static Place
exact_place(Oid type, Datum operand)
{
	int64 key = type == FLOAT4OID                    ? float_key(DatumGetFloat4(operand))
				: type == FLOAT8OID                  ? float_key(DatumGetFloat8(operand))
				: type == BOOLOID                    ? DatumGetBool(operand)
				: type == INT2OID                    ? DatumGetInt16(operand)
				: type == INT4OID || type == DATEOID ? DatumGetInt32(operand)
													 : DatumGetInt64(operand);

	return (Place){{true, key}, {key < PG_INT64_MAX, key + (key < PG_INT64_MAX)}};
}

/* Sets a probe up, if the test needs one. */
static bool
prepare_probe(const SfTest *test, Probe *probe)
{
	const SfTestShape *shape = &test->shape;
	SfKind kind = sf_kind_of(shape->column_type);
	Oid family;

	if (kind != SF_KIND_NUMERIC &&
		(kind != SF_KIND_TIME || shape->column_type == shape->operand_type))
		return false;
	family = lookup_type_cache(shape->column_type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	fmgr_info(get_opfamily_proc(family, shape->column_type, shape->operand_type, BTORDER_PROC),
			  &probe->compare);
	probe->type = shape->column_type;
	probe->scale = test->vector->scale;
	return true;
}

/* The range of values that have one of these outcomes. */
static SfBounds
range_of(Place place, int outcomes)
{
	bool outside = (outcomes & SF_LESS) != 0;
	int inside = outside ? SF_ANY_OUTCOME & ~outcomes : outcomes;
	Least from = inside & SF_EQUAL ? place.not_below : place.above;
	bool ends = !(inside & SF_GREATER) && place.above.exists;

	if (!from.exists || (ends && place.above.value == from.value))
		return (SfBounds){.low = PG_INT64_MIN, .span = PG_UINT64_MAX, .outside = !outside};
	return (SfBounds){.low = from.value,
					  .span = (uint64) (ends ? place.above.value - 1 : PG_INT64_MAX) -
							  (uint64) from.value,
					  .outside = outside};
}

static int
compare_keys(const void *a, const void *b)
{
	return (*(const int64 *) a > *(const int64 *) b) - (*(const int64 *) a < *(const int64 *) b);
}

/* Adds the values that equal an operand. There are two where a zone has skipped a whole day. */
static void
add_keys(SfBounds *bounds, Place place, Oid type)
{
	SfBounds equal = range_of(place, SF_EQUAL);

	if (equal.outside)
		return;
	bounds->keys[bounds->nkeys++] = equal.low;
	if (equal.span > 0)
		bounds->keys[bounds->nkeys++] =
			type == DATEOID && !place.above.exists ? DATEVAL_NOEND : equal.low + (int64) equal.span;
}

/* Brings a test's operands to the units that its vector now has. */
static SfBounds *
make_bounds(const SfTest *test)
{
	const SfOperands *operands = test->operands;
	SfBounds *bounds = palloc0(sizeof(SfBounds));
	Probe probe;
	bool searches = prepare_probe(test, &probe);

	bounds->keys = palloc_extended(sizeof(int64) * 2 * operands->count, MCXT_ALLOC_HUGE);
	for (int i = 0; i < operands->count; i++)
	{
		Place place = searches ? search_place(&probe, operands->values[i])
							   : exact_place(test->shape.operand_type, operands->values[i]);

		CHECK_FOR_INTERRUPTS();
		if (test->shape.kind == SF_TEST_LIST)
			add_keys(bounds, place, test->shape.column_type);
		else
			*bounds = range_of(place, operands->outcomes);
	}
	if (bounds->nkeys > 1)
		qsort(bounds->keys, bounds->nkeys, sizeof(int64), compare_keys);
	return bounds;
}

/* A binary search whose branches do not depend on the key. */
SF_INLINE bool
is_listed(const int64 *keys, int count, int64 key)
{
	for (int half; (half = count / 2) > 0; count -= half)
		keys += keys[half] <= key ? half : 0;
	return count > 0 && *keys == key;
}

/* The loops for a range and for a list, compiled for floats and for all else. */
SF_INLINE int
test_keys(const SfTest *test, SfBounds bounds, bool floats, SfSelection selection, SfRow *out)
{
	const int64 *values = test->vector->values;
	const double *reals = test->vector->reals;
	bool unlisted = test->operands->outcomes != SF_EQUAL;

#define KEY (floats ? float_key(reals[row]) : values[row])
	if (test->shape.kind == SF_TEST_LIST)
		SF_RETURN_MATCHES(test, selection, out,
						  is_listed(bounds.keys, bounds.nkeys, KEY) != unlisted);
	SF_RETURN_MATCHES(test, selection, out,
					  ((uint64) KEY - (uint64) bounds.low <= bounds.span) != bounds.outside);
#undef KEY
}

/* Compares a local time with an instant. The zone matters only if they are close. */
SF_INLINE int
compare_zoned(Timestamp local, TimestampTz instant)
{
	if (TIMESTAMP_NOT_FINITE(instant) ||
		(local >= instant - MAX_ZONE_OFFSET && local <= instant + MAX_ZONE_OFFSET))
		return timestamp_cmp_timestamptz_internal(local, instant);
	return local < instant ? -1 : 1;
}

/* See filter_test.h. */
int
sf_test_numbers(SfTest *test, SfSelection selection, SfRow *out)
{
	SfOperands *operands = test->operands;
	SfBounds **bounds = &operands->bounds[test->vector->scale];

	if (sf_is_zoned_comparison(&test->shape))
		SF_RETURN_MATCHES(test, selection, out,
						  sf_is_outcome(operands->outcomes,
										compare_zoned(test->vector->values[row],
													  DatumGetTimestampTz(operands->values[0]))));
	if (*bounds == NULL)
		*bounds = make_bounds(test);
	if (test->vector->kind == SF_KIND_FLOAT)
		return test_keys(test, **bounds, true, selection, out);
	return test_keys(test, **bounds, false, selection, out);
}
