/*
 * regex_summary.h
 *		What all the matches of a part of a regular expression have in common.
 */
#ifndef SF_EXPR_REGEX_SUMMARY_H
#define SF_EXPR_REGEX_SUMMARY_H

#include "expr/regex_tree.h"

/* The bits of SfRegexSummary.preferences. */
#define SF_GREEDY 1
#define SF_LAZY 2

typedef struct SfRegexSummary
{
	int64 min_len;
	int64 max_len;
	SfSymbolSet symbols;
	SfSymbolSet later_symbols; /* those that can come after the first */
	int preferences;
	int ncaptures;
} SfRegexSummary;

extern SfRegexSummary sf_summarize_regex(const SfRegexNode *node);

#endif
