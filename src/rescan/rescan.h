/*
 * rescan.h
 *		What spares a plan that is run again, as a correlated subquery is, from reading its files
 * again.
 *
 *		cache.c, kept_fields.c  a Foreign Scan keeps its fields
 *		cte_scan.c              the operators that keep the rows of a CTE, or of any other result
 *		cte_rows.c              the rows that all scans of a CTE share
 *		lookup.c                plans the second of those operators
 *		keys.c                  which conditions choose the rows to keep, and which find them again
 *		kept_rows.c             holds the rows of all those, by the hash of their keys
 *		memoize.c               has the server remember a subquery's results
 */
#ifndef SF_RESCAN_RESCAN_H
#define SF_RESCAN_RESCAN_H

#include "exec/operator.h"

/* Tells whether one of our tables gives the same rows each time that it is scanned. */
typedef bool (*SfIsRepeatable)(const RelOptInfo *table);

/* cte_scan.c */
extern SfOperator sf_cte_operator;
extern SfOperator sf_lookup_operator;
extern void sf_scan_cte_on_batches(PlannerInfo *root, RelOptInfo *rel);

/* lookup.c */
extern void sf_look_up_in_subquery(PlannerInfo *root, RelOptInfo *rel,
								   SfIsRepeatable is_repeatable);
extern void sf_look_up_groups(PlannerInfo *root, RelOptInfo *grouped, SfIsRepeatable is_repeatable);

/* memoize.c */
extern bool sf_may_keep_rows(PlannerInfo *root, SfIsRepeatable is_repeatable);
extern void sf_memoize_subquery(PlannerInfo *root, RelOptInfo *final, SfIsRepeatable is_repeatable);

#endif
