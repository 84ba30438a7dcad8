/*
 * plan.c
 *		The paths that join on batches, and what they cost.
 *
 *	Custom Scan (simd_fdw join)
 *	  -> a path that makes batches		the probe side; partial in a parallel plan
 *	  -> any path						the build side, all of which each process reads
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "common/compat.h"
#include "common/settings.h"
#include "join/clauses.h"
#include "join/join.h"
#include "join/spec.h"

/* What a row takes in the hash table beside its columns, in bytes. */
#define ROW_OVERHEAD 40

/* What a build row costs more if all processes store it, and so compete for the memory. */
#define REPEATED_ROW_COST (4 * cpu_tuple_cost)

/* One way of joining two relations. */
typedef struct JoinChoice
{
	PlannerInfo *root;
	RelOptInfo *rel;
	const JoinPathExtraData *extra;
	JoinType type;
	bool is_swapped;
} JoinChoice;

static set_join_pathlist_hook_type previous_hook;

/* Estimates how many pairs with equal keys are tested, in all processes together. */
static double
count_candidates(const JoinChoice *join, const SfJoinClauses *clauses, const Path *probe,
				 const Path *build)
{
	SpecialJoinInfo *info = join->extra->sjinfo;
	double pairs = info->jointype == JOIN_SEMI || info->jointype == JOIN_ANTI
					   ? Max(probe->parent->rows, build->rows)
					   : probe->parent->rows * build->rows;

	if (clauses->filter == NIL && clauses->quals == NIL)
		return join->rel->rows;
	return Max(join->rel->rows,
			   pairs * clauselist_selectivity(join->root,
											  list_concat_copy(clauses->keys, clauses->bounds), 0,
											  info->jointype, info));
}

/* Returns what conditions cost. Only those that kernels can test are cheaper than in the server. */
static QualCost
cost_conditions(PlannerInfo *root, List *conditions)
{
	QualCost total = {0};
	ListCell *cell;

	foreach (cell, conditions)
	{
		bool is_native = sf_why_not_native(lfirst_node(RestrictInfo, cell)->clause) == NULL;
		QualCost cost;

		cost_qual_eval_node(&cost, lfirst(cell), root);
		total.startup += cost.startup;
		total.per_tuple += cost.per_tuple * (is_native ? SF_BATCH_COST_FACTOR : 1);
	}
	return total;
}

/* What it costs to write the rows for which there is no room, and to read them back. */
static Cost
cost_spilling(const Path *probe, const Path *build)
{
	double build_size = build->rows * (build->pathtarget->width + ROW_OVERHEAD);
	double probe_size = probe->rows * (probe->pathtarget->width + sizeof(int64));
	double share = Max(0, 1 - (double) get_hash_memory_limit() / build_size);

	return share * seq_page_cost * (build_size + probe_size) / BLCKSZ;
}

static bool
is_our_join(const Path *path)
{
	return IsA(path, CustomPath) && ((const CustomPath *) path)->methods == &sf_join_operator.path;
}

/* The share of a child's cost that counts. In a stack of joins each leaf is favoured once. */
static double
weight_of(const Path *child)
{
	return is_our_join(child) ? 1 : SF_TIE_FACTOR;
}

/* Sets the rows and costs of a path. share is the part of the probe side that one process has. */
static void
set_costs(const JoinChoice *join, const SfJoinClauses *clauses, Path *path, const Path *probe,
		  const Path *build, double share)
{
	const QualCost *target = &path->pathtarget->cost;
	QualCost keys = cost_conditions(join->root, clauses->keys);
	QualCost tests = cost_conditions(join->root, list_concat_copy(clauses->filter, clauses->quals));
	double candidates = share * count_candidates(join, clauses, probe, build);
	Cost search =
		clauses->keys == NIL ? SF_BATCH_COST_FACTOR * cpu_operator_cost * log2(1 + build->rows) : 0;
	Cost each_build_row =
		cpu_tuple_cost / 2 + 4 * search + keys.per_tuple +
		SF_BATCH_COST_FACTOR * cpu_operator_cost * list_length(build->pathtarget->exprs);

	if (path->parallel_workers > 0)
		each_build_row += REPEATED_ROW_COST;
	path->rows = clamp_row_est(share * join->rel->rows);
	path->startup_cost = weight_of(probe) * probe->startup_cost +
						 weight_of(build) * build->total_cost + each_build_row * build->rows +
						 keys.startup + tests.startup + target->startup;
	path->total_cost = path->startup_cost +
					   weight_of(probe) * (probe->total_cost - probe->startup_cost) +
					   (keys.per_tuple + search) * probe->rows + cost_spilling(probe, build) +
					   (SF_BATCH_COST_FACTOR * cpu_tuple_cost + tests.per_tuple) * candidates +
					   target->per_tuple * path->rows;
	if (join->type == JOIN_ANTI && join->is_swapped)
		path->startup_cost = path->total_cost;
	sf_add_disabled_nodes(path, build);
}

/* Makes the node's path, or returns NULL if it cannot do this join. */
static Path *
make_path(const JoinChoice *join, Path *probe, Path *build, bool is_partial)
{
	SfJoinClauses clauses = {.type = join->type, .is_swapped = join->is_swapped};
	Path *path;

	if (probe == NULL || build == NULL || build->param_info != NULL ||
		!sf_sort_join_clauses(join->root, join->rel, join->extra->restrictlist, probe, build,
							  &clauses))
		return NULL;
	path = sf_make_path(&sf_join_operator, join->rel, join->rel->reltarget,
						list_make2(probe, build), sf_join_plan_parts(&clauses, probe, build));
	set_costs(join, &clauses, path, probe, build,
			  is_partial ? Min(1, probe->rows / probe->parent->rows) : 1);
	return path;
}

/* Returns the cheapest of some paths that makes batches and has no parameters, or NULL. */
static Path *
cheapest_probe(List *paths)
{
	ListCell *cell;

	foreach (cell, paths)
		if (((Path *) lfirst(cell))->param_info == NULL && sf_makes_batches(lfirst(cell)))
			return lfirst(cell);
	return NULL;
}

/*
 * Offers a serial path and a partial one. As each process has a table of its own, none can know
 * that a build row has no match at all, or has had one elsewhere.
 */
static void
add_paths(const JoinChoice *join, RelOptInfo *probe, Path *build)
{
	Path *path = make_path(join, cheapest_probe(probe->pathlist), build, false);

	if (path != NULL)
		add_path(join->rel, path);
	if (!join->rel->consider_parallel || join->is_swapped || join->type == JOIN_FULL ||
		build == NULL)
		return;
	if (!build->parallel_safe)
		build = IsA(build, UniquePath)
					? NULL
					: get_cheapest_parallel_safe_total_inner(build->parent->pathlist);
	path = make_path(join, cheapest_probe(probe->partial_pathlist), build, true);
	if (path != NULL)
		add_partial_path(join->rel, path);
}

/* Offers the paths for one order of the sides. For the left order of a type, it offers both. */
static void
add_paths_for_order(JoinChoice join, RelOptInfo *outer, RelOptInfo *inner)
{
	JoinType type = join.type;

	join.type = type == JOIN_UNIQUE_INNER ? JOIN_INNER : type;
	if (type == JOIN_UNIQUE_INNER && cheapest_probe(outer->pathlist) != NULL)
		add_paths(&join, outer, sf_unique_inner_path(join.root, inner, join.extra));
	if (type == JOIN_INNER || type == JOIN_LEFT || type == JOIN_FULL || type == JOIN_SEMI ||
		type == JOIN_ANTI)
		add_paths(&join, outer, inner->cheapest_total_path);
	join.is_swapped = true;
	if (type == JOIN_LEFT || type == JOIN_SEMI || type == JOIN_ANTI)
		add_paths(&join, inner, outer->cheapest_total_path);
}

/*
 * Raises the cost of the server's new partial hash joins of batches, and returns whether there are
 * any. They may look cheaper than a serial plan of ours. But beside a file's scan it takes long to
 * make a row and to put it into such a table: about as long as to pass it to a Gather.
 */
static bool
charge_parallel_hashing(RelOptInfo *rel, const RelOptInfo *outer, const RelOptInfo *inner)
{
	List *charged = NIL;
	ListCell *cell;

	foreach (cell, rel->partial_pathlist)
	{
		JoinPath *join = lfirst(cell);
		Cost building;

		if (!IsA(join, HashPath) || join->outerjoinpath->parent != outer ||
			join->innerjoinpath->parent != inner ||
			!(sf_makes_batches(join->outerjoinpath) || sf_makes_batches(join->innerjoinpath)))
			continue;
		building = parallel_tuple_cost * join->innerjoinpath->rows;
		join->path.startup_cost += building;
		join->path.total_cost += building + 2 * cpu_tuple_cost * join->outerjoinpath->rows;
		charged = lappend(charged, join);
		rel->partial_pathlist = foreach_delete_current(rel->partial_pathlist, cell);
	}
	foreach (cell, charged)
		add_partial_path(rel, lfirst(cell));
	return charged != NIL;
}

/* A set_join_pathlist_hook. The server calls it for each order of the sides, the left one first. */
static void
add_join_paths(PlannerInfo *root, RelOptInfo *rel, RelOptInfo *outer, RelOptInfo *inner,
			   JoinType type, JoinPathExtraData *extra)
{
	const SpecialJoinInfo *info = extra->sjinfo;
	bool has_charged;

	if (previous_hook != NULL)
		previous_hook(root, rel, outer, inner, type, extra);
	if (!sf_enable_join_pushdown || !sf_may_hash_join(extra) || rel->reloptkind != RELOPT_JOINREL ||
		IS_GROUPED_REL(rel) || !bms_is_empty(rel->lateral_relids) ||
		!bms_is_empty(inner->lateral_relids) || !bms_is_empty(outer->lateral_relids) ||
		sf_needs_server_joins(root))
		return;
	has_charged = charge_parallel_hashing(rel, outer, inner);
	add_paths_for_order((JoinChoice){root, rel, extra, type, false}, outer, inner);

	/* A path that was then charged or withdrawn may have displaced ours for the left order. */
	if ((has_charged || !sf_has_join_path(rel->pathlist)) &&
		bms_is_subset(info->min_lefthand, inner->relids) &&
		bms_is_subset(info->min_righthand, outer->relids))
		add_paths_for_order((JoinChoice){root, rel, extra, info->jointype, false}, inner, outer);
}

/* Returns whether any of some paths is such a join. */
bool
sf_has_join_path(List *paths)
{
	ListCell *cell;

	foreach (cell, paths)
		if (is_our_join(lfirst(cell)))
			return true;
	return false;
}

/* Once a level has been planned, tells a user why its last join is the server's, if it is. */
const char *
sf_why_server_joins(const PlannerInfo *root)
{
	const RelOptInfo *last = root->join_rel_list != NIL ? llast(root->join_rel_list) : NULL;

	if (!sf_enable_join_pushdown || last == NULL || IS_DUMMY_REL((RelOptInfo *) last) ||
		cheapest_probe(last->pathlist) != NULL || cheapest_probe(last->partial_pathlist) != NULL)
		return NULL;
	return sf_needs_server_joins(root) ? "a join is in a statement that writes or locks rows"
									   : "a join has no usable condition, or a cheaper plan";
}

/* Installs the hook and the operator. */
void
sf_join_init(void)
{
	sf_register_operator(&sf_join_operator);
	previous_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = add_join_paths;
}
