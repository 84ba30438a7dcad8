/*
 * decimal.h
 *		Numerics as scaled integers of up to 38 digits.
 *
 * Nearly every numeric in a file fits such an integer, on which arithmetic takes a few
 * instructions. Every function here returns false rather than lose a digit, and the caller then
 * turns to the server's numeric type.
 */
#ifndef SF_COLUMN_DECIMAL_H
#define SF_COLUMN_DECIMAL_H

#include "core/parse_digits.h"

#ifdef HAVE_INT128
typedef int128 SfWide;
#define SF_WIDE_DIGITS 38
#else
typedef int64 SfWide;
#define SF_WIDE_DIGITS 18
#endif

/* A scaled integer of 64 bits has at most this scale, so that 1 is among its values. */
#define SF_NARROW_DIGITS 18

/* The number value / 10^scale. It shows display decimals, and any after those are zeros. */
typedef struct SfNumber
{
	SfWide value;
	int scale;
	int display;
} SfNumber;

typedef enum SfRounding
{
	SF_ROUND_NEAREST, /* halves go away from zero */
	SF_ROUND_INWARDS,
	SF_ROUND_DOWN,
	SF_ROUND_UP
} SfRounding;

extern bool sf_number_from_datum(Datum numeric, SfNumber *number);
extern Datum sf_number_datum(SfNumber number);
extern int sf_compare_unlike_numbers(SfNumber a, SfNumber b);

/* Returns 10^exponent, for an exponent from 0 to SF_NARROW_DIGITS. */
SF_INLINE int64
sf_narrow_power(int exponent)
{
	return (int64) sf_powers_of_ten[exponent];
}

/* Returns 10^exponent, for an exponent from 0 to SF_WIDE_DIGITS. */
SF_INLINE SfWide
sf_power_of_ten(int exponent)
{
	SfWide power = 1;

	for (; exponent > SF_NARROW_DIGITS; exponent -= SF_NARROW_DIGITS)
		power *= sf_narrow_power(SF_NARROW_DIGITS);
	return power * sf_narrow_power(exponent);
}

SF_INLINE bool
sf_fits_narrow(SfWide value)
{
	return value == (int64) value;
}

/* Multiplies two integers. The product of two narrow ones needs no check, and is much faster. */
SF_INLINE bool
sf_multiply_wide(SfWide a, SfWide b, SfWide *product)
{
	SfWide checked;

	if (sizeof(SfWide) > sizeof(int64) && likely(sf_fits_narrow(a) && sf_fits_narrow(b)))
	{
		*product = (SfWide) (int64) a * (int64) b;
		return true;
	}
	if (__builtin_mul_overflow(a, b, &checked))
		return false;
	*product = checked;
	return true;
}

/* Brings a number to a scale that is no smaller than its own. */
SF_INLINE bool
sf_raise_scale(SfNumber *number, int scale)
{
	int zeros = scale - number->scale;

	if (zeros > 0 && (zeros > SF_WIDE_DIGITS ||
					  !sf_multiply_wide(number->value, sf_power_of_ten(zeros), &number->value)))
		return false;
	number->scale = scale;
	return true;
}

/* Returns a number's value at a scale that is no larger than its own. Further digits are cut. */
SF_INLINE SfWide
sf_cut_to_scale(SfNumber number, int scale)
{
	int excess = number.scale - scale;

	if (excess <= 0)
		return number.value;
	if (excess <= SF_NARROW_DIGITS && sf_fits_narrow(number.value))
		return (int64) number.value / sf_narrow_power(excess);
	return excess > SF_WIDE_DIGITS ? 0 : number.value / sf_power_of_ten(excess);
}

/* Returns -1, 0 or 1 as a is less than, equal to or greater than b. */
SF_INLINE int
sf_compare_numbers(SfNumber a, SfNumber b)
{
	if (unlikely(a.scale != b.scale))
		return sf_compare_unlike_numbers(a, b);
	return (a.value > b.value) - (a.value < b.value);
}

/* Does a number leave room to be negated, and to be added to another such? */
SF_INLINE bool
sf_is_moderate(SfNumber number)
{
	SfWide limit = (SfWide) 1 << (8 * sizeof(SfWide) - 3);

	return number.value > -limit && number.value < limit;
}

/* Divides by a positive integer, and rounds. */
SF_INLINE SfWide
sf_divide_rounding(SfWide value, SfWide divisor, SfRounding rounding)
{
	bool is_narrow = sf_fits_narrow(value) && sf_fits_narrow(divisor);
	SfWide quotient = is_narrow ? (int64) value / (int64) divisor : value / divisor;
	SfWide rest = value - quotient * divisor;

	if (rounding == SF_ROUND_NEAREST)
		return quotient + (rest >= divisor - rest) - (-rest >= divisor + rest);
	return quotient + (rounding == SF_ROUND_UP && rest > 0) -
		   (rounding == SF_ROUND_DOWN && rest < 0);
}

/* Drops a number's trailing zeros. Dividing 128 bits is slow, but 2^32 is one modulo five. */
SF_INLINE SfNumber
sf_without_zeros(SfNumber number)
{
	for (; number.scale > 0 && (number.value & 1) == 0; number.value /= 10, number.scale--)
	{
		SfWide rest = number.value < 0 ? -number.value : number.value;
		uint64 folded = 0;

		for (; rest > 0; rest >>= 32)
			folded += (uint32) rest;
		if (folded % 5 != 0)
			break;
	}
	return number;
}

/*
 * Packs a number into a word that is the same for equal numbers and for no others, and whose lowest
 * bit is zero. Fails if it has more than about 17 significant digits.
 */
SF_INLINE bool
sf_number_key(SfNumber number, int64 *key)
{
	int64 value;

	if (unlikely(!sf_fits_narrow(number.value)))
		number = sf_without_zeros(number);
	if (unlikely(!sf_fits_narrow(number.value)))
		return false;
	for (value = (int64) number.value; number.scale > 0 && value % 10 == 0; value /= 10)
		number.scale--;
	*key = (int64) ((uint64) value << 7) | number.scale << 1;
	return *key >> 7 == value;
}

#endif
