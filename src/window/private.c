/*
 * private.c
 *		What this folder's operators all do with their plans.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/tlist.h"
#include "utils/memutils.h"

#include "common/compat.h"
#include "exec/explain.h"
#include "window/private.h"

/* Checks the user's right to all that a node computes, as the server's WindowAgg would. */
void
sf_window_check_privileges(SfNode *node)
{
	ListCell *cell;

	foreach (cell, SF_NODE_LIST(node, SF_WINDOW_CALLS))
	{
		const WindowFunc *call = lfirst(cell);

		/* No query has made the call that numbers the rows of DISTINCT ON. */
		if (call->winref == 0)
			continue;
		sf_check_function(call->winfnoid, OBJECT_FUNCTION, GetUserId());
		ExecInitExprList(call->args, &node->scan.ss.ps);
	}
}

/* Returns the columns that a node's conditions and target list read. */
Bitmapset *
sf_window_outputs(const SfNode *node)
{
	const Plan *plan = node->scan.ss.ps.plan;

	return sf_batch_columns_in((Node *) list_make2(plan->targetlist, plan->qual));
}

/* Creates a table for the grouping keys, whose budget is a new memory context. */
SfGroupTable *
sf_window_partitions(const SfNode *node, Size state_size, Size limit)
{
	int nkeys = SF_WINDOW_NUMBER(node, SF_WINDOW_GROUPING_KEYS);
	SfKeyType *types = palloc(nkeys * sizeof(SfKeyType));
	SfMemoryBudget *budget = palloc0(sizeof(SfMemoryBudget));

	for (int i = 0; i < nkeys; i++)
	{
		const Var *key = list_nth(SF_NODE_LIST(node, SF_WINDOW_KEYS), i);
		const SortGroupClause *clause = list_nth(SF_NODE_LIST(node, SF_WINDOW_ORDER), i);

		types[i] = (SfKeyType){key->vartype, key->vartypmod, key->varcollid, clause->eqop};
	}
	budget->context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw partitions", ALLOCSET_SMALL_SIZES);
	budget->limit = limit;
	return sf_groups_create(types, nkeys, state_size, budget);
}

/* Looks up some rows in that table, and sets the numbers of the groups that they have found. */
void
sf_window_find_partitions(const SfNode *node, SfGroupTable *table, const SfVector *const *inputs,
						  SfSelection selection, int64 *numbers)
{
	const SfVector *keys[SF_MAX_GROUP_KEYS];
	double per_byte = 1.0 / (double) table->group_size;

	for (int i = 0; i < table->nkeys; i++)
		keys[i] = inputs[sf_column_of(list_nth(SF_NODE_LIST(node, SF_WINDOW_KEYS), i))];
	sf_groups_find(table, keys, selection);

	/* A division would take several times as long. The 1 keeps the product above the quotient. */
	SF_EACH_ROW(table->found,
				numbers[row] = (int64) ((double) ((int64) table->offsets[row] + 1) * per_byte));
}

/* Shows a node's calls and keys. */
void
sf_window_explain(SfNode *node, List *ancestors, struct ExplainState *state)
{
	PlanState *plan = &node->scan.ss.ps;
	List *columns = get_tlist_exprs(((CustomScan *) plan->plan)->custom_scan_tlist, true);
	List *inputs = SF_NODE_LIST(node, SF_WINDOW_INPUTS);
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, SF_NODE_LIST(node, SF_WINDOW_KEYS))
		keys = lappend(keys, list_nth(inputs, sf_column_of(lfirst(cell))));
	sf_explain_expressions("Pushed Window", list_copy_tail(columns, list_length(inputs)), plan,
						   ancestors, state);
	sf_explain_expressions("Window Key", keys, plan, ancestors, state);
}
