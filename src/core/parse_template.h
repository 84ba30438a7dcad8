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

typedef struct SfTemplate
{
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

/* The day on which a timestamp falls by its own clock. */
SF_INLINE int32_t
sf_timestamp_day(const SfTimestamp *timestamp)
{
	return (int32_t) (timestamp->seconds / SF_SECONDS_PER_DAY -
					  (timestamp->seconds % SF_SECONDS_PER_DAY < 0));
}

#endif
