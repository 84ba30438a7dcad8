/*
 * convert_datetime.c
 *		The fast path for date, time, timestamp and timestamptz.
 */
#include "postgres.h"

#include "utils/date.h"
#include "utils/timestamp.h"

#include "column/internal.h"
#include "common/compat.h"
#include "core/parse_epoch.h"

/* What turns a timestamp as it was written into a value; it holds for one batch. */
typedef struct Clock
{
	const SfTemplate *date_template;
	SfZoneCache *zones; /* NULL for a timestamp without time zone */
	SfZoneNames *names; /* NULL in the loops whose values name no zone */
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
	SfParseJob job = {.kind = SF_PARSE_DATES, .values = (int64_t *) values};
	SfRow rest[SF_MAX_BATCH_ROWS];

	selection = sf_parse_vectorized(converter, job, fields, selection, rest);
	SF_RETURN_RETRIED(fields, selection, accept_date(text, len, false, &values[row]),
					  accept_date(text, len, true, &values[row]));
}

/* A date that has matched its template. Only the slow path checks the name of a zone. */
SF_INLINE bool
finish_date(const SfTimestamp *timestamp, Datum *value)
{
	*value = DateADTGetDatum(sf_timestamp_day(timestamp));
	return timestamp->zone != SF_ZONE_NAME;
}

/* A date that follows a template in any way; its time of day is dropped. */
SF_INLINE bool
accept_formatted_date(const SfTemplate *date_template, const char *text, uint32 len, Datum *value)
{
	SfTimestamp timestamp;

	return (sf_match_worded_layout(&date_template->worded_layout, text, len, &timestamp) ||
			sf_match_template(date_template, text, len, &timestamp)) &&
		   finish_date(&timestamp, value);
}

/* The loop for date under date_format. */
static bool
convert_formatted_dates(SfConverter *converter, const SfFields *fields, SfSelection selection,
						Datum *values)
{
	const SfTemplate *date_template = converter->date_template;
	SfTimestamp timestamp;

	SF_RETURN_RETRIED(fields, selection,
					  sf_match_layout(&date_template->layout, text, len, &timestamp) &&
						  finish_date(&timestamp, &values[row]),
					  accept_formatted_date(date_template, text, len, &values[row]));
}

/* The microseconds to which the type modifier rounds. */
static int64
rounding_unit(const SfConverter *converter)
{
	if (converter->typmod < 0 || converter->typmod >= MAX_TIMESTAMP_PRECISION)
		return 1;
	return (int64) sf_powers_of_ten[MAX_TIMESTAMP_PRECISION - converter->typmod];
}

/* Looks at the settings anew, since they can change between the fetches of a cursor. */
static Clock
set_clock(SfConverter *converter)
{
	pg_tz *zone = sf_default_zone(converter);
	char z[] = "z";
	Clock clock = {.date_template = converter->date_template,
				   .zones = converter->zone_cache,
				   .unit = rounding_unit(converter),
				   .z_is_utc = sf_abbreviation_is_utc(z, zone)};

	if (clock.zones != NULL)
		sf_zone_cache_use(clock.zones, zone);
	return clock;
}

/* The same for a loop whose values may name their zone. */
static Clock
set_clock_with_names(SfConverter *converter)
{
	Clock clock = set_clock(converter);

	if (converter->zone_names == NULL)
		converter->zone_names = sf_zone_names_create(converter->values.context);
	sf_zone_names_begin_batch(converter->zone_names, converter->zone);
	clock.names = converter->zone_names;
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

/* The same for a timestamp that may name its zone. Both types refuse a name that is unknown. */
SF_INLINE bool
finish_named_timestamp(Clock clock, SfTimestamp *timestamp, Datum *value)
{
	int32 offset;

	if (timestamp->zone == SF_ZONE_NAME)
	{
		if (clock.names == NULL || !sf_named_zone_offset(clock.names, timestamp, &offset))
			return false;
		timestamp->offset = offset;
	}
	return finish_timestamp(clock, timestamp, value);
}

/* An ISO timestamp. Looking for spaces costs little beside the rest. */
SF_INLINE bool
accept_timestamp(Clock clock, const char *text, uint32 len, Datum *value)
{
	SfTimestamp timestamp;

	sf_strip_spaces(&text, &len);
	return sf_parse_timestamp(text, len, &timestamp) && finish_timestamp(clock, &timestamp, value);
}

/* An ISO timestamp that is followed by a space and its zone. */
SF_INLINE bool
accept_zoned_timestamp(Clock clock, const char *text, uint32 len, Datum *value)
{
	SfTimestamp timestamp;

	sf_strip_spaces(&text, &len);
	return sf_parse_zoned_timestamp(text, len, &timestamp) &&
		   finish_named_timestamp(clock, &timestamp, value);
}

/* The loop for both timestamps, where most are like 2024-03-05 21:34:02 UTC. */
static bool
convert_zoned_timestamps(SfConverter *converter, const SfFields *fields, SfSelection selection,
						 Datum *values)
{
	Clock clock = set_clock_with_names(converter);

	SF_RETURN_RETRIED(fields, selection, accept_zoned_timestamp(clock, text, len, &values[row]),
					  accept_timestamp(clock, text, len, &values[row]));
}

/* Is the first selected value one for that loop? */
static bool
starts_zoned(const SfFields *fields, SfSelection selection)
{
	SfTimestamp timestamp;

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];

		if (fields->state[row] == 0)
			return sf_parse_zoned_timestamp(fields->text[row], fields->len[row], &timestamp);
	}
	return false;
}

/* The loop for both timestamps. */
static bool
convert_timestamps(SfConverter *converter, const SfFields *fields, SfSelection selection,
				   Datum *values)
{
	SfParseJob job = {.kind = SF_PARSE_TIMESTAMPS, .values = (int64_t *) values};
	SfRow rest[SF_MAX_BATCH_ROWS];
	SfRow others[SF_MAX_BATCH_ROWS];
	int nothers = 0;
	Clock clock;

	if (converter->type->id == SF_TYPE_TIMESTAMP)
		selection = sf_parse_vectorized(converter, job, fields, selection, rest);
	if (starts_zoned(fields, selection))
		return convert_zoned_timestamps(converter, fields, selection, values);
	clock = set_clock(converter);
	SF_EACH_VALUE(fields, selection, accept_timestamp(clock, text, len, &values[row]),
				  others[nothers++] = (SfRow) row);
	return nothers > 0 &&
		   convert_zoned_timestamps(converter, fields, (SfSelection){others, nothers}, values);
}

/* A timestamp that follows a template, by the general matcher. */
static pg_noinline bool
accept_formatted_timestamp(const Clock *clock, const char *text, uint32 len, Datum *value)
{
	SfTimestamp timestamp;

	return sf_match_template(clock->date_template, text, len, &timestamp) &&
		   finish_named_timestamp(*clock, &timestamp, value);
}

/* The loop for both timestamps under a template of numbers and literals. */
static bool
convert_formatted_timestamps(SfConverter *converter, const SfFields *fields, SfSelection selection,
							 Datum *values)
{
	const Clock general = set_clock(converter);
	Clock clock = general;
	SfTimestamp timestamp;

	SF_RETURN_RETRIED(fields, selection,
					  sf_match_layout(&clock.date_template->layout, text, len, &timestamp) &&
						  finish_timestamp(clock, &timestamp, &values[row]),
					  accept_formatted_timestamp(&general, text, len, &values[row]));
}

/* The loop for both timestamps under any other template. */
static bool
convert_worded_timestamps(SfConverter *converter, const SfFields *fields, SfSelection selection,
						  Datum *values)
{
	const Clock general = set_clock_with_names(converter);
	Clock clock = general;
	SfTimestamp timestamp;

	SF_RETURN_RETRIED(
		fields, selection,
		sf_match_worded_layout(&clock.date_template->worded_layout, text, len, &timestamp) &&
			finish_named_timestamp(clock, &timestamp, &values[row]),
		accept_formatted_timestamp(&general, text, len, &values[row]));
}

/* The loop for both timestamps as epochs. */
static bool
convert_epochs(SfConverter *converter, const SfFields *fields, SfSelection selection, Datum *values)
{
	const Clock general = set_clock(converter);
	Clock clock = general;
	uint32 scale = (uint32) clock.date_template->epoch_scale;
	SfTimestamp timestamp;

	SF_RETURN_RETRIED(fields, selection,
					  sf_parse_epoch(text, len, scale, &timestamp) &&
						  finish_timestamp(clock, &timestamp, &values[row]),
					  accept_formatted_timestamp(&general, text, len, &values[row]));
}

/* A time of day with no zone. */
SF_INLINE bool
accept_time(const char *text, uint32 len, int64 unit, Datum *value)
{
	SfTimestamp time = {0};

	sf_strip_spaces(&text, &len);
	if (!sf_parse_time(text, text + len, &time) || time.zone != SF_ZONE_NONE)
		return false;
	*value = TimeADTGetDatum(unit > 1 ? round_timestamp(time.seconds, time.microseconds, unit)
									  : time.seconds * USECS_PER_SEC + time.microseconds);
	return true;
}

/* The loop for time. */
static bool
convert_times(SfConverter *converter, const SfFields *fields, SfSelection selection, Datum *values)
{
	int64 unit = rounding_unit(converter);

	SF_RETURN_CONVERTED(fields, selection, accept_time(text, len, unit, &values[row]));
}

/* The loop for a date, time or timestamp. */
SfLoop
sf_datetime_loop(const SfConverter *converter)
{
	const SfTemplate *date_template = converter->date_template;

	if (converter->type->id == SF_TYPE_TIME)
		return convert_times;
	if (converter->type->id == SF_TYPE_DATE)
		return date_template != NULL ? convert_formatted_dates : convert_dates;
	if (date_template == NULL)
		return convert_timestamps;
	if (date_template->epoch_scale >= 0)
		return convert_epochs;
	return date_template->layout.len != UINT32_MAX ? convert_formatted_timestamps
												   : convert_worded_timestamps;
}
