/*
 * kernel_time.c
 *		Casts, mixed comparisons and arithmetic of dates, timestamps and intervals.
 */
#include "postgres.h"

#include "common/int.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "common/compat.h"
#include "expr/clock.h"

/* An interval within these bounds cannot make a plain time overflow, and is not infinite. */
#define MAX_MONTHS (12 * 10000)
#define MAX_DAYS (366 * 10000)

/* Casts a value. One that keeps its type is left alone, even if it is infinite. */
SF_INLINE bool
convert(SfClock *clock, Oid from, Oid to, int64 value, int64 *result)
{
	int64 local;

	*result = value;
	return from == to ||
		   (sf_to_local(clock, from, value, &local) && sf_from_local(clock, to, local, result));
}

static void
cast_time(SfCall *call, SfSelection selection)
{
	SfClock *clock = sf_clock_of(call, session_timezone);
	const int64 *values = call->args[0]->values;
	int64 *result = call->result->values;
	Oid from = call->args[0]->type;
	Oid to = call->result->type;

	SF_ACCEPT_ROWS(call, selection, convert(clock, from, to, values[row], &result[row]));
}

/* AT TIME ZONE. Other names than these may be abbreviations, whose meaning depends on settings. */
static void
shift_zone(SfCall *call, SfSelection selection)
{
	char *name = TextDatumGetCString(call->args[0]->constant);
	char utc[] = "utc";
	pg_tz *zone = NULL;
	SfClock *clock;

	if (strchr(name, '/') != NULL ||
		(pg_strcasecmp(name, utc) == 0 && sf_abbreviation_is_utc(utc, session_timezone)))
		zone = pg_tzset(name);
	if (zone == NULL || !pg_tz_acceptable(zone))
	{
		sf_decline_all(call, selection);
		return;
	}
	clock = sf_clock_of(call, zone);
	SF_ACCEPT_ROWS(call, selection,
				   convert(clock, call->args[1]->type, call->result->type,
						   call->args[1]->values[row], &call->result->values[row]));
}

/* Compares dates with a timestamp that is the same for every row, by comparing days. */
static void
compare_with_day(SfCall *call, int64 timestamp, SfSelection selection)
{
	const int64 *days = call->args[0]->values;
	int64 *result = call->result->values;
	int64 day = sf_floor_divide(timestamp, USECS_PER_DAY);
	int64 last_before = day - (day * USECS_PER_DAY == timestamp);
	int variant = call->variant;

	SF_EACH_ROW(selection,
				result[row] = variant >> ((days[row] > day) + (days[row] > last_before)) & 1);
}

/* Compares two different types, as the server does: in the one that can hold both. */
static void
compare_times(SfCall *call, SfSelection selection)
{
	const SfVector *a = call->args[0];
	const SfVector *b = call->args[1];
	Oid type =
		a->type == TIMESTAMPTZOID || b->type == TIMESTAMPTZOID ? TIMESTAMPTZOID : TIMESTAMPOID;
	SfClock *clock;

	if (b->is_constant && b->type == type && type == TIMESTAMPOID && sf_is_plain_time(b->values[0]))
	{
		compare_with_day(call, b->values[0], selection);
		return;
	}
	clock = sf_clock_of(call, session_timezone);
	SF_EACH_ROW(selection, {
		int64 first;
		int64 second;

		if (convert(clock, a->type, type, a->values[row], &first) &&
			convert(clock, b->type, type, b->values[row], &second))
			call->result->values[row] =
				sf_order_is(call->variant, (first > second) - (first < second));
		else
			sf_decline(call, row);
	});
}

/* A date plus or minus a number of days, or minus another date. */
static void
date_arithmetic(SfCall *call, SfSelection selection)
{
	const int64 *a = call->args[0]->values;
	const int64 *b = call->args[1]->values;
	int64 *result = call->result->values;
	int64 sign = call->variant == SF_ADD ? 1 : -1;

	SF_EACH_ROW(selection, result[row] = a[row] + sign * b[row]);
	SF_ACCEPT_ROWS(call, selection,
				   sf_is_plain_day(a[row]) && sf_is_plain_day(b[row]) &&
					   sf_is_plain_day(result[row]));
}

/* Adds months to a local time. A day that the month lacks becomes its last. */
static bool
add_months(SfClock *clock, int months, int64 *local)
{
	int64 days = sf_floor_divide(*local, USECS_PER_DAY);
	const SfCivilDate *date = sf_civil_date(clock, days);
	int total = date->year * MONTHS_PER_YEAR + date->month - 1 + months;
	int year = total / MONTHS_PER_YEAR;
	int month = total % MONTHS_PER_YEAR;

	if (year < 1)
		return false;
	*local += (sf_days_of(year, month + 1, Min(date->day, day_tab[isleap(year)][month])) - days) *
			  USECS_PER_DAY;
	return true;
}

/* Adds an interval's months, days and time, each in turn. The first two count in local time. */
SF_INLINE bool
add_interval(SfClock *clock, Oid type, const Interval *interval, int sign, int64 *value)
{
	int64 local;

	if (interval->month > MAX_MONTHS || interval->month < -MAX_MONTHS || interval->day > MAX_DAYS ||
		interval->day < -MAX_DAYS || !sf_is_plain_time(interval->time) || !sf_is_plain_time(*value))
		return false;
	if (interval->month != 0 && !(sf_to_local(clock, type, *value, &local) &&
								  add_months(clock, sign * interval->month, &local) &&
								  sf_from_local(clock, type, local, value)))
		return false;
	if (interval->day != 0 &&
		!(sf_to_local(clock, type, *value, &local) &&
		  sf_from_local(clock, type, local + sign * interval->day * USECS_PER_DAY, value)))
		return false;
	*value += sign * interval->time;
	return sf_is_plain_time(*value);
}

static void
shift_by_interval(SfCall *call, SfSelection selection)
{
	SfClock *clock = sf_clock_of(call, session_timezone);
	int64 *result = call->result->values;
	Oid type = call->result->type;
	int sign = call->variant == SF_ADD ? 1 : -1;

	SF_ACCEPT_ROWS(
		call, selection,
		convert(clock, call->args[0]->type, type, call->args[0]->values[row], &result[row]) &&
			add_interval(clock, type, DatumGetIntervalP(call->args[1]->datums[row]), sign,
						 &result[row]));
}

/* The difference of two timestamps, in which every 24 hours count as a day. */
static void
subtract_timestamps(SfCall *call, SfSelection selection)
{
	const int64 *a = call->args[0]->values;
	const int64 *b = call->args[1]->values;
	Interval *next = palloc(selection.count * sizeof(Interval));

	SF_EACH_ROW(selection, {
		int64 time = (int64) ((uint64) a[row] - (uint64) b[row]);

		if (unlikely(!sf_is_plain_time(a[row]) || !sf_is_plain_time(b[row])))
			sf_decline(call, row);
		*next = (Interval){.time = time % USECS_PER_DAY, .day = (int32) (time / USECS_PER_DAY)};
		call->result->datums[row] = IntervalPGetDatum(next++);
	});
}

/* The length by which the server orders intervals. An infinite one overflows. */
SF_INLINE bool
interval_length(Datum datum, int64 *length)
{
	const Interval *interval = DatumGetIntervalP(datum);

	return !pg_mul_s64_overflow((int64) interval->month * DAYS_PER_MONTH + interval->day,
								USECS_PER_DAY, length) &&
		   !pg_add_s64_overflow(*length, interval->time, length);
}

static void
compare_intervals(SfCall *call, SfSelection selection)
{
	SF_EACH_ROW(selection, {
		int64 a;
		int64 b;

		if (interval_length(call->args[0]->datums[row], &a) &&
			interval_length(call->args[1]->datums[row], &b))
			call->result->values[row] = sf_order_is(call->variant, (a > b) - (a < b));
		else
			sf_decline(call, row);
	});
}

/* date_bin, for a stride of days and time, which the server takes to be of fixed length. */
static void
bin_timestamps(SfCall *call, SfSelection selection)
{
	Datum interval = call->args[0]->constant;
	const int64 *values = call->args[1]->values;
	const int64 *origins = call->args[2]->values;
	int64 *result = call->result->values;
	int64 stride;

	if (DatumGetIntervalP(interval)->month != 0 || !interval_length(interval, &stride) ||
		stride <= 0 || !sf_is_plain_time(stride))
	{
		sf_decline_all(call, selection);
		return;
	}
	SF_EACH_ROW(selection, {
		if (sf_is_plain_time(values[row]) && sf_is_plain_time(origins[row]) &&
			values[row] >= origins[row])
			result[row] = values[row] - (values[row] - origins[row]) % stride;
		else
			sf_decline(call, row);
	});
}

const SfFunctionKernel sf_time_kernels[] = {
	{F_DATE_TIMESTAMP, cast_time, 0, 0},
	{F_DATE_TIMESTAMPTZ, cast_time, 0, 0},
	{F_TIME_TIMESTAMP, cast_time, 0, 0},
	{F_TIME_TIMESTAMPTZ, cast_time, 0, 0},
	{F_TIMESTAMP_DATE, cast_time, 0, 0},
	{F_TIMESTAMP_TIMESTAMPTZ, cast_time, 0, 0},
	{F_TIMESTAMPTZ_DATE, cast_time, 0, 0},
	{F_TIMESTAMPTZ_TIMESTAMP, cast_time, 0, 0},
	{F_TIMEZONE_TEXT_TIMESTAMP, shift_zone, 0, SF_CONSTANT_FIRST},
	{F_TIMEZONE_TEXT_TIMESTAMPTZ, shift_zone, 0, SF_CONSTANT_FIRST},
	SF_COMPARISONS(F_DATE_, _TIMESTAMP, compare_times, SF_NEVER_FAILS),
	SF_COMPARISONS(F_DATE_, _TIMESTAMPTZ, compare_times, SF_NEVER_FAILS),
	SF_COMPARISONS(F_TIMESTAMP_, _DATE, compare_times, SF_NEVER_FAILS),
	SF_COMPARISONS(F_TIMESTAMP_, _TIMESTAMPTZ, compare_times, SF_NEVER_FAILS),
	SF_COMPARISONS(F_TIMESTAMPTZ_, _DATE, compare_times, SF_NEVER_FAILS),
	SF_COMPARISONS(F_TIMESTAMPTZ_, _TIMESTAMP, compare_times, SF_NEVER_FAILS),
	SF_COMPARISONS(F_INTERVAL_, , compare_intervals, SF_NEVER_FAILS),
	{F_DATE_PLI, date_arithmetic, SF_ADD, 0},
	{F_DATE_MII, date_arithmetic, SF_SUBTRACT, 0},
	{F_DATE_MI, date_arithmetic, SF_SUBTRACT, 0},
	{F_DATE_PL_INTERVAL, shift_by_interval, SF_ADD, 0},
	{F_DATE_MI_INTERVAL, shift_by_interval, SF_SUBTRACT, 0},
	{F_TIMESTAMP_PL_INTERVAL, shift_by_interval, SF_ADD, 0},
	{F_TIMESTAMP_MI_INTERVAL, shift_by_interval, SF_SUBTRACT, 0},
	{F_TIMESTAMPTZ_PL_INTERVAL, shift_by_interval, SF_ADD, 0},
	{F_TIMESTAMPTZ_MI_INTERVAL, shift_by_interval, SF_SUBTRACT, 0},
	{F_TIMESTAMP_MI, subtract_timestamps, 0, 0},
	{F_TIMESTAMPTZ_MI, subtract_timestamps, 0, 0},
	{F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP, bin_timestamps, 0, SF_CONSTANT_FIRST},
	{F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ, bin_timestamps, 0, SF_CONSTANT_FIRST},
	{0}};
