/*
 * regex_start.c
 *		Skips the places in a string of symbols at which no match can start.
 *
 * PCRE2 would do this itself, but its JIT then misses some matches. In 10.47 it finds no
 * cc(?:/??c)(?:(?:/a|[bc]{0,2}?[^a]+?)/|)b in accccb.
 */
#include "postgres.h"

#include "expr/regex_start.h"

static void
allow_symbols(SfRegexStart *start, const SfSymbolSet *symbols, uint8 places)
{
	for (int symbol = 1; symbol < SF_SYMBOLS && places != 0; symbol++)
		if (sf_has_symbol(symbols, symbol))
			start->places[symbol] |= places;
}

/* Notes the symbols of a node that can start at some places, and returns those where it can end. */
static uint8
note_places(SfRegexStart *start, const SfRegexNode *node, uint8 places)
{
	uint8 ends = node->kind == SF_REGEX_CHOICE ? 0 : places;

	if (node->kind == SF_REGEX_ATOM)
	{
		allow_symbols(start, &node->atom->symbols, places);
		return (uint8) (places << 1);
	}
	for (int i = 0; i < list_length(node->children) && node->kind != SF_REGEX_LOOKAROUND; i++)
		if (node->kind == SF_REGEX_CHOICE)
			ends |= note_places(start, list_nth(node->children, i), places);
		else
			ends = note_places(start, list_nth(node->children, i), ends);
	if (node->kind == SF_REGEX_REPEAT && node->max > 1)
	{
		SfRegexSummary summary = sf_summarize_regex(node);
		uint8 onwards = (uint8) (places | -places);

		allow_symbols(start, &summary.symbols, (uint8) (onwards << 1));
		return (uint8) (onwards << Min(summary.min_len, SF_MAX_PREFIX_LEN));
	}
	return node->kind == SF_REGEX_REPEAT && node->min == 0 ? ends | places : ends;
}

/* Returns the only symbol that a match can have at a place, or 0. */
static int
only_symbol_at(const SfRegexStart *start, uint32 place)
{
	int only = 0;

	for (int symbol = 1; symbol < SF_SYMBOLS; symbol++)
		if (start->places[symbol] >> place & 1)
		{
			if (only != 0)
				return 0;
			only = symbol;
		}
	return only;
}

void
sf_describe_regex_start(SfRegexStart *start, const SfRegexNode *root, int nsymbols)
{
	SfRegexSummary summary = sf_summarize_regex(root);
	int symbol;

	*start = (SfRegexStart){.prefix_len = (int) Min(summary.min_len, SF_MAX_PREFIX_LEN),
							.suffix_symbols = summary.symbols};
	note_places(start, root, 1);
	while ((int) start->literal_len < start->prefix_len &&
		   (symbol = only_symbol_at(start, start->literal_len)) != 0)
		start->literal[start->literal_len++] = (char) symbol;
	if (sf_regex_ends_at_end(root) &&
		(summary.max_len < SF_UNBOUNDED || sf_count_symbols(&summary.symbols) < nsymbols - 1))
		start->max_suffix_len = summary.max_len;
}

const char *
sf_find_regex_start(const SfRegexStart *start, const char *from, const char *end)
{
	uint32 whole;
	uint32 matched = 0;

	if (start->max_suffix_len > 0)
	{
		const char *least = end - Min(end - from, start->max_suffix_len);

		for (from = end; from > least && sf_has_symbol(&start->suffix_symbols, (uint8) from[-1]);)
			from--;
		return from;
	}
	if (start->prefix_len == 0)
		return from;
	if (start->literal_len > 0)
		return sf_find_part((SfString){from, (uint32) (end - from)},
							(SfString){start->literal, start->literal_len});

	/* Bit n of matched tells whether the latest n + 1 symbols could begin a match. */
	for (whole = 1U << (start->prefix_len - 1); from < end && !(matched & whole); from++)
		matched = (2 * matched + 1) & start->places[(uint8) *from];
	return matched & whole ? from - start->prefix_len : NULL;
}
