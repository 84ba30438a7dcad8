/*
 * zone_names.h
 *		The time zones that values name, such as UTC, CEST or Europe/Berlin.
 *
 * A column uses few names, so each is looked up as the server would and then kept in a hash table.
 *
 * Abbreviations are not unique: CST is used in Chicago, Havana and Shanghai. In a column with the
 * option timezone, those of that zone come before the server's list. From 18 on the server has that
 * rule itself, for the session's zone.
 */
#ifndef SF_COLUMN_ZONE_NAMES_H
#define SF_COLUMN_ZONE_NAMES_H

#include "column/zone.h"
#include "core/parse_datetime.h"

#define SF_ZONE_NAME_BITS 10

typedef enum SfZoneMeaning
{
	SF_MEANS_NOTHING, /* that the fast path knows */
	SF_MEANS_OFFSET,
	SF_MEANS_ZONE,
	SF_MEANS_VARYING_OFFSET /* an abbreviation whose offset has changed, such as MSK */
} SfZoneMeaning;

/* A name, padded with zeros so that it can be compared and hashed as words. */
typedef struct SfZoneKey
{
	uint64 words[SF_MAX_ZONE_NAME_LEN / 8];
} SfZoneKey;

typedef struct SfZoneName
{
	SfZoneKey key;
	uint64 batch; /* in which the meaning was looked up */
	SfZoneMeaning meaning;
	int32 offset;
	pg_tz *zone;
	SfZoneCache *cache; /* for SF_MEANS_ZONE */
} SfZoneName;

typedef struct SfZoneNames
{
	MemoryContext context;
	uint64 batch;
	pg_tz *own_zone; /* the column's, or NULL */
	int count;
	SfZoneName *slots[1 << SF_ZONE_NAME_BITS];
} SfZoneNames;

extern SfZoneNames *sf_zone_names_create(MemoryContext context);
extern void sf_zone_names_begin_batch(SfZoneNames *names, pg_tz *own_zone);
extern bool sf_look_up_zone_offset(SfZoneNames *names, const SfTimestamp *timestamp, int32 *offset);
extern bool sf_is_zone_name(const char *text, uint32 len, pg_tz *default_zone);
extern bool sf_find_own_offset(const char *text, uint32 len, pg_tz *zone, int32 *offset);
extern char *sf_resolve_abbreviation(char *value, pg_tz *own_zone);

/* The key of the name in a padded field. */
SF_INLINE SfZoneKey
sf_zone_key(const char *name, uint32 len)
{
	simde__m128i halves[2] = {
		simde_mm_andnot_si128(sf_tail_mask(16 - Min(len, 16)), sf_load_vector(name)),
		simde_mm_andnot_si128(sf_tail_mask(32 - Max(len, 16)), sf_load_vector(name + 16))};
	SfZoneKey key;

	memcpy(&key, halves, sizeof(key));
	return key;
}

/* The slot at which the search for a key starts. */
SF_INLINE uint32
sf_zone_slot(const SfZoneKey *key)
{
	return (uint32) ((key->words[0] + 3 * key->words[1] + 5 * key->words[2]) *
						 UINT64CONST(0x9E3779B97F4A7C15) >>
					 (64 - SF_ZONE_NAME_BITS));
}

/* The offset of a timestamp with SF_ZONE_NAME; false if it is left to the server. */
SF_INLINE bool
sf_named_zone_offset(SfZoneNames *names, const SfTimestamp *timestamp, int32 *offset)
{
	SfZoneKey key = sf_zone_key(timestamp->zone_name, timestamp->zone_name_len);
	const SfZoneName *name = names->slots[sf_zone_slot(&key)];
	SfTimestamp copy; /* lets *timestamp stay in registers */

	if (likely(name != NULL && name->batch == names->batch &&
			   memcmp(&name->key, &key, sizeof(key)) == 0))
	{
		*offset = name->offset;
		if (name->meaning == SF_MEANS_OFFSET)
			return true;
		if (name->meaning == SF_MEANS_ZONE)
			return sf_zone_offset(name->cache, timestamp->seconds, offset);
	}
	copy = *timestamp;
	return sf_look_up_zone_offset(names, &copy, offset);
}

#endif
