/*
 * descriptor.h
 *		Closing a descriptor on the way out of a call that reports failure in errno.
 */
#ifndef SF_STORE_DESCRIPTOR_H
#define SF_STORE_DESCRIPTOR_H

#include <unistd.h>

/* Closes a descriptor without changing errno. */
static inline void
sf_close_quietly(int fd)
{
	int saved = errno;

	close(fd);
	errno = saved;
}

#endif
