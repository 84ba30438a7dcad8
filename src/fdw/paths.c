/*
 * paths.c
 *		The paths and the plan of a scan.
 */
#include "postgres.h"

#include "optimizer/optimizer.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"

#include "agg/plan.h"
#include "common/compat.h"
#include "fdw/node.h"
#include "fdw/paths.h"
#include "fdw/pushdown.h"
#include "fdw/safety.h"
#include "fdw/table.h"

/* A path for so many workers, or for none. */
static Path *
make_path(PlannerInfo *root, RelOptInfo *rel, int workers)
{
	double rows = clamp_row_est(rel->rows / sf_parallel_divisor(workers));
	Cost startup = rel->baserestrictcost.startup + rel->reltarget->cost.startup;
	Cost run = sf_scan_cost(root, rel, workers) + rel->reltarget->cost.per_tuple * rows;
	Path *path = &sf_create_scan_path(root, rel, rows, startup, startup + run)->path;

	path->parallel_aware = workers > 0;
	path->parallel_workers = workers;
	return path;
}

/* GetForeignPaths. */
static void
add_paths(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	int workers = sf_plan_workers(rel);

	add_path(rel, make_path(root, rel, 0));
	if (workers > 0)
		add_partial_path(rel, make_path(root, rel, workers));
}

/* GetForeignPlan. Only a path that aggregates has an fdw_private. */
static ForeignScan *
make_plan(PlannerInfo *root, RelOptInfo *rel, Oid relid, ForeignPath *path, List *targets,
		  List *conditions, Plan *outer)
{
	const SfTablePlan *table = rel->fdw_private;
	List *for_rows = list_difference_ptr(conditions, table->file_conditions);
	List *for_files = list_difference_ptr(conditions, for_rows);
	List *pushed = sf_pushed_conditions(rel, for_rows);
	List *returned = NIL;
	ForeignScan *plan;

	for (int i = -1; (i = bms_next_member(table->returned, i)) >= 0;)
		returned = lappend_int(returned, i);
	plan = make_foreignscan(
		targets, extract_actual_clauses(list_difference_ptr(for_rows, pushed), false), rel->relid,
		extract_actual_clauses(for_files, false), list_make1(returned), NIL,
		extract_actual_clauses(pushed, false), outer);
	if (path->fdw_private != NIL)
		sf_make_plan_aggregate(plan, path);
	return plan;
}

/* Fills in the planner's part of the handler. */
void
sf_add_plan_routines(FdwRoutine *routine)
{
	routine->GetForeignRelSize = sf_estimate_table;
	routine->GetForeignPaths = add_paths;
	routine->GetForeignUpperPaths = sf_add_aggregate_paths;
	routine->GetForeignPlan = make_plan;
	routine->IsForeignScanParallelSafe = sf_is_parallel_safe;
}
