/*
 * regex_agreement.h
 *		Whether PCRE2 is sure to find the match and the captures that the server finds.
 */
#ifndef SF_EXPR_REGEX_AGREEMENT_H
#define SF_EXPR_REGEX_AGREEMENT_H

#include "expr/regex_tree.h"

extern bool sf_regex_engines_agree(const SfRegexTree *tree);

#endif
