/*
 * origin.c
 *		Traces a plan's latest row back to a line of a file.
 */
#include "postgres.h"

#include "executor/hashjoin.h"

#include "exec/bare_scan.h"
#include "exec/scan_node.h"
#include "insert/origin.h"

/* Does the join's latest row stem from its latest outer row? Not once rows have spilled to disk. */
static bool
hash_join_preserves_order(const HashJoinState *join)
{
	JoinType type = join->js.jointype;

	return (type == JOIN_INNER || type == JOIN_LEFT || type == JOIN_SEMI || type == JOIN_ANTI) &&
		   join->hj_HashTable != NULL && join->hj_HashTable->nbatch == 1;
}

/* Returns the child that gave an Append its latest row, or NULL if children are asynchronous. */
static PlanState *
current_member(const AppendState *append)
{
	if (append->as_nasyncplans > 0 || append->as_whichplan < 0 ||
		append->as_whichplan >= append->as_nplans)
		return NULL;
	return append->appendplans[append->as_whichplan];
}

/* Returns the child whose latest row made the node's, or NULL if the node may have read ahead. */
static PlanState *
source_child(PlanState *node)
{
	switch (nodeTag(node))
	{
		case T_LimitState:
		case T_NestLoopState:
		case T_ProjectSetState:
		case T_ResultState:
			return outerPlanState(node);
		case T_HashJoinState:
			return hash_join_preserves_order((HashJoinState *) node) ? outerPlanState(node) : NULL;
		case T_SubqueryScanState:
			return ((SubqueryScanState *) node)->subplan;
		case T_AppendState:
			return current_member((AppendState *) node);
		default:
			return NULL;
	}
}

/* Returns where the row is from that this node has just returned. Its line is 0 if that is unknown.
 */
SfOrigin
sf_trace_row(PlanState *node)
{
	while (node != NULL && !IsA(node, ForeignScanState) && !IsA(node, CustomScanState))
		node = source_child(node);
	if (node == NULL)
		return (SfOrigin){0};
	return IsA(node, ForeignScanState) ? sf_node_row_origin(node) : sf_bare_scan_origin(node);
}
