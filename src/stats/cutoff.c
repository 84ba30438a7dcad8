/*
 * cutoff.c
 *		A guess at a value that all rows within a query's LIMIT beat in their first sort key.
 *
 * When the newest rows of a log are wanted, each row is better than all before it, and only the
 * column's histogram can tell that it is not good enough. The sort checks the guess, and reads its
 * input again if it was wrong. So there is a guess only for files that can be read twice unnoticed.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_statistic.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/typcache.h"

#include "exec/foreign_table.h"
#include "exec/query_level.h"
#include "stats/cutoff.h"
#include "stats/rel_size.h"

/* With a smaller bound, the best of each batch are few enough. */
#define MIN_BOUND 64

/* The guess leaves so many times the rows that are needed, and a bucket more. */
#define SAFETY_FACTOR 2

/* Can a table be scanned again to no effect, and do its conditions leave a column's spread alone?
 */
static bool
can_guess_at(const RelOptInfo *rel, Var *column)
{
	const SfRelInfo *table = rel->fdw_private;
	Node *conditions = (Node *) extract_actual_clauses(rel->baserestrictinfo, false);

	return table->files != NIL && table->options->on_error == SF_ON_ERROR_STOP &&
		   !contain_volatile_functions(conditions) &&
		   !list_member(pull_var_clause(conditions, PVC_RECURSE_PLACEHOLDERS), column);
}

/* Returns a bound of a column's histogram that this share of the rows is beyond, or NULL. */
static Const *
find_bound(PlannerInfo *root, Var *column, double share, bool is_descending)
{
	VariableStatData data;
	AttStatsSlot histogram;
	Const *bound = NULL;

	examine_variable(root, (Node *) column, 0, &data);
	if (HeapTupleIsValid(data.statsTuple) &&
		get_attstatsslot(&histogram, data.statsTuple, STATISTIC_KIND_HISTOGRAM, InvalidOid,
						 ATTSTATSSLOT_VALUES))
	{
		int place = (int) ceil(share * histogram.nvalues) + 1;

		if (place < histogram.nvalues / 2 && histogram.valuetype == column->vartype)
		{
			bound = makeNullConst(column->vartype, column->vartypmod, column->varcollid);
			bound->constisnull = false;
			bound->constvalue =
				datumCopy(histogram.values[is_descending ? histogram.nvalues - 1 - place : place],
						  bound->constbyval, bound->constlen);
		}
		free_attstatsslot(&histogram);
	}
	ReleaseVariableStats(data);
	return bound;
}

/* Returns the guess for a query that sorts this relation, or NULL. */
Const *
sf_guess_cutoff(PlannerInfo *root, RelOptInfo *input)
{
	SortGroupClause *clause = linitial(root->parse->sortClause);
	Var *column = (Var *) get_sortgroupclause_expr(clause, root->processed_tlist);
	double bound = sf_top_n_bound(root);
	double share = SAFETY_FACTOR * bound / input->rows;

	if (!IS_SIMPLE_REL(input) || !sf_is_our_routine(input->fdwroutine) || bound < MIN_BOUND ||
		share > 0.25 || !IsA(column, Var) || !can_guess_at(input, column))
		return NULL;
	return find_bound(root, column, share,
					  clause->sortop ==
						  lookup_type_cache(column->vartype, TYPECACHE_GT_OPR)->gt_opr);
}
