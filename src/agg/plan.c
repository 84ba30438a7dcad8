/*
 * plan.c
 *		The paths that group and aggregate on batches, for GROUP BY and for SELECT DISTINCT.
 *
 *	Gather									if parallel
 *	  -> Custom Scan (simd_fdw aggregate)	returns finished groups that pass HAVING
 *		-> any path of the input			without the projection, which the node computes
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_aggregate.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"
#include "parser/parse_oper.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/selfuncs.h"

#include "agg/agg.h"
#include "agg/aggregates.h"
#include "agg/node.h"
#include "exec/limit.h"

/* What the paths for one grouped relation have in common. */
typedef struct Grouping
{
	PlannerInfo *root;
	RelOptInfo *input;
	RelOptInfo *output;
	PathTarget *target;
	List *having;
	List *keys;
	List *equalities;
	List *calls;
	Bitmapset *call_numbers;
	List *arguments;
	List *argument_of;
	bool is_serial; /* some state cannot pass between processes */
	const char *refusal;
} Grouping;

static bool
refuse(Grouping *grouping, const char *reason)
{
	grouping->refusal = reason;
	return false;
}

/* Adds a key. One more must fit, for a DISTINCT aggregate's argument. */
static bool
add_key(Grouping *grouping, Node *key, Oid equality, bool hashable)
{
	if (!hashable)
		return refuse(grouping, "a group key cannot be hashed");
	if (!sf_can_evaluate(key))
		return refuse(grouping, sf_why_not_native((Expr *) key));
	if (list_length(grouping->keys) == SF_MAX_GROUP_KEYS - 1)
		return refuse(grouping,
					  psprintf("there are more than %d group keys", SF_MAX_GROUP_KEYS - 1));
	grouping->keys = lappend(grouping->keys, key);
	grouping->equalities = lappend_oid(grouping->equalities, equality);
	return true;
}

static bool
add_clauses(Grouping *grouping, List *clauses, List *targets)
{
	ListCell *cell;

	foreach (cell, clauses)
	{
		SortGroupClause *clause = lfirst_node(SortGroupClause, cell);

		if (!add_key(grouping, get_sortgroupclause_expr(clause, targets), clause->eqop,
					 clause->hashable))
			return false;
	}
	return true;
}

/* Returns an aggregate's argument, made NULL where its FILTER refuses a row; NULL for count(*). */
static Expr *
argument_of(const Aggref *call)
{
	Expr *argument = call->args != NIL ? linitial_node(TargetEntry, call->args)->expr : NULL;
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

/* Adds an aggregate, unless it has been. The planner gives equal ones the same number. */
static bool
add_call(Grouping *grouping, Aggref *call)
{
	const SfAggregateFunction *function;
	Expr *argument = argument_of(call);
	int position = argument != NULL ? 0 : -1;

	if (bms_is_member(call->aggno, grouping->call_numbers))
		return true;
	function = sf_find_aggregate(call);
	if (function == NULL)
		return refuse(grouping,
					  psprintf("aggregate %s needs the server", format_procedure(call->aggfnoid)));
	if (call->aggorder != NIL && !AGGKIND_IS_ORDERED_SET(call->aggkind))
		return refuse(grouping, "an aggregate has ORDER BY");
	if (call->aggdistinct != NIL && (function->depends_on_order ||
									 !linitial_node(SortGroupClause, call->aggdistinct)->hashable))
		return refuse(grouping,
					  psprintf("DISTINCT in %s needs a sort", format_procedure(call->aggfnoid)));
	if (!sf_can_evaluate((Node *) argument))
		return refuse(grouping, sf_why_not_native(argument));

	while (argument != NULL && position < list_length(grouping->arguments) &&
		   !equal(list_nth(grouping->arguments, position), argument))
		position++;
	if (position == list_length(grouping->arguments))
		grouping->arguments = lappend(grouping->arguments, argument);
	grouping->argument_of = lappend_int(grouping->argument_of, position);
	grouping->is_serial |= function->state->is_serial;
	grouping->calls = lappend(grouping->calls, call);
	grouping->call_numbers = bms_add_member(grouping->call_numbers, call->aggno);
	return true;
}

/* Is a column the same in all rows of a group, because the keys hold its table's primary key? */
static bool
depends_on_keys(const Grouping *grouping, const Var *column)
{
	const RangeTblEntry *table = planner_rt_fetch(column->varno, grouping->root);
	List *constraints = NIL;

	return table->rtekind == RTE_RELATION &&
		   (!table->inh || table->relkind == RELKIND_PARTITIONED_TABLE) &&
		   check_functional_grouping(table->relid, column->varno, 0, grouping->keys, &constraints);
}

/*
 * A walker that adds what the result and HAVING need beside the keys, and stops if it cannot. A
 * column that depends on the keys becomes one, which changes nothing. The planner may also ask for
 * any row's value of a column within a key, to compute that key again in a later step.
 */
static bool
lacks_column(Node *node, void *context)
{
	Grouping *grouping = context;
	Oid equality;
	bool hashable;

	if (node == NULL || list_member(grouping->keys, node))
		return false;
	if (IsA(node, Aggref))
		return !add_call(grouping, (Aggref *) node);
	if (IsA(node, GroupingFunc))
		return !refuse(grouping, "the query calls GROUPING");
	if (!IsA(node, Var) && !IsA(node, PlaceHolderVar))
		return expression_tree_walker(node, lacks_column, context);
	if (!IsA(node, Var) || !depends_on_keys(grouping, (Var *) node))
		return !refuse(grouping, "a group key is computed again from its columns");
	get_sort_group_operators(exprType(node), false, false, false, NULL, &equality, NULL, &hashable);
	return !add_key(grouping, node, equality, hashable);
}

static Cost
cost_of(PlannerInfo *root, Node *expression)
{
	QualCost cost;

	cost_qual_eval_node(&cost, expression, root);
	return cost.per_tuple;
}

/* Sorts conditions as the server's own Agg would, since one may guard against another's error. */
static List *
cheapest_first(PlannerInfo *root, List *conditions)
{
	List *sorted = NIL;
	ListCell *cell;

	foreach (cell, conditions)
	{
		Cost cost = cost_of(root, lfirst(cell));
		int place = list_length(sorted);

		while (place > 0 && cost_of(root, list_nth(sorted, place - 1)) > cost)
			place--;
		sorted = list_insert_nth(sorted, place, lfirst(cell));
	}
	return sorted;
}

/*
 * Returns what the node costs for each input row, without what its child has computed. The planner
 * may look up the columns of what it costs, so it must not be shown those that refer to the child.
 */
static Cost
cost_of_row(const Grouping *grouping, const Path *child)
{
	Cost inputs = cost_of(grouping->root, (Node *) list_make2(grouping->keys, grouping->arguments));

	return Max(0, inputs - child->pathtarget->cost.per_tuple) +
		   cpu_operator_cost * (list_length(grouping->keys) + list_length(grouping->calls));
}

/* Makes the node's path above a path of the input, or returns NULL if that lacks a column. */
static Path *
make_path(PlannerInfo *root, const Grouping *grouping, Path *child, double ngroups)
{
	List *inputs =
		(List *) sf_refer_to_child((Node *) list_make2(grouping->keys, grouping->arguments), child);
	Cost each_row = cost_of_row(grouping, child);
	SfPlanParts parts = {.columns = list_concat_copy(grouping->keys, grouping->calls),
						 .conditions = cheapest_first(root, grouping->having)};
	Path *path;

	if (inputs == NULL)
		return NULL;
	parts.private =
		list_make4(linitial(inputs), grouping->equalities, lsecond(inputs), grouping->argument_of);

	/* The server would take a parameter that is also a key for a column, so such keys are refused.
	 */
	parts.expressions = sf_parameters_in((Node *) inputs);
	path = sf_make_path(&sf_aggregate_operator, grouping->output, grouping->target,
						list_make1(child), parts);
	path->rows = clamp_row_est(ngroups *
							   clauselist_selectivity(root, grouping->having, 0, JOIN_INNER, NULL));
	path->startup_cost =
		SF_TIE_FACTOR * child->total_cost + SF_BATCH_COST_FACTOR * each_row * child->rows;
	path->total_cost = path->startup_cost + grouping->target->cost.startup +
					   SF_BATCH_COST_FACTOR * cost_of(root, (Node *) grouping->having) * ngroups +
					   (cpu_tuple_cost + grouping->target->cost.per_tuple) * path->rows;
	return path;
}

/* The same, without the input's projection if the columns below that will do. */
static Path *
make_path_above(PlannerInfo *root, const Grouping *grouping, Path *child, double ngroups)
{
	Path *path = make_path(root, grouping, sf_without_projection(child), ngroups);

	return path != NULL ? path : make_path(root, grouping, child, ngroups);
}

/*
 * Returns how many groups there are likely to be. The planner takes an expression to have as many
 * values as its column, though people group by one such as date_trunc in order to have few. So this
 * is the geometric mean of its estimate and of that for the keys that are plain columns.
 */
static double
likely_groups(PlannerInfo *root, const Grouping *grouping, double ngroups)
{
	double nrows = grouping->input->cheapest_total_path->rows;
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, grouping->keys)
		if (IsA(strip_implicit_coercions(lfirst(cell)), Var))
			columns = lappend(columns, lfirst(cell));
	return sqrt(ngroups * estimate_num_groups(root, columns, nrows, NULL, NULL));
}

/* Offers the plan in which each process finishes a share of the groups. */
static void
add_parallel_path(PlannerInfo *root, const Grouping *grouping, Path *child, double ngroups)
{
	double nprocesses = child->parallel_workers + (parallel_leader_participation ? 1 : 0);
	Path *path = make_path_above(root, grouping, child, Max(1, ngroups / nprocesses));
	double rows;
	double sent;
	Path *gather;

	if (path == NULL)
		return;
	path->parallel_aware = true;
	rows = Min(ngroups, path->rows * nprocesses);
	gather =
		(Path *) create_gather_path(root, grouping->output, path, grouping->target, NULL, &rows);

	/*
	 * Only the best groups will pass the Gather, but this path must survive until that is planned.
	 */
	sent = Min(rows, sf_top_n_bound(root) * nprocesses);
	sent = Min(sent, likely_groups(root, grouping, ngroups));
	gather->total_cost -= parallel_tuple_cost * (rows - sent);
	add_path(grouping->output, gather);
}

/* Offers serial plans, and a parallel one if the input has a partial path. */
static const char *
add_paths(PlannerInfo *root, Grouping *grouping)
{
	RelOptInfo *input = grouping->input;
	double ngroups = 1;
	ListCell *cell;

	foreach (cell, grouping->keys)
		if (IsA(lfirst(cell), Param))
			return "a group key is a parameter";
	if (grouping->keys != NIL)
		ngroups =
			estimate_num_groups(root, grouping->keys, input->cheapest_total_path->rows, NULL, NULL);
	foreach (cell, input->pathlist)
	{
		Path *child = lfirst(cell);
		Path *path;

		if (child->param_info != NULL ||
			(child != input->cheapest_total_path && !sf_makes_batches(child)))
			continue;
		path = make_path_above(root, grouping, child, ngroups);
		if (path != NULL)
			add_path(grouping->output, path);
	}
	if (grouping->output->consider_parallel && !grouping->is_serial &&
		input->partial_pathlist != NIL)
		add_parallel_path(root, grouping, linitial(input->partial_pathlist), ngroups);
	return NULL;
}

/* Offers paths for a query's aggregates and GROUP BY. */
const char *
sf_add_aggregate_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped,
					   const GroupPathExtraData *extra)
{
	Grouping grouping = {.root = root,
						 .input = input,
						 .output = grouped,
						 .target = grouped->reltarget,
						 .having = (List *) extra->havingQual};

	if (root->parse->groupingSets != NIL)
		return "the query has grouping sets";
	if (!add_clauses(&grouping, root->parse->groupClause, extra->targetList) ||
		lacks_column((Node *) list_make2(grouped->reltarget->exprs, grouping.having), &grouping))
		return grouping.refusal;
	return grouping.keys != NIL || grouping.calls != NIL ? add_paths(root, &grouping) : NULL;
}

/* Offers paths for SELECT DISTINCT, whose every column is a key. */
const char *
sf_add_distinct_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *distinct)
{
	Grouping grouping = {.root = root,
						 .input = input,
						 .output = distinct,
						 .target = input->cheapest_total_path->pathtarget};

	if (root->parse->hasDistinctOn)
		return "the query has DISTINCT ON";
	if (!add_clauses(&grouping, root->parse->distinctClause, root->processed_tlist))
		return grouping.refusal;
	if (list_difference(grouping.target->exprs, grouping.keys) != NIL)
		return NULL;
	return add_paths(root, &grouping);
}
