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

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "utils/selfuncs.h"

#include "agg/agg.h"
#include "agg/request.h"
#include "exec/conditions.h"
#include "exec/query_level.h"

/*
 * Returns what the node costs for each input row, without what its child has computed. The planner
 * may look up the columns of what it costs, so it must not be shown those that refer to the child.
 */
static Cost
cost_of_row(const SfGroupRequest *request, const Path *child)
{
	Cost inputs = sf_cost_of(request->root, list_make2(request->input_keys, request->arguments));

	return Max(0, inputs - child->pathtarget->cost.per_tuple) +
		   cpu_operator_cost * (list_length(request->keys) + list_length(request->calls));
}

/* Makes the node's path above a path of the input, or returns NULL if that lacks a column. */
static Path *
make_path(PlannerInfo *root, const SfGroupRequest *request, Path *child, double ngroups)
{
	List *inputs = (List *) sf_refer_to_child(
		(Node *) list_make2(request->input_keys, request->arguments), child);
	Cost each_row = cost_of_row(request, child);
	SfPlanParts parts = {.columns = list_concat(list_concat_copy(request->keys, request->calls),
												request->mask_calls)};
	Path *path;
	ListCell *cell;

	if (inputs == NULL)
		return NULL;
	foreach (cell, request->having)
		parts.conditions = sf_add_in_order(root, parts.conditions, lfirst(cell));
	parts.private = list_make5(linitial(inputs), request->equalities, lsecond(inputs),
							   request->argument_of, request->absent_keys);
	parts.private = lappend(parts.private, request->set_masks);

	/* A parameter that is also a key would be taken for a column, so such keys are refused. */
	parts.expressions = sf_parameters_in((Node *) inputs);
	path = sf_make_path(&sf_aggregate_operator, request->output, request->target, list_make1(child),
						parts);
	path->rows =
		clamp_row_est(ngroups * clauselist_selectivity(root, request->having, 0, JOIN_INNER, NULL));
	path->startup_cost =
		SF_TIE_FACTOR * child->total_cost + SF_BATCH_COST_FACTOR * each_row * child->rows;
	path->total_cost = path->startup_cost + request->target->cost.startup +
					   SF_BATCH_COST_FACTOR * sf_cost_of(root, request->having) * ngroups +
					   (cpu_tuple_cost + request->target->cost.per_tuple) * path->rows;
	return path;
}

/* The same, without the input's projection if the columns below that will do. */
static Path *
make_path_above(PlannerInfo *root, const SfGroupRequest *request, Path *child, double ngroups)
{
	Path *path = make_path(root, request, sf_without_projection(child), ngroups);

	return path != NULL ? path : make_path(root, request, child, ngroups);
}

/*
 * Returns how many groups there are likely to be. The planner takes an expression to have as many
 * values as its column, though people group by one such as date_trunc in order to have few. So this
 * is the geometric mean of its estimate and of that for the keys that are plain columns.
 */
static double
likely_groups(PlannerInfo *root, const SfGroupRequest *request, double ngroups)
{
	double nrows = request->input->cheapest_total_path->rows;
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, request->input_keys)
		if (IsA(strip_implicit_coercions(lfirst(cell)), Var))
			columns = lappend(columns, lfirst(cell));
	return sqrt(ngroups * estimate_num_groups(root, columns, nrows, NULL, NULL));
}

/* Offers the plan in which each process finishes a share of the groups. */
static void
add_parallel_path(PlannerInfo *root, const SfGroupRequest *request, Path *child, double ngroups)
{
	double nprocesses = child->parallel_workers + (parallel_leader_participation ? 1 : 0);
	Path *path = make_path_above(root, request, child, Max(1, ngroups / nprocesses));
	double rows;
	double sent;
	Path *gather;

	if (path == NULL)
		return;
	path->parallel_aware = true;
	if (request->is_serial)
	{
		/* Each row is written for the process that takes its group. Few groups leave some idle. */
		Cost exchange = SF_BATCH_COST_FACTOR * cpu_operator_cost * child->rows *
						list_length(request->arguments) * Max(1, nprocesses / ngroups);

		path->startup_cost += exchange;
		path->total_cost += exchange;
	}
	rows = Min(ngroups, path->rows * nprocesses);
	gather = (Path *) create_gather_path(root, request->output, path, request->target, NULL, &rows);

	/*
	 * Only the best groups will pass the Gather, but this path must survive until that is planned.
	 */
	sent = root->parse->hasWindowFuncs ? rows : Min(rows, sf_top_n_bound(root) * nprocesses);
	sent = Min(sent, likely_groups(root, request, ngroups));
	gather->total_cost -= parallel_tuple_cost * (rows - sent);

	/* The level above would have had the groups as batches, and must now collect them from rows. */
	if (root->parent_root != NULL)
		gather->total_cost += parallel_tuple_cost * sent;
	add_path(request->output, gather);
}

/* Estimates the number of groups, in all grouping sets together. */
static double
count_groups(PlannerInfo *root, const SfGroupRequest *request)
{
	double nrows = request->input->cheapest_total_path->rows;
	double ngroups = 0;
	ListCell *cell;

	foreach (cell, request->absent_keys != NIL ? request->absent_keys : list_make1(NIL))
	{
		List *keys = NIL;

		for (int i = 0; i < list_length(request->input_keys); i++)
			if (!list_member_int(lfirst(cell), i))
				keys = lappend(keys, list_nth(request->input_keys, i));
		ngroups += estimate_num_groups(root, keys, nrows, NULL, NULL);
	}
	return ngroups;
}

/* Offers serial plans, and a parallel one if the input has a partial path. */
static const char *
add_paths(PlannerInfo *root, SfGroupRequest *request)
{
	RelOptInfo *input = request->input;
	double ngroups = count_groups(root, request);
	ListCell *cell;

	foreach (cell, request->keys)
		if (IsA(lfirst(cell), Param))
			return "a group key is a parameter";
	foreach (cell, input->pathlist)
	{
		Path *child = lfirst(cell);
		Path *path;

		if (child->param_info != NULL ||
			(child != input->cheapest_total_path && !sf_makes_batches(child)))
			continue;
		path = make_path_above(root, request, child, ngroups);
		if (path != NULL)
			add_path(request->output, path);
	}
	if (request->output->consider_parallel && (!request->is_serial || request->keys != NIL) &&
		input->partial_pathlist != NIL)
		add_parallel_path(root, request, linitial(input->partial_pathlist), ngroups);
	return NULL;
}

/* Offers paths for a query's aggregates and GROUP BY. */
const char *
sf_add_aggregate_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped,
					   const GroupPathExtraData *extra)
{
	SfGroupRequest request = {.root = root,
							  .input = input,
							  .output = grouped,
							  .target = grouped->reltarget,
							  .having = (List *) extra->havingQual};

	if (!sf_request_keys(&request, root->parse->groupClause, extra->targetList) ||
		!sf_request_sets(&request, root->parse->groupingSets) || !sf_request_results(&request))
		return request.refusal;
	return request.keys != NIL || request.calls != NIL ? add_paths(root, &request) : NULL;
}

/* Offers paths for SELECT DISTINCT, whose every column is a key. */
const char *
sf_add_distinct_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *distinct)
{
	SfGroupRequest request = {.root = root,
							  .input = input,
							  .output = distinct,
							  .target = input->cheapest_total_path->pathtarget};

	if (!sf_request_keys(&request, root->parse->distinctClause, root->processed_tlist))
		return request.refusal;
	if (list_difference(request.target->exprs, request.keys) != NIL)
		return NULL;
	return add_paths(root, &request);
}
