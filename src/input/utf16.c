/*
 * utf16.c
 *		The stage that turns UTF-16 into UTF-8.
 *
 * A lone surrogate or a last odd byte becomes 0xff, which is not valid UTF-8, so that it meets the
 * same fate as any other invalid byte.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "input/transcode.h"

#define RAW_SIZE 16384
#define INVALID 0xff

typedef struct Utf16
{
	SfStream stream;
	SfStream *below;
	bool big_endian;
	SfPending pending;
	size_t nraw;
	unsigned char raw[RAW_SIZE];
	unsigned char converted[RAW_SIZE * 2];
} Utf16;

/* The code unit at p. */
static pg_wchar
unit_at(const Utf16 *self, const unsigned char *p)
{
	return self->big_endian ? p[0] << 8 | p[1] : p[1] << 8 | p[0];
}

/* Converts the raw bytes, but for a last character that more input may complete. */
static void
convert(Utf16 *self, bool last)
{
	const unsigned char *p = self->raw;
	const unsigned char *end = p + self->nraw;
	unsigned char *out = self->converted;

	while (end - p >= (last ? 2 : 4))
	{
		pg_wchar code = unit_at(self, p);

		p += 2;
		if (is_utf16_surrogate_first(code) && end - p >= 2 &&
			is_utf16_surrogate_second(unit_at(self, p)))
		{
			code = surrogate_pair_to_codepoint(code, unit_at(self, p));
			p += 2;
		}
		if (code < 0x80)
			*out++ = (unsigned char) code;
		else if (is_utf16_surrogate_first(code) || is_utf16_surrogate_second(code))
			*out++ = INVALID;
		else
			out += pg_utf_mblen(unicode_to_utf8(code, out));
	}
	if (last && p < end)
		*out++ = INVALID;

	self->nraw = last ? 0 : (size_t) (end - p);
	memmove(self->raw, p, self->nraw);
	self->pending = (SfPending){(char *) self->converted, (size_t) (out - self->converted)};
}

/* SfStream.read. */
static size_t
read_utf8(SfStream *stream, char *buffer, size_t size)
{
	Utf16 *self = (Utf16 *) stream;

	for (size_t got = 1; self->pending.len == 0 && got > 0;)
	{
		got = sf_stream_read(self->below, (char *) self->raw + self->nraw, RAW_SIZE - self->nraw);
		self->nraw += got;
		convert(self, got == 0);
	}
	return sf_take_pending(&self->pending, buffer, size);
}

/* Adds the stage on top of another. */
SfStream *
sf_utf16_open(SfStream *below, bool big_endian)
{
	Utf16 *self = palloc0(sizeof(Utf16));

	self->stream.read = read_utf8;
	self->below = below;
	self->big_endian = big_endian;
	self->pending.next = (char *) self->converted;
	return &self->stream;
}
