/*
 * regex_alphabet.h
 *		The symbols that stand for characters while a regular expression is matched.
 */
#ifndef SF_EXPR_REGEX_ALPHABET_H
#define SF_EXPR_REGEX_ALPHABET_H

#include "expr/regex_tree.h"

typedef struct SfAlphabet
{
	SfRegexTree *tree;
	Oid collation;
	int nsymbols;
	uint8 *symbols; /* by character, and 0 for those not yet met; made when needed */
	MemoryContext memory;
} SfAlphabet;

extern regex_t *sf_server_regex(const pg_wchar *source, int len, int flags, Oid collation);
extern SfAlphabet *sf_alphabet_create(SfRegexTree *tree, Oid collation);
extern int sf_symbol_of(SfAlphabet *alphabet, pg_wchar character);

#endif
