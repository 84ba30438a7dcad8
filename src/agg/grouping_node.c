/*
 * grouping_node.c
 *		What the operators that make groups have in common: their memory, and their workers.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"

#include "agg/agg.h"
#include "agg/grouping_node.h"
#include "common/compat.h"

/* Describes some keys, given the operator of each. The array has room for one more. */
SfKeyType *
sf_describe_keys(List *keys, List *equalities)
{
	SfKeyType *types = palloc((list_length(keys) + 1) * sizeof(SfKeyType));

	for (int i = 0; i < list_length(keys); i++)
	{
		Node *key = list_nth(keys, i);

		types[i] = (SfKeyType){exprType(key), exprTypmod(key), exprCollation(key),
							   list_nth_oid(equalities, i)};
	}
	return types;
}

/*
 * For begin_pass: calls the routine that makes the site's groupings and ends their input, unless
 * the other processes have already finished that input.
 */
void
sf_group_input(SfNode *node, void (*read_input)(SfNode *node))
{
	SfGroupingNode *state = (SfGroupingNode *) node;
	SfSharedGroupings *shared = state->shared;

	if (shared == NULL || BarrierAttach(&shared->barrier) == 0)
	{
		state->scratch = AllocSetContextCreate(CurrentMemoryContext, "simd_fdw aggregate",
											   ALLOCSET_DEFAULT_SIZES);
		state->site = (SfGroupingSite){.shared = shared};
		state->site.budget.limit = get_hash_memory_limit();
		state->site.budget.context = AllocSetContextCreate(
			CurrentMemoryContext, "simd_fdw group tables", ALLOCSET_SMALL_SIZES);
		if (shared != NULL)
			state->site.process = (int) pg_atomic_fetch_add_u32(&shared->nprocesses, 1);
		read_input(node);
	}
	if (shared != NULL)
		BarrierDetach(&shared->barrier);
}

/* The end_pass routine: closes the pass's files, and brings what EXPLAIN shows up to date. */
void
sf_close_groupings(SfNode *node)
{
	SfGroupingNode *state = (SfGroupingNode *) node;
	ListCell *cell;

	if (state->site.groupings == NIL)
		return;
	foreach (cell, state->site.groupings)
		sf_grouping_close(lfirst(cell));
	state->direct_rows += ((SfGrouping *) linitial(state->site.groupings))->table->direct_rows;
	node->spilled_rows += state->site.spilled_rows;
	node->peak_memory = Max(node->peak_memory, state->site.budget.peak);
	state->site.groupings = NIL;
}

/* EstimateDSMCustomScan. */
static Size
estimate_shared(CustomScanState *node, ParallelContext *context)
{
	return offsetof(SfSharedGroupings, nclaimed) +
		   ((SfGroupingNode *) node)->max_groupings * sizeof(pg_atomic_uint32);
}

static void
reset_shared(SfGroupingNode *state)
{
	BarrierInit(&state->shared->barrier, 0);
	pg_atomic_init_u32(&state->shared->nprocesses, 0);
	for (int i = 0; i < state->max_groupings; i++)
		pg_atomic_init_u32(&state->shared->nclaimed[i], 0);
}

/* InitializeDSMCustomScan. Without a segment there will be no worker. */
static void
initialize_shared(CustomScanState *node, ParallelContext *context, void *shared)
{
	SfGroupingNode *state = (SfGroupingNode *) node;

	state->shared = context->seg != NULL ? shared : NULL;
	if (state->shared == NULL)
		return;
	state->shared->segment = dsm_segment_handle(context->seg);
	SharedFileSetInit(&state->shared->files, context->seg);
	reset_shared(state);
}

/* ReInitializeDSMCustomScan. */
static void
reinitialize_shared(CustomScanState *node, ParallelContext *context, void *shared)
{
	SfGroupingNode *state = (SfGroupingNode *) node;

	if (state->shared == NULL)
		return;
	sf_close_groupings(&state->node);
	SharedFileSetDeleteAll(&state->shared->files);
	reset_shared(state);
}

/* InitializeWorkerCustomScan. */
static void
initialize_worker(CustomScanState *node, shm_toc *toc, void *shared)
{
	SfGroupingNode *state = (SfGroupingNode *) node;

	state->shared = shared;
	SharedFileSetAttach(&state->shared->files, dsm_find_mapping(state->shared->segment));
}

/*
 * ShutdownCustomScan. In a parallel plan the shared memory is about to go, and the files with it.
 */
static void
shut_down(CustomScanState *node)
{
	SfGroupingNode *state = (SfGroupingNode *) node;

	if (state->shared == NULL)
		return;
	sf_node_stop(&state->node);
	state->shared = NULL;
}

/* sf_register_operator for an operator whose state starts with an SfGroupingNode. */
void
sf_register_grouping_operator(SfOperator *routines)
{
	routines->exec = (CustomExecMethods){.EstimateDSMCustomScan = estimate_shared,
										 .InitializeDSMCustomScan = initialize_shared,
										 .ReInitializeDSMCustomScan = reinitialize_shared,
										 .InitializeWorkerCustomScan = initialize_worker,
										 .ShutdownCustomScan = shut_down};
	sf_register_operator(routines);
}
