/*
 * explain.h
 *		Lines of EXPLAIN that several nodes have.
 */
#ifndef SF_EXEC_EXPLAIN_H
#define SF_EXEC_EXPLAIN_H

#include "expr/expr.h"

struct ExplainState;

/* A Foreign Scan has no ancestors, as a wrapper is not told of them. */
extern void sf_explain_expressions(const char *label, List *expressions, PlanState *node,
								   List *ancestors, struct ExplainState *state);
extern void sf_explain_conditions(const char *label, List *conditions, PlanState *node,
								  List *ancestors, struct ExplainState *state);
extern void sf_explain_server_work(const SfExprCounters *counters, struct ExplainState *state);

#endif
