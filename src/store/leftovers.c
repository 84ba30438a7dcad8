/*
 * leftovers.c
 *		Removing the hidden files that a crash has left behind.
 *
 * A session that ends in any other way removes its own files, and a crash ends all sessions. So a
 * session need look at a folder only once. Leftovers are harmless, and failures are ignored.
 */
#include "postgres.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/hashfn.h"
#include "miscadmin.h"

#include "store/folder.h"
#include "store/hidden_names.h"

#define REMEMBERED_FOLDERS 1024

static bool clean_folder(int fd, int depth);

/* Removes an entry that is a leftover, or a name=value folder that holds nothing else. */
static bool
clean_entry(int folder, const char *name, int depth)
{
	CHECK_FOR_INTERRUPTS();
	if (sf_is_leftover(name))
		return unlinkat(folder, name, 0) == 0;
	return depth > 0 && strchr(name, '=') != NULL &&
		   clean_folder(openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC),
						depth - 1) &&
		   unlinkat(folder, name, AT_REMOVEDIR) == 0;
}

/*
 * Cleans and closes a folder, which may have failed to open. Returns whether it removed anything.
 */
static bool
clean_folder(int fd, int depth)
{
	DIR *handle = fd >= 0 ? fdopendir(fd) : NULL;
	volatile bool removed = false;

	if (handle == NULL)
	{
		sf_close_quietly(fd);
		return false;
	}
	PG_TRY();
	{
		for (const struct dirent *entry; (entry = readdir(handle)) != NULL;)
			if (clean_entry(fd, entry->d_name, depth))
				removed = true;
	}
	PG_FINALLY();
	{
		closedir(handle);
	}
	PG_END_TRY();
	return removed;
}

/* Cleans a folder and depth levels of partition folders, unless this session has done so before. */
void
sf_remove_leftovers(const SfFolder *folder, int depth)
{
	static uint64 cleaned[REMEMBERED_FOLDERS];
	const char *path = sf_full_path(folder->root, folder->path);
	uint64 hash = hash_bytes_extended((const unsigned char *) path, (int) strlen(path), depth);

	if (cleaned[hash % REMEMBERED_FOLDERS] == hash)
		return;
	clean_folder(sf_folder_open(folder), depth);
	cleaned[hash % REMEMBERED_FOLDERS] = hash;
}
