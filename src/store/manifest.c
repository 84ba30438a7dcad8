/*
 * manifest.c
 *		Which files a transaction has written, kept for as long as a query may not see them all.
 *
 * The file has a header, the marker's path, and then an inode and a path for each entry. A path
 * ends in a NUL. A table would not do, since the rows of an aborted transaction are vacuumed away.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/stringinfo.h"
#include "storage/fd.h"

#include "store/manifest.h"

#define FOLDER "simd_fdw_commits"

typedef struct Header
{
	uint64 is_undone; /* the only part that ever changes */
	uint64 own_inode; /* a manifest in a backup or a clone has another */
} Header;

static void
path_of(char out[MAXPGPATH], FullTransactionId xid)
{
	snprintf(out, MAXPGPATH, FOLDER "/" UINT64_FORMAT, U64FromFullTransactionId(xid));
}

/* Reports errno for a manifest. */
static void
refuse(const char *verb, const char *path)
{
	ereport(ERROR, (errcode_for_file_access(), errmsg("could not %s \"%s\": %m", verb, path)));
}

/* Writes a manifest, and flushes it to disk. */
void
sf_manifest_write(FullTransactionId xid, const SfManifest *manifest)
{
	char path[MAXPGPATH];
	struct stat status = {0};
	FILE *file;
	ListCell *cell;

	if (MakePGDirectory(FOLDER) == 0)
		fsync_fname_ext(".", true, false, ERROR);
	path_of(path, xid);
	if ((file = AllocateFile(path, PG_BINARY_W)) == NULL || fstat(fileno(file), &status) != 0)
		refuse("create file", path);

	fwrite(&(Header){.own_inode = status.st_ino}, sizeof(Header), 1, file);
	fwrite(manifest->marker, strlen(manifest->marker) + 1, 1, file);
	foreach (cell, manifest->entries)
	{
		const SfManifestEntry *entry = lfirst(cell);

		fwrite(&entry->inode, sizeof(entry->inode), 1, file);
		fwrite(entry->path, strlen(entry->path) + 1, 1, file);
	}
	if (fflush(file) != 0 || ferror(file) || pg_fsync(fileno(file)) != 0 || FreeFile(file) != 0)
		refuse("write to file", path);
	fsync_fname_ext(FOLDER, true, false, ERROR);
}

/* Reads a path, or returns NULL if the file ends first. */
static char *
read_path(FILE *file)
{
	StringInfoData buffer;
	char *path;
	int c;

	initStringInfo(&buffer);
	while ((c = getc(file)) > 0)
		appendStringInfoChar(&buffer, (char) c);
	path = c == 0 ? pstrdup(buffer.data) : NULL;
	pfree(buffer.data);
	return path;
}

/*
 * Reads a manifest. Returns false if it is gone, or if it has been copied and so proves nothing.
 * One that is cut short may lack entries, but then none of its files has been renamed.
 */
bool
sf_manifest_read(FullTransactionId xid, SfManifest *manifest)
{
	char path[MAXPGPATH];
	struct stat status = {0};
	SfManifestEntry entry;
	Header header = {0};
	FILE *file;
	bool is_valid;

	*manifest = (SfManifest){0};
	path_of(path, xid);
	if ((file = AllocateFile(path, PG_BINARY_R)) == NULL && errno == ENOENT)
		return false;
	if (file == NULL || fstat(fileno(file), &status) != 0)
		refuse("open file", path);

	is_valid = fread(&header, sizeof(header), 1, file) == 1 && header.own_inode == status.st_ino &&
			   (manifest->marker = read_path(file)) != NULL;
	manifest->is_undone = header.is_undone != 0;
	while (is_valid && fread(&entry.inode, sizeof(entry.inode), 1, file) == 1 &&
		   (entry.path = read_path(file)) != NULL)
		manifest->entries =
			lappend(manifest->entries, memcpy(palloc(sizeof(entry)), &entry, sizeof(entry)));
	if (ferror(file))
		refuse("read file", path);
	FreeFile(file);
	return is_valid;
}

/* Notes that a transaction's files have been removed. A failure only keeps the manifest longer. */
void
sf_manifest_set_undone(FullTransactionId xid)
{
	const uint64 is_undone = 1;
	char path[MAXPGPATH];
	int fd;

	path_of(path, xid);
	if ((fd = BasicOpenFile(path, O_WRONLY | PG_BINARY)) < 0)
		return;
	if (write(fd, &is_undone, sizeof(is_undone)) < 0)
		ereport(LOG,
				(errcode_for_file_access(), errmsg("could not write to file \"%s\": %m", path)));
	close(fd);
}

/* Removes a manifest, unless another session already has. */
void
sf_manifest_remove(FullTransactionId xid)
{
	char path[MAXPGPATH];

	path_of(path, xid);
	if (unlink(path) != 0 && errno != ENOENT)
		ereport(LOG, (errcode_for_file_access(), errmsg("could not remove file \"%s\": %m", path)));
}

/* Sets xids to an array of the transactions that have a manifest, and returns their number. */
int
sf_list_manifests(FullTransactionId **xids)
{
	DIR *folder = AllocateDir(FOLDER);
	int room = 8;
	int count = 0;

	*xids = NULL;
	if (folder == NULL && errno == ENOENT)
		return 0;
	for (const struct dirent *entry; (entry = ReadDir(folder, FOLDER)) != NULL;)
	{
		if (entry->d_name[strspn(entry->d_name, "0123456789")] != '\0')
			continue;
		if (count == 0)
			*xids = palloc(sizeof(FullTransactionId) * room);
		else if (count == room)
			*xids = repalloc(*xids, sizeof(FullTransactionId) * (room *= 2));
		(*xids)[count++] = FullTransactionIdFromU64(strtou64(entry->d_name, NULL, 10));
	}
	FreeDir(folder);
	return count;
}
