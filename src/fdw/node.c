/*
 * node.c
 *		The Foreign Scan node.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/executor.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "exec/conditions.h"
#include "exec/explain.h"
#include "exec/operator.h"
#include "exec/scan_node.h"
#include "fdw/node.h"
#include "fdw/private.h"
#include "load/load_statement.h"
#include "rescan/cache.h"
#include "scan/skipping.h"
#include "stats/file_pruning.h"

#define NODE_OF(node) ((SfScanNode *) (node)->fdw_state)

/* What the plan asks of its scan, which returns these columns. */
static SfScanRequest
request_of(ForeignScanState *node, const Bitmapset *returned, List *conditions)
{
	ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	Index varno = plan->scan.scanrelid;
	int ncolumns = RelationGetNumberOfAttributes(node->ss.ss_currentRelation);
	int nsure = intVal(sf_scan_private(plan, SF_PRIVATE_FILE_QUALS));

	return (SfScanRequest){
		.columns = bms_union(returned, sf_columns_in((Node *) conditions, varno, ncolumns)),
		.econtext = node->ss.ps.ps_ExprContext,
		.file_qual = ExecInitQual(list_truncate(list_copy(plan->fdw_exprs), nsure), &node->ss.ps),
		.tentative_file_qual = ExecInitQual(list_copy_tail(plan->fdw_exprs, nsure), &node->ss.ps),
		.file_tested = sf_columns_in((Node *) plan->fdw_exprs, varno, ncolumns)};
}

/* Returns the table's options, with a root that knows who reads and what for. */
static SfOptions *
options_of(ForeignScanState *node, int flags)
{
	ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	Relation relation = node->ss.ss_currentRelation;
	SfOptions *options = sf_options_for_user(relation, sf_scanned_as(plan, node->ss.ps.state));

	sf_filter_listing(relation, options, plan->fdw_exprs);
	if (flags & EXEC_FLAG_EXPLAIN_ONLY)
		sf_wait_only_briefly(&options->root);
	return options;
}

/* BeginForeignScan. */
static void
begin(ForeignScanState *node, int flags)
{
	ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	Relation relation = node->ss.ss_currentRelation;
	List *conditions = list_concat_copy(plan->fdw_recheck_quals, plan->scan.plan.qual);
	SfScanOutput output = {
		.offers_batches = boolVal(sf_scan_private(plan, SF_PRIVATE_OFFERS_BATCHES)),
		.pushes_output = boolVal(sf_scan_private(plan, SF_PRIVATE_PUSHES_OUTPUT))};
	SfScanRequest request;
	SfScan *scan;
	ListCell *cell;

	foreach (cell, (List *) sf_scan_private(plan, SF_PRIVATE_RETURNED))
		output.returned = bms_add_member(output.returned, lfirst_int(cell));
	request = request_of(node, output.returned, conditions);
	scan = sf_create_source_scan(node->ss.ps.state, relation, &request, &output);
	if (scan == NULL)
	{
		request.schema = sf_schema_of_table(relation, options_of(node, flags));
		scan = sf_scan_create(&request);
		sf_scan_use_index(scan, relation, node->ss.ps.state, conditions);
	}
	sf_begin_scan_node(node, scan, output);
	if ((flags & EXEC_FLAG_EXPLAIN_ONLY) == 0 && output.supplier == NULL &&
		!(plan->scan.plan.parallel_aware && IsParallelWorker()))
		sf_scan_start(scan);
}

/* ReScanForeignScan. */
static void
rescan(ForeignScanState *node)
{
	sf_rescan_cache(node, sf_rescan_scan_node(node));
	sf_scan_restart(NODE_OF(node)->scan);
}

/* EndForeignScan. */
static void
end(ForeignScanState *node)
{
	sf_end_rescan_cache(NODE_OF(node)->cache);
	sf_scan_end(NODE_OF(node)->scan);
}

/* Shows what was pushed. The server tells of removed rows only where the plan has a qual. */
static void
explain_pushed(ForeignScanState *node, ExplainState *state)
{
	const ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	const NodeInstrumentation *counts = node->ss.ps.instrument;
	const char *not_pushed = strVal(sf_scan_private(plan, SF_PRIVATE_NOT_PUSHED));

	sf_explain_conditions("Pushed Filter", plan->fdw_recheck_quals, &node->ss.ps, NIL, state);
	if (plan->fdw_recheck_quals != NIL && plan->scan.plan.qual == NIL && state->analyze &&
		counts != NULL && (counts->nfiltered1 > 0 || state->format != EXPLAIN_FORMAT_TEXT))
		ExplainPropertyFloat("Rows Removed by Filter", NULL,
							 counts->nfiltered1 / Max(1, counts->nloops), 0, state);
	sf_explain_output(&node->ss.ps, NIL, state);
	if (not_pushed[0] != '\0')
		ExplainPropertyText("Not Pushed", not_pushed, state);
}

/* ExplainForeignScan. */
static void
explain(ForeignScanState *node, ExplainState *state)
{
	ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;

	explain_pushed(node, state);
	sf_explain_scan(NODE_OF(node)->scan, state);
	sf_explain_server_work(NODE_OF(node)->counters, state);
	if (plan->scan.plan.parallel_aware)
		sf_explain_chunks(NODE_OF(node)->scan, state);
	sf_explain_rescan_cache(NODE_OF(node)->cache, state);
	sf_explain_conditions("File Filter", plan->fdw_exprs, &node->ss.ps, NIL, state);
}

/* EstimateDSMForeignScan. */
static Size
estimate_shared(ForeignScanState *node, ParallelContext *context)
{
	return sf_scan_shared_size(NODE_OF(node)->scan);
}

/* InitializeDSMForeignScan. */
static void
initialize_shared(ForeignScanState *node, ParallelContext *context, void *shared)
{
	sf_scan_share(NODE_OF(node)->scan, shared);
}

/* ReInitializeDSMForeignScan. */
static void
reinitialize_shared(ForeignScanState *node, ParallelContext *context, void *shared)
{
	sf_scan_restart_shared(shared);
}

/* InitializeWorkerForeignScan. */
static void
initialize_worker(ForeignScanState *node, shm_toc *toc, void *shared)
{
	sf_scan_help(NODE_OF(node)->scan, shared);
}

/* ShutdownForeignScan. */
static void
shut_down(ForeignScanState *node)
{
	sf_scan_unshare(NODE_OF(node)->scan);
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
