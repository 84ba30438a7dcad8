/*
 * local.h
 *		The store of local files. Nothing outside this folder includes it.
 *
 * local.c		the table, and reading			root.c			system calls within a directory
 * local_list.c	patterns						links.c			symbolic links that wildcards match
 * birth_time.c	when a file was made			visibility.c	which written files a query sees
 */
#ifndef SF_STORE_LOCAL_H
#define SF_STORE_LOCAL_H

#include "store/root.h"
#include "store/store.h"

extern SfFile sf_file_from_stat(const char *path, const struct stat *status);
extern List *sf_local_list(const SfRoot *root, const char *filename, bool report_errors);
extern int64 sf_local_birth(const SfRoot *root, const SfFile *file);

#endif
