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
#include "load/attempt.h"
#include "load/content.h"
#include "store/series.h"

#define BLOCK SF_FINGERPRINT_BLOCK

typedef size_t (*StreamStep)(SfContent *content, char *buffer, size_t size);

/*
 * Returns whether a transfer has broken off. rsync --partial dates what it has got 1970. A file
 * whose store tells no times at all has no ctime either.
 */
bool
sf_is_interrupted(const SfFile *file)
{
	return file->ctime != 0 && file->mtime >= 0 && file->mtime < SF_NS_PER_SECOND;
}

/* Returns whether a file has not been written for settle_time. */
bool
sf_is_settled(const SfLoad *load, const SfFile *file)
{
	if (file->is_object)
		return true;
	return sf_file_modified(file) < load->options.settled_before &&
		   (!sf_is_interrupted(file) || load->options.settle_time == 0);
}

/* Returns whether a file was made or touched within settle_time, whatever mtime it was given. */
bool
sf_is_fresh(const SfLoad *load, const SfFile *file)
{
	return !file->is_object &&
		   sf_file_modified(&(SfFile){.mtime = file->ctime}) >= load->options.settled_before;
}

static bool
is_continued_by(const SfFile *file, const SfFile *now)
{
	return sf_same_identity(file, now) && now->size >= file->size;
}

/* Returns whether a name still leads to the file that was listed, and that is no shorter. */
bool
sf_is_as_listed(const SfLoad *load, const SfFile *file)
{
	SfFile now;

	/* An object is never renamed, and each request for it is tied to its version. */
	if (file->is_object)
		return true;
	now = sf_look_at(&load->source_options->root, file->path, SF_LOOK_AT_TARGET);
	return is_continued_by(file, &now);
}

/* Raises the error after which a call starts over. Users see it only if that keeps happening. */
void
sf_refuse_restless_file(const char *name)
{
	ereport(ERROR, (errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
					errmsg("file \"%s\" was moved or rewritten during the load", name),
					errhint("Nothing has been loaded. Call simd_fdw_load again.")));
}

/* Returns the names of the members of a zip that match a pattern, which may be NULL. */
List *
sf_content_member_names(SfContent *content, const char *pattern)
{
	/* The stream has lost its place, and must start again. */
	content->stream_offset = PG_INT64_MAX;
	sf_source_seek(content->source, 0);
	return sf_archive_member_names(content->source, pattern);
}

/* Starts decompressing from the first byte. */
static size_t
rewind_stream(SfContent *content, char *unused, size_t size)
{
	SfArchive *zip;

	MemoryContextReset(content->stream_context);
	sf_source_seek(content->source, 0);
	content->stream_offset = 0;
	content->stream = sf_unpack(content->source, &zip);
	content->is_zip = zip != NULL;
	content->is_compressed = content->stream != &content->source->stream;
	if (zip != NULL)
		sf_archive_next_member(zip, content->members);
	return 0;
}

/* Finds out what kind of file it is. Passing over a zip's members also tells if it is all there. */
static size_t
begin_stream(SfContent *content, char *unused, size_t size)
{
	rewind_stream(content, NULL, 0);
	if (content->is_zip)
		content->is_compressed =
			list_length(sf_content_member_names(content, content->members)) == 1;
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
 * Runs one of those steps. Bad data in a file that may still be written just ends the content. No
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

/* logrotate and gzip make a file for its owner alone, and give it its rights afterwards. */
static bool
awaits_its_rights(const SfLoad *load, const SfFile *file)
{
	return sf_is_fresh(load, file) &&
		   (file->size == 0 || sf_plain_name(file->path) != file->path) &&
		   sf_look_at(&load->source_options->root, file->path, SF_LOOK_AS_READER).type ==
			   SF_FILE_DENIED;
}

/*
 * Opens a file, or returns NULL if it has been removed, replaced or truncated since it was listed.
 * The current memory context closes it.
 */
SfContent *
sf_content_open(const SfLoad *load, const SfFile *file)
{
	SfContent *content = palloc0(sizeof(SfContent));

	if (!sf_is_as_listed(load, file))
		return NULL;
	content->members = load->source_options->archive_members;
	content->is_settled = sf_is_settled(load, file);
	content->is_interrupted = !content->is_settled && sf_is_interrupted(file);
	content->buffer = palloc((Size) 2 * BLOCK);
	if ((content->is_partial = awaits_its_rights(load, file)))
		return content;

	content->source = sf_source_open_file(&load->source_options->root, file->path);
	if (!is_continued_by(file, &content->source->file))
		return NULL;
	content->source->file.size = file->size;
	content->source->is_pinned = true;
	content->stream_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw content", ALLOCSET_SMALL_SIZES);
	decompress(content, begin_stream, NULL, 0);
	return content;
}

/* Reads at least one byte from an offset, or returns 0 at the end. */
static size_t
read_some(SfContent *content, int64 offset, char *buffer, size_t size)
{
	if (content->is_partial)
		return 0;
	if (!content->is_compressed)
		return sf_source_read_at(content->source, offset, buffer, size);

	if (offset < content->stream_offset)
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

/* Returns whether the first block of a part is unchanged. It is kept, to be tried on many parts. */
static bool
has_head_of(SfContent *content, const SfFingerprint *part)
{
	size_t len = Min(part->length, BLOCK);

	if (content->head == NULL)
	{
		content->head = MemoryContextAlloc(GetMemoryChunkContext(content), BLOCK);
		content->head_len = sf_content_read(content, 0, content->head, BLOCK);
	}
	return len <= content->head_len && XXH3_64bits(content->head, len) == part->head;
}

static bool
has_whole_of(SfContent *content, const SfFingerprint *part)
{
	SfFingerprint found = sf_extend_fingerprint(content, (SfFingerprint){0}, part->length);

	return found.length == part->length && found.whole == part->whole;
}

/* Returns whether all of a part is unchanged. */
bool
sf_content_starts_with(SfContent *content, const SfFingerprint *part)
{
	if (part->length == 0 ||
		(has_head_of(content, part) && (part->length <= BLOCK || has_whole_of(content, part))))
		return true;

	/* In a ledger from release 1.1, even a zip of one member is known by its own bytes. */
	return content->is_zip && content->is_compressed &&
		   part->length == content->source->file.size &&
		   has_whole_of(&(SfContent){.source = content->source, .buffer = content->buffer}, part);
}

/* Returns whether the content is shorter than a part, and looks like an unfinished copy of it. */
bool
sf_content_may_grow_into(SfContent *content, const SfFingerprint *part)
{
	char byte;

	return (content->is_interrupted || (has_head_of(content, part) && content->head[0] != '\0')) &&
		   sf_content_read(content, part->length - 1, &byte, 1) == 0;
}

/* Returns whether an error in reading a file may lie with that file alone. */
bool
sf_is_fault_of_reading(const ErrorData *error)
{
	int category = ERRCODE_TO_CATEGORY(error->sqlerrcode);

	return category == ERRCODE_DATA_EXCEPTION || category == ERRCODE_FEATURE_NOT_SUPPORTED ||
		   category == ERRCODE_PROGRAM_LIMIT_EXCEEDED ||
		   error->sqlerrcode == ERRCODE_INSUFFICIENT_PRIVILEGE;
}

typedef struct Test
{
	const SfLoad *load;
	const SfFile *file;
} Test;

/* Opens the file of a Test, and decompresses all of it. */
static void
read_through(void *argument)
{
	const Test *test = argument;
	SfContent *content = sf_content_open(test->load, test->file);

	if (content != NULL && content->is_compressed)
		sf_extend_fingerprint(content, (SfFingerprint){0}, PG_INT64_MAX);
}

/* Returns the error for which a file's content cannot be read, or NULL. */
ErrorData *
sf_test_file(const SfLoad *load, const SfFile *file)
{
	ErrorData *error = sf_attempt_apart(read_through, &(Test){load, file});

	if (error != NULL && !sf_is_fault_of_reading(error))
		ReThrowError(error);
	return error;
}
