/*
 * codecs.h
 *		The compression libraries behind one interface.
 */
#ifndef SF_INPUT_CODECS_H
#define SF_INPUT_CODECS_H

/* One call's input and output. A codec moves the pointers past what it took and made. */
typedef struct SfCodecStep
{
	char *in;
	char *in_end;
	char *out;
	char *out_end;
	bool frame_ended; /* set by the codec, which is then ready for another frame */
} SfCodecStep;

typedef struct SfCodec
{
	const char *name;
	bool zero_padded; /* may zero bytes follow a frame? */

	/* Makes a state that lasts as long as the current memory context. */
	void *(*create)(void);

	/* Returns NULL, or what is wrong with the input. */
	const char *(*step)(void *state, SfCodecStep *step);
} SfCodec;

extern const SfCodec sf_codec_gzip;
extern const SfCodec sf_codec_zstd;
extern const SfCodec sf_codec_lz4;

#endif
