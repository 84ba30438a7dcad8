/*
 * ranges.c
 *		Finds a probe row's candidates by one or two inequalities, among the rows with its keys.
 */
#include "postgres.h"

#include <math.h>

#include "access/stratnum.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "column/order.h"
#include "common/compat.h"
#include "join/ranges.h"

/* Unless some chain is longer, testing all its rows is as fast. */
#define SHORT_CHAIN 8

/* A numeric's word is that of a double, which is off by fewer steps than this. */
#define ROUNDING_SLACK 16

/* An inequality. */
typedef struct Bound
{
	SfExpr *probe;
	SfExpr *build;
	uint64 inversion; /* all ones, if it is the probe side that must be the smaller */
	bool is_strict;
} Bound;

#define ST_SORT sort_rows
#define ST_ELEMENT_TYPE SfSortedRow
#define ST_COMPARE(a, b) (((a)->words[0] > (b)->words[0]) - ((a)->words[0] < (b)->words[0]))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* Returns the btree strategy of an inequality whose two sides have comparable words, or zero. */
int
sf_bound_strategy(const OpExpr *condition)
{
	Oid type = exprType(linitial(condition->args));
	SfTypeClass class = sf_type_of(type)->key_class;
	int strategy;

	if (class == SF_CLASS_NONE || class == SF_CLASS_BPCHAR ||
		class != sf_type_of(exprType(lsecond(condition->args)))->key_class ||
		(class == SF_CLASS_TEXT &&
		 !(OidIsValid(condition->inputcollid) && sf_collation_sorts_bytes(condition->inputcollid))))
		return 0;
	strategy = get_op_opfamily_strategy(
		condition->opno, lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf);
	return strategy == BTEqualStrategyNumber ? 0 : strategy;
}

/* Prepares for a join that has bounds. The server is never called, so nothing can fail early. */
SfRanges *
sf_ranges_create(const SfJoinTable *table, SfNode *node)
{
	SfRanges *ranges = palloc0(sizeof(SfRanges));
	List *columns = NIL;
	List *conditions = sf_number_columns(table->spec->bounds, &columns);

	ranges->pairs.table = table;
	ranges->pairs.is_aligned = true;
	ranges->batch = sf_pair_batch_create(&ranges->pairs, columns);
	ranges->evaluator = sf_node_evaluator(node, ExecTypeFromExprList(columns), false);
	ranges->nbounds = list_length(conditions);
	ranges->bounds = palloc(ranges->nbounds * sizeof(Bound));
	for (int i = 0; i < ranges->nbounds; i++)
	{
		const OpExpr *condition = list_nth(conditions, i);
		int strategy = sf_bound_strategy(condition);

		ranges->bounds[i] =
			(Bound){sf_compile(ranges->evaluator, linitial(condition->args)),
					sf_compile(ranges->evaluator, lsecond(condition->args)),
					strategy < BTEqualStrategyNumber ? PG_UINT64_MAX : 0,
					strategy == BTLessStrategyNumber || strategy == BTGreaterStrategyNumber};
	}
	return ranges;
}

/* Finds the word of a row that is not NULL. Returns false if only the server knows its order. */
SF_INLINE bool
find_word(const SfVector *vector, size_t row, uint64 *word)
{
	SfNumber number;

	if (vector->state[row] != 0)
		return false;
	if (vector->kind != SF_KIND_NUMERIC)
		*word = sf_word_of_row(vector, row, 0);
	else if (!sf_vector_number(vector, row, &number))
		return false;
	else if (likely(number.scale <= SF_NARROW_DIGITS && sf_fits_narrow(number.value)))
		*word = sf_word_of_float((double) (int64) number.value /
								 (double) sf_narrow_power(number.scale));
	else
		*word = sf_word_of_float((double) number.value / pow(10, number.scale));
	return true;
}

/* Makes one side's words for a batch. A NULL gets the word that lets the fewest rows through. */
static void
make_words(const Bound *bound, bool is_probe, SfColumnBatch *batch, uint64 *words)
{
	const SfVector *vector = sf_evaluate(is_probe ? bound->probe : bound->build, batch);
	bool is_exact = vector->kind == SF_KIND_WORD || vector->kind == SF_KIND_FLOAT;
	uint64 slack = is_probe && vector->kind == SF_KIND_NUMERIC ? ROUNDING_SLACK : 0;
	bool excludes_ties = is_probe && is_exact && bound->is_strict;
	uint64 widest = is_probe ? PG_UINT64_MAX : 0;

	SF_EACH_ROW(batch->selection, {
		uint64 word;

		if (likely(find_word(vector, row, &word)))
			words[row] =
				(word ^ bound->inversion) + slack - (excludes_ties && word != bound->inversion);
		else
			words[row] = vector->state[row] == SF_NULL ? ~widest : widest;
	});
}

/* Sets the words of some build rows. */
static void
fill_words(SfRanges *ranges, SfSortedRow *rows, int count)
{
	SfColumnBatch *batch = sf_pair_batch_begin(ranges->batch, sf_all_rows(count));

	CHECK_FOR_INTERRUPTS();
	SF_EACH_ROW(batch->selection, ranges->pairs.build_rows[row] = rows[row].row);
	for (int i = 0; i < ranges->nbounds; i++)
	{
		make_words(&ranges->bounds[i], false, batch, ranges->words[i]);
		SF_EACH_ROW(batch->selection, rows[row].words[i] = ranges->words[i][row]);
	}
}

/* Sorts a chain's rows, and sets their minimums. A block is its last row and smaller blocks. */
static void
sort_chain(const SfChain *chain)
{
	SfSortedRow *rows = chain->sorted;
	uint64 least = PG_UINT64_MAX;

	sort_rows(rows, chain->count);
	for (uint32 i = 0; i < chain->count; i++)
	{
		rows[i].least_so_far = least = Min(least, rows[i].words[1]);
		rows[i].least_in_block = rows[i].words[1];
		for (uint32 size = 1; size < sf_block_rows(i + 1); size *= 2)
			rows[i].least_in_block = Min(rows[i].least_in_block, rows[i - size].least_in_block);
	}
}

/* Sorts the chains of a table that has been filled, if that pays. */
void
sf_ranges_sort(SfRanges *ranges, SfJoinTable *table)
{
	SfSortedRow *rows;
	Size count = 0;

	table->is_sorted = table->longest_chain > SHORT_CHAIN;
	if (!table->is_sorted)
		return;
	rows = MemoryContextAllocExtended(table->groups->memory.context,
									  table->rows->count * sizeof(SfSortedRow),
									  MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	for (uint32 i = 0; i < table->groups->count; i++)
	{
		SfChain *chain = (SfChain *) sf_group_state(table->groups, i);

		CHECK_FOR_INTERRUPTS();
		chain->sorted = rows + count;
		for (SfBuildRow *row = chain->first; row != NULL; row = row->next)
			rows[count++].row = row;
	}
	for (Size first = 0; first < count; first += SF_MAX_BATCH_ROWS)
		fill_words(ranges, rows + first, (int) Min(count - first, SF_MAX_BATCH_ROWS));
	for (uint32 i = 0; i < table->groups->count; i++)
		sort_chain((SfChain *) sf_group_state(table->groups, i));
}

/* Counts the rows of a chain whose first word is at most this, with no branch to mispredict. */
SF_INLINE uint32
count_up_to(const SfChain *chain, uint64 word)
{
	uint32 low = 0;

	if (chain->count == 0)
		return 0;
	for (uint32 size = chain->count; size > 1; size -= size / 2)
		low += size / 2 & -(uint32) (chain->sorted[low + size / 2].words[0] <= word);
	return low + (chain->sorted[low].words[0] <= word);
}

/* Starts on some of a side's current rows, whose chains have been looked up. */
void
sf_ranges_search(SfRanges *ranges, const SfJoinSide *probe, SfSelection selection,
				 SfChain *const *chains)
{
	SfColumnBatch *batch = sf_pair_batch_begin(ranges->batch, selection);

	ranges->pairs.probe = probe;
	for (int i = 0; i < ranges->nbounds && selection.count > 0; i++)
		make_words(&ranges->bounds[i], true, batch, ranges->words[i]);
	SF_EACH_ROW(selection, ranges->left[row] = count_up_to(chains[row], ranges->words[0][row]));
}
