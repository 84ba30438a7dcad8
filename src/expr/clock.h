/*
 * clock.h
 *		Local time, which the kernels for dates and timestamps have in common.
 *
 * Those kernels bring a date, a timestamp or a timestamptz to local time, in microseconds from
 * 2000, work on that, and bring the result back. They take the years 1 to 9999, in which nothing
 * overflows, and leave the others and the infinities to the server.
 */
#ifndef SF_EXPR_CLOCK_H
#define SF_EXPR_CLOCK_H

#include "catalog/pg_type.h"
#include "utils/datetime.h"

#include "column/zone.h"
#include "expr/kernel.h"

/* The days from 2000 on which those years start and end, with a margin for any zone's offset. */
#define SF_FIRST_PLAIN_DAY (-730110)
#define SF_LAST_PLAIN_DAY 2921930

typedef struct SfCivilDate
{
	int64 days; /* from 2000 */
	int year;
	int month;
	int day;
} SfCivilDate;

/* The state of a call. */
typedef struct SfClock
{
	SfCivilDate latest; /* rows tend to come in the order of time, so it is often asked for again */
	SfZoneCache locals;
	SfInstantCache instants;
} SfClock;

/* Returns a call's clock, set to a time zone. */
static inline SfClock *
sf_clock_of(SfCall *call, pg_tz *zone)
{
	SfClock *clock = call->state;

	if (clock == NULL)
	{
		clock = sf_new_call_state(call, sizeof(SfClock));
		clock->latest = (SfCivilDate){0, 2000, 1, 1};
	}
	sf_zone_cache_use(&clock->locals, zone);
	sf_zone_cache_use(&clock->instants.cache, zone);
	return clock;
}

/* Divides by a positive number, and rounds towards the past. */
SF_INLINE int64
sf_floor_divide(int64 value, int64 unit)
{
	return (value - (value < 0 ? unit - 1 : 0)) / unit;
}

SF_INLINE bool
sf_is_plain_day(int64 days)
{
	return days >= SF_FIRST_PLAIN_DAY && days <= SF_LAST_PLAIN_DAY;
}

SF_INLINE bool
sf_is_plain_time(int64 microseconds)
{
	return microseconds >= SF_FIRST_PLAIN_DAY * USECS_PER_DAY &&
		   microseconds <= SF_LAST_PLAIN_DAY * USECS_PER_DAY;
}

/* Finds the local time of a value of one of the three types. */
SF_INLINE bool
sf_to_local(SfClock *clock, Oid type, int64 value, int64 *local)
{
	int32 offset = 0;

	if (type == DATEOID)
	{
		*local = (int64) ((uint64) value * USECS_PER_DAY);
		return sf_is_plain_day(value);
	}
	if (!sf_is_plain_time(value) ||
		(type == TIMESTAMPTZOID &&
		 !sf_zone_offset_at(&clock->instants, sf_floor_divide(value, USECS_PER_SEC), &offset)))
		return false;
	*local = value + offset * USECS_PER_SEC;
	return true;
}

/* Finds the value that one of the three types, or time, has at a local time. */
SF_INLINE bool
sf_from_local(SfClock *clock, Oid type, int64 local, int64 *value)
{
	int32 offset = 0;

	if (!sf_is_plain_time(local) ||
		(type == TIMESTAMPTZOID &&
		 !sf_zone_offset(&clock->locals, sf_floor_divide(local, USECS_PER_SEC), &offset)))
		return false;
	if (type == DATEOID)
		*value = sf_floor_divide(local, USECS_PER_DAY);
	else if (type == TIMEOID)
		*value = local - sf_floor_divide(local, USECS_PER_DAY) * USECS_PER_DAY;
	else
		*value = local - offset * USECS_PER_SEC;
	return true;
}

SF_INLINE const SfCivilDate *
sf_civil_date(SfClock *clock, int64 days)
{
	SfCivilDate *date = &clock->latest;

	if (date->days != days)
		j2date((int) days + POSTGRES_EPOCH_JDATE, &date->year, &date->month, &date->day);
	date->days = days;
	return date;
}

/* The days since the last Monday. The first of January 2000 was a Saturday. */
SF_INLINE int64
sf_days_since_monday(int64 days)
{
	return days + 5 - sf_floor_divide(days + 5, 7) * 7;
}

SF_INLINE int64
sf_days_of(int year, int month, int day)
{
	return date2j(year, month, day) - POSTGRES_EPOCH_JDATE;
}

#endif
