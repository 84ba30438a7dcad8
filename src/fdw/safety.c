/*
 * safety.c
 *		Keeps code that is not parallel safe out of workers and out of parallel mode.
 *
 * A scan calls input functions, domain checks and defaults that the planner does not see. The FDW
 * interface lets a scan stay in the leader, which is enough for parallel restricted code. But
 * unsafe code, such as nextval(), fails in the leader too while any other part of the plan is
 * parallel, and the planner has settled on parallel mode before it asks a wrapper anything. So an
 * ExecutorRun hook asks for such a plan's rows with a fetch count. The server's manual says, in
 * "When Can Parallel Query Be Used?", that it then runs serially. Only the hook's arguments change,
 * and no state of the executor, so this is done on untested versions too.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_proc.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/plancat.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "common/settings.h"
#include "exec/scan_node.h"
#include "exec/hidden_calls.h"
#include "fdw/safety.h"
#include "stats/rel_size.h"

static ExecutorRun_hook_type previous_executor_run;

/* Returns the worst PROPARALLEL value of the code that converts a table's columns. */
static char
conversion_hazard(Relation relation, const SfOptions *options, PlannerInfo *root)
{
	Query *query;
	List *calls = NIL;

	for (int i = 0; i < options->ncolumns; i++)
	{
		Oid type = TupleDescAttr(RelationGetDescr(relation), i)->atttypid;

		if (options->columns[i].source == SF_SOURCE_NOTHING)
			continue;
		calls = list_concat(calls, sf_hidden_calls(type, root));
		if (options->columns[i].has_default)
		{
			calls = lappend(calls, build_column_default(relation, i + 1));
			sf_depend_on_functions(llast(calls), root);
		}
	}
	if (calls == NIL)
		return PROPARALLEL_SAFE;

	query = makeNode(Query);
	query->targetList = list_make1(makeTargetEntry((Expr *) calls, 1, NULL, false));
	return max_parallel_hazard(query);
}

/*
 * Is a query within a correlated subquery or a recursive term? Its scans are then run again and
 * again, and new workers would read the files each time, where the leader has a cache.
 */
static bool
is_run_repeatedly(const PlannerInfo *root)
{
	while ((root = root->parent_root) != NULL)
		if (root->plan_params != NIL || root->non_recursive_path != NULL)
			return true;
	return false;
}

/*
 * Will a relation have no scan, so that its files need not be listed? A parent is scanned as one of
 * its own children, and the planner asks about those only once it has failed to exclude them.
 */
static bool
is_never_scanned(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry)
{
	return entry->inh || (rel->reloptkind == RELOPT_BASEREL &&
						  relation_excluded_by_constraints(root, rel, entry));
}

/* IsForeignScanParallelSafe. Several processes would each get a part of a stream's data. */
bool
sf_is_parallel_safe(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry)
{
	Relation relation;
	const SfRelInfo *table;
	bool safe;

	if (is_never_scanned(root, rel, entry))
		return true;
	relation = table_open(entry->relid, NoLock);
	table = sf_rel_info(root, rel, relation);
	safe = table->options->parallel && !table->reads_stream &&
		   conversion_hazard(relation, table->options, root) == PROPARALLEL_SAFE &&
		   !(sf_enable_rescan_cache && is_run_repeatedly(root));

	table_close(relation, NoLock);
	return safe;
}

/* Does this node, or any below it, convert columns with parallel unsafe code? */
static bool
has_unsafe_scan(PlanState *node, void *context)
{
	const SfScan *scan = sf_scan_of_node(node);

	if (scan != NULL && conversion_hazard(((ScanState *) node)->ss_currentRelation,
										  sf_scan_options(scan), NULL) == PROPARALLEL_UNSAFE)
		return true;
	return planstate_tree_walker(node, has_unsafe_scan, context);
}

/* Would this query enter parallel mode, though one of its scans cannot run in it? */
static bool
must_run_serially(QueryDesc *query)
{
	MemoryContext caller;
	bool unsafe;

	if (!query->plannedstmt->parallelModeNeeded)
		return false;
	caller = MemoryContextSwitchTo(query->estate->es_query_cxt);
	unsafe = has_unsafe_scan(query->planstate, NULL);
	MemoryContextSwitchTo(caller);
	return unsafe;
}

/* ExecutorRun hook. The server does not enter parallel mode for a run that has a limit on rows. */
static void
run_executor(QueryDesc *query, ScanDirection direction, uint64 count SF_RUN_ONCE_PARAMETER)
{
	ExecutorRun_hook_type run =
		previous_executor_run ? previous_executor_run : standard_ExecutorRun;
	bool serially = count == 0 && must_run_serially(query);

	run(query, direction, serially ? PG_UINT64_MAX : count SF_RUN_ONCE_ARGUMENT(!serially));
}

/* Installs the hook. */
void
sf_parallel_safety_init(void)
{
	previous_executor_run = ExecutorRun_hook;
	ExecutorRun_hook = run_executor;
}
