/*
 * cutoff.h
 *		A guess at a value that all rows within a query's LIMIT beat in their first sort key.
 */
#ifndef SF_STATS_CUTOFF_H
#define SF_STATS_CUTOFF_H

#include "nodes/pathnodes.h"

extern Const *sf_guess_cutoff(PlannerInfo *root, RelOptInfo *input);

#endif
