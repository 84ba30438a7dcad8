/*
 * parse_four_numbers.h
 *		Four numbers at once, in the default spelling or with affixes and thousands separators.
 *
 * A number's bytes give its digits, and a score of all else. The score is the sum of what each byte
 * adds, so one instruction brings the point's place, the sign and any wrong byte into the lane.
 * So -12.50 scores 32 for its sign and 3 for its point, and 1x scores 128.
 */
#ifndef SF_CORE_PARSE_FOUR_NUMBERS_H
#define SF_CORE_PARSE_FOUR_NUMBERS_H

#include "core/parse_four.h"
#include "core/parse_number.h"

/* What a number's bytes add to its score. A point adds its place from the end, 1 to 16. */
#define SCORE_MARK_BIT 5
#define SCORE_MARK (1 << SCORE_MARK_BIT) /* the minus sign, or else each thousands separator */
#define SCORE_WRONG 128

/* For each of 16 bytes, its place from the end. */
#define PLACES HALVES(16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)

/* Adding an integer below 2^52 to these bits makes the double 2^52 plus that integer. */
#define TWO_TO_52_BITS INT64_C(0x4330000000000000)

/* Two numbers, each as four base-10000 digits and as two parts of its score. */
typedef struct Pair
{
	Vector groups;
	Vector scores;
} Pair;

/* Four numbers, whose values are still magnitudes. */
typedef struct Numbers
{
	Parsed parsed;
	Vector negative;
	Vector ndigits;
} Numbers;

/* Drops the last point of each half, by moving all that stands before it one byte on. */
SF_INLINE Vector
drop_points(Vector digits, Vector points)
{
	Vector moved = simde_mm256_or_si256(points, simde_mm256_srli_si256(points, 1));

	moved = simde_mm256_or_si256(moved, simde_mm256_srli_si256(moved, 2));
	moved = simde_mm256_or_si256(moved, simde_mm256_srli_si256(moved, 4));
	moved = simde_mm256_or_si256(moved, simde_mm256_srli_si256(moved, 8));
	return simde_mm256_blendv_epi8(digits, simde_mm256_slli_si256(digits, 1), moved);
}

/* The last 16 bytes of fields first and first + 2. */
SF_INLINE Vector
load_ends(const Four *four, int first)
{
	return load_pair(four->text[first] + four->len[first] - 16,
					 four->text[first + 2] + four->len[first + 2] - 16);
}

/* The lowest bytes of lanes first and first + 2, each spread over its half. */
SF_INLINE Vector
spread(Vector lanes, int first)
{
	return simde_mm256_shuffle_epi8(lanes, BYTES(8 * first));
}

/* Adds up digits and scores. A byte is wrong if its top bit is set in wrong, or it is no digit. */
SF_INLINE Pair
make_pair(Vector digits, Vector scores, Vector wrong)
{
	wrong = simde_mm256_or_si256(wrong, simde_mm256_adds_epu8(digits, BYTES(SCORE_WRONG - 10)));
	scores = simde_mm256_or_si256(scores, simde_mm256_and_si256(wrong, BYTES(SCORE_WRONG)));
	return (Pair){
		simde_mm256_madd_epi16(simde_mm256_maddubs_epi16(digits, simde_mm256_set1_epi16(256 + 10)),
							   simde_mm256_set1_epi32(1 << 16 | 100)),
		simde_mm256_sad_epu8(scores, simde_mm256_setzero_si256())};
}

/* Reads two numbers in the default spelling, which are the last lens bytes of each half. */
SF_INLINE Pair
read_plain(Vector bytes, Vector lens, bool has_points, char point)
{
	Vector before = simde_mm256_cmpgt_epi8(PLACES, lens);
	Vector minus = simde_mm256_and_si256(simde_mm256_cmpeq_epi8(bytes, BYTES('-')),
										 simde_mm256_cmpeq_epi8(PLACES, lens));
	Vector digits = simde_mm256_andnot_si256(simde_mm256_or_si256(before, minus),
											 simde_mm256_sub_epi8(bytes, BYTES('0')));
	Vector scores = simde_mm256_and_si256(minus, BYTES(SCORE_MARK));

	if (has_points)
	{
		Vector points =
			simde_mm256_andnot_si256(before, simde_mm256_cmpeq_epi8(bytes, BYTES(point)));

		digits = drop_points(digits, points);
		scores = simde_mm256_or_si256(scores, simde_mm256_and_si256(points, PLACES));
	}
	return make_pair(digits, scores, LANES(0));
}

/* The sum of each half's bytes, as far as a byte holds it, spread over that half. */
SF_INLINE Vector
spread_sums(Vector bytes)
{
	Vector sums = simde_mm256_sad_epu8(bytes, LANES(0));

	return spread(simde_mm256_add_epi64(sums, simde_mm256_srli_si256(sums, 8)), 0);
}

/*
 * Reads two numbers that have no sign, begin and end with a digit, and may have thousands
 * separators, by the rules of sf_parse_grouped_decimal. The point's place tells where those must
 * be, and how far each digit has to move for them and the point to be squeezed out.
 *
 *		1,234,567.89
 *		876543210...	whole: the distance from the point
 *		.1...1......	wanted
 *		...123456789	digits
 */
SF_INLINE Pair
read_grouped(Vector bytes, Vector lens, char point, char thousands)
{
	Vector before = simde_mm256_cmpgt_epi8(PLACES, lens);
	Vector points = simde_mm256_andnot_si256(before, simde_mm256_cmpeq_epi8(bytes, BYTES(point)));
	Vector marks =
		simde_mm256_andnot_si256(before, simde_mm256_cmpeq_epi8(bytes, BYTES(thousands)));
	Vector scores = simde_mm256_or_si256(simde_mm256_and_si256(points, PLACES),
										 simde_mm256_and_si256(marks, BYTES(SCORE_MARK)));
	Vector sums = spread_sums(scores);
	Vector place = simde_mm256_and_si256(sums, BYTES(SCORE_MARK - 1));
	Vector ungrouped = simde_mm256_cmpeq_epi8(sums, place);
	Vector has_point = simde_mm256_cmpgt_epi8(place, LANES(0));
	Vector whole = simde_mm256_sub_epi8(simde_mm256_sub_epi8(PLACES, BYTES(1)), place);
	Vector squeezed = simde_mm256_sub_epi8(whole, has_point);

	/* A negative index into a table gives zero, which suits the point and the decimals. */
	Vector wanted = simde_mm256_andnot_si256(
		simde_mm256_or_si256(before, ungrouped),
		simde_mm256_shuffle_epi8(HALVES(0, 0, 0, -1, 0, 0, 0, -1, 0, 0, 0, -1, 0, 0, 0, -1),
								 whole));
	Vector past_marks = simde_mm256_andnot_si256(
		ungrouped,
		simde_mm256_shuffle_epi8(HALVES(0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5), squeezed));
	Vector past_point =
		simde_mm256_and_si256(has_point, simde_mm256_cmpgt_epi8(squeezed, BYTES(-1)));
	Vector sources = simde_mm256_add_epi8(
		simde_mm256_sub_epi8(simde_mm256_sub_epi8(BYTES(16), PLACES), past_marks), past_point);
	Vector digits = simde_mm256_andnot_si256(before, simde_mm256_sub_epi8(bytes, BYTES('0')));
	Vector cannot_lead = simde_mm256_or_si256(
		simde_mm256_or_si256(points, marks),
		simde_mm256_andnot_si256(ungrouped, simde_mm256_cmpeq_epi8(bytes, BYTES('0'))));
	Vector wrong = simde_mm256_or_si256(
		simde_mm256_xor_si256(wanted, marks),
		simde_mm256_and_si256(cannot_lead, simde_mm256_cmpeq_epi8(PLACES, lens)));

	wrong = simde_mm256_or_si256(wrong, simde_mm256_cmpeq_epi8(place, BYTES(1)));
	return make_pair(simde_mm256_shuffle_epi8(digits, sources), scores, wrong);
}

/* Puts together two pairs of numbers, which have so many bytes. */
SF_INLINE Numbers
join_pairs(Pair even, Pair odd, Vector lens, bool has_points)
{
	Vector halves = simde_mm256_madd_epi16(simde_mm256_packus_epi32(even.groups, odd.groups),
										   simde_mm256_set1_epi32(1 << 16 | 10000));
	Vector scores = simde_mm256_add_epi64(simde_mm256_unpacklo_epi64(even.scores, odd.scores),
										  simde_mm256_unpackhi_epi64(even.scores, odd.scores));
	Numbers numbers = {
		.ndigits = simde_mm256_sub_epi64(lens, simde_mm256_srli_epi64(scores, SCORE_MARK_BIT)),
		.negative = simde_mm256_cmpgt_epi64(scores, LANES(SCORE_MARK - 1))};

	numbers.parsed.values = simde_mm256_add_epi64(simde_mm256_mul_epu32(halves, LANES(100000000)),
												  simde_mm256_srli_epi64(halves, 32));
	if (has_points)
	{
		/* Masks are -1 where they are set, so adding one subtracts 1. */
		Vector place = simde_mm256_and_si256(scores, LANES(SCORE_MARK - 1));
		Vector has_point = simde_mm256_cmpgt_epi64(place, LANES(0));

		numbers.parsed.scales = simde_mm256_add_epi64(place, has_point);
		numbers.ndigits = simde_mm256_add_epi64(numbers.ndigits, has_point);
	}
	numbers.parsed.valid =
		and_below(simde_mm256_cmpgt_epi64(numbers.ndigits, LANES(0)), scores, LANES(SCORE_WRONG));
	return numbers;
}

/* Reads four numbers in the default spelling. */
SF_INLINE Numbers
read_four_plain(const SfParseJob *job, const Four *four, bool has_points)
{
	Pair even = read_plain(load_ends(four, 0), spread(four->lens, 0), has_points, job->point);
	Pair odd = read_plain(load_ends(four, 1), spread(four->lens, 1), has_points, job->point);
	Numbers numbers = join_pairs(even, odd, four->lens, has_points);

	numbers.parsed.valid = and_below(numbers.parsed.valid, four->lens, LANES(17));
	return numbers;
}

/* The lanes whose first eight bytes and last eight have some affixes. */
SF_INLINE Vector
have_affixes(const SfAffixWords *affixes, Vector heads, Vector tails)
{
	heads = simde_mm256_and_si256(heads, LANES(affixes->prefix_mask));
	tails = simde_mm256_and_si256(tails, LANES(affixes->suffix_mask));
	return simde_mm256_and_si256(simde_mm256_cmpeq_epi64(heads, LANES(affixes->prefix)),
								 simde_mm256_cmpeq_epi64(tails, LANES(affixes->suffix)));
}

/* Reads fields first and first + 2, given their last bytes, without their suffixes. */
SF_INLINE Pair
read_before_suffixes(const SfParseJob *job, Vector ends, Vector lens, Vector suffix_lens, int first)
{
	Vector sources =
		simde_mm256_sub_epi8(simde_mm256_sub_epi8(BYTES(16), PLACES), spread(suffix_lens, first));

	return read_grouped(simde_mm256_shuffle_epi8(ends, sources), spread(lens, first), job->point,
						job->thousands);
}

/* Reads four numbers, each of which has the job's affixes for a positive or a negative one. */
SF_INLINE Numbers
read_four_affixed(const SfParseJob *job, const Four *four)
{
	Vector even = load_ends(four, 0);
	Vector odd = load_ends(four, 1);
	Vector heads = simde_mm256_unpacklo_epi64(load_pair(four->text[0], four->text[2]),
											  load_pair(four->text[1], four->text[3]));
	Vector tails = simde_mm256_unpackhi_epi64(even, odd);
	Vector negative = have_affixes(&job->negative, heads, tails);
	Vector known = simde_mm256_or_si256(negative, have_affixes(&job->positive, heads, tails));
	Vector suffix_lens = simde_mm256_blendv_epi8(LANES(job->positive.suffix_len),
												 LANES(job->negative.suffix_len), negative);
	Vector unprefixed = simde_mm256_sub_epi64(
		four->lens, simde_mm256_blendv_epi8(LANES(job->positive.prefix_len),
											LANES(job->negative.prefix_len), negative));
	Vector lens = simde_mm256_sub_epi64(unprefixed, suffix_lens);
	Numbers numbers = join_pairs(read_before_suffixes(job, even, lens, suffix_lens, 0),
								 read_before_suffixes(job, odd, lens, suffix_lens, 1), lens, true);

	numbers.negative = negative;
	numbers.parsed.scales = simde_mm256_add_epi64(numbers.parsed.scales, LANES(job->more_scale));
	numbers.parsed.valid =
		and_below(simde_mm256_and_si256(numbers.parsed.valid, known), unprefixed, LANES(17));
	return numbers;
}

/* Ten to the power of each lane, from 0 to 7. The lanes' upper halves mean nothing. */
SF_INLINE Vector
small_powers(Vector exponents)
{
	return simde_mm256_permutevar8x32_epi32(
		simde_mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000), exponents);
}

/* Converts lanes below 2^52 to doubles, for which AVX2 has no instruction. */
SF_INLINE simde__m256d
to_doubles(Vector lanes)
{
	return simde_mm256_sub_pd(
		simde_mm256_castsi256_pd(simde_mm256_or_si256(lanes, LANES(TWO_TO_52_BITS))),
		simde_mm256_castsi256_pd(LANES(TWO_TO_52_BITS)));
}

/* Makes doubles of magnitudes. Both operands of the division are exact, so it rounds just once. */
SF_INLINE Parsed
divide_by_scales(Parsed parsed, Vector negative)
{
	Vector large = simde_mm256_blendv_epi8(LANES(1), LANES(100000000),
										   simde_mm256_cmpgt_epi64(parsed.scales, LANES(7)));
	Vector divisors = simde_mm256_mul_epu32(small_powers(parsed.scales), large);
	simde__m256d quotients = simde_mm256_div_pd(to_doubles(parsed.values), to_doubles(divisors));

	parsed.valid = and_below(parsed.valid, parsed.values, LANES(INT64_C(1) << 52));
	parsed.valid = and_below(parsed.valid, parsed.scales, LANES(16));
	parsed.values = simde_mm256_or_si256(simde_mm256_castpd_si256(quotients),
										 simde_mm256_slli_epi64(negative, 63));
	return parsed;
}

/* Gives magnitudes the job's scale, if they lack at most 7 decimals and then fit its precision. */
SF_INLINE Parsed
rescale(const SfParseJob *job, Parsed parsed, Vector ndigits)
{
	uint32_t most = job->precision < SF_MAX_SCALED_DIGITS ? job->precision : SF_MAX_SCALED_DIGITS;
	Vector zeros = simde_mm256_sub_epi64(LANES(job->scale), parsed.scales);

	parsed.valid = and_below(parsed.valid, simde_mm256_srli_epi64(zeros, 3), LANES(1));
	parsed.valid = and_below(parsed.valid, simde_mm256_add_epi64(ndigits, zeros), LANES(most + 1));
	parsed.values = multiply(parsed.values, small_powers(zeros));
	return parsed;
}

/* Parses four numbers of any kind. */
SF_INLINE Parsed
parse_numbers(const SfParseJob *job, SfParseKind kind, bool affixed, const Four *four)
{
	Numbers numbers = affixed ? read_four_affixed(job, four)
							  : read_four_plain(job, four, kind != SF_PARSE_INTEGERS);
	Parsed parsed = numbers.parsed;
	Vector negative = numbers.negative;

	if (affixed && kind == SF_PARSE_INTEGERS)
		parsed.valid = and_below(parsed.valid, parsed.scales, LANES(1));
	if (kind == SF_PARSE_DOUBLES)
		return divide_by_scales(parsed, negative);
	if (kind == SF_PARSE_FIXED_DECIMALS)
		parsed = rescale(job, parsed, numbers.ndigits);

	/* The magnitude less 1 is what must not exceed max for a negative integer. */
	parsed.values = simde_mm256_add_epi64(parsed.values, negative);
	if (kind == SF_PARSE_INTEGERS)
		parsed.valid = simde_mm256_andnot_si256(
			simde_mm256_cmpgt_epi64(parsed.values, LANES(job->max)), parsed.valid);
	parsed.values = simde_mm256_xor_si256(parsed.values, negative);
	return parsed;
}

#endif
