/*
 * zone.h
 *		A time zone's offset at a local time or at an instant, remembered for spans of 24 days.
 */
#ifndef SF_COLUMN_ZONE_H
#define SF_COLUMN_ZONE_H

#include "pgtime.h"

#include "core/fields.h"

/* A span has 2^21 seconds, and the cache holds 34 years of them, so values need not be sorted. */
#define SF_ZONE_SPAN_BITS 21
#define SF_ZONE_SPANS 512

/* Local times count seconds from 2000, and offsets seconds east. */
typedef struct SfZoneSpan
{
	int64 last;   /* its last local time; never 0, which marks an unused entry */
	int64 change; /* the local time from which the second offset holds */
	int32 offsets[2];
} SfZoneSpan;

typedef struct SfZoneCache
{
	pg_tz *zone;
	SfZoneSpan spans[SF_ZONE_SPANS];
} SfZoneCache;

/* The same for the other direction: its spans and their changes are in UTC. */
typedef struct SfInstantCache
{
	SfZoneCache cache;
} SfInstantCache;

extern void sf_zone_cache_use(SfZoneCache *cache, pg_tz *zone);
extern bool sf_zone_load_span(pg_tz *zone, int64 local, SfZoneSpan *span, int32 *offset);
extern bool sf_zone_load_instant(pg_tz *zone, int64 instant, SfZoneSpan *span, int32 *offset);

/* The last local time of the span that holds this one. */
SF_INLINE int64
sf_zone_span_end(int64 local)
{
	return local | ((1 << SF_ZONE_SPAN_BITS) - 1);
}

/* The offset that the server would assume for a local time; false if it cannot say. */
SF_INLINE bool
sf_zone_offset(SfZoneCache *cache, int64 local, int32 *offset)
{
	SfZoneSpan *span = &cache->spans[((uint64) local >> SF_ZONE_SPAN_BITS) % SF_ZONE_SPANS];

	if (unlikely(span->last != sf_zone_span_end(local)))
		return sf_zone_load_span(cache->zone, local, span, offset);
	*offset = span->offsets[local >= span->change];
	return true;
}

/* The zone's offset at an instant, in seconds from 2000 in UTC; false if it cannot say. */
SF_INLINE bool
sf_zone_offset_at(SfInstantCache *instants, int64 instant, int32 *offset)
{
	SfZoneCache *cache = &instants->cache;
	SfZoneSpan *span = &cache->spans[((uint64) instant >> SF_ZONE_SPAN_BITS) % SF_ZONE_SPANS];

	if (unlikely(span->last != sf_zone_span_end(instant)))
		return sf_zone_load_instant(cache->zone, instant, span, offset);
	*offset = span->offsets[instant >= span->change];
	return true;
}

#endif
