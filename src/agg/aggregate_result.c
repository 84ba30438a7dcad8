/*
 * aggregate_result.c
 *		The node that hands out finished groups as the aggregates that the query wrote.
 *
 * The Agg below it computes other expressions, such as a sum of sums over a sum of counts, which
 * the plan above would not recognise. custom_scan_tlist says what each of its columns stands for.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "agg/aggregate_result.h"
#include "common/compat.h"

/* The Agg below checks the user's right to its own aggregates, which are not the query's. */
static void
check_privileges(List *targets)
{
	ListCell *cell;

	foreach (cell, targets)
	{
		const Aggref *call = (Aggref *) lfirst_node(TargetEntry, cell)->expr;
		AclResult result;

		if (!IsA(call, Aggref))
			continue;
		result = sf_check_execute(call->aggfnoid, GetUserId());
		if (result != ACLCHECK_OK)
			aclcheck_error(result, OBJECT_AGGREGATE, get_func_name(call->aggfnoid));
		InvokeFunctionExecuteHook(call->aggfnoid);
	}
}

/* BeginCustomScan. */
static void
begin(CustomScanState *node, EState *estate, int flags)
{
	check_privileges(((CustomScan *) node->ss.ps.plan)->custom_scan_tlist);
	outerPlanState(node) = ExecInitNode(outerPlan(node->ss.ps.plan), estate, flags);
}

/* ExecCustomScan. It does without ExecScan, which in a recheck would take the node for a join. */
static TupleTableSlot *
next_group(CustomScanState *node)
{
	PlanState *state = &node->ss.ps;
	ExprContext *econtext = state->ps_ExprContext;

	for (;;)
	{
		TupleTableSlot *slot = ExecProcNode(outerPlanState(node));

		if (TupIsNull(slot))
			return NULL;
		ResetExprContext(econtext);
		econtext->ecxt_scantuple = slot;
		if (ExecQual(state->qual, econtext))
			return state->ps_ProjInfo != NULL ? ExecProject(state->ps_ProjInfo) : slot;
		InstrCountFiltered1(node, 1);
	}
}

/* ReScanCustomScan. A child with changed parameters starts again by itself. */
static void
rescan(CustomScanState *node)
{
	if (outerPlanState(node)->chgParam == NULL)
		ExecReScan(outerPlanState(node));
}

/* EndCustomScan. */
static void
end(CustomScanState *node)
{
	ExecEndNode(outerPlanState(node));
}

/* CreateCustomScanState. */
static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = "simd_fdw groups",
											  .BeginCustomScan = begin,
											  .ExecCustomScan = next_group,
											  .EndCustomScan = end,
											  .ReScanCustomScan = rescan};
	CustomScanState *state = makeNode(CustomScanState);

	state->methods = &methods;
	return (Node *) state;
}

const CustomScanMethods sf_aggregate_result_methods = {.CustomName = "simd_fdw groups",
													   .CreateCustomScanState = create_state};
