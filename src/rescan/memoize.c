/*
 * memoize.c
 *		Has the server remember the results of a correlated subquery over files, by its parameters.
 *
 * Finding rows by key is not enough for an aggregate: if many outer rows share a key, each would go
 * through the whole group again. The server has a node for that, Memoize, but plans it only below a
 * nested loop. It forgets everything when a parameter changes that is not one of its keys.
 * As in the server's own plans, it does not when a setting changes between two fetches of a cursor.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "common/compat.h"
#include "exec/foreign_table.h"
#include "exec/query_level.h"
#include "rescan/rescan.h"

/* Does a level give the same rows whenever it is run with the same parameters? */
static bool
is_stable(PlannerInfo *root, SfIsRepeatable is_repeatable)
{
	ListCell *cell;

	check_stack_depth();
	if (root->parse->rowMarks != NIL || contain_volatile_functions((Node *) root->parse) ||
		contain_volatile_functions((Node *) root->append_rel_list))
		return false;
	foreach (cell, sf_relations_of(root, NULL))
	{
		const RelOptInfo *rel = lfirst(cell);

		if (root->simple_rte_array[rel->relid]->tablesample != NULL ||
			(rel->fdwroutine != NULL &&
			 !(sf_is_our_routine(rel->fdwroutine) && is_repeatable(rel))) ||
			(rel->subroot != NULL && !is_stable(rel->subroot, is_repeatable)))
			return false;
	}
	return true;
}

/* The same of the CTEs and subqueries within a level, which its own query no longer shows. */
static bool
has_stable_subplans(const PlannerInfo *root, SfIsRepeatable is_repeatable)
{
	ListCell *cell;

	foreach (cell, root->glob->subroots)
		for (const PlannerInfo *level = lfirst(cell); level != NULL; level = level->parent_root)
			if (level == root && !is_stable(lfirst(cell), is_repeatable))
				return false;
	return true;
}

/* Does a level read files, and give the same rows whenever it has the same parameters? */
bool
sf_may_keep_rows(PlannerInfo *root, SfIsRepeatable is_repeatable)
{
	return SF_SERVER_IS_TESTED && sf_reads_files(root, sf_relations_of(root, NULL)) &&
		   is_stable(root, is_repeatable) && has_stable_subplans(root, is_repeatable);
}

/* Makes the Params that a subquery gets from the level above. Fails if one cannot be hashed. */
static bool
find_keys(const PlannerInfo *root, List **parameters, List **operators)
{
	ListCell *cell;

	foreach (cell, root->parent_root->plan_params)
	{
		const PlannerParamItem *item = lfirst(cell);
		Param *parameter = makeNode(Param);
		const TypeCacheEntry *type =
			lookup_type_cache(exprType(item->item), TYPECACHE_EQ_OPR | TYPECACHE_HASH_PROC);

		if (!OidIsValid(type->eq_opr) || !OidIsValid(type->hash_proc) ||
			type_is_rowtype(type->type_id))
			return false;
		parameter->paramkind = PARAM_EXEC;
		parameter->paramid = item->paramId;
		parameter->paramtype = type->type_id;
		parameter->paramtypmod = exprTypmod(item->item);
		parameter->paramcollid = exprCollation(item->item);
		parameter->location = -1;
		*parameters = lappend(*parameters, parameter);
		*operators = lappend_oid(*operators, type->eq_opr);
	}
	return *parameters != NIL;
}

/* Does a level make few rows of many? Otherwise its results would take as long to fetch again. */
static bool
condenses_rows(const Query *query)
{
	return query->hasAggs || query->groupClause != NIL || query->distinctClause != NIL ||
		   (query->sortClause != NIL && query->limitCount != NULL);
}

/* Puts Memoize above the final paths of a level, if it is such a subquery. Keys match by bits. */
void
sf_memoize_subquery(PlannerInfo *root, RelOptInfo *final, SfIsRepeatable is_repeatable)
{
	List *parameters = NIL;
	List *operators = NIL;
	ListCell *cell;

	if (!enable_memoize || root->parent_root == NULL || !condenses_rows(root->parse) ||
		!find_keys(root, &parameters, &operators) || !sf_may_keep_rows(root, is_repeatable))
		return;
	foreach (cell, final->pathlist)
	{
		Path *child = lfirst(cell);
		Path *path =
			&create_memoize_path(root, child->parent, child, parameters, operators, false, true, 1)
				 ->path;

		path->pathtarget = child->pathtarget;
		lfirst(cell) = path;
	}
}
