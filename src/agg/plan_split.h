/*
 * plan_split.h
 *		A query's aggregates, split into what the scan computes and what an Agg node finishes.
 */
#ifndef SF_AGG_PLAN_SPLIT_H
#define SF_AGG_PLAN_SPLIT_H

#include "nodes/pathnodes.h"

typedef struct SfSplitAggregates
{
	List *keys;
	PathTarget *partial;  /* what the scan returns: the keys, then aggregates */
	PathTarget *finished; /* what the Agg makes of that */
	List *originals;      /* what each of those expressions stands for in the query */
} SfSplitAggregates;

extern bool sf_split_aggregates(PlannerInfo *root, RelOptInfo *table, RelOptInfo *grouped,
								const GroupPathExtraData *extra, SfSplitAggregates *split);

#endif
