/*
 * query_level.c
 *		What the planner's hooks ask about a level of a query.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "exec/foreign_table.h"
#include "exec/query_level.h"

/* Returns some of a level's base relations, or with NULL all, and their partitions or members. */
List *
sf_relations_of(const PlannerInfo *root, Relids relids)
{
	List *relations = NIL;

	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		RelOptInfo *rel = root->simple_rel_array[i];

		if (rel != NULL && (relids == NULL || bms_is_member(i, relids) ||
							bms_overlap(rel->top_parent_relids, relids)))
			relations = lappend(relations, rel);
	}
	return relations;
}

/* Returns the level that makes the rows of a subquery or a CTE, and NULL for other relations. */
static PlannerInfo *
level_below(PlannerInfo *root, const RelOptInfo *rel)
{
	const RangeTblEntry *entry = root->simple_rte_array[rel->relid];
	ListCell *cte;
	ListCell *plan_id;

	if (entry->rtekind != RTE_CTE || entry->self_reference)
		return rel->subroot;
	for (Index i = 0; i < entry->ctelevelsup; i++)
		root = root->parent_root;
	forboth (cte, root->parse->cteList, plan_id, root->cte_plan_ids)
	{
		if (lfirst_int(plan_id) > 0 &&
			strcmp(lfirst_node(CommonTableExpr, cte)->ctename, entry->ctename) == 0)
			return list_nth(root->glob->subroots, lfirst_int(plan_id) - 1);
	}
	return NULL;
}

/* A CTE may be read many times by others that are, so each level is looked at only once. */
static List *
add_tables(List *tables, PlannerInfo *root, List *relations, List **seen)
{
	ListCell *cell;

	check_stack_depth();
	foreach (cell, relations)
	{
		PlannerInfo *below = level_below(root, lfirst(cell));

		if (sf_is_our_routine(lfirst_node(RelOptInfo, cell)->fdwroutine) && below == NULL)
			tables = lappend(tables, lfirst(cell));
		if (below == NULL || list_member_ptr(*seen, below))
			continue;
		*seen = lappend(*seen, below);
		tables = add_tables(tables, below, sf_relations_of(below, NULL), seen);
	}
	return tables;
}

/* Returns our tables among some base relations, and within those that are subqueries or CTEs. */
List *
sf_tables_read_by(PlannerInfo *root, List *relations)
{
	List *seen = NIL;

	return add_tables(NIL, root, relations, &seen);
}

bool
sf_reads_files(PlannerInfo *root, List *relations)
{
	return sf_tables_read_by(root, relations) != NIL;
}

/* May the executor run a level again for one row, after a concurrent update? Operators cannot. */
bool
sf_may_refetch_rows(const PlannerInfo *root)
{
	for (; root != NULL; root = root->parent_root)
		if (root->parse->rowMarks != NIL ||
			(root->parse->commandType != CMD_SELECT && root->parse->commandType != CMD_INSERT))
			return true;
	return false;
}
