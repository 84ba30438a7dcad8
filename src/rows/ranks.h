/*
 * ranks.h
 *		Words for values that only the server can compare: their ranks among each other.
 */
#ifndef SF_ROWS_RANKS_H
#define SF_ROWS_RANKS_H

#include "miscadmin.h"

#include "core/radix_sort.h"
#include "rows/row_store.h"
#include "rows/sort_key.h"

extern Size sf_ranks_size(const SfVector *vector, SfSelection selection);
extern void sf_rank_entries(const SfRowStore *store, SfSortKey *key, SfVector *vector,
							SfSortEntry *entries, SfSortEntry *scratch, uint32 count);

/* Fills a vector with a column of as many of some entries' rows as a batch holds. */
SF_INLINE SfSelection
sf_load_entries(const SfRowStore *store, int column, const SfSortEntry *entries, uint32 count,
				SfVector *vector)
{
	SfSelection selection = sf_all_rows((int) Min(count, SF_MAX_BATCH_ROWS));
	void *rows[SF_MAX_BATCH_ROWS];

	CHECK_FOR_INTERRUPTS();
	SF_EACH_ROW(selection, rows[row] = sf_stored_row(store, entries[row].row));
	sf_row_store_load(store, column, rows, selection, vector);
	return selection;
}

SF_INLINE void
sf_prefetch_strings(const SfVector *vector, SfSelection selection)
{
	SF_EACH_ROW(selection, {
		if (vector->state[row] != 0)
			continue;
		__builtin_prefetch(vector->text[row]);
		__builtin_prefetch(vector->text[row] + vector->len[row]);
	});
}

#endif
