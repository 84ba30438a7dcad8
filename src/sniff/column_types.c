/*
 * column_types.c
 *		Choosing each column's type and options from its profile.
 */
#include "postgres.h"

#include "sniff/names.h"
#include "sniff/profile.h"
#include "sniff/sample.h"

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

/* Says so if a column of numbers is named like dates, as a spreadsheet's day counts may be. */
static void
explain_dates_as_numbers(SfGuess *guess, const SfGuessedColumn *column)
{
	static const char words[] = " date datum fecha datetime timestamp ";
	const char *last = strrchr(column->name, '_');

	if (sf_is_among(column->name, strcspn(column->name, "_"), words) ||
		(last != NULL && sf_is_among(last + 1, strlen(last + 1), words)))
		sf_add_notice(
			guess,
			psprintf("column \"%s\" is named like a date, but is read as numbers", column->name),
			"For 20210425 or seconds since 1970, give its type with the option types. "
			"Add a spreadsheet's day count, such as 44289, to date '1899-12-30'.");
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
		sf_type_booleans(guess, column, &profile->boolean);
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

/* Finds what the columns tell about each other, once all values have been checked. */
SfHabits
sf_guess_habits(SfGuess *guess, SfOptions *options, const SfProfile *profiles)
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
	return habits;
}
