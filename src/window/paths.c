/*
 * paths.c
 *		The path of one node that computes windows.
 */
#include "postgres.h"

#include <math.h>

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/tlist.h"
#include "utils/selfuncs.h"

#include "window/paths.h"
#include "window/support.h"
#include "window/window.h"

typedef struct ColumnSearch
{
	List *columns;
	List *used;
} ColumnSearch;

/* Returns the SortGroupClauses by which a window's rows are sorted. */
List *
sf_window_keys(const WindowClause *clause)
{
	return list_concat_copy(clause->partitionClause, clause->orderClause);
}

List *
sf_window_pathkeys(PlannerInfo *root, const WindowClause *clause)
{
	return make_pathkeys_for_sortclauses(root, sf_window_keys(clause), root->processed_tlist);
}

static bool
add_used_columns(Node *node, void *context)
{
	ColumnSearch *search = context;

	if (node == NULL || !list_member(search->columns, node))
		return expression_tree_walker(node, add_used_columns, context);
	search->used = list_append_unique(search->used, node);
	return false;
}

/* Returns those of some columns that an expression, or a list of them, is computed from. */
List *
sf_columns_used(Node *expression, List *columns)
{
	ColumnSearch search = {columns, NIL};

	add_used_columns(expression, &search);
	return search.used;
}

/* Returns some calls without FILTER, whose arguments read these columns; NIL if one is lacking. */
List *
sf_calls_above(List *calls, List *columns)
{
	Path below = {.pathtarget = &(PathTarget){.exprs = columns}};
	List *result = NIL;
	ListCell *cell;

	foreach (cell, calls)
	{
		WindowFunc *call = sf_without_filter(lfirst(cell));

		if (call->args != NIL &&
			(call->args = (List *) sf_refer_to_child((Node *) call->args, &below)) == NIL)
			return NIL;
		result = lappend(result, call);
	}
	return result;
}

/* Returns a Var for the place that each expression has among some columns. */
static List *
vars_for(List *expressions, List *columns)
{
	List *all = list_copy(columns);
	List *vars = NIL;
	ListCell *cell;

	foreach (cell, expressions)
	{
		int column = sf_find_or_add(&all, lfirst(cell));

		if (column == list_length(columns))
			elog(ERROR, "the input of a window lacks a column");
		vars = lappend(vars, sf_column_var(OUTER_VAR, column, lfirst(cell)));
	}
	return vars;
}

static List *
expressions_of(const SfWindowStep *step, List *keys)
{
	return get_sortgrouplist_exprs(keys, step->root->processed_tlist);
}

/* Returns Vars for all of a child's columns, of which several may be equal. */
static List *
all_columns(const Path *child)
{
	List *vars = NIL;
	ListCell *cell;

	foreach (cell, child->pathtarget->exprs)
		vars = lappend(vars, sf_column_var(OUTER_VAR, foreach_current_index(cell), lfirst(cell)));
	return vars;
}

/* Returns the path that leaves only candidates for a step's conditions, or NULL if none helps. */
Path *
sf_make_best_rows_path(const SfWindowStep *step, Path *child)
{
	const WindowClause *clause = linitial(step->clauses);
	SfBestRows best = sf_find_best_rows(step->conditions, step->clauses, step->calls);
	int npartition = list_length(clause->partitionClause);
	List *order = list_truncate(sf_window_keys(clause), npartition + 1);
	List *keys = expressions_of(step, order);
	List *columns = child->pathtarget->exprs;
	double ngroups;
	Path *path;

	if (best.count == 0 || (clause->orderClause != NIL && !sf_has_ranks(llast(keys), llast(order))))
		return NULL;
	path = sf_make_path(
		&sf_best_rows_operator, step->rel, child->pathtarget, list_make1(child),
		(SfPlanParts){.columns = columns,
					  .private = lappend(
						  list_make5(all_columns(child), vars_for(keys, columns), order, NIL, NIL),
						  list_make3_int(npartition, best.count, best.is_dense))});
	ngroups = estimate_num_groups(step->root, expressions_of(step, clause->partitionClause),
								  child->rows, NULL, NULL);
	path->rows = clamp_row_est(Min(child->rows, ngroups * best.count));
	path->startup_cost = path->total_cost =
		child->total_cost + SF_BATCH_COST_FACTOR * cpu_operator_cost * child->rows;
	return path;
}

/* Returns how many leading keys need only bring equal values together. */
static int
count_grouping_keys(const SfWindowStep *step)
{
	int count = step->keeps_order ? 0 : INT_MAX;
	ListCell *cell;

	/* Without any keys, a window is content with every order. */
	foreach (cell, step->clauses)
		if (foreach_current_index(cell) == 0 || lfirst_node(WindowClause, cell)->orderClause != NIL)
			count = Min(count, list_length(lfirst_node(WindowClause, cell)->partitionClause));
	return count;
}

static void
set_costs(const SfWindowStep *step, Path *path, const Path *child, int nkeys, bool are_totals)
{
	bool is_sorted =
		are_totals || pathkeys_contained_in(sf_window_pathkeys(step->root, linitial(step->clauses)),
											child->pathkeys);
	double comparisons = is_sorted ? nkeys : 2 * log2(child->rows + 1);

	path->startup_cost = nkeys > 0 || are_totals ? child->total_cost : child->startup_cost;
	path->total_cost = child->total_cost + SF_BATCH_COST_FACTOR * child->rows *
											   (cpu_operator_cost * comparisons + cpu_tuple_cost +
												cpu_operator_cost * list_length(step->calls));
	path->startup_cost += SF_BATCH_COST_FACTOR * child->rows * cpu_operator_cost * comparisons;
	path->startup_cost *= SF_TIE_FACTOR;
	path->total_cost *= SF_TIE_FACTOR;
}

/* Returns the path of a step, with the operator for totals or the one that sorts. */
Path *
sf_make_window_path(const SfWindowStep *step, Path *child, bool are_totals)
{
	const WindowClause *clause = linitial(step->clauses);
	List *order = sf_window_keys(clause);
	List *keys = expressions_of(step, order);
	int ngrouping = are_totals ? list_length(keys) : count_grouping_keys(step);
	List *inputs = child->pathtarget->exprs;
	List *vars = all_columns(child);
	SfPlanParts parts = {.conditions = step->conditions};
	List *calls;
	Path *path;

	/* A sort carries no column that is not needed. */
	if (!are_totals && keys != NIL)
	{
		inputs = sf_columns_used(
			(Node *) list_make4(keys, step->calls, step->conditions, step->target->exprs), inputs);
		vars = vars_for(inputs, child->pathtarget->exprs);
	}
	calls = sf_calls_above(step->calls, inputs);
	parts.columns = list_concat_copy(inputs, step->calls);
	parts.private = lappend(list_make5(vars, vars_for(keys, inputs), order, calls, step->clauses),
							list_make1_int(ngrouping));
	for (int i = 0; i < list_length(calls); i++)
		parts.expressions =
			list_concat(parts.expressions,
						sf_parameters_in((Node *) list_nth_node(WindowFunc, calls, i)->args));
	path = sf_make_path(are_totals ? &sf_totals_operator : &sf_window_operator, step->rel,
						step->target, list_make1(child), parts);
	if (keys == NIL)
		path->pathkeys = child->pathkeys;
	else if (ngrouping == 0)
		path->pathkeys = sf_window_pathkeys(step->root, clause);
	set_costs(step, path, child, list_length(keys), are_totals);
	return path;
}
