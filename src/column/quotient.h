/*
 * quotient.h
 *		Division of scaled integers. It is inline, so that a loop over narrow ones stays in 64 bits.
 */
#ifndef SF_COLUMN_QUOTIENT_H
#define SF_COLUMN_QUOTIENT_H

#include "port/pg_bitutils.h"

#include "column/decimal.h"
#include "column/numeric.h"

/* The server gives a quotient at least so many significant digits. */
#define SF_QUOTIENT_DIGITS 16

/* Finds the weight of a number's first base-10000 digit, and returns that digit; zero has zeros. */
SF_INLINE int
sf_leading_digit(SfNumber number, int *weight)
{
	SfWide magnitude = number.value < 0 ? -number.value : number.value;
	int ndigits;
	int dropped;

	*weight = 0;
	if (magnitude == 0)
		return 0;
	for (; !sf_fits_narrow(magnitude); magnitude /= 10000)
		number.scale -= 4;

	/* 1233 / 4096 is about the logarithm of 2, so this is the number of digits or one less. */
	ndigits = (pg_leftmost_one_pos64((uint64) magnitude) + 1) * 1233 >> 12;
	ndigits += (int64) magnitude >= sf_narrow_power(ndigits);
	*weight = (ndigits - 1 - number.scale) >> 2;
	dropped = 4 * *weight + number.scale;
	return (int) (dropped >= 0 ? (int64) magnitude / sf_narrow_power(dropped)
							   : (int64) magnitude * sf_narrow_power(-dropped));
}

/* Divides, to the scale that the server derives from the leading base-10000 digits. */
SF_INLINE bool
sf_divide_numbers(SfNumber a, SfNumber b, SfNumber *quotient)
{
	int a_weight;
	int b_weight;
	bool is_smaller = sf_leading_digit(a, &a_weight) <= sf_leading_digit(b, &b_weight);
	int scale = SF_QUOTIENT_DIGITS - 4 * (a_weight - b_weight - is_smaller);

	scale = Max(scale, Max(a.display, b.display));
	if (b.value == 0 || scale > SF_NUMERIC_MAX_SCALE ||
		!sf_raise_scale(&a, Max(a.scale, scale + b.scale)) ||
		!sf_raise_scale(&b, a.scale - scale) || !sf_is_moderate(a) || !sf_is_moderate(b))
		return false;
	*quotient = (SfNumber){b.value < 0 ? sf_divide_rounding(-a.value, -b.value, SF_ROUND_NEAREST)
									   : sf_divide_rounding(a.value, b.value, SF_ROUND_NEAREST),
						   scale, scale};
	return true;
}

#endif
