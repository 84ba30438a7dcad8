/*
 * content.h
 *		A file's bytes after decompression, and fingerprints by which to know them again.
 */
#ifndef SF_LOAD_CONTENT_H
#define SF_LOAD_CONTENT_H

#include "input/files.h"
#include "input/source.h"

#define SF_FINGERPRINT_BLOCK 65536

/* Hashes of the first length bytes of some content. All zeros stands for none of it. */
typedef struct SfFingerprint
{
	int64 length;
	uint64 head;  /* of as many of the first bytes as fit a block */
	uint64 tail;  /* likewise, of the last */
	uint64 chain; /* of all full blocks, each hash being the seed of the next */
	uint64 whole; /* the same, and then of the remaining bytes */
} SfFingerprint;

typedef struct SfContent
{
	SfSource *source;   /* it ends where the file did when it was listed */
	bool is_compressed; /* as one stream */
	bool is_zip;
	bool is_settled; /* nobody is taken to be writing the file */
	bool is_partial; /* it is not settled, and its compressed data has broken off */

	MemoryContext stream_context;
	SfStream *stream;
	int64 stream_offset;
	char *buffer; /* of two blocks */
} SfContent;

extern SfContent *sf_content_open(const SfRoot *root, const SfFile *file,
								  TimestampTz settled_before);
extern size_t sf_content_read(SfContent *content, int64 offset, char *buffer, size_t size);
extern SfFingerprint sf_extend_fingerprint(SfContent *content, SfFingerprint known, int64 length);
extern bool sf_content_starts_with(SfContent *content, const SfFingerprint *part);
extern bool sf_content_has_ends_of(SfContent *content, const SfFingerprint *part);

#endif
