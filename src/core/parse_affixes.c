/*
 * parse_affixes.c
 *		Numbers with a currency, a percent sign, parentheses or a trailing minus.
 *
 * sf_respell_affixed states the grammar. sf_respell_batch gets the same results for short numbers
 * without branching on their signs or lengths, which cannot be predicted: a column has only a few
 * different affixes, so it looks their meaning up in a cache.
 */
#include "core/parse_affixes.h"

#include "core/parse_number.h"

/* A field from whose two ends affixes are being taken. */
typedef struct Stripping
{
	const char *start;
	const char *end;
	int nsigns; /* an opening parenthesis counts as one */
	int nunits; /* currencies and percent signs */
	int depth;  /* of parentheses */
	bool negative;
	bool percent;
} Stripping;

/* Does the field start with a string, or with from_end, end with it? */
static bool
has_affix(const Stripping *field, const char *affix, bool from_end)
{
	size_t len = strlen(affix);

	return len <= (size_t) (field->end - field->start) &&
		   memcmp(from_end ? field->end - len : field->start, affix, len) == 0;
}

/* Takes a string off the field if it is there. */
static bool
take(Stripping *field, const char *affix, bool from_end)
{
	if (!has_affix(field, affix, from_end))
		return false;
	if (from_end)
		field->end -= strlen(affix);
	else
		field->start += strlen(affix);
	return true;
}

/* Takes a currency or a percent sign. The longest currency wins, so that $ does not hide US$. */
static bool
take_unit(const SfAffixes *affixes, Stripping *field, bool from_end)
{
	const char *longest = "";

	for (int i = 0; i < affixes->ncurrencies; i++)
		if (strlen(affixes->currencies[i]) > strlen(longest) &&
			has_affix(field, affixes->currencies[i], from_end))
			longest = affixes->currencies[i];
	if (affixes->percent && take(field, "%", from_end))
		field->percent = true;
	else if (longest[0] == '\0' || !take(field, longest, from_end))
		return false;
	field->nunits++;
	return true;
}

/* Takes a sign or a parenthesis. */
static bool
take_sign(const SfAffixes *affixes, Stripping *field, bool from_end)
{
	bool may_have_sign = !from_end || affixes->trailing_minus;

	if (affixes->parentheses && take(field, from_end ? ")" : "(", from_end))
	{
		field->depth += from_end ? -1 : 1;
		field->nsigns += !from_end;
		field->negative = true;
		return true;
	}
	if (may_have_sign && take(field, "-", from_end))
		field->negative = true;
	else if (!may_have_sign || !take(field, "+", from_end))
		return false;
	field->nsigns++;
	return true;
}

/* Takes a space. Many locales put a no-break space, wide or narrow, before the currency. */
static bool
take_space(const SfAffixes *affixes, Stripping *field, bool from_end)
{
	return take(field, " ", from_end) || (affixes->utf8 && (take(field, "\xc2\xa0", from_end) ||
															take(field, "\xe2\x80\xaf", from_end)));
}

/* Affixes may come in any order, but there is at most one sign and one unit. */
bool
sf_strip_affixes(const SfAffixes *affixes, const char *text, uint32_t len, SfBareNumber *bare)
{
	Stripping field = {0};

	sf_strip_spaces(&text, &len);
	field.start = text;
	field.end = text + len;
	for (int from_end = 0; from_end <= 1; from_end++)
		while (take_space(affixes, &field, from_end) || take_sign(affixes, &field, from_end) ||
			   take_unit(affixes, &field, from_end))
			if (field.nsigns > 1 || field.nunits > 1 || field.depth < 0)
				return false;
	*bare = (SfBareNumber){field.start, (uint32_t) (field.end - field.start), field.negative,
						   field.percent && affixes->percent_divides};

	/* A tab would otherwise hide a second sign. */
	return field.depth == 0 && bare->len > 0 && !sf_is_space(field.start[0]);
}

/* Divides a number in the default spelling and with no sign by 100, and returns its new length. */
static uint32_t
divide_by_hundred(char *number, uint32_t len)
{
	uint32_t whole = sf_count_digits(number, number + len);
	uint32_t has_point = whole < len && number[whole] == '.';
	uint32_t zeros = whole < 2 ? 2 - whole : 0;
	char *point = number + zeros + whole - 2;

	/* NaN and the infinities stay as they are. */
	if (whole == 0 && !has_point)
		return len;
	memmove(point + 3, number + whole + has_point, len - whole - has_point);
	memmove(point + 1 + zeros, point, 2 - zeros);
	memset(point + 1, '0', zeros);
	*point = '.';
	return len + zeros + 1 - has_point;
}

/* See parse_affixes.h. */
uint32_t
sf_respell_affixed(const SfNumberStyle *style, const char *text, uint32_t len, char *out)
{
	SfBareNumber bare;

	if (!sf_strip_affixes(&style->affixes, text, len, &bare))
		return 0;
	out[0] = '-';
	out += bare.negative;
	len = sf_respell_number(&style->separators, style->integer, bare.text, bare.len, out);
	if (len == 0)
		return 0;
	return bare.negative + (bare.divided ? divide_by_hundred(out, len) : len);
}

/* A bit for each byte of a vector that is a digit. */
SF_INLINE uint32_t
digit_bits(simde__m128i bytes)
{
	return (uint32_t) simde_mm_movemask_epi8(simde_mm_cmplt_epi8(
		simde_mm_add_epi8(bytes, simde_mm_set1_epi8(128 - '0')), simde_mm_set1_epi8(-128 + 10)));
}

/* A bit for each byte of a vector that is c. */
SF_INLINE uint32_t
byte_bits(simde__m128i bytes, char c)
{
	return (uint32_t) simde_mm_movemask_epi8(simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8(c)));
}

/* Fills a cache entry from a field whose digits begin at start and end at end. */
static __attribute__((noinline)) void
learn_affixes(const SfAffixes *affixes, const char *text, uint32_t len, const char *start,
			  const char *end, SfKnownAffixes *known)
{
	SfBareNumber bare = {0};

	known->valid = sf_strip_affixes(affixes, text, len, &bare) && bare.text == start &&
				   bare.text + bare.len == end;
	known->negative = bare.negative;
	known->divided = bare.divided;
}

/* sf_strip_affixes for up to 7 bytes on either side of the digits. No field holds a NUL. */
SF_INLINE bool
strip_known_affixes(SfNumberStyle *style, const char *text, uint32_t len, SfBareNumber *bare)
{
	uint32_t before = (uint32_t) __builtin_ctz(digit_bits(sf_load_vector(text)) | 1U << 16);
	uint32_t after =
		(uint32_t) __builtin_clz(digit_bits(sf_load_vector(text + len - 16)) << 16 | 1);
	uint64_t prefix;
	uint64_t suffix;
	SfKnownAffixes *known;

	if (SF_UNLIKELY((before | after) >= 8 || before + after >= len))
		return false;
	prefix = sf_load_word(text) & ~(~UINT64_C(0) << 8 * before);
	suffix = sf_load_word(text + len - after) & ~(~UINT64_C(0) << 8 * after);
	known = &style->cache[(prefix + 3 * suffix) * UINT64_C(0x9E3779B97F4A7C15) >>
						  (64 - SF_AFFIX_CACHE_BITS)];
	if (SF_UNLIKELY(known->prefix != prefix || known->suffix != suffix || !known->valid))
	{
		*known = (SfKnownAffixes){.prefix = prefix, .suffix = suffix};
		learn_affixes(&style->affixes, text, len, text + before, text + len - after, known);
	}
	*bare = (SfBareNumber){text + before, len - before - after, known->negative, known->divided};
	return known->valid;
}

/* The separators of a style, where they are single bytes; NUL, which no field holds, if not. */
typedef struct Punctuation
{
	char point;
	char thousands;
} Punctuation;

/*
 * Checks a bare number of up to 16 bytes, which starts and ends with a digit. The point tells where
 * thousands separators must be, if there are any.
 *
 *		1,234,567.89
 *		.........111	the tail
 *		.1...1......	every fourth byte before it
 */
SF_INLINE bool
find_punctuation(Punctuation punctuation, SfBareNumber bare, uint32_t *tail, uint32_t *grouped)
{
	simde__m128i bytes = sf_load_vector(bare.text + bare.len - 16);
	uint32_t live = 0xFFFF0000U >> bare.len & 0xFFFF;
	uint32_t points = byte_bits(bytes, punctuation.point) & live;
	uint32_t thousands = byte_bits(bytes, punctuation.thousands) & live;

	*tail = 16 - (uint32_t) __builtin_ctz(points | 1U << 16);
	*grouped = thousands != 0;
	return (((digit_bits(bytes) & live) | (points & (0 - points)) | thousands) == live) &
		   ((thousands == 0) | ((thousands == (0x1111U >> *tail & live)) & (bare.text[0] != '0')));
}

/*
 * Respells such a number so that it ends near end, and returns its start. Each copy overwrites the
 * left part of the one before it with bytes from one place further left, which drops a separator.
 */
SF_INLINE char *
respell_short(SfBareNumber bare, uint32_t tail, uint32_t grouped, bool may_be_grouped, char **end)
{
	const char *from = bare.text + bare.len - tail;
	char *point = *end - tail;
	char *start = *end - bare.len + (size_t) ((bare.len - tail) / 4 * grouped);

	memcpy(*end - 16, from + tail - 16, 16);
	if (may_be_grouped)
	{
		memcpy(point - 3 - 16, from - 3 - grouped - 16, 16);
		memcpy(point - 6 - 16, from - 6 - (size_t) 2 * grouped - 16, 16);
		memcpy(point - 9 - 8, from - 9 - (size_t) 3 * grouped - 8, 8);
	}
	*point = '.';
	if (bare.divided)
	{
		start[-1] = '0';
		point[0] = point[-1];
		point[-1] = point[-2];
		point[-2] = '.';
		start -= start > point - 2;
		*end += tail == 0;
	}
	start[-1] = '-';
	return start - bare.negative;
}

/* See parse_affixes.h. Slots are filled in order, so a write past one's end does no harm. */
void
sf_respell_batch(SfNumberStyle *style, const SfFields *fields, SfSelection selection, char *slots,
				 const SfFields *out)
{
	const SfSeparator *thousands = &style->separators.thousands;
	const Punctuation punctuation = {(char) (style->integer ? 0 : style->separators.point),
									 (char) (thousands->len == 1 ? thousands->bytes : 0)};
	const SfFields from = *fields;
	const SfFields to = *out;

	for (int i = 0; i < selection.count; i++, slots += SF_RESPELLED_SIZE)
	{
		SfRow row = selection.rows[i];
		char *end = slots + SF_RESPELLED_SIZE - 8;
		SfBareNumber bare;
		uint32_t tail;
		uint32_t grouped;

		if (from.state[row] != 0)
			continue;
		if (SF_LIKELY(strip_known_affixes(style, from.text[row], from.len[row], &bare) &&
					  bare.len <= 16 && find_punctuation(punctuation, bare, &tail, &grouped)))
		{
			to.text[row] = respell_short(bare, tail, grouped, punctuation.thousands != 0, &end);
			to.len[row] = (uint32_t) (end - to.text[row]);
			continue;
		}
		to.text[row] = slots;
		to.len[row] = from.len[row] <= SF_RESPELLED_SIZE - SF_AFFIX_GROWTH
						  ? sf_respell_affixed(style, from.text[row], from.len[row], slots)
						  : 0;
	}
}
