/*
 * grouping_sets.h
 *		GROUPING SETS, ROLLUP and CUBE, from one pass over the input.
 *
 * The groups of all sets lie in one grouping, which spills and works in parallel like any other.
 * Its last key is the number of a set, and the keys that a set lacks are NULL.
 *
 * If the result of merging states is exact, rows are first grouped by all keys, and only these
 * finest groups are added to each set, whenever their table is full. Otherwise each row is.
 */
#ifndef SF_AGG_GROUPING_SETS_H
#define SF_AGG_GROUPING_SETS_H

#include "agg/grouping.h"

typedef struct SfGroupingSets SfGroupingSets;

extern SfGroupingSets *sf_sets_create(List *absent_keys, SfGrouping *grouping,
									  SfAggregates *finest);
extern const SfVector *const *sf_vectors_of_set(SfGroupingSets *sets, int set,
												const SfVector *const *vectors, int nvalues);
extern void sf_sets_add(SfGroupingSets *sets, const SfVector *const *vectors,
						SfSelection selection);
extern void sf_sets_end_input(SfGroupingSets *sets);

#endif
