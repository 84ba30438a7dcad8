/*
 * index_scan.h
 *		One scan's use of its table's index: which blocks of each file it has to read.
 */
#ifndef SF_INDEX_INDEX_SCAN_H
#define SF_INDEX_INDEX_SCAN_H

#include "nodes/execnodes.h"

#include "index/entry.h"

typedef struct SfIndexScan SfIndexScan;

typedef struct SfIndexRequest
{
	Relation relation;
	const SfOptions *options;
	EState *estate;   /* NULL in the planner, where parameters have no values */
	List *conditions; /* over the table's Vars, in the order in which they are evaluated */
	bool counts_only; /* the scan needs nothing from a file but its number of rows */
	bool has_cache;   /* its tests are wanted for the column cache, even if there is no index */
} SfIndexRequest;

/* What a scan has to do for a file with a valid entry. */
typedef struct SfBlockChoice
{
	SfEntry entry;
	bool *wanted;     /* for each block, whether it has to be read */
	int64 nwanted;    /* of a file that cannot be cut, all or none */
	int64 known_rows; /* under counts_only, the rows of the blocks that are not wanted */
	bool may_narrow;  /* an operand is still unknown, so that fewer blocks may be wanted later */
} SfBlockChoice;

/* What the index tells the planner about some files. */
typedef struct SfIndexEstimate
{
	double bytes;        /* of the files that seem to have a valid entry */
	double rows;         /* in those */
	double nblocks;      /* likewise */
	double wanted_bytes; /* in the blocks whose ranges may match the conditions */
	double wanted_rows;
	bool probes_filters; /* Bloom filters will rule out more of those */
} SfIndexEstimate;

extern SfIndexScan *sf_index_scan_create(const SfIndexRequest *request);
extern void sf_index_scan_restart(SfIndexScan *scan);
extern void sf_index_scan_release(SfIndexScan *scan);

/*
 * A join that discards unmatched rows may call these before a scan's first batch, and again after
 * each restart. The scan may then skip blocks in which a column has none of some values, or none
 * between two; rows with other values can still come. NULL matches nothing. The values may be of
 * any type that the column's default = takes, and are not kept. For strings, the join's collation
 * must be deterministic, and min and max are in byte order.
 */
extern bool sf_index_scan_has_column(SfIndexScan *scan, int column);
extern void sf_index_scan_restrict_to_values(SfIndexScan *scan, int column, Oid type,
											 const Datum *values, int count);
extern void sf_index_scan_restrict_to_range(SfIndexScan *scan, int column, Oid type, Datum min,
											Datum max);

/* The same tests, for a block of the column cache. Its summaries are by column, and may be NULL. */
extern bool sf_index_scan_has_tests(SfIndexScan *scan);
extern bool sf_index_scan_may_match(SfIndexScan *scan, SfSummary **summaries);

extern bool sf_index_scan_can_skip(SfIndexScan *scan);
extern const SfBlockChoice *sf_index_scan_choose_blocks(SfIndexScan *scan, const SfFile *file);
extern bool sf_index_scan_wants_block(SfIndexScan *scan, int64 block);
extern SfSeam sf_index_scan_seam(SfIndexScan *scan, int64 block);
extern SfIndexEstimate sf_index_scan_estimate(SfIndexScan *scan, List *files);

#endif
