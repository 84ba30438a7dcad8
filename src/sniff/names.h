/*
 * names.h
 *		Making identifiers from labels and file names, and comparing labels.
 */
#ifndef SF_SNIFF_NAMES_H
#define SF_SNIFF_NAMES_H

#include "nodes/pg_list.h"

extern bool sf_is_taken(const char *name, List *taken);
extern char *sf_make_name(const char *label, const char *fallback, List *taken);
extern bool sf_are_distinct(List *labels);
extern bool sf_has_label(List *labels, const char *label);
extern int sf_label_distance(const char *one, const char *other);

#endif
