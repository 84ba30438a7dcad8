/*
 * birth.c
 *		When a file's inode was made, which tells it from an earlier file with the same number.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "load/birth.h"
#include "load/load.h"

/* Headers from before Linux 4.11 lack statx. Servers are still built with them, as by conda. */
#if defined(SYS_statx)
#define STATX SYS_statx
#elif defined(__x86_64__)
#define STATX 332
#elif defined(__aarch64__)
#define STATX 291
#else
#define STATX (-1)
#endif

#define WANTS_INODE 0x100
#define WANTS_BIRTH 0x800

/* The kernel's struct statx. */
typedef struct Status
{
	uint32 mask;
	char before_inode[28];
	uint64 inode;
	char before_birth[40];
	int64 birth_seconds;
	uint32 birth_nanoseconds;
	char rest[164];
} Status;

StaticAssertDecl(sizeof(Status) == 256, "struct statx has 256 bytes");

/* Returns nanoseconds since 1970; or 0 if the file is gone, or the system does not tell. */
int64
sf_file_birth(const SfRoot *root, const SfFile *file)
{
	int fd = sf_root_open(root, file->path, O_PATH);
	Status status = {0};

	if (fd < 0)
		return 0;
	syscall(STATX, fd, "", AT_EMPTY_PATH, WANTS_INODE | WANTS_BIRTH, &status);
	close(fd);
	if ((status.mask & WANTS_BIRTH) == 0 || status.inode != file->inode)
		return 0;
	return status.birth_seconds * SF_NS_PER_SECOND + status.birth_nanoseconds;
}
