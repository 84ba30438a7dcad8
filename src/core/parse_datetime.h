/*
 * parse_datetime.h
 *		ISO 8601 dates and timestamps of the years 1 to 9999, counted from 2000-01-01.
 */
#ifndef SF_CORE_PARSE_DATETIME_H
#define SF_CORE_PARSE_DATETIME_H

#include <math.h>

#include "core/parse_digits.h"

#define SF_SECONDS_PER_DAY 86400
#define SF_DAYS_TO_2000 730426 /* from the last day of February in the year 0 */
#define SF_MAX_FRACTION_DIGITS 9
#define SF_MAX_OFFSET_HOURS 15
#define SF_MAX_ZONE_NAME_LEN 32

typedef enum SfZoneKind
{
	SF_ZONE_NONE,
	SF_ZONE_OFFSET,
	SF_ZONE_Z,   /* UTC, unless the server has been told otherwise */
	SF_ZONE_NAME /* an abbreviation or a name, which the server may or may not know */
} SfZoneKind;

/* A timestamp as it was written. */
typedef struct SfTimestamp
{
	int64_t seconds;      /* on the local clock */
	int32_t microseconds; /* up to a whole second, after rounding */
	int32_t offset;       /* seconds east of UTC */
	SfZoneKind zone;
	uint32_t zone_name_len;
	const char *zone_name; /* within the field, for SF_ZONE_NAME */
} SfTimestamp;

/* The number of a Gregorian day, if there is such a day. */
SF_INLINE bool
sf_make_date(uint32_t year, uint32_t month, uint32_t day, int32_t *days)
{
	static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
	static const uint16_t since_march[] = {306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275};
	uint32_t years = year - (month < 3); /* begun in March, so that a leap day comes last */
	uint32_t centuries = years / 100;

	if (SF_UNLIKELY(year == 0 || month - 1 >= 12))
		return false;
	if (SF_UNLIKELY(day - 1 >= lengths[month - 1]) &&
		!(month == 2 && day == 29 && year % (year % 100 == 0 ? 400 : 4) == 0))
		return false;
	*days =
		(int32_t) (years * 1461 / 4 - centuries + centuries / 4 + since_march[month - 1] + day) -
		SF_DAYS_TO_2000;
	return true;
}

/*
 * Matches eight bytes to a pattern in which 0 stands for any digit. Byte n of the result is the
 * number that starts at character n and has two digits.
 */
SF_INLINE bool
sf_match_pairs(const char *text, const char *pattern, uint64_t digit_bytes, uint64_t *pairs)
{
	uint64_t digits = sf_load_word(text) ^ sf_load_word(pattern);
	uint64_t headroom = SF_BYTES(127) - (digit_bytes & SF_BYTES(9));

	*pairs = digits * 10 + (digits >> 8);
	return (((digits + headroom) | digits) & SF_BYTES(128)) == 0;
}

/* Two digits; something over 99 if they are not. */
SF_INLINE uint32_t
sf_two_digits(const char *text)
{
	uint32_t tens = (uint8_t) (text[0] - '0');
	uint32_t ones = (uint8_t) (text[1] - '0');

	return ones > 9 ? 100 : tens * 10 + ones;
}

/* YYYY-MM-DD */
SF_INLINE bool
sf_parse_date(const char *text, uint32_t len, int32_t *days)
{
	uint64_t pairs;

	if (len != 10 || !sf_match_pairs(text, "0000-00-", UINT64_C(0x00FFFF00FFFFFFFF), &pairs))
		return false;
	return sf_make_date((uint8_t) pairs * 100U + (uint8_t) (pairs >> 16), (uint8_t) (pairs >> 40),
						sf_two_digits(text + 8), days);
}

/* The seconds since midnight, if there is such a time. */
SF_INLINE bool
sf_make_time(uint32_t hour, uint32_t minute, uint32_t second, int32_t *seconds)
{
	*seconds = (int32_t) (hour * 3600 + minute * 60 + second);
	return hour < 24 && minute < 60 && second < 60;
}

/* The microseconds in count digits after a point. Past six they round as the server's do. */
SF_INLINE int32_t
sf_fraction_microseconds(const char *digits, uint32_t count)
{
	uint64_t value;

	sf_digits_before(digits + count, count, &value);
	if (count <= 6)
		return (int32_t) (value * sf_powers_of_ten[6 - count]);
	return (int32_t) rint((double) value / (double) sf_powers_of_ten[count] * 1000000);
}

/* Nothing, Z, or a sign and HH, HHMM or HH:MM. */
SF_INLINE bool
sf_parse_zone(const char *text, uint32_t len, SfTimestamp *timestamp)
{
	uint32_t hours;
	uint32_t minutes = 0;

	timestamp->offset = 0;
	timestamp->zone = len == 0 ? SF_ZONE_NONE : SF_ZONE_Z;
	if (len <= 1)
		return len == 0 || text[0] == 'Z';
	if (len == 5 || (len == 6 && text[3] == ':'))
		minutes = sf_two_digits(text + len - 2);
	else if (len != 3)
		return false;
	hours = sf_two_digits(text + 1);
	timestamp->zone = SF_ZONE_OFFSET;
	timestamp->offset = (int32_t) (hours * 3600 + minutes * 60) * (text[0] == '-' ? -1 : 1);
	return ((text[0] == '+') | (text[0] == '-')) && hours <= SF_MAX_OFFSET_HOURS && minutes < 60;
}

/* HH:MM:SS with an optional fraction and zone, or just HH:MM. */
SF_INLINE bool
sf_parse_time(const char *text, const char *end, SfTimestamp *timestamp)
{
	uint64_t pairs;
	int32_t seconds;

	if (SF_UNLIKELY(end - text < 8))
	{
		if (end - text != 5 || text[2] != ':' ||
			!sf_make_time(sf_two_digits(text), sf_two_digits(text + 3), 0, &seconds))
			return false;
		timestamp->seconds += seconds;
		return true;
	}
	if (!sf_match_pairs(text, "00:00:00", UINT64_C(0xFFFF00FFFF00FFFF), &pairs) ||
		!sf_make_time((uint8_t) pairs, (uint8_t) (pairs >> 24), (uint8_t) (pairs >> 48), &seconds))
		return false;
	timestamp->seconds += seconds;
	text += 8;
	if (text < end && *text == '.')
	{
		uint32_t count = sf_count_digits(text + 1, end);

		if (count - 1 >= SF_MAX_FRACTION_DIGITS)
			return false;
		timestamp->microseconds = sf_fraction_microseconds(text + 1, count);
		text += 1 + count;
	}
	return sf_parse_zone(text, (uint32_t) (end - text), timestamp);
}

/* A date, alone or followed by a space or T and a time. */
SF_INLINE bool
sf_parse_timestamp(const char *text, uint32_t len, SfTimestamp *timestamp)
{
	int32_t days;

	if (len < 10 || !sf_parse_date(text, 10, &days))
		return false;
	*timestamp = (SfTimestamp){.seconds = (int64_t) days * SF_SECONDS_PER_DAY};
	if (len == 10)
		return true;
	return (text[10] == ' ' || text[10] == 'T') && sf_parse_time(text + 11, text + len, timestamp);
}

/* What sf_parse_zone takes, or else anything short that starts with a letter, as a name. */
SF_INLINE bool
sf_parse_zone_or_name(const char *text, uint32_t len, SfTimestamp *timestamp)
{
	if (len < 2 || !sf_is_letter(text[0]))
		return len > 0 && sf_parse_zone(text, len, timestamp);
	timestamp->zone = SF_ZONE_NAME;
	timestamp->offset = 0;
	timestamp->zone_name = text;
	timestamp->zone_name_len = len;
	return len <= SF_MAX_ZONE_NAME_LEN;
}

/*
 * The timestamps with a zone that sf_parse_timestamp declines: those in which a space precedes an
 * offset or a name, as in 2024-03-05 21:34:02 UTC, and those with an offset but no seconds.
 */
SF_INLINE bool
sf_parse_zoned_timestamp(const char *text, uint32_t len, SfTimestamp *timestamp)
{
	const uint32_t minutes_end = sizeof("YYYY-MM-DD HH:MM") - 1;
	uint32_t spaces;
	uint32_t time_end;

	if (len <= minutes_end)
		return false;
	spaces = sf_places_of(' ', text + minutes_end);
	time_end = minutes_end + (uint32_t) __builtin_ctz(spaces | 1U << 16);
	if (time_end >= len)
		return sf_parse_timestamp(text, minutes_end, timestamp) &&
			   sf_parse_zone(text + minutes_end, len - minutes_end, timestamp);
	return spaces != 0 && sf_parse_timestamp(text, time_end, timestamp) &&
		   timestamp->zone == SF_ZONE_NONE &&
		   sf_parse_zone_or_name(text + time_end + 1, len - time_end - 1, timestamp);
}

#endif
