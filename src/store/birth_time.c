/*
 * birth_time.c
 *		When a file was made, which tells it from an earlier one with the same inode.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "store/local.h"

/* Headers older than Linux 4.11 lack statx. Its structure is the same on all machines. */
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

typedef struct Statx
{
	uint32 mask;
	char before_inode[28];
	uint64 inode;
	char before_birth[40];
	int64 birth_seconds;
	uint32 birth_nanoseconds;
	char rest[164];
} Statx;

StaticAssertDecl(sizeof(Statx) == 256, "struct statx has 256 bytes");

/* SfStore.birth. */
int64
sf_local_birth(const SfRoot *root, const SfFile *file)
{
	int fd = sf_root_open(root, file->path, O_PATH);
	Statx status = {0};

	if (fd < 0)
		return 0;
	(void) syscall(STATX, fd, "", AT_EMPTY_PATH, WANTS_INODE | WANTS_BIRTH, &status);
	close(fd);
	if ((status.mask & WANTS_BIRTH) == 0 || status.inode != file->identity.number)
		return 0;
	return status.birth_seconds * SF_NS_PER_SECOND + status.birth_nanoseconds;
}
