/*
 * convert_options.c
 *		Gives a converter the value options that concern its type, and warns where one is missing.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "column/internal.h"
#include "common/option_values.h"
#include "common/value_options.h"

/* The types that an option is for, as a hint names them. */
static const char *
name_types(const SfOption *option)
{
	return option->group == SF_NUMBERS      ? "integer, numeric, float and money"
		   : option->group == SF_BOOLEANS   ? "boolean"
		   : option->group == SF_DATES      ? "date"
		   : option->group == SF_TIMESTAMPS ? "timestamp and timestamptz"
											: "timestamptz";
}

/* Does an option concern a type? */
static bool
concerns(const SfOption *option, const SfType *type)
{
	return option->group == 0 || (type->groups & option->group) != 0;
}

/* Have two sets of options the same value for one? A column shares its table's pointers. */
static bool
is_same(const SfOption *option, const SfValueOptions *a, const SfValueOptions *b)
{
	return memcmp((const char *) a + option->offset, (const char *) b + option->offset,
				  option->size) == 0;
}

/* Is an option set? */
static bool
is_set(const SfOption *option, const SfValueOptions *options)
{
	static const SfValueOptions unset;

	return !is_same(option, options, &unset);
}

/* The value of an option that is set, as a user would write it. */
static const char *
value_of(const SfOption *option, const SfValueOptions *options)
{
	const void *field = (const char *) options + option->offset;

	switch (option->type)
	{
		case SF_OPTION_STRING:
			return *(char *const *) field;
		case SF_OPTION_STRINGS:
		case SF_OPTION_STRING_OR_STRINGS:
			return sf_array_literal(*(List *const *) field);
		case SF_OPTION_WORD:
			return option->words[*(const int *) field];
		default:
			return "true";
	}
}

/* Those of the options that concern a type; the others are unset. */
static SfValueOptions
options_for_type(const SfValueOptions *options, const SfType *type)
{
	SfValueOptions kept = *options;

	for (const SfOption *option = sf_all_options; option->name != NULL; option++)
		if (!concerns(option, type))
			memset((char *) &kept + option->offset, 0, option->size);
	if (type->id == SF_TYPE_MONEY && kept.has_implied_point && kept.decimal_separator == NULL)
		kept.decimal_separator = ".";
	return kept;
}

/* The options that are set and that a value must follow, for messages. */
static char *
describe_spelling(const SfValueOptions *options)
{
	StringInfoData text;

	initStringInfo(&text);
	for (const SfOption *option = sf_all_options; option->name != NULL; option++)
		if ((option->group & (SF_NUMBERS | SF_DATES | SF_TIMESTAMPS)) && is_set(option, options))
			appendStringInfo(&text, "%s%s %s", text.len > 0 ? " and " : "", option->name,
							 quote_literal_cstr(value_of(option, options)));
	return text.data;
}

/* How numbers with affixes are written, or NULL if the options allow none. */
static SfNumberStyle *
make_number_style(const SfValueOptions *options, const SfType *type)
{
	SfNumberStyle *style;
	ListCell *cell;

	if (options->currency == NIL && options->percent == SF_PERCENT_NONE &&
		!options->negative_parentheses && !options->trailing_minus && !options->unicode_minus)
		return NULL;
	style = palloc0(sizeof(SfNumberStyle));
	style->separators =
		sf_make_separators(options->decimal_separator, options->thousands_separator);
	style->integer = type->key_class == SF_CLASS_INTEGER;
	style->affixes = (SfAffixes){.percent = options->percent != SF_PERCENT_NONE,
								 .percent_divides = options->percent == SF_PERCENT_FRACTION,
								 .parentheses = options->negative_parentheses,
								 .trailing_minus = options->trailing_minus,
								 .unicode_minus = options->unicode_minus,
								 .utf8 = GetDatabaseEncoding() == PG_UTF8};
	Assert(list_length(options->currency) <= SF_MAX_CURRENCIES);
	foreach (cell, options->currency)
		style->affixes.currencies[style->affixes.ncurrencies++] = pstrdup(lfirst(cell));
	return style;
}

/* Gives the converter the options that concern its type. */
void
sf_apply_value_options(SfConverter *converter, const SfValueOptions *options)
{
	SfValueOptions own = options_for_type(options, converter->type);
	bool has_separators = sf_check_separators(own.decimal_separator, own.thousands_separator);

	converter->number_style = make_number_style(&own, converter->type);
	if (has_separators && converter->number_style == NULL)
	{
		converter->separators = palloc(sizeof(SfSeparators));
		*converter->separators = sf_make_separators(own.decimal_separator, own.thousands_separator);
	}
	if (own.true_values != NIL || own.false_values != NIL)
		sf_set_bool_words(converter, own.true_values, own.false_values);
	converter->date_template = own.date_format != NULL
								   ? sf_option_template("date_format", own.date_format)
								   : sf_option_template("timestamp_format", own.timestamp_format);
	converter->zone = sf_option_zone(own.timezone);

	if (has_separators || converter->number_style != NULL || converter->date_template != NULL)
		converter->spelling = describe_spelling(&own);
	if (converter->spelling != NULL && converter->type->id == SF_TYPE_MONEY)
	{
		converter->has_stated_point = has_separators;
		sf_allow_locale_spelling(&own);
		converter->number_style = make_number_style(&own, converter->type);
	}
	if (converter->spelling != NULL && !SF_PARSERS_USABLE)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("%s cannot be used on a big-endian machine", converter->spelling)));
}

/* See converter.h. A text column may have any option, since it shows the values as they are. */
void
sf_check_own_options(SfConverter *converter, const SfColumnOptions *column,
					 const SfValueOptions *table)
{
	const SfType *type = converter->type;

	if (type->groups & SF_STRINGS)
		return;
	for (const SfOption *option = sf_all_options; option->name != NULL; option++)
		if (!concerns(option, type) && is_set(option, &column->value) &&
			!is_same(option, &column->value, table))
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("option \"%s\" does not apply to the type of column \"%s\"",
								   option->name, column->name),
							errhint("It is for %s columns.", name_types(option))));
}

/* See converter.h. */
void
sf_watch_date_order(SfConverter *converter, const SfColumnOptions *column)
{
	if ((converter->type->groups & (SF_DATES | SF_TIMESTAMPS)) && converter->date_template == NULL)
		converter->column_name = column->name;
}

/* Reads a number of one or two digits that could be a month, and the separator after it. */
static int
read_possible_month(const char **text)
{
	size_t len = strspn(*text, "0123456789");
	int value = len == 2 ? (int) sf_two_digits(*text) : **text - '0';

	if (len < 1 || len > 2 || (*text)[len] == '\0' || strchr("/.-", (*text)[len]) == NULL)
		return 0;
	*text += len + 1;
	return value <= MONTHS_PER_YEAR ? value : 0;
}

/*
 * Warns, once, of a value such as 03/04/2021 that has been converted. If DateStyle is wrong for the
 * file, the rows that would show it by an error may be filtered out, or there may be none.
 */
void
sf_check_date_order(SfConverter *converter, const char *text)
{
	static const char *const orders[] = {
		[DATEORDER_YMD] = "YMD", [DATEORDER_DMY] = "DMY", [DATEORDER_MDY] = "MDY"};
	bool is_date = converter->type->id == SF_TYPE_DATE;
	const char *name = converter->column_name;
	int first;
	int second;

	text += strspn(text, " \t");
	first = read_possible_month(&text);
	second = read_possible_month(&text);
	if (first == 0 || second == 0 || first == second || !sf_is_digit(*text))
		return;
	converter->column_name = NULL;
	ereport(
		WARNING,
		(errmsg("the order of day and month in column \"%s\" was taken from DateStyle, which is %s",
				name, orders[DateOrder]),
		 errhint("State it with %s, such as 'DD/MM/YYYY%s'.",
				 is_date ? "date_format" : "timestamp_format", is_date ? "" : " HH24:MI:SS")));
}
