/*
 * new_file.c
 *		The life of a written file, from its hidden name to its own or to its removal.
 *
 * Each file is on a list from before it exists until its transaction ends. An abort removes the
 * files on the list under whichever name they have by then, with the folders made for them.
 *
 * An INSERT's files get their names, durably, before the commit record is written. A manifest keeps
 * them from queries that do not see the commit, and lets them be removed if a crash prevents it
 * (store/visibility.h).
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "access/xact.h"
#include "access/xlog.h"
#include "access/xloginsert.h"
#include "catalog/pg_control.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "common/printable.h"
#include "store/manifest.h"
#include "store/visibility.h"
#include "store/leftovers.h"
#include "store/new_file.h"

/* Another transaction's abort can remove an empty folder just as a file is to be made in it. */
#define CREATE_ATTEMPTS 20

typedef enum Stage
{
	PLANNED,
	BEING_WRITTEN,
	FINISHED,
	PUBLISHED
} Stage;

struct SfNewFile
{
	dlist_node node;
	const SfDestination *destination;
	SubTransactionId subtransaction;
	int existing_len; /* how much of its folder's path was there before */
	Stage stage;
	uint64 inode;
	char unique[SF_UNIQUE_NAME_LEN + 1];
	char partition[FLEXIBLE_ARRAY_MEMBER]; /* the folders beneath the fixed one */
};

/* This transaction's files, oldest first, in TopTransactionContext. */
static dlist_head new_files = DLIST_STATIC_INIT(new_files);

/* While the transaction commits: its id, and an empty hidden file that is not on the list. */
static FullTransactionId committing_xid;
static SfNewFile *marker;

/* Puts the unique part in place of a name's star. */
static void
fill_in_name(char out[PATH_MAX], const char *name, const char *unique)
{
	int before = (int) strcspn(name, "*");

	snprintf(out, PATH_MAX, "%.*s%s%s", before, name, unique, name + before + 1);
}

/* Returns a name such as a file would get now. */
char *
sf_sample_name(const char *name)
{
	char unique[SF_UNIQUE_NAME_LEN + 1];
	char sample[PATH_MAX];

	sf_make_unique_name(unique);
	fill_in_name(sample, name, unique);
	return pstrdup(sample);
}

/* The name that a file has at a stage. */
static void
name_at(char out[PATH_MAX], const SfNewFile *file, Stage stage)
{
	const SfDestination *destination = file->destination;
	char name[PATH_MAX];

	if (destination->replaces)
		strlcpy(name, stage == PUBLISHED ? destination->name : file->unique, PATH_MAX);
	else
		fill_in_name(name, destination->name, file->unique);
	if (stage == PUBLISHED)
		strlcpy(out, name, PATH_MAX);
	else
		sf_hidden_path(out, name, stage == FINISHED);
}

/* Describes a destination's fixed folder, or a partition folder beneath it. */
static void
locate(SfFolder *folder, const SfDestination *destination, const char *partition)
{
	folder->root = &destination->root;
	folder->fixed_len = (int) strlen(destination->folder);
	folder->len = snprintf(folder->path, PATH_MAX, "%s%s", destination->folder, partition);
}

const SfDestination *
sf_new_file_destination(const SfNewFile *file)
{
	return file->destination;
}

const char *
sf_new_file_partition(const SfNewFile *file)
{
	return file->partition;
}

/* Returns the path that a file has at a stage. */
static char *
path_at(const SfNewFile *file, Stage stage)
{
	int saved_errno = errno;
	char name[PATH_MAX];
	char *path;

	name_at(name, file, stage);
	path = psprintf("%s%s%s", file->destination->folder, file->partition, name);
	errno = saved_errno;
	return path;
}

/* Returns the path that a file will have in the end. */
char *
sf_new_file_path(const SfNewFile *file)
{
	return path_at(file, PUBLISHED);
}

/* Gives a file the name of a later stage. */
static void
move_to_stage(SfNewFile *file, Stage stage)
{
	SfFolder folder;
	char old_name[PATH_MAX];
	char new_name[PATH_MAX];
	int fd;
	bool renamed;

	name_at(old_name, file, file->stage);
	name_at(new_name, file, stage);
	locate(&folder, file->destination, file->partition);
	fd = sf_folder_open(&folder);
	renamed = fd >= 0 && renameat(fd, old_name, fd, new_name) == 0;
	if (fd >= 0)
		sf_close_quietly(fd);
	if (!renamed)
		ereport(ERROR,
				(errcode_for_file_access(), errmsg("could not rename a new file to \"%s\": %m",
												   sf_printable(sf_new_file_path(file)))));
	file->stage = stage;
}

/*
 * Makes a file's name durable, and the names of the folders above it. Those may be another
 * transaction's work, so all are flushed up to the fixed folder, except those of the previous file.
 */
static void
flush_folders(const SfNewFile *file, const SfNewFile *previous)
{
	SfFolder folder;
	int fixed_len = (int) strlen(file->destination->folder);
	int top_len = Min(fixed_len, file->existing_len);
	bool has_sibling = previous != NULL && previous->destination == file->destination;

	locate(&folder, file->destination, file->partition);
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
create_marker(void)
{
	const SfNewFile *oldest = dlist_head_element(SfNewFile, node, &new_files);
	SfNewFile *file = sf_new_file(oldest->destination, oldest->partition);

	close(sf_new_file_create(file));
	flush_folders(file, NULL);
	file->existing_len = oldest->existing_len;
	dlist_delete(&file->node);
	marker = file;
}

/* Ties the files to the transaction's id, in a way that outlasts a crash. */
static void
write_manifest(void)
{
	SfManifest manifest = {0};
	dlist_iter iterator;

	/* After a crash, an id that is not in the WAL would be given to another transaction. */
	committing_xid = GetTopFullTransactionId();
	XLogBeginInsert();
	XLogRegisterData((char *) &committing_xid, sizeof(committing_xid)); /* no record may be empty */
	XLogFlush(XLogInsert(RM_XLOG_ID, XLOG_NOOP));

	/* The marker is removed at the commit, so that must not be lost in a crash either. */
	ForceSyncCommit();

	create_marker();
	manifest.marker = sf_full_path(&marker->destination->root, path_at(marker, marker->stage));
	dlist_foreach(iterator, &new_files)
	{
		const SfNewFile *file = dlist_container(SfNewFile, node, iterator.cur);
		SfManifestEntry *entry = palloc(sizeof(SfManifestEntry));

		entry->inode = file->inode;
		entry->path = sf_full_path(&file->destination->root, sf_new_file_path(file));
		manifest.entries = lappend(manifest.entries, entry);
	}
	sf_manifest_write(committing_xid, &manifest);
}

/* Gives all files their own names. They stay on the list, because the commit can still fail. */
static void
publish_all(void)
{
	const SfNewFile *previous = NULL;
	dlist_iter iterator;

	write_manifest();
	dlist_foreach(iterator, &new_files)
	{
		SfNewFile *file = dlist_container(SfNewFile, node, iterator.cur);

		CHECK_FOR_INTERRUPTS();
		if (file->stage != FINISHED)
			elog(ERROR, "file \"%s\" is unfinished at commit", sf_new_file_path(file));
		move_to_stage(file, PUBLISHED);
	}
	dlist_foreach(iterator, &new_files)
	{
		const SfNewFile *file = dlist_container(SfNewFile, node, iterator.cur);

		CHECK_FOR_INTERRUPTS();
		flush_folders(file, previous);
		previous = file;
	}
}

/*
 * Removes a file and the folders that were made for it, and returns whether the file is gone. An
 * abort must not raise errors.
 */
static bool
remove_file(const SfNewFile *file)
{
	SfFolder folder;
	char name[PATH_MAX];
	bool is_gone = true;
	int fd;

	locate(&folder, file->destination, file->partition);
	if (file->stage != PLANNED)
	{
		name_at(name, file, file->stage);
		fd = sf_folder_open(&folder);
		is_gone = (fd >= 0 && unlinkat(fd, name, 0) == 0) || errno == ENOENT;
		if (!is_gone)
			ereport(WARNING,
					(errcode_for_file_access(), errmsg("could not remove file \"%s%s\": %m",
													   sf_printable(folder.path), name)));
		if (fd >= 0)
			close(fd);
		if (file->stage == PUBLISHED)
			sf_folder_flush(&folder);
	}
	sf_folder_remove_empty(&folder, file->existing_len);
	return is_gone;
}

/*
 * Removes the files of a subtransaction and its children, which have higher numbers. Returns
 * whether all are gone.
 */
static bool
remove_files_since(SubTransactionId subtransaction)
{
	bool all_gone = true;

	while (!dlist_is_empty(&new_files))
	{
		SfNewFile *file = dlist_tail_element(SfNewFile, node, &new_files);

		if (file->subtransaction < subtransaction)
			break;
		dlist_delete(&file->node);
		all_gone &= remove_file(file);
		pfree(file);
	}
	return all_gone;
}

/* Ends a transaction. If a file of an aborted one remains, the marker stays to keep it hidden. */
static void
end_transaction(bool has_committed)
{
	bool is_settled = has_committed || remove_files_since(InvalidSubTransactionId);

	if (marker != NULL && is_settled)
	{
		if (!has_committed)
			sf_manifest_set_undone(committing_xid);
		remove_file(marker);
	}
	marker = NULL;
	dlist_init(&new_files);
}

static void
on_transaction_event(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_PRE_COMMIT && !dlist_is_empty(&new_files))
		publish_all();
	else if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT)
		end_transaction(event == XACT_EVENT_COMMIT);
	else if (event == XACT_EVENT_PRE_PREPARE && !dlist_is_empty(&new_files))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot PREPARE a transaction that has inserted into a simd_fdw table")));
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
						void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		remove_files_since(own);
}

/* Returns a copy of a destination that lasts until the transaction ends, as its files need. */
const SfDestination *
sf_keep_destination(const SfDestination *destination)
{
	MemoryContext outer = MemoryContextSwitchTo(TopTransactionContext);
	SfDestination *copy = palloc(sizeof(SfDestination));

	*copy = *destination;
	copy->folder = pstrdup(destination->folder);
	copy->name = pstrdup(destination->name);
	copy->root.patterns = NIL;
	if (destination->definition != NULL)
		copy->definition = pstrdup(destination->definition);
	if (destination->root.directory != NULL)
		copy->root.directory = pstrdup(destination->root.directory);
	MemoryContextSwitchTo(outer);
	return copy;
}

/* Names a file in a kept destination, and puts it on the list. It does not exist yet. */
SfNewFile *
sf_new_file(const SfDestination *destination, const char *partition)
{
	static bool registered = false;
	size_t len = strlen(partition);
	SfNewFile *file;

	if (strlen(destination->folder) + len + NAME_MAX >= PATH_MAX)
		ereport(ERROR, (errcode(ERRCODE_NAME_TOO_LONG), errmsg("path of a new file is too long")));
	if (!registered)
	{
		RegisterXactCallback(on_transaction_event, NULL);
		RegisterSubXactCallback(on_subtransaction_event, NULL);
		registered = true;
	}
	file = MemoryContextAllocZero(TopTransactionContext, offsetof(SfNewFile, partition) + len + 1);
	file->destination = destination;
	file->subtransaction = GetCurrentSubTransactionId();
	file->existing_len = PATH_MAX;
	sf_make_unique_name(file->unique);
	memcpy(file->partition, partition, len);
	dlist_push_tail(&new_files, &file->node);
	return file;
}

/* Makes a file and the folders above it. Returns its descriptor, or -1. */
static int
try_to_create(SfNewFile *file)
{
	SfFolder folder;
	char name[PATH_MAX];
	int parent;
	int fd;

	locate(&folder, file->destination, file->partition);
	parent = file->destination->replaces ? sf_folder_open(&folder)
										 : sf_folder_make(&folder, &file->existing_len);
	if (parent < 0)
		return -1;
	name_at(name, file, BEING_WRITTEN);
	fd = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	sf_close_quietly(parent);
	return fd;
}

/* Reports errno for a file that could not be made. */
static void
refuse_creation(const SfNewFile *file)
{
	const SfDestination *destination = file->destination;
	const char *path = destination->replaces ? sf_new_file_path(file)
											 : psprintf("%s%s%s", destination->folder,
														file->partition, destination->name);
	const char *hint = NULL;

	sf_refuse_if_outside(&destination->root, path);
	if (errno == EACCES || errno == ENOENT)
		hint = "The file is written by the server's process, which must be able to make files in "
			   "its folder.";
	else if ((errno == ENOTDIR || errno == ELOOP) && destination->depth > 0)
		hint = "A partition's folder must be a real folder, not a symbolic link.";
	ereport(ERROR, (errcode_for_file_access(),
					errmsg("could not create file \"%s\": %m", sf_printable(path)),
					hint != NULL ? errhint("%s", hint) : 0));
}

/* Makes a file under its hidden name. The caller must account for the descriptor, and close it. */
int
sf_new_file_create(SfNewFile *file)
{
	SfFolder fixed;
	struct stat status;
	int fd = -1;

	/* This comes first, because the marker of a commit that crashed is a leftover too. */
	sf_settle_commits_if_due();
	locate(&fixed, file->destination, "");
	sf_remove_leftovers(&fixed, file->destination->depth);
	for (int i = 0; i < CREATE_ATTEMPTS && fd < 0 && (i == 0 || errno == ENOENT); i++)
		fd = try_to_create(file);
	if (fd < 0)
		refuse_creation(file);
	file->stage = BEING_WRITTEN;
	file->inode = fstat(fd, &status) == 0 ? status.st_ino : 0;
	return fd;
}

/* Opens a file again, and returns a descriptor as above, or -1. It raises no error. */
int
sf_new_file_open(const SfNewFile *file)
{
	SfFolder folder;
	char name[PATH_MAX];
	struct stat status;
	int parent;
	int fd;

	locate(&folder, file->destination, file->partition);
	if ((parent = sf_folder_open(&folder)) < 0)
		return -1;
	name_at(name, file, file->stage);
	fd = openat(parent, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	sf_close_quietly(parent);
	if (fd < 0 || (fstat(fd, &status) == 0 && status.st_ino == file->inode))
		return fd;

	/* Whoever can write to the folder has put another file in its place. */
	close(fd);
	errno = ENOENT;
	return -1;
}

/* Returns whether a query of this transaction may have seen a finished file. */
bool
sf_new_file_was_listed(const SfNewFile *file)
{
	char name[PATH_MAX];

	name_at(name, file, PUBLISHED);
	return sf_was_listed(name);
}

/* Shows a flushed file to the rest of its transaction. Others see it from the commit on. */
void
sf_new_file_await_commit(SfNewFile *file)
{
	move_to_stage(file, FINISHED);
}

/* Gives a flushed file its own name for good, whatever becomes of the transaction, and frees it. */
void
sf_new_file_publish_now(SfNewFile *file)
{
	move_to_stage(file, PUBLISHED);
	dlist_delete(&file->node);
	flush_folders(file, NULL);
	pfree(file);
}
