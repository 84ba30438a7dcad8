/*
 * value_hints.h
 *		The option that would let a bad value be read.
 */
#ifndef SF_SNIFF_VALUE_HINTS_H
#define SF_SNIFF_VALUE_HINTS_H

#include "scan/hints.h"

extern const char *sf_value_hint(const SfRefusedValue *place, bool may_show_record);

#endif
