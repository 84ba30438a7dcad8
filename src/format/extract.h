/*
 * extract.h
 *		One column's fields from a batch of csv or text.
 */
#ifndef SF_FORMAT_EXTRACT_H
#define SF_FORMAT_EXTRACT_H

#include "format/reader.h"

extern void sf_extract_delimited(SfReader *reader, int column, SfSelection selection,
								 const SfFields *fields, SfScratch *decoded);

#endif
