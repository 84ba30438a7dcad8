/*
 * custom_state.h
 *		What the states of our Custom Scans start with, and how they are told from others.
 */
#ifndef SF_EXEC_CUSTOM_STATE_H
#define SF_EXEC_CUSTOM_STATE_H

#include "nodes/extensible.h"

#include "scan/producer.h"

/* A node's state starts with this. Its ExecCustomScan must be sf_exec_custom_node. */
typedef struct SfCustomNode
{
	CustomScanState scan;
	SfProducer producer; /* whose batches have the columns of custom_scan_tlist */
	struct SfBatchInput *input;
} SfCustomNode;

extern TupleTableSlot *sf_exec_custom_node(CustomScanState *node);
extern bool sf_is_custom_node(const PlanState *node);

#endif
