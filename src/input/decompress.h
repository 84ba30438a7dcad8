/*
 * decompress.h
 *		Compressed files and archives, recognised by their first bytes.
 */
#ifndef SF_INPUT_DECOMPRESS_H
#define SF_INPUT_DECOMPRESS_H

#include "input/archive.h"

/*
 * A source's bytes, unpacked. If they are not compressed, this is the source's own stream. For a
 * zip it is *zip, which stands before its first member; otherwise *zip is NULL.
 */
extern SfStream *sf_unpack(SfSource *source, SfArchive **zip);

/* The same, where the first member of a zip is enough. */
extern SfStream *sf_decompress(SfSource *source);

#endif
