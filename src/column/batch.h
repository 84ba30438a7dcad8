/*
 * batch.h
 *		The column batch: the one form in which values pass from a scan to whatever reads them.
 *
 * This folder turns fields into values. A converter (converter.h) parses one column's fields, a
 * vector (vector.h) holds the results, and a batch is up to SF_MAX_BATCH_ROWS rows as one vector a
 * column, with a selection of the rows that are still wanted. Filters, expressions, groups, joins,
 * the index and the row builder all read it.
 *
 * A column is converted when it is first asked for, once, for the rows that are selected at that
 * moment. Readers may narrow the selection but never widen it, so a column that is asked for late
 * is converted only for the rows that have passed the conditions before.
 *
 * Filling a vector raises no error for a value. What the fast code declines is left SF_PENDING, and
 * a row whose conditions it could not decide is marked for recheck. Readers have the server settle
 * both a row at a time, in row order, so that the server owns every error, and raises none for a
 * row that a LIMIT would not have reached.
 */
#ifndef SF_COLUMN_BATCH_H
#define SF_COLUMN_BATCH_H

#include "column/vector.h"

/* A set of a batch's rows. */
typedef struct SfRowSet
{
	bool any;
	bool has[SF_MAX_BATCH_ROWS];
} SfRowSet;

typedef struct SfColumnBatch SfColumnBatch;

/* What the maker of a batch provides. */
typedef struct SfBatchRoutines
{
	/* Returns a column's vector, filled for the selected rows. It lasts as long as the batch. */
	const SfVector *(*column)(SfColumnBatch *batch, int column);

	/* Has the server compute a value that is pending, perhaps in the current memory context. */
	Datum (*compute)(SfColumnBatch *batch, int column, SfRow row, bool *is_null);

	/* Has the server decide whether a row that is marked for recheck belongs to the batch. */
	bool (*recheck)(SfColumnBatch *batch, SfRow row);

	/*
	 * May be NULL. Gives some rows of a jsonb column as JSON whose syntax has been checked, without
	 * converting the column. Returns false if it has no such text.
	 */
	bool (*json_text)(SfColumnBatch *batch, int column, SfSelection selection,
					  const SfFields *fields);
} SfBatchRoutines;

struct SfColumnBatch
{
	const SfBatchRoutines *routines;
	void *maker;   /* for the routines */
	uint64 number; /* no two batches of a process have the same, so it can key a cache */
	SfSelection selection;
	SfRowSet *recheck;
	MemoryContext memory; /* is reset when the next batch is made */
	SfRow current;        /* the row that was last handed to the executor */
};

extern SfSelection sf_all_rows(int count);
extern uint64 sf_new_batch_number(void);
extern void sf_batch_init(SfColumnBatch *batch, const SfBatchRoutines *routines, void *maker);
extern void sf_batch_begin(SfColumnBatch *batch, int nrows);
extern Datum sf_batch_value(SfColumnBatch *batch, int column, SfRow row, bool *is_null);

SF_INLINE void
sf_add_row(SfRowSet *set, size_t row)
{
	set->any = set->has[row] = true;
}

SF_INLINE void
sf_clear_rows(SfRowSet *set)
{
	if (set->any)
		memset(set, 0, sizeof(SfRowSet));
}

/* See SfBatchRoutines. */
SF_INLINE const SfVector *
sf_batch_column(SfColumnBatch *batch, int column)
{
	return batch->routines->column(batch, column);
}

/*
 * Returns whether a selected row belongs to the batch, and rechecks it if it is marked. It must not
 * be called again for a row that was refused, as that row has been counted and reported.
 */
SF_INLINE bool
sf_batch_confirm(SfColumnBatch *batch, SfRow row)
{
	if (likely(!batch->recheck->has[row]))
		return true;
	if (!batch->routines->recheck(batch, row))
		return false;
	batch->recheck->has[row] = false;
	return true;
}

#endif
