/*
 * not_in.c
 *		NOT IN and <> ALL of a subquery, as an anti join above the scan that has the condition.
 *
 * The server hashes such a subquery only if it is expected to fit in memory, and otherwise goes
 * through it for each row. It has been planned before any of our hooks is called. So the join has
 * no inner plan, and reads its build side from that SubPlan.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "common/compat.h"
#include "common/settings.h"
#include "exec/conditions.h"
#include "exec/query_level.h"
#include "exec/subquery_scan.h"
#include "expr/equality.h"
#include "join/clauses.h"
#include "join/not_in.h"
#include "join/spec.h"

/* If a condition is NOT ANY or ALL of a subquery that runs only once, returns that. */
static SubPlan *
subplan_of(PlannerInfo *root, Expr *condition)
{
	bool is_negated = is_notclause(condition);
	SubPlan *subplan = (SubPlan *) (is_negated ? get_notclausearg(condition) : condition);

	if (!IsA(subplan, SubPlan) ||
		subplan->subLinkType != (is_negated ? ANY_SUBLINK : ALL_SUBLINK) ||
		subplan->parParam != NIL || list_length(subplan->paramIds) != 1 ||
		!(subplan->useHashTable ||
		  ExecMaterializesOutput(nodeTag(planner_subplan_get_plan(root, subplan)))))
		return NULL;
	return subplan;
}

/* A mutator that has the subquery's side of the test read the build side. */
static Node *
replace_output(Node *node, void *subplan)
{
	const Param *parameter = (Param *) node;

	if (node == NULL || !IsA(node, Param) || parameter->paramkind != PARAM_EXEC ||
		parameter->paramid != linitial_int(((SubPlan *) subplan)->paramIds))
		return expression_tree_mutator(node, replace_output, subplan);
	return (Node *) makeVar(INNER_VAR, 1, parameter->paramtype, parameter->paramtypmod,
							parameter->paramcollid, 0);
}

/* Returns the equality of such a condition, if it can be the join's key. */
static OpExpr *
key_of(PlannerInfo *root, Expr *condition)
{
	SubPlan *subplan = subplan_of(root, condition);
	OpExpr *key = subplan != NULL ? (OpExpr *) replace_output(subplan->testexpr, subplan) : NULL;

	if (key == NULL || !IsA(key, OpExpr) || list_length(key->args) != 2 ||
		!sf_can_evaluate((Node *) key) ||
		!equal(linitial(key->args), linitial(((OpExpr *) subplan->testexpr)->args)))
		return NULL;
	if (subplan->subLinkType == ALL_SUBLINK)
		key->opno = get_negator(key->opno);

	/* The server's own hashed operators are NULL only if an argument is. */
	if (!OidIsValid(key->opno) || key->opno >= FirstGenbkiObjectId || !op_strict(key->opno) ||
		!op_hashjoinable(key->opno, exprType(linitial(key->args))) || !sf_sides_hash_alike(key))
		return NULL;
	key->opfuncid = get_opcode(key->opno);
	return key;
}

/* Returns a relation's last such condition, unless it may guard one that the server tests later. */
static RestrictInfo *
find_not_in(PlannerInfo *root, const RelOptInfo *rel)
{
	List *ordered = NIL;
	ListCell *cell;

	foreach (cell, rel->baserestrictinfo)
	{
		if (lfirst_node(RestrictInfo, cell)->pseudoconstant)
			return NULL;
		ordered = sf_add_in_order(root, ordered, lfirst(cell));
	}
	for (int i = list_length(ordered) - 1; i >= 0; i--)
	{
		RestrictInfo *condition = list_nth(ordered, i);

		if (condition->security_level != llast_node(RestrictInfo, ordered)->security_level)
			break;
		if (key_of(root, condition->clause) != NULL)
			return condition;
		if (!sf_can_evaluate((Node *) condition->clause) || !sf_cannot_fail(condition->clause))
			break;
	}
	return NULL;
}

/* Copies a base relation without its paths and a NOT IN, but with that one's columns; or NULL. */
RelOptInfo *
sf_without_not_in(PlannerInfo *root, const RelOptInfo *rel)
{
	RestrictInfo *condition;
	PathTarget *columns;
	RelOptInfo *probe;

	if (!SF_SERVER_IS_TESTED || !sf_enable_join_pushdown || !enable_hashjoin ||
		root->glob->subplans == NIL || !bms_is_empty(rel->lateral_relids) ||
		sf_needs_server_joins(root) || (condition = find_not_in(root, rel)) == NULL ||
		(columns = sf_needed_columns(root, rel, list_make1(condition))) == NULL)
		return NULL;
	probe = memcpy(palloc(sizeof(RelOptInfo)), rel, sizeof(RelOptInfo));
	probe->baserestrictinfo = list_delete_ptr(list_copy(rel->baserestrictinfo), condition);
	cost_qual_eval(&probe->baserestrictcost, probe->baserestrictinfo, root);
	probe->rows =
		clamp_row_est(Min(rel->tuples, rel->rows / clause_selectivity(root, (Node *) condition, 0,
																	  JOIN_INNER, NULL)));
	probe->reltarget = columns;
	probe->pathlist = probe->partial_pathlist = NIL;
	return probe;
}

static Path *
make_path(PlannerInfo *root, RelOptInfo *rel, Path *probe)
{
	Expr *condition = find_not_in(root, rel)->clause;
	SubPlan *subplan = copyObjectImpl(subplan_of(root, condition));
	const Plan *build = planner_subplan_get_plan(root, subplan);
	OpExpr *key = key_of(root, condition);
	List *columns = probe->pathtarget->exprs;
	List *private;
	Cost building = build->total_cost + cpu_tuple_cost / 2 * build->plan_rows;
	Path *path;

	/* Partitions share the subplan, and so do the LIMIT 1 queries that stand for min and max. */
	bool owns_subplan = rel->reloptkind == RELOPT_BASEREL && root->limit_tuples != 1;

	linitial(key->args) = sf_refer_to_child(linitial(key->args), probe);
	fix_opfuncids((Node *) key);
	subplan->testexpr = NULL;
	subplan->useHashTable = false;
	private = list_make5(makeInteger(JOIN_ANTI), makeBoolean(false), list_make1(key), NIL,
						 sf_refer_to_child((Node *) columns, probe));
	private = list_concat(private, list_make2(NIL, makeBoolean(owns_subplan)));
	path = sf_make_path(
		&sf_join_operator, rel, rel->reltarget, list_make1(probe),
		(SfPlanParts){columns, NIL, private, lcons(subplan, sf_parameters_in((Node *) key))});
	path->rows = clamp_row_est(probe->rows * rel->rows / probe->parent->rows);
	path->startup_cost += building;
	path->total_cost += building + SF_BATCH_COST_FACTOR * cpu_operator_cost * probe->rows;
	return path;
}

/* Would the server run that NOT IN without a hash table, and does either side read files? */
bool
sf_not_in_loops_over_files(PlannerInfo *root, RelOptInfo *rel)
{
	const SubPlan *subplan = subplan_of(root, find_not_in(root, rel)->clause);
	PlannerInfo *below = list_nth(root->glob->subroots, subplan->plan_id - 1);

	return !subplan->useHashTable && (sf_reads_files(root, list_make1(rel)) ||
									  sf_reads_files(below, sf_relations_of(below, NULL)));
}

/* Offers a relation the join above each path of that copy. */
void
sf_add_not_in_paths(PlannerInfo *root, RelOptInfo *rel, const RelOptInfo *probe)
{
	ListCell *cell;

	foreach (cell, probe->pathlist)
		add_path(rel, make_path(root, rel, lfirst(cell)));
	foreach (cell, probe->partial_pathlist)
		add_partial_path(rel, make_path(root, rel, lfirst(cell)));
}
