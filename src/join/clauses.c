/*
 * clauses.c
 *		Sorts a join's conditions by how the node uses them, and makes its plan.
 *
 * Keys and the filter see the children's columns as they come, while the result may have NULLs in
 * their place. setrefs.c cannot tell the two apart in a Custom Scan, so the former are resolved
 * here.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "common/settings.h"
#include "exec/conditions.h"
#include "exec/query_level.h"
#include "expr/equality.h"
#include "rows/group_table.h"
#include "join/clauses.h"
#include "join/ranges.h"

typedef struct Children
{
	const Path *probe;
	const Path *build;
	List *needed; /* the columns that have been collected */
	bool lacks_one;
} Children;

/*
 * Are two expressions the same Var or PlaceHolderVar, whichever outer joins may have nulled them?
 */
static bool
is_same_column(const Node *a, const Node *b)
{
	if (IsA(a, Var) && IsA(b, Var))
		return ((const Var *) a)->varno == ((const Var *) b)->varno &&
			   ((const Var *) a)->varattno == ((const Var *) b)->varattno;
	return IsA(a, PlaceHolderVar) && IsA(b, PlaceHolderVar) &&
		   ((const PlaceHolderVar *) a)->phid == ((const PlaceHolderVar *) b)->phid;
}

/* Returns the place of a column in a list, counted from one, or zero. */
static int
find_column(List *columns, const Node *column)
{
	ListCell *cell;

	foreach (cell, columns)
		if (is_same_column(lfirst(cell), column))
			return foreach_current_index(cell) + 1;
	return 0;
}

/* Returns the Var by which the node reads a column of either child, or NULL if they lack it. */
static Var *
child_column(const Children *children, const Node *column)
{
	int in_probe = find_column(children->probe->pathtarget->exprs, column);
	int place = in_probe > 0 ? in_probe : find_column(children->build->pathtarget->exprs, column);

	if (place == 0)
		return NULL;
	return sf_column_var(in_probe > 0 ? OUTER_VAR : INNER_VAR, place - 1, column);
}

/* The mutator of resolve. */
static Node *
replace_columns(Node *node, void *context)
{
	Children *children = context;
	Var *column;

	if (node == NULL || (!IsA(node, Var) && !IsA(node, PlaceHolderVar)))
		return expression_tree_mutator(node, replace_columns, context);
	column = child_column(children, node);
	children->lacks_one |= column == NULL;
	return column != NULL ? (Node *) column : node;
}

/* Returns a copy of an expression, or of a list of them, that reads the children's columns. */
static Node *
resolve(Node *expression, Children *children)
{
	Node *result = replace_columns(expression, children);

	fix_opfuncids(result);
	return result;
}

/*
 * A walker that collects the children's columns, and stops at one that the node cannot return.
 * EXPLAIN could not find the fields of an anonymous record in it.
 */
static bool
collect_columns(Node *node, void *context)
{
	Children *children = context;

	if (node == NULL || (!IsA(node, Var) && !IsA(node, PlaceHolderVar)))
		return expression_tree_walker(node, collect_columns, context);
	if (child_column(children, node) == NULL)
		return IsA(node, Var) || expression_tree_walker(node, collect_columns, context);
	if (find_column(children->needed, node) > 0)
		return !list_member(children->needed, node);
	children->needed = lappend(children->needed, node);
	return exprType(node) == RECORDOID;
}

/* Can the node test a condition by itself? */
static bool
can_test(const RestrictInfo *condition, Children children)
{
	Node *resolved = resolve((Node *) condition->clause, &children);

	return !children.lacks_one && sf_can_evaluate(resolved);
}

/* Is a condition an operator between the two sides, which can have the probe side first? */
static bool
compares_sides(const RestrictInfo *condition, const Children *children)
{
	Relids probe = children->probe->parent->relids;
	Relids build = children->build->parent->relids;

	if (!condition->can_join)
		return false;
	if (bms_is_subset(condition->left_relids, probe) &&
		bms_is_subset(condition->right_relids, build))
		return can_test(condition, *children);
	return bms_is_subset(condition->left_relids, build) &&
		   bms_is_subset(condition->right_relids, probe) &&
		   OidIsValid(get_commutator(((OpExpr *) condition->clause)->opno)) &&
		   can_test(condition, *children);
}

/* Is a condition an equality between the two sides that the hash table can decide? */
static bool
is_key(const RestrictInfo *condition, const Children *children)
{
	return OidIsValid(condition->hashjoinoperator) && compares_sides(condition, children) &&
		   sf_sides_hash_alike((OpExpr *) condition->clause);
}

/* Casts a date or a timestamp to the wider type that it is compared with, as the server does. */
static Node *
widen(Node *operand, Oid other)
{
	Oid type = exprType(operand);
	Oid cast = InvalidOid;

	if (type == DATEOID && other == TIMESTAMPOID)
		cast = F_TIMESTAMP_DATE;
	else if (type == DATEOID && other == TIMESTAMPTZOID)
		cast = F_TIMESTAMPTZ_DATE;
	else if (type == TIMESTAMPOID && other == TIMESTAMPTZOID)
		cast = F_TIMESTAMPTZ_TIMESTAMP;
	if (!OidIsValid(cast))
		return operand;
	return (Node *) makeFuncExpr(cast, other, list_make1(operand), InvalidOid, InvalidOid,
								 COERCE_IMPLICIT_CAST);
}

/* Rewrites a comparison of two kinds of dates or timestamps, so that its sides have like words. */
static OpExpr *
with_one_type(OpExpr *comparison)
{
	Node *left = widen(linitial(comparison->args), exprType(lsecond(comparison->args)));
	Node *right = widen(lsecond(comparison->args), exprType(left));
	Oid family = lookup_type_cache(TIMESTAMPOID, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	int strategy = get_op_opfamily_strategy(comparison->opno, family);

	if (strategy == 0)
		return comparison;
	comparison->args = list_make2(left, right);
	comparison->opno =
		get_opfamily_member(family, exprType(left), exprType(right), (int16) strategy);
	comparison->opfuncid = get_opcode(comparison->opno);
	return comparison;
}

/* Is it an inequality that kernels can compute, and for which a sorted table stays sorted? */
static bool
is_bound(const RestrictInfo *condition, const Children *children)
{
	Children copy = *children;
	const OpExpr *inequality;

	if (!compares_sides(condition, children))
		return false;
	inequality = with_one_type((OpExpr *) resolve((Node *) condition->clause, &copy));
	return sf_bound_strategy(inequality) != 0 && !sf_changes_on_rescan((Node *) inequality) &&
		   sf_why_not_native(linitial(inequality->args)) == NULL &&
		   sf_why_not_native(lsecond(inequality->args)) == NULL;
}

/* Picks the inequalities to search by. Two that share an operand are likely to be a narrow band. */
static List *
choose_bounds(List *conditions, const Children *children)
{
	List *bounds = NIL;
	ListCell *cell;
	ListCell *earlier;

	foreach (cell, conditions)
	{
		const RestrictInfo *condition = lfirst(cell);

		if (!is_bound(condition, children))
			continue;
		foreach (earlier, bounds)
			if (list_length(
					list_difference(((OpExpr *) lfirst_node(RestrictInfo, earlier)->clause)->args,
									((OpExpr *) condition->clause)->args)) == 1)
				return list_make2(lfirst(earlier), lfirst(cell));
		bounds = lappend(bounds, lfirst(cell));
	}
	return list_truncate(bounds, SF_MAX_BOUNDS);
}

/* The node cannot tell an INSERT from which line of a file the row that it refuses has come. */
bool
sf_needs_server_joins(const PlannerInfo *root)
{
	return root->parse->commandType == CMD_INSERT || sf_may_refetch_rows(root);
}

/* Fills in the lists of clauses whose type is set. Returns false if the node cannot do the join. */
bool
sf_sort_join_clauses(PlannerInfo *root, RelOptInfo *join, List *conditions, const Path *probe,
					 const Path *build, SfJoinClauses *clauses)
{
	Children children = {.probe = probe, .build = build};
	ListCell *cell;

	foreach (cell, conditions)
	{
		RestrictInfo *condition = lfirst_node(RestrictInfo, cell);
		bool is_on_result =
			IS_OUTER_JOIN(clauses->type) && RINFO_IS_PUSHED_DOWN(condition, join->relids);

		if (condition->pseudoconstant)
			return false;
		if (!is_on_result && list_length(clauses->keys) < SF_MAX_GROUP_KEYS &&
			is_key(condition, &children))
			clauses->keys = lappend(clauses->keys, condition);
		else if (is_on_result || clauses->type == JOIN_INNER)
			clauses->quals = sf_add_in_order(root, clauses->quals, condition);
		else if (can_test(condition, children))
			clauses->filter = sf_add_in_order(root, clauses->filter, condition);
		else
			return false;
	}

	/* A search would find again and again the build rows that are done with. */
	if (sf_enable_range_joins &&
		!(clauses->is_swapped && (clauses->type == JOIN_SEMI || clauses->type == JOIN_ANTI)))
		clauses->bounds = choose_bounds(
			clauses->type == JOIN_INNER ? clauses->quals : clauses->filter, &children);
	if ((clauses->keys == NIL && (clauses->bounds == NIL || clauses->type == JOIN_FULL)) ||
		collect_columns((Node *) join->reltarget->exprs, &children) ||
		collect_columns((Node *) extract_actual_clauses(clauses->quals, false), &children))
		return false;
	clauses->columns = children.needed;
	return true;
}

/* Returns keys or bounds as the node has them. */
static List *
resolve_keys(List *conditions, Children *children)
{
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, conditions)
	{
		const RestrictInfo *condition = lfirst_node(RestrictInfo, cell);
		OpExpr *key = (OpExpr *) resolve((Node *) condition->clause, children);

		if (!bms_is_subset(condition->left_relids, children->probe->parent->relids))
			CommuteOpExpr(key);
		set_opfuncid(key);
		keys = lappend(keys, with_one_type(key));
	}
	return keys;
}

/* Returns a key that puts all rows in one chain. */
static OpExpr *
constant_key(void)
{
	Expr *truth = (Expr *) makeBoolConst(true, false);
	OpExpr *key = (OpExpr *) make_opclause(BooleanEqualOperator, BOOLOID, false, truth, truth,
										   InvalidOid, InvalidOid);

	set_opfuncid(key);
	return key;
}

/* Returns what the join's plan is made of. */
SfPlanParts
sf_join_plan_parts(const SfJoinClauses *clauses, const Path *probe, const Path *build)
{
	Children children = {.probe = probe, .build = build};
	List *private = list_make5(
		makeInteger(clauses->type), makeBoolean(clauses->is_swapped),
		clauses->keys != NIL ? resolve_keys(clauses->keys, &children) : list_make1(constant_key()),
		resolve((Node *) extract_actual_clauses(clauses->filter, false), &children),
		resolve((Node *) clauses->columns, &children));

	private = lappend(private, resolve_keys(clauses->bounds, &children));
	return (SfPlanParts){clauses->columns, extract_actual_clauses(clauses->quals, false), private,
						 sf_parameters_in((Node *) list_make2(list_nth(private, SF_JOIN_KEYS),
															  list_nth(private, SF_JOIN_FILTER)))};
}
