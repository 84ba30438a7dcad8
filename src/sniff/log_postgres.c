/*
 * log_postgres.c
 *		Recognising PostgreSQL's own logs, whose columns have the names that its manual gives them.
 */
#include "postgres.h"

#include "sniff/log.h"
#include "sniff/log_postgres.h"
#include "sniff/names.h"

typedef struct KnownColumn
{
	const char *name;
	const char *type;
} KnownColumn;

/*
 * Versions have only ever added fields at the end: there are 23 up to 12, 24 in 13, and 26 since.
 */
static const KnownColumn csvlog_columns[] = {{"log_time", "timestamptz"},
											 {"user_name", "text"},
											 {"database_name", "text"},
											 {"process_id", "integer"},
											 {"connection_from", "text"},
											 {"session_id", "text"},
											 {"session_line_num", "bigint"},
											 {"command_tag", "text"},
											 {"session_start_time", "timestamptz"},
											 {"virtual_transaction_id", "text"},
											 {"transaction_id", "bigint"},
											 {"error_severity", "text"},
											 {"sql_state_code", "text"},
											 {"message", "text"},
											 {"detail", "text"},
											 {"hint", "text"},
											 {"internal_query", "text"},
											 {"internal_query_pos", "integer"},
											 {"context", "text"},
											 {"query", "text"},
											 {"query_pos", "integer"},
											 {"location", "text"},
											 {"application_name", "text"},
											 {"backend_type", "text"},
											 {"leader_pid", "integer"},
											 {"query_id", "bigint"}};

#define LOG_TIME_PATTERN "9999-99-99 99:99:99.999 "

#define FEWEST_CSVLOG_FIELDS 23
#define SESSION_ID_FIELD 5
#define SQL_STATE_FIELD 12
#define SQL_STATE_LEN 5

/* The server leaves out a key that has no value, so any of these may turn up later in a log. */
static const KnownColumn jsonlog_columns[] = {{"timestamp", "timestamptz"},
											  {"user", "text"},
											  {"dbname", "text"},
											  {"pid", "integer"},
											  {"remote_host", "text"},
											  {"remote_port", "integer"},
											  {"session_id", "text"},
											  {"line_num", "bigint"},
											  {"ps", "text"},
											  {"session_start", "timestamptz"},
											  {"vxid", "text"},
											  {"txid", "bigint"},
											  {"error_severity", "text"},
											  {"state_code", "text"},
											  {"message", "text"},
											  {"detail", "text"},
											  {"hint", "text"},
											  {"internal_query", "text"},
											  {"internal_position", "integer"},
											  {"context", "text"},
											  {"statement", "text"},
											  {"cursor_position", "integer"},
											  {"func_name", "text"},
											  {"file_name", "text"},
											  {"file_line_num", "integer"},
											  {"application_name", "text"},
											  {"backend_type", "text"},
											  {"leader_pid", "integer"},
											  {"query_id", "bigint"}};

/* Does a text start like a pattern, in which 9 is any digit? */
static bool
starts_like(const char *text, const char *pattern)
{
	for (; *pattern != '\0'; text++, pattern++)
		if (*pattern == '9' ? !isdigit((unsigned char) *text) : *text != *pattern)
			return false;
	return true;
}

/* Adds so many of a log's columns. Times whose zone is not known stay as they are written. */
static void
add_columns(SfGuess *guess, const KnownColumn *known, int count)
{
	bool has_zone;

	for (int i = 0; i < count; i++)
		sf_guess_typed_column(guess, known[i].name, "text");
	has_zone = sf_guess_log_zone(guess);
	for (int i = 0; i < count; i++)
		if (has_zone || strcmp(known[i].type, "timestamptz") != 0)
			((SfGuessedColumn *) list_nth(guess->columns, i))->type = known[i].type;
}

/* A recogniser. Even if the caller has asked for csv, the file must look like the server's log. */
bool
sf_guess_csvlog(SfGuess *guess, const SfFileHead *head)
{
	const SfSampleRow *row;
	const char *id;
	List *rows;

	if (!starts_like(head->sample->text, LOG_TIME_PATTERN) || sf_is_given(guess, "header") ||
		sf_is_given(guess, "delimiter"))
		return false;
	rows = sf_sample_rows(head->sample, sf_options_parse(sf_with_option(NIL, "format", "csv")), 1);
	if (rows == NIL || sf_row_width(row = linitial(rows)) < FEWEST_CSVLOG_FIELDS ||
		sf_row_width(row) > (int) lengthof(csvlog_columns))
		return false;
	id = sf_row_field(row, SESSION_ID_FIELD)->text;
	if (id[strspn(id, "0123456789abcdef")] != '.' ||
		sf_row_field(row, SQL_STATE_FIELD)->width != SQL_STATE_LEN)
		return false;

	sf_guess_option(guess, "format", "csv");
	add_columns(guess, csvlog_columns, sf_row_width(row));
	for (int i = 0; i < sf_row_width(row); i++)
		((SfGuessedColumn *) list_nth(guess->columns, i))->label = NULL;
	return true;
}

/* If these are the keys of the server's jsonlog, adds its columns and returns their names. */
List *
sf_guess_jsonlog_columns(SfGuess *guess, List *keys)
{
	List *names = NIL;

	if (!sf_is_taken("timestamp", keys) || !sf_is_taken("pid", keys) ||
		!sf_is_taken("error_severity", keys) || !sf_is_taken("backend_type", keys))
		return NIL;
	add_columns(guess, jsonlog_columns, lengthof(jsonlog_columns));
	for (size_t i = 0; i < lengthof(jsonlog_columns); i++)
		names = lappend(names, (char *) jsonlog_columns[i].name);
	return names;
}
