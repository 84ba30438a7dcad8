/*
 * root.h
 *		Where a path is resolved: beneath a server's directory, or anywhere.
 *
 * Every stat, listing and open of a local path that a user gave goes through these functions, and
 * never straight to the C library. Beneath a directory the kernel resolves the path (openat2 with
 * RESOLVE_BENEATH), so there is no moment between a check and a use in which a link could be
 * swapped in. A path that leads outside fails with EXDEV, whether or not anything is there.
 * Without a directory, an open fails in the same way if a link leads out of a pattern (links.h).
 *
 * A table's root is options->root, and sf_root_of_server gives a server's. A root that is all zeros
 * works only for a user with pg_read_server_files, so forgetting to pass one on opens no hole.
 */
#ifndef SF_STORE_ROOT_H
#define SF_STORE_ROOT_H

#include <sys/stat.h>

#include "common/server_options.h"
#include "store/descriptor.h"

/* These report failure as the system calls do, in errno. */
extern int sf_root_open(const SfRoot *root, const char *path, int flags);
extern int sf_root_stat(const SfRoot *root, const char *path, struct stat *status);
extern int sf_root_lstat(const SfRoot *root, const char *path, struct stat *status);
extern bool sf_root_can_read(const SfRoot *root, const char *path);
extern bool sf_root_list(const SfRoot *root, const char *folder, List **names);

extern void sf_refuse_if_outside(const SfRoot *root, const char *path);

#endif
