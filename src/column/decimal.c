/*
 * decimal.c
 *		Between scaled integers and the server's numerics, whose layout column/numeric.h describes.
 */
#include "postgres.h"

#include "column/decimal.h"
#include "column/numeric.h"

/* The top two bits of a numeric's first word tell its form. */
#define FORM_MASK 0xC000
#define FORM_NEGATIVE 0x4000
#define FORM_SHORT 0x8000
#define FORM_SPECIAL 0xC000

/* Reads a 16-bit word. A numeric with a short varlena header is not aligned. */
static int
read_word(const char **next)
{
	uint16 word;

	memcpy(&word, *next, sizeof(word));
	*next += sizeof(word);
	return word;
}

/* Reads a numeric that is not compressed. Returns false for NaN, an infinity or too many digits. */
bool
sf_number_from_datum(Datum numeric, SfNumber *number)
{
	const char *next = VARDATA_ANY(DatumGetPointer(numeric));
	const char *end = next + VARSIZE_ANY_EXHDR(DatumGetPointer(numeric));
	int head = read_word(&next);
	bool is_short = (head & FORM_MASK) == FORM_SHORT;
	bool negative = (head & (is_short ? 0x2000 : FORM_NEGATIVE)) != 0;
	int display = is_short ? head >> 7 & 0x3F : head & 0x3FFF;
	int weight;

	if ((head & FORM_MASK) == FORM_SPECIAL || display > SF_NUMERIC_MAX_SCALE)
		return false;
	weight = is_short ? (head & 0x3F) - (head & 0x40) : (int16) read_word(&next);
	if (next < end && 4 * (weight + 1) + display > SF_WIDE_DIGITS)
		return false;

	/* Each base-10000 digit is worth 10^exponent units of the last decimal place. */
	*number = (SfNumber){0, display, display};
	for (int exponent = 4 * weight + display; next < end && exponent > -4; exponent -= 4)
		number->value += exponent >= 0 ? read_word(&next) * sf_power_of_ten(exponent)
									   : read_word(&next) / sf_narrow_power(-exponent);
	if (negative)
		number->value = -number->value;
	return true;
}

/* Division is slow at this width, so each yields 16 digits. */
static Datum
wide_datum(SfWide value, int scale)
{
	SfWide sign = value < 0 ? -1 : 1;
	int zeros = -scale & 3;
	uint16 digits[12];
	char *out = palloc(SF_NUMERIC_HEADER_SIZE + sizeof(digits));

	for (int last = lengthof(digits) - 1; last >= 0; last -= 4, zeros = 0)
	{
		int64 unit = sf_narrow_power(16 - zeros);
		SfWide rest = sf_fits_narrow(value) ? (int64) value / unit : value / unit;
		uint64 part = (uint64) ((value - rest * unit) * sign) * sf_powers_of_ten[zeros];

		for (int i = last; i > last - 4; i--, part /= 10000)
			digits[i] = (uint16) (part % 10000);
		value = rest;
	}
	sf_pack_numeric(digits, lengthof(digits), (int) lengthof(digits) - 1 - (scale + 3) / 4, scale,
					sign < 0, out);
	return PointerGetDatum(out);
}

/* Builds a number's numeric in the current memory context. */
Datum
sf_number_datum(SfNumber number)
{
	SfWide value = sf_cut_to_scale(number, number.display);

	if (likely(sf_fits_narrow(value)))
		return sf_numeric_from_scaled((int64) value, number.display);
	return wide_datum(value, number.display);
}

/* Compares numbers of different scales. One that overflows at the other's scale is the larger. */
int
sf_compare_unlike_numbers(SfNumber a, SfNumber b)
{
	if (a.scale > b.scale)
		return -sf_compare_unlike_numbers(b, a);
	if (a.value != 0 && !sf_raise_scale(&a, b.scale))
		return a.value < 0 ? -1 : 1;
	return (a.value > b.value) - (a.value < b.value);
}
