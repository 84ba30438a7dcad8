/*
 * batch_input.h
 *		The result of any plan node, as column batches.
 *
 * Our own nodes pass their batches on as they are, even through an Append or through a node that
 * only picks columns. The rows of any other node are collected into batches.
 *
 * The reader must confirm every row that is marked for recheck before it takes the next batch, even
 * a row that it does not want, because on_error counts and reports bad rows then.
 */
#ifndef SF_EXEC_BATCH_INPUT_H
#define SF_EXEC_BATCH_INPUT_H

#include "scan/producer.h"

typedef struct SfBatchInput SfBatchInput;

/* reads_all promises that the reader takes every row, so that nothing is done ahead in vain. */
extern SfBatchInput *sf_batch_input_create(PlanState *node, bool reads_all);
extern SfColumnBatch *sf_batch_input_next(SfBatchInput *input);
extern void sf_batch_input_rescan(SfBatchInput *input);

#endif
