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

/* The codec that a stream's first bytes call for, or NULL. */
static const SfCodec *
recognise(SfStream *stream)
{
	if (sf_stream_starts_with(stream, "\x1f\x8b\x08", 3))
		return &sf_codec_gzip;

	/* The second is a skippable frame, with which pzstd begins. */
	if (sf_stream_starts_with(stream, "\x28\xb5\x2f\xfd", 4) ||
		sf_stream_starts_with(stream, "\x50\x2a\x4d\x18", 4))
		return &sf_codec_zstd;
	if (sf_stream_starts_with(stream, "\x04\x22\x4d\x18", 4))
		return &sf_codec_lz4;
	return NULL;
}

/* A source's bytes, unpacked. If they are not compressed, this is the source's own stream. */
SfStream *
sf_decompress(SfSource *source)
{
	const SfCodec *codec = recognise(&source->stream);
	Decompressor *self;

	if (codec == NULL)
		return &source->stream;

	self = palloc(sizeof(Decompressor));
	self->stream = (SfStream){.read = read_unpacked};
	self->source = source;
	self->codec = codec;
	self->state = codec->create();
	self->step = (SfCodecStep){.in = self->packed, .in_end = self->packed, .frame_ended = true};
	self->source_ended = false;
	return &self->stream;
}
