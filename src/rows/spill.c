/*
 * spill.c
 *		Rows of vectors in a temporary file.
 *
 * The file starts with the offset of each partition's last block, and each block's header has the
 * offset of the one before it. In a block, each value is its state and then, if that is zero, its
 * bytes.
 */
#include "postgres.h"

#include <fcntl.h>

#include "miscadmin.h"
#include "storage/buffile.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "column/batch.h"
#include "rows/spill.h"

/* No value takes more, apart from what it points to. */
#define MAX_FIXED_SIZE (2 + sizeof(SfWide))

/* The block of a partition that is being filled. */
typedef struct Buffer
{
	char *data;
	Size size;
	Size capacity;
	int nrows;
} Buffer;

struct SfSpill
{
	MemoryContext context; /* holds all of this */
	BufFile *file;
	int npartitions;
	int64 *last_blocks;

	Buffer *buffers;
	Size block_size;
	int64 end;
	int max_block_rows;
};

/* Makes the state of a spill, and switches to its memory context. */
static SfSpill *
make_spill(MemoryContext parent, int npartitions)
{
	MemoryContext context = AllocSetContextCreate(parent, "simd_fdw spill", ALLOCSET_DEFAULT_SIZES);
	SfSpill *spill = MemoryContextAllocZero(context, sizeof(SfSpill));

	MemoryContextSwitchTo(context);
	spill->context = context;
	spill->npartitions = npartitions;
	spill->last_blocks = palloc0(npartitions * sizeof(int64));
	return spill;
}

static void
seek(const SfSpill *spill, int64 offset)
{
	if (BufFileSeek(spill->file, 0, offset, SEEK_SET) != 0)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not seek in temporary file")));
}

static void
read_exactly(const SfSpill *spill, void *to, Size size)
{
	if (BufFileRead(spill->file, to, size) != size)
		ereport(ERROR, (errcode_for_file_access(), errmsg("unexpected end of temporary file")));
}

/*
 * Creates a file. Each partition that is written to takes a buffer of about block_size. With a file
 * set, the file has a name under which other processes can open it once it is finished.
 */
SfSpill *
sf_spill_create(MemoryContext parent, int npartitions, Size block_size, FileSet *set,
				const char *name)
{
	MemoryContext outer = CurrentMemoryContext;
	SfSpill *spill = make_spill(parent, npartitions);

	spill->file = set != NULL ? BufFileCreateFileSet(set, name) : BufFileCreateTemp(false);
	spill->buffers = palloc0(npartitions * sizeof(Buffer));
	spill->block_size = block_size;
	spill->end = (int64) (npartitions * sizeof(int64));
	BufFileWrite(spill->file, spill->last_blocks, spill->end);
	MemoryContextSwitchTo(outer);
	return spill;
}

/* Appends a block, and returns it. */
int64
sf_spill_write_bytes(SfSpill *spill, SfBlockHeader header, const void *bytes)
{
	MemoryContext outer = MemoryContextSwitchTo(spill->context);
	int64 block = spill->end;

	CHECK_FOR_INTERRUPTS();
	seek(spill, block);
	BufFileWrite(spill->file, &header, sizeof(header));
	BufFileWrite(spill->file, (void *) bytes, header.size);
	spill->end += (int64) sizeof(header) + header.size;
	MemoryContextSwitchTo(outer);
	return block;
}

/* Writes out a partition's buffer. One that has grown for a long value is given back. */
static void
flush(SfSpill *spill, uint32 partition)
{
	Buffer *buffer = &spill->buffers[partition];
	SfBlockHeader header = {spill->last_blocks[partition], (int64) buffer->size, buffer->nrows};

	spill->last_blocks[partition] = sf_spill_write_bytes(spill, header, buffer->data);
	spill->max_block_rows = Max(spill->max_block_rows, buffer->nrows);
	buffer->size = buffer->nrows = 0;
	if (buffer->capacity > 4 * spill->block_size)
	{
		pfree(buffer->data);
		*buffer = (Buffer){0};
	}
}

/* Enlarges a buffer, so that size more bytes fit. */
static pg_noinline void
enlarge(SfSpill *spill, Buffer *buffer, Size size)
{
	buffer->capacity = Max(spill->block_size, buffer->size + size) * 5 / 4;
	buffer->data = buffer->data == NULL ? MemoryContextAllocHuge(spill->context, buffer->capacity)
										: repalloc_huge(buffer->data, buffer->capacity);
}

/* Returns the end of a buffer's contents, after which size more bytes fit. */
SF_INLINE char *
reserve(SfSpill *spill, Buffer *buffer, Size size)
{
	if (unlikely(buffer->size + size > buffer->capacity))
		enlarge(spill, buffer, size);
	return buffer->data + buffer->size;
}

/* Appends bytes for which there is room. */
SF_INLINE void
put(Buffer *buffer, const void *from, Size size)
{
	memcpy(buffer->data + buffer->size, from, size);
	buffer->size += size;
}

static void
put_datum(SfSpill *spill, Buffer *buffer, const SfVector *vector, Datum value)
{
	Size size = datumEstimateSpace(value, false, vector->by_value, vector->type_len);
	char *out = reserve(spill, buffer, size);

	datumSerialize(value, false, vector->by_value, vector->type_len, &out);
	buffer->size += size;
}

SF_INLINE void
put_number(SfSpill *spill, Buffer *buffer, const SfVector *vector, size_t row)
{
	SfNumber number;
	bool is_scaled = sf_vector_number(vector, row, &number);
	uint8 scales[] = {(uint8) number.scale, (uint8) number.display};

	put(buffer, scales, sizeof(scales));
	if (is_scaled)
		put(buffer, &number.value, sizeof(SfWide));
	else
		put_datum(spill, buffer, vector, vector->datums[row]);
}

SF_INLINE void
put_value(SfSpill *spill, Buffer *buffer, const SfVector *vector, size_t row)
{
	reserve(spill, buffer, 1 + MAX_FIXED_SIZE);
	put(buffer, &vector->state[row], 1);
	if (vector->state[row] != 0)
		return;
	if (vector->kind == SF_KIND_WORD || vector->kind == SF_KIND_FLOAT)
		put(buffer, &vector->values[row], sizeof(int64));
	else if (vector->kind == SF_KIND_NUMERIC)
		put_number(spill, buffer, vector, row);
	else if (vector->kind == SF_KIND_DATUM)
		put_datum(spill, buffer, vector, vector->datums[row]);
	else
	{
		put(buffer, &vector->len[row], sizeof(uint32));
		reserve(spill, buffer, vector->len[row]);
		put(buffer, vector->text[row], vector->len[row]);
	}
}

/* Appends each selected row to the partition that partition_of_row names, or else to the first. */
void
sf_spill_write(SfSpill *spill, const uint32 *partition_of_row, const SfVector *const *vectors,
			   int nvectors, SfSelection selection)
{
	static const uint32 zeros[SF_MAX_BATCH_ROWS];
	const uint32 *partitions = partition_of_row != NULL ? partition_of_row : zeros;

	SF_EACH_ROW(selection, {
		Buffer *buffer = &spill->buffers[partitions[row]];

		for (int i = 0; i < nvectors; i++)
			put_value(spill, buffer, vectors[i], row);
		if (++buffer->nrows == SF_MAX_BATCH_ROWS || buffer->size >= spill->block_size)
			flush(spill, partitions[row]);
	});
}

/* Returns the chain of a partition's blocks, which has all its rows once the spill is finished. */
int64
sf_spill_chain(const SfSpill *spill, int partition)
{
	return spill->last_blocks[partition];
}

/* Returns the chain of all a partition's rows, such as a sorted run. Later rows start another. */
int64
sf_spill_end_chain(SfSpill *spill, int partition)
{
	int64 chain;

	if (spill->buffers[partition].nrows > 0)
		flush(spill, partition);
	chain = spill->last_blocks[partition];
	spill->last_blocks[partition] = 0;
	return chain;
}

/* Ends the writing. A file of a file set must then be closed before others open it. */
void
sf_spill_finish(SfSpill *spill)
{
	for (int i = 0; i < spill->npartitions; i++)
	{
		if (spill->buffers[i].nrows > 0)
			flush(spill, i);
		if (spill->buffers[i].data != NULL)
			pfree(spill->buffers[i].data);
	}
	seek(spill, 0);
	BufFileWrite(spill->file, spill->last_blocks, spill->npartitions * sizeof(int64));
}

/* Opens a finished file of a file set. */
SfSpill *
sf_spill_open(int npartitions, FileSet *set, const char *name)
{
	MemoryContext outer = CurrentMemoryContext;
	SfSpill *spill = make_spill(outer, npartitions);

	spill->file = BufFileOpenFileSet(set, name, O_RDONLY, false);
	read_exactly(spill, spill->last_blocks, npartitions * sizeof(int64));
	MemoryContextSwitchTo(outer);
	return spill;
}

static void
read_header(const SfSpill *spill, int64 block, SfBlockHeader *header)
{
	CHECK_FOR_INTERRUPTS();
	seek(spill, block);
	read_exactly(spill, header, sizeof(SfBlockHeader));
}

/* Reads a block into memory, with SF_PADDING after it. */
char *
sf_spill_read_bytes(SfSpill *spill, int64 block, SfBlockHeader *header, MemoryContext memory)
{
	char *bytes;

	read_header(spill, block, header);
	bytes = MemoryContextAllocHuge(memory, header->size + SF_PADDING);
	read_exactly(spill, bytes, header->size);
	return bytes;
}

/* Sets a reader on the first block of a chain. */
void
sf_spill_rewind(SfSpillReader *reader, SfSpill *spill, int64 chain)
{
	Size capacity = 16;

	*reader = (SfSpillReader){
		.spill = spill, .unread = MemoryContextAlloc(spill->context, capacity * sizeof(int64))};
	for (SfBlockHeader header = {.previous = chain}; header.previous != 0;)
	{
		if (reader->nunread == capacity)
			reader->unread = repalloc_huge(reader->unread, (capacity *= 2) * sizeof(int64));
		reader->unread[reader->nunread++] = header.previous;
		read_header(spill, header.previous, &header);
	}
}

/* Copies bytes out of a block, and moves past them. */
SF_INLINE void
take(char **next, void *to, Size size)
{
	memcpy(to, *next, size);
	*next += size;
}

SF_INLINE void
take_number(char **next, SfVector *vector, size_t row)
{
	uint8 scales[2];
	SfWide value = 0;
	bool is_null;

	take(next, scales, sizeof(scales));
	if (scales[1] == SF_BOXED)
		vector->datums[row] = datumRestore(next, &is_null);
	else
		take(next, &value, sizeof(value));
	sf_vector_set_number(vector, row, (SfNumber){value, scales[0], scales[1]});
}

SF_INLINE void
take_value(char **next, SfVector *vector, size_t row)
{
	bool is_null;

	sf_vector_set_state(vector, row, (uint8) * (*next)++);
	if (vector->state[row] != 0)
		return;
	if (vector->kind == SF_KIND_WORD || vector->kind == SF_KIND_FLOAT)
		take(next, &vector->values[row], sizeof(int64));
	else if (vector->kind == SF_KIND_NUMERIC)
		take_number(next, vector, row);
	else if (vector->kind == SF_KIND_DATUM)
		vector->datums[row] = datumRestore(next, &is_null);
	else
	{
		take(next, &vector->len[row], sizeof(uint32));
		vector->text[row] = *next;
		*next += vector->len[row];
	}
}

/*
 * Fills the vectors from a block, and returns its number of rows. They point into memory. The block
 * becomes the one before it in its chain, so a caller that needs no order can do without a reader.
 */
int
sf_spill_read_block(SfSpill *spill, int64 *block, SfVector *const *vectors, int nvectors,
					MemoryContext memory)
{
	SfBlockHeader header;
	char *next = sf_spill_read_bytes(spill, *block, &header, memory);
	MemoryContext outer = MemoryContextSwitchTo(memory);

	*block = header.previous;
	for (int i = 0; i < nvectors; i++)
		sf_vector_begin(vectors[i]);
	for (int64 row = 0; row < header.nrows; row++)
		for (int i = 0; i < nvectors; i++)
			take_value(&next, vectors[i], row);
	for (int i = 0; i < nvectors; i++)
		sf_vector_finish(vectors[i], sf_all_rows((int) header.nrows));
	MemoryContextSwitchTo(outer);
	return (int) header.nrows;
}

/* Does the same with a reader's next block, or returns zero after the last. */
int
sf_spill_read(SfSpillReader *reader, SfVector *const *vectors, int nvectors, MemoryContext memory)
{
	if (reader->nunread > 0)
		return sf_spill_read_block(reader->spill, &reader->unread[--reader->nunread], vectors,
								   nvectors, memory);
	sf_spill_end_reading(reader);
	return 0;
}

/* Moves a reader to the end of its chain. */
void
sf_spill_end_reading(SfSpillReader *reader)
{
	if (reader->unread != NULL)
		pfree(reader->unread);
	*reader = (SfSpillReader){.spill = reader->spill};
}

/* Makes a vector for each of a list of types, to read rows into. */
SfVector **
sf_create_vectors(List *types, int capacity)
{
	SfVector **vectors = palloc(list_length(types) * sizeof(SfVector *));

	for (int i = 0; i < list_length(types); i++)
		vectors[i] = sf_vector_create(list_nth_oid(types, i), capacity);
	return vectors;
}

/* Returns the bytes that this process has written. */
int64
sf_spill_size(const SfSpill *spill)
{
	return spill->end;
}

/* Returns the capacity that vectors need to read any block that this process has written. */
int
sf_spill_max_block_rows(const SfSpill *spill)
{
	return spill->max_block_rows;
}

/* Closes the file, which deletes it unless it is in a file set, and frees the spill. */
void
sf_spill_close(SfSpill *spill)
{
	BufFileClose(spill->file);
	MemoryContextDelete(spill->context);
}
