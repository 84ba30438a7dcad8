/*
 * lookup.c
 *		Plans the operator that keeps a result, in which a correlated subquery finds rows by key.
 *
 * The planner leaves a key above a subquery if it cannot be moved into it, and moves one that reads
 * an aggregate into HAVING. Either way the whole result would be computed for each outer row.
 */
#include "postgres.h"

#include "exec/query_level.h"
#include "exec/subquery_scan.h"
#include "rescan/keys.h"
#include "rescan/rescan.h"

/* Puts the operator above the scans of a subquery that has such keys. */
void
sf_look_up_in_subquery(PlannerInfo *root, RelOptInfo *rel, SfIsRepeatable is_repeatable)
{
	ListCell *cell;

	if (sf_correlated_keys(root, rel->baserestrictinfo) == NIL ||
		!sf_may_keep_rows(rel->subroot, is_repeatable))
		return;
	foreach (cell, rel->pathlist)
	{
		Path *scan = lfirst(cell);
		Path *path =
			IsA(scan, SubqueryScanPath) ? sf_take_over_scan(&sf_lookup_operator, root, scan) : scan;

		if (path == scan)
			continue;
		path->pathkeys = NIL;
		lfirst(cell) = path;
	}
}

/* Do some conditions on a path's columns have such keys? */
static bool
has_keys(PlannerInfo *root, List *conditions, const Path *path)
{
	List *wrapped = NIL;
	ListCell *cell;

	foreach (cell, (List *) sf_refer_to_child((Node *) conditions, path))
	{
		wrapped = lappend(wrapped, makeNode(RestrictInfo));
		llast_node(RestrictInfo, wrapped)->clause = lfirst(cell);
	}
	return sf_correlated_keys(root, wrapped) != NIL;
}

/* Moves a HAVING that has such keys from our paths that group to the operator, above them. */
void
sf_look_up_groups(PlannerInfo *root, RelOptInfo *grouped, SfIsRepeatable is_repeatable)
{
	ListCell *cell;

	if (root->parse->groupClause == NIL || root->parent_root == NULL || sf_may_refetch_rows(root))
		return;
	foreach (cell, grouped->pathlist)
	{
		Path *path = lfirst(cell);
		List *having = sf_conditions_of(path);
		Path *groups;

		if (having == NIL)
			continue;
		groups = sf_with_bare_columns(root, path);
		if (has_keys(root, having, groups) && sf_may_keep_rows(root, is_repeatable))
			lfirst(cell) = sf_make_path(
				&sf_lookup_operator, grouped, path->pathtarget, list_make1(groups),
				(SfPlanParts){.columns = groups->pathtarget->exprs, .conditions = having});
	}
}
