/*
 * node.h
 *		The Foreign Scan node.
 */
#ifndef SF_FDW_NODE_H
#define SF_FDW_NODE_H

#include "foreign/fdwapi.h"

extern void sf_add_node_routines(FdwRoutine *routine);

#endif
