/*
 * pairs.c
 *		Pairs of a probe row and a build row, as a batch whose columns are gathered on demand.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"

#include "join/pairs.h"

typedef struct PairColumn
{
	Oid type;
	bool is_of_probe;
	int source;       /* the probe side's column, or the table's */
	SfVector *vector; /* made when needed */
	uint64 number;    /* the batch that it has been filled for */
} PairColumn;

static const SfVector *
probe_column(const SfJoinSide *probe, int column)
{
	return probe->batch != NULL ? sf_batch_column(probe->batch, column)
								: probe->vectors[probe->nkeys + column];
}

/* Fills a column's own vector for some pairs. */
static void
gather(const SfPairs *pairs, const PairColumn *column, SfSelection selection)
{
	SfVector *vector = column->vector;

	if (!column->is_of_probe)
	{
		sf_row_store_load(pairs->table->rows, column->source, pairs->build_rows, selection, vector);
		return;
	}
	sf_vector_begin(vector);
	if (pairs->probe != NULL)
		sf_vector_gather(vector, selection, probe_column(pairs->probe, column->source),
						 pairs->probe_rows);
	else
		SF_EACH_ROW(selection, sf_vector_set_state(vector, row, SF_NULL));
	sf_vector_finish(vector, selection);
}

/* See SfBatchRoutines. */
static const SfVector *
get_column(SfColumnBatch *batch, int index)
{
	SfPairBatch *self = batch->maker;
	PairColumn *column = &self->columns[index];
	MemoryContext outer;

	if (column->is_of_probe && self->pairs->is_aligned)
	{
		if (self->narrows_probe)
			sf_side_narrow(self->pairs->probe, batch->selection);
		return probe_column(self->pairs->probe, column->source);
	}
	if (column->number == batch->number)
		return column->vector;
	column->number = batch->number;
	outer = MemoryContextSwitchTo(self->context);
	if (column->vector == NULL)
		column->vector = sf_vector_create(column->type, SF_MAX_BATCH_ROWS);
	MemoryContextSwitchTo(batch->memory);
	gather(self->pairs, column, batch->selection);
	MemoryContextSwitchTo(outer);
	return column->vector;
}

/* See SfBatchRoutines. Only a value in the probe side's batch can be pending. */
static Datum
compute_value(SfColumnBatch *batch, int index, SfRow row, bool *is_null)
{
	const SfPairBatch *self = batch->maker;
	const SfPairs *pairs = self->pairs;

	return sf_batch_value(pairs->probe->batch, self->columns[index].source,
						  pairs->is_aligned ? row : pairs->probe_rows[row], is_null);
}

/* Returns the place of a column of the build side among those that the table stores. */
static int
stored_position(const SfJoinSpec *spec, const Var *column)
{
	int position = 0;

	while (list_nth_node(Var, spec->stored, position)->varattno != column->varattno)
		position++;
	return position;
}

/* The mutator of sf_number_columns. */
static Node *
number_columns(Node *node, void *columns)
{
	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, number_columns, columns);
	return (Node *) sf_column_var(((Var *) node)->varno, sf_find_or_add(columns, node), node);
}

/* Returns copies of some conditions that read a batch of their own Vars, which it collects. */
List *
sf_number_columns(List *conditions, List **columns)
{
	return (List *) number_columns((Node *) conditions, columns);
}

/* Creates a batch whose columns are some Vars of the join's children. */
SfPairBatch *
sf_pair_batch_create(const SfPairs *pairs, List *columns)
{
	static const SfBatchRoutines routines = {.column = get_column, .compute = compute_value};
	SfPairBatch *self = palloc0(sizeof(SfPairBatch));
	ListCell *cell;

	sf_batch_init(&self->batch, &routines, self);
	self->pairs = pairs;
	self->context = CurrentMemoryContext;
	self->columns = palloc(list_length(columns) * sizeof(PairColumn));
	foreach (cell, columns)
	{
		const Var *column = lfirst_node(Var, cell);
		bool is_of_probe = column->varno == OUTER_VAR;

		self->columns[foreach_current_index(cell)] =
			(PairColumn){.type = column->vartype,
						 .is_of_probe = is_of_probe,
						 .source = is_of_probe ? column->varattno - 1
											   : stored_position(pairs->table->spec, column)};
	}
	return self;
}

/* Begins a batch of some of the pairs. */
SfColumnBatch *
sf_pair_batch_begin(SfPairBatch *batch, SfSelection selection)
{
	sf_batch_begin(&batch->batch, 0);
	batch->batch.selection = selection;
	batch->narrows_probe = false;
	return &batch->batch;
}
