/*
 * spill.h
 *		Rows of vectors in a temporary file, for work that outgrows its memory.
 *
 * One file holds any number of partitions, each a chain of blocks, so that a hash table can be cut
 * into many parts at the cost of one descriptor. A partition is read back in the order in which it
 * was written, a block to a batch. All rows of a partition must have the same types.
 */
#ifndef SF_ROWS_SPILL_H
#define SF_ROWS_SPILL_H

#include "storage/buffile.h"
#include "storage/fileset.h"

#include "column/vector.h"

typedef struct SfSpill SfSpill;

/*
 * With a file set, the file has a name under which other processes can open it once it is finished.
 */
extern SfSpill *sf_spill_create(int npartitions, Size block_size, FileSet *set, const char *name);
extern void sf_spill_write(SfSpill *spill, const uint32 *partition_of_row,
						   const SfVector *const *vectors, int nvectors, SfSelection selection);
extern void sf_spill_finish(SfSpill *spill);

extern SfSpill *sf_spill_open(int npartitions, FileSet *set, const char *name);
extern void sf_spill_rewind(SfSpill *spill, int partition);
extern int sf_spill_read(SfSpill *spill, SfVector *const *vectors, int nvectors,
						 MemoryContext memory);
extern void sf_spill_close(SfSpill *spill);

extern void sf_seek_temporary(BufFile *file, int64 offset);
extern void sf_read_temporary(BufFile *file, void *to, Size size);

#endif
