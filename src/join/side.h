/*
 * side.h
 *		The rows of one side of a join, a part of a batch at a time: from its child or a partition.
 */
#ifndef SF_JOIN_SIDE_H
#define SF_JOIN_SIDE_H

#include "exec/operator.h"
#include "rows/spill.h"

typedef struct SfJoinSide
{
	/* What sf_side_next has found: rows that are confirmed, and vectors with nothing pending. */
	SfSelection selection;
	const SfVector **vectors; /* the keys, and unless there is a batch, then the columns */
	SfColumnBatch *batch;     /* has the columns, perhaps not converted yet; or NULL */
	bool ends_batch;          /* no later rows come from that batch, so it may be narrowed */
	const SfVector *matched;  /* for rows from a partition: have they matched in an earlier pass? */

	int nkeys;
	int nvectors;       /* keys and columns */
	bool wants_columns; /* the caller may set this before the first rows, to have no batch */

	/* The rest is private. */
	SfNode *node;
	int child;
	List *expressions;
	SfProjection *projections[2]; /* by wants_columns; made when needed */

	SfSpill *spill;     /* NULL while rows come from the child */
	int64 block;        /* to read next, from the last to the first */
	SfVector **spilled; /* made when needed */
	MemoryContext context;
	MemoryContext block_memory;
} SfJoinSide;

extern SfJoinSide *sf_side_create(SfNode *node, int child, List *keys, List *columns);
extern void sf_side_read_child(SfJoinSide *side);
extern void sf_side_read_partition(SfJoinSide *side, SfSpill *spill, int partition);
extern bool sf_side_next(SfJoinSide *side);
extern void sf_side_spill(SfJoinSide *side, SfSpill *spill, const uint32 *partition_of_row,
						  SfSelection selection, const bool *matched);

/* Tells the side that no other of its current rows will be read, which saves converting them. */
static inline void
sf_side_narrow(const SfJoinSide *side, SfSelection selection)
{
	if (side->batch != NULL && side->ends_batch)
		side->batch->selection = selection;
}

#endif
