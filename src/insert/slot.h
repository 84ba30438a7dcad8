/*
 * slot.h
 *		A kind of slot for a formed tuple that waits in a batch.
 */
#ifndef SF_INSERT_SLOT_H
#define SF_INSERT_SLOT_H

#include "executor/tuptable.h"

#include "insert/origin.h"
#include "insert/target.h"

typedef struct SfWaitingRow
{
	TupleTableSlot slot;
	HeapTupleData tuple; /* its data belongs to the batch */
	SfInsertTarget *target;
	SfRowOrigin origin; /* set only if target->has_after_steps */
} SfWaitingRow;

extern SfWaitingRow *sf_waiting_row_create(void);

/* Stores a tuple in the slot, in place of any earlier one. */
static inline void
sf_waiting_row_store(SfWaitingRow *row, HeapTupleHeader tuple, uint32 length)
{
	row->tuple.t_data = tuple;
	row->tuple.t_len = length;
	row->slot.tts_flags &= ~TTS_FLAG_EMPTY;
}

#endif
