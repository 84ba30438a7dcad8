/*
 * support.c
 *		What the planner asks about an expression before it hands it to an evaluator.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/regproc.h"

#include "common/catch.h"
#include "expr/expr.h"
#include "expr/leaves.h"
#include "expr/shape.h"

/*
 * Each node of a compiled expression has a vector, and finding equal nodes takes time that grows
 * with the cube of the depth. So kernels take only expressions within these bounds. A short one can
 * pass them, as NULLIF and a simple CASE are taken apart into shapes that repeat their operand.
 */
#define MAX_NODES 2048
#define MAX_DEPTH 256

/* What the shapes of an expression add up to. */
typedef struct Survey
{
	int nnodes; /* other than columns */
	bool is_oversized;
	bool may_fail;
	List *columns;       /* those whose values it needs */
	Expr *server_work;   /* the first part that has no kernel, if any */
	Oid server_function; /* that it calls, if any */
} Survey;

static bool
is_known(const Const *literal)
{
	return IsA(literal, Const) && !literal->constisnull;
}

/* Is this a LIKE pattern that does not end in an escape, which would be an error? */
static bool
is_sound_pattern(const Const *pattern)
{
	const char *bytes;

	if (!is_known(pattern))
		return IsA(pattern, Const);
	bytes = TextDatumGetCString(pattern->constvalue);
	return bytes[0] == '\0' || bytes[strlen(bytes) - 1] != '\\';
}

/* Can the top of an expression raise an error? */
static bool
may_fail(const Expr *expression, const SfShape *shape)
{
	if (shape->form == SF_FORM_CONSTANT)
		return !sf_is_literal(expression);
	if (shape->kernel == NULL)
		return !sf_form_is_native(shape->form);
	if (shape->kernel->traits & SF_TAKES_REGEX)
		return !is_known(lsecond(shape->args)) ||
			   (list_length(shape->args) > 2 && !is_known(lthird(shape->args)));
	if (shape->kernel->traits & SF_TAKES_PATTERN)
		return !is_sound_pattern(lsecond(shape->args));
	return !(shape->kernel->traits & SF_NEVER_FAILS);
}

static void
add_to_survey(Survey *survey, Expr *expression, int depth)
{
	SfShape shape = sf_shape_of(expression);

	check_stack_depth();
	survey->nnodes += shape.form != SF_FORM_COLUMN;
	survey->is_oversized = depth > MAX_DEPTH || survey->nnodes > MAX_NODES;
	survey->may_fail |= survey->is_oversized || may_fail(expression, &shape);
	if (survey->server_work == NULL && !sf_form_is_native(shape.form))
	{
		survey->server_work = expression;
		survey->server_function = shape.function;
	}
	if (shape.form == SF_FORM_COLUMN)
		survey->columns = lappend(survey->columns, expression);
	if (shape.form == SF_FORM_JSON_PATH)
		return;
	for (int i = 0; i < list_length(shape.args) && !survey->is_oversized; i++)
		add_to_survey(survey, list_nth(shape.args, i), depth + 1);
}

static Survey
survey_of(Expr *expression)
{
	Survey survey = {0};

	add_to_survey(&survey, expression, 0);
	return survey;
}

/*
 * Can an evaluator take an expression, or a list of them? The calls of a volatile function could be
 * told apart, so they must stay as many and in the same order as the executor makes them.
 */
bool
sf_can_evaluate(Node *expression)
{
	return !sf_leaves_of(expression).needs_plan_node && !contain_volatile_functions(expression) &&
		   !expression_returns_set(expression);
}

/* Returns NULL if kernels can compute all of an expression, and otherwise the reason for a user. */
const char *
sf_why_not_native(Expr *expression)
{
	Survey survey;

	if (contain_volatile_functions((Node *) expression))
		return "an expression calls a volatile function";
	if (!sf_can_evaluate((Node *) expression))
		return "an expression has a subquery, a whole row or a system column";
	survey = survey_of(expression);
	if (survey.is_oversized)
		return "an expression is too large";
	if (OidIsValid(survey.server_function))
		return psprintf("%s needs the server", format_procedure(survey.server_function));
	if (survey.server_work != NULL)
		return psprintf("an expression of type %s needs the server",
						format_type_be(exprType((Node *) survey.server_work)));
	return NULL;
}

/* Must a whole expression be left to the executor for its size? */
bool
sf_is_oversized(Expr *expression)
{
	return survey_of(expression).is_oversized;
}

/* Is it certain that an expression raises no error, whatever its columns hold? */
bool
sf_cannot_fail(Expr *expression)
{
	return !survey_of(expression).may_fail;
}

/* Does an expression only follow paths into a jsonb column, so that its text would do? */
bool
sf_needs_only_json_text(Expr *expression, const Var *column)
{
	return column->vartype == JSONBOID && !list_member(survey_of(expression).columns, column);
}

/* May an error in an expression be caught by sf_try? */
bool
sf_may_try(Node *expression)
{
	return sf_is_safe_to_try(expression) && !sf_leaves_of(expression).has_executor_parameter;
}

/* Returns the columns of the batch that an expression, or a list of them, reads. */
Bitmapset *
sf_batch_columns_in(Node *expression)
{
	return sf_leaves_of(expression).columns;
}

/* Returns the Params in an expression, or in a list of them. */
List *
sf_parameters_in(Node *expression)
{
	return sf_leaves_of(expression).parameters;
}

/* Does an expression read a parameter that the executor may set anew during a statement? */
bool
sf_changes_on_rescan(Node *expression)
{
	return sf_leaves_of(expression).has_executor_parameter;
}
