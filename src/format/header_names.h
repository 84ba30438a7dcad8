/*
 * header_names.h
 *		header 'names': finding the header, and mapping columns by it.
 */
#ifndef SF_FORMAT_HEADER_NAMES_H
#define SF_FORMAT_HEADER_NAMES_H

#include "format/reader.h"

extern void sf_map_header(SfReader *reader);

#endif
