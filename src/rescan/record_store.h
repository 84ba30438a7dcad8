/*
 * record_store.h
 *		Strings of bytes that are found by a hash, in the order in which they were added.
 *
 * The newest records are in memory, in chains. When that is full they are sorted by hash into a run
 * in a temporary file, of which memory keeps one hash for every few kilobytes. Runs of like size
 * are merged, so that a search reads a page or two from each of only a few files.
 */
#ifndef SF_RESCAN_RECORD_STORE_H
#define SF_RESCAN_RECORD_STORE_H

typedef struct SfRecordStore SfRecordStore;

extern SfRecordStore *sf_store_create(Size memory_limit);
extern char *sf_store_add(SfRecordStore *store, uint32 hash, Size size);
extern void sf_store_search(SfRecordStore *store, uint32 hash);
extern const char *sf_store_next(SfRecordStore *store, MemoryContext memory);
extern Size sf_store_memory_size(const SfRecordStore *store);
extern int64 sf_store_disk_size(const SfRecordStore *store);
extern void sf_store_close(SfRecordStore *store);

#endif
