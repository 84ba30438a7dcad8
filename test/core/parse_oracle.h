/*
 * parse_oracle.h
 *		Compares the parsers with the C library on one input, for the tests and the fuzzer.
 *
 * Regular expressions say which spellings a parser must take and which it must decline; strtoll,
 * strtod and timegm say what they mean. A difference aborts.
 */
#ifndef SF_TEST_PARSE_ORACLE_H
#define SF_TEST_PARSE_ORACLE_H

#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/parse_bool.h"
#include "core/parse_number.h"
#include "core/parse_separators.h"
#include "core/parse_template.h"
#include "core/parse_uuid.h"

#define MAX_LEN 200
#define FILLER_LEN 4
#define UNIX_TIME_OF_2000 946684800
#define NBSP "\xC2\xA0"

#define SPACES "[ \t-\r]*"
#define DECIMAL "[-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)"
#define EXPONENT "([eE][-+]?[0-9]+)?"
#define WHOLE(thousands) "([0-9]+|[1-9][0-9]{0,2}(" thousands "[0-9]{3})+)"
#define SEPARATED(decimal, thousands)                                                              \
	SPACES "[-+]?((" WHOLE(thousands) "(" decimal "[0-9]*)?|" decimal "[0-9]+)" EXPONENT           \
									  "|[nN][aA][nN]|[iI][nN][fF]([iI][nN][iI][tT][yY])?)" SPACES

/* Does the whole input match? Each use compiles its pattern once. */
#define MATCHES(input, pattern)                                                                    \
	({                                                                                             \
		static Pattern compiled;                                                                   \
		matches(&compiled, "^(" pattern ")$", input);                                              \
	})

#define REQUIRE(input, condition) require(input, condition, #condition, __LINE__)

/* One input in two forms. */
typedef struct Input
{
	const char *text; /* padded, for the parsers */
	uint32_t len;
	char string[MAX_LEN + 1];
} Input;

typedef struct Pattern
{
	bool ready;
	regex_t regex;
} Pattern;

/* Returns whether the parser took the input. */
typedef bool (*Check)(const Input *input);

/* Stops at a difference. */
static void
require(const Input *input, bool holds, const char *condition, int line)
{
	if (holds)
		return;
	printf("not ok - line %d of the oracle, on \"%s\": %s\n", line, input->string, condition);
	fflush(stdout);
	abort();
}

/* The body of MATCHES. */
static bool
matches(Pattern *pattern, const char *source, const Input *input)
{
	if (!pattern->ready)
		REQUIRE(input, regcomp(&pattern->regex, source, REG_EXTENDED | REG_NOSUB) == 0);
	pattern->ready = true;
	return strlen(input->string) == input->len &&
		   regexec(&pattern->regex, input->string, 0, NULL, 0) == 0;
}

/* Copies a string but for the bytes in unwanted. */
static void
copy_without(char *to, const char *from, const char *unwanted)
{
	for (; *from != '\0'; from++)
		if (strchr(unwanted, *from) == NULL)
			*to++ = *from;
	*to = '\0';
}

/* Integers of the three sizes. */
static bool
check_integer(const Input *input)
{
	static const int64_t limits[] = {INT16_MAX, INT32_MAX, INT64_MAX};
	bool valid = MATCHES(input, "[-+]?[0-9]{1,19}");
	bool taken = false;
	long long expected;
	int64_t value = 0;

	errno = 0;
	expected = strtoll(input->string, NULL, 10);
	valid = valid && errno == 0;
	for (int i = 0; i < 3; i++)
	{
		taken = sf_parse_integer(input->text, input->len, limits[i], &value);
		REQUIRE(input, taken == (valid && expected <= limits[i] && expected >= -limits[i] - 1));
		REQUIRE(input, !taken || value == expected);
	}
	return taken;
}

/* A valid decimal as a numeric(precision, scale). */
static void
check_scaled(const Input *input, uint32_t decimals, uint32_t precision, uint32_t scale)
{
	char digits[2 * MAX_LEN] = "";
	SfDecimal decimal;
	bool taken = sf_parse_decimal(input->text, input->len, '.', &decimal) &&
				 sf_rescale_decimal(&decimal, precision, scale);

	copy_without(digits, input->string, ".");
	if (decimals <= scale)
		memset(digits + strlen(digits), '0', scale - decimals);
	REQUIRE(input, taken == (decimals <= scale &&
							 strlen(digits + strspn(digits, "+-0")) <= (size_t) precision));
	REQUIRE(input, !taken || sf_with_sign(decimal.magnitude, decimal.negative) ==
								 strtoll(digits, NULL, 10));
}

/* A decimal in base 10000, against the same in binary, which is NULL if it was declined. */
static void
check_groups(const Input *input, const SfDecimal *decimal)
{
	size_t count = input->len - strspn(input->string, "+-") - (strchr(input->string, '.') != NULL);
	uint32_t zeros = decimal != NULL ? (4 - decimal->scale % 4) % 4 : 0;
	uint64_t value = 0;
	SfDecimalGroups grouped;

	if (!sf_parse_decimal_groups(input->text, input->len,
								 sf_find_point(input->text, input->len, '.'), &grouped))
	{
		REQUIRE(input, decimal == NULL || count + zeros > 16 || decimal->scale == 16);
		return;
	}
	for (int i = 0; i < 4; i++)
		value = value * 10000 + (uint16_t) (grouped.groups >> 16 * i);
	REQUIRE(input, decimal != NULL && value == decimal->magnitude * sf_powers_of_ten[zeros]);
	REQUIRE(input, grouped.scale == decimal->scale && grouped.negative == decimal->negative);
	REQUIRE(input, grouped.whole_len + grouped.scale == count);
}

/* Of all guesses at where the point is, the right one and no other gives the decimal. */
static void
check_guesses(const Input *input)
{
	uint32_t found = sf_find_point(input->text, input->len, '.');

	for (uint32_t guess = 0; guess <= 16; guess++)
	{
		bool fits = sf_point_is_at(input->text, input->len, '.', guess);
		SfDecimal decimal;
		SfDecimalGroups grouped;

		if (guess == found)
			REQUIRE(input, fits);
		else
			REQUIRE(input,
					!fits || (!sf_parse_decimal_at(input->text, input->len, guess, &decimal) &&
							  !sf_parse_decimal_groups(input->text, input->len, guess, &grouped)));
	}
}

/* Decimals, as written and scaled. */
static bool
check_decimal(const Input *input)
{
	const char *point = strchr(input->string, '.');
	uint32_t decimals = point != NULL ? (uint32_t) strlen(point + 1) : 0;
	size_t count = strlen(input->string + strspn(input->string, "+-0")) - (point != NULL);
	bool valid = MATCHES(input, DECIMAL);
	char digits[MAX_LEN + 1];
	SfDecimalText parts;
	SfDecimal decimal;
	bool taken = sf_parse_decimal(input->text, input->len, '.', &decimal);

	REQUIRE(input, sf_split_decimal(input->text, input->len, '.', &parts) == valid);
	REQUIRE(input, taken == (valid && count <= SF_MAX_SCALED_DIGITS));
	check_guesses(input);
	check_groups(input, taken ? &decimal : NULL);
	if (!taken)
		return false;
	copy_without(digits, input->string, "+-.");
	REQUIRE(input, decimal.magnitude == strtoull(digits, NULL, 10));
	REQUIRE(input, decimal.scale == decimals && decimal.negative == (input->string[0] == '-'));
	check_scaled(input, decimals, 5, 2);
	check_scaled(input, decimals, 4, 4);
	check_scaled(input, decimals, 18, 0);
	check_scaled(input, decimals, 18, 7);
	return true;
}

/* Doubles, to the bit. */
static bool
check_double(const Input *input)
{
	double expected = strtod(input->string, NULL);
	bool zero = MATCHES(input, "[-+]?[0.]+" EXPONENT);
	double value;
	bool taken = sf_parse_double(input->text, input->len, '.', &value);

	REQUIRE(input, taken == (MATCHES(input, DECIMAL EXPONENT) && (isnormal(expected) || zero)));
	REQUIRE(input, !taken || (value == expected && !signbit(value) == !signbit(expected)));
	if (sf_parse_short_double(input->text, input->len, '.', &value))
		REQUIRE(input, taken && value == expected && !signbit(value) == !signbit(expected));
	else
		REQUIRE(input, !MATCHES(input, DECIMAL) || input->len > 16);
	return taken;
}

/* Floats, to the bit. */
static bool
check_float(const Input *input)
{
	float expected = strtof(input->string, NULL);
	bool zero = MATCHES(input, "[-+]?[0.]+" EXPONENT);
	float value;
	bool taken = sf_parse_float(input->text, input->len, '.', &value);

	REQUIRE(input, taken == (MATCHES(input, DECIMAL EXPONENT) && (isnormal(expected) || zero)));
	REQUIRE(input, !taken || (value == expected && !signbit(value) == !signbit(expected)));
	if (sf_parse_short_float(input->text, input->len, '.', &value))
		REQUIRE(input, taken && value == expected && !signbit(value) == !signbit(expected));
	else
		REQUIRE(input, !MATCHES(input, DECIMAL) || input->len > 7);
	return taken;
}

/* Booleans. */
static bool
check_bool(const Input *input)
{
	bool yes = MATCHES(input, "1|[tT]([rR]([uU][eE]?)?)?|[yY]([eE][sS]?)?");
	bool no = MATCHES(input, "0|[fF]([aA]([lL]([sS][eE]?)?)?)?|[nN][oO]?");
	bool value;
	bool taken = sf_parse_bool(input->text, input->len, &value);

	REQUIRE(input, taken == (yes || no));
	REQUIRE(input, !taken || value == yes);
	return taken;
}

/* UUIDs. */
static bool
check_uuid(const Input *input)
{
	char digits[MAX_LEN + 1];
	uint8_t bytes[16];
	bool taken = sf_parse_uuid(input->text, input->len, bytes);

	REQUIRE(input, taken == MATCHES(input, "[[:xdigit:]]{8}(-[[:xdigit:]]{4}){4}[[:xdigit:]]{8}|"
										   "[[:xdigit:]]{32}"));
	copy_without(digits, input->string, "-");
	for (int i = 0; taken && i < 16; i++)
		REQUIRE(input,
				bytes[i] == strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16));
	return taken;
}

/* The seconds from 2000 to a time, if the calendar has it. */
static bool
seconds_of(const int *parts, int64_t *seconds)
{
	struct tm given = {.tm_year = parts[0] - 1900,
					   .tm_mon = parts[1] - 1,
					   .tm_mday = parts[2],
					   .tm_hour = parts[3],
					   .tm_min = parts[4],
					   .tm_sec = parts[5]};

	*seconds = (int64_t) timegm(&given) - UNIX_TIME_OF_2000;
	return parts[0] > 0 && given.tm_mon == parts[1] - 1 && given.tm_mday == parts[2] &&
		   given.tm_hour == parts[3] && given.tm_min == parts[4] && given.tm_sec == parts[5];
}

/* What follows the seconds of a timestamp that was taken. */
static void
check_fraction_and_zone(const Input *input, const SfTimestamp *value)
{
	char *rest = (char *) input->string + (input->len > 19 ? 19 : input->len);
	double fraction = *rest == '.' ? strtod(rest, &rest) : 0;
	char digits[MAX_LEN + 1];
	long hhmm;

	copy_without(digits, rest, ":");
	hhmm = strtol(digits, NULL, 10) * (strlen(digits) == 3 ? 100 : 1);
	REQUIRE(input, value->microseconds == (int32_t) rint(fraction * 1000000));
	REQUIRE(input, value->offset == hhmm / 100 * 3600 + hhmm % 100 * 60);
	REQUIRE(input, value->zone == (*rest == '\0'  ? SF_ZONE_NONE
								   : *rest == 'Z' ? SF_ZONE_Z
												  : SF_ZONE_OFFSET));
}

/* ISO dates and timestamps. */
static bool
check_timestamp(const Input *input)
{
	int n[6] = {0};
	int64_t seconds = 0;
	int32_t days;
	SfTimestamp value;
	bool valid = MATCHES(input, "[0-9]{4}(-[0-9]{2}){2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}"
								"(\\.[0-9]{1,9})?(Z|[-+](0[0-9]|1[0-5])(:?[0-5][0-9])?)?)?)?");

	sscanf(input->string, "%4d-%2d-%2d%*c%2d:%2d:%2d", n, n + 1, n + 2, n + 3, n + 4, n + 5);
	valid = valid && seconds_of(n, &seconds);
	REQUIRE(input, sf_parse_date(input->text, input->len, &days) == (valid && input->len == 10));
	REQUIRE(input, sf_parse_timestamp(input->text, input->len, &value) == valid);
	if (!valid)
		return false;
	REQUIRE(input, value.seconds == seconds);
	REQUIRE(input, input->len > 10 || (int64_t) days * SF_SECONDS_PER_DAY == seconds);
	check_fraction_and_zone(input, &value);
	return true;
}

/* A day-first template; and the input as a template, which must at least do no harm. */
static bool
check_template(const Input *input)
{
	int n[6] = {0};
	int64_t seconds = 0;
	SfTemplate compiled;
	SfTimestamp value;
	bool valid = MATCHES(input, SPACES "([0-9]{1,2}/){2}[0-9]{4}( [0-9]{1,2}:[0-9]{1,2})?" SPACES);

	if (sf_compile_template(input->string, &compiled) == NULL)
		for (uint32_t start = 0; start <= input->len; start++)
			sf_match_template(&compiled, input->text + start, input->len - start, &value);
	sscanf(input->string, "%2d/%2d/%4d %2d:%2d", n + 2, n + 1, n, n + 3, n + 4);
	valid = valid && seconds_of(n, &seconds);
	REQUIRE(input, sf_compile_template("DD/MM/YYYY HH24:MI", &compiled) == NULL);
	REQUIRE(input, sf_match_template(&compiled, input->text, input->len, &value) == valid);
	REQUIRE(input, !valid || value.seconds == seconds);
	REQUIRE(input, sf_match_layout(&compiled.layout, input->text, input->len, &value) ==
					   (valid && MATCHES(input, "[0-9/]{10} [0-9:]{5}")));
	REQUIRE(input, !valid || value.seconds == seconds);
	return valid;
}

/* Respelling with a decimal comma and one thousands separator. */
static bool
check_respelling(const Input *input, const char *thousands, bool integer, bool valid)
{
	SfSeparators separators = sf_make_separators(",", thousands);
	char expected[MAX_LEN + 1];
	char out[MAX_LEN + SF_PADDING];
	uint32_t len = sf_respell_number(&separators, integer, input->text, input->len, out);

	REQUIRE(input, (len > 0) == valid);
	copy_without(expected, input->string, ". \t\n\v\f\r" NBSP);
	if (strchr(expected, ',') != NULL)
		*strchr(expected, ',') = '.';
	REQUIRE(input, !valid || (len == strlen(expected) && memcmp(out, expected, len) == 0));
	return valid;
}

/* Numbers with separators of one byte and of two. */
static bool
check_separators(const Input *input)
{
	bool taken = check_respelling(input, ".", false, MATCHES(input, SEPARATED(",", "\\.")));

	check_respelling(input, " ", true, MATCHES(input, SPACES "[-+]?" WHOLE(" ") SPACES));
	return check_respelling(input, NBSP, false, MATCHES(input, SEPARATED(",", NBSP))) || taken;
}

/* Runs a check with exactly the promised padding, filled with bytes that should mean nothing. */
static bool
run_check(Check check, const char *text, size_t len, const char filler[FILLER_LEN])
{
	char *area = malloc(SF_PADDING + len + SF_PADDING);
	Input input = {.text = area + SF_PADDING, .len = (uint32_t) len};
	bool taken;

	for (size_t i = 0; i < SF_PADDING + len + SF_PADDING; i++)
		area[i] = filler[i % FILLER_LEN];
	memcpy(area + SF_PADDING, text, len);
	memcpy(input.string, text, len);
	taken = check(&input);
	free(area);
	return taken;
}

#endif
