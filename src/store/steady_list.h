/*
 * steady_list.h
 *		A list of files that no rename has torn.
 */
#ifndef SF_STORE_STEADY_LIST_H
#define SF_STORE_STEADY_LIST_H

#include "store/files.h"

extern List *sf_list_table(const SfOptions *options);
extern int64 sf_folder_modified(const SfRoot *root, const SfFile *file);
extern char *sf_folder_of(const SfFile *file);

#endif
