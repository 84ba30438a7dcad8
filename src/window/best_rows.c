/*
 * best_rows.c
 *		The Custom Scan that passes on little more than the first n rows of each partition.
 *
 * A row's rank is a word for its first key of ORDER BY, which is never smaller for a later row.
 * Each partition has a heap of its n smallest ranks so far, and a row whose rank is above all of
 * those is dropped before its other columns are converted. The others are spooled, and tested once
 * more against the final heaps. A row that has no rank, or whose partition found no room in the
 * table, is simply passed on: the window above still computes the exact answer.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "column/order.h"
#include "common/compat.h"
#include "rows/spool.h"
#include "window/private.h"
#include "window/window.h"

/* Numerics that have no common scale are ranked by so many decimals. */
#define WIDE_RANK_SCALE 6

#define NO_GROUP (-1)

typedef struct BestNode
{
	SfNode node;
	int ninputs;
	int bound; /* n */
	bool is_dense;
	int rank_column; /* -1 if there is no ORDER BY, and rows are ranked as they come */
	uint64 null_rank;
	uint64 reversal; /* all ones for a descending order */

	/* For the run. */
	SfProjection *keys;
	SfProjection *inputs;
	const SfVector **vectors; /* for each input, and then the numbers */
	SfVector *numbers;        /* of the rows' groups */

	/* For the pass. */
	SfGroupTable *table;
	SfSpool *spool;
	SfSpoolReader *page;
	int scale; /* of a numeric's ranks; -1 until the first batch */
	uint64 nseen;
	uint64 ranks[SF_MAX_BATCH_ROWS];
	SfRow passed[SF_MAX_BATCH_ROWS];
} BestNode;

/* Sets the ranks of some rows. One that has none is taken out of its group. */
static void
rank_rows(BestNode *state, const SfVector *key, SfSelection selection, int64 *numbers)
{
	uint64 *ranks = state->ranks;

	if (state->scale < 0)
		state->scale = key->is_wide ? WIDE_RANK_SCALE : key->scale;
	if (key->states == 0 && key->kind == SF_KIND_WORD)
	{
		SF_EACH_ROW(selection, ranks[row] = sf_word_of_integer(key->values[row]) ^ state->reversal);
		return;
	}
	SF_EACH_ROW(selection, {
		if (key->state[row] != 0)
			ranks[row] = state->null_rank;
		else if (key->is_wide && key->displays[row] == SF_BOXED)
			numbers[row] = NO_GROUP;
		else
			ranks[row] = sf_word_of_row(key, row, state->scale) ^ state->reversal;
	});
}

/* A group's heap has its largest rank first. */
SF_INLINE uint64 *
heap_of(const BestNode *state, int64 number)
{
	return (uint64 *) sf_group_state(state->table, (uint32) number);
}

/* Puts a rank in the place of a heap's largest. Peers count as one if ranks are dense. */
SF_INLINE void
enter_heap(const BestNode *state, uint64 *heap, uint64 rank)
{
	int place = 0;

	for (int i = 1; state->is_dense && i < state->bound; i++)
		if (heap[i] == rank)
			return;
	for (int child = 1; child < state->bound; place = child, child = 2 * child + 1)
	{
		child += child + 1 < state->bound && heap[child + 1] > heap[child];
		if (heap[child] <= rank)
			break;
		heap[place] = heap[child];
	}
	heap[place] = rank;
}

/* Appends the rows that may be among the best to those that have passed, and counts them all. */
static int
pass_candidates(BestNode *state, SfSelection selection, const int64 *numbers, int count)
{
	SF_EACH_ROW(selection, {
		state->passed[count] = (SfRow) row;
		count += numbers[row] == NO_GROUP || state->ranks[row] <= *heap_of(state, numbers[row]);
	});
	return count;
}

/* Ranks the rows of the keys' projection, and offers them to their heaps. */
static void
offer_rows(BestNode *state)
{
	List *keys = SF_NODE_LIST(&state->node, SF_WINDOW_KEYS);
	SfSelection selection = state->keys->selection;
	int64 *numbers = state->numbers->values;

	for (int i = 0; i < list_length(keys); i++)
		state->vectors[sf_column_of(list_nth(keys, i))] = state->keys->vectors[i];
	sf_window_find_partitions(&state->node, state->table, state->vectors, selection, numbers);
	SF_EACH_ROW(state->table->missed, numbers[row] = NO_GROUP);
	if (state->rank_column >= 0)
		rank_rows(state, state->vectors[state->rank_column], selection, numbers);
	else
		SF_EACH_ROW(selection, state->ranks[row] = state->nseen++);
	SF_EACH_ROW(selection, {
		if (numbers[row] != NO_GROUP && state->ranks[row] < *heap_of(state, numbers[row]))
			enter_heap(state, heap_of(state, numbers[row]), state->ranks[row]);
	});
}

/* Spools the candidates of a batch. */
static void
add_batch(BestNode *state, SfColumnBatch *batch)
{
	MemoryContext outer = MemoryContextSwitchTo(batch->memory);
	SfProjection *inputs = state->inputs;
	int count = 0;

	for (sf_projection_begin(state->keys, batch); sf_projection_next(state->keys);)
	{
		offer_rows(state);
		count = pass_candidates(state, state->keys->selection, state->numbers->values, count);
	}
	batch->selection = (SfSelection){state->passed, count};
	if (count > 0)
		for (sf_projection_begin(inputs, batch); sf_projection_next(inputs);)
		{
			memcpy(state->vectors, inputs->vectors, state->ninputs * sizeof(SfVector *));
			sf_spool_add(state->spool, state->vectors, inputs->selection);
		}
	MemoryContextSwitchTo(outer);
}

static void
begin_pass(SfNode *node)
{
	BestNode *state = (BestNode *) node;
	Size heap_size = state->bound * sizeof(uint64);
	SfColumnBatch *batch;

	state->table = sf_window_partitions(node, heap_size, get_hash_memory_limit() / 2);
	memset(state->table->initial_state, 0xFF, heap_size);
	state->spool = sf_spool_create(state->ninputs + 1, get_hash_memory_limit() / 2);
	state->page = sf_spool_create_reader(state->spool);
	state->scale = -1;
	while ((batch = sf_batch_input_next(node->inputs[0])) != NULL)
		add_batch(state, batch);
	node->peak_memory =
		Max(node->peak_memory, MemoryContextMemAllocated(CurrentMemoryContext, true));
	node->spilled_rows += sf_spool_spilled_rows(state->spool);
}

/* Returns the spool's next page, narrowed. */
static SfColumnBatch *
next_batch(SfNode *node)
{
	BestNode *state = (BestNode *) node;
	int64 *numbers = state->numbers->values;
	SfColumnBatch *batch;

	sf_spool_trim(state->spool, state->page->end);
	batch = sf_spool_read(state->page);
	if (batch == NULL || state->rank_column < 0)
		return batch;
	memcpy(numbers, state->page->vectors[state->ninputs].values,
		   batch->selection.count * sizeof(int64));
	rank_rows(state, &state->page->vectors[state->rank_column], batch->selection, numbers);
	batch->selection =
		(SfSelection){state->passed, pass_candidates(state, batch->selection, numbers, 0)};
	return batch;
}

static void
end_pass(SfNode *node)
{
	sf_spool_close(((BestNode *) node)->spool);
}

/* The inputs are exactly the child's columns, so the keys can be evaluated on its batches. */
static void
begin_run(SfNode *node)
{
	BestNode *state = (BestNode *) node;

	sf_batch_input_read_all(node->inputs[0]);
	state->keys = sf_node_projection(node, 0, SF_NODE_LIST(node, SF_WINDOW_KEYS));
	state->inputs = sf_node_projection(node, 0, SF_NODE_LIST(node, SF_WINDOW_INPUTS));
	state->vectors = palloc((state->ninputs + 1) * sizeof(SfVector *));
	state->vectors[state->ninputs] = state->numbers = sf_vector_create(INT8OID, SF_MAX_BATCH_ROWS);
}

static void
begin(SfNode *node)
{
	BestNode *state = (BestNode *) node;
	List *keys = SF_NODE_LIST(node, SF_WINDOW_KEYS);
	const SortGroupClause *order;
	bool is_descending;

	state->ninputs = list_length(SF_NODE_LIST(node, SF_WINDOW_INPUTS));
	state->bound = SF_WINDOW_NUMBER(node, SF_WINDOW_BEST_ROWS);
	state->is_dense = SF_WINDOW_NUMBER(node, SF_WINDOW_IS_DENSE);
	state->rank_column = -1;
	if (list_length(keys) == SF_WINDOW_NUMBER(node, SF_WINDOW_GROUPING_KEYS))
		return;
	order = llast(SF_NODE_LIST(node, SF_WINDOW_ORDER));
	get_equality_op_for_ordering_op(order->sortop, &is_descending);
	state->rank_column = sf_column_of(llast(keys));
	state->null_rank = order->nulls_first ? 0 : PG_UINT64_MAX;
	state->reversal = is_descending ? PG_UINT64_MAX : 0;
}

static void
explain(SfNode *node, List *ancestors, ExplainState *es)
{
	const BestNode *state = (BestNode *) node;

	sf_window_explain(node, ancestors, es);
	ExplainPropertyInteger("Best Rows", NULL, state->bound, es);
}

SfOperator sf_best_rows_operator = {.name = "simd_fdw best rows",
									.size = sizeof(BestNode),
									.begin = begin,
									.begin_run = begin_run,
									.begin_pass = begin_pass,
									.next_batch = next_batch,
									.end_pass = end_pass,
									.explain = explain};
