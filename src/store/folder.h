/*
 * folder.h
 *		Opening, making, flushing and removing the folders that files are written to.
 *
 * The functions report failure as the system calls do, and allocate nothing, so a transaction that
 * is aborting can use them.
 */
#ifndef SF_STORE_FOLDER_H
#define SF_STORE_FOLDER_H

#include <limits.h>

#include "store/root.h"
#include "store/store.h"

typedef struct SfFolder
{
	const SfRoot *root;
	int fixed_len; /* so much of the path was given by an administrator, and may hold links */
	int len;
	char path[PATH_MAX]; /* empty, or ending in a slash */
} SfFolder;

extern int sf_folder_open(const SfFolder *folder);
extern int sf_folder_make(const SfFolder *folder, int *existing_len);
extern bool sf_folder_go_up(SfFolder *folder);
extern bool sf_folder_flush(const SfFolder *folder);
extern void sf_folder_remove_empty(SfFolder *folder, int existing_len);

/* In leftovers.c; this one allocates, and can be cancelled. */
extern void sf_remove_leftovers(const SfFolder *folder, int depth);

#endif
