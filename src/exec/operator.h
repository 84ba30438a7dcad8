/*
 * operator.h
 *		The frame of a Custom Scan that reads column batches from one child and makes others.
 */
#ifndef SF_EXEC_OPERATOR_H
#define SF_EXEC_OPERATOR_H

#include "exec/batch_input.h"
#include "exec/custom_state.h"

/* What a step costs in a loop over a batch, as a share of the executor's cost for it. */
#define SF_BATCH_COST_FACTOR 0.2

/*
 * If few rows seem to pass, working on batches costs the same as not doing so. It loses nothing
 * then, and gains much if the estimate is wrong; so it is said to be cheaper by more than add_path
 * ignores.
 */
#define SF_TIE_FACTOR 0.98

/* custom_plan.c */
extern Path *sf_without_projection(Path *path);
extern bool sf_makes_batches(const Path *path);
extern Node *sf_refer_to_child(Node *expression, const Path *child);
extern CustomPath *sf_make_custom_path(RelOptInfo *rel, PathTarget *target, Path *child,
									   const CustomPathMethods *methods);
extern CustomScan *sf_make_custom_plan(List *targets, List *columns, Plan *child,
									   const CustomScanMethods *methods);

/* custom_node.c */
extern Node *sf_make_custom_state(Size size, const CustomExecMethods *methods);
extern void sf_begin_custom_node(SfCustomNode *node, int flags, bool reads_all,
								 SfColumnBatch *(*make_batch)(void *node));
extern void sf_rescan_custom_node(CustomScanState *node);
extern void sf_end_custom_node(CustomScanState *node);
extern void sf_explain_expressions(const char *label, List *expressions, PlanState *node,
								   List *ancestors, struct ExplainState *state);
extern void sf_explain_server_work(const SfExprCounters *counters, struct ExplainState *state);

#endif
