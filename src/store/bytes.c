/*
 * bytes.c
 *		A source whose bytes are already in memory, so that a sample can be read as a file is.
 */
#include "postgres.h"

#include "store/bytes.h"

typedef struct BytesSource
{
	SfSource source;
	SfPending left;
} BytesSource;

/* See SfStream. */
static size_t
read_bytes(SfStream *stream, char *buffer, size_t size)
{
	return sf_take_pending(&((BytesSource *) stream)->left, buffer, size);
}

/* Makes a source that reads some bytes, which must outlive it. Like a pipe, it cannot seek. */
SfSource *
sf_source_of_bytes(const char *bytes, size_t len)
{
	BytesSource *self = palloc(sizeof(BytesSource));

	self->source =
		(SfSource){.stream.read = read_bytes, .name = "sample", .fd = -1, .limit = SF_NO_LIMIT};
	self->left = (SfPending){(char *) bytes, len};
	return &self->source;
}
