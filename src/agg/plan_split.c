/*
 * plan_split.c
 *		A query's aggregates, split into what the scan computes and what an Agg node finishes.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"
#include "utils/fmgroids.h"

#include "agg/aggregate_cell.h"
#include "agg/plan_split.h"
#include "fdw/pushdown.h"

/* The aggregate that merges the values of a partial one, which is the query's so manyth. */
static Expr *
make_merger(Aggref *partial, int number)
{
	Aggref *merger = copyObject(partial);
	SfFunction function = sf_function_of(partial);

	merger->args = list_make1(makeTargetEntry((Expr *) partial, 1, NULL, false));
	merger->aggargtypes = list_make1_oid(partial->aggtype);
	merger->aggstar = false;
	merger->aggtranstype = partial->aggtype;
	merger->aggno = merger->aggtransno = number;
	if (function != SF_FUNCTION_COUNT && function != SF_FUNCTION_SUM)
		return (Expr *) merger;

	/*
	 * sum(bigint) would give each group a state on the heap and a numeric result. sum(money) is the
	 * one aggregate of the server's that just adds up 64-bit integers.
	 */
	merger->aggfnoid = partial->aggtype == INT8OID ? F_SUM_MONEY : F_SUM_NUMERIC;
	merger->aggtranstype = partial->aggtype == INT8OID ? INT8OID : INTERNALOID;
	return (Expr *) merger;
}

/* Has the scan compute a function of a call's argument, once. Returns what merges the results. */
static Expr *
add_partial(SfSplitAggregates *split, const Aggref *call, Oid function, Oid type)
{
	Aggref *partial = (Aggref *) copyObjectImpl(call);
	int position = 0;

	partial->aggfnoid = function;
	partial->aggtype = type;
	partial->aggno = partial->aggtransno = -1;
	add_new_column_to_pathtarget(split->partial, (Expr *) partial);
	while (!equal(list_nth(split->partial->exprs, position), partial))
		position++;
	return make_merger(partial, position - list_length(split->keys));
}

/* A call of one of the server's functions that return numeric. */
static Expr *
numeric_call(Oid function, List *arguments)
{
	return (Expr *) makeFuncExpr(function, NUMERICOID, arguments, InvalidOid, InvalidOid,
								 COERCE_EXPLICIT_CALL);
}

/* The server's averages of integers and numerics are this very division. */
static Expr *
split_average(SfSplitAggregates *split, const Aggref *call)
{
	Oid type = linitial_oid(call->aggargtypes);
	Expr *count = add_partial(split, call, F_COUNT_ANY, INT8OID);
	Expr *sum;

	if (type == INT2OID || type == INT4OID)
		sum = numeric_call(F_NUMERIC_INT8,
						   list_make1(add_partial(
							   split, call, type == INT2OID ? F_SUM_INT2 : F_SUM_INT4, INT8OID)));
	else
		sum = add_partial(split, call, type == INT8OID ? F_SUM_INT8 : F_SUM_NUMERIC, NUMERICOID);
	return numeric_call(F_NUMERIC_DIV,
						list_make2(sum, numeric_call(F_NUMERIC_INT8, list_make1(count))));
}

/* A count is zero even if the scan is never run. */
static Expr *
or_zero(Expr *count)
{
	CoalesceExpr *result = makeNode(CoalesceExpr);

	result->coalescetype = INT8OID;
	result->args = list_make2(count, makeConst(INT8OID, -1, InvalidOid, sizeof(int64),
											   Int64GetDatum(0), false, FLOAT8PASSBYVAL));
	result->location = -1;
	return (Expr *) result;
}

/* The expression that finishes an aggregate; NULL if the scan cannot start it. */
static Expr *
split_call(SfSplitAggregates *split, RelOptInfo *table, Aggref *call)
{
	SfFunction function = sf_function_of(call);
	Expr *merger;

	if (function == SF_FUNCTION_UNKNOWN ||
		(function == SF_FUNCTION_FLOAT_SUM && split->keys != NIL))
		return NULL;
	if (call->args != NIL && (!sf_is_term(linitial_node(TargetEntry, call->args)->expr) ||
							  !sf_columns_are_vectors(table, (Node *) call->args)))
		return NULL;
	if (function == SF_FUNCTION_AVG)
		return split_average(split, call);
	merger = add_partial(split, call, call->aggfnoid, call->aggtype);
	return function == SF_FUNCTION_COUNT && split->keys == NIL ? or_zero(merger) : merger;
}

/* Adds the GROUP BY clause's keys, if they are all columns that can be vectors. */
static bool
add_keys(SfSplitAggregates *split, RelOptInfo *table, List *clauses, List *targets)
{
	ListCell *cell;

	foreach (cell, clauses)
	{
		SortGroupClause *clause = lfirst_node(SortGroupClause, cell);
		Node *key = get_sortgroupclause_expr(clause, targets);

		if (!IsA(key, Var) || !clause->hashable || !sf_columns_are_vectors(table, key) ||
			list_member(split->keys, key))
			return false;
		split->keys = lappend(split->keys, key);
		split->originals = lappend(split->originals, key);
		add_column_to_pathtarget(split->partial, (Expr *) key, clause->tleSortGroupRef);
		add_column_to_pathtarget(split->finished, (Expr *) key, 0);
	}
	return list_length(split->keys) <= SF_MAX_GROUP_KEYS;
}

/* Splits all that a grouped relation and its HAVING need. Returns false if some part cannot be. */
bool
sf_split_aggregates(PlannerInfo *root, RelOptInfo *table, RelOptInfo *grouped,
					const GroupPathExtraData *extra, SfSplitAggregates *split)
{
	List *needed =
		pull_var_clause((Node *) list_make2(grouped->reltarget->exprs, extra->havingQual),
						PVC_INCLUDE_AGGREGATES | PVC_INCLUDE_PLACEHOLDERS);
	ListCell *cell;

	*split = (SfSplitAggregates){NIL, create_empty_pathtarget(), create_empty_pathtarget(), NIL};
	if (!add_keys(split, table, root->parse->groupClause, extra->targetList))
		return false;
	foreach (cell, needed)
	{
		Expr *original = lfirst(cell);
		Expr *finished;

		if (list_member(split->originals, original))
			continue;
		if (!IsA(original, Aggref) ||
			(finished = split_call(split, table, (Aggref *) original)) == NULL)
			return false;
		split->originals = lappend(split->originals, original);
		add_column_to_pathtarget(split->finished, finished, 0);
	}
	set_pathtarget_cost_width(root, split->partial);
	set_pathtarget_cost_width(root, split->finished);
	return split->originals != NIL && list_length(split->partial->exprs) <= MaxHeapAttributeNumber;
}
