/*
 * foreign_table.h
 *		Telling simd_fdw's tables and plan nodes from others.
 */
#ifndef SF_EXEC_FOREIGN_TABLE_H
#define SF_EXEC_FOREIGN_TABLE_H

#include "foreign/fdwapi.h"
#include "storage/lockdefs.h"

#include "scan/scan.h"

extern TupleTableSlot *sf_iterate_foreign_scan(ForeignScanState *node);
extern bool sf_is_our_routine(const FdwRoutine *routine);
extern Relation sf_open_table(Oid relid, LOCKMODE lock);
extern Relation sf_open_table_to_read(Oid relid);
extern SfScan *sf_scan_of_node(PlanState *node);
extern bool sf_node_row_origin(PlanState *node, const char **file, int64 *line);

#endif
