/*
 * bytes.c
 *		The store of bytes that are already in memory, so that a sample can be read as a file is.
 */
#include "postgres.h"

#include "store/source.h"

/* SfStore.read_at. */
static size_t
read_at(SfSource *source, int64 offset, char *buffer, size_t size)
{
	return sf_take_pending(source->state, buffer, size);
}

static const SfStore bytes_store = {.read_at = read_at};

/* Makes a stream of some bytes, which must outlive it. */
SfSource *
sf_source_of_bytes(const char *bytes, size_t len)
{
	SfSource *source = sf_source_create(&bytes_store, "sample", sizeof(SfPending));

	*(SfPending *) source->state = (SfPending){unconstify(char *, bytes), len};
	return source;
}
