/*
 * parse_digits.h
 *		What the parsers share: runs of decimal digits.
 *
 * Every parser takes a field with SF_PADDING around it, and returns false for a spelling that it
 * does not know. That says nothing about whether the value is valid.
 */
#ifndef SF_CORE_PARSE_DIGITS_H
#define SF_CORE_PARSE_DIGITS_H

#include "core/bytes.h"

/* The parsers rely on the order of bytes in a word, and must not be used where this is false. */
#define SF_PARSERS_USABLE (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

extern const uint64_t sf_powers_of_ten[20];
extern const uint8_t sf_tail_masks[32];

/* A vector whose last count bytes, 0 to 16, are set. */
SF_INLINE simde__m128i
sf_tail_mask(uint32_t count)
{
	return sf_load_vector(sf_tail_masks + count);
}

/* The last count bytes of one vector, and the others of another. */
SF_INLINE simde__m128i
sf_join_vectors(simde__m128i head, simde__m128i tail, uint32_t count)
{
	simde__m128i mask = sf_tail_mask(count);

	return simde_mm_or_si128(simde_mm_andnot_si128(mask, head), simde_mm_and_si128(mask, tail));
}

/* Drops the white space that the server allows around numbers, booleans and dates. */
SF_INLINE void
sf_strip_spaces(const char **text, uint32_t *len)
{
	while (*len > 0 && sf_is_space((*text)[*len - 1]))
		(*len)--;
	while (*len > 0 && sf_is_space(**text))
	{
		(*text)++;
		(*len)--;
	}
}

/* Turns the characters under a mask into four base-10000 digits of 16 bits, if all are digits. */
SF_INLINE bool
sf_vector_groups(simde__m128i characters, simde__m128i mask, simde__m128i *groups)
{
	simde__m128i digits =
		simde_mm_and_si128(simde_mm_sub_epi8(characters, simde_mm_set1_epi8('0')), mask);
	simde__m128i twos =
		simde_mm_srli_epi16(simde_mm_mullo_epi16(digits, simde_mm_set1_epi16(10 * 256 + 1)), 8);
	simde__m128i fours = simde_mm_madd_epi16(twos, simde_mm_set1_epi32(1 << 16 | 100));

	*groups = simde_mm_packs_epi32(fours, fours);
	return simde_mm_movemask_epi8(simde_mm_adds_epu8(digits, simde_mm_set1_epi8(127 - 9))) == 0;
}

/* The value of the last count characters of a vector, 0 to 16, if they are all digits. */
SF_INLINE bool
sf_vector_digits(simde__m128i characters, uint32_t count, uint64_t *value)
{
	simde__m128i groups;
	bool valid = sf_vector_groups(characters, sf_tail_mask(count), &groups);
	uint64_t halves = (uint64_t) simde_mm_cvtsi128_si64(
		simde_mm_madd_epi16(groups, simde_mm_set1_epi32(1 << 16 | 10000)));

	*value = (halves & UINT32_MAX) * 100000000 + (halves >> 32);
	return valid;
}

/* The value of the count characters before end, 0 to 16, if they are all digits. */
SF_INLINE bool
sf_digits_before(const char *end, uint32_t count, uint64_t *value)
{
	return sf_vector_digits(sf_load_vector(end - 16), count, value);
}

/* How many digits stand at text, before end. */
SF_INLINE uint32_t
sf_count_digits(const char *text, const char *end)
{
	uint32_t limit = (uint32_t) (end - text);
	uint32_t count = 0;
	uint32_t run;

	do
	{
		simde__m128i digits =
			simde_mm_sub_epi8(sf_load_vector(text + count), simde_mm_set1_epi8('0'));
		int others =
			simde_mm_movemask_epi8(simde_mm_adds_epu8(digits, simde_mm_set1_epi8(127 - 9)));

		run = (uint32_t) __builtin_ctz((unsigned) others | 1 << 16);
		count += run;
	} while (run == 16 && count < limit);
	return count < limit ? count : limit;
}

#endif
