/*
 * plan.c
 *		The paths in which our sort takes the place of the server's.
 *
 *	Limit									unless the sort does its work too
 *	  -> Gather Merge						if parallel
 *		-> Custom Scan (simd_fdw sort)
 *		  -> a path that makes batches
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"

#include "common/compat.h"
#include "common/settings.h"
#include "exec/query_level.h"
#include "sort/sort.h"

/*
 * The server moves a row as one tuple, and we move each value. So it is faster for rows on disk
 * that have many columns, or that are long and so many times work_mem that they are merged in
 * passes.
 */
#define MANY_COLUMNS 16
#define LONG_ROW 64
#define MANY_RUNS 64

/* A guess spares converting all but the key of most rows, which is about this share of a scan. */
#define GUESS_FACTOR 0.5

/* What is asked of a sort. */
typedef struct Order
{
	List *clauses;
	List *pathkeys;
	List *counts; /* see SfSortPrivate */
	int flags;
	Const *guess;
} Order;

/* Returns the node's private list; or NIL if the child lacks a key, or all keys are constant. */
static List *
make_private(PlannerInfo *root, const Path *child, Order order)
{
	List *keys = NIL;
	List *clauses = NIL;
	ListCell *cell;

	foreach (cell, order.clauses)
	{
		Node *key =
			sf_refer_to_child(get_sortgroupclause_expr(lfirst(cell), root->processed_tlist), child);

		if (key != NULL && IsA(key, Const))
			continue;
		if (key == NULL || !IsA(key, Var))
			return NIL;
		keys = lappend(keys, key);
		clauses = lappend(clauses, lfirst(cell));
	}
	return keys != NIL ? list_make4(keys, clauses, makeInteger(order.flags), order.guess) : NIL;
}

/* Columns are found by their expressions, so two calls of a volatile function would be one. */
static Path *
make_path(PlannerInfo *root, RelOptInfo *rel, Path *child, Order order)
{
	List *columns = child->pathtarget->exprs;
	List *private = make_private(root, child, order);
	double bound = order.counts != NIL ? sf_top_n_bound(root) : INFINITY;
	const Path *ordinary;
	Path *path;

	if (!sf_enable_sort_pushdown || !enable_sort || private == NIL || root->rowMarks != NIL ||
		contain_volatile_functions((Node *) columns))
		return NULL;
	path = sf_make_path(
		&sf_sort_operator, rel, child->pathtarget, list_make1(child),
		(SfPlanParts){.columns = columns, .private = private, .expressions = order.counts});
	ordinary =
		(Path *) create_sort_path(root, rel, child, order.pathkeys, isinf(bound) ? -1 : bound);
	path->pathkeys = order.pathkeys;
	path->startup_cost = (order.guess != NULL ? GUESS_FACTOR : SF_TIE_FACTOR) * child->total_cost +
						 SF_BATCH_COST_FACTOR * (ordinary->startup_cost - child->total_cost);
	path->total_cost = path->startup_cost + SF_BATCH_COST_FACTOR * cpu_operator_cost * child->rows;
	return path;
}

/*
 * Makes a path that has a child's columns in the order of some SortGroupClauses of the query's
 * target list, for which the pathkeys stand. Returns NULL if the sort must be the server's.
 */
Path *
sf_make_sorted_path(PlannerInfo *root, RelOptInfo *rel, Path *child, List *clauses, List *pathkeys)
{
	return make_path(root, rel, child, (Order){.clauses = clauses, .pathkeys = pathkeys});
}

/* A walker that finds a part of the counts that setrefs.c would take for one of these columns. */
static bool
uses_column(Node *node, void *columns)
{
	if (node == NULL || IsA(node, Const))
		return false;
	return list_member(columns, node) || expression_tree_walker(node, uses_column, columns);
}

/* Returns what the query asks of a sort with these columns. One process cannot check a guess. */
static Order
order_of_query(PlannerInfo *root, List *columns, bool is_partial, Const *guess)
{
	const Query *query = root->parse;
	Order order = {query->sortClause, root->sort_pathkeys, sf_limit_counts(root),
				   (query->limitOption == LIMIT_OPTION_WITH_TIES ? SF_SORT_WITH_TIES : 0) |
					   (is_partial ? SF_SORT_IS_PARTIAL : 0),
				   is_partial ? NULL : guess};

	/* Each worker computes the counts for itself, which it cannot if they read an outer row. */
	if (uses_column((Node *) order.counts, columns) ||
		(is_partial && !is_parallel_safe(root, (Node *) order.counts)))
		order.counts = NIL;
	return order;
}

/* Returns the columns that the query's sort is given. Those of a set operation are its result. */
static PathTarget *
sort_input(PlannerInfo *root, const RelOptInfo *ordered)
{
	return root->parse->setOperations != NULL ? ((Path *) linitial(ordered->pathlist))->pathtarget
											  : root->upper_targets[UPPERREL_DISTINCT];
}

/* Says why a query's sort is the server's, or returns NULL. */
static const char *
why_not_sort(PlannerInfo *root, const RelOptInfo *ordered)
{
	const PathTarget *columns = sort_input(root, ordered);
	double nruns = ((Path *) linitial(ordered->pathlist))->rows * columns->width / 1024 / work_mem;

	if (root->rowMarks != NIL)
		return "the sorted rows are locked";
	if (contain_volatile_functions((Node *) columns->exprs))
		return "a sorted column is volatile";
	if (expression_returns_set(
			(Node *) get_sortgrouplist_exprs(root->parse->sortClause, root->processed_tlist)))
		return "a sort key returns a set";
	if (sf_limit_counts(root) == NIL &&
		((list_length(columns->exprs) > MANY_COLUMNS && nruns > 1) ||
		 (columns->width > LONG_ROW && nruns > MANY_RUNS)))
		return "the sorted rows are wide, and exceed work_mem";
	return NULL;
}

/* Makes the query's sorted plan for a serial or a partial path, or returns NULL. */
static Path *
make_ordered_path(PlannerInfo *root, RelOptInfo *ordered, Path *child, bool is_partial,
				  Const *guess)
{
	PathTarget *columns = sort_input(root, ordered);
	const Path *ordinary = linitial(ordered->pathlist);
	double rows = ordinary->rows;
	Path *path;

	if (!sf_makes_batches(child))
		return NULL;
	if (child->pathtarget != columns)
		child = (Path *) create_projection_path(root, child->parent, child, columns);
	path = make_path(root, ordered, child, order_of_query(root, columns->exprs, is_partial, guess));
	if (path == NULL || (is_partial && !path->parallel_safe))
		return NULL;
	if (is_partial)
		path = (Path *) create_gather_merge_path(root, ordered, path, columns, path->pathkeys, NULL,
												 &rows);
	path = (Path *) create_projection_path(root, ordered, path, ordinary->pathtarget);

	/* A Limit above costs its share of the rows, which must be of the same whole for all paths. */
	path->rows = ordinary->rows;
	return path;
}

/*
 * Makes our counterpart of one of the server's sorted paths, or returns NULL. An incremental sort
 * that may be stopped early does not read all rows, as ours would.
 */
static Path *
replace_sort(PlannerInfo *root, RelOptInfo *ordered, Path *path, Const *guess)
{
	bool is_partial;
	Path *below;

	path = sf_without_projection(path);
	is_partial = IsA(path, GatherMergePath);
	if (is_partial)
		path = sf_without_projection(((GatherMergePath *) path)->subpath);
	if (!(IsA(path, SortPath) || (IsA(path, IncrementalSortPath) && root->tuple_fraction <= 0)) ||
		path->param_info != NULL)
		return NULL;
	path = ((SortPath *) path)->subpath;
	below = sf_without_projection(path);
	if (IsA(below, GatherPath) && !((GatherPath *) below)->single_copy)
	{
		path = ((GatherPath *) below)->subpath;
		is_partial = true;
	}
	return make_ordered_path(root, ordered, path, is_partial, guess);
}

/*
 * Offers paths for a query with ORDER BY, or returns the reason for a user why the server sorts.
 * The input's own list of paths cannot be read: the server has offered those that were in order to
 * the ordered relation, which has freed the ones that lost.
 */
const char *
sf_add_sort_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *ordered, Const *guess)
{
	List *sorted = NIL;
	const char *refusal;
	ListCell *cell;

	if (!sf_enable_sort_pushdown || root->sort_pathkeys == NIL)
		return NULL;
	if ((refusal = why_not_sort(root, ordered)) != NULL)
		return sf_without_projection(linitial(ordered->pathlist))->parent == ordered ? refusal
																					 : NULL;
	foreach (cell, ordered->pathlist)
		sorted = lappend(sorted, replace_sort(root, ordered, lfirst(cell), guess));
	if (input->partial_pathlist != NIL && ordered->consider_parallel)
		sorted = lappend(sorted, make_ordered_path(root, ordered, linitial(input->partial_pathlist),
												   true, NULL));

	/* This comes last, as add_path changes the list that was read. */
	foreach (cell, sorted)
		if (lfirst(cell) != NULL)
			add_path(ordered, lfirst(cell));
	return NULL;
}

/* Is a LIMIT or an OFFSET absent, or known to be at least so much? */
static bool
is_at_least(const Node *count, int64 least)
{
	return count == NULL ||
		   (IsA(count, Const) && (((const Const *) count)->constisnull ||
								  DatumGetInt64(((const Const *) count)->constvalue) >= least));
}

/*
 * Returns a sort that does the work of the Limit above it, or else that Limit. The server keeps
 * any count that it may have to refuse, and any volatile target, which it computes for all rows.
 */
static Path *
without_limit(PlannerInfo *root, RelOptInfo *final, LimitPath *limit)
{
	const CustomPath *sort = (CustomPath *) sf_without_projection(limit->subpath);
	PathTarget *target = limit->path.pathtarget;
	Path *child;
	Path *path;
	Order order;

	if (!IsA(sort, CustomPath) || sort->methods != &sf_sort_operator.path ||
		sort->path.parent != fetch_upper_rel(root, UPPERREL_ORDERED, NULL) ||
		!is_at_least(limit->limitCount, 1) || !is_at_least(limit->limitOffset, 0) ||
		contain_volatile_functions((Node *) target->exprs))
		return &limit->path;
	child = linitial(sort->custom_paths);
	order = order_of_query(root, child->pathtarget->exprs, false,
						   list_nth(lthird(sort->custom_private), SF_SORT_GUESS));
	if (order.counts == NIL || order.flags != 0)
		return &limit->path;
	order.flags = SF_SORT_IS_LIMIT;
	path =
		(Path *) create_projection_path(root, final, make_path(root, final, child, order), target);
	path->rows = limit->path.rows;
	path->startup_cost = limit->path.startup_cost;
	path->total_cost = limit->path.total_cost;
	path->parallel_safe = limit->path.parallel_safe;
	return path;
}

/* Takes out each Limit that a sort can stand in for, so that batches reach the node above. */
void
sf_push_limit_into_sort(PlannerInfo *root, RelOptInfo *final)
{
	ListCell *cell;

	foreach (cell, final->pathlist)
		if (IsA(lfirst(cell), LimitPath))
			lfirst(cell) = without_limit(root, final, lfirst(cell));
}
