/*
 * numeric.c
 *		Numerics of more than four base-10000 digits.
 */
#include "postgres.h"

#include "utils/numeric.h"

#include "column/numeric.h"

#define MAX_DIGITS ((SF_NUMERIC_MAX_WHOLE_DIGITS + SF_NUMERIC_MAX_SCALE + 3) / 4)

/* Builds a numeric from digits that may have zeros at either end; weight is the first one's. */
void
sf_pack_numeric(const uint16 *digits, uint32 ndigits, int weight, uint32 scale, bool negative,
				char *out)
{
	while (ndigits > 0 && digits[ndigits - 1] == 0)
		ndigits--;
	for (; ndigits > 0 && digits[0] == 0; ndigits--, weight--)
		digits++;
	sf_set_numeric_header(out, negative && ndigits > 0, scale, ndigits > 0 ? weight : 0, ndigits);
	memcpy(out + SF_NUMERIC_HEADER_SIZE, digits, ndigits * sizeof(uint16));
}

/* sf_build_numeric for any magnitude. */
void
sf_build_wide_numeric(uint64 magnitude, uint32 scale, bool negative, char *out)
{
	uint32 zeros = (0 - scale) % 4;
	uint16 digits[6];

	digits[5] = (uint16) (magnitude % sf_powers_of_ten[4 - zeros] * sf_powers_of_ten[zeros]);
	magnitude /= sf_powers_of_ten[4 - zeros];
	for (int i = 4; i >= 0; i--, magnitude /= 10000)
		digits[i] = (uint16) (magnitude % 10000);
	sf_pack_numeric(digits, lengthof(digits), 5 - (int) (scale + 3) / 4, scale, negative, out);
}

/* Any scale from 0 up will do. */
Datum
sf_numeric_from_scaled(int64 value, int scale)
{
	if (scale > SF_NUMERIC_MAX_SCALE)
		return NumericGetDatum(int64_div_fast_to_numeric(value, scale));
	return sf_build_scaled_numeric(value, scale, palloc(SF_NUMERIC_SIZE));
}

/* The parts must be within the short form's limits, and have at most scale decimals. */
Datum
sf_numeric_from_text(const SfDecimalText *parts, uint32 scale, MemoryContext context)
{
	uint32 nwhole = (parts->whole_len + 3) / 4;
	uint32 ndigits = nwhole + (parts->fraction_len + 3) / 4;
	char *out = MemoryContextAlloc(context, SF_NUMERIC_HEADER_SIZE + ndigits * sizeof(uint16));
	char aligned[MAX_DIGITS][4] = {0};
	char *point = (char *) aligned + sizeof(aligned[0]) * nwhole;
	uint16 digits[MAX_DIGITS] = {0};

	memcpy(point - parts->whole_len, parts->whole, parts->whole_len);
	memcpy(point, parts->fraction, parts->fraction_len);
	for (uint32 i = 0; i < ndigits; i++)
		for (int j = 0; j < 4; j++)
			digits[i] = (uint16) (digits[i] * 10 + (aligned[i][j] & 0x0F));
	sf_pack_numeric(digits, ndigits, (int) nwhole - 1, scale, parts->negative, out);
	return PointerGetDatum(out);
}
