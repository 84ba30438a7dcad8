/*
 * numeric.h
 *		Numerics, built without going through text.
 *
 * The server's headers hide the layout, but it is on disk and so cannot change. In the short form
 * a word of flags, scale and weight precedes base-10000 digits with no zero at either end.
 */
#ifndef SF_COLUMN_NUMERIC_H
#define SF_COLUMN_NUMERIC_H

#include "common/compat.h"
#include "core/parse_number.h"

/* The short form's limits. */
#define SF_NUMERIC_MAX_SCALE 63
#define SF_NUMERIC_MAX_WHOLE_DIGITS 256

/* Room for any numeric that is built from 64 bits. */
#define SF_NUMERIC_SIZE 24

#define SF_NUMERIC_HEADER_SIZE (VARHDRSZ + sizeof(uint16))

/* The numeric value / 10^scale, with that display scale, in the current memory context. */
extern Datum sf_numeric_from_scaled(int64 value, int scale);

extern void sf_pack_numeric(const uint16 *digits, uint32 ndigits, int weight, uint32 scale,
							bool negative, char *out);
extern Datum sf_numeric_from_text(const SfDecimalText *parts, uint32 scale, MemoryContext context);
extern void sf_build_wide_numeric(uint64 magnitude, uint32 scale, bool negative, char *out);

/* Writes what precedes the digits. */
SF_INLINE void
sf_set_numeric_header(char *out, bool negative, uint32 scale, int weight, uint32 ndigits)
{
	uint16 word = (uint16) (0x8000 | negative << 13 | scale << 7 | (weight & 0x7F));

	SET_VARSIZE(out, SF_NUMERIC_HEADER_SIZE + ndigits * sizeof(uint16));
	memcpy(out + VARHDRSZ, &word, sizeof(word));
}

/* The four base-10000 digits of a number below 10^16, the first in the lowest bits. */
SF_INLINE uint64
sf_numeric_digits(uint64 number)
{
	uint64 high = number / 100000000;
	uint64 low = number - high * 100000000;
	uint64 leading = (uint32) high / 10000 | (uint64) ((uint32) low / 10000) << 32;

	return leading | ((high | low << 32) - leading * 10000) << 16;
}

/*
 * Builds a numeric in SF_NUMERIC_SIZE aligned bytes, with a display scale from the decimal's own to
 * SF_NUMERIC_MAX_SCALE. Zero takes no branch of its own, as it is common and comes without warning.
 */
SF_INLINE Datum
sf_build_numeric_from_groups(SfDecimalGroups decimal, uint32 scale, char *out)
{
	uint32 nonzero = 0 - (uint32) (decimal.groups != 0);
	uint32 leading = (uint32) __builtin_ctzll(decimal.groups | UINT64CONST(1) << 63) / 16;
	uint64 digits = decimal.groups >> 16 * leading;
	uint32 ndigits = 4 - (uint32) __builtin_ctzll(__builtin_bswap64(digits | 1)) / 16;

	sf_set_numeric_header(out, decimal.negative & nonzero, scale,
						  (int) ((3 - leading - (decimal.scale + 3) / 4) & nonzero),
						  ndigits & nonzero);
	memcpy(out + SF_NUMERIC_HEADER_SIZE, &digits, sizeof(digits));
	return PointerGetDatum(out);
}

/* The same from a decimal in binary, at its own scale. */
SF_INLINE Datum
sf_build_numeric(SfDecimal decimal, char *out)
{
	uint32 zeros = (0 - decimal.scale) % 4; /* that fill the last digit */
	SfDecimalGroups grouped = {.scale = decimal.scale, .negative = decimal.negative};

	if (unlikely(decimal.magnitude >= sf_powers_of_ten[16 - zeros] || !SF_PARSERS_USABLE))
	{
		sf_build_wide_numeric(decimal.magnitude, decimal.scale, decimal.negative, out);
		return PointerGetDatum(out);
	}
	grouped.groups = sf_numeric_digits(decimal.magnitude * sf_powers_of_ten[zeros]);
	return sf_build_numeric_from_groups(grouped, decimal.scale, out);
}

/* The same from an integer in units of the last place. */
SF_INLINE Datum
sf_build_scaled_numeric(int64 value, int scale, char *out)
{
	SfDecimal decimal = {.magnitude = (uint64) sf_with_sign((uint64) value, value < 0),
						 .scale = (uint32) scale,
						 .negative = value < 0};

	return sf_build_numeric(decimal, out);
}

#endif
