/*
 * option_values.h
 *		The one parser of options. It raises an error for a bad name or value.
 */
#ifndef SF_COMMON_OPTION_VALUES_H
#define SF_COMMON_OPTION_VALUES_H

#include "nodes/parsenodes.h"

#include "common/option_table.h"

extern void sf_read_options(const List *given, SfOptionPlace place, void *target);
extern int64 sf_option_count(DefElem *option, int64 least);
extern List *sf_option_strings(DefElem *option);
extern List *sf_header_names(char *value);
extern const char *sf_option_in(const List *options, const char *name);
extern char *sf_array_literal(const List *strings);

/* Returns whether a list of DefElem has an option of this name. */
static inline bool
sf_option_is_given(const List *options, const char *name)
{
	return sf_option_in(options, name) != NULL;
}

#endif
