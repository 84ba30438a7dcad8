/*
 * regex_tree.h
 *		The structure of a regular expression.
 *
 * An atom is what matches one character: a literal, a dot, an escape or a bracket expression. The
 * tree knows only where each is written. Which characters it matches is the server's to say, and
 * regex.c notes the answer as a set of symbols, which are bytes that stand for characters.
 */
#ifndef SF_EXPR_REGEX_TREE_H
#define SF_EXPR_REGEX_TREE_H

#include "nodes/pg_list.h"
#include "port/pg_bitutils.h"
#include "regex/regex.h"

#define SF_SYMBOLS 256
#define SF_UNBOUNDED PG_INT32_MAX

typedef struct SfSymbolSet
{
	uint64 words[SF_SYMBOLS / 64];
} SfSymbolSet;

typedef struct SfRegexAtom
{
	const pg_wchar *source;
	int len;
	pg_wchar literal; /* the only character that it matches, if that is plain to see; else 0 */
	SfSymbolSet symbols;
	regex_t *compiled; /* by the server; NULL if it has not been needed */
} SfRegexAtom;

typedef enum SfRegexKind
{
	SF_REGEX_ATOM,
	SF_REGEX_SEQUENCE,
	SF_REGEX_CHOICE, /* of two or more sequences */
	SF_REGEX_GROUP,
	SF_REGEX_REPEAT,

	/* These match no character. */
	SF_REGEX_START,
	SF_REGEX_END,
	SF_REGEX_CONSTRAINT, /* on the characters beside a place, such as \y */
	SF_REGEX_LOOKAROUND
} SfRegexKind;

typedef struct SfRegexNode
{
	SfRegexKind kind;
	List *children;
	SfRegexAtom *atom; /* of a constraint, that which it looks for */

	/* In PCRE2's syntax: how a group or a lookaround opens, or a constraint with @ for its atom. */
	const char *spelling;
	bool captures;

	/* Of a repeat. One with a single count, as in {3}, is neither greedy nor lazy. */
	int min;
	int max;
	bool is_greedy;
	bool is_lazy;
} SfRegexNode;

typedef struct SfRegexTree
{
	SfRegexNode *root;
	List *atoms; /* no two of which are written alike */
	int ncaptures;
	int flags; /* REG_ICASE and the like, with those that the pattern sets itself */
} SfRegexTree;

/* The bits of SfRegexSummary.preferences. */
#define SF_GREEDY 1
#define SF_LAZY 2

/* What all the matches of a node have in common. */
typedef struct SfRegexSummary
{
	int64 min_len;
	int64 max_len;
	SfSymbolSet symbols;
	SfSymbolSet later_symbols; /* those that can come after the first */
	int preferences;
	int ncaptures;
} SfRegexSummary;

extern bool sf_apply_regex_flag(pg_wchar letter, int *flags);
extern SfRegexTree *sf_parse_regex(const pg_wchar *pattern, int flags);
extern void sf_trim_regex(SfRegexNode *root);
extern SfRegexSummary sf_summarize_regex(const SfRegexNode *node);

/* regex_agreement.c */
extern bool sf_regex_engines_agree(const SfRegexTree *tree);

static inline bool
sf_has_symbol(const SfSymbolSet *set, int symbol)
{
	return set->words[symbol / 64] >> (symbol % 64) & 1;
}

static inline void
sf_add_symbol(SfSymbolSet *set, int symbol)
{
	set->words[symbol / 64] |= UINT64CONST(1) << (symbol % 64);
}

static inline SfSymbolSet
sf_unite_symbols(SfSymbolSet a, SfSymbolSet b)
{
	for (size_t i = 0; i < lengthof(a.words); i++)
		a.words[i] |= b.words[i];
	return a;
}

static inline int
sf_count_symbols(const SfSymbolSet *set)
{
	return (int) pg_popcount((const char *) set->words, sizeof(set->words));
}

/* Is the last item of a whole pattern $? */
static inline bool
sf_regex_ends_at_end(const SfRegexNode *root)
{
	return root->children != NIL && ((SfRegexNode *) llast(root->children))->kind == SF_REGEX_END;
}

#endif
