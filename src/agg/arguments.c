/*
 * arguments.c
 *		Computes the keys and arguments of aggregates that stay the server's, such as string_agg.
 *
 * A Custom Scan goes below the server's Agg, with those expressions as its columns. The Agg then
 * finds each of them among its child's columns, and computes none itself.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"

#include "agg/agg.h"

/* The frame does all the work, as it computes the target list. */
static SfColumnBatch *
next_batch(SfNode *node)
{
	return sf_batch_input_next(node->inputs[0]);
}

static void
begin(SfNode *node)
{
	sf_batch_input_read_all(node->inputs[0]);
}

static void
explain(SfNode *node, List *ancestors, struct ExplainState *es)
{
	sf_explain_output(&node->scan.ss.ps, ancestors, es);
}

SfOperator sf_arguments_operator = {.name = "simd_fdw arguments",
									.size = sizeof(SfNode),
									.computes_rows = true,
									.is_read_whole = true,
									.begin = begin,
									.next_batch = next_batch,
									.explain = explain};

/*
 * Returns the columns that the Agg needs beside its keys. What a FILTER guards stays with the Agg.
 */
static List *
needed_columns(List *results)
{
	List *needed = NIL;
	ListCell *cell;

	foreach (cell,
			 pull_var_clause((Node *) results, PVC_INCLUDE_AGGREGATES | PVC_INCLUDE_PLACEHOLDERS))
	{
		Aggref *call = lfirst(cell);
		Node *rest = (Node *) call;

		if (IsA(call, Aggref) && call->aggfilter == NULL && sf_can_evaluate((Node *) call->args))
		{
			needed = list_concat(needed, get_tlist_exprs(call->args, true));
			rest = (Node *) call->aggdirectargs;
		}
		needed = list_concat(
			needed, pull_var_clause(rest, PVC_RECURSE_AGGREGATES | PVC_INCLUDE_PLACEHOLDERS));
	}
	return needed;
}

/* Puts the node in the place of a path that makes batches, if there is anything to compute. */
static Path *
compute_above(PlannerInfo *root, Path *input, List *needed)
{
	PathTarget *target = create_empty_pathtarget();
	Path *child = sf_without_projection(input);
	bool computes = false;
	Path *path;
	ListCell *cell;

	foreach (cell, input->pathtarget->exprs)
		if (get_pathtarget_sortgroupref(input->pathtarget, foreach_current_index(cell)) != 0)
			add_column_to_pathtarget(target, lfirst(cell),
									 input->pathtarget->sortgrouprefs[foreach_current_index(cell)]);
	foreach (cell, needed)
		if (!IsA(lfirst(cell), Const))
			add_new_column_to_pathtarget(target, lfirst(cell));
	foreach (cell, target->exprs)
		computes |= !list_member(child->pathtarget->exprs, lfirst(cell));
	if (!computes || input->pathkeys != NIL || input->param_info != NULL ||
		!sf_can_evaluate((Node *) target->exprs) ||
		!sf_can_evaluate((Node *) child->pathtarget->exprs) ||
		sf_refer_to_child((Node *) target->exprs, child) == NULL)
		return input;
	path =
		sf_make_path(&sf_arguments_operator, input->parent, set_pathtarget_cost_width(root, target),
					 list_make1(child), (SfPlanParts){.columns = child->pathtarget->exprs});
	path->parallel_safe = input->parallel_safe;
	return path;
}

/*
 * Returns a copy of a path of the server's Agg, with the node above its input; or the path itself.
 */
static Path *
rebuild(PlannerInfo *root, Path *path, List *needed, bool is_below_agg)
{
	AggPath *agg = (AggPath *) path;
	SortPath *sort = (SortPath *) path;
	Path *child;

	check_stack_depth();
	if (is_below_agg && sf_makes_batches(path))
		return compute_above(root, path, needed);
	if (IsA(path, AggPath) && agg->aggsplit == AGGSPLIT_SIMPLE && !is_below_agg)
	{
		child = rebuild(root, agg->subpath, needed, true);
		agg = memcpy(palloc(sizeof(AggPath)), agg, sizeof(AggPath));
		agg->subpath = child;
		return &agg->path;
	}
	if (!IsA(path, SortPath) || !is_below_agg)
		return path;
	child = rebuild(root, sort->subpath, needed, true);
	sort = memcpy(palloc(sizeof(SortPath)), sort, sizeof(SortPath));
	sort->subpath = child;
	sort->path.pathtarget = child->pathtarget;
	return &sort->path;
}

/*
 * Changes the server's serial paths for a grouped relation to have their input computed on batches.
 */
void
sf_compute_arguments_below(PlannerInfo *root, RelOptInfo *grouped, const GroupPathExtraData *extra)
{
	List *needed = needed_columns(list_make2(grouped->reltarget->exprs, extra->havingQual));
	ListCell *cell;

	foreach (cell, grouped->pathlist)
		lfirst(cell) = rebuild(root, lfirst(cell), needed, false);
}
