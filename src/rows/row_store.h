/*
 * row_store.h
 *		Rows in memory, of which any column comes back as a vector, for any rows in any order.
 *
 * This folder is the one place that holds rows. A row store keeps them in memory, and a spill
 * (spill.h) in a temporary file. The two are combined for rows that are read as they came
 * (spool.h), in the order of their keys (sorter.h) or by a hash (hashed_rows.h), however many they
 * are. A group table (group_table.h) keeps only the distinct keys of rows.
 *
 * Rows are numbered from zero as they arrive, and never move. Each starts with some bytes that are
 * the caller's, such as a link to another row, and that are not initialised. A column must always
 * be added from, and loaded into, vectors of one type. A row's state is kept in place of its value.
 */
#ifndef SF_ROWS_ROW_STORE_H
#define SF_ROWS_ROW_STORE_H

#include "access/tupdesc.h"

#include "column/batch.h"

/* The caller must stop adding once a store has so many rows. */
#define SF_MAX_STORED_ROWS (PG_UINT32_MAX - SF_MAX_BATCH_ROWS)

typedef struct SfRowStore
{
	uint32 count;

	/* The rest is private. After the caller's bytes, a row has a tag and a word for each column. */
	Size tag_offset;
	Size word_offset;
	Size row_size;
	int page_bits; /* a page has two to the power of this many rows */
	char **pages;
	MemoryContext context; /* holds the pages, and the blocks that words point to */
	char *next;            /* in the latest block */
	Size left;
	Size block_size;
} SfRowStore;

extern SfRowStore *sf_row_store_create(int ncolumns, Size own_size);
extern void sf_row_store_clear(SfRowStore *store);
extern Size sf_row_store_size(const SfRowStore *store);

/* Here, rows has the address of a stored row for each selected row of a batch. */
extern void sf_row_store_add(SfRowStore *store, const SfVector *const *vectors, int ncolumns,
							 SfSelection selection, void **rows);
extern void sf_row_store_locate(const SfRowStore *store, const uint32 *numbers,
								SfSelection selection, void **rows);
extern void sf_row_store_load(const SfRowStore *store, int column, void *const *rows,
							  SfSelection selection, SfVector *vector);

/* A store may hold Datums instead, for a caller that has no vectors. */
extern void *sf_row_store_add_datums(SfRowStore *store, TupleDesc descriptor, const Datum *values,
									 const bool *is_null);

SF_INLINE void *
sf_stored_row(const SfRowStore *store, uint32 number)
{
	return store->pages[number >> store->page_bits] +
		   (number & ((1U << store->page_bits) - 1)) * store->row_size;
}

SF_INLINE Datum *
sf_stored_datums(const SfRowStore *store, const void *row)
{
	return (Datum *) ((char *) row + store->word_offset);
}

SF_INLINE bool *
sf_stored_nulls(const SfRowStore *store, const void *row)
{
	return (bool *) row + store->tag_offset;
}

#endif
