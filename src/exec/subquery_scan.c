/*
 * subquery_scan.c
 *		Operators that take over the conditions of the server's scan of a subquery or a CTE.
 *
 * The server's scan stays, as the operator's child. It only picks columns then, so that batches can
 * pass through it.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"

#include "exec/subquery_scan.h"

static void
begin_run(SfNode *node)
{
	if (node->reads_all)
		sf_batch_input_read_all(node->inputs[0]);
}

/* The frame does all the work, as it tests the conditions. */
static SfColumnBatch *
next_batch(SfNode *node)
{
	return sf_batch_input_next(node->inputs[0]);
}

SfOperator sf_filter_operator = {.name = "simd_fdw filter",
								 .size = sizeof(SfNode),
								 .is_scan = true,
								 .begin_run = begin_run,
								 .next_batch = next_batch};

/*
 * Returns the columns that a relation's target and some conditions read, or NULL if one is a whole
 * row or an anonymous record, whose fields EXPLAIN could not find.
 */
PathTarget *
sf_needed_columns(PlannerInfo *root, const RelOptInfo *rel, List *conditions)
{
	PathTarget *target = create_empty_pathtarget();
	List *used = list_concat(extract_actual_clauses(conditions, false), rel->reltarget->exprs);
	ListCell *cell;

	add_new_columns_to_pathtarget(target, pull_var_clause((Node *) used, PVC_RECURSE_PLACEHOLDERS));
	foreach (cell, target->exprs)
		if (lfirst_node(Var, cell)->varattno <= 0 || exprType(lfirst(cell)) == RECORDOID)
			return NULL;
	return set_pathtarget_cost_width(root, target);
}

/* Returns an operator's path with the rows, order and costs of a scan's; or that, if it cannot. */
Path *
sf_take_over_scan(const SfOperator *routines, PlannerInfo *root, Path *scan)
{
	RelOptInfo *rel = scan->parent;
	Size size = IsA(scan, SubqueryScanPath) ? sizeof(SubqueryScanPath) : sizeof(Path);
	PathTarget *columns;
	Path *child;
	Path *path;
	ListCell *cell;

	foreach (cell, rel->baserestrictinfo)
		if (lfirst_node(RestrictInfo, cell)->pseudoconstant)
			return scan;
	if (scan->param_info != NULL ||
		(columns = sf_needed_columns(root, rel, rel->baserestrictinfo)) == NULL)
		return scan;

	/* A scan's plan gets the conditions of its path's relation. */
	child = memcpy(palloc(size), scan, size);
	child->parent = memcpy(palloc(sizeof(RelOptInfo)), rel, sizeof(RelOptInfo));
	child->parent->baserestrictinfo = NIL;
	child->pathtarget = columns;
	child->rows = Max(scan->rows, rel->tuples * scan->rows / Max(rel->rows, 1));
	path = sf_make_path(routines, rel, rel->reltarget, list_make1(child),
						(SfPlanParts){.columns = columns->exprs});
	path->rows = scan->rows;
	path->pathkeys = scan->pathkeys;
	return path;
}

/* Returns the conditions of an operator's SfPlanParts, and none for any other path. */
List *
sf_conditions_of(Path *path)
{
	if (!IsA(path, CustomPath) || !sf_makes_batches(path))
		return NIL;
	return lsecond(((CustomPath *) path)->custom_private);
}

/* Copies an operator's path, for another to take over its conditions and its target. */
Path *
sf_with_bare_columns(PlannerInfo *root, const Path *path)
{
	CustomPath *copy = memcpy(palloc(sizeof(CustomPath)), path, sizeof(CustomPath));
	PathTarget *columns = create_empty_pathtarget();

	add_new_columns_to_pathtarget(columns, linitial(copy->custom_private));
	copy->path.pathtarget = set_pathtarget_cost_width(root, columns);
	copy->custom_private = list_copy(copy->custom_private);
	lsecond(copy->custom_private) = NIL;
	return &copy->path;
}

static void
filter_paths(PlannerInfo *root, List *paths)
{
	ListCell *cell;

	foreach (cell, paths)
		if (IsA(lfirst(cell), SubqueryScanPath) &&
			sf_makes_batches(((SubqueryScanPath *) lfirst(cell))->subpath))
			lfirst(cell) = sf_take_over_scan(&sf_filter_operator, root, lfirst(cell));
}

/* Has the conditions on a subquery tested on its batches, in all paths that make any. */
void
sf_filter_subquery(PlannerInfo *root, RelOptInfo *rel)
{
	if (rel->baserestrictinfo == NIL ||
		!sf_can_evaluate((Node *) extract_actual_clauses(rel->baserestrictinfo, false)))
		return;
	filter_paths(root, rel->pathlist);
	filter_paths(root, rel->partial_pathlist);
}
