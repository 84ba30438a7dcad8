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

#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"

#include "agg/agg.h"
#include "common/settings.h"
#include "exec/query_level.h"
#include "fdw/paths.h"
#include "fdw/upper.h"
#include "join/join.h"
#include "rescan/rescan.h"
#include "sort/sort.h"
#include "stats/cutoff.h"
#include "window/window.h"

static create_upper_paths_hook_type previous_hook;

/* Returns the relations of a query level that a step's input may be made of. */
static List *
relations_below(PlannerInfo *root, RelOptInfo *input)
{
	if (input != NULL && IS_SIMPLE_REL(input) && !root->simple_rte_array[input->relid]->inh)
		return list_make1(input);
	return sf_relations_of(root, NULL);
}

/* Lets EXPLAIN tell, at each of our scans, why a step above it was not taken. */
static void
note_refusal(PlannerInfo *root, List *relations, const char *reason)
{
	ListCell *cell;

	if (reason == NULL)
		return;
	foreach (cell, sf_tables_read_by(root, relations))
		sf_note_refusal(lfirst(cell), reason);
}

/* Offers paths for a set operation, if one of its queries reads our tables. */
static void
add_set_operation_paths(PlannerInfo *root, RelOptInfo *result)
{
	List *queries = sf_relations_of(root, result->relids);

	if (sf_reads_files(root, queries))
		note_refusal(root, queries, sf_add_set_operation_paths(root, result));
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
	if (stage == UPPERREL_ORDERED && root->parse->setOperations != NULL)
		note_refusal(root, sf_relations_of(root, NULL), "the result of a set operation is sorted");
	if (stage == UPPERREL_FINAL)
		sf_push_limit_into_sort(root, output);
	if (stage == UPPERREL_FINAL && sf_why_server_joins(root) != NULL)
		note_refusal(root, sf_relations_of(root, NULL), sf_why_server_joins(root));
	if (stage == UPPERREL_FINAL && sf_enable_rescan_cache)
		sf_memoize_subquery(root, output, sf_is_repeatable);
	if ((stage != UPPERREL_GROUP_AGG && stage != UPPERREL_DISTINCT && stage != UPPERREL_ORDERED &&
		 stage != UPPERREL_WINDOW) ||
		IS_DUMMY_REL(input) || !sf_reads_files(root, relations_below(root, input)))
		return;
	if (stage == UPPERREL_ORDERED)
		note_refusal(root, relations_below(root, input),
					 sf_add_sort_paths(root, input, output, sf_guess_cutoff(root, input)));
	else if (stage == UPPERREL_WINDOW)
		note_refusal(root, relations_below(root, input), sf_add_window_paths(root, input, output));
	else if (stage == UPPERREL_DISTINCT &&
			 (root->parse->hasDistinctOn || root->parse->hasWindowFuncs))
		note_refusal(root, relations_below(root, input),
					 sf_add_distinct_on_paths(root, input, output));
	else if (stage == UPPERREL_GROUP_AGG && sf_enable_aggregate_pushdown)
		note_refusal(root, relations_below(root, input),
					 sf_add_aggregate_paths(root, input, output, extra));
	else if (sf_enable_aggregate_pushdown)
		note_refusal(root, relations_below(root, input),
					 sf_add_distinct_paths(root, input, output));
	if (stage == UPPERREL_GROUP_AGG)
		sf_look_up_groups(root, output, sf_is_repeatable);
}

/* Installs the hook and its operators. */
void
sf_upper_paths_init(void)
{
	sf_register_grouping_operator(&sf_aggregate_operator);
	sf_register_grouping_operator(&sf_set_operator);
	sf_register_operator(&sf_sort_operator);
	sf_register_operator(&sf_window_operator);
	sf_register_operator(&sf_totals_operator);
	sf_register_operator(&sf_best_rows_operator);
	previous_hook = create_upper_paths_hook;
	create_upper_paths_hook = add_upper_paths;
}
