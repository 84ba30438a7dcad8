/*
 * totals.c
 *		The Custom Scan for aggregates over whole partitions, which needs no sort.
 *
 * Each row is added to its partition's group in a hash table, and spooled with the group's number.
 * The rows are then returned with their groups' results. Once the table is full, the rows of other
 * partitions are spilled by their hashes, and each such share later gets a round of its own.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "column/compare.h"
#include "rows/row_store.h"
#include "rows/spill.h"
#include "window/aggregate.h"
#include "window/private.h"
#include "window/window.h"

#define SHARE_BITS 4
#define NSHARES (1 << SHARE_BITS)

typedef struct TotalsNode
{
	SfNode node;
	int ninputs;
	int ncalls;
	List *expressions; /* of the child: the inputs, and then the calls' arguments */
	List *aggrefs;
	List *argument_of;
	Bitmapset *outputs;

	/* For the run. */
	SfProjection *projection;
	SfVector **reread; /* for each expression */
	SfVector **results;
	uint64 *loaded; /* the number of the batch that each result is of */
	SfVector *numbers;
	SfColumnBatch batch;

	/* For the pass. */
	MemoryContext memory;
	SfAggregates *aggregates;
	SfGroupTable *table;
	SfRowStore *finished; /* a row of results for each group */
	SfSpill *spill;
	List *shares; /* of int64: the chains that wait for their rounds */
	uint64 round;

	/* For the round. */
	SfSpool *spool;
	SfSpoolReader *page;
	void *groups[SF_MAX_BATCH_ROWS]; /* the finished row for each row of the page */
} TotalsNode;

/* See SfBatchRoutines. */
static const SfVector *
get_column(SfColumnBatch *batch, int column)
{
	TotalsNode *state = batch->maker;
	int call = column - state->ninputs;

	if (call < 0)
		return &state->page->vectors[column];
	if (state->loaded[call] != batch->number)
		sf_row_store_load(state->finished, call, state->groups, batch->selection,
						  state->results[call]);
	state->loaded[call] = batch->number;
	return state->results[call];
}

/* Spills the rows for which the table had no room. Each round cuts them up in another way. */
static void
spill_missed(TotalsNode *state, const SfVector *const *vectors)
{
	SfGroupTable *table = state->table;
	uint32 shares[SF_MAX_BATCH_ROWS];

	if (state->spill == NULL)
		state->spill = sf_spill_create(state->memory, NSHARES,
									   Min(get_hash_memory_limit() / 8 / NSHARES, (Size) 64 * 1024),
									   NULL, NULL);
	SF_EACH_ROW(table->missed,
				shares[row] = sf_hash_word(state->round, table->hashes[row]) * SF_HASH_FACTOR >>
							  (64 - SHARE_BITS));
	sf_spill_write(state->spill, shares, vectors, list_length(state->expressions), table->missed);
	state->node.spilled_rows += table->missed.count;
}

/* Takes in some rows, given a vector for each expression. It allocates in the batch's memory. */
static void
add_rows(TotalsNode *state, const SfVector *const *vectors, SfSelection selection)
{
	SfGroupTable *table = state->table;
	MemoryContext outer = MemoryContextSwitchTo(state->batch.memory);
	const SfVector **spooled = palloc((state->ninputs + 1) * sizeof(SfVector *));

	sf_window_find_partitions(&state->node, table, vectors, selection, state->numbers->values);
	sf_aggregates_add(state->aggregates, 0, table, vectors);
	for (int i = 0; i < state->ninputs; i++)
		spooled[i] = bms_is_member(i, state->outputs) ? vectors[i] : NULL;
	spooled[state->ninputs] = state->numbers;
	sf_spool_add(state->spool, spooled, table->found);
	if (table->missed.count > 0)
		spill_missed(state, vectors);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(state->batch.memory);
}

static void
add_share(TotalsNode *state)
{
	SfSpillReader reader;
	int count;

	sf_spill_rewind(&reader, state->spill, *(int64 *) llast(state->shares));
	pfree(llast(state->shares));
	state->shares = list_delete_last(state->shares);
	while ((count = sf_spill_read(&reader, state->reread, list_length(state->expressions),
								  state->batch.memory)) > 0)
		add_rows(state, (const SfVector *const *) state->reread, sf_all_rows(count));
}

/* Stores the results of all groups, and empties the table. */
static void
finish_groups(TotalsNode *state)
{
	MemoryContext outer = MemoryContextSwitchTo(state->batch.memory);

	sf_row_store_clear(state->finished);
	for (uint32 first = 0; first < state->table->count; first += SF_MAX_BATCH_ROWS)
	{
		SfSelection groups = sf_groups_from(state->table, first);

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < state->ncalls; i++)
			sf_aggregates_finish(state->aggregates, i, first, groups, state->results[i]);
		sf_row_store_add(state->finished, (const SfVector *const *) state->results, state->ncalls,
						 groups, state->groups);
		MemoryContextReset(state->batch.memory);
	}
	MemoryContextSwitchTo(outer);
	state->node.peak_memory =
		Max(state->node.peak_memory, MemoryContextMemAllocated(state->memory, true));
	sf_aggregates_clear(state->aggregates, state->table);
}

/* Reads the child, or the next share if there is one. */
static void
begin_round(TotalsNode *state)
{
	MemoryContext outer = MemoryContextSwitchTo(state->memory);

	state->round++;
	state->spool = sf_spool_create(state->ninputs + 1, get_hash_memory_limit() / 8 * 3);
	state->page = sf_spool_create_reader(state->spool);
	if (state->shares == NIL)
		while (sf_batch_input_project(state->node.inputs[0], state->projection))
			add_rows(state, state->projection->vectors, state->projection->selection);
	else
		add_share(state);
	finish_groups(state);
	for (int i = 0; state->spill != NULL && i < NSHARES; i++)
	{
		int64 chain = sf_spill_end_chain(state->spill, i);

		if (chain != 0)
			state->shares =
				lappend(state->shares, memcpy(palloc(sizeof(chain)), &chain, sizeof(chain)));
	}
	MemoryContextSwitchTo(outer);
}

static void
end_round(TotalsNode *state)
{
	state->node.spilled_rows += sf_spool_spilled_rows(state->spool);
	sf_spool_close(state->spool);
}

static SfColumnBatch *
next_batch(SfNode *node)
{
	TotalsNode *state = (TotalsNode *) node;
	uint32 numbers[SF_MAX_BATCH_ROWS];
	const int64 *spooled;

	while (sf_spool_read(state->page) == NULL)
	{
		if (state->shares == NIL)
			return NULL;
		end_round(state);
		begin_round(state);
	}
	sf_batch_begin(&state->batch, state->page->batch.selection.count);
	spooled = state->page->vectors[state->ninputs].values;
	SF_EACH_ROW(state->batch.selection, numbers[row] = (uint32) spooled[row]);
	sf_row_store_locate(state->finished, numbers, state->batch.selection, state->groups);
	return &state->batch;
}

static void
begin_pass(SfNode *node)
{
	TotalsNode *state = (TotalsNode *) node;

	state->memory = CurrentMemoryContext;
	state->aggregates =
		sf_aggregates_create(state->aggrefs, state->argument_of, state->expressions, true);
	state->table =
		sf_window_partitions(node, state->aggregates->state_size, get_hash_memory_limit() / 8 * 3);
	sf_aggregates_attach(state->aggregates, state->table);
	state->finished = sf_row_store_create(state->ncalls, 0);
	state->spill = NULL;
	state->shares = NIL;
	begin_round(state);
}

static void
end_pass(SfNode *node)
{
	TotalsNode *state = (TotalsNode *) node;

	end_round(state);
	if (state->spill != NULL)
		sf_spill_close(state->spill);
}

static void
begin_run(SfNode *node)
{
	static const SfBatchRoutines routines = {.column = get_column};
	TotalsNode *state = (TotalsNode *) node;

	sf_batch_input_read_all(node->inputs[0]);
	state->projection = sf_node_projection(node, 0, state->expressions);
	state->reread = sf_create_vectors(sf_types_of(state->expressions), SF_MAX_BATCH_ROWS);
	state->results = sf_create_vectors(sf_types_of(state->aggrefs), SF_MAX_BATCH_ROWS);
	state->loaded = palloc0(state->ncalls * sizeof(uint64));
	state->numbers = sf_vector_create(INT8OID, SF_MAX_BATCH_ROWS);
	sf_batch_init(&state->batch, &routines, state);
}

/* The inputs are exactly the child's columns, so the arguments can be evaluated on its batches. */
static void
begin(SfNode *node)
{
	TotalsNode *state = (TotalsNode *) node;
	ListCell *cell;

	sf_window_check_privileges(node);
	state->expressions = list_copy(SF_NODE_LIST(node, SF_WINDOW_INPUTS));
	state->ninputs = list_length(state->expressions);
	state->outputs = sf_window_outputs(node);
	foreach (cell, SF_NODE_LIST(node, SF_WINDOW_CALLS))
	{
		const WindowFunc *call = lfirst(cell);
		int position =
			call->args != NIL ? sf_find_or_add(&state->expressions, linitial(call->args)) : -1;

		state->argument_of = lappend_int(state->argument_of, position);
		state->aggrefs = lappend(state->aggrefs, sf_window_aggref(call));
		state->ncalls++;
	}
}

SfOperator sf_totals_operator = {.name = "simd_fdw totals",
								 .size = sizeof(TotalsNode),
								 .computes_rows = true,
								 .begin = begin,
								 .begin_run = begin_run,
								 .begin_pass = begin_pass,
								 .next_batch = next_batch,
								 .end_pass = end_pass,
								 .explain = sf_window_explain};
