/*
 * pattern.h
 *		Whether a table's pattern would find a file that does not exist yet.
 */
#ifndef SF_WRITE_PATTERN_H
#define SF_WRITE_PATTERN_H

#include "store/new_file.h"

/* The depth of a table whose partition columns are not known. */
#define SF_ANY_DEPTH (-1)

extern void sf_check_may_match(const char *pattern, const SfDestination *destination, int depth);
extern void sf_check_matches(const char *pattern, const SfNewFile *file);

#endif
