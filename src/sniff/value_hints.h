/*
 * value_hints.h
 *		The options of a column that would let a bad value be read.
 */
#ifndef SF_SNIFF_VALUE_HINTS_H
#define SF_SNIFF_VALUE_HINTS_H

#include "sniff/failure.h"

extern const char *sf_value_hint(const SfFailure *failure, const char **other_type);

#endif
