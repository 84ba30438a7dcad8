/*
 * profile.c
 *		Checking a column's values a batch at a time, and choosing its type from the result.
 */
#include "postgres.h"

#include "common/option_values.h"
#include "common/printable.h"
#include "core/parse_uuid.h"
#include "format/reader.h"
#include "format/words.h"
#include "sniff/profile.h"

#define MOST_MARKERS 12

/* Each is followed by its opposite. Y and N are left out: they often mean something else. */
static const char *const truths[] = {"true", "false", "yes", "no", "t", "f"};

/* The profile of a column with no values yet. It may be copied for any number of columns. */
SfProfile
sf_new_profile(const SfValueOptions *given)
{
	return (SfProfile){.kind = SF_PARSERS_USABLE ? SF_VALUE_UNKNOWN : SF_VALUE_TEXT,
					   .number = sf_number_profile(given),
					   .date = sf_date_profile(given),
					   .takes_markers = !given->force_not_null};
}

/* Admits a boolean word. */
static bool
admit_boolean(SfProfile *profile, const char *text, uint32 len)
{
	for (size_t i = 0; i < lengthof(truths); i++)
		if ((char) pg_ascii_tolower(text[0]) == truths[i][0] && sf_is_word(text, len, truths[i]))
		{
			profile->truths |= 1U << i;
			return true;
		}
	return false;
}

/* Is it HH:MM:SS? Without seconds it could as well be a duration or a score. */
static bool
is_time(const char *text, uint32 len)
{
	SfTimestamp timestamp = {0};

	return len >= strlen("HH:MI:SS") && len <= strlen("HH:MI:SS.FFFFFF") &&
		   sf_parse_time(text, text + len, &timestamp) && timestamp.zone == SF_ZONE_NONE;
}

/* Admits a value as one of a kind. Every type but uuid takes spaces around it. */
static bool
admit_as(SfProfile *profile, SfValueKind kind, const char *text, uint32 len)
{
	uint8 bytes[16];

	if (kind == SF_VALUE_UUID)
		return len == 36 && sf_parse_uuid(text, len, bytes);
	sf_strip_spaces(&text, &len);
	if (len == 0)
		return false;
	if (kind == SF_VALUE_NUMBER)
		return sf_admit_number(&profile->number, text, len);
	if (kind == SF_VALUE_DATE)
		return sf_admit_date(&profile->date, text, len);
	return kind == SF_VALUE_TIME ? is_time(text, len) : admit_boolean(profile, text, len);
}

/* Admits a value as one of the column's kind, which the first value settles. */
static bool
admit_value(SfProfile *profile, const char *text, uint32 len)
{
	if (profile->kind != SF_VALUE_UNKNOWN)
		return admit_as(profile, profile->kind, text, len);
	for (SfValueKind kind = SF_VALUE_NUMBER; kind < SF_VALUE_TEXT; kind++)
		if (admit_as(profile, kind, text, len))
		{
			profile->kind = kind;
			return true;
		}
	return false;
}

/* Did a field have quotes or escapes? It then lies outside the window, or just after its quote. */
static bool
was_coded(const SfReader *reader, const char *text)
{
	uintptr_t offset = (uintptr_t) text - (uintptr_t) reader->window.data;

	return offset >= reader->window.split.end ||
		   (offset > 0 && reader->dialect.quoting && text[-1] == reader->dialect.quote);
}

/* Adds a marker to the column's, unless it has too many to be believed. */
static bool
keep_marker(SfProfile *profile, const char *text, uint32 len)
{
	ListCell *cell;

	foreach (cell, profile->markers)
		if (strlen(lfirst(cell)) == len && memcmp(lfirst(cell), text, len) == 0)
			return true;
	profile->markers = lappend(profile->markers, pnstrdup(text, len));
	return list_length(profile->markers) <= MOST_MARKERS;
}

/* Admits a value as NULL, and notes the options that a scan needs to read it so. */
static bool
admit_marker(SfProfile *profile, const SfReader *reader, const char *text, uint32 len)
{
	const char *word = text;
	uint32 word_len = len;
	bool coded = was_coded(reader, text);

	while (word_len > 0 && sf_is_pad(word[word_len - 1]))
		word_len--;
	for (; word_len > 0 && sf_is_pad(word[0]); word_len--)
		word++;
	if (!profile->takes_markers || !sf_is_null_word(word, word_len) ||
		(coded && reader->dialect.backslashes))
		return false;
	profile->quoted_markers |= coded;
	profile->padded_markers |= !coded && word_len < len;
	if (coded)
		return (len == 0 && reader->options->null_marker[0] == '\0') ||
			   keep_marker(profile, text, len);
	return (word_len == 0 && reader->options->null_marker[0] == '\0') ||
		   keep_marker(profile, word, word_len);
}

/* The first row from this one on whose value needs a closer look. */
static int
admit_run(SfProfile *profile, const SfFields *fields, int row, int nrows)
{
	if (profile->kind == SF_VALUE_NUMBER)
		return sf_admit_numbers(&profile->number, fields, row, nrows);
	if (profile->kind == SF_VALUE_DATE)
		row = sf_admit_dates(&profile->date, fields, row, nrows);
	while (row < nrows && fields->state[row] != 0)
		row++;
	return row;
}

/* Checks a column's fields in the reader's batch. */
void
sf_profile_fields(const SfGuess *guess, SfProfile *profile, SfReader *reader,
				  const SfFields *fields)
{
	int nrows = reader->batch.nrows;

	for (int row = 0; (row = admit_run(profile, fields, row, nrows)) < nrows; row++)
	{
		const char *text = fields->text[row];
		uint32 len = fields->len[row];

		if (admit_value(profile, text, len) || admit_marker(profile, reader, text, len))
			continue;
		profile->kind = SF_VALUE_TEXT;
		profile->misfit = sf_excerpt(text, len);
		profile->misfit_place = sf_place(guess, sf_reader_line(reader, row));
		return;
	}
}

/* Sets the options that make a typed column's markers NULL. Its list replaces the table's. */
static void
keep_markers(SfGuessedColumn *column, const SfProfile *profile, const SfValueOptions *table)
{
	if (profile->markers != NIL)
		column->options = sf_with_option(
			column->options, "null_values",
			sf_array_literal(list_concat_copy(table->null_values, profile->markers)));
	if (profile->padded_markers)
		column->options = sf_with_option(column->options, "trim", "true");
	if (profile->quoted_markers)
		column->options = sf_with_option(column->options, "force_null", "true");
}

/* Is it one pair of words? Only true and false will do alone: NO is also Norway, and F female. */
static bool
is_boolean(uint32 seen)
{
	return seen <= 3 || seen == 3 << 2 || seen == 3 << 4;
}

/* Is it nothing but digits, and so text only for its leading zeros? */
static bool
is_code(const char *value)
{
	return value[strspn(value, "0123456789")] == '\0';
}

/* Gives one column its type. */
static void
type_column(SfGuess *guess, SfGuessedColumn *column, const SfProfile *profile,
			const SfHabits *habits)
{
	if (profile->kind == SF_VALUE_NUMBER)
		sf_type_numbers(guess, column, &profile->number, habits);
	else if (profile->kind == SF_VALUE_DATE)
		sf_type_dates(guess, column, &profile->date, habits);
	else if (profile->kind == SF_VALUE_TIME)
		column->type = "time";
	else if (profile->kind == SF_VALUE_UUID)
		column->type = "uuid";
	else if (profile->kind == SF_VALUE_BOOLEAN && is_boolean(profile->truths))
		column->type = "boolean";
	else if (profile->misfit != NULL && column->looks_typed && !is_code(profile->misfit))
		sf_add_notice(
			guess,
			psprintf("column \"%s\" is text, to keep \"%s\" on %s as it is", column->name,
					 profile->misfit, profile->misfit_place),
			"If that stands for NULL, list it in null_values. For another spelling of numbers or "
			"dates, set decimal_separator, date_format or timestamp_format.");
}

/* Gives each column its type, once all values have been checked. */
void
sf_type_columns(SfGuess *guess, const SfOptions *options, const SfProfile *profiles)
{
	SfHabits habits = {.semicolons = strcmp(options->delimiter, ";") == 0,
					   .commas = strcmp(options->delimiter, ",") == 0};

	for (int i = 0; i < options->ncolumns; i++)
	{
		if (profiles[i].kind == SF_VALUE_NUMBER)
			sf_note_number_habits(&profiles[i].number, &habits);
		if (profiles[i].kind == SF_VALUE_DATE)
			sf_note_date_habits(&profiles[i].date, &habits);
	}
	for (int i = 0; i < options->ncolumns; i++)
	{
		SfGuessedColumn *column = list_nth(guess->columns, i);

		type_column(guess, column, &profiles[i], &habits);
		if (strcmp(column->type, "text") != 0)
			keep_markers(column, &profiles[i], &options->value);
	}
}
