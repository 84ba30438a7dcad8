/*
 * braces.h
 *		From a pattern with {a,b} to the patterns that it spells.
 */
#ifndef SF_STORE_BRACES_H
#define SF_STORE_BRACES_H

#include "nodes/pg_list.h"

extern List *sf_expand_braces(const char *pattern, bool report_errors);

#endif
