/*
 * table.c
 *		What the planner knows of a foreign table: its size, and what scanning it costs.
 */
#include "postgres.h"

#include "access/table.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "fdw/analyze.h"
#include "fdw/node.h"
#include "fdw/pushdown.h"
#include "fdw/table.h"
#include "format/estimate.h"

/* What file_fdw takes a program or a missing file to have. */
#define UNKNOWN_SIZE (10.0 * BLCKSZ)

/* Of many files, this many are looked at. */
#define MAX_FILES_OPENED 4

/* Estimates a list of regular files from a few of them, evenly spread. */
static SfFileEstimate
estimate_files(const SfOptions *options, List *files)
{
	int step = (list_length(files) + MAX_FILES_OPENED - 1) / MAX_FILES_OPENED;
	double total = (double) sf_total_size(files);
	double seen = 0;
	SfFileEstimate sum = {0};

	for (int i = 0; i < list_length(files); i++)
	{
		const SfFile *file = list_nth(files, i);
		SfFileEstimate one;

		if (file->size == 0 || (one = sf_estimate_file(options, file)).rows < 0)
			continue;
		seen += (double) file->size;
		sum = (SfFileEstimate){sum.rows + one.rows, sum.bytes + one.bytes,
							   sum.can_be_cut || one.can_be_cut};
		i += step - 1;
	}
	if (seen == 0)
		return (SfFileEstimate){.rows = total > 0 ? -1 : 0, .bytes = total};
	return (SfFileEstimate){sum.rows * total / seen, sum.bytes * total / seen, sum.can_be_cut};
}

/* A guess at a record's size from its columns' types. */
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

/* Sets the relation's pages and tuples. ANALYZE's density counts if the file spans many pages. */
static void
estimate_size(RelOptInfo *rel, Relation relation, SfTablePlan *table)
{
	const SfOptions *options = table->options;
	List *files =
		options->filename != NULL ? sf_list_files(&options->root, options->filename, false) : NIL;
	bool is_known =
		options->filename != NULL && (files == NIL || ((SfFile *) linitial(files))->size >= 0);
	double size = is_known ? (double) sf_total_size(files) : UNKNOWN_SIZE;
	SfFileEstimate estimate =
		is_known ? estimate_files(options, files) : (SfFileEstimate){.rows = -1, .bytes = size};

	if (rel->tuples >= 0 && rel->pages > (estimate.rows < 0 ? 0 : 8))
		estimate.rows = rel->tuples / rel->pages * sf_pages_of(size);
	else if (estimate.rows < 0)
		estimate.rows = estimate.bytes / guess_record_size(relation);

	rel->pages = sf_pages_of(size);
	rel->tuples = clamp_row_est(estimate.rows);
	table->bytes = estimate.bytes;
	table->max_processes = estimate.can_be_cut ? INT_MAX : Max(1, list_length(files));
}

/* Can a condition be decided from a file's path, ahead of all others? */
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

/* GetForeignRelSize. */
void
sf_estimate_table(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	Relation relation = table_open(relid, NoLock);
	SfTablePlan *table = rel->fdw_private = palloc0(sizeof(SfTablePlan));
	ListCell *cell;

	table->options = sf_options_of_table(relation);
	table->returned =
		sf_columns_in((Node *) rel->reltarget->exprs, rel->relid, table->options->ncolumns);
	estimate_size(rel, relation, table);
	table_close(relation, NoLock);

	foreach (cell, rel->baserestrictinfo)
	{
		RestrictInfo *condition = lfirst_node(RestrictInfo, cell);

		if (is_file_condition(rel, table->options, condition))
			table->file_conditions = lappend(table->file_conditions, condition);
		else
			table->row_conditions = lappend(table->row_conditions, condition);
	}
	table->pushable = sf_pushed_conditions(rel, table->options, table->row_conditions);
	rel->rows = clamp_row_est(
		rel->tuples * clauselist_selectivity(root, rel->baserestrictinfo, 0, JOIN_INNER, NULL));
}

/* The number of workers for a parallel scan, or zero for none. */
int
sf_plan_workers(RelOptInfo *rel)
{
	const SfTablePlan *table = rel->fdw_private;

	if (!rel->consider_parallel || !bms_is_empty(rel->lateral_relids) || table->max_processes == 1)
		return 0;
	return Min(compute_parallel_worker(rel, sf_pages_of(table->bytes), -1,
									   max_parallel_workers_per_gather),
			   table->max_processes);
}

/* How many processes' worth of scanning there is, by the rule that the server has for tables. */
double
sf_parallel_divisor(int workers)
{
	if (workers == 0)
		return 1;
	return workers + (parallel_leader_participation ? Max(0, 1 - 0.3 * workers) : 0);
}

/* The cost of splitting and of the pushed conditions, to all processes together. */
Cost
sf_batch_cost(PlannerInfo *root, RelOptInfo *rel)
{
	const SfTablePlan *table = rel->fdw_private;
	double share = clauselist_selectivity(root, table->file_conditions, 0, JOIN_INNER, NULL);
	QualCost pushed;

	cost_qual_eval(&pushed, table->pushable, root);
	return seq_page_cost * sf_pages_of(table->bytes * share) +
		   SF_BATCH_COST_FACTOR * (cpu_tuple_cost + pushed.per_tuple) * rel->tuples * share;
}

/*
 * The cost of scanning and filtering, to each process. Splitting is work for the CPU, so workers
 * share the cost of pages too. But passing a row to the leader takes longer than making it, however
 * wide it is, and Gather's cost knows nothing of width: so no row is said to save more than that.
 */
Cost
sf_scan_cost(PlannerInfo *root, RelOptInfo *rel, int workers)
{
	const SfTablePlan *table = rel->fdw_private;
	double share = clauselist_selectivity(root, table->file_conditions, 0, JOIN_INNER, NULL);
	double records = rel->tuples * share;
	double fetched = records * clauselist_selectivity(root, table->pushable, 0, JOIN_INNER, NULL);
	QualCost conditions;
	Cost reading = sf_batch_cost(root, rel) +
				   (1 - SF_BATCH_COST_FACTOR) * cpu_tuple_cost * fetched +
				   cpu_operator_cost * bms_num_members(table->returned) * rel->rows;
	Cost shared = Min(reading, 0.9 * DEFAULT_PARALLEL_TUPLE_COST * records);

	cost_qual_eval(&conditions, list_difference_ptr(table->row_conditions, table->pushable), root);
	return reading - shared +
		   (shared + conditions.per_tuple * fetched) / sf_parallel_divisor(workers);
}
