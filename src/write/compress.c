/*
 * compress.c
 *		The compression libraries behind one interface for writing.
 *
 * Every frame carries a checksum of its content, so that a scan notices damage to an archive.
 */
#include "postgres.h"

#include <lz4frame.h>
#include <zstd.h>
#ifdef SF_USE_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif

#include "store/stream.h"
#include "write/compress.h"

/* How much output one call to a library may make. */
#define STEP_SIZE 65536

/* Raises an error unless a library's call went well. The problem is NULL if it gives no text. */
static void
check(bool succeeded, const char *library, const char *problem)
{
	if (!succeeded)
		ereport(ERROR,
				(errcode(ERRCODE_SYSTEM_ERROR), errmsg("could not compress data with %s", library),
				 problem != NULL ? errdetail_internal("%s", problem) : 0));
}

/* Returns room for size bytes at the end of a buffer. */
static void *
room_in(StringInfo out, size_t size)
{
	enlargeStringInfo(out, (int) size);
	return out->data + out->len;
}

#ifdef SF_USE_ISAL

static void *
gzip_create(StringInfo out)
{
	struct isal_zstream *state = palloc0(sizeof(struct isal_zstream));

	isal_deflate_init(state);
	state->gzip_flag = IGZIP_GZIP;
	state->level = 2;
	state->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
	state->level_buf = palloc0(state->level_buf_size);
	return state;
}

static void
gzip_compress(void *argument, const char *data, size_t len, bool last, StringInfo out)
{
	struct isal_zstream *state = argument;

	state->next_in = (uint8_t *) data;
	state->avail_in = (uint32_t) len;
	state->end_of_stream = last;
	while (last ? state->internal_state.state != ZSTATE_END : state->avail_in > 0)
	{
		state->next_out = room_in(out, STEP_SIZE);
		state->avail_out = STEP_SIZE;
		check(isal_deflate(state) == COMP_OK, "gzip", NULL);
		out->len += STEP_SIZE - (int) state->avail_out;
	}
}

#else

static void
gzip_free(void *state)
{
	deflateEnd(state);
}

static void *
gzip_create(StringInfo out)
{
	z_stream *state = palloc0(sizeof(z_stream));

	sf_call_on_reset(gzip_free, state);

	/* Adding 16 to the window size asks for the gzip wrapper. */
	check(deflateInit2(state, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, MAX_MEM_LEVEL,
					   Z_DEFAULT_STRATEGY) == Z_OK,
		  "gzip", NULL);
	return state;
}

static void
gzip_compress(void *argument, const char *data, size_t len, bool last, StringInfo out)
{
	z_stream *state = argument;
	int result = Z_OK;

	state->next_in = (Bytef *) data;
	state->avail_in = (uInt) len;
	while (last ? result != Z_STREAM_END : state->avail_in > 0)
	{
		state->next_out = room_in(out, STEP_SIZE);
		state->avail_out = STEP_SIZE;
		result = deflate(state, last ? Z_FINISH : Z_NO_FLUSH);
		check(result == Z_OK || result == Z_STREAM_END, "gzip", zError(result));
		out->len += STEP_SIZE - (int) state->avail_out;
	}
}

#endif

/* Returns a result of zstd's, unless it is an error. */
static size_t
zstd_result(size_t result)
{
	check(!ZSTD_isError(result), "zstd", ZSTD_getErrorName(result));
	return result;
}

static void
zstd_free(void *state)
{
	ZSTD_freeCCtx(state);
}

static void *
zstd_create(StringInfo out)
{
	ZSTD_CCtx *state = ZSTD_createCCtx();

	check(state != NULL, "zstd", NULL);
	sf_call_on_reset(zstd_free, state);
	zstd_result(ZSTD_CCtx_setParameter(state, ZSTD_c_checksumFlag, 1));
	return state;
}

static void
zstd_compress(void *state, const char *data, size_t len, bool last, StringInfo out)
{
	ZSTD_inBuffer in = {data, len, 0};
	size_t unwritten = 1;

	while (last ? unwritten > 0 : in.pos < in.size)
	{
		ZSTD_outBuffer room = {room_in(out, STEP_SIZE), STEP_SIZE, 0};

		unwritten = zstd_result(
			ZSTD_compressStream2(state, &room, &in, last ? ZSTD_e_end : ZSTD_e_continue));
		out->len += (int) room.pos;
	}
}

static const LZ4F_preferences_t lz4_preferences = {
	.frameInfo = {.contentChecksumFlag = LZ4F_contentChecksumEnabled}};

/* Returns a result of lz4's, unless it is an error. */
static int
lz4_result(size_t result)
{
	check(!LZ4F_isError(result), "lz4", LZ4F_getErrorName(result));
	return (int) result;
}

static void
lz4_free(void *state)
{
	LZ4F_freeCompressionContext(state);
}

static void *
lz4_create(StringInfo out)
{
	LZ4F_cctx *state = NULL;
	void *room = room_in(out, LZ4F_HEADER_SIZE_MAX);

	lz4_result(LZ4F_createCompressionContext(&state, LZ4F_VERSION));
	sf_call_on_reset(lz4_free, state);
	out->len += lz4_result(LZ4F_compressBegin(state, room, LZ4F_HEADER_SIZE_MAX, &lz4_preferences));
	return state;
}

static void
lz4_compress(void *state, const char *data, size_t len, bool last, StringInfo out)
{
	size_t size = LZ4F_compressBound(len, &lz4_preferences);
	void *room = room_in(out, size);

	out->len += lz4_result(LZ4F_compressUpdate(state, room, size, data, len, NULL));
	if (last)
	{
		room = room_in(out, size);
		out->len += lz4_result(LZ4F_compressEnd(state, room, size, NULL));
	}
}

static const SfCompressor gzip_compressor = {gzip_create, gzip_compress};
static const SfCompressor zstd_compressor = {zstd_create, zstd_compress};
static const SfCompressor lz4_compressor = {lz4_create, lz4_compress};

/* Plain bytes under an extension that has no compressor here would only mislead. */
static const struct
{
	const char *extension;
	const SfCompressor *compressor;
} extensions[] = {{".gz", &gzip_compressor},
				  {".gzip", &gzip_compressor},
				  {".zst", &zstd_compressor},
				  {".zstd", &zstd_compressor},
				  {".lz4", &lz4_compressor},
				  {".bz2", NULL},
				  {".xz", NULL},
				  {".zip", NULL},
				  {".7z", NULL}};

/* Returns the compressor that a file's name asks for, or NULL if it asks for none. */
const SfCompressor *
sf_compressor_for_name(const char *name)
{
	const char *extension = strrchr(name, '.');

	for (size_t i = 0; i < lengthof(extensions) && extension != NULL; i++)
	{
		if (pg_strcasecmp(extension, extensions[i].extension) != 0)
			continue;
		if (extensions[i].compressor == NULL)
			ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
							errmsg("files that end in \"%s\" cannot be written", extension),
							errhint("For compression, end the name in .gz, .zst or .lz4.")));
		return extensions[i].compressor;
	}
	return NULL;
}
