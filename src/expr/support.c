/*
 * support.c
 *		What the planner asks about an expression before it hands it to an evaluator.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/regproc.h"

#include "common/catch.h"
#include "expr/expr.h"
#include "expr/shape.h"

/* A walker that finds what needs a plan node's own state, or a whole row. */
static bool
needs_plan_node(Node *node, void *context)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Var:
			return ((Var *) node)->varattno <= 0;
		case T_Param:
			return ((Param *) node)->paramkind == PARAM_MULTIEXPR;
		case T_SubPlan:
		case T_AlternativeSubPlan:
		case T_SubLink:
		case T_WindowFunc:
		case T_GroupingFunc:
		case T_CurrentOfExpr:
			return true;
		default:
			return expression_tree_walker(node, needs_plan_node, context);
	}
}

/*
 * Can an evaluator take an expression, or a list of them? The calls of a volatile function could be
 * told apart, so they must stay as many and in the same order as the executor makes them.
 */
bool
sf_can_evaluate(Node *expression)
{
	return !needs_plan_node(expression, NULL) && !contain_volatile_functions(expression) &&
		   !expression_returns_set(expression);
}

/* sf_why_not_native for an expression that an evaluator can take. */
static const char *
find_server_work(Expr *expression)
{
	SfShape shape = sf_shape_of(expression);
	const char *reason = NULL;
	ListCell *cell;

	check_stack_depth();
	if (shape.form == SF_FORM_SERVER_FUNCTION)
		return psprintf("%s needs the server", format_procedure(shape.function));
	if (!sf_form_is_native(shape.form))
		return psprintf("an expression of type %s needs the server",
						format_type_be(exprType((Node *) expression)));
	foreach (cell, shape.args)
		if ((reason = find_server_work(lfirst(cell))) != NULL)
			break;
	return reason;
}

/* Returns NULL if kernels can compute all of an expression, and otherwise the reason for a user. */
const char *
sf_why_not_native(Expr *expression)
{
	if (contain_volatile_functions((Node *) expression))
		return "an expression calls a volatile function";
	if (!sf_can_evaluate((Node *) expression))
		return "an expression has a subquery, a whole row or a system column";
	if (sf_is_oversized(expression))
		return "an expression is too large";
	return find_server_work(expression);
}

/* Is this a LIKE pattern that does not end in an escape, which would be an error? */
static bool
is_sound_pattern(const Const *pattern)
{
	const char *bytes;

	if (!IsA(pattern, Const) || pattern->constisnull)
		return IsA(pattern, Const);
	bytes = TextDatumGetCString(pattern->constvalue);
	return bytes[0] == '\0' || bytes[strlen(bytes) - 1] != '\\';
}

/* sf_cannot_fail for an expression that is not oversized. */
static bool
never_fails(Expr *expression)
{
	SfShape shape = sf_shape_of(expression);
	ListCell *cell;

	check_stack_depth();
	if (shape.form == SF_FORM_CONSTANT)
		return sf_is_literal(expression);
	if (!sf_form_is_native(shape.form))
		return false;
	if (shape.kernel != NULL && !(shape.kernel->traits & SF_NEVER_FAILS) &&
		!((shape.kernel->traits & SF_TAKES_PATTERN) && is_sound_pattern(lsecond(shape.args))))
		return false;
	foreach (cell, shape.args)
		if (!never_fails(lfirst(cell)))
			return false;
	return true;
}

/* Is it certain that an expression raises no error, whatever its columns hold? */
bool
sf_cannot_fail(Expr *expression)
{
	return !sf_is_oversized(expression) && never_fails(expression);
}

/* A walker that finds a parameter which may run a subquery when it is read. */
static bool
may_run_subquery(Node *node, void *context)
{
	if (node != NULL && IsA(node, Param))
		return ((Param *) node)->paramkind != PARAM_EXTERN;
	return expression_tree_walker(node, may_run_subquery, context);
}

/* May an error in an expression be caught by sf_try? */
bool
sf_may_try(Node *expression)
{
	return sf_is_safe_to_try(expression) && !may_run_subquery(expression, NULL);
}

/* A walker that collects the columns of the batch that Vars stand for. */
static bool
collect_columns(Node *node, void *context)
{
	Bitmapset **columns = context;

	if (node != NULL && IsA(node, Var))
		*columns = bms_add_member(*columns, ((Var *) node)->varattno - 1);
	return expression_tree_walker(node, collect_columns, context);
}

/* Returns the columns of the batch that an expression, or a list of them, reads. */
Bitmapset *
sf_batch_columns_in(Node *expression)
{
	Bitmapset *columns = NULL;

	collect_columns(expression, &columns);
	return columns;
}

/* A walker that collects parameters. */
static bool
collect_parameters(Node *node, void *context)
{
	if (node != NULL && IsA(node, Param))
		*(List **) context = lappend(*(List **) context, node);
	return expression_tree_walker(node, collect_parameters, context);
}

/* Returns the Params in an expression, or in a list of them. */
List *
sf_parameters_in(Node *expression)
{
	List *parameters = NIL;

	collect_parameters(expression, &parameters);
	return parameters;
}
