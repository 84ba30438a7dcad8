/*
 * print.h
 *		Printing integers, decimals, dates, times and UUIDs as the server does.
 *
 * Each function writes at out and returns the end of the text, which does not end in NUL. Digits
 * are stored a word at a time, so up to SF_PRINT_SLACK bytes after that end are overwritten too.
 */
#ifndef SF_CORE_PRINT_H
#define SF_CORE_PRINT_H

#include <stdbool.h>
#include <string.h>

#include "core/fields.h"

#define SF_PRINT_SLACK 8

/* The years 1 to 9999, in days from 2000-01-01. Other years have another layout. */
#define SF_FIRST_PRINTED_DAY (-730119)
#define SF_LAST_PRINTED_DAY 2921939

/* Stores digits that are given as numbers from 0 to 9, the first in the lowest byte. */
SF_INLINE void
sf_store_digits(char *out, uint64_t digits)
{
	digits |= UINT64_C(0x3030303030303030);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	digits = __builtin_bswap64(digits);
#endif
	memcpy(out, &digits, sizeof(digits));
}

/*
 * Turns two numbers below 10000, one in each half of a word, into four digits each. One
 * multiplication divides both by 100, and the next divides all four results by 10.
 */
SF_INLINE uint64_t
sf_digits_of_halves(uint64_t halves)
{
	uint64_t hundreds = (halves * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
	uint64_t pairs = hundreds | (halves - hundreds * 100) << 16;
	uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000f000f000f000f);

	return tens | (pairs - tens * 10) << 8;
}

/* The eight digits of a number below 10^8. */
SF_INLINE uint64_t
sf_digits_of(uint32_t number)
{
	return sf_digits_of_halves(number / 10000 | (uint64_t) (number % 10000) << 32);
}

/* Prints eight digits without their leading zeros. The last digit always stays. */
SF_INLINE char *
sf_print_significant(char *out, uint64_t digits)
{
	int zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;

	sf_store_digits(out, digits >> 8 * zeros);
	return out + 8 - zeros;
}

SF_INLINE char *
sf_print_integer(char *out, int64_t value)
{
	const uint64_t unit = 100000000;
	uint64_t magnitude = value < 0 ? 0 - (uint64_t) value : (uint64_t) value;

	*out = '-';
	out += value < 0;
	if (magnitude < unit)
		return sf_print_significant(out, sf_digits_of((uint32_t) magnitude));
	if (magnitude < unit * unit)
		out = sf_print_significant(out, sf_digits_of((uint32_t) (magnitude / unit)));
	else
	{
		out = sf_print_significant(out, sf_digits_of((uint32_t) (magnitude / unit / unit)));
		sf_store_digits(out, sf_digits_of((uint32_t) (magnitude / unit % unit)));
		out += 8;
	}
	sf_store_digits(out, sf_digits_of((uint32_t) (magnitude % unit)));
	return out + 8;
}

/* A decimal number in groups of four digits, as the type numeric keeps it. */
typedef struct SfStoredDecimal
{
	const char *groups; /* 16-bit numbers below 10000, which need not be aligned */
	int ngroups;
	int weight; /* the first group counts units of 10000 to this power */
	int scale;  /* how many digits to print after the point */
	bool negative;
} SfStoredDecimal;

/* One group. Those before the first and after the last are zero. */
SF_INLINE uint16_t
sf_group_at(SfStoredDecimal decimal, int index)
{
	uint16_t group = 0;

	if (index >= 0 && index < decimal.ngroups)
		memcpy(&group, decimal.groups + sizeof(group) * (size_t) index, sizeof(group));
	return group;
}

SF_INLINE uint64_t
sf_digits_of_group(SfStoredDecimal decimal, int index)
{
	return sf_digits_of_halves(sf_group_at(decimal, index));
}

SF_INLINE char *
sf_print_decimal(char *out, SfStoredDecimal decimal)
{
	*out = '-';
	out += decimal.negative;
	out = sf_print_significant(out, decimal.weight < 0 ? 0 : sf_digits_of_group(decimal, 0) << 32);
	for (int i = 1; i <= decimal.weight; i++, out += 4)
		sf_store_digits(out, sf_digits_of_group(decimal, i));
	if (decimal.scale == 0)
		return out;

	*out++ = '.';
	for (int i = 0; i < decimal.scale; i += 4)
		sf_store_digits(out + i, sf_digits_of_group(decimal, decimal.weight + 1 + i / 4));
	return out + decimal.scale;
}

/*
 * Prints YYYY-MM-DD for a day from SF_FIRST_PRINTED_DAY to SF_LAST_PRINTED_DAY. The arithmetic
 * counts from 1 March of the year 0, so that a leap day is the last day of its year. A century then
 * has 146097 quarter days, a year 1461, and five months have 153 days.
 */
SF_INLINE char *
sf_print_date(char *out, int32_t day)
{
	uint32_t quarters = 4 * (uint32_t) (day + 730425) + 3;
	uint32_t in_century = quarters % 146097 | 3;
	uint32_t in_year = in_century % 1461 / 4;
	uint32_t month = (5 * in_year + 2) / 153;
	uint32_t in_month = in_year - (153 * month + 2) / 5;
	uint32_t after_december = month >= 10;
	uint32_t year = quarters / 146097 * 100 + in_century / 1461 + after_december;
	uint64_t digits = sf_digits_of_halves(
		year | (uint64_t) ((month + 3 - 12 * after_december) * 100 + in_month + 1) << 32);

	sf_store_digits(out, digits);
	sf_store_digits(out + 5, digits >> 32);
	sf_store_digits(out + 8, digits >> 48);
	out[4] = out[7] = '-';
	return out + 10;
}

/* Prints HH:MM:SS for less than 100 hours. */
SF_INLINE char *
sf_print_clock(char *out, uint32_t seconds)
{
	uint64_t digits = sf_digits_of_halves(
		seconds / 3600 | (uint64_t) (seconds / 60 % 60 * 100 + seconds % 60) << 32);

	sf_store_digits(out, digits >> 16);
	sf_store_digits(out + 3, digits >> 32);
	sf_store_digits(out + 6, digits >> 48);
	out[2] = out[5] = ':';
	return out + 8;
}

/* Prints a time of day, with the digits of its fraction up to the last that is not zero. */
SF_INLINE char *
sf_print_time(char *out, uint64_t microseconds)
{
	uint64_t fraction = sf_digits_of((uint32_t) (microseconds % 1000000)) >> 16;

	out = sf_print_clock(out, (uint32_t) (microseconds / 1000000));
	if (fraction == 0)
		return out;
	*out++ = '.';
	sf_store_digits(out, fraction);
	return out + 8 - __builtin_clzll(fraction) / 8;
}

/* Prints seconds east of Greenwich as +HH, +HH:MM or +HH:MM:SS, whichever loses nothing. */
SF_INLINE char *
sf_print_zone_offset(char *out, int32_t offset, bool always_minutes)
{
	*out++ = offset < 0 ? '-' : '+';
	sf_print_clock(out, (uint32_t) (offset < 0 ? -offset : offset));
	if (offset % 60 != 0)
		return out + 8;
	return out + (always_minutes || offset % 3600 != 0 ? 5 : 2);
}

SF_INLINE char *
sf_print_uuid(char *out, const uint8_t *bytes)
{
#pragma GCC unroll 16
	for (int i = 0; i < 16; i++)
	{
		if (i == 4 || i == 6 || i == 8 || i == 10)
			*out++ = '-';
		*out++ = "0123456789abcdef"[bytes[i] >> 4];
		*out++ = "0123456789abcdef"[bytes[i] & 15];
	}
	return out;
}

#endif
