/*
 * buffer.h
 *		The rows of COPY FROM that wait to be inserted together.
 */
#ifndef SF_COPY_BUFFER_H
#define SF_COPY_BUFFER_H

#include "commands/copyfrom_internal.h"

#include "insert/rows.h"

typedef struct SfCopyBuffer
{
	SfWaitingRows rows;
	CopyFromState cstate;
	int options;   /* of table_multi_insert */
	List *targets; /* those that have had rows lately, and a bulk insert state; the oldest first */
	int64 nbytes;  /* of the waiting rows' records */
	uint64 ninserted; /* the caller adds the rows that it inserts itself */
} SfCopyBuffer;

extern void sf_buffer_init(SfCopyBuffer *buffer, CopyFromState cstate, EState *estate, int options);
extern SfInsertTarget *sf_buffer_target(const SfCopyBuffer *buffer, ResultRelInfo *info);
extern void sf_buffer_add(SfCopyBuffer *buffer, SfInsertTarget *target, TupleTableSlot *row,
						  int record_len);
extern void sf_buffer_flush(SfCopyBuffer *buffer, const SfInsertTarget *current);
extern void sf_buffer_close(SfCopyBuffer *buffer);

#endif
