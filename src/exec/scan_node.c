/*
 * scan_node.c
 *		Runs a scan as a Foreign Scan: with the plan's conditions and target list.
 *
 * For rows, the columns that the executor's conditions read are converted first, and the others
 * only for rows that pass. In most batches there is neither such a condition nor a pending value,
 * and a row then costs no more than copying its Datums.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "foreign/fdwapi.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "exec/conditions.h"
#include "exec/producer.h"
#include "exec/scan_node.h"
#include "scan/rows.h"

/* If fewer than one row in this many pass, the late columns are converted a row at a time. */
#define SPARSE 8

/* When the columns of a row are converted. */
typedef struct RowPlan
{
	SfColumnGroup early; /* before the executor tests conditions */
	SfColumnGroup late;  /* once it has passed them */
} RowPlan;

typedef struct ScanNode
{
	SfScanNode base;
	SfProducer producer;
	SfScanOutput output;
	ExprState *qual;        /* the plan's, unless ExecScan tests it */
	ExprState *pushed_qual; /* for the rows that the filter cannot decide */
	bool is_fetching;       /* a row has been asked for, and ExecScan does not have it yet */

	/* For returning rows. */
	TupleTableSlot *slot;
	bool is_plain;        /* nothing about the rest of the batch can fail */
	pg_tz *zone;          /* the session's, when it was converted */
	uint64 loaded_number; /* the batch that has been converted */
	RowPlan *plan;        /* one of the next two */
	RowPlan with_recheck;
	RowPlan without_recheck;
	bool late_is_loaded;
	int nloaded;
	int npassed; /* of those */
} ScanNode;

#define NODE_OF(state) ((ScanNode *) ((ForeignScanState *) (state))->fdw_state)

/* Converts the selected rows of a batch that is new, or that has been filtered again. */
static void
load_batch(ScanNode *node, const SfColumnBatch *batch)
{
	SfScan *scan = node->base.scan;

	sf_scan_begin_rows(scan);
	node->plan = batch->recheck->any ? &node->with_recheck : &node->without_recheck;
	node->late_is_loaded = node->npassed * SPARSE >= node->nloaded;
	node->loaded_number = batch->number;
	node->zone = session_timezone;
	node->nloaded = batch->selection.count;
	node->npassed = 0;
	sf_scan_load_group(scan, &node->plan->early, batch->selection);
	if (node->late_is_loaded)
		sf_scan_load_group(scan, &node->plan->late, batch->selection);
	node->is_plain = node->qual == NULL && !batch->recheck->any && !node->plan->early.any_pending &&
					 node->producer.node->instrument == NULL;
}

/* Does the row in the slot pass the conditions that are still open? */
static bool
passes_conditions(ScanNode *node, const SfColumnBatch *batch)
{
	ScanState *state = (ScanState *) node->producer.node;
	bool passes = true;

	/* An INSERT that was handed the slot may have made it its target's. */
	node->slot->tts_tableOid = RelationGetRelid(state->ss_currentRelation);
	if (batch->recheck->has[batch->current] && node->pushed_qual != NULL)
	{
		passes = ExecQual(node->pushed_qual, state->ps.ps_ExprContext);
		sf_filter_note_rechecked(node->producer.filter, batch, batch->current);
	}
	if (passes && ExecQual(node->qual, state->ps.ps_ExprContext))
		return true;
	sf_producer_count_removed(&node->producer, 1);
	return false;
}

/* Puts the current row in the slot. Returns false if it is dropped or fails the conditions. */
static bool
build_row(ScanNode *node, const SfColumnBatch *batch)
{
	SfScan *scan = node->base.scan;
	SfRow row = batch->current;

	ExecClearTuple(node->slot);
	if ((batch->recheck->has[row] && !sf_scan_confirm_row(scan, row)) ||
		!sf_scan_store_group(scan, &node->plan->early, row))
		return false;
	ExecStoreVirtualTuple(node->slot);
	if (!passes_conditions(node, batch))
		return false;

	node->npassed++;
	if (!node->late_is_loaded)
		sf_scan_load_group(scan, &node->plan->late, (SfSelection){&row, 1});
	return sf_scan_store_group(scan, &node->plan->late, row);
}

/* next_row for all but the commonest case. */
static pg_noinline TupleTableSlot *
next_row_slowly(ScanNode *node)
{
	ExprContext *econtext = node->producer.node->ps_ExprContext;
	MemoryContext outer;
	bool found = false;

	if (node->output.supplier != NULL)
		return node->output.supplier(node->output.supplier_argument, ExecClearTuple(node->slot))
				   ? ExecStoreVirtualTuple(node->slot)
				   : node->slot;
	outer = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	node->is_fetching = true;
	while (!found && sf_producer_step(&node->producer))
	{
		ResetExprContext(econtext);
		if (node->loaded_number != node->producer.batch->number)
			load_batch(node, node->producer.batch);
		found = build_row(node, node->producer.batch);
	}
	node->is_fetching = false;
	MemoryContextSwitchTo(outer);
	return found ? node->slot : ExecClearTuple(node->slot);
}

/* The scan's slot with the next row that passes, or empty. Its values last until the next call. */
static inline TupleTableSlot *
next_row(ScanNode *node)
{
	SfProducer *producer = &node->producer;
	TupleTableSlot *slot = node->slot;

	/* The slot still holds the row before, so only its values need to change. */
	if (unlikely(producer->next == producer->end || !node->is_plain ||
				 node->zone != session_timezone ||
				 (slot->tts_flags & (TTS_FLAG_EMPTY | TTS_FLAG_SHOULDFREE)) != 0))
		return next_row_slowly(node);
	sf_copy_group(&node->plan->early, producer->batch->current = *producer->next++, slot);
	return slot;
}

/* IterateForeignScan. */
TupleTableSlot *
sf_iterate_foreign_scan(ForeignScanState *state)
{
	return next_row(NODE_OF(state));
}

/* Takes ExecForeignScan's place where that would only add calls to each row. */
static TupleTableSlot *
return_row(PlanState *state)
{
	CHECK_FOR_INTERRUPTS();
	return next_row(NODE_OF(state));
}

/* Takes its place where the target list is computed a batch at a time. */
static TupleTableSlot *
return_computed_row(PlanState *state)
{
	return sf_producer_next_row(&NODE_OF(state)->producer);
}

/* Makes a batch for the producer. */
static SfColumnBatch *
make_batch(void *maker)
{
	ScanNode *node = maker;
	const SfProducer *producer = &node->producer;

	if (producer->reads_all)
		sf_scan_set_reading(node->base.scan, SF_READS_ALL_VECTORS);
	else if (producer->reader != NULL || producer->pushes_output || producer->pushed != NIL)
		sf_scan_set_reading(node->base.scan, SF_READS_VECTORS);
	return sf_scan_next_batch(node->base.scan);
}

static void
release(void *maker)
{
	sf_scan_release(((ScanNode *) maker)->base.scan);
}

/*
 * Does it pay to compute the target list on batches? Rows that are made of vectors take a little
 * longer for each column that is only passed on, so enough of the others must have kernels.
 */
static bool
pays_to_push_output(const Plan *plan)
{
	int ncomputed = 0;
	ListCell *cell;

	foreach (cell, sf_computed_targets(plan))
		ncomputed += sf_why_not_native(lfirst(cell)) == NULL;
	return ncomputed > 0 && 4 * ncomputed >= list_length(plan->targetlist);
}

/*
 * Takes over from ExecScan: the node runs its qual itself, so as to convert the other columns after
 * it, and returns rows or batches without that call. No interface provides for this.
 */
static void
take_over(ScanNode *node, PlanState *state)
{
	SfProducer *producer = &node->producer;
	bool has_system_column = ((ForeignScan *) state->plan)->fsSystemCol;

	node->qual = state->qual;
	state->qual = NULL;
	sf_producer_set_plan(producer, producer->pushed, state->plan->qual);
	producer->offers_batches &= node->output.offers_batches && !has_system_column &&
								!sf_scan_has_volatile_default(node->base.scan);
	producer->pushes_output = producer->offers_batches && producer->conditions == NIL &&
							  node->output.pushes_output && pays_to_push_output(state->plan);
	if (producer->pushes_output)
		state->ExecProcNode = return_computed_row;
	else if (state->ps_ProjInfo == NULL && !has_system_column)
		state->ExecProcNode = return_row;
}

/* Plans rows for which the node tests some conditions. Without any, all columns are early. */
static RowPlan
plan_rows(const ScanNode *node, List *conditions)
{
	const SfProducer *producer = &node->producer;
	Bitmapset *tested = sf_columns_in(
		(Node *) conditions, ((Scan *) producer->node->plan)->scanrelid, producer->input->natts);

	if (conditions == NIL)
		return (RowPlan){.early = sf_column_group(node->output.returned)};
	return (RowPlan){sf_column_group(tested),
					 sf_column_group(bms_difference(node->output.returned, tested))};
}

/* Sets a node's fdw_state. The scan must have all columns that the node returns or tests. */
void
sf_begin_scan_node(ForeignScanState *state, SfScan *scan, SfScanOutput output)
{
	ScanNode *node = state->fdw_state = palloc0(sizeof(ScanNode));
	const ForeignScan *plan = (ForeignScan *) state->ss.ps.plan;
	TupleDesc descriptor = RelationGetDescr(state->ss.ss_currentRelation);

	node->base = (SfScanNode){scan, &node->producer.counters, NULL};
	node->output = output;
	node->slot = sf_scan_slot(scan);
	node->pushed_qual = ExecInitQual(plan->fdw_recheck_quals, &state->ss.ps);
	sf_producer_init(&node->producer, &state->ss.ps, descriptor);
	node->producer.make_batch = make_batch;
	node->producer.release = release;
	node->producer.maker = node;
	node->producer.pushed = plan->fdw_recheck_quals;

	/* An EvalPlanQual recheck needs ExecScan as it is. */
	if (SF_SERVER_IS_TESTED && state->ss.ps.state->es_epq_active == NULL && output.supplier == NULL)
		take_over(node, &state->ss.ps);
	else
		node->output.returned =
			bms_union(output.returned, sf_columns_in((Node *) plan->scan.plan.qual,
													 plan->scan.scanrelid, descriptor->natts));
	node->with_recheck =
		plan_rows(node, list_concat_copy(node->producer.pushed, node->producer.conditions));
	node->without_recheck = plan_rows(node, node->producer.conditions);
}

/* Begins another pass, but leaves the scan to the caller. Returns whether the last one read all. */
bool
sf_rescan_scan_node(ForeignScanState *state)
{
	bool has_read_all = NODE_OF(state)->producer.at_end;

	sf_producer_rescan(&NODE_OF(state)->producer);
	return has_read_all;
}

/* Returns the scan that a plan node runs, or NULL if the node is not one of our Foreign Scans. */
SfScan *
sf_scan_of_node(PlanState *state)
{
	if (!IsA(state, ForeignScanState) ||
		((ForeignScanState *) state)->fdwroutine->IterateForeignScan != sf_iterate_foreign_scan)
		return NULL;
	return NODE_OF(state)->base.scan;
}

/* Likewise for its producer. */
SfProducer *
sf_producer_of_scan(PlanState *state)
{
	return sf_scan_of_node(state) != NULL ? &NODE_OF(state)->producer : NULL;
}

/*
 * Tells where the row is from that a node has returned last, or whose target list it is computing.
 * The line is 0 if that is unknown, and while the scan is at work, as that names its own places.
 */
SfOrigin
sf_node_row_origin(PlanState *state)
{
	SfScan *scan = sf_scan_of_node(state);

	if (scan == NULL || NODE_OF(state)->producer.reader != NULL || NODE_OF(state)->is_fetching)
		return (SfOrigin){0};
	return sf_scan_row_origin(scan);
}

/* Lets a join above drop rows that cannot match. A node has one such filter at most. */
void
sf_set_runtime_filter(PlanState *state, SfRuntimeFilter filter, void *argument)
{
	NODE_OF(state)->producer.runtime_filter = filter;
	NODE_OF(state)->producer.runtime_argument = argument;
}

/* Takes a runtime filter back, unless another has replaced it. */
void
sf_drop_runtime_filter(PlanState *state, const void *argument)
{
	if (NODE_OF(state)->producer.runtime_argument == argument)
		sf_set_runtime_filter(state, NULL, NULL);
}
