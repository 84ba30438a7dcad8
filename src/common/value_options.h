/*
 * value_options.h
 *		Checks and compiles the options that say how numbers, dates and timestamps are written.
 *
 * Each function raises an error for a value that cannot be used.
 */
#ifndef SF_COMMON_VALUE_OPTIONS_H
#define SF_COMMON_VALUE_OPTIONS_H

#include "pgtime.h"

#include "common/option_types.h"
#include "core/parse_template.h"

extern bool sf_check_separators(const char *decimal, const char *thousands);
extern SfTemplate *sf_option_template(const char *option, const char *source);
extern pg_tz *sf_option_zone(const char *name);
extern void sf_check_value_options(const SfValueOptions *options);

#endif
