/*
 * constant.c
 *		Expressions that read no column: literals, parameters, and stable functions of them.
 *
 * Such an expression is computed once in each pass over the input, when the first row needs it. It
 * may fail, as 1 / $1 can, so it is never computed for a row that the executor would not reach.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "expr/node.h"
#include "expr/shape.h"

typedef struct Constant
{
	MemoryContext memory; /* holds a computed value; made when needed */
	Datum value;
	bool is_null;
	uint64 pass; /* in which it was computed */
} Constant;

/* Can the value be had without running anything? A subquery runs when it is first read. */
static bool
is_at_hand(const SfExpr *node)
{
	const Param *parameter = (const Param *) node->expression;

	if (IsA(parameter, Param) && parameter->paramkind == PARAM_EXEC)
		return node->evaluator->econtext->ecxt_param_exec_vals[parameter->paramid].execPlan == NULL;
	return sf_is_literal(node->expression);
}

/* Returns the first selected row that is not marked for recheck, or -1. */
static int
first_sure_row(const SfColumnBatch *batch, SfSelection selection)
{
	SF_EACH_ROW(selection, if (!batch->recheck->has[row]) return (int) row);
	return -1;
}

/*
 * May the value be computed now? If it must wait for the executor, this notes the row for which
 * that will compute it, unless an earlier row of the batch has been noted.
 */
static bool
may_compute(SfExpr *node, const SfColumnBatch *batch, SfSelection selection)
{
	SfEvaluator *evaluator = node->evaluator;
	int row;

	if (node->safe_pass == evaluator->pass || is_at_hand(node))
		return true;
	row = first_sure_row(batch, selection);
	if (row < 0 || evaluator->reads_all)
		return row >= 0;
	if (evaluator->deferred == NULL || evaluator->deferred_batch != batch->number ||
		row < evaluator->deferred_row)
	{
		evaluator->deferred = node;
		evaluator->deferred_root = evaluator->root;
		evaluator->deferred_batch = batch->number;
		evaluator->deferred_row = (SfRow) row;
	}
	return false;
}

/* Is told that the executor has computed an expression for a row, and all that the row reaches. */
void
sf_note_computed(SfEvaluator *evaluator, const SfExpr *root, const SfColumnBatch *batch, SfRow row)
{
	if (evaluator->deferred == NULL || evaluator->deferred_root != root ||
		evaluator->deferred_batch != batch->number || evaluator->deferred_row != row)
		return;
	evaluator->deferred->safe_pass = evaluator->pass;
	evaluator->deferred = NULL;
	evaluator->is_stale = true;
}

/* Computes the value. If it is that of the pass before, kernels keep what they have made of it. */
static void
compute(SfExpr *node, Constant *constant)
{
	SfEvaluator *evaluator = node->evaluator;
	SfVector *result = node->result;
	MemoryContext outer = MemoryContextSwitchTo(evaluator->context);
	bool is_null;
	Datum value;

	if (constant->memory == NULL)
		constant->memory =
			AllocSetContextCreate(evaluator->context, "simd_fdw constant", ALLOCSET_SMALL_SIZES);
	if (node->executor == NULL)
		node->executor = ExecInitExpr(node->expression, NULL);
	MemoryContextSwitchTo(outer);

	value = ExecEvalExpr(node->executor, evaluator->econtext, &is_null);
	if (!is_null && result->type_len == -1)
		value = PointerGetDatum(PG_DETOAST_DATUM(value));
	if (node->version == 0 || is_null != constant->is_null ||
		(!is_null && !datumIsEqual(value, constant->value, result->by_value, result->type_len)))
	{
		MemoryContextReset(constant->memory);
		MemoryContextSwitchTo(constant->memory);
		constant->value = is_null ? 0 : datumCopy(value, result->by_value, result->type_len);
		constant->is_null = is_null;
		MemoryContextSwitchTo(outer);
		result->is_constant = false;
		node->version++;
	}
	if (!result->is_constant)
		sf_vector_fill(result, constant->value, is_null, constant->memory);
	constant->pass = evaluator->pass;
}

/* The routine for a literal, whose vector never changes. */
static const SfVector *
evaluate_literal(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	return node->result;
}

/* The routine for any other expression without columns. */
static const SfVector *
evaluate_constant(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	Constant *constant = node->state;
	SfVector *result = node->result;

	if (constant->pass == node->evaluator->pass)
		return result;
	if (may_compute(node, batch, selection))
		compute(node, constant);
	else
	{
		result->is_constant = false;
		result->states = SF_PENDING;
		memset(result->state, SF_PENDING, result->capacity);
	}
	return result;
}

/* Sets up the node of an expression that reads no column. */
void
sf_set_up_constant(SfExpr *node)
{
	const Const *literal = (const Const *) node->expression;

	node->is_constant = true;
	node->routine = IsA(literal, Const) ? evaluate_literal : evaluate_constant;
	if (IsA(literal, Const))
		sf_vector_fill(node->result, literal->constvalue, literal->constisnull,
					   CurrentMemoryContext);
	else
		node->state = palloc0(sizeof(Constant));
}
