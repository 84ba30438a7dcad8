/*
 * rows.c
 *		Checked rows that wait, as heap tuples, to be stored together.
 *
 * table_multi_insert takes slots, and has each one materialize its tuple. The server's kinds of
 * slot do that by allocating a copy, which costs as much as storing a short row. So waiting rows
 * have a kind of their own, which hands a tuple over as it is. It has no descriptor, because it
 * serves any partition, and so it cannot be deformed.
 */
#include "postgres.h"

#include "utils/memutils.h"
#include "utils/rel.h"

#include "insert/rows.h"

/* The slot holds no resources, is never empty, and is always materialized. */
static void
do_nothing(TupleTableSlot *slot)
{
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
	.clear = do_nothing,
	.getsomeattrs = refuse_to_deform,
	.materialize = do_nothing,
	.get_heap_tuple = get_heap_tuple,
	.copy_heap_tuple = copy_heap_tuple,
};

/* Prepares a zeroed set, which has no room until it is cleared. */
void
sf_waiting_init(SfWaitingRows *rows, EState *estate)
{
	rows->estate = estate;
	rows->scratch =
		AllocSetContextCreate(estate->es_query_cxt, "simd_fdw insert", ALLOCSET_DEFAULT_SIZES);
}

/* Forgets the rows, and makes room for at least so many, and so many bytes of tuples. */
void
sf_waiting_clear(SfWaitingRows *rows, int capacity, Size size)
{
	MemoryContext context = rows->estate->es_query_cxt;

	if (capacity > rows->capacity)
	{
		Size bytes = capacity * sizeof(TupleTableSlot *);

		rows->slots =
			rows->slots == NULL ? MemoryContextAlloc(context, bytes) : repalloc(rows->slots, bytes);
		rows->capacity = capacity;
	}
	if (size > rows->size)
	{
		if (rows->space != NULL)
			pfree(rows->space);
		rows->space = MemoryContextAllocZero(context, size);
		rows->size = size;
	}
	else if (rows->used > 0)
		memset(rows->space, 0, rows->used);
	MemoryContextReset(rows->scratch);
	rows->count = 0;
	rows->used = rows->overflow = 0;
}

/* Makes the slot for one more row than there has been so far. */
void
sf_waiting_make_slot(SfWaitingRows *rows)
{
	MemoryContext outer = MemoryContextSwitchTo(rows->estate->es_query_cxt);
	TupleTableSlot *slot = MakeSingleTupleTableSlot(NULL, &waiting_row_ops);

	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	rows->slots[rows->nmade++] = slot;
	MemoryContextSwitchTo(outer);
}

/* Has the server form a tuple that sf_tuple_form gave up on. */
void
sf_waiting_form_apart(SfWaitingRows *rows, SfWaitingRow *row, TupleTableSlot *values)
{
	MemoryContext outer = MemoryContextSwitchTo(rows->scratch);

	row->tuple = *heap_form_tuple(RelationGetDescr(row->target->info->ri_RelationDesc),
								  values->tts_values, values->tts_isnull);
	rows->overflow += MAXALIGN(row->tuple.t_len);
	MemoryContextSwitchTo(outer);
}

/* The part of sf_waiting_add that is not inlined. */
SfWaitingRow *
sf_waiting_check_and_add(SfWaitingRows *rows, SfInsertTarget *target, TupleTableSlot *values)
{
	TupleTableSlot *checked = sf_target_check(target, values, rows->estate);
	SfWaitingRow *row = sf_waiting_add_checked(
		rows, target, checked, sf_any_null(checked->tts_isnull, target->layout.ncolumns));

	ExecClearTuple(checked);
	return row;
}

/* Returns the rows' slots, sorted by table in the order of a list that has all of their tables. */
TupleTableSlot **
sf_waiting_by_target(const SfWaitingRows *rows, const List *targets)
{
	TupleTableSlot **sorted;
	TupleTableSlot **group;
	ListCell *cell;

	if (list_length(targets) == 1)
		return rows->slots;
	group = sorted = MemoryContextAlloc(rows->scratch, rows->count * sizeof(TupleTableSlot *));
	foreach (cell, targets)
	{
		SfInsertTarget *target = lfirst(cell);

		target->group = group;
		group += target->nwaiting;
	}
	for (int i = 0; i < rows->count; i++)
		*((SfWaitingRow *) rows->slots[i])->target->group++ = rows->slots[i];
	return sorted;
}

/* Stores a table's waiting rows in its heap. The options are those of table_multi_insert. */
void
sf_waiting_store(const SfWaitingRows *rows, SfInsertTarget *target, TupleTableSlot **slots,
				 int options)
{
	MemoryContext outer = MemoryContextSwitchTo(rows->scratch);

	sf_multi_insert(target, slots, rows->estate->es_output_cid, options);
	MemoryContextSwitchTo(outer);
}
