/*
 * new_columns.h
 *		on_new_field 'add': adds columns to the source and the target.
 */
#ifndef SF_LOAD_NEW_COLUMNS_H
#define SF_LOAD_NEW_COLUMNS_H

#include "load/load.h"
#include "store/files.h"

typedef struct SfNewColumn
{
	const char *name;
	const char *type; /* as in SQL */
	List *options;    /* of DefElem */
} SfNewColumn;

/*
 * A load never guesses, so the module installs this routine when it is loaded. It returns an
 * SfNewColumn for each of some names of a file's fields.
 */
typedef List *(*SfColumnGuesser)(const SfOptions *options, SfFile *file, List *labels);

extern void sf_set_column_guesser(SfColumnGuesser routine);
extern List *sf_plan_columns(const SfLoad *load, SfFile *file, List *labels);
extern void sf_add_columns(Oid source, Oid target, List *columns);
extern void sf_notice_columns(const SfLoad *load, List *columns);

#endif
