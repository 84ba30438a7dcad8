/*
 * pushdown.c
 *		Which conditions a scan tests a batch at a time.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"

#include "common/settings.h"
#include "expr/filter_shape.h"
#include "expr/vector.h"
#include "fdw/pushdown.h"
#include "fdw/table.h"

/* Can this column of the relation be read into a vector? */
static bool
is_vector(RelOptInfo *rel, const Var *column)
{
	const SfOptions *options = ((SfTablePlan *) rel->fdw_private)->options;
	const SfColumnOptions *own;
	SfConverter *converter;

	if (!IsA(column, Var) || column->varno != (int) rel->relid || column->varattno <= 0 ||
		sf_kind_of(column->vartype) == SF_KIND_NONE)
		return false;
	own = &options->columns[column->varattno - 1];
	if (own->source == SF_SOURCE_NOTHING)
		return false;
	converter =
		sf_converter_create(column->vartype, column->vartypmod, &own->value,
							sf_format_of(options)->binary_fields && own->source == SF_SOURCE_FIELD);
	if (sf_kind_of(column->vartype) == SF_KIND_NUMERIC)
		return sf_converter_is_scalable(converter);
	return sf_converter_is_fast(converter);
}

/* Can all the columns in an expression? */
bool
sf_columns_are_vectors(RelOptInfo *rel, Node *expression)
{
	List *columns = pull_var_clause(expression, PVC_INCLUDE_PLACEHOLDERS | PVC_RECURSE_AGGREGATES);
	ListCell *cell;

	foreach (cell, columns)
		if (!is_vector(rel, lfirst(cell)))
			return false;
	return true;
}

/* Is a condition made of tests, AND and OR alone? If given_only, none may compute its operand. */
static bool
has_filter_shape(Expr *condition, bool given_only)
{
	SfTestShape shape;
	ListCell *cell;

	check_stack_depth();
	if (!is_andclause(condition) && !is_orclause(condition))
		return sf_test_shape(condition, &shape) &&
			   (!given_only || sf_operand_is_given(shape.operand));
	foreach (cell, ((BoolExpr *) condition)->args)
		if (!has_filter_shape(lfirst(cell), given_only))
			return false;
	return true;
}

/* Can a filter test this condition? */
bool
sf_is_pushable(RelOptInfo *rel, RestrictInfo *condition)
{
	return sf_enable_filter_pushdown && has_filter_shape(condition->clause, false) &&
		   sf_columns_are_vectors(rel, (Node *) condition->clause);
}

/* May it run before its turn? Not if it computes an operand, which could fail or be observed. */
static bool
may_overtake(RelOptInfo *rel, RestrictInfo *condition)
{
	return restriction_is_securely_promotable(condition, rel) &&
		   has_filter_shape(condition->clause, true);
}

/*
 * Picks from RestrictInfos in their order of evaluation. Those that are pushed run first, so they
 * must not overtake a security barrier's, nor one whose calls could be counted.
 */
List *
sf_pushed_conditions(RelOptInfo *rel, List *conditions)
{
	List *pushed = NIL;
	bool overtakes = false;
	ListCell *cell;

	foreach (cell, conditions)
	{
		RestrictInfo *condition = lfirst_node(RestrictInfo, cell);

		if (condition->pseudoconstant)
			continue;
		if (contain_volatile_functions((Node *) condition->clause))
			break;
		if (sf_is_pushable(rel, condition) && (!overtakes || may_overtake(rel, condition)))
			pushed = lappend(pushed, condition);
		else
			overtakes = true;
	}
	return pushed;
}
