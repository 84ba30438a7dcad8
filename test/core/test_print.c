/*
 * test_print.c
 *		The printers against the C library, and vector escaping against its plain twin.
 *
 * Values lie in allocations of exactly their size, so the sanitizer sees any read beyond them.
 */
#define _DEFAULT_SOURCE

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/escape.h"
#include "core/print.h"

#define UNIX_TIME_OF_2000 946684800

static uint64_t seed = 1;

static uint64_t
random_bits(void)
{
	seed = seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return seed ^ seed >> 29;
}

/* Returns whether the text that was printed is the wanted one, and says so if it is not. */
static bool
printed(const char *start, const char *end, const char *wanted)
{
	bool same = (size_t) (end - start) == strlen(wanted) && memcmp(start, wanted, end - start) == 0;

	if (!same)
		printf("# \"%.*s\" instead of \"%s\"\n", (int) (end - start), start, wanted);
	return same;
}

static bool
prints_integer(int64_t value)
{
	char out[20 + SF_PRINT_SLACK];
	char wanted[32];

	snprintf(wanted, sizeof(wanted), "%" PRId64, value);
	return printed(out, sf_print_integer(out, value), wanted);
}

static bool
test_integers(void)
{
	bool good = prints_integer(INT64_MIN) && prints_integer(INT64_MAX);

	/* Each half of a word is converted alone, so this tries all that either can hold. */
	for (int64_t i = 0; i < 10000 && good; i++)
		good = prints_integer(i) && prints_integer(i * 10000 + 9999 - i);
	for (int i = 0; i < 20000 && good; i++)
		good = prints_integer((int64_t) random_bits() >> i % 64);
	return good;
}

/* The calendar repeats after 400 years. This tries every day of those, and some later ones. */
static bool
test_dates(void)
{
	for (int32_t day = SF_FIRST_PRINTED_DAY; day <= SF_LAST_PRINTED_DAY;)
	{
		time_t seconds = UNIX_TIME_OF_2000 + (time_t) day * 86400;
		const struct tm *parts = gmtime(&seconds);
		char out[10 + SF_PRINT_SLACK];
		char wanted[40];

		snprintf(wanted, sizeof(wanted), "%04d-%02d-%02d", parts->tm_year + 1900, parts->tm_mon + 1,
				 parts->tm_mday);
		if (!printed(out, sf_print_date(out, day), wanted))
			return false;
		day += day < SF_FIRST_PRINTED_DAY + 146097 || day > SF_LAST_PRINTED_DAY - 2000 ? 1 : 367;
	}
	return true;
}

/* Checks one random text against a set of escapes. */
static bool
escapes_alike(const SfEscapes *escapes, size_t len)
{
	static const char alphabet[] = "\"\\,u\n\t\v\001\037 \177\303";
	uint64_t rarity = UINT64_C(1) << random_bits() % 8;
	char *text = malloc(len + (len == 0));
	char *copy = malloc(len + (len == 0));
	char *fast = malloc(len * SF_ESCAPE_GROWTH + SF_ESCAPE_SLACK);
	char *plain = malloc(len * SF_ESCAPE_GROWTH + 1);
	bool good;

	for (size_t i = 0; i < len; i++)
		text[i] = random_bits() % rarity ? 'a' : alphabet[random_bits() % (sizeof(alphabet) - 1)];
	*sf_escape_plain(plain, text, len, escapes) = '\0';
	good = printed(fast, sf_escape(fast, text, len, escapes), plain);

	/* A text that is copied needs no escape, and one with only letters is copied. */
	if (sf_copy_if_free_of(copy, text, len, &escapes->candidates))
		good = good && printed(copy, copy + len, plain);
	else
		good = good && strspn(plain, "a") < len;
	free(text);
	free(copy);
	free(fast);
	free(plain);
	return good;
}

static bool
test_escapes(void)
{
	const SfEscapes all[] = {sf_csv_escapes('"', '"'), sf_csv_escapes('u', '\\'),
							 sf_text_escapes('\t'), sf_text_escapes(','), sf_json_escapes()};

	for (size_t i = 0; i < 20000; i++)
		if (!escapes_alike(&all[i % 5], i / 5 % 100))
			return false;
	return true;
}

int
main(void)
{
	const bool results[] = {test_integers(), test_dates(), test_escapes()};
	const char *const names[] = {"integers are printed", "dates are printed", "text is escaped"};
	bool good = true;

	for (int i = 0; i < 3; i++)
	{
		printf("%s - %s\n", results[i] ? "ok" : "not ok", names[i]);
		good = good && results[i];
	}
	return good ? 0 : 1;
}
