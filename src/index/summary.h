/*
 * summary.h
 *		Making the summary of a column in a block.
 */
#ifndef SF_INDEX_SUMMARY_H
#define SF_INDEX_SUMMARY_H

#include "column/compare.h"
#include "index/entry.h"

/* Widens a summary's range to take in a padded string or UUID. */
static inline void
sf_summarize_string(SfSummary *summary, SfTypeClass class, const char *text, size_t len)
{
	SfIndexKey key;
	uint64 first;

	if (class == SF_CLASS_BPCHAR)
		len = sf_unpadded_len(text, len);

	/* The first eight bytes mostly show that it is within the range so far. */
	first = sf_word_of_padded_bytes(text, len);
	if (summary->has_values && first > summary->min.words[0] && first < summary->max.words[0])
		return;
	key = sf_index_key_of_padded_bytes(text, len);
	if (!summary->has_values || sf_compare_keys(&key, &summary->min) < 0)
		summary->min = key;
	if (!summary->has_values || sf_compare_keys(&key, &summary->max) > 0)
		summary->max = key;
	summary->has_values = true;
}

/* Sets the range of a column whose keys are one word, with extremes that tell no more than it. */
static inline void
sf_summarize_range(SfSummary *summary, uint64 least, uint64 greatest)
{
	summary->has_values = true;
	summary->min = (SfIndexKey){{least}};
	summary->max = (SfIndexKey){{greatest}};
	for (int i = 0; i < SF_NEXTREMES; i++)
	{
		summary->extremes.least[i] = least;
		summary->extremes.greatest[i] = greatest;
	}
}

#endif
