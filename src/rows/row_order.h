/*
 * row_order.h
 *		The rows of a row store in the order of their keys.
 *
 * All rows are sorted by the words of the first key. Each range that ties is then sorted by what
 * comes next: further bytes, the server's comparator, or the next key. That happens as the rows are
 * read, so a row is fetched from memory once for all of this and for its reader, and ranges that no
 * one needs are never sorted.
 */
#ifndef SF_ROWS_ROW_ORDER_H
#define SF_ROWS_ROW_ORDER_H

#include "rows/row_store.h"
#include "rows/sort_key.h"

typedef struct SfRowOrder SfRowOrder;

/* Which rows are needed. See SfSortRequest. */
typedef struct SfSortWindow
{
	int64 nskipped;
	int64 bound;
	bool keeps_ties;
} SfSortWindow;

extern Size sf_row_order_size(const SfSortKeys *keys, const SfVector *const *vectors,
							  SfSelection selection);
extern SfRowOrder *sf_row_order_create(const SfRowStore *store, SfSortKeys *keys,
									   SfSortWindow window);
extern void sf_row_order_free(SfRowOrder *order);

extern uint32 sf_row_order_count(SfRowOrder *order);
extern void sf_row_order_seek(SfRowOrder *order, uint32 position);
extern int sf_row_order_next(SfRowOrder *order);

/* These are about the rows that sf_row_order_next has counted. */
extern void sf_row_order_load(const SfRowOrder *order, int column, SfSelection selection,
							  SfVector *vector);
extern const uint16 *sf_row_order_equal_keys(const SfRowOrder *order);

#endif
