/*
 * buffer.h
 *		The rows of COPY FROM that wait to be inserted together.
 */
#ifndef SF_COPY_BUFFER_H
#define SF_COPY_BUFFER_H

#include "commands/copyfrom_internal.h"

#include "insert/slot.h"

/* The server inserts its own buffer when that has so many rows, or so many bytes of records. */
#define SF_BUFFER_ROWS 1000
#define SF_BUFFER_BYTES 65535

/* A table or leaf partition whose rows can wait. */
typedef struct SfBufferedTable
{
	SfInsertTarget target;
	TupleTableSlot **slots; /* its waiting rows; NULL unless it is on the buffer's list */
} SfBufferedTable;

typedef struct SfCopyBuffer
{
	CopyFromState cstate;
	EState *estate;
	int options;  /* of table_multi_insert */
	List *tables; /* those that have had rows lately, the oldest first */

	SfWaitingRow **rows;
	int nrows;
	int nslots;       /* how many of rows have been made */
	int64 nbytes;     /* of the waiting rows' records */
	uint64 ninserted; /* the caller adds the rows that it inserts itself */

	char *space; /* for tuples; zero from used on */
	Size size;
	Size used;
	Size overflow;         /* the size of the tuples that did not fit, */
	MemoryContext scratch; /* and lie here */
} SfCopyBuffer;

extern void sf_buffer_init(SfCopyBuffer *buffer, CopyFromState cstate, EState *estate, int options);
extern SfBufferedTable *sf_buffer_table(SfCopyBuffer *buffer, ResultRelInfo *info);
extern void sf_buffer_add(SfCopyBuffer *buffer, SfBufferedTable *table, TupleTableSlot *row,
						  int record_len);
extern void sf_buffer_flush(SfCopyBuffer *buffer, const SfBufferedTable *current);
extern void sf_buffer_close(SfCopyBuffer *buffer);

#endif
