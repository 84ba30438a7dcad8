/*
 * folders.c
 *		Listing and removing the cache's folders.
 */
#include "postgres.h"

#include <sys/stat.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/lmgr.h"
#include "utils/syscache.h"

#include "cache/folders.h"
#include "store/files.h"

typedef void (*NameVisitor)(void *argument, const char *path, const char *name);

typedef struct Walk
{
	SfColumnFolderVisitor visitor;
	void *argument;
	SfColumnFolder folder;
	SfColumnFolder rows; /* of the same entry */
} Walk;

typedef struct Selection
{
	SfNameTest is_kept;
	void *argument;
} Selection;

char *
sf_cache_table_folder(Oid relid)
{
	return psprintf(SF_CACHE_FOLDER "/%u.%u", MyDatabaseId, relid);
}

/* Returns false if a name is not that of a table's folder. */
static bool
parse_table_name(const char *name, Oid *database, Oid *relid)
{
	char *end;

	*database = (Oid) strtoul(name, &end, 10);
	*relid = *end == '.' ? atooid(end + 1) : InvalidOid;
	return OidIsValid(*relid);
}

static void
visit_names(const char *folder, NameVisitor visitor, void *argument)
{
	DIR *names = AllocateDir(folder);
	char path[MAXPGPATH];

	for (struct dirent *found; (found = ReadDirExtended(names, folder, DEBUG5)) != NULL;)
	{
		CHECK_FOR_INTERRUPTS();
		if (found->d_name[0] != '.' &&
			snprintf(path, sizeof(path), "%s/%s", folder, found->d_name) < (int) sizeof(path))
			visitor(argument, path, found->d_name);
	}
	FreeDir(names);
}

/* A NameVisitor. Unlike the server's rmtree, it does not warn of what others add or remove. */
static void
remove_tree(void *argument, const char *path, const char *name)
{
	if (unlink(path) == 0 || errno == ENOENT)
		return;
	visit_names(path, remove_tree, NULL);
	(void) rmdir(path);
}

static void
visit_block(void *argument, const char *path, const char *name)
{
	Walk *walk = argument;
	struct stat status;

	if (stat(path, &status) != 0)
		return;
	walk->folder.size += status.st_size;
	walk->folder.disk_size += (int64) TYPEALIGN64(SF_DISK_PAGE, status.st_size);
}

/* The folder of the rows is held back, and counts as used after all the columns that need it. */
static void
visit_column(void *argument, const char *path, const char *name)
{
	Walk *walk = argument;
	SfColumnFolder *folder = &walk->folder;
	struct stat status;

	if (stat(path, &status) != 0)
		return;
	folder->attribute = (AttrNumber) strtol(name, NULL, 10);
	folder->size = 0;
	folder->disk_size = SF_DISK_PAGE;
	folder->last_used = sf_file_modified(&(SfFile){.mtime = sf_nanoseconds(status.st_mtim)});
	visit_names(path, visit_block, walk);

	walk->rows.last_used = Max(walk->rows.last_used, folder->last_used + 1);
	if (folder->attribute != SF_ROWS_ATTRIBUTE)
		walk->visitor(walk->argument, folder);
	else
	{
		walk->rows.size += folder->size;
		walk->rows.disk_size += folder->disk_size;
	}
}

static void
visit_entry(void *argument, const char *path, const char *name)
{
	Walk *walk = argument;

	walk->rows = (SfColumnFolder){.database = walk->folder.database,
								  .relid = walk->folder.relid,
								  .attribute = SF_ROWS_ATTRIBUTE,
								  .disk_size = (int64) 3 * SF_DISK_PAGE};
	strlcpy(walk->rows.entry, path, sizeof(walk->rows.entry));
	walk->folder = walk->rows;
	visit_names(path, visit_column, walk);
	walk->visitor(walk->argument, &walk->rows);
}

static void
visit_file(void *argument, const char *path, const char *name)
{
	visit_names(path, visit_entry, argument);
}

static void
visit_table(void *argument, const char *path, const char *name)
{
	Walk *walk = argument;

	if (parse_table_name(name, &walk->folder.database, &walk->folder.relid))
		visit_names(path, visit_file, walk);
}

/* Tells of every column's folder in the cluster. */
void
sf_cache_visit(SfColumnFolderVisitor visitor, void *argument)
{
	visit_names(SF_CACHE_FOLDER, visit_table, &(Walk){.visitor = visitor, .argument = argument});
}

/* Removes a column's folder, and those above it that are left empty. */
void
sf_cache_evict(const SfColumnFolder *folder)
{
	char path[MAXPGPATH];

	snprintf(path, sizeof(path), "%s/%d", folder->entry, folder->attribute);
	remove_tree(NULL, path, NULL);
	do
		get_parent_directory(path);
	while (strlen(path) > strlen(SF_CACHE_FOLDER) && rmdir(path) == 0);
}

static void
remove_unless_kept(void *argument, const char *path, const char *name)
{
	const Selection *selection = argument;

	if (!selection->is_kept(selection->argument, name))
		remove_tree(NULL, path, name);
}

/* Removes all from a folder but what a test wants to keep. */
void
sf_cache_keep_only(const char *folder, SfNameTest is_kept, void *argument)
{
	visit_names(folder, remove_unless_kept, &(Selection){is_kept, argument});
}

void
sf_cache_clear_table(Oid relid)
{
	remove_tree(NULL, sf_cache_table_folder(relid), NULL);
}

/* An SfNameTest. A table that another transaction is making cannot be seen, but is locked. */
static bool
may_exist(void *argument, const char *name)
{
	Oid database;
	Oid relid;

	if (!parse_table_name(name, &database, &relid))
		return true;
	if (database != MyDatabaseId)
		return SearchSysCacheExists1(DATABASEOID, ObjectIdGetDatum(database));
	if (SearchSysCacheExists1(RELOID, ObjectIdGetDatum(relid)) ||
		!ConditionalLockRelationOid(relid, AccessShareLock))
		return true;
	UnlockRelationOid(relid, AccessShareLock);
	return SearchSysCacheExists1(RELOID, ObjectIdGetDatum(relid));
}

/* Removes what is kept for databases that are gone, and for this one's tables that are. */
void
sf_cache_forget_dropped(void)
{
	sf_cache_keep_only(SF_CACHE_FOLDER, may_exist, NULL);
}
