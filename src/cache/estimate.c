/*
 * estimate.c
 *		What the cache tells the planner, from a few blocks of a few files.
 */
#include "postgres.h"

#include "cache/cache.h"
#include "store/files.h"

#define SAMPLED_FILES 8
#define SAMPLED_BLOCKS 4

/* Returns the rows of a block, or -1 if it cannot be read without its text. */
static int
cached_rows(const SfCacheEntry *entry, const SfOptions *options, const Bitmapset *columns,
			int64 block)
{
	SfBlockHeader header;

	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		if (sf_is_cached_column(&options->columns[i]) &&
			!sf_cache_read_block(entry, (AttrNumber) (i + 1), block, &header, NULL))
			return -1;
	if (!sf_cache_read_block(entry, SF_ROWS_ATTRIBUTE, block, &header, NULL) ||
		header.text.is_needed)
		return -1;
	return header.nrows;
}

/* Returns the rows of a file, going by its last block and by the mean of the others; or 0. */
static double
estimate_rows(const SfCacheEntry *entry, const SfOptions *options)
{
	int64 nfull = entry->layout.nblocks - 1;
	int64 nsampled = entry->layout.block_rows > 0 ? 0 : Min(nfull, SAMPLED_BLOCKS);
	double mean = (double) entry->layout.block_rows;
	int last = cached_rows(entry, options, NULL, nfull);

	for (int64 i = 0; i < nsampled && last >= 0; i++)
	{
		int rows = cached_rows(entry, options, NULL, i * nfull / nsampled);

		if (rows < 0)
			return 0;
		mean += (double) rows / (double) nsampled;
	}
	return last >= 0 ? mean * (double) nfull + last : 0;
}

/* Returns the share of a file's blocks that have all of some columns. */
static double
estimate_share(const SfCacheEntry *entry, const SfOptions *options, const Bitmapset *columns)
{
	int64 nblocks = entry->layout.nblocks;
	int64 nsampled = Min(nblocks, SAMPLED_BLOCKS);
	int ncached = 0;

	for (int64 i = 0; i < nsampled; i++)
		ncached +=
			cached_rows(entry, options, columns, (2 * i + 1) * nblocks / (2 * nsampled)) >= 0;
	return (double) ncached / (double) nsampled;
}

/* Tells what is cached of some columns in a list of SfFile that the user may read. */
SfCacheEstimate
sf_cache_estimate(Relation relation, const SfOptions *options, List *files,
				  const Bitmapset *columns)
{
	int nsampled = Min(list_length(files), SAMPLED_FILES);
	SfCacheEstimate estimate = {0};
	double sampled_bytes = 0;
	double counted_bytes = 0;
	pg_uuid_t definition;

	if (!sf_has_cache(options) || files == NIL)
		return estimate;
	definition = sf_hash_definition(relation, options, NULL);
	for (int i = 0; i < nsampled; i++)
	{
		const SfFile *file = list_nth(files, (int) ((int64) i * list_length(files) / nsampled));
		SfCacheEntry entry;
		double rows;

		sampled_bytes += (double) file->size;
		if (!sf_cache_open(&entry, options, definition, file) || entry.layout.nblocks == 0 ||
			!sf_may_read_listed(&options->root, file))
			continue;
		estimate.share += (double) file->size * estimate_share(&entry, options, columns);
		estimate.is_shared |= entry.layout.nblocks > 1;
		estimate.rows += rows = estimate_rows(&entry, options);
		counted_bytes += rows > 0 ? (double) file->size : 0;
	}
	estimate.share /= Max(sampled_bytes, 1);
	estimate.rows *=
		counted_bytes * 2 > sampled_bytes ? (double) sf_total_size(files) / counted_bytes : 0;
	return estimate;
}
