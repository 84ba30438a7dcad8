/*
 * log_zone.c
 *		Finding the time zone in which PostgreSQL has written a log.
 *
 * The server ends each time with an abbreviation such as CST, which several zones use. But a
 * session's id begins with its start in seconds since 1970, and each entry also has that start as a
 * local time. The two give the offset, whichever server wrote the log.
 */
#include "postgres.h"

#include "pgtime.h"
#include "utils/datetime.h"

#include "core/parse_template.h"
#include "sniff/log_zone.h"

/* No zone has more meanings of abbreviations in the years that a log covers. */
#define MAX_CLUES 8

/* Where the seconds end in 2024-03-05 10:00:05 CST. */
#define SECONDS_END 19

/* What an abbreviation meant at some instant. */
typedef struct Clue
{
	char abbreviation[TOKMAXLEN + 1];
	pg_time_t instant;
	int64 offset; /* in seconds east */
} Clue;

struct SfZoneClues
{
	Clue clues[MAX_CLUES];
	int count;
};

/*
 * Takes a session's id, which may be NULL, and its start, from an entry that ends at end. A time in
 * UTC or with an offset needs no clue.
 */
void
sf_note_session(SfZoneClues *clues, const char *id, const char *start, const char *end)
{
	const char *space = end - start > SECONDS_END
							? memchr(start + SECONDS_END, ' ', end - start - SECONDS_END)
							: NULL;
	uint32 len = space != NULL ? sf_measure_zone_name(space + 1, end) : 0;
	SfTimestamp local;
	Clue clue = {0};

	if (len == 0 || len > TOKMAXLEN || !sf_parse_timestamp(start, space - start, &local))
		return;
	memcpy(clue.abbreviation, space + 1, len);
	clue.instant = id != NULL ? (pg_time_t) (uint32) strtoul(id, NULL, 16) : 0;
	clue.offset = local.seconds + (int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY -
				  clue.instant;

	for (int i = 0; i < clues->count; i++)
		if (strcmp(clues->clues[i].abbreviation, clue.abbreviation) == 0 &&
			clues->clues[i].offset == clue.offset)
			return;
	if (clues->count < MAX_CLUES && strcmp(clue.abbreviation, "UTC") != 0)
		clues->clues[clues->count++] = clue;
}

/* Would a zone have written the times that some clues come from? */
static bool
agrees(const pg_tz *zone, const Clue *clues, int count)
{
	for (int i = 0; i < count; i++)
	{
		const struct pg_tm *local = pg_localtime(&clues[i].instant, zone);

		if (local == NULL || local->tm_gmtoff != clues[i].offset ||
			strcmp(local->tm_zone, clues[i].abbreviation) != 0)
			return false;
	}
	return true;
}

/* The name of such a zone: this server's, or else the first by the alphabet; or NULL. */
static const char *
find_zone(const Clue *clues, int count)
{
	char *first = NULL;
	pg_tzenum *zones;

	if (agrees(log_timezone, clues, count))
		return pg_get_timezone_name(log_timezone);
	zones = pg_tzenumerate_start();
	for (pg_tz *zone; (zone = pg_tzenumerate_next(zones)) != NULL;)
	{
		const char *name = pg_get_timezone_name(zone);

		if ((first == NULL || strcmp(name, first) < 0) && agrees(zone, clues, count))
			first = pstrdup(name);
	}
	pg_tzenumerate_end(zones);
	return first;
}

/* Does this server's log use a clue's abbreviation, with whatever offset? */
static bool
is_used_here(const Clue *clue)
{
	long offset;
	int is_summer;

	return pg_interpret_timezone_abbrev(clue->abbreviation, &clue->instant, &offset, &is_summer,
										log_timezone);
}

/* Reads the log in a format, without the options that it lacks: a csvlog is read as lines. */
static void
visit_entries(SfGuess guess, const char *format, SfRecordVisitor visit, SfZoneClues *clues)
{
	List *options = guess.options;
	ListCell *cell;

	guess.options = NIL;
	foreach (cell, options)
		if (sf_options_allow_format(list_make1(lfirst(cell)), format))
			guess.options = lappend(guess.options, lfirst(cell));
	sf_visit_records(&guess, guess.files, format, visit, clues);
}

/*
 * Sets the option timezone, if the log needs it, given a visitor that calls sf_note_session.
 * Returns false if no one zone can have written the entries.
 */
bool
sf_guess_log_zone(SfGuess *guess, const char *format, SfRecordVisitor note_entry)
{
	SfZoneClues all = {0};
	SfZoneClues real = {0};
	const char *zone;

	if (!sf_is_given(guess, "timezone"))
		visit_entries(*guess, format, note_entry, &all);
	if (all.count == 0)
		return true;

	/* A clue that no zone agrees with comes from an entry that was edited, or has no id. */
	for (int i = 0; i < all.count; i++)
		if (find_zone(&all.clues[i], 1) != NULL)
			real.clues[real.count++] = all.clues[i];
	if (real.count > 0)
		zone = find_zone(real.clues, real.count);
	else
		zone = is_used_here(&all.clues[0]) ? pg_get_timezone_name(log_timezone) : NULL;

	if (zone == NULL)
		sf_add_notice(
			guess, "the log's times are text, because they tell of no one time zone",
			"If they have one, set timezone to the log_timezone that they were written under.");
	else if (sf_guess_option(guess, "timezone", zone) &&
			 (real.count == 0 || !agrees(log_timezone, real.clues, real.count)))
		sf_add_notice(
			guess, psprintf("%s is read as in the time zone %s", all.clues[0].abbreviation, zone),
			"To change that, set timezone to the log_timezone that the log was written under.");
	return zone != NULL;
}
