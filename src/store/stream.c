/*
 * stream.c
 *		What all stages have in common.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "store/stream.h"

/* Reads up to size bytes, those that were peeked at first. */
size_t
sf_stream_read(SfStream *stream, char *buffer, size_t size)
{
	CHECK_FOR_INTERRUPTS();
	if (stream->npeeked == 0)
		size = stream->read(stream, buffer, size);
	else
	{
		size = Min(size, stream->npeeked);
		memcpy(buffer, stream->peeked, size);
		stream->npeeked -= size;
		memmove(stream->peeked, stream->peeked + size, stream->npeeked);
	}
	stream->position += (int64) size;
	return size;
}

/* Reads and drops some bytes. Returns false if the stream ends before that. */
bool
sf_stream_skip(SfStream *stream, int64 count)
{
	char dropped[16384];

	for (size_t got = 1; got > 0 && count > 0; count -= (int64) got)
		got = sf_stream_read(stream, dropped, Min((uint64) count, sizeof(dropped)));
	return count == 0;
}

/* Do the next bytes equal prefix? They stay to be read. */
bool
sf_stream_starts_with(SfStream *stream, const char *prefix, size_t len)
{
	Assert(len <= SF_PEEK_SIZE);
	while (stream->npeeked < len && memcmp(stream->peeked, prefix, stream->npeeked) == 0)
	{
		size_t got =
			stream->read(stream, stream->peeked + stream->npeeked, SF_PEEK_SIZE - stream->npeeked);

		if (got == 0)
			break;
		stream->npeeked += got;
	}
	return stream->npeeked >= len && memcmp(stream->peeked, prefix, len) == 0;
}

/* Moves up to size pending bytes to buffer. */
size_t
sf_take_pending(SfPending *pending, char *buffer, size_t size)
{
	size = Min(size, pending->len);
	memcpy(buffer, pending->next, size);
	pending->next += size;
	pending->len -= size;
	return size;
}

/* Has a function called when the current memory context is reset or deleted. */
void
sf_call_on_reset(MemoryContextCallbackFunction function, void *argument)
{
	MemoryContextCallback *callback = palloc0(sizeof(MemoryContextCallback));

	callback->func = function;
	callback->arg = argument;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
}
