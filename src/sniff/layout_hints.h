/*
 * layout_hints.h
 *		The options of a table that would let a bad record be read.
 */
#ifndef SF_SNIFF_LAYOUT_HINTS_H
#define SF_SNIFF_LAYOUT_HINTS_H

#include "sniff/failure.h"

extern const char *sf_layout_hint(SfFailure *failure);
extern const char *sf_line_hint(SfFailure *failure);

#endif
