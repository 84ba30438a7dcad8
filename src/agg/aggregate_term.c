/*
 * aggregate_term.c
 *		The keys and arguments of aggregates, worked out a batch at a time.
 *
 * Nothing here fails. A row whose result does not fit, or might be an error, is doubted, and the
 * executor then works it out. A number that is NULL has the value zero, so that it can be added.
 */
#include "postgres.h"

#include <math.h>

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "common/int.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"

#include "agg/aggregate_term.h"
#include "column/numeric.h"

typedef enum Operation
{
	UNKNOWN,
	COLUMN,
	CONSTANT,
	WIDEN, /* a cast that leaves a vector as it is */
	TO_FLOAT,
	ADD,
	SUBTRACT,
	MULTIPLY
} Operation;

typedef struct Term
{
	Expr *expression;
	Operation operation;
	SfVector *vector;
	const SfVector *left;
	const SfVector *right;
	ExprState *constant; /* until it has been evaluated */
	bool is_odd;         /* a constant that no vector can hold */
} Term;

static bool
is_number(Expr *expression)
{
	SfKind kind = sf_kind_of(exprType((Node *) expression));

	return kind == SF_KIND_INTEGER || kind == SF_KIND_NUMERIC || kind == SF_KIND_FLOAT;
}

/* What a function does, if it is a cast that cannot fail for a vector's values. */
static Operation
cast_operation(Oid function)
{
	switch (function)
	{
		case F_INT4_INT2:
		case F_INT8_INT2:
		case F_INT8_INT4:
		case F_NUMERIC_INT2:
		case F_NUMERIC_INT4:
		case F_NUMERIC_INT8:
		case F_FLOAT8_FLOAT4:
			return WIDEN;
		case F_FLOAT8_INT2:
		case F_FLOAT8_INT4:
		case F_FLOAT8_INT8:
		case F_FLOAT8_NUMERIC:
			return TO_FLOAT;
		default:
			return UNKNOWN;
	}
}

/* What an operator does, if it is the server's own on two numbers. */
static Operation
arithmetic_operation(const OpExpr *call)
{
	const char *name;

	if (call->opno >= FirstGenbkiObjectId || list_length(call->args) != 2 ||
		!is_number(linitial(call->args)) || !is_number(lsecond(call->args)))
		return UNKNOWN;
	name = get_opname(call->opno);
	if (strcmp(name, "*") == 0)
		return MULTIPLY;
	return strcmp(name, "+") == 0 ? ADD : strcmp(name, "-") == 0 ? SUBTRACT : UNKNOWN;
}

/* A walker. The server would not know that a parameter's change makes the groups stale. */
static bool
has_changing_parameter(Node *node, void *context)
{
	if (node != NULL && IsA(node, Param))
		return ((Param *) node)->paramkind != PARAM_EXTERN;
	return expression_tree_walker(node, has_changing_parameter, context);
}

/* What the top of an expression does, and to which arguments. */
static Operation
operation_of(Expr *expression, List **arguments)
{
	*arguments = NIL;
	if (IsA(expression, Var))
		return COLUMN;
	if (is_number(expression) && sf_is_scan_constant((Node *) expression))
		return has_changing_parameter((Node *) expression, NULL) ? UNKNOWN : CONSTANT;
	if (IsA(expression, RelabelType) && exprType((Node *) expression) == TEXTOID)
	{
		*arguments = list_make1(((RelabelType *) expression)->arg);
		return WIDEN;
	}
	if (IsA(expression, FuncExpr))
	{
		*arguments = ((FuncExpr *) expression)->args;
		return cast_operation(((FuncExpr *) expression)->funcid);
	}
	if (!IsA(expression, OpExpr))
		return UNKNOWN;
	*arguments = ((OpExpr *) expression)->args;
	return arithmetic_operation((OpExpr *) expression);
}

/* Can an expression be a term, given that its columns can be vectors? */
bool
sf_is_term(Expr *expression)
{
	List *arguments;
	ListCell *cell;

	check_stack_depth();
	if (operation_of(expression, &arguments) == UNKNOWN)
		return false;
	foreach (cell, arguments)
		if (!sf_is_term(lfirst(cell)))
			return false;
	return true;
}

/* A vector for what a term computes. */
static SfVector *
make_result(const Term *term, int nrows)
{
	SfVector *vector = palloc0(sizeof(SfVector));

	vector->type = exprType((Node *) term->expression);
	vector->kind = sf_kind_of(vector->type);
	vector->values = palloc0(nrows * sizeof(int64));
	vector->fields.state = palloc0(SF_MAX_BATCH_ROWS);
	if (vector->kind == SF_KIND_NUMERIC && term->left != NULL &&
		(term->left->displays != NULL || term->right->displays != NULL))
		vector->displays = palloc0(nrows);
	return vector;
}

/* The vector that will hold an expression's values. Equal expressions share one. */
SfVector *
sf_terms_add(SfTerms *terms, Expr *expression)
{
	List *arguments;
	Operation operation = operation_of(expression, &arguments);
	Term *term;
	ListCell *cell;

	check_stack_depth();
	if (operation == WIDEN)
		return sf_terms_add(terms, linitial(arguments));
	foreach (cell, terms->terms)
		if (equal(((Term *) lfirst(cell))->expression, expression))
			return ((Term *) lfirst(cell))->vector;

	term = palloc(sizeof(Term));
	*term = (Term){.expression = expression, .operation = operation};
	if (arguments != NIL)
	{
		term->left = sf_terms_add(terms, linitial(arguments));
		term->right = sf_terms_add(terms, llast(arguments));
	}
	if (operation == CONSTANT)
		term->constant = ExecInitExpr(expression, terms->scan->request.node);
	term->vector = operation == COLUMN ? sf_vector_create(terms->scan, (Var *) expression)
									   : make_result(term, terms->scan->reader->max_rows);
	terms->terms = lappend(terms->terms, term);
	return term->vector;
}

/* Puts a constant in a vector's first row, if it fits. */
static bool
store_constant(SfVector *vector, Datum value)
{
	char padded[3 * SF_PADDING] = {0};
	SfDecimal decimal;
	size_t len;

	if (vector->kind == SF_KIND_FLOAT)
		vector->reals[0] =
			vector->type == FLOAT4OID ? DatumGetFloat4(value) : DatumGetFloat8(value);
	else if (vector->kind == SF_KIND_INTEGER)
		vector->values[0] = vector->type == INT2OID   ? DatumGetInt16(value)
							: vector->type == INT4OID ? DatumGetInt32(value)
													  : DatumGetInt64(value);
	if (vector->kind != SF_KIND_NUMERIC)
		return true;

	len = strlcpy(padded + SF_PADDING, DatumGetCString(DirectFunctionCall1(numeric_out, value)),
				  SF_PADDING);
	if (len >= SF_PADDING || !sf_parse_decimal(padded + SF_PADDING, (uint32) len, '.', &decimal))
		return false;
	vector->values[0] = sf_with_sign(decimal.magnitude, decimal.negative);
	vector->scale = (int) decimal.scale;
	return true;
}

/* Gives every row a constant's value, once for the whole execution. */
static void
fill_constant(Term *term, SfScan *scan)
{
	SfVector *vector = term->vector;
	bool is_null;
	Datum value = ExecEvalExprSwitchContext(term->constant, scan->econtext, &is_null);

	term->constant = NULL;
	term->is_odd = !is_null && !store_constant(vector, value);
	vector->states = is_null ? SF_NULL : 0;
	memset(vector->fields.state, vector->states, scan->reader->max_rows);
	for (int row = 1; row < scan->reader->max_rows; row++)
		vector->values[row] = vector->values[0];
}

/* One step on integers, after each is multiplied by its factor. Returns whether it overflows. */
SF_INLINE bool
overflows(Operation operation, int64 a, int64 a_factor, int64 b, int64 b_factor, int64 *result)
{
	if (pg_mul_s64_overflow(a, a_factor, &a) || pg_mul_s64_overflow(b, b_factor, &b))
		return true;
	return operation == ADD        ? pg_add_s64_overflow(a, b, result)
		   : operation == SUBTRACT ? pg_sub_s64_overflow(a, b, result)
								   : pg_mul_s64_overflow(a, b, result);
}

/* The loop for integers and numerics, compiled for each operation. */
SF_INLINE void
combine(const Term *term, Operation operation, int64 left_factor, int64 right_factor,
		SfSelection selection, SfDoubts *doubts)
{
	const int64 *left = term->left->values;
	const int64 *right = term->right->values;
	int64 *values = term->vector->values;

	SF_EACH_ROW(selection, {
		int64 result = 0;

		if (unlikely(
				overflows(operation, left[row], left_factor, right[row], right_factor, &result)))
			sf_doubt_row(doubts, row);
		values[row] = result;
	});
}

/* Arithmetic on integers and numerics. Returns false if the scales rule it out. */
static bool
compute_exactly(const Term *term, SfSelection selection, SfDoubts *doubts)
{
	SfVector *vector = term->vector;
	int left = term->left->scale;
	int right = term->right->scale;
	int scale = term->operation == MULTIPLY ? left + right : Max(left, right);
	int64 max = vector->type == INT2OID ? PG_INT16_MAX : PG_INT32_MAX;

	if (scale > SF_NUMERIC_MAX_SCALE ||
		(term->operation != MULTIPLY && abs(left - right) > SF_MAX_SCALED_DIGITS))
		return false;
	vector->scale = scale;
	if (term->operation == MULTIPLY)
		combine(term, MULTIPLY, 1, 1, selection, doubts);
	else if (term->operation == ADD)
		combine(term, ADD, (int64) sf_powers_of_ten[scale - left],
				(int64) sf_powers_of_ten[scale - right], selection, doubts);
	else
		combine(term, SUBTRACT, (int64) sf_powers_of_ten[scale - left],
				(int64) sf_powers_of_ten[scale - right], selection, doubts);

	if (vector->type == INT2OID || vector->type == INT4OID)
		SF_EACH_ROW(selection, if (vector->values[row] > max || vector->values[row] < -max - 1)
								   sf_doubt_row(doubts, row));
	return true;
}

/* Arithmetic on floats. A double is wide enough for a real's result to be rounded as if once. */
static void
compute_floats(const Term *term, SfSelection selection, SfDoubts *doubts)
{
	Operation operation = term->operation;
	bool is_real = term->vector->type == FLOAT4OID;

	SF_EACH_ROW(selection, {
		double a = term->left->reals[row];
		double b = term->right->reals[row];
		double result = operation == ADD ? a + b : operation == SUBTRACT ? a - b : a * b;

		if (is_real)
			result = (float) result;
		if (unlikely(isinf(result) || (operation == MULTIPLY && result == 0 && a != 0 && b != 0)))
			sf_doubt_row(doubts, row);
		term->vector->reals[row] = result;
	});
}

/* Casts to float. A quotient is rounded as the decimal would be, if doubles hold both its sides. */
static void
make_floats(const Term *term, SfSelection selection, SfDoubts *doubts)
{
	const int64 *values = term->left->values;
	int scale = term->left->scale;
	double divisor = (double) sf_powers_of_ten[Min(scale, SF_MAX_SCALED_DIGITS)];
	double limit = scale <= SF_MAX_SCALED_DIGITS ? 0x1p53 : 0;

	if (scale == 0)
	{
		SF_EACH_ROW(selection, term->vector->reals[row] = (double) values[row]);
		return;
	}
	SF_EACH_ROW(selection, {
		if (unlikely(fabs((double) values[row]) >= limit))
			sf_doubt_row(doubts, row);
		term->vector->reals[row] = (double) values[row] / divisor;
	});
}

static inline int
display_of(const SfVector *vector, size_t row)
{
	return vector->displays != NULL ? vector->displays[row] : vector->scale;
}

/* Gives a result the states and display scales that follow from its arguments'. */
static void
derive_states(const Term *term, SfSelection selection)
{
	const SfVector *left = term->left;
	const SfVector *right = term->right;
	SfVector *vector = term->vector;
	bool had_states = vector->states != 0;

	vector->states = left->states | right->states;
	if (vector->states != 0)
		SF_EACH_ROW(selection,
					vector->fields.state[row] = left->fields.state[row] | right->fields.state[row]);
	if (vector->states == 0 && had_states)
		memset(vector->fields.state, 0, SF_MAX_BATCH_ROWS);
	if (vector->displays != NULL)
		SF_EACH_ROW(selection, vector->displays[row] =
								   term->operation == MULTIPLY
									   ? display_of(left, row) + display_of(right, row)
									   : Max(display_of(left, row), display_of(right, row)));
}

/* Gives the numbers that have no value a zero. */
static void
zero_missing(SfVector *vector, SfSelection selection)
{
	const uint8 *states = vector->fields.state;
	int64 *values = vector->values;

	SF_EACH_ROW(selection, values[row] &= -(int64) (states[row] == 0));
	if (vector->displays != NULL)
		SF_EACH_ROW(selection, vector->displays[row] &= -(states[row] == 0));
}

/* Works a term out, and returns false if it cannot be for any row. */
static bool
evaluate(Term *term, SfScan *scan, SfSelection selection, SfDoubts *doubts)
{
	/* A constant may fail, so it waits for a row that is sure to need it. */
	if (term->constant != NULL && !sf_any_sure_row(doubts, selection))
		return false;
	if (term->constant != NULL)
		fill_constant(term, scan);
	if (term->operation == CONSTANT)
		return !term->is_odd;

	if (term->operation == COLUMN)
		sf_vector_load(scan, term->vector, selection, doubts);
	else if (term->operation == TO_FLOAT)
		make_floats(term, selection, doubts);
	else if (term->vector->kind == SF_KIND_FLOAT)
		compute_floats(term, selection, doubts);
	else if (!compute_exactly(term, selection, doubts))
		return false;

	if (term->operation != COLUMN)
		derive_states(term, selection);
	if (term->vector->states != 0)
		zero_missing(term->vector, selection);
	return true;
}

/* Fills in all the vectors for some rows, or doubts them. */
void
sf_terms_evaluate(SfTerms *terms, SfSelection selection, SfDoubts *doubts)
{
	ListCell *cell;

	foreach (cell, terms->terms)
		if (!evaluate(lfirst(cell), terms->scan, selection, doubts))
		{
			SF_EACH_ROW(selection, sf_doubt_row(doubts, row));
			return;
		}
}
