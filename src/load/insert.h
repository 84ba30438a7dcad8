/*
 * insert.h
 *		The executor node that inserts rows in batches.
 */
#ifndef SF_LOAD_INSERT_H
#define SF_LOAD_INSERT_H

#include "nodes/extensible.h"

#define SF_INSERT_NODE_NAME "simd_fdw batch insert"

extern const CustomScanMethods sf_insert_scan_methods;

extern void sf_insert_node_init(void);

#endif
