/*
 * node.c
 *		The Foreign Scan node.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/sysattr.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/rel.h"

#include "agg/aggregate.h"
#include "common/compat.h"
#include "fdw/explain.h"
#include "fdw/node.h"
#include "scan/table.h"

/* The indexes of a relation's columns that an expression reads; all for a whole-row reference. */
Bitmapset *
sf_columns_in(Node *expression, Index varno, int ncolumns)
{
	Bitmapset *attributes = NULL;
	Bitmapset *columns = NULL;

	pull_varattnos(expression, varno, &attributes);
	for (int i = 0; i < ncolumns; i++)
		if (bms_is_member(i + 1 - FirstLowInvalidHeapAttributeNumber, attributes) ||
			bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, attributes))
			columns = bms_add_member(columns, i);
	return columns;
}

/* A mutator that puts the table's columns for references to a scan's own target list. */
static Node *
resolve_columns(Node *node, void *targets)
{
	if (node != NULL && IsA(node, Var) && ((Var *) node)->varno == INDEX_VAR)
		return (Node *) list_nth_node(TargetEntry, targets, ((Var *) node)->varattno - 1)->expr;
	return expression_tree_mutator(node, resolve_columns, targets);
}

/* What the plan asks of its scan. */
static SfScanRequest
request_of(ForeignScanState *node)
{
	ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	Index varno = plan->scan.scanrelid;
	int ncolumns = RelationGetNumberOfAttributes(node->ss.ss_currentRelation);
	Node *pushed = resolve_columns((Node *) plan->fdw_recheck_quals, plan->fdw_scan_tlist);
	Node *for_files = resolve_columns((Node *) plan->fdw_exprs, plan->fdw_scan_tlist);
	SfScanRequest request = {.relation = node->ss.ss_currentRelation,
							 .estate = node->ss.ps.state,
							 .node = &node->ss.ps,
							 .tested =
								 sf_columns_in((Node *) plan->scan.plan.qual, varno, ncolumns),
							 .pushed = (List *) pushed,
							 .pushed_qual = ExecInitQual((List *) pushed, &node->ss.ps),
							 .pushed_tested = sf_columns_in(pushed, varno, ncolumns),
							 .file_qual = ExecInitQual((List *) for_files, &node->ss.ps),
							 .file_tested = sf_columns_in(for_files, varno, ncolumns)};
	ListCell *cell;

	foreach (cell, (List *) list_nth(plan->fdw_private, SF_PRIVATE_RETURNED))
		request.returned = bms_add_member(request.returned, lfirst_int(cell));
	return request;
}

/* Takes ExecForeignScan's place where that would only add calls to each row. */
static TupleTableSlot *
return_row(PlanState *node)
{
	CHECK_FOR_INTERRUPTS();
	return sf_scan_next_row(((ForeignScanState *) node)->fdw_state);
}

/* BeginForeignScan. */
static void
begin(ForeignScanState *node, int flags)
{
	SfScanRequest request = request_of(node);
	PlanState *state = &node->ss.ps;
	List *groups = ((ForeignScan *) state->plan)->fdw_scan_tlist;
	SfScan *scan;

	/* We run the qual, so as to convert the other columns after it. A recheck needs it in place. */
	if (state->state->es_epq_active == NULL && groups == NIL)
	{
		request.qual = state->qual;
		state->qual = NULL;
		if (state->ps_ProjInfo == NULL && !((ForeignScan *) state->plan)->fsSystemCol)
			state->ExecProcNode = return_row;
	}
	node->fdw_state = scan = sf_scan_create(&request);
	if (groups != NIL)
		scan->aggregation =
			sf_aggregation_create(scan, groups, node->ss.ss_ScanTupleSlot->tts_tupleDescriptor);

	if ((flags & EXEC_FLAG_EXPLAIN_ONLY) == 0 &&
		!(state->plan->parallel_aware && IsParallelWorker()))
		sf_scan_start(scan);
}

/* ReScanForeignScan. */
static void
rescan(ForeignScanState *node)
{
	SfScan *scan = node->fdw_state;

	sf_scan_restart(scan);
	if (scan->aggregation != NULL)
		sf_aggregation_restart(scan->aggregation);
}

/* EndForeignScan. */
static void
end(ForeignScanState *node)
{
	SfScan *scan = node->fdw_state;

	/* The leader tells of a parallel scan's skipped rows. */
	if (node->ss.ps.plan->parallel_aware && IsParallelWorker())
		scan->options->log_verbosity = SF_VERBOSITY_SILENT;
	sf_scan_end(scan);
}

/* ExplainForeignScan. */
static void
explain(ForeignScanState *node, ExplainState *state)
{
	sf_explain_pushed(node, state);
	sf_explain_scan(node->fdw_state, &node->ss.ps, state);
	sf_explain_conditions("File Filter", ((ForeignScan *) node->ss.ps.plan)->fdw_exprs,
						  &node->ss.ps, state);
}

/* EstimateDSMForeignScan. */
static Size
estimate_shared(ForeignScanState *node, ParallelContext *context)
{
	return sf_shared_size(((SfScan *) node->fdw_state)->queue->files);
}

/* InitializeDSMForeignScan. */
static void
initialize_shared(ForeignScanState *node, ParallelContext *context, void *shared)
{
	SfScan *scan = node->fdw_state;

	sf_shared_init(shared, scan->queue->files, scan->queue->counters);
	sf_queue_share(scan->queue, shared);
	sf_progress_update(&scan->progress, scan->queue);
}

/* ReInitializeDSMForeignScan. */
static void
reinitialize_shared(ForeignScanState *node, ParallelContext *context, void *shared)
{
	sf_shared_restart(shared);
}

/* InitializeWorkerForeignScan. */
static void
initialize_worker(ForeignScanState *node, shm_toc *toc, void *shared)
{
	sf_queue_share(((SfScan *) node->fdw_state)->queue, shared);
}

/* ShutdownForeignScan. */
static void
shut_down(ForeignScanState *node)
{
	SfScan *scan = node->fdw_state;

	sf_scan_update_counters(scan);
	sf_queue_unshare(scan->queue);
}

/* Fills in the executor's part of the handler. */
void
sf_add_node_routines(FdwRoutine *routine)
{
	routine->BeginForeignScan = begin;
	routine->IterateForeignScan = sf_iterate_foreign_scan;
	routine->ReScanForeignScan = rescan;
	routine->EndForeignScan = end;
	routine->ExplainForeignScan = explain;
	routine->EstimateDSMForeignScan = estimate_shared;
	routine->InitializeDSMForeignScan = initialize_shared;
	routine->ReInitializeDSMForeignScan = reinitialize_shared;
	routine->InitializeWorkerForeignScan = initialize_worker;
	routine->ShutdownForeignScan = shut_down;
}
