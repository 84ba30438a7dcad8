/*
 * kernel_calendar.c
 *		date_trunc, extract and date_part.
 */
#include "postgres.h"

#include "parser/scansup.h"
#include "utils/fmgroids.h"
#include "utils/timestamp.h"

#include "core/parse_epoch.h"
#include "expr/clock.h"

#define UNKNOWN_UNIT (-1)

/* Returns the DTK_ value of the unit that a call's first argument names, or UNKNOWN_UNIT. */
static int
unit_of(const SfCall *call)
{
	char *name;
	int unit;

	if (call->args[0]->len[0] >= NAMEDATALEN)
		return UNKNOWN_UNIT;
	name = downcase_truncate_identifier(call->args[0]->text[0], (int) call->args[0]->len[0], false);
	if (DecodeUnits(0, name, &unit) == UNITS)
		return unit;
	if (strcmp(name, "epoch") == 0)
		return DTK_EPOCH;
	if (DecodeSpecial(0, name, &unit) == UNITS &&
		(unit == DTK_DOW || unit == DTK_ISODOW || unit == DTK_DOY || unit == DTK_ISOYEAR))
		return unit;
	return UNKNOWN_UNIT;
}

/* Moves a day back to the first of its week, month, quarter or year. Fails for other units. */
SF_INLINE bool
truncate_day(SfClock *clock, int unit, int64 *days)
{
	const SfCivilDate *date;

	if (unit == DTK_WEEK)
		*days -= sf_days_since_monday(*days);
	if (unit == DTK_DAY || unit == DTK_WEEK)
		return true;
	date = sf_civil_date(clock, *days);
	if (unit == DTK_MONTH)
		*days -= date->day - 1;
	else
		*days = sf_days_of(date->year, unit == DTK_QUARTER ? (date->month - 1) / 3 * 3 + 1 : 1, 1);
	return unit == DTK_MONTH || unit == DTK_QUARTER || unit == DTK_YEAR;
}

/* Below a day the zone's offset is kept. From a day on, it is that of the new local time. */
SF_INLINE bool
truncate_value(SfClock *clock, Oid type, int unit, int64 value, int64 *result)
{
	int64 local;
	int64 days;

	if (!sf_to_local(clock, type, value, &local))
		return false;
	if (unit == DTK_HOUR)
		*result = value - local + sf_floor_divide(local, USECS_PER_HOUR) * USECS_PER_HOUR;
	else if (unit == DTK_MINUTE)
		*result = value - local + sf_floor_divide(local, USECS_PER_MINUTE) * USECS_PER_MINUTE;
	else if (unit == DTK_SECOND)
		*result = sf_floor_divide(value, USECS_PER_SEC) * USECS_PER_SEC;
	else
	{
		days = sf_floor_divide(local, USECS_PER_DAY);
		return truncate_day(clock, unit, &days) &&
			   sf_from_local(clock, type, days * USECS_PER_DAY, result);
	}
	return true;
}

static void
truncate_timestamps(SfCall *call, SfSelection selection)
{
	SfClock *clock = sf_clock_of(call, session_timezone);
	const int64 *values = call->args[1]->values;
	int64 *result = call->result->values;
	Oid type = call->result->type;
	int unit = unit_of(call);

	SF_ACCEPT_ROWS(call, selection, truncate_value(clock, type, unit, values[row], &result[row]));
}

/* Finds a field that depends only on the day. */
SF_INLINE bool
field_of_day(SfClock *clock, int unit, int64 days, int64 *field)
{
	const SfCivilDate *date;

	if (unit == DTK_DOW || unit == DTK_ISODOW)
	{
		*field = (sf_days_since_monday(days) + 1) % (unit == DTK_DOW ? 7 : 8);
		return true;
	}
	date = sf_civil_date(clock, days);
	if (unit == DTK_YEAR || unit == DTK_MONTH || unit == DTK_DAY)
		*field = unit == DTK_YEAR ? date->year : unit == DTK_MONTH ? date->month : date->day;
	else if (unit == DTK_QUARTER)
		*field = (date->month + 2) / 3;
	else if (unit == DTK_DOY)
		*field = days - sf_days_of(date->year, 1, 1) + 1;
	else if (unit == DTK_WEEK)
		*field = date2isoweek(date->year, date->month, date->day);
	else if (unit == DTK_ISOYEAR)
		*field = date2isoyear(date->year, date->month, date->day);
	else
		return false;
	return true;
}

/* Finds a field of a date or a timestamp. A timestamp's seconds and epoch are in microseconds. */
SF_INLINE bool
field_of_time(SfClock *clock, Oid type, int unit, int64 value, int64 *field)
{
	int64 local;
	int64 days;
	int64 time;

	if (!sf_to_local(clock, type, value, &local))
		return false;
	days = sf_floor_divide(local, USECS_PER_DAY);
	time = local - days * USECS_PER_DAY;
	if (unit == DTK_EPOCH)
		*field = type == DATEOID ? days * SECS_PER_DAY + SF_EPOCH_OF_2000
								 : value + SF_EPOCH_OF_2000 * USECS_PER_SEC;
	else if (type != DATEOID && unit == DTK_HOUR)
		*field = time / USECS_PER_HOUR;
	else if (type != DATEOID && unit == DTK_MINUTE)
		*field = time / USECS_PER_MINUTE % MINS_PER_HOUR;
	else if (type != DATEOID && unit == DTK_SECOND)
		*field = time % USECS_PER_MINUTE;
	else
		return field_of_day(clock, unit, days, field);
	return true;
}

/* Turns a field into date_part's float, with the same roundings as the server. */
SF_INLINE double
field_as_float(int unit, int64 field)
{
	int64 seconds = field / USECS_PER_SEC;

	if (unit == DTK_SECOND)
		return (double) seconds + (double) (field % USECS_PER_SEC) / 1e6;
	return unit == DTK_EPOCH ? (double) field / 1e6 : (double) field;
}

/* extract gives a numeric and date_part a float. The latter takes no date. */
static void
extract_from_time(SfCall *call, SfSelection selection)
{
	SfClock *clock = sf_clock_of(call, session_timezone);
	const int64 *values = call->args[1]->values;
	SfVector *result = call->result;
	Oid type = call->args[1]->type;
	int unit = unit_of(call);

	SF_ACCEPT_ROWS(call, selection,
				   field_of_time(clock, type, unit, values[row], &result->values[row]));
	if (result->kind == SF_KIND_NUMERIC)
		sf_set_result_scale(call,
							type != DATEOID && (unit == DTK_EPOCH || unit == DTK_SECOND) ? 6 : 0);
	else
		SF_EACH_ROW(selection, result->reals[row] = field_as_float(unit, result->values[row]));
}

/* Sets a row to the epoch or the days of an interval without months, which is a duration. */
SF_INLINE bool
field_of_duration(SfVector *result, size_t row, int unit, const Interval *interval)
{
	if ((unit != DTK_EPOCH && unit != DTK_DAY) || interval->month != 0 ||
		!sf_is_plain_time(interval->time) || !sf_is_plain_day(interval->day))
		return false;
	if (result->kind == SF_KIND_NUMERIC)
		result->values[row] =
			unit == DTK_DAY ? interval->day : interval->day * USECS_PER_DAY + interval->time;
	else if (unit == DTK_DAY)
		result->reals[row] = interval->day;
	else
		result->reals[row] = (double) interval->time / 1e6 + (double) SECS_PER_DAY * interval->day;
	return true;
}

static void
extract_from_interval(SfCall *call, SfSelection selection)
{
	const Datum *intervals = call->args[1]->datums;
	int unit = unit_of(call);

	if (call->result->kind == SF_KIND_NUMERIC)
		sf_set_result_scale(call, unit == DTK_EPOCH ? 6 : 0);
	SF_ACCEPT_ROWS(call, selection,
				   field_of_duration(call->result, row, unit, DatumGetIntervalP(intervals[row])));
}

const SfFunctionKernel sf_calendar_kernels[] = {
	{F_DATE_TRUNC_TEXT_TIMESTAMP, truncate_timestamps, 0, SF_CONSTANT_FIRST},
	{F_DATE_TRUNC_TEXT_TIMESTAMPTZ, truncate_timestamps, 0, SF_CONSTANT_FIRST},
	{F_EXTRACT_TEXT_DATE, extract_from_time, 0, SF_CONSTANT_FIRST},
	{F_EXTRACT_TEXT_TIMESTAMP, extract_from_time, 0, SF_CONSTANT_FIRST},
	{F_EXTRACT_TEXT_TIMESTAMPTZ, extract_from_time, 0, SF_CONSTANT_FIRST},
	{F_EXTRACT_TEXT_INTERVAL, extract_from_interval, 0, SF_CONSTANT_FIRST},
	{F_DATE_PART_TEXT_TIMESTAMP, extract_from_time, 0, SF_CONSTANT_FIRST},
	{F_DATE_PART_TEXT_TIMESTAMPTZ, extract_from_time, 0, SF_CONSTANT_FIRST},
	{F_DATE_PART_TEXT_INTERVAL, extract_from_interval, 0, SF_CONSTANT_FIRST},
	{0}};
