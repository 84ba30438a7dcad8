/*
 * import.h
 *		IMPORT FOREIGN SCHEMA.
 */
#ifndef SF_INFER_IMPORT_H
#define SF_INFER_IMPORT_H

#include "nodes/parsenodes.h"

extern List *sf_import_schema(ImportForeignSchemaStmt *statement, Oid server);

#endif
