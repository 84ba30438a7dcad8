/*
 * upsert.h
 *		The option key: the upsert, and which rows it is given.
 */
#ifndef SF_LOAD_UPSERT_H
#define SF_LOAD_UPSERT_H

#include "catalog/pg_type.h"

#include "load/load_statement.h"
#include "load/buffered_row.h"

/*
 * A row is not updated if its filename is one of $1, or if it starts with $2 and sorts after $3.
 * Each may be NULL.
 */
#define SF_UPSERT_PARAMETER_TYPES TEXTARRAYOID, TEXTOID, TEXTOID

extern void sf_make_upsert(const SfLoad *load, SfLoadStatement *statement);
extern bool sf_can_upsert_apart(const SfLoad *load);
extern List *sf_last_row_of_each_key(const SfLoad *load, List *rows);

#endif
