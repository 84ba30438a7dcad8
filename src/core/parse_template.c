/*
 * parse_template.c
 *		Dates and timestamps that follow a template such as DD/MM/YYYY HH24:MI.
 */
#include "core/parse_template.h"

#include "core/parse_epoch.h"

#define LOWER(letter) ((letter) | ('a' - 'A'))
#define HAS(compiled, part) (((compiled)->parts >> (part) &1) != 0)

/* Two-digit years below this are in the 2000s, as for the server. */
#define PIVOT_YEAR 70

/* Those up to SECOND are in the order of SfLayout's starts. */
typedef enum Part
{
	YEAR,
	MONTH,
	DAY,
	HOUR24,
	MINUTE,
	SECOND,
	HOUR12,
	AFTERNOON,
	FRACTION,
	ZONE_HOUR,
	ZONE_MINUTE,
	ZONE_WEST,
	ANY_ZONE,
	WEEKDAY,
	NPARTS
} Part;

typedef enum Reader
{
	READ_LITERAL,
	READ_MONTH_NAME,
	READ_MONTH_ABBREVIATION,
	READ_DAY_NAME,
	READ_DAY_ABBREVIATION,
	READ_MERIDIEM,
	READ_ANY_ZONE,
	READ_ZONE_HOUR, /* this and those below end in a digit */
	READ_NUMBER,    /* this and those below start with one too */
	READ_YEAR,
	READ_SHORT_YEAR,
	READ_FRACTION
} Reader;

typedef struct Keyword
{
	const char *name;
	Reader reader;
	Part part;
} Keyword;

/* A keyword comes before any that is its start. */
static const Keyword keywords[] = {
	{"yyyy", READ_YEAR, YEAR},
	{"yy", READ_SHORT_YEAR, YEAR},
	{"mm", READ_NUMBER, MONTH},
	{"month", READ_MONTH_NAME, MONTH},
	{"mon", READ_MONTH_ABBREVIATION, MONTH},
	{"dd", READ_NUMBER, DAY},
	{"day", READ_DAY_NAME, WEEKDAY},
	{"dy", READ_DAY_ABBREVIATION, WEEKDAY},
	{"hh24", READ_NUMBER, HOUR24},
	{"hh12", READ_NUMBER, HOUR12},
	{"am", READ_MERIDIEM, AFTERNOON},
	{"pm", READ_MERIDIEM, AFTERNOON},
	{"mi", READ_NUMBER, MINUTE},
	{"ss", READ_NUMBER, SECOND},
	{"ff", READ_FRACTION, FRACTION},
	{"tzh", READ_ZONE_HOUR, ZONE_HOUR},
	{"tzm", READ_NUMBER, ZONE_MINUTE},
	{"tz", READ_ANY_ZONE, ANY_ZONE},
};

const SfCalendarName sf_month_names[12] = {
	"january", "february", "march",     "april",   "may",      "june",
	"july",    "august",   "september", "october", "november", "december",
};

const SfCalendarName sf_day_names[7] = {"monday", "tuesday",  "wednesday", "thursday",
										"friday", "saturday", "sunday"};

/* Each has three more decimal places than the one before. */
static const char *const epoch_names[] = {"epoch", "epoch_ms", "epoch_us", "epoch_ns"};

/* Does the text start with this lower-case word, in any case? Stops at the first difference. */
static bool
starts_with(const char *text, const char *word)
{
	for (; *word != '\0'; text++, word++)
		if ((sf_is_letter(*text) ? LOWER(*text) : *text) != *word)
			return false;
	return true;
}

/* The keyword at the start of source, or NULL. */
static const Keyword *
find_keyword(const char *source)
{
	for (size_t i = 0; i < sizeof(keywords) / sizeof(keywords[0]); i++)
		if (starts_with(source, keywords[i].name))
			return &keywords[i];
	return NULL;
}

/* Adds the keyword or literal byte at *source, and steps over it. */
static const char *
add_step(SfTemplate *compiled, const char **source, bool quoted)
{
	const Keyword *keyword = quoted ? NULL : find_keyword(*source);
	SfTemplateStep step = {.reader = READ_LITERAL, .literal = **source};

	if (compiled->nsteps == SF_MAX_TEMPLATE_STEPS)
		return "The template is too long.";
	if (keyword != NULL)
	{
		if (HAS(compiled, keyword->part))
			return "The template has the same part twice. MM is the month, and MI the minute.";
		compiled->parts |= 1U << keyword->part;
		step = (SfTemplateStep){.reader = keyword->reader, .part = keyword->part};
	}
	else if (!quoted && sf_is_letter(step.literal) && step.literal != 'T' && step.literal != 'Z')
		return "The template has letters that are neither a keyword nor in double quotes.";
	*source += keyword != NULL ? strlen(keyword->name) : 1;
	compiled->steps[compiled->nsteps++] = step;
	return NULL;
}

/* Refuses a set of parts that names no point in time. */
static const char *
check_parts(const SfTemplate *compiled)
{
	bool has_hour = HAS(compiled, HOUR24) || HAS(compiled, HOUR12);

	if (!HAS(compiled, YEAR))
		return "The template has no year.";
	if (HAS(compiled, HOUR24) && HAS(compiled, HOUR12))
		return "The template has both HH24 and HH12.";
	if (HAS(compiled, ANY_ZONE) && HAS(compiled, ZONE_HOUR))
		return "The template has both TZ and TZH.";
	if (HAS(compiled, HOUR12) != HAS(compiled, AFTERNOON))
		return "HH12 and AM must be used together.";
	if (HAS(compiled, DAY) > HAS(compiled, MONTH) || has_hour > HAS(compiled, DAY) ||
		HAS(compiled, MINUTE) > has_hour || HAS(compiled, SECOND) > HAS(compiled, MINUTE) ||
		HAS(compiled, FRACTION) > HAS(compiled, SECOND) ||
		HAS(compiled, ZONE_MINUTE) > HAS(compiled, ZONE_HOUR))
		return "The template has a part without the next larger one.";
	return NULL;
}

/* Lets numbers have one digit wherever that cannot be ambiguous. */
static void
mark_shrinkable(SfTemplate *compiled)
{
	for (int i = 0; i < compiled->nsteps; i++)
	{
		SfTemplateStep *step = &compiled->steps[i];
		bool digit_before = i > 0 && step[-1].reader >= READ_ZONE_HOUR;
		bool digit_after = i + 1 < compiled->nsteps && step[1].reader >= READ_NUMBER;

		step->may_shrink = !digit_after && (!digit_before || step->reader == READ_ZONE_HOUR);
	}
}

/* Counts the steps of a date that only a time follows. A day has no midnight without its zone. */
static int
count_date_steps(const SfTemplate *compiled)
{
	int count = 0;
	bool has_time = false;

	for (int i = 0; i < compiled->nsteps; i++)
	{
		SfTemplateStep step = compiled->steps[i];

		if (step.reader == READ_LITERAL)
			continue;
		if (step.part > FRACTION ? step.part != WEEKDAY || has_time : step.part <= DAY && has_time)
			return compiled->nsteps;
		has_time |= step.part > DAY && step.part != WEEKDAY;
		count = has_time ? count : i + 1;
	}
	return has_time ? count : compiled->nsteps;
}

/* Adds a step that is a word to a layout; false if a layout cannot have it. */
static bool
lay_out_word(SfTemplateStep step, bool is_last, SfLayout *layout)
{
	if (step.reader == READ_ANY_ZONE)
		return (layout->ends_in_zone = is_last);
	if (step.reader == READ_DAY_ABBREVIATION)
		layout->weekday_start = (int8_t) layout->len;
	else if (step.reader == READ_MONTH_ABBREVIATION)
	{
		layout->month_is_word = true;
		layout->starts[MONTH] = (uint8_t) layout->len;
		layout->nstarts++;
	}
	else
		return false;
	layout->len += 3;
	return layout->len <= sizeof(layout->pattern);
}

/* Adds a literal or a number to a layout; false if a layout cannot have it. */
static bool
lay_out_step(SfTemplateStep step, SfLayout *layout)
{
	bool literal = step.reader == READ_LITERAL;
	uint32_t width = literal ? 1 : step.reader == READ_YEAR ? 4 : 2;

	if (layout->len + width > sizeof(layout->pattern) || step.part > SECOND ||
		!(literal || step.reader == READ_YEAR || step.reader == READ_NUMBER))
		return false;
	if (!literal)
	{
		layout->starts[step.part] = (uint8_t) layout->len;
		layout->nstarts++;
	}
	memset(layout->pattern + layout->len, literal ? step.literal : '0', width);
	memset(layout->limits + layout->len, literal ? 0 : 9, width);
	layout->len += width;
	return true;
}

/* Works out a template's layout, with or without words. */
static void
lay_out(const SfTemplate *compiled, bool with_words, SfLayout *layout)
{
	bool fits = HAS(compiled, DAY);

	*layout = (SfLayout){.weekday_start = -1};
	memset(layout->limits, UINT8_MAX, sizeof(layout->limits));
	for (int i = 0; i < compiled->nsteps && fits; i++)
		fits = lay_out_step(compiled->steps[i], layout) ||
			   (with_words && lay_out_word(compiled->steps[i], i == compiled->nsteps - 1, layout));
	if (!fits)
		layout->len = UINT32_MAX;
}

/* The decimal places of the epoch that a template names, or -1. */
static int
find_epoch_scale(const char *source, uint32_t len)
{
	for (size_t i = 0; i < sizeof(epoch_names) / sizeof(epoch_names[0]); i++)
		if (len == strlen(epoch_names[i]) && starts_with(source, epoch_names[i]))
			return 3 * (int) i;
	return -1;
}

/* Surrounding white space is dropped, as it is from values. */
const char *
sf_compile_template(const char *source, SfTemplate *compiled)
{
	uint32_t len = (uint32_t) strlen(source);
	const char *problem = NULL;
	bool quoted = false;

	compiled->nsteps = 0;
	compiled->parts = 0;
	sf_strip_spaces(&source, &len);
	compiled->epoch_scale = find_epoch_scale(source, len);
	compiled->layout = compiled->worded_layout = (SfLayout){.len = UINT32_MAX};
	if (compiled->epoch_scale >= 0)
		return NULL;
	for (const char *end = source + len; source < end && problem == NULL;)
	{
		if (*source == '"')
		{
			quoted = !quoted;
			source++;
		}
		else
			problem = add_step(compiled, &source, quoted);
	}
	if (problem != NULL)
		return problem;
	mark_shrinkable(compiled);
	compiled->ndate_steps = count_date_steps(compiled);
	lay_out(compiled, false, &compiled->layout);
	lay_out(compiled, true, &compiled->worded_layout);
	return quoted ? "The template has an unclosed double quote." : check_parts(compiled);
}

/*
 * Each reader returns the number of bytes that it took, or 0. It may run into the padding, since
 * the match then fails for having passed the field's end.
 */

/* Two digits, or one where that will do. */
SF_INLINE uint32_t
read_number(const char *text, const char *end, bool may_shrink, uint32_t *value)
{
	uint32_t first = (uint8_t) (text[0] - '0');
	uint32_t second = (uint8_t) (text[1] - '0');
	uint32_t two = (second <= 9) & (end - text > 1);

	*value = first + ((first * 9 + second) & (0 - two));
	return (first <= 9) & (two | may_shrink) ? 1 + two : 0;
}

/* A month or a weekday whose first three letters have given its number, whole or just those. */
static uint32_t
read_name(const char *text, const SfCalendarName *names, uint32_t number, bool whole)
{
	if (number == 0)
		return 0;
	if (!whole)
		return 3;
	return starts_with(text, names[number - 1]) ? (uint32_t) strlen(names[number - 1]) : 0;
}

/* Only a name with a slash has digits or signs: the server would count GMT+1 westwards. */
uint32_t
sf_measure_zone_name(const char *text, const char *end)
{
	const char *p = text;

	while (p < end && sf_is_letter(*p))
		p++;
	if (p > text && p < end && *p == '/')
		while (p < end && (sf_is_letter(*p) || sf_is_digit(*p) || *p == '/' || *p == '_' ||
						   *p == '+' || *p == '-'))
			p++;
	return (uint32_t) (p - text);
}

/* A zone's name, or an offset in any of its forms. */
static uint32_t
read_any_zone(const char *text, const char *end, SfTimestamp *zone)
{
	uint32_t len = sf_measure_zone_name(text, end);

	if (len == 0 && end - text >= 3)
	{
		len = 1 + sf_count_digits(text + 1, end);
		if (len == 3 && end - text >= 6 && text[3] == ':')
			len = 6;
	}
	return sf_parse_zone_or_name(text, len, zone) ? len : 0;
}

/* A sign and the hours of an offset. */
static uint32_t
read_zone_hour(const char *text, const char *end, bool may_shrink, uint32_t *parts)
{
	uint32_t count = read_number(text + 1, end, may_shrink, &parts[ZONE_HOUR]);

	parts[ZONE_WEST] = text[0] == '-';
	return (text[0] == '+' || text[0] == '-') && count > 0 ? 1 + count : 0;
}

/* The digits after a second's point. */
static uint32_t
read_fraction(const char *text, const char *end, uint32_t *value)
{
	uint32_t count = sf_count_digits(text, end);

	if (count > SF_MAX_FRACTION_DIGITS)
		return 0;
	*value = (uint32_t) sf_fraction_microseconds(text, count);
	return count;
}

/* Whatever a keyword stands for. */
SF_INLINE uint32_t
read_keyword(SfTemplateStep step, const char *text, const char *end, uint32_t *parts,
			 SfTimestamp *zone)
{
	uint32_t *value = &parts[step.part];

	switch (step.reader)
	{
		case READ_NUMBER:
			return read_number(text, end, step.may_shrink, value);
		case READ_YEAR:
			*value = sf_two_digits(text) * 100 + sf_two_digits(text + 2);
			return sf_two_digits(text) <= 99 && sf_two_digits(text + 2) <= 99 ? 4 : 0;
		case READ_SHORT_YEAR:
			*value = sf_two_digits(text) + (sf_two_digits(text) < PIVOT_YEAR ? 2000 : 1900);
			return sf_two_digits(text) <= 99 ? 2 : 0;
		case READ_MERIDIEM:
			*value = LOWER(text[0]) == 'p';
			return (*value | (LOWER(text[0]) == 'a')) && LOWER(text[1]) == 'm' ? 2 : 0;
		case READ_ZONE_HOUR:
			return read_zone_hour(text, end, step.may_shrink, parts);
		case READ_FRACTION:
			return read_fraction(text, end, value);
		case READ_ANY_ZONE:
			return read_any_zone(text, end, zone);
		case READ_DAY_NAME:
		case READ_DAY_ABBREVIATION:
			return read_name(text, sf_day_names, sf_find_weekday(text),
							 step.reader == READ_DAY_NAME);
		default:
			*value = sf_find_month(text);
			return read_name(text, sf_month_names, *value, step.reader == READ_MONTH_NAME);
	}
}

/* Puts the parts together, if each is in range. TZ has already set the timestamp's zone. */
SF_INLINE bool
assemble(const SfTemplate *compiled, const uint32_t *parts, SfTimestamp *timestamp)
{
	uint32_t hour = parts[HOUR24];
	int32_t days;
	int32_t seconds;

	if (HAS(compiled, HOUR12))
		hour = parts[HOUR12] - 1 < 12 ? parts[HOUR12] % 12 + 12 * parts[AFTERNOON] : 24;
	if (!sf_make_date(parts[YEAR], parts[MONTH], parts[DAY], &days) ||
		!sf_make_time(hour, parts[MINUTE], parts[SECOND], &seconds))
		return false;
	timestamp->seconds = (int64_t) days * SF_SECONDS_PER_DAY + seconds;
	timestamp->microseconds = (int32_t) parts[FRACTION];
	if (HAS(compiled, ANY_ZONE))
		return true;
	timestamp->zone = HAS(compiled, ZONE_HOUR) ? SF_ZONE_OFFSET : SF_ZONE_NONE;
	timestamp->offset =
		(int32_t) (parts[ZONE_HOUR] * 3600 + parts[ZONE_MINUTE] * 60) * (parts[ZONE_WEST] ? -1 : 1);
	return parts[ZONE_HOUR] <= SF_MAX_OFFSET_HOURS && parts[ZONE_MINUTE] < 60;
}

/* The steps are the same for every value, so their branches are predicted. */
bool
sf_match_template(const SfTemplate *compiled, const char *text, uint32_t len,
				  SfTimestamp *timestamp)
{
	uint32_t parts[NPARTS] = {[MONTH] = 1, [DAY] = 1, [HOUR12] = 12};
	const char *end;

	sf_strip_spaces(&text, &len);
	if (compiled->epoch_scale >= 0)
		return sf_parse_epoch(text, len, (uint32_t) compiled->epoch_scale, timestamp);
	end = text + len;
	for (int i = 0; i < compiled->nsteps; i++)
	{
		SfTemplateStep step = compiled->steps[i];
		uint32_t taken = step.reader == READ_LITERAL
							 ? *text == step.literal
							 : read_keyword(step, text, end, parts, timestamp);

		/* date and ctime() pad a day with a space, as in "Mar  5". */
		if (*text == ' ' && taken == 1 && end - text > 3 && text[1] == ' ' &&
			sf_is_digit(text[2]) && text[3] == ' ' && i > 0 &&
			compiled->steps[i - 1].reader == READ_MONTH_ABBREVIATION)
			taken++;
		text += taken;
		if (taken == 0 || text > end)
			return i == compiled->ndate_steps && text - taken == end &&
				   step.reader == READ_LITERAL && assemble(compiled, parts, timestamp);
	}
	return text == end && assemble(compiled, parts, timestamp);
}
