/*
 * top_n_plan.c
 *		The paths for ORDER BY ... LIMIT in which only candidates for the first n rows are sorted.
 *
 *	Sort
 *	  -> Gather								if parallel
 *		-> Custom Scan (simd_fdw top-N)
 *		  -> a path that makes batches
 */
#include "postgres.h"

#include <math.h>

#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"

#include "common/settings.h"
#include "sort/sort.h"
#include "sort/top_n_plan.h"

/* About so many times n rows are candidates when they are read, if they come in no order. */
#define CANDIDATES_FACTOR 10

/* Makes the node's path above one that has the sort's input columns, or returns NULL. */
static Path *
make_path(PlannerInfo *root, RelOptInfo *rel, Path *child, double bound)
{
	List *clauses = root->parse->sortClause;
	Node *keys =
		sf_refer_to_child((Node *) get_sortgrouplist_exprs(clauses, root->processed_tlist), child);
	Path *path = sf_make_path(&sf_top_n_operator, rel, child->pathtarget, list_make1(child),
							  (SfPlanParts){.columns = child->pathtarget->exprs,
											.private = list_make2(keys, clauses),
											.expressions = list_make2(root->parse->limitCount,
																	  root->parse->limitOffset)});

	if (keys == NULL)
		return NULL;
	path->rows = clamp_row_est(Min(child->rows, CANDIDATES_FACTOR * bound));
	path->total_cost =
		SF_TIE_FACTOR * child->total_cost + SF_BATCH_COST_FACTOR * cpu_operator_cost * child->rows;
	return path;
}

/* Returns the columns that the sort is given. */
static PathTarget *
sort_input(PlannerInfo *root)
{
	return root->upper_targets[UPPERREL_DISTINCT];
}

/* Returns a path with the sort's input columns above another, which may have them already. */
static Path *
with_columns(PlannerInfo *root, RelOptInfo *input, Path *path)
{
	PathTarget *target = sort_input(root);

	return path->pathtarget == target ? path
									  : (Path *) create_projection_path(root, input, path, target);
}

/* Makes the sorted plan for a serial or a partial path, or returns NULL. */
static Path *
make_sorted_path(PlannerInfo *root, RelOptInfo *input, RelOptInfo *ordered, Path *child,
				 bool is_partial)
{
	const Path *ordinary = linitial(ordered->pathlist);
	PathTarget *target = ordinary->pathtarget;
	double bound = sf_top_n_bound(root);
	Path *path = sf_makes_batches(child)
					 ? make_path(root, input, with_columns(root, input, child), bound)
					 : NULL;
	double rows;

	/* Each worker computes the counts for itself, which it cannot if they read an outer row. */
	if (path == NULL ||
		(is_partial && (!path->parallel_safe || !is_parallel_safe(root, root->parse->limitCount) ||
						!is_parallel_safe(root, root->parse->limitOffset))))
		return NULL;
	rows = path->rows * (path->parallel_workers + 1);
	if (is_partial)
		path = (Path *) create_gather_path(root, ordered, path, path->pathtarget, NULL, &rows);
	path = (Path *) create_sort_path(root, ordered, path, root->sort_pathkeys, bound);
	path = (Path *) create_projection_path(root, ordered, path, target);

	/*
	 * The Limit above costs its share of the rows, which must be of the same whole for all paths.
	 */
	path->rows = ordinary->rows;
	return path;
}

/* A walker that finds a part of the counts that setrefs.c would take for one of these columns. */
static bool
uses_column(Node *node, void *columns)
{
	if (node == NULL || IsA(node, Const))
		return false;
	return list_member(columns, node) || expression_tree_walker(node, uses_column, columns);
}

/* Makes our counterpart of one of the server's sorted paths, or returns NULL. */
static Path *
replace_sort(PlannerInfo *root, RelOptInfo *input, RelOptInfo *ordered, Path *path)
{
	bool is_partial;
	Path *below;

	path = sf_without_projection(path);
	is_partial = IsA(path, GatherMergePath);
	if (is_partial)
		path = sf_without_projection(((GatherMergePath *) path)->subpath);
	if (!IsA(path, SortPath) || path->param_info != NULL)
		return NULL;
	path = ((SortPath *) path)->subpath;
	below = sf_without_projection(path);
	if (IsA(below, GatherPath) && !((GatherPath *) below)->single_copy)
		return make_sorted_path(root, input, ordered, ((GatherPath *) below)->subpath, true);
	return make_sorted_path(root, input, ordered, path, is_partial);
}

/*
 * Offers paths for a query with ORDER BY and LIMIT. The input's own list of paths cannot be read:
 * the server has offered those that were in order to the ordered relation, which has freed the ones
 * that lost.
 */
void
sf_add_top_n_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *ordered)
{
	List *columns = sort_input(root)->exprs;
	List *counts = list_make2(root->parse->limitCount, root->parse->limitOffset);
	List *sorted = NIL;
	ListCell *cell;

	if (isinf(sf_top_n_bound(root)) || root->sort_pathkeys == NIL ||
		!sf_can_evaluate((Node *) columns) || uses_column((Node *) counts, columns))
		return;
	foreach (cell, ordered->pathlist)
		sorted = lappend(sorted, replace_sort(root, input, ordered, lfirst(cell)));
	if (input->partial_pathlist != NIL && ordered->consider_parallel)
		sorted = lappend(sorted, make_sorted_path(root, input, ordered,
												  linitial(input->partial_pathlist), true));

	/* This comes last, as add_path changes the list that was read. */
	foreach (cell, sorted)
		if (lfirst(cell) != NULL)
			add_path(ordered, lfirst(cell));
}
