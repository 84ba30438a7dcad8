/*
 * builder.h
 *		Makes a file's entry from the batches of a scan.
 *
 * For each file the caller begins an entry, adds all batches, and finishes the entry. If the file
 * is read in chunks, it also begins a block before the batches of each chunk.
 */
#ifndef SF_INDEX_BUILDER_H
#define SF_INDEX_BUILDER_H

#include "column/batch.h"
#include "index/entry.h"

typedef struct SfEntryBuilder SfEntryBuilder;

extern int64 sf_index_block_size(const SfIndex *index);
extern SfEntryBuilder *sf_builder_create(const SfIndex *index);
extern void sf_builder_begin_entry(SfEntryBuilder *builder, const SfFile *file,
								   const SfExtent *extent);
extern void sf_builder_begin_block(SfEntryBuilder *builder, SfSeam seam);
extern void sf_builder_add_batch(SfEntryBuilder *builder, SfColumnBatch *batch);
extern void sf_builder_distrust_count(SfEntryBuilder *builder);
extern void sf_builder_finish_entry(SfEntryBuilder *builder);

#endif
