/*
 * changes.h
 *		Options that a hint might name: trying them on a table, and writing those that are needed.
 */
#ifndef SF_SNIFF_CHANGES_H
#define SF_SNIFF_CHANGES_H

#include "common/options.h"

#define SF_STILL_FAILS (-1)

/*
 * Tries some changes, which are DefElems. Returns SF_STILL_FAILS if the record in question is still
 * not read, and otherwise how many of the records near it are not.
 */
typedef int (*SfTryChanges)(void *state, List *changes);

extern SfOptions *sf_changed_options(const SfOptions *table, List *options, int column,
									 List *column_changes);
extern const char *sf_hint_for_changes(List *changes, const char *kept, SfTryChanges try,
									   void *state);

#endif
