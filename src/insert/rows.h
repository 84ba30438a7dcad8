/*
 * rows.h
 *		Checked rows that wait, as heap tuples, to be stored together.
 *
 * The batch of an INSERT and the buffer of a COPY both keep their rows here. They differ in when
 * they store them, and in which order.
 */
#ifndef SF_INSERT_ROWS_H
#define SF_INSERT_ROWS_H

#include "insert/target.h"
#include "scan/request.h"

typedef struct SfWaitingRow
{
	TupleTableSlot slot;
	HeapTupleData tuple;
	SfInsertTarget *target;
	SfOrigin origin; /* for the caller's error messages */
} SfWaitingRow;

/* One set serves all partitions, so its size does not depend on their number. */
typedef struct SfWaitingRows
{
	EState *estate;
	TupleTableSlot **slots; /* of SfWaitingRow, in order of arrival */
	int count;
	int nmade;    /* slots are made as they are needed, since most statements are small */
	int capacity; /* the caller stores the rows when there are so many */

	char *space; /* for tuples; zero from used on */
	Size size;
	Size used;
	Size overflow;         /* the size of the tuples that were not formed there, */
	MemoryContext scratch; /* and lie here */
} SfWaitingRows;

extern void sf_waiting_init(SfWaitingRows *rows, EState *estate);
extern void sf_waiting_clear(SfWaitingRows *rows, int capacity, Size size);
extern void sf_waiting_make_slot(SfWaitingRows *rows);
extern void sf_waiting_form_apart(SfWaitingRows *rows, SfWaitingRow *row, TupleTableSlot *values);
extern SfWaitingRow *sf_waiting_check_and_add(SfWaitingRows *rows, SfInsertTarget *target,
											  TupleTableSlot *values);
extern TupleTableSlot **sf_waiting_by_target(const SfWaitingRows *rows, const List *targets);
extern void sf_waiting_store(const SfWaitingRows *rows, SfInsertTarget *target,
							 TupleTableSlot **slots, int options);

/* toast.c */
extern void sf_multi_insert(SfInsertTarget *target, TupleTableSlot **slots, CommandId command,
							int options);

/* Adds a row that needs no more checks. */
static pg_attribute_always_inline SfWaitingRow *
sf_waiting_add_checked(SfWaitingRows *rows, SfInsertTarget *target, TupleTableSlot *values,
					   bool has_nulls)
{
	char *tuple = rows->space + rows->used;
	Size room = rows->size - rows->used;
	uint32 length =
		has_nulls
			? sf_tuple_form(&target->layout, values->tts_values, values->tts_isnull, tuple, room)
			: sf_tuple_form(&target->layout, values->tts_values, NULL, tuple, room);
	SfWaitingRow *row;

	if (unlikely(rows->count == rows->nmade))
		sf_waiting_make_slot(rows);
	row = (SfWaitingRow *) rows->slots[rows->count++];
	row->target = target;
	row->tuple.t_data = (HeapTupleHeader) tuple;
	row->tuple.t_len = length;
	if (unlikely(length == 0))
		sf_waiting_form_apart(rows, row, values);
	rows->used += MAXALIGN(length);
	target->nwaiting++;
	return row;
}

/* Adds a fully deformed row of the statement's table. Checks that cannot fail are skipped. */
static pg_attribute_always_inline SfWaitingRow *
sf_waiting_add(SfWaitingRows *rows, SfInsertTarget *target, TupleTableSlot *values)
{
	bool has_nulls =
		!target->checks_every_row && sf_any_null(values->tts_isnull, target->layout.ncolumns);

	if (target->checks_every_row || (has_nulls && target->checks_nulls))
		return sf_waiting_check_and_add(rows, target, values);
	return sf_waiting_add_checked(rows, target, values, has_nulls);
}

#endif
