/*
 * convert_datetime.c
 *		The fast path for date, timestamp and timestamptz.
 */
#include "postgres.h"

#include "utils/date.h"
#include "utils/timestamp.h"

#include "column/internal.h"
#include "common/compat.h"

/* What turns a timestamp as it was written into a value; it holds for one batch. */
typedef struct Clock
{
	const SfTemplate *date_template;
	SfZoneCache *zones; /* NULL for a timestamp without time zone */
	int64 unit;         /* the microseconds to round to */
	bool z_is_utc;
} Clock;

/* An ISO date; if spaced, even one among spaces. */
SF_INLINE bool
accept_date(const char *text, uint32 len, bool spaced, Datum *value)
{
	int32 days;

	if (spaced)
		sf_strip_spaces(&text, &len);
	if (!sf_parse_date(text, len, &days))
		return false;
	*value = DateADTGetDatum(days);
	return true;
}

/* The loop for date. */
static bool
convert_dates(SfConverter *converter, const SfFields *fields, SfSelection selection, Datum *values)
{
	SF_RETURN_RETRIED(fields, selection, accept_date(text, len, false, &values[row]),
					  accept_date(text, len, true, &values[row]));
}

/* A date that follows a template; any time of day is dropped. */
SF_INLINE bool
accept_formatted_date(const SfTemplate *date_template, const char *text, uint32 len, Datum *value)
{
	SfTimestamp timestamp;

	if (!sf_match_template(date_template, text, len, &timestamp))
		return false;
	*value = DateADTGetDatum(sf_timestamp_day(&timestamp));
	return true;
}

/* The same for a value that has its template's layout. */
SF_INLINE bool
accept_laid_out_date(const SfLayout *layout, const char *text, uint32 len, Datum *value)
{
	SfTimestamp timestamp;

	if (!sf_match_layout(layout, text, len, &timestamp))
		return false;
	*value = DateADTGetDatum(sf_timestamp_day(&timestamp));
	return true;
}

/* The loop for date under date_format. */
static bool
convert_formatted_dates(SfConverter *converter, const SfFields *fields, SfSelection selection,
						Datum *values)
{
	const SfTemplate *date_template = converter->date_template;

	SF_RETURN_RETRIED(fields, selection,
					  accept_laid_out_date(&date_template->layout, text, len, &values[row]),
					  accept_formatted_date(date_template, text, len, &values[row]));
}

/* Looks at the settings anew, since they can change between the fetches of a cursor. */
static Clock
set_clock(SfConverter *converter)
{
	pg_tz *zone = converter->zone != NULL ? converter->zone : session_timezone;
	char z[] = "z";
	Clock clock = {.date_template = converter->date_template,
				   .zones = converter->zone_cache,
				   .unit = 1,
				   .z_is_utc = sf_abbreviation_is_utc(z, zone)};

	if (converter->typmod >= 0 && converter->typmod < MAX_TIMESTAMP_PRECISION)
		clock.unit = (int64) sf_powers_of_ten[MAX_TIMESTAMP_PRECISION - converter->typmod];
	if (clock.zones != NULL)
		sf_zone_cache_use(clock.zones, zone);
	return clock;
}

/* Rounds as a type modifier does: halves go away from the year 2000. */
SF_INLINE int64
round_timestamp(int64 seconds, int32 microseconds, int64 unit)
{
	uint32 raised = (uint32) (microseconds + unit / 2 - (seconds < 0));

	return seconds * USECS_PER_SEC + (raised - raised % (uint32) unit);
}

/* Applies the zone and the type modifier. A timestamp without time zone ignores an offset. */
SF_INLINE bool
finish_timestamp(Clock clock, const SfTimestamp *timestamp, Datum *value)
{
	int64 seconds = timestamp->seconds;
	int32 offset = timestamp->offset;

	if (timestamp->zone == SF_ZONE_Z && !clock.z_is_utc)
		return false;
	if (clock.zones != NULL)
	{
		if (timestamp->zone == SF_ZONE_NONE && !sf_zone_offset(clock.zones, seconds, &offset))
			return false;
		seconds -= offset;
	}
	*value = TimestampGetDatum(clock.unit > 1
								   ? round_timestamp(seconds, timestamp->microseconds, clock.unit)
								   : seconds * USECS_PER_SEC + timestamp->microseconds);
	return true;
}

/* An ISO timestamp. Looking for spaces costs little beside the rest. */
SF_INLINE bool
accept_timestamp(Clock clock, const char *text, uint32 len, Datum *value)
{
	SfTimestamp timestamp;

	sf_strip_spaces(&text, &len);
	return sf_parse_timestamp(text, len, &timestamp) && finish_timestamp(clock, &timestamp, value);
}

/* The loop for both timestamps. */
static bool
convert_timestamps(SfConverter *converter, const SfFields *fields, SfSelection selection,
				   Datum *values)
{
	Clock clock = set_clock(converter);

	SF_RETURN_CONVERTED(fields, selection, accept_timestamp(clock, text, len, &values[row]));
}

/* The loop for both timestamps under timestamp_format. */
static bool
convert_formatted_timestamps(SfConverter *converter, const SfFields *fields, SfSelection selection,
							 Datum *values)
{
	Clock clock = set_clock(converter);
	SfTimestamp timestamp;

	SF_RETURN_RETRIED(fields, selection,
					  sf_match_layout(&clock.date_template->layout, text, len, &timestamp) &&
						  finish_timestamp(clock, &timestamp, &values[row]),
					  sf_match_template(clock.date_template, text, len, &timestamp) &&
						  finish_timestamp(clock, &timestamp, &values[row]));
}

/* The loop for a date or timestamp. */
SfLoop
sf_datetime_loop(const SfConverter *converter)
{
	if (converter->kind == SF_TYPE_DATE)
		return converter->date_template != NULL ? convert_formatted_dates : convert_dates;
	return converter->date_template != NULL ? convert_formatted_timestamps : convert_timestamps;
}
