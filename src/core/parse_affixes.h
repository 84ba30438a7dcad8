/*
 * parse_affixes.h
 *		Numbers with a currency, a percent sign, parentheses or a trailing minus.
 *
 * sf_strip_affixes and sf_respell_bare_number state the grammar: they rewrite a number in the
 * default spelling. sf_parse_affixed gets the same values for short numbers without branching on
 * their signs or lengths, which cannot be predicted. A column has only a few different affixes, so
 * it looks their meaning up in a cache.
 */
#ifndef SF_CORE_PARSE_AFFIXES_H
#define SF_CORE_PARSE_AFFIXES_H

#include "core/parse_fields.h"
#include "core/parse_number.h"
#include "core/parse_separators.h"

/* The most bytes that respelling adds to a number. */
#define SF_AFFIX_GROWTH 4

#define SF_AFFIX_CACHE_BITS 6

/* U+2212 in UTF-8. */
#define SF_UNICODE_MINUS "\xe2\x88\x92"

/* What may stand around a number's digits. */
typedef struct SfAffixes
{
	const char *currencies[SF_MAX_CURRENCIES];
	int ncurrencies;
	bool percent;
	bool percent_divides; /* by 100 */
	bool parentheses;
	bool trailing_minus;
	bool unicode_minus;
	bool utf8; /* so that sign and no-break spaces can be recognised */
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
 * Writes what that left of a padded field in the default spelling and returns its length, or 0 if
 * it does not fit the style. out needs room for bare.len + SF_AFFIX_GROWTH + SF_PADDING bytes.
 */
extern uint32_t sf_respell_bare_number(const SfNumberStyle *style, SfBareNumber bare, char *out);

extern void sf_learn_affixes(const SfAffixes *affixes, const char *text, uint32_t len,
							 const char *start, const char *end, SfKnownAffixes *known);

/*
 * Gives a job the style's separators, and the affixes of the first positive and the first negative
 * number near the start of some fields. Most of a column's numbers have those.
 */
extern void sf_choose_affixes(SfNumberStyle *style, const SfFields *fields, SfSelection selection,
							  SfParseJob *job);

/* The point that a parser of short numbers can match, or NUL. */
static inline char
sf_style_point(const SfNumberStyle *style)
{
	return (char) (style->integer ? 0 : style->separators.point);
}

/* Likewise the thousands separator. */
static inline char
sf_style_thousands(const SfNumberStyle *style)
{
	return (char) (style->separators.thousands.len == 1 ? style->separators.thousands.bytes : 0);
}

/*
 * sf_strip_affixes for a padded field with up to 7 bytes on either side of its digits. No field
 * holds a NUL, so a word that is filled up with zeros tells an affix's length too.
 */
SF_INLINE bool
sf_strip_known_affixes(SfNumberStyle *style, const char *text, uint32_t len, SfBareNumber *bare)
{
	uint32_t before = (uint32_t) __builtin_ctz(sf_digit_bits(text) | 1U << 16);
	uint32_t after = (uint32_t) __builtin_clz(sf_digit_bits(text + len - 16) << 16 | 1);
	uint64_t prefix;
	uint64_t suffix;
	SfKnownAffixes *known;

	if (SF_UNLIKELY((before | after) >= 8 || before + after >= len))
		return false;
	prefix = sf_load_word(text) & ~sf_load_word(sf_tail_masks + 16 - before);
	suffix = sf_load_word(text + len - 8) & sf_load_word(sf_tail_masks + 8 + after);
	known =
		&style->cache[(prefix ^ __builtin_bswap64(suffix) << 4) * UINT64_C(0x9E3779B97F4A7C15) >>
					  (64 - SF_AFFIX_CACHE_BITS)];
	if (SF_UNLIKELY(known->prefix != prefix || known->suffix != suffix || !known->valid))
	{
		*known = (SfKnownAffixes){.prefix = prefix, .suffix = suffix};
		sf_learn_affixes(&style->affixes, text, len, text + before, text + len - after, known);
		if (!known->valid)
			return false;
	}
	*bare = (SfBareNumber){text + before, len - before - after, known->negative, known->divided};
	return true;
}

/*
 * sf_parse_decimal_at for up to 16 bytes with no sign, which may have thousands separators. The
 * point tells where those must be, and each is squeezed out as the point is.
 *
 *		1,234,567.89
 *		.........111	the tail
 *		.1...1......	every fourth byte before it
 */
SF_INLINE bool
sf_parse_grouped_decimal(const char *text, uint32_t len, uint32_t after_point, char thousands,
						 SfDecimal *decimal)
{
	const char *last = text + len - 16;
	uint32_t has_point = after_point < 16;
	uint32_t scale = after_point % 16;
	uint32_t live = 0xFFFF0000U >> len & 0xFFFF;
	simde__m128i bytes = sf_load_vector(last);
	uint32_t found = live & sf_places_of(thousands, last);
	uint32_t grouped = found != 0;

	if (SF_UNLIKELY(grouped &
					((found != (0x1111U >> (scale + has_point) & live)) | (text[0] == '0'))))
		return false;
	last -= has_point;
	bytes = sf_join_vectors(sf_load_vector(last), bytes, after_point);
	for (uint32_t kept = 3; kept <= 9; kept += 3)
	{
		last -= grouped;
		bytes = sf_join_vectors(sf_load_vector(last), bytes, scale + kept < 16 ? scale + kept : 16);
	}
	decimal->scale = scale;
	return sf_vector_digits(bytes, len - has_point - (len - has_point - scale) / 4 * grouped,
							&decimal->magnitude);
}

/* A short number with affixes. The separators are the style's if they are one byte, or else NUL. */
SF_INLINE bool
sf_parse_affixed(SfNumberStyle *style, char point, char thousands, const char *text, uint32_t len,
				 SfDecimal *decimal)
{
	SfBareNumber bare;
	uint32_t after_point;

	if (!sf_strip_known_affixes(style, text, len, &bare) || bare.len > 16)
		return false;
	after_point = sf_find_point(bare.text, bare.len, point);
	if (thousands != '\0'
			? !sf_parse_grouped_decimal(bare.text, bare.len, after_point, thousands, decimal)
			: !sf_parse_decimal_at(bare.text, bare.len, after_point, decimal))
		return false;
	decimal->negative = bare.negative;
	decimal->scale += 2 * bare.divided;
	return true;
}

#endif
