/*
 * names.h
 *		Making identifiers from labels and file names, and comparing labels.
 */
#ifndef SF_SNIFF_NAMES_H
#define SF_SNIFF_NAMES_H

#include "nodes/pg_list.h"

/* Labels that can be looked up quickly, since a header may have 1600. */
typedef struct SfLabelSet
{
	List *sorted;
} SfLabelSet;

extern bool sf_is_taken(const char *name, List *taken);
extern char *sf_make_name(const char *label, const char *fallback, List *taken);
extern int sf_compare_names(const ListCell *a, const ListCell *b);
extern bool sf_are_distinct(List *labels);
extern SfLabelSet sf_label_set(List *labels);
extern bool sf_has_label(SfLabelSet set, const char *label);
extern int sf_label_distance(const char *one, const char *other);

#endif
