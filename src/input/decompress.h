/*
 * decompress.h
 *		gzip, zstd and lz4, recognised by their first bytes.
 */
#ifndef SF_INPUT_DECOMPRESS_H
#define SF_INPUT_DECOMPRESS_H

#include "input/source.h"

extern SfStream *sf_decompress(SfSource *source);

#endif
