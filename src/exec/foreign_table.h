/*
 * foreign_table.h
 *		Telling simd_fdw's tables from others.
 */
#ifndef SF_EXEC_FOREIGN_TABLE_H
#define SF_EXEC_FOREIGN_TABLE_H

#include "foreign/fdwapi.h"
#include "storage/lockdefs.h"

extern bool sf_is_our_routine(const FdwRoutine *routine);
extern Relation sf_open_own_table(Oid relid, LOCKMODE lock);
extern Relation sf_open_table_to_read(Oid relid);

#endif
