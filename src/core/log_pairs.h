/*
 * log_pairs.h
 *		The grammar of logfmt: level=info msg="request done" cached
 *
 * A line starts an entry if it begins with a key and an equals sign. After that a key may stand
 * alone, which means true. A line must be followed by SF_PADDING readable bytes.
 */
#ifndef SF_CORE_LOG_PAIRS_H
#define SF_CORE_LOG_PAIRS_H

#include "core/log_template.h"

/* The most that sf_log_decode_value adds to a value's length. */
#define SF_LOG_VALUE_GROWTH 4

typedef struct SfLogPair
{
	SfLogText key;
	SfFieldSpan value; /* if it is escaped, it has its quotes, or is empty for a key alone */
} SfLogPair;

extern SfLogFit sf_log_next_pair(const char *line, const char **at, const char *end,
								 SfLogPair *pair);
extern bool sf_log_is_pairs(const char *line, const char *end);
extern char *sf_log_decode_value(const char **at, const char *end, char *out);

#endif
