/*
 * aggregate_term.h
 *		The keys and arguments of aggregates, worked out a batch at a time.
 */
#ifndef SF_AGG_AGGREGATE_TERM_H
#define SF_AGG_AGGREGATE_TERM_H

#include "expr/vector.h"

/* A scan's terms. Each is there once, after those that it is made from. */
typedef struct SfTerms
{
	SfScan *scan;
	List *terms;
} SfTerms;

extern bool sf_is_term(Expr *expression);
extern SfVector *sf_terms_add(SfTerms *terms, Expr *expression);
extern void sf_terms_evaluate(SfTerms *terms, SfSelection selection, SfDoubts *doubts);

#endif
