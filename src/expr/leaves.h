/*
 * leaves.h
 *		What an expression reads from outside itself.
 */
#ifndef SF_EXPR_LEAVES_H
#define SF_EXPR_LEAVES_H

#include "nodes/primnodes.h"

typedef struct SfLeaves
{
	bool reads_row;
	Bitmapset *columns; /* of the batch */
	List *parameters;
	bool has_executor_parameter; /* reading which may run a subquery */
	bool needs_plan_node; /* for that node's own state, or for a whole row or a system column */
} SfLeaves;

extern SfLeaves sf_leaves_of(Node *expression);

#endif
