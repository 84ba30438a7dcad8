/*
 * target.c
 *		Does what the server does for a row before and after storing it, with its functions.
 */
#include "postgres.h"

#include "access/tupconvert.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "executor/nodeModifyTable.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "insert/target.h"

/* Finds out what must happen to a row before it is stored. */
static void
prepare_checks(SfInsertTarget *target, EState *estate)
{
	ResultRelInfo *info = target->info;
	TupleDesc desc = RelationGetDescr(info->ri_RelationDesc);
	const TupleConstr *constr = desc->constr;
	bool routed = info->ri_RootResultRelInfo != NULL;

	target->map = routed ? sf_root_to_leaf_map(info, estate) : NULL;
	target->generates = constr != NULL && constr->has_generated_stored;
	target->checks_bounds = !routed && info->ri_RelationDesc->rd_rel->relispartition;
	target->checks_nulls = constr != NULL && constr->has_not_null;
	target->checks_every_row = target->map != NULL || target->generates || target->checks_bounds ||
							   (constr != NULL && constr->num_check > 0);
	if (target->checks_every_row || target->checks_nulls)
		target->checked = ExecInitExtraTupleSlot(estate, desc, &TTSOpsVirtual);
}

/* Finds out what must happen after it is stored. The executor closes the indexes. */
static void
prepare_after_steps(SfInsertTarget *target, EState *estate)
{
	ResultRelInfo *info = target->info;
	Relation rel = info->ri_RelationDesc;

	if (rel->rd_rel->relhasindex && info->ri_IndexRelationDescs == NULL)
		ExecOpenIndices(info, false);
	target->has_after_steps = info->ri_NumIndices > 0 || (info->ri_TrigDesc != NULL &&
														  info->ri_TrigDesc->trig_insert_after_row);
	if (target->has_after_steps)
		target->stored = ExecInitExtraTupleSlot(estate, RelationGetDescr(rel), &TTSOpsHeapTuple);
}

/* Prepares a heap table for rows that wait. */
SfInsertTarget *
sf_target_open(ResultRelInfo *info, EState *estate)
{
	SfInsertTarget *target = palloc0(sizeof(SfInsertTarget));

	target->info = info;
	prepare_checks(target, estate);
	prepare_after_steps(target, estate);
	sf_tuple_layout_init(&target->layout, RelationGetDescr(info->ri_RelationDesc));
	return target;
}

/* Puts a fully deformed row in the target's own slot and column order, without copying values. */
static TupleTableSlot *
reshape(SfInsertTarget *target, TupleTableSlot *row)
{
	TupleTableSlot *slot = target->checked;

	if (target->map != NULL)
		return execute_attr_map_slot(target->map->attrMap, row, slot);

	ExecClearTuple(slot);
	memcpy(slot->tts_values, row->tts_values, target->layout.ncolumns * sizeof(Datum));
	memcpy(slot->tts_isnull, row->tts_isnull, target->layout.ncolumns * sizeof(bool));
	return ExecStoreVirtualTuple(slot);
}

/* Completes a row and checks its constraints. The caller clears the slot that is returned. */
TupleTableSlot *
sf_target_check(SfInsertTarget *target, TupleTableSlot *row, EState *estate)
{
	ResultRelInfo *info = target->info;
	TupleTableSlot *slot = reshape(target, row);

	ResetPerTupleExprContext(estate);
	slot->tts_tableOid = RelationGetRelid(info->ri_RelationDesc);
	if (target->generates)
		ExecComputeStoredGenerated(info, estate, slot, CMD_INSERT);
	if (RelationGetDescr(info->ri_RelationDesc)->constr != NULL)
		ExecConstraints(info, slot, estate);
	if (target->checks_bounds)
		ExecPartitionCheck(info, slot, estate, true);
	return slot;
}

/* Indexes a stored tuple and queues its AFTER triggers, which include foreign key checks. */
void
sf_target_after_insert(SfInsertTarget *target, TupleTableSlot *inserted, EState *estate)
{
	ResultRelInfo *info = target->info;
	HeapTuple tuple = ExecFetchSlotHeapTuple(inserted, false, NULL);
	TupleTableSlot *slot;
	List *deferred_checks = NIL;

	/* If the heap stored a toasted copy, only the slot has its position. */
	tuple->t_self = inserted->tts_tid;
	slot = ExecStoreHeapTuple(tuple, target->stored, false);
	ResetPerTupleExprContext(estate);
	slot->tts_tableOid = RelationGetRelid(info->ri_RelationDesc);
	if (info->ri_NumIndices > 0)
		deferred_checks = sf_insert_index_entries(info, slot, estate);
	if (info->ri_TrigDesc != NULL)
		ExecARInsertTriggers(estate, info, slot, deferred_checks, NULL);
	list_free(deferred_checks);
	ExecClearTuple(slot);
}
