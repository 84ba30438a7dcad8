/*
 * hash_table.c
 *		The hash table of a join.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "expr/equality.h"
#include "join/hash_table.h"

/* The filter has at most so many bits for each group, unless it is small anyway. */
#define FILTER_BITS_PER_GROUP 32
#define SMALL_FILTER_BITS (UINT64CONST(1) << 17)

/* Creates an empty table in the current memory context. */
SfJoinTable *
sf_join_table_create(const SfJoinSpec *spec)
{
	SfJoinTable *table = palloc0(sizeof(SfJoinTable));
	SfKeyType *keys = palloc(spec->nkeys * sizeof(SfKeyType));
	MemoryContext outer;

	for (int i = 0; i < spec->nkeys; i++)
		keys[i] = sf_key_type_of(list_nth(spec->keys, i));
	table->spec = spec;

	/* The groups may always grow, as the caller stops between two batches. */
	table->budget.limit = SIZE_MAX;
	table->budget.context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw join table", ALLOCSET_SMALL_SIZES);
	outer = MemoryContextSwitchTo(table->budget.context);
	table->rows = sf_row_store_create(list_length(spec->stored),
									  offsetof(SfBuildRow, is_matched) + sizeof(bool));
	MemoryContextSwitchTo(outer);
	table->groups = sf_groups_create(keys, spec->nkeys,
									 spec->bounds != NIL ? sizeof(SfChain) : sizeof(SfBuildRow *),
									 &table->budget);
	sf_join_table_clear(table);
	return table;
}

/* Forgets all rows, and frees their memory. */
void
sf_join_table_clear(SfJoinTable *table)
{
	sf_groups_clear(table->groups);
	sf_row_store_clear(table->rows);
	table->keyless = NULL;
	table->filter = NULL;
	table->is_unique = true;
	table->longest_chain = 0;
	table->is_sorted = false;
}

/* The chain of the group that a row of the batch has just been found to have. */
SF_INLINE SfChain *
chain_of(const SfGroupTable *groups, size_t row)
{
	return (SfChain *) (groups->groups + groups->offsets[row] + groups->state_offset);
}

/* Returns those of some rows that are the first of their groups, whose chains it marks as taken. */
static SfSelection
first_rows_of_groups(const SfGroupTable *groups, SfSelection selection, SfRow *out)
{
	static SfBuildRow taken;
	int count = 0;

	SF_EACH_ROW(selection, {
		if (chain_of(groups, row)->first != NULL)
			continue;
		chain_of(groups, row)->first = &taken;
		out[count++] = (SfRow) row;
	});
	return (SfSelection){out, count};
}

/* Puts a new row at the head of a chain, before the rows that are to follow it. */
SF_INLINE void
link_row(SfBuildRow *row, SfBuildRow **chain, SfBuildRow *next)
{
	row->next = next;
	row->is_matched = false;
	*chain = row;
}

static void
store_rows(SfJoinTable *table, const SfVector *const *vectors, SfSelection selection, void **rows)
{
	sf_row_store_add(table->rows, vectors + table->spec->nkeys, list_length(table->spec->stored),
					 selection, rows);
}

static void
add_keyed_rows(SfJoinTable *table, const SfVector *const *vectors, SfSelection selection)
{
	bool needs_one_row = table->spec->matches_probe_once && table->spec->filter == NIL;
	SfGroupTable *groups = table->groups;
	SfRow first_rows[SF_MAX_BATCH_ROWS];
	void *rows[SF_MAX_BATCH_ROWS];

	sf_groups_find(groups, vectors, selection);
	if (groups->missed.count > 0)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("hash table of a join has too many keys")));
	if (needs_one_row)
		selection = first_rows_of_groups(groups, selection, first_rows);
	store_rows(table, vectors, selection, rows);
	SF_EACH_ROW(selection, {
		SfBuildRow **chain = &chain_of(groups, row)->first;
		SfBuildRow *next = needs_one_row ? NULL : *chain;

		table->is_unique &= next == NULL;
		link_row(rows[row], chain, next);
	});
	if (table->spec->bounds != NIL)
		SF_EACH_ROW(selection, {
			uint32 count = ++chain_of(groups, row)->count;

			table->longest_chain = Max(table->longest_chain, count);
		});
}

/* Adds some rows, given their keys and then their stored columns, none of which is pending. */
void
sf_join_table_add(SfJoinTable *table, const SfVector *const *vectors, SfSelection selection)
{
	SfRow keyed_rows[SF_MAX_BATCH_ROWS];
	SfSelection keyed = sf_rows_with_keys(vectors, table->spec->nkeys, selection, keyed_rows);
	SfRow keyless_rows[SF_MAX_BATCH_ROWS];
	SfSelection keyless = {keyless_rows, 0};
	void *rows[SF_MAX_BATCH_ROWS];
	int nkeyed = 0;

	if (keyed.count > 0)
		add_keyed_rows(table, vectors, keyed);
	if (keyed.count == selection.count || !table->spec->returns_unmatched_build)
		return;
	SF_EACH_ROW(selection, {
		if (nkeyed < keyed.count && keyed.rows[nkeyed] == row)
			nkeyed++;
		else
			keyless_rows[keyless.count++] = (SfRow) row;
	});
	store_rows(table, vectors, keyless, rows);
	SF_EACH_ROW(keyless, link_row(rows[row], &table->keyless, table->keyless));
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

	if (table->spec->bounds != NIL && !table->is_unique)
		size += table->rows->count * sizeof(SfSortedRow);
	if (groups->count + SF_MAX_BATCH_ROWS > groups->capacity)
		size += groups->capacity * (groups->group_size + 2 * sizeof(uint64));
	return size > limit || groups->count >= PG_INT32_MAX / 4 ||
		   table->rows->count >= SF_MAX_STORED_ROWS;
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
	table->filter = MemoryContextAllocExtended(table->groups->memory.context, nbits / BITS_PER_BYTE,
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
 * Returns those of some rows whose keys are in the table, and sets their members of chains to
 * their chains. The selection lasts until the next call.
 */
SfSelection
sf_join_table_look_up(SfJoinTable *table, const SfVector *const *keys, SfSelection selection,
					  SfChain **chains)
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
