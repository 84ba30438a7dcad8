/*
 * booleans.h
 *		Which words a column has for true and false.
 */
#ifndef SF_SNIFF_BOOLEANS_H
#define SF_SNIFF_BOOLEANS_H

#include "core/parse_digits.h"
#include "sniff/guess.h"

typedef struct SfBooleanProfile
{
	const SfValueOptions *given;
	bool declared;         /* the column must be boolean */
	uint32 truths;         /* a bit for each word that was seen */
	uint64 last_truths[2]; /* the bytes of the last for true, and for false */
} SfBooleanProfile;

extern bool sf_admit_boolean(SfBooleanProfile *profile, const char *text, uint32 len);
extern void sf_type_booleans(const SfGuess *guess, SfGuessedColumn *column,
							 const SfBooleanProfile *profile);

/* Returns the bytes of a value of 1 to 7 as one word, or else 0. */
static inline uint64
sf_short_word(const char *text, uint32 len)
{
	return len < 8 ? sf_load_word(text) & ~(~UINT64CONST(0) << 8 * len) : 0;
}

/* Returns whether a value is the last word for true or for false again, and so tells nothing. */
static inline bool
sf_repeats_boolean(const SfBooleanProfile *profile, const char *text, uint32 len)
{
	uint64 word = sf_short_word(text, len);

	return word != 0 && (word == profile->last_truths[0] || word == profile->last_truths[1]);
}

#endif
