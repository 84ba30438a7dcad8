/*
 * folder.c
 *		Opening, making, flushing and removing the folders that files are written to.
 *
 * Beneath the fixed folder, a path is walked one name at a time with O_NOFOLLOW. So no link is
 * followed there, even if it is put in place while a statement runs.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "storage/fd.h"

#include "store/folder.h"

/* As with the files of COPY TO, anyone who can reach a new folder may read it. */
#define FOLDER_MODE 0755

/* The length of the path of the folder above the one whose path has len bytes. */
static int
parent_len(const char *path, int len)
{
	for (len--; len > 0 && path[len - 1] != '/';)
		len--;
	return len;
}

/* Opens the folder whose path is the first len bytes of the fixed folder's. */
static int
open_fixed(const SfFolder *folder, int len)
{
	char path[PATH_MAX];

	strlcpy(path, folder->path, len + 1);
	return sf_root_open(folder->root, len > 0 ? path : ".", O_RDONLY | O_DIRECTORY);
}

/*
 * Goes from an open folder, whose path has len bytes, down to the end of the path. With
 * existing_len, it makes the folders that are missing.
 */
static int
descend(const SfFolder *folder, int fd, int len, int *existing_len)
{
	while (fd >= 0 && len < folder->len)
	{
		char name[PATH_MAX];
		int name_len = (int) strcspn(folder->path + len, "/");
		int parent = fd;
		bool made;

		strlcpy(name, folder->path + len, name_len + 1);
		made = existing_len != NULL && mkdirat(parent, name, FOLDER_MODE) == 0;
		if (made)
			*existing_len = Min(*existing_len, len);
		fd = existing_len != NULL && !made && errno != EEXIST
				 ? -1
				 : openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

		/* This undoes the server's umask, and keeps a setgid bit that the folder inherited. */
		if (made && fd >= 0)
		{
			struct stat status;

			if (fstat(fd, &status) == 0)
				fchmod(fd, status.st_mode | FOLDER_MODE);
		}
		sf_close_quietly(parent);
		len += name_len + 1;
	}
	return fd;
}

/* Returns a descriptor that the caller must soon close, or -1. */
int
sf_folder_open(const SfFolder *folder)
{
	return descend(folder, open_fixed(folder, folder->fixed_len), folder->fixed_len, NULL);
}

/*
 * Like sf_folder_open, but makes what is missing of the path. It lowers existing_len to the length
 * of the part that was there before, even if it then fails.
 */
int
sf_folder_make(const SfFolder *folder, int *existing_len)
{
	int len = folder->fixed_len;
	int fd;

	while ((fd = open_fixed(folder, len)) < 0 && errno == ENOENT && len > 1)
		len = parent_len(folder->path, len);
	return descend(folder, fd, len, existing_len);
}

/* Moves to the folder above, and returns false if the path names none. */
bool
sf_folder_go_up(SfFolder *folder)
{
	if (folder->len <= 1)
		return false;
	folder->len = parent_len(folder->path, folder->len);
	folder->fixed_len = Min(folder->fixed_len, folder->len);
	folder->path[folder->len] = '\0';
	return true;
}

/* Makes a folder's entries durable. Like the server, it excuses file systems that cannot. */
bool
sf_folder_flush(const SfFolder *folder)
{
	int fd = sf_folder_open(folder);
	bool flushed = fd >= 0 && (pg_fsync(fd) == 0 || errno == EINVAL || errno == EBADF);

	sf_close_quietly(fd);
	return flushed;
}

/* Removes the folders that sf_folder_make made, as far as they are empty. It changes the folder. */
void
sf_folder_remove_empty(SfFolder *folder, int existing_len)
{
	while (folder->len > existing_len)
	{
		char name[PATH_MAX];
		int start = parent_len(folder->path, folder->len);
		int parent;

		strlcpy(name, folder->path + start, folder->len - start);
		if (!sf_folder_go_up(folder))
			return;
		parent = sf_folder_open(folder);
		if (parent >= 0)
		{
			unlinkat(parent, name, AT_REMOVEDIR);
			close(parent);
		}
	}
}
