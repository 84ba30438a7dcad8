/*
 * root.c
 *		The system calls that take a path, confined to a server's directory if it has one.
 */
#include "postgres.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/file_perm.h"
#include "miscadmin.h"
#include "storage/fd.h"

#include "common/options.h"
#include "common/printable.h"
#include "store/hidden_names.h"
#include "store/links.h"
#include "store/root.h"

/* The C library has no openat2, and headers older than Linux 5.6 lack its fixed numbers. */
#define OPENAT2 437
#define NO_MAGIC_LINKS 0x02
#define BENEATH 0x08

typedef struct OpenHow
{
	uint64 flags;
	uint64 mode;
	uint64 resolve;
} OpenHow;

/* Returns whether paths are confined. If they are not, someone must have the right to any file. */
static bool
is_confined(const SfRoot *root)
{
	if (root->directory == NULL && !root->is_authorized)
		sf_require_file_privilege("read a file outside a server's directory");
	return root->directory != NULL;
}

/* Opens a path beneath a directory. The kernel asks for a retry if a rename raced with "..". */
static int
open_beneath(const char *directory, const char *path, int flags)
{
	OpenHow how = {.flags = flags,
				   .mode = (flags & O_CREAT) != 0 ? pg_file_create_mode : 0,
				   .resolve = BENEATH | NO_MAGIC_LINKS};
	int folder = BasicOpenFile(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int fd;

	if (folder < 0)
		return -1;
	do
		fd = (int) syscall(OPENAT2, folder, path, &how, sizeof(how));
	while (fd < 0 && errno == EAGAIN && !INTERRUPTS_PENDING_CONDITION());
	sf_close_quietly(folder);
	return fd;
}

/* Returns whether the kernel answers openat2 at all, by a call that it must find invalid. */
static bool
has_openat2(void)
{
	int saved = errno;
	bool answers = syscall(OPENAT2, AT_FDCWD, "", NULL, 0) < 0 && errno == EINVAL;

	errno = saved;
	return answers;
}

/* Opens exactly this path. */
static int
open_path(const SfRoot *root, const char *path, int flags)
{
	if (is_confined(root))
		return open_beneath(root->directory, path, flags | O_CLOEXEC);
	return sf_open_match(root->patterns, path, flags | O_CLOEXEC);
}

/*
 * Works like BasicOpenFile: the caller must account for the descriptor, and close it. To create,
 * rename or remove files, open their folder with O_DIRECTORY and use the *at() calls on bare names.
 */
int
sf_root_open(const SfRoot *root, const char *path, int flags)
{
	char hidden[PATH_MAX];
	int fd = open_path(root, path, flags);

	return fd < 0 && sf_may_be_uncommitted(path, hidden) ? open_path(root, hidden, flags) : fd;
}

/* O_PATH finds a file without opening it, so a FIFO's writer notices nothing. */
static int
stat_beneath(const SfRoot *root, const char *path, int flags, struct stat *status)
{
	return sf_stat_and_close(open_beneath(root->directory, path, O_PATH | O_CLOEXEC | flags),
							 status);
}

static int
stat_path(const SfRoot *root, const char *path, struct stat *status)
{
	return is_confined(root) ? stat_beneath(root, path, 0, status) : stat(path, status);
}

int
sf_root_stat(const SfRoot *root, const char *path, struct stat *status)
{
	char hidden[PATH_MAX];

	if (stat_path(root, path, status) == 0)
		return 0;
	return sf_may_be_uncommitted(path, hidden) ? stat_path(root, hidden, status) : -1;
}

int
sf_root_lstat(const SfRoot *root, const char *path, struct stat *status)
{
	return is_confined(root) ? stat_beneath(root, path, O_NOFOLLOW, status) : lstat(path, status);
}

/* Works like access(R_OK). Beneath a directory only opening tells, which a FIFO is spared. */
bool
sf_root_can_read(const SfRoot *root, const char *path)
{
	struct stat status;
	int fd;

	if (!is_confined(root) && access(path, R_OK) == 0)
		return true;
	if ((!is_confined(root) && errno != ENOENT) || sf_root_stat(root, path, &status) != 0)
		return false;
	if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
		return true;
	fd = sf_root_open(root, path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
	sf_close_quietly(fd);
	return fd >= 0;
}

/* Appends the remaining names of a folder to a list, and returns 0 or the errno of a failure. */
static int
read_names(DIR *handle, List **names)
{
	for (;;)
	{
		struct dirent *entry;
		const char *name;

		CHECK_FOR_INTERRUPTS();
		errno = 0;
		if ((entry = readdir(handle)) == NULL)
			return errno;
		name = sf_visible_name(entry->d_name);
		if (name != NULL && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
			*names = lappend(*names, pstrdup(name));
	}
}

/* Sets names to those in a folder, in no order and without "." and "..". */
bool
sf_root_list(const SfRoot *root, const char *folder, List **names)
{
	int fd = sf_root_open(root, folder, O_RDONLY | O_DIRECTORY);
	DIR *handle = fd >= 0 ? fdopendir(fd) : NULL;
	volatile int failure = 0;

	*names = NIL;
	if (handle == NULL)
	{
		sf_close_quietly(fd);
		return false;
	}
	PG_TRY();
	{
		failure = read_names(handle, names);
	}
	PG_FINALLY();
	{
		closedir(handle);
	}
	PG_END_TRY();
	errno = failure;
	return failure == 0;
}

/* After one of the calls above has failed, raises an error if it could not keep within the root. */
void
sf_refuse_if_outside(const SfRoot *root, const char *path)
{
	if (root->directory != NULL && errno == EXDEV)
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				 errmsg("path \"%s\" leads outside the server's directory", sf_printable(path)),
				 errhint("The path, and any symbolic link on it, must be relative and stay "
						 "beneath the directory.")));
	if (root->patterns != NIL && errno == EXDEV)
		sf_refuse_link(path);
	if (root->directory != NULL && (errno == ENOSYS || errno == EPERM) && !has_openat2())
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("could not open \"%s\" beneath the server's directory: %m", sf_printable(path)),
			 errdetail("The system call openat2 is not available."),
			 errhint("It needs Linux 5.6 or later, and a seccomp filter, such as that of a "
					 "container or a systemd unit, must allow it.")));
}
