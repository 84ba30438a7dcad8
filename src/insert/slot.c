/*
 * slot.c
 *		A kind of slot for a formed tuple that waits in a batch.
 *
 * table_multi_insert takes slots, and has each one materialize its tuple. The server's kinds of
 * slot do that by allocating a copy, which costs as much as storing a short row. A batch already
 * owns its tuples, so this kind hands them over as they are. It has no descriptor, because one
 * batch serves all partitions, and so it cannot be deformed.
 */
#include "postgres.h"

#include "insert/slot.h"

/* The slot holds no resources, and its tuple is always materialized. */
static void
do_nothing(TupleTableSlot *slot)
{
}

/* TupleTableSlotOps.clear. */
static void
clear(TupleTableSlot *slot)
{
	slot->tts_flags |= TTS_FLAG_EMPTY;
}

/* TupleTableSlotOps.getsomeattrs. */
static void
refuse_to_deform(TupleTableSlot *slot, int natts)
{
	elog(ERROR, "a row in a batch insert cannot be deformed");
}

/* TupleTableSlotOps.get_heap_tuple. */
static HeapTuple
get_heap_tuple(TupleTableSlot *slot)
{
	return &((SfWaitingRow *) slot)->tuple;
}

/* TupleTableSlotOps.copy_heap_tuple. */
static HeapTuple
copy_heap_tuple(TupleTableSlot *slot)
{
	return heap_copytuple(get_heap_tuple(slot));
}

static const TupleTableSlotOps waiting_row_ops = {
	.base_slot_size = sizeof(SfWaitingRow),
	.init = do_nothing,
	.release = do_nothing,
	.clear = clear,
	.getsomeattrs = refuse_to_deform,
	.materialize = do_nothing,
	.get_heap_tuple = get_heap_tuple,
	.copy_heap_tuple = copy_heap_tuple,
};

/* Makes an empty slot, which lasts as long as the current memory context. */
SfWaitingRow *
sf_waiting_row_create(void)
{
	return (SfWaitingRow *) MakeSingleTupleTableSlot(NULL, &waiting_row_ops);
}
