/*
 * parse_epoch.h
 *		Timestamps that are written as the time since 1970.
 */
#ifndef SF_CORE_PARSE_EPOCH_H
#define SF_CORE_PARSE_EPOCH_H

#include "core/parse_datetime.h"
#include "core/parse_number.h"

/* The years 1 to 9999, in seconds since 1970. */
#define SF_FIRST_EPOCH_SECOND INT64_C(-62135596800)
#define SF_LAST_EPOCH_SECOND INT64_C(253402300799)
#define SF_EPOCH_OF_2000 INT64_C(946684800)

/* Makes a timestamp in UTC of the microseconds since 1970, if it is in range. */
SF_INLINE bool
sf_make_epoch(int64_t microseconds, SfTimestamp *timestamp)
{
	uint64_t since_year_1 = (uint64_t) microseconds - (uint64_t) (SF_FIRST_EPOCH_SECOND * 1000000);

	*timestamp = (SfTimestamp){.seconds = (int64_t) (since_year_1 / 1000000) +
										  SF_FIRST_EPOCH_SECOND - SF_EPOCH_OF_2000,
							   .microseconds = (int32_t) (since_year_1 % 1000000),
							   .zone = SF_ZONE_OFFSET};
	return timestamp->seconds <= SF_LAST_EPOCH_SECOND - SF_EPOCH_OF_2000;
}

/* A count of 10^-scale seconds, with scale up to 9. It is rounded to the microsecond, halves up. */
SF_INLINE bool
sf_scale_epoch(int64_t count, uint32_t scale, SfTimestamp *timestamp)
{
	int64_t microseconds;

	if (scale <= 6)
		return !__builtin_mul_overflow(count, (int64_t) sf_powers_of_ten[6 - scale],
									   &microseconds) &&
			   sf_make_epoch(microseconds, timestamp);
	if (__builtin_mul_overflow(count, (int64_t) sf_powers_of_ten[9 - scale], &count))
		return false;
	return sf_make_epoch(count / 1000 + (count % 1000 >= 500) - (count % 1000 < -500), timestamp);
}

/* A number of units of 10^-scale seconds. It may have decimals, down to the nanosecond. */
SF_INLINE bool
sf_parse_epoch(const char *text, uint32_t len, uint32_t scale, SfTimestamp *timestamp)
{
	SfDecimal decimal;
	SfDecimalText parts;
	int64_t whole;
	uint64_t fraction;

	if (sf_parse_short_decimal(text, len, '.', &decimal))
		return scale + decimal.scale <= 9 &&
			   sf_scale_epoch(sf_with_sign(decimal.magnitude, decimal.negative),
							  scale + decimal.scale, timestamp);
	if (sf_parse_integer(text, len, INT64_MAX, &whole))
		return sf_scale_epoch(whole, scale, timestamp);
	if (!sf_split_decimal(text, len, '.', &parts) || scale + parts.fraction_len > 9 ||
		!sf_parse_integer(parts.whole, parts.whole_len, INT64_MAX, &whole))
		return false;
	sf_digits_before(parts.fraction + parts.fraction_len, parts.fraction_len, &fraction);
	return !__builtin_mul_overflow(whole, (int64_t) sf_powers_of_ten[parts.fraction_len], &whole) &&
		   !__builtin_add_overflow(whole, (int64_t) fraction, &whole) &&
		   sf_scale_epoch(parts.negative ? -whole : whole, scale + parts.fraction_len, timestamp);
}

#endif
