/*
 * input.h
 *		One file or program as a buffer of bytes in the server encoding.
 */
#ifndef SF_INPUT_INPUT_H
#define SF_INPUT_INPUT_H

#include "common/options.h"
#include "input/source.h"
#include "input/transcode.h"

typedef struct SfInput
{
	MemoryContext context; /* holds the stages */
	SfSource *source;      /* NULL while nothing is open */
	SfStream *stream;      /* the last stage */
	SfTranscoder *transcoder;
	int encoding;        /* the file's */
	int verify_encoding; /* what non-ASCII bytes in the buffer must still be checked for */
	int bom_len;
	bool seekable; /* a regular file in which each LF byte is an LF */

	/* The bytes not yet used are data[start] to data[end - 1]. The buffer has SF_PADDING. */
	char *data;
	size_t start;
	size_t end;
	size_t capacity;
	uint64 moved; /* data[i] is byte i + moved of the stream */
} SfInput;

extern SfInput *sf_input_create(void);
extern void sf_input_open(SfInput *input, const SfOptions *options, const char *path);
extern void sf_input_open_bytes(SfInput *input, const SfOptions *options, const char *bytes,
								size_t len);
extern void sf_input_close(SfInput *input);
extern void sf_input_shrink(SfInput *input);
extern size_t sf_input_fill(SfInput *input, size_t amount);
extern void sf_input_seek(SfInput *input, int64 start, int64 limit);
extern SfBadBytes sf_input_bad_bytes(const SfInput *input, const char *p);
extern const char *sf_encoding_name(int encoding);

/* The bytes not yet used. */
static inline char *
sf_input_next(const SfInput *input)
{
	return input->data + input->start;
}

/* How many they are. */
static inline size_t
sf_input_len(const SfInput *input)
{
	return input->end - input->start;
}

#endif
