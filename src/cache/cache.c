/*
 * cache.c
 *		A file's entry in the cache: its name, its layout and its blocks.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "storage/fd.h"
#include "utils/builtins.h"

#include "cache/cache.h"
#include "common/settings.h"

/* Raise this when a block's form changes, for a library that is replaced while the server runs. */
#define CACHE_VERSION 1

#define LAYOUT_NAME "%s/" CppAsString2(SF_ROWS_ATTRIBUTE) "/layout"

/* Each file starts with this, and goes on with a head of a known size and a body. */
typedef struct Checksums
{
	uint64 head; /* covers the next two as well */
	uint64 body;
	uint64 body_size;
} Checksums;

/* A file of the cache. Its seed ties the checksums to what the file is meant to hold. */
typedef struct Record
{
	char path[MAXPGPATH + 64];
	uint64 seed;
	void *head;
	Size head_size;
	bool may_use_reserve;
} Record;

typedef struct HashName
{
	char hex[2 * UUID_LEN + 1];
} HashName;

/* May a table's scans use the cache? */
bool
sf_has_cache(const SfOptions *options)
{
	return options->cache && sf_enable_cache && options->filename != NULL &&
		   options->root.pinned == NULL;
}

/* The other columns are the same throughout a file. */
bool
sf_is_cached_column(const SfColumnOptions *column)
{
	return column->source == SF_SOURCE_FIELD || column->source == SF_SOURCE_LINE_NUMBER ||
		   column->source == SF_SOURCE_MEMBER;
}

static uint64
checksum_of_head(const Record *record, Checksums sums)
{
	sums.head = XXH3_64bits_withSeed(record->head, record->head_size, record->seed);
	return XXH3_64bits(&sums, sizeof(sums));
}

static bool
read_body(int fd, const Checksums *sums, SfScratch *body)
{
	char *data = sf_scratch_reserve(body, sums->body_size);

	return read(fd, data, sums->body_size) == (ssize_t) sums->body_size &&
		   XXH3_64bits(data, sums->body_size) == sums->body;
}

/* Reads a record's head, and its body if there is room for it. A damaged record is removed. */
static bool
read_record(const Record *record, SfScratch *body)
{
	int fd = OpenTransientFile(record->path, O_RDONLY | PG_BINARY);
	Checksums sums;
	struct iovec parts[] = {{&sums, sizeof(sums)}, {record->head, record->head_size}};
	bool is_sound;

	if (fd < 0)
		return false;
	is_sound = readv(fd, parts, lengthof(parts)) == (ssize_t) (sizeof(sums) + record->head_size) &&
			   checksum_of_head(record, sums) == sums.head &&
			   (body == NULL || read_body(fd, &sums, body));
	CloseTransientFile(fd);
	if (!is_sound)
		(void) unlink(record->path);
	return is_sound;
}

static SfCacheWrite
write_record(Oid relid, const Record *record, const char *body, Size body_size)
{
	Checksums sums = {.body = XXH3_64bits(body, body_size), .body_size = body_size};
	struct iovec parts[] = {
		{&sums, sizeof(sums)}, {record->head, record->head_size}, {(void *) body, body_size}};

	sums.head = checksum_of_head(record, sums);
	return sf_cache_write_file(relid, record->path, parts, lengthof(parts),
							   record->may_use_reserve);
}

static void
describe_layout(Record *record, const char *folder, const SfCacheLayout *layout)
{
	snprintf(record->path, sizeof(record->path), LAYOUT_NAME, folder);
	record->seed = CACHE_VERSION;
	record->head = (void *) layout;
	record->head_size = sizeof(SfCacheLayout);
	record->may_use_reserve = false;
}

/* A block that was made under another layout has another seed, and so is dropped as damaged. */
static void
describe_block(Record *record, const SfCacheEntry *entry, AttrNumber attribute, int64 block,
			   const SfBlockHeader *header)
{
	int len = snprintf(record->path, sizeof(record->path), "%s/%d/%lld", entry->folder, attribute,
					   (long long) block);
	int64 division[] = {CACHE_VERSION, entry->layout.block_size, entry->layout.block_rows};

	record->seed = XXH3_64bits_withSeed(record->path, len, XXH3_64bits(division, sizeof(division)));
	record->head = (void *) header;
	record->head_size = sizeof(SfBlockHeader);
	record->may_use_reserve = attribute == SF_ROWS_ATTRIBUTE;
}

static HashName
name_of_hash(pg_uuid_t hash)
{
	HashName name = {{0}};

	hex_encode((const char *) hash.data, UUID_LEN, name.hex);
	return name;
}

/*
 * Names the entry of a file as it is now, and returns whether that has a layout. If not, the caller
 * may make one from the stamp that it is given.
 */
bool
sf_cache_open(SfCacheEntry *entry, const SfOptions *options, pg_uuid_t definition,
			  const SfFile *file)
{
	Record record;

	entry->relid = options->table;
	entry->path = file->path;
	snprintf(entry->folder, sizeof(entry->folder), "%s/%s/%016llx.%s",
			 sf_cache_table_folder(entry->relid),
			 name_of_hash(sf_hash_path(&options->root, file->path)).hex,
			 (unsigned long long) XXH3_64bits(&file->version, sizeof(SfVersion)),
			 name_of_hash(definition).hex);
	describe_layout(&record, entry->folder, &entry->layout);
	if (read_record(&record, NULL) && sf_stamp_counts(&entry->layout.stamp, definition, file))
		return true;
	entry->layout = (SfCacheLayout){.stamp = {file->version, definition}};
	return false;
}

/* Puts a column at the end of the line for eviction. */
void
sf_cache_note_use(const SfCacheEntry *entry, AttrNumber attribute)
{
	char path[MAXPGPATH + 64];
	struct timespec now[2];

	/* The file system's own clock may lag behind the start of the statement. */
	clock_gettime(CLOCK_REALTIME, &now[0]);
	now[1] = now[0];
	snprintf(path, sizeof(path), "%s/%d", entry->folder, attribute);
	(void) utimensat(AT_FDCWD, path, now, 0);
}

/* Reads a block's header, and its body unless that is NULL. Returns false if it is not there. */
bool
sf_cache_read_block(const SfCacheEntry *entry, AttrNumber attribute, int64 block,
					SfBlockHeader *header, SfScratch *body)
{
	Record record;

	describe_block(&record, entry, attribute, block, header);
	return read_record(&record, body);
}

SfCacheWrite
sf_cache_write_block(const SfCacheEntry *entry, AttrNumber attribute, int64 block,
					 const SfBlockHeader *header, StringInfo body)
{
	Record record;
	SfCacheWrite result;

	describe_block(&record, entry, attribute, block, header);
	result = write_record(entry->relid, &record, body->data, body->len);
	sf_cache_note_use(entry, attribute);
	return result;
}

/* An SfNameTest for the entries of one file, given the name of one. */
static bool
has_same_version(void *argument, const char *name)
{
	return strncmp(name, argument, strcspn(argument, ".")) == 0;
}

/* Stores an entry's layout, and removes the entries of the file's other versions. */
SfCacheWrite
sf_cache_write_layout(const SfCacheEntry *entry)
{
	char *entries = pstrdup(entry->folder);
	char *name = strrchr(entries, '/');
	Record record;

	*name++ = '\0';
	sf_cache_keep_only(entries, has_same_version, name);
	describe_layout(&record, entry->folder, &entry->layout);
	return write_record(entry->relid, &record, entry->path, strlen(entry->path) + 1);
}

/* Returns the path of the file that a column is from, or NULL if its entry is of no use. */
const char *
sf_cached_file_name(const SfColumnFolder *folder, SfScratch *room)
{
	SfCacheLayout layout = {0};
	Record record;

	describe_layout(&record, folder->entry, &layout);
	return read_record(&record, room) ? room->data : NULL;
}

typedef struct NameList
{
	HashName *names; /* in order */
	size_t count;
} NameList;

static int
compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* An SfNameTest for a NameList. */
static bool
is_listed(void *argument, const char *name)
{
	const NameList *list = argument;

	return bsearch(name, list->names, list->count, sizeof(HashName), compare_names) != NULL;
}

/* Removes the entries of a table's files that are not among some, or that are missing. */
void
sf_cache_forget_other_files(const SfOptions *options, List *files)
{
	NameList list = {palloc(list_length(files) * sizeof(HashName)), 0};
	ListCell *cell;

	foreach (cell, files)
	{
		const SfFile *file = lfirst(cell);

		if (file->type != SF_FILE_MISSING)
			list.names[list.count++] = name_of_hash(sf_hash_path(&options->root, file->path));
	}
	qsort(list.names, list.count, sizeof(HashName), compare_names);
	sf_cache_keep_only(sf_cache_table_folder(options->table), is_listed, &list);
	pfree(list.names);
}
