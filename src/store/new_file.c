/*
 * new_file.c
 *		The life of a written file, from its first byte to its publication or its removal.
 *
 * Each file is on a list from before it exists until its transaction ends.
 */
#include "postgres.h"

#include "access/xact.h"
#include "common/hashfn.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "store/new_file.h"
#include "store/files.h"

/* A file as it was before a subtransaction added to it. */
typedef struct SavedEnd
{
	SfNewFile *file;
	SubTransactionId subtransaction;
	SfFileEnd end;
} SavedEnd;

/* The latest file of a table's folder. */
typedef struct Latest
{
	uint64 hash;
	SfNewFile *file;
} Latest;

/* All of these are in TopTransactionContext, and the lists have the oldest first. */
static dlist_head new_files = DLIST_STATIC_INIT(new_files);
static List *stores; /* those that the transaction has written to */
static List *saved_ends;
static HTAB *latest_files;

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

/* Makes the name that a file will have in the end. */
void
sf_new_file_name(char out[PATH_MAX], const SfNewFile *file)
{
	if (file->destination->replaces)
		strlcpy(out, file->destination->name, PATH_MAX);
	else
		fill_in_name(out, file->destination->name, file->unique);
}

/* Returns the path that it will have. It leaves errno alone, for the sake of %m. */
char *
sf_new_file_path(const SfNewFile *file)
{
	int saved_errno = errno;
	char name[PATH_MAX];
	char *path;

	sf_new_file_name(name, file);
	path = psprintf("%s%s%s", file->destination->folder, file->partition, name);
	errno = saved_errno;
	return path;
}

static Latest *
search_latest_files(const SfDestination *destination, const char *partition, HASHACTION action)
{
	const char *definition = destination->definition;
	uint64 hash;

	if (latest_files == NULL || definition == NULL)
		return NULL;
	hash = hash_bytes_extended(
		(const unsigned char *) partition, (int) strlen(partition),
		hash_bytes_extended((const unsigned char *) definition, (int) strlen(definition), 0));
	return hash_search(latest_files, &hash, action, NULL);
}

/* Takes a file off the list, and frees it. */
static void
forget_file(SfNewFile *file)
{
	Latest *latest = search_latest_files(file->destination, file->partition, HASH_FIND);

	if (latest != NULL && latest->file == file)
		latest->file = NULL;
	dlist_delete(&file->node);
	if (file->state != NULL)
		pfree(file->state);
	pfree(file);
}

/* Undoes the work of a subtransaction and its children, which have higher numbers. */
static void
roll_back(SubTransactionId subtransaction)
{
	while (saved_ends != NIL && ((SavedEnd *) llast(saved_ends))->subtransaction >= subtransaction)
	{
		SavedEnd *saved = llast(saved_ends);

		saved->file->end = saved->end;
		saved->file->saved_in = InvalidSubTransactionId;
		saved->file->store->cut_back(saved->file);
		saved_ends = list_delete_last(saved_ends);
		pfree(saved);
	}
	while (!dlist_is_empty(&new_files))
	{
		SfNewFile *file = dlist_tail_element(SfNewFile, node, &new_files);

		if (file->subtransaction < subtransaction)
			break;
		if (file->state != NULL)
			file->store->discard(file);
		forget_file(file);
	}
}

/* Has a store publish its files. They stay on the list, because the commit can still fail. */
static void
publish_files_of(const SfStore *store)
{
	List *files = NIL;
	dlist_iter iterator;

	dlist_foreach(iterator, &new_files)
	{
		SfNewFile *file = dlist_container(SfNewFile, node, iterator.cur);

		if (!file->is_finished)
			elog(ERROR, "file \"%s\" is unfinished at commit", sf_new_file_path(file));
		if (file->store == store)
			files = lappend(files, file);
	}
	if (files != NIL)
		store->publish(files, true);
}

static void
end_transaction(bool has_committed)
{
	ListCell *cell;

	saved_ends = NIL;
	latest_files = NULL;
	if (!has_committed)
		roll_back(InvalidSubTransactionId);
	foreach (cell, stores)
		((const SfStore *) lfirst(cell))->end_transaction(has_committed);
	stores = NIL;
	dlist_init(&new_files);
}

static void
on_transaction_event(XactEvent event, void *argument)
{
	ListCell *cell;

	if (event == XACT_EVENT_PRE_COMMIT)
		foreach (cell, stores)
			publish_files_of(lfirst(cell));
	else if (event == XACT_EVENT_PRE_PREPARE && !dlist_is_empty(&new_files))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot PREPARE a transaction that has inserted into a simd_fdw table")));
	else if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
		end_transaction(event == XACT_EVENT_COMMIT);
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
						void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		roll_back(own);
}

/* Returns the store in which a path lies, or raises an error if that cannot be written. */
const SfStore *
sf_writable_store(const SfRoot *root, const char *path)
{
	const SfStore *store = sf_store_of(root, path);

	if (store->create == NULL)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("cannot write to a URL"),
						errhint("To write to S3, use a server with directory 's3://bucket', and a "
								"path beneath that.")));
	return store;
}

/*
 * Returns the destination of one file that takes the place of whatever has a path now, or raises an
 * error if it may not. The caller has checked the right to write in the root.
 */
SfDestination
sf_destination_of_path(SfRoot root, const char *path)
{
	const char *real_path = sf_writable_store(&root, path)->check_replaceable(&root, path);
	const char *name = sf_base_name(real_path);

	return (SfDestination){.root = root,
						   .folder = pnstrdup(real_path, name - real_path),
						   .name = name,
						   .replaces = true};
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
	copy->root.filter = NULL;
	if (destination->definition != NULL)
		copy->definition = pstrdup(destination->definition);
	if (destination->root.directory != NULL)
		copy->root.directory = pstrdup(destination->root.directory);
	MemoryContextSwitchTo(outer);
	return copy;
}

/* Names a file in a kept destination, and puts it on the list. Its store has yet to create it. */
SfNewFile *
sf_new_file(const SfDestination *destination, const char *partition)
{
	static bool registered = false;
	size_t len = strlen(partition);
	MemoryContext outer;
	SfNewFile *file;

	if (strlen(destination->folder) + len + NAME_MAX >= PATH_MAX)
		ereport(ERROR, (errcode(ERRCODE_NAME_TOO_LONG), errmsg("path of a new file is too long")));
	if (!registered)
	{
		RegisterXactCallback(on_transaction_event, NULL);
		RegisterSubXactCallback(on_subtransaction_event, NULL);
		registered = true;
	}
	outer = MemoryContextSwitchTo(TopTransactionContext);
	file = palloc0(offsetof(SfNewFile, partition) + len + 1);
	file->destination = destination;
	file->store = sf_store_of(&destination->root, destination->folder);
	file->subtransaction = file->saved_in = GetCurrentSubTransactionId();
	sf_make_unique_name(file->unique);
	memcpy(file->partition, partition, len);
	stores = list_append_unique_ptr(stores, unconstify(SfStore *, file->store));
	dlist_push_tail(&new_files, &file->node);
	MemoryContextSwitchTo(outer);
	return file;
}

/* Appends to a file that has been created or reopened. */
void
sf_new_file_write(SfNewFile *file, const char *data, size_t len)
{
	file->store->write(file, data, len);
	file->size += (int64) len;
}

/* Ends a file with its format's trailer, and offers that of a table to later statements. */
void
sf_new_file_finish(SfNewFile *file, const char *trailer, int len)
{
	HASHCTL control = {
		.keysize = sizeof(uint64), .entrysize = sizeof(Latest), .hcxt = TopTransactionContext};

	if (len > (int) sizeof(file->end.trailer))
		elog(ERROR, "trailer of %d bytes is too long", len);
	file->end = (SfFileEnd){.offset = file->size, .len = len};
	memcpy(file->end.trailer, trailer, len);
	sf_new_file_write(file, trailer, len);
	file->store->finish(file);
	file->is_finished = true;

	if (file->destination->definition == NULL || file->store->reopen == NULL)
		return;
	if (latest_files == NULL)
		latest_files = hash_create("simd_fdw shared files", 16, &control,
								   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	search_latest_files(file->destination, file->partition, HASH_ENTER)->file = file;
}

/* Publishes a finished file for good, whatever becomes of the transaction, and frees it. */
void
sf_new_file_publish_now(SfNewFile *file)
{
	file->store->publish(list_make1(file), false);
	forget_file(file);
}

/* Returns the finished file of a table's folder to which rows can be added now, or NULL. */
SfNewFile *
sf_find_shared_file(const SfDestination *destination, const char *partition)
{
	Latest *latest = search_latest_files(destination, partition, HASH_FIND);
	SfNewFile *file = latest != NULL ? latest->file : NULL;
	char name[PATH_MAX];

	if (file == NULL || strcmp(file->partition, partition) != 0 ||
		strcmp(file->destination->definition, destination->definition) != 0)
		return NULL;
	sf_new_file_name(name, file);
	return sf_was_listed(name) ? NULL : file;
}

/* Goes on with a file that has just been found, where its rows end. It must be finished again. */
void
sf_new_file_reopen(SfNewFile *file)
{
	if (file->saved_in != GetCurrentSubTransactionId())
	{
		MemoryContext outer = MemoryContextSwitchTo(TopTransactionContext);
		SavedEnd *saved = palloc(sizeof(SavedEnd));

		*saved = (SavedEnd){file, GetCurrentSubTransactionId(), file->end};
		saved_ends = lappend(saved_ends, saved);
		file->saved_in = saved->subtransaction;
		MemoryContextSwitchTo(outer);
	}
	file->size = file->end.offset;
	file->store->reopen(file);
}
