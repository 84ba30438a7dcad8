/*
 * upper.h
 *		Offers the planner our nodes for the steps of a query that follow its scans and joins.
 */
#ifndef SF_FDW_UPPER_H
#define SF_FDW_UPPER_H

extern void sf_upper_paths_init(void);

#endif
