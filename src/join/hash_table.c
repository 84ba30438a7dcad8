/*
 * hash_table.c
 *		The hash table of a join.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "expr/equality.h"
#include "join/hash_table.h"

/* A column's byte is a numeric's display scale, SF_BOXED if its word is a Datum, or this. */
#define NULL_TAG (SF_BOXED - 1)

#define FIRST_BLOCK_SIZE ((Size) 2048)
#define MAX_BLOCK_SIZE ((Size) 1024 * 1024)

/* The filter has at most so many bits for each group, unless it is small anyway. */
#define FILTER_BITS_PER_GROUP 32
#define SMALL_FILTER_BITS (UINT64CONST(1) << 17)

#define TAG(table, row, column) (((uint8 *) ((row)->words + (table)->ncolumns))[column])

/* Creates an empty table in the current memory context. */
SfJoinTable *
sf_join_table_create(const SfJoinSpec *spec)
{
	SfJoinTable *table = palloc0(sizeof(SfJoinTable));
	SfKeyType *keys = palloc(spec->nkeys * sizeof(SfKeyType));

	for (int i = 0; i < spec->nkeys; i++)
		keys[i] = sf_key_type_of(list_nth(spec->keys, i));
	table->spec = spec;
	table->ncolumns = list_length(spec->stored);
	table->flag_offset = offsetof(SfBuildRow, words) + table->ncolumns * (sizeof(int64) + 1);

	/* The groups may always grow, as the caller stops between two batches. */
	table->budget.limit = SIZE_MAX;
	table->budget.context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw join table", ALLOCSET_SMALL_SIZES);
	table->memory.context =
		AllocSetContextCreate(table->budget.context, "simd_fdw join rows", ALLOCSET_DEFAULT_SIZES);
	table->groups = sf_groups_create(keys, spec->nkeys, sizeof(SfBuildRow *), &table->budget);
	sf_join_table_clear(table);
	return table;
}

/* Forgets all rows, and frees their memory. */
void
sf_join_table_clear(SfJoinTable *table)
{
	sf_groups_clear(table->groups);
	MemoryContextReset(table->memory.context);
	table->memory = (SfKeyMemory){.context = table->memory.context};
	table->keyless = NULL;
	table->filter = NULL;
	table->is_unique = true;
}

static pg_noinline void
add_block(SfKeyMemory *memory, Size size)
{
	memory->block_size =
		Min(Max(memory->block_size + memory->block_size / 4, FIRST_BLOCK_SIZE), MAX_BLOCK_SIZE);
	memory->left = Max(size, memory->block_size - SF_PADDING);
	memory->next = (char *) MemoryContextAllocHuge(memory->context, memory->left + SF_PADDING);
}

/*
 * Returns room for a row or a string. Every block ends in SF_PADDING, so vectors can point to it.
 */
SF_INLINE void *
allocate(SfKeyMemory *memory, Size size)
{
	size = MAXALIGN(size);
	if (unlikely(size > memory->left))
		add_block(memory, size);
	memory->next += size;
	memory->left -= size;
	return memory->next - size;
}

SF_INLINE int64
store_string(SfJoinTable *table, const SfVector *vector, size_t row)
{
	SfLongString *copy = allocate(&table->memory, offsetof(SfLongString, text) + vector->len[row]);

	copy->len = vector->len[row];
	memcpy(copy->text, vector->text[row], copy->len);
	return (int64) PointerGetDatum(copy);
}

static int64
store_datum(SfJoinTable *table, const SfVector *vector, size_t row)
{
	Datum value = sf_vector_datum(vector, row);
	MemoryContext outer = MemoryContextSwitchTo(table->memory.context);

	value = datumCopy(value, vector->by_value, vector->type_len);
	MemoryContextSwitchTo(outer);
	return (int64) value;
}

/* Returns a numeric's word: the number at its display scale, if that fits. */
SF_INLINE int64
store_numeric(SfJoinTable *table, const SfVector *vector, size_t row, uint8 *tag)
{
	SfNumber number;

	if (!sf_vector_number(vector, row, &number) || !sf_fits_narrow(number.value) ||
		number.scale > SF_NARROW_DIGITS)
	{
		*tag = SF_BOXED;
		return store_datum(table, vector, row);
	}
	*tag = (uint8) number.display;
	if (number.scale == number.display)
		return (int64) number.value;
	return (int64) number.value / sf_narrow_power(number.scale - number.display);
}

/* Copies one column of some rows into the table's rows for them. */
static void
store_column(SfJoinTable *table, int column, const SfVector *vector, SfSelection selection,
			 SfBuildRow *const *rows)
{
	SF_EACH_ROW(selection, {
		int64 *word = &rows[row]->words[column];
		uint8 *tag = &TAG(table, rows[row], column);

		*tag = 0;
		if (vector->state[row] != 0)
			*tag = NULL_TAG;
		else if (vector->kind == SF_KIND_WORD || vector->kind == SF_KIND_FLOAT)
			*word = vector->values[row];
		else if (vector->kind == SF_KIND_STRING)
			*word = store_string(table, vector, row);
		else if (vector->kind == SF_KIND_NUMERIC)
			*word = store_numeric(table, vector, row, tag);
		else
			*word = store_datum(table, vector, row);
	});
}

/* The chain of the group that a row of the batch has just been found to have. */
SF_INLINE SfBuildRow **
chain_of(const SfGroupTable *groups, size_t row)
{
	return (SfBuildRow **) (groups->groups + groups->offsets[row] + groups->state_offset);
}

/* Puts a new row, whose columns are not set, at the head of a chain. */
SF_INLINE SfBuildRow *
add_row(SfJoinTable *table, SfBuildRow **chain)
{
	SfBuildRow *row = allocate(&table->memory, table->flag_offset + sizeof(bool));

	*sf_matched_flag(table, row) = false;
	row->next = *chain;
	*chain = row;
	return row;
}

/* Adds some rows, given their keys and then their stored columns, none of which is pending. */
void
sf_join_table_add(SfJoinTable *table, const SfVector *const *vectors, SfSelection selection)
{
	const SfJoinSpec *spec = table->spec;
	bool needs_one_row = spec->matches_probe_once && spec->filter == NIL;
	SfRow keyed_rows[SF_MAX_BATCH_ROWS];
	SfSelection keyed = sf_rows_with_keys(vectors, spec->nkeys, selection, keyed_rows);
	SfBuildRow *rows[SF_MAX_BATCH_ROWS];
	SfRow added[SF_MAX_BATCH_ROWS];
	int nadded = 0;

	if (keyed.count > 0)
		sf_groups_find(table->groups, vectors, keyed);
	if (keyed.count > 0 && table->groups->missed.count > 0)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("hash table of a join has too many keys")));
	SF_EACH_ROW(selection, {
		bool has_keys = keyed.count > 0 && keyed.rows[0] == row;
		SfBuildRow **chain = has_keys ? chain_of(table->groups, row) : &table->keyless;

		keyed.rows += has_keys;
		keyed.count -= has_keys;
		if (has_keys ? needs_one_row && *chain != NULL : !spec->returns_unmatched_build)
			continue;
		table->is_unique &= !has_keys || *chain == NULL;
		rows[row] = add_row(table, chain);
		added[nadded++] = (SfRow) row;
	});
	for (int i = 0; i < table->ncolumns; i++)
		store_column(table, i, vectors[spec->nkeys + i], (SfSelection){added, nadded}, rows);
}

Size
sf_join_table_memory(const SfJoinTable *table)
{
	return MemoryContextMemAllocated(table->budget.context, true);
}

/* Has a table reached a size, or would it if another batch made its groups double their room? */
bool
sf_join_table_is_full(const SfJoinTable *table, Size limit)
{
	const SfGroupTable *groups = table->groups;
	Size size = sf_join_table_memory(table);

	if (groups->count + SF_MAX_BATCH_ROWS > groups->capacity)
		size += groups->capacity * (groups->group_size + 2 * sizeof(uint64));
	return size > limit || groups->count >= PG_INT32_MAX / 4;
}

/* The value of the filtered key in a group. */
SF_INLINE int64
filtered_value(const SfJoinTable *table, uint32 number)
{
	const SfGroupTable *groups = table->groups;

	return *(const int64 *) (groups->groups + number * groups->group_size +
							 groups->keys[table->filtered_key].offset);
}

/* Sets up the filter on a key whose values are words. */
static void
make_filter(SfJoinTable *table, int key)
{
	uint32 count = table->groups->count;
	uint64 most = Max(SMALL_FILTER_BITS, (uint64) count * FILTER_BITS_PER_GROUP / 2);
	uint64 nbits;

	table->filtered_key = key;
	table->min = table->max = filtered_value(table, 0);
	for (uint32 i = 1; i < count; i++)
	{
		table->min = Min(table->min, filtered_value(table, i));
		table->max = Max(table->max, filtered_value(table, i));
	}
	CHECK_FOR_INTERRUPTS();
	nbits = pg_nextpower2_64(Min((uint64) table->max - (uint64) table->min, most - 64) + 64);
	table->filter_mask = nbits - 1;
	table->filter = MemoryContextAllocExtended(table->memory.context, nbits / BITS_PER_BYTE,
											   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	for (uint32 i = 0; i < count; i++)
	{
		uint64 bit = (uint64) filtered_value(table, i) & table->filter_mask;

		table->filter[bit / 64] |= UINT64CONST(1) << bit % 64;
	}
}

/* Ends the adding of rows. */
void
sf_join_table_finish(SfJoinTable *table)
{
	for (int i = 0; i < table->spec->nkeys && table->groups->count > 0; i++)
		if (table->filter == NULL && table->groups->keys[i].kind == SF_KIND_WORD)
			make_filter(table, i);
}

/* Returns those of some rows that the filter lets through. */
SfSelection
sf_join_table_filter(const SfJoinTable *table, const SfVector *key, SfSelection selection,
					 SfRow *out)
{
	const int64 *values = key->values;
	const uint64 *filter = table->filter;
	uint64 mask = table->filter_mask;
	uint64 min = (uint64) table->min;
	uint64 range = (uint64) table->max - min;
	size_t count = 0;

	SF_EACH_ROW(selection, {
		uint64 value = (uint64) values[row];
		uint64 bit = value & mask;

		out[count] = (SfRow) row;
		count += (filter[bit / 64] >> bit % 64) & (value - min <= range);
	});
	return (SfSelection){out, (int) count};
}

/*
 * Returns those of some rows whose keys are in the table, and sets their members of chains to the
 * places where their chains start. The selection lasts until the next call.
 */
SfSelection
sf_join_table_look_up(SfJoinTable *table, const SfVector *const *keys, SfSelection selection,
					  SfBuildRow ***chains)
{
	SfGroupTable *groups = table->groups;
	SfRow *rows = table->probed_rows;

	selection = sf_rows_with_keys(keys, table->spec->nkeys, selection, rows);
	if (table->filter != NULL)
		selection = sf_join_table_filter(table, keys[table->filtered_key], selection, rows);
	if (selection.count == 0 || groups->count == 0)
		return sf_all_rows(0);
	sf_groups_look_up(groups, keys, selection);
	SF_EACH_ROW(groups->found, chains[row] = chain_of(groups, row));
	return groups->found;
}

/* Fills a vector with numerics. Unless one is boxed, they need not pass through the wide form. */
static void
load_numerics(const SfJoinTable *table, int column, SfBuildRow *const *rows, SfSelection filled,
			  SfVector *vector)
{
	bool any_boxed = false;

	SF_EACH_ROW(filled, {
		vector->values[row] = rows[row]->words[column];
		vector->displays[row] = TAG(table, rows[row], column);
		any_boxed |= vector->displays[row] == SF_BOXED;
	});
	if (!any_boxed)
	{
		sf_vector_align_scales(vector, filled);
		return;
	}
	SF_EACH_ROW(filled, {
		if (vector->displays[row] == SF_BOXED)
			sf_vector_set_datum(vector, row, (Datum) rows[row]->words[column], false,
								CurrentMemoryContext);
		else
			vector->wide[row] = vector->values[row];
	});
	sf_vector_finish(vector, filled);
}

/*
 * Fills a vector with a stored column of some rows, where a NULL pointer stands for a row of NULLs.
 * It may allocate in the current memory context.
 */
void
sf_join_table_load_column(const SfJoinTable *table, int column, SfBuildRow *const *rows,
						  SfSelection selection, SfVector *vector)
{
	SfRow filled_rows[SF_MAX_BATCH_ROWS];
	SfSelection filled;

	sf_vector_begin(vector);
	SF_EACH_ROW(selection, if (rows[row] == NULL || TAG(table, rows[row], column) == NULL_TAG)
							   sf_vector_set_state(vector, row, SF_NULL));
	filled = sf_rows_with_value(vector, selection, filled_rows);
	switch (vector->kind)
	{
		case SF_KIND_STRING:
			SF_EACH_ROW(filled, {
				const SfLongString *string =
					(SfLongString *) DatumGetPointer((Datum) rows[row]->words[column]);

				vector->text[row] = string->text;
				vector->len[row] = string->len;
			});
			break;
		case SF_KIND_NUMERIC:
			load_numerics(table, column, rows, filled, vector);
			break;
		case SF_KIND_DATUM:
			SF_EACH_ROW(filled, vector->datums[row] = (Datum) rows[row]->words[column]);
			break;
		default:
			SF_EACH_ROW(filled, vector->values[row] = rows[row]->words[column]);
	}
}
