/*
 * top_n.c
 *		The Custom Scan that lets only candidates for the first n rows through to the server's Sort.
 *
 * It keeps the sort keys of the best n rows so far in a heap, and passes a row on only if that
 * enters the heap. The other columns are computed for those rows alone. Most rows are ruled out
 * beforehand by their rank: an integer for the first key, which is never smaller for a later row.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/binaryheap.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/sortsupport.h"
#include "utils/typcache.h"

#include "common/compat.h"
#include "core/select_nth.h"
#include "exec/explain.h"
#include "expr/projection.h"
#include "sort/sort.h"
#include "sort/top_n_plan.h"
#include "column/order.h"

/* Numerics that have no common scale are ranked by so many decimals. */
#define WIDE_RANK_SCALE 6

/* While the rows keep getting better, the heap is updated for only one batch in so many. */
#define HEAP_INTERVAL 16

typedef struct TopNode
{
	SfNode node;
	List *counts; /* the ExprStates of the LIMIT and the OFFSET */
	SortSupport sorts;
	int nkeys;
	bool has_ranks;

	/* For the run. */
	SfProjection *projection;
	SfVector *worst; /* for ranking the first key of the heap's top */

	/* For the pass. */
	MemoryContext memory;
	int bound;        /* n; or -1 if every row passes */
	binaryheap *heap; /* of arrays of NullableDatum, the worst on top */
	SfRow passed[SF_MAX_BATCH_ROWS];
	int64 nseen;
	int heapless_batches; /* how many more are passed on by their ranks alone */

	/* For EXPLAIN. */
	int64 removed_by_rank;
	int64 passed_by_rank;
} TopNode;

/* Returns the rank that a sort would put at a position. */
static uint64
nth_smallest(const uint64 *ranks, int count, int position)
{
	uint64_t keys[SF_MAX_BATCH_ROWS];

	memcpy(keys, ranks, count * sizeof(uint64));
	sf_select_nth(keys, count, position);
	return keys[position];
}

static int
compare_entries(Datum a, Datum b, void *argument)
{
	const TopNode *state = argument;
	const NullableDatum *first = (NullableDatum *) DatumGetPointer(a);
	const NullableDatum *second = (NullableDatum *) DatumGetPointer(b);
	int order = 0;

	for (int i = 0; i < state->nkeys && order == 0; i++)
		order = ApplySortComparator(first[i].value, first[i].isnull, second[i].value,
									second[i].isnull, &state->sorts[i]);
	return order;
}

SF_INLINE uint64
rank_row(const TopNode *state, const SfVector *vector, size_t row, int scale)
{
	if (vector->state[row] != 0)
		return state->sorts->ssup_nulls_first ? 0 : PG_UINT64_MAX;
	return sf_word_of_row(vector, row, scale) ^ -(uint64) state->sorts->ssup_reverse;
}

static bool
has_boxed_value(const SfVector *vector, SfSelection selection)
{
	if (vector->is_wide)
		SF_EACH_ROW(selection,
					if (vector->state[row] == 0 && vector->displays[row] == SF_BOXED) return true);
	return false;
}

/* Returns the rank that no row may exceed to enter the heap. */
static uint64
rank_of_worst(TopNode *state, int scale)
{
	const NullableDatum *top;

	if (state->heap->bh_size < state->bound)
		return PG_UINT64_MAX;
	top = (NullableDatum *) DatumGetPointer(binaryheap_first(state->heap));
	sf_vector_begin(state->worst);
	sf_vector_set_datum(state->worst, 0, top->value, top->isnull, CurrentMemoryContext);
	return has_boxed_value(state->worst, sf_all_rows(1)) ? PG_UINT64_MAX
														 : rank_row(state, state->worst, 0, scale);
}

/* Keeps the rows that rank no worse than the heap's top, and than the nth best of themselves. */
static SfSelection
select_by_rank(TopNode *state, const SfVector *first_key, SfSelection selection, SfRow *out)
{
	int scale = first_key->is_wide ? WIDE_RANK_SCALE : first_key->scale;
	uint64 limit = rank_of_worst(state, scale);
	uint64 ranks[SF_MAX_BATCH_ROWS];
	int count = 0;
	int nkept = 0;

	SF_EACH_ROW(selection, out[count] = (SfRow) row;
				ranks[count] = rank_row(state, first_key, row, scale);
				count += ranks[count] <= limit);
	if (count <= state->bound)
		return (SfSelection){out, count};
	limit = nth_smallest(ranks, count, state->bound - 1);
	for (int i = 0; i < count; i++)
	{
		out[nkept] = out[i];
		nkept += ranks[i] <= limit;
	}
	return (SfSelection){out, nkept};
}

/* Is a row better than the heap's top? Its keys become Datums only as far as they are needed. */
static bool
beats_worst(TopNode *state, const SfVector *const *keys, size_t row)
{
	const NullableDatum *top = (NullableDatum *) DatumGetPointer(binaryheap_first(state->heap));
	int order = 0;

	for (int i = 0; i < state->nkeys && order == 0; i++)
	{
		bool is_null = keys[i]->state[row] != 0;

		order = ApplySortComparator(is_null ? (Datum) 0 : sf_vector_datum(keys[i], row), is_null,
									top[i].value, top[i].isnull, &state->sorts[i]);
	}
	return order < 0;
}

/* Puts a copy of a row's keys in the heap, in the place of the worst if it is full. */
static void
enter_heap(TopNode *state, const SfVector *const *keys, size_t row)
{
	bool is_full = state->heap->bh_size == state->bound;
	NullableDatum *entry =
		is_full ? (NullableDatum *) DatumGetPointer(binaryheap_first(state->heap))
				: MemoryContextAlloc(state->memory, state->nkeys * sizeof(NullableDatum));

	for (int i = 0; i < state->nkeys; i++)
	{
		bool is_null = keys[i]->state[row] != 0;
		Datum value = is_null ? (Datum) 0 : sf_vector_datum(keys[i], row);
		MemoryContext outer = MemoryContextSwitchTo(state->memory);

		if (is_full && !entry[i].isnull && !keys[i]->by_value)
			pfree(DatumGetPointer(entry[i].value));
		entry[i].isnull = is_null;
		entry[i].value = is_null ? value : datumCopy(value, keys[i]->by_value, keys[i]->type_len);
		MemoryContextSwitchTo(outer);
	}
	if (is_full)
		binaryheap_replace_first(state->heap, PointerGetDatum(entry));
	else
		binaryheap_add(state->heap, PointerGetDatum(entry));
}

/*
 * Have nearly as many of a batch's rows entered the heap as could? Well into an input in random
 * order that is all but impossible, so the input is likely to be sorted the other way, as a log is
 * when its latest rows are wanted. The heap then only repeats the work of the Sort.
 */
static bool
keeps_getting_better(const TopNode *state, int nrows, int nentered)
{
	return state->nseen > 4 * (int64) Max(state->bound, SF_MAX_BATCH_ROWS) && nentered > 0 &&
		   10 * nentered >= 9 * Min(state->bound, nrows);
}

/* Narrows a batch to the rows that enter the heap, or that might. */
static void
select_candidates(TopNode *state, SfColumnBatch *batch)
{
	MemoryContext outer = MemoryContextSwitchTo(batch->memory);
	SfProjection *projection = state->projection;
	SfRow rows[SF_MAX_BATCH_ROWS];
	int nrows = batch->selection.count;
	bool skips_heap = state->heapless_batches > 0;
	int count = 0;

	for (sf_projection_begin(projection, batch); sf_projection_next(projection);)
	{
		const SfVector *const *keys = projection->vectors;
		SfSelection selection = projection->selection;

		if (state->has_ranks && !has_boxed_value(keys[0], selection))
			selection = select_by_rank(state, keys[0], selection, rows);
		state->removed_by_rank += projection->selection.count - selection.count;
		SF_EACH_ROW(selection, {
			if (skips_heap)
				state->passed[count++] = (SfRow) row;
			else if (state->heap->bh_size < state->bound || beats_worst(state, keys, row))
			{
				enter_heap(state, keys, row);
				state->passed[count++] = (SfRow) row;
			}
		});
	}
	state->nseen += nrows;
	if (skips_heap)
	{
		state->heapless_batches--;
		state->passed_by_rank += count;
	}
	else if (keeps_getting_better(state, nrows, count))
		state->heapless_batches = HEAP_INTERVAL - 1;
	batch->selection = (SfSelection){state->passed, count};
	MemoryContextSwitchTo(outer);
}

/* Computes n. The Limit above has computed the same counts, and has refused negative ones. */
static int
compute_bound(TopNode *state)
{
	int64 bound = 0;
	ListCell *cell;

	foreach (cell, state->counts)
	{
		bool is_null = true;
		Datum count = lfirst(cell) == NULL
						  ? (Datum) 0
						  : ExecEvalExprSwitchContext(
								lfirst(cell), state->node.scan.ss.ps.ps_ExprContext, &is_null);

		if (is_null ? foreach_current_index(cell) == 0 : DatumGetInt64(count) > SF_MAX_TOP_N)
			return -1;
		bound += is_null ? 0 : DatumGetInt64(count);
	}
	return bound > 0 ? (int) bound : -1;
}

static void
begin_run(SfNode *node)
{
	TopNode *state = (TopNode *) node;
	List *keys = list_nth(node->private, SF_TOP_N_KEYS);

	state->projection = sf_projection_create(
		sf_node_evaluator(node, ExecGetResultType(outerPlanState(node)), true), keys);
	state->worst = sf_vector_create(exprType(linitial(keys)), 1);
}

static void
begin_pass(SfNode *node)
{
	TopNode *state = (TopNode *) node;

	state->memory = CurrentMemoryContext;
	state->bound = compute_bound(state);
	state->heap = binaryheap_allocate(Max(1, state->bound), compare_entries, state);
	state->nseen = state->heapless_batches = 0;
}

/* Returns the child's batch, narrowed. */
static SfColumnBatch *
next_batch(SfNode *node)
{
	TopNode *state = (TopNode *) node;
	SfColumnBatch *batch = sf_batch_input_next(node->inputs[0]);

	if (batch != NULL && state->bound > 0)
		select_candidates(state, batch);
	return batch;
}

/* Do a key's values have ranks? They must be in the usual order of their type. */
static bool
can_rank(Node *key, const SortGroupClause *clause)
{
	Oid type = getBaseType(exprType(key));
	TypeCacheEntry *entry = lookup_type_cache(type, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);

	if (clause->sortop != entry->lt_opr && clause->sortop != entry->gt_opr)
		return false;
	if (type == TEXTOID || type == VARCHAROID)
		return OidIsValid(exprCollation(key)) && sf_collation_sorts_bytes(exprCollation(key));
	return type == UUIDOID || sf_type_of(type)->kind <= SF_KIND_NUMERIC;
}

static void
begin(SfNode *node)
{
	TopNode *state = (TopNode *) node;
	List *keys = list_nth(node->private, SF_TOP_N_KEYS);
	List *clauses = list_nth(node->private, SF_TOP_N_CLAUSES);

	sf_batch_input_read_all(node->inputs[0]);
	state->counts =
		ExecInitExprList(((CustomScan *) node->scan.ss.ps.plan)->custom_exprs, &node->scan.ss.ps);
	state->nkeys = list_length(keys);
	state->sorts = palloc0(state->nkeys * sizeof(SortSupportData));
	for (int i = 0; i < state->nkeys; i++)
	{
		const SortGroupClause *clause = list_nth(clauses, i);

		state->sorts[i].ssup_cxt = CurrentMemoryContext;
		state->sorts[i].ssup_collation = exprCollation(list_nth(keys, i));
		state->sorts[i].ssup_nulls_first = clause->nulls_first;
		PrepareSortSupportFromOrderingOp(clause->sortop, &state->sorts[i]);
	}
	state->has_ranks = can_rank(linitial(keys), linitial(clauses));
}

static void
explain(SfNode *node, List *ancestors, ExplainState *es)
{
	const TopNode *state = (TopNode *) node;

	sf_explain_expressions("Pushed Sort Key", list_nth(node->private, SF_TOP_N_KEYS),
						   &node->scan.ss.ps, ancestors, es);
	if (!es->analyze || !es->verbose)
		return;
	ExplainPropertyInteger("Rows Removed by Rank", NULL, state->removed_by_rank, es);
	if (state->passed_by_rank > 0)
		ExplainPropertyInteger("Rows Passed by Rank", NULL, state->passed_by_rank, es);
}

SfOperator sf_top_n_operator = {.name = "simd_fdw top-N",
								.size = sizeof(TopNode),
								.begin = begin,
								.begin_run = begin_run,
								.begin_pass = begin_pass,
								.next_batch = next_batch,
								.explain = explain};
