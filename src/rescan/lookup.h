/*
 * lookup.h
 *		Plans the operator that keeps a result, in which a correlated subquery finds rows by key.
 */
#ifndef SF_RESCAN_LOOKUP_H
#define SF_RESCAN_LOOKUP_H

#include "rescan/memoize.h"

extern void sf_look_up_in_subquery(PlannerInfo *root, RelOptInfo *rel,
								   SfIsRepeatable is_repeatable);
extern void sf_look_up_groups(PlannerInfo *root, RelOptInfo *grouped, SfIsRepeatable is_repeatable);

#endif
