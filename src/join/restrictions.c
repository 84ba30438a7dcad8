/*
 * restrictions.c
 *		Tells the scans of a join's probe side which keys the build side has.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "exec/scan_node.h"
#include "index/index_scan.h"
#include "join/restrictions.h"

/* Of more keys than this, an index is told only the range. */
#define MAX_VALUES 10000

/* A column of a scan that is the probe side of a key. */
typedef struct KeyColumn
{
	const SfJoinTable *table;
	int key;
	PlanState *scan;
	int column;
	bool is_indexed; /* in the current pass */
} KeyColumn;

/* Returns the index of the column that an expression only passes on, or -1. */
static int
column_of(const Node *expression)
{
	while (IsA(expression, RelabelType))
		expression = (const Node *) ((const RelabelType *) expression)->arg;
	return IsA(expression, Var) ? ((const Var *) expression)->varattno - 1 : -1;
}

/* Returns the column of a lower join's probe side from which one of its own comes, or -1. */
static int
column_below_join(const CustomScan *join, int column)
{
	const Var *source = list_nth(list_nth(join->custom_private, SF_JOIN_COLUMNS), column);

	/* What such a join returns of its build side depends on all probe rows. */
	if (boolVal(list_nth(join->custom_private, SF_JOIN_IS_SWAPPED)) ||
		intVal(list_nth(join->custom_private, SF_JOIN_TYPE)) == JOIN_FULL)
		return -1;
	return source->varno == OUTER_VAR ? source->varattno - 1 : -1;
}

/* Returns the input column that a plan's target passes on, or -1 if its rows must all be made. */
static int
column_below(const Plan *plan, int target)
{
	if (target < 0 || contain_volatile_functions((Node *) list_make2(plan->qual, plan->targetlist)))
		return -1;
	return column_of((Node *) list_nth_node(TargetEntry, plan->targetlist, target)->expr);
}

/* Adds a copy of a KeyColumn for each scan from which a column of a node's result comes. */
static List *
find_scans(List *columns, KeyColumn found, PlanState *node, int column)
{
	const CustomScan *plan = (const CustomScan *) node->plan;

	check_stack_depth();
	for (int i = 0; IsA(node, AppendState) && i < ((AppendState *) node)->as_nplans; i++)
		columns = find_scans(columns, found, ((AppendState *) node)->appendplans[i], column);
	if (IsA(plan, CustomScan) && plan->methods == &sf_join_operator.plan &&
		(column = column_below(node->plan, column)) >= 0)
		return find_scans(columns, found, outerPlanState(node), column_below_join(plan, column));
	found.scan = node;
	if (sf_scan_of_node(node) == NULL || (found.column = column_below(node->plan, column)) < 0)
		return columns;
	return lappend(columns, memcpy(palloc(sizeof(KeyColumn)), &found, sizeof(KeyColumn)));
}

/* Returns the columns that can be restricted. Scans know only the equality that vectors have. */
List *
sf_find_key_columns(const SfJoinTable *table, PlanState *probe)
{
	const SfJoinSpec *spec = table->spec;
	List *columns = NIL;

	for (int i = 0; i < spec->nkeys && !spec->returns_unmatched_probe; i++)
		if (table->groups->keys[i].kind != SF_KIND_DATUM)
			columns = find_scans(columns, (KeyColumn){.table = table, .key = i}, probe,
								 column_of(linitial(list_nth_node(OpExpr, spec->keys, i)->args)));
	return columns;
}

/* Does a runtime filter pay for a column? It must not hide bad rows that the scan has to count. */
static bool
wants_runtime_filter(const KeyColumn *column)
{
	return column->scan->plan->qual != NIL && !sf_scan_checks_rows(sf_scan_of_node(column->scan)) &&
		   column->table->groups->keys[column->key].kind == SF_KIND_WORD;
}

/* Takes back the runtime filters that the columns have given their scans. */
void
sf_drop_runtime_filters(List *columns)
{
	ListCell *cell;

	foreach (cell, columns)
		sf_drop_runtime_filter(((KeyColumn *) lfirst(cell))->scan, lfirst(cell));
}

/* Prepares for another pass, and returns whether any column can be restricted in it. */
bool
sf_prepare_restrictions(List *columns)
{
	bool any = false;
	ListCell *cell;

	sf_drop_runtime_filters(columns);
	foreach (cell, columns)
	{
		KeyColumn *column = lfirst(cell);
		SfIndexScan *index = sf_scan_index(sf_scan_of_node(column->scan));

		column->is_indexed = index != NULL && sf_index_scan_has_column(index, column->column);
		any |= column->is_indexed || wants_runtime_filter(column);
	}
	return any;
}

/* An SfRuntimeFilter. It leaves alone a batch in which the server must convert a key. */
static void
drop_unmatched_rows(void *argument, SfColumnBatch *batch)
{
	const KeyColumn *column = argument;
	const SfVector *key =
		batch->selection.count > 0 ? sf_batch_column(batch, column->column) : NULL;
	SfRow *rows;

	if (key == NULL || (key->states & SF_PENDING))
		return;
	rows = MemoryContextAlloc(batch->memory, batch->selection.count * sizeof(SfRow));
	batch->selection = sf_join_table_filter(column->table, key,
											sf_rows_with_value(key, batch->selection, rows), rows);
}

/* Returns the values that one key has in a table of few groups. */
static Datum *
values_of_key(const SfGroupTable *groups, int key, SfVector *vector)
{
	Datum *values = palloc(groups->count * sizeof(Datum));

	for (uint32 first = 0; first < groups->count; first += SF_MAX_BATCH_ROWS)
	{
		SfSelection rows = sf_groups_from(groups, first);

		sf_groups_load_key(groups, key, first, rows, vector);
		SF_EACH_ROW(rows, values[first + row] = sf_vector_datum(vector, row));
	}
	return values;
}

/* Tells the indexes of one key. */
static void
restrict_indexes(const SfJoinTable *table, int key, List *columns)
{
	const SfGroupTable *groups = table->groups;
	Oid type = exprType(lsecond(list_nth_node(OpExpr, table->spec->keys, key)->args));
	SfVector *vector = sf_vector_create(type, SF_MAX_BATCH_ROWS);
	Datum *values = groups->count <= MAX_VALUES ? values_of_key(groups, key, vector) : NULL;
	ListCell *cell;

	foreach (cell, columns)
	{
		const KeyColumn *column = lfirst(cell);
		SfIndexScan *index = sf_scan_index(sf_scan_of_node(column->scan));

		if (index == NULL)
			continue;
		if (values != NULL)
			sf_index_scan_restrict_to_values(index, column->column, vector->type, values,
											 (int) groups->count);
		else if (table->filter != NULL && table->filtered_key == key)
		{
			vector->values[0] = table->min;
			vector->values[1] = table->max;
			sf_index_scan_restrict_to_range(index, column->column, vector->type,
											sf_vector_datum(vector, 0), sf_vector_datum(vector, 1));
		}
	}
}

/* Restricts the columns to the keys in a table that holds the whole build side. */
void
sf_restrict_key_columns(const SfJoinTable *table, List *columns)
{
	for (int key = 0; key < table->spec->nkeys && table->groups->count > 0; key++)
	{
		List *indexed = NIL;
		ListCell *cell;

		foreach (cell, columns)
		{
			KeyColumn *column = lfirst(cell);

			if (column->key == key && column->is_indexed)
				indexed = lappend(indexed, column);
			if (column->key == key && wants_runtime_filter(column) && table->filtered_key == key)
				sf_set_runtime_filter(column->scan, drop_unmatched_rows, column);
		}
		if (indexed != NIL)
			restrict_indexes(table, key, indexed);
	}
}
