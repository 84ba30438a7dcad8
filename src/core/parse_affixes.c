/*
 * parse_affixes.c
 *		Numbers with a currency, a percent sign, parentheses or a trailing minus.
 */
#include "core/parse_affixes.h"

/* So many of a batch's fields are searched for its usual affixes. */
#define AFFIX_SAMPLE 32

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
	if (may_have_sign && (take(field, "-", from_end) || (affixes->unicode_minus && affixes->utf8 &&
														 take(field, SF_UNICODE_MINUS, from_end))))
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
sf_respell_bare_number(const SfNumberStyle *style, SfBareNumber bare, char *out)
{
	uint32_t len;

	out[0] = '-';
	out += bare.negative;
	len = sf_respell_number(&style->separators, style->integer, bare.text, bare.len, out);
	if (len == 0)
		return 0;
	return bare.negative + (bare.divided ? divide_by_hundred(out, len) : len);
}

/* Fills a cache entry from a field whose digits begin at start and end at end. */
void
sf_learn_affixes(const SfAffixes *affixes, const char *text, uint32_t len, const char *start,
				 const char *end, SfKnownAffixes *known)
{
	SfBareNumber bare = {0};

	known->valid = sf_strip_affixes(affixes, text, len, &bare) && bare.text == start &&
				   bare.text + bare.len == end;
	known->negative = bare.negative;
	known->divided = bare.divided;
}

/* Returns what stands around the bare number in a field. */
static SfAffixWords
affix_words(const char *text, uint32_t len, SfBareNumber bare)
{
	uint32_t before = (uint32_t) (bare.text - text);
	uint32_t after = len - before - bare.len;
	uint64_t prefix_mask = ~sf_load_word(sf_tail_masks + 16 - before);
	uint64_t suffix_mask = sf_load_word(sf_tail_masks + 8 + after);

	return (SfAffixWords){sf_load_word(text) & prefix_mask,
						  prefix_mask,
						  sf_load_word(text + len - 8) & suffix_mask,
						  suffix_mask,
						  before,
						  after};
}

/* See parse_affixes.h. Affixes that have a bit outside their mask match no field. */
void
sf_choose_affixes(SfNumberStyle *style, const SfFields *fields, SfSelection selection,
				  SfParseJob *job)
{
	bool found[2] = {false, false};

	job->affixed = true;
	job->positive = job->negative = (SfAffixWords){.prefix = 1};
	job->point = sf_style_point(style);
	job->thousands = sf_style_thousands(style);
	for (int i = 0; i < selection.count && i < AFFIX_SAMPLE && !(found[0] && found[1]); i++)
	{
		SfRow row = selection.rows[i];
		SfBareNumber bare;

		if (fields->state[row] != 0 ||
			!sf_strip_known_affixes(style, fields->text[row], fields->len[row], &bare) ||
			found[bare.negative] || (found[!bare.negative] && 2U * bare.divided != job->more_scale))
			continue;
		found[bare.negative] = true;
		job->more_scale = 2U * bare.divided;
		*(bare.negative ? &job->negative : &job->positive) =
			affix_words(fields->text[row], fields->len[row], bare);
	}
}
