/*
 * parse_template.h
 *		Dates and timestamps that follow a template such as DD/MM/YYYY HH24:MI.
 */
#ifndef SF_CORE_PARSE_TEMPLATE_H
#define SF_CORE_PARSE_TEMPLATE_H

#include "core/parse_datetime.h"

#define SF_MAX_TEMPLATE_STEPS 64

/* One keyword of a template, or one byte of a literal. */
typedef struct SfTemplateStep
{
	uint8_t reader;
	uint8_t part;    /* of the timestamp, that it sets */
	bool may_shrink; /* to one digit, as no number adjoins it */
	char literal;
} SfTemplateStep;

/*
 * What a value looks like when no digit is left out, for a template of literals and of YYYY, MM and
 * DD, perhaps with HH24, MI and SS. A layout with words may also have Mon for MM, Dy, and TZ at its
 * end.
 */
typedef struct SfLayout
{
	uint32_t len;      /* UINT32_MAX if the template is not of that kind */
	uint8_t starts[6]; /* of those keywords, in that order */
	uint8_t nstarts;
	bool month_is_word;
	bool ends_in_zone;    /* which len does not count */
	int8_t weekday_start; /* or -1 */
	char pattern[32];     /* with 0 for each digit */
	uint8_t limits[32];   /* the most that a byte, exclusive-ored with the pattern's, may be */
} SfLayout;

typedef struct SfTemplate
{
	SfLayout layout;
	SfLayout worded_layout;
	int epoch_scale; /* 0, 3, 6 or 9 decimal places for an epoch, which has no steps; else -1 */
	int nsteps;
	int ndate_steps; /* after which a value may end, and is then at midnight; or nsteps */
	uint32_t parts;  /* a bit for each that some step sets */
	SfTemplateStep steps[SF_MAX_TEMPLATE_STEPS];
} SfTemplate;

/* In English and in lower case. The days start with Monday. */
typedef char SfCalendarName[10];
extern const SfCalendarName sf_month_names[12], sf_day_names[7];

/*
 * Returns NULL, or a sentence that says what is wrong with the source. Keywords may be in any case.
 * Other letters than T and Z must stand in double quotes, so that a mistyped keyword is noticed.
 * The source may also be one of the words epoch, epoch_ms, epoch_us and epoch_ns.
 */
extern const char *sf_compile_template(const char *source, SfTemplate *compiled);

/* Matches a whole padded field but for surrounding white space. Parts left out are the first. */
extern bool sf_match_template(const SfTemplate *compiled, const char *text, uint32_t len,
							  SfTimestamp *timestamp);

/* The length of the zone abbreviation, or name with a slash, that starts at text; perhaps 0. */
extern uint32_t sf_measure_zone_name(const char *text, const char *end);

/* The number that two digits make. */
SF_INLINE uint32_t
sf_known_digits(const char *text)
{
	return (uint32_t) (text[0] * 10 + text[1] - '0' * 11);
}

/* By how much each of 16 bytes, from this position on, exceeds its limit. */
SF_INLINE simde__m128i
sf_layout_excess(const SfLayout *layout, const char *text, int position)
{
	return simde_mm_subs_epu8(simde_mm_xor_si128(sf_load_vector(text + position),
												 sf_load_vector(layout->pattern + position)),
							  sf_load_vector(layout->limits + position));
}

/* Do the first layout->len bytes have digits and literals where a layout has them? */
SF_INLINE bool
sf_fits_layout(const SfLayout *layout, const char *text)
{
	simde__m128i excess =
		simde_mm_or_si128(sf_layout_excess(layout, text, 0), sf_layout_excess(layout, text, 16));

	return simde_mm_movemask_epi8(simde_mm_cmpeq_epi8(excess, simde_mm_setzero_si128())) == 0xFFFF;
}

/* Makes the timestamp of a value that fits its layout. */
SF_INLINE bool
sf_read_layout(const SfLayout *layout, const char *text, uint32_t month, SfTimestamp *timestamp)
{
	const uint8_t *starts = layout->starts;
	int32_t days;
	int32_t seconds = 0;

	if (!sf_make_date(sf_known_digits(text + starts[0]) * 100 +
						  sf_known_digits(text + starts[0] + 2),
					  month, sf_known_digits(text + starts[2]), &days))
		return false;
	if (layout->nstarts > 3 &&
		!sf_make_time(sf_known_digits(text + starts[3]),
					  layout->nstarts > 4 ? sf_known_digits(text + starts[4]) : 0,
					  layout->nstarts > 5 ? sf_known_digits(text + starts[5]) : 0, &seconds))
		return false;
	*timestamp = (SfTimestamp){.seconds = (int64_t) days * SF_SECONDS_PER_DAY + seconds};
	return true;
}

/* A faster way to sf_match_template's result. If it declines, that function must still be asked. */
SF_INLINE bool
sf_match_layout(const SfLayout *layout, const char *text, uint32_t len, SfTimestamp *timestamp)
{
	return len == layout->len && sf_fits_layout(layout, text) &&
		   sf_read_layout(layout, text, sf_known_digits(text + layout->starts[1]), timestamp);
}

/*
 * The position, from 1, of three letters in any case among 16 words; 0 if they are not there. The
 * words are stored by column: all first letters, then all second ones, then all third ones.
 */
SF_INLINE uint32_t
sf_find_short_word(const char columns[3][17], const char *text)
{
	simde__m128i same = simde_mm_set1_epi8(-1);

	for (int i = 0; i < 3; i++)
		same = simde_mm_and_si128(
			same, simde_mm_cmpeq_epi8(sf_load_vector(columns[i]),
									  simde_mm_set1_epi8((int8_t) (text[i] | ('a' - 'A')))));
	return (uint32_t) __builtin_ffs(simde_mm_movemask_epi8(same));
}

/* The number of the English month that starts with three letters, or 0. */
SF_INLINE uint32_t
sf_find_month(const char *text)
{
	static const char columns[3][17] = {"jfmamjjasond", "aeapauuuecoe", "nbrrynlgptvc"};

	return sf_find_short_word(columns, text);
}

/* The same for the days of the week, from Monday. */
SF_INLINE uint32_t
sf_find_weekday(const char *text)
{
	static const char columns[3][17] = {"mtwtfss", "ouehrau", "neduitn"};

	return sf_find_short_word(columns, text);
}

/* sf_match_layout for a layout with words. A zone's name may hold any bytes here. */
SF_INLINE bool
sf_match_worded_layout(const SfLayout *layout, const char *text, uint32_t len,
					   SfTimestamp *timestamp)
{
	const char *month = text + layout->starts[1];

	if ((layout->ends_in_zone ? len <= layout->len : len != layout->len) ||
		!sf_fits_layout(layout, text) ||
		(layout->weekday_start >= 0 && sf_find_weekday(text + layout->weekday_start) == 0))
		return false;
	return sf_read_layout(layout, text,
						  layout->month_is_word ? sf_find_month(month) : sf_known_digits(month),
						  timestamp) &&
		   (!layout->ends_in_zone ||
			sf_parse_zone_or_name(text + layout->len, len - layout->len, timestamp));
}

/* The day on which a timestamp falls by its own clock. */
SF_INLINE int32_t
sf_timestamp_day(const SfTimestamp *timestamp)
{
	return (int32_t) (timestamp->seconds / SF_SECONDS_PER_DAY -
					  (timestamp->seconds % SF_SECONDS_PER_DAY < 0));
}

#endif
