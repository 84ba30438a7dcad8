/*
 * sort_key.h
 *		The keys of a sort: how their values are compared, and the words that stand for them.
 *
 * A row with a smaller word comes first, whatever the key's direction and the place of its NULLs.
 * Rows with the same word may still differ. A string's word holds only SF_WORD_BYTES of it, and is
 * followed by others. Any other tie that a word cannot settle is left to the server's comparator,
 * as are all values of types, operators and collations whose order is not known here.
 */
#ifndef SF_ROWS_SORT_KEY_H
#define SF_ROWS_SORT_KEY_H

#include "nodes/pg_list.h"
#include "utils/sortsupport.h"

#include "column/compare.h"
#include "column/vector.h"

#define SF_WORD_BYTES 7

/* What the planner knows of a key. */
typedef struct SfSortColumn
{
	int column;   /* from zero */
	Oid ordering; /* an operator, as in a SortGroupClause's sortop */
	Oid collation;
	bool nulls_first;
	bool only_groups; /* equal values must be adjacent, but any order will do */
} SfSortColumn;

/* What can tell two rows apart. */
typedef enum SfSortMethod
{
	SF_SORT_BY_NUMBER,
	SF_SORT_BY_BYTES,
	SF_SORT_BY_SERVER,
	SF_SORT_BY_NOTHING /* they are equal */
} SfSortMethod;

typedef struct SfSortKey
{
	int column;
	Oid type;
	SfSortMethod method;
	bool is_padded; /* spaces at the end do not count */
	int scale;      /* the largest of all numerics so far */
	int64 nranked;  /* values that the server has sorted */
	SortSupportData support;
	SortSupportData abbreviating; /* the same, for many values at once */
} SfSortKey;

typedef struct SfSortKeys
{
	int count;
	MemoryContext scratch; /* for the Datums of one comparison */
	SfSortKey keys[FLEXIBLE_ARRAY_MEMBER];
} SfSortKeys;

/* A copy of one row's keys, as row zero of some vectors. */
typedef struct SfSavedKeys
{
	const SfVector **vectors; /* NULL until a row is saved */
	MemoryContext memory;
} SfSavedKeys;

extern SfSortColumn *sf_sort_columns(List *keys, List *clauses, int ngrouping);
extern SfSortKeys *sf_sort_keys_create(const SfSortColumn *columns, int count, List *types);

/* Words can be compared only if all their values had been noted before the first was made. */
extern void sf_sort_key_note(SfSortKey *key, const SfVector *vector, SfSelection selection);
extern void sf_sort_key_words(const SfSortKey *key, const SfVector *vector, SfSelection selection,
							  uint32 offset, uint64 *words);
extern SfSortMethod sf_sort_key_after_tie(const SfSortKey *key, uint64 word);
extern bool sf_sort_key_needs_server(const SfSortKey *key);

extern const SfVector **sf_vectors_of_keys(const SfSortKeys *keys, SfVector *const *columns);
extern void sf_saved_keys_init(SfSavedKeys *saved);

/* These take a vector for each key. */
extern int sf_compare_keys(SfSortKeys *keys, const SfVector *const *a, size_t a_row,
						   const SfVector *const *b, size_t b_row);
extern void sf_save_keys(SfSavedKeys *saved, const SfSortKeys *keys, const SfVector *const *vectors,
						 size_t row);

/* The length of the part of a string that is compared. */
SF_INLINE uint32
sf_sort_key_len(const SfSortKey *key, const SfVector *vector, size_t row)
{
	return key->is_padded ? sf_unpadded_len(vector->text[row], vector->len[row]) : vector->len[row];
}

#endif
