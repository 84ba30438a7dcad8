/*
 * totals.h
 *		Refusing a row of totals at the end of a file, which would double every sum.
 */
#ifndef SF_FORMAT_TOTALS_H
#define SF_FORMAT_TOTALS_H

#include "format/reader.h"

extern size_t sf_find_totals(const SfReader *reader, size_t len);
extern bool sf_refuse_last_totals(SfReader *reader);

#endif
