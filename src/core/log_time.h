/*
 * log_time.h
 *		The times in a log's lines: where one ends, though it may hold spaces, and what it means.
 *
 * A line must be followed by SF_PADDING readable bytes.
 */
#ifndef SF_CORE_LOG_TIME_H
#define SF_CORE_LOG_TIME_H

#include <stdbool.h>
#include <stdint.h>

/* The lengths of 05/Mar/2024:10:15:02 +0100 and of 2024-03-05 10:15:02+01:00. */
#define SF_LOG_TIME_LEN 26
#define SF_LOG_ISO_TIME_LEN 25

/* The last part of a time that belongs to a field, if what follows can be the next variable's. */
typedef enum SfLogTimeReach
{
	SF_LOG_TO_ZONE,
	SF_LOG_TO_CLOCK,
	SF_LOG_TO_DAY
} SfLogTimeReach;

typedef struct SfLogTimeStyle
{
	SfLogTimeReach reach;
	const struct SfTemplate *template; /* the column's, or NULL */
	bool template_has_clock;
	bool needs_day; /* a clock alone is no time; only sf_log_whole_time_end looks at this */
} SfLogTimeStyle;

extern bool sf_log_time_may_hold(const SfLogTimeStyle *style, const char *text);
extern const char *sf_log_time_end(const SfLogTimeStyle *style, const char *start, const char *end,
								   char stop);
extern const char *sf_log_whole_time_end(const SfLogTimeStyle *style, const char *start,
										 const char *end, char stop);
extern bool sf_log_time_to_iso(const char *text, uint32_t len, char *out);

#endif
