/*
 * group.h
 *		A table of groups, found by their keys a batch at a time.
 *
 * It tells keys apart by their bits, so 0 and -0 are two groups, as are strings that a collation
 * holds equal. The Agg node above merges those.
 */
#ifndef SF_AGG_GROUP_H
#define SF_AGG_GROUP_H

#include "expr/vector.h"

#define SF_MAX_GROUP_KEYS 32

/* Up to so many groups can be found without hashing. */
#define SF_DIRECT_GROUPS 256
#define SF_DIRECT_BITS 12

typedef struct SfGroupKey
{
	int64 word; /* the value, a short string, or a long string's hash */
	union
	{
		text *string; /* if it is long */
		int display;
	};
} SfGroupKey;

/* The caller's state follows the keys. */
typedef struct SfGroup
{
	uint32 hash;
	uint32 null_keys; /* a bit for each */
	int64 nrows;
	SfGroupKey keys[FLEXIBLE_ARRAY_MEMBER];
} SfGroup;

typedef struct SfKeyColumn
{
	const SfVector *vector;
	const int64 *words;
	int64 *string_words; /* where they are made for strings, or NULL */
	int scale;           /* of the keys in the table */
} SfKeyColumn;

typedef struct SfGroups
{
	SfGroup *of_row[SF_MAX_BATCH_ROWS]; /* as found last */
	int nkeys;
	SfKeyColumn keys[SF_MAX_GROUP_KEYS];
	Size state_offset;
	Size size;     /* of a group */
	char *initial; /* a group before its first row, for the caller to fill in */

	char *groups; /* in the order of their first rows */
	uint32 count;
	uint32 capacity;
	int64 nrows;
	MemoryContext strings; /* for what the groups point to */
	Size memory_limit;

	uint64 *slots;    /* a hash above a group's number plus one, or zero */
	uint32 nslots;    /* in use */
	bool is_bypassed; /* the groups have no slots */
	int64 bypass;     /* so many more rows each become a group, since looking was in vain */

	/* A guess at the group for keys that fit one word together, and each group's such word. */
	uint8 guesses[1 << SF_DIRECT_BITS];
	uint64 codes[SF_DIRECT_GROUPS];
} SfGroups;

extern SfGroups *sf_groups_create(List *vectors, Size state_size);
extern bool sf_groups_have_room(SfGroups *table, int nrows);
extern void sf_groups_find(SfGroups *table, SfSelection selection);
extern void sf_groups_clear(SfGroups *table);
extern Datum sf_group_key(const SfGroups *table, const SfGroup *group, int key, bool *is_null);

static inline SfGroup *
sf_group_at(const SfGroups *table, uint32 number)
{
	return (SfGroup *) (table->groups + number * table->size);
}

#endif
