/*
 * decompress.c
 *		The stage that unpacks one or more compressed frames.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "input/codecs.h"
#include "input/decompress.h"

#define PACKED_SIZE 65536

typedef struct Decompressor
{
	SfStream stream;
	SfSource *source;
	const SfCodec *codec;
	void *state;
	SfCodecStep step;
	bool source_ended;
	char packed[PACKED_SIZE];
} Decompressor;

/* Reports input that cannot be unpacked. */
static void
refuse(const Decompressor *self, const char *problem)
{
	ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
					errmsg("could not decompress %s data from \"%s\": %s", self->codec->name,
						   self->source->name, problem)));
}

/* Reads more packed bytes. */
static void
refill(Decompressor *self)
{
	size_t got = sf_stream_read(&self->source->stream, self->packed, PACKED_SIZE);

	self->step.in = self->packed;
	self->step.in_end = self->packed + got;
	self->source_ended = got == 0;
}

/* Moves to the start of the next frame, and returns false if there is none. */
static bool
find_frame(Decompressor *self)
{
	SfCodecStep *step = &self->step;

	for (; !self->source_ended; refill(self))
	{
		while (self->codec->zero_padded && step->in < step->in_end && *step->in == 0)
			step->in++;
		if (step->in < step->in_end)
			return true;
	}
	return false;
}

/* SfStream.read. A codec may hold output back, so it is asked before more input is. */
static size_t
read_unpacked(SfStream *stream, char *buffer, size_t size)
{
	Decompressor *self = (Decompressor *) stream;
	SfCodecStep *step = &self->step;

	step->out = buffer;
	step->out_end = buffer + size;
	while (step->out == buffer && (!step->frame_ended || find_frame(self)))
	{
		const char *problem = self->codec->step(self->state, step);

		CHECK_FOR_INTERRUPTS();
		if (problem != NULL)
			refuse(self, problem);
		if (step->out == buffer && step->in == step->in_end && !step->frame_ended)
		{
			if (self->source_ended)
				refuse(self, "it is cut short");
			refill(self);
		}
	}
	return (size_t) (step->out - buffer);
}

/* Does a stream start with a frame that zstd and lz4 both define as one to skip? */
static bool
starts_skippable(SfStream *stream)
{
	for (char magic[] = "\x50\x2a\x4d\x18"; magic[0] <= 0x5f; magic[0]++)
		if (sf_stream_starts_with(stream, magic, 4))
			return true;
	return false;
}

/* Drops such a frame: its magic number, a little-endian length, and that many bytes. */
static void
skip_frame(SfSource *source)
{
	bool whole = sf_stream_skip(&source->stream, 4);
	int64 len = 0;

	for (int shift = 0; shift < 32 && whole; shift += 8)
	{
		unsigned char byte = 0;

		whole = sf_stream_read(&source->stream, (char *) &byte, 1) == 1;
		len |= (int64) byte << shift;
	}
	if (!whole || !sf_stream_skip(&source->stream, len))
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("could not decompress zstd or lz4 data from \"%s\": it is cut short",
							   source->name)));
}

/* The codec that a source's first bytes call for, or NULL. */
static const SfCodec *
recognise(SfSource *source)
{
	SfStream *stream = &source->stream;
	bool skipped = false;

	if (sf_stream_starts_with(stream, "\x1f\x8b\x08", 3))
		return &sf_codec_gzip;
	for (; starts_skippable(stream); skipped = true)
		skip_frame(source);
	if (sf_stream_starts_with(stream, "\x04\x22\x4d\x18", 4))
		return &sf_codec_lz4;
	return skipped || sf_stream_starts_with(stream, "\x28\xb5\x2f\xfd", 4) ? &sf_codec_zstd : NULL;
}

/* Adds the stage on top of a source. */
static SfStream *
open_decompressor(SfSource *source, const SfCodec *codec)
{
	Decompressor *self = palloc(sizeof(Decompressor));

	self->stream = (SfStream){.read = read_unpacked};
	self->source = source;
	self->codec = codec;
	self->state = codec->create();
	self->step = (SfCodecStep){.in = self->packed, .in_end = self->packed, .frame_ended = true};
	self->source_ended = false;
	return &self->stream;
}

/* See decompress.h. */
SfStream *
sf_unpack(SfSource *source, SfArchive **zip)
{
	const SfCodec *codec = recognise(source);
	SfArchive *archive = codec == NULL ? sf_archive_open(source) : NULL;

	*zip = archive != NULL && sf_archive_has_members(archive) ? archive : NULL;
	if (codec != NULL)
		return open_decompressor(source, codec);
	return archive != NULL ? (SfStream *) archive : &source->stream;
}

/* See decompress.h. */
SfStream *
sf_decompress(SfSource *source)
{
	SfArchive *zip;
	SfStream *stream = sf_unpack(source, &zip);

	if (zip != NULL)
		sf_archive_next_member(zip, NULL);
	return stream;
}
