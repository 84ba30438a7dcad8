/*
 * memoize.h
 *		Has the server remember the results of a correlated subquery over files, by its parameters.
 */
#ifndef SF_RESCAN_MEMOIZE_H
#define SF_RESCAN_MEMOIZE_H

#include "nodes/pathnodes.h"

/* Tells whether one of our tables gives the same rows each time that it is scanned. */
typedef bool (*SfIsRepeatable)(const RelOptInfo *table);

extern bool sf_may_keep_rows(PlannerInfo *root, SfIsRepeatable is_repeatable);
extern void sf_memoize_subquery(PlannerInfo *root, RelOptInfo *final, SfIsRepeatable is_repeatable);

#endif
