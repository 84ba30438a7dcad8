/*
 * cte.h
 *		A materialized CTE over files as a source of batches.
 *
 *	cte_scan.c			the operator that reads a CTE, and finds its rows by key if it is run again
 *	cte_rows.c			the rows that all its scans share
 */
#ifndef SF_RESCAN_CTE_H
#define SF_RESCAN_CTE_H

#include "exec/operator.h"

extern SfOperator sf_cte_operator;
extern SfOperator sf_lookup_operator; /* see lookup.h */

extern void sf_scan_cte_on_batches(PlannerInfo *root, RelOptInfo *rel);

#endif
