/*
 * parse_uuid.h
 *		UUIDs, sixteen hex digits at a time.
 */
#ifndef SF_CORE_PARSE_UUID_H
#define SF_CORE_PARSE_UUID_H

#include "core/parse_digits.h"

/* Turns sixteen hex digits into eight bytes. */
SF_INLINE bool
sf_parse_hex(uint64_t first, uint64_t second, uint8_t *bytes)
{
	simde__m128i text = simde_mm_set_epi64x((int64_t) second, (int64_t) first);
	simde__m128i digits = sf_bytes_in_range(text, '0', 10);
	simde__m128i letters =
		sf_bytes_in_range(simde_mm_or_si128(text, simde_mm_set1_epi8('a' - 'A')), 'a', 6);
	simde__m128i nibbles = simde_mm_add_epi8(simde_mm_and_si128(text, simde_mm_set1_epi8(15)),
											 simde_mm_and_si128(letters, simde_mm_set1_epi8(9)));
	simde__m128i pairs =
		simde_mm_srli_epi16(simde_mm_or_si128(nibbles, simde_mm_slli_epi16(nibbles, 12)), 8);
	int64_t packed = simde_mm_cvtsi128_si64(simde_mm_packus_epi16(pairs, pairs));

	memcpy(bytes, &packed, sizeof(packed));
	return simde_mm_movemask_epi8(simde_mm_or_si128(digits, letters)) == 0xFFFF;
}

/* Four characters from each of two places. */
SF_INLINE uint64_t
sf_join_groups(const char *first, const char *second)
{
	return (sf_load_word(first) & UINT32_MAX) | sf_load_word(second) << 32;
}

/* Hex digits in groups of 8-4-4-4-12, or 32 in a row. */
SF_INLINE bool
sf_parse_uuid(const char *text, uint32_t len, uint8_t bytes[16])
{
	if (len == 32)
		return sf_parse_hex(sf_load_word(text), sf_load_word(text + 8), bytes) &&
			   sf_parse_hex(sf_load_word(text + 16), sf_load_word(text + 24), bytes + 8);
	return len == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' &&
		   sf_parse_hex(sf_load_word(text), sf_join_groups(text + 9, text + 14), bytes) &&
		   sf_parse_hex(sf_join_groups(text + 19, text + 24), sf_load_word(text + 28), bytes + 8);
}

#endif
