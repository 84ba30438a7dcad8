/*
 * stream.h
 *		A stage in the flow of bytes from a file or a program.
 *
 * Stages live in the memory context that was current when they were opened. Resetting it closes
 * them, so an error or a cancel leaks nothing.
 */
#ifndef SF_STORE_STREAM_H
#define SF_STORE_STREAM_H

/* Enough for any magic number or byte order mark. */
#define SF_PEEK_SIZE 10

typedef struct SfStream SfStream;

struct SfStream
{
	/* Returns 1 to size bytes, or 0 at the end. It does not wait for more than it has. */
	size_t (*read)(SfStream *stream, char *buffer, size_t size);
	char peeked[SF_PEEK_SIZE];
	size_t npeeked;
	int64 position; /* how many bytes sf_stream_read has returned */
};

/* Output that a stage has made and not yet handed on. */
typedef struct SfPending
{
	char *next;
	size_t len;
} SfPending;

extern size_t sf_stream_read(SfStream *stream, char *buffer, size_t size);
extern bool sf_stream_skip(SfStream *stream, int64 count);
extern bool sf_stream_starts_with(SfStream *stream, const char *prefix, size_t len);
extern size_t sf_take_pending(SfPending *pending, char *buffer, size_t size);
extern void sf_call_on_reset(MemoryContextCallbackFunction function, void *argument);

#endif
