/*
 * dates.c
 *		Which template a column's dates or timestamps follow.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "column/zone_names.h"
#include "core/parse_template.h"
#include "sniff/dates.h"

/* No value that fits a template is shorter or longer. */
#define SHORTEST_DATE 4
#define LONGEST_DATE 80

/* The server keeps this many digits of a second, and rounds the rest away. */
#define KEPT_DIGITS 6

/* The seconds since 1970 have this many today. */
#define EPOCH_DIGITS 10

#define ZONE_SLOTS 512

typedef struct Template
{
	const char *source;
	SfTemplate compiled;
	const char *day; /* the entry of days that it starts with, or NULL */
	bool has_time;
	bool has_century;
	bool given;
	bool needs_type; /* its values could be something else, so it is only for a declared column */
	uint32 digits;   /* that a count since 1970 has today, or 0 for any other template */
	char order;      /* D or M, whichever comes first, if the other way round is a template too */
} Template;

/* Names that are known to be zones', by their hashes. Asking the server takes far longer. */
typedef struct SfKnownZones
{
	char *names[ZONE_SLOTS];
} SfKnownZones;

/* Each of these is tried with each of the times. */
static const char *const days[] = {
	"YYYY-MM-DD",
	"YYYY/MM/DD",
	"YYYY.MM.DD",
	"DD.MM.YYYY",
	"MM.DD.YYYY",
	"DD/MM/YYYY",
	"MM/DD/YYYY",
	"DD-MM-YYYY",
	"MM-DD-YYYY",
	"DD/MM/YY",
	"MM/DD/YY",
	"DD.MM.YY",
	"YY/MM/DD",
	"YY.MM.DD",
	"DD. MM. YYYY",
	"DD-Mon-YYYY",
	"DD Mon YYYY",
	"DD/Mon/YYYY",
	"DDMonYYYY",
	"DD-Mon-YY",
	"DD Mon YY",
	"DD Month YYYY",
	"Mon DD, YYYY",
	"Mon DD YYYY",
	"Month DD, YYYY",
	"YYYY-Mon-DD",
	"Month DD YYYY",
	"Dy, DD Mon YYYY",
	"Dy DD Mon YYYY",
	"Dy Mon DD YYYY",
	"Day, Month DD, YYYY",
	"Day, DD Month YYYY",
};

static const char *const times[] = {
	"",
	" HH24:MI",
	" HH24:MI:SS",
	" HH24:MI:SS.FF",
	" HH24:MI:SS,FF",
	" HH12:MI AM",
	" HH12:MI:SS AM",
	", HH24:MI",
	", HH24:MI:SS",
	", HH12:MI AM",
	", HH12:MI:SS AM",
	" HH24.MI.SS",
	"THH24:MI:SS",
	":HH24:MI:SS",
	" HH24:MI TZ",
	" HH24:MI:SS TZ",
	" HH24:MI:SSTZ",
	" HH24:MI:SS.FF TZ",
	" HH12:MI:SS AM TZ",
	":HH24:MI:SS TZ",
};

static const char *const others[] = {
	"Mon-YYYY",
	"Mon YYYY",
	"Month YYYY",
	"Dy Mon DD HH24:MI:SS YYYY",
	"Dy Mon DD HH24:MI:SS.FF YYYY",
	"Dy Mon DD HH24:MI:SS TZ YYYY",
	"YYYYMMDDTHH24MISS",
	"YYYYMMDDTHH24MISSTZ",
};

static const char *const only_if_declared[] = {
	"YYYYMMDD", "DDMMYYYY", "MMDDYYYY", "YYYYMMDDHH24MISS", "DD-MM-YY", "MM-DD-YY",
	"YYYY-MM",  "YYYY/MM",  "MM/YYYY",  "MM.YYYY",          "MM-YYYY",  "Mon-YY",
	"YYYY",     "epoch",    "epoch_ms", "epoch_us",         "epoch_ns",
};

/* Adds a template, unless its source is NULL. */
static List *
add_template(List *templates, const char *source, bool given, bool needs_type)
{
	Template *added;

	if (source == NULL)
		return templates;
	added = palloc0(sizeof(Template));
	added->source = source;
	added->given = given;
	added->needs_type = needs_type;
	if (sf_compile_template(source, &added->compiled) != NULL)
		return templates;
	if (added->compiled.epoch_scale >= 0)
		added->digits = EPOCH_DIGITS + added->compiled.epoch_scale;
	added->has_time = added->digits > 0 || strstr(source, "HH") != NULL;
	added->has_century = added->digits > 0 || strstr(source, "YYYY") != NULL;
	if (!given && strstr(source, "DD") != NULL && strstr(source, "MM") != NULL && source[0] != 'Y')
		added->order = source[0];
	return lappend(templates, added);
}

/* Returns the usual templates, which are compiled once for the session. */
static List *
usual_templates(void)
{
	static List *usual;
	MemoryContext outer;
	List *templates = NIL;

	if (usual != NIL)
		return usual;
	outer = MemoryContextSwitchTo(TopMemoryContext);
	for (size_t day = 0; day < lengthof(days); day++)
		for (size_t time = 0; time < lengthof(times); time++)
		{
			templates =
				add_template(templates, psprintf("%s%s", days[day], times[time]), false, false);
			((Template *) llast(templates))->day = days[day];
		}
	for (size_t i = 0; i < lengthof(only_if_declared); i++)
		templates = add_template(templates, only_if_declared[i], false, true);
	for (size_t i = 0; i < lengthof(others); i++)
		templates = add_template(templates, others[i], false, false);
	MemoryContextSwitchTo(outer);
	return usual = templates;
}

/* Returns the profile of a column with no values yet. Any number of columns may share its parts. */
SfDateProfile
sf_date_profile(const SfValueOptions *given)
{
	List *own = add_template(NIL, given->date_format, true, false);

	own = add_template(own, given->timestamp_format, true, false);
	if (given->date_format != NULL)
		((Template *) linitial(own))->has_time = false;
	if (given->timestamp_format != NULL)
		((Template *) llast(own))->has_time = true;
	return (SfDateProfile){.has_given = own != NIL,
						   .fitting = list_concat_copy(own, usual_templates()),
						   .zones = palloc0(sizeof(SfKnownZones)),
						   .iso = true};
}

/* Returns whether the server knows a timestamp's zone, if that is given by name. */
static bool
admit_zone(SfDateProfile *profile, const SfTimestamp *timestamp)
{
	const char *name = timestamp->zone_name;
	uint32 len = timestamp->zone_name_len;
	char **slot;

	if (timestamp->zone != SF_ZONE_NAME ||
		(len == 3 && (pg_strncasecmp(name, "UTC", 3) == 0 || pg_strncasecmp(name, "GMT", 3) == 0)))
		return true;
	slot = &profile->zones->names[hash_bytes((const uint8 *) name, (int) len) % ZONE_SLOTS];
	if (*slot == NULL || strncmp(*slot, name, len) != 0 || (*slot)[len] != '\0')
	{
		if (!sf_is_zone_name(name, len, session_timezone))
			return false;
		*slot = *slot != NULL ? repalloc(*slot, len + 1) : palloc(len + 1);
		memcpy(*slot, name, len);
		(*slot)[len] = '\0';
	}
	if (profile->abbreviation == NULL && memchr(name, '/', len) == NULL)
		profile->abbreviation = pstrdup(*slot);
	return true;
}

/* Returns whether the server would round the seconds of a time or a timestamp. */
bool
sf_has_nanoseconds(const char *text, uint32 len)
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

/* Returns whether a value follows a template. */
static bool
follows(SfDateProfile *profile, const Template *template, const char *text, uint32 len)
{
	SfTimestamp timestamp;

	if (template->needs_type && !OidIsValid(profile->declared))
		return false;

	/* Any integer is a count since 1970, so only its size tells that it is one, and its unit. */
	if (template->digits > 0 && !(template->given && OidIsValid(profile->declared)) &&
		template->digits - sf_count_digits(text, text + len) > 1)
		return false;
	return sf_match_layout(&template->compiled.layout, text, len, &timestamp) ||
		   (sf_match_template(&template->compiled, text, len, &timestamp) &&
			admit_zone(profile, &timestamp));
}

/* Returns whether a value follows a template that the caller gave, even if it is a number too. */
bool
sf_follows_given_format(SfDateProfile *profile, const char *text, uint32 len)
{
	for (int i = 0; i < list_length(profile->fitting); i++)
	{
		const Template *template = list_nth(profile->fitting, i);

		if (template->given && len <= LONGEST_DATE && follows(profile, template, text, len))
			return true;
	}
	return false;
}

/*
 * Returns those of some templates that a value follows: the same list, if it is all. A bare date
 * follows those with a time too, but they are left out until a value has one.
 */
static List *
narrow(SfDateProfile *profile, List *templates, const char *text, uint32 len)
{
	List *fitting = NIL;
	const char *bare = NULL;
	int count = 0;

	while (count < list_length(templates) &&
		   follows(profile, list_nth(templates, count), text, len))
		count++;
	if (count == list_length(templates))
		return templates;
	for (int i = 0; i < list_length(templates); i++)
	{
		Template *template = list_nth(templates, i);

		if ((bare != NULL && template->day == bare) || !follows(profile, template, text, len))
			continue;
		fitting = lappend(fitting, template);
		bare = template->has_time ? NULL : template->day;
	}
	return fitting;
}

/* Returns the templates that add a time to those that the bare dates so far follow. */
static List *
with_times(const SfDateProfile *profile)
{
	List *timed = NIL;

	for (int i = 0; i < list_length(profile->fitting); i++)
		for (int j = 0; j < list_length(usual_templates()); j++)
		{
			const Template *bare = list_nth(profile->fitting, i);
			Template *other = list_nth(usual_templates(), j);

			if (!bare->has_time && bare->day != NULL && other->day == bare->day &&
				other->compiled.ndate_steps < other->compiled.nsteps)
				timed = lappend(timed, other);
		}
	return timed;
}

/* Admits an ISO 8601 value. With and without a zone do not mix: the missing ones are unknown. */
SF_INLINE bool
admit_iso(SfDateProfile *profile, const char *text, uint32 len)
{
	SfTimestamp timestamp;

	if (!(sf_parse_timestamp(text, len, &timestamp) ||
		  (sf_parse_zoned_timestamp(text, len, &timestamp) && admit_zone(profile, &timestamp))) ||
		(timestamp.zone == SF_ZONE_NONE ? profile->with_zone : profile->without_zone))
		return false;
	profile->has_time |= len > strlen("YYYY-MM-DD");
	profile->with_zone |= timestamp.zone != SF_ZONE_NONE;
	profile->without_zone |= timestamp.zone == SF_ZONE_NONE;
	return true;
}

/* Drops the templates that a value does not fit. If it fits none, it drops nothing and fails. */
bool
sf_admit_date(SfDateProfile *profile, const char *text, uint32 len)
{
	List *fitting;
	bool iso;

	if (len < SHORTEST_DATE || len > LONGEST_DATE)
		return false;
	iso = profile->iso && admit_iso(profile, text, len);
	fitting = narrow(profile, profile->fitting, text, len);
	if (!iso && fitting == NIL && list_length(profile->fitting) < list_length(usual_templates()))
		fitting = narrow(profile, with_times(profile), text, len);
	if (!iso && fitting == NIL)
		return false;
	profile->iso = iso;
	profile->fitting = fitting;
	profile->has_nanoseconds |= sf_has_nanoseconds(text, len);
	return true;
}

/* Returns the first row from this one on whose value does not have the layout of all templates. */
static int
admit_laid_out(List *templates, const SfFields *fields, int row, int nrows)
{
	SfTimestamp timestamp;

	for (; row < nrows; row++)
		for (int i = 0; i < list_length(templates) && fields->state[row] == 0; i++)
		{
			const Template *template = list_nth(templates, i);

			if (template->needs_type ||
				!sf_match_layout(&template->compiled.layout, fields->text[row], fields->len[row],
								 &timestamp))
				return row;
		}
	return row;
}

/* Admits the values that need no second look, and returns the row of the first other one. */
int
sf_admit_dates(SfDateProfile *profile, const SfFields *fields, int row, int nrows)
{
	bool timed = profile->has_time;
	int start = row;

	if (!profile->iso)
		return admit_laid_out(profile->fitting, fields, row, nrows);
	if (profile->has_given)
		return row;
	for (; row < nrows; row++)
	{
		uint32 len = fields->len[row];

		if (fields->state[row] == 0 &&
			((len > strlen("YYYY-MM-DD")) != timed ||
			 (!profile->has_nanoseconds && len > strlen("YYYY-MM-DD HH:MI:SS.FFFFFF") &&
			  sf_has_nanoseconds(fields->text[row], len)) ||
			 !admit_iso(profile, fields->text[row], len)))
			break;
	}

	/* Any ISO date follows the template that the first did, but a timestamp need not. */
	if (timed && row > start)
		profile->fitting = NIL;
	return row;
}

/* Returns the first template in which the day or the month, as order says, comes first; or NULL. */
static const Template *
template_with_order(const SfDateProfile *profile, char order)
{
	ListCell *cell;

	foreach (cell, profile->fitting)
		if (((Template *) lfirst(cell))->order == order)
			return lfirst(cell);
	return NULL;
}

/* Counts whether the day or the month comes first, if that is certain. */
void
sf_note_date_habits(const SfDateProfile *profile, SfHabits *habits)
{
	/* With a year of two digits, the first part may be that. */
	if (profile->fitting != NIL && ((Template *) linitial(profile->fitting))->has_century)
		habits->day_first += (template_with_order(profile, 'D') != NULL) -
							 (template_with_order(profile, 'M') != NULL);
}

/* Returns the option that takes a column's template. */
static const char *
option_of(const SfDateProfile *profile, bool has_time)
{
	if (OidIsValid(profile->declared))
		has_time = profile->declared != DATEOID;
	return has_time ? "timestamp_format" : "date_format";
}

/*
 * Chooses a template, or returns NULL if the century or the order of the parts is open. For
 * 03/04/2021 other columns may tell, and with points the day comes first wherever dates are written
 * so. A declared column must have some template; at the last a load asks DateStyle, as COPY does.
 */
static const Template *
choose_template(SfGuess *guess, SfGuessedColumn *column, const SfDateProfile *profile,
				const SfHabits *habits)
{
	const Template *chosen = linitial(profile->fitting);
	const Template *by_day = template_with_order(profile, 'D');
	const Template *by_month = template_with_order(profile, 'M');
	const char *option = option_of(profile, chosen->has_time);
	bool has_rival = by_day != NULL && by_month != NULL;
	bool day_first;

	if (chosen->given)
		return chosen;
	if (!OidIsValid(profile->declared) &&
		(!chosen->has_century || (has_rival && habits->day_first == 0 && by_day->source[2] != '.')))
	{
		StringInfo choices = makeStringInfo();

		for (int i = 0; i < list_length(profile->fitting); i++)
			appendStringInfo(choices, "%s'%s'", i > 0 ? " or " : "",
							 ((Template *) list_nth(profile->fitting, i))->source);
		column->doubt.message =
			psprintf("because its dates do not tell %s",
					 chosen->has_century ? "the day from the month" : "their century");
		column->doubt.hint =
			psprintf("To read them as dates, set %s %s.%s", option, choices->data,
					 chosen->has_century ? "" : " The years are then 1970 to 2069.");
		return NULL;
	}
	if (!has_rival)
		return chosen;
	day_first = habits->day_first != 0
					? habits->day_first > 0
					: by_day->source[2] != '/' || habits->semicolons || habits->decimal_comma > 0 ||
						  (guess->is_for_load && DateOrder == DATEORDER_DMY);
	chosen = day_first ? by_day : by_month;
	sf_add_notice(guess,
				  psprintf("column \"%s\" is read with the %s first, as %s", column->name,
						   day_first ? "day" : "month", chosen->source),
				  psprintf("If the %s comes first, set %s '%s'.", day_first ? "month" : "day",
						   option, (day_first ? by_month : by_day)->source))
		->names_rival = true;
	return chosen;
}

/* Gives a column its type and template. It stays text if a given template is in the way. */
void
sf_type_dates(SfGuess *guess, SfGuessedColumn *column, const SfDateProfile *profile,
			  const SfHabits *habits)
{
	const char *stamp = sf_is_given(guess, "timezone") ? "timestamptz" : "timestamp";
	const Template *chosen;
	const char *option;

	if (profile->abbreviation != NULL)
		sf_add_notice(
			guess,
			psprintf("in column \"%s\", %s is the zone that the server knows by that name",
					 column->name, profile->abbreviation),
			"If the file means another, set timezone_abbreviations.");
	if (profile->iso && !sf_is_given(guess, option_of(profile, profile->has_time)))
	{
		column->type = !profile->has_time ? "date" : profile->with_zone ? "timestamptz" : stamp;
		return;
	}
	chosen = profile->fitting != NIL ? choose_template(guess, column, profile, habits) : NULL;
	if (chosen == NULL)
		return;
	option = option_of(profile, chosen->has_time);
	if (chosen->has_time && (chosen->digits > 0 || strstr(chosen->source, "TZ") != NULL))
		column->type = "timestamptz";
	else
		column->type = chosen->has_time ? stamp : "date";
	if (chosen->given && !OidIsValid(profile->declared))
		return;
	column->options = sf_with_option(column->options, option, chosen->source);
	if (!chosen->has_century)
		sf_add_notice(
			guess,
			psprintf("in column \"%s\", two-digit years are read as 1970 to 2069, with %s",
					 column->name, chosen->source),
			psprintf("If that is wrong, set %s, or make the column text.", option));
}
