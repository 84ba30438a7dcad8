/*
 * parse_fields_avx2.c
 *		Parses four fields at once, for the kernels of CPUs that have AVX2.
 *
 * Sixteen bytes of each field fill half a vector. Fields 0 and 2 share one vector, and fields 1 and
 * 3 another, because packing the two then leaves a 64-bit lane for each field, in order. There is
 * no branch on a field's content: every check ends as a mask of the lanes that passed it.
 */
#include "core/kernels.h"

#ifdef SF_HAVE_X86_KERNELS

#include <simde/x86/avx2.h>

#include "core/parse_datetime.h"
#include "core/parse_number.h"

typedef simde__m256i Vector;

/* What a number's bytes add to its tally. A point adds its place from the end, 1 to 16. */
#define TALLY_MINUS 32
#define TALLY_WRONG 128

/* Adding an integer below 2^52 to these bits makes the double 2^52 plus that integer. */
#define TWO_TO_52_BITS INT64_C(0x4330000000000000)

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

/* Two numbers, each as four base-10000 digits and as two parts of its tally. */
typedef struct Pair
{
	Vector groups;
	Vector tallies;
} Pair;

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

/* Reads the last 16 bytes of fields first and first + 2 as numbers. */
SF_INLINE Pair
read_numbers(const Four *four, int first, bool has_points, char point)
{
	Vector places = HALVES(16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1);
	Vector bytes = load_pair(four->text[first] + four->len[first] - 16,
							 four->text[first + 2] + four->len[first + 2] - 16);
	Vector lens = simde_mm256_shuffle_epi8(four->lens, BYTES(8 * first));
	Vector before = simde_mm256_cmpgt_epi8(places, lens);
	Vector minus = simde_mm256_and_si256(simde_mm256_cmpeq_epi8(bytes, BYTES('-')),
										 simde_mm256_cmpeq_epi8(places, lens));
	Vector digits = simde_mm256_andnot_si256(simde_mm256_or_si256(before, minus),
											 simde_mm256_sub_epi8(bytes, BYTES('0')));
	Vector tallies = simde_mm256_and_si256(minus, BYTES(TALLY_MINUS));
	Vector wrong;

	if (has_points)
	{
		Vector points =
			simde_mm256_andnot_si256(before, simde_mm256_cmpeq_epi8(bytes, BYTES(point)));

		digits = drop_points(digits, points);
		tallies = simde_mm256_or_si256(tallies, simde_mm256_and_si256(points, places));
	}
	wrong = simde_mm256_adds_epu8(digits, BYTES(TALLY_WRONG - 10));
	tallies = simde_mm256_or_si256(tallies, simde_mm256_and_si256(wrong, BYTES(TALLY_WRONG)));
	return (Pair){
		simde_mm256_madd_epi16(simde_mm256_maddubs_epi16(digits, simde_mm256_set1_epi16(256 + 10)),
							   simde_mm256_set1_epi32(1 << 16 | 100)),
		simde_mm256_sad_epu8(tallies, simde_mm256_setzero_si256())};
}

/* Ten to the power of each lane, from 0 to 7. The lanes' upper halves mean nothing. */
SF_INLINE Vector
small_powers(Vector exponents)
{
	return simde_mm256_permutevar8x32_epi32(
		simde_mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000), exponents);
}

/* Multiplies each lane by the lower half of another. */
SF_INLINE Vector
multiply(Vector lanes, Vector factors)
{
	Vector high = simde_mm256_mul_epu32(simde_mm256_srli_epi64(lanes, 32), factors);

	return simde_mm256_add_epi64(simde_mm256_mul_epu32(lanes, factors),
								 simde_mm256_slli_epi64(high, 32));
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
parse_numbers(const SfParseJob *job, SfParseKind kind, const Four *four)
{
	Pair even = read_numbers(four, 0, kind != SF_PARSE_INTEGERS, job->point);
	Pair odd = read_numbers(four, 1, kind != SF_PARSE_INTEGERS, job->point);
	Vector halves = simde_mm256_madd_epi16(simde_mm256_packus_epi32(even.groups, odd.groups),
										   simde_mm256_set1_epi32(1 << 16 | 10000));
	Vector tallies = simde_mm256_add_epi64(simde_mm256_unpacklo_epi64(even.tallies, odd.tallies),
										   simde_mm256_unpackhi_epi64(even.tallies, odd.tallies));

	/* Masks are -1 where they are set, so adding one subtracts 1. */
	Vector negative = simde_mm256_cmpgt_epi64(tallies, LANES(TALLY_MINUS - 1));
	Vector ndigits = simde_mm256_add_epi64(four->lens, negative);
	Parsed parsed = {.values =
						 simde_mm256_add_epi64(simde_mm256_mul_epu32(halves, LANES(100000000)),
											   simde_mm256_srli_epi64(halves, 32))};

	if (kind != SF_PARSE_INTEGERS)
	{
		Vector place = simde_mm256_and_si256(tallies, LANES(TALLY_MINUS - 1));
		Vector has_point = simde_mm256_cmpgt_epi64(place, LANES(0));

		parsed.scales = simde_mm256_add_epi64(place, has_point);
		ndigits = simde_mm256_add_epi64(ndigits, has_point);
	}
	parsed.valid = simde_mm256_cmpgt_epi64(ndigits, LANES(0));
	parsed.valid = and_below(parsed.valid, four->lens, LANES(17));
	parsed.valid = and_below(parsed.valid, tallies, LANES(TALLY_WRONG));

	if (kind == SF_PARSE_DOUBLES)
		return divide_by_scales(parsed, negative);
	if (kind == SF_PARSE_FIXED_DECIMALS)
		parsed = rescale(job, parsed, ndigits);

	/* The magnitude less 1 is what must not exceed max for a negative integer. */
	parsed.values = simde_mm256_add_epi64(parsed.values, negative);
	if (kind == SF_PARSE_INTEGERS)
		parsed.valid = simde_mm256_andnot_si256(
			simde_mm256_cmpgt_epi64(parsed.values, LANES(job->max)), parsed.valid);
	parsed.values = simde_mm256_xor_si256(parsed.values, negative);
	return parsed;
}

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
 * sf_make_date, with multiplications in place of its table and its division.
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

/* Parses four fields of any kind. */
SF_INLINE Parsed
parse_four(const SfParseJob *job, SfParseKind kind, const Four *four)
{
	Parsed parsed;

	if (kind != SF_PARSE_DATES && kind != SF_PARSE_TIMESTAMPS)
		return parse_numbers(job, kind, four);
	parsed = parse_dates(four);
	if (kind == SF_PARSE_TIMESTAMPS)
		parsed = add_times(four, parsed);
	parsed.valid = simde_mm256_and_si256(
		parsed.valid, simde_mm256_cmpeq_epi64(four->lens, LANES(kind == SF_PARSE_DATES ? 10 : 19)));
	return parsed;
}

/* Loads the fields of four rows. */
SF_INLINE Four
load_four(SfFields fields, const size_t *rows, bool adjacent)
{
	Four four;

#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
	{
		four.text[i] = fields.text[rows[i]];
		four.len[i] = fields.len[rows[i]];
	}
	four.lens = adjacent
					? simde_mm256_cvtepu32_epi64(sf_load_vector(fields.len + rows[0]))
					: simde_mm256_set_epi64x(four.len[3], four.len[2], four.len[1], four.len[0]);
	return four;
}

/* Stores the values of four rows. */
SF_INLINE void
store_four(const SfParseJob *job, SfParseKind kind, Parsed parsed, const size_t *rows,
		   bool adjacent)
{
	int64_t values[4];
	int64_t scales[4];

	simde_mm256_storeu_si256(adjacent ? job->values + rows[0] : values, parsed.values);
	if (kind == SF_PARSE_DECIMALS)
		simde_mm256_storeu_si256(scales, parsed.scales);
#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
	{
		if (!adjacent)
			job->values[rows[i]] = values[i];
		if (kind == SF_PARSE_DECIMALS)
			job->scales[rows[i]] = (uint8_t) scales[i];
	}
}

/*
 * Parses fields that all have values, puts the rows that it cannot take in left, and returns their
 * number. left may be the selection's own array. The job is a copy, so that no store can change it.
 */
SF_INLINE int
parse_selection(SfParseJob job, SfParseKind kind, SfFields fields, SfSelection selection,
				bool adjacent, SfRow *left)
{
	size_t first = selection.rows[0];
	int nleft = 0;
	int next = 0;

	for (; next + 4 <= selection.count; next += 4)
	{
		size_t rows[4];
		Four four;
		Parsed parsed;
		int valid;

#pragma GCC unroll 4
		for (int i = 0; i < 4; i++)
			rows[i] = adjacent ? first + (size_t) next + (size_t) i : selection.rows[next + i];
		four = load_four(fields, rows, adjacent);
		parsed = parse_four(&job, kind, &four);
		store_four(&job, kind, parsed, rows, adjacent);
		valid = simde_mm256_movemask_pd(simde_mm256_castsi256_pd(parsed.valid));
		if (SF_LIKELY(valid == 15))
			continue;
		for (int i = 0; i < 4; i++)
		{
			left[nleft] = selection.rows[next + i];
			nleft += ~valid >> i & 1;
		}
	}
	while (next < selection.count)
		left[nleft++] = selection.rows[next++];
	return nleft;
}

/* Do the rows of a selection without gaps all have values? */
static bool
all_have_values(const uint8_t *states, SfSelection selection)
{
	const uint8_t *next = states + selection.rows[0];
	const uint8_t *end = next + selection.count;
	uint64_t any = 0;

	for (; end - next >= 8; next += 8)
		any |= sf_load_word(next);
	for (; next < end; next++)
		any |= *next;
	return any == 0;
}

/* Selects the rows that have values. */
static SfSelection
select_values(const uint8_t *states, SfSelection selection, SfRow *rows)
{
	int count = 0;

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];

		rows[count] = row;
		count += states[row] == 0;
	}
	return (SfSelection){rows, count};
}

/* Runs the loops that were compiled for one kind. */
SF_INLINE int
parse_kind(const SfParseJob *job, SfParseKind kind, const SfFields *fields, SfSelection selection,
		   bool adjacent, SfRow *left)
{
	if (adjacent)
		return parse_selection(*job, kind, *fields, selection, true, left);
	return parse_selection(*job, kind, *fields, selection, false, left);
}

/* See SfParseFields. */
int
sf_parse_fields_avx2(const SfParseJob *job, const SfFields *fields, SfSelection selection,
					 SfRow *rows, int *nleft)
{
	bool adjacent = sf_is_adjacent(selection) && all_have_values(fields->state, selection);

	if (!adjacent)
		selection = select_values(fields->state, selection, rows);
	*nleft = 0;
	if (selection.count == 0)
		return 0;
	switch (job->kind)
	{
		case SF_PARSE_INTEGERS:
			*nleft = parse_kind(job, SF_PARSE_INTEGERS, fields, selection, adjacent, rows);
			break;
		case SF_PARSE_DECIMALS:
			*nleft = parse_kind(job, SF_PARSE_DECIMALS, fields, selection, adjacent, rows);
			break;
		case SF_PARSE_FIXED_DECIMALS:
			*nleft = parse_kind(job, SF_PARSE_FIXED_DECIMALS, fields, selection, adjacent, rows);
			break;
		case SF_PARSE_DOUBLES:
			*nleft = parse_kind(job, SF_PARSE_DOUBLES, fields, selection, adjacent, rows);
			break;
		case SF_PARSE_DATES:
			*nleft = parse_kind(job, SF_PARSE_DATES, fields, selection, adjacent, rows);
			break;
		case SF_PARSE_TIMESTAMPS:
			*nleft = parse_kind(job, SF_PARSE_TIMESTAMPS, fields, selection, adjacent, rows);
			break;
	}
	return selection.count - *nleft;
}

#endif
