/*
 * pairs.h
 *		Pairs of a probe row and a build row, as a column batch.
 */
#ifndef SF_JOIN_PAIRS_H
#define SF_JOIN_PAIRS_H

#include "join/hash_table.h"
#include "join/side.h"

/* The arrays are indexed by the number of a pair. */
typedef struct SfPairs
{
	const SfJoinSide *probe; /* NULL if the probe side's columns are all NULL */
	const SfJoinTable *table;

	/* Each pair has its probe row's number, so that the probe side's vectors serve as they are. */
	bool is_aligned;
	SfRow probe_rows[SF_MAX_BATCH_ROWS]; /* otherwise */
	void *build_rows[SF_MAX_BATCH_ROWS]; /* each an SfBuildRow, or NULL for a row of NULLs */
} SfPairs;

typedef struct SfPairBatch
{
	SfColumnBatch batch;
	bool narrows_probe; /* the probe side need convert no rows but those that the reader selects */

	/* The rest is private. */
	const SfPairs *pairs;
	struct PairColumn *columns;
	MemoryContext context;
} SfPairBatch;

extern List *sf_number_columns(List *conditions, List **columns);
extern SfPairBatch *sf_pair_batch_create(const SfPairs *pairs, List *columns);
extern SfColumnBatch *sf_pair_batch_begin(SfPairBatch *batch, SfSelection selection);

#endif
