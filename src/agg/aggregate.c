/*
 * aggregate.c
 *		A scan that returns partial groups instead of rows.
 *
 * The Agg node above merges them, so a key may be returned any number of times. That takes care of
 * every hard case: a full table is emptied, and a doubted row is worked out by the executor and
 * returned as a group of its own.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "agg/aggregate.h"
#include "agg/aggregate_cell.h"

struct SfAggregation
{
	SfScan *scan;
	TupleTableSlot *slot; /* the keys, then the aggregates */
	SfTerms terms;
	SfGroups *table;
	SfAccumulator *accumulators;
	int naccumulators;
	bool keeps_order; /* groups are returned before a doubted row that came after them */

	SfSelection left; /* of the batch */
	SfRow doubted[SF_MAX_BATCH_ROWS];
	bool is_emptying;
	uint32 nreturned; /* of the table's groups */
	bool at_end;
};

/* Has some column values that are equal and yet look different? Their order picks the one shown. */
static bool
has_lookalikes(List *targets)
{
	List *columns = pull_var_clause((Node *) targets, PVC_RECURSE_AGGREGATES);
	ListCell *cell;

	foreach (cell, columns)
	{
		const Var *column = lfirst_node(Var, cell);
		Oid type = column->vartype;

		if (sf_kind_of(type) == SF_KIND_FLOAT ||
			((type == NUMERICOID || type == BPCHAROID) && column->vartypmod < 0) ||
			(OidIsValid(column->varcollid) && !get_collation_isdeterministic(column->varcollid)))
			return true;
	}
	return false;
}

/* The targets are TargetEntries: columns to group by, then aggregates, then junk. */
SfAggregation *
sf_aggregation_create(SfScan *scan, List *targets, TupleDesc descriptor)
{
	SfAggregation *aggregation = palloc0(sizeof(SfAggregation));
	List *keys = NIL;
	ListCell *cell;

	aggregation->scan = aggregation->terms.scan = scan;
	aggregation->slot = ExecInitExtraTupleSlot(scan->request.estate, descriptor, &TTSOpsVirtual);
	ExecStoreAllNullTuple(aggregation->slot);
	aggregation->accumulators = palloc(list_length(targets) * sizeof(SfAccumulator));
	foreach (cell, targets)
	{
		TargetEntry *entry = lfirst_node(TargetEntry, cell);

		if (entry->resjunk)
			break;
		aggregation->keeps_order |= has_lookalikes(list_make1(entry));
		if (IsA(entry->expr, Var))
			keys = lappend(keys, sf_terms_add(&aggregation->terms, entry->expr));
		else
			sf_accumulator_init(&aggregation->accumulators[aggregation->naccumulators++],
								castNode(Aggref, entry->expr), &aggregation->terms);
	}
	aggregation->table = sf_groups_create(keys, aggregation->naccumulators * sizeof(SfCell));
	for (int i = 0; i < aggregation->naccumulators; i++)
		sf_accumulator_place(&aggregation->accumulators[i], aggregation->table, i);
	return aggregation;
}

/* Forgets all rows. */
void
sf_aggregation_restart(SfAggregation *aggregation)
{
	sf_groups_clear(aggregation->table);
	aggregation->left.count = 0;
	aggregation->nreturned = 0;
	aggregation->is_emptying = aggregation->at_end = false;
	for (int i = 0; i < aggregation->naccumulators; i++)
		aggregation->accumulators[i].has_total = false;
}

/* Filters the next batch and works out its terms. Returns false at the end. */
static bool
load_batch(SfAggregation *aggregation)
{
	SfScan *scan = aggregation->scan;
	SfSelection all = sf_scan_next_batch(scan);
	SfSelection doubted = {aggregation->doubted, 0};

	if (all.count == 0)
		return false;
	aggregation->left = sf_scan_select(scan, all);
	sf_scan_count_removed(scan, all.count - aggregation->left.count);
	if (aggregation->left.count > 0)
		sf_terms_evaluate(&aggregation->terms, aggregation->left, scan->doubts);
	if (!scan->doubts->any)
		return true;

	SF_EACH_ROW(aggregation->left, aggregation->doubted[doubted.count] = (SfRow) row;
				doubted.count += scan->doubts->rows[row]);
	if (doubted.count > 0)
		sf_scan_load_rows(scan, doubted);
	return true;
}

/* Takes so many rows off the front of those that are left. */
static SfSelection
take_rows(SfAggregation *aggregation, int count)
{
	SfSelection taken = {aggregation->left.rows, count};

	aggregation->left = (SfSelection){taken.rows + count, aggregation->left.count - count};
	return taken;
}

/* How many rows are left before the next doubted one. */
static int
count_sure_rows(const SfAggregation *aggregation)
{
	const SfDoubts *doubts = aggregation->scan->doubts;
	int count = doubts->any ? 0 : aggregation->left.count;

	while (count < aggregation->left.count && !doubts->rows[aggregation->left.rows[count]])
		count++;
	return count;
}

/* Adds the next rows to the table. Returns false if that must be emptied first. */
static bool
add_rows(SfAggregation *aggregation, int count)
{
	SfGroups *table = aggregation->table;
	SfSelection selection;

	for (int i = 0; i < aggregation->naccumulators && table->count > 0; i++)
	{
		const SfAccumulator *accumulator = &aggregation->accumulators[i];

		if (accumulator->function != SF_FUNCTION_COUNT &&
			accumulator->scale != accumulator->vector->scale)
			return false;
	}
	if (!sf_groups_have_room(table, count))
		return false;

	selection = take_rows(aggregation, count);
	sf_groups_find(table, selection);
	for (int i = 0; i < aggregation->naccumulators; i++)
		sf_accumulate(&aggregation->accumulators[i], table, selection);
	return true;
}

/* Puts the table's next group in the slot. After the last, clears the table and returns false. */
static bool
store_group(SfAggregation *aggregation)
{
	SfGroups *table = aggregation->table;
	Datum *values = aggregation->slot->tts_values;
	bool *nulls = aggregation->slot->tts_isnull;
	const SfGroup *group;

	if (aggregation->nreturned == table->count)
	{
		sf_groups_clear(table);
		aggregation->nreturned = 0;
		aggregation->is_emptying = false;
		return false;
	}
	group = sf_group_at(table, aggregation->nreturned++);
	for (int i = 0; i < table->nkeys; i++)
		*values++ = sf_group_key(table, group, i, nulls++);
	for (int i = 0; i < aggregation->naccumulators; i++)
		*values++ =
			sf_result_of_group(&aggregation->accumulators[i], group, aggregation->at_end, nulls++);
	return true;
}

/* Puts the next row, which is doubted, in the slot as a group. Returns false if it fails. */
static bool
store_row(SfAggregation *aggregation)
{
	SfScan *scan = aggregation->scan;
	TupleTableSlot *row = sf_scan_finish_row(scan, take_rows(aggregation, 1).rows[0]);
	Datum *values = aggregation->slot->tts_values;
	bool *nulls = aggregation->slot->tts_isnull;

	if (row == NULL)
		return false;
	for (int i = 0; i < aggregation->table->nkeys; i++)
		*values++ =
			slot_getattr(row, aggregation->table->keys[i].vector->column->index + 1, nulls++);
	for (int i = 0; i < aggregation->naccumulators; i++)
		*values++ = sf_result_of_row(&aggregation->accumulators[i], scan->econtext, nulls++);
	return true;
}

/* Has the table emptied for the last time. With no keys it needs a group, for the float sums. */
static void
reach_end(SfAggregation *aggregation)
{
	aggregation->at_end = aggregation->is_emptying = true;
	if (aggregation->table->nkeys == 0)
		sf_groups_find(aggregation->table, (SfSelection){NULL, 0});
}

/* Does one piece of work, and returns whether that has filled the slot. */
static bool
step(SfAggregation *aggregation)
{
	int count;

	if (aggregation->is_emptying)
		return store_group(aggregation);
	if (aggregation->left.count == 0)
	{
		if (!load_batch(aggregation))
			reach_end(aggregation);
		return false;
	}
	count = count_sure_rows(aggregation);
	if (count == 0 && (!aggregation->keeps_order || aggregation->table->count == 0))
		return store_row(aggregation);
	aggregation->is_emptying = count == 0 || !add_rows(aggregation, count);
	return false;
}

/* The slot with the next partial group, or empty. Values are made in the current memory context. */
TupleTableSlot *
sf_aggregation_next(SfAggregation *aggregation)
{
	ExecClearTuple(aggregation->slot);
	while (!aggregation->at_end || aggregation->is_emptying)
		if (step(aggregation))
			return ExecStoreVirtualTuple(aggregation->slot);
	return aggregation->slot;
}
