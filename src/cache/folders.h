/*
 * folders.h
 *		The folders that the cache lies in.
 *
 * Beneath SF_CACHE_FOLDER there are four levels: table, file, stamp and column. The server empties
 * its temporary space when it starts, and leaves it out of backups. A column's folder is the unit
 * of eviction, and its time is that of the last use. Anything may be removed at any moment, as
 * readers can do without it. Nothing here raises an error for a system call that fails.
 */
#ifndef SF_CACHE_FOLDERS_H
#define SF_CACHE_FOLDERS_H

#include "access/attnum.h"
#include "datatype/timestamp.h"

#define SF_CACHE_FOLDER "base/pgsql_tmp/pgsql_tmp_simd_fdw"

/* A file or a folder is taken to fill whole pages of this size. */
#define SF_DISK_PAGE 4096

/* Folders are named by attribute number. This one has what is known of the rows themselves. */
#define SF_ROWS_ATTRIBUTE 0

/* The folder of one column of one file. */
typedef struct SfColumnFolder
{
	Oid database;
	Oid relid;
	AttrNumber attribute;
	int64 size;      /* of its files */
	int64 disk_size; /* in whole pages, with a share of the folders */
	TimestampTz last_used;
	char entry[192]; /* the folder above it */
} SfColumnFolder;

typedef void (*SfColumnFolderVisitor)(void *argument, const SfColumnFolder *folder);
typedef bool (*SfNameTest)(void *argument, const char *name);

extern char *sf_cache_table_folder(Oid relid);
extern void sf_cache_visit(SfColumnFolderVisitor visitor, void *argument);
extern void sf_cache_keep_only(const char *folder, SfNameTest is_kept, void *argument);
extern void sf_cache_clear_table(Oid relid);
extern void sf_cache_forget_dropped(void);
extern void sf_cache_evict(const SfColumnFolder *folder);

#endif
