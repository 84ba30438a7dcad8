/*
 * booleans.c
 *		Which words a column has for true and false.
 */
#include "postgres.h"

#include "core/parse_digits.h"
#include "format/words.h"
#include "sniff/profile.h"

/* Each word for true is followed by its opposite. */
static char *const truths[] = {"true",      "false", "yes",  "no",    "t",    "f",
							   "y",         "n",     "on",   "off",   "wahr", "falsch",
							   "ja",        "nein",  "vrai", "faux",  "oui",  "non",
							   "verdadero", "falso", "waar", "onwaar"};

/* The server knows this many of them. */
#define SERVER_TRUTHS 10

/* A bit that stands for any of the words that the caller gave. */
#define GIVEN_TRUTH (1U << 31)

/* Returns whether a value is one of some words, in any case. */
static bool
is_listed(const char *text, uint32 len, const List *words)
{
	for (int i = 0; i < list_length(words); i++)
		if (sf_is_word(text, len, list_nth(words, i)))
			return true;
	return false;
}

/* Returns the bytes of a value of 1 to 7 as one word, or else 0. */
static inline uint64
short_word(const char *text, uint32 len)
{
	return len < 8 ? sf_load_word(text) & ~(~UINT64CONST(0) << 8 * len) : 0;
}

/* Admits a boolean word. */
bool
sf_admit_boolean(SfBooleanProfile *profile, const char *text, uint32 len)
{
	if (is_listed(text, len, profile->given->true_values) ||
		is_listed(text, len, profile->given->false_values))
	{
		profile->truths |= GIVEN_TRUTH;
		return true;
	}
	for (size_t i = 0; i < lengthof(truths); i++)
		if ((char) pg_ascii_tolower(text[0]) == truths[i][0] && sf_is_word(text, len, truths[i]))
		{
			profile->truths |= 1U << i;
			profile->last_truths[i % 2] = short_word(text, len);
			return true;
		}
	return false;
}

/* Passes over values that repeat the last word for true or false, and returns the next row. */
int
sf_admit_booleans(const SfBooleanProfile *profile, const SfFields *fields, int row, int nrows)
{
	for (; row < nrows; row++)
	{
		uint64 word;

		if (fields->state[row] != 0)
			continue;
		word = short_word(fields->text[row], fields->len[row]);
		if (word == 0 || (word != profile->last_truths[0] && word != profile->last_truths[1]))
			break;
	}
	return row;
}

/* Types one pair of words. Only true and false will do alone: NO is also Norway, and F female. */
void
sf_type_booleans(const SfGuess *guess, SfGuessedColumn *column, const SfBooleanProfile *profile)
{
	if (profile->truths == GIVEN_TRUTH)
		column->type = "boolean";
	for (size_t i = 0; i < lengthof(truths); i += 2)
	{
		uint32 pair = 3U << i;

		if (profile->truths == 0 || (profile->truths & ~pair) != 0 ||
			(profile->truths != pair && i > 0 && !profile->declared))
			continue;
		if (i >= SERVER_TRUTHS &&
			(sf_is_given(guess, "true_values") || sf_is_given(guess, "false_values")))
			return;
		column->type = "boolean";
		if (i < SERVER_TRUTHS)
			return;
		sf_guess_column_option(guess, column, "true_values",
							   sf_array_literal(list_make1(truths[i])));
		sf_guess_column_option(guess, column, "false_values",
							   sf_array_literal(list_make1(truths[i + 1])));
	}
}
