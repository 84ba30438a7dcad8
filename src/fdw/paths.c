/*
 * paths.c
 *		The paths and the plan of a scan.
 */
#include "postgres.h"

#include "optimizer/optimizer.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"

#include "common/compat.h"
#include "common/settings.h"
#include "exec/conditions.h"
#include "fdw/cost.h"
#include "fdw/paths.h"
#include "fdw/private.h"
#include "fdw/safety.h"
#include "stats/rel_size.h"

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

/* Makes EXPLAIN's line on what was left to the server. It is empty if nothing was. */
static char *
join_refusals(const char *of_condition, const char *of_step)
{
	if (of_condition != NULL && of_step != NULL && strcmp(of_condition, of_step) != 0)
		return psprintf("%s; %s", of_condition, of_step);
	return pstrdup(of_condition != NULL ? of_condition : of_step != NULL ? of_step : "");
}

/* May the scan compute its target list? An INSERT does that itself, to name the row that fails. */
static bool
may_push_output(PlannerInfo *root)
{
	while (root->parent_root != NULL)
		root = root->parent_root;
	return sf_enable_projection_pushdown && root->parse->commandType == CMD_SELECT;
}

/* GetForeignPlan. */
static ForeignScan *
make_plan(PlannerInfo *root, RelOptInfo *rel, Oid relid, ForeignPath *path, List *targets,
		  List *conditions, Plan *outer)
{
	const SfRelInfo *table = rel->fdw_private;
	SfConditions divided =
		sf_divide_conditions(rel, table->options, conditions, table->file_conditions);
	List *returned = NIL;
	List *private;

	for (int i = -1; (i = bms_next_member(table->returned, i)) >= 0;)
		returned = lappend_int(returned, i);
	private = list_make5(returned, makeInteger(list_length(divided.for_files)),
						 makeBoolean(sf_enable_filter_pushdown || divided.left == NIL),
						 makeBoolean(may_push_output(root)),
						 makeString(join_refusals(divided.refusal, table->not_pushed)));
	return make_foreignscan(
		targets, extract_actual_clauses(divided.left, false), rel->relid,
		extract_actual_clauses(list_concat(divided.for_files, divided.tentative), false), private,
		NIL, extract_actual_clauses(divided.pushed, false), outer);
}

/* Fills in the planner's part of the handler. */
void
sf_add_plan_routines(FdwRoutine *routine)
{
	routine->GetForeignRelSize = sf_estimate_table;
	routine->GetForeignPaths = add_paths;
	routine->GetForeignPlan = make_plan;
	routine->IsForeignScanParallelSafe = sf_is_parallel_safe;
}
