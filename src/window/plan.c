/*
 * plan.c
 *		The paths for a query's windows, and for DISTINCT ON.
 *
 * The server has put the windows in an order that needs few sorts, with a WindowAgg for each, and
 * has turned conditions such as rank() <= 3 into run conditions. We follow that chain. A window
 * whose keys are the first ones of the window before joins that one's node. One that we cannot
 * compute stays a WindowAgg.
 *
 * A run condition that fails for a row fails for the rest of its partition, so it is the same as a
 * filter. As in the server's plan, only the last window may drop rows.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/tlist.h"
#include "utils/fmgroids.h"

#include "common/compat.h"
#include "common/settings.h"
#include "sort/sort.h"
#include "window/paths.h"
#include "window/support.h"
#include "window/window.h"

/* A link of our chain. */
typedef struct Link
{
	SfWindowStep step;
	const WindowAggPath *server; /* if it stays the server's */
	bool are_totals;
} Link;

/* Says why no node of ours can read a relation's columns, or returns NULL. */
static const char *
why_not_input(PlannerInfo *root, const RelOptInfo *input)
{
	ListCell *cell;

	/* A plan finds a column by its expression, which does not tell these apart from their likes. */
	foreach (cell, input->cheapest_total_path->pathtarget->exprs)
		if (contain_volatile_functions(lfirst(cell)))
			return "an expression calls a volatile function";
		else if (root->parse->groupingSets != NIL && IsA(lfirst(cell), Const))
			return "a grouping set has a constant";
	return NULL;
}

/* Returns the calls over a window. The conditions may have them in a form of their own. */
static List *
calls_of(const WindowAggPath *window)
{
	List *calls = NIL;
	ListCell *cell;

	foreach (cell,
			 pull_var_clause(
				 (Node *) list_make2(window->path.pathtarget->exprs, sf_run_conditions(window)),
				 PVC_INCLUDE_WINDOWFUNCS | PVC_INCLUDE_AGGREGATES | PVC_INCLUDE_PLACEHOLDERS))
		if (IsA(lfirst(cell), WindowFunc) &&
			lfirst_node(WindowFunc, cell)->winref == window->winclause->winref)
			calls = list_append_unique(calls, lfirst(cell));
	return calls;
}

/* Says why a window stays the server's. If it may stop, the server would not compute all rows. */
static const char *
why_not_ours(const WindowAggPath *window, List *calls, List *columns, bool may_stop)
{
	const WindowClause *clause = window->winclause;
	const char *reason = sf_why_not_window(clause, calls);
	ListCell *cell;

	if (reason != NULL)
		return reason;
	calls = sf_calls_above(calls, columns);
	if (calls == NIL)
		return "a window function's argument is not among its input";
	foreach (cell, calls)
		for (int i = 0; i < list_length(lfirst_node(WindowFunc, cell)->args); i++)
			if (!sf_can_evaluate(list_nth(lfirst_node(WindowFunc, cell)->args, i)))
				return sf_why_not_native(list_nth(lfirst_node(WindowFunc, cell)->args, i));
	if (may_stop && (sf_window_may_fail(clause, calls) ||
					 (sf_run_conditions(window) != NIL && sf_window_keys(clause) == NIL)))
		return "a condition stops a window early";
	return NULL;
}

/* Returns the WindowAgg below another, or NULL. */
static const WindowAggPath *
window_below(const WindowAggPath *window)
{
	const Path *path = window->subpath;

	if (IsA(path, SortPath) || IsA(path, IncrementalSortPath))
		path = ((const SortPath *) path)->subpath;
	return IsA(path, WindowAggPath) && path->parent == window->path.parent
			   ? (const WindowAggPath *) path
			   : NULL;
}

/* Are one window's keys the first ones of another? */
static bool
shares_order(const WindowClause *clause, const WindowClause *other)
{
	List *keys = sf_window_keys(clause);

	return equal(keys, list_truncate(sf_window_keys(other), list_length(keys)));
}

/* Returns a link for each window, from the first to the last. Sets why any is the server's. */
static List *
make_links(PlannerInfo *root, const WindowAggPath *window, List *columns, const char **refusal)
{
	List *links = NIL;

	for (bool may_stop = false; window != NULL; window = window_below(window))
	{
		Link *link = palloc0(sizeof(Link));
		List *calls = calls_of(window);
		const char *reason;

		may_stop |= sf_run_conditions(window) != NIL;
		reason = why_not_ours(window, calls, columns, may_stop);
		link->step = (SfWindowStep){.root = root,
									.rel = window->path.parent,
									.clauses = list_make1(window->winclause),
									.calls = calls,
									.target = window->path.pathtarget};
		if (window->topwindow)
			link->step.conditions = list_concat_copy(window->qual, sf_run_conditions(window));
		if (reason != NULL)
		{
			link->server = window;
			*refusal = reason;
		}
		else
			link->are_totals = sf_are_totals(window->winclause, calls) &&
							   (root->tuple_fraction <= 0 ||
								!sf_arguments_may_fail(sf_calls_above(calls, columns)));
		links = lcons(link, links);
		may_stop &= IsA(window->subpath, WindowAggPath);
	}
	return links;
}

/* Joins links whose windows need no sort of their own to those before them. */
static List *
join_links(List *links)
{
	List *joined = NIL;
	ListCell *cell;

	foreach (cell, links)
	{
		const Link *link = lfirst(cell);
		Link *last = joined != NIL ? llast(joined) : NULL;

		if (last == NULL || last->server != NULL || link->server != NULL || last->are_totals ||
			!shares_order(linitial(link->step.clauses), linitial(last->step.clauses)))
		{
			joined = lappend(joined, lfirst(cell));
			continue;
		}
		last->step.clauses = list_concat(last->step.clauses, link->step.clauses);
		last->step.calls = list_concat(last->step.calls, link->step.calls);
		last->step.conditions = link->step.conditions;
		last->step.target = link->step.target;
	}
	return joined;
}

/* Would a step's order serve a later ORDER BY or DISTINCT, at least in part? */
static bool
is_order_wanted(const SfWindowStep *step)
{
	const PlannerInfo *root = step->root;
	List *first = list_truncate(sf_window_pathkeys(step->root, linitial(step->clauses)), 1);

	return first != NIL && (pathkeys_contained_in(first, root->sort_pathkeys) ||
							pathkeys_contained_in(first, root->distinct_pathkeys));
}

/* Tells each link what those after it need: their columns and no others, and perhaps its order. */
static void
fit_links(List *links)
{
	Link *next = llast(links);

	next->step.keeps_order = is_order_wanted(&next->step);
	for (int i = list_length(links) - 2; i >= 0; next = list_nth(links, i--))
	{
		Link *link = list_nth(links, i);
		const SfWindowStep *later = &next->step;
		const PathTarget *all = link->step.target;
		List *keys = get_sortgrouplist_exprs(sf_window_keys(linitial(later->clauses)),
											 later->root->processed_tlist);
		List *used = sf_columns_used(
			(Node *) list_make4(keys, later->calls, later->conditions, later->target->exprs),
			all->exprs);

		link->step.keeps_order = next->server != NULL;
		if (link->server != NULL || next->server != NULL)
			continue;
		link->step.target = create_empty_pathtarget();
		for (int k = 0; k < list_length(all->exprs); k++)
			if (list_member(used, list_nth(all->exprs, k)))
				add_column_to_pathtarget(link->step.target, list_nth(all->exprs, k),
										 get_pathtarget_sortgroupref(all, k));
		set_pathtarget_cost_width(later->root, link->step.target);
	}
}

/* Returns our sort if it can be had, and else the server's. */
static Path *
make_sort(const SfWindowStep *step, Path *child, List *pathkeys)
{
	Path *path = sf_make_sorted_path(step->root, step->rel, child,
									 sf_window_keys(linitial(step->clauses)), pathkeys);

	return path != NULL ? path
						: (Path *) create_sort_path(step->root, step->rel, child, pathkeys, -1);
}

/* Returns a copy of a WindowAgg above another child. */
static Path *
make_server_path(const Link *link, Path *child)
{
	const SfWindowStep *step = &link->step;
	WindowAggPath *window =
		memcpy(palloc(sizeof(WindowAggPath)), link->server, sizeof(WindowAggPath));
	List *pathkeys = sf_window_pathkeys(step->root, window->winclause);

	if (!pathkeys_contained_in(pathkeys, child->pathkeys))
		child = make_sort(step, child, pathkeys);
	window->path.startup_cost += child->startup_cost - window->subpath->startup_cost;
	window->path.total_cost += child->total_cost - window->subpath->total_cost;
	window->path.parallel_safe = step->rel->consider_parallel && child->parallel_safe;
	window->path.parallel_workers = child->parallel_workers;
	window->path.pathkeys = child->pathkeys;
	window->subpath = child;
	return &window->path;
}

/* Returns the chain's path above a child, which may have been reduced to the best rows already. */
static Path *
make_chain(List *links, Path *path, bool is_reduced)
{
	ListCell *cell;

	foreach (cell, links)
	{
		const Link *link = lfirst(cell);
		Path *best =
			link->server != NULL || is_reduced ? NULL : sf_make_best_rows_path(&link->step, path);

		path = link->server != NULL
				   ? make_server_path(link, path)
				   : sf_make_window_path(&link->step, best != NULL ? best : path, link->are_totals);
	}
	return path;
}

/* Adds a path that has the rows of the server's. */
static void
offer(RelOptInfo *output, Path *path, double rows)
{
	path->rows = rows;
	add_path(output, path);
}

/* Offers the chain above each of the input's paths, and above workers that pick the best rows. */
static void
add_paths(List *links, RelOptInfo *input, RelOptInfo *output)
{
	const Link *first = linitial(links);
	const SfWindowStep *step = &first->step;
	bool reads_all = first->are_totals || sf_window_keys(linitial(step->clauses)) != NIL;
	double rows = ((Path *) linitial(output->pathlist))->rows;
	Path *best = NULL;
	ListCell *cell;

	if (input->partial_pathlist != NIL && output->consider_parallel && first->server == NULL)
		best = sf_make_best_rows_path(step, linitial(input->partial_pathlist));
	if (best != NULL)
	{
		double gathered = best->rows * (best->parallel_workers + 1);

		best = (Path *) create_gather_path(step->root, output, best, best->pathtarget, NULL,
										   &gathered);
		offer(output, make_chain(links, best, true), rows);
	}

	/* Rows that must be taken from the server's nodes one by one are best left to its own. */
	foreach (cell, input->pathlist)
		if (((Path *) lfirst(cell))->param_info == NULL &&
			(sf_makes_batches(lfirst(cell)) ||
			 (reads_all && lfirst(cell) == input->cheapest_total_path)))
			offer(output, make_chain(links, lfirst(cell), false), rows);
}

/* Offers paths for a query's window functions. */
const char *
sf_add_window_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output)
{
	const char *refusal = why_not_input(root, input);
	const WindowAggPath *last = linitial(output->pathlist);
	List *links;

	if (!sf_enable_window_pushdown)
		return NULL;
	if (refusal != NULL || !IsA(last, WindowAggPath))
		return refusal;
	links =
		join_links(make_links(root, last, input->cheapest_total_path->pathtarget->exprs, &refusal));

	/* add_path may free the last of the server's paths. */
	if (((Link *) llast(links))->server != NULL)
		((Link *) llast(links))->server = memcpy(palloc(sizeof(*last)), last, sizeof(*last));
	fit_links(links);
	add_paths(links, input, output);
	return refusal;
}

/* Returns the condition call < 2. */
static Expr *
is_first(WindowFunc *call)
{
	Const *two =
		makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(2), false, FLOAT8PASSBYVAL);
	Expr *condition = make_opclause(Int8LessOperator, BOOLOID, false, (Expr *) call, (Expr *) two,
									InvalidOid, InvalidOid);

	set_opfuncid((OpExpr *) condition);
	return condition;
}

/*
 * Offers paths for DISTINCT ON, as a window of which only the rows with the number 1 are kept. A
 * DISTINCT after windows is planned so too, as it must pass on their keys beside its own.
 */
const char *
sf_add_distinct_on_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output)
{
	const char *refusal = why_not_input(root, input);
	WindowClause *clause = makeNode(WindowClause);
	WindowFunc *number = makeNode(WindowFunc);
	Link link = {0};

	if (!sf_enable_window_pushdown)
		return NULL;
	if (refusal != NULL)
		return refusal;
	if (!grouping_is_sortable(root->parse->distinctClause))
		return "a key of DISTINCT cannot be sorted";

	/* With constant keys and no order, the server's plan stops at the first row. */
	if (root->distinct_pathkeys == NIL && root->sort_pathkeys == NIL)
		return NULL;
	clause->partitionClause = root->parse->distinctClause;
	clause->orderClause = list_difference(root->parse->sortClause, root->parse->distinctClause);
	clause->frameOptions = FRAMEOPTION_DEFAULTS;
	number->winfnoid = F_ROW_NUMBER;
	number->wintype = INT8OID;
	link.step = (SfWindowStep){.root = root,
							   .rel = output,
							   .clauses = list_make1(clause),
							   .calls = list_make1(number),
							   .conditions = list_make1(is_first(number)),
							   .target = input->cheapest_total_path->pathtarget,
							   .keeps_order = root->sort_pathkeys != NIL};
	add_paths(list_make1(&link), input, output);
	return NULL;
}
