/*
 * spelling.h
 *		The options that say how numbers, dates and timestamps are written.
 */
#ifndef SF_COLUMN_SPELLING_H
#define SF_COLUMN_SPELLING_H

#include "column/converter.h"

extern void sf_apply_value_options(SfConverter *converter, const SfValueOptions *options);
extern char *sf_default_spelling(SfConverter *converter, const char *text, uint32 len);
extern ErrorData *sf_spelling_error(const SfConverter *converter, const char *text, uint32 len);

#endif
