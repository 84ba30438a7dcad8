/*
 * hints.h
 *		The option that would let a bad record be read.
 */
#ifndef SF_FORMAT_HINTS_H
#define SF_FORMAT_HINTS_H

#include "format/reader.h"

extern const char *sf_fault_hint(const SfReader *reader, const SfFault *fault);

#endif
