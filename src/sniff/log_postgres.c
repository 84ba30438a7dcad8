/*
 * log_postgres.c
 *		Recognising PostgreSQL's own logs, whose columns have the names that its manual gives them.
 */
#include "postgres.h"

#include "sniff/log_postgres.h"
#include "sniff/log_zone.h"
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
#define SESSION_START_FIELD 8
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

/* Finds the fields of the first csv record, and returns how many it has; 0 if too many to list. */
static int
find_fields(const char *text, const char *end, char eol, const char **starts, int max)
{
	bool quoted = false;
	int count = 1;

	starts[0] = text;
	for (const char *p = text; p < end && (quoted || *p != eol); p++)
	{
		quoted ^= *p == '"';
		if (quoted || *p != ',')
			continue;
		if (count == max)
			return 0;
		starts[count++] = p + 1;
	}
	return count;
}

/* An SfRecordVisitor for the lines of a csvlog, of which those that start an entry count. */
static void
note_csv_entry(void *argument, const SfTextLine *line)
{
	const char *end = line->text + line->len;
	const char *fields[lengthof(csvlog_columns)];

	if (line->len > strlen(LOG_TIME_PATTERN) && starts_like(line->text, LOG_TIME_PATTERN) &&
		find_fields(line->text, end, '\n', fields, lengthof(fields)) > SESSION_START_FIELD)
		sf_note_session(argument, fields[SESSION_ID_FIELD], fields[SESSION_START_FIELD], end);
}

/* What follows some text in a record, or NULL. */
static const char *
find_after(const SfTextLine *record, const char *text)
{
	const char *found = memmem(record->text, record->len, text, strlen(text));

	return found != NULL ? found + strlen(text) : NULL;
}

/* An SfRecordVisitor for a jsonlog. A key's quotes cannot stand in a string. */
static void
note_json_entry(void *argument, const SfTextLine *record)
{
	const char *start = find_after(record, "\"session_start\":\"");

	if (start == NULL)
		start = find_after(record, "\"timestamp\":\"");
	if (start != NULL)
		sf_note_session(argument, find_after(record, "\"session_id\":\""), start,
						record->text + record->len);
}

/* Adds a column. Times whose zone is not known stay as they are written. */
static SfGuessedColumn *
add_column(SfGuess *guess, const KnownColumn *known, bool has_zone)
{
	bool stays_text = !has_zone && strcmp(known->type, "timestamptz") == 0;

	return sf_guess_typed_column(guess, known->name, stays_text ? "text" : known->type);
}

/* A recogniser. Even if the caller has asked for csv, the file must look like the server's log. */
bool
sf_guess_csvlog(SfGuess *guess, const SfFileHead *head)
{
	const SfSample *sample = head->sample;
	const char *fields[lengthof(csvlog_columns)];
	int count;
	bool has_zone;

	if (!starts_like(sample->text, LOG_TIME_PATTERN) || sf_is_given(guess, "header") ||
		sf_is_given(guess, "delimiter"))
		return false;
	count = find_fields(sample->text, sample->text + sample->len, sample->eol, fields,
						lengthof(fields));
	if (count < FEWEST_CSVLOG_FIELDS ||
		fields[SESSION_ID_FIELD][strspn(fields[SESSION_ID_FIELD], "0123456789abcdef")] != '.' ||
		fields[SQL_STATE_FIELD + 1] - fields[SQL_STATE_FIELD] != SQL_STATE_LEN + 1)
		return false;

	sf_guess_option(guess, "format", "csv");
	has_zone = sf_guess_log_zone(guess, "fixed", note_csv_entry);
	for (int i = 0; i < count; i++)
		add_column(guess, &csvlog_columns[i], has_zone)->label = NULL;
	return true;
}

/* If these are the keys of the server's jsonlog, adds its columns and returns their names. */
List *
sf_guess_jsonlog_columns(SfGuess *guess, List *keys)
{
	List *names = NIL;
	bool has_zone;

	if (!sf_is_taken("timestamp", keys) || !sf_is_taken("pid", keys) ||
		!sf_is_taken("error_severity", keys) || !sf_is_taken("backend_type", keys))
		return NIL;
	has_zone = sf_guess_log_zone(guess, "json", note_json_entry);
	for (size_t i = 0; i < lengthof(jsonlog_columns); i++)
		names = lappend(names, add_column(guess, &jsonlog_columns[i], has_zone)->name);
	return names;
}
