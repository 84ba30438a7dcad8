/*
 * path_match.h
 *		Whether a pattern matches a path, which need not exist.
 */
#ifndef SF_STORE_PATH_MATCH_H
#define SF_STORE_PATH_MATCH_H

#include "store/store.h"

/* Stands in a path for a partition's folder, whose name is not known yet. No real name is so. */
#define SF_SOME_PARTITION "."

extern bool sf_path_matches(const char *pattern, const char *path, const SfRoot *root);
extern bool sf_pattern_matches(const char *pattern, const char *path, const SfRoot *root);

#endif
