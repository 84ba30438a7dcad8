/*
 * row_batch.h
 *		A column batch that is filled from the executor's rows.
 */
#ifndef SF_EXEC_ROW_BATCH_H
#define SF_EXEC_ROW_BATCH_H

#include "executor/tuptable.h"

#include "column/batch.h"

typedef struct SfRowBatch SfRowBatch;

extern SfRowBatch *sf_row_batch_create(TupleDesc descriptor);
extern void sf_row_batch_begin(SfRowBatch *rows);
extern bool sf_row_batch_add(SfRowBatch *rows, TupleTableSlot *slot);
extern SfColumnBatch *sf_row_batch_finish(SfRowBatch *rows);

#endif
