/*
 * set_operation_plan.c
 *		The paths for UNION, INTERSECT and EXCEPT.
 *
 *	Append										leaves the plan again, as it has one child
 *	  -> Gather									if parallel
 *		-> Custom Scan (simd_fdw set operation)
 *		  -> a path of each input
 *
 * The server's own paths have another shape in each version, so the inputs are found from the
 * query. The result's columns are Vars of no relation, which EXPLAIN cannot show in a scan. So the
 * node calls its own after the leftmost query's, and the Append gives them the planner's names.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"

#include "agg/agg.h"
#include "rows/group_table.h"

/* What the paths for one set operation have in common. */
typedef struct SetRequest
{
	PlannerInfo *root;
	RelOptInfo *result;
	SetOperationStmt *statement;
	List *inputs; /* their relations */
	List *columns;
	List *equalities;
	Path model;         /* one of the server's paths, for its target and its rows */
	PathTarget *target; /* that target, of the node's columns */
} SetRequest;

/* Returns the queries at and below a step. It notes the step that has just the result's. */
static Relids
queries_of(Node *step, SetRequest *request)
{
	SetOperationStmt *statement = (SetOperationStmt *) step;
	Relids queries;

	check_stack_depth();
	if (IsA(step, RangeTblRef))
		return bms_make_singleton(((RangeTblRef *) step)->rtindex);
	queries = bms_join(queries_of(statement->larg, request), queries_of(statement->rarg, request));
	if (bms_equal(queries, request->result->relids))
		request->statement = statement;
	return queries;
}

/* Adds the relation of a step. A UNION that the planner has merged into its parent has none. */
static void
add_input(SetRequest *request, Node *step)
{
	Relids queries = queries_of(step, request);
	ListCell *cell;

	if (IsA(step, RangeTblRef))
	{
		request->inputs =
			lappend(request->inputs, find_base_rel(request->root, ((RangeTblRef *) step)->rtindex));
		return;
	}
	foreach (cell, request->root->upper_rels[UPPERREL_SETOP])
		if (bms_equal(((RelOptInfo *) lfirst(cell))->relids, queries))
		{
			request->inputs = lappend(request->inputs, lfirst(cell));
			return;
		}
	add_input(request, ((SetOperationStmt *) step)->larg);
	add_input(request, ((SetOperationStmt *) step)->rarg);
}

/* A mutator that puts the node's columns in place of the result's. Nothing reads a further one. */
static Node *
rename_columns(Node *node, void *columns)
{
	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, rename_columns, columns);
	if (((Var *) node)->varattno > list_length(columns))
		return (Node *) makeNullConst(exprType(node), exprTypmod(node), exprCollation(node));
	return list_nth(columns, ((Var *) node)->varattno - 1);
}

static void
describe_columns(SetRequest *request)
{
	const SetOperationStmt *statement = request->statement;
	int leftmost = bms_next_member(request->result->relids, -1);

	for (int i = 0; i < list_length(statement->colTypes); i++)
	{
		request->columns =
			lappend(request->columns,
					makeVar(leftmost, (AttrNumber) (i + 1), list_nth_oid(statement->colTypes, i),
							list_nth_int(statement->colTypmods, i),
							list_nth_oid(statement->colCollations, i), 0));
		request->equalities = lappend_oid(
			request->equalities, list_nth_node(SortGroupClause, statement->groupClauses, i)->eqop);
	}
	request->target = copy_pathtarget(request->model.pathtarget);
	request->target->exprs =
		(List *) rename_columns((Node *) request->target->exprs, request->columns);
}

/*
 * Returns the result's columns as expressions of a child's. A scan of a subquery passes batches on
 * only if it computes nothing, so it is replaced by one that leaves its casts to the node.
 */
static List *
columns_of_child(const SetRequest *request, Path **child)
{
	List *columns =
		list_truncate(list_copy((*child)->pathtarget->exprs), list_length(request->columns));
	List *result = NIL;
	ListCell *cell;

	if (IsA(*child, SubqueryScanPath) && sf_can_evaluate((Node *) columns))
	{
		*child = memcpy(palloc(sizeof(SubqueryScanPath)), *child, sizeof(SubqueryScanPath));
		(*child)->pathtarget = create_empty_pathtarget();
		add_new_columns_to_pathtarget((*child)->pathtarget, pull_var_clause((Node *) columns, 0));
		return (List *) sf_refer_to_child((Node *) columns, *child);
	}
	foreach (cell, columns)
		result =
			lappend(result, sf_column_var(OUTER_VAR, foreach_current_index(cell), lfirst(cell)));
	return result;
}

/* Makes the node's path above a list of children, which it may change. */
static Path *
make_path(const SetRequest *request, List *children, double nrows)
{
	const SetOperationStmt *statement = request->statement;
	Cost each_row = SF_BATCH_COST_FACTOR * cpu_operator_cost * list_length(request->columns);
	List *inputs = NIL;
	Path *path;
	ListCell *cell;

	foreach (cell, children)
		inputs = lappend(inputs, columns_of_child(request, (Path **) &lfirst(cell)));
	path = sf_make_path(
		&sf_set_operator, request->result, request->target, children,
		(SfPlanParts){.columns = request->columns,
					  .private = list_make3(list_make2_int(statement->op, statement->all),
											request->equalities, inputs)});
	path->rows = clamp_row_est(nrows);
	path->startup_cost = 0;
	foreach (cell, children)
	{
		const Path *child = lfirst(cell);

		path->startup_cost += SF_TIE_FACTOR * child->total_cost + each_row * child->rows;
		path->parallel_workers = Max(path->parallel_workers, child->parallel_workers);
	}
	path->total_cost = path->startup_cost + SF_BATCH_COST_FACTOR * cpu_tuple_cost * path->rows;
	return path;
}

/* Offers a path under the names of the result's columns. */
static void
offer(const SetRequest *request, Path *path)
{
	AppendPath *append = makeNode(AppendPath);

	append->path = *path;
	append->path.type = T_AppendPath;
	append->path.pathtype = T_Append;
	append->path.pathtarget = request->model.pathtarget;
	append->subpaths = list_make1(path);
	append->first_partial_path = 1;
	append->limit_tuples = -1;
	add_path(request->result, &append->path);
}

/* Offers the plan in which each process reads a share of every input, if all can be shared. */
static void
add_parallel_path(const SetRequest *request)
{
	double nrows = request->model.rows;
	List *children = NIL;
	Path *path;
	ListCell *cell;

	foreach (cell, request->inputs)
	{
		const RelOptInfo *input = lfirst(cell);

		if (!input->consider_parallel || input->partial_pathlist == NIL)
			return;
		children = lappend(children, linitial(input->partial_pathlist));
	}
	if (!is_parallel_safe(request->root, (Node *) request->target->exprs))
		return;
	path =
		make_path(request, children, nrows / (1 + ((Path *) linitial(children))->parallel_workers));
	path->parallel_aware = path->parallel_safe = true;
	offer(request, (Path *) create_gather_path(request->root, request->result, path,
											   request->target, NULL, &nrows));
}

/* Offers paths for the relation of a step in a query's set operations. */
const char *
sf_add_set_operation_paths(PlannerInfo *root, RelOptInfo *result)
{
	SetRequest request = {.root = root, .result = result};
	const SetOperationStmt *statement;
	List *children = NIL;
	ListCell *cell;

	queries_of(root->parse->setOperations, &request);
	statement = request.statement;
	if (statement == NULL || (statement->op == SETOP_UNION && statement->all) ||
		statement->colTypes == NIL || IS_DUMMY_REL(result))
		return NULL;
	if (root->hasRecursion)
		return "a UNION is recursive";
	if (!grouping_is_hashable(statement->groupClauses))
		return "a column of a set operation cannot be hashed";
	if (list_length(statement->colTypes) > SF_MAX_GROUP_KEYS)
		return psprintf("a set operation has more than %d columns", SF_MAX_GROUP_KEYS);
	request.model = *(Path *) linitial(result->pathlist);
	describe_columns(&request);
	add_input(&request, statement->larg);
	add_input(&request, statement->rarg);
	foreach (cell, request.inputs)
		children = lappend(children, ((RelOptInfo *) lfirst(cell))->cheapest_total_path);
	offer(&request, make_path(&request, children, request.model.rows));
	add_parallel_path(&request);
	return NULL;
}
