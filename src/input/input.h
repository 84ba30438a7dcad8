/*
 * input.h
 *		One file or program as a buffer of bytes in the server encoding.
 *
 * This folder takes the bytes that a store has, and stacks the stages that make text of them:
 *
 *	source			an open file of any store (store/source.h)
 *	decompression	gzip, zstd, lz4, bzip2, xz or a member of a zip, told by the first bytes
 *	UTF-16			to UTF-8
 *	transcoder		to the server encoding
 *
 * Every stage is an SfStream, and one that a file does not need is left out, so a plain file is
 * read straight into the buffer. One memory context owns the source and every library's state,
 * so an error or a cancel leaks nothing.
 *
 * Nothing here knows of records. Invalid bytes are therefore passed on or marked, not refused: only
 * src/format can tell whether their line counts.
 */
#ifndef SF_INPUT_INPUT_H
#define SF_INPUT_INPUT_H

#include "common/options.h"
#include "input/archive.h"
#include "input/transcode.h"

typedef struct SfInput
{
	MemoryContext context; /* holds the stages */
	SfSource *source;      /* NULL while nothing is open */
	const SfOptions *options;
	SfStream *unpacked; /* the stage that gives the file's bytes, before any transcoding */
	SfStream *stream;   /* the last stage */
	SfTranscoder *transcoder;
	int encoding;        /* the file's */
	int verify_encoding; /* what non-ASCII bytes in the buffer must still be checked for */
	int bom_len;
	bool seekable; /* a regular file in which each LF byte is an LF */

	/* For a zip; otherwise NULL. */
	SfArchive *zip;
	const char *member;           /* the name of the one that is being read */
	MemoryContext member_context; /* holds its stages */

	/* The bytes not yet used are data[start] to data[end - 1]. The buffer has SF_PADDING. */
	char *data;
	size_t start;
	size_t end;
	size_t capacity;
	uint64 moved; /* data[i] is byte i + moved of the stream */
} SfInput;

extern SfInput *sf_input_create(void);
extern void sf_check_not_empty(const SfSource *source);
extern void sf_input_begin(SfInput *input, const SfOptions *options, SfSource *source);
extern void sf_input_open(SfInput *input, const SfOptions *options, const char *path);
extern void sf_input_open_bytes(SfInput *input, const SfOptions *options, const char *bytes,
								size_t len);
extern bool sf_input_next_member(SfInput *input);
extern void sf_input_close(SfInput *input);
extern void sf_input_shrink(SfInput *input);
extern size_t sf_input_fill(SfInput *input, size_t amount);
extern void sf_input_seek(SfInput *input, int64 start, int64 limit);
extern void sf_input_resume(SfInput *input, int64 offset);
extern int64 sf_input_bytes_read(const SfInput *input);
extern int64 sf_input_find_line(SfInput *input, int64 from, int64 nlines, char eol);
extern SfBadBytes sf_input_bad_bytes(const SfInput *input, const char *p);
extern const char *sf_encoding_name(int encoding);

/* May the buffer's bytes differ from the file's, other than by decompression? */
static inline bool
sf_input_is_transcoded(const SfInput *input)
{
	return input->stream != input->unpacked;
}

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
