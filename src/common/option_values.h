/*
 * option_values.h
 *		Reading the value of one option. Each function raises an error for a bad one.
 */
#ifndef SF_COMMON_OPTION_VALUES_H
#define SF_COMMON_OPTION_VALUES_H

#include "nodes/parsenodes.h"

#include "common/option_types.h"

extern int sf_option_word(DefElem *option, const char *const *words, bool any_case);
extern int64 sf_option_count(DefElem *option, int64 least);
extern int sf_option_size(DefElem *option);
extern int sf_option_encoding(DefElem *option);
extern List *sf_option_strings(DefElem *option);
extern List *sf_header_names(char *value);
extern const char *sf_option_in(const List *options, const char *name);
extern char *sf_array_literal(const List *strings);
extern void sf_option_header(DefElem *option, SfOptions *options);

/* Returns whether a list of DefElem has an option of this name. */
static inline bool
sf_option_is_given(const List *options, const char *name)
{
	return sf_option_in(options, name) != NULL;
}

#endif
