/*
 * scan_node.h
 *		Runs a scan as a Foreign Scan: with the plan's conditions and target list.
 */
#ifndef SF_EXEC_SCAN_NODE_H
#define SF_EXEC_SCAN_NODE_H

#include "expr/expr.h"
#include "scan/scan.h"

/* Gives a node rows in place of its scan. Fills in the slot, or returns false at the end. */
typedef bool (*SfRowSupplier)(void *argument, TupleTableSlot *slot);

/* Narrows a scan's batch before any condition is tested. */
typedef void (*SfRuntimeFilter)(void *argument, SfColumnBatch *batch);

/* What a node returns, and how it may. */
typedef struct SfScanOutput
{
	Bitmapset *returned; /* the columns that the plan above reads */
	bool offers_batches;
	bool pushes_output;     /* the target list may be computed a batch at a time */
	SfRowSupplier supplier; /* or NULL */
	void *supplier_argument;
} SfScanOutput;

/* A node's fdw_state starts with this. */
typedef struct SfScanNode
{
	SfScan *scan;
	SfExprCounters *counters;
	struct SfRescanCache *cache; /* is the wrapper's to set */
} SfScanNode;

extern void sf_begin_scan_node(ForeignScanState *state, SfScan *scan, SfScanOutput output);
extern TupleTableSlot *sf_iterate_foreign_scan(ForeignScanState *state);
extern bool sf_rescan_scan_node(ForeignScanState *state);

/* For the nodes above. */
extern SfScan *sf_scan_of_node(PlanState *state);
extern struct SfProducer *sf_producer_of_scan(PlanState *state);
extern SfOrigin sf_node_row_origin(PlanState *state);
extern void sf_set_runtime_filter(PlanState *state, SfRuntimeFilter filter, void *argument);
extern void sf_drop_runtime_filter(PlanState *state, const void *argument);

#endif
