/*
 * code_map.c
 *		Remembers an answer for each combination of values, in an array that needs no hashing.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "expr/code_map.h"

/* An array is only cleared when a row has come for each so many of its answers. */
#define CODES_PER_ROW 16

/* Creates a map for so many vectors, which declines those that can have more codes than a limit. */
SfCodeMap *
sf_code_map_create(MemoryContext memory, int nvectors, uint32 limit)
{
	SfCodeMap *map = MemoryContextAllocZero(memory, offsetof(SfCodeMap, digits) +
														nvectors * sizeof(SfCodeDigit));

	map->ndigits = nvectors;
	map->limit = limit;
	map->answers = MemoryContextAlloc(memory, 0);
	return map;
}

/* Follows the vectors' dictionaries. Returns the number of codes, or any that is over the limit. */
static uint64
count_codes(SfCodeMap *map, const SfVector *const *vectors)
{
	uint64 count = 1;

	for (int i = 0; i < map->ndigits && count <= map->limit; i++)
	{
		const SfDictionary *dictionary = vectors[i]->dictionary;
		SfCodeDigit *digit = &map->digits[i];
		SfCodeDigit fresh = {0};

		if (dictionary != NULL)
			fresh = (SfCodeDigit){.dictionary = dictionary->number, .count = dictionary->count};
		else if (vectors[i]->kind == SF_KIND_NUMERIC)
			fresh.scale = vectors[i]->scale;
		if (digit->dictionary != fresh.dictionary || digit->scale != fresh.scale)
		{
			*digit = fresh;
			sf_forget_answers(map);
		}
		count *= digit->count + 1;
	}
	return count;
}

/* Fits a digit to some integers. It at least doubles, so that this happens only a few times. */
static void
widen_digit(SfCodeMap *map, SfCodeDigit *digit, const SfVector *vector, SfSelection selection)
{
	int64 least = PG_INT64_MAX;
	int64 greatest = PG_INT64_MIN;
	uint64 count;

	SF_EACH_ROW(selection, {
		if (vector->state[row] != 0)
			continue;
		least = Min(least, vector->values[row]);
		greatest = Max(greatest, vector->values[row]);
	});
	count = Min((uint64) greatest - (uint64) least, map->limit) + 1;
	digit->count = Max(pg_nextpower2_64(count), 2 * digit->count);
	digit->least = (uint64) least - (digit->count - count) / 2;
	sf_forget_answers(map);
}

/* The loop of add_digit, compiled for each case. Returns the bits of all the digits of values. */
SF_INLINE uint64
add_digits(uint32 *codes, SfCodeDigit digit, const SfVector *vector, SfSelection selection,
		   bool are_entries, bool has_nulls, bool is_first)
{
	const uint32 *entries = are_entries ? vector->dictionary->codes : NULL;
	const int64 *values = vector->values;
	const uint8 *state = vector->state;
	uint64 all = 0;

	SF_EACH_ROW_UNROLLED(selection, {
		uint64 value = are_entries ? entries[row] : (uint64) values[row] - digit.least;
		uint64 is_null = has_nulls ? -(uint64) (state[row] != 0) : 0;

		value &= ~is_null;
		all |= value;
		codes[row] = (uint32) ((is_first ? 0 : codes[row] * (digit.count + 1)) + value +
							   (digit.count & is_null));
	});
	return all;
}

/* Appends one vector's digit to each code. Fails if that had to be widened for its integers. */
static bool
add_digit(SfCodeMap *map, int place, const SfVector *vector, SfSelection selection)
{
	SfCodeDigit *digit = &map->digits[place];
	uint64 all;

#define ADD(are_entries, has_nulls)                                                                \
	(place == 0                                                                                    \
		 ? add_digits(map->codes, *digit, vector, selection, are_entries, has_nulls, true)         \
		 : add_digits(map->codes, *digit, vector, selection, are_entries, has_nulls, false))
	if (vector->dictionary != NULL)
	{
		(void) (vector->states != 0 ? ADD(true, true) : ADD(true, false));
		return true;
	}
	all = vector->states != 0 ? ADD(false, true) : ADD(false, false);
#undef ADD
	if (all < digit->count)
		return true;
	widen_digit(map, digit, vector, selection);
	return false;
}

/* Makes an array of so many answers, none of which has been asked for. */
static void
clear_answers(SfCodeMap *map, uint32 count)
{
	if (count > map->capacity)
		map->answers = repalloc(map->answers, count * sizeof(uint32));
	map->capacity = Max(map->capacity, count);
	memset(map->answers, 0xFF, count * sizeof(uint32));
	map->count = count;
	map->number = sf_new_batch_number();
	map->declined_rows = 0;
}

/*
 * Sets the codes of some rows, given vectors that have codes. If those mean something else than
 * they did, the answers are forgotten. Returns false if there are too many codes for that to pay.
 */
bool
sf_code_rows(SfCodeMap *map, const SfVector *const *vectors, SfSelection selection)
{
	uint64 count = 1;

	for (int place = 0; place < map->ndigits;)
	{
		if (place == 0)
			count = count_codes(map, vectors);
		if (count > map->limit ||
			(map->number == 0 && count > CODES_PER_ROW * (map->declined_rows + selection.count)))
		{
			map->declined_rows += selection.count;
			return false;
		}
		place = add_digit(map, place, vectors[place], selection) ? place + 1 : 0;
	}
	if (map->number == 0)
		clear_answers(map, (uint32) count);
	return true;
}

/* Returns the first row of each code that is SF_UNASKED, and makes that SF_ASKED. */
SfSelection
sf_unasked_rows(SfCodeMap *map, SfSelection selection, SfRow *out)
{
	uint32 *answers = map->answers;
	int count = 0;

	SF_EACH_ROW(selection, {
		uint32 *answer = &answers[map->codes[row]];
		bool is_first = *answer == SF_UNASKED;

		*answer -= is_first;
		out[count] = (SfRow) row;
		count += is_first;
	});
	return (SfSelection){out, count};
}
