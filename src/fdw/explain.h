/*
 * explain.h
 *		What EXPLAIN shows of a scan.
 */
#ifndef SF_FDW_EXPLAIN_H
#define SF_FDW_EXPLAIN_H

#include "scan/scan.h"

struct ExplainState;

extern void sf_explain_scan(SfScan *scan, PlanState *node, struct ExplainState *state);
extern void sf_explain_pushed(ForeignScanState *node, ExplainState *state);

#endif
