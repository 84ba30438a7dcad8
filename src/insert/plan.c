/*
 * plan.c
 *		Puts the batch insert node below the ModifyTable of an INSERT that reads one of our tables.
 *
 * The library is loaded when the planner first looks at such a table, which is before it makes the
 * final paths. So the hook is in time even for a connection's first statement.
 */
#include "postgres.h"

#include "access/table.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/planner.h"
#include "parser/parsetree.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "common/settings.h"
#include "exec/bare_scan.h"
#include "exec/foreign_table.h"
#include "insert/insert.h"
#include "insert/plan.h"
#include "insert/rules.h"

typedef bool (*SfLevelTest)(PlannerInfo *level);

static create_upper_paths_hook_type previous_upper_paths;

/* Does the test hold for this query level, or for a subquery in its FROM at any depth? */
static bool
holds_at_or_below(PlannerInfo *level, SfLevelTest test)
{
	if (level == NULL)
		return false;
	if (test(level))
		return true;
	for (int i = 1; i < level->simple_rel_array_size; i++)
	{
		RelOptInfo *rel = level->simple_rel_array[i];

		if (rel != NULL && holds_at_or_below(rel->subroot, test))
			return true;
	}
	return false;
}

/* Does it hold for any level of the statement, CTEs and subqueries in expressions included? */
static bool
holds_anywhere(PlannerInfo *root, SfLevelTest test)
{
	ListCell *cell;

	foreach (cell, root->glob->subroots)
		if (holds_at_or_below(lfirst(cell), test))
			return true;
	return holds_at_or_below(root, test);
}

/* Does this level scan one of our tables? Partitions have their own entries by now. */
static bool
reads_our_table(PlannerInfo *level)
{
	for (int i = 1; i < level->simple_rel_array_size; i++)
	{
		RelOptInfo *rel = level->simple_rel_array[i];

		if (rel != NULL &&
			(sf_is_our_routine(rel->fdwroutine) || sf_is_bare_scan(level->simple_rte_array[i])))
			return true;
	}
	return false;
}

/* Might this level notice that rows reach the target late? */
static bool
may_see_new_rows(PlannerInfo *level)
{
	for (int i = 1; i < level->simple_rel_array_size; i++)
	{
		RelOptInfo *rel = level->simple_rel_array[i];
		const RangeTblEntry *entry = level->simple_rte_array[i];
		Relation table;
		bool sees;

		/* A scan without a table has the types and defaults of the target. */
		if (rel != NULL && sf_is_bare_scan(entry))
			entry = rt_fetch(level->parse->resultRelation, level->parse->rtable);
		else if (rel == NULL || rel->fdwroutine == NULL || rel->rtekind != RTE_RELATION)
			continue;
		table = table_open(entry->relid, NoLock);
		sees = sf_columns_may_see_new_rows(table, level);
		table_close(table, NoLock);
		if (sees)
			return true;
	}
	return sf_may_see_new_rows((Node *) level->parse, level);
}

/* Is this a whole statement that inserts rows and does nothing else with them? */
static bool
is_plain_insert(PlannerInfo *root)
{
	const Query *query = root->parse;

	return query->commandType == CMD_INSERT && root->parent_root == NULL &&
		   !query->hasModifyingCTE && query->returningList == NIL && query->onConflict == NULL &&
		   query->withCheckOptions == NIL && root->rowMarks == NIL;
}

/*
 * Does the table that the statement names allow batches? Leaf partitions are checked at run time.
 */
static bool
target_allows_batches(PlannerInfo *root)
{
	const RangeTblEntry *entry = rt_fetch(root->parse->resultRelation, root->parse->rtable);
	Relation rel = table_open(entry->relid, NoLock);
	bool allows;

	if (rel->rd_rel->relrowsecurity ||
		list_length(root->processed_tlist) != RelationGetNumberOfAttributes(rel))
		allows = false;
	else if (rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
		allows = sf_triggers_allow_batches(rel);
	else
		allows = sf_can_insert_batches(rel);
	table_close(rel, NoLock);
	return allows;
}

/*
 * Describes the rows that pass through the node as the target's columns. Constants stay, because
 * ModifyTable insists on a null constant for a dropped or generated column.
 */
static List *
target_columns(PlannerInfo *root, List *source_columns)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, source_columns)
	{
		TargetEntry *entry = flatCopyTargetEntry(lfirst(cell));

		if (!IsA(entry->expr, Const))
			entry->expr = (Expr *) makeVarFromTargetEntry(root->parse->resultRelation, entry);
		columns = lappend(columns, entry);
	}
	return columns;
}

/* PlanCustomPath. */
static Plan *
plan_batch_insert(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist, List *clauses,
				  List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = target_columns(root, tlist);
	plan->custom_scan_tlist = target_columns(root, tlist);
	plan->custom_plans = children;
	plan->methods = &sf_insert_scan_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {
	.CustomName = SF_INSERT_NODE_NAME,
	.PlanCustomPath = plan_batch_insert,
};

/* A path for the node. It takes the source's estimates, so the same source is chosen. */
static Path *
batch_insert_path(RelOptInfo *final_rel, Path *source)
{
	CustomPath *path = palloc0(sizeof(CustomPath));

	path->path = *source;
	NodeSetTag(path, T_CustomPath);
	path->path.pathtype = T_CustomScan;
	path->path.parent = final_rel;
	path->path.parallel_aware = false;
	path->path.parallel_safe = false;
	path->custom_paths = list_make1(source);
	path->methods = &path_methods;
	return &path->path;
}

/* create_upper_paths hook. A path that another extension has replaced is left alone. */
static void
create_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input_rel,
				   RelOptInfo *output_rel, void *extra)
{
	ListCell *cell;

	if (previous_upper_paths != NULL)
		previous_upper_paths(root, stage, input_rel, output_rel, extra);

	if (!SF_SERVER_IS_TESTED || stage != UPPERREL_FINAL || !sf_enable_batch_insert ||
		!is_plain_insert(root) || !holds_anywhere(root, reads_our_table) ||
		!target_allows_batches(root) || holds_anywhere(root, may_see_new_rows))
		return;

	foreach (cell, output_rel->pathlist)
	{
		ModifyTablePath *modify = lfirst(cell);

		if (IsA(modify, ModifyTablePath))
			modify->subpath = batch_insert_path(output_rel, modify->subpath);
	}
}

/* Installs the planner's and the executor's parts. */
void
sf_batch_insert_init(void)
{
	sf_insert_node_init();
	previous_upper_paths = create_upper_paths_hook;
	create_upper_paths_hook = create_upper_paths;
}
