/*
 * operator.h
 *		The frame of a plan node that works on column batches.
 *
 * An operator, such as a join or a sort, is a few routines that read batches from any number of
 * children and make others. The frame turns these into a Custom Scan: it makes the plan, starts,
 * rescans and ends the children, applies the plan's conditions and target list, and returns the
 * result as batches to another operator, or as rows to any other node.
 *
 * A pass is one reading of the node, from its first batch to its last or to a rescan. A run is all
 * passes that share their memory. It ends with the first pass, unless the node has been rescanned,
 * because a plan may have thousands of nodes that have not started or have ended.
 *
 *		operator.c, operator_plan.c  the Custom Scan, and its paths and plans
 *		batch_input.c, row_batch.c   a child's result as batches, whatever node it is
 *		producer.c                   applies a node's conditions and target list, and hands on
 *		scan_node.c, conditions.c    the Foreign Scan as such a producer, and what it tests early
 *		bare_scan.c                  a scan without a table, for COPY
 *		subquery_scan.c              operators above the server's scan of a subquery or a CTE
 *
 * The other files answer questions that the planner's hooks and EXPLAIN have in common.
 */
#ifndef SF_EXEC_OPERATOR_H
#define SF_EXEC_OPERATOR_H

#include "nodes/extensible.h"

#include "expr/projection.h"

/* What a step costs in a loop over a batch, as a share of the executor's cost for it. */
#define SF_BATCH_COST_FACTOR 0.2

/*
 * If few rows seem to pass, working on batches costs the same as not doing so. It loses nothing
 * then, and gains much if the estimate is wrong; so it is said to be cheaper by more than add_path
 * ignores.
 */
#define SF_TIE_FACTOR 0.98

typedef struct SfBatchInput SfBatchInput;

/* An operator's state starts with this, and is zero after it. */
typedef struct SfNode
{
	CustomScanState scan;
	List *private;         /* see SfPlanParts */
	SfBatchInput **inputs; /* one for each child */
	SfExprCounters *counters;

	/* These are known once a run begins. */
	bool gives_batches; /* and not rows */
	bool reads_all;     /* its reader takes every row, so the server may be called ahead */

	/* The operator adds to these, and the frame shows them in EXPLAIN ANALYZE. */
	Size peak_memory;
	int64 spilled_rows;

	struct SfFrame *frame;
} SfNode;

/* A member of a node's private list that is itself a list. */
#define SF_NODE_LIST(node, member) ((List *) list_nth(((const SfNode *) (node))->private, member))

/* All routines but next_batch are optional. */
typedef struct SfOperator
{
	const char *name;
	Size size;          /* of its state */
	bool computes_rows; /* even for rows, a target list is computed a batch at a time */
	bool is_scan;       /* its plan gets the conditions of its path's relation */

	/* What these allocate lasts for the execution, the run and the pass, in that order. */
	void (*begin)(SfNode *node);
	void (*begin_run)(SfNode *node);
	void (*begin_pass)(SfNode *node);

	/* Returns a batch of the plan's columns, which may be a child's or empty; NULL at the end. */
	SfColumnBatch *(*next_batch)(SfNode *node);

	/* For sf_node_batch: fills a vector for the selected rows, in the batch's memory. */
	void (*fill_column)(SfNode *node, int column, SfSelection selection, SfVector *vector);

	/* Each pass and run that has begun is ended once, unless there is an error. */
	void (*end_pass)(SfNode *node);
	void (*end_run)(SfNode *node);
	void (*end)(SfNode *node);

	/* Rescans the inputs in the frame's place. Returns whether even a first run is to be kept. */
	bool (*rescan)(SfNode *node);
	void (*explain)(SfNode *node, List *ancestors, struct ExplainState *state);

	/* sf_register_operator fills these in, but for exec's routines that share memory. */
	CustomPathMethods path;
	CustomScanMethods plan;
	CustomExecMethods exec;
} SfOperator;

/* What a path's plan is made of. */
typedef struct SfPlanParts
{
	List *columns;    /* of the operator's batches, as the query wrote them */
	List *conditions; /* on those, in their order of evaluation */
	List *private;    /* for the operator; the server copies it, but does not look into it */

	/* The plan's custom_exprs. The server learns from them which parameters private has. */
	List *expressions;
} SfPlanParts;

/* operator_plan.c */
extern void sf_register_operator(SfOperator *routines);
extern Path *sf_make_path(const SfOperator *routines, RelOptInfo *rel, PathTarget *target,
						  List *children, SfPlanParts parts);
extern Path *sf_without_projection(Path *path);
extern bool sf_makes_batches(const Path *path);
extern Node *sf_refer_to_child(Node *expression, const Path *child);
extern Var *sf_column_var(int varno, int column, const Node *expression);
extern int sf_find_or_add(List **expressions, Node *expression);
extern List *sf_types_of(List *expressions);

/* operator.c */
extern SfEvaluator *sf_node_evaluator(SfNode *node, TupleDesc input, bool reads_all);
extern SfColumnBatch *sf_node_batch(SfNode *node, int nrows);
extern void sf_node_stop(SfNode *node);
extern void sf_check_function(Oid function, ObjectType type, Oid role);
extern void sf_explain_output(PlanState *node, List *ancestors, struct ExplainState *state);

/* For this folder alone. */
extern void sf_set_node_methods(SfOperator *routines);
extern struct SfProducer *sf_producer_of(PlanState *node);

/*
 * batch_input.c: the result of any plan node, as batches. The reader must confirm every row that is
 * marked for recheck before it takes the next batch, even a row that it does not want, because
 * on_error counts and reports bad rows then.
 */
extern SfBatchInput *sf_batch_input_create(PlanState *node);
extern SfBatchInput *sf_row_input_create(PlanState *node);
extern bool sf_batch_input_gets_batches(const SfBatchInput *input);
extern void sf_batch_input_read_all(SfBatchInput *input);
extern List *sf_batch_input_columns(const SfBatchInput *input);
extern bool sf_batch_input_peek(SfBatchInput *input);
extern SfColumnBatch *sf_batch_input_next(SfBatchInput *input);
extern bool sf_batch_input_project(SfBatchInput *input, SfProjection *projection);
extern void sf_batch_input_rescan(SfBatchInput *input);
extern SfProjection *sf_node_projection(SfNode *node, int child, List *expressions);

#endif
