/*
 * zone.c
 *		A time zone's offset at a local time, remembered for spans of 24 days.
 *
 * The server goes by the first change of offset after the day before the local time. A skipped
 * time takes the old offset and a repeated one the new, so in both cases the new offset holds from
 * the moment of the change as the new clock shows it.
 */
#include "postgres.h"

#include "datatype/timestamp.h"

#include "column/zone.h"
#include "core/parse_epoch.h"

/* Later than any value, with room for arithmetic. */
#define NEVER (PG_INT64_MAX / 2)

typedef struct Change
{
	int64 moment; /* seconds from 2000 in UTC */
	long before;
	long after;
} Change;

/* Finds the zone's first change after a moment. */
static bool
find_change(pg_tz *zone, int64 moment, Change *change)
{
	pg_time_t from = moment + SF_EPOCH_OF_2000;
	pg_time_t boundary;
	int was_summer;
	int is_summer;
	int found = pg_next_dst_boundary(&from, &change->before, &was_summer, &boundary, &change->after,
									 &is_summer, zone);

	if (found < 0)
		return false;
	change->moment = found > 0 ? boundary - SF_EPOCH_OF_2000 : NEVER;
	if (found == 0)
		change->after = change->before;
	return true;
}

/* Forgets what it knew of another zone. The server never frees a zone, so pointers compare. */
void
sf_zone_cache_use(SfZoneCache *cache, pg_tz *zone)
{
	if (cache->zone != zone)
		memset(cache->spans, 0, sizeof(cache->spans));
	cache->zone = zone;
}

/* Fills in the span that ends at last, unless more than one change bears on it. */
static void
remember_span(pg_tz *zone, int64 last, SfZoneSpan *span)
{
	int64 first = last + 1 - (1 << SF_ZONE_SPAN_BITS);
	Change change;
	Change next;

	if (!find_change(zone, first - SECS_PER_DAY, &change))
		return;
	if (change.moment != NEVER &&
		(labs(change.after) >= SECS_PER_DAY || !find_change(zone, change.moment, &next) ||
		 labs(next.after) >= SECS_PER_DAY || next.moment <= last + SECS_PER_DAY))
		return;
	span->last = last;
	span->change = change.moment + change.after;
	span->offsets[0] = (int32) change.before;
	span->offsets[1] = (int32) change.after;
}

/* sf_zone_offset for a time whose span is not in the cache. */
bool
sf_zone_load_span(pg_tz *zone, int64 local, SfZoneSpan *span, int32 *offset)
{
	Change change;

	remember_span(zone, sf_zone_span_end(local), span);
	if (!find_change(zone, local - SECS_PER_DAY, &change))
		return false;
	*offset = (int32) (local >= change.moment + change.after ? change.after : change.before);
	return true;
}

/* sf_zone_offset_at for an instant whose span is not in the cache. */
bool
sf_zone_load_instant(pg_tz *zone, int64 instant, SfZoneSpan *span, int32 *offset)
{
	int64 last = sf_zone_span_end(instant);
	Change change;
	Change next;

	if (find_change(zone, last + 1 - (1 << SF_ZONE_SPAN_BITS), &change) &&
		(change.moment > last || (find_change(zone, change.moment, &next) && next.moment > last)))
		*span = (SfZoneSpan){last, change.moment, {(int32) change.before, (int32) change.after}};
	if (!find_change(zone, instant, &change))
		return false;
	*offset = (int32) change.before;
	return true;
}
