/*
 * replace.h
 *		on_change 'replace': deletes the rows that a changed file had given.
 */
#ifndef SF_LOAD_REPLACE_H
#define SF_LOAD_REPLACE_H

#include "load/listed_file.h"
#include "load/load_statement.h"

extern void sf_check_replace_options(const SfLoad *load);
extern void sf_delete_rows_of(SfLoad *load, const SfLoadFile *file, const SfFilePart *part);

#endif
