/*
 * radix_sort.h
 *		Sorting row numbers by unsigned words.
 */
#ifndef SF_CORE_RADIX_SORT_H
#define SF_CORE_RADIX_SORT_H

#include <stdint.h>

typedef struct __attribute__((packed, aligned(4))) SfSortEntry
{
	uint64_t word;
	uint32_t row;
} SfSortEntry;

/*
 * Brings into place the entries that belong at the positions from first up to end, and all whose
 * words equal theirs; the others only come to the right side of those. Entries with equal words
 * keep their order. The scratch array must be as long as that of the entries.
 */
extern void sf_radix_sort(SfSortEntry *entries, SfSortEntry *scratch, uint32_t count, int64_t first,
						  int64_t end);

#endif
