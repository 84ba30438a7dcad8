/*
 * explain.h
 *		What EXPLAIN shows of a scan.
 */
#ifndef SF_EXEC_EXPLAIN_H
#define SF_EXEC_EXPLAIN_H

#include "exec/scan.h"

struct ExplainState;

extern void sf_explain_scan(SfScan *scan, PlanState *node, struct ExplainState *state);
extern void sf_explain_conditions(const char *label, List *conditions, PlanState *node,
								  struct ExplainState *state);
extern void sf_explain_pushed(ForeignScanState *node, ExplainState *state);

#endif
