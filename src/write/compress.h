/*
 * compress.h
 *		The compression libraries behind one interface for writing.
 */
#ifndef SF_WRITE_COMPRESS_H
#define SF_WRITE_COMPRESS_H

#include "lib/stringinfo.h"

typedef struct SfCompressor
{
	/* Begins a frame, with a state that lasts as long as the current memory context. */
	void *(*create)(StringInfo out);

	/* Takes all of the input, and appends what is ready. The last call ends the frame. */
	void (*compress)(void *state, const char *data, size_t len, bool last, StringInfo out);
} SfCompressor;

extern const SfCompressor *sf_compressor_for_name(const char *name);

#endif
