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
#include "sniff/log.h"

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

typedef struct Clues
{
	Clue clues[MAX_CLUES];
	int count;
} Clues;

/* Takes a session's start, by its id and as it is written. UTC or an offset needs no clue. */
static void
note_session(Clues *clues, pg_time_t instant, const char *start, const char *end)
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
	clue.instant = instant;
	clue.offset = local.seconds + (int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY -
				  clue.instant;

	for (int i = 0; i < clues->count; i++)
		if (strcmp(clues->clues[i].abbreviation, clue.abbreviation) == 0 &&
			clues->clues[i].offset == clue.offset)
			return;
	if (clues->count < MAX_CLUES && strcmp(clue.abbreviation, "UTC") != 0)
		clues->clues[clues->count++] = clue;
}

/* Returns a column's fields in the trial's batch, by its name. */
static const SfFields *
extract_named(SfTrial *trial, const char *start_of_name)
{
	int column = 0;

	while (strncmp(trial->reader->options->columns[column].name, start_of_name,
				   strlen(start_of_name)) != 0)
		column++;
	return sf_trial_extract(trial, column);
}

/* See SfBatchCallback. An entry of no session has only its own time, in the first column. */
static bool
note_entries(SfTrial *trial)
{
	const SfFields *fields = extract_named(trial, "session_id");
	uint32 instants[SF_MAX_BATCH_ROWS];
	int nrows = trial->reader->nrows;
	bool has_starts = false;

	for (int row = 0; row < nrows; row++)
		instants[row] = fields->state[row] == 0 && memchr(fields->text[row], '.', fields->len[row])
							? (uint32) strtoul(fields->text[row], NULL, 16)
							: 0;
	extract_named(trial, "session_start");
	for (int row = 0; row < nrows; row++)
		has_starts |= fields->state[row] == 0;
	if (!has_starts)
		sf_trial_extract(trial, 0);
	for (int row = 0; row < nrows; row++)
		if (fields->state[row] == 0)
			note_session(trial->state, instants[row], fields->text[row],
						 fields->text[row] + fields->len[row]);
	return true;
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

/*
 * Sets the option timezone, if the log needs it, given the server's columns as text.
 * Returns false if no one zone can have written the entries.
 */
bool
sf_guess_log_zone(SfGuess *guess)
{
	Clues all = {0};
	Clues real = {0};
	SfTrial *trial = sf_trial_create(sf_guessed_options(guess), note_entries, NULL, &all);
	const char *zone;

	trial->max_rows = guess->sample_rows;
	if (!sf_is_given(guess, "timezone"))
		sf_trial_read_files(trial, guess, guess->files);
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
