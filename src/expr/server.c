/*
 * server.c
 *		What the server computes for an evaluator: single rows, and functions that have no kernel.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/datum.h"

#include "common/catch.h"
#include "expr/memo.h"
#include "expr/node.h"

typedef struct ServerCall
{
	const SfVector **args;
	const SfVector **varying; /* those that read a column */
	int nvarying;
	FunctionCallInfo function; /* NULL if the executor computes the whole expression */
	SfMemo *memo;
	uint64 pass;  /* in which the memo was filled */
	bool may_try; /* its errors can be caught */

	/* The rows that are still to be computed. */
	SfColumnBatch *batch;
	SfSelection left;
} ServerCall;

/* Puts some columns of a row where the executor reads them, whichever varno it is given. */
void
sf_load_executor_row(SfEvaluator *evaluator, const Bitmapset *columns, SfColumnBatch *batch,
					 SfRow row)
{
	ExprContext *econtext = evaluator->econtext;
	TupleTableSlot *slot = evaluator->slot;

	if (slot == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(evaluator->context);

		/* A copy of the descriptor needs no pin, so the slot can go with its memory context. */
		slot = MakeSingleTupleTableSlot(CreateTupleDescCopy(evaluator->input), &TTSOpsVirtual);
		evaluator->slot = ExecStoreAllNullTuple(slot);
		econtext->ecxt_scantuple = econtext->ecxt_outertuple = econtext->ecxt_innertuple = slot;
		MemoryContextSwitchTo(outer);
	}
	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		slot->tts_values[i] = sf_batch_value(batch, i, row, &slot->tts_isnull[i]);
}

/* Has the executor compute a node's expression for one row, in the current memory context. */
Datum
sf_run_executor(SfExpr *node, SfColumnBatch *batch, SfRow row, bool *is_null)
{
	CHECK_FOR_INTERRUPTS();
	if (node->executor == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(node->evaluator->context);

		node->executor = ExecInitExpr(node->expression, NULL);
		node->columns = sf_batch_columns_in((Node *) node->expression);
		MemoryContextSwitchTo(outer);
	}
	sf_load_executor_row(node->evaluator, node->columns, batch, row);
	return ExecEvalExpr(node->executor, node->evaluator->econtext, is_null);
}

/* Calls a function with a row of its arguments, as the executor would. */
static Datum
call_function(const ServerCall *call, SfRow row, bool *is_null)
{
	FunctionCallInfo function = call->function;
	PgStat_FunctionCallUsage usage;
	Datum value;

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < function->nargs; i++)
	{
		function->args[i].isnull = call->args[i]->state[row] != 0;
		function->args[i].value =
			function->args[i].isnull ? (Datum) 0 : sf_vector_datum(call->args[i], row);
	}
	function->isnull = false;
	pgstat_init_function_usage(function, &usage);
	value = FunctionCallInvoke(function);
	pgstat_end_function_usage(&usage, true);
	*is_null = function->isnull;
	return value;
}

/* Sets one row of the result, and returns how many bytes the value takes. */
static Size
compute_row(SfExpr *node, SfColumnBatch *batch, SfRow row)
{
	ServerCall *call = node->state;
	SfVector *result = node->result;
	NullableDatum found;

	if (sf_memo_find(call->memo, call->varying, call->nvarying, row, &found))
		node->evaluator->counters->memo_hits++;
	else
	{
		found.value = call->function != NULL ? call_function(call, row, &found.isnull)
											 : sf_run_executor(node, batch, row, &found.isnull);
		if (!found.isnull && result->type_len == -1)
			found.value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(found.value));
		sf_memo_add(call->memo, found);
		node->evaluator->counters->server_calls++;
	}
	sf_vector_set_datum(result, row, found.value, found.isnull, batch->memory);
	return found.isnull ? 0 : datumGetSize(found.value, result->by_value, result->type_len);
}

/*
 * Computes the rows that are left, for as long as their results fit. A row that is marked for
 * recheck may yet turn out not to pass the conditions before, so nothing is called for it.
 */
static void
compute_rows(void *argument)
{
	SfExpr *node = argument;
	ServerCall *call = node->state;
	bool is_strict = call->function != NULL && call->function->flinfo->fn_strict;
	Size room = sf_room_in_batch(call->batch->memory);

	for (Size size = 0; call->left.count > 0 && size < room; call->left.rows++, call->left.count--)
	{
		SfRow row = call->left.rows[0];
		uint8 state = call->batch->recheck->has[row] ? SF_PENDING : 0;

		for (int i = 0; i < node->nargs; i++)
			state |= call->args[i]->state[row];
		if ((state & SF_PENDING) || (state != 0 && is_strict))
			sf_vector_set_state(node->result, row, state);
		else
			size += compute_row(node, call->batch, row);
		ResetExprContext(node->evaluator->econtext);
	}
}

/*
 * The routine for what has no kernel. If a function whose errors may be caught fails, its row and
 * those after it are left pending, so that the error comes in row order.
 */
static const SfVector *
evaluate_on_server(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	ServerCall *call = node->state;
	MemoryContext outer;

	check_stack_depth();
	call->nvarying = 0;
	for (int i = 0; i < node->nargs; i++)
	{
		call->args[i] = sf_evaluate_node(node->args[i], batch, selection);
		if (!node->args[i]->is_constant)
			call->varying[call->nvarying++] = call->args[i];
	}
	sf_memo_begin_batch(call->memo, call->pass != node->evaluator->pass);
	call->pass = node->evaluator->pass;
	call->batch = batch;
	call->left = selection;

	sf_vector_begin(node->result);
	outer = MemoryContextSwitchTo(node->evaluator->econtext->ecxt_per_tuple_memory);
	if (node->evaluator->reads_all && call->may_try)
		sf_try(compute_rows, node);
	else if (node->evaluator->reads_all)
		compute_rows(node);
	MemoryContextSwitchTo(outer);
	SF_EACH_ROW(call->left, sf_vector_set_state(node->result, row, SF_PENDING));
	sf_vector_finish(node->result, selection);
	return node->result;
}

/* Sets up the node of a function or an expression that has no kernel. */
void
sf_set_up_server_call(SfExpr *node, const SfShape *shape)
{
	ServerCall *call = node->state = palloc0(sizeof(ServerCall));

	node->routine = evaluate_on_server;
	call->may_try = sf_may_try((Node *) node->expression);
	call->args = palloc(node->nargs * sizeof(SfVector *));
	call->varying = palloc(node->nargs * sizeof(SfVector *));
	call->memo = sf_memo_create(node->result->by_value, node->result->type_len,
								&node->evaluator->memos_size);
	if (shape->form == SF_FORM_SERVER_FUNCTION)
	{
		FmgrInfo *info = palloc(sizeof(FmgrInfo));

		fmgr_info(shape->function, info);
		fmgr_info_set_expr((Node *) node->expression, info);
		call->function = palloc0(SizeForFunctionCallInfo(node->nargs));
		InitFunctionCallInfoData(*call->function, info, node->nargs, shape->collation, NULL, NULL);
	}
}
