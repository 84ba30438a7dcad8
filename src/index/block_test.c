/*
 * block_test.c
 *		Runs tests on the blocks of a segment.
 *
 * Each function takes a flag for each block, and clears those of blocks in which no row can pass.
 * A column is fetched only while some block is left, and a Bloom filter only if the range of its
 * block does not already rule the block out.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "index/block_test.h"
#include "index/bloom.h"

static void run_test(const SfBlockTest *test, SfSegment *segment, bool use_filters,
					 bool *may_match);

/* Returns the number of the first of an operand's ranges that does not end before a key. */
static int
first_range_from(const SfBlockTest *test, const SfIndexKey *key)
{
	int low = 0;
	int high = test->nranges;

	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (sf_compare_keys(&test->ranges[middle].high, key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/*
 * Returns whether the extremes of a block leave room for a key between two others. A key that is
 * not in one of the lists lies beyond that list's last.
 */
static bool
extremes_allow(const SfExtremes *extremes, uint64 low, uint64 high)
{
	bool by_least = high > extremes->least[SF_NEXTREMES - 1];
	bool by_greatest = low < extremes->greatest[SF_NEXTREMES - 1];

	for (int i = 0; i < SF_NEXTREMES; i++)
	{
		by_least |= low <= extremes->least[i] && extremes->least[i] <= high;
		by_greatest |= low <= extremes->greatest[i] && extremes->greatest[i] <= high;
	}
	return by_least && by_greatest;
}

/* Returns whether a block may hold any of an operand's values. The filter may be NULL. */
static bool
may_hold_any(const SfBlockTest *test, const SfSummary *summary, const char *filter)
{
	for (int i = first_range_from(test, &summary->min);
		 i < test->nranges && sf_compare_keys(&test->ranges[i].low, &summary->max) <= 0; i++)
	{
		const SfKeyRange *range = &test->ranges[i];

		if ((!test->has_extremes ||
			 extremes_allow(&summary->extremes, range->low.words[0], range->high.words[0])) &&
			(filter == NULL || !range->has_hash ||
			 sf_bloom_may_contain(filter, summary->filter_size, range->hash)))
			return true;
	}
	return false;
}

/* Returns whether a value between a block's least and greatest may pass a comparison. */
static bool
range_may_pass(const SfBlockTest *test, const SfSummary *summary)
{
	const SfKeyRange *operand = &test->ranges[0];
	int least = sf_compare_keys(&summary->min, &operand->high);
	int greatest = sf_compare_keys(&summary->max, &operand->low);

	switch (test->kind)
	{
		case SF_BLOCK_LESS:
			return operand->is_exact ? least < 0 : least <= 0;
		case SF_BLOCK_LESS_EQUAL:
			return least <= 0;
		case SF_BLOCK_GREATER_EQUAL:
			return greatest >= 0;
		case SF_BLOCK_GREATER:
			return operand->is_exact ? greatest > 0 : greatest >= 0;
		case SF_BLOCK_NOT_EQUAL:
			return !operand->is_exact || least != 0 || greatest != 0;
		default:
			return may_hold_any(test, summary, NULL);
	}
}

/* Returns whether a row of a block may pass a test of one column. */
static bool
summary_may_pass(const SfBlockTest *test, const SfSummary *summary)
{
	if (!summary->is_trusted)
		return true;
	if (test->kind == SF_BLOCK_IS_NULL)
		return summary->nnulls > 0;
	if (test->kind == SF_BLOCK_IS_NOT_NULL)
		return summary->has_values;
	return summary->has_values && test->nranges > 0 && range_may_pass(test, summary);
}

/* Probes the Bloom filters of the blocks that are left, which are fetched in one piece. */
static void
probe_filters(const SfBlockTest *test, SfSegment *segment, bool *may_match)
{
	const SfSummary *summaries = sf_segment_summaries(segment, test->column);
	uint32 start = PG_UINT32_MAX;
	uint32 end = 0;
	const char *filters;

	for (int i = 0; i < segment->nblocks; i++)
		if (may_match[i] && summaries[i].filter_size > 0)
		{
			start = Min(start, summaries[i].filter_start);
			end = summaries[i].filter_start + summaries[i].filter_size;
		}
	if (end == 0)
		return;

	filters = sf_segment_filters(segment, test->column, start, end);
	for (int i = 0; i < segment->nblocks; i++)
		if (may_match[i] && summaries[i].filter_size > 0)
			may_match[i] =
				may_hold_any(test, &summaries[i], filters + (summaries[i].filter_start - start));
}

/* Runs a test of one column. */
static void
run_column_test(const SfBlockTest *test, SfSegment *segment, bool use_filters, bool *may_match)
{
	const SfSummary *summaries;

	if (!test->is_known)
		return;
	summaries = sf_segment_summaries(segment, test->column);
	for (int i = 0; i < segment->nblocks; i++)
		may_match[i] = may_match[i] && summary_may_pass(test, &summaries[i]);
	if (use_filters && sf_test_probes_filters(test))
		probe_filters(test, segment, may_match);
}

/* Runs each arm of an OR on the blocks that no arm before it has let pass. */
static void
run_alternatives(List *tests, SfSegment *segment, bool use_filters, bool *may_match)
{
	bool *passed = palloc0(segment->nblocks * sizeof(bool));
	bool *open = palloc(segment->nblocks * sizeof(bool));
	ListCell *cell;

	foreach (cell, tests)
	{
		for (int i = 0; i < segment->nblocks; i++)
			open[i] = may_match[i] && !passed[i];
		run_test(lfirst(cell), segment, use_filters, open);
		for (int i = 0; i < segment->nblocks; i++)
			passed[i] |= open[i];
	}
	memcpy(may_match, passed, segment->nblocks * sizeof(bool));
	pfree(passed);
	pfree(open);
}

static void
run_test(const SfBlockTest *test, SfSegment *segment, bool use_filters, bool *may_match)
{
	CHECK_FOR_INTERRUPTS();
	check_stack_depth();
	if (memchr(may_match, true, segment->nblocks) == NULL)
		return;
	if (test->kind == SF_BLOCK_AND)
		sf_run_block_tests(test->arguments, segment, use_filters, may_match);
	else if (test->kind == SF_BLOCK_OR)
		run_alternatives(test->arguments, segment, use_filters, may_match);
	else
		run_column_test(test, segment, use_filters, may_match);
}

/* Returns the first test in a list that bounds the same column from above as another from below. */
static const SfBlockTest *
find_upper_bound(List *tests, const SfBlockTest *lower)
{
	ListCell *cell;

	if ((lower->kind != SF_BLOCK_GREATER && lower->kind != SF_BLOCK_GREATER_EQUAL) ||
		!lower->has_extremes || lower->nranges == 0)
		return NULL;
	foreach (cell, tests)
	{
		const SfBlockTest *test = lfirst(cell);

		if ((test->kind == SF_BLOCK_LESS || test->kind == SF_BLOCK_LESS_EQUAL) &&
			test->column == lower->column && test->nranges > 0)
			return test;
	}
	return NULL;
}

/* Rules out the blocks that have values on both sides of an interval, but none within it. */
static void
run_interval(const SfBlockTest *lower, const SfBlockTest *upper, SfSegment *segment,
			 bool *may_match)
{
	for (int i = 0; i < segment->nblocks; i++)
		if (may_match[i])
		{
			const SfSummary *summary = &sf_segment_summaries(segment, lower->column)[i];

			may_match[i] = !summary->is_trusted ||
						   extremes_allow(&summary->extremes, lower->ranges[0].low.words[0],
										  upper->ranges[0].high.words[0]);
		}
}

/* Clears the flags of the blocks in which no row can pass all of a list of tests. */
void
sf_run_block_tests(List *tests, SfSegment *segment, bool use_filters, bool *may_match)
{
	ListCell *cell;

	foreach (cell, tests)
	{
		const SfBlockTest *upper = find_upper_bound(tests, lfirst(cell));

		run_test(lfirst(cell), segment, use_filters, may_match);
		if (upper != NULL)
			run_interval(lfirst(cell), upper, segment, may_match);
	}
}
