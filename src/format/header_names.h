/*
 * header_names.h
 *		header 'names': finding the header, and mapping columns by it.
 */
#ifndef SF_FORMAT_HEADER_NAMES_H
#define SF_FORMAT_HEADER_NAMES_H

#include "format/reader.h"

extern void sf_map_header(SfReader *reader);
extern void sf_imply_trim(SfReader *reader, bool implied);

#endif
