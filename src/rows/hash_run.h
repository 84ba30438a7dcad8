/*
 * hash_run.h
 *		Rows in a temporary file in the order of their hashes, with a mark in memory for each block.
 */
#ifndef SF_ROWS_HASH_RUN_H
#define SF_ROWS_HASH_RUN_H

#include "rows/spill.h"

/* A run's spill has one partition, in which a row's hash follows its columns. */
typedef struct SfHashRun
{
	SfSpill *spill;
	struct Mark *marks;
	Size nmarks;
	uint32 last_hash;
} SfHashRun;

/* A place among rows that are on their way from a run, or to one. */
typedef struct SfRunCursor
{
	SfVector **vectors;
	int ncolumns; /* and one more vector, of the hashes */
	int capacity;
	int nrows;
	SfRow row;

	const SfHashRun *run; /* that has the following rows, or NULL */
	Size next_mark;
	MemoryContext memory;
} SfRunCursor;

extern SfHashRun *sf_run_begin(void);
extern void sf_run_append(SfHashRun *run, SfRunCursor *from);
extern void sf_run_end(SfHashRun *run);
extern SfHashRun *sf_run_merge(SfHashRun *older, SfHashRun *newer, SfRunCursor cursors[2]);
extern void sf_run_close(SfHashRun *run);

extern void sf_run_cursor_init(SfRunCursor *cursor, List *types);
extern void sf_run_seek(SfRunCursor *cursor, const SfHashRun *run, uint32 hash);
extern bool sf_run_has_row(SfRunCursor *cursor);

SF_INLINE uint32
sf_run_hash(const SfRunCursor *cursor)
{
	return (uint32) cursor->vectors[cursor->ncolumns]->values[cursor->row];
}

#endif
