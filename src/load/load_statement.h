/*
 * load_statement.h
 *		The INSERT or MERGE of a load, run on one part of one file.
 */
#ifndef SF_LOAD_LOAD_STATEMENT_H
#define SF_LOAD_LOAD_STATEMENT_H

#include "nodes/params.h"
#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"

#include "exec/scan_node.h"
#include "load/load.h"
#include "store/files.h"

/* What one run reads: a file, from a position to its end. The options' root is pinned to it. */
typedef struct SfFilePart
{
	SfFile *file;
	int64 hole; /* how many NUL bytes come before the data */
	SfPosition start;

	/* While it is read. */
	SfScan *scan;
	struct SfRejects *rejects;
	int64 nunreadable;

	/* Afterwards. */
	SfPosition end; /* its line is 0 if the end was not reached */
	bool left_unfinished;
	bool has_good_record;
	bool is_filtered_out; /* by the statement's conditions on the file's metadata */
} SfFilePart;

typedef struct SfLoadStatement
{
	const char *sql;
	Query *query;
	Bitmapset *columns;   /* the source's that the target has too; all, with the option statement */
	Bitmapset *key;       /* those that the option key names */
	bool nulls_are_equal; /* the key's index is NULLS NOT DISTINCT */
	int filename_column;  /* one that has the file's name, and that the target has too; or -1 */
	struct SfLoadStatement *plain; /* under key: the insert for rows that are new, or NULL */
	ParamListInfo parameters;      /* set for each file, or NULL */

	MemoryContext plan_context; /* made in the memory of the query, at the first run */
	PlannedStmt *plan;          /* NULL until it is first run */
	double planned_bytes;       /* the size of the part that the plan was made for */
} SfLoadStatement;

extern SfLoadStatement *sf_statement_prepare(const SfLoad *load);
extern char *sf_list_columns(const SfLoad *load, const Bitmapset *columns, const char *prefix);
extern void sf_notice_unmatched_columns(const SfLoad *load);
extern int64 sf_statement_load(SfLoad *load, SfFilePart *part);
extern void sf_statement_run_quietly(SfLoad *load, SfLoadStatement *statement, SfFilePart part);
extern int64 sf_statement_insert(SfLoad *load, SfLoadStatement *statement, SfFile *file,
								 SfRowSupplier supplier, void *argument);

extern SfScan *sf_create_part_scan(SfLoad *load, SfFilePart *part, SfScanRequest *request);
extern void sf_note_part_end(SfFilePart *part);

/* The wrapper calls these for every scan that it plans or begins. */
extern double sf_planned_load_fraction(ParamListInfo parameters, Oid relid, double size);
extern SfScan *sf_create_source_scan(EState *estate, Relation relation, SfScanRequest *request,
									 SfScanOutput *output);

#endif
