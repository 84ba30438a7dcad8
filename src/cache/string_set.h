/*
 * string_set.h
 *		The strings of a block that is being built, each kept once for as long as that pays.
 */
#ifndef SF_CACHE_STRING_SET_H
#define SF_CACHE_STRING_SET_H

#include "lib/stringinfo.h"

#include "column/vector.h"

typedef struct SfStringEntry
{
	uint32 start; /* in the bytes */
	uint32 len;
	uint32 hash;
} SfStringEntry;

typedef struct SfStringSet
{
	StringInfoData bytes; /* with SF_PADDING to spare */
	SfStringEntry *entries;
	int count;
	int capacity;
	uint32 *slots; /* twice as many; each is 0, or 1 more than the number of an entry */
	int nadded;
	bool is_distinct;
	int plain_blocks; /* so many more do not look for repetitions */
} SfStringSet;

extern void sf_string_set_init(SfStringSet *set);
extern void sf_string_set_clear(SfStringSet *set);
extern void sf_string_set_add(SfStringSet *set, const SfFields *fields, SfSelection selection,
							  int64 *codes);

#endif
