/*
 * cache.c
 *		Keeps the fields of a scan that is run again, so that it need not read its files again.
 *
 * A scan's first pass is like any other. From the second on, there is only one more reading of the
 * files, which all passes share: each pass is given the rows that have been kept for its
 * parameters, and if it wants more, the reading goes on from where it stopped. So nothing is read,
 * and no fault is found, that a scan without the cache would not have come to. The scan converts
 * and tests kept fields as it would those of its reader, so that values and errors are the same.
 *
 * All rows are one group, unless parameters choose among the files. Then each file is a group, and
 * a pass does as above for each one that it wants.
 */
#include "postgres.h"

#include "common/settings.h"
#include "expr/equality.h"
#include "rescan/cache.h"
#include "rescan/kept_fields.h"
#include "scan/source.h"
#include "store/files.h"

#define NO_GROUP (-1)

typedef struct RowGroup
{
	int64 nrows; /* that have been read, and kept if any pass may want them */
	bool is_complete;
} RowGroup;

struct SfRescanCache
{
	SfKeptFields
		kept;         /* starts with the scan's source; its rows are NULL until the cache is used */
	int64 bytes_read; /* by the passes without the cache */

	bool is_by_file;
	RowGroup *groups;
	int ngroups;
	int open_group; /* that the scan's reader is in */
	int64 position; /* the rows that it has read of that */

	/* The current pass. */
	int group;
	bool is_in_group; /* that may have more rows for it */
};

/*
 * Keeps the rows of a batch from the files that some pass may want, and narrows it to them. Input
 * functions are called ahead, which raises nothing. Bad rows are left out, to be counted once.
 */
static void
keep_rows(SfRescanCache *cache, SfColumnBatch *batch, uint32 *hashes, SfRow *rows)
{
	SfReading reading = sf_scan_reading(cache->kept.scan);

	sf_scan_set_reading(cache->kept.scan, SF_READS_ALL_VECTORS);
	sf_scan_select_good_rows(cache->kept.scan, rows);
	sf_hash_rows_to_keep(cache->kept.rows->keys, batch, hashes);
	sf_scan_set_reading(cache->kept.scan, reading);

	if (batch->selection.count > 0)
		sf_keep_fields(&cache->kept, batch->selection, cache->group, hashes);
}

/* Has the scan read on to a batch, and selects its rows that have not been read before. */
static SfColumnBatch *
read_new_rows(SfRescanCache *cache)
{
	RowGroup *group = &cache->groups[cache->group];
	SfColumnBatch *batch;
	int count;

	if (group->is_complete)
		return NULL;
	if (cache->open_group != cache->group)
	{
		sf_scan_seek(cache->kept.scan, cache->is_by_file ? cache->group : SF_ALL_FILES);
		cache->open_group = cache->group;
		cache->position = 0;
	}
	do
	{
		batch = sf_scan_read_batch(cache->kept.scan);
		group->is_complete = batch == NULL;
		if (batch == NULL)
			return NULL;
		cache->position += batch->selection.count;
	} while (cache->position <= group->nrows);
	count = (int) (cache->position - group->nrows);
	batch->selection = (SfSelection){batch->selection.rows + batch->selection.count - count, count};
	group->nrows = cache->position;
	return batch;
}

/*
 * Reads the next batch of the files into the cache, and begins it afresh for the pass. That needs
 * only the rows with its hash, unless it must see bad rows in order to report them.
 */
static SfColumnBatch *
read_files(SfRescanCache *cache)
{
	SfColumnBatch *batch = read_new_rows(cache);
	uint32 hashes[SF_MAX_BATCH_ROWS];
	SfRow good_rows[SF_MAX_BATCH_ROWS];
	SfSelection all;
	SfSelection kept;
	SfRow *wanted;
	uint32 hash;
	int count = 0;

	if (batch == NULL)
		return NULL;
	all = batch->selection;
	keep_rows(cache, batch, hashes, good_rows);
	kept = batch->selection;
	sf_batch_begin(batch, 0);

	hash = sf_wanted_hash(cache->kept.rows);
	wanted = MemoryContextAlloc(batch->memory, kept.count * sizeof(SfRow));
	SF_EACH_ROW(kept, wanted[count] = (SfRow) row;
				count += hashes[row] == hash || hashes[row] == SF_UNKNOWN_HASH);
	batch->selection = sf_scan_checks_rows(cache->kept.scan) ? all : (SfSelection){wanted, count};
	return batch;
}

/* Moves on to the next group that the pass wants. Returns false if there is none. */
static bool
next_group(SfRescanCache *cache)
{
	do
		cache->group++;
	while (cache->group < cache->ngroups && cache->is_by_file &&
		   !sf_scan_wants_file(cache->kept.scan, cache->group));
	sf_search_kept_rows(cache->kept.rows, cache->group);
	return cache->group < cache->ngroups;
}

/* See SfBatchSource. */
static SfColumnBatch *
next_batch(SfBatchSource *source)
{
	SfRescanCache *cache = (SfRescanCache *) source;
	SfColumnBatch *batch = NULL;

	while (batch == NULL && (cache->is_in_group || next_group(cache)))
	{
		batch = sf_fetch_kept_fields(&cache->kept);
		if (batch == NULL)
			batch = read_files(cache);
		cache->is_in_group = batch != NULL;
	}
	return batch;
}

/* Drops any rows that have been kept, so that the files are read from their start. */
static void
empty_cache(SfRescanCache *cache)
{
	sf_kept_rows_clear(cache->kept.rows);
	memset(cache->groups, 0, cache->ngroups * sizeof(RowGroup));
	cache->open_group = NO_GROUP;
}

/* Sets up the keys and the groups, and becomes the scan's source. */
static void
start_cache(SfRescanCache *cache, ForeignScanState *node, SfScan *scan, bool has_read_all)
{
	const ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	MemoryContext outer = MemoryContextSwitchTo(node->ss.ps.state->es_query_cxt);
	SfRescanKeys *keys;

	cache->is_by_file = sf_changes_on_rescan((Node *) plan->fdw_exprs);
	cache->ngroups = cache->is_by_file ? list_length(sf_scan_files(scan)) : 1;
	cache->groups = palloc(cache->ngroups * sizeof(RowGroup));
	keys = sf_rescan_keys_create(
		&node->ss, list_concat_copy(plan->fdw_recheck_quals, plan->scan.plan.qual),
		((SfScanNode *) node->fdw_state)->counters,
		sf_scan_reading(scan) == SF_READS_ALL_VECTORS || (has_read_all && !cache->is_by_file));
	sf_kept_fields_init(&cache->kept, scan, keys, cache->is_by_file);
	empty_cache(cache);
	cache->kept.source.next_batch = next_batch;
	sf_scan_set_source(scan, &cache->kept.source);
	MemoryContextSwitchTo(outer);
}

/*
 * Takes note of a pass without the cache that has ended, and starts the cache if it pays. Passes
 * that skip by an index go on doing so until they have read as much as all the files.
 */
static void
weigh_pass(SfScanNode *owner, ForeignScanState *node, bool has_read_all)
{
	SfScan *scan = owner->scan;
	bool has_skipped = sf_scan_count(scan, SF_COUNT_BLOCKS_SKIPPED) > 0;

	if (!sf_enable_rescan_cache || !sf_scan_is_repeatable(scan) ||
		node->ss.ps.plan->parallel_aware || sf_scan_count(scan, SF_COUNT_ROWS) == 0)
		return;
	if (owner->cache == NULL)
		owner->cache =
			MemoryContextAllocZero(node->ss.ps.state->es_query_cxt, sizeof(SfRescanCache));
	owner->cache->bytes_read += sf_scan_count(scan, SF_COUNT_BYTES);
	if (!has_skipped || owner->cache->bytes_read >= sf_total_size(sf_scan_files(scan)))
		start_cache(owner->cache, node, scan, has_read_all && !has_skipped);
}

static bool
is_in_use(const SfRescanCache *cache)
{
	return cache != NULL && cache->kept.rows != NULL;
}

/* Is told that a node's scan is about to be restarted, and whether its last pass read every row. */
void
sf_rescan_cache(ForeignScanState *node, bool has_read_all)
{
	SfScanNode *owner = node->fdw_state;
	SfRescanCache *cache;

	if (!is_in_use(owner->cache))
		weigh_pass(owner, node, has_read_all);
	cache = owner->cache;
	if (!is_in_use(cache))
		return;
	if (sf_kept_rows_are_stale(cache->kept.rows))
		empty_cache(cache);
	sf_kept_rows_begin_pass(cache->kept.rows);
	cache->group = NO_GROUP;
	cache->is_in_group = false;
}

/* Deletes the cache's temporary files. */
void
sf_end_rescan_cache(SfRescanCache *cache)
{
	if (is_in_use(cache))
		sf_kept_rows_clear(cache->kept.rows);
}

/* Shows the cache in EXPLAIN ANALYZE, if the scan has come to have one. */
void
sf_explain_rescan_cache(const SfRescanCache *cache, struct ExplainState *state)
{
	if (is_in_use(cache))
		sf_explain_kept_rows(cache->kept.rows, state);
}
