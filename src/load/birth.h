/*
 * birth.h
 *		When a file's inode was made, which tells it from an earlier file with the same number.
 */
#ifndef SF_LOAD_BIRTH_H
#define SF_LOAD_BIRTH_H

#include "input/files.h"

extern int64 sf_file_birth(const SfRoot *root, const SfFile *file);

#endif
