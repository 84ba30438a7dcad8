/*
 * code_map.h
 *		Remembers an answer for each combination of values, in an array that needs no hashing.
 *
 * A row's code is made of its entries in the vectors' dictionaries, and of integers that lie close
 * together. Rows that have the same code have equal values; only numerics without a dictionary may
 * still look different. So the owner of a map does its usual work for the first row of each code,
 * and looks the others up. An entry that no selected row has is never worked on.
 */
#ifndef SF_EXPR_CODE_MAP_H
#define SF_EXPR_CODE_MAP_H

#include "column/batch.h"

/* Answers that are not the owner's. Those are less than either. */
#define SF_UNASKED PG_UINT32_MAX
#define SF_ASKED (PG_UINT32_MAX - 1)

/* What one vector adds to a code: a digit below count, or count itself for NULL. */
typedef struct SfCodeDigit
{
	uint64 dictionary; /* its number, or zero for integers */
	uint64 least;      /* the integer whose digit is zero */
	uint64 count;
	int scale; /* of integers that stand for numerics */
} SfCodeDigit;

typedef struct SfCodeMap
{
	uint64 number; /* changes when the answers are forgotten; zero until there is room for any */
	uint32 count;  /* of possible codes */
	uint32 *answers;
	uint32 codes[SF_MAX_BATCH_ROWS]; /* of the latest rows */

	uint32 capacity;
	uint32 limit;
	uint64 declined_rows; /* since the answers were forgotten */
	int ndigits;
	SfCodeDigit digits[FLEXIBLE_ARRAY_MEMBER];
} SfCodeMap;

extern SfCodeMap *sf_code_map_create(MemoryContext memory, int nvectors, uint32 limit);
extern bool sf_code_rows(SfCodeMap *map, const SfVector *const *vectors, SfSelection selection);
extern SfSelection sf_unasked_rows(SfCodeMap *map, SfSelection selection, SfRow *out);

/* Can a vector be part of a code? */
static inline bool
sf_has_codes(const SfVector *vector)
{
	return (vector->dictionary != NULL || vector->kind == SF_KIND_WORD ||
			(vector->kind == SF_KIND_NUMERIC && !vector->is_wide)) &&
		   !(vector->states & SF_PENDING);
}

/* Has the next rows begin afresh. */
static inline void
sf_forget_answers(SfCodeMap *map)
{
	map->number = 0;
}

#endif
