/*
 * safety.h
 *		Whether a scan may run in a parallel worker.
 */
#ifndef SF_FDW_SAFETY_H
#define SF_FDW_SAFETY_H

#include "nodes/pathnodes.h"

#include "common/options.h"

extern void sf_forbid_parallel_mode_if_unsafe(PlannerInfo *root, Relation relation,
											  const SfOptions *options);
extern bool sf_is_parallel_safe(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry);

#endif
