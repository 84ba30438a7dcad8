/*
 * custom_state.c
 *		Tells our Custom Scans from others by the function that returns their rows.
 */
#include "postgres.h"

#include "exec/custom_state.h"

/* ExecCustomScan. */
TupleTableSlot *
sf_exec_custom_node(CustomScanState *node)
{
	return sf_producer_next_row(&((SfCustomNode *) node)->producer);
}

/* Is a plan node an SfCustomNode? */
bool
sf_is_custom_node(const PlanState *node)
{
	return IsA(node, CustomScanState) &&
		   ((const CustomScanState *) node)->methods->ExecCustomScan == sf_exec_custom_node;
}
