/*
 * log_colors.h
 *		Logs that were written for a terminal, with sequences such as ESC[1;31m that set its
 * colours.
 *
 * These may stand anywhere, and differ from line to line. So a line is matched without them, and
 * they are dropped again from each field that is read.
 */
#ifndef SF_CORE_LOG_COLORS_H
#define SF_CORE_LOG_COLORS_H

#include "core/log_layout.h"

extern char *sf_log_drop_colors(const char *p, const char *end, char *out);
extern SfLogFit sf_log_match_colored(const SfLogLayout *layout, SfLogText line, char *room,
									 SfFieldSpan *spans, int *nfields);

#endif
