/*
 * paths.c
 *		The paths and the plan of a scan, and the paths of subqueries and CTEs that read files.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"

#include "common/compat.h"
#include "common/settings.h"
#include "exec/conditions.h"
#include "exec/query_level.h"
#include "exec/subquery_scan.h"
#include "fdw/cost.h"
#include "fdw/paths.h"
#include "fdw/private.h"
#include "fdw/safety.h"
#include "join/not_in.h"
#include "rescan/rescan.h"
#include "stats/rel_size.h"

static set_rel_pathlist_hook_type previous_hook;

/* A path for so many workers, or for none. */
static Path *
make_path(PlannerInfo *root, RelOptInfo *rel, int workers)
{
	double rows = clamp_row_est(rel->rows / sf_parallel_divisor(workers));
	Cost startup = rel->baserestrictcost.startup + rel->reltarget->cost.startup +
				   sf_worker_setup_cost(rel, workers);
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
	SfRelInfo *table = rel->fdw_private;
	RelOptInfo *probe = sf_without_not_in(root, rel);
	List *joined =
		probe != NULL ? list_difference_ptr(rel->baserestrictinfo, probe->baserestrictinfo) : NIL;
	int workers = sf_plan_workers(rel);

	if (joined != NIL && !list_member_ptr(table->file_conditions, linitial(joined)))
	{
		table->row_conditions = list_difference_ptr(table->row_conditions, joined);
		table->returned =
			bms_union(table->returned, sf_columns_in((Node *) probe->reltarget->exprs, rel->relid,
													 table->options->ncolumns));
		add_paths(root, probe, relid);
		sf_add_not_in_paths(root, rel, probe);
		return;
	}
	add_path(rel, make_path(root, rel, 0));
	if (workers > 0)
		add_partial_path(rel, make_path(root, rel, workers));
}

/* Replaces the server's path for a CTE. */
static void
set_cte_paths(PlannerInfo *root, RelOptInfo *rel)
{
	RelOptInfo *probe = sf_without_not_in(root, rel);
	Path *scan;

	if (probe == NULL)
	{
		sf_scan_cte_on_batches(root, rel);
		return;
	}
	scan = memcpy(palloc(sizeof(Path)), linitial(rel->pathlist), sizeof(Path));
	scan->parent = probe;
	scan->pathtarget = probe->reltarget;
	cost_ctescan(scan, root, probe, NULL);
	add_path(probe, scan);
	set_cte_paths(root, probe);
	rel->pathlist = NIL;
	sf_add_not_in_paths(root, rel, probe);
}

/* Returns the server's scan of a table or a subquery, for a copy of it that lacks a condition. */
static Path *
scan_for_probe(PlannerInfo *root, const RelOptInfo *rel, RelOptInfo *probe)
{
	SubqueryScanPath *scan;

	if (rel->rtekind == RTE_RELATION)
		return create_seqscan_path(root, probe, NULL, 0);
	scan = memcpy(palloc(sizeof(*scan)), linitial(rel->pathlist), sizeof(*scan));
	scan->path.parent = probe;
	scan->path.pathtarget = probe->reltarget;
	scan->path.rows = probe->rows;
	scan->path.startup_cost = scan->subpath->startup_cost + probe->baserestrictcost.startup;
	scan->path.total_cost =
		scan->subpath->total_cost + probe->baserestrictcost.startup +
		(cpu_tuple_cost + probe->baserestrictcost.per_tuple) * scan->subpath->rows;
	return &scan->path;
}

/* Offers a table or a subquery the join for a NOT IN that the server would test on all pairs. */
static void
add_not_in_paths(PlannerInfo *root, RelOptInfo *rel)
{
	RelOptInfo *probe = sf_without_not_in(root, rel);

	if (probe == NULL || !sf_not_in_loops_over_files(root, rel) ||
		(rel->rtekind == RTE_SUBQUERY && !IsA(linitial(rel->pathlist), SubqueryScanPath)))
		return;
	add_path(probe, scan_for_probe(root, rel, probe));
	add_not_in_paths(root, probe);
	sf_add_not_in_paths(root, rel, probe);
}

/* An SfIsRepeatable. A default may be volatile. */
bool
sf_is_repeatable(const RelOptInfo *rel)
{
	const SfRelInfo *table = rel->fdw_private;

	for (int i = 0; table != NULL && i < table->options->ncolumns; i++)
		if (table->options->columns[i].has_default)
			return false;
	return table == NULL || table->options->program == NULL;
}

/* A set_rel_pathlist_hook. */
static void
change_scan_paths(PlannerInfo *root, RelOptInfo *rel, Index index, RangeTblEntry *entry)
{
	if (previous_hook != NULL)
		previous_hook(root, rel, index, entry);
	if (IS_DUMMY_REL(rel) || sf_may_refetch_rows(root))
		return;
	if (!entry->inh && (entry->rtekind == RTE_SUBQUERY ||
						(entry->relkind == RELKIND_RELATION && entry->tablesample == NULL)))
		add_not_in_paths(root, rel);
	if (entry->rtekind == RTE_SUBQUERY && !entry->inh)
		sf_look_up_in_subquery(root, rel, sf_is_repeatable);
	if (entry->rtekind == RTE_SUBQUERY && sf_enable_filter_pushdown)
		sf_filter_subquery(root, rel);
	else if (entry->rtekind == RTE_CTE && sf_enable_cte_pushdown &&
			 list_length(rel->pathlist) == 1 &&
			 ((Path *) linitial(rel->pathlist))->pathtype == T_CteScan &&
			 sf_reads_files(root, list_make1(rel)))
		set_cte_paths(root, rel);
}

/* Installs the hook and its operators. */
void
sf_scan_paths_init(void)
{
	sf_register_operator(&sf_filter_operator);
	sf_register_operator(&sf_cte_operator);
	sf_register_operator(&sf_lookup_operator);
	previous_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = change_scan_paths;
}

/* Makes EXPLAIN's line on what was left to the server. It is empty if nothing was. */
static char *
join_refusals(const char *of_condition, const char *of_step)
{
	if (of_condition != NULL && of_step != NULL && strcmp(of_condition, of_step) != 0)
		return psprintf("%s; %s", of_condition, of_step);
	return pstrdup(of_condition != NULL ? of_condition : of_step != NULL ? of_step : "");
}

/* Lets a scan tell why a step was not taken. In a CTE, its plan is made before those above it. */
void
sf_note_refusal(RelOptInfo *rel, const char *reason)
{
	SfRelInfo *table = rel->fdw_private;
	String *shown = table != NULL ? table->shown_refusal : NULL;

	if (table == NULL || table->not_pushed != NULL)
		return;
	table->not_pushed = reason;
	if (shown != NULL)
		shown->sval = join_refusals(shown->sval[0] != '\0' ? shown->sval : NULL, reason);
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
	SfRelInfo *table = rel->fdw_private;
	SfConditions divided =
		sf_divide_conditions(rel, table->options, conditions, table->file_conditions);
	List *returned = NIL;
	List *private;

	for (int i = -1; (i = bms_next_member(table->returned, i)) >= 0;)
		returned = lappend_int(returned, i);
	table->shown_refusal = makeString(join_refusals(divided.refusal, table->not_pushed));
	private = list_make5(returned, makeInteger(list_length(divided.for_files)),
						 makeBoolean(sf_enable_filter_pushdown || divided.left == NIL),
						 makeBoolean(may_push_output(root)), table->shown_refusal);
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
