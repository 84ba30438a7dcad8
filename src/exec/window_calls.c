/*
 * window_calls.c
 *		Lets EXPLAIN print the window functions among an operator's columns.
 *
 * From PostgreSQL 18 on, EXPLAIN fails on a WindowFunc anywhere but in its own WindowAgg. The
 * planner must find the calls among a Custom Scan's columns until its very last step, and offers
 * no hook after that for a session's first query. So they are replaced when the plan is first
 * started. By then the columns serve only for their types and for EXPLAIN.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "utils/memutils.h"

#include "exec/window_calls.h"

/* Returns a window's aggregate as if it were a group's. */
Aggref *
sf_window_aggref(const WindowFunc *call)
{
	Aggref *aggref = makeNode(Aggref);
	ListCell *cell;

	aggref->aggfnoid = call->winfnoid;
	aggref->aggtype = call->wintype;
	aggref->aggcollid = call->wincollid;
	aggref->inputcollid = call->inputcollid;
	aggref->aggfilter = call->aggfilter;
	aggref->aggstar = call->winstar;
	aggref->aggkind = AGGKIND_NORMAL;
	foreach (cell, call->args)
	{
		aggref->aggargtypes = lappend_oid(aggref->aggargtypes, exprType(lfirst(cell)));
		aggref->args =
			lappend(aggref->args,
					makeTargetEntry(lfirst(cell), (AttrNumber) (foreach_current_index(cell) + 1),
									NULL, false));
	}
	return aggref;
}

static Node *
drop_windows(Node *node, void *context)
{
	Node *copy = expression_tree_mutator(node, drop_windows, context);
	const WindowFunc *call = (const WindowFunc *) copy;

	if (copy == NULL || !IsA(copy, WindowFunc))
		return copy;
	if (call->winagg)
		return (Node *) sf_window_aggref(call);
	return (Node *) makeFuncExpr(call->winfnoid, call->wintype, call->args, call->wincollid,
								 call->inputcollid, COERCE_EXPLICIT_CALL);
}

/* Makes the window functions among a plan's columns look like plain calls. */
void
sf_name_window_calls(CustomScan *plan)
{
	MemoryContext outer;

	if (!contain_window_function((Node *) plan->custom_scan_tlist))
		return;
	outer = MemoryContextSwitchTo(GetMemoryChunkContext(plan));
	plan->custom_scan_tlist = (List *) drop_windows((Node *) plan->custom_scan_tlist, NULL);
	MemoryContextSwitchTo(outer);
}
