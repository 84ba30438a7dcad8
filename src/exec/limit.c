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
 * Returns how many of its sorted rows a query needs, or infinity if the node cannot be used. Row
 * locks and functions that return sets can drop rows after the sort, so that later ones are needed.
 */
double
sf_top_n_bound(PlannerInfo *root)
{
	Query *query = root->parse;
	double bound =
		estimate_count(query->limitCount, INFINITY) + estimate_count(query->limitOffset, 0);

	if (!sf_enable_limit_pushdown || query->sortClause == NIL || query->rowMarks != NIL ||
		query->hasTargetSRFs || query->hasWindowFuncs ||
		query->limitOption == LIMIT_OPTION_WITH_TIES || bound > SF_MAX_TOP_N ||
		!sf_can_evaluate((Node *) list_make2(query->limitCount, query->limitOffset)))
		return INFINITY;
	return bound;
}
