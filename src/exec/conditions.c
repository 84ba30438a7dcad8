/*
 * conditions.c
 *		Which of a scan's conditions are tested a file or a batch at a time.
 *
 * Both kinds run before the executor's conditions. One that can fail must not overtake another,
 * which may be there to guard it.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"

#include "column/converter.h"
#include "common/settings.h"
#include "exec/conditions.h"
#include "expr/expr.h"
#include "format/reader.h"
#include "scan/request.h"

/* Returns NULL if a condition gets a column by a fast path, and otherwise the reason for a user. */
static const char *
why_not_fast(RelOptInfo *rel, const SfOptions *options, Expr *condition, const Var *column)
{
	const SfColumnOptions *own;

	if (!IsA(column, Var) || column->varno != (int) rel->relid)
		return "a condition reads another relation";
	own = &options->columns[column->varattno - 1];
	if (sf_has_json_text(options, own) && sf_needs_only_json_text(condition, column))
		return NULL;
	if (own->source != SF_SOURCE_NOTHING &&
		sf_converter_is_fast(sf_converter_create(column->vartype, column->vartypmod, &own->value,
												 sf_format_of(options)->binary_fields &&
													 own->source == SF_SOURCE_FIELD)))
		return NULL;
	return psprintf("column %s needs its type's input function", own->name);
}

/* Returns NULL if kernels can test a condition, and otherwise the reason for a user. */
static const char *
why_not_pushable(RelOptInfo *rel, const SfOptions *options, Expr *condition)
{
	const char *reason = sf_why_not_native(condition);
	ListCell *cell;

	foreach (cell, pull_var_clause((Node *) condition, PVC_INCLUDE_PLACEHOLDERS))
		if (reason == NULL)
			reason = why_not_fast(rel, options, condition, lfirst(cell));
	return reason;
}

/*
 * Sorts conditions into those that are pushed and those that are left. None overtakes a volatile
 * one, whose calls could be counted, nor a security barrier's unless it is leakproof.
 */
static void
choose_pushed(RelOptInfo *rel, const SfOptions *options, List *conditions, SfConditions *divided)
{
	bool may_push = sf_enable_filter_pushdown;
	ListCell *cell;

	foreach (cell, conditions)
	{
		RestrictInfo *condition = lfirst_node(RestrictInfo, cell);
		const char *reason;

		if (condition->pseudoconstant)
			continue;
		reason = may_push ? why_not_pushable(rel, options, condition->clause) : NULL;
		if (may_push && reason == NULL &&
			(divided->left == NIL || (restriction_is_securely_promotable(condition, rel) &&
									  sf_cannot_fail(condition->clause))))
		{
			divided->pushed = lappend(divided->pushed, condition);
			continue;
		}
		if (divided->left == NIL)
			divided->refusal = reason;
		divided->left = lappend(divided->left, condition);
		may_push &= !contain_volatile_functions((Node *) condition->clause);
	}
}

/*
 * Returns those of some RestrictInfos that would be pushed, if they were evaluated in this order.
 */
List *
sf_pushed_conditions(RelOptInfo *rel, const SfOptions *options, List *conditions)
{
	SfConditions divided = {0};

	choose_pushed(rel, options, conditions, &divided);
	return divided.pushed;
}

/* Divides a plan's conditions, which are in order. file_conditions read only a file's metadata. */
SfConditions
sf_divide_conditions(RelOptInfo *rel, const SfOptions *options, List *conditions,
					 List *file_conditions)
{
	SfConditions divided = {0};
	List *for_rows = NIL;
	ListCell *cell;

	foreach (cell, conditions)
	{
		RestrictInfo *condition = lfirst_node(RestrictInfo, cell);
		bool is_on_file = list_member_ptr(file_conditions, condition);

		if (condition->pseudoconstant)
			continue;
		if (is_on_file && (for_rows == NIL || sf_cannot_fail(condition->clause)))
		{
			divided.for_files = lappend(divided.for_files, condition);
			continue;
		}
		for_rows = lappend(for_rows, condition);
		if (is_on_file && sf_may_try((Node *) condition->clause))
			divided.tentative = lappend(divided.tentative, condition);
	}
	choose_pushed(rel, options, for_rows, &divided);
	return divided;
}

/* Returns what an expression, a RestrictInfo or a list of either costs for each row. */
Cost
sf_cost_of(PlannerInfo *root, void *expression)
{
	QualCost cost;

	cost_qual_eval_node(&cost, expression, root);
	return cost.per_tuple;
}

static Index
security_level(const void *condition)
{
	return IsA(condition, RestrictInfo) ? ((const RestrictInfo *) condition)->security_level : 0;
}

/*
 * Adds a condition or a RestrictInfo where the server would test it: after those of lower security
 * level or cost. The order matters, since one may guard against another's error.
 */
List *
sf_add_in_order(PlannerInfo *root, List *conditions, void *condition)
{
	int place = list_length(conditions);

	for (; place > 0; place--)
	{
		void *before = list_nth(conditions, place - 1);

		if (security_level(before) < security_level(condition) ||
			(security_level(before) == security_level(condition) &&
			 sf_cost_of(root, before) <= sf_cost_of(root, condition)))
			break;
	}
	return list_insert_nth(conditions, place, condition);
}

/* The indexes of a relation's columns that an expression reads; all for a whole-row reference. */
Bitmapset *
sf_columns_in(Node *expression, Index varno, int ncolumns)
{
	Bitmapset *attributes = NULL;
	Bitmapset *columns = NULL;

	pull_varattnos(expression, varno, &attributes);
	for (int i = 0; i < ncolumns; i++)
		if (bms_is_member(i + 1 - FirstLowInvalidHeapAttributeNumber, attributes) ||
			bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, attributes))
			columns = bms_add_member(columns, i);
	return columns;
}
