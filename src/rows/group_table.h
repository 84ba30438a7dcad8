/*
 * group_table.h
 *		A hash table of groups, found by their keys a batch at a time.
 *
 * Groups lie in one array, in the order of their first rows. Each has a bit for every key that is
 * NULL, then its keys, and then a state that is the caller's. Once the table has used up its memory
 * it takes no new group until it is cleared, so a group either has all of its rows or none.
 */
#ifndef SF_ROWS_GROUP_TABLE_H
#define SF_ROWS_GROUP_TABLE_H

#include "expr/group_key.h"

#define SF_MAX_GROUP_KEYS 64

/* Up to so many groups can be found without hashing. */
#define SF_DIRECT_GROUPS 256
#define SF_DIRECT_BITS 12

/* The memory that several tables share: what is allocated in and below a context. */
typedef struct SfMemoryBudget
{
	MemoryContext context;
	Size limit;
	Size peak;
} SfMemoryBudget;

typedef struct SfGroupTable
{
	/* For the rows that were looked up last. */
	Size offsets[SF_MAX_BATCH_ROWS];  /* of each row's group in the array */
	uint32 hashes[SF_MAX_BATCH_ROWS]; /* of the rows that found none */
	SfSelection found;
	SfSelection missed;

	SfGroupKey *keys;
	int nkeys;
	Size state_offset;
	Size group_size;
	char *initial_state; /* for the caller to fill in */

	char *groups;
	uint32 count;
	uint32 capacity;
	uint64 *slots; /* each is zero, or a hash above its group's number plus one */
	uint32 mask;
	bool is_full;
	SfMemoryBudget *budget;
	SfKeyMemory memory; /* whose context holds the arrays, and all that groups point to */
	int64 direct_rows;  /* that were found without hashing */

	/* Made when needed. Its answers are the numbers of groups, or SF_ASKED where there is none. */
	struct SfCodeMap *map;
	bool map_has_misses;

	/* A guess at the group for keys that fit one word together, and each group's such word. */
	uint8 guesses[1 << SF_DIRECT_BITS];
	uint64 codes[SF_DIRECT_GROUPS];
	SfRow found_rows[SF_MAX_BATCH_ROWS];
	SfRow missed_rows[SF_MAX_BATCH_ROWS];
} SfGroupTable;

extern SfGroupTable *sf_groups_create(const SfKeyType *keys, int nkeys, Size state_size,
									  SfMemoryBudget *budget);
extern void sf_groups_clear(SfGroupTable *table);
extern void sf_groups_find(SfGroupTable *table, const SfVector *const *keys, SfSelection selection);
extern void sf_groups_look_up(SfGroupTable *table, const SfVector *const *keys,
							  SfSelection selection);
extern void sf_groups_hash(SfGroupTable *table, const SfVector *const *keys, SfSelection selection);
extern void sf_groups_load_key(const SfGroupTable *table, int key, uint32 first,
							   SfSelection selection, SfVector *vector);

/* For group_search.c alone. */
extern bool sf_groups_may_allocate(SfGroupTable *table, Size size);
extern bool sf_groups_grow(SfGroupTable *table);
#define SF_NULL_KEYS(group) (*(uint64 *) (group))
#define SF_STORED_KEY(group, key) ((SfStoredKey *) ((group) + (key)->offset))

/* The caller's state in a group, by the group's number. */
static inline char *
sf_group_state(const SfGroupTable *table, uint32 number)
{
	return table->groups + number * table->group_size + table->state_offset;
}

/* Selects a row for each of the next groups, from a number on, that a batch can hold. */
static inline SfSelection
sf_groups_from(const SfGroupTable *table, uint32 first)
{
	return sf_all_rows((int) Min(table->count - first, SF_MAX_BATCH_ROWS));
}

#endif
