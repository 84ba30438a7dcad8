/*
 * conditions.c
 *		Turns a scan's conditions into tests on blocks.
 *
 * Only the shapes that are listed here are understood. Each function returns NULL for any other,
 * which stands for a test that all blocks pass.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "utils/typcache.h"

#include "common/catch.h"
#include "common/compat.h"
#include "index/block_test.h"

static SfBlockTest *make_test(const SfIndex *index, Expr *condition);

/* Starts a test of a summarized column, which may be under a cast that keeps its order. */
static SfBlockTest *
test_of_column(const SfIndex *index, Expr *expression)
{
	SfBlockTest test = {.is_known = true};
	const Var *column;

	if (is_funcclause(expression) && (((FuncExpr *) expression)->funcid == F_DATE_TIMESTAMP ||
									  ((FuncExpr *) expression)->funcid == F_DATE_TIMESTAMPTZ))
	{
		test.is_cast_to_date = true;
		expression = linitial(((FuncExpr *) expression)->args);
	}

	/* Other relabelings, such as of text as char(n), change how values compare. */
	if (IsA(expression, RelabelType) &&
		sf_type_of(exprType((Node *) expression))->key_class ==
			sf_type_of(exprType((Node *) ((RelabelType *) expression)->arg))->key_class)
		expression = ((RelabelType *) expression)->arg;

	column = (const Var *) expression;
	if (!IsA(column, Var) || column->varattno <= 0 ||
		index->classes[column->varattno - 1] == SF_CLASS_NONE)
		return NULL;
	test.column = column->varattno - 1;
	return memcpy(palloc(sizeof(test)), &test, sizeof(test));
}

/* Completes a test with an operand, if that is the same for all rows and can be had beforehand. */
static SfBlockTest *
with_operand(const SfIndex *index, SfBlockTest *test, Expr *operand, SfOperandForm form)
{
	Oid type = exprType((Node *) operand);

	if (form == SF_OPERAND_ARRAY)
		type = get_element_type(type);
	if (!sf_classes_are_comparable(index->classes[test->column], sf_type_of(type)->key_class) ||
		contain_var_clause((Node *) operand) || !sf_is_safe_to_try((Node *) operand))
		return NULL;
	test->operand = operand;
	test->form = form;
	test->is_known = false;
	return test;
}

/* Finds out which of its type's own comparisons an operator is. Returns false if it is none. */
static bool
find_comparison(Oid operator, Oid type, bool is_reversed, SfBlockTestKind *kind)
{
	Oid family = lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	int strategy = get_op_opfamily_strategy(operator, family);

	if (operator>= FirstGenbkiObjectId)
		return false;
	if (strategy == InvalidStrategy)
	{
		*kind = SF_BLOCK_NOT_EQUAL;
		return get_op_opfamily_strategy(get_negator(operator), family) == BTEqualStrategyNumber;
	}
	if (is_reversed)
		strategy = BTMaxStrategyNumber + 1 - strategy;
	*kind = (SfBlockTestKind) (SF_BLOCK_LESS + strategy - BTLessStrategyNumber);
	return true;
}

/* Returns whether a comparison under a collation, if there is one, is decided by the bytes. */
static bool
follows_bytes(SfBlockTestKind kind, SfTypeClass class, Oid collation)
{
	if (class != SF_CLASS_TEXT && class != SF_CLASS_BPCHAR)
		return true;
	if (!OidIsValid(collation))
		return false;
	if (kind == SF_BLOCK_EQUAL || kind == SF_BLOCK_NOT_EQUAL)
		return get_collation_isdeterministic(collation);
	return sf_collation_sorts_bytes(collation);
}

/* Makes the test of a comparison with the column on a given side. */
static SfBlockTest *
test_of_comparison(const SfIndex *index, Oid operator, Oid collation, List *arguments, int side,
				   SfOperandForm form)
{
	Expr *column = list_nth(arguments, side);
	SfBlockTest *test = test_of_column(index, column);

	if (test == NULL ||
		!find_comparison(operator, exprType((Node *) column), side == 1, &test->kind) ||
		!follows_bytes(test->kind, index->classes[test->column], collation) ||
		(form == SF_OPERAND_ARRAY && test->kind != SF_BLOCK_EQUAL))
		return NULL;
	return with_operand(index, test, list_nth(arguments, 1 - side), form);
}

/* Makes the test of a call of LIKE or starts_with. */
static SfBlockTest *
test_of_prefix(const SfIndex *index, Oid function, Oid collation, List *arguments)
{
	SfBlockTest *test;

	if ((function != F_TEXTLIKE && function != F_STARTS_WITH) ||
		(test = test_of_column(index, linitial(arguments))) == NULL ||
		!follows_bytes(SF_BLOCK_EQUAL, SF_CLASS_TEXT, collation))
		return NULL;
	test->kind = SF_BLOCK_EQUAL;
	return with_operand(index, test, lsecond(arguments),
						function == F_TEXTLIKE ? SF_OPERAND_PATTERN : SF_OPERAND_PREFIX);
}

static SfBlockTest *
test_of_operator(const SfIndex *index, const OpExpr *call)
{
	SfBlockTest *test;

	if (list_length(call->args) != 2)
		return NULL;
	test = test_of_prefix(index, get_opcode(call->opno), call->inputcollid, call->args);
	for (int side = 0; side < 2 && test == NULL; side++)
		test = test_of_comparison(index, call->opno, call->inputcollid, call->args, side,
								  SF_OPERAND_VALUE);
	return test;
}

/* Makes the test of IN or = ANY. */
static SfBlockTest *
test_of_list(const SfIndex *index, const ScalarArrayOpExpr *call)
{
	if (!call->useOr)
		return NULL;
	return test_of_comparison(index, call->opno, call->inputcollid, call->args, 0,
							  SF_OPERAND_ARRAY);
}

static SfBlockTest *
test_of_null(const SfIndex *index, const NullTest *condition)
{
	SfBlockTest *test = test_of_column(index, condition->arg);

	if (test != NULL)
		test->kind = condition->nulltesttype == IS_NULL ? SF_BLOCK_IS_NULL : SF_BLOCK_IS_NOT_NULL;
	return test;
}

/* Makes the test of whether a boolean column has a value. */
static SfBlockTest *
test_of_boolean(const SfIndex *index, Expr *column, bool value)
{
	SfBlockTest *test = test_of_column(index, column);

	if (test == NULL)
		return NULL;
	test->kind = SF_BLOCK_EQUAL;
	return with_operand(index, test, (Expr *) makeBoolConst(value, false), SF_OPERAND_VALUE);
}

/* Makes the test of AND, of which any arm will do, or of OR, which needs all its arms. */
static SfBlockTest *
test_of_connective(const SfIndex *index, const BoolExpr *condition)
{
	SfBlockTest *test;
	List *arguments;

	if (condition->boolop == NOT_EXPR)
		return test_of_boolean(index, linitial(condition->args), false);
	arguments = sf_make_block_tests(index, condition->args);
	if (arguments == NIL ||
		(condition->boolop == OR_EXPR && list_length(arguments) < list_length(condition->args)))
		return NULL;
	test = palloc0(sizeof(SfBlockTest));
	test->kind = condition->boolop == AND_EXPR ? SF_BLOCK_AND : SF_BLOCK_OR;
	test->arguments = arguments;
	return test;
}

static SfBlockTest *
make_test(const SfIndex *index, Expr *condition)
{
	const FuncExpr *call = (const FuncExpr *) condition;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	switch (nodeTag(condition))
	{
		case T_BoolExpr:
			return test_of_connective(index, (BoolExpr *) condition);
		case T_OpExpr:
			return test_of_operator(index, (OpExpr *) condition);
		case T_FuncExpr:
			return test_of_prefix(index, call->funcid, call->inputcollid, call->args);
		case T_ScalarArrayOpExpr:
			return test_of_list(index, (ScalarArrayOpExpr *) condition);
		case T_NullTest:
			return test_of_null(index, (NullTest *) condition);
		case T_Var:
			return test_of_boolean(index, condition, true);
		default:
			return NULL;
	}
}

/*
 * Returns the tests for those of a list of conditions that have one. The list is in the order of
 * evaluation, and is used only up to the first volatile function, whose calls could be counted.
 */
List *
sf_make_block_tests(const SfIndex *index, List *conditions)
{
	List *tests = NIL;
	ListCell *cell;

	foreach (cell, conditions)
	{
		SfBlockTest *test;

		if (contain_volatile_functions(lfirst(cell)))
			break;
		if ((test = make_test(index, lfirst(cell))) != NULL)
			tests = lappend(tests, test);
	}
	return tests;
}
