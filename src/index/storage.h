/*
 * storage.h
 *		The two tables of the extension in which all indexes are kept.
 *
 * simd_fdw_indexes has a row for each indexed foreign table. simd_fdw_index_data has a few numbered
 * records for each indexed file, whose bytes only entry.c understands. No role has rights on either
 * table, so they are read and written with the server's catalog functions, which check none.
 */
#ifndef SF_INDEX_STORAGE_H
#define SF_INDEX_STORAGE_H

#include "nodes/bitmapset.h"
#include "utils/snapshot.h"
#include "utils/uuid.h"

/* Names a file of a foreign table. */
typedef struct SfFileId
{
	Oid relid;
	pg_uuid_t path_hash;
} SfFileId;

extern bool sf_storage_find_index(Oid relid, Snapshot snapshot, Bitmapset **lookup_columns);
extern void sf_storage_set_index(Oid relid, const Bitmapset *lookup_columns);
extern void sf_storage_drop_index(Oid relid);
extern void sf_storage_drop_orphans(void);

extern bool sf_storage_find_record(const SfFileId *file, int number, Snapshot snapshot,
								   Datum *record);
extern const char *sf_storage_read(Datum record, Size offset, Size size);
extern void sf_storage_add_record(const SfFileId *file, int number, bytea *record);
extern void sf_storage_forget_file(const SfFileId *file);
extern void sf_storage_forget_other_files(Oid relid, SfFileId *files, int nfiles);

#endif
