/*
 * operator_plan.c
 *		Planning a Custom Scan that reads column batches from one child and makes others.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "exec/operator.h"
#include "exec/foreign_table.h"

typedef struct ChildColumns
{
	List *columns;
	bool lacks_one;
} ChildColumns;

/* Returns the path below any that only compute a target list. */
Path *
sf_without_projection(Path *path)
{
	while (IsA(path, ProjectionPath))
		path = ((ProjectionPath *) path)->subpath;
	return path;
}

/* Will a path's plan deliver batches, for at least some of its rows? */
bool
sf_makes_batches(const Path *path)
{
	ListCell *cell;

	check_stack_depth();
	switch (nodeTag(path))
	{
		case T_ForeignPath:
			return sf_is_our_routine(path->parent->fdwroutine);
		case T_CustomPath:
			return strncmp(((const CustomPath *) path)->methods->CustomName, "simd_fdw ",
						   strlen("simd_fdw ")) == 0;
		case T_ProjectionPath:
			return sf_makes_batches(((const ProjectionPath *) path)->subpath);
		case T_SubqueryScanPath:
			return path->parent->baserestrictinfo == NIL &&
				   sf_makes_batches(((const SubqueryScanPath *) path)->subpath);
		case T_AppendPath:
			foreach (cell, ((const AppendPath *) path)->subpaths)
				if (sf_makes_batches(lfirst(cell)))
					return true;
			return false;
		default:
			return false;
	}
}

/* The mutator of sf_refer_to_child. */
static Node *
replace_child_columns(Node *node, void *context)
{
	ChildColumns *child = context;
	ListCell *cell;

	if (node == NULL || IsA(node, Const))
		return node;
	foreach (cell, child->columns)
		if (nodeTag(node) == nodeTag(lfirst(cell)) && equal(node, lfirst(cell)))
			return (Node *) makeVar(OUTER_VAR, (AttrNumber) (foreach_current_index(cell) + 1),
									exprType(node), exprTypmod(node), exprCollation(node), 0);
	if (!IsA(node, Var) && !IsA(node, PlaceHolderVar) && !IsA(node, Aggref) &&
		!IsA(node, WindowFunc))
		return expression_tree_mutator(node, replace_child_columns, context);
	child->lacks_one = true;
	return node;
}

/*
 * Rewrites an expression, or a list of them, to read the columns of a child's batches. Returns NULL
 * if the child lacks one that it needs. The result belongs in custom_private, which setrefs.c
 * skips.
 */
Node *
sf_refer_to_child(Node *expression, const Path *child)
{
	ChildColumns columns = {child->pathtarget->exprs, false};
	Node *result = replace_child_columns(expression, &columns);

	if (columns.lacks_one)
		return NULL;
	fix_opfuncids(result);
	return result;
}

/* Makes a path that has its child's rows and costs, and no order. */
CustomPath *
sf_make_custom_path(RelOptInfo *rel, PathTarget *target, Path *child,
					const CustomPathMethods *methods)
{
	CustomPath *custom = makeNode(CustomPath);
	Path *path = &custom->path;

	*path = *child;
	path->type = T_CustomPath;
	path->pathtype = T_CustomScan;
	path->parent = rel;
	path->pathtarget = target;
	path->parallel_aware = false;
	path->parallel_safe = child->parallel_safe && rel->consider_parallel;
	path->pathkeys = NIL;
	custom->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	custom->custom_paths = list_make1(child);
	custom->methods = methods;
	return custom;
}

/*
 * Makes a plan whose batches have these expressions as their columns. The child is its outer plan,
 * so the server tells it of changed parameters.
 */
CustomScan *
sf_make_custom_plan(List *targets, List *columns, Plan *child, const CustomScanMethods *methods)
{
	CustomScan *plan = makeNode(CustomScan);
	ListCell *cell;

	plan->scan.plan.targetlist = targets;
	plan->scan.plan.lefttree = child;
	plan->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	plan->methods = methods;
	foreach (cell, columns)
		plan->custom_scan_tlist =
			lappend(plan->custom_scan_tlist,
					makeTargetEntry(copyObjectImpl(lfirst(cell)),
									(AttrNumber) (foreach_current_index(cell) + 1), NULL, false));
	return plan;
}
