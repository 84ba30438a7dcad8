/*
 * bare_scan.h
 *		A plan node for a scan that has no foreign table.
 */
#ifndef SF_EXEC_BARE_SCAN_H
#define SF_EXEC_BARE_SCAN_H

#include "parser/parse_node.h"

#include "scan/scan.h"

extern void sf_bare_scan_init(void);
extern ParseNamespaceItem *sf_add_bare_scan(ParseState *pstate, SfScanRequest *request);
extern bool sf_is_bare_scan(const RangeTblEntry *entry);
extern SfOrigin sf_bare_scan_origin(PlanState *node);

#endif
