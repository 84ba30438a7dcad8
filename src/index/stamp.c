/*
 * stamp.c
 *		The one rule for whether something that was worked out from a file still counts.
 */
#include "postgres.h"

#include <xxhash.h>

#include "foreign/foreign.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "pgtime.h"
#include "utils/guc.h"
#include "utils/rel.h"

#include "column/types.h"
#include "common/option_values.h"
#include "index/stamp.h"

/*
 * Raise this when the layout of an entry changes, or when the same bytes give other records or
 * values. A default that changes does that, since only the options that a table sets are hashed.
 */
#define INDEX_VERSION 2

/* A zone's rules are compared between these moments, the years 1800 and 2100. */
#define FIRST_ZONE_TIME INT64CONST(-5364662400)
#define LAST_ZONE_TIME INT64CONST(4102444800)

/* How old a file's times must be. A file system that keeps no fractions may count in twos. */
#define SETTLING_NS (SF_NS_PER_SECOND / 4)
#define COARSE_SETTLING_NS (2 * SF_NS_PER_SECOND + SETTLING_NS)

static void
add_number(StringInfo description, int64 number)
{
	appendBinaryStringInfo(description, (const char *) &number, sizeof(number));
}

static void
add_string(StringInfo description, const char *string)
{
	appendBinaryStringInfo(description, string, (int) strlen(string) + 1);
}

/* Adds a list of DefElem. All options but cache count, so that no new one can be forgotten. */
static void
add_options(StringInfo description, List *options)
{
	ListCell *cell;

	add_number(description, list_length(options) - sf_option_is_given(options, "cache"));
	foreach (cell, options)
	{
		if (strcmp(lfirst_node(DefElem, cell)->defname, "cache") == 0)
			continue;
		add_string(description, lfirst_node(DefElem, cell)->defname);
		add_string(description, strVal(lfirst_node(DefElem, cell)->arg));
	}
}

/*
 * Adds the rules of a time zone rather than its name, since an update of the time zone database
 * may change them. A backend never reloads a zone, so the latest hash is remembered.
 */
static void
add_zone(StringInfo description, const pg_tz *zone)
{
	static const pg_tz *hashed_zone;
	static uint64 hash;

	if (zone != hashed_zone)
	{
		StringInfo rules = makeStringInfo();
		int found = 1;

		for (pg_time_t time = FIRST_ZONE_TIME, next = 0; found == 1 && time < LAST_ZONE_TIME;
			 time = next)
		{
			const struct pg_tm *local = pg_localtime(&time, zone);
			long offsets[2];
			int is_dst[2];

			add_number(rules, time);
			add_number(rules, local->tm_gmtoff);
			add_string(rules, local->tm_zone);
			found = pg_next_dst_boundary(&time, &offsets[0], &is_dst[0], &next, &offsets[1],
										 &is_dst[1], zone);
		}
		hash = XXH3_64bits(rules->data, rules->len);
		hashed_zone = zone;
	}
	add_number(description, (int64) hash);
}

/*
 * Adds the settings that a date or time column depends on. Where the type has no zone, the zone
 * still decides which abbreviations are valid, and so which rows on_error 'ignore' keeps.
 */
static void
add_time_settings(StringInfo description, const SfOptions *options, int column, SfTypeClass class)
{
	const char *zone_name = options->columns[column].value.timezone;
	const pg_tz *own_zone = zone_name != NULL ? pg_tzset(zone_name) : NULL;

	add_number(description, DateOrder);
	add_string(description, GetConfigOption("timezone_abbreviations", false, false));
	if (class == SF_CLASS_TIMESTAMPTZ)
		add_zone(description, own_zone != NULL ? own_zone : session_timezone);
	else if (class != SF_CLASS_DATE && options->on_error == SF_ON_ERROR_IGNORE)
		add_zone(description, session_timezone);
}

/* Adds what a column's values depend on. */
static void
add_column(StringInfo description, Relation relation, const SfOptions *options, int column)
{
	Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(relation), column);
	SfTypeClass class = sf_type_of(attribute->atttypid)->key_class;

	add_number(description, options->columns[column].source);
	if (options->columns[column].source == SF_SOURCE_NOTHING)
		return;
	add_string(description, NameStr(attribute->attname));
	add_number(description, attribute->atttypid);
	add_number(description, attribute->atttypmod);
	add_number(description, options->columns[column].has_default);
	add_options(description,
				GetForeignColumnOptions(RelationGetRelid(relation), attribute->attnum));
	if (class >= SF_CLASS_DATE && class <= SF_CLASS_TIMESTAMPTZ)
		add_time_settings(description, options, column, class);
}

static pg_uuid_t
hash_128(const char *bytes, size_t len)
{
	XXH128_hash_t hash = XXH3_128bits(bytes, len);
	pg_uuid_t result;

	memcpy(result.data, &hash, UUID_LEN);
	return result;
}

/* Returns a hash of all that decides, beside a file's bytes, what its entry holds. */
pg_uuid_t
sf_hash_definition(Relation relation, const SfOptions *options, const Bitmapset *lookup_columns)
{
	StringInfo description = makeStringInfo();

	add_number(description, INDEX_VERSION);
	add_string(description, PG_MAJORVERSION);
	add_number(description, options->encoding);
	add_options(description, GetForeignTable(RelationGetRelid(relation))->options);
	for (int i = 0; i < options->ncolumns; i++)
	{
		add_column(description, relation, options, i);
		add_number(description, bms_is_member(i, lookup_columns));
	}
	return hash_128(description->data, description->len);
}

/* Returns the name under which something is kept for a file. */
pg_uuid_t
sf_hash_path(const SfRoot *root, const char *path)
{
	const char *full_path = sf_full_path(root, path);

	return hash_128(full_path, strlen(full_path));
}

/* Returns the time from which any further change to a file will show in its times. */
int64
sf_settled_at(const SfFile *file)
{
	if (file->is_object)
		return 0;
	return Max(file->mtime, file->ctime) +
		   (file->ctime % SF_NS_PER_SECOND == 0 ? COARSE_SETTLING_NS : SETTLING_NS);
}

/* Returns whether a stamp counts under a definition, for a file as it was listed or opened. */
bool
sf_stamp_counts(const SfStamp *stamp, pg_uuid_t definition, const SfFile *file)
{
	return memcmp(&stamp->definition, &definition, UUID_LEN) == 0 &&
		   sf_same_version(&stamp->version, &file->version);
}

/*
 * Does the same for what a listed file would give now. A query must also ask this before it takes
 * anything in place of a file's bytes: a listing may be stale, and the right to list is not that to
 * read.
 */
bool
sf_stamp_counts_for_reader(const SfStamp *stamp, pg_uuid_t definition, const SfRoot *root,
						   const SfFile *listed)
{
	return sf_stamp_counts(stamp, definition, listed) && sf_may_read_listed(root, listed);
}
