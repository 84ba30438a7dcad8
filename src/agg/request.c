/*
 * request.c
 *		What a query asks of the node that groups and aggregates, and whether the node can do it.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"
#include "utils/regproc.h"

#include "agg/aggregates.h"
#include "agg/request.h"
#include "common/compat.h"
#include "exec/operator.h"

static bool
refuse(SfGroupRequest *request, const char *reason)
{
	request->refusal = reason;
	return false;
}

/* Adds a key. There must be room left for a DISTINCT aggregate's argument, and a set's number. */
static bool
add_key(SfGroupRequest *request, Node *key, Oid equality, bool hashable)
{
	int most = SF_MAX_GROUP_KEYS - 1 - (request->root->parse->groupingSets != NIL);

	if (!hashable)
		return refuse(request, "a group key cannot be hashed");
	if (!sf_can_evaluate(key))
		return refuse(request, sf_why_not_native((Expr *) key));
	if (list_length(request->keys) == most)
		return refuse(request, psprintf("there are more than %d group keys", most));
	request->keys = lappend(request->keys, key);
	request->input_keys = lappend(request->input_keys, key);
	request->equalities = lappend_oid(request->equalities, equality);
	return true;
}

/* Adds the keys of GROUP BY or DISTINCT. */
bool
sf_request_keys(SfGroupRequest *request, List *clauses, List *targets)
{
	ListCell *cell;

	foreach (cell, clauses)
	{
		SortGroupClause *clause = lfirst_node(SortGroupClause, cell);

		if (!add_key(request, get_sortgroupclause_expr(clause, targets), clause->eqop,
					 clause->hashable))
			return false;
		request->key_refs = lappend_int(request->key_refs, (int) clause->tleSortGroupRef);
	}
	return true;
}

/*
 * Adds grouping sets, which the planner has expanded into lists of sortgrouprefs. The result finds
 * a key among the node's columns by its expression, which must therefore tell it from all others.
 */
bool
sf_request_sets(SfGroupRequest *request, List *sets)
{
	ListCell *cell;

	if (sets == NIL)
		return true;
	foreach (cell, request->keys)
		if (IsA(lfirst(cell), Const) ||
			list_member(list_copy_tail(request->keys, foreach_current_index(cell) + 1),
						lfirst(cell)))
			return refuse(request, "a key of grouping sets is a constant, or equals another");
	request->input_keys = (List *) sf_before_grouping(request->root, (Node *) request->keys);
	foreach (cell, sets)
	{
		List *absent = NIL;

		for (int i = 0; i < list_length(request->key_refs); i++)
			if (!list_member_int(lfirst(cell), list_nth_int(request->key_refs, i)))
				absent = lappend_int(absent, i);
		request->absent_keys = lappend(request->absent_keys, absent);
	}
	return true;
}

/* Adds a call of GROUPING, whose result has a bit for each argument that a set lacks. */
static bool
add_mask_call(SfGroupRequest *request, GroupingFunc *call)
{
	List *masks = NIL;
	ListCell *cell;

	/* Without sets no key is lacking, so the call is like a column that is zero in all rows. */
	if (request->absent_keys == NIL)
	{
		request->plain_columns = list_append_unique(request->plain_columns, call);
		return true;
	}
	if (list_member(request->mask_calls, call))
		return true;
	foreach (cell, request->root->parse->groupingSets)
	{
		int mask = 0;

		for (int i = 0; i < list_length(call->refs); i++)
			mask = mask << 1 | !list_member_int(lfirst(cell), list_nth_int(call->refs, i));
		masks = lappend_int(masks, mask);
	}
	request->mask_calls = lappend(request->mask_calls, call);
	request->set_masks = lappend(request->set_masks, masks);
	return true;
}

/* Makes an argument NULL where a FILTER refuses the row. With none, it stands for the row. */
Expr *
sf_guarded(const Aggref *call, Expr *argument)
{
	CaseExpr *guard = makeNode(CaseExpr);
	CaseWhen *arm = makeNode(CaseWhen);

	if (call->aggfilter == NULL)
		return argument;
	arm->expr = call->aggfilter;
	arm->result = argument != NULL ? argument : (Expr *) makeBoolConst(true, false);
	guard->casetype = exprType((Node *) arm->result);
	guard->casecollid = exprCollation((Node *) arm->result);
	guard->args = list_make1(arm);
	guard->defresult = (Expr *) makeNullConst(guard->casetype, exprTypmod((Node *) arm->result),
											  guard->casecollid);
	return (Expr *) guard;
}

/* Returns the position of the argument of one of our own aggregates, or -1 for count(*). */
static int
add_own_argument(SfGroupRequest *request, const Aggref *call)
{
	Expr *argument =
		sf_guarded(call, call->args != NIL ? linitial_node(TargetEntry, call->args)->expr : NULL);

	return argument != NULL ? sf_find_or_add(&request->arguments, (Node *) argument) : -1;
}

/*
 * The same for the server's, whose arguments follow each other: see SfAccumulator. The planner has
 * found the calls that can share a state, as corr and covar_pop do, and these get the same
 * position.
 */
static int
add_server_arguments(SfGroupRequest *request, const Aggref *call)
{
	int first = list_length(request->arguments);
	ListCell *cell;

	foreach (cell, request->calls)
		if (lfirst_node(Aggref, cell)->aggtransno == call->aggtransno &&
			sf_is_server_aggregate(sf_choose_aggregate(lfirst(cell), true)))
			return list_nth_int(request->argument_of, foreach_current_index(cell));
	if (call->aggfilter != NULL)
		request->arguments = lappend(request->arguments, sf_guarded(call, NULL));
	foreach (cell, get_tlist_exprs(call->args, true))
		request->arguments =
			lappend(request->arguments,
					IsA(lfirst(cell), Const) ? lfirst(cell) : sf_guarded(call, lfirst(cell)));

	/* Even a call without arguments needs a position of its own. */
	if (list_length(request->arguments) == first)
		request->arguments = lappend(request->arguments, makeBoolConst(true, false));
	return first;
}

/* A mutator for sf_can_evaluate. The child makes a whole row, which is then a column like any. */
static Node *
as_plain_columns(Node *node, void *context)
{
	Node *copy = expression_tree_mutator(node, as_plain_columns, context);

	if (copy != NULL && IsA(copy, Var))
		((Var *) copy)->varattno = 1;
	return copy;
}

/* Adds an aggregate, unless it has been. The planner gives equal ones the same number. */
static bool
add_call(SfGroupRequest *request, Aggref *call)
{
	int nknown = list_length(request->arguments);
	const SfAggregateFunction *function;
	bool is_servers;
	ListCell *cell;

	if (bms_is_member(call->aggno, request->call_numbers))
		return true;
	function = sf_choose_aggregate(call, request->keys != NIL);
	is_servers = sf_is_server_aggregate(function);
	if (is_servers && !SF_SERVER_IS_TESTED)
		return refuse(request,
					  psprintf("aggregate %s needs the server", format_procedure(call->aggfnoid)));
	if (contain_var_clause((Node *) call->aggdirectargs) ||
		!sf_can_evaluate((Node *) call->aggdirectargs))
		return refuse(request, psprintf("a direct argument of %s differs between groups",
										format_procedure(call->aggfnoid)));
	request->argument_of =
		lappend_int(request->argument_of, is_servers ? add_server_arguments(request, call)
													 : add_own_argument(request, call));
	for_each_from (cell, request->arguments, nknown)
		if (!sf_can_evaluate(as_plain_columns(lfirst(cell), NULL)))
			return refuse(request, sf_why_not_native(lfirst(cell)));
	request->is_serial |= function->state->is_serial;
	request->calls = lappend(request->calls, call);
	request->call_numbers = bms_add_member(request->call_numbers, call->aggno);
	return true;
}

/* Adds a column that is neither a key nor aggregated. See accumulator_first.c. */
static bool
add_plain_column(SfGroupRequest *request, Node *column)
{
	Node *input = sf_before_grouping(request->root, column);

	if (!sf_can_evaluate(column))
		return refuse(request, sf_why_not_native((Expr *) column));
	if (list_member(request->plain_columns, column))
		return true;

	/* The result could not tell two forms of one column apart. */
	if (list_member(request->input_keys, input) ||
		list_member((List *) sf_before_grouping(request->root, (Node *) request->plain_columns),
					input))
		return refuse(request, "a column is needed both with and without the NULLs of a set");
	request->plain_columns = lappend(request->plain_columns, column);
	return true;
}

/* A walker that adds what the result and HAVING need beside the keys, and stops if it cannot. */
static bool
lacks_column(Node *node, void *context)
{
	SfGroupRequest *request = context;

	if (node == NULL || list_member(request->keys, node))
		return false;
	if (IsA(node, Aggref))
		return !add_call(request, (Aggref *) node);
	if (IsA(node, GroupingFunc))
		return !add_mask_call(request, (GroupingFunc *) node);
	if (IsA(node, Var) || IsA(node, PlaceHolderVar))
		return !add_plain_column(request, node);
	return expression_tree_walker(node, lacks_column, context);
}

/* Adds what the result and HAVING need. */
bool
sf_request_results(SfGroupRequest *request)
{
	ListCell *cell;

	if (lacks_column((Node *) list_make2(request->target->exprs, request->having), request))
		return false;
	foreach (cell, request->plain_columns)
	{
		Node *input = IsA(lfirst(cell), GroupingFunc)
						  ? (Node *) makeConst(INT4OID, -1, InvalidOid, sizeof(int32),
											   Int32GetDatum(0), false, true)
						  : sf_before_grouping(request->root, lfirst(cell));

		request->calls = lappend(request->calls, lfirst(cell));
		request->argument_of =
			lappend_int(request->argument_of, sf_find_or_add(&request->arguments, input));
	}
	return true;
}
