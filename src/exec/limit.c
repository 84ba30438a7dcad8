/*
 * limit.c
 *		How many of its sorted rows a query needs.
 */
#include "postgres.h"

#include <math.h>

#include "common/settings.h"
#include "exec/limit.h"
#include "expr/expr.h"

/* What a LIMIT or an OFFSET is taken to be if it is not known yet. */
#define GUESSED_COUNT 100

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
