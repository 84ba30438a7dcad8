/*
 * page.h
 *		Some rows as one allocation: a vector for each column, and then all that those point to.
 */
#ifndef SF_ROWS_PAGE_H
#define SF_ROWS_PAGE_H

#include "column/vector.h"

extern SfVector *sf_make_page(const SfVector *const *vectors, int ncolumns, SfSelection selection,
							  MemoryContext memory, Size *size);
extern void sf_page_has_moved(SfVector *page, int ncolumns, uintptr_t old_address);

#endif
