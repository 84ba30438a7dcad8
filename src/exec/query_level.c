/*
 * query_level.c
 *		What the planner's hooks ask about a level of a query.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "common/settings.h"
#include "exec/foreign_table.h"
#include "exec/query_level.h"
#include "expr/expr.h"

/* What a LIMIT or an OFFSET is taken to be if it is not known yet. */
#define GUESSED_COUNT 100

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

static double
estimate_count(Node *count, double if_absent)
{
	if (count != NULL && !IsA(count, Const))
		return GUESSED_COUNT;
	if (count == NULL || ((Const *) count)->constisnull)
		return if_absent;
	return (double) Max(0, DatumGetInt64(((Const *) count)->constvalue));
}

/*
 * Returns a query's LIMIT and OFFSET, either of which may be NULL, if its sort can go by them; else
 * NIL. Row locks and functions that return sets can drop rows after the sort, or add some.
 */
List *
sf_limit_counts(PlannerInfo *root)
{
	const Query *query = root->parse;
	List *counts = list_make2(query->limitCount, query->limitOffset);

	if (!sf_enable_limit_pushdown || !sf_enable_sort_pushdown || query->sortClause == NIL ||
		(query->limitCount == NULL && query->limitOffset == NULL) || query->rowMarks != NIL ||
		query->hasTargetSRFs || !sf_can_evaluate((Node *) counts))
		return NIL;
	return counts;
}

/* Returns about how many rows a query's sort keeps, or infinity if it keeps all. */
double
sf_top_n_bound(PlannerInfo *root)
{
	List *counts = sf_limit_counts(root);

	return counts == NIL
			   ? INFINITY
			   : estimate_count(linitial(counts), INFINITY) + estimate_count(lsecond(counts), 0);
}
