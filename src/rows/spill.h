/*
 * spill.h
 *		Rows of vectors in a temporary file, for work that outgrows its memory.
 *
 * This is the one format of temporary file. A file holds any number of chains of blocks, so that a
 * hash table can be cut into many partitions, or a sort write many runs, at the cost of one
 * descriptor. A block is named by its offset, and a chain by its last block; zero is an empty
 * chain. A chain is read back in the order in which it was written, a block to a batch, by any
 * number of readers at once. All rows of a chain must have the same types.
 */
#ifndef SF_ROWS_SPILL_H
#define SF_ROWS_SPILL_H

#include "nodes/pg_list.h"
#include "storage/fileset.h"

#include "column/vector.h"

typedef struct SfSpill SfSpill;

/* Zeros make a reader that is at its end. */
typedef struct SfSpillReader
{
	SfSpill *spill;
	int64 *unread; /* blocks, the last one first; in the spill's memory */
	Size nunread;
} SfSpillReader;

/* What a block starts with. */
typedef struct SfBlockHeader
{
	int64 previous; /* in its chain */
	int64 size;
	int64 nrows;
} SfBlockHeader;

extern SfSpill *sf_spill_create(MemoryContext parent, int npartitions, Size block_size,
								FileSet *set, const char *name);
extern SfSpill *sf_spill_open(int npartitions, FileSet *set, const char *name);
extern int64 sf_spill_size(const SfSpill *spill);
extern int sf_spill_max_block_rows(const SfSpill *spill);
extern void sf_spill_close(SfSpill *spill);

extern void sf_spill_write(SfSpill *spill, const uint32 *partition_of_row,
						   const SfVector *const *vectors, int nvectors, SfSelection selection);
extern int64 sf_spill_chain(const SfSpill *spill, int partition);
extern int64 sf_spill_end_chain(SfSpill *spill, int partition);
extern void sf_spill_finish(SfSpill *spill);

extern void sf_spill_rewind(SfSpillReader *reader, SfSpill *spill, int64 chain);
extern int sf_spill_read(SfSpillReader *reader, SfVector *const *vectors, int nvectors,
						 MemoryContext memory);
extern void sf_spill_end_reading(SfSpillReader *reader);
extern int sf_spill_read_block(SfSpill *spill, int64 *block, SfVector *const *vectors, int nvectors,
							   MemoryContext memory);
extern SfVector **sf_create_vectors(List *types, int capacity);

/* For rows that are bare words, which need no vectors. */
extern int64 sf_spill_write_bytes(SfSpill *spill, SfBlockHeader header, const void *bytes);
extern char *sf_spill_read_bytes(SfSpill *spill, int64 block, SfBlockHeader *header,
								 MemoryContext memory);

#endif
