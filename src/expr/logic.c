/*
 * logic.c
 *		The expressions that are syntax rather than functions: AND, OR, CASE and the like.
 *
 * An argument that the executor would skip for a row is not computed for that row here either. A
 * row that is pending at some point stays pending, and takes no further part.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "column/order.h"
#include "expr/node.h"

/* A node's state. These are not on the stack, of which a deep expression would take too much. */
typedef struct Rows
{
	SfRow open[SF_MAX_BATCH_ROWS];  /* that go on to the next argument */
	SfRow taken[SF_MAX_BATCH_ROWS]; /* that get the value of this one */
} Rows;

/* The routine for AND and OR. An argument with the deciding value settles a row. */
static const SfVector *
evaluate_and_or(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	int64 deciding = ((BoolExpr *) node->expression)->boolop == OR_EXPR;
	SfVector *result = node->result;
	int64 *values = result->values;
	SfRow *open = ((Rows *) node->state)->open;

	check_stack_depth();
	sf_vector_clear_states(result);
	for (int i = 0; i < node->nargs && selection.count > 0; i++)
	{
		const SfVector *arg = sf_evaluate_node(node->args[i], batch, selection);
		const int64 *truths = arg->values;
		int count = 0;

		if ((arg->states | result->states) == 0)
		{
			SF_EACH_ROW(selection, values[row] = truths[row]; open[count] = (SfRow) row;
						count += truths[row] != deciding);
		}
		else
		{
			const uint8 *arg_state = arg->state;
			uint8 *state = result->state;

			SF_EACH_ROW(selection, {
				uint8 own = arg_state[row];
				int goes_on = (own != 0) | (truths[row] != deciding);

				values[row] = deciding ^ goes_on;
				state[row] = (uint8) ((state[row] | own) & -goes_on);
				open[count] = (SfRow) row;
				count += goes_on & !(own & SF_PENDING);
			});
			result->states |= arg->states;
		}
		selection = (SfSelection){open, count};
	}
	return result;
}

/* What a test gives for false, true and NULL. Only NOT gives NULL for the last. */
typedef struct Outcomes
{
	bool of_false;
	bool of_true;
	bool of_null;
} Outcomes;

static Outcomes
outcomes_of(const Expr *test)
{
	static const Outcomes of_boolean_test[] = {
		[IS_TRUE] = {false, true, false},    [IS_NOT_TRUE] = {true, false, true},
		[IS_FALSE] = {true, false, false},   [IS_NOT_FALSE] = {false, true, true},
		[IS_UNKNOWN] = {false, false, true}, [IS_NOT_UNKNOWN] = {true, true, false}};

	if (IsA(test, BooleanTest))
		return of_boolean_test[((const BooleanTest *) test)->booltesttype];
	if (!IsA(test, NullTest))
		return of_boolean_test[IS_FALSE];
	return of_boolean_test[((const NullTest *) test)->nulltesttype == IS_NULL ? IS_UNKNOWN
																			  : IS_NOT_UNKNOWN];
}

/* The routine for NOT, IS NULL, IS TRUE and their kin. */
static const SfVector *
evaluate_test(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	Outcomes outcomes = outcomes_of(node->expression);
	bool keeps_null = IsA(node->expression, BoolExpr);
	SfVector *result = node->result;
	int64 *values = result->values;
	const SfVector *arg;

	check_stack_depth();
	arg = sf_evaluate_node(node->args[0], batch, selection);
	sf_vector_clear_states(result);
	if (outcomes.of_false == outcomes.of_true)
	{
		SF_EACH_ROW(selection, values[row] = outcomes.of_true);
	}
	else
		SF_EACH_ROW(selection, values[row] = (arg->values[row] != 0) == outcomes.of_true);
	if (arg->states != 0)
		SF_EACH_ROW(selection, {
			uint8 state = arg->state[row];

			values[row] = state != 0 ? outcomes.of_null : values[row];
			sf_vector_set_state(result, row, state == SF_NULL && !keeps_null ? 0 : state);
		});
	return result;
}

/* Gives some rows of a node's result the values of one of its arguments. */
static void
take_argument(SfExpr *node, int arg, SfColumnBatch *batch, SfSelection selection)
{
	if (selection.count > 0)
		sf_vector_gather(node->result, selection,
						 sf_evaluate_node(node->args[arg], batch, selection), NULL);
}

/*
 * Returns the open rows that a condition of a CASE, or an argument of a COALESCE, settles, and
 * leaves the others open. A pending argument is taken like a value.
 */
SF_INLINE SfSelection
take_rows(SfExpr *node, const SfVector *arg, bool is_condition, SfSelection *open)
{
	Rows *rows = node->state;
	const uint8 *state = arg->state;
	const int64 *truths = arg->values;
	int ntaken = 0;
	int nopen = 0;

	SF_EACH_ROW(*open, {
		bool is_taken =
			is_condition ? (state[row] == 0) & (truths[row] != 0) : state[row] != SF_NULL;

		if (is_condition && unlikely(state[row] & SF_PENDING))
		{
			sf_vector_set_state(node->result, row, SF_PENDING);
			continue;
		}
		rows->taken[ntaken] = rows->open[nopen] = (SfRow) row;
		ntaken += is_taken;
		nopen += !is_taken;
	});
	*open = (SfSelection){rows->open, nopen};
	return (SfSelection){rows->taken, ntaken};
}

/* The routine for CASE and COALESCE. */
static const SfVector *
evaluate_choice(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	SfSelection open = selection;

	check_stack_depth();
	sf_vector_begin(node->result);
	for (int i = 0; i + 1 < node->nargs && open.count > 0; i++)
	{
		const SfVector *arg = sf_evaluate_node(node->args[i], batch, open);

		if (IsA(node->expression, CoalesceExpr))
			sf_vector_gather(node->result, take_rows(node, arg, false, &open), arg, NULL);
		else
			take_argument(node, ++i, batch, take_rows(node, arg, true, &open));
	}
	take_argument(node, node->nargs - 1, batch, open);
	sf_vector_finish(node->result, selection);
	return node->result;
}

/* Compares a row's values in two vectors of words, floats or numerics. Fails for a boxed one. */
SF_INLINE bool
compare_row(const SfVector *a, const SfVector *b, size_t row, int *order)
{
	SfNumber first;
	SfNumber second;

	if (a->kind != SF_KIND_NUMERIC)
	{
		uint64 left = sf_word_of_row(a, row, 0);
		uint64 right = sf_word_of_row(b, row, 0);

		*order = (left > right) - (left < right);
		return true;
	}
	if (!sf_vector_number(a, row, &first) || !sf_vector_number(b, row, &second))
		return false;
	*order = sf_compare_numbers(first, second);
	return true;
}

/* The routine for GREATEST and LEAST. They ignore NULLs, and keep the first of equal values. */
static const SfVector *
evaluate_greatest(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	int better = ((MinMaxExpr *) node->expression)->op == IS_GREATEST ? 1 : -1;
	SfVector *result = node->result;
	SfRow *taken = ((Rows *) node->state)->taken;

	check_stack_depth();
	sf_vector_begin(result);
	take_argument(node, 0, batch, selection);
	for (int i = 1; i < node->nargs; i++)
	{
		const SfVector *arg = sf_evaluate_node(node->args[i], batch, selection);
		int ntaken = 0;

		SF_EACH_ROW(selection, {
			uint8 states = result->state[row] | arg->state[row];
			int order = arg->state[row] == 0 ? better : 0;

			if ((states & SF_PENDING) || (states == 0 && !compare_row(arg, result, row, &order)))
				sf_vector_set_state(result, row, SF_PENDING);
			else if (order == better)
			{
				result->state[row] = 0;
				taken[ntaken++] = (SfRow) row;
			}
		});
		sf_vector_gather(result, (SfSelection){taken, ntaken}, arg, NULL);
	}
	sf_vector_finish(result, selection);
	return result;
}

/* Sets up the node of one of this file's forms. */
void
sf_set_up_logic(SfExpr *node, const SfShape *shape)
{
	static const SfNodeRoutine routines[] = {[SF_FORM_GREATEST] = evaluate_greatest,
											 [SF_FORM_TEST] = evaluate_test,
											 [SF_FORM_AND_OR] = evaluate_and_or,
											 [SF_FORM_CASE] = evaluate_choice,
											 [SF_FORM_COALESCE] = evaluate_choice};

	node->routine = routines[shape->form];
	if (shape->form != SF_FORM_TEST)
		node->state = palloc(sizeof(Rows));
}
