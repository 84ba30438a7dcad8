/*
 * by_entry.c
 *		Computes an expression of one column once for each entry of that column's dictionary.
 *
 * The node's own routine runs for the first selected row that has an entry, so it meets no value
 * that it would not have met anyway, and meets them in the same order. Its results are kept while
 * the dictionary lasts. Nothing here is volatile, as an evaluator takes no such expression.
 */
#include "postgres.h"

#include "common/settings.h"
#include "expr/code_map.h"
#include "expr/node.h"
#include "expr/string_buffer.h"

/* A result is fetched by an SfRow. */
#define MAX_RESULTS PG_UINT16_MAX

/* Testing for equality costs so little that it only pays to save that for a few entries. */
#define MAX_EQUALITY_RESULTS 256

/* About what an entry takes in the map and in the vector of results. */
#define ENTRY_SIZE 32

typedef struct SfByEntry
{
	SfNodeRoutine routine; /* the node's own */
	uint32 limit;
	SfCodeMap *map; /* made when needed; its answers are rows of results */
	uint64 pass;

	/* What is known for the map's current number. */
	uint64 number;
	MemoryContext memory;
	Size size; /* of that, as far as the evaluator has been told */
	SfVector *results;
	uint32 nresults;
	SfStringBuffer strings;
	SfDictionary dictionary; /* of the node's result */
} SfByEntry;

/* Counts the results' memory with that of the memos, with which they share work_mem. */
static void
count_memory(SfByEntry *self, SfEvaluator *evaluator)
{
	evaluator->memos_size -= self->size;
	self->size = MemoryContextMemAllocated(self->memory, false);
	evaluator->memos_size += self->size;
}

/* Drops the results, and makes room for those of the map's codes, after one that is pending. */
static void
begin_results(SfExpr *node)
{
	SfByEntry *self = node->by_entry;
	MemoryContext outer = MemoryContextSwitchTo(self->memory);

	MemoryContextReset(self->memory);
	self->results = sf_vector_create(node->result->type, (int) self->map->count + 1);
	sf_vector_begin(self->results);
	MemoryContextSwitchTo(outer);
	self->results->state[0] = SF_PENDING;
	self->nresults = 1;
	self->strings = (SfStringBuffer){0};
	self->number = self->map->number;
	self->dictionary = (SfDictionary){self->number, (int) self->map->count, self->map->codes};
	count_memory(self, node->evaluator);
}

/* Sets the codes of the rows, unless the node had better be computed for each. */
static bool
code_rows(SfExpr *node, const SfVector *column, SfSelection selection)
{
	SfByEntry *self = node->by_entry;
	SfEvaluator *evaluator = node->evaluator;
	Size limit = (Size) work_mem * 1024;

	if (self->map == NULL)
	{
		if (evaluator->memos_size >= limit)
			return false;
		self->map =
			sf_code_map_create(evaluator->context, 1, Min(self->limit, limit / 4 / ENTRY_SIZE));
		self->memory = AllocSetContextCreate(evaluator->context, "simd_fdw entries",
											 ALLOCSET_START_SMALL_SIZES);
	}
	if (self->pass != evaluator->pass)
		sf_forget_answers(self->map);
	self->pass = evaluator->pass;
	if (!sf_code_rows(self->map, &column, selection))
		return false;
	if (self->number != self->map->number)
		begin_results(node);
	return evaluator->memos_size < limit;
}

/* Copies a string beside the others, unless they have taken the room that a batch would have. */
static bool
keep_string(SfByEntry *self, uint32 place, SfString string)
{
	MemoryContext outer = MemoryContextSwitchTo(self->memory);
	bool has_room = sf_reserve_bytes(&self->strings, string.len);

	MemoryContextSwitchTo(outer);
	if (!has_room)
		return false;
	self->results->text[place] = memcpy(self->strings.next, string.text, string.len);
	self->results->len[place] = string.len;
	self->strings.start = self->strings.next += string.len;
	return true;
}

/* Copies a row of the node's result, which is not pending, and returns where it is kept. */
static uint32
keep_result(SfByEntry *self, const SfVector *result, size_t row)
{
	SfVector *results = self->results;
	uint32 place = self->nresults++;

	if (result->state[row] != 0)
		sf_vector_set_state(results, place, SF_NULL);
	else if (result->kind == SF_KIND_WORD)
		results->values[place] = result->values[row];
	else if (result->kind != SF_KIND_STRING ||
			 !keep_string(self, place, (SfString){result->text[row], result->len[row]}))
		sf_vector_set_datum(results, place, sf_vector_datum(result, row), false, self->memory);
	return place;
}

/*
 * Computes the results that some rows lack, and sets each row's place among the results. A result
 * that is pending may not be so the next time, and is asked for again.
 */
static void
compute_results(SfExpr *node, SfColumnBatch *batch, SfSelection selection, SfRow *places)
{
	SfByEntry *self = node->by_entry;
	uint32 *answers = self->map->answers;
	const uint32 *codes = self->map->codes;
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection first_rows = sf_unasked_rows(self->map, selection, rows);
	const SfVector *result;

	node->evaluator->is_on_entries = true;
	result = self->routine(node, batch, first_rows);
	node->evaluator->is_on_entries = false;
	node->evaluator->counters->entry_hits -= first_rows.count;

	SF_EACH_ROW(first_rows, answers[codes[row]] = result->state[row] & SF_PENDING
													  ? 0
													  : keep_result(self, result, row));
	SF_EACH_ROW(selection, places[row] = (SfRow) answers[codes[row]]);
	SF_EACH_ROW(first_rows, {
		if (places[row] != 0)
			continue;
		answers[codes[row]] = SF_UNASKED;
		self->results->states |= SF_PENDING;
	});
	count_memory(self, node->evaluator);
}

/* Fills the node's result for rows that have codes. Its arrays are on the stack only once. */
static pg_noinline void
gather_results(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	SfByEntry *self = node->by_entry;
	const uint32 *answers = self->map->answers;
	const uint32 *codes = self->map->codes;
	SfRow places[SF_MAX_BATCH_ROWS];
	uint32 all = 0;

	SF_EACH_ROW_UNROLLED(selection, all |= answers[codes[row]];
						 places[row] = (SfRow) answers[codes[row]]);
	if (all == SF_UNASKED)
		compute_results(node, batch, selection, places);
	sf_vector_begin(node->result);
	sf_vector_gather(node->result, selection, self->results, places);
	sf_vector_finish(node->result, selection);

	/* Integers make better codes themselves, as many entries tend to give the same. */
	if (node->result->kind != SF_KIND_WORD)
		node->result->dictionary = &self->dictionary;
	node->evaluator->counters->entry_hits += selection.count;
}

/* The routine. Nothing is called for a row marked for recheck, so none stands for others. */
static const SfVector *
evaluate_by_entry(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	const SfVector *column = sf_batch_column(batch, node->only_column);

	node->result->dictionary = NULL;
	if (column->dictionary == NULL || !sf_has_codes(column) || node->evaluator->is_on_entries ||
		batch->recheck->any || !code_rows(node, column, selection))
		return node->by_entry->routine(node, batch, selection);
	gather_results(node, batch, selection);
	return node->result;
}

/* Returns the one column of strings that a node reads, or SF_NO_COLUMN, or SF_OTHER_COLUMNS. */
static int
only_column_of(const SfExpr *node, const SfShape *shape)
{
	int column = SF_NO_COLUMN;

	if (shape->form == SF_FORM_COLUMN)
		return sf_kind_of(node->expression) == SF_KIND_STRING
				   ? castNode(Var, node->expression)->varattno - 1
				   : SF_OTHER_COLUMNS;
	for (int i = 0; i < node->nargs; i++)
	{
		int other = node->args[i]->only_column;

		if (other != SF_NO_COLUMN)
			column = column == SF_NO_COLUMN || column == other ? other : SF_OTHER_COLUMNS;
	}
	return column;
}

/* Has a node that has been set up go by entries when it can, if it does work that is worth it. */
void
sf_set_up_by_entry(SfExpr *node, const SfShape *shape)
{
	bool is_on_columns = true;
	bool is_equality;

	node->only_column = only_column_of(node, shape);
	for (int i = 0; i < node->nargs; i++)
		is_on_columns &= node->args[i]->by_entry == NULL;
	if (!sf_enable_code_maps || node->only_column < 0 || node->result == NULL ||
		(shape->form == SF_FORM_TEST && is_on_columns))
		return;
	is_equality = shape->form == SF_FORM_KERNEL && (shape->kernel->traits & SF_COMPARES_KEYS) &&
				  (shape->kernel->variant == SF_EQUAL || shape->kernel->variant == SF_UNEQUAL);
	node->by_entry = palloc0(sizeof(SfByEntry));
	node->by_entry->routine = node->routine;
	node->by_entry->limit = is_equality && is_on_columns ? MAX_EQUALITY_RESULTS : MAX_RESULTS;
	node->routine = evaluate_by_entry;
}
