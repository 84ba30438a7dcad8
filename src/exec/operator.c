/*
 * operator.c
 *		Runs an operator as a Custom Scan.
 *
 * It does without ExecScan, which in an EvalPlanQual recheck would take the node for a join.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "common/compat.h"
#include "exec/explain.h"
#include "exec/scan_node.h"
#include "exec/operator.h"
#include "exec/producer.h"
#include "exec/window_calls.h"

/* A column of sf_node_batch. */
typedef struct Column
{
	SfVector *vector;
	uint64 number; /* of the batch that it holds */
} Column;

typedef struct SfFrame
{
	const SfOperator *routines;
	SfProducer producer;
	List *children;
	bool is_in_pass;

	/* For the run. */
	MemoryContext pass_memory; /* NULL outside of it */
	List *evaluators;
	SfColumnBatch batch;
	Column *columns; /* NULL until that is used */
} SfFrame;

/* Calls one of the operator's routines, if it has it. */
static void
call(void (*routine)(SfNode *), SfNode *node)
{
	if (routine != NULL)
		routine(node);
}

/* Begins a pass, and before it a run unless there is one. */
static void
begin_pass(SfNode *node)
{
	SfFrame *frame = node->frame;
	MemoryContext outer = MemoryContextSwitchTo(frame->producer.context);
	ListCell *cell;

	foreach (cell, frame->evaluators)
		sf_evaluator_rescan(lfirst(cell));
	if (frame->pass_memory == NULL)
	{
		frame->pass_memory = AllocSetContextCreate(CurrentMemoryContext, "simd_fdw pass",
												   ALLOCSET_START_SMALL_SIZES);
		node->gives_batches = frame->producer.reader != NULL;
		node->reads_all = frame->producer.reads_all;
		call(frame->routines->begin_run, node);
	}
	MemoryContextSwitchTo(frame->pass_memory);
	frame->is_in_pass = true;
	call(frame->routines->begin_pass, node);
	MemoryContextSwitchTo(outer);
}

static void
end_pass(SfNode *node)
{
	if (!node->frame->is_in_pass)
		return;
	call(node->frame->routines->end_pass, node);
	MemoryContextReset(node->frame->pass_memory);
	node->frame->is_in_pass = false;
}

/* Ends a run, whose memory is about to go. */
static void
end_run(void *maker)
{
	SfFrame *frame = ((SfNode *) maker)->frame;
	ListCell *cell;

	end_pass(maker);
	if (frame->pass_memory != NULL)
		call(frame->routines->end_run, maker);
	foreach (cell, frame->evaluators)
		sf_evaluator_end(lfirst(cell));
	frame->pass_memory = NULL;
	frame->evaluators = NIL;
	frame->columns = NULL;
}

/* Makes a batch for the producer. */
static SfColumnBatch *
make_batch(void *maker)
{
	SfNode *node = maker;
	SfColumnBatch *batch;

	if (!node->frame->is_in_pass)
		begin_pass(node);
	batch = node->frame->routines->next_batch(node);
	if (batch == NULL)
		end_pass(node);
	return batch;
}

/* For begin_run: creates an evaluator that the frame rescans and ends. */
SfEvaluator *
sf_node_evaluator(SfNode *node, TupleDesc input, bool reads_all)
{
	node->frame->evaluators =
		lappend(node->frame->evaluators,
				sf_evaluator_create(node->scan.ss.ps.state, input, reads_all, node->counters));
	return llast(node->frame->evaluators);
}

/* See SfBatchRoutines. A lone row, as of an aggregate without groups, gets a small vector. */
static const SfVector *
get_column(SfColumnBatch *batch, int index)
{
	SfFrame *frame = ((SfNode *) batch->maker)->frame;
	Column *column = &frame->columns[index];
	SfSelection rows = batch->selection;
	int capacity = rows.count > 0 && rows.rows[rows.count - 1] > 0 ? SF_MAX_BATCH_ROWS : 1;
	MemoryContext outer;

	if (column->number == batch->number)
		return column->vector;
	column->number = batch->number;
	outer = MemoryContextSwitchTo(frame->producer.context);
	if (column->vector == NULL || column->vector->capacity < capacity)
		column->vector =
			sf_vector_create(TupleDescAttr(frame->producer.input, index)->atttypid, capacity);
	MemoryContextSwitchTo(batch->memory);
	frame->routines->fill_column(batch->maker, index, rows, column->vector);
	MemoryContextSwitchTo(outer);
	return column->vector;
}

/* For next_batch: begins a batch whose columns fill_column makes, each when it is first read. */
SfColumnBatch *
sf_node_batch(SfNode *node, int nrows)
{
	static const SfBatchRoutines routines = {.column = get_column};
	SfFrame *frame = node->frame;

	if (frame->columns == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(frame->producer.context);

		sf_batch_init(&frame->batch, &routines, node);
		frame->columns = palloc0(frame->producer.input->natts * sizeof(Column));
		MemoryContextSwitchTo(outer);
	}
	sf_batch_begin(&frame->batch, nrows);
	return &frame->batch;
}

/* Ends the pass, after which the node returns nothing until it is rescanned. */
void
sf_node_stop(SfNode *node)
{
	end_pass(node);
	sf_producer_rescan(&node->frame->producer);
	node->frame->producer.at_end = true;
}

/* Checks a role's right to a function that is called without an expression. */
void
sf_check_function(Oid function, ObjectType type, Oid role)
{
	AclResult result = sf_check_execute(function, role);

	if (result != ACLCHECK_OK)
		aclcheck_error(result, type, get_func_name(function));
	InvokeFunctionExecuteHook(function);
}

/* Starts a child, and returns its state. */
static PlanState *
begin_child(SfNode *node, Plan *plan, int flags)
{
	PlanState *child =
		ExecInitNode(plan, node->scan.ss.ps.state,
					 flags & ~(EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK));

	if (child == NULL)
		return NULL;
	node->inputs[list_length(node->frame->children)] = sf_batch_input_create(child);
	node->frame->children = lappend(node->frame->children, child);
	return child;
}

/* Sets up the producer. The leading conditions that kernels can test are pushed. */
static void
begin_producer(SfNode *node)
{
	SfProducer *producer = &node->frame->producer;
	PlanState *state = &node->scan.ss.ps;
	List *conditions = state->plan->qual;
	int npushed = 0;

	while (npushed < list_length(conditions) &&
		   sf_why_not_native(list_nth(conditions, npushed)) == NULL)
		npushed++;
	sf_producer_init(producer, state, node->scan.ss.ss_ScanTupleSlot->tts_tupleDescriptor);
	sf_producer_set_plan(producer, list_truncate(list_copy(conditions), npushed),
						 list_copy_tail(conditions, npushed));
	producer->make_batch = make_batch;
	producer->release = end_run;
	producer->maker = node;

	/* If the executor has any condition to test, it tests them all. */
	producer->row_columns = sf_batch_columns_in(
		(Node *) list_make2(producer->conditions != NIL ? conditions : NIL, producer->targets));
	producer->pushes_output = node->frame->routines->computes_rows && state->ps_ProjInfo != NULL &&
							  producer->offers_batches && producer->conditions == NIL;
	node->counters = &producer->counters;
}

/* BeginCustomScan. */
static void
begin(CustomScanState *state, EState *estate, int flags)
{
	SfNode *node = (SfNode *) state;
	CustomScan *plan = (CustomScan *) state->ss.ps.plan;
	ListCell *cell;

	sf_name_window_calls(plan);
	node->private = plan->custom_private;
	node->inputs = palloc((2 + list_length(plan->custom_plans)) * sizeof(SfBatchInput *));
	outerPlanState(state) = begin_child(node, outerPlan(plan), flags);
	innerPlanState(state) = begin_child(node, innerPlan(plan), flags);
	foreach (cell, plan->custom_plans)
		state->custom_ps = lappend(state->custom_ps, begin_child(node, lfirst(cell), flags));
	begin_producer(node);
	call(node->frame->routines->begin, node);
}

/* ExecCustomScan. */
static TupleTableSlot *
return_row(CustomScanState *state)
{
	return sf_producer_next_row(&((SfNode *) state)->frame->producer);
}

/* ReScanCustomScan. The server tells only the first two children of changed parameters. */
static void
rescan(CustomScanState *state)
{
	SfNode *node = (SfNode *) state;
	SfFrame *frame = node->frame;
	ListCell *cell;

	end_pass(node);
	sf_producer_rescan(&frame->producer);
	foreach (cell, state->custom_ps)
		UpdateChangedParamSet(lfirst(cell), state->ss.ps.chgParam);
	if (frame->routines->rescan != NULL)
		frame->producer.was_rescanned |= frame->routines->rescan(node);
	else
		for (int i = 0; i < list_length(frame->children); i++)
			sf_batch_input_rescan(node->inputs[i]);
}

/* EndCustomScan. */
static void
end(CustomScanState *state)
{
	ListCell *cell;

	end_run(state);
	call(((SfNode *) state)->frame->routines->end, (SfNode *) state);
	foreach (cell, ((SfNode *) state)->frame->children)
		ExecEndNode(lfirst(cell));
}

/* ExplainCustomScan. A pass that a LIMIT has cut short is ended, so that its work is counted. */
static void
explain(CustomScanState *state, List *ancestors, struct ExplainState *es)
{
	SfNode *node = (SfNode *) state;

	end_pass(node);
	if (node->frame->routines->explain != NULL)
		node->frame->routines->explain(node, ancestors, es);
	if (es->analyze && node->peak_memory > 0)
		ExplainPropertyInteger("Memory Usage", "kB", (int64) (node->peak_memory + 1023) / 1024, es);
	if (es->analyze &&
		(node->spilled_rows > 0 || (node->peak_memory > 0 && es->format != EXPLAIN_FORMAT_TEXT)))
		ExplainPropertyInteger("Spilled Rows", NULL, node->spilled_rows, es);
	sf_explain_server_work(node->counters, es);
}

/* CreateCustomScanState. */
static Node *
create_state(CustomScan *plan)
{
	const SfOperator *routines =
		(const SfOperator *) ((const char *) plan->methods - offsetof(SfOperator, plan));
	SfNode *node = (SfNode *) newNode(routines->size, T_CustomScanState);

	node->scan.methods = &routines->exec;
	node->frame = palloc0(sizeof(SfFrame));
	node->frame->routines = routines;
	return (Node *) node;
}

/* The executor's part of sf_register_operator. */
void
sf_set_node_methods(SfOperator *routines)
{
	routines->plan = (CustomScanMethods){routines->name, create_state};
	routines->exec.CustomName = routines->name;
	routines->exec.BeginCustomScan = begin;
	routines->exec.ExecCustomScan = return_row;
	routines->exec.ReScanCustomScan = rescan;
	routines->exec.EndCustomScan = end;
	routines->exec.ExplainCustomScan = explain;
}

/* Returns the producer of an operator's node or of one of our Foreign Scans; otherwise NULL. */
SfProducer *
sf_producer_of(PlanState *node)
{
	if (IsA(node, CustomScanState) &&
		((CustomScanState *) node)->methods->ExecCustomScan == return_row)
		return &((SfNode *) node)->frame->producer;
	return sf_producer_of_scan(node);
}

/* Shows the targets that such a node computes on batches. */
void
sf_explain_output(PlanState *node, List *ancestors, struct ExplainState *state)
{
	const SfProducer *producer = sf_producer_of(node);

	if (producer->pushes_output || producer->reader != NULL)
		sf_explain_expressions("Pushed Output", sf_computed_targets(node->plan), node, ancestors,
							   state);
}
