/*
 * load_rows.h
 *		Inserts the good rows of a file, and rejects those that break a constraint.
 */
#ifndef SF_LOAD_LOAD_ROWS_H
#define SF_LOAD_LOAD_ROWS_H

#include "load/load_statement.h"

typedef struct SfRowInserter SfRowInserter;

extern SfRowInserter *sf_row_inserter_begin(SfLoad *load);
extern int64 sf_insert_good_rows(SfRowInserter *inserter, SfFilePart *part);
extern void sf_row_inserter_end(SfRowInserter *inserter);

#endif
