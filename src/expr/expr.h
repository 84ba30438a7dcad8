/*
 * expr.h
 *		Expressions over the column batch.
 *
 * An evaluator compiles the planner's expression trees, and then computes each for all the selected
 * rows of a batch at once. Filters, group keys, the arguments of aggregates, sort keys and output
 * columns all go through it. A Var stands for the batch's column varattno - 1, whatever its varno.
 *
 * Common functions have kernels (kernel.h): short loops that never raise an error, and that leave
 * any row with an overflow, a NaN or another oddity SF_PENDING. The caller has the server compute
 * such a row when it gets to it, so values and errors are the server's, and errors come in row
 * order.
 *
 * Any other function is the server's to call. If the caller is sure to read all of its input, that
 * happens ahead, for just the rows that the executor would call it for; otherwise the rows are left
 * pending, because a LIMIT may never reach them.
 */
#ifndef SF_EXPR_EXPR_H
#define SF_EXPR_EXPR_H

#include "nodes/execnodes.h"

#include "column/batch.h"

typedef struct SfEvaluator SfEvaluator;
typedef struct SfExpr SfExpr;

/* How much of an evaluator's work was the server's. */
typedef struct SfExprCounters
{
	int64 server_calls; /* calls made ahead, of functions that have no kernel */
	int64 memo_hits;    /* such calls that were saved, as the input had been seen before */
	int64 entry_hits;   /* values that were taken from another row with the same dictionary entry */
	int64 rechecks;     /* values and conditions that the executor computed for a single row */
} SfExprCounters;

/* support.c: what the planner asks. */
extern bool sf_can_evaluate(Node *expression);
extern const char *sf_why_not_native(Expr *expression);
extern bool sf_is_oversized(Expr *expression);
extern bool sf_cannot_fail(Expr *expression);
extern bool sf_needs_only_json_text(Expr *expression, const Var *column);
extern bool sf_may_try(Node *expression);
extern Bitmapset *sf_batch_columns_in(Node *expression);
extern List *sf_parameters_in(Node *expression);
extern bool sf_changes_on_rescan(Node *expression);

/*
 * evaluator.c. An evaluator and its expressions live in the memory context that is current when it
 * is created. It checks no privileges: the plan node must initialize the same expressions for that.
 */
extern SfEvaluator *sf_evaluator_create(EState *estate, TupleDesc input, bool reads_all,
										SfExprCounters *counters);
extern void sf_evaluator_rescan(SfEvaluator *evaluator);
extern bool sf_evaluator_is_stale(const SfEvaluator *evaluator);
extern void sf_evaluator_end(SfEvaluator *evaluator);

extern SfExpr *sf_compile(SfEvaluator *evaluator, Expr *expression);
extern const SfVector *sf_evaluate(SfExpr *expr, SfColumnBatch *batch);
extern Datum sf_compute(SfExpr *expr, SfColumnBatch *batch, SfRow row, bool *is_null);

#endif
