/*
 * regex_start.h
 *		Skips the places in a string of symbols at which no match can start.
 */
#ifndef SF_EXPR_REGEX_START_H
#define SF_EXPR_REGEX_START_H

#include "expr/regex_tree.h"
#include "expr/text.h"

/* So many of a match's first symbols are looked at. */
#define SF_MAX_PREFIX_LEN 8

typedef struct SfRegexStart
{
	int prefix_len;           /* no match is shorter */
	uint8 places[SF_SYMBOLS]; /* bit n is set if a match can have the symbol at place n */

	/* What every match starts with. */
	char literal[SF_MAX_PREFIX_LEN + SF_PADDING];
	uint32 literal_len;

	/* A match that can only be at the end, as of \d+$, is so long at most and of these symbols. */
	uint32 max_suffix_len; /* else 0 */
	SfSymbolSet suffix_symbols;
} SfRegexStart;

extern void sf_describe_regex_start(SfRegexStart *start, const SfRegexNode *root, int nsymbols);

/* Returns the first place, not before from, at which a match could start. NULL if there is none. */
extern const char *sf_find_regex_start(const SfRegexStart *start, const char *from,
									   const char *end);

#endif
