/*
 * string_set.c
 *		The strings of a block that is being built.
 */
#include "postgres.h"

#include "cache/string_set.h"
#include "column/compare.h"

/* If hardly any of so many strings repeat, the rest of the block and a few more are kept plain. */
#define TRIAL_STRINGS 8192
#define PLAIN_BLOCKS 7

/* The set lives in the current memory context. */
void
sf_string_set_init(SfStringSet *set)
{
	*set = (SfStringSet){.entries = palloc(SF_MAX_BATCH_ROWS * sizeof(SfStringEntry)),
						 .capacity = SF_MAX_BATCH_ROWS,
						 .slots = palloc0(sizeof(uint32) * 2 * SF_MAX_BATCH_ROWS)};
	initStringInfo(&set->bytes);
}

/* Empties the set for another block. */
void
sf_string_set_clear(SfStringSet *set)
{
	resetStringInfo(&set->bytes);
	set->count = set->nadded = 0;
	set->is_distinct = set->plain_blocks == 0;
	if (set->is_distinct)
		memset(set->slots, 0, sizeof(uint32) * 2 * set->capacity);
	else
		set->plain_blocks--;
}

/* Doubles the room for entries. */
static void
grow(SfStringSet *set)
{
	uint32 mask = 4 * set->capacity - 1;

	set->capacity *= 2;
	set->entries = repalloc(set->entries, set->capacity * sizeof(SfStringEntry));
	set->slots = repalloc(set->slots, sizeof(uint32) * 2 * set->capacity);
	if (!set->is_distinct)
		return;
	memset(set->slots, 0, sizeof(uint32) * 2 * set->capacity);
	for (int i = 0; i < set->count; i++)
	{
		uint32 slot = set->entries[i].hash & mask;

		while (set->slots[slot] != 0)
			slot = (slot + 1) & mask;
		set->slots[slot] = i + 1;
	}
}

/* Adds an entry, and returns its number. */
SF_INLINE int
append(SfStringSet *set, const char *text, uint32 len, uint32 hash)
{
	StringInfo bytes = &set->bytes;

	if (unlikely((Size) bytes->len + len + SF_PADDING >= (Size) bytes->maxlen))
		enlargeStringInfo(bytes, (int) len + SF_PADDING);
	if (len <= SF_PADDING)
		memcpy(bytes->data + bytes->len, text, SF_PADDING);
	else
		memcpy(bytes->data + bytes->len, text, len);
	set->entries[set->count] = (SfStringEntry){bytes->len, len, hash};
	bytes->len += (int) len;
	return set->count++;
}

/* Returns the number of a string's entry, which is added if there is none. */
SF_INLINE int
find_or_append(SfStringSet *set, const char *text, uint32 len)
{
	uint32 hash = (uint32) (sf_hash_string(text, len) >> 32);
	uint32 mask = 2 * set->capacity - 1;
	uint32 slot = hash & mask;

	for (; set->slots[slot] != 0; slot = (slot + 1) & mask)
	{
		const SfStringEntry *entry = &set->entries[set->slots[slot] - 1];

		if (entry->hash == hash && entry->len == len &&
			sf_same_bytes(set->bytes.data + entry->start, text, len))
			return (int) set->slots[slot] - 1;
	}
	set->slots[slot] = set->count + 1;
	return append(set, text, len, hash);
}

/* Adds the text of the selected fields, and sets codes[row] to the number of each one's entry. */
void
sf_string_set_add(SfStringSet *set, const SfFields *fields, SfSelection selection, int64 *codes)
{
	const char *const *text = fields->text;
	const uint32 *len = fields->len;

	if (set->count + selection.count > set->capacity)
		grow(set);
	if (set->is_distinct)
		SF_EACH_ROW(selection, codes[row] = find_or_append(set, text[row], len[row]))
	else
		SF_EACH_ROW(selection, codes[row] = append(set, text[row], len[row], 0))

	set->nadded += selection.count;
	if (set->is_distinct && set->nadded >= TRIAL_STRINGS &&
		set->count > set->nadded - set->nadded / 32)
	{
		set->is_distinct = false;
		set->plain_blocks = PLAIN_BLOCKS;
	}
}
