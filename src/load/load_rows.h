/*
 * load_rows.h
 *		Inserts the good rows of a file, and rejects those that break a constraint.
 */
#ifndef SF_LOAD_LOAD_ROWS_H
#define SF_LOAD_LOAD_ROWS_H

#include "load/listed_file.h"
#include "load/load_statement.h"

typedef struct SfRowInserter SfRowInserter;

extern SfRowInserter *sf_row_inserter_create(SfLoad *load);
extern int64 sf_insert_good_rows(SfRowInserter *inserter, const SfLoadFile *file, SfFilePart *part);

#endif
