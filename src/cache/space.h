/*
 * space.h
 *		Adding files to the cache, within simd_fdw.cache_size.
 */
#ifndef SF_CACHE_SPACE_H
#define SF_CACHE_SPACE_H

#include <sys/uio.h>

typedef enum SfCacheWrite
{
	SF_CACHE_WRITTEN,
	SF_CACHE_BUSY,   /* another process has kept it locked */
	SF_CACHE_REFUSED /* there is no room, or the write has failed */
} SfCacheWrite;

extern void sf_cache_enforce_size(void);
extern SfCacheWrite sf_cache_write_file(Oid relid, const char *path, const struct iovec *parts,
										int nparts, bool may_use_reserve);

#endif
