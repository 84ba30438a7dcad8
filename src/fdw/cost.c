/*
 * cost.c
 *		What a scan costs, and how many workers it can use.
 */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"

#include "exec/operator.h"
#include "fdw/cost.h"
#include "rescan/keys.h"
#include "stats/analyze.h"
#include "stats/rel_size.h"

/* What unpacking a cached value costs, as a share of cpu_operator_cost. */
#define CACHED_VALUE_SHARE 0.25

/*
 * What a worker takes to start, in units of parallel_setup_cost and measured in a cached scan's
 * costs. min_parallel_table_scan_size keeps workers from short scans of text, but a cached scan of
 * a large file may end before its worker has begun.
 */
#define WORKER_SETUP_FACTOR 5

/* Returns the number of workers for a parallel scan, or zero for none. */
int
sf_plan_workers(RelOptInfo *rel)
{
	const SfRelInfo *table = rel->fdw_private;

	if (!rel->consider_parallel || !bms_is_empty(rel->lateral_relids) || table->max_processes == 1)
		return 0;
	return Min(compute_parallel_worker(rel, sf_pages_of(table->bytes * table->read_share), -1,
									   max_parallel_workers_per_gather),
			   table->max_processes);
}

/* Returns how many processes share a scan's work. The leader counts in part, as for a table. */
double
sf_parallel_divisor(int workers)
{
	if (workers == 0)
		return 1;
	return workers + (parallel_leader_participation ? Max(0, 1 - 0.3 * workers) : 0);
}

/* Returns the cost of splitting and of the pushed conditions, to all processes together. */
static Cost
batch_cost(PlannerInfo *root, RelOptInfo *rel)
{
	const SfRelInfo *table = rel->fdw_private;
	double share =
		table->read_share * clauselist_selectivity(root, table->undecided, 0, JOIN_INNER, NULL);
	Cost unpacking = CACHED_VALUE_SHARE * cpu_operator_cost * bms_num_members(table->returned);
	QualCost pushed;

	cost_qual_eval(&pushed, table->pushable, root);
	return seq_page_cost * sf_pages_of(table->bytes * share * (1 - table->cached_share)) +
		   unpacking * rel->tuples * share * table->cached_share +
		   SF_BATCH_COST_FACTOR * (cpu_tuple_cost + pushed.per_tuple) * rel->tuples * share;
}

/*
 * Returns the cost of one pass over the files, to each process. Splitting is work for the CPU, so
 * the workers share the cost of pages too. However, passing a row to the leader takes longer than
 * making it, and Gather's cost ignores how wide the row is. So the shared part is held below
 * Gather's cost, and a scan that returns every row stays serial.
 */
static Cost
pass_cost(PlannerInfo *root, RelOptInfo *rel, int workers)
{
	const SfRelInfo *table = rel->fdw_private;
	double share = clauselist_selectivity(root, table->undecided, 0, JOIN_INNER, NULL);
	double records = rel->tuples * share;
	double passing = clauselist_selectivity(root, table->pushable, 0, JOIN_INNER, NULL);
	double fetched = Max(records * Min(passing, table->read_share), rel->rows);
	QualCost conditions;
	Cost reading = batch_cost(root, rel) + (1 - SF_BATCH_COST_FACTOR) * cpu_tuple_cost * fetched +
				   cpu_operator_cost * bms_num_members(table->returned) * rel->rows;
	Cost shared = Min(reading, 0.9 * DEFAULT_PARALLEL_TUPLE_COST * records);

	cost_qual_eval(&conditions, list_difference_ptr(table->row_conditions, table->pushable), root);
	return reading - shared +
		   (shared + conditions.per_tuple * fetched) / sf_parallel_divisor(workers);
}

/* Returns the cost of starting a scan's workers. Those of an Append are started once for all. */
Cost
sf_worker_setup_cost(const RelOptInfo *rel, int workers)
{
	const SfRelInfo *table = rel->fdw_private;

	if (workers == 0 || rel->reloptkind != RELOPT_BASEREL)
		return 0;
	return WORKER_SETUP_FACTOR * parallel_setup_cost * table->cached_share;
}

/* Returns the cost of a scan, to each process. */
Cost
sf_scan_cost(PlannerInfo *root, RelOptInfo *rel, int workers)
{
	const SfRelInfo *table = rel->fdw_private;
	List *keys =
		table->options->program == NULL ? sf_correlated_keys(root, table->row_conditions) : NIL;

	return sf_cost_with_keys(root, rel, keys, pass_cost(root, rel, workers));
}
