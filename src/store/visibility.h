/*
 * visibility.h
 *		Showing a transaction's files to just those queries that see its other changes.
 *
 * Files get their names before their transaction commits, so that a committed file is an ordinary
 * one, which needs nothing of this cluster to be read. Until every snapshot sees the commit, a
 * manifest (manifest.h) ties the files to the transaction, and a listing leaves out those that its
 * snapshot does not see. If a crash comes between the renaming and the commit, the next session
 * that meets a written file removes them, as a rollback would have.
 *
 * To hide a committed file would be worse than to show an uncommitted one, so a file is shown
 * unless all the evidence is there. In a backup or a clone, a transaction can count as aborted that
 * went on to commit in the original. So the manifest must be the very file that was written, and
 * the transaction's marker must still lie beside its files. A copy of a file has another inode than
 * the manifest says. And nothing is known of a transaction whose commit log has been truncated.
 */
#ifndef SF_STORE_VISIBILITY_H
#define SF_STORE_VISIBILITY_H

#include "nodes/pg_list.h"

extern List *sf_settle_commits(void);
extern void sf_settle_commits_if_due(void);
extern List *sf_invisible_files(List *aborted);
extern bool sf_is_invisible(const List *invisible, const char *path, uint64 inode);

#endif
