/*
 * query_level.h
 *		What the planner's hooks ask about a level of a query.
 */
#ifndef SF_EXEC_QUERY_LEVEL_H
#define SF_EXEC_QUERY_LEVEL_H

#include "nodes/pathnodes.h"

extern List *sf_relations_of(const PlannerInfo *root, Relids relids);
extern List *sf_tables_read_by(PlannerInfo *root, List *relations);
extern bool sf_reads_files(PlannerInfo *root, List *relations);
extern bool sf_may_refetch_rows(const PlannerInfo *root);

/* How many of its sorted rows a level needs. */
extern List *sf_limit_counts(PlannerInfo *root);
extern double sf_top_n_bound(PlannerInfo *root);

#endif
