/*
 * names.h
 *		From a header's label or a file's name to an identifier.
 */
#ifndef SF_SNIFF_NAMES_H
#define SF_SNIFF_NAMES_H

#include "nodes/pg_list.h"

extern bool sf_is_taken(const char *name, List *taken);
extern char *sf_make_name(const char *label, const char *fallback, List *taken);

#endif
