/*
 * matcher.h
 *		Finds the pairs that a join returns for some probe rows and one hash table.
 *
 * Pairs with equal keys, within any bounds, are candidates. They are made a batch at a time in the
 * order of their probe rows, tested by the join's filter, and then gone through to see what the
 * type of join returns.
 */
#ifndef SF_JOIN_MATCHER_H
#define SF_JOIN_MATCHER_H

#include "expr/filter.h"
#include "join/ranges.h"

typedef struct SfMatcher
{
	/* For each of the current probe rows. */
	bool matched[SF_MAX_BATCH_ROWS];  /* is kept up unless the join is an inner one */
	bool deferred[SF_MAX_BATCH_ROWS]; /* set by the caller: a later pass may yet match the row */
	SfChain *chains[SF_MAX_BATCH_ROWS];

	const SfJoinSpec *spec;
	SfJoinTable *table;
	SfRanges *ranges; /* NULL if the join has no bounds */
	const SfNode *node;

	/* The probe rows that have candidates left, and how far the first has got. */
	SfSelection rows;
	SfBuildRow **link;
	int quota;

	/* The candidates that have not been gone through. */
	SfSelection candidates;
	SfPairs pairs;
	bool passes[SF_MAX_BATCH_ROWS];
	bool is_last[SF_MAX_BATCH_ROWS]; /* of its probe row */

	SfFilter *filter; /* NULL if the join has none, like the next */
	SfPairBatch *tested;
	SfRow tested_rows[SF_MAX_BATCH_ROWS];
	SfPairBatch *result;
	SfRow result_rows[SF_MAX_BATCH_ROWS];
	MemoryContext row_memory;

	/* For returning the build rows without a match. */
	SfBuildRow *next_row;
	uint32 next_group;
} SfMatcher;

extern SfMatcher *sf_matcher_create(SfJoinTable *table, SfNode *node);
extern void sf_matcher_reset(SfMatcher *matcher);
extern void sf_matcher_probe(SfMatcher *matcher, const SfJoinSide *probe);
extern SfColumnBatch *sf_matcher_next(SfMatcher *matcher);
extern void sf_matcher_end_probing(SfMatcher *matcher);
extern SfColumnBatch *sf_matcher_next_unmatched(SfMatcher *matcher);

#endif
