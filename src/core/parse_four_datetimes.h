/*
 * parse_four_datetimes.h
 *		Four ISO dates or timestamps at once.
 */
#ifndef SF_CORE_PARSE_FOUR_DATETIMES_H
#define SF_CORE_PARSE_FOUR_DATETIMES_H

#include "core/parse_datetime.h"
#include "core/parse_four.h"

/* Picks eight bytes for each lane from the sixteen at an offset in its field. */
SF_INLINE Vector
pick_lanes(const Four *four, int offset, Vector order)
{
	Vector even = load_pair(four->text[0] + offset, four->text[2] + offset);
	Vector odd = load_pair(four->text[1] + offset, four->text[3] + offset);

	return simde_mm256_unpacklo_epi64(simde_mm256_shuffle_epi8(even, order),
									  simde_mm256_shuffle_epi8(odd, order));
}

/* The lanes in which no unsigned byte is above its limit. */
SF_INLINE Vector
bytes_within(Vector bytes, Vector limits)
{
	return simde_mm256_cmpeq_epi64(simde_mm256_subs_epu8(bytes, limits), LANES(0));
}

/* A lane of four 16-bit words, of which the first is the lowest. */
#define WORDS(a, b, c, d)                                                                          \
	LANES((uint64_t) (a) | (uint64_t) (b) << 16 | (uint64_t) (c) << 32 | (uint64_t) (d) << 48)

/* Matches each lane to a pattern as sf_match_pairs does, and leaves the digits' values in it. */
SF_INLINE Vector
match_pattern(Vector *bytes, const char *pattern, const char *limits)
{
	*bytes = simde_mm256_xor_si256(*bytes, LANES(sf_load_word(pattern)));
	return bytes_within(*bytes, LANES(sf_load_word(limits)));
}

/*
 * Parses the dates at the start of four fields, but for leap days. The arithmetic is that of
 * sf_make_date, in which years begin in March. For a year below 10,000, a product with 5243 shifted
 * by 19 bits is the quotient by 100. With March as month 3 and February as 14, the line
 * (979 * month - 2919) / 32 passes through 0, 31, 61, 92 and the other months' first days.
 */
SF_INLINE Parsed
parse_dates(const Four *four)
{
	Vector digits = pick_lanes(four, 0, HALVES(0, 1, 2, 3, 5, 6, 8, 9, 0, 0, 0, 0, 0, 0, 0, 0));
	Vector dashes = pick_lanes(four, 0, HALVES(4, 7, 4, 4, 4, 4, 4, 4, 0, 0, 0, 0, 0, 0, 0, 0));
	Vector valid = match_pattern(&digits, "00000000", "\11\11\11\11\11\11\11\11");
	Vector pairs = simde_mm256_maddubs_epi16(digits, simde_mm256_set1_epi16(256 + 10));
	Vector year = simde_mm256_madd_epi16(pairs, WORDS(100, 1, 0, 0));
	Vector month = simde_mm256_and_si256(simde_mm256_srli_epi64(pairs, 32), LANES(0xFFFF));
	Vector day = simde_mm256_srli_epi64(pairs, 48);
	Vector lengths = simde_mm256_shuffle_epi8(
		HALVES(0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0, 0, 0), month);
	Vector is_early = simde_mm256_cmpgt_epi64(LANES(3), month);
	Vector years = simde_mm256_add_epi64(year, is_early);
	Vector months = simde_mm256_add_epi64(month, simde_mm256_and_si256(is_early, LANES(12)));
	Vector centuries = simde_mm256_srli_epi64(simde_mm256_mul_epu32(years, LANES(5243)), 19);
	Vector days = simde_mm256_srli_epi64(simde_mm256_mul_epu32(years, LANES(1461)), 2);
	Vector since_march = simde_mm256_srli_epi64(
		simde_mm256_sub_epi64(simde_mm256_mul_epu32(months, LANES(979)), LANES(2919)), 5);

	valid = simde_mm256_and_si256(valid, simde_mm256_cmpeq_epi64(dashes, BYTES('-')));
	valid = and_below(and_below(valid, LANES(0), year), month, LANES(13));
	valid = simde_mm256_andnot_si256(simde_mm256_cmpgt_epi64(day, lengths),
									 and_below(valid, LANES(0), day));
	days = simde_mm256_add_epi64(simde_mm256_sub_epi64(days, centuries),
								 simde_mm256_srli_epi64(centuries, 2));
	days = simde_mm256_add_epi64(days, simde_mm256_add_epi64(since_march, day));
	return (Parsed){.values = simde_mm256_sub_epi64(days, LANES(SF_DAYS_TO_2000)), .valid = valid};
}

/* Adds the time of day that follows to each of four dates. */
SF_INLINE Parsed
add_times(const Four *four, Parsed dates)
{
	Vector clock = pick_lanes(four, 10, HALVES(1, 2, 4, 5, 7, 8, 3, 6, 0, 0, 0, 0, 0, 0, 0, 0));
	Vector between = pick_lanes(four, 10, BYTES(0));
	Vector valid = match_pattern(&clock, "000000::", "\2\11\5\11\5\11\0\0");
	Vector pairs = simde_mm256_maddubs_epi16(clock, simde_mm256_set1_epi16(256 + 10));
	Vector parts = simde_mm256_madd_epi16(pairs, WORDS(3600, 60, 1, 0));
	Vector seconds = simde_mm256_add_epi64(simde_mm256_and_si256(parts, LANES(UINT32_MAX)),
										   simde_mm256_srli_epi64(parts, 32));

	valid = simde_mm256_and_si256(
		valid, simde_mm256_or_si256(simde_mm256_cmpeq_epi64(between, BYTES(' ')),
									simde_mm256_cmpeq_epi64(between, BYTES('T'))));
	valid =
		and_below(simde_mm256_and_si256(valid, dates.valid), seconds, LANES(SF_SECONDS_PER_DAY));
	seconds = simde_mm256_add_epi64(seconds,
									simde_mm256_mul_epi32(dates.values, LANES(SF_SECONDS_PER_DAY)));
	return (Parsed){.values = multiply(seconds, LANES(1000000)), .valid = valid};
}

#endif
