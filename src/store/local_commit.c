/*
 * local_commit.c
 *		Giving written local files their own names, or removing them.
 *
 * An INSERT's files get their names, durably, before the commit record is written. A manifest keeps
 * them from queries that do not see the commit, and lets them be removed if a crash prevents it
 * (visibility.h).
 */
#include "postgres.h"

#include "access/xact.h"
#include "access/xlog.h"
#include "access/xloginsert.h"
#include "catalog/pg_control.h"
#include "miscadmin.h"

#include "common/printable.h"
#include "store/local.h"
#include "store/local_write.h"
#include "store/manifest.h"

/* While the transaction commits: its id, and an empty hidden file that is not on the list. */
static FullTransactionId committing_xid;
static SfNewFile *marker;

/*
 * Makes a file's name durable, and the names of the folders above it. Those may be another
 * transaction's work, so all are flushed up to the fixed folder, except those of the previous file.
 */
static void
flush_folders(const SfNewFile *file, const SfNewFile *previous)
{
	SfFolder folder;
	int fixed_len = (int) strlen(file->destination->folder);
	int top_len = Min(fixed_len, sf_local_file(file)->existing_len);
	bool has_sibling = previous != NULL && previous->destination == file->destination;

	sf_locate_folder(&folder, file);
	do
	{
		if (has_sibling && folder.len >= fixed_len &&
			strncmp(previous->partition, file->partition, folder.len - fixed_len) == 0)
			continue;
		if (!sf_folder_flush(&folder))
			ereport(ERROR, (errcode_for_file_access(), errmsg("could not fsync folder \"%s\": %m",
															  sf_printable(folder.path))));
	} while (folder.len > top_len && sf_folder_go_up(&folder));
}

/* Makes the marker beside the oldest file. An abort removes it last. */
static void
create_marker(const SfNewFile *oldest)
{
	SfNewFile *file = sf_new_file(oldest->destination, oldest->partition);

	sf_local_create(file);
	sf_close_descriptor(&sf_local_file(file)->fd);
	flush_folders(file, NULL);
	sf_local_file(file)->existing_len = sf_local_file(oldest)->existing_len;
	dlist_delete(&file->node);
	marker = file;
}

/* Ties the files to the transaction's id, in a way that outlasts a crash. */
static void
write_manifest(List *files)
{
	SfManifest manifest = {0};
	char name[PATH_MAX];
	ListCell *cell;

	/* After a crash, an id that is not in the WAL would be given to another transaction. */
	committing_xid = GetTopFullTransactionId();
	XLogBeginInsert();
	XLogRegisterData((char *) &committing_xid, sizeof(committing_xid)); /* no record may be empty */
	XLogFlush(XLogInsert(RM_XLOG_ID, XLOG_NOOP));

	/* The marker is removed at the commit, so that must not be lost in a crash either. */
	ForceSyncCommit();

	create_marker(linitial(files));
	sf_name_at_stage(name, marker, SF_STAGE_BEING_WRITTEN);
	manifest.marker =
		sf_full_path(&marker->destination->root,
					 psprintf("%s%s%s", marker->destination->folder, marker->partition, name));
	foreach (cell, files)
	{
		const SfNewFile *file = lfirst(cell);
		SfManifestEntry *entry = palloc(sizeof(SfManifestEntry));

		entry->inode = sf_local_file(file)->inode;
		entry->path = sf_full_path(&file->destination->root, sf_new_file_path(file));
		manifest.entries = lappend(manifest.entries, entry);
	}
	sf_manifest_write(committing_xid, &manifest);
}

/* SfStore.publish. */
void
sf_local_publish(List *files, bool with_commit)
{
	const SfNewFile *previous = NULL;
	ListCell *cell;

	foreach (cell, files)
		sf_flush_additions(lfirst(cell));
	if (with_commit)
		write_manifest(files);
	foreach (cell, files)
	{
		CHECK_FOR_INTERRUPTS();
		sf_move_to_stage(lfirst(cell), SF_STAGE_PUBLISHED);
		sf_local_file(lfirst(cell))->is_kept = !with_commit;
	}
	foreach (cell, files)
	{
		flush_folders(lfirst(cell), previous);
		previous = lfirst(cell);

		/* What is published for good is past being cancelled. */
		if (with_commit)
			CHECK_FOR_INTERRUPTS();
	}
}

/* SfStore.discard. The folders that were made for the file go too. */
void
sf_local_discard(SfNewFile *file)
{
	SfLocalFile *local = file->state;
	SfFolder folder;
	char name[PATH_MAX];

	sf_close_descriptor(&local->fd);
	sf_locate_folder(&folder, file);
	if (local->stage != SF_STAGE_PLANNED && !local->is_kept)
	{
		int fd;

		sf_name_at_stage(name, file, local->stage);
		fd = sf_folder_open(&folder);
		if ((fd < 0 || unlinkat(fd, name, 0) != 0) && errno != ENOENT)
		{
			ereport(WARNING,
					(errcode_for_file_access(), errmsg("could not remove file \"%s%s\": %m",
													   sf_printable(folder.path), name)));
			marker = NULL; /* it must stay, to keep this file hidden */
		}
		sf_close_quietly(fd);
		if (local->stage == SF_STAGE_PUBLISHED)
			sf_folder_flush(&folder);
	}
	sf_folder_remove_empty(&folder, local->existing_len);
}

/* SfStore.end_transaction. */
void
sf_local_end_transaction(bool has_committed)
{
	if (marker == NULL)
		return;
	if (!has_committed)
		sf_manifest_set_undone(committing_xid);
	sf_local_discard(marker);
	marker = NULL;
}
