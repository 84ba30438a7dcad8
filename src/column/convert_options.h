/*
 * convert_options.h
 *		Gives a converter the value options that concern its type.
 */
#ifndef SF_COLUMN_CONVERT_OPTIONS_H
#define SF_COLUMN_CONVERT_OPTIONS_H

#include "column/converter.h"

extern void sf_apply_value_options(SfConverter *converter, const SfValueOptions *options);
extern void sf_check_date_order(SfConverter *converter, const char *text);

#endif
