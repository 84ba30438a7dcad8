/*
 * spool.c
 *		Rows that stay in the order in which they were added.
 *
 * A page goes to the file as it is. It is too costly for a few rows, so those wait in a row store
 * until there are more, and a reader that comes to them gets a copy.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "rows/page.h"
#include "rows/row_store.h"
#include "rows/spill.h"
#include "rows/spool.h"

#define FEW_ROWS 32
#define MAX_RECENT_ROWS 256
#define MAX_RECENT_SIZE ((Size) 64 * 1024)

typedef struct SpoolPage
{
	int64 end;         /* the position after its last row */
	int64 block;       /* in the file, or zero if it is in memory */
	SfVector *address; /* that it has, or had before it went to the file */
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
	int64 paged; /* rows that are not recent */

	/* These are NULL until there are recent rows. The store lacks the columns that are left out. */
	SfRowStore *recent;
	const SfVector **present;
	SfVector **loaded;

	SfSpill *spill; /* NULL while all pages have had room */
	int64 spilled_rows;
};

/* Makes room, below the current memory context, for rows of so many columns. */
SfSpool *
sf_spool_create(int ncolumns, Size memory_limit)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw spool", ALLOCSET_SMALL_SIZES);
	SfSpool *spool = MemoryContextAlloc(context, sizeof(SfSpool));

	*spool = (SfSpool){.context = context,
					   .ncolumns = ncolumns,
					   .limit = memory_limit,
					   .pages = MemoryContextAlloc(context, sizeof(SpoolPage)),
					   .capacity = 1};
	return spool;
}

/* Moves a page that has just been made to the file. */
static void
spill_page(SfSpool *spool, SpoolPage *page)
{
	if (spool->spill == NULL)
		spool->spill = sf_spill_create(spool->context, 1, 0, NULL, NULL);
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

/* Makes a page of some rows, which follow those of the last page. */
static void
add_page(SfSpool *spool, const SfVector *const *vectors, SfSelection selection)
{
	SpoolPage *page = new_page(spool);

	*page = (SpoolPage){.end = spool->paged += selection.count, .nrows = selection.count};
	page->address = sf_make_page(vectors, spool->ncolumns, selection, spool->context, &page->size);

	/* A reader would hold a copy of the page that it is at, so the first two always stay. */
	spool->used += page->size;
	spool->peak = Max(spool->peak, spool->used);
	if (spool->used > spool->limit && spool->npages - spool->ntrimmed > 2)
		spill_page(spool, page);
}

/* Puts some rows aside until there are enough for a page. */
static void
add_recent(SfSpool *spool, const SfVector *const *vectors, SfSelection selection)
{
	void *rows[SF_MAX_BATCH_ROWS];
	int count = 0;

	if (spool->recent == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(spool->context);

		spool->recent = sf_row_store_create(spool->ncolumns, 0);
		spool->present = palloc(spool->ncolumns * sizeof(SfVector *));
		spool->loaded = palloc0(spool->ncolumns * sizeof(SfVector *));
		for (int i = 0; i < spool->ncolumns; i++)
			if (vectors[i] != NULL)
				spool->loaded[i] = sf_vector_create(vectors[i]->type, MAX_RECENT_ROWS);
		MemoryContextSwitchTo(outer);
	}
	for (int i = 0; i < spool->ncolumns; i++)
		if (vectors[i] != NULL)
			spool->present[count++] = vectors[i];
	sf_row_store_add(spool->recent, spool->present, count, selection, rows);
}

/* Loads the recent rows from a position on, and returns their selection. */
static SfSelection
load_recent(const SfSpool *spool, int64 position)
{
	SfSelection selection = sf_all_rows((int) (spool->count - position));
	void *rows[MAX_RECENT_ROWS];
	int count = 0;

	SF_EACH_ROW(selection,
				rows[row] = sf_stored_row(spool->recent, (uint32) (position - spool->paged + row)));
	for (int i = 0; i < spool->ncolumns; i++)
		if (spool->loaded[i] != NULL)
			sf_row_store_load(spool->recent, count++, rows, selection, spool->loaded[i]);
	return selection;
}

/*
 * Appends the selected rows. A row's state is kept in place of its value. A column whose vector is
 * NULL is left out: it must be so each time, and must not be read.
 */
void
sf_spool_add(SfSpool *spool, const SfVector *const *vectors, SfSelection selection)
{
	if (spool->count > spool->paged &&
		(selection.count > FEW_ROWS || spool->count - spool->paged > MAX_RECENT_ROWS - FEW_ROWS ||
		 sf_row_store_size(spool->recent) > MAX_RECENT_SIZE))
	{
		add_page(spool, (const SfVector *const *) spool->loaded, load_recent(spool, spool->paged));
		sf_row_store_clear(spool->recent);
	}
	if (selection.count > FEW_ROWS)
		add_page(spool, vectors, selection);
	else if (selection.count > 0)
		add_recent(spool, vectors, selection);
	spool->count += selection.count;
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

/* Sets a reader on a page of its own, which starts at a position and has these rows. */
static void
turn_to_copy(SfSpoolReader *reader, int64 position, const SfVector *const *vectors,
			 SfSelection selection)
{
	Size size;

	reader->vectors =
		sf_make_page(vectors, reader->spool->ncolumns, selection, reader->batch.memory, &size);
	reader->batch.selection = sf_all_rows(selection.count);
	reader->first = position;
	reader->end = position + selection.count;
	reader->is_copy = true;
}

/* Sets a reader on a page that has a position, with all of its rows selected. */
void
sf_spool_turn_to(SfSpoolReader *reader, int64 position)
{
	const SfSpool *spool = reader->spool;
	const SpoolPage *page = spool->pages + spool->ntrimmed;
	SfVector *vectors;
	SfBlockHeader header;

	CHECK_FOR_INTERRUPTS();
	sf_batch_begin(&reader->batch, 0);
	if (position >= spool->paged)
	{
		turn_to_copy(reader, position, (const SfVector *const *) spool->loaded,
					 load_recent(spool, position));
		return;
	}
	Assert(spool->ntrimmed < spool->npages && position >= page->end - page->nrows);
	for (Size count = spool->npages - spool->ntrimmed; count > 1; count -= count / 2)
		if (page[count / 2 - 1].end <= position)
			page += count / 2;
	reader->batch.selection = sf_all_rows(page->nrows);
	reader->first = page->end - page->nrows;
	reader->end = page->end;
	reader->is_copy = page->block != 0;
	reader->vectors = page->address;
	if (!reader->is_copy)
		return;
	reader->vectors = vectors =
		(SfVector *) sf_spill_read_bytes(spool->spill, page->block, &header, reader->batch.memory);
	sf_page_has_moved(vectors, spool->ncolumns, (uintptr_t) page->address);
}

/* Returns the reader's next rows, from row zero on, or NULL if it has read all that have come. */
SfColumnBatch *
sf_spool_read(SfSpoolReader *reader)
{
	int64 position = reader->end;
	const SfVector **vectors;

	if (position == reader->spool->count)
		return NULL;
	sf_spool_turn_to(reader, position);
	if (reader->first == position)
		return &reader->batch;

	/* It has read the page's first rows while they were recent. */
	vectors =
		MemoryContextAlloc(reader->batch.memory, reader->spool->ncolumns * sizeof(SfVector *));
	for (int i = 0; i < reader->spool->ncolumns; i++)
		vectors[i] = reader->vectors[i].capacity > 0 ? &reader->vectors[i] : NULL;
	turn_to_copy(reader, position, vectors,
				 (SfSelection){sf_all_rows(0).rows + (position - reader->first),
							   (int) (reader->end - position)});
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
