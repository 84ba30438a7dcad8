/*
 * log_time.c
 *		Finding the end of a time in a log's line, and respelling the times of web servers.
 *
 * Only the outline of a time is looked at here. The column's converter checks it, so a time in a
 * spelling that needs a template reaches the converter whole, and the hint can name that template.
 */
#include "core/log_time.h"

#include "core/find_byte.h"
#include "core/parse_template.h"

/* No day, such as "Wednesday, September 25, 2024, ", and its hour take more bytes. */
#define LONGEST_DAY 40

/* Nor does a whole time, with the name of its zone. */
#define LONGEST_TIME 96

/* Where the day and the hour end in 2024-06-05 14:00. */
#define ISO_DAY_END 10
#define ISO_HOUR_END 13

/* A count of seconds since 1970 has had this many since 2001. */
#define EPOCH_DIGITS 10

/* A day has a number each for the year, the month and the day. */
#define DAY_NUMBERS 3

/* Does a byte stand between the parts of a day? */
static inline bool
is_day_punctuation(char c)
{
	return c == ' ' || c == '-' || c == '/' || c == '.' || c == ',';
}

/* How often a template has a byte as literal text. */
static int
count_literals(const SfTemplate *template, char byte)
{
	int count = 0;

	for (int i = 0; i < template->nsteps; i++)
		count += template->steps[i].literal == byte;
	return count;
}

/* Can the text at some place of a log's template, such as " [" or " $next", be part of a time? */
bool
sf_log_time_may_hold(const SfLogTimeStyle *style, const char *text)
{
	char c = text[text[0] == ' '];

	return is_day_punctuation(c) || c == ':' || c == '+' || c == '$' || c == '\0' || c == '\n' ||
		   sf_is_letter(c) || sf_is_digit(c) ||
		   (style->template != NULL && count_literals(style->template, c) > 0);
}

/*
 * The end of the time that follows a template up to a stop byte, or NULL. It holds that byte as
 * often as the template does, and its zone may have one more, as in +01:00.
 */
static const char *
follow_template(const SfTemplate *template, const char *start, const char *end, char stop)
{
	const char *limit = end - start > LONGEST_TIME ? start + LONGEST_TIME : end;
	const char *p = sf_find_byte(start, limit, stop, stop, stop);
	const char *next;
	SfTimestamp time;

	for (int i = count_literals(template, stop); i > 0 && p < limit; i--)
		p = sf_find_byte(p + 1, limit, stop, stop, stop);
	next = (stop == ':' || stop == '-') && p < limit ? sf_find_byte(p + 1, limit, stop, stop, stop)
													 : p;
	if (next > p && sf_match_template(template, start, (uint32_t) (next - start), &time))
		return next;
	return sf_match_template(template, start, (uint32_t) (p - start), &time) ? p : NULL;
}

/* Steps over digits. */
static inline const char *
skip_digits(const char *p, const char *end)
{
	return p + sf_count_digits(p, end);
}

/* Steps over letters. */
static inline const char *
skip_letters(const char *p, const char *end)
{
	while (p < end && sf_is_letter(*p))
		p++;
	return p;
}

/* Is a colon at p, and two digits after it? */
static inline bool
is_clock_part(const char *p, const char *end)
{
	return end - p > 2 && *p == ':' && sf_is_digit(p[1]) && sf_is_digit(p[2]) &&
		   (end - p == 3 || !sf_is_digit(p[3]));
}

/* Does a text start like 2024-06-05 14:00, as the times of most logs do? */
static inline bool
is_iso_timestamp(const char *p, const char *end)
{
	int32_t days;

	return end - p > ISO_HOUR_END && sf_parse_date(p, ISO_DAY_END, &days) &&
		   (p[ISO_DAY_END] == ' ' || p[ISO_DAY_END] == 'T') &&
		   sf_two_digits(p + ISO_DAY_END + 1) <= 99 && is_clock_part(p + ISO_HOUR_END, end);
}

/*
 * Steps over a day, if there is one, and an hour. Returns NULL unless minutes follow. *nnumbers
 * tells how many numbers the day has. Without the name of a month, they must be three in one word;
 * or if a time is sure to stand here, any word such as 03-05 or 20240305.
 */
static const char *
skip_to_minutes(const char *p, const char *end, bool is_sure, int *nnumbers)
{
	const char *start = p;
	const char *limit = end - p > LONGEST_DAY ? p + LONGEST_DAY : end;
	bool has_name = false;
	bool has_space = false;

	*nnumbers = DAY_NUMBERS;
	if (is_iso_timestamp(p, end))
		return p + ISO_HOUR_END;
	for (*nnumbers = 0; p < limit && *nnumbers <= DAY_NUMBERS;)
	{
		const char *next = skip_digits(p, end);

		if (next > p && next - p <= 2 && is_clock_part(next, end))
		{
			bool is_day =
				has_name ? *nnumbers < DAY_NUMBERS : *nnumbers == DAY_NUMBERS && !has_space;

			if (is_sure && !has_name && !has_space &&
				(*nnumbers == 1 ? sf_count_digits(start, end) == strlen("20240305")
								: *nnumbers == 2 && p - start == strlen("03-05 ")))
			{
				*nnumbers = DAY_NUMBERS;
				return next;
			}
			return is_day || *nnumbers == 0 ? next : NULL;
		}
		if (next > p)
			has_space |= (*nnumbers)++ > 0 && p[-1] == ' ';
		else
		{
			next = skip_letters(p, end);
			if (next - p < 3 || (sf_find_month(p) == 0 && sf_find_weekday(p) == 0))
				return NULL;
			has_name = true;
		}
		p = next + (next < end && (*next == 'T' || *next == ':' || (*next == '_' && is_sure)));
		while (p < limit && is_day_punctuation(*p))
			p++;
	}
	return NULL;
}

/* Steps over a day and a clock such as 20240605 140001 or 240605 140001, or returns NULL. */
static const char *
skip_compact_time(const char *p, const char *end)
{
	uint32_t ndigits = sf_count_digits(p, end);
	const char *clock = p + ndigits + 1;

	if ((ndigits != strlen("20240605") && ndigits != strlen("240605")) || clock >= end ||
		(clock[-1] != ' ' && clock[-1] != 'T') || sf_count_digits(clock, end) != strlen("140001") ||
		sf_two_digits(clock - 5) - 1 >= 12 || sf_two_digits(clock - 3) - 1 >= 31 ||
		sf_two_digits(clock) > 23 || clock[2] > '5' || clock[4] > '5')
		return NULL;
	return clock + strlen("140001");
}

/*
 * Steps over an offset such as +0100, -03:30 or +08. One that stands alone as a word might be the
 * next field, so there it must look like no ordinary number.
 */
static const char *
skip_offset(const char *p, const char *end, bool is_word)
{
	uint32_t ndigits = p < end && (*p == '+' || *p == '-') ? sf_count_digits(p + 1, end) : 0;
	uint32_t minutes;

	if (ndigits == 2 && is_clock_part(p + 3, end))
		return p + strlen("+01:00");
	if (ndigits == 2)
		return !is_word || p[1] == '0' ? p + strlen("+01") : p;
	if (ndigits != 4 || sf_two_digits(p + 1) > SF_MAX_OFFSET_HOURS)
		return p;
	minutes = sf_two_digits(p + 3);
	return !is_word || p[1] == '0' || minutes % 15 == 0 ? p + strlen("+0100") : p;
}

/*
 * Is a word an abbreviation that the time zone database uses today? The server's own list will not
 * do: it is a setting, and has words such as GET.
 */
static bool
is_zone_abbreviation(const char *word, size_t len)
{
	static const char abbreviations[][5] = {
		"UTC",  "GMT",  "ACDT", "ACST", "ADT",  "AEDT", "AEST", "AKDT", "AKST", "AST",
		"AWST", "BST",  "CAT",  "CDT",  "CEST", "CET",  "CST",  "ChST", "EAT",  "EDT",
		"EEST", "EET",  "EST",  "HDT",  "HKT",  "HST",  "IDT",  "IST",  "JST",  "KST",
		"MDT",  "MEST", "MET",  "MSK",  "MST",  "NDT",  "NST",  "NZDT", "NZST", "PDT",
		"PKT",  "PST",  "SAST", "SST",  "WAT",  "WEST", "WET",  "WIB",  "WIT",  "WITA"};
	char padded[sizeof(abbreviations[0])] = {0};

	/* The levels of a log, such as INFO and WARN, are spared the search. */
	if (len < 3 || len >= sizeof(padded) ||
		(word[len - 1] != 'T' && word[0] != 'U' && word[0] != 'M' && word[1] != 'I'))
		return false;
	memcpy(padded, word, len);
	for (size_t i = 0; i < sizeof(abbreviations) / sizeof(padded); i++)
		if (memcmp(padded, abbreviations[i], sizeof(padded)) == 0)
			return true;
	return false;
}

/* Steps over the name of a zone, such as Europe/Berlin. */
static const char *
skip_zone_name(const char *p, const char *end)
{
	static const char areas[][12] = {"Africa/",   "America/",   "Antarctica/", "Asia/",
									 "Atlantic/", "Australia/", "Canada/",     "Etc/",
									 "Europe/",   "Indian/",    "Pacific/",    "US/"};
	const char *start = p;
	const char *slash = skip_letters(p, end);

	for (size_t i = 0; slash < end && *slash == '/' && i < sizeof(areas) / sizeof(areas[0]); i++)
		if (strncmp(start, areas[i], strlen(areas[i])) == 0)
			while (p < end && (sf_is_letter(*p) || sf_is_digit(*p) || *p == '/' || *p == '_' ||
							   *p == '-' || *p == '+'))
				p++;
	return p;
}

/* What a time may still lack after its clock. */
typedef struct Lacking
{
	bool zone;
	bool zone_name; /* which only a time with its day can have */
	bool year;
} Lacking;

/* Steps over AM, PM, or a part that is lacking. */
static const char *
skip_suffix(const char *p, const char *end, Lacking *lacking)
{
	const char *next = skip_letters(p, end);

	if (next - p == 2 && strchr("AaPp", p[0]) != NULL && (p[1] == 'M' || p[1] == 'm'))
		return next;
	if (lacking->year && sf_count_digits(p, end) == 4)
	{
		lacking->year = false;
		return p + 4;
	}
	if (!lacking->zone)
		return p;
	if (!is_zone_abbreviation(p, (size_t) (next - p)))
		next = next > p && lacking->zone_name ? skip_zone_name(p, end) : skip_offset(p, end, true);
	lacking->zone = next == p;
	return next;
}

/*
 * The end of a time that has a clock such as 14:00, in any usual spelling; or else start. If it is
 * to be whole, any punctuation may follow it.
 */
static const char *
follow_outline(const SfLogTimeStyle *style, const char *start, const char *end, char stop,
			   bool whole)
{
	SfLogTimeReach reach = style->reach;
	bool with_zone = reach != SF_LOG_TO_CLOCK;
	int nnumbers;
	const char *p = skip_to_minutes(start, end, whole, &nnumbers);
	const char *minutes = p;
	const char *next;
	Lacking lacking;

	if (p != NULL)
		p += is_clock_part(p + strlen(":00"), end) ? strlen(":00:00") : strlen(":00");
	else if (style->needs_day && style->template == NULL)
	{
		p = minutes = skip_compact_time(start, end);
		nnumbers = DAY_NUMBERS;
	}
	if (p == NULL ||
		(reach == SF_LOG_TO_DAY && memchr(start, stop, (size_t) (minutes - start)) != NULL))
		return start;
	if (whole && style->needs_day && nnumbers == 0)
		return start;
	if (end - p > 1 && *p != stop && sf_is_digit(p[1]) &&
		(*p == '.' || *p == ',' || (whole && *p == ':' && sf_count_digits(p + 1, end) == 3)))
		p = skip_digits(p + 1, end);
	next = with_zone && *p != stop ? skip_offset(p, end, false) : p;
	next += whole && with_zone && next == p && p < end && *p == 'Z' && stop != 'Z';
	lacking =
		(Lacking){.zone = with_zone && next == p, .zone_name = nnumbers > 0, .year = nnumbers == 1};

	for (p = next; p < end && *p == ' '; p = next)
	{
		next = skip_suffix(p + 1, end, &lacking);
		if (next == p + 1 || (next < end && *next != ' ' && *next != stop &&
							  (!whole || sf_is_letter(*next) || sf_is_digit(*next))))
			break;
	}
	return p;
}

/*
 * How far the time at start reaches at least, given the byte that follows it in the log's template.
 * A template with a clock has the last word. One without must not leave a clock to the next field.
 */
const char *
sf_log_time_end(const SfLogTimeStyle *style, const char *start, const char *end, char stop)
{
	const char *matched =
		style->template != NULL ? follow_template(style->template, start, end, stop) : NULL;
	const char *outlined = start;

	if (matched == NULL || !style->template_has_clock)
		outlined = follow_outline(style, start, end, stop, false);
	return matched != NULL && matched > outlined ? matched : outlined;
}

/* Does a text start with seconds since boot, which the kernel writes as [    1.250000]? */
static bool
is_uptime(const char *start, const char *end)
{
	const char *point = skip_digits(start, end);
	const char *closer = point + strlen(".250000");

	return point > start && closer < end && *point == '.' && *closer == ']' &&
		   skip_digits(point + 1, end) == closer;
}

/* Where the time at start ends, or NULL if there is none. This is what starts a log's entry. */
const char *
sf_log_whole_time_end(const SfLogTimeStyle *style, const char *start, const char *end, char stop)
{
	const char *p = follow_outline(style, start, end, stop, true);
	const char *matched = NULL;

	if (style->template != NULL && (p == start || (p < end && *p != stop)) &&
		(style->template->epoch_scale < 0 || sf_count_digits(start, end) >= EPOCH_DIGITS))
		matched = follow_template(style->template, start, end, stop);
	if (matched != NULL && matched > p)
		return matched;
	if (p == start && !style->needs_day &&
		(sf_count_digits(start, end) >= EPOCH_DIGITS || is_uptime(start, end)))
	{
		p = skip_digits(start, end);
		p = p < end && *p == '.' && stop != '.' ? skip_digits(p + 1, end) : p;
	}
	return p > start ? p : NULL;
}

/*
 * Writes a time such as 05/Mar/2024:10:15:02 +0100 in ISO 8601, which the converters read fastest.
 * Returns false for any other layout. The digits are only moved, and the converter checks them.
 */
bool
sf_log_time_to_iso(const char *text, uint32_t len, char *out)
{
	static const char months[12][5] = {"/Jan", "/Feb", "/Mar", "/Apr", "/May", "/Jun",
									   "/Jul", "/Aug", "/Sep", "/Oct", "/Nov", "/Dec"};
	int month = 0;

	if (len != SF_LOG_TIME_LEN || text[6] != '/' || text[11] != ':' || text[20] != ' ' ||
		(text[21] != '+' && text[21] != '-'))
		return false;

	/* A character of several bytes must not be taken apart. */
	for (uint32_t i = 0; i < SF_LOG_TIME_LEN; i++)
		month |= text[i] & 0x80;
	while (month < 12 && memcmp(text + 2, months[month], 4) != 0)
		month++;
	if (month++ >= 12)
		return false;

	memcpy(out, text + 7, 4);
	out[4] = out[7] = '-';
	out[5] = (char) ('0' + month / 10);
	out[6] = (char) ('0' + month % 10);
	memcpy(out + 8, text, 2);
	out[10] = ' ';
	memcpy(out + 11, text + 12, 8);
	memcpy(out + 19, text + 21, 3);
	out[22] = ':';
	memcpy(out + 23, text + 24, 2);
	return true;
}
