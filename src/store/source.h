/*
 * source.h
 *		An open file of any store, which is the first stage of a stream.
 *
 * Resetting the memory context in which it was opened closes it. A source that is in hand, such as
 * bytes in memory, gets to a scan as the pinned member of its options' root.
 */
#ifndef SF_STORE_SOURCE_H
#define SF_STORE_SOURCE_H

#include "store/store.h"
#include "store/stream.h"

#define SF_NO_LIMIT PG_INT64_MAX

struct SfSource
{
	SfStream stream;
	const SfStore *store;
	void *state;      /* the store's own */
	const char *name; /* the path or the command, printable */
	SfFile file;      /* as it was opened; the path is NULL if it has none */
	int64 offset;     /* of the stream's next byte */
	int64 limit;      /* the stream of a regular file ends here */
	bool is_pinned;   /* it ends at file.size, even if it has grown since */
	bool is_borrowed; /* the state is that of a root's pinned source */
};

extern SfSource *sf_source_create(const SfStore *store, const char *name, Size state_size);
extern SfSource *sf_source_open_file(const SfRoot *root, const char *path);
extern SfSource *sf_source_open(const SfOptions *options, const char *path);
extern SfSource *sf_source_of_bytes(const char *bytes, size_t len);
extern SfSource *sf_source_spool(SfSource *stream);
extern void sf_source_close(SfSource *source);
extern void sf_source_finish(SfSource *source);
extern void sf_source_seek(SfSource *source, int64 offset);
extern size_t sf_source_read_at(SfSource *source, int64 offset, char *buffer, size_t size);
extern bool sf_source_expect(SfSource *source, int64 start, int64 end);
extern void sf_source_check_not_truncated(const SfSource *source);
extern int64 sf_source_hole_size(const SfSource *source);
extern void sf_source_add_last_words(const SfSource *source);

static inline bool
sf_source_is_regular(const SfSource *source)
{
	return source->file.type == SF_FILE_REGULAR;
}

/* Returns whether each request of a source costs far more than its bytes do. */
static inline bool
sf_source_is_remote(const SfSource *source)
{
	return source->store->expect != NULL;
}

#endif
