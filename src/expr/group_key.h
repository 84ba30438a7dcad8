/*
 * group_key.h
 *		One key of a group table: how its values become words, and how a group holds them.
 *
 * Equal values have the same word. For most values the reverse holds too, so that groups are told
 * apart by comparing words. A long string, a long numeric or a value of any other type has a hash
 * as its word, marked by the lowest bit, and must then be compared with the group's own copy.
 */
#ifndef SF_EXPR_GROUP_KEY_H
#define SF_EXPR_GROUP_KEY_H

#include "fmgr.h"

#include "column/batch.h"

/* What the planner knows of a key. */
typedef struct SfKeyType
{
	Oid type;
	int32 typmod;
	Oid collation;
	Oid equality; /* an operator that can hash */
} SfKeyType;

/* A key in a group. One of SF_KIND_WORD has only the word. */
typedef struct SfStoredKey
{
	int64 word;

	/* The group's first value, since equal ones can look different, as 0 and -0 do. */
	union
	{
		double real;
		int display;
		char bytes[sizeof(int64)];
		struct SfLongString *string;
		Datum datum;
	};
} SfStoredKey;

typedef struct SfLongString
{
	uint32 len;
	char text[FLEXIBLE_ARRAY_MEMBER];
} SfLongString;

typedef struct SfGroupKey
{
	SfKind kind; /* that of its type; or SF_KIND_DATUM, if the server must hash and compare it */
	Size offset; /* in a group */
	Oid collation;
	FmgrInfo hash; /* the server's functions, for SF_KIND_NUMERIC and SF_KIND_DATUM */
	FmgrInfo equal;

	/* Of the rows that are being looked up. A NULL has the word zero. */
	const SfVector *vector;
	const int64 *words;
	int64 *own_words;
} SfGroupKey;

/* Where a table copies long values to. Strings are packed, as palloc would waste much on them. */
typedef struct SfKeyMemory
{
	MemoryContext context;
	char *next;
	Size left;
	Size block_size;
} SfKeyMemory;

extern Size sf_group_key_init(SfGroupKey *key, const SfKeyType *type, Size offset);
extern void sf_group_key_make_words(SfGroupKey *key, const SfVector *vector, SfSelection selection);
extern bool sf_group_key_equals_datum(SfGroupKey *key, Datum datum, size_t row);
extern void sf_group_key_store(const SfGroupKey *key, SfStoredKey *stored, size_t row,
							   SfKeyMemory *memory);
extern void sf_group_key_load(const SfGroupKey *key, const SfStoredKey *stored, SfVector *vector,
							  size_t row);

/* Is a word only a hash of its value? */
SF_INLINE bool
sf_word_is_hash(const SfGroupKey *key, int64 word)
{
	return key->kind >= SF_KIND_NUMERIC && (word & 1) != 0;
}

#endif
