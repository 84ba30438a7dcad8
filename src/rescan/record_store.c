/*
 * record_store.c
 *		Strings of bytes that are found by a hash, in the order in which they were added.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "storage/buffile.h"
#include "utils/memutils.h"

#include "core/fields.h"
#include "rescan/record_store.h"

#define FIRST_CAPACITY ((Size) 8192)
#define MAX_CAPACITY ((Size) 1024 * 1024 * 1024)
#define MARK_DISTANCE 4096
#define MIN_BUCKETS 64

/* What comes before a record's bytes, in memory and in a run. */
typedef struct Header
{
	uint32 hash;
	uint32 size;
} Header;

/* A record in memory. It is named by its offset, which is never zero. */
typedef struct Record
{
	uint32 next; /* in its bucket's chain, which is a ring */
	Header header;
	char bytes[FLEXIBLE_ARRAY_MEMBER];
} Record;

typedef struct Mark
{
	uint32 hash;
	int64 offset;
} Mark;

typedef struct Run
{
	BufFile *file;
	int64 size;
	Mark *marks;
	Size nmarks;
} Run;

struct SfRecordStore
{
	MemoryContext context;
	Size limit; /* of the capacity */

	char *data; /* has SF_PADDING before the records and after the capacity */
	Size used;
	Size capacity;
	uint32 count;

	/* Records are put in chains only when a search comes, as those that go to a run need none. */
	uint32 *buckets; /* the last record of each chain, or zero */
	uint32 nbuckets;
	Size linked; /* where the records that are in no chain start */

	List *runs; /* the oldest first */

	/* The search. */
	uint32 hash;
	int run;
	bool is_in_run; /* that run's file is at the next record to look at */
	uint32 next;    /* the same in memory, or zero */
};

#define ST_SORT sort_words
#define ST_ELEMENT_TYPE uint64
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* Creates an empty store below the current memory context. */
SfRecordStore *
sf_store_create(Size memory_limit)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw record store", ALLOCSET_SMALL_SIZES);
	SfRecordStore *store = MemoryContextAllocZero(context, sizeof(SfRecordStore));

	store->context = context;

	/* The rest is for the buckets, or for sorting. */
	store->limit = Min(memory_limit / 4 * 3, MAX_CAPACITY);
	store->used = store->linked = SF_PADDING;
	store->capacity = FIRST_CAPACITY;
	store->data = MemoryContextAlloc(context, store->capacity + SF_PADDING);
	return store;
}

SF_INLINE Record *
record_at(const SfRecordStore *store, Size offset)
{
	return (Record *) (store->data + offset);
}

SF_INLINE Size
space_for(Size size)
{
	return INTALIGN(offsetof(Record, bytes) + size);
}

/* Begins a run that will have so many bytes at most. */
static Run *
begin_run(int64 size)
{
	Run *run = palloc0(sizeof(Run));

	run->file = BufFileCreateTemp(false);
	run->marks =
		MemoryContextAllocHuge(CurrentMemoryContext, (size / MARK_DISTANCE + 1) * sizeof(Mark));
	return run;
}

static void
close_run(Run *run)
{
	BufFileClose(run->file);
	pfree(run->marks);
	pfree(run);
}

/* Begins a record in a run. The caller writes its bytes. */
static void
write_header(Run *run, Header header)
{
	CHECK_FOR_INTERRUPTS();
	if (run->nmarks == 0 || run->size - run->marks[run->nmarks - 1].offset >= MARK_DISTANCE)
		run->marks[run->nmarks++] = (Mark){header.hash, run->size};
	BufFileWrite(run->file, &header, sizeof(header));
	run->size += (int64) (sizeof(header) + header.size);
}

static void
seek(const Run *run, int64 offset, int whence)
{
	if (BufFileSeek(run->file, 0, offset, whence) != 0)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not seek in temporary file")));
}

/* Reads bytes of a run. Returns false at its end, which may come only before a header. */
static bool
read_bytes(const Run *run, void *to, Size size, bool is_header)
{
	Size got = BufFileRead(run->file, to, size);

	if (got != size && (got > 0 || !is_header))
		ereport(ERROR, (errcode_for_file_access(), errmsg("unexpected end of temporary file")));
	return got == size;
}

/* Copies the record whose header has been read, and reads the next header if there is one. */
static bool
move_record(Run *to, const Run *from, Header *header)
{
	char buffer[BLCKSZ];

	write_header(to, *header);
	for (Size left = header->size, size; left > 0; left -= size)
	{
		size = Min(left, sizeof(buffer));
		read_bytes(from, buffer, size, false);
		BufFileWrite(to->file, buffer, size);
	}
	return read_bytes(from, header, sizeof(Header), true);
}

/* Replaces two runs, neither of which is empty, with one. */
static Run *
merge(Run *older, Run *newer)
{
	Run *merged = begin_run(older->size + newer->size);
	Header of_older;
	Header of_newer;
	bool has_older;
	bool has_newer;

	seek(older, 0, SEEK_SET);
	seek(newer, 0, SEEK_SET);
	has_older = read_bytes(older, &of_older, sizeof(Header), false);
	has_newer = read_bytes(newer, &of_newer, sizeof(Header), false);
	while (has_older || has_newer)
	{
		if (has_older && (!has_newer || of_older.hash <= of_newer.hash))
			has_older = move_record(merged, older, &of_older);
		else
			has_newer = move_record(merged, newer, &of_newer);
	}
	close_run(older);
	close_run(newer);
	return merged;
}

/* Returns a run of the records that are in memory. */
static Run *
write_run(const SfRecordStore *store)
{
	uint64 *order = MemoryContextAllocHuge(CurrentMemoryContext, store->count * sizeof(uint64));
	Run *run = begin_run((int64) store->used);
	Size offset = SF_PADDING;

	for (uint32 i = 0; i < store->count; i++)
	{
		order[i] = (uint64) record_at(store, offset)->header.hash << 32 | offset;
		offset += space_for(record_at(store, offset)->header.size);
	}
	sort_words(order, store->count);
	for (uint32 i = 0; i < store->count; i++)
	{
		Record *record = record_at(store, (uint32) order[i]);

		write_header(run, record->header);
		BufFileWrite(run->file, record->bytes, record->header.size);
	}
	pfree(order);
	return run;
}

static void
drop_buckets(SfRecordStore *store)
{
	if (store->nbuckets > 0)
		pfree(store->buckets);
	store->nbuckets = 0;
	store->linked = SF_PADDING;
}

/* Moves the records from memory to a run. */
static void
empty_memory(SfRecordStore *store)
{
	MemoryContext outer = MemoryContextSwitchTo(store->context);
	Run *run;

	drop_buckets(store);
	run = write_run(store);
	store->used = SF_PADDING;
	store->count = 0;
	while (store->runs != NIL && ((Run *) llast(store->runs))->size < run->size + run->size / 2)
	{
		run = merge(llast(store->runs), run);
		store->runs = list_delete_last(store->runs);
	}
	store->runs = lappend(store->runs, run);
	MemoryContextSwitchTo(outer);
}

/* Makes room for so many more bytes. A single record may exceed the limit. */
static pg_noinline void
make_room(SfRecordStore *store, Size space)
{
	if (store->used + space > store->limit && store->count > 0)
		empty_memory(store);
	if (store->used + space <= store->capacity)
		return;
	store->capacity = Max(Min(2 * store->capacity, store->limit), store->used + space);
	store->data = repalloc_huge(store->data, store->capacity + SF_PADDING);
}

/* Adds a record, and returns where the caller must put its bytes. This ends any search. */
char *
sf_store_add(SfRecordStore *store, uint32 hash, Size size)
{
	Record *record;

	if (unlikely(size > PG_INT32_MAX))
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("row is too long to be cached")));
	if (unlikely(store->used + space_for(size) > store->capacity))
		make_room(store, space_for(size));
	record = record_at(store, store->used);
	record->header = (Header){hash, (uint32) size};
	store->used += space_for(size);
	store->count++;
	return record->bytes;
}

SF_INLINE uint32 *
bucket_of(const SfRecordStore *store, uint32 hash)
{
	return &store->buckets[(uint64) hash * store->nbuckets >> 32];
}

/* Puts every record that is in memory in its chain, with more buckets if the chains grow long. */
static void
link_records(SfRecordStore *store)
{
	if (store->count / 4 >= store->nbuckets)
	{
		drop_buckets(store);
		store->nbuckets = Max(store->count / 2, MIN_BUCKETS);
		store->buckets = MemoryContextAllocZero(store->context, store->nbuckets * sizeof(uint32));
	}
	while (store->linked < store->used)
	{
		Record *record = record_at(store, store->linked);
		uint32 *last = bucket_of(store, record->header.hash);

		CHECK_FOR_INTERRUPTS();
		record->next = *last != 0 ? record_at(store, *last)->next : (uint32) store->linked;
		if (*last != 0)
			record_at(store, *last)->next = (uint32) store->linked;
		*last = (uint32) store->linked;
		store->linked += space_for(record->header.size);
	}
}

/* Begins a search for the records with a hash. */
void
sf_store_search(SfRecordStore *store, uint32 hash)
{
	uint32 last;

	link_records(store);
	last = *bucket_of(store, hash);
	store->hash = hash;
	store->run = 0;
	store->is_in_run = false;
	store->next = last != 0 ? record_at(store, last)->next : 0;
}

/* Goes to the last mark of a run before which no record has a hash. */
static void
seek_hash(const Run *run, uint32 hash)
{
	Size low = 0;

	for (Size high = run->nmarks; high - low > 1;)
	{
		Size middle = low + (high - low) / 2;

		if (run->marks[middle].hash < hash)
			low = middle;
		else
			high = middle;
	}
	seek(run, run->marks[low].offset, SEEK_SET);
}

/* Returns a padded copy of a run's next record with the hash, or NULL. */
static const char *
next_in_run(SfRecordStore *store, const Run *run, MemoryContext memory)
{
	Header header;

	if (!store->is_in_run)
		seek_hash(run, store->hash);
	store->is_in_run = true;
	while (read_bytes(run, &header, sizeof(header), true) && header.hash <= store->hash)
	{
		if (header.hash == store->hash)
		{
			char *copy =
				(char *) MemoryContextAllocHuge(memory, header.size + 2 * (Size) SF_PADDING) +
				SF_PADDING;

			read_bytes(run, copy, header.size, false);
			return copy;
		}
		seek(run, header.size, SEEK_CUR);
	}
	return NULL;
}

/*
 * Returns the search's next record, or NULL after the last. It has SF_PADDING, and lasts until a
 * record is added or memory is reset.
 */
const char *
sf_store_next(SfRecordStore *store, MemoryContext memory)
{
	for (; store->run < list_length(store->runs); store->run++, store->is_in_run = false)
	{
		const char *bytes = next_in_run(store, list_nth(store->runs, store->run), memory);

		if (bytes != NULL)
			return bytes;
	}
	while (store->next != 0)
	{
		const Record *record = record_at(store, store->next);

		/* Offsets rise along a chain, until it comes round to its first record. */
		CHECK_FOR_INTERRUPTS();
		store->next = record->next > store->next ? record->next : 0;
		if (record->header.hash == store->hash)
			return record->bytes;
	}
	return NULL;
}

Size
sf_store_memory_size(const SfRecordStore *store)
{
	return MemoryContextMemAllocated(store->context, true);
}

int64
sf_store_disk_size(const SfRecordStore *store)
{
	int64 size = 0;
	ListCell *cell;

	foreach (cell, store->runs)
		size += ((const Run *) lfirst(cell))->size;
	return size;
}

/* Deletes the files, and frees the store. */
void
sf_store_close(SfRecordStore *store)
{
	ListCell *cell;

	foreach (cell, store->runs)
		close_run(lfirst(cell));
	MemoryContextDelete(store->context);
}
