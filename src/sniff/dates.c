/*
 * dates.c
 *		Which template a column's dates or timestamps follow.
 */
#include "postgres.h"

#include "sniff/profile.h"

/* No value that fits a template is shorter or longer. */
#define SHORTEST_DATE 6
#define LONGEST_DATE 64

/* A timestamp keeps this many digits of a second. */
#define KEPT_DIGITS 6

static const char *const days[] = {
	"YYYY-MM-DD",  "YYYY/MM/DD",     "YYYY.MM.DD",  "DD.MM.YYYY",    "MM.DD.YYYY",
	"DD/MM/YYYY",  "MM/DD/YYYY",     "DD-MM-YYYY",  "MM-DD-YYYY",    "DD/MM/YY",
	"MM/DD/YY",    "DD.MM.YY",       "DD-Mon-YYYY", "DD Mon YYYY",   "DD/Mon/YYYY",
	"DDMonYYYY",   "DD-Mon-YY",      "DD Mon YY",   "DD Month YYYY", "Mon DD, YYYY",
	"Mon DD YYYY", "Month DD, YYYY", "YYYY-Mon-DD", "Month DD YYYY",
};

static const char *const times[] = {
	"",
	" HH24:MI",
	" HH24:MI:SS",
	" HH24:MI:SS.FF",
	" HH24:MI:SS,FF",
	" HH12:MI AM",
	" HH12:MI:SS AM",
	", HH24:MI:SS",
	", HH12:MI:SS AM",
	" HH24:MI:SS TZH:TZM",
	" HH24:MI:SS TZHTZM",
	" HH24:MI:SS.FF TZH:TZM",
};

/* Adds a style, unless its source is NULL. */
static List *
add_style(List *styles, const char *source, bool has_time, bool given)
{
	SfDateStyle *style;

	if (source == NULL)
		return styles;
	style = palloc0(sizeof(SfDateStyle));
	style->source = source;
	style->has_time = has_time;
	style->given = given;
	if (!given && (strncmp(source + 3, "MM", 2) == 0 || strncmp(source, "MM", 2) == 0))
		style->order = source[0];
	return sf_compile_template(source, &style->compiled) == NULL ? lappend(styles, style) : styles;
}

/* The profile of a column with no values yet. Columns may share its list, which is not changed. */
SfDateProfile
sf_date_profile(const SfValueOptions *given)
{
	SfDateProfile profile = {.iso = true};

	profile.fitting = add_style(NIL, given->date_format, false, true);
	profile.fitting = add_style(profile.fitting, given->timestamp_format, true, true);
	profile.has_given = profile.fitting != NIL;
	for (size_t day = 0; day < lengthof(days); day++)
		for (size_t time = 0; time < lengthof(times); time++)
			profile.fitting = add_style(profile.fitting, psprintf("%s%s", days[day], times[time]),
										time > 0, false);
	return profile;
}

/* Would a timestamp round away digits of this value's seconds? */
static bool
is_too_precise(const char *text, uint32 len)
{
	const char *end = text + len;
	const char *mark = memchr(text, ':', len);
	uint32 count;

	while (mark != NULL && mark < end && *mark != '.' && *mark != ',')
		mark++;
	if (mark == NULL || mark == end)
		return false;
	for (count = sf_count_digits(mark + 1, end); count > KEPT_DIGITS; count--)
		if (mark[count] != '0')
			return true;
	return false;
}

/* Does a value follow a style? With a short year and points, 1.2.10 is more likely a version. */
static bool
follows(const SfDateStyle *style, const char *text, uint32 len)
{
	SfTimestamp timestamp;

	return sf_match_layout(&style->compiled.layout, text, len, &timestamp) ||
		   (sf_match_template(&style->compiled, text, len, &timestamp) &&
			(style->given || len >= strlen("DD.MM.YY") || style->source[2] != '.'));
}

/* Those of some styles that a value follows: the same list, if it follows all. */
static List *
narrow(List *styles, const char *text, uint32 len)
{
	List *fitting = NIL;
	int count = 0;

	while (count < list_length(styles) && follows(list_nth(styles, count), text, len))
		count++;
	if (count == list_length(styles))
		return styles;
	for (int i = 0; i < list_length(styles); i++)
		if (follows(list_nth(styles, i), text, len))
			fitting = lappend(fitting, list_nth(styles, i));
	return fitting;
}

/* Admits an ISO 8601 value. With and without a zone do not mix: the missing ones are unknown. */
SF_INLINE bool
admit_iso(SfDateProfile *profile, const char *text, uint32 len)
{
	SfTimestamp timestamp;

	if (!sf_parse_timestamp(text, len, &timestamp) ||
		(timestamp.zone == SF_ZONE_NONE ? profile->with_zone : profile->without_zone))
		return false;
	profile->has_time |= len > strlen("YYYY-MM-DD");
	profile->with_zone |= timestamp.zone != SF_ZONE_NONE;
	profile->without_zone |= timestamp.zone == SF_ZONE_NONE;
	return true;
}

/* Drops the styles that a value does not fit. If it fits none, it drops nothing and fails. */
bool
sf_admit_date(SfDateProfile *profile, const char *text, uint32 len)
{
	List *fitting;
	bool iso;

	if (len < SHORTEST_DATE || len > LONGEST_DATE || is_too_precise(text, len))
		return false;
	iso = profile->iso && admit_iso(profile, text, len);
	fitting = narrow(profile->fitting, text, len);
	if (!iso && fitting == NIL)
		return false;
	profile->iso = iso;
	profile->fitting = fitting;
	return true;
}

/* Admits the values that need no second look, and returns the row of the first other one. */
int
sf_admit_dates(SfDateProfile *profile, const SfFields *fields, int row, int nrows)
{
	bool timed = profile->has_time;
	int start = row;

	if (!profile->iso || profile->has_given)
		return row;
	for (; row < nrows; row++)
	{
		uint32 len = fields->len[row];

		if (fields->state[row] == 0 && ((len > strlen("YYYY-MM-DD")) != timed ||
										(len > strlen("YYYY-MM-DD HH:MI:SS.FFFFFF") &&
										 is_too_precise(fields->text[row], len)) ||
										!admit_iso(profile, fields->text[row], len)))
			break;
	}

	/* Any ISO date follows the template that the first did, but a timestamp need not. */
	if (timed && row > start)
		profile->fitting = NIL;
	return row;
}

/* The first style in which the day or the month, as order says, comes first; else NULL. */
static const SfDateStyle *
style_with_order(const SfDateProfile *profile, char order)
{
	ListCell *cell;

	foreach (cell, profile->fitting)
		if (((SfDateStyle *) lfirst(cell))->order == order)
			return lfirst(cell);
	return NULL;
}

/* Counts whether the day or the month comes first, if that is certain. */
void
sf_note_date_habits(const SfDateProfile *profile, SfHabits *habits)
{
	habits->day_first +=
		(style_with_order(profile, 'D') != NULL) - (style_with_order(profile, 'M') != NULL);
}

/* The option that takes a style. */
static const char *
option_of(const SfDateStyle *style)
{
	return style->has_time ? "timestamp_format" : "date_format";
}

/* Chooses for 03/04/2021: as in other columns, else day first where the file looks European. */
static const SfDateStyle *
choose_style(SfGuess *guess, const SfGuessedColumn *column, const SfDateProfile *profile,
			 const SfHabits *habits)
{
	const SfDateStyle *chosen = linitial(profile->fitting);
	const SfDateStyle *by_day = style_with_order(profile, 'D');
	const SfDateStyle *by_month = style_with_order(profile, 'M');
	bool day_first;

	if (chosen->given || by_day == NULL || by_month == NULL)
		return chosen;
	day_first = habits->day_first != 0
					? habits->day_first > 0
					: by_day->source[2] != '/' || habits->semicolons || habits->decimal_comma > 0;
	chosen = day_first ? by_day : by_month;
	sf_add_notice(guess,
			 psprintf("column \"%s\" is read with the %s first, as %s", column->name,
					  day_first ? "day" : "month", chosen->source),
			 psprintf("If the %s comes first, set %s '%s'.", day_first ? "month" : "day",
					  option_of(chosen), (day_first ? by_month : by_day)->source));
	return chosen;
}

/* Gives a column its type and template. It stays text if a given template is in the way. */
void
sf_type_dates(SfGuess *guess, SfGuessedColumn *column, const SfDateProfile *profile,
			  const SfHabits *habits)
{
	const char *stamp = sf_is_given(guess, "timezone") ? "timestamptz" : "timestamp";
	const SfDateStyle *style;

	if (profile->iso && !sf_is_given(guess, profile->has_time ? "timestamp_format" : "date_format"))
	{
		column->type = !profile->has_time ? "date" : profile->with_zone ? "timestamptz" : stamp;
		return;
	}
	if (profile->fitting == NIL)
		return;
	style = choose_style(guess, column, profile, habits);
	column->type = !style->has_time ? "date" : strstr(style->source, "TZH") ? "timestamptz" : stamp;
	if (style->given)
		return;
	column->options = sf_with_option(column->options, option_of(style), style->source);
	if (strstr(style->source, "YYYY") == NULL)
		sf_add_notice(guess,
				 psprintf("in column \"%s\", two-digit years are read as 1970 to 2069, with %s",
						  column->name, style->source),
				 psprintf("If that is wrong, set %s, or make the column text.", option_of(style)));
}
