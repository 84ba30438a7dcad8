/*
 * group.c
 *		A table of groups, found by their keys a batch at a time.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "agg/group.h"
#include "common/compat.h"

/* A string of up to seven bytes is its own word, above its length. Others' words have this bit. */
#define LONG_STRING (INT64CONST(1) << 62)
#define LENGTH_BITS 3

#define NO_CODE PG_UINT64_MAX
#define MAX_MEMORY ((Size) 256 * 1024 * 1024)

/* With no more rows than this, the callers' 32-bit counts and sums of integers cannot overflow. */
#define MAX_ROWS (1 << 30)

/* After a table that was not worth filling, so many times its rows are not looked up. */
#define BYPASS_FACTOR 16

/* An empty table for these keys, in the current memory context. */
SfGroups *
sf_groups_create(List *vectors, Size state_size)
{
	SfGroups *table = palloc0(sizeof(SfGroups));
	ListCell *cell;

	foreach (cell, vectors)
	{
		SfKeyColumn *key = &table->keys[table->nkeys++];

		key->vector = lfirst(cell);
		if (key->vector->kind == SF_KIND_TEXT || key->vector->kind == SF_KIND_UUID)
			key->string_words = palloc0(SF_MAX_BATCH_ROWS * sizeof(int64));
		key->words = key->string_words != NULL ? key->string_words : key->vector->values;
	}
	table->state_offset = offsetof(SfGroup, keys) + table->nkeys * sizeof(SfGroupKey);
	table->size = table->state_offset + state_size;
	table->initial = palloc0(table->size);
	table->capacity = 1;
	table->groups = palloc(table->size);
	table->slots = palloc(2 * sizeof(uint64));
	table->memory_limit = Min((Size) work_mem * 1024, MAX_MEMORY);
	table->strings =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw groups", ALLOCSET_SMALL_SIZES);
	for (int row = 0; row < SF_MAX_BATCH_ROWS; row++)
		table->of_row[row] = sf_group_at(table, 0);
	return table;
}

/* Forgets all groups, in a time that does not depend on how many there once were. */
void
sf_groups_clear(SfGroups *table)
{
	table->count = table->nslots = 0;
	table->nrows = 0;
	MemoryContextReset(table->strings);
}

/*
 * Can the table take so many rows of the batch, or must it be emptied first? An empty one always
 * can, and so can one with few groups, however small work_mem is.
 */
bool
sf_groups_have_room(SfGroups *table, int nrows)
{
	Size arrays = pg_nextpower2_32(table->count + nrows) * (table->size + 2 * sizeof(uint64));
	Size strings = MemoryContextMemAllocated(table->strings, false);

	if (table->count == 0)
		return true;
	if (table->is_bypassed || table->nrows > MAX_ROWS)
		return false;
	for (int i = 0; i < table->nkeys; i++)
		if (table->keys[i].scale != table->keys[i].vector->scale)
			return false;
	if (table->nkeys == 0 ||
		strings + (table->count > SF_DIRECT_GROUPS ? arrays : 0) <= table->memory_limit)
		return true;
	if (table->count > table->nrows * 3 / 4)
		table->bypass = BYPASS_FACTOR * table->nrows;
	return false;
}

/* Enters all groups in a larger array of slots. */
static void
rehash(SfGroups *table, uint32 nslots)
{
	memset(table->slots, 0, nslots * sizeof(uint64));
	table->nslots = nslots;
	for (uint32 number = 0; number < table->count; number++)
	{
		uint32 hash = sf_group_at(table, number)->hash;
		uint32 place = hash & (nslots - 1);

		while (table->slots[place] != 0)
			place = (place + 1) & (nslots - 1);
		table->slots[place] = (uint64) hash << 32 | (number + 1);
	}
}

/* Makes room for each of so many rows to start a group, so that none moves while they are found. */
static void
reserve(SfGroups *table, int nrows)
{
	uint32 needed = pg_nextpower2_32(table->count + nrows);

	if (needed > table->capacity)
	{
		table->groups = repalloc_huge(table->groups, needed * table->size);
		table->slots = repalloc_huge(table->slots, 2 * sizeof(uint64) * needed);
		table->capacity = needed;
	}
	if (2 * needed > table->nslots && !table->is_bypassed)
		rehash(table, 2 * needed);
}

/* The word that stands for a string. */
SF_INLINE int64
string_word(const char *text, uint32 len)
{
	if (len < sizeof(int64))
		return (int64) (sf_string_head(text, len) << LENGTH_BITS | len);
	return (int64) (sf_hash_string(text, len) >> 2) | LONG_STRING;
}

/* Makes the words of a key that is a string. */
static void
make_words(const SfKeyColumn *key, SfSelection selection)
{
	SfFields fields = key->vector->fields;
	int64 *words = key->string_words;

	if (key->vector->states == 0)
	{
		SF_EACH_ROW(selection, words[row] = string_word(fields.text[row], fields.len[row]));
		return;
	}
	SF_EACH_ROW(selection, words[row] = fields.state[row]
											? 0
											: string_word(fields.text[row], fields.len[row]));
}

static inline bool
is_long(const SfKeyColumn *key, int64 word)
{
	return key->string_words != NULL && (word & LONG_STRING) != 0;
}

/* Starts a group with a row's keys, and returns its number. */
static uint32
add_group(SfGroups *table, size_t row, uint32 hash)
{
	SfGroup *group = memcpy(sf_group_at(table, table->count), table->initial, table->size);

	group->hash = hash;
	for (int i = 0; i < table->nkeys; i++)
	{
		const SfKeyColumn *key = &table->keys[i];
		const SfVector *vector = key->vector;
		SfGroupKey *own = &group->keys[i];

		own->word = key->words[row];
		group->null_keys |= (uint32) vector->fields.state[row] << i;
		if (is_long(key, own->word))
		{
			uint32 len = vector->fields.len[row];

			own->string = MemoryContextAlloc(table->strings, VARHDRSZ + len);
			SET_VARSIZE(own->string, VARHDRSZ + len);
			memcpy(VARDATA(own->string), vector->fields.text[row], len);
		}
		else
			own->display = vector->displays != NULL ? vector->displays[row] : vector->scale;
	}
	if (table->count < SF_DIRECT_GROUPS)
		table->codes[table->count] = NO_CODE;
	return table->count++;
}

/* Are a row's keys a group's? */
SF_INLINE bool
is_group_of(const SfGroups *table, const SfGroup *group, size_t row)
{
	for (int i = 0; i < table->nkeys; i++)
	{
		const SfKeyColumn *key = &table->keys[i];
		const SfFields *fields = &key->vector->fields;
		const SfGroupKey *own = &group->keys[i];

		if (own->word != key->words[row] || (group->null_keys >> i & 1) != fields->state[row])
			return false;
		if (is_long(key, own->word) &&
			(VARSIZE(own->string) != VARHDRSZ + fields->len[row] ||
			 memcmp(VARDATA(own->string), fields->text[row], fields->len[row]) != 0))
			return false;
	}
	return true;
}

/* The hash of a row's keys. */
SF_INLINE uint32
hash_row(const SfGroups *table, size_t row)
{
	uint64 hash = 0;

	for (int i = 0; i < table->nkeys; i++)
		hash = sf_hash_word(hash + table->keys[i].vector->fields.state[row] * SF_HASH_FACTOR,
							(uint64) table->keys[i].words[row]);
	return (uint32) (hash * SF_HASH_FACTOR >> 32);
}

/* The number of a row's group, which is started if need be. */
SF_INLINE uint32
look_up(SfGroups *table, size_t row, uint32 hash)
{
	for (uint32 place = hash;; place++)
	{
		uint64 *slot = &table->slots[place & (table->nslots - 1)];

		if (*slot == 0)
			*slot = (uint64) hash << 32 | (add_group(table, row, hash) + 1);
		else if (*slot >> 32 != hash ||
				 !is_group_of(table, sf_group_at(table, (uint32) *slot - 1), row))
			continue;
		return (uint32) *slot - 1;
	}
}

/* Finds the groups by hashing. The slots are asked for early, as they may be far from the cache. */
static void
find_hashed(SfGroups *table, SfSelection selection)
{
	uint32 hashes[SF_MAX_BATCH_ROWS];

	SF_EACH_ROW(selection, {
		hashes[row] = hash_row(table, row);
		__builtin_prefetch(&table->slots[hashes[row] & (table->nslots - 1)]);
	});
	SF_EACH_ROW(selection, {
		table->of_row[row] = sf_group_at(table, look_up(table, row, hashes[row]));
		table->of_row[row]->nrows++;
	});
}

/* Packs each row's keys into one code. Returns false if some key needs more than its share. */
static bool
pack_keys(const SfGroups *table, SfSelection selection, uint64 *codes)
{
	int bits = 62 / table->nkeys;
	uint64 half = (UINT64CONST(1) << bits) / 4;
	uint64 all = 0;

	/* A part's top bit says NULL, and the others hold a word from -half up. */
	memset(codes + selection.rows[0], 0,
		   (selection.rows[selection.count - 1] - selection.rows[0] + 1) * sizeof(uint64));
	for (int i = 0; i < table->nkeys && all < 2 * half; i++)
	{
		const int64 *words = table->keys[i].words;
		const uint8 *states = table->keys[i].vector->fields.state;

		SF_EACH_ROW(selection, {
			uint64 part = (uint64) words[row] + half;

			all |= part;
			codes[row] = codes[row] << bits | part;
		});
		if (table->keys[i].vector->states != 0)
			SF_EACH_ROW(selection, codes[row] |= 2 * half * states[row]);
	}
	return all < 2 * half;
}

/* Looks up a row whose group was guessed wrongly, and mends the guess. */
static pg_noinline uint32
correct_guess(SfGroups *table, size_t row, uint64 code, uint8 *guess)
{
	uint32 number = look_up(table, row, hash_row(table, row));

	if (number < SF_DIRECT_GROUPS)
	{
		*guess = (uint8) number;
		table->codes[number] = code;
	}
	return number;
}

/* Finds the groups by their codes, if the keys are small enough to have any. */
static bool
find_directly(SfGroups *table, SfSelection selection)
{
	uint64 codes[SF_MAX_BATCH_ROWS];
	char *groups = table->groups;
	Size size = table->size;

	if (!pack_keys(table, selection, codes))
		return false;
	SF_EACH_ROW(selection, {
		uint8 *guess = &table->guesses[codes[row] * SF_HASH_FACTOR >> (64 - SF_DIRECT_BITS)];
		uint32 number = *guess;
		SfGroup *group;

		if (unlikely(table->codes[number] != codes[row] || number >= table->count))
			number = correct_guess(table, row, codes[row], guess);
		group = table->of_row[row] = (SfGroup *) (groups + number * size);
		group->nrows++;
	});
	return true;
}

/* Sets of_row for rows that are not doubted, and counts them. With no keys there may be none. */
void
sf_groups_find(SfGroups *table, SfSelection selection)
{
	table->nrows += selection.count;
	if (table->nkeys == 0)
	{
		sf_group_at(table, table->count == 0 ? add_group(table, 0, 0) : 0)->nrows = table->nrows;
		return;
	}

	table->is_bypassed = table->bypass > 0;
	reserve(table, selection.count);
	for (int i = 0; i < table->nkeys; i++)
	{
		table->keys[i].scale = table->keys[i].vector->scale;
		if (table->keys[i].string_words != NULL)
			make_words(&table->keys[i], selection);
	}
	if (table->is_bypassed)
	{
		SF_EACH_ROW(selection, {
			table->of_row[row] = sf_group_at(table, add_group(table, row, 0));
			table->of_row[row]->nrows = 1;
		});
		table->bypass -= selection.count;
	}
	else if (table->count > SF_DIRECT_GROUPS || !find_directly(table, selection))
		find_hashed(table, selection);
}

/* One of a group's keys, in the current memory context. */
Datum
sf_group_key(const SfGroups *table, const SfGroup *group, int key, bool *is_null)
{
	const SfKeyColumn *column = &table->keys[key];
	const SfGroupKey *own = &group->keys[key];
	int64 bytes = own->word >> LENGTH_BITS;

	*is_null = group->null_keys >> key & 1;
	if (*is_null)
		return (Datum) 0;
	if (column->string_words == NULL)
		return sf_word_datum(column->vector->type, own->word, column->scale, own->display);
	if (is_long(column, own->word))
		return sf_vector_string(column->vector, VARDATA(own->string),
								VARSIZE(own->string) - VARHDRSZ);
	return sf_vector_string(column->vector, (char *) &bytes, own->word % (1 << LENGTH_BITS));
}
