/*
 * producer.h
 *		What every plan node that works on column batches has in common.
 *
 * The node makes batches whose columns are those of its scan tuple. The producer applies the node's
 * conditions and target list to them, and hands the result on: as rows to any of the server's
 * nodes, or still as batches to another of ours. Only this folder may include this header.
 */
#ifndef SF_EXEC_PRODUCER_H
#define SF_EXEC_PRODUCER_H

#include "expr/filter.h"

typedef struct SfProducer
{
	/* The node sets these. */
	SfColumnBatch *(*make_batch)(void *maker); /* returns NULL at the end */
	void (*release)(void *maker);              /* is told that context is about to go */
	void *maker;
	PlanState *node;
	TupleDesc input;
	List *pushed;           /* the conditions that kernels can test, which come first */
	List *conditions;       /* the others, which the executor tests for each row that is returned */
	List *targets;          /* the expressions of the target list */
	Bitmapset *row_columns; /* of the input, that the executor reads for those two */
	bool offers_batches;    /* an evaluator can take all of these */
	bool pushes_output;     /* even rows are made from vectors; there are no other conditions */

	/* A reader of batches sets these. */
	void *reader;
	int *target_of; /* for each of the reader's columns */
	bool reads_all; /* the reader is sure to read every row, so the server may be called ahead */

	/* A join above may set these, to drop rows that cannot match before any condition is tested. */
	void (*runtime_filter)(void *argument, SfColumnBatch *batch);
	void *runtime_argument;

	/*
	 * What a run needs is made for its first batch and freed after its last, unless the node has
	 * been rescanned. A plan may have thousands of scans that have not started or have ended.
	 */
	MemoryContext context;
	SfEvaluator *evaluator;
	SfFilter *filter;
	SfExpr **outputs;
	const SfVector **vectors; /* of the outputs, for the batch of this number */
	uint64 vectors_number;
	const SfVector **inputs; /* likewise, of row_columns; NULL for the other columns */
	uint64 inputs_number;
	bool was_rescanned;
	bool at_end;

	SfColumnBatch *batch;
	SfColumnBatch output;
	const SfRow *next; /* the selected rows that have not been returned */
	const SfRow *end;
	SfSelection uncounted; /* the batch's rows that have been neither returned nor counted */
	SfExprCounters counters;
} SfProducer;

extern void sf_producer_init(SfProducer *producer, PlanState *node, TupleDesc input);
extern void sf_producer_set_plan(SfProducer *producer, List *pushed, List *conditions);
extern List *sf_computed_targets(const Plan *plan);
extern void sf_producer_rescan(SfProducer *producer);

extern SfColumnBatch *sf_producer_next_batch(SfProducer *producer);
extern TupleTableSlot *sf_producer_next_row(SfProducer *producer);

/* For a node that builds its rows by itself. */
extern bool sf_producer_step(SfProducer *producer);
extern void sf_producer_count_removed(SfProducer *producer, int count);

#endif
