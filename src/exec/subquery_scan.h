/*
 * subquery_scan.h
 *		Operators that take over the conditions of the server's scan of a subquery or a CTE.
 */
#ifndef SF_EXEC_SUBQUERY_SCAN_H
#define SF_EXEC_SUBQUERY_SCAN_H

#include "exec/operator.h"

extern SfOperator sf_filter_operator;

extern PathTarget *sf_needed_columns(PlannerInfo *root, const RelOptInfo *rel, List *conditions);
extern Path *sf_take_over_scan(const SfOperator *routines, PlannerInfo *root, Path *scan);
extern List *sf_conditions_of(Path *path);
extern Path *sf_with_bare_columns(PlannerInfo *root, const Path *path);
extern void sf_filter_subquery(PlannerInfo *root, RelOptInfo *rel);

#endif
