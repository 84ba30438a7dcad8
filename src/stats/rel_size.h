/*
 * rel_size.h
 *		What the planner knows of a foreign table: its files, and how many rows they have.
 */
#ifndef SF_STATS_REL_SIZE_H
#define SF_STATS_REL_SIZE_H

#include "nodes/pathnodes.h"

#include "common/options.h"

/* A base relation's fdw_private. */
typedef struct SfRelInfo
{
	SfOptions *options;
	Bitmapset *returned;    /* the indexes of the columns that the plan above reads */
	int nconditions;        /* that the relation had when this was made */
	List *file_conditions;  /* the RestrictInfos that decide on whole files */
	List *row_conditions;   /* the others */
	List *pushable;         /* those of them that a filter can test */
	const char *not_pushed; /* why the step above the scan was left to the server, or NULL */
	String *shown_refusal;  /* the line for EXPLAIN, once the scan's plan has been made */
	bool reads_stream;      /* its one file is a FIFO or a device */

	/* These are about the files that are expected to pass the file conditions. */
	List *files;         /* of SfFile; NIL unless they are regular files */
	List *undecided;     /* the file conditions that could not be tested while planning */
	double tuples;       /* their rows */
	double bytes;        /* their size after decompression */
	double read_share;   /* the part of them that the index is not expected to skip */
	double cached_share; /* the part that the column cache has */
	int max_processes;   /* that they can keep busy */
	bool is_analyzed;    /* they are about what ANALYZE saw */
	uint64 source_hash;  /* for statistics.c; 0 until it is needed */
} SfRelInfo;

extern void sf_estimate_table(PlannerInfo *root, RelOptInfo *rel, Oid relid);
extern SfRelInfo *sf_rel_info(PlannerInfo *root, RelOptInfo *rel, Relation relation);

#endif
