/*
 * value_options.c
 *		Checks and compiles the options that say how numbers, dates and timestamps are written.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/datetime.h"

#include "common/option_values.h"
#include "common/value_options.h"
#include "core/parse_separators.h"

/* Refuses an option's value. */
static void
refuse(const char *option, const char *value, const char *detail, const char *hint)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("invalid value for option \"%s\": \"%s\"", option, value),
					errdetail("%s", detail), hint != NULL ? errhint("%s", hint) : 0));
}

/* A separator is one character that has no other meaning in a number. */
static void
check_separator(const char *option, const char *value)
{
	/* SQL_ASCII cannot tell how many bytes make a character. */
	bool opaque = GetDatabaseEncoding() == PG_SQL_ASCII && IS_HIGHBIT_SET(value[0]);

	if (strlen(value) > SF_MAX_SEPARATOR_LEN || (pg_mbstrlen(value) != 1 && !opaque))
		refuse(option, value, "A separator must be one character.", NULL);
	if (!IS_HIGHBIT_SET(value[0]) && (isalnum((unsigned char) value[0]) || strchr("+-", value[0])))
		refuse(option, value, "A separator cannot be a digit, a letter or a sign.", NULL);
}

/* Checks both separators; returns whether either is set. */
bool
sf_check_separators(const char *decimal, const char *thousands)
{
	bool has_thousands = thousands != NULL && thousands[0] != '\0';

	if (has_thousands)
		check_separator("thousands_separator", thousands);
	if (decimal == NULL)
		return has_thousands;
	check_separator("decimal_separator", decimal);
	if (sf_is_space(decimal[0]))
		refuse("decimal_separator", decimal, "The decimal separator cannot be white space.", NULL);
	if (has_thousands && strcmp(decimal, thousands) == 0)
		refuse("thousands_separator", thousands, "It is the same as decimal_separator.", NULL);
	return true;
}

/* The compiled template, or NULL if the option is unset. */
SfTemplate *
sf_option_template(const char *option, const char *source)
{
	SfTemplate *compiled;
	const char *problem;

	if (source == NULL)
		return NULL;
	compiled = palloc(sizeof(SfTemplate));
	problem = sf_compile_template(source, compiled);
	if (problem != NULL)
		refuse(option, source, problem,
			   "The keywords are YYYY, YY, MM, Mon, Month, DD, Dy, Day, HH24, HH12, AM, MI, SS, "
			   "FF, TZ, TZH and TZM.");
	return compiled;
}

/*
 * The zone, or NULL if the option is unset. A bare offset means what it would at the end of a
 * value; as a zone's name it would count westwards.
 */
pg_tz *
sf_option_zone(const char *name)
{
	pg_tz *zone = NULL;
	int west;

	if (name == NULL)
		return NULL;
	if (name[0] == '+' || name[0] == '-')
		zone = DecodeTimezone(pstrdup(name), &west) == 0 ? pg_tzset_offset(west) : NULL;
	else if (name[0] != '\0' && !sf_is_digit(name[0]) && !sf_is_space(name[0]))
		zone = pg_tzset(name);
	if (zone == NULL || !pg_tz_acceptable(zone))
		refuse("timezone", name, "The server has no such time zone.",
			   "Use a name from pg_timezone_names, or an offset such as +05:30.");
	return zone;
}

/* A currency mark must not be able to pass for a part of the number. */
static void
check_currency(const List *marks)
{
	ListCell *cell;

	foreach (cell, marks)
	{
		const char *mark = lfirst(cell);

		if (mark[0] == '\0' || strlen(mark) > SF_MAX_CURRENCY_LEN ||
			strchr(".,", mark[0]) != NULL || strpbrk(mark, "0123456789+-()% ") != NULL)
			refuse("currency", mark,
				   "A currency is a sign or code of 1 to 8 bytes, such as $ or EUR.",
				   "Give several as an array: {$,USD}.");
	}
	if (list_length(marks) > SF_MAX_CURRENCIES)
		refuse("currency", sf_array_literal(marks),
			   psprintf("There can be at most %d currencies.", SF_MAX_CURRENCIES), NULL);
}

/* No word may be both true and false. */
static void
check_truth_values(const SfValueOptions *options)
{
	ListCell *yes;
	ListCell *no;

	foreach (yes, options->true_values)
	{
		CHECK_FOR_INTERRUPTS();
		foreach (no, options->false_values)
			if (pg_strcasecmp(lfirst(yes), lfirst(no)) == 0)
				refuse("false_values", lfirst(no), "It is also one of true_values.", NULL);
	}
}

/* Checks every option, whatever types it will meet. */
void
sf_check_value_options(const SfValueOptions *options)
{
	sf_check_separators(options->decimal_separator, options->thousands_separator);
	check_currency(options->currency);
	check_truth_values(options);
	sf_option_template("date_format", options->date_format);
	sf_option_template("timestamp_format", options->timestamp_format);
	sf_option_zone(options->timezone);
}
