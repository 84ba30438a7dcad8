/*
 * transcode.h
 *		The stage that turns a file's encoding into the server's.
 *
 * It raises no error for bad bytes: they may lie in a line that is dropped, skipped or never
 * reached. It puts a NUL in their place, which no encoding allows, and remembers what they were.
 */
#ifndef SF_INPUT_TRANSCODE_H
#define SF_INPUT_TRANSCODE_H

#include "mb/pg_wchar.h"

#include "store/stream.h"

typedef struct SfTranscoder SfTranscoder;

typedef struct SfBadBytes
{
	uint64 offset;       /* of the NUL, in the stage's output */
	bool untranslatable; /* a valid character that the server encoding lacks */
	uint8 nreplaced;     /* how many bytes the NUL stands for */
	uint8 nshown;        /* how many the first of them announces */
	char bytes[MAX_MULTIBYTE_CHAR_LEN];
} SfBadBytes;

extern bool sf_needs_transcoder(int encoding, bool replace);
extern SfTranscoder *sf_transcoder_open(SfStream *below, int encoding, bool replace);
extern void sf_transcoder_restart(SfTranscoder *self);
extern const SfBadBytes *sf_transcoder_bad_bytes(const SfTranscoder *self, uint64 offset);
extern void sf_transcoder_forget(SfTranscoder *self, uint64 before);
extern SfBadBytes sf_describe_bad_bytes(int encoding, const char *p, size_t len);

/* utf16.c */
extern SfStream *sf_utf16_open(SfStream *below, bool big_endian);

#endif
