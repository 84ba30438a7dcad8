/*
 * parse_affixes.h
 *		Numbers with a currency, a percent sign, parentheses or a trailing minus.
 *
 * These are rewritten in the default spelling, which the plain parsers and the server then read.
 */
#ifndef SF_CORE_PARSE_AFFIXES_H
#define SF_CORE_PARSE_AFFIXES_H

#include "core/parse_digits.h"
#include "core/parse_separators.h"

/* The most bytes that respelling adds to a number. */
#define SF_AFFIX_GROWTH 4

#define SF_AFFIX_CACHE_BITS 6

/* What may stand around a number's digits. */
typedef struct SfAffixes
{
	const char *currencies[SF_MAX_CURRENCIES];
	int ncurrencies;
	bool percent;
	bool percent_divides; /* by 100 */
	bool parentheses;
	bool trailing_minus;
	bool utf8; /* so no-break spaces can be recognised */
} SfAffixes;

/* A number without its affixes, and what they said. */
typedef struct SfBareNumber
{
	const char *text;
	uint32_t len;
	bool negative;
	bool divided; /* by 100 */
} SfBareNumber;

/* What the bytes before a number's first digit and after its last mean. */
typedef struct SfKnownAffixes
{
	uint64_t prefix;
	uint64_t suffix;
	bool valid;
	bool negative;
	bool divided;
} SfKnownAffixes;

/* How one column's numbers are written. The cache starts as zeros. */
typedef struct SfNumberStyle
{
	SfAffixes affixes;
	SfSeparators separators;
	bool integer;
	SfKnownAffixes cache[1 << SF_AFFIX_CACHE_BITS];
} SfNumberStyle;

/* Returns false if the affixes contradict each other. What is left need not be a number. */
extern bool sf_strip_affixes(const SfAffixes *affixes, const char *text, uint32_t len,
							 SfBareNumber *bare);

/*
 * Writes a padded field in the default spelling and returns its length, or 0 if it does not fit the
 * style. out needs room for len + SF_AFFIX_GROWTH + SF_PADDING bytes, and gets no NUL.
 */
extern uint32_t sf_respell_affixed(const SfNumberStyle *style, const char *text, uint32_t len,
								   char *out);

/* The room that sf_respell_batch needs for each row. */
#define SF_RESPELLED_SIZE 64

/*
 * The same for the selected fields that have a value, but faster. Their texts and lengths go to
 * the arrays of out, with length 0 for a field that does not fit or is very long. slots is padded,
 * and has SF_RESPELLED_SIZE bytes for each selected row.
 */
extern void sf_respell_batch(SfNumberStyle *style, const SfFields *fields, SfSelection selection,
							 char *slots, const SfFields *out);

#endif
