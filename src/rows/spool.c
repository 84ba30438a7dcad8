/*
 * spool.c
 *		Rows that stay in the order in which they were added.
 *
 * A page is one allocation: a vector for each column, and then all that those point to. It goes to
 * the file as it is, and its pointers are moved when it is read back.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/expandeddatum.h"
#include "utils/memutils.h"

#include "common/compat.h"
#include "rows/spill.h"
#include "rows/spool.h"

typedef struct SpoolPage
{
	int64 end;     /* the position after its last row */
	int64 block;   /* in the file, or zero if it is in memory */
	char *address; /* that it has, or had before it went to the file */
	Size size;
	int nrows;
} SpoolPage;

struct SfSpool
{
	MemoryContext context;
	int ncolumns;
	Size limit;
	Size used; /* by pages */
	Size peak;
	int64 count;

	SpoolPage *pages;
	Size npages;
	Size ntrimmed; /* of those */
	Size capacity;

	SfSpill *spill; /* NULL while all pages have had room */
	int64 spilled_rows;
};

/* Makes room, below the current memory context, for rows whose columns have these types. */
SfSpool *
sf_spool_create(List *types, Size memory_limit)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw spool", ALLOCSET_SMALL_SIZES);
	SfSpool *spool = MemoryContextAlloc(context, sizeof(SfSpool));

	*spool = (SfSpool){.context = context,
					   .ncolumns = list_length(types),
					   .limit = memory_limit,
					   .pages = MemoryContextAlloc(context, sizeof(SpoolPage)),
					   .capacity = 1};
	return spool;
}

/* Can any of a vector's rows have a Datum that is a pointer? */
static bool
has_pointers(const SfVector *vector)
{
	return vector->is_wide || (vector->kind == SF_KIND_DATUM && !vector->by_value);
}

/* Does this row of such a vector? */
SF_INLINE bool
is_pointer(const SfVector *vector, size_t row)
{
	return vector->state[row] == 0 && (!vector->is_wide || vector->displays[row] == SF_BOXED);
}

/* Returns the room that such a Datum takes, and copies it there unless that is NULL. */
static Size
put_datum(const SfVector *vector, Datum value, char *room)
{
	bool is_expanded =
		vector->type_len == -1 && VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(value));
	Size size = is_expanded ? EOH_get_flat_size(DatumGetEOHP(value))
							: datumGetSize(value, false, vector->type_len);

	if (room != NULL && is_expanded)
		EOH_flatten_into(DatumGetEOHP(value), room, size);
	else if (room != NULL)
		memcpy(room, DatumGetPointer(value), size);
	return MAXALIGN(size);
}

/* Returns the room that put_column takes. */
static Size
column_size(const SfVector *vector, SfSelection selection)
{
	Size count = MAXALIGN(selection.count);
	Size size = count * (1 + sizeof(int64));

	if (vector->kind == SF_KIND_STRING)
	{
		size += count * sizeof(uint32) + SF_PADDING;
		SF_EACH_ROW(selection, size += vector->state[row] == 0 ? vector->len[row] : 0);
	}
	if (vector->kind == SF_KIND_NUMERIC)
		size += count * (1 + (vector->is_wide ? sizeof(SfWide) : 0));
	if (has_pointers(vector))
		SF_EACH_ROW(selection, if (is_pointer(vector, row)) size +=
							   put_datum(vector, vector->datums[row], NULL));
	return MAXALIGN(size);
}

/* Copies the selected elements of an array to the next free place, and returns that. */
SF_INLINE void *
put_array(char **next, const void *array, Size width, SfSelection selection)
{
	char *copy = *next;
	char *out = copy;

	if (selection.rows[selection.count - 1] - selection.rows[0] == selection.count - 1)
		memcpy(out, (const char *) array + selection.rows[0] * width, selection.count * width);
	else
		SF_EACH_ROW(selection, memcpy(out, (const char *) array + row * width, width);
					out += width);
	*next += MAXALIGN(selection.count) * width;
	return copy;
}

/* Copies what a vector's strings point to. Most are so short that they are read with padding. */
static void
put_strings(SfVector *vector, char *next)
{
	for (int row = 0; row < vector->capacity; row++)
	{
		uint32 len = vector->len[row];

		if (vector->state[row] != 0)
			continue;
		if (len <= 2 * sizeof(int64))
			vector->text[row] = memcpy(next, vector->text[row], 2 * sizeof(int64));
		else
			vector->text[row] = memcpy(next, vector->text[row], len);
		next += len;
	}
}

/* Makes a vector of another's selected rows, whose arrays and values lie from next on. */
static void
put_column(SfVector *vector, const SfVector *source, SfSelection selection, char *next)
{
	*vector = *source;
	vector->capacity = selection.count;
	vector->is_constant = false;
	vector->context = NULL;
	vector->state = put_array(&next, source->state, 1, selection);
	if (source->states != 0)
		vector->states = sf_unite_states(source->state, selection);
	if (source->kind == SF_KIND_STRING)
	{
		vector->text = put_array(&next, source->text, sizeof(char *), selection);
		vector->len = put_array(&next, source->len, sizeof(uint32), selection);
		put_strings(vector, next);
		return;
	}
	vector->values = put_array(&next, source->values, sizeof(int64), selection);
	if (source->kind == SF_KIND_NUMERIC)
		vector->displays = put_array(&next, source->displays, 1, selection);
	if (source->is_wide)
		vector->wide = put_array(&next, source->wide, sizeof(SfWide), selection);
	for (int row = 0; has_pointers(vector) && row < selection.count; row++)
		if (is_pointer(vector, row))
		{
			Datum value = vector->datums[row];

			vector->datums[row] = PointerGetDatum(next);
			next += put_datum(vector, value, next);
		}
}

/* Moves a page that has just been made to the file. */
static void
spill_page(SfSpool *spool, SpoolPage *page)
{
	MemoryContext outer = MemoryContextSwitchTo(spool->context);

	if (spool->spill == NULL)
		spool->spill = sf_spill_create(1, 0, NULL, NULL);
	MemoryContextSwitchTo(outer);
	page->block = sf_spill_write_bytes(
		spool->spill, (SfBlockHeader){.size = (int64) page->size, .nrows = page->nrows},
		page->address);
	spool->spilled_rows += page->nrows;
	spool->used -= page->size;
	pfree(page->address);
}

/* Returns the place for one more page in the list. */
static SpoolPage *
new_page(SfSpool *spool)
{
	if (spool->npages == spool->capacity && spool->ntrimmed > spool->npages / 2)
	{
		spool->npages -= spool->ntrimmed;
		memmove(spool->pages, spool->pages + spool->ntrimmed, spool->npages * sizeof(SpoolPage));
		spool->ntrimmed = 0;
	}
	if (spool->npages == spool->capacity)
		spool->pages = repalloc_huge(spool->pages, (spool->capacity *= 2) * sizeof(SpoolPage));
	return &spool->pages[spool->npages++];
}

/*
 * Appends the selected rows. A row's state is kept in place of its value. A column whose vector is
 * NULL is left out, and must not be read.
 */
void
sf_spool_add(SfSpool *spool, const SfVector *const *vectors, SfSelection selection)
{
	Size offset = MAXALIGN(spool->ncolumns * sizeof(SfVector));
	Size *sizes;
	SpoolPage *page;

	if (selection.count == 0)
		return;
	sizes = palloc(spool->ncolumns * sizeof(Size));
	page = new_page(spool);
	*page = (SpoolPage){.end = spool->count += selection.count,
						.size = offset + SF_PADDING,
						.nrows = selection.count};
	for (int i = 0; i < spool->ncolumns; i++)
		page->size += sizes[i] = vectors[i] != NULL ? column_size(vectors[i], selection) : 0;
	page->address = MemoryContextAllocHuge(spool->context, page->size);
	memset(page->address, 0, offset);
	for (int i = 0; i < spool->ncolumns; offset += sizes[i++])
		if (vectors[i] != NULL)
			put_column((SfVector *) page->address + i, vectors[i], selection,
					   page->address + offset);
	pfree(sizes);

	/* A reader would hold a copy of the page that it is at, so the first two always stay. */
	spool->used += page->size;
	spool->peak = Max(spool->peak, spool->used);
	if (spool->used > spool->limit && spool->npages - spool->ntrimmed > 2)
		spill_page(spool, page);
}

/* Frees the pages that end before a position. No reader may be asked for their rows again. */
void
sf_spool_trim(SfSpool *spool, int64 position)
{
	while (spool->ntrimmed < spool->npages && spool->pages[spool->ntrimmed].end <= position)
	{
		const SpoolPage *page = &spool->pages[spool->ntrimmed++];

		if (page->block != 0)
			continue;
		spool->used -= page->size;
		pfree(page->address);
	}
}

/* See SfBatchRoutines. */
static const SfVector *
get_column(SfColumnBatch *batch, int column)
{
	return &((SfSpoolReader *) batch->maker)->vectors[column];
}

/* Returns a reader that is before the first row, and lasts as long as the spool. */
SfSpoolReader *
sf_spool_create_reader(SfSpool *spool)
{
	static const SfBatchRoutines routines = {.column = get_column};
	MemoryContext outer = MemoryContextSwitchTo(spool->context);
	SfSpoolReader *reader = palloc0(sizeof(SfSpoolReader));

	sf_batch_init(&reader->batch, &routines, reader);
	reader->spool = spool;
	MemoryContextSwitchTo(outer);
	return reader;
}

#define MOVE(pointer) ((pointer) = (void *) ((uintptr_t) (pointer) + distance))

/* Mends the pointers of a vector whose page has moved. */
static void
move_column(SfVector *vector, uintptr_t distance)
{
	MOVE(vector->state);
	if (vector->kind == SF_KIND_STRING)
	{
		MOVE(vector->text);
		MOVE(vector->len);
		for (int row = 0; row < vector->capacity; row++)
			MOVE(vector->text[row]);
		return;
	}
	MOVE(vector->values);
	if (vector->kind == SF_KIND_NUMERIC)
		MOVE(vector->displays);
	if (vector->is_wide)
		MOVE(vector->wide);
	for (int row = 0; has_pointers(vector) && row < vector->capacity; row++)
		if (is_pointer(vector, row))
			vector->datums[row] = PointerGetDatum(
				(void *) ((uintptr_t) DatumGetPointer(vector->datums[row]) + distance));
}

/* Reads a page from the file. */
static SfVector *
load_page(const SfSpool *spool, const SpoolPage *page, MemoryContext memory)
{
	SfBlockHeader header;
	SfVector *vectors =
		(SfVector *) sf_spill_read_bytes(spool->spill, page->block, &header, memory);

	for (int i = 0; i < spool->ncolumns; i++)
		if (vectors[i].capacity > 0)
			move_column(&vectors[i], (uintptr_t) vectors - (uintptr_t) page->address);
	return vectors;
}

/* Sets a reader on the page that has a position, with all of its rows selected. */
void
sf_spool_turn_to(SfSpoolReader *reader, int64 position)
{
	const SfSpool *spool = reader->spool;
	const SpoolPage *page = spool->pages + spool->ntrimmed;

	CHECK_FOR_INTERRUPTS();
	Assert(position < spool->count && position >= page->end - page->nrows);
	for (Size count = spool->npages - spool->ntrimmed; count > 1; count -= count / 2)
		if (page[count / 2 - 1].end <= position)
			page += count / 2;
	sf_batch_begin(&reader->batch, page->nrows);
	reader->first = page->end - page->nrows;
	reader->end = page->end;
	reader->is_copy = page->block != 0;
	reader->vectors =
		reader->is_copy ? load_page(spool, page, reader->batch.memory) : (SfVector *) page->address;
}

/* Returns the reader's next page, or NULL if it has read all rows that have been added. */
SfColumnBatch *
sf_spool_read(SfSpoolReader *reader)
{
	if (reader->end == reader->spool->count)
		return NULL;
	sf_spool_turn_to(reader, reader->end);
	return &reader->batch;
}

/* Sets a reader before the first row again. */
void
sf_spool_rewind(SfSpoolReader *reader)
{
	reader->first = reader->end = 0;
}

/* Returns the most memory that the pages have taken. */
Size
sf_spool_memory_size(const SfSpool *spool)
{
	return spool->peak;
}

int64
sf_spool_disk_size(const SfSpool *spool)
{
	return spool->spill != NULL ? sf_spill_size(spool->spill) : 0;
}

int64
sf_spool_spilled_rows(const SfSpool *spool)
{
	return spool->spilled_rows;
}

/* Deletes the file, and frees the rows and the readers. */
void
sf_spool_close(SfSpool *spool)
{
	if (spool->spill != NULL)
		sf_spill_close(spool->spill);
	MemoryContextDelete(spool->context);
}
