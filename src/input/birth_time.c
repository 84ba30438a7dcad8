/*
 * birth_time.c
 *		When a file was made, which tells it from an earlier one with the same inode.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "input/birth_time.h"

/* Headers older than Linux 4.11 lack statx. Its structure is the same on all machines. */
#if !defined(SYS_statx) && defined(__x86_64__)
#define SYS_statx 332
#elif !defined(SYS_statx) && defined(__aarch64__)
#define SYS_statx 291
#endif
#define WANTS_BIRTH_TIME 0x800

typedef struct Statx
{
	uint32 mask;
	char before[76];
	int64 birth_seconds;
	uint32 birth_nanoseconds;
	char after[164];
} Statx;

/* Finds a file's birth time since 1970. Returns false if its file system does not tell. */
bool
sf_birth_time(const SfRoot *root, const char *path, int64 *nanoseconds)
{
	int fd = sf_root_open(root, path, O_PATH);
	Statx status = {0};

	if (fd < 0)
		return false;
	(void) syscall(SYS_statx, fd, "", AT_EMPTY_PATH, WANTS_BIRTH_TIME, &status);
	close(fd);
	*nanoseconds = status.birth_seconds * INT64CONST(1000000000) + status.birth_nanoseconds;
	return (status.mask & WANTS_BIRTH_TIME) != 0 && *nanoseconds != 0;
}
