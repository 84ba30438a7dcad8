/*
 * table.h
 *		What the planner knows of a foreign table: its size, and what scanning it costs.
 */
#ifndef SF_FDW_TABLE_H
#define SF_FDW_TABLE_H

#include "nodes/pathnodes.h"

#include "common/options.h"
#include "scan/custom_node.h"

/* A base relation's fdw_private. */
typedef struct SfTablePlan
{
	SfOptions *options;
	Bitmapset *returned;    /* the indexes of the columns that the plan above reads */
	List *file_conditions;  /* the RestrictInfos that decide on whole files */
	List *row_conditions;   /* the others */
	List *pushable;         /* those of them that a filter can test */
	double bytes;           /* unpacked */
	int max_processes;      /* that can be kept busy */
	const char *not_pushed; /* why the step above the scan was left to the server, or NULL */
} SfTablePlan;

extern void sf_estimate_table(PlannerInfo *root, RelOptInfo *rel, Oid relid);
extern int sf_plan_workers(RelOptInfo *rel);
extern double sf_parallel_divisor(int workers);
extern Cost sf_batch_cost(PlannerInfo *root, RelOptInfo *rel);
extern Cost sf_scan_cost(PlannerInfo *root, RelOptInfo *rel, int workers);

#endif
