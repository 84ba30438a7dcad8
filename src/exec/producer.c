/*
 * producer.c
 *		Applies a plan node's conditions and target list to its batches.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "executor/instrument.h"
#include "miscadmin.h"
#include "optimizer/tlist.h"
#include "utils/memutils.h"

#include "exec/producer.h"

/* Sets up a producer with no conditions and no targets. */
void
sf_producer_init(SfProducer *producer, PlanState *node, TupleDesc input)
{
	*producer = (SfProducer){.node = node, .input = input};
}

/* Gives a producer its node's conditions, and the target list of the node's plan. */
void
sf_producer_set_plan(SfProducer *producer, List *pushed, List *conditions)
{
	producer->pushed = pushed;
	producer->conditions = conditions;
	producer->targets = get_tlist_exprs(producer->node->plan->targetlist, true);
	producer->offers_batches =
		sf_can_evaluate((Node *) conditions) && sf_can_evaluate((Node *) producer->targets);
}

/* Returns a plan's targets that are computed from columns, rather than being one or a constant. */
List *
sf_computed_targets(const Plan *plan)
{
	List *computed = NIL;
	ListCell *cell;

	foreach (cell, get_tlist_exprs(plan->targetlist, true))
		if (!IsA(lfirst(cell), Var) && sf_batch_columns_in(lfirst(cell)) != NULL)
			computed = lappend(computed, lfirst(cell));
	return computed;
}

/* Makes what a run needs, unless that has been done. */
static void
start_run(SfProducer *producer)
{
	List *conditions = producer->pushed;
	MemoryContext outer;

	if (producer->context != NULL)
		return;
	producer->context = AllocSetContextCreate(producer->node->state->es_query_cxt, "simd_fdw run",
											  ALLOCSET_DEFAULT_SIZES);
	outer = MemoryContextSwitchTo(producer->context);
	producer->evaluator = sf_evaluator_create(producer->node->state, producer->input,
											  producer->reads_all, &producer->counters);
	if (producer->reader != NULL)
		conditions = list_concat_copy(conditions, producer->conditions);
	producer->filter = sf_filter_create(producer->evaluator, conditions);
	producer->outputs = palloc0(list_length(producer->targets) * sizeof(SfExpr *));
	producer->vectors = palloc(list_length(producer->targets) * sizeof(SfVector *));
	producer->inputs = palloc0(producer->input->natts * sizeof(SfVector *));
	MemoryContextSwitchTo(outer);
}

/* Notes that there are no more batches, and frees what is unlikely to be needed again. */
static void
reach_end(SfProducer *producer)
{
	producer->at_end = true;
	if (producer->was_rescanned)
		return;
	producer->release(producer->maker);
	sf_evaluator_end(producer->evaluator);
	MemoryContextDelete(producer->context);
	producer->context = NULL;
}

/* Forgets the current batch, and that parameters have been read. */
void
sf_producer_rescan(SfProducer *producer)
{
	producer->was_rescanned |= producer->at_end || producer->context != NULL;
	producer->at_end = false;
	producer->batch = NULL;
	producer->next = producer->end;
	producer->uncounted.count = 0;
	if (producer->context != NULL)
		sf_evaluator_rescan(producer->evaluator);
}

/* Adds to EXPLAIN's "Rows Removed by Filter". */
void
sf_producer_count_removed(SfProducer *producer, int count)
{
	InstrCountFiltered1(producer->node, count);
}

/*
 * Moves on to the next batch in which any row is left after the filter. Returns false at the end.
 */
static bool
filter_next_batch(SfProducer *producer)
{
	do
	{
		CHECK_FOR_INTERRUPTS();
		sf_producer_count_removed(producer, producer->uncounted.count);
		producer->uncounted.count = 0;
		if (producer->at_end)
			return false;
		start_run(producer);
		producer->batch = producer->make_batch(producer->maker);
		if (producer->batch == NULL)
		{
			reach_end(producer);
			return false;
		}
		producer->uncounted = producer->batch->selection;
		if (producer->runtime_filter != NULL)
			producer->runtime_filter(producer->runtime_argument, producer->batch);
		sf_filter_apply(producer->filter, producer->batch);
	} while (producer->batch->selection.count == 0);
	return true;
}

static SfExpr *
compiled_target(SfProducer *producer, int target)
{
	if (producer->outputs[target] == NULL)
		producer->outputs[target] =
			sf_compile(producer->evaluator, list_nth(producer->targets, target));
	return producer->outputs[target];
}

/* Returns the producer of an output batch, whose own batch is narrowed as the reader has. */
static SfProducer *
follow_reader(SfColumnBatch *output)
{
	SfProducer *producer = output->maker;

	producer->batch->selection = output->selection;
	return producer;
}

/* See SfBatchRoutines. */
static const SfVector *
output_column(SfColumnBatch *output, int column)
{
	SfProducer *producer = follow_reader(output);

	return sf_evaluate(compiled_target(producer, producer->target_of[column]), producer->batch);
}

/* See SfBatchRoutines. */
static Datum
compute_output(SfColumnBatch *output, int column, SfRow row, bool *is_null)
{
	SfProducer *producer = follow_reader(output);

	return sf_compute(compiled_target(producer, producer->target_of[column]), producer->batch, row,
					  is_null);
}

/* See SfBatchRoutines. The row has been counted as returned. */
static bool
recheck_output(SfColumnBatch *output, SfRow row)
{
	SfProducer *producer = follow_reader(output);

	if (sf_filter_recheck(producer->filter, producer->batch, row))
		return true;
	sf_producer_count_removed(producer, 1);
	if (producer->node->instrument != NULL)
		InstrUpdateTupleCount(producer->node->instrument, -1);
	return false;
}

/* See SfBatchRoutines. */
static bool
output_json_text(SfColumnBatch *output, int column, SfSelection selection, const SfFields *fields)
{
	SfProducer *producer = output->maker;
	const Var *target = list_nth(producer->targets, producer->target_of[column]);
	SfColumnBatch *batch = producer->batch;

	return IsA(target, Var) && batch->routines->json_text != NULL &&
		   batch->routines->json_text(batch, target->varattno - 1, selection, fields);
}

/* Returns the next batch of the reader's columns, in which some row is selected, or NULL. */
SfColumnBatch *
sf_producer_next_batch(SfProducer *producer)
{
	static const SfBatchRoutines routines = {output_column, compute_output, recheck_output,
											 output_json_text};

	if (!filter_next_batch(producer))
		return NULL;
	producer->uncounted.count -= producer->batch->selection.count;
	producer->output = *producer->batch;
	producer->output.routines = &routines;
	producer->output.maker = producer;
	return &producer->output;
}

/* Makes the batch's selected rows the ones to return. */
static void
take_selection(SfProducer *producer)
{
	producer->next = producer->batch->selection.rows;
	producer->end = producer->next + producer->batch->selection.count;
}

/*
 * Moves on to the next row that the filter has left, and makes it the batch's current one. Returns
 * false at the end. The row may be marked for recheck, and the batch may have a new number.
 */
bool
sf_producer_step(SfProducer *producer)
{
	SfSelection *uncounted = &producer->uncounted;
	int nremoved = 0;

	CHECK_FOR_INTERRUPTS();
	if (producer->batch != NULL && unlikely(sf_evaluator_is_stale(producer->evaluator)))
	{
		sf_filter_reapply(producer->filter, producer->batch, producer->batch->current + 1);
		take_selection(producer);
	}
	if (producer->next == producer->end)
	{
		if (!filter_next_batch(producer))
			return false;
		take_selection(producer);
	}
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): rows are left only if a batch is. */
	producer->batch->current = *producer->next++;

	/* Rows count as removed only once they have been passed, as a LIMIT may end the scan before. */
	if (producer->node->instrument == NULL)
		return true;
	while (uncounted->rows[nremoved] < producer->batch->current)
		nremoved++;
	sf_producer_count_removed(producer, nremoved);
	*uncounted = (SfSelection){uncounted->rows + nremoved + 1, uncounted->count - nremoved - 1};
	return true;
}

/* Makes the node's result from the vectors of its targets. */
static TupleTableSlot *
build_from_targets(SfProducer *producer, SfRow row)
{
	TupleTableSlot *slot = ExecClearTuple(producer->node->ps_ResultTupleSlot);
	SfColumnBatch *batch = producer->batch;
	int count = list_length(producer->targets);

	for (int i = 0; i < count && producer->vectors_number != batch->number; i++)
		producer->vectors[i] = sf_evaluate(compiled_target(producer, i), batch);
	producer->vectors_number = batch->number;
	for (int i = 0; i < count; i++)
	{
		uint8 state = producer->vectors[i]->state[row];

		slot->tts_isnull[i] = state != 0;
		if (state == 0)
			slot->tts_values[i] = sf_vector_datum(producer->vectors[i], row);
		else if (state & SF_PENDING)
			slot->tts_values[i] =
				sf_compute(producer->outputs[i], batch, row, &slot->tts_isnull[i]);
	}
	return ExecStoreVirtualTuple(slot);
}

/* Looks up the batch's vectors of the columns that the executor reads. */
static void
find_inputs(SfProducer *producer)
{
	for (int i = -1; (i = bms_next_member(producer->row_columns, i)) >= 0;)
		producer->inputs[i] = sf_batch_column(producer->batch, i);
	producer->inputs_number = producer->batch->number;
}

/* Fills the scan tuple, and has the executor test and project it. Returns NULL if it is refused. */
static TupleTableSlot *
build_with_executor(SfProducer *producer, SfRow row)
{
	PlanState *node = producer->node;
	SfColumnBatch *batch = producer->batch;
	TupleTableSlot *slot = ExecClearTuple(((ScanState *) node)->ss_ScanTupleSlot);

	if (producer->inputs_number != batch->number)
		find_inputs(producer);
	for (int i = 0; i < slot->tts_tupleDescriptor->natts; i++)
	{
		const SfVector *vector = producer->inputs[i];
		uint8 state = vector != NULL ? vector->state[row] : SF_NULL;

		slot->tts_isnull[i] = state != 0;
		if (state == 0)
			slot->tts_values[i] = sf_vector_datum(vector, row);
		else if (state & SF_PENDING)
			slot->tts_values[i] = sf_batch_value(batch, i, row, &slot->tts_isnull[i]);
	}
	node->ps_ExprContext->ecxt_scantuple = ExecStoreVirtualTuple(slot);
	if (producer->conditions != NIL && !ExecQual(node->qual, node->ps_ExprContext))
		return NULL;
	return node->ps_ProjInfo != NULL ? ExecProject(node->ps_ProjInfo) : slot;
}

/* Returns the node's next row, or NULL at the end. */
TupleTableSlot *
sf_producer_next_row(SfProducer *producer)
{
	ExprContext *econtext = producer->node->ps_ExprContext;
	TupleTableSlot *slot = NULL;

	while (slot == NULL && sf_producer_step(producer))
	{
		SfColumnBatch *batch = producer->batch;
		MemoryContext outer = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);

		ResetExprContext(econtext);
		if (!batch->recheck->has[batch->current] ||
			sf_filter_recheck(producer->filter, batch, batch->current))
			slot = producer->pushes_output ? build_from_targets(producer, batch->current)
										   : build_with_executor(producer, batch->current);
		MemoryContextSwitchTo(outer);
		if (slot == NULL)
			sf_producer_count_removed(producer, 1);
	}
	return slot;
}
