/*
 * limit.h
 *		How many of its sorted rows a query needs.
 */
#ifndef SF_EXEC_LIMIT_H
#define SF_EXEC_LIMIT_H

#include "nodes/pathnodes.h"

extern List *sf_limit_counts(PlannerInfo *root);
extern double sf_top_n_bound(PlannerInfo *root);

#endif
