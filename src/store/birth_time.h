/*
 * birth_time.h
 *		When a file was made, which tells it from an earlier one with the same inode.
 */
#ifndef SF_STORE_BIRTH_TIME_H
#define SF_STORE_BIRTH_TIME_H

#include "store/files.h"

extern int64 sf_birth_time(const SfRoot *root, const SfFile *file);

#endif
