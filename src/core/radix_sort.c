/*
 * radix_sort.c
 *		Sorting row numbers by unsigned words, from the highest bits in which those differ.
 */
#include <string.h>

#include "core/radix_sort.h"

/* With more buckets, the places that are written to would not all stay in the cache. */
#define MAX_DIGIT_BITS 11

/* So few entries are sorted faster one by one. */
#define FEW_ENTRIES 24

typedef struct Survey
{
	uint64_t least;
	uint64_t most;
	uint32_t ndescents; /* entries whose word is less than the one before */
} Survey;

static inline void
insertion_sort(SfSortEntry *entries, uint32_t count)
{
	for (uint32_t i = 1; i < count; i++)
	{
		SfSortEntry entry = entries[i];
		uint32_t place = i;

		for (; place > 0 && entries[place - 1].word > entry.word; place--)
			entries[place] = entries[place - 1];
		entries[place] = entry;
	}
}

static Survey
take_survey(const SfSortEntry *entries, uint32_t count)
{
	Survey survey = {entries[0].word, entries[0].word, 0};

	for (uint32_t i = 1; i < count; i++)
	{
		uint64_t word = entries[i].word;

		survey.least = word < survey.least ? word : survey.least;
		survey.most = word > survey.most ? word : survey.most;
		survey.ndescents += word < entries[i - 1].word;
	}
	return survey;
}

static void
reverse(SfSortEntry *entries, uint32_t count)
{
	for (SfSortEntry *low = entries, *high = entries + count - 1; low < high; low++, high--)
	{
		SfSortEntry entry = *low;

		*low = *high;
		*high = entry;
	}
}

static inline int
bit_length(uint64_t number)
{
	return 64 - __builtin_clzll(number);
}

/* Deals the entries into buckets by their first digit, and sorts each bucket that is wanted. */
static void
sort_by_digits(SfSortEntry *entries, SfSortEntry *scratch, uint32_t count, int64_t first,
			   int64_t end, Survey survey)
{
	int bits = bit_length(count) < MAX_DIGIT_BITS ? bit_length(count) : MAX_DIGIT_BITS;
	int excess = bit_length(survey.most - survey.least) - bits;
	int shift = excess > 0 ? excess : 0;
	uint32_t nbuckets = (uint32_t) ((survey.most - survey.least) >> shift) + 1;
	uint32_t places[(1 << MAX_DIGIT_BITS) + 1];

	memset(places, 0, (nbuckets + 1) * sizeof(uint32_t));
	for (uint32_t i = 0; i < count; i++)
		places[((entries[i].word - survey.least) >> shift) + 1]++;
	for (uint32_t i = 1; i < nbuckets; i++)
		places[i] += places[i - 1];
	for (uint32_t i = 0; i < count; i++)
		scratch[places[(entries[i].word - survey.least) >> shift]++] = entries[i];
	memcpy(entries, scratch, count * sizeof(SfSortEntry));

	/* Each place has moved on to its bucket's end. */
	for (uint32_t i = 0, start = 0; shift > 0 && i < nbuckets && start < end; start = places[i++])
		if (places[i] - start > 1 && places[i] > first)
			sf_radix_sort(entries + start, scratch, places[i] - start, first - start, end - start);
}

void
sf_radix_sort(SfSortEntry *entries, SfSortEntry *scratch, uint32_t count, int64_t first,
			  int64_t end)
{
	Survey survey;

	if (count <= FEW_ENTRIES)
	{
		insertion_sort(entries, count);
		return;
	}
	survey = take_survey(entries, count);
	if (survey.ndescents == count - 1)
		reverse(entries, count);
	else if (survey.ndescents > 0)
		sort_by_digits(entries, scratch, count, first, end, survey);
}
