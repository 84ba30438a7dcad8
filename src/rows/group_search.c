/*
 * group_search.c
 *		Finds the groups of a batch's rows in a group table, and starts those that it lacks.
 *
 * There are three ways, of which the first that applies is taken: by the codes that dictionaries
 * give the keys, by the keys themselves if they fit one word and the groups are few, and by a hash.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "column/compare.h"
#include "common/settings.h"
#include "expr/code_map.h"
#include "rows/group_table.h"

/* A table of more groups than this is taken to be out of the processor's cache. */
#define CACHED_GROUPS 8192

/* A code map has at most so many answers, and takes at most a sixteenth of work_mem. */
#define MAX_MAPPED_CODES Min(1 << 17, (Size) work_mem * 1024 / 16 / sizeof(uint32))

/* With less work_mem than this, the groups need it all. */
#define MIN_MAPPING_KB 256

/* A batch of fewer rows is not worth making a code map for. */
#define MIN_MAPPED_ROWS 64

#define NO_CODE PG_UINT64_MAX
#define NO_GROUP PG_UINT32_MAX

/* Starts a group with a row's keys, for which there is room. Returns its number. */
SF_INLINE uint32
add_group(SfGroupTable *table, size_t row)
{
	char *group = table->groups + table->count * table->group_size;

	SF_NULL_KEYS(group) = 0;
	for (int i = 0; i < table->nkeys; i++)
	{
		const SfGroupKey *key = &table->keys[i];

		*(int64 *) (group + key->offset) = key->words[row];
		if (key->vector->state[row] != 0)
			SF_NULL_KEYS(group) |= UINT64CONST(1) << i;
		else if (key->kind != SF_KIND_WORD)
			sf_group_key_store(key, SF_STORED_KEY(group, key), row, &table->memory);
	}
	for (Size i = table->state_offset; i < table->group_size; i += sizeof(int64))
		memcpy(group + i, table->initial_state + (i - table->state_offset), sizeof(int64));
	if (table->count < SF_DIRECT_GROUPS)
		table->codes[table->count] = NO_CODE;
	return table->count++;
}

/* Is a row's value that of a group which has the same hash as its word? */
SF_INLINE bool
has_same_value(SfGroupKey *key, const SfStoredKey *stored, size_t row)
{
	const SfVector *vector = key->vector;

	if (likely(key->kind == SF_KIND_STRING))
		return stored->string->len == vector->len[row] &&
			   sf_same_bytes(stored->string->text, vector->text[row], vector->len[row]);
	return sf_group_key_equals_datum(key, stored->datum, row);
}

/* Are a row's keys a group's? */
SF_INLINE bool
is_group_of(const SfGroupTable *table, const char *group, size_t row)
{
	for (int i = 0; i < table->nkeys; i++)
	{
		SfGroupKey *key = &table->keys[i];
		int64 word = key->words[row];

		if (*(const int64 *) (group + key->offset) != word ||
			(SF_NULL_KEYS(group) >> i & 1) != key->vector->state[row] ||
			(sf_word_is_hash(key, word) && !has_same_value(key, SF_STORED_KEY(group, key), row)))
			return false;
	}
	return true;
}

/*
 * Returns the number of a row's group, which is started if need be, or NO_GROUP if it cannot be.
 * The search starts at a place from the hash on, before which the group is known not to be.
 */
SF_INLINE uint32
look_up(SfGroupTable *table, size_t row, uint32 hash, uint32 place)
{
	for (;; place++)
	{
		uint64 *slot = &table->slots[place & table->mask];
		uint32 number = (uint32) *slot - 1;

		if (*slot >> 32 == hash && *slot != 0 &&
			is_group_of(table, table->groups + number * table->group_size, row))
			return number;
		if (*slot != 0)
			continue;
		if (table->is_full)
			return NO_GROUP;
		if (unlikely(table->count == table->capacity))
		{
			if (!sf_groups_grow(table))
				return NO_GROUP;
			place = hash - 1;
			continue;
		}
		number = add_group(table, row);
		*slot = (uint64) hash << 32 | (number + 1);
		return number;
	}
}

/* Hashes the keys of some rows, whose words have been made. */
static void
hash_rows(SfGroupTable *table, SfSelection selection)
{
	uint32 *hashes = table->hashes;

	SF_EACH_ROW(selection, hashes[row] = 0);
	for (int i = 0; i < table->nkeys; i++)
	{
		const int64 *words = table->keys[i].words;
		const uint8 *state = table->keys[i].vector->state;

		SF_EACH_ROW(selection, {
			uint64 hash = sf_hash_word((hashes[row] + state[row]) * SF_HASH_FACTOR, words[row]);

			hashes[row] = (uint32) (hash * SF_HASH_FACTOR >> 32);
		});
	}
}

/*
 * Finds for each row the first place whose slot is empty or has its hash. Whether a row has to go
 * on to the next cannot be predicted, so those that do are listed for another round.
 */
static void
find_places(const SfGroupTable *table, SfSelection selection, uint32 *places)
{
	const uint64 *slots = table->slots;
	const uint32 *hashes = table->hashes;
	uint32 mask = table->mask;
	SfRow rows[SF_MAX_BATCH_ROWS];

	if (table->count > CACHED_GROUPS)
		SF_EACH_ROW(selection, __builtin_prefetch(&slots[hashes[row] & mask]));
	for (uint32 distance = 0; selection.count > 0; distance++)
	{
		int count = 0;

		SF_EACH_ROW(selection, {
			uint64 slot = slots[(places[row] = hashes[row] + distance) & mask];

			rows[count] = (SfRow) row;
			count += (slot >> 32 != hashes[row]) & (slot != 0);
		});
		selection = (SfSelection){rows, count};
	}
}

/*
 * Gives each row the group at its place, and returns the rows that have one. The others are added
 * to left. Nothing here waits for a group to arrive from memory.
 */
static SfSelection
find_candidates(SfGroupTable *table, SfSelection selection, const uint32 *places, SfRow *out,
				SfRowSet *left)
{
	const uint64 *slots = table->slots;
	const char *groups = table->groups;
	uint32 mask = table->mask;
	Size size = table->group_size;
	int count = 0;

	SF_EACH_ROW(selection, {
		uint64 slot = slots[places[row] & mask];
		Size offset = table->offsets[row] = ((uint32) slot - (slot != 0)) * size;

		__builtin_prefetch(groups + offset);
		__builtin_prefetch(groups + offset + size - 1);
		left->has[row] = slot == 0;
		out[count] = (SfRow) row;
		count += slot != 0;
	});
	left->any = count < selection.count;
	return (SfSelection){out, count};
}

/* Adds the rows whose candidate has another value of a key to left. */
static void
check_candidates(const SfGroupTable *table, int number, SfSelection selection, SfRowSet *left)
{
	SfGroupKey *key = &table->keys[number];
	const char *groups = table->groups;
	const int64 *words = key->words;
	const uint8 *state = key->vector->state;
	Size offset = key->offset;
	int64 hash_bit = sf_word_is_hash(key, 1);
	SfRow hashed[SF_MAX_BATCH_ROWS];
	int nhashed = 0;
	bool any = false;

	SF_EACH_ROW(selection, {
		const char *group = groups + table->offsets[row];
		bool differs = (*(const int64 *) (group + offset) != words[row]) |
					   ((SF_NULL_KEYS(group) >> number & 1) != state[row]);

		any |= differs;
		left->has[row] |= differs;
		hashed[nhashed] = (SfRow) row;
		nhashed += (int) (words[row] & hash_bit) & !differs;
	});
	left->any |= any;
	selection = (SfSelection){hashed, nhashed};
	if (table->count > CACHED_GROUPS)
		SF_EACH_ROW(selection,
					__builtin_prefetch(SF_STORED_KEY(groups + table->offsets[row], key)->string));
	SF_EACH_ROW(selection,
				if (!has_same_value(key, SF_STORED_KEY(groups + table->offsets[row], key), row))
					sf_add_row(left, row));
}

/*
 * Finds the groups a step at a time for all rows, so that their cache misses overlap. The rows that
 * this leaves, most of which start a group, are then looked up one by one.
 */
static void
find_by_hash(SfGroupTable *table, SfSelection selection)
{
	SfRow rows[SF_MAX_BATCH_ROWS];
	uint32 places[SF_MAX_BATCH_ROWS];
	uint32 mask = table->mask; /* changes if the groups get new places */
	SfSelection candidates;
	SfRowSet left;
	int count = 0;

	hash_rows(table, selection);
	find_places(table, selection, places);
	candidates = find_candidates(table, selection, places, rows, &left);
	for (int i = 0; i < table->nkeys; i++)
		check_candidates(table, i, candidates, &left);
	if (!left.any)
		return;

	SF_EACH_ROW(selection, rows[count] = (SfRow) row; count += left.has[row]);
	SF_EACH_ROW(((SfSelection){rows, count}), {
		uint32 hash = table->hashes[row];
		uint32 number = look_up(table, row, hash, table->mask == mask ? places[row] : hash);

		table->offsets[row] = number * table->group_size;
		left.has[row] = number == NO_GROUP;
		if (number == NO_GROUP)
			table->missed_rows[table->missed.count++] = (SfRow) row;
	});
	if (table->missed.count == 0)
		return;
	table->missed.rows = table->missed_rows;
	table->found = (SfSelection){table->found_rows, 0};
	SF_EACH_ROW(selection, table->found_rows[table->found.count] = (SfRow) row;
				table->found.count += !left.has[row]);
}

/*
 * Packs each row's keys into one code. Returns false if some key needs more than its share of the
 * bits, or is only a hash. A part's top bit says NULL, and the others hold a word from -half up.
 */
static bool
pack_keys(const SfGroupTable *table, SfSelection selection, uint64 *codes)
{
	int bits = 62 / table->nkeys;
	uint64 half = (UINT64CONST(1) << bits) / 4;

	for (int i = 0; i < table->nkeys; i++)
	{
		const SfGroupKey *key = &table->keys[i];
		const int64 *words = key->words;
		uint64 kept = i > 0 ? PG_UINT64_MAX : 0;
		uint64 all = 0;

		if (half < 2 || (uint64) words[selection.rows[0]] + half >= 2 * half)
			return false;
		SF_EACH_ROW(selection, {
			uint64 part = (uint64) words[row] + half;

			all |= part;
			codes[row] = kept != 0 ? codes[row] << bits | part : part;
		});
		if (all >= 2 * half || sf_word_is_hash(key, (int64) all))
			return false;
		if (key->vector->states != 0)
			SF_EACH_ROW(selection, codes[row] |= 2 * half * key->vector->state[row]);
	}
	return true;
}

/* Looks up a row whose group was guessed wrongly, and mends the guess. */
static pg_noinline uint32
correct_guess(SfGroupTable *table, SfRow row, uint64 code, uint8 *guess)
{
	uint32 number;

	hash_rows(table, (SfSelection){&row, 1});
	number = look_up(table, row, table->hashes[row], table->hashes[row]);
	if (number < SF_DIRECT_GROUPS)
	{
		*guess = (uint8) number;
		table->codes[number] = code;
	}
	return number;
}

/* Finds the groups by their codes. Fails if the keys have none, or if the table becomes full. */
static bool
find_directly(SfGroupTable *table, SfSelection selection)
{
	uint64 codes[SF_MAX_BATCH_ROWS];
	Size size = table->group_size;

	if (table->count > SF_DIRECT_GROUPS || table->is_full || !pack_keys(table, selection, codes))
		return false;
	SF_EACH_ROW(selection, {
		uint8 *guess = &table->guesses[codes[row] * SF_HASH_FACTOR >> (64 - SF_DIRECT_BITS)];
		uint32 number = *guess;

		if (unlikely(table->codes[number] != codes[row] || number >= table->count) &&
			(number = correct_guess(table, (SfRow) row, codes[row], guess)) == NO_GROUP)
			return false;
		table->offsets[row] = number * size;
	});
	table->direct_rows += selection.count;
	return true;
}

/* Finds the groups by the values of their keys. */
static void
find_by_value(SfGroupTable *table, const SfVector *const *keys, SfSelection selection)
{
	table->found = selection;
	table->missed.count = 0;
	for (int i = 0; i < table->nkeys; i++)
		sf_group_key_make_words(&table->keys[i], keys[i], selection);
	if (!find_directly(table, selection))
		find_by_hash(table, selection);
}

/* Sets the rows' codes in the table's map. Fails if they have none, or if that would not pay. */
static bool
code_rows(SfGroupTable *table, const SfVector *const *keys, SfSelection selection)
{
	if (!sf_enable_code_maps || work_mem < MIN_MAPPING_KB ||
		(table->map == NULL && selection.count < MIN_MAPPED_ROWS))
		return false;
	for (int i = 0; i < table->nkeys; i++)
		if (!sf_has_codes(keys[i]))
			return false;
	if (table->map == NULL)
		table->map = sf_code_map_create(table->memory.context, table->nkeys, MAX_MAPPED_CODES);
	return sf_code_rows(table->map, keys, selection);
}

/* Looks up the first row of each code that the map has not met. */
static void
answer_codes(SfGroupTable *table, const SfVector *const *keys, SfSelection selection)
{
	SfCodeMap *map = table->map;
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection first_rows = sf_unasked_rows(map, selection, rows);
	int64 direct_rows = table->direct_rows - first_rows.count;

	find_by_value(table, keys, first_rows);
	SF_EACH_ROW(table->found,
				map->answers[map->codes[row]] = table->offsets[row] / table->group_size);
	table->map_has_misses |= table->missed.count > 0;
	table->direct_rows = direct_rows;
}

/* Sets the rows' offsets from the map, and returns the bits of all their answers. */
static uint32
read_answers(SfGroupTable *table, SfSelection selection)
{
	const uint32 *answers = table->map->answers;
	const uint32 *codes = table->map->codes;
	Size size = table->group_size;
	uint32 all = 0;

	SF_EACH_ROW_UNROLLED(selection, all |= answers[codes[row]];
						 table->offsets[row] = answers[codes[row]] * size);
	return all;
}

/* Finds the groups of rows that have codes. Those that are missed get no hashes. */
static void
find_by_code(SfGroupTable *table, const SfVector *const *keys, SfSelection selection)
{
	const SfCodeMap *map = table->map;
	uint32 all = read_answers(table, selection);
	int nfound = 0;
	int nmissed = 0;
	bool any_unasked = all == SF_UNASKED && !table->map_has_misses;

	if (all == SF_UNASKED && table->map_has_misses)
		SF_EACH_ROW(selection, any_unasked |= map->answers[map->codes[row]] == SF_UNASKED);
	if (any_unasked)
	{
		answer_codes(table, keys, selection);
		all = read_answers(table, selection);
	}
	if (all >= SF_ASKED)
		SF_EACH_ROW(selection, {
			bool is_missed = map->answers[map->codes[row]] == SF_ASKED;

			table->found_rows[nfound] = table->missed_rows[nmissed] = (SfRow) row;
			nfound += !is_missed;
			nmissed += is_missed;
		});
	table->found = nmissed > 0 ? (SfSelection){table->found_rows, nfound} : selection;
	table->missed = (SfSelection){table->missed_rows, nmissed};
	table->direct_rows += selection.count;
}

/*
 * Finds or starts the groups of some rows, and sorts the rows into found and missed. A table
 * without keys has one group, even after a call with no rows. This may allocate in the current
 * memory context.
 */
void
sf_groups_find(SfGroupTable *table, const SfVector *const *keys, SfSelection selection)
{
	table->found = selection;
	table->missed.count = 0;
	if (table->capacity == 0)
		sf_groups_grow(table);
	if (table->nkeys == 0)
	{
		if (table->count == 0)
			add_group(table, 0);
		return;
	}

	/* What the groups point to grows too. */
	table->is_full |= !sf_groups_may_allocate(table, 0);
	if (table->map != NULL && table->map_has_misses && !table->is_full)
		sf_forget_answers(table->map);
	table->map_has_misses &= table->is_full;
	if (!code_rows(table, keys, selection))
	{
		find_by_value(table, keys, selection);
		return;
	}
	find_by_code(table, keys, selection);
	if (table->missed.count > 0)
		sf_groups_hash(table, keys, table->missed);
}

/* Like sf_groups_find for a table that has keys and groups, but starts and hashes none. */
void
sf_groups_look_up(SfGroupTable *table, const SfVector *const *keys, SfSelection selection)
{
	bool was_full = table->is_full;

	table->is_full = true;
	if (code_rows(table, keys, selection))
		find_by_code(table, keys, selection);
	else
		find_by_value(table, keys, selection);
	table->is_full = was_full;
}

/* Sets the hashes of some rows without looking them up. */
void
sf_groups_hash(SfGroupTable *table, const SfVector *const *keys, SfSelection selection)
{
	for (int i = 0; i < table->nkeys; i++)
		sf_group_key_make_words(&table->keys[i], keys[i], selection);
	hash_rows(table, selection);
}
