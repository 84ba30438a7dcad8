/*
 * descriptor.c
 *		The descriptors that local files and programs are read and written through.
 */
#include "postgres.h"

#include "storage/fd.h"

#include "store/descriptor.h"
#include "store/stream.h"

/* Closes the external descriptor in an int, if there is one. */
void
sf_close_descriptor(void *fd)
{
	if (*(int *) fd < 0)
		return;
	sf_close_quietly(*(int *) fd);
	*(int *) fd = -1;
	ReleaseExternalFD();
}

/*
 * Gets the server's leave to open a source. The caller then puts its descriptor in *fd, and calls
 * ReserveExternalFD. The current memory context closes it.
 */
void
sf_prepare_descriptor(int *fd, const char *name)
{
	*fd = -1;
	sf_call_on_reset(sf_close_descriptor, fd);
	if (!AcquireExternalFD())
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_RESOURCES),
						errmsg("could not open \"%s\": too many scans are open", name),
						errdetail("Each open scan holds a file descriptor, and a session can spare "
								  "about a third of max_files_per_process for that."),
						errhint("Close some cursors, or raise max_files_per_process.")));
	ReleaseExternalFD();
}

/* Works like fstat, and closes the descriptor, which may have failed to open. */
int
sf_stat_and_close(int fd, struct stat *status)
{
	int result;

	if (fd < 0)
		return -1;
	result = fstat(fd, status);
	sf_close_quietly(fd);
	return result;
}
