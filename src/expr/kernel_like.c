/*
 * kernel_like.c
 *		LIKE and ILIKE.
 *
 * A pattern is cut at its % signs into segments. The first must match at the string's start and the
 * last at its end. Each of the others is matched as early as it can be, which never rules a match
 * out.
 */
#include "postgres.h"

#include "utils/fmgroids.h"

#include "expr/text.h"

/* A longer pattern is left to the server. */
#define MAX_PATTERN_SIZE ((Size) 4 * 1024 * 1024)

/* The bits of the variant. */
#define NEGATED 1
#define FOLDED 2

/* What _ becomes in a segment. No string holds this byte. */
#define ANY_CHARACTER '\0'

typedef struct Segment
{
	SfString string;
	bool has_wildcard;
	uint32 ncharacters;
} Segment;

typedef struct Pattern
{
	bool is_usable;
	bool utf8;
	SfCaseRule case_rule;
	Segment *segments;
	int nsegments;
	bool has_wildcard;
} Pattern;

/* Cuts a pattern into segments, whose bytes go to out. Fails if it ends in the escape character. */
static bool
cut_pattern(Pattern *pattern, SfString source, char *out)
{
	Segment *segment = pattern->segments;

	segment->string.text = out;
	for (uint32 i = 0; i < source.len; i++)
	{
		char byte = source.text[i];

		if (byte == '%')
		{
			(++segment)->string.text = out;
			continue;
		}
		if (byte == '\\' && ++i == source.len)
			return false;
		if (byte == '_')
			pattern->has_wildcard = segment->has_wildcard = true;
		*out++ = (char) (byte == '_' ? ANY_CHARACTER : source.text[i]);
		segment->string.len++;
		segment->ncharacters += !sf_continues_character(source.text[i], pattern->utf8);
	}
	pattern->nsegments = (int) (segment - pattern->segments) + 1;
	return true;
}

/* Makes the call's state from its pattern. */
static void
prepare_pattern(SfCall *call)
{
	Pattern *pattern = sf_new_call_state(call, sizeof(Pattern));
	SfString source = sf_string_at(call->args[1], 0);
	Size nsegments = 1;
	char *bytes;

	if (source.len > MAX_PATTERN_SIZE)
		return;
	bytes = MemoryContextAllocZero(call->state_memory, source.len + SF_PADDING);
	for (uint32 i = 0; i < source.len; i++)
		nsegments += source.text[i] == '%';
	pattern->segments = MemoryContextAllocZero(call->state_memory, nsegments * sizeof(Segment));
	pattern->utf8 = sf_is_utf8();
	if (call->variant & FOLDED)
	{
		pattern->case_rule = sf_case_rule(call->collation);
		if (pattern->case_rule == SF_CASE_UNKNOWN ||
			(!sf_change_case(source, 'A', bytes) && pattern->case_rule != SF_CASE_ASCII_ONLY))
			return;
		source.text = bytes;
	}
	pattern->is_usable = cut_pattern(pattern, source, bytes);
}

/* Matches a segment at text. Returns where the match ends, or NULL. */
SF_INLINE const char *
match_at(const Segment *segment, const char *text, const char *end, bool utf8)
{
	SfString wanted = segment->string;

	if (likely(!segment->has_wildcard))
		return wanted.len <= end - text && sf_same_bytes(text, wanted.text, wanted.len)
				   ? text + wanted.len
				   : NULL;
	for (uint32 i = 0; i < wanted.len; i++)
	{
		if (text == end || (wanted.text[i] != *text && wanted.text[i] != ANY_CHARACTER))
			return NULL;
		for (text++;
			 wanted.text[i] == ANY_CHARACTER && text < end && sf_continues_character(*text, utf8);)
			text++;
	}
	return text;
}

/* Finds a segment's first match from text on. Returns where it ends, or NULL. */
SF_INLINE const char *
search(const Segment *segment, const char *text, const char *end, bool utf8)
{
	const char *found = NULL;

	if (likely(!segment->has_wildcard))
	{
		found = sf_find_part((SfString){text, (uint32) (end - text)}, segment->string);
		return found != NULL ? found + segment->string.len : NULL;
	}
	for (; text < end && found == NULL; text++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!sf_continues_character(*text, utf8))
			found = match_at(segment, text, end, utf8);
	}
	return found;
}

/* Matches a segment that ends at end, and starts at text or later. Returns its start, or NULL. */
SF_INLINE const char *
match_at_end(const Segment *segment, const char *text, const char *end, bool utf8)
{
	const char *start = end;

	if (segment->string.len > end - text)
		return NULL;
	if (likely(!segment->has_wildcard))
		start -= segment->string.len;
	else
		for (uint32 count = 0; count < segment->ncharacters && start > text;)
			count += !sf_continues_character(*--start, utf8);
	return match_at(segment, start, end, utf8) == end ? start : NULL;
}

SF_INLINE bool
matches(const Pattern *pattern, SfString string)
{
	const Segment *first = pattern->segments;
	const Segment *last = first + pattern->nsegments - 1;
	const char *end = string.text + string.len;
	const char *text = string.text;

	if (first->string.len > 0 && (text = match_at(first, text, end, pattern->utf8)) == NULL)
		return false;
	if (first == last)
		return text == end;
	if (last->string.len > 0 && (end = match_at_end(last, text, end, pattern->utf8)) == NULL)
		return false;
	for (const Segment *segment = first + 1; segment < last && text != NULL; segment++)
		text = search(segment, text, end, pattern->utf8);
	return text != NULL;
}

/*
 * Can a pattern of ASCII be matched with a string whose other characters have not been lowered?
 * They stay outside of ASCII when they are, except for the Kelvin sign and the capital I with a
 * dot.
 */
static bool
ignores_other_letters(const Pattern *pattern, SfString string)
{
	static const char kelvin[SF_PADDING] = "\xE2\x84\xAA";
	static const char dotted_i[SF_PADDING] = "\xC4\xB0";

	if (pattern->case_rule == SF_CASE_ASCII_ONLY)
		return true;
	return pattern->utf8 && !pattern->has_wildcard &&
		   sf_find_part(string, (SfString){kelvin, 3}) == NULL &&
		   sf_find_part(string, (SfString){dotted_i, 2}) == NULL;
}

/* The loop for ILIKE, which matches each string in lower case. */
static void
match_folded(SfCall *call, const Pattern *pattern, SfSelection selection)
{
	Size longest = 0;
	char *lower;

	SF_EACH_ROW(selection, longest = Max(longest, call->args[0]->len[row]));
	lower = palloc_extended(longest + SF_PADDING, MCXT_ALLOC_HUGE);
	SF_EACH_ROW(selection, {
		SfString string = sf_string_at(call->args[0], row);

		if (sf_change_case(string, 'A', lower) || ignores_other_letters(pattern, string))
			call->result->values[row] =
				matches(pattern, (SfString){lower, string.len}) != (call->variant & NEGATED);
		else
			sf_decline(call, row);
	});
}

static void
like(SfCall *call, SfSelection selection)
{
	SfVector strings = *call->args[0];
	int64 *result = call->result->values;
	bool negated = call->variant & NEGATED;
	Pattern pattern;

	if (call->state == NULL)
		prepare_pattern(call);
	pattern = *(Pattern *) call->state;
	if (!pattern.is_usable)
		sf_decline_all(call, selection);
	else if (call->variant & FOLDED)
		match_folded(call, &pattern, selection);
	else
		SF_EACH_ROW(selection,
					result[row] = matches(&pattern, sf_string_at(&strings, row)) != negated);
}

#define TRAITS (SF_CONSTANT_SECOND | SF_COLLATED | SF_CHARACTERS | SF_TAKES_PATTERN)

const SfFunctionKernel sf_like_kernels[] = {{F_TEXTLIKE, like, 0, TRAITS},
											{F_TEXTNLIKE, like, NEGATED, TRAITS},
											{F_TEXTICLIKE, like, FOLDED, TRAITS},
											{F_TEXTICNLIKE, like, FOLDED | NEGATED, TRAITS},
											{F_BPCHARLIKE, like, 0, TRAITS},
											{F_BPCHARNLIKE, like, NEGATED, TRAITS},
											{F_BPCHARICLIKE, like, FOLDED, TRAITS},
											{F_BPCHARICNLIKE, like, FOLDED | NEGATED, TRAITS},
											{0}};
