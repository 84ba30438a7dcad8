/*
 * filter_shape.c
 *		The conditions that a filter understands.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "expr/filter_test.h"

static const struct
{
	const char *name;
	SfTestKind kind;
	int outcomes;
} operators[] = {
	{"=", SF_TEST_COMPARE, SF_EQUAL},   {"<>", SF_TEST_COMPARE, SF_UNEQUAL},
	{"<", SF_TEST_COMPARE, SF_LESS},    {"<=", SF_TEST_COMPARE, SF_LESS | SF_EQUAL},
	{">", SF_TEST_COMPARE, SF_GREATER}, {">=", SF_TEST_COMPARE, SF_GREATER | SF_EQUAL},
	{"~~", SF_TEST_LIKE, SF_EQUAL},     {"!~~", SF_TEST_LIKE, SF_UNEQUAL},
};

/* The column that an expression is, under casts that change no value; or NULL. */
static Var *
column_of(Expr *expression)
{
	FuncExpr *cast = (FuncExpr *) expression;
	Var *variable;

	if (IsA(cast, FuncExpr) && (cast->funcid == F_NUMERIC_INT2 || cast->funcid == F_NUMERIC_INT4 ||
								cast->funcid == F_NUMERIC_INT8))
		expression = linitial(cast->args);
	while (IsA(expression, RelabelType) &&
		   sf_kind_of(exprType((Node *) expression)) == SF_KIND_TEXT)
		expression = ((RelabelType *) expression)->arg;
	variable = (Var *) expression;
	if (!IsA(variable, Var) || variable->varattno <= 0 ||
		sf_kind_of(variable->vartype) == SF_KIND_NONE)
		return NULL;
	return variable;
}

/* Fills in the kind and the outcomes, if the operator is one of the server's own that we know. */
static bool
look_up_operator(Oid opno, SfTestShape *shape)
{
	const char *name = opno < FirstGenbkiObjectId ? get_opname(opno) : "";

	for (size_t i = 0; i < lengthof(operators); i++)
		if (strcmp(name, operators[i].name) == 0)
		{
			shape->kind = operators[i].kind;
			shape->outcomes = operators[i].outcomes;
			return true;
		}
	return false;
}

/* Can a test of strings be decided by their bytes? */
static bool
is_bytewise(const SfTestShape *shape, Oid collation)
{
	if (!OidIsValid(collation) || !get_collation_isdeterministic(collation))
		return false;
	if (shape->kind != SF_TEST_LIKE)
		return shape->outcomes == SF_EQUAL || shape->outcomes == SF_UNEQUAL;

	/* A char(n) is matched with its padding. Elsewhere a match might start inside a character. */
	if (shape->column->vartype == BPCHAROID ||
		(GetDatabaseEncoding() != PG_UTF8 && pg_database_encoding_max_length() > 1))
		return false;
	return !IsA(shape->operand, Const) || ((Const *) shape->operand)->constisnull ||
		   sf_pattern_parts(((Const *) shape->operand)->constvalue) != NIL;
}

/* The shape of "column operator operand", or of the reverse. */
static bool
operator_shape(Oid opno, List *arguments, Oid collation, bool reversed, SfTestShape *shape)
{
	if (list_length(arguments) != 2)
		return false;
	shape->column = column_of(list_nth(arguments, reversed));
	shape->operand = list_nth(arguments, !reversed);
	if (reversed)
		opno = get_commutator(opno);
	if (shape->column == NULL || !OidIsValid(opno) || !look_up_operator(opno, shape) ||
		!sf_is_scan_constant((Node *) shape->operand))
		return false;

	op_input_types(opno, &shape->column_type, &shape->operand_type);
	if (sf_kind_of(shape->column_type) == SF_KIND_NONE ||
		sf_kind_of(shape->column_type) != sf_kind_of(shape->operand_type))
		return false;
	return sf_kind_of(shape->column_type) != SF_KIND_TEXT || is_bytewise(shape, collation);
}

/* The shape of = ANY and <> ALL, which IN and NOT IN become. */
static bool
list_shape(ScalarArrayOpExpr *list, SfTestShape *shape)
{
	if (!operator_shape(list->opno, list->args, list->inputcollid, false, shape))
		return false;
	if (shape->kind != SF_TEST_COMPARE || shape->outcomes != (list->useOr ? SF_EQUAL : SF_UNEQUAL))
		return false;
	shape->kind = SF_TEST_LIST;
	return !sf_is_zoned_comparison(shape);
}

/* Is this the shape of LIKE ANY? Its operand must not be taken for a pattern. */
static bool
is_pattern_list(const ScalarArrayOpExpr *list)
{
	SfTestShape shape;

	return look_up_operator(list->opno, &shape) && shape.kind == SF_TEST_LIKE;
}

/* The shape of a test of a boolean column, as a comparison with true. */
static bool
truth_shape(Expr *argument, int outcomes, bool nulls_pass, SfTestShape *shape)
{
	*shape = (SfTestShape){
		SF_TEST_COMPARE, column_of(argument), BOOLOID, (Expr *) makeBoolConst(true, false), BOOLOID,
		outcomes,        nulls_pass};
	return shape->column != NULL;
}

/* The shape of IS NULL and IS NOT NULL. */
static bool
null_shape(Expr *argument, bool is_null, SfTestShape *shape)
{
	*shape = (SfTestShape){.kind = SF_TEST_NULL,
						   .column = column_of(argument),
						   .outcomes = is_null ? 0 : SF_ANY_OUTCOME,
						   .nulls_pass = is_null};
	return shape->column != NULL;
}

/* The shape of IS TRUE and its kin. */
static bool
boolean_test_shape(BooleanTest *test, SfTestShape *shape)
{
	BoolTestType type = test->booltesttype;

	if (type == IS_UNKNOWN || type == IS_NOT_UNKNOWN)
		return null_shape(test->arg, type == IS_UNKNOWN, shape);
	return truth_shape(test->arg, type == IS_TRUE || type == IS_NOT_FALSE ? SF_EQUAL : SF_UNEQUAL,
					   type == IS_NOT_TRUE || type == IS_NOT_FALSE, shape);
}

/* Takes apart a condition on one column. Returns false if it is not one that a filter can test. */
bool
sf_test_shape(Expr *condition, SfTestShape *shape)
{
	OpExpr *call = (OpExpr *) condition;

	*shape = (SfTestShape){0};
	switch (nodeTag(condition))
	{
		case T_OpExpr:
			return operator_shape(call->opno, call->args, call->inputcollid, false, shape) ||
				   operator_shape(call->opno, call->args, call->inputcollid, true, shape);
		case T_ScalarArrayOpExpr:
			return !is_pattern_list((ScalarArrayOpExpr *) condition) &&
				   list_shape((ScalarArrayOpExpr *) condition, shape);
		case T_NullTest:
			return null_shape(((NullTest *) condition)->arg,
							  ((NullTest *) condition)->nulltesttype == IS_NULL, shape);
		case T_BooleanTest:
			return boolean_test_shape((BooleanTest *) condition, shape);
		case T_BoolExpr:
			return is_notclause(condition) &&
				   truth_shape(get_notclausearg(condition), SF_UNEQUAL, false, shape);
		default:
			return truth_shape(condition, SF_EQUAL, false, shape);
	}
}

/* Is an operand, if there is one, made of literals and the statement's parameters alone? */
bool
sf_operand_is_given(const Expr *operand)
{
	ListCell *cell;

	if (operand == NULL || IsA(operand, Const))
		return true;
	if (IsA(operand, Param))
		return ((const Param *) operand)->paramkind == PARAM_EXTERN;
	if (IsA(operand, RelabelType))
		return sf_operand_is_given(((const RelabelType *) operand)->arg);
	if (!IsA(operand, ArrayExpr) || ((const ArrayExpr *) operand)->multidims)
		return false;
	foreach (cell, ((const ArrayExpr *) operand)->elements)
		if (!sf_operand_is_given(lfirst(cell)))
			return false;
	return true;
}
