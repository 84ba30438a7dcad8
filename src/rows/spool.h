/*
 * spool.h
 *		Rows that are read in the order in which they were added, however many they are.
 *
 * The first rows stay in memory, and those for which there is no room go to a temporary file. Any
 * number of readers may each be at a place of their own, and rows may be added at any time: a
 * reader that has come to the end then goes on with those.
 */
#ifndef SF_ROWS_SPOOL_H
#define SF_ROWS_SPOOL_H

#include "nodes/pg_list.h"

#include "column/batch.h"

typedef struct SfSpool SfSpool;
typedef struct SfSpoolReader SfSpoolReader;

extern SfSpool *sf_spool_create(List *types, Size memory_limit);
extern void sf_spool_add(SfSpool *spool, const SfVector *const *vectors, SfSelection selection);
extern Size sf_spool_memory_size(const SfSpool *spool);
extern int64 sf_spool_disk_size(const SfSpool *spool);
extern void sf_spool_close(SfSpool *spool);

extern SfSpoolReader *sf_spool_create_reader(SfSpool *spool);
extern SfColumnBatch *sf_spool_read(SfSpoolReader *reader);
extern void sf_spool_rewind(SfSpoolReader *reader);

#endif
