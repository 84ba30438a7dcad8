/*
 * operand.c
 *		Turns the values that a column is compared with into ranges of the column's keys.
 *
 * Mostly a value is one key. It is a wider range if it is a prefix, if it is compared with the day
 * of a timestamp, or if only one side has a time zone and the clocks change near that time.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "pgtime.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "index/block_test.h"

/* No zone is further than this from UTC; a POSIX specification allows a week. */
#define MAX_ZONE_SECONDS (INT64CONST(8) * SECS_PER_DAY)

/* Dates and timestamps are held to this many days from 2000, so that no sum can overflow. */
#define MAX_DAYS INT64CONST(36500000)
#define MAX_MICROSECONDS (MAX_DAYS * USECS_PER_DAY)

static bool
is_datetime(SfTypeClass class)
{
	return class == SF_CLASS_DATE || class == SF_CLASS_TIMESTAMP || class == SF_CLASS_TIMESTAMPTZ;
}

/* Returns whether a column of one class can be tested against an operand of another. */
bool
sf_classes_are_comparable(SfTypeClass column, SfTypeClass operand)
{
	return column != SF_CLASS_NONE &&
		   (column == operand || (is_datetime(column) && is_datetime(operand)));
}

/* Finds the least and greatest offset from UTC that the session's zone has around a time. */
static void
find_zone_offsets(int64 microseconds, int64 *least, int64 *greatest)
{
	pg_time_t middle = timestamptz_to_time_t(microseconds);
	pg_time_t time = middle - MAX_ZONE_SECONDS;
	int found = 1;

	*least = MAX_ZONE_SECONDS;
	*greatest = -MAX_ZONE_SECONDS;
	while (found == 1 && time <= middle + MAX_ZONE_SECONDS)
	{
		pg_time_t next = 0;
		long before = 0;
		long after;
		int is_dst[2];

		found = pg_next_dst_boundary(&time, &before, &is_dst[0], &next, &after, &is_dst[1],
									 session_timezone);
		*least = found < 0 ? -MAX_ZONE_SECONDS : Min(*least, before);
		*greatest = found < 0 ? MAX_ZONE_SECONDS : Max(*greatest, before);
		time = next;
	}
	*least *= USECS_PER_SEC;
	*greatest *= USECS_PER_SEC;
}

/* Moves a range of microseconds from local time to UTC, or back. */
static void
change_zone(int64 *low, int64 *high, bool to_utc)
{
	int64 least;
	int64 greatest;

	find_zone_offsets(*low, &least, &greatest);
	*low += to_utc ? -greatest : least;
	*high += to_utc ? -least : greatest;
}

/* The number of the day that a timestamp lies in. */
static int64
day_of(int64 microseconds)
{
	return microseconds / USECS_PER_DAY - (microseconds % USECS_PER_DAY < 0);
}

/* The range for a date or timestamp that is compared with a column of another such type. */
static SfKeyRange
range_of_datetime(const SfBlockTest *test, SfTypeClass class, Oid type, Datum value)
{
	int64 given = type == DATEOID
					  ? Max(-MAX_DAYS, Min(MAX_DAYS, DatumGetDateADT(value))) * USECS_PER_DAY
					  : Max(-MAX_MICROSECONDS, Min(MAX_MICROSECONDS, DatumGetTimestamp(value)));
	bool column_is_local = class != SF_CLASS_TIMESTAMPTZ || test->is_cast_to_date;
	int64 low = given;
	int64 high = given;

	if (column_is_local == (type == TIMESTAMPTZOID))
		change_zone(&low, &high, !column_is_local);
	if (test->is_cast_to_date)
	{
		high += USECS_PER_DAY - 1;
		if (class == SF_CLASS_TIMESTAMPTZ)
			change_zone(&low, &high, true);
	}

	/* A value that was held back stands for all beyond it. */
	low = given == -MAX_MICROSECONDS ? PG_INT64_MIN : class == SF_CLASS_DATE ? day_of(low) : low;
	high = given == MAX_MICROSECONDS ? PG_INT64_MAX : class == SF_CLASS_DATE ? day_of(high) : high;
	return (SfKeyRange){.low = {{sf_word_of_integer(low)}},
						.high = {{sf_word_of_integer(high)}},
						.has_hash = low == high,
						.hash = sf_index_hash_of_word(sf_word_of_integer(low))};
}

/*
 * The range of all strings that start with a prefix, or with what precedes a pattern's wildcards.
 */
static SfKeyRange
range_of_prefix(SfOperandForm form, Datum value)
{
	const char *prefix = TextDatumGetCString(value);
	size_t len = form == SF_OPERAND_PATTERN ? strcspn(prefix, "%_\\") : strlen(prefix);

	return (SfKeyRange){.low = sf_index_key_of_bytes(prefix, len, 0),
						.high = sf_index_key_of_bytes(prefix, len, (char) 0xff)};
}

static SfKeyRange
range_of_value(const SfBlockTest *test, SfTypeClass class, Oid type, Datum value)
{
	SfKeyedValue keyed;

	if (test->form == SF_OPERAND_PATTERN || test->form == SF_OPERAND_PREFIX)
		return range_of_prefix(test->form, value);
	if (test->is_cast_to_date || sf_type_of(type)->key_class != class)
		return range_of_datetime(test, class, type, value);
	keyed = sf_index_key_of_datum(type, value);
	return (SfKeyRange){keyed.key, keyed.key, keyed.is_exact, true, keyed.hash};
}

static int
compare_ranges(const void *a, const void *b, void *argument)
{
	return sf_compare_keys(&((const SfKeyRange *) a)->low, &((const SfKeyRange *) b)->low);
}

/* Gives a test its operand's values. nulls may be NULL. The class is the column's. */
void
sf_set_operand_values(SfBlockTest *test, SfTypeClass class, Oid type, const Datum *values,
					  const bool *nulls, int count)
{
	SfKeyRange *ranges = palloc_extended((Size) count * sizeof(SfKeyRange), MCXT_ALLOC_HUGE);
	int nranges = 0;

	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (nulls == NULL || !nulls[i])
			ranges[nranges++] = range_of_value(test, class, type, values[i]);
	}
	qsort_interruptible(ranges, nranges, sizeof(SfKeyRange), compare_ranges, NULL);

	/* The ranges are searched by their ends, so those must rise too. */
	for (int i = 1; i < nranges; i++)
		if (sf_compare_keys(&ranges[i].high, &ranges[i - 1].high) < 0)
			ranges[i].high = ranges[i - 1].high;

	test->ranges = ranges;
	test->nranges = nranges;
	test->has_extremes = !sf_class_is_bytes(class);
	test->is_known = true;
}

/* Gives a test the value of its operand's expression. */
void
sf_set_operand(SfBlockTest *test, SfTypeClass class, Datum value, bool is_null)
{
	Oid type = exprType((Node *) test->operand);
	Datum *values = &value;
	bool *nulls = &is_null;
	int count = 1;

	if (test->form == SF_OPERAND_ARRAY && !is_null)
	{
		int16 len;
		bool by_value;
		char alignment;

		type = get_element_type(type);
		get_typlenbyvalalign(type, &len, &by_value, &alignment);
		deconstruct_array(DatumGetArrayTypeP(value), type, len, by_value, alignment, &values,
						  &nulls, &count);
	}
	sf_set_operand_values(test, class, type, values, nulls, count);
}
