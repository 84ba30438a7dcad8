/*
 * profile.c
 *		Checking a column's values a batch at a time, and choosing its type from the result.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/string.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"

#include "common/option_values.h"
#include "common/printable.h"
#include "core/parse_datetime.h"
#include "core/parse_uuid.h"
#include "format/words.h"
#include "sniff/names.h"
#include "sniff/profile.h"

#define MOST_MARKERS 12

/* Each word for true is followed by its opposite. */
static char *const truths[] = {"true",      "false", "yes",  "no",    "t",    "f",
							   "y",         "n",     "on",   "off",   "wahr", "falsch",
							   "ja",        "nein",  "vrai", "faux",  "oui",  "non",
							   "verdadero", "falso", "waar", "onwaar"};

/* The server knows this many of them. */
#define SERVER_TRUTHS 10

/* A bit that stands for any of the words that the caller gave. */
#define GIVEN_TRUTH (1U << 31)

/* Returns the profile of a column with no values yet. It may be copied for many columns. */
SfProfile
sf_new_profile(const SfValueOptions *given)
{
	return (SfProfile){.kind = SF_PARSERS_USABLE ? SF_VALUE_UNKNOWN : SF_VALUE_TEXT,
					   .number = sf_number_profile(given),
					   .date = sf_date_profile(given),
					   .given = given};
}

/* Settles the type of a profile's column, so that only its spelling is left to find. */
void
sf_declare_profile(SfProfile *profile, Oid type)
{
	type = profile->declared = profile->date.declared = getBaseType(type);
	profile->number.declared = true;
	profile->number.integer = type == INT2OID || type == INT4OID || type == INT8OID;
	if (!SF_PARSERS_USABLE || TypeCategory(type) == TYPCATEGORY_STRING ||
		TypeCategory(type) == TYPCATEGORY_ENUM || type == JSONOID || type == JSONBOID)
		profile->kind = SF_VALUE_TEXT;
	else if (profile->number.integer || type == NUMERICOID || type == FLOAT4OID ||
			 type == FLOAT8OID)
		profile->kind = SF_VALUE_NUMBER;
	else if (type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID)
		profile->kind = SF_VALUE_DATE;
	else
		profile->kind = type == BOOLOID ? SF_VALUE_BOOLEAN : SF_VALUE_OTHER;
}

/* Returns whether a value is one of some words, in any case. */
static bool
is_listed(const char *text, uint32 len, const List *words)
{
	for (int i = 0; i < list_length(words); i++)
		if (sf_is_word(text, len, list_nth(words, i)))
			return true;
	return false;
}

/* Returns the bytes of a value of 1 to 7 as one word, or else 0. */
static inline uint64
as_word(const char *text, uint32 len)
{
	return len < 8 ? sf_load_word(text) & ~(~UINT64CONST(0) << 8 * len) : 0;
}

/* Admits a boolean word. */
static bool
admit_boolean(SfProfile *profile, const char *text, uint32 len)
{
	if (is_listed(text, len, profile->given->true_values) ||
		is_listed(text, len, profile->given->false_values))
	{
		profile->truths |= GIVEN_TRUTH;
		return true;
	}
	for (size_t i = 0; i < lengthof(truths); i++)
		if ((char) pg_ascii_tolower(text[0]) == truths[i][0] && sf_is_word(text, len, truths[i]))
		{
			profile->truths |= 1U << i;
			profile->last_truths[i % 2] = as_word(text, len);
			return true;
		}
	return false;
}

/* Admits a time of day, such as 17:30, 9:03:10.5 or 5:30 PM. */
static bool
admit_time(SfProfile *profile, const char *text, uint32 len)
{
	bool has_half =
		len > 3 && (sf_is_word(text + len - 3, 3, " AM") || sf_is_word(text + len - 3, 3, " PM"));
	char padded[sizeof("HH:MI:SS.FFFFFFFFF") + SF_PADDING] = "00:00:00";
	uint32 missing = len > 1 && text[1] == ':';
	SfTimestamp time = {0};

	len -= has_half ? 3 : 0;
	if (len + missing != strlen("HH:MI") &&
		(len + missing < strlen("HH:MI:SS") || len + missing > strlen("HH:MI:SS.FFFFFFFFF")))
		return false;
	memcpy(padded + missing, text, len);
	if (!sf_parse_time(padded, padded + strlen(padded), &time) || time.zone != SF_ZONE_NONE ||
		(has_half && strncmp(padded, "13", 2) >= 0))
		return false;
	profile->date.has_nanoseconds |= sf_has_nanoseconds(text, len);
	profile->short_times |= missing && len == strlen("H:MI") && !has_half;
	profile->afternoons |= has_half || strncmp(padded, "13", 2) >= 0;
	return true;
}

/* Admits a value as one of a kind. Every type but uuid takes spaces around it. */
static bool
admit_as(SfProfile *profile, SfValueKind kind, const char *text, uint32 len)
{
	uint8 bytes[16];

	if (kind == SF_VALUE_UUID)
		return len == 36 && sf_parse_uuid(text, len, bytes);
	sf_strip_spaces(&text, &len);
	if (len == 0 || kind == SF_VALUE_OTHER)
		return false;
	if (kind == SF_VALUE_DATE)
		return sf_admit_date(&profile->date, text, len);
	if (kind == SF_VALUE_TIME)
		return admit_time(profile, text, len);
	if (profile->is_string)
		return false;
	return kind == SF_VALUE_NUMBER ? sf_admit_number(&profile->number, text, len)
								   : admit_boolean(profile, text, len);
}

/* Admits a value as one of the column's kind, which the first value settles. */
static bool
admit_value(SfProfile *profile, const char *text, uint32 len)
{
	if (profile->kind == SF_VALUE_UNKNOWN && profile->date.has_given &&
		sf_follows_given_format(&profile->date, text, len))
		profile->kind = SF_VALUE_DATE;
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

/* Returns whether a field had quotes or escapes: it is then a copy, or just after its quote. */
static bool
was_coded(const SfReader *reader, const char *text)
{
	uintptr_t offset = (uintptr_t) text - (uintptr_t) reader->window.data;

	return reader->format->delimited &&
		   (offset >= reader->window.split.end ||
			(offset > 0 && reader->dialect.quoting && text[-1] == reader->dialect.quote));
}

/* Returns whether a word stands for NULL. A declared type rules out more than inference may. */
static bool
is_marker(const SfProfile *profile, const char *text, uint32 len)
{
	static const char *const more[] = {"ND",      "TBD",     "k.A.",    ":",
									   "missing", "unknown", "#DIV/0!", "#VALUE!"};

	for (size_t i = 0; i < lengthof(more) && OidIsValid(profile->declared); i++)
		if (sf_is_word(text, len, more[i]))
			return true;
	return sf_is_null_word(text, len) || (len <= NAMEDATALEN && strspn(text, " \xc2\xa0") >= len) ||
		   sf_is_word(text, len, "0000-00-00") || sf_is_word(text, len, "0000-00-00 00:00:00");
}

/* Admits a value as NULL, and notes the options that a scan needs to read it so. */
static bool
admit_marker(SfProfile *profile, const SfReader *reader, const char *text, uint32 len)
{
	const char *word = text;
	uint32 word_len = len;
	bool coded = was_coded(reader, text);
	ListCell *cell;

	while (word_len > 0 && sf_is_pad(word[word_len - 1]))
		word_len--;
	for (; word_len > 0 && sf_is_pad(word[0]); word_len--)
		word++;
	if (profile->given->force_not_null || profile->is_string ||
		!is_marker(profile, word, word_len) || (coded && !reader->dialect.quoting))
		return false;
	profile->quoted_markers |= coded;
	profile->padded_markers |= !coded && word_len < len;

	/* trim leaves what is inside quotes. */
	text = coded ? text : word;
	len = coded ? len : word_len;
	if (len == 0 && reader->options->null_marker[0] == '\0' && reader->format->delimited)
		return true;
	foreach (cell, profile->markers)
		if (strlen(lfirst(cell)) == len && memcmp(lfirst(cell), text, len) == 0)
			return true;
	if (list_length(profile->markers) == MOST_MARKERS)
		return false;
	profile->markers = lappend(profile->markers, pnstrdup(text, len));
	return true;
}

/* Returns whether a value is a time or a boolean word that can tell nothing new. */
static inline bool
is_usual(const SfProfile *profile, const char *text, uint32 len)
{
	uint64 word = as_word(text, len);
	SfTimestamp time = {0};

	if (profile->kind == SF_VALUE_BOOLEAN)
		return word != 0 && (word == profile->last_truths[0] || word == profile->last_truths[1]);
	return profile->kind == SF_VALUE_TIME && len == strlen("HH:MI:SS") &&
		   sf_parse_time(text, text + len, &time) && time.zone == SF_ZONE_NONE;
}

/* Returns the first row from this one on whose value needs a closer look. */
static int
admit_run(SfProfile *profile, const SfFields *fields, int row, int nrows)
{
	if (profile->kind == SF_VALUE_NUMBER)
		return sf_admit_numbers(&profile->number, fields, row, nrows);
	if (profile->kind == SF_VALUE_DATE)
		row = sf_admit_dates(&profile->date, fields, row, nrows);
	while (row < nrows &&
		   (fields->state[row] != 0 || is_usual(profile, fields->text[row], fields->len[row])))
		row++;
	return row;
}

/* Checks a column's fields in the reader's batch, from a row on. A declared one stays as it is. */
void
sf_profile_fields(const SfGuess *guess, SfProfile *profile, SfReader *reader,
				  const SfFields *fields, int row)
{
	int nrows = reader->batch.nrows;

	for (; (row = admit_run(profile, fields, row, nrows)) < nrows; row++)
	{
		const char *text = fields->text[row];
		uint32 len = fields->len[row];

		if (admit_value(profile, text, len) || admit_marker(profile, reader, text, len) ||
			OidIsValid(profile->declared))
			continue;
		profile->kind = SF_VALUE_TEXT;
		profile->misfit = sf_excerpt(text, len);
		profile->misfit_place = sf_place(guess, sf_reader_line(reader, row));
		return;
	}
}

/* Sets the options that make a typed column's markers NULL. Its list replaces the table's. */
static void
keep_markers(SfGuessedColumn *column, const SfProfile *profile, const List *of_table)
{
	List *markers = list_copy(of_table);

	for (int i = 0; i < list_length(profile->markers); i++)
		if (!sf_is_taken(list_nth(profile->markers, i), markers))
			markers = lappend(markers, list_nth(profile->markers, i));
	if (list_length(markers) > list_length(of_table))
		column->options = sf_with_option(column->options, "null_values", sf_array_literal(markers));
	if (profile->padded_markers)
		column->options = sf_with_option(column->options, "trim", "true");
	if (profile->quoted_markers)
		column->options = sf_with_option(column->options, "force_null", "true");
}

/* Types one pair of words. Only true and false will do alone: NO is also Norway, and F female. */
static void
type_booleans(const SfGuess *guess, SfGuessedColumn *column, const SfProfile *profile)
{
	if (profile->truths == GIVEN_TRUTH)
		column->type = "boolean";
	for (size_t i = 0; i < lengthof(truths); i += 2)
	{
		uint32 pair = 3U << i;

		if (profile->truths == 0 || (profile->truths & ~pair) != 0 ||
			(profile->truths != pair && i > 0 && !OidIsValid(profile->declared)))
			continue;
		if (i >= SERVER_TRUTHS &&
			(sf_is_given(guess, "true_values") || sf_is_given(guess, "false_values")))
			return;
		column->type = "boolean";
		if (i < SERVER_TRUTHS)
			return;
		sf_guess_column_option(guess, column, "true_values",
							   sf_array_literal(list_make1(truths[i])));
		sf_guess_column_option(guess, column, "false_values",
							   sf_array_literal(list_make1(truths[i + 1])));
	}
}

/* Says so if a column of numbers is named like dates, as a spreadsheet's day counts may be. */
static void
explain_dates_as_numbers(SfGuess *guess, const SfGuessedColumn *column)
{
	static const char *const words[] = {"_date_", "_datum_", "_fecha_", "_datetime_",
										"_timestamp_"};
	const char *name = psprintf("_%s_", column->name);
	bool named = false;

	for (size_t i = 0; i < lengthof(words); i++)
		named |= pg_str_endswith(name, words[i]) || strncmp(name, words[i], strlen(words[i])) == 0;
	if (named)
		sf_add_notice(
			guess,
			psprintf("column \"%s\" is named like a date, but is read as numbers", column->name),
			"For 20210425 or seconds since 1970, give its type with the option types. "
			"Add a spreadsheet's day count, such as 44289, to date '1899-12-30'.");
}

/* Says that a column's type rounds its values. It is the only loss that inference accepts. */
static void
explain_rounding(SfGuess *guess, const SfGuessedColumn *column)
{
	sf_add_notice(guess,
				  psprintf("in column \"%s\", seconds are rounded to six decimals", column->name),
				  "To keep the nanoseconds, make the column text with the option types.");
}

/* Gives one column its type and options. One with a declared type gets only the options. */
void
sf_type_column(SfGuess *guess, SfGuessedColumn *column, const SfProfile *profile,
			   const SfHabits *habits)
{
	const char *declared = column->type;

	if (profile->kind == SF_VALUE_NUMBER)
		sf_type_numbers(guess, column, &profile->number, habits);
	else if (profile->kind == SF_VALUE_DATE)
		sf_type_dates(guess, column, &profile->date, habits);
	else if (profile->kind == SF_VALUE_TIME && (!profile->short_times || profile->afternoons))
		column->type = "time";
	else if (profile->kind == SF_VALUE_UUID)
		column->type = "uuid";
	else if (profile->kind == SF_VALUE_BOOLEAN)
		type_booleans(guess, column, profile);
	else if (profile->misfit != NULL && column->looks_typed &&
			 profile->misfit[strspn(profile->misfit, "0123456789")] != '\0')
		sf_add_notice(guess,
					  psprintf("column \"%s\" is text, to keep \"%s\" on %s as it is", column->name,
							   profile->misfit, profile->misfit_place),
					  "If that stands for NULL, list it in null_values. For another spelling of "
					  "numbers or dates, set decimal_separator, date_format or timestamp_format.");

	if (OidIsValid(profile->declared))
		column->type = declared;
	else if (profile->kind == SF_VALUE_NUMBER && strcmp(column->type, "text") != 0)
		explain_dates_as_numbers(guess, column);
	else if (profile->date.has_nanoseconds && strcmp(column->type, "text") != 0)
		explain_rounding(guess, column);
	if (profile->kind != SF_VALUE_TEXT && strcmp(column->type, "text") != 0)
		keep_markers(column, profile, profile->given->null_values);
}

/*
 * Makes the word NULL mean NULL in every column, as it does in SQL Server's files, if a column that
 * is not text shows that it does. Otherwise it stays a word, with a notice.
 */
static void
guess_null_word(SfGuess *guess, SfOptions *options, const SfProfile *profiles)
{
	bool shown = false;

	if (sf_option_in(guess->options, "null_values") != NULL || sf_is_given(guess, "null"))
		return;
	for (int i = 0; i < options->ncolumns; i++)
		shown |= profiles[i].kind != SF_VALUE_TEXT && !profiles[i].quoted_markers &&
				 !profiles[i].padded_markers && sf_is_taken("NULL", profiles[i].markers);
	if (shown)
	{
		sf_guess_option(guess, "null_values", "{\"NULL\"}");
		options->value.null_values = list_make1("NULL");
	}
	else if (guess->null_in_text != NULL)
		sf_add_notice(guess,
					  psprintf("in column \"%s\", NULL is read as a word", guess->null_in_text),
					  "If it stands for NULL, set null_values '{\"NULL\"}'.");
}

/* Gives each column its type, once all values have been checked. */
void
sf_type_columns(SfGuess *guess, SfOptions *options, const SfProfile *profiles)
{
	bool delimited = sf_format_of(options)->delimited;
	SfHabits habits = {.semicolons = delimited && strcmp(options->delimiter, ";") == 0,
					   .commas = delimited && strcmp(options->delimiter, ",") == 0};

	for (int i = 0; i < options->ncolumns; i++)
	{
		if (profiles[i].kind == SF_VALUE_NUMBER)
			sf_note_number_habits(&profiles[i].number, &habits);
		if (profiles[i].kind == SF_VALUE_DATE)
			sf_note_date_habits(&profiles[i].date, &habits);
	}
	guess_null_word(guess, options, profiles);
	for (int i = 0; i < options->ncolumns; i++)
		sf_type_column(guess, list_nth(guess->columns, i), &profiles[i], &habits);
}
