/*
 * limit.h
 *		How many of its sorted rows a query needs.
 */
#ifndef SF_EXEC_LIMIT_H
#define SF_EXEC_LIMIT_H

#include "nodes/pathnodes.h"

/* With a larger n, too many rows would pass for the top-N node to pay. */
#define SF_MAX_TOP_N 10000

extern double sf_top_n_bound(PlannerInfo *root);

#endif
