/*
 * batch_input.c
 *		The result of any plan node, as column batches.
 *
 * Our own nodes pass their batches on as they are, even through an Append or through a node that
 * only picks columns. The rows of any other node are collected into batches.
 *
 * The node is always run through ExecProcNode, so the server prunes partitions, shares them among
 * workers, rescans and measures as ever. A producer below that has been asked for batches returns
 * one row of NULLs for each, which the nodes in between pass up, and leaves the batch itself here.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"

#include "common/compat.h"
#include "exec/operator.h"
#include "exec/producer.h"
#include "exec/row_batch.h"

/* A producer that gives us its batches. */
typedef struct Supplier
{
	SfBatchInput *input;
	List *path;           /* the nodes from ours down to the producer's */
	TupleTableSlot *stub; /* the row that stands for a batch */
} Supplier;

struct SfBatchInput
{
	PlanState *node;
	List *producers; /* of the suppliers */
	bool reads_all;
	MemoryContext context;
	SfColumnBatch *delivered; /* by a producer, and not yet returned */
	SfRowBatch *rows;         /* made when needed */
	SfColumnBatch *peeked;    /* is to be returned next */
	bool is_projecting;       /* a projection has begun on the latest batch */
	bool at_end;
};

/* The ExecProcNode of a producer that has been asked for batches. */
static TupleTableSlot *
deliver_batch(PlanState *node)
{
	SfProducer *producer = sf_producer_of(node);
	Supplier *supplier = producer->reader;
	SfColumnBatch *batch = supplier->input->delivered = sf_producer_next_batch(producer);
	ListCell *cell;

	if (batch == NULL)
		return NULL;
	foreach (cell, supplier->path)
		if (((PlanState *) lfirst(cell))->instrument != NULL)
			InstrUpdateTupleCount(((PlanState *) lfirst(cell))->instrument,
								  batch->selection.count - 1);
	if (supplier->stub == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(supplier->input->context);

		supplier->stub = ExecStoreAllNullTuple(
			ExecInitExtraTupleSlot(node->state, ExecGetResultType(node), &TTSOpsVirtual));
		MemoryContextSwitchTo(outer);
	}
	return supplier->stub;
}

/* If a node only picks columns from its child, returns that child. */
static PlanState *
child_of_projection(PlanState *node)
{
	ListCell *cell;

	if ((!IsA(node, ResultState) && !IsA(node, SubqueryScanState)) || node->plan->qual != NIL)
		return NULL;
	foreach (cell, node->plan->targetlist)
	{
		const Var *column = (Var *) lfirst_node(TargetEntry, cell)->expr;

		if (!IsA(column, Var) || column->varattno <= 0)
			return NULL;
	}
	return IsA(node, ResultState) ? outerPlanState(node) : ((SubqueryScanState *) node)->subplan;
}

/* Asks the producers at and below a node for batches. columns has the node's for each of ours. */
static void
find_suppliers(SfBatchInput *input, PlanState *node, int *columns, List *above)
{
	int ncolumns = ExecGetResultType(input->node)->natts;
	List *path = lappend(list_copy(above), node);
	SfProducer *producer = sf_producer_of(node);
	PlanState *child = child_of_projection(node);

	check_stack_depth();
	if (producer != NULL && producer->offers_batches)
	{
		producer->reader = palloc(sizeof(Supplier));
		*(Supplier *) producer->reader = (Supplier){input, path, NULL};
		producer->target_of = columns;
		input->producers = lappend(input->producers, producer);
		ExecSetExecProcNode(node, deliver_batch);
	}
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the node is never NULL. */
	else if (IsA(node, AppendState))
		for (int i = 0; i < ((AppendState *) node)->as_nplans; i++)
			find_suppliers(input, ((AppendState *) node)->appendplans[i], columns, path);
	else if (child != NULL)
	{
		int *inner = palloc(ncolumns * sizeof(int));

		for (int i = 0; i < ncolumns; i++)
			inner[i] =
				((Var *) list_nth_node(TargetEntry, node->plan->targetlist, columns[i])->expr)
					->varattno -
				1;
		find_suppliers(input, child, inner, path);
	}
}

/* Creates an input that collects a node's rows, and so leaves it fit for other readers. */
SfBatchInput *
sf_row_input_create(PlanState *node)
{
	SfBatchInput *input = palloc0(sizeof(SfBatchInput));

	input->node = node;
	input->context = CurrentMemoryContext;
	return input;
}

/* Creates the input for a node that has been initialized and has not run. */
SfBatchInput *
sf_batch_input_create(PlanState *node)
{
	SfBatchInput *input = sf_row_input_create(node);
	int ncolumns = ExecGetResultType(node)->natts;
	int *columns = palloc(ncolumns * sizeof(int));

	for (int i = 0; i < ncolumns; i++)
		columns[i] = i;

	/* Nothing documents that the nodes in between pass each row on at once and unread. */
	if (SF_SERVER_IS_TESTED || sf_producer_of(node) != NULL)
		find_suppliers(input, node, columns, NIL);
	return input;
}

/* Do any of the rows come in batches, and not one by one? */
bool
sf_batch_input_gets_batches(const SfBatchInput *input)
{
	return input->producers != NIL;
}

/* Returns a Var for each column of the batches. */
List *
sf_batch_input_columns(const SfBatchInput *input)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, input->node->plan->targetlist)
		columns = lappend(columns, makeVarFromTargetEntry(OUTER_VAR, lfirst(cell)));
	return columns;
}

/* Promises, before the first batch, that every row will be read, so nothing done ahead is lost. */
void
sf_batch_input_read_all(SfBatchInput *input)
{
	ListCell *cell;

	input->reads_all = true;
	foreach (cell, input->producers)
		((SfProducer *) lfirst(cell))->reads_all = true;
}

/*
 * Runs the node until a batch is delivered or enough rows are collected. Returns whether any are.
 */
static bool
run_node(SfBatchInput *input)
{
	for (int nrows = 0;; nrows++)
	{
		TupleTableSlot *slot = ExecProcNode(input->node);

		input->at_end = TupIsNull(slot);
		if (input->at_end || input->delivered != NULL)
			return nrows > 0;
		if (input->rows == NULL)
			input->rows = sf_row_batch_create(ExecGetResultType(input->node));
		if (nrows == 0)
			sf_row_batch_begin(input->rows);
		if (!sf_row_batch_add(input->rows, slot) || !input->reads_all)
			return true;
	}
}

static SfColumnBatch *
fetch_batch(SfBatchInput *input)
{
	MemoryContext outer = MemoryContextSwitchTo(input->context);
	bool has_rows = input->delivered == NULL && !input->at_end && run_node(input);
	SfColumnBatch *batch = has_rows ? sf_row_batch_finish(input->rows) : input->delivered;

	MemoryContextSwitchTo(outer);
	if (!has_rows)
		input->delivered = NULL;
	return batch;
}

/* Fetches the first batch for later, and returns whether there is any. */
bool
sf_batch_input_peek(SfBatchInput *input)
{
	input->peeked = fetch_batch(input);
	return input->peeked != NULL;
}

/* Returns the next batch, in which some row is selected, or NULL at the end. */
SfColumnBatch *
sf_batch_input_next(SfBatchInput *input)
{
	SfColumnBatch *batch = input->peeked != NULL ? input->peeked : fetch_batch(input);

	input->peeked = NULL;
	return batch;
}

/*
 * Moves a projection on to the input's next rows, or returns false at the end. Unless all rows are
 * sure to be read, a row that needs the server comes by itself, so that nothing fails for it before
 * its turn. The projection must stay the same until the input is rescanned.
 */
bool
sf_batch_input_project(SfBatchInput *input, SfProjection *projection)
{
	while (!input->is_projecting ||
		   !(input->reads_all ? sf_projection_next : sf_projection_next_lazily)(projection))
	{
		SfColumnBatch *batch = sf_batch_input_next(input);

		input->is_projecting = batch != NULL;
		if (batch == NULL)
			return false;
		sf_projection_begin(projection, batch);
	}
	return true;
}

/* Starts again. A node whose parameters have changed is rescanned by its next ExecProcNode. */
void
sf_batch_input_rescan(SfBatchInput *input)
{
	input->delivered = input->peeked = NULL;
	input->is_projecting = input->at_end = false;
	if (input->node->chgParam == NULL)
		ExecReScan(input->node);
}

/* Creates a projection of a child's batches for a run, after any promise to read them all. */
SfProjection *
sf_node_projection(SfNode *node, int child, List *expressions)
{
	const SfBatchInput *input = node->inputs[child];

	return sf_projection_create(
		sf_node_evaluator(node, ExecGetResultType(input->node), input->reads_all), expressions);
}
