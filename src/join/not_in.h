/*
 * not_in.h
 *		NOT IN and <> ALL of a subquery, as an anti join above the scan that has the condition.
 */
#ifndef SF_JOIN_NOT_IN_H
#define SF_JOIN_NOT_IN_H

#include "nodes/pathnodes.h"

/* The caller makes the paths of the relation that the first returns, and hands it to the last. */
extern RelOptInfo *sf_without_not_in(PlannerInfo *root, const RelOptInfo *rel);
extern bool sf_not_in_loops_over_files(PlannerInfo *root, RelOptInfo *rel);
extern void sf_add_not_in_paths(PlannerInfo *root, RelOptInfo *rel, const RelOptInfo *probe);

#endif
