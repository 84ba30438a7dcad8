/*
 * visibility.c
 *		Showing a transaction's files to just those queries that see its other changes.
 *
 * A listing calls sf_settle_commits before it stats a written file, and sf_invisible_files at its
 * end. A transaction that ended before the snapshot has then all its files in place, or none. Any
 * other that has renamed a file still has its manifest, because the snapshot holds the horizon
 * back.
 */
#include "postgres.h"

#include <sys/stat.h>
#include <unistd.h>

#include "access/xlog.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/procarray.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"
#include "utils/xid8.h"

#include "store/manifest.h"
#include "store/visibility.h"
#include "store/files.h"

typedef enum Outcome
{
	UNKNOWN,
	IN_PROGRESS,
	COMMITTED,
	ABORTED
} Outcome;

/* Asks pg_xact_status, which is safe against a truncation of the commit log. */
static Outcome
outcome_of(FullTransactionId xid)
{
	LOCAL_FCINFO(call, 1);
	Datum result;
	char *status;
	Outcome outcome;

	if (!FullTransactionIdPrecedes(xid, ReadNextFullTransactionId()))
		return UNKNOWN;
	InitFunctionCallInfoData(*call, NULL, 1, InvalidOid, NULL, NULL);
	call->args[0] = (NullableDatum){.value = FullTransactionIdGetDatum(xid)};
	result = pg_xact_status(call);
	if (call->isnull)
		return UNKNOWN;
	status = TextDatumGetCString(result);
	outcome = strcmp(status, "committed") == 0 ? COMMITTED
			  : strcmp(status, "aborted") == 0 ? ABORTED
											   : IN_PROGRESS;
	pfree(status);
	pfree(DatumGetPointer(result));
	return outcome;
}

/* Removes a file for good, unless another has taken its place. Returns whether it is gone. */
static bool
remove_entry(const SfManifestEntry *entry)
{
	char *folder = pstrdup(entry->path);
	struct stat status;
	bool failed;

	CHECK_FOR_INTERRUPTS();
	failed = lstat(entry->path, &status) != 0 ||
			 (status.st_ino == entry->inode && unlink(entry->path) != 0);
	if (failed && errno != ENOENT)
		return false;
	get_parent_directory(folder);
	return fsync_fname_ext(folder, true, false, DEBUG1) == 0;
}

/*
 * Removes the files of an aborted transaction, and returns the entries of those that remain.
 * Without the marker the manifest is only kept, since its disk may yet be mounted.
 */
static List *
undo(FullTransactionId xid, const SfManifest *manifest)
{
	List *remaining = NIL;
	ListCell *cell;

	if (access(manifest->marker, F_OK) != 0)
		return NIL;
	foreach (cell, manifest->entries)
		if (!remove_entry(lfirst(cell)))
			remaining = lappend(remaining, lfirst(cell));
	if (remaining != NIL)
		return remaining;
	sf_manifest_set_undone(xid);
	if (unlink(manifest->marker) == 0)
		ereport(LOG, (errmsg("removed the files of aborted transaction " UINT64_FORMAT,
							 U64FromFullTransactionId(xid))));
	return NIL;
}

/*
 * Removes the files of aborted transactions, and the manifests that no snapshot needs any more.
 * Returns the entries of the files that could not be removed. A standby has no manifests of its
 * own.
 */
List *
sf_settle_commits(void)
{
	FullTransactionId *xids = NULL;
	int count = RecoveryInProgress() ? 0 : sf_list_manifests(&xids);
	TransactionId horizon;
	List *aborted = NIL;

	if (count == 0)
		return NIL;
	horizon = GetOldestNonRemovableTransactionId(NULL);
	for (int i = 0; i < count; i++)
	{
		Outcome outcome = outcome_of(xids[i]);
		SfManifest manifest;

		CHECK_FOR_INTERRUPTS();
		if (outcome == ABORTED && sf_manifest_read(xids[i], &manifest) && !manifest.is_undone)
			aborted = list_concat(aborted, undo(xids[i], &manifest));
		else if (outcome == UNKNOWN ||
				 TransactionIdPrecedes(XidFromFullTransactionId(xids[i]), horizon))
			sf_manifest_remove(xids[i]);
	}
	pfree(xids);
	return aborted;
}

/*
 * Does the same for a writer, once in a session and then whenever the horizon has moved. While it
 * stands still manifests pile up, and to look through them at each commit would be quadratic.
 */
void
sf_settle_commits_if_due(void)
{
	static TransactionId settled_at = InvalidTransactionId;
	TransactionId horizon = GetOldestNonRemovableTransactionId(NULL);

	if (horizon != settled_at)
		sf_settle_commits();
	settled_at = horizon;
}

/* Orders entries by what tells their files apart. A folder can be reached by many paths. */
static int
compare_entries(const void *a, const void *b)
{
	const SfManifestEntry *x = lfirst((const ListCell *) a);
	const SfManifestEntry *y = lfirst((const ListCell *) b);

	if (x->inode != y->inode)
		return x->inode < y->inode ? -1 : 1;
	return strcmp(sf_base_name(x->path), sf_base_name(y->path));
}

/* Adds the files that the active snapshot does not see to the result of sf_settle_commits. */
List *
sf_invisible_files(List *aborted)
{
	bool has_snapshot = ActiveSnapshotSet() && IsMVCCSnapshot(GetActiveSnapshot());
	FullTransactionId *xids = NULL;
	int count = has_snapshot && !RecoveryInProgress() ? sf_list_manifests(&xids) : 0;
	List *invisible = aborted;

	for (int i = 0; i < count; i++)
	{
		SfManifest manifest;

		CHECK_FOR_INTERRUPTS();
		if (XidInMVCCSnapshot(XidFromFullTransactionId(xids[i]), GetActiveSnapshot()) &&
			sf_manifest_read(xids[i], &manifest))
			invisible = list_concat(invisible, manifest.entries);
	}
	if (xids != NULL)
		pfree(xids);
	if (invisible != NIL)
		qsort(list_head(invisible), list_length(invisible), sizeof(ListCell), compare_entries);
	return invisible;
}

/* Returns whether a file is among those that sf_invisible_files has returned. */
bool
sf_is_invisible(const List *invisible, const char *path, uint64 inode)
{
	ListCell key = {.ptr_value = &(SfManifestEntry){.inode = inode, .path = path}};

	return invisible != NIL && bsearch(&key, list_head(invisible), list_length(invisible),
									   sizeof(ListCell), compare_entries) != NULL;
}
