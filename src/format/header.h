/*
 * header.h
 *		Reading a file's header.
 */
#ifndef SF_FORMAT_HEADER_H
#define SF_FORMAT_HEADER_H

#include "format/reader.h"

extern void sf_read_header(SfReader *reader);

#endif
