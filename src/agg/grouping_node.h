/*
 * grouping_node.h
 *		What the operators that make groups have in common: their memory, and their workers.
 */
#ifndef SF_AGG_GROUPING_NODE_H
#define SF_AGG_GROUPING_NODE_H

#include "agg/grouping.h"
#include "exec/operator.h"

/* The state of such an operator starts with this. */
typedef struct SfGroupingNode
{
	SfNode node;
	int max_groupings; /* for the operator to set when it begins */
	SfSharedGroupings *shared;

	/* For one pass over the input. A worker that is too late to take part has no groupings. */
	SfGroupingSite site;
	MemoryContext scratch;

	int64 direct_rows; /* for EXPLAIN */
} SfGroupingNode;

extern void sf_group_input(SfNode *node, void (*read_input)(SfNode *node));
extern void sf_close_groupings(SfNode *node);
extern SfKeyType *sf_describe_keys(List *keys, List *equalities);

#endif
