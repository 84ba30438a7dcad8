/*
 * manifest.h
 *		Which files a transaction has written, kept for as long as a query may not see them all.
 *
 * A manifest is a file in the data directory that is named for its transaction. It is durable
 * before the first of its files is renamed, and is never renamed itself, so whoever has listed such
 * a file will find the manifest. visibility.h tells what it is used for.
 */
#ifndef SF_STORE_MANIFEST_H
#define SF_STORE_MANIFEST_H

#include "access/transam.h"
#include "nodes/pg_list.h"

typedef struct SfManifestEntry
{
	uint64 inode; /* a copy that is put in the file's place has another */
	const char *path;
} SfManifestEntry;

typedef struct SfManifest
{
	bool is_undone;     /* the transaction has aborted, and its files have been removed */
	const char *marker; /* the path of a hidden file that is there until the commit is over */
	List *entries;      /* of SfManifestEntry */
} SfManifest;

extern void sf_manifest_write(FullTransactionId xid, const SfManifest *manifest);
extern bool sf_manifest_read(FullTransactionId xid, SfManifest *manifest);
extern void sf_manifest_set_undone(FullTransactionId xid);
extern void sf_manifest_remove(FullTransactionId xid);
extern int sf_list_manifests(FullTransactionId **xids);

#endif
