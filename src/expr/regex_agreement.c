/*
 * regex_agreement.c
 *		Whether PCRE2 is sure to find the match and the captures that the server finds.
 *
 * Both engines agree on whether a string matches, and on where the match starts. From there the
 * server makes the whole match as long as it can, and then each part, from the left. PCRE2 takes
 * the first way that succeeds, trying more repetitions before fewer and branches in their order.
 *
 * Call PCRE2's way P. If no other way Q that succeeds is past P after any item of the pattern, then
 * P is the longest however the items are bracketed, and so it is the server's way too. That holds
 * by induction if each item has two properties:
 *
 * 1. From one place, it tries a longer match that succeeds before a shorter one.
 * 2. If Q can be behind P when it starts the item, Q cannot overtake P within it.
 *
 * An item of fixed length has both. So has a repeated atom: if Q overtook P, then P could have gone
 * on to where Q ends, and would have tried that first. For choices and repeated groups, the
 * functions below look for reasons, and refuse the pattern if they find none.
 *
 * With lazy repeats of atoms in place of greedy ones, the same holds of the shortest match. A
 * pattern may have both kinds only if no length of the whole or of a group is left to prefer: it
 * must end in $, and each group must have one kind. Both engines then settle one run of like items
 * after another.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "expr/regex_tree.h"

/*
 * No string holds this symbol. In the set of those that may come next, it means that the match may
 * stop, whatever comes. So that set is empty where only the end of the string may come.
 */
#define STOP 0

static bool agrees(const SfRegexNode *node, SfSymbolSet next, bool *may_lag);

static bool
overlap(SfSymbolSet a, SfSymbolSet b)
{
	for (size_t i = 0; i < lengthof(a.words); i++)
		if (a.words[i] & b.words[i])
			return true;
	return false;
}

static bool
is_empty(SfSymbolSet set)
{
	return !overlap(set, set);
}

/* Returns the symbols that may come at the start of a node, given those that may come after it. */
static SfSymbolSet
first_symbols(const SfRegexNode *node, SfSymbolSet next)
{
	SfSymbolSet first = {0};

	switch (node->kind)
	{
		case SF_REGEX_ATOM:
			return node->atom->symbols;
		case SF_REGEX_END:
			return first;
		case SF_REGEX_SEQUENCE:
			for (int i = list_length(node->children) - 1; i >= 0; i--)
				next = first_symbols(list_nth(node->children, i), next);
			return next;
		case SF_REGEX_CHOICE:
		case SF_REGEX_GROUP:
		case SF_REGEX_REPEAT:
			for (int i = 0; i < list_length(node->children); i++)
				first = sf_unite_symbols(first, first_symbols(list_nth(node->children, i), next));
			return node->kind == SF_REGEX_REPEAT && node->min == 0 ? sf_unite_symbols(first, next)
																   : first;
		default:
			return next;
	}
}

static bool
repeats_atom(const SfRegexNode *node)
{
	return node->kind == SF_REGEX_REPEAT &&
		   ((SfRegexNode *) linitial(node->children))->kind == SF_REGEX_ATOM;
}

static bool
has_atom_at(const SfRegexNode *sequence, int index)
{
	return index < list_length(sequence->children) &&
		   ((SfRegexNode *) list_nth(sequence->children, index))->kind == SF_REGEX_ATOM;
}

/* The same as first_symbols, for the place before one of a sequence's items, or after the last. */
static SfSymbolSet
symbols_at(const SfRegexNode *sequence, int index, SfSymbolSet next)
{
	int end = index;

	while (end < list_length(sequence->children) && !has_atom_at(sequence, end++))
		;
	while (end > index)
		next = first_symbols(list_nth(sequence->children, --end), next);
	return next;
}

/* Do two branches need different symbols at some place, so that only one of them can succeed? */
static bool
exclude_each_other(const SfRegexNode *a, const SfRegexNode *b, SfSymbolSet next)
{
	for (int i = 0;; i++)
	{
		SfSymbolSet of_a = symbols_at(a, i, next);
		SfSymbolSet of_b = symbols_at(b, i, next);

		if (!overlap(of_a, of_b) && !sf_has_symbol(&of_a, STOP) && !sf_has_symbol(&of_b, STOP))
			return true;
		if (!has_atom_at(a, i) || !has_atom_at(b, i))
			return false;
	}
}

/* Are two branches like those of ^\s+|\s+$, so that the first can match all that the second can? */
static bool
trim_both_ends(const List *a, const List *b)
{
	const SfRegexNode *first;
	const SfRegexNode *last;

	if (list_length(a) != 2 || ((SfRegexNode *) linitial(a))->kind != SF_REGEX_START ||
		list_length(b) != 2 || ((SfRegexNode *) lsecond(b))->kind != SF_REGEX_END)
		return false;
	first = lsecond(a);
	last = linitial(b);
	return repeats_atom(first) && repeats_atom(last) && first->min <= last->min &&
		   first->max == SF_UNBOUNDED &&
		   ((SfRegexNode *) linitial(first->children))->atom ==
			   ((SfRegexNode *) linitial(last->children))->atom;
}

/*
 * Property 1 for a choice. Of two branches that can both succeed, the earlier must not be shorter.
 * If they are equally long, the server takes the earlier too.
 */
static bool
choice_agrees(const SfRegexNode *choice, SfSymbolSet next, bool *may_lag)
{
	for (int i = 0; i < list_length(choice->children); i++)
	{
		const SfRegexNode *branch = list_nth(choice->children, i);
		bool lags_within = false;

		CHECK_FOR_INTERRUPTS();
		if (!agrees(branch, next, &lags_within))
			return false;
		*may_lag |= lags_within;
		for (int j = 0; j < i && !is_empty(next); j++)
		{
			const SfRegexNode *earlier = list_nth(choice->children, j);

			if (exclude_each_other(earlier, branch, next))
				continue;
			if (sf_summarize_regex(earlier).min_len < sf_summarize_regex(branch).max_len &&
				!trim_both_ends(earlier->children, branch->children))
				return false;
			*may_lag = true;
		}
	}
	return true;
}

/*
 * Property 1 for a repeated group. If there is only one way through each round, more rounds are
 * longer. The engines differ on rounds that match nothing, and on what is kept of a capture that
 * the last round has no part in.
 */
static bool
repeat_agrees(const SfRegexNode *repeat, SfSymbolSet next, bool *may_lag)
{
	const SfRegexNode *group = linitial(repeat->children);
	SfRegexSummary round = sf_summarize_regex(group);
	SfSymbolSet first = first_symbols(group, next);
	bool lags_within = false;

	if (round.min_len == 0 ||
		!agrees(group, repeat->max > 1 ? sf_unite_symbols(first, next) : next, &lags_within))
		return false;
	*may_lag |= lags_within || (repeat->min < repeat->max && overlap(first, next));
	return repeat->max == 1 || (!lags_within && round.ncaptures == group->captures);
}

/*
 * Property 2 for a choice or a repeated group. If Q overtakes P, the symbol at which P starts the
 * item is one of Q's later symbols.
 */
static bool
can_be_overtaken(const SfRegexNode *item, const SfRegexSummary *summary, SfSymbolSet next)
{
	SfSymbolSet first = first_symbols(item, next);

	if (summary->min_len == summary->max_len || is_empty(next))
		return false;
	return sf_has_symbol(&first, STOP) || overlap(first, summary->later_symbols);
}

/*
 * Do all the items of a node have both properties? *may_lag tells whether Q can be behind P at the
 * start, and is set if it can fall behind. A way that stops early does not count, as it stays put.
 */
static bool
agrees(const SfRegexNode *node, SfSymbolSet next, bool *may_lag)
{
	const SfRegexNode *child = node->children != NIL ? linitial(node->children) : NULL;
	SfRegexSummary summary = sf_summarize_regex(node);

	if (child == NULL || node->kind == SF_REGEX_LOOKAROUND)
		return true;
	if (node->kind == SF_REGEX_SEQUENCE)
	{
		for (int i = 0; i < list_length(node->children); i++)
			if (!agrees(list_nth(node->children, i), symbols_at(node, i + 1, next), may_lag))
				return false;
		return true;
	}
	if (node->kind == SF_REGEX_GROUP)
		return summary.preferences != (SF_GREEDY | SF_LAZY) && agrees(child, next, may_lag);
	if (repeats_atom(node))
	{
		*may_lag |= node->min < node->max && overlap(child->atom->symbols, next);
		return true;
	}
	if ((summary.preferences & SF_LAZY) || (*may_lag && can_be_overtaken(node, &summary, next)))
		return false;
	return (node->kind == SF_REGEX_CHOICE ? choice_agrees : repeat_agrees)(node, next, may_lag);
}

/* The answer holds for strings of the symbols that the tree's atoms have been tried on. */
bool
sf_regex_engines_agree(const SfRegexTree *tree)
{
	const SfRegexNode *root = tree->root;
	SfSymbolSet next = {0};
	bool may_lag = false;

	if (sf_summarize_regex(root).preferences == (SF_GREEDY | SF_LAZY) &&
		!sf_regex_ends_at_end(root))
		return false;
	sf_add_symbol(&next, STOP);
	return agrees(root, next, &may_lag);
}
