/*
 * filter_shape.h
 *		The conditions that a filter understands.
 */
#ifndef SF_EXPR_FILTER_SHAPE_H
#define SF_EXPR_FILTER_SHAPE_H

#include "nodes/primnodes.h"

typedef enum SfTestKind
{
	SF_TEST_NULL,
	SF_TEST_COMPARE,
	SF_TEST_LIST,
	SF_TEST_LIKE
} SfTestKind;

/* How a value stands to the operand. One that is in the list, or like the pattern, is equal. */
#define SF_LESS 1
#define SF_EQUAL 2
#define SF_GREATER 4
#define SF_UNEQUAL (SF_LESS | SF_GREATER)
#define SF_ANY_OUTCOME (SF_UNEQUAL | SF_EQUAL)

/* A condition on one column. */
typedef struct SfTestShape
{
	SfTestKind kind;
	Var *column;
	Oid column_type; /* as the operator sees it */
	Expr *operand;
	Oid operand_type; /* of a list, its elements' */
	int outcomes;     /* that pass */
	bool nulls_pass;
} SfTestShape;

extern bool sf_test_shape(Expr *condition, SfTestShape *shape);
extern bool sf_operand_is_given(const Expr *operand);

#endif
