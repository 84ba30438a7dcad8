/*
 * target.h
 *		A table or leaf partition that takes the rows of an INSERT or a COPY in batches.
 */
#ifndef SF_INSERT_TARGET_H
#define SF_INSERT_TARGET_H

#include "access/heapam.h"
#include "nodes/execnodes.h"

#include "insert/tuple.h"

typedef struct SfInsertTarget
{
	ResultRelInfo *info;

	/* Before a row joins the batch */
	TupleConversionMap *map; /* from the statement's table, if the columns differ */
	bool generates;          /* has stored generated columns */
	bool checks_bounds;      /* is a partition that the statement names */
	bool checks_every_row;   /* even a row without nulls needs sf_target_check */
	bool checks_nulls;       /* a row with nulls does */
	TupleTableSlot *checked; /* the row in this table's shape */
	SfTupleLayout layout;

	/* When the batch is written */
	bool has_after_steps;   /* has indexes or AFTER row triggers */
	TupleTableSlot *stored; /* the row that they are given */
	BulkInsertState bulk;   /* NULL unless the table was written lately */
	int nwaiting;           /* its rows in the batch */
	TupleTableSlot **group; /* where the next of them goes while they are sorted by table */
	int64 nuntested;        /* so many more batches are not tested for incompressible values */
} SfInsertTarget;

extern SfInsertTarget *sf_target_open(ResultRelInfo *info, EState *estate);
extern TupleTableSlot *sf_target_check(SfInsertTarget *target, TupleTableSlot *row, EState *estate);
extern void sf_target_after_insert(SfInsertTarget *target, TupleTableSlot *inserted,
								   EState *estate);

#endif
