/*
 * regex_summary.c
 *		What all the matches of a part of a regular expression have in common.
 */
#include "postgres.h"

#include "expr/regex_summary.h"

SfRegexSummary
sf_summarize_regex(const SfRegexNode *node)
{
	bool is_choice = node->kind == SF_REGEX_CHOICE;
	SfRegexSummary all = {.min_len = is_choice ? SF_UNBOUNDED : 0, .ncaptures = node->captures};

	if (node->kind == SF_REGEX_ATOM)
		return (SfRegexSummary){.min_len = 1, .max_len = 1, .symbols = node->atom->symbols};
	for (int i = 0; i < list_length(node->children) && node->kind != SF_REGEX_LOOKAROUND; i++)
	{
		SfRegexSummary part = sf_summarize_regex(list_nth(node->children, i));
		bool is_later = node->max > 1 || (!is_choice && all.max_len > 0);

		all.symbols = sf_unite_symbols(all.symbols, part.symbols);
		all.later_symbols =
			sf_unite_symbols(all.later_symbols, is_later ? part.symbols : part.later_symbols);
		all.min_len = is_choice ? Min(all.min_len, part.min_len) : all.min_len + part.min_len;
		all.max_len = is_choice ? Max(all.max_len, part.max_len) : all.max_len + part.max_len;
		all.preferences |= part.preferences;
		all.ncaptures += part.ncaptures;
	}
	if (node->kind == SF_REGEX_REPEAT)
	{
		all.min_len *= node->min;
		all.max_len *= node->max;
	}
	all.min_len = Min(all.min_len, SF_UNBOUNDED - 1);
	all.max_len = Min(all.max_len, SF_UNBOUNDED);
	all.preferences |=
		(is_choice || node->is_greedy ? SF_GREEDY : 0) | (node->is_lazy ? SF_LAZY : 0);
	return all;
}
