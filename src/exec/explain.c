/*
 * explain.c
 *		Lines of EXPLAIN that several nodes have. In a parallel plan, counts are the leader's share.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/ruleutils.h"

#include "common/compat.h"
#include "exec/explain.h"

/* A mutator for Foreign Scans. Naming a parameter would take the plans above. */
static Node *
number_parameters(Node *node, void *context)
{
	Node *copy = expression_tree_mutator(node, number_parameters, context);

	if (copy != NULL && IsA(copy, Param))
		((Param *) copy)->paramkind = PARAM_EXTERN;
	return copy;
}

/* An expression of a node's plan, as SQL. */
static char *
deparse(Node *expression, PlanState *node, List *ancestors, ExplainState *state)
{
	List *context = set_deparse_context_plan(state->deparse_cxt, node->plan, ancestors);
	bool is_scan = IsA(node, ForeignScanState);

	return deparse_expression(is_scan ? number_parameters(expression, NULL) : expression, context,
							  state->verbose || (!is_scan && sf_explained_relations(state) > 1),
							  false);
}

/* Shows some expressions, if there are any. */
void
sf_explain_expressions(const char *label, List *expressions, PlanState *node, List *ancestors,
					   ExplainState *state)
{
	List *texts = NIL;
	ListCell *cell;

	foreach (cell, expressions)
		texts = lappend(texts, deparse(lfirst(cell), node, ancestors, state));
	if (texts != NIL)
		ExplainPropertyList(label, texts, state);
}

/* Shows some conditions as one, if there are any. */
void
sf_explain_conditions(const char *label, List *conditions, PlanState *node, List *ancestors,
					  ExplainState *state)
{
	if (conditions != NIL)
		ExplainPropertyText(
			label, deparse((Node *) make_ands_explicit(conditions), node, ancestors, state), state);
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
	if (counters->entry_hits > 0)
		ExplainPropertyInteger("Dictionary Results", NULL, counters->entry_hits, state);
	if (counters->server_calls > 0 || shows_zeros)
	{
		ExplainPropertyInteger("Server Calls", NULL, counters->server_calls, state);
		ExplainPropertyInteger("Remembered Results", NULL, counters->memo_hits, state);
	}
}
