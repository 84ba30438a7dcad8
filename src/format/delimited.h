/*
 * delimited.h
 *		Starting on a file of csv or text.
 */
#ifndef SF_FORMAT_DELIMITED_H
#define SF_FORMAT_DELIMITED_H

#include "format/reader.h"

extern void sf_begin_delimited_header(SfReader *reader);

#endif
