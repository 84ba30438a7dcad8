/*
 * format_options.h
 *		The defaults and rules of the options that belong to JSON, logs and fixed width.
 */
#ifndef SF_COMMON_FORMAT_OPTIONS_H
#define SF_COMMON_FORMAT_OPTIONS_H

#include "common/option_types.h"

extern void sf_settle_format_options(SfOptions *options, List *given);
extern void sf_check_field_place(SfColumnOptions *column);

#endif
