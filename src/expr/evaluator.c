/*
 * evaluator.c
 *		Compiles expressions into trees of nodes, and runs them.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "pgtime.h"

#include "expr/node.h"

/* Creates an evaluator for batches of these columns. It adds what it counts to counters. */
SfEvaluator *
sf_evaluator_create(EState *estate, TupleDesc input, bool reads_all, SfExprCounters *counters)
{
	SfEvaluator *evaluator = palloc0(sizeof(SfEvaluator));

	evaluator->context = CurrentMemoryContext;
	evaluator->econtext = CreateExprContext(estate);
	evaluator->input = input;
	evaluator->reads_all = reads_all;
	evaluator->counters = counters;
	sf_evaluator_rescan(evaluator);
	return evaluator;
}

/* Begins another pass over the input, in which parameters may have other values. */
void
sf_evaluator_rescan(SfEvaluator *evaluator)
{
	evaluator->pass++;
	evaluator->zone = session_timezone;
	evaluator->date_style = DateStyle;
	evaluator->float_digits = extra_float_digits;
	evaluator->deferred = NULL;
}

/*
 * Should the rest of the batch be evaluated again, under a new number? It must be if a cursor's
 * user has changed a setting between two fetches. It pays if rows are pending only because an
 * expression without columns had to wait for the executor, and that has now computed it.
 */
bool
sf_evaluator_is_stale(const SfEvaluator *evaluator)
{
	return evaluator->is_stale || sf_settings_have_changed(evaluator);
}

/* Frees what an evaluator holds outside of its memory context. */
void
sf_evaluator_end(SfEvaluator *evaluator)
{
	FreeExprContext(evaluator->econtext, true);
}

/* The routine for a column. */
static const SfVector *
evaluate_column(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	return sf_batch_column(batch, castNode(Var, node->expression)->varattno - 1);
}

/* The routine for a cast that changes nothing. */
static const SfVector *
evaluate_relabel(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	return sf_evaluate_node(node->args[0], batch, selection);
}

/* Gives a node whose arguments have been compiled its routine and its result. */
static void
set_up_node(SfExpr *node, const SfShape *shape)
{
	if (shape->form == SF_FORM_COLUMN || shape->form == SF_FORM_RELABEL)
	{
		node->routine = shape->form == SF_FORM_COLUMN ? evaluate_column : evaluate_relabel;
		return;
	}
	node->result = sf_vector_create(exprType((Node *) node->expression), SF_MAX_BATCH_ROWS);
	if (shape->form == SF_FORM_CONSTANT)
		sf_set_up_constant(node);
	else if (shape->kernel != NULL)
		sf_set_up_call(node, shape);
	else if (shape->form == SF_FORM_JSON_PATH)
		sf_set_up_json_path(node);
	else if (sf_form_is_native(shape->form))
		sf_set_up_logic(node, shape);
	else
		sf_set_up_server_call(node, shape);
}

static SfExpr *
find_shared(const SfEvaluator *evaluator, const Expr *expression)
{
	ListCell *cell;

	foreach (cell, evaluator->shared)
		if (equal(((SfExpr *) lfirst(cell))->expression, expression))
			return lfirst(cell);
	return NULL;
}

/*
 * Compiles an expression of a given shape. If it is needed for every selected row, equal
 * expressions share one node. One that is guarded, as by a CASE, has its own, since it must not be
 * computed for other rows.
 */
static SfExpr *
compile(SfEvaluator *evaluator, Expr *expression, SfShape shape, bool is_guarded)
{
	SfExpr *twin = IsA(expression, Var) ? NULL : find_shared(evaluator, expression);
	SfExpr *node;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (twin != NULL && !is_guarded)
		return twin;
	node = palloc0(sizeof(SfExpr));
	node->expression = expression;
	node->evaluator = evaluator;
	node->nargs = list_length(shape.args);
	node->args = palloc(node->nargs * sizeof(SfExpr *));
	for (int i = 0; i < node->nargs; i++)
	{
		Expr *arg = list_nth(shape.args, i);

		node->args[i] = compile(evaluator, arg, sf_shape_of(arg),
								is_guarded || (i > 0 && sf_form_is_conditional(shape.form)));
	}
	set_up_node(node, &shape);
	sf_set_up_by_entry(node, &shape);

	if (shape.form == SF_FORM_COLUMN || shape.form == SF_FORM_CONSTANT)
		return node;
	node->twin = twin;
	node->is_shared = !is_guarded;
	if (node->is_shared)
		evaluator->shared = lappend(evaluator->shared, node);
	return node;
}

/* Compiles an expression that has passed sf_can_evaluate. */
SfExpr *
sf_compile(SfEvaluator *evaluator, Expr *expression)
{
	MemoryContext outer = MemoryContextSwitchTo(evaluator->context);
	SfShape shape = (sf_is_oversized(expression) ? sf_server_shape : sf_shape_of)(expression);
	SfExpr *expr = compile(evaluator, expression, shape, false);

	MemoryContextSwitchTo(outer);
	return expr;
}

/* Computes an expression for the selected rows, of which there must be at least one. */
const SfVector *
sf_evaluate(SfExpr *expr, SfColumnBatch *batch)
{
	SfEvaluator *evaluator = expr->evaluator;
	MemoryContext outer = MemoryContextSwitchTo(batch->memory);
	const SfVector *result;

	if (unlikely(sf_settings_have_changed(evaluator)))
		sf_evaluator_rescan(evaluator);
	evaluator->root = expr;
	result = sf_evaluate_node(expr, batch, batch->selection);
	MemoryContextSwitchTo(outer);
	return result;
}

/* Has the executor compute an expression for one selected row, in the current memory context. */
Datum
sf_compute(SfExpr *expr, SfColumnBatch *batch, SfRow row, bool *is_null)
{
	Datum value;

	if (IsA(expr->expression, Var))
		return sf_batch_value(batch, ((Var *) expr->expression)->varattno - 1, row, is_null);
	expr->evaluator->counters->rechecks++;
	value = sf_run_executor(expr, batch, row, is_null);
	sf_note_computed(expr->evaluator, expr, batch, row);
	return value;
}
