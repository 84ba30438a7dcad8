/*
 * node.h
 *		A compiled expression, as the files of this folder share it.
 */
#ifndef SF_EXPR_NODE_H
#define SF_EXPR_NODE_H

#include "miscadmin.h"
#include "pgtime.h"
#include "utils/float.h"

#include "expr/expr.h"
#include "expr/shape.h"

struct SfEvaluator
{
	MemoryContext context;
	ExprContext *econtext;
	TupleDesc input;
	TupleTableSlot *slot; /* one row of the input, for the executor; made when needed */
	bool reads_all;
	SfExprCounters *counters;
	Size memos_size;    /* of all its expressions together */
	bool is_on_entries; /* nodes are being computed for just one row of each entry */

	List *shared;  /* the nodes that are computed for every selected row */
	uint64 pass;   /* rises when parameters or settings may have changed */
	bool is_stale; /* the rest of the batch should be evaluated again */

	/* The settings that kernels follow, as they are in this pass. */
	pg_tz *zone;
	int date_style;
	int float_digits;

	/*
	 * An expression without columns may fail, so it is not computed ahead of the executor unless
	 * all input is read. These say for which row of which batch the executor will first compute
	 * one.
	 */
	SfExpr *deferred;
	SfExpr *deferred_root;
	uint64 deferred_batch;
	SfRow deferred_row;
	SfExpr *root; /* the expression that is being evaluated */
};

/* Computes a node for some rows, of which there is at least one. */
typedef const SfVector *(*SfNodeRoutine)(SfExpr *node, SfColumnBatch *batch, SfSelection selection);

/* Values of only_column. */
#define SF_NO_COLUMN (-1)
#define SF_OTHER_COLUMNS (-2)

struct SfExpr
{
	Expr *expression;
	SfEvaluator *evaluator;
	SfNodeRoutine routine;
	SfExpr **args;
	int nargs;
	SfVector *result;
	void *state; /* the routine's own */

	/* A shared node remembers its result. A twin is a shared node for the same expression. */
	bool is_shared;
	SfExpr *twin;
	uint64 batch_number;
	const SfVector *latest;

	int only_column;            /* that it reads, if that is one of strings */
	struct SfByEntry *by_entry; /* or NULL */

	bool is_constant; /* it reads no column */
	uint64 version;   /* of such a node: rises when its value changes */
	uint64 safe_pass; /* of the same: the latest in which the executor has computed it */

	/* For computing one row in the executor; made when needed. */
	ExprState *executor;
	Bitmapset *columns;
};

/* Each gives a node its routine, and is in the file that is named for its kind of node. */
extern void sf_set_up_constant(SfExpr *node);
extern void sf_set_up_call(SfExpr *node, const SfShape *shape);
extern void sf_set_up_logic(SfExpr *node, const SfShape *shape);
extern void sf_set_up_json_path(SfExpr *node);
extern void sf_set_up_server_call(SfExpr *node, const SfShape *shape);
extern void sf_set_up_by_entry(SfExpr *node, const SfShape *shape);

/* What the executor computes for single rows. */
extern void sf_note_computed(SfEvaluator *evaluator, const SfExpr *root, const SfColumnBatch *batch,
							 SfRow row);
extern void sf_load_executor_row(SfEvaluator *evaluator, const Bitmapset *columns,
								 SfColumnBatch *batch, SfRow row);
extern Datum sf_run_executor(SfExpr *node, SfColumnBatch *batch, SfRow row, bool *is_null);

static inline bool
sf_settings_have_changed(const SfEvaluator *evaluator)
{
	return evaluator->zone != session_timezone || evaluator->date_style != DateStyle ||
		   evaluator->float_digits != extra_float_digits;
}

/* Computes a node for some of the batch's selected rows, of which there must be at least one. */
static inline const SfVector *
sf_evaluate_node(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	if (node->twin != NULL && node->twin->batch_number == batch->number)
		return node->twin->latest;
	if (!node->is_shared)
		return node->routine(node, batch, selection);
	if (node->batch_number != batch->number)
	{
		node->latest = node->routine(node, batch, selection);
		node->batch_number = node->evaluator->is_on_entries ? 0 : batch->number;
	}
	return node->latest;
}

#endif
