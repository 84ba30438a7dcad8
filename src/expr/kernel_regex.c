/*
 * kernel_regex.c
 *		The functions that take a regular expression, which is always their second argument.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "common/settings.h"
#include "expr/leaves.h"
#include "expr/regex.h"
#include "expr/regex_tree.h"
#include "expr/string_buffer.h"

/* The bits of the variant. */
#define NEGATED 0x01
#define FOLDED 0x02
#define LOCATES 0x04  /* it needs the place of the match */
#define REPLACES 0x08 /* a replacement comes before the flags, which may have g */
#define FLAGGED 0x10  /* it has an argument of flags */

typedef struct Pattern
{
	SfRegex *regex; /* NULL if every row is the server's */
	bool is_global;
} Pattern;

static int
place_of_flags(int variant)
{
	return variant & REPLACES ? 3 : 2;
}

static Pattern
make_pattern(int variant, SfString source, SfString letters, Oid collation)
{
	Pattern pattern = {0};
	int flags = variant & FOLDED ? REG_ICASE : 0;

	for (uint32 i = 0; i < letters.len; i++)
		if (letters.text[i] == 'g' && (variant & REPLACES))
			pattern.is_global = true;
		else if (!sf_apply_regex_flag((uint8) letters.text[i], &flags))
			return pattern;
	pattern.regex = sf_regex_create(source, flags, collation, variant & LOCATES);
	return pattern;
}

/* See SfKernelTable. A pattern that is not known yet is hoped to suit. */
static bool
suits(const SfFunctionKernel *kernel, List *args, Oid collation)
{
	Expr *flags =
		kernel->variant & FLAGGED ? list_nth(args, place_of_flags(kernel->variant)) : NULL;
	SfString source;
	SfString letters = {0};
	MemoryContext outer;
	bool is_taken;

	if (!sf_enable_regex || sf_leaves_of((Node *) flags).reads_row)
		return false;
	if (!sf_literal_string(lsecond(args), &source) ||
		(flags != NULL && !sf_literal_string(flags, &letters)))
		return true;
	outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw pattern", ALLOCSET_DEFAULT_SIZES));
	is_taken = make_pattern(kernel->variant, source, letters, collation).regex != NULL;
	MemoryContextDelete(MemoryContextSwitchTo(outer));
	return is_taken;
}

/* Returns a call's pattern. One of no use declines all rows and empties the selection. */
static const Pattern *
pattern_of(SfCall *call, SfSelection *selection)
{
	Pattern *pattern = call->state;

	if (pattern == NULL)
	{
		SfString letters = {0};
		MemoryContext outer;

		if (call->variant & FLAGGED)
			letters = sf_string_at(call->args[place_of_flags(call->variant)], 0);
		pattern = sf_new_call_state(call, sizeof(Pattern));
		outer = MemoryContextSwitchTo(call->state_memory);
		*pattern =
			make_pattern(call->variant, sf_string_at(call->args[1], 0), letters, call->collation);
		MemoryContextSwitchTo(outer);
	}
	if (pattern->regex == NULL)
	{
		sf_decline_all(call, *selection);
		selection->count = 0;
	}
	return pattern;
}

static void
test_match(SfCall *call, SfSelection selection)
{
	SfRegex *regex = pattern_of(call, &selection)->regex;
	bool negated = call->variant & NEGATED;

	SF_EACH_ROW(selection, {
		SfSearchResult result = sf_regex_search(regex, sf_string_at(call->args[0], row));

		call->result->values[row] = (result == SF_FOUND) != negated;
		if (result == SF_GAVE_UP)
			sf_decline(call, row);
	});
}

/* Finds a row's first match. Without one, the row's result becomes NULL, or is declined. */
static bool
find_match(SfCall *call, SfRegex *regex, size_t row)
{
	SfSearchResult result = sf_regex_search(regex, sf_string_at(call->args[0], row));

	if (result != SF_FOUND)
		sf_vector_set_state(call->result, row, result == SF_GAVE_UP ? SF_PENDING : SF_NULL);
	return result == SF_FOUND;
}

/* Returns an element of regexp_match's array: a capture, or the match if the pattern has none. */
static SfString
element_of_match(const SfRegex *regex, int64 subscript)
{
	int ncaptures = sf_regex_ncaptures(regex);

	if (subscript < 1 || subscript > Max(ncaptures, 1))
		return (SfString){0};
	return sf_regex_capture(regex, Min((int) subscript, ncaptures));
}

/* substring, which gives the first element, and regexp_match with a subscript as last argument. */
static void
take_element(SfCall *call, SfSelection selection)
{
	SfRegex *regex = pattern_of(call, &selection)->regex;
	const int64 *subscripts = call->nargs > 2 ? call->args[call->nargs - 1]->values : NULL;

	SF_EACH_ROW(selection, {
		SfString element;

		if (!find_match(call, regex, row))
			continue;
		element = element_of_match(regex, subscripts != NULL ? subscripts[row] : 1);
		sf_set_string(call, row, element);
		if (element.text == NULL)
			sf_vector_set_state(call->result, row, SF_NULL);
	});
}

/* Makes regexp_match's array from the latest match. */
static Datum
array_of_match(const SfRegex *regex)
{
	int count = Max(sf_regex_ncaptures(regex), 1);
	int first = 1;
	Datum *values = palloc(count * sizeof(Datum));
	bool *nulls = palloc(count * sizeof(bool));

	for (int i = 0; i < count; i++)
	{
		SfString element = element_of_match(regex, i + 1);

		nulls[i] = element.text == NULL;
		if (!nulls[i])
			values[i] = PointerGetDatum(cstring_to_text_with_len(element.text, (int) element.len));
	}
	return PointerGetDatum(
		construct_md_array(values, nulls, 1, &count, &first, TEXTOID, -1, false, TYPALIGN_INT));
}

static void
make_arrays(SfCall *call, SfSelection selection)
{
	SfRegex *regex = pattern_of(call, &selection)->regex;

	SF_EACH_ROW(selection, {
		if (sf_room_in_batch(CurrentMemoryContext) == 0)
			sf_decline(call, row);
		else if (find_match(call, regex, row))
			call->result->datums[row] = array_of_match(regex);
	});
}

/* Returns the capture that the character after a backslash names in a replacement, or -1. */
static int
capture_named(char name)
{
	return name == '&' ? 0 : name >= '1' && name <= '9' ? name - '0' : -1;
}

/* Appends a replacement. Two backslashes stand for one; one that names nothing, for itself. */
static void
append_replacement(SfStringBuffer *buffer, const SfRegex *regex, SfString replacement)
{
	const char *end = replacement.text + replacement.len;
	const char *plain = replacement.text;

	for (const char *next = plain; next + 1 < end; next++)
	{
		int number = capture_named(next[1]);

		if (*next != '\\' || (number < 0 && next[1] != '\\'))
			continue;
		sf_append_between(buffer, plain, next++);
		plain = number < 0 ? next : next + 1;
		if (number >= 0)
			sf_append_string(buffer, sf_regex_capture(regex, number));
	}
	sf_append_between(buffer, plain, end);
}

static void
replace_in_row(SfCall *call, const Pattern *pattern, SfStringBuffer *buffer, size_t row)
{
	SfString string = sf_string_at(call->args[0], row);
	SfSearchResult result = sf_regex_search(pattern->regex, string);
	const char *rest = string.text;

	if (result == SF_NOT_FOUND)
	{
		sf_set_string(call, row, string);
		return;
	}
	while (result == SF_FOUND && !buffer->is_full)
	{
		SfString match = sf_regex_capture(pattern->regex, 0);

		sf_append_between(buffer, rest, match.text);
		append_replacement(buffer, pattern->regex, sf_string_at(call->args[2], row));
		rest = match.text + match.len;
		result = pattern->is_global ? sf_regex_search_on(pattern->regex) : SF_NOT_FOUND;
	}
	sf_append_between(buffer, rest, string.text + string.len);
	sf_finish_string(buffer, call, row);
	if (result == SF_GAVE_UP)
		sf_decline(call, row);
}

static void
replace_matches(SfCall *call, SfSelection selection)
{
	const Pattern *pattern = pattern_of(call, &selection);
	SfStringBuffer buffer = {0};

	SF_EACH_ROW(selection, replace_in_row(call, pattern, &buffer, row));
}

#define TRAITS (SF_CONSTANT_SECOND | SF_COLLATED | SF_CHARACTERS)
#define TESTS (TRAITS | SF_TAKES_REGEX)

static const SfFunctionKernel kernels[] = {
	{F_TEXTREGEXEQ, test_match, 0, TESTS},
	{F_TEXTREGEXNE, test_match, NEGATED, TESTS},
	{F_TEXTICREGEXEQ, test_match, FOLDED, TESTS},
	{F_TEXTICREGEXNE, test_match, FOLDED | NEGATED, TESTS},
	{F_BPCHARREGEXEQ, test_match, 0, TESTS},
	{F_BPCHARREGEXNE, test_match, NEGATED, TESTS},
	{F_BPCHARICREGEXEQ, test_match, FOLDED, TESTS},
	{F_BPCHARICREGEXNE, test_match, FOLDED | NEGATED, TESTS},
	{F_REGEXP_LIKE_TEXT_TEXT, test_match, 0, TESTS},
	{F_REGEXP_LIKE_TEXT_TEXT_TEXT, test_match, FLAGGED, TESTS},
	{F_SUBSTRING_TEXT_TEXT, take_element, LOCATES, TESTS},
	{F_REGEXP_MATCH_TEXT_TEXT, make_arrays, LOCATES, TESTS},
	{F_REGEXP_MATCH_TEXT_TEXT_TEXT, make_arrays, LOCATES | FLAGGED, TESTS},
	{F_REGEXP_MATCH_TEXT_TEXT, take_element, LOCATES, TESTS | SF_SUBSCRIPTED},
	{F_REGEXP_MATCH_TEXT_TEXT_TEXT, take_element, LOCATES | FLAGGED, TESTS | SF_SUBSCRIPTED},
	{F_REGEXP_REPLACE_TEXT_TEXT_TEXT, replace_matches, LOCATES | REPLACES, TRAITS},
	{F_REGEXP_REPLACE_TEXT_TEXT_TEXT_TEXT, replace_matches, LOCATES | REPLACES | FLAGGED, TRAITS},
	{0}};

const SfKernelTable sf_regex_kernels = {kernels, suits};
