/*
 * source.c
 *		An open file of any store, which is the first stage of a stream.
 */
#include "postgres.h"

#include "common/printable.h"
#include "store/source.h"

/*
 * Reads some bytes without moving the stream, and returns 0 only at the end. Only a regular file
 * can be read at any offset.
 */
size_t
sf_source_read_at(SfSource *source, int64 offset, char *buffer, size_t size)
{
	if (source->is_pinned)
	{
		if (offset >= source->file.size)
			return 0;
		size = Min(size, (uint64) (source->file.size - offset));
	}
	return source->store->read_at(source, offset, buffer, size);
}

/*
 * Says that the lines which start in a span of a regular file will be read soon, in the order of
 * these calls. Returns false if the store has no use for more such news now.
 */
bool
sf_source_expect(SfSource *source, int64 start, int64 end)
{
	return sf_source_is_remote(source) && source->store->expect(source, start, end);
}

/* SfStream.read. */
static size_t
read_next(SfStream *stream, char *buffer, size_t size)
{
	SfSource *source = (SfSource *) stream;

	if (sf_source_is_regular(source))
	{
		if (source->offset >= source->limit)
			return 0;
		size = Min(size, (uint64) (source->limit - source->offset));
	}
	size = sf_source_read_at(source, source->offset, buffer, size);
	source->offset += (int64) size;
	return size;
}

/* For a store: returns a source that is a stream so far, with a state of zeros. */
SfSource *
sf_source_create(const SfStore *store, const char *name, Size state_size)
{
	SfSource *source = palloc(sizeof(SfSource));

	*source = (SfSource){.stream.read = read_next,
						 .store = store,
						 .state = palloc0(state_size),
						 .name = sf_printable(name),
						 .file = {.type = SF_FILE_STREAM, .size = -1},
						 .limit = SF_NO_LIMIT};
	return source;
}

/* Opens a file of any type but a folder. A FIFO need not have a writer yet. */
SfSource *
sf_source_open_file(const SfRoot *root, const char *path)
{
	SfSource *source;

	if (root->pinned == NULL)
		return sf_store_of(root, path)->open(root, path, true);
	source = palloc(sizeof(SfSource));
	*source = *root->pinned;
	source->is_borrowed = true;
	source->limit = SF_NO_LIMIT;
	if (sf_source_is_regular(source))
		sf_source_seek(source, 0);
	return source;
}

/* Opens a file of a table, or runs its program if it has one. */
SfSource *
sf_source_open(const SfOptions *options, const char *path)
{
	return options->program != NULL ? sf_program_store.open(&options->root, options->program, true)
									: sf_source_open_file(&options->root, path);
}

/* Has the stream of a regular file go on at an offset. */
void
sf_source_seek(SfSource *source, int64 offset)
{
	source->offset = source->stream.position = offset;
	source->stream.npeeked = 0;
}

/* Stops reading, and ends a program that is still running. It may be called again. */
void
sf_source_close(SfSource *source)
{
	if (!source->is_borrowed && source->store->close != NULL)
		source->store->close(source, false);
}

/* Stops reading at the end of the data, waits for a program, and raises an error if it failed. */
void
sf_source_finish(SfSource *source)
{
	if (!source->is_borrowed && source->store->close != NULL)
		source->store->close(source, true);
}

/*
 * Raises an error if a regular file has not merely grown since it was opened. Reading to its end
 * does that too.
 */
void
sf_source_check_not_truncated(const SfSource *source)
{
	if (source->store->check_not_truncated != NULL)
		source->store->check_not_truncated(source);
}

/* Returns how many of a regular file's first bytes are known to be zeros without being read. */
int64
sf_source_hole_size(const SfSource *source)
{
	return source->store->hole_size != NULL ? source->store->hole_size(source) : 0;
}

/*
 * For an error context callback: if the error is the source's failure, adds what it last said to
 * the detail. That may quote its data, so the caller must know that the user may see it.
 */
void
sf_source_add_last_words(const SfSource *source)
{
	if (source->store->add_last_words != NULL)
		source->store->add_last_words(source);
}
