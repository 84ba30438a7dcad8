/*
 * parse_number.c
 *		Decimals that are too long for one vector, and the number parsers' tables.
 */
#include "core/parse_number.h"

const uint64_t sf_powers_of_ten[20] = {
	1,
	10,
	100,
	1000,
	10000,
	100000,
	1000000,
	10000000,
	100000000,
	1000000000,
	10000000000,
	100000000000,
	1000000000000,
	10000000000000,
	100000000000000,
	1000000000000000,
	10000000000000000,
	100000000000000000,
	1000000000000000000,
	10000000000000000000U,
};

const uint8_t sf_tail_masks[32] = {
	0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,
	255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255,
};

/* Finds the parts of an optional sign and digits with an optional point. */
bool
sf_split_decimal(const char *text, uint32_t len, char point, SfDecimalText *parts)
{
	const char *end = text + len;

	if (len == 0)
		return false;
	parts->negative = text[0] == '-';
	parts->whole = text + sf_sign_length(text[0]);
	parts->whole_len = sf_count_digits(parts->whole, end);
	parts->fraction = parts->whole + parts->whole_len;
	if (parts->fraction < end && *parts->fraction++ != point)
		return false;
	parts->fraction_len = sf_count_digits(parts->fraction, end);
	if (parts->fraction + parts->fraction_len != end || parts->whole_len + parts->fraction_len == 0)
		return false;
	while (parts->whole_len > 0 && *parts->whole == '0')
	{
		parts->whole++;
		parts->whole_len--;
	}
	return true;
}

/* Writes count more digits after those of value. */
static uint64_t
append_digits(uint64_t value, const char *digits, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		value = value * 10 + (uint64_t) (digits[i] - '0');
	return value;
}

/* sf_parse_short_decimal for any length, with up to SF_MAX_SCALED_DIGITS after leading zeros. */
bool
sf_parse_decimal(const char *text, uint32_t len, char point, SfDecimal *decimal)
{
	SfDecimalText parts;

	if (sf_parse_short_decimal(text, len, point, decimal))
		return true;
	if (len <= 16 || !sf_split_decimal(text, len, point, &parts) ||
		parts.whole_len + parts.fraction_len > SF_MAX_SCALED_DIGITS)
		return false;
	decimal->negative = parts.negative;
	decimal->scale = parts.fraction_len;
	decimal->magnitude = append_digits(append_digits(0, parts.whole, parts.whole_len),
									   parts.fraction, parts.fraction_len);
	return true;
}
