/*
 * operator_plan.c
 *		The paths and plans of operators.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/restrictinfo.h"

#include "exec/operator.h"
#include "exec/foreign_table.h"

typedef struct ChildColumns
{
	List *columns;
	bool lacks_one;
} ChildColumns;

/*
 * PlanCustomPath. The first two children are the outer and the inner plan, so that EXPLAIN can show
 * expressions that read their columns as OUTER_VAR and INNER_VAR.
 */
static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets, List *conditions,
		  List *children)
{
	const SfOperator *routines =
		(const SfOperator *) ((const char *) path->methods - offsetof(SfOperator, path));
	CustomScan *plan = makeNode(CustomScan);
	ListCell *cell;

	plan->scan.plan.targetlist = targets;
	plan->scan.plan.lefttree = list_length(children) > 0 ? linitial(children) : NULL;
	plan->scan.plan.righttree = list_length(children) > 1 ? lsecond(children) : NULL;
	plan->custom_plans = list_copy_tail(children, 2);
	plan->flags = path->flags;
	plan->methods = &routines->plan;
	foreach (cell, (List *) linitial(path->custom_private))
		plan->custom_scan_tlist =
			lappend(plan->custom_scan_tlist,
					makeTargetEntry(copyObjectImpl(lfirst(cell)),
									(AttrNumber) (foreach_current_index(cell) + 1), NULL, false));
	plan->scan.plan.qual =
		list_concat(routines->is_scan ? extract_actual_clauses(conditions, false) : NIL,
					lsecond(path->custom_private));
	plan->custom_private = lthird(path->custom_private);
	plan->custom_exprs = copyObjectImpl(lfourth(path->custom_private));
	return &plan->scan.plan;
}

/* Makes an operator usable, also in parallel workers. It is called when the library is loaded. */
void
sf_register_operator(SfOperator *routines)
{
	routines->path = (CustomPathMethods){routines->name, make_plan, NULL};
	sf_set_node_methods(routines);
	RegisterCustomScanMethods(&routines->plan);
}

/* Makes a path with no order, which has the rows, costs and workers of its first child, if any. */
Path *
sf_make_path(const SfOperator *routines, RelOptInfo *rel, PathTarget *target, List *children,
			 SfPlanParts parts)
{
	CustomPath *custom = makeNode(CustomPath);
	Path *path = &custom->path;
	ListCell *cell;

	if (children != NIL)
		*path = *(Path *) linitial(children);
	path->type = T_CustomPath;
	path->pathtype = T_CustomScan;
	path->parent = rel;
	path->pathtarget = target;
	path->pathkeys = NIL;
	path->parallel_aware = false;
	path->parallel_safe = rel->consider_parallel;
	foreach (cell, children)
		path->parallel_safe &= ((Path *) lfirst(cell))->parallel_safe;
	custom->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	custom->custom_paths = children;
	custom->custom_private =
		list_make4(parts.columns, parts.conditions, parts.private, parts.expressions);
	custom->methods = &routines->path;
	return path;
}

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
			return ((const CustomPath *) path)->methods->PlanCustomPath == make_plan;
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

/* Returns a Var for a column, counted from zero, that holds the values of an expression. */
Var *
sf_column_var(int varno, int column, const Node *expression)
{
	return makeVar(varno, (AttrNumber) (column + 1), exprType(expression), exprTypmod(expression),
				   exprCollation(expression), 0);
}

/* Returns the position of an expression in a list, at whose end it is added if it is lacking. */
int
sf_find_or_add(List **expressions, Node *expression)
{
	ListCell *cell;

	foreach (cell, *expressions)
		if (equal(lfirst(cell), expression))
			return foreach_current_index(cell);
	*expressions = lappend(*expressions, expression);
	return list_length(*expressions) - 1;
}

List *
sf_types_of(List *expressions)
{
	List *types = NIL;
	ListCell *cell;

	foreach (cell, expressions)
		types = lappend_oid(types, exprType(lfirst(cell)));
	return types;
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
			return (Node *) sf_column_var(OUTER_VAR, foreach_current_index(cell), node);
	if (!IsA(node, Var) && !IsA(node, PlaceHolderVar) && !IsA(node, Aggref) &&
		!IsA(node, WindowFunc))
		return expression_tree_mutator(node, replace_child_columns, context);
	child->lacks_one = true;
	return node;
}

/*
 * Rewrites an expression, or a list of them, to read the columns of a child's batches. Returns NULL
 * if the child lacks one that it needs. The result belongs in SfPlanParts' private.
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
