/*
 * parse_number.h
 *		Integers, decimals and floats.
 *
 * Up to 16 characters take the same instructions whatever their number, since the length of the
 * next value cannot be predicted.
 */
#ifndef SF_CORE_PARSE_NUMBER_H
#define SF_CORE_PARSE_NUMBER_H

#include <float.h>

#include "core/parse_digits.h"
#include "core/parse_float.h"

/* So many decimal digits always fit an int64_t. */
#define SF_MAX_SCALED_DIGITS 18

/* A decimal as it was written: -1.50 is 150 with scale 2. */
typedef struct SfDecimal
{
	uint64_t magnitude;
	uint32_t scale;
	bool negative;
} SfDecimal;

/* A decimal as four base-10000 digits, of which the last (scale + 3) / 4 follow the point. */
typedef struct SfDecimalGroups
{
	uint64_t groups;    /* 16 bits each, the first in the lowest */
	uint32_t whole_len; /* decimal digits before the point, with any leading zeros */
	uint32_t scale;
	bool negative;
} SfDecimalGroups;

/* A decimal of any length, as its two runs of digits. The first has no leading zero. */
typedef struct SfDecimalText
{
	const char *whole;
	const char *fraction;
	uint32_t whole_len;
	uint32_t fraction_len;
	bool negative;
} SfDecimalText;

extern bool sf_split_decimal(const char *text, uint32_t len, char point, SfDecimalText *parts);
extern bool sf_parse_decimal(const char *text, uint32_t len, char point, SfDecimal *decimal);

/* 1 for a sign, else 0. */
SF_INLINE uint32_t
sf_sign_length(char first)
{
	return ((first - '+') & ~('-' - '+')) == 0;
}

/* Puts a sign on a magnitude, without a branch. */
SF_INLINE int64_t
sf_with_sign(uint64_t magnitude, bool negative)
{
	return (int64_t) ((magnitude ^ (0 - (uint64_t) negative)) + negative);
}

/* An optional sign and up to 19 digits, from -max - 1 to max. */
SF_INLINE bool
sf_parse_integer(const char *text, uint32_t len, int64_t max, int64_t *value)
{
	bool negative = text[0] == '-';
	uint32_t count = len - sf_sign_length(text[0]);
	uint64_t magnitude;
	uint64_t head;

	if (SF_LIKELY(count - 1 < 16))
	{
		if (!sf_digits_before(text + len, count, &magnitude))
			return false;
	}
	else if (count - 1 < 19 && sf_digits_before(text + len, 16, &magnitude) &&
			 sf_digits_before(text + len - 16, count - 16, &head))
		magnitude += head * sf_powers_of_ten[16];
	else
		return false;
	*value = sf_with_sign(magnitude, negative);
	return magnitude <= (uint64_t) max + negative;
}

/*
 * How many bytes follow the first point among a short field's last 16; 16 if there is none. Finding
 * the last would take an instruction that is slow on AMD's processors.
 */
SF_INLINE uint32_t
sf_find_point(const char *text, uint32_t len, char point)
{
	uint32_t points = sf_places_of(point, text + len - 16);

	points &= (uint32_t) (~UINT64_C(0xFFFF) >> len % 32);
	return (uint32_t) __builtin_ctz(points | 1U << 31) ^ 15;
}

/* Has a field a point at this distance from its end? The digits' check settles it for 16. */
SF_INLINE bool
sf_point_is_at(const char *text, uint32_t len, char point, uint32_t after_point)
{
	return after_point == 16 || (after_point < len && text[len - 1 - after_point] == point);
}

/*
 * An optional sign, then up to 16 characters: digits, and a point where sf_find_point or
 * sf_point_is_at says. It is squeezed out by taking what precedes it from a load one byte earlier.
 *
 *		last		x x 1 2 3 . 4 5
 *		earlier		x x x 1 2 3 . 4
 *		joined		x x x 1 2 3 4 5
 */
SF_INLINE bool
sf_parse_decimal_at(const char *text, uint32_t len, uint32_t after_point, SfDecimal *decimal)
{
	uint32_t has_point = after_point < 16;
	uint32_t ndigits = len - sf_sign_length(text[0]) - has_point;
	simde__m128i joined = sf_join_vectors(sf_load_vector(text + len - 17),
										  sf_load_vector(text + len - 16), after_point);

	if (SF_UNLIKELY(ndigits - 1 >= 16 - has_point))
		return false;
	decimal->negative = text[0] == '-';
	decimal->scale = after_point % 16;
	return sf_vector_digits(joined, ndigits, &decimal->magnitude);
}

/* The same with a point anywhere or nowhere. */
SF_INLINE bool
sf_parse_short_decimal(const char *text, uint32_t len, char point, SfDecimal *decimal)
{
	return sf_parse_decimal_at(text, len, sf_find_point(text, len, point), decimal);
}

/*
 * A decimal in base 10000, if four such digits hold it. The loads are placed so that the point
 * falls between two of them:  12345.6  becomes  0000 0001 2345 6000.
 */
SF_INLINE bool
sf_parse_decimal_groups(const char *text, uint32_t len, uint32_t after_point,
						SfDecimalGroups *decimal)
{
	uint32_t count = len - sf_sign_length(text[0]);
	uint32_t has_point = after_point < 16;
	uint32_t scale = after_point % 16;
	uint32_t zeros = (0 - scale) % 4;
	uint32_t width = count - has_point + zeros;
	const char *start = text + len + zeros - 16;
	simde__m128i groups;

	if (SF_UNLIKELY(len == 0 || width - 1 >= 16) ||
		!sf_vector_groups(sf_join_vectors(sf_load_vector(start - has_point), sf_load_vector(start),
										  scale + zeros),
						  simde_mm_andnot_si128(sf_tail_mask(zeros), sf_tail_mask(width)), &groups))
		return false;
	decimal->groups = (uint64_t) simde_mm_cvtsi128_si64(groups);
	decimal->whole_len = count - has_point - scale;
	decimal->scale = scale;
	decimal->negative = text[0] == '-';
	return true;
}

/* Gives a decimal this scale, if it then needs no rounding and at most precision digits. */
SF_INLINE bool
sf_rescale_decimal(SfDecimal *decimal, uint32_t precision, uint32_t scale)
{
	uint32_t digits = precision < SF_MAX_SCALED_DIGITS ? precision : SF_MAX_SCALED_DIGITS;
	uint32_t zeros = scale - decimal->scale;

	if (SF_UNLIKELY(zeros > digits || decimal->magnitude >= sf_powers_of_ten[digits - zeros]))
		return false;
	decimal->magnitude *= sf_powers_of_ten[zeros];
	decimal->scale = scale;
	return true;
}

/*
 * A short decimal as a double. It has 15 digits at most or no point, so either the conversion or
 * the division is exact, and the result is rounded once.
 */
SF_INLINE bool
sf_parse_short_double(const char *text, uint32_t len, char point, double *value)
{
	SfDecimal decimal;
	uint64_t bits;

	if (FLT_EVAL_METHOD != 0 || !sf_parse_short_decimal(text, len, point, &decimal))
		return false;
	*value =
		(double) (int64_t) decimal.magnitude / (double) (int64_t) sf_powers_of_ten[decimal.scale];
	bits = sf_load_word(value) | (uint64_t) decimal.negative << 63;
	memcpy(value, &bits, sizeof(bits));
	return true;
}

/* A short decimal as a float, if a float holds both its digits and its power of ten exactly. */
SF_INLINE bool
sf_parse_short_float(const char *text, uint32_t len, char point, float *value)
{
	SfDecimal decimal;

	if (FLT_EVAL_METHOD != 0 || !sf_parse_short_decimal(text, len, point, &decimal) ||
		decimal.magnitude > 1 << FLT_MANT_DIG || decimal.scale > 10)
		return false;
	*value = (float) (int64_t) decimal.magnitude /
			 (float) (int64_t) sf_powers_of_ten[decimal.scale] * (float) (1 - 2 * decimal.negative);
	return true;
}

#endif
