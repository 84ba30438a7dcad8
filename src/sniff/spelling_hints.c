/*
 * spelling_hints.c
 *		The separators or the template under which a bad value is good.
 *
 * Each usual spelling is tried with a real converter. The one that reads most of the column wins.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "column/internal.h"
#include "sniff/spelling_hints.h"

/* Nothing longer is a number or a date in a usual spelling. */
#define MAX_VALUE_LEN 100

/* The best spellings so far. */
typedef struct Contest
{
	const SfBadValue *bad;
	int score; /* the neighbours that the winner reads, or -1 */
	Datum value;
	const char *description;
	const char *winner;
	const char *rival; /* reads as many, but gives another value */
} Contest;

/* Is a text good under some options? False for types whose errors cannot all be caught. */
bool
sf_is_good_value(const SfBadValue *bad, const SfValueOptions *options, const char *text)
{
	SfConverter *converter = sf_converter_create(bad->type, bad->typmod, options, false);
	Datum value;

	return converter->kind != SF_TYPE_OTHER &&
		   sf_try_convert_value(converter, text, strlen(text), &value) == NULL;
}

/* Enters a spelling, if it reads the bad value and at least half of the others. */
static void
enter(Contest *contest, const SfValueOptions *options, const char *description)
{
	const SfBadValue *bad = contest->bad;
	SfConverter *converter = sf_converter_create(bad->type, bad->typmod, options, false);
	const char *spelling = converter->spelling != NULL ? converter->spelling : "";
	int score = 0;
	Datum value;

	if (sf_try_convert_value(converter, bad->text, strlen(bad->text), &value) != NULL)
		return;
	for (int i = 0; i < list_length(bad->neighbours); i++)
		score += sf_is_good_value(bad, options, list_nth(bad->neighbours, i));
	if (score * 2 < list_length(bad->neighbours))
		return;
	if (score > contest->score)
		*contest = (Contest){bad, score, value, description, spelling, NULL};
	else if (score == contest->score && contest->rival == NULL &&
			 !datumIsEqual(value, contest->value, get_typbyval(bad->type), get_typlen(bad->type)))
		contest->rival = spelling;
}

/* Enters the usual separators. */
static void
enter_separators(Contest *contest, bool integer)
{
	static char *const thousands[] = {NULL,           ",",           ".", " ", "'", "\xc2\xa0",
									  "\xe2\x80\xaf", "\xe2\x80\x99"};
	SfValueOptions options = contest->bad->options;

	for (size_t i = 0; i < lengthof(thousands); i++)
	{
		char *mark = options.thousands_separator = thousands[i];

		if (mark != NULL && IS_HIGHBIT_SET(*mark) && GetDatabaseEncoding() != PG_UTF8)
			continue;
		options.decimal_separator = NULL;
		if (mark != NULL && (integer || *mark != '.'))
			enter(contest, &options, "a number with a thousands separator");
		options.decimal_separator = ",";
		if (!integer && (mark == NULL || *mark != ','))
			enter(contest, &options, "a number with a decimal comma");
	}
}

/* Enters a template for the date, alone and with each usual time after it. */
static void
enter_date(Contest *contest, const char *date)
{
	static const char *const joints[] = {" ", "T", ", ", ":"};
	static const char *const times[] = {
		"HH24:MI",       "HH24:MI:SS",        "HH24:MI:SS.FF",      "HH24:MI:SS,FF",
		"HH12:MI AM",    "HH12:MI:SS AM",     "HH24.MI.SS",         "HH24.MI",
		"HH24:MI:SSTZH", "HH24:MI:SSTZH:TZM", "HH24:MI:SS TZH:TZM", "HH24:MI:SS TZHTZM"};
	const char *description = date[0] == 'D'                ? "a date with the day first"
							  : strncmp(date, "MM", 2) == 0 ? "a date with the month first"
															: "a date in another spelling";
	bool takes_time = strstr(date, "DD") != NULL && strstr(date, "HH24") == NULL;
	SfValueOptions options = contest->bad->options;

	options.date_format = options.timestamp_format = pstrdup(date);
	enter(contest, &options, description);
	for (size_t i = 0; i < lengthof(joints) * lengthof(times) && takes_time; i++)
	{
		options.date_format = options.timestamp_format =
			psprintf("%s%s%s", date, joints[i / lengthof(times)], times[i % lengthof(times)]);
		enter(contest, &options, description);
	}
}

/* Enters the usual templates. An underscore stands for the value's own first punctuation. */
static void
enter_templates(Contest *contest)
{
	static const char *const dates[] = {"DD_MM_YYYY",       "MM_DD_YYYY",
										"YYYY_MM_DD",       "DD_MM_YY",
										"MM_DD_YY",         "DD_Mon_YYYY",
										"DD_Mon_YY",        "DD_Month_YYYY",
										"Mon DD, YYYY",     "Month DD, YYYY",
										"Mon_DD_YYYY",      "DD. MM. YYYY",
										"YYYYMMDD",         "DDMMYYYY",
										"MMDDYYYY",         "DDMonYYYY",
										"YYYYMMDDHH24MISS", "YYYY_MM",
										"MM_YYYY",          "Mon_YYYY",
										"Month_YYYY",       "YYYY"};
	const char *text = contest->bad->text;
	const char *mark = strpbrk(text + strspn(text, " \t"), "/.- ");

	for (size_t i = 0; i < lengthof(dates); i++)
	{
		char *date = pstrdup(dates[i]);

		for (char *p = date; (p = strchr(p, '_')) != NULL;)
			*p = mark != NULL ? *mark : '-';
		enter_date(contest, date);
	}
}

/* For a number that no spelling makes an integer. */
static const char *
fraction_hint(const SfBadValue *bad)
{
	SfBadValue wider = {.type = NUMERICOID, .typmod = -1};
	const char *point = bad->options.decimal_separator ? bad->options.decimal_separator : ".";

	if (strstr(bad->text, point) == NULL || !sf_is_good_value(&wider, &bad->options, bad->text))
		return NULL;
	return "The value is written with a fraction. Declare the column as numeric.";
}

/* The hint for a number, a date or a timestamp, or NULL. */
const char *
sf_spelling_hint(const SfBadValue *bad)
{
	SfConverter *own = sf_converter_create(bad->type, bad->typmod, &bad->options, false);
	Contest contest = {.bad = bad, .score = -1};

	if (strlen(bad->text) > MAX_VALUE_LEN || !SF_PARSERS_USABLE)
		return NULL;
	if (own->separators != NULL)
		enter(&contest, &(SfValueOptions){0}, NULL);
	if (SF_IS_NUMBER(own->kind))
		enter_separators(&contest, SF_IS_INTEGER(own->kind));
	else if (own->kind >= SF_TYPE_DATE && own->kind <= SF_TYPE_TIMESTAMPTZ)
		enter_templates(&contest);

	if (contest.winner == NULL && SF_IS_INTEGER(own->kind))
		return fraction_hint(bad);

	/* A value that its own options read was refused by a domain. */
	if (contest.winner == NULL || sf_is_good_value(bad, &bad->options, bad->text))
		return NULL;
	if (contest.description == NULL)
		return psprintf("The value is in the default spelling. Drop %s.", own->spelling);
	if (contest.rival != NULL)
		return psprintf("The value can be read in two ways. Set either %s, or %s.", contest.winner,
						contest.rival);
	return psprintf("The value looks like %s. Set %s.", contest.description, contest.winner);
}
