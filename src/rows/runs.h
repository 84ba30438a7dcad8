/*
 * runs.h
 *		Rows in a temporary file, in sorted stretches that are merged when they are read.
 */
#ifndef SF_ROWS_RUNS_H
#define SF_ROWS_RUNS_H

#include "rows/merge.h"

typedef struct SfRuns SfRuns;

extern SfRuns *sf_runs_create(List *types, SfSortKeys *keys, Size memory_limit);
extern void sf_runs_append(SfRuns *runs, const SfVector *const *columns,
						   const SfVector *const *keys, int nrows);
extern Size sf_runs_merge_size(const SfRuns *runs);
extern SfMerge *sf_runs_merge(SfRuns *runs, SfRowOrder *last, bool counts_equal_keys);
extern void sf_runs_close(SfRuns *runs);

#endif
