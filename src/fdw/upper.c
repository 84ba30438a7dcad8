/*
 * upper.c
 *		Offers the planner our nodes for the steps of a query that follow its scans and joins.
 *
 * GetForeignUpperPaths is called only for a single table, so it would miss partitioned tables,
 * UNION ALL and joins. The hook is in time even for a session's first query, because the library is
 * loaded when the planner first looks at one of our tables. A query that reads none of them is left
 * alone.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"

#include "agg/agg.h"
#include "common/settings.h"
#include "exec/foreign_table.h"
#include "fdw/upper.h"
#include "sort/sort.h"
#include "stats/rel_size.h"

static create_upper_paths_hook_type previous_hook;

/* Returns the relations of a query level that a step's input may be made of. */
static List *
relations_below(PlannerInfo *root, RelOptInfo *input)
{
	List *relations = NIL;

	if (input != NULL && IS_SIMPLE_REL(input) && !root->simple_rte_array[input->relid]->inh)
		return list_make1(input);
	for (int i = 1; i < root->simple_rel_array_size; i++)
		if (root->simple_rel_array[i] != NULL)
			relations = lappend(relations, root->simple_rel_array[i]);
	return relations;
}

/* Is any of these relations one of our tables, or a subquery that reads one? */
static bool
reads_our_table(List *relations)
{
	ListCell *cell;

	check_stack_depth();
	foreach (cell, relations)
	{
		RelOptInfo *rel = lfirst(cell);

		if (sf_is_our_routine(rel->fdwroutine) ||
			(rel->subroot != NULL && reads_our_table(relations_below(rel->subroot, NULL))))
			return true;
	}
	return false;
}

/* Lets EXPLAIN tell, at each of our scans, why the step above it was not taken. */
static void
note_refusal(List *relations, const char *reason)
{
	ListCell *cell;

	foreach (cell, relations)
	{
		RelOptInfo *rel = lfirst(cell);

		if (reason != NULL && sf_is_our_routine(rel->fdwroutine) && rel->fdw_private != NULL)
			((SfRelInfo *) rel->fdw_private)->not_pushed = reason;
	}
}

/* Offers paths for a set operation, if one of its queries reads our tables. */
static void
add_set_operation_paths(PlannerInfo *root, RelOptInfo *result)
{
	List *queries = NIL;
	const char *refusal;
	ListCell *cell;

	for (int i = -1; (i = bms_next_member(result->relids, i)) >= 0;)
		queries = lappend(queries, root->simple_rel_array[i]);
	refusal = reads_our_table(queries) ? sf_add_set_operation_paths(root, result) : NULL;
	foreach (cell, queries)
		note_refusal(relations_below(((RelOptInfo *) lfirst(cell))->subroot, NULL), refusal);
}

/* A create_upper_paths_hook. */
static void
add_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
				void *extra)
{
	if (previous_hook != NULL)
		previous_hook(root, stage, input, output, extra);
	if (stage == UPPERREL_SETOP && sf_enable_aggregate_pushdown && IS_UPPER_REL(output))
		add_set_operation_paths(root, output);
	if (stage == UPPERREL_FINAL)
		sf_push_limit_into_sort(root, output);
	if ((stage != UPPERREL_GROUP_AGG && stage != UPPERREL_DISTINCT && stage != UPPERREL_ORDERED) ||
		root->parse->setOperations != NULL || IS_DUMMY_REL(input) ||
		!reads_our_table(relations_below(root, input)))
		return;
	if (stage == UPPERREL_ORDERED)
		note_refusal(relations_below(root, input), sf_add_sort_paths(root, input, output));
	else if (stage == UPPERREL_GROUP_AGG && sf_enable_aggregate_pushdown)
		note_refusal(relations_below(root, input),
					 sf_add_aggregate_paths(root, input, output, extra));
	else if (sf_enable_aggregate_pushdown)
		note_refusal(relations_below(root, input), sf_add_distinct_paths(root, input, output));
}

/* Installs the hook and its operators. */
void
sf_upper_paths_init(void)
{
	sf_register_grouping_operator(&sf_aggregate_operator);
	sf_register_grouping_operator(&sf_set_operator);
	sf_register_operator(&sf_sort_operator);
	previous_hook = create_upper_paths_hook;
	create_upper_paths_hook = add_upper_paths;
}
