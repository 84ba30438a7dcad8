/*
 * money.h
 *		Money under the options for numbers.
 */
#ifndef SF_COLUMN_MONEY_H
#define SF_COLUMN_MONEY_H

#include "column/converter.h"

extern void sf_allow_locale_spelling(SfValueOptions *options);
extern ErrorData *sf_localize_money(const SfConverter *converter, const char *text, uint32 len,
									char *number);

#endif
