/*
 * pushdown.h
 *		Which conditions a scan tests a batch at a time.
 */
#ifndef SF_FDW_PUSHDOWN_H
#define SF_FDW_PUSHDOWN_H

#include "nodes/pathnodes.h"

extern bool sf_columns_are_vectors(RelOptInfo *rel, Node *expression);
extern bool sf_is_pushable(RelOptInfo *rel, RestrictInfo *condition);
extern List *sf_pushed_conditions(RelOptInfo *rel, List *conditions);

#endif
