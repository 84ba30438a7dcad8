/*
 * merge.h
 *		Sorted runs of rows, read as one.
 */
#ifndef SF_ROWS_MERGE_H
#define SF_ROWS_MERGE_H

#include "rows/row_order.h"
#include "rows/spill.h"

typedef struct SfMerge SfMerge;

/* Of rows with equal keys, those of earlier runs come first. */
typedef struct SfMergeInput
{
	SfSpill *spill;
	int64 *chains;
	int nchains;
	SfRowOrder *last; /* a further run that is still in memory, or NULL */
} SfMergeInput;

extern Size sf_merge_size_of_run(const SfSpill *spill, int ncolumns, Size block_size);
extern SfMerge *sf_merge_create(SfMergeInput runs, List *types, SfSortKeys *keys,
								bool counts_equal_keys);
extern void sf_merge_free(SfMerge *merge);
extern int sf_merge_next(SfMerge *merge);

/* These are about the rows that sf_merge_next has counted, and last until it is called again. */
extern void sf_merge_load(const SfMerge *merge, int column, SfVector *vector);
extern const uint16 *sf_merge_equal_keys(const SfMerge *merge);

#endif
