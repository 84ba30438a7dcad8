/*
 * content.c
 *		A file's bytes after decompression, and fingerprints by which to know them again.
 *
 * A fingerprint is of decompressed bytes, so that a log is still recognised once it is compressed.
 * It is a chain of block hashes, so that extending it costs only the bytes that have been added.
 */
#include "postgres.h"

#include <xxhash.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#include "input/decompress.h"
#include "load/content.h"

#define BLOCK SF_FINGERPRINT_BLOCK

typedef size_t (*StreamStep)(SfContent *content, char *buffer, size_t size);

/* Returns whether a file is still the one that was listed, and no shorter. */
static bool
is_as_listed(const SfFile *file, const struct stat *status)
{
	return S_ISREG(status->st_mode) && status->st_ino == file->inode &&
		   status->st_size >= file->size;
}

/*
 * Starts decompressing from the first byte. A zip is fingerprinted as it is, since it has several
 * members. They are only passed over, to learn whether it is all there.
 */
static size_t
rewind_stream(SfContent *content, char *unused, size_t size)
{
	SfArchive *zip;

	MemoryContextReset(content->stream_context);
	content->source->offset = 0;
	content->source->stream.npeeked = 0;
	content->stream_offset = 0;
	content->stream = sf_unpack(content->source, &zip);
	content->is_zip = zip != NULL;
	content->is_compressed = zip == NULL && content->stream != &content->source->stream;
	while (zip != NULL && !content->is_settled && sf_archive_next_member(zip, NULL) != NULL)
		;
	return 0;
}

static size_t
read_stream(SfContent *content, char *buffer, size_t size)
{
	size = sf_stream_read(content->stream, buffer, size);
	content->stream_offset += (int64) size;
	return size;
}

/*
 * Runs one of those two. Bad data in a file that may still be written just ends the content. No
 * subtransaction is needed to catch that error, since a decompressor holds nothing but memory.
 */
static size_t
decompress(SfContent *content, StreamStep step, char *buffer, size_t size)
{
	MemoryContext outer = MemoryContextSwitchTo(content->stream_context);
	volatile size_t got = 0;

	PG_TRY();
	{
		got = step(content, buffer, size);
	}
	PG_CATCH();
	{
		if (content->is_settled || geterrcode() != ERRCODE_BAD_COPY_FILE_FORMAT)
			PG_RE_THROW();
		FlushErrorState();
		content->is_partial = true;
	}
	PG_END_TRY();
	MemoryContextSwitchTo(outer);
	return got;
}

/*
 * Opens a file, or returns NULL if it has been removed, replaced or truncated since it was listed.
 * The current memory context closes it.
 */
SfContent *
sf_content_open(const SfRoot *root, const SfFile *file, TimestampTz settled_before)
{
	SfContent *content = palloc0(sizeof(SfContent));
	struct stat status;

	if (sf_root_stat(root, file->path, &status) != 0 && errno == ENOENT)
		return NULL;
	content->source = sf_source_open_file(root, file->path);
	if (!is_as_listed(file, &content->source->status))
		return NULL;
	content->source->status.st_size = file->size;
	content->source->is_pinned = true;

	content->is_settled = sf_file_modified(file) < settled_before;
	content->buffer = palloc((Size) 2 * BLOCK);
	content->stream_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw content", ALLOCSET_SMALL_SIZES);
	decompress(content, rewind_stream, NULL, 0);
	return content;
}

/* Reads at least one byte from an offset, or returns 0 at the end. */
static size_t
read_some(SfContent *content, int64 offset, char *buffer, size_t size)
{
	if (!content->is_compressed)
		return sf_source_read_at(content->source, offset, buffer, size);

	if (offset < content->stream_offset && !content->is_partial)
		decompress(content, rewind_stream, NULL, 0);
	while (!content->is_partial && content->stream_offset < offset)
	{
		char passed[BLCKSZ];

		if (decompress(content, read_stream, passed,
					   Min(BLCKSZ, offset - content->stream_offset)) == 0)
			return 0;
	}
	return content->is_partial ? 0 : decompress(content, read_stream, buffer, size);
}

/* Fills a buffer from an offset as far as the content goes, and returns the number of bytes. */
size_t
sf_content_read(SfContent *content, int64 offset, char *buffer, size_t size)
{
	size_t total = 0;
	size_t got;

	while (total < size &&
		   (got = read_some(content, offset + (int64) total, buffer + total, size - total)) > 0)
		total += got;
	return total;
}

/* Hashes the last block's worth of bytes, of which len are in last and the rest end previous. */
static uint64
hash_tail(char *previous, const char *last, size_t len)
{
	memmove(previous, previous + len, BLOCK - len);
	memcpy(previous + BLOCK - len, last, len);
	return XXH3_64bits(previous, BLOCK);
}

/*
 * Returns the fingerprint of the first length bytes, or of all if there are fewer. The content is
 * trusted to start with what known describes, and only the end of that part is read again.
 */
SfFingerprint
sf_extend_fingerprint(SfContent *content, SfFingerprint known, int64 length)
{
	SfFingerprint result = known;
	int64 offset = known.length - known.length % BLOCK;
	char *previous = content->buffer;
	char *block = content->buffer + BLOCK;
	size_t got;

	if (offset > 0)
		sf_content_read(content, offset - BLOCK, previous, BLOCK);
	for (;; offset += BLOCK)
	{
		char *spare = previous;

		got = sf_content_read(content, offset, block, Min(BLOCK, length - offset));
		if (offset == 0)
			result.head = result.tail = XXH3_64bits(block, got);
		if (got < BLOCK)
			break;
		result.chain = XXH3_64bits_withSeed(block, BLOCK, result.chain);
		previous = block;
		block = spare;
	}
	result.length = offset + (int64) got;
	result.whole = XXH3_64bits_withSeed(block, got, result.chain);
	if (offset > 0)
		result.tail = hash_tail(previous, block, got);
	return result;
}

/* Returns whether the len bytes from an offset are there and have this hash. */
static bool
has_hash(SfContent *content, int64 offset, size_t len, uint64 hash)
{
	return len == 0 || (sf_content_read(content, offset, content->buffer, len) == len &&
						XXH3_64bits(content->buffer, len) == hash);
}

/* Returns whether the first and the last block of a part are unchanged. */
bool
sf_content_has_ends_of(SfContent *content, const SfFingerprint *part)
{
	int64 len = Min(part->length, BLOCK);

	return has_hash(content, 0, len, part->head) &&
		   has_hash(content, part->length - len, len, part->tail);
}

/* Returns whether all of a part is unchanged. */
bool
sf_content_starts_with(SfContent *content, const SfFingerprint *part)
{
	SfFingerprint found;

	if (part->length == 0)
		return true;
	if (!has_hash(content, 0, Min(part->length, BLOCK), part->head))
		return false;
	found = sf_extend_fingerprint(content, (SfFingerprint){0}, part->length);
	return found.length == part->length && found.whole == part->whole;
}
