/*
 * leaves.c
 *		What an expression reads from outside itself.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"

#include "expr/leaves.h"

/* A walker that adds to an SfLeaves. */
static bool
collect_leaves(Node *node, void *context)
{
	SfLeaves *leaves = context;

	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Var:
			leaves->reads_row = true;
			if (((Var *) node)->varattno > 0)
				leaves->columns = bms_add_member(leaves->columns, ((Var *) node)->varattno - 1);
			else
				leaves->needs_plan_node = true;
			break;
		case T_PlaceHolderVar:
			leaves->reads_row = true;
			break;
		case T_Param:
			leaves->parameters = lappend(leaves->parameters, node);
			leaves->has_executor_parameter |= ((Param *) node)->paramkind != PARAM_EXTERN;
			leaves->needs_plan_node |= ((Param *) node)->paramkind == PARAM_MULTIEXPR;
			break;
		case T_SubPlan:
		case T_AlternativeSubPlan:
		case T_SubLink:
		case T_WindowFunc:
		case T_GroupingFunc:
		case T_CurrentOfExpr:
			leaves->needs_plan_node = true;
			break;
		default:
			break;
	}
	return expression_tree_walker(node, collect_leaves, context);
}

/* Looks through an expression, or a list of them. */
SfLeaves
sf_leaves_of(Node *expression)
{
	SfLeaves leaves = {0};

	collect_leaves(expression, &leaves);
	return leaves;
}
