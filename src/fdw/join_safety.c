/*
 * join_safety.c
 *		Keeps a wrong estimate from turning a join with a file into a quadratic one.
 *
 * If the planner expects one row on a side of a join, a nested loop that compares all pairs looks a
 * little cheaper than a hash join. If there are many rows after all, it takes hours. Between tables
 * an index mostly offers a safer plan, but a file has none, and its estimates are weaker. So where
 * a hash join or our join on ranges is possible, such a nested loop is withdrawn. Those are never
 * much slower.
 *
 * The planner has no interface for that, and nothing promises that a join's paths can be made
 * twice. So this is done only where SF_SERVER_IS_TESTED holds. Elsewhere the planner's own choice
 * stands.
 */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/paths.h"

#include "common/compat.h"
#include "exec/query_level.h"
#include "fdw/join_safety.h"
#include "join/join.h"

static set_join_pathlist_hook_type previous_hook;

/* Does one of a join's conditions compare its two sides, perhaps so that it can hash? */
static bool
compares_sides(const RelOptInfo *join, Relids outer, Relids inner, JoinType type, List *conditions,
			   bool must_hash)
{
	ListCell *cell;

	foreach (cell, conditions)
	{
		const RestrictInfo *condition = lfirst_node(RestrictInfo, cell);
		Relids left = condition->left_relids;
		Relids right = condition->right_relids;

		if (condition->can_join && (!must_hash || OidIsValid(condition->hashjoinoperator)) &&
			!(IS_OUTER_JOIN(type) && RINFO_IS_PUSHED_DOWN(condition, join->relids)) &&
			((bms_is_subset(left, outer) && bms_is_subset(right, inner)) ||
			 (bms_is_subset(left, inner) && bms_is_subset(right, outer))))
			return true;
	}
	return false;
}

/* Does a path keep the query's order under a LIMIT? It may be the only way to stop early. */
static bool
may_stop_early(const PlannerInfo *root, const Path *path)
{
	return root->tuple_fraction > 0 && path->pathkeys != NIL && root->query_pathkeys != NIL &&
		   linitial(path->pathkeys) == linitial(root->query_pathkeys);
}

/* Returns whether a path goes through all of one relation for each row of another. */
static bool
compares_all_pairs(const PlannerInfo *root, const Path *path, const RelOptInfo *outer,
				   const RelOptInfo *inner)
{
	const JoinPath *join = (const JoinPath *) path;
	Relids parameters;

	if (!IsA(path, NestPath) || join->outerjoinpath->parent != outer ||
		join->innerjoinpath->parent != inner || may_stop_early(root, path))
		return false;
	parameters = PATH_REQ_OUTER(join->innerjoinpath);
	return !bms_overlap(parameters, outer->relids) &&
		   !bms_overlap(parameters, outer->top_parent_relids);
}

/* Returns the paths in a list that compare all pairs. */
static List *
risky_paths(const PlannerInfo *root, List *paths, const RelOptInfo *outer, const RelOptInfo *inner)
{
	List *risky = NIL;
	ListCell *cell;

	foreach (cell, paths)
		if (compares_all_pairs(root, lfirst(cell), outer, inner))
			risky = lappend(risky, lfirst(cell));
	return risky;
}

/* Makes a join's paths for one order of its sides again, with nested loops turned off. */
static void
add_other_paths(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
				JoinType type, const JoinPathExtraData *extra)
{
	uint64 methods = sf_join_methods(join);

	sf_set_join_methods(join, methods & ~(uint64) PGS_NESTLOOP_ANY);
	PG_TRY();
	{
		add_paths_to_joinrel(root, join, outer, inner, type, extra->sjinfo, extra->restrictlist);
	}
	PG_FINALLY();
	{
		sf_set_join_methods(join, methods);
	}
	PG_END_TRY();
}

/* The set_join_pathlist_hook. The paths that a nested loop has beaten are gone by now. */
static void
replace_risky_paths(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
					JoinType type, JoinPathExtraData *extra)
{
	List *risky;
	List *partial;
	ListCell *cell;

	if (previous_hook != NULL)
		previous_hook(root, join, outer, inner, type, extra);
	if (!SF_SERVER_IS_TESTED || (sf_join_methods(join) & PGS_NESTLOOP_ANY) == 0 ||
		!sf_may_hash_join(extra))
		return;
	risky = risky_paths(root, join->pathlist, outer, inner);
	partial = risky_paths(root, join->partial_pathlist, outer, inner);
	if ((risky == NIL && partial == NIL) ||
		!compares_sides(join, outer->relids, inner->relids, type, extra->restrictlist, false) ||
		!sf_reads_files(root, sf_relations_of(root, join->relids)))
		return;

	join->pathlist = list_difference_ptr(join->pathlist, risky);
	join->partial_pathlist = list_difference_ptr(join->partial_pathlist, partial);
	add_other_paths(root, join, outer, inner, type, extra);
	if (sf_has_join_path(join->pathlist) ||
		compares_sides(join, outer->relids, inner->relids, type, extra->restrictlist, true))
		return;

	/* There is no other way after all. */
	foreach (cell, risky)
		add_path(join, lfirst(cell));
	foreach (cell, partial)
		add_partial_path(join, lfirst(cell));
}

/* Installs the hook. */
void
sf_join_safety_init(void)
{
	previous_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = replace_risky_paths;
}
