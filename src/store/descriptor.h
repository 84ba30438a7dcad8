/*
 * descriptor.h
 *		The descriptors that local files and programs are read and written through.
 *
 * They are counted as the server's external ones. Its transient ones will not do: they are closed
 * with the subtransaction that opened them, which a cursor can outlive.
 */
#ifndef SF_STORE_DESCRIPTOR_H
#define SF_STORE_DESCRIPTOR_H

#include <sys/stat.h>
#include <unistd.h>

extern void sf_prepare_descriptor(int *fd, const char *name);
extern void sf_close_descriptor(void *fd);
extern int sf_stat_and_close(int fd, struct stat *status);

/* Closes a descriptor, which may have failed to open, without changing errno. */
static inline void
sf_close_quietly(int fd)
{
	int saved = errno;

	if (fd >= 0)
		close(fd);
	errno = saved;
}

#endif
