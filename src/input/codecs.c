/*
 * codecs.c
 *		The compression libraries behind one interface.
 */
#include "postgres.h"

#include <lz4frame.h>
#include <zstd.h>
#ifdef SF_USE_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif

#include "input/codecs.h"
#include "store/stream.h"

/* Raises an error if a library could not get its memory. */
static void
check_created(bool created)
{
	if (!created)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
}

#ifdef SF_USE_ISAL

/* isal_inflate can read a header itself, but loses its place if that spans two calls. */
typedef struct Gzip
{
	struct inflate_state state;
	struct isal_gzip_header header;
	bool in_header;
} Gzip;

static void
gzip_begin_member(Gzip *gzip)
{
	isal_inflate_reset(&gzip->state);
	gzip->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
	gzip->header = (struct isal_gzip_header){0};
	gzip->in_header = true;
}

static void *
gzip_create(void)
{
	Gzip *gzip = palloc0(sizeof(Gzip));

	isal_inflate_init(&gzip->state);
	gzip_begin_member(gzip);
	return gzip;
}

static const char *
gzip_step(void *argument, SfCodecStep *step)
{
	Gzip *gzip = argument;
	struct inflate_state *state = &gzip->state;
	int result;

	state->next_in = (uint8_t *) step->in;
	state->avail_in = (uint32_t) (step->in_end - step->in);
	state->next_out = (uint8_t *) step->out;
	state->avail_out = (uint32_t) (step->out_end - step->out);
	result = gzip->in_header ? isal_read_gzip_header(state, &gzip->header) : isal_inflate(state);
	if (result != ISAL_DECOMP_OK && result != ISAL_END_INPUT)
		return result == ISAL_INCORRECT_CHECKSUM ? "incorrect checksum" : "invalid data";

	gzip->in_header &= result == ISAL_END_INPUT;
	step->in = (char *) state->next_in;
	step->out = (char *) state->next_out;
	step->frame_ended = state->block_state == ISAL_BLOCK_FINISH;
	if (step->frame_ended)
		gzip_begin_member(gzip);
	return NULL;
}

#else

static void
gzip_free(void *state)
{
	inflateEnd(state);
}

static void *
gzip_create(void)
{
	z_stream *state = palloc0(sizeof(z_stream));

	sf_call_on_reset(gzip_free, state);

	/* Adding 16 to the window size asks for the gzip wrapper. */
	check_created(inflateInit2(state, MAX_WBITS + 16) == Z_OK);
	return state;
}

static const char *
gzip_step(void *argument, SfCodecStep *step)
{
	z_stream *state = argument;
	int result;

	state->next_in = (Bytef *) step->in;
	state->avail_in = (uInt) (step->in_end - step->in);
	state->next_out = (Bytef *) step->out;
	state->avail_out = (uInt) (step->out_end - step->out);
	result = inflate(state, Z_NO_FLUSH);
	if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
		return state->msg != NULL ? state->msg : zError(result);

	step->in = (char *) state->next_in;
	step->out = (char *) state->next_out;
	step->frame_ended = result == Z_STREAM_END;
	if (step->frame_ended)
		inflateReset(state);
	return NULL;
}

#endif

static void
zstd_free(void *state)
{
	ZSTD_freeDCtx(state);
}

/* The library's own limit on the window, 128 MB, is what bounds its memory. */
static void *
zstd_create(void)
{
	ZSTD_DCtx *state = ZSTD_createDCtx();

	check_created(state != NULL);
	sf_call_on_reset(zstd_free, state);
	return state;
}

static const char *
zstd_step(void *state, SfCodecStep *step)
{
	ZSTD_inBuffer in = {step->in, (size_t) (step->in_end - step->in), 0};
	ZSTD_outBuffer out = {step->out, (size_t) (step->out_end - step->out), 0};
	size_t result = ZSTD_decompressStream(state, &out, &in);

	if (ZSTD_isError(result))
		return ZSTD_getErrorName(result);
	step->in += in.pos;
	step->out += out.pos;
	step->frame_ended = result == 0;
	return NULL;
}

static void
lz4_free(void *state)
{
	LZ4F_freeDecompressionContext(state);
}

static void *
lz4_create(void)
{
	LZ4F_dctx *state = NULL;

	check_created(!LZ4F_isError(LZ4F_createDecompressionContext(&state, LZ4F_VERSION)));
	sf_call_on_reset(lz4_free, state);
	return state;
}

static const char *
lz4_step(void *state, SfCodecStep *step)
{
	size_t taken = (size_t) (step->in_end - step->in);
	size_t made = (size_t) (step->out_end - step->out);
	size_t result = LZ4F_decompress(state, step->out, &made, step->in, &taken, NULL);

	if (LZ4F_isError(result))
		return LZ4F_getErrorName(result);
	step->in += taken;
	step->out += made;
	step->frame_ended = result == 0;
	return NULL;
}

const SfCodec sf_codec_gzip = {"gzip", true, gzip_create, gzip_step};
const SfCodec sf_codec_zstd = {"zstd", false, zstd_create, zstd_step};
const SfCodec sf_codec_lz4 = {"lz4", false, lz4_create, lz4_step};
