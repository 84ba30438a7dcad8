/*
 * sort_key.c
 *		The keys of a sort.
 *
 * NULL has the least or the greatest word. The few numbers that would have those get the next ones,
 * which therefore settle nothing.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/parsenodes.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "column/batch.h"
#include "column/collation.h"
#include "column/order.h"
#include "rows/sort_key.h"

/* A numeric's word has at most so many decimals, which leaves it nine digits before the point. */
#define MAX_WORD_SCALE 9

/* The last byte of a string's word is this plus its length, up to one more than the word holds. */
#define LENGTH_BASE 2
#define GOES_ON (LENGTH_BASE + SF_WORD_BYTES + 1)

static SfSortMethod
choose_method(const SfSortColumn *column, Oid type)
{
	SfTypeClass class = sf_type_of(type)->key_class;
	const TypeCacheEntry *entry = lookup_type_cache(type, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);

	if (class == SF_CLASS_NONE ||
		(column->ordering != entry->lt_opr && column->ordering != entry->gt_opr))
		return SF_SORT_BY_SERVER;
	if (!sf_class_is_bytes(class))
		return SF_SORT_BY_NUMBER;
	if (class == SF_CLASS_UUID ||
		(OidIsValid(column->collation) &&
		 (column->only_groups ? get_collation_isdeterministic(column->collation)
							  : sf_collation_has_byte_order(column->collation))))
		return SF_SORT_BY_BYTES;
	return SF_SORT_BY_SERVER;
}

static void
prepare_support(SortSupport support, const SfSortColumn *column, bool abbreviates)
{
	support->ssup_cxt = CurrentMemoryContext;
	support->ssup_collation = column->collation;
	support->ssup_nulls_first = column->nulls_first;
	support->abbreviate = abbreviates;
	PrepareSortSupportFromOrderingOp(column->ordering, support);
}

/* Describes some Vars by their SortGroupClauses. So many of the first need only form groups. */
SfSortColumn *
sf_sort_columns(List *keys, List *clauses, int ngrouping)
{
	SfSortColumn *columns = palloc(list_length(keys) * sizeof(SfSortColumn));

	for (int i = 0; i < list_length(keys); i++)
	{
		const Var *key = list_nth(keys, i);
		const SortGroupClause *clause = list_nth(clauses, i);

		columns[i] = (SfSortColumn){key->varattno - 1, clause->sortop, key->varcollid,
									clause->nulls_first, i < ngrouping};
	}
	return columns;
}

/* Makes the keys, in the current memory context, for rows whose columns have these types. */
SfSortKeys *
sf_sort_keys_create(const SfSortColumn *columns, int count, List *types)
{
	SfSortKeys *keys = palloc0(offsetof(SfSortKeys, keys) + count * sizeof(SfSortKey));

	keys->count = count;
	keys->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw comparison", ALLOCSET_SMALL_SIZES);
	for (int i = 0; i < count; i++)
	{
		SfSortKey *key = &keys->keys[i];

		key->column = columns[i].column;
		key->type = getBaseType(list_nth_oid(types, key->column));
		key->method = choose_method(&columns[i], key->type);
		key->is_padded = key->type == BPCHAROID;
		prepare_support(&key->support, &columns[i], false);
		prepare_support(&key->abbreviating, &columns[i], key->method == SF_SORT_BY_SERVER);
	}
	return keys;
}

/* Returns a new array of the vectors that are keys, given one for each column. */
const SfVector **
sf_vectors_of_keys(const SfSortKeys *keys, SfVector *const *columns)
{
	const SfVector **vectors = palloc(keys->count * sizeof(SfVector *));

	for (int i = 0; i < keys->count; i++)
		vectors[i] = columns[keys->keys[i].column];
	return vectors;
}

/* Fits a key's words to some more of its values. A numeric that is boxed can have none. */
void
sf_sort_key_note(SfSortKey *key, const SfVector *vector, SfSelection selection)
{
	if (vector->kind != SF_KIND_NUMERIC)
		return;
	if (!vector->is_wide)
		key->scale = Max(key->scale, vector->scale);
	else
		SF_EACH_ROW(selection, if (vector->state[row] == 0) key->scale =
								   Max(key->scale, vector->displays[row]));
	if (key->scale == SF_BOXED)
		key->method = SF_SORT_BY_SERVER;
}

SF_INLINE uint64
word_of_string(const char *text, uint32 len)
{
	return (sf_word_of_padded_bytes(text, len) & ~UINT64CONST(0xFF)) |
		   (LENGTH_BASE + Min(len, SF_WORD_BYTES + 1));
}

/* Sets the word of each selected row. Those of strings, which must be so long, start at offset. */
void
sf_sort_key_words(const SfSortKey *key, const SfVector *vector, SfSelection selection,
				  uint32 offset, uint64 *words)
{
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection filled = sf_rows_with_value(vector, selection, rows);
	uint64 flip = -(uint64) key->support.ssup_reverse;
	int scale = Min(key->scale, MAX_WORD_SCALE);

	if (filled.count < selection.count)
		SF_EACH_ROW(selection, words[row] = key->support.ssup_nulls_first ? 0 : PG_UINT64_MAX);
	if (key->method == SF_SORT_BY_SERVER)
		SF_EACH_ROW(filled, words[row] = 1)
	else if (key->method == SF_SORT_BY_BYTES)
		SF_EACH_ROW(filled,
					words[row] = flip ^ word_of_string(vector->text[row] + offset,
													   sf_sort_key_len(key, vector, row) - offset))
	else
		SF_EACH_ROW(filled, {
			uint64 word = flip ^ sf_word_of_row(vector, row, scale);

			words[row] = Max(1, Min(word, PG_UINT64_MAX - 1));
		});
}

/* Returns what can tell rows apart that have this word. */
SfSortMethod
sf_sort_key_after_tie(const SfSortKey *key, uint64 word)
{
	if (word == 0 || word == PG_UINT64_MAX)
		return SF_SORT_BY_NOTHING;
	if (key->method == SF_SORT_BY_BYTES)
		return (uint8) (key->support.ssup_reverse ? ~word : word) == GOES_ON ? SF_SORT_BY_BYTES
																			 : SF_SORT_BY_NOTHING;
	return word == 1 || word == PG_UINT64_MAX - 1 || sf_sort_key_needs_server(key)
			   ? SF_SORT_BY_SERVER
			   : SF_SORT_BY_NOTHING;
}

/* Is every tie between the words of a key's values left to the server? */
bool
sf_sort_key_needs_server(const SfSortKey *key)
{
	return key->method == SF_SORT_BY_SERVER || key->scale > MAX_WORD_SCALE;
}

static pg_noinline int
compare_by_server(SfSortKey *key, const SfVector *a, size_t a_row, const SfVector *b, size_t b_row,
				  MemoryContext scratch)
{
	MemoryContext outer;
	int order;

	if (a->kind == SF_KIND_STRING && a->len[a_row] == b->len[b_row] &&
		sf_same_bytes(a->text[a_row], b->text[b_row], a->len[a_row]))
		return 0;
	outer = MemoryContextSwitchTo(scratch);
	order = ApplySortComparator(sf_vector_datum(a, a_row), false, sf_vector_datum(b, b_row), false,
								&key->support);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(scratch);
	return order;
}

/* Compares two values of a key that is not left to the server, as if it were ascending. */
SF_INLINE int
compare_values(const SfSortKey *key, const SfVector *a, size_t a_row, const SfVector *b,
			   size_t b_row)
{
	SfNumber numbers[2];
	uint64 words[2];

	if (a->kind == SF_KIND_STRING)
		return sf_compare_bytes(a->text[a_row], sf_sort_key_len(key, a, a_row), b->text[b_row],
								sf_sort_key_len(key, b, b_row));
	if (a->kind == SF_KIND_NUMERIC)
	{
		sf_vector_number(a, a_row, &numbers[0]);
		sf_vector_number(b, b_row, &numbers[1]);
		return sf_compare_numbers(numbers[0], numbers[1]);
	}
	words[0] = sf_word_of_row(a, a_row, 0);
	words[1] = sf_word_of_row(b, b_row, 0);
	return (words[0] > words[1]) - (words[0] < words[1]);
}

/*
 * Compares two rows whose values have been noted. Returns zero if they are equal. Otherwise it is
 * the number, from one, of the first key in which they differ; negated if a comes first.
 */
int
sf_compare_keys(SfSortKeys *keys, const SfVector *const *a, size_t a_row, const SfVector *const *b,
				size_t b_row)
{
	for (int i = 0; i < keys->count; i++)
	{
		SfSortKey *key = &keys->keys[i];
		int order;
		bool is_reversed = false;

		if (unlikely((a[i]->state[a_row] | b[i]->state[b_row]) != 0))
		{
			order = a[i]->state[a_row] - b[i]->state[b_row];
			is_reversed = key->support.ssup_nulls_first;
		}
		else if (key->method == SF_SORT_BY_SERVER)
			order = compare_by_server(key, a[i], a_row, b[i], b_row, keys->scratch);
		else
		{
			order = compare_values(key, a[i], a_row, b[i], b_row);
			is_reversed = key->support.ssup_reverse;
		}
		if (order != 0)
			return (order < 0) != is_reversed ? -(i + 1) : i + 1;
	}
	return 0;
}

/* Makes room for a row's keys, below the current memory context. */
void
sf_saved_keys_init(SfSavedKeys *saved)
{
	saved->vectors = NULL;
	saved->memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw saved keys", ALLOCSET_SMALL_SIZES);
}

/* Copies a row's keys, in the place of any that were saved before. */
void
sf_save_keys(SfSavedKeys *saved, const SfSortKeys *keys, const SfVector *const *vectors, size_t row)
{
	MemoryContext outer;

	MemoryContextReset(saved->memory);
	outer = MemoryContextSwitchTo(saved->memory);
	saved->vectors = palloc(keys->count * sizeof(SfVector *));
	for (int i = 0; i < keys->count; i++)
	{
		SfVector *copy = sf_vector_create(vectors[i]->type, 1);
		bool is_null = vectors[i]->state[row] != 0;

		sf_vector_fill(copy, is_null ? (Datum) 0 : sf_vector_datum(vectors[i], row), is_null,
					   saved->memory);
		copy->is_constant = false; /* its Datum may be the original's */
		saved->vectors[i] = copy;
	}
	MemoryContextSwitchTo(outer);
}
