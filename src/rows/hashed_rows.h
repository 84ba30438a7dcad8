/*
 * hashed_rows.h
 *		Rows that are found by a hash, in the order in which they were added, however many they are.
 *
 * The newest rows are in memory, in chains. When that is full they are sorted by hash into a run in
 * a temporary file, of which memory keeps one hash for every few kilobytes. Runs of like size are
 * merged, so that a search reads a block or two from each of only a few files.
 */
#ifndef SF_ROWS_HASHED_ROWS_H
#define SF_ROWS_HASHED_ROWS_H

#include "nodes/pg_list.h"

#include "column/vector.h"

typedef struct SfHashedRows SfHashedRows;

extern SfHashedRows *sf_hashed_rows_create(List *types, Size memory_limit);
extern void sf_hashed_rows_add(SfHashedRows *hashed, const SfVector *const *vectors,
							   const uint32 *hashes, SfSelection selection);

/* A search gives batches, whose columns can be loaded until the next batch, search or addition. */
extern void sf_hashed_rows_search(SfHashedRows *hashed, uint32 hash);
extern int sf_hashed_rows_next(SfHashedRows *hashed, int max_rows);
extern void sf_hashed_rows_load(const SfHashedRows *hashed, int column, SfSelection selection,
								SfVector *vector);

extern Size sf_hashed_rows_memory_size(const SfHashedRows *hashed);
extern int64 sf_hashed_rows_disk_size(const SfHashedRows *hashed);
extern void sf_hashed_rows_close(SfHashedRows *hashed);

#endif
