/*
 * filter.c
 *		Conditions that narrow a batch's selection.
 *
 * Each condition sees only the rows that have passed those before it. A row for which a condition
 * is pending passes, marked for recheck; if a later condition refuses it, the server need not look.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "expr/filter.h"
#include "expr/node.h"

struct SfFilter
{
	SfEvaluator *evaluator;
	List *conditions;
	List *exprs;
	ExprState *qual; /* made when needed */
	Bitmapset *columns;

	/* The batch as it came. Rows that were marked then always stay, as their maker awaits them. */
	SfSelection incoming;
	SfRowSet incoming_recheck;
	SfRow passed[SF_MAX_BATCH_ROWS];
};

/* Creates a filter for the AND of some conditions, perhaps of none. */
SfFilter *
sf_filter_create(SfEvaluator *evaluator, List *conditions)
{
	MemoryContext outer = MemoryContextSwitchTo(evaluator->context);
	SfFilter *filter = palloc0(sizeof(SfFilter));
	ListCell *cell;

	filter->evaluator = evaluator;
	filter->conditions = conditions;
	foreach (cell, conditions)
		filter->exprs = lappend(filter->exprs, sf_compile(evaluator, lfirst(cell)));
	MemoryContextSwitchTo(outer);
	return filter;
}

/* Keeps the rows for which a condition is true or pending. */
static void
keep_passing_rows(SfFilter *filter, SfColumnBatch *batch, const SfVector *truths)
{
	const int64 *values = truths->values;
	const uint8 *state = truths->state;
	const bool *awaited = filter->incoming_recheck.has;
	SfRow *passed = filter->passed;
	size_t count = 0;

	if (truths->states == 0 && !filter->incoming_recheck.any)
	{
		SF_EACH_ROW_UNROLLED(batch->selection, passed[count] = (SfRow) row; count += values[row]);
	}
	else if (truths->states == SF_NULL && !filter->incoming_recheck.any)
	{
		SF_EACH_ROW_UNROLLED(batch->selection, passed[count] = (SfRow) row;
							 count += values[row] & (state[row] ^ SF_NULL));
	}
	else
		SF_EACH_ROW(batch->selection, {
			bool is_pending = (state[row] & SF_PENDING) != 0;

			if (unlikely(is_pending))
				sf_add_row(batch->recheck, row);
			passed[count] = (SfRow) row;
			count += ((state[row] == 0) & (values[row] != 0)) | is_pending | awaited[row];
		});
	batch->selection = (SfSelection){passed, (int) count};
}

static void
run_conditions(SfFilter *filter, SfColumnBatch *batch)
{
	filter->evaluator->is_stale = false;
	if (sf_settings_have_changed(filter->evaluator))
		sf_evaluator_rescan(filter->evaluator);
	for (int i = 0; i < list_length(filter->exprs) && batch->selection.count > 0; i++)
		keep_passing_rows(filter, batch, sf_evaluate(list_nth(filter->exprs, i), batch));
}

/* Narrows a new batch's selection to the rows that pass, or that may if they are marked. */
void
sf_filter_apply(SfFilter *filter, SfColumnBatch *batch)
{
	filter->incoming = batch->selection;
	if (batch->recheck->any || filter->incoming_recheck.any)
		filter->incoming_recheck = *batch->recheck;
	run_conditions(filter, batch);
}

/* Filters the same batch afresh from some row on, because the evaluator is stale. */
void
sf_filter_reapply(SfFilter *filter, SfColumnBatch *batch, int first_row)
{
	SfSelection *rest = &filter->incoming;

	for (; rest->count > 0 && rest->rows[0] < first_row; rest->count--)
		rest->rows++;
	batch->selection = *rest;
	*batch->recheck = filter->incoming_recheck;
	batch->number = sf_new_batch_number();
	run_conditions(filter, batch);
}

/* Is told that the executor has tested the conditions for a row. */
void
sf_filter_note_rechecked(SfFilter *filter, const SfColumnBatch *batch, SfRow row)
{
	SfEvaluator *evaluator = filter->evaluator;

	evaluator->counters->rechecks++;
	if (evaluator->deferred != NULL && list_member_ptr(filter->exprs, evaluator->deferred_root))
		sf_note_computed(evaluator, evaluator->deferred_root, batch, row);
}

/* Has the executor decide whether a row that is marked for recheck passes. */
bool
sf_filter_recheck(SfFilter *filter, SfColumnBatch *batch, SfRow row)
{
	SfEvaluator *evaluator = filter->evaluator;
	MemoryContext outer = MemoryContextSwitchTo(evaluator->context);
	bool passes;

	if (filter->qual == NULL)
	{
		filter->qual = ExecInitQual(filter->conditions, NULL);
		filter->columns = sf_batch_columns_in((Node *) filter->conditions);
	}
	MemoryContextSwitchTo(outer);

	passes = !filter->incoming_recheck.has[row] || batch->routines->recheck(batch, row);
	if (passes && filter->qual != NULL)
	{
		sf_load_executor_row(evaluator, filter->columns, batch, row);
		passes = ExecQualAndReset(filter->qual, evaluator->econtext);
		sf_filter_note_rechecked(filter, batch, row);
	}
	return passes;
}
