/*
 * plan.c
 *		The paths that aggregate inside the scan.
 *
 *	Custom Scan					names the results as the query does, and applies HAVING
 *	  -> Aggregate				merges partial groups
 *		-> Gather				if parallel
 *		  -> Foreign Scan		filters, and returns partial groups
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/prep.h"
#include "optimizer/tlist.h"
#include "utils/selfuncs.h"

#include "agg/aggregate_cell.h"
#include "agg/aggregate_result.h"
#include "agg/plan.h"
#include "agg/plan_split.h"
#include "common/compat.h"
#include "common/settings.h"
#include "fdw/node.h"
#include "fdw/table.h"

/*
 * If few rows seem to pass, pushing or not costs the same. Pushing loses nothing then, and gains
 * much if the estimate is wrong; so its scan is said to be cheaper by more than add_path ignores.
 */
#define TIE_FACTOR 0.98

/* What the paths for one grouped relation have in common. */
typedef struct Grouping
{
	RelOptInfo *table;
	RelOptInfo *grouped;
	SfSplitAggregates split;
	List *having;
	double ngroups;       /* as the server estimates them */
	double ncosted;       /* as the costs assume */
	AggClauseCosts costs; /* of the query's own aggregates */
} Grouping;

/* Lets parallel workers find the node by its name. */
void
sf_aggregate_pushdown_init(void)
{
	RegisterCustomScanMethods(&sf_aggregate_result_methods);
}

/* How many partial groups a process returns for so many rows, if those come in no order. */
static double
estimate_partial_groups(const Grouping *grouping, double rows)
{
	double size = sizeof(SfGroup) + 2 * sizeof(uint64) +
				  (double) sizeof(SfCell) * list_length(grouping->split.partial->exprs);
	double capacity = Max(SF_DIRECT_GROUPS, work_mem * 1024.0 / size);

	if (grouping->ncosted <= capacity)
		return Min(rows, grouping->ncosted);
	return clamp_row_est(Max(Min(rows, capacity), rows * (1 - capacity / grouping->ncosted / 2)));
}

/* The scan, for so many workers or for none. As a path of the table, it has its conditions. */
static Path *
make_scan_path(PlannerInfo *root, const Grouping *grouping, int workers)
{
	RelOptInfo *table = grouping->table;
	double divisor = sf_parallel_divisor(workers);
	double rows = clamp_row_est(table->rows / divisor);
	double returned = estimate_partial_groups(grouping, rows);
	Cost each_row =
		grouping->costs.transCost.per_tuple + cpu_operator_cost * list_length(grouping->split.keys);
	Cost startup = table->baserestrictcost.startup +
				   TIE_FACTOR * sf_batch_cost(root, table) / divisor +
				   SF_BATCH_COST_FACTOR * each_row * rows;
	Cost each_group =
		cpu_tuple_cost + cpu_operator_cost * list_length(grouping->split.partial->exprs);
	ForeignPath *path =
		sf_create_scan_path(root, table, returned, startup, startup + each_group * returned);

	path->path.pathtarget = grouping->split.partial;
	path->path.parallel_aware = workers > 0;
	path->path.parallel_workers = workers;
	path->fdw_private = list_make1(grouping->split.partial->exprs);
	return &path->path;
}

/* What a condition costs for each row. */
static Cost
cost_of(PlannerInfo *root, Node *condition)
{
	QualCost cost;

	cost_qual_eval_node(&cost, condition, root);
	return cost.per_tuple;
}

/* Sorts conditions as the server's own Agg would, since one may guard against another's error. */
static List *
cheapest_first(PlannerInfo *root, List *conditions)
{
	List *sorted = NIL;
	ListCell *cell;

	foreach (cell, conditions)
	{
		Cost cost = cost_of(root, lfirst(cell));
		int place = list_length(sorted);

		while (place > 0 && cost_of(root, list_nth(sorted, place - 1)) > cost)
			place--;
		sorted = list_insert_nth(sorted, place, lfirst(cell));
	}
	return sorted;
}

/* PlanCustomPath. As the outer plan, the child is told of changed parameters by the server. */
static Plan *
make_result_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets,
				 List *conditions, List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = targets;
	plan->scan.plan.qual = cheapest_first(root, lsecond(path->custom_private));
	plan->scan.plan.lefttree = linitial(children);
	plan->flags = path->flags;
	plan->custom_scan_tlist = add_to_flat_tlist(NIL, linitial(path->custom_private));
	plan->methods = &sf_aggregate_result_methods;
	return &plan->scan.plan;
}

/* The top of the plan, above the Agg that has finished the groups. */
static Path *
make_result_path(PlannerInfo *root, const Grouping *grouping, const Path *finished)
{
	static const CustomPathMethods methods = {.CustomName = "simd_fdw groups",
											  .PlanCustomPath = make_result_plan};
	CustomPath *result = makeNode(CustomPath);
	Path *path = &result->path;
	PathTarget *target = grouping->grouped->reltarget;
	QualCost having;

	*path = *finished;
	path->type = T_CustomPath;
	path->pathtype = T_CustomScan;
	path->pathtarget = target;
	path->rows = clamp_row_est(grouping->ngroups *
							   clauselist_selectivity(root, grouping->having, 0, JOIN_INNER, NULL));
	cost_qual_eval(&having, grouping->having, root);
	path->startup_cost += having.startup + target->cost.startup;
	path->total_cost += having.startup + target->cost.startup + having.per_tuple * finished->rows +
						target->cost.per_tuple * path->rows;

	result->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	result->custom_paths = list_make1(unconstify(Path *, finished));
	result->custom_private = list_make2(grouping->split.originals, grouping->having);
	result->methods = &methods;
	return path;
}

/* Offers the whole plan, for so many workers or for none. */
static void
add_pushed_path(PlannerInfo *root, const Grouping *grouping, int workers)
{
	Path *path = make_scan_path(root, grouping, workers);
	double gathered = clamp_row_est(path->rows * sf_parallel_divisor(workers));
	AggClauseCosts merging = grouping->costs;
	List *clauses = root->parse->groupClause;

	if (workers > 0)
		path = (Path *) create_gather_path(root, grouping->grouped, path, path->pathtarget, NULL,
										   &gathered);
	merging.transCost.per_tuple = cpu_operator_cost * (list_length(path->pathtarget->exprs) -
													   list_length(grouping->split.keys));
	path = (Path *) create_agg_path(root, grouping->grouped, path, grouping->split.finished,
									clauses != NIL ? AGG_HASHED : AGG_PLAIN, AGGSPLIT_SIMPLE,
									clauses, NIL, &merging, grouping->ncosted);
	add_path(grouping->grouped, make_result_path(root, grouping, path));
}

/*
 * Without statistics the server takes each key to have 200 values, so that two keys seem to
 * overflow work_mem. Pushing is about as fast as not pushing then, and many times faster if they do
 * not; so the costs take all keys together to have that many.
 */
static void
estimate_groups(PlannerInfo *root, Grouping *grouping)
{
	EstimationInfo info = {0};

	grouping->ngroups = grouping->ncosted =
		estimate_num_groups(root, grouping->split.keys, grouping->table->rows, NULL, &info);
	if (info.flags & SELFLAG_USED_DEFAULT)
		grouping->ncosted = Min(grouping->ngroups, DEFAULT_NUM_DISTINCT);
}

/* Is this one of our tables, whose rows need nothing of the executor? */
static bool
is_fully_pushed(RelOptInfo *rel)
{
	const SfTablePlan *table = rel->fdw_private;
	ListCell *cell;

	if (!IS_SIMPLE_REL(rel) || table == NULL || IS_DUMMY_REL(rel) ||
		!bms_is_empty(rel->lateral_relids))
		return false;
	foreach (cell, table->row_conditions)
		if (!lfirst_node(RestrictInfo, cell)->pseudoconstant &&
			!list_member_ptr(table->pushable, lfirst(cell)))
			return false;
	return true;
}

/* GetForeignUpperPaths. */
void
sf_add_aggregate_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *table,
					   RelOptInfo *grouped, void *extra)
{
	Grouping grouping = {.table = table, .grouped = grouped, .ngroups = 1, .ncosted = 1};
	int workers;

	if (stage != UPPERREL_GROUP_AGG || !sf_enable_aggregate_pushdown ||
		root->parse->groupingSets != NIL || !is_fully_pushed(table) ||
		!sf_split_aggregates(root, table, grouped, extra, &grouping.split))
		return;
	grouping.having = (List *) ((GroupPathExtraData *) extra)->havingQual;
	if (grouping.split.keys != NIL)
		estimate_groups(root, &grouping);
	get_agg_clause_costs(root, AGGSPLIT_SIMPLE, &grouping.costs);

	add_pushed_path(root, &grouping, 0);
	workers = grouped->consider_parallel ? sf_plan_workers(table) : 0;
	if (workers > 0)
		add_pushed_path(root, &grouping, workers);
}

/*
 * Turns a scan's plan into one that returns its path's partial groups. The server wants the columns
 * of the conditions in the scan's own target list too, where they are junk.
 */
void
sf_make_plan_aggregate(ForeignScan *plan, ForeignPath *path)
{
	List *conditions = list_make2(plan->fdw_exprs, plan->fdw_recheck_quals);
	List *targets = make_tlist_from_pathtarget(path->path.pathtarget);
	ListCell *cell;

	if (plan->scan.plan.qual != NIL)
		elog(ERROR, "simd_fdw cannot aggregate below a condition");
	plan->scan.plan.targetlist = targets;
	plan->fdw_scan_tlist =
		add_to_flat_tlist(copyObject(targets), pull_var_clause((Node *) conditions, 0));
	for_each_from (cell, plan->fdw_scan_tlist, list_length(targets))
		lfirst_node(TargetEntry, cell)->resjunk = true;
}
