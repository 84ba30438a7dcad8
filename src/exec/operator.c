/*
 * operator.c
 *		Running a Custom Scan that reads column batches from one child and makes others.
 *
 * It does without ExecScan, which in an EvalPlanQual recheck would take the node for a join.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/ruleutils.h"

#include "common/compat.h"
#include "exec/operator.h"

/* For CreateCustomScanState: makes a zeroed state that starts with an SfCustomNode. */
Node *
sf_make_custom_state(Size size, const CustomExecMethods *methods)
{
	CustomScanState *state = (CustomScanState *) newNode(size, T_CustomScanState);

	state->methods = methods;
	return (Node *) state;
}

/* For BeginCustomScan: starts the child and the producer. make_batch is given the node. */
void
sf_begin_custom_node(SfCustomNode *node, int flags, bool reads_all,
					 SfColumnBatch *(*make_batch)(void *node))
{
	PlanState *state = &node->scan.ss.ps;
	List *conditions = state->plan->qual;
	int npushed = 0;

	outerPlanState(state) =
		ExecInitNode(outerPlan(state->plan), state->state,
					 flags & ~(EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK));
	node->input = sf_batch_input_create(outerPlanState(state), reads_all);

	sf_producer_init(&node->producer, state->state, state,
					 node->scan.ss.ss_ScanTupleSlot->tts_tupleDescriptor);
	node->producer.make_batch = make_batch;
	node->producer.maker = node;
	while (npushed < list_length(conditions) &&
		   sf_why_not_native(list_nth(conditions, npushed)) == NULL)
		npushed++;
	if (npushed == list_length(conditions))
		sf_producer_set_plan(&node->producer, conditions, NIL);
	else
		sf_producer_set_plan(&node->producer, NIL, conditions);
	node->producer.row_columns =
		sf_batch_columns_in((Node *) list_make2(node->producer.conditions, node->producer.targets));
}

/* ReScanCustomScan, or the part of it that all nodes share. */
void
sf_rescan_custom_node(CustomScanState *node)
{
	sf_producer_rescan(&((SfCustomNode *) node)->producer);
	sf_batch_input_rescan(((SfCustomNode *) node)->input);
}

/* EndCustomScan, likewise. */
void
sf_end_custom_node(CustomScanState *node)
{
	ExecEndNode(outerPlanState(node));
}

/* Shows some expressions of a node's plan in EXPLAIN, if there are any. */
void
sf_explain_expressions(const char *label, List *expressions, PlanState *node, List *ancestors,
					   ExplainState *state)
{
	List *context = set_deparse_context_plan(state->deparse_cxt, node->plan, ancestors);
	bool qualifies =
		state->verbose || (!IsA(node, ForeignScanState) && sf_explained_relations(state) > 1);
	List *texts = NIL;
	ListCell *cell;

	foreach (cell, expressions)
		texts = lappend(texts, deparse_expression(lfirst(cell), context, qualifies, false));
	if (texts != NIL)
		ExplainPropertyList(label, texts, state);
}

/* Shows how much of a node's expressions the server computed, in EXPLAIN (ANALYZE, VERBOSE). */
void
sf_explain_server_work(const SfExprCounters *counters, ExplainState *state)
{
	bool shows_zeros = state->format != EXPLAIN_FORMAT_TEXT;

	if (!state->analyze || !state->verbose)
		return;
	if (counters->rechecks > 0 || shows_zeros)
		ExplainPropertyInteger("Rechecks", NULL, counters->rechecks, state);
	if (counters->server_calls > 0 || shows_zeros)
	{
		ExplainPropertyInteger("Server Calls", NULL, counters->server_calls, state);
		ExplainPropertyInteger("Remembered Results", NULL, counters->memo_hits, state);
	}
}
