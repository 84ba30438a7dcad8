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
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "exec/conditions.h"
#include "exec/explain.h"
#include "exec/foreign_table.h"
#include "fdw/explain.h"
#include "fdw/node.h"
#include "fdw/private.h"
#include "load/load_statement.h"
#include "rescan/cache.h"
#include "scan/skipping.h"

/* What the plan asks of its scan. */
static SfScanRequest
request_of(ForeignScanState *node)
{
	ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	Index varno = plan->scan.scanrelid;
	int ncolumns = RelationGetNumberOfAttributes(node->ss.ss_currentRelation);
	List *pushed = plan->fdw_recheck_quals;
	int nsure = intVal(sf_scan_private(plan, SF_PRIVATE_FILE_QUALS));
	SfScanRequest request = {
		.relation = node->ss.ss_currentRelation,
		.estate = node->ss.ps.state,
		.node = &node->ss.ps,
		.tested = sf_columns_in((Node *) plan->scan.plan.qual, varno, ncolumns),
		.pushed = pushed,
		.pushed_qual = ExecInitQual(pushed, &node->ss.ps),
		.pushed_tested = sf_columns_in((Node *) pushed, varno, ncolumns),
		.file_qual = ExecInitQual(list_truncate(list_copy(plan->fdw_exprs), nsure), &node->ss.ps),
		.tentative_file_qual = ExecInitQual(list_copy_tail(plan->fdw_exprs, nsure), &node->ss.ps),
		.file_tested = sf_columns_in((Node *) plan->fdw_exprs, varno, ncolumns)};
	ListCell *cell;

	foreach (cell, (List *) sf_scan_private(plan, SF_PRIVATE_RETURNED))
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

/* Takes its place where the target list is computed a batch at a time. */
static TupleTableSlot *
return_computed_row(PlanState *node)
{
	return sf_producer_next_row(&((SfScan *) ((ForeignScanState *) node)->fdw_state)->producer);
}

/*
 * Does it pay to compute the target list on batches? Rows that are made of vectors take a little
 * longer for each column that is only passed on, so enough of the others must have kernels.
 */
static bool
pays_to_push_output(const SfProducer *producer)
{
	int ncomputed = 0;
	ListCell *cell;

	foreach (cell, sf_computed_targets(producer->node->plan))
		ncomputed += sf_why_not_native(lfirst(cell)) == NULL;
	return ncomputed > 0 && 4 * ncomputed >= list_length(producer->targets);
}

/*
 * May the scan take over from ExecScan? It then runs the node's qual itself, so as to convert the
 * other columns after it, and returns rows or batches without that call. No interface provides for
 * this. An EvalPlanQual recheck needs ExecScan as it is.
 */
static bool
may_take_over(const PlanState *state)
{
	return SF_SERVER_IS_TESTED && state->state->es_epq_active == NULL;
}

/* Does what may_take_over describes, for a scan that has been given the qual. */
static void
take_over(PlanState *state, SfScan *scan)
{
	SfProducer *producer = &scan->producer;

	state->qual = NULL;
	sf_producer_set_plan(producer, scan->request.pushed, state->plan->qual);
	if (scan->has_volatile_default || ((ForeignScan *) state->plan)->fsSystemCol ||
		!boolVal(sf_scan_private(state->plan, SF_PRIVATE_OFFERS_BATCHES)))
		producer->offers_batches = false;
	producer->pushes_output = producer->offers_batches && producer->conditions == NIL &&
							  boolVal(sf_scan_private(state->plan, SF_PRIVATE_PUSHES_OUTPUT)) &&
							  pays_to_push_output(producer);
	if (producer->pushes_output)
		state->ExecProcNode = return_computed_row;
	else if (state->ps_ProjInfo == NULL && !((ForeignScan *) state->plan)->fsSystemCol)
		state->ExecProcNode = return_row;
}

/* BeginForeignScan. */
static void
begin(ForeignScanState *node, int flags)
{
	SfScanRequest request = request_of(node);
	PlanState *state = &node->ss.ps;
	SfScan *scan;

	if (may_take_over(state))
		request.qual = state->qual;
	else
		request.returned = bms_union(request.returned, request.tested); /* ExecScan tests them */
	node->fdw_state = scan = sf_create_node_scan(&request);
	sf_queue_set_privileges(scan->queue, scan->may_show_records, scan->is_owner);
	sf_scan_use_index(scan, list_concat_copy(request.pushed, node->ss.ps.plan->qual));
	if (may_take_over(state))
		take_over(state, scan);
	if ((flags & EXEC_FLAG_EXPLAIN_ONLY) == 0 &&
		!(state->plan->parallel_aware && IsParallelWorker()))
		sf_scan_start(scan);
}

/* ReScanForeignScan. */
static void
rescan(ForeignScanState *node)
{
	sf_rescan_with_cache(node->fdw_state);
}

/* EndForeignScan. */
static void
end(ForeignScanState *node)
{
	sf_end_rescan_cache(node->fdw_state);
	sf_scan_end(node->fdw_state);
}

/* ExplainForeignScan. */
static void
explain(ForeignScanState *node, ExplainState *state)
{
	sf_explain_pushed(node, state);
	sf_explain_scan(node->fdw_state, &node->ss.ps, state);
	sf_explain_rescan_cache(node->fdw_state, state);
	sf_explain_conditions("File Filter", ((ForeignScan *) node->ss.ps.plan)->fdw_exprs,
						  &node->ss.ps, NIL, state);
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
