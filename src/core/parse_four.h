/*
 * parse_four.h
 *		Four fields and their values in AVX2's vectors, for parse_fields_avx2.c.
 *
 * Sixteen bytes of each field fill half a vector. Fields 0 and 2 share one vector, and fields 1 and
 * 3 another, because packing the two then leaves a 64-bit lane for each field, in order. There is
 * no branch on a field's content: every check ends as a mask of the lanes that passed it.
 */
#ifndef SF_CORE_PARSE_FOUR_H
#define SF_CORE_PARSE_FOUR_H

#include <simde/x86/avx2.h>

#include "core/parse_digits.h"
#include "core/parse_fields.h"

typedef simde__m256i Vector;

#define BYTES(value) simde_mm256_set1_epi8((int8_t) (value))
#define LANES(value) simde_mm256_set1_epi64x((int64_t) (value))
#define HALVES(...) simde_mm256_broadcastsi128_si256(simde_mm_setr_epi8(__VA_ARGS__))

/* Four fields. */
typedef struct Four
{
	const char *text[4];
	uint32_t len[4];
	Vector lens; /* one in each lane */
} Four;

/* Their values, one in each lane. */
typedef struct Parsed
{
	Vector values;
	Vector scales;
	Vector valid;
} Parsed;

/* Sixteen bytes from each of two addresses. */
SF_INLINE Vector
load_pair(const char *low, const char *high)
{
	return simde_mm256_inserti128_si256(simde_mm256_castsi128_si256(sf_load_vector(low)),
										sf_load_vector(high), 1);
}

/* The lanes that pass a test and are less than a limit. */
SF_INLINE Vector
and_below(Vector valid, Vector lanes, Vector limit)
{
	return simde_mm256_and_si256(valid, simde_mm256_cmpgt_epi64(limit, lanes));
}

/* Multiplies each lane by the lower half of another. */
SF_INLINE Vector
multiply(Vector lanes, Vector factors)
{
	Vector high = simde_mm256_mul_epu32(simde_mm256_srli_epi64(lanes, 32), factors);

	return simde_mm256_add_epi64(simde_mm256_mul_epu32(lanes, factors),
								 simde_mm256_slli_epi64(high, 32));
}

#endif
