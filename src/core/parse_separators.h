/*
 * parse_separators.h
 *		Numbers with other decimal and thousands separators.
 */
#ifndef SF_CORE_PARSE_SEPARATORS_H
#define SF_CORE_PARSE_SEPARATORS_H

#include <stdbool.h>
#include <stdint.h>

/* The longest character of any server encoding. */
#define SF_MAX_SEPARATOR_LEN 4

/* The limits of the option currency. */
#define SF_MAX_CURRENCY_LEN 8
#define SF_MAX_CURRENCIES 32

typedef struct SfSeparator
{
	uint32_t bytes;
	uint32_t mask; /* of the bytes in use */
	uint32_t len;  /* 0 for none */
} SfSeparator;

typedef struct SfSeparators
{
	SfSeparator decimal;
	SfSeparator thousands;
	char point; /* the decimal separator if it is one byte, for the plain parsers; else NUL */
} SfSeparators;

/*
 * Either may be NULL. The decimal separator is then a point, unless that separates thousands, in
 * which case there is none. Neither may be longer than SF_MAX_SEPARATOR_LEN.
 */
extern SfSeparators sf_make_separators(const char *decimal, const char *thousands);

/*
 * Writes a padded field in the default spelling and returns its length, or 0 if it does not fit.
 * Unless integer is set it may have a fraction and an exponent, or be NaN or an infinity. out needs
 * room for len + SF_PADDING bytes, and gets no NUL.
 */
extern uint32_t sf_respell_number(const SfSeparators *separators, bool integer, const char *text,
								  uint32_t len, char *out);

#endif
