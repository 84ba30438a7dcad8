/*
 * ranges.h
 *		Finds a probe row's candidates by one or two inequalities, among the rows with its keys.
 *
 * Both sides of each inequality become words, such that it can hold only if the build row's word is
 * at most the probe row's. The rows of a chain are sorted by their first words, so a search leaves
 * those before some place. Going back from there, blocks in which every second word is too large
 * are skipped. The join still tests the inequalities, so it does no harm if a word says too little.
 */
#ifndef SF_JOIN_RANGES_H
#define SF_JOIN_RANGES_H

#include "join/pairs.h"

#define SF_MAX_BOUNDS 2

typedef struct SfRanges
{
	/* For each probe row: its words, and how many of its chain's sorted rows are left to it. */
	uint64 words[SF_MAX_BOUNDS][SF_MAX_BATCH_ROWS];
	uint32 left[SF_MAX_BATCH_ROWS];

	struct Bound *bounds;
	int nbounds;
	SfEvaluator *evaluator;
	SfPairs pairs;
	SfPairBatch *batch;
} SfRanges;

extern int sf_bound_strategy(const OpExpr *condition);
extern SfRanges *sf_ranges_create(const SfJoinTable *table, SfNode *node);
extern void sf_ranges_sort(SfRanges *ranges, SfJoinTable *table);
extern void sf_ranges_search(SfRanges *ranges, const SfJoinSide *probe, SfSelection selection,
							 SfChain *const *chains);

/* The number of rows in the block that ends with the one at a place, which is counted from one. */
SF_INLINE uint32
sf_block_rows(uint32 place)
{
	return place & -place;
}

/* Moves on until a probe row's next candidate is the last of those left. Returns it, or NULL. */
SF_INLINE SfBuildRow *
sf_ranges_peek(SfRanges *ranges, const SfChain *chain, SfRow row)
{
	uint64 word = ranges->words[1][row];
	uint32 *left = &ranges->left[row];

	while (*left > 0 && chain->sorted[*left - 1].least_so_far <= word)
	{
		const SfSortedRow *last = &chain->sorted[*left - 1];

		if (last->words[1] <= word)
			return last->row;
		*left -= last->least_in_block > word ? sf_block_rows(*left) : 1;
	}
	return NULL;
}

#endif
