/*
 * call.c
 *		Calls of functions that have a kernel.
 *
 * Nearly all such functions are strict, so the NULLs are dealt with here and a kernel sees only
 * values.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "expr/node.h"

typedef struct Call
{
	SfCall call;
	const SfFunctionKernel *kernel;
	uint64 version; /* the sum of the arguments', when the kernel's state was made */
} Call;

/* Computes the arguments, and returns the bits of all their states. */
static uint8
evaluate_arguments(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	Call *self = node->state;
	uint8 states = 0;
	uint64 version = 0;

	check_stack_depth();
	for (int i = 0; i < node->nargs; i++)
	{
		self->call.args[i] = sf_evaluate_node(node->args[i], batch, selection);
		states |= self->call.args[i]->states;
		version += node->args[i]->version;
	}
	if (unlikely(version != self->version))
		sf_forget_call_state(&self->call);
	self->version = version;
	sf_vector_clear_states(node->result);
	return states;
}

/*
 * Runs the kernel for the rows in which every argument has a value. Inlined, its array would be on
 * the stack once for each level of the expression.
 */
static pg_noinline void
run_kernel(SfExpr *node, uint8 states, SfSelection selection)
{
	Call *self = node->state;
	SfVector *result = node->result;
	SfRow rows[SF_MAX_BATCH_ROWS];

	if (self->kernel->traits & SF_PRINTS_ARGUMENTS)
		states &= ~SF_NULL;
	result->states = states;
	for (int i = 0; i < node->nargs && states != 0; i++)
	{
		const uint8 *from = self->call.args[i]->state;
		uint8 *to = result->state;

		if (self->call.args[i]->states != 0)
			SF_EACH_ROW(selection, to[row] |= from[row] & states);
	}
	selection = sf_rows_with_value(result, selection, rows);
	if (selection.count > 0)
		self->kernel->run(&self->call, selection);
}

/* The routine for a function call. */
static const SfVector *
evaluate_call(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	run_kernel(node, evaluate_arguments(node, batch, selection), selection);
	return node->result;
}

/* The routine for IS DISTINCT FROM, whose function is an equality. */
static const SfVector *
evaluate_is_distinct(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	const SfCall *call = &((Call *) node->state)->call;
	SfVector *result = node->result;

	evaluate_call(node, batch, selection);
	SF_EACH_ROW(selection, {
		if (result->state[row] == 0)
			result->values[row] = !result->values[row];
		else if (result->state[row] == SF_NULL)
		{
			result->values[row] = call->args[0]->state[row] != call->args[1]->state[row];
			result->state[row] = 0;
		}
	});
	return result;
}

/* The routine for IN and NOT IN, which are not strict: even NULL is not in an empty list. */
static const SfVector *
evaluate_in_list(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	SfCall *call = &((Call *) node->state)->call;

	evaluate_arguments(node, batch, selection);
	if (call->args[1]->states == 0)
		sf_test_list(call, selection);
	else
		SF_EACH_ROW(selection,
					sf_vector_set_state(node->result, row,
										call->args[0]->state[row] | call->args[1]->states));
	return node->result;
}

/* Sets up the node of a shape that has a kernel. */
void
sf_set_up_call(SfExpr *node, const SfShape *shape)
{
	Call *self = node->state = palloc0(sizeof(Call));

	self->kernel = shape->kernel;
	self->call.args = palloc(node->nargs * sizeof(SfVector *));
	self->call.nargs = node->nargs;
	self->call.result = node->result;
	self->call.variant = shape->kernel->variant;
	self->call.collation = shape->collation;
	node->routine = shape->form == SF_FORM_IN_LIST       ? evaluate_in_list
					: shape->form == SF_FORM_IS_DISTINCT ? evaluate_is_distinct
														 : evaluate_call;
}
