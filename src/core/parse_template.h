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
 * DD, perhaps with HH24, MI and SS.
 */
typedef struct SfLayout
{
	uint32_t len;      /* UINT32_MAX if the template is not of that kind */
	uint8_t starts[6]; /* of those keywords, in that order */
	uint8_t nstarts;
	char pattern[32];   /* with 0 for each digit */
	uint8_t limits[32]; /* the most that a byte, exclusive-ored with the pattern's, may be */
} SfLayout;

typedef struct SfTemplate
{
	SfLayout layout;
	int nsteps;
	uint32_t parts; /* a bit for each that some step sets */
	SfTemplateStep steps[SF_MAX_TEMPLATE_STEPS];
} SfTemplate;

/*
 * Returns NULL, or a sentence that says what is wrong with the source. Keywords may be in any case.
 * Other letters than T and Z must stand in double quotes, so that a mistyped keyword is noticed.
 */
extern const char *sf_compile_template(const char *source, SfTemplate *compiled);

/* Matches a whole padded field but for surrounding white space. Parts left out are the first. */
extern bool sf_match_template(const SfTemplate *compiled, const char *text, uint32_t len,
							  SfTimestamp *timestamp);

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

/* A short cut to sf_match_template's result, which is still to be asked if this declines. */
SF_INLINE bool
sf_match_layout(const SfLayout *layout, const char *text, uint32_t len, SfTimestamp *timestamp)
{
	const uint8_t *starts = layout->starts;
	simde__m128i excess =
		simde_mm_or_si128(sf_layout_excess(layout, text, 0), sf_layout_excess(layout, text, 16));
	int32_t days;
	int32_t seconds = 0;

	if (len != layout->len ||
		simde_mm_movemask_epi8(simde_mm_cmpeq_epi8(excess, simde_mm_setzero_si128())) != 0xFFFF ||
		!sf_make_date(sf_known_digits(text + starts[0]) * 100 +
						  sf_known_digits(text + starts[0] + 2),
					  sf_known_digits(text + starts[1]), sf_known_digits(text + starts[2]), &days))
		return false;
	if (layout->nstarts > 3 &&
		!sf_make_time(sf_known_digits(text + starts[3]),
					  layout->nstarts > 4 ? sf_known_digits(text + starts[4]) : 0,
					  layout->nstarts > 5 ? sf_known_digits(text + starts[5]) : 0, &seconds))
		return false;
	*timestamp = (SfTimestamp){.seconds = (int64_t) days * SF_SECONDS_PER_DAY + seconds};
	return true;
}

/* The day on which a timestamp falls by its own clock. */
SF_INLINE int32_t
sf_timestamp_day(const SfTimestamp *timestamp)
{
	return (int32_t) (timestamp->seconds / SF_SECONDS_PER_DAY -
					  (timestamp->seconds % SF_SECONDS_PER_DAY < 0));
}

#endif
