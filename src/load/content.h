/*
 * content.h
 *		A file's bytes after decompression, and fingerprints by which to know them again.
 */
#ifndef SF_LOAD_CONTENT_H
#define SF_LOAD_CONTENT_H

#include "load/load.h"
#include "store/files.h"
#include "store/source.h"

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

/* The content of a zip is the member that the source reads if there is one, and else the zip. */
typedef struct SfContent
{
	SfSource *source;    /* it ends where the file did when it was listed */
	const char *members; /* the source's archive_members */
	bool is_compressed;  /* as one stream */
	bool is_zip;
	bool is_interrupted; /* see sf_is_interrupted */
	bool is_settled;     /* nobody is taken to be writing the file */
	bool is_partial;     /* it is not settled, and breaks off or may not be read yet */

	MemoryContext stream_context;
	SfStream *stream;
	int64 stream_offset;
	char *buffer; /* of two blocks */
	char *head;   /* the first block, once it has been read */
	size_t head_len;
} SfContent;

extern bool sf_is_interrupted(const SfFile *file);
extern bool sf_is_settled(const SfLoad *load, const SfFile *file);
extern bool sf_is_fresh(const SfLoad *load, const SfFile *file);
extern bool sf_is_as_listed(const SfLoad *load, const SfFile *file);
extern void sf_refuse_restless_file(const char *name);

extern bool sf_is_fault_of_reading(const ErrorData *error);
extern ErrorData *sf_test_file(const SfLoad *load, const SfFile *file);

extern SfContent *sf_content_open(const SfLoad *load, const SfFile *file);
extern List *sf_content_member_names(SfContent *content, const char *pattern);
extern size_t sf_content_read(SfContent *content, int64 offset, char *buffer, size_t size);
extern SfFingerprint sf_extend_fingerprint(SfContent *content, SfFingerprint known, int64 length);
extern bool sf_content_starts_with(SfContent *content, const SfFingerprint *part);
extern bool sf_content_has_ends_of(SfContent *content, const SfFingerprint *part);
extern bool sf_content_may_grow_into(SfContent *content, const SfFingerprint *part);

#endif
