/*
 * log_postgres.c
 *		Recognising PostgreSQL's csvlog and jsonlog, and the time zone that they were written in.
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
#include "sniff/names.h"

/* Versions have only ever added fields at the end of csvlog, which had these up to 12. */
#define FEWEST_CSVLOG_FIELDS 23
#define MOST_CSVLOG_FIELDS 26
#define SESSION_ID_FIELD 5
#define SESSION_START_FIELD 8
#define SQL_STATE_FIELD 12

/* No zone has more meanings of abbreviations in the years that a log covers. */
#define MAX_CLUES 8

/* The manual's names. jsonlog leaves out a key that has no value, so any may turn up later. */
static const struct
{
	const char *csv_name;
	const char *json_name;
	const char *type;
} log_columns[] = {{"log_time", "timestamp", "timestamptz"},
				   {"user_name", "user", "text"},
				   {"database_name", "dbname", "text"},
				   {"process_id", "pid", "integer"},
				   {"connection_from", "remote_host", "text"},
				   {NULL, "remote_port", "integer"},
				   {"session_id", "session_id", "text"},
				   {"session_line_num", "line_num", "bigint"},
				   {"command_tag", "ps", "text"},
				   {"session_start_time", "session_start", "timestamptz"},
				   {"virtual_transaction_id", "vxid", "text"},
				   {"transaction_id", "txid", "bigint"},
				   {"error_severity", "error_severity", "text"},
				   {"sql_state_code", "state_code", "text"},
				   {"message", "message", "text"},
				   {"detail", "detail", "text"},
				   {"hint", "hint", "text"},
				   {"internal_query", "internal_query", "text"},
				   {"internal_query_pos", "internal_position", "integer"},
				   {"context", "context", "text"},
				   {"query", "statement", "text"},
				   {"query_pos", "cursor_position", "integer"},
				   {"location", "func_name", "text"},
				   {NULL, "file_name", "text"},
				   {NULL, "file_line_num", "integer"},
				   {"application_name", "application_name", "text"},
				   {"backend_type", "backend_type", "text"},
				   {"leader_pid", "leader_pid", "integer"},
				   {"query_id", "query_id", "bigint"}};

/* What an abbreviation meant at some instant. */
typedef struct Clue
{
	char abbreviation[TOKMAXLEN + 1];
	pg_time_t instant;
	int64 offset; /* in seconds east */
} Clue;

/* Adds the clue of a session's start, by its id and as it is written. UTC or an offset has none. */
static List *
add_clue(List *clues, pg_time_t instant, const char *start, uint32 len)
{
	Clue clue = {.instant = instant};
	SfTimestamp local;
	ListCell *cell;

	if (!sf_parse_zoned_timestamp(start, len, &local) || local.zone != SF_ZONE_NAME ||
		local.zone_name_len > TOKMAXLEN || list_length(clues) == MAX_CLUES)
		return clues;
	memcpy(clue.abbreviation, local.zone_name, local.zone_name_len);
	clue.offset =
		local.seconds + (int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY - instant;
	foreach (cell, clues)
		if (strcmp(((Clue *) lfirst(cell))->abbreviation, clue.abbreviation) == 0 &&
			((Clue *) lfirst(cell))->offset == clue.offset)
			return clues;
	if (strcmp(clue.abbreviation, "UTC") == 0)
		return clues;
	return lappend(clues, memcpy(palloc(sizeof(Clue)), &clue, sizeof(Clue)));
}

/* See SfBatchCallback. An entry of no session has only its own time, in the first column. */
static bool
collect_clues(SfTrial *trial)
{
	int shift = trial->reader->options->format == SF_FORMAT_JSON; /* for remote_port */
	const SfFields *fields = sf_trial_extract(trial, SESSION_ID_FIELD + shift);
	uint32 instants[SF_MAX_BATCH_ROWS] = {0};
	bool has_ids = false;

	for (int row = 0; row < trial->reader->nrows; row++)
		if (fields->state[row] == 0 && memchr(fields->text[row], '.', fields->len[row]) != NULL)
			has_ids |= (instants[row] = (uint32) strtoul(fields->text[row], NULL, 16)) > 0;
	sf_trial_extract(trial, has_ids ? SESSION_START_FIELD + shift : 0);
	for (int row = 0; row < trial->reader->nrows; row++)
		if (fields->state[row] == 0)
			trial->state =
				add_clue(trial->state, instants[row], fields->text[row], fields->len[row]);
	return true;
}

/* Would a zone have written the times that some clues come from? */
static bool
agrees(const pg_tz *zone, List *clues)
{
	for (int i = 0; i < list_length(clues); i++)
	{
		const Clue *clue = list_nth(clues, i);
		const struct pg_tm *local = pg_localtime(&clue->instant, zone);

		if (local == NULL || local->tm_gmtoff != clue->offset ||
			strcmp(local->tm_zone, clue->abbreviation) != 0)
			return false;
	}
	return true;
}

/* The name of such a zone: this server's, or else the first by the alphabet; or NULL. */
static const char *
find_zone(List *clues)
{
	char *first = NULL;
	pg_tzenum *zones;

	if (agrees(log_timezone, clues))
		return pg_get_timezone_name(log_timezone);
	zones = pg_tzenumerate_start();
	for (pg_tz *zone; (zone = pg_tzenumerate_next(zones)) != NULL;)
		if ((first == NULL || strcmp(pg_get_timezone_name(zone), first) < 0) && agrees(zone, clues))
			first = pstrdup(pg_get_timezone_name(zone));
	pg_tzenumerate_end(zones);
	return first;
}

/* Sets the option timezone if the log needs it. Returns false if no one zone has written it. */
static bool
guess_zone(SfGuess *guess)
{
	SfTrial *trial = sf_trial_create(sf_guessed_options(guess), collect_clues, NULL, NIL);
	List *real = NIL;
	const Clue *first;
	const char *zone = NULL;

	trial->max_rows = guess->sample_rows;
	if (!sf_is_given(guess, "timezone"))
		sf_trial_read_files(trial, guess, guess->files);
	if (trial->state == NIL)
		return true;

	/* A clue that no zone agrees with is from an entry that was edited, or has no id. */
	for (int i = 0; i < list_length(trial->state); i++)
		if (find_zone(list_make1(list_nth(trial->state, i))) != NULL)
			real = lappend(real, list_nth(trial->state, i));
	first = linitial(trial->state);
	if (real != NIL || pg_interpret_timezone_abbrev(first->abbreviation, &first->instant,
													&(long){0}, &(int){0}, log_timezone))
		zone = find_zone(real);
	if (zone == NULL)
		sf_add_notice(
			guess, "the log's times are text, because they tell of no one time zone",
			"If they have one, set timezone to the log_timezone that they were written under.");
	else if (sf_guess_option(guess, "timezone", zone) &&
			 (real == NIL || !agrees(log_timezone, real)))
		sf_add_notice(
			guess, psprintf("%s is read as in the time zone %s", first->abbreviation, zone),
			"To change that, set timezone to the log_timezone that the log was written under.");
	return zone != NULL;
}

/* Adds at most so many columns, and returns their names. Times of an unknown zone stay text. */
static List *
add_columns(SfGuess *guess, bool is_json, int most)
{
	List *names = NIL;
	bool has_zone;

	for (size_t i = 0; i < lengthof(log_columns) && list_length(names) < most; i++)
	{
		const char *name = is_json ? log_columns[i].json_name : log_columns[i].csv_name;

		if (name != NULL)
			names = lappend(names, sf_guess_typed_column(guess, name, log_columns[i].type)->label);
	}
	has_zone = guess_zone(guess);
	for (int i = 0; i < list_length(names); i++)
	{
		SfGuessedColumn *column = list_nth(guess->columns, i);

		column->label = is_json ? column->label : NULL;
		if (!has_zone && strcmp(column->type, "timestamptz") == 0)
			column->type = "text";
	}
	return names;
}

/* A recogniser. Even if the caller has asked for csv, the file must look like the server's log. */
bool
sf_guess_csvlog(SfGuess *guess, const SfFileHead *head)
{
	const SfSampleRow *row;
	const char *id;
	List *rows;

	if (!sf_starts_like(head->sample->text, "9999-99-99 99:99:99.999 ") ||
		sf_is_given(guess, "header") || sf_is_given(guess, "delimiter"))
		return false;
	rows = sf_sample_rows(head->sample, sf_options_parse(sf_with_option(NIL, "format", "csv")), 1);
	if (rows == NIL || sf_row_width(row = linitial(rows)) < FEWEST_CSVLOG_FIELDS ||
		sf_row_width(row) > MOST_CSVLOG_FIELDS)
		return false;
	id = sf_row_field(row, SESSION_ID_FIELD)->text;
	if (id[strspn(id, "0123456789abcdef")] != '.' ||
		sf_row_field(row, SQL_STATE_FIELD)->width != strlen("00000"))
		return false;
	sf_guess_option(guess, "format", "csv");
	return add_columns(guess, false, sf_row_width(row)) != NIL;
}

/* If these are the keys of the server's jsonlog, adds its columns and returns their names. */
List *
sf_guess_jsonlog_columns(SfGuess *guess, List *keys)
{
	if (!sf_is_taken("timestamp", keys) || !sf_is_taken("pid", keys) ||
		!sf_is_taken("error_severity", keys) || !sf_is_taken("backend_type", keys))
		return NIL;
	return add_columns(guess, true, lengthof(log_columns));
}
