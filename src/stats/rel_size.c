/*
 * rel_size.c
 *		What the planner knows of a foreign table: its files, and how many rows they have.
 */
#include "postgres.h"

#include <math.h>

#include "access/table.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "cache/cache.h"
#include "exec/conditions.h"
#include "format/estimate.h"
#include "index/index_scan.h"
#include "load/load_statement.h"
#include "stats/analyze.h"
#include "stats/file_pruning.h"
#include "stats/rel_size.h"
#include "store/shard.h"

/* The size that is assumed for a program's output or a missing file, as in file_fdw. */
#define UNKNOWN_SIZE (10.0 * BLCKSZ)

/* With no more pages than this, ANALYZE's rows per page are too coarse. */
#define FEW_PAGES 8

/* ANALYZE's statistics are used until the files' size has changed by this fraction. */
#define STALE_FRACTION 0.1

/* With more files than this, looking up their index entries would take too long. */
#define MAX_FILES_LOOKED_UP 2000

/* About this share of the blocks passes a Bloom filter without having the value. */
#define FALSE_POSITIVE_SHARE 0.002

/* Guesses the size of a record from the types of its columns. */
static double
guess_record_size(Relation relation)
{
	double size = 1;

	for (int i = 0; i < RelationGetNumberOfAttributes(relation); i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(relation), i);

		if (!attribute->attisdropped)
			size += get_typavgwidth(attribute->atttypid, attribute->atttypmod) + 2;
	}
	return size;
}

/* Estimates the rows in files of some size, from what ANALYZE found or else from their start. */
static double
estimate_rows(Relation relation, SfFileEstimate estimate, double size)
{
	const FormData_pg_class *analyzed = relation->rd_rel;

	if (analyzed->reltuples >= 0 && analyzed->relpages > 0 &&
		(estimate.rows < 0 || Min((BlockNumber) analyzed->relpages, sf_pages_of(size)) > FEW_PAGES))
		return (double) analyzed->reltuples / analyzed->relpages * sf_pages_of(size);
	return estimate.rows >= 0 ? estimate.rows : estimate.bytes / guess_record_size(relation);
}

/* Returns whether ANALYZE has seen about as much data as there is now. */
static bool
is_analyzed(Relation relation, double size)
{
	double pages = relation->rd_rel->relpages;

	return relation->rd_rel->reltuples >= 0 &&
		   fabs(sf_pages_of(size) - pages) <= STALE_FRACTION * pages;
}

/* Estimates some files from their first bytes, unless they are remote and the cache has them. */
static SfFileEstimate
estimate_files(Relation relation, const SfOptions *options, List *files)
{
	SfCacheEstimate cache = {0};

	if (sf_is_remote(&options->root, options->filename))
		cache = sf_cache_estimate(relation, options, files, NULL);
	if (cache.rows > 0 && cache.share >= 1)
		return (SfFileEstimate){cache.rows, (double) sf_total_size(files), cache.is_shared};
	return sf_estimate_files(options, files);
}

/* Finds the files that the scan is expected to read, and estimates their size. */
static void
estimate_size(PlannerInfo *root, Relation relation, SfRelInfo *table)
{
	const SfOptions *options = table->options;
	List *files = sf_list_shard(options, false);
	SfFileEstimate estimate = {.rows = -1, .bytes = UNKNOWN_SIZE};
	double size = UNKNOWN_SIZE;
	double fraction;

	if (options->filename != NULL && (files == NIL || ((SfFile *) linitial(files))->size >= 0))
	{
		table->files =
			sf_prune_files(relation, options, files, table->file_conditions, &table->undecided);
		size = (double) sf_total_size(table->files);
		estimate = estimate_files(relation, options, table->files);
	}
	else if (files != NIL)
		table->reads_stream = sf_file_exists(*(SfFile *) linitial(files));
	fraction = sf_planned_load_fraction(root->glob->boundParams, RelationGetRelid(relation), size);
	table->tuples =
		clamp_row_est(size > 0 ? fraction * estimate_rows(relation, estimate, size) : 0);
	table->bytes = fraction * estimate.bytes;
	table->read_share = 1;
	table->max_processes = estimate.can_be_cut ? INT_MAX : Max(1, list_length(table->files));
	table->is_analyzed = is_analyzed(relation, size);
}

/* Returns whether a condition can be decided from a file's metadata, ahead of all others. */
static bool
is_file_condition(RelOptInfo *rel, const SfOptions *options, RestrictInfo *condition)
{
	Node *clause = (Node *) condition->clause;
	List *variables = pull_var_clause(clause, PVC_RECURSE_PLACEHOLDERS);
	ListCell *cell;

	foreach (cell, variables)
	{
		Var *variable = lfirst_node(Var, cell);

		if (variable->varno != (int) rel->relid || variable->varattno <= 0 ||
			!sf_is_file_metadata(options->columns[variable->varattno - 1].source))
			return false;
	}
	return variables != NIL && !contain_volatile_functions(clause) && !contain_subplans(clause) &&
		   restriction_is_securely_promotable(condition, rel);
}

/* Makes a relation's fdw_private, with all that does not depend on selectivities. */
static void
create_rel_info(PlannerInfo *root, RelOptInfo *rel, Relation relation)
{
	SfRelInfo *table = palloc0(sizeof(SfRelInfo));
	SfOptions *options = sf_options_for_user(relation, rel->userid);
	ListCell *cell;

	table->options = options;
	table->nconditions = list_length(rel->baserestrictinfo);
	sf_wait_only_briefly(&options->root);
	foreach (cell, rel->baserestrictinfo)
	{
		RestrictInfo *condition = lfirst_node(RestrictInfo, cell);

		if (is_file_condition(rel, table->options, condition))
			table->file_conditions = lappend(table->file_conditions, condition);
		else
			table->row_conditions = lappend(table->row_conditions, condition);
	}
	sf_filter_listing(relation, options, extract_actual_clauses(table->file_conditions, false));
	estimate_size(root, relation, table);
	rel->fdw_private = table;
	rel->tuples = table->tuples;
}

/* Returns a relation's fdw_private. The planner may need it before it asks for sizes. */
SfRelInfo *
sf_rel_info(PlannerInfo *root, RelOptInfo *rel, Relation relation)
{
	if (rel->fdw_private == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(GetMemoryChunkContext(rel));

		create_rel_info(root, rel, relation);
		MemoryContextSwitchTo(outer);
	}
	return rel->fdw_private;
}

/* Returns the row conditions that read no other relation, as one in a lateral UNION ALL may. */
static List *
own_clauses(const RelOptInfo *rel)
{
	List *clauses = NIL;
	ListCell *cell;

	foreach (cell, ((const SfRelInfo *) rel->fdw_private)->row_conditions)
	{
		const RestrictInfo *condition = lfirst_node(RestrictInfo, cell);

		if (bms_equal(condition->clause_relids, rel->relids))
			clauses = lappend(clauses, condition->clause);
	}
	return clauses;
}

/* Asks the table's index, if it has one, about the files and the conditions on their rows. */
static SfIndexEstimate
ask_index(const RelOptInfo *rel, Relation relation)
{
	const SfRelInfo *table = rel->fdw_private;
	SfIndexRequest request = {.relation = relation,
							  .options = table->options,
							  .conditions = own_clauses(rel),
							  .counts_only =
								  table->returned == NULL && table->row_conditions == NIL};
	SfIndexEstimate estimate;
	SfIndexScan *scan;

	if (table->files == NIL || list_length(table->files) > MAX_FILES_LOOKED_UP)
		return (SfIndexEstimate){0};
	scan = sf_index_scan_create(&request);
	estimate = sf_index_scan_estimate(scan, table->files);
	sf_index_scan_release(scan);
	return estimate;
}

/* Asks the column cache about the columns that the scan converts. It has counted the rows, too. */
static void
ask_cache(RelOptInfo *rel, Relation relation)
{
	SfRelInfo *table = rel->fdw_private;
	Bitmapset *tested = sf_columns_in((Node *) extract_actual_clauses(table->row_conditions, false),
									  rel->relid, table->options->ncolumns);
	SfCacheEstimate cache = sf_cache_estimate(relation, table->options, table->files,
											  bms_union(table->returned, tested));

	table->cached_share = cache.share;
	if (cache.rows > 0)
		table->tuples = clamp_row_est(cache.rows);
	if (cache.is_shared && cache.share > 0)
		table->max_processes = INT_MAX;
}

/* Estimates the rows that pass all conditions, if there are so many in all. */
static double
count_passing(PlannerInfo *root, RelOptInfo *rel, double tuples)
{
	SfRelInfo *table = rel->fdw_private;
	List *conditions = list_concat_copy(table->row_conditions, table->undecided);

	rel->tuples = table->tuples = clamp_row_est(tuples);
	return rel->tuples * clauselist_selectivity(root, conditions, 0, JOIN_INNER, NULL);
}

/*
 * Estimates the rows that pass all conditions, where the index knows some of the files. It has
 * their exact number of rows, and its ranges bound how many can pass and how much will be read.
 */
static double
count_passing_by_index(PlannerInfo *root, RelOptInfo *rel, SfIndexEstimate index)
{
	SfRelInfo *table = rel->fdw_private;
	double size = (double) sf_total_size(table->files);
	double other_rows = table->tuples * (size - index.bytes) / size;
	double rows = count_passing(root, rel, index.rows + other_rows);

	if (index.probes_filters)
		index.wanted_bytes =
			Min(index.wanted_bytes, index.bytes * (rows / index.nblocks + FALSE_POSITIVE_SHARE));
	table->read_share = (index.wanted_bytes + size - index.bytes) / size;
	return Min(rows, index.wanted_rows + other_rows);
}

/* GetForeignRelSize. */
void
sf_estimate_table(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	Relation relation = table_open(relid, NoLock);
	SfRelInfo *table = rel->fdw_private;
	SfIndexEstimate index;

	/* The planner may have added conditions since it asked for statistics. */
	if (table == NULL || table->nconditions != list_length(rel->baserestrictinfo))
		create_rel_info(root, rel, relation);
	table = rel->fdw_private;
	table->returned =
		sf_columns_in((Node *) rel->reltarget->exprs, rel->relid, table->options->ncolumns);
	table->pushable = sf_pushed_conditions(rel, table->options, table->row_conditions);
	if (sf_has_cache(table->options))
		ask_cache(rel, relation);
	index = ask_index(rel, relation);
	table_close(relation, NoLock);

	rel->pages =
		sf_pages_of(table->files != NIL ? (double) sf_total_size(table->files) : table->bytes);
	rel->rows = clamp_row_est(index.bytes > 0 ? count_passing_by_index(root, rel, index)
											  : count_passing(root, rel, table->tuples));
}
