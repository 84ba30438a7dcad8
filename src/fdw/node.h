/*
 * node.h
 *		The Foreign Scan node.
 */
#ifndef SF_FDW_NODE_H
#define SF_FDW_NODE_H

#include "foreign/fdwapi.h"

/*
 * What a ForeignScan's fdw_private holds. Its fdw_exprs are the conditions on whole files, and its
 * fdw_recheck_quals the pushed ones. Only a scan that aggregates has an fdw_scan_tlist.
 */
enum SfScanPrivate
{
	SF_PRIVATE_RETURNED /* an integer List: the indexes of the columns that the plan reads */
};

extern void sf_add_node_routines(FdwRoutine *routine);
extern Bitmapset *sf_columns_in(Node *expression, Index varno, int ncolumns);

#endif
