/*
 * zone_names.c
 *		The time zones that values name, such as UTC, CEST or Europe/Berlin.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "column/session_zone.h"
#include "column/zone_names.h"
#include "common/compat.h"
#include "core/parse_template.h"

/* The server knows about 600 names. Further ones go to the slow path, so the table never fills. */
#define MAX_NAMES 768

/* An empty table, which lives in a memory context. */
SfZoneNames *
sf_zone_names_create(MemoryContext context)
{
	SfZoneNames *names = MemoryContextAllocZero(context, sizeof(SfZoneNames));

	names->context = context;
	return names;
}

/* Has abbreviations looked up again, since settings can change between the fetches of a cursor. */
void
sf_zone_names_begin_batch(SfZoneNames *names, pg_tz *own_zone)
{
	names->batch++;
	names->own_zone = own_zone;
}

/* Looks up a lower-case abbreviation as an input function would while a zone is the session's. */
static void
look_up_abbreviation(char *abbreviation, pg_tz *default_zone, SfZoneName *name)
{
	SfSavedZone saved = sf_switch_zone(default_zone);

	PG_TRY();
	{
		int type = sf_decode_abbreviation(abbreviation, &name->offset, &name->zone);

		name->meaning = type == TZ || type == DTZ ? SF_MEANS_OFFSET
						: type == DYNTZ           ? SF_MEANS_VARYING_OFFSET
												  : SF_MEANS_NOTHING;
	}
	PG_FINALLY();
	{
		sf_restore_zone(saved);
	}
	PG_END_TRY();
}

/*
 * Finds the offset that a zone last had under an abbreviation. UTC and GMT are not its to define,
 * though a specification such as UTC+3 does so.
 */
bool
sf_find_own_offset(const char *text, uint32 len, pg_tz *zone, int32 *offset)
{
	const pg_time_t last = PG_INT64_MAX;
	char upper[TOKMAXLEN + 1] = {0};
	long east;
	int is_summer;

	if (zone == NULL || len > TOKMAXLEN || !sf_is_letter(text[0]))
		return false;
	for (uint32 i = 0; i < len; i++)
		upper[i] = (char) pg_ascii_toupper(text[i]);
	if (strcmp(upper, "UTC") == 0 || strcmp(upper, "GMT") == 0 ||
		!pg_interpret_timezone_abbrev(upper, &last, &east, &is_summer, zone))
		return false;
	*offset = (int32) east;
	return true;
}

/* Finds out what a name of up to SF_MAX_ZONE_NAME_LEN bytes means. */
static void
look_up(const char *text, uint32 len, pg_tz *default_zone, SfZoneName *name)
{
	char lower[SF_MAX_ZONE_NAME_LEN + 1] = {0};

	name->meaning = SF_MEANS_NOTHING;
	if (sf_measure_zone_name(text, text + len) != len)
		return;
	for (uint32 i = 0; i < len; i++)
		lower[i] = (char) pg_ascii_tolower(text[i]);
	if (strchr(lower, '/') == NULL)
	{
		if (len <= TOKMAXLEN)
			look_up_abbreviation(lower, default_zone, name);
		return;
	}
	name->zone = pg_tzset(lower);
	if (name->zone != NULL)
		name->meaning = SF_MEANS_ZONE;
}

/* The same for a column, whose own zone may be NULL. */
static void
look_up_in_column(const char *text, uint32 len, pg_tz *own_zone, SfZoneName *name)
{
	look_up(text, len, own_zone != NULL ? own_zone : session_timezone, name);
	if (name->meaning != SF_MEANS_VARYING_OFFSET &&
		sf_find_own_offset(text, len, own_zone, &name->offset))
		name->meaning = SF_MEANS_OFFSET;
}

/* The table's entry for a name, with its present meaning; NULL if the table is full. */
static SfZoneName *
find_name(SfZoneNames *names, const char *text, uint32 len)
{
	SfZoneKey key = sf_zone_key(text, len);
	uint32 slot = sf_zone_slot(&key);
	SfZoneName *name;

	while ((name = names->slots[slot]) != NULL && memcmp(&name->key, &key, sizeof(key)) != 0)
		slot = (slot + 1) % lengthof(names->slots);
	if (name == NULL)
	{
		if (names->count == MAX_NAMES)
			return NULL;
		name = names->slots[slot] = MemoryContextAllocZero(names->context, sizeof(SfZoneName));
		name->key = key;
		names->count++;
	}

	/* No setting changes what a full name means. */
	if (name->batch == 0 || (name->batch != names->batch && memchr(text, '/', len) == NULL))
		look_up_in_column(text, len, names->own_zone, name);
	if (name->meaning == SF_MEANS_ZONE && name->cache == NULL)
	{
		name->cache = MemoryContextAllocZero(names->context, sizeof(SfZoneCache));
		sf_zone_cache_use(name->cache, name->zone);
	}
	name->batch = names->batch;
	return name;
}

/* The offset that an abbreviation had in its zone at the time of a timestamp. */
static bool
find_varying_offset(const SfZoneName *name, const SfTimestamp *timestamp, int32 *offset)
{
	struct pg_tm local;
	fsec_t fraction;

	if (timestamp2tm(timestamp->seconds * USECS_PER_SEC, NULL, &local, &fraction, NULL, NULL) != 0)
		return false;

	/* An abbreviation is shorter than its key, which therefore ends in a NUL. */
	*offset = -DetermineTimeZoneAbbrevOffset(&local, (const char *) name->key.words, name->zone);
	return true;
}

/* The part of sf_named_zone_offset that is not worth inlining. */
bool
sf_look_up_zone_offset(SfZoneNames *names, const SfTimestamp *timestamp, int32 *offset)
{
	const SfZoneName *name = find_name(names, timestamp->zone_name, timestamp->zone_name_len);

	if (name == NULL || name->meaning == SF_MEANS_NOTHING)
		return false;
	if (name->meaning == SF_MEANS_VARYING_OFFSET)
		return find_varying_offset(name, timestamp, offset);
	*offset = name->offset;
	return name->meaning == SF_MEANS_OFFSET ||
		   sf_zone_offset(name->cache, timestamp->seconds, offset);
}

/* Does the server take a word after a time for a zone? It also takes others there, such as BC. */
bool
sf_is_zone_name(const char *text, uint32 len, pg_tz *default_zone)
{
	char string[SF_MAX_ZONE_NAME_LEN + 1] = {0};
	SfZoneName name;

	if (len > SF_MAX_ZONE_NAME_LEN)
		return false;
	look_up(text, len, default_zone, &name);
	memcpy(string, text, len);
	return name.meaning != SF_MEANS_NOTHING ||
		   (sf_measure_zone_name(text, text + len) == len && pg_tzset(string) != NULL);
}

/*
 * A value for the input function, with an offset in place of an abbreviation of the column's zone.
 * One that a sign or a digit follows begins a specification such as CST6CDT, which is left alone.
 */
char *
sf_resolve_abbreviation(char *value, pg_tz *own_zone)
{
	const char *end = value + strlen(value);

	for (const char *p = value; p < end; p++)
	{
		uint32 len = sf_measure_zone_name(p, end);
		SfZoneName name;

		if (len > 0 && sf_find_own_offset(p, len, own_zone, &name.offset))
		{
			look_up_in_column(p, len, own_zone, &name);
			if (name.meaning != SF_MEANS_OFFSET || (p[len] != '\0' && p[len] != ' '))
				break;
			return psprintf("%.*s %c%02d:%02d:%02d%s", (int) (p - value), value,
							name.offset < 0 ? '-' : '+', abs(name.offset) / SECS_PER_HOUR,
							abs(name.offset) / SECS_PER_MINUTE % MINS_PER_HOUR,
							abs(name.offset) % SECS_PER_MINUTE, p + len);
		}
		p += len;
	}
	return value;
}
