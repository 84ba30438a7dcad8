/*
 * bytes.h
 *		A source whose bytes are already in memory, so that a sample can be read as a file is.
 */
#ifndef SF_STORE_BYTES_H
#define SF_STORE_BYTES_H

#include "store/source.h"

extern SfSource *sf_source_of_bytes(const char *bytes, size_t len);

#endif
