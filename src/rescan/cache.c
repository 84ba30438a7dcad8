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

#include "miscadmin.h"
#include "pgtime.h"

#include "common/compat.h"
#include "common/settings.h"
#include "expr/equality.h"
#include "rescan/cache.h"
#include "rescan/kept_fields.h"
#include "rescan/keys.h"
#include "scan/source.h"
#include "store/files.h"

/* A pass starts with a batch of so many rows, as EXISTS and LIMIT often want no more. */
#define FIRST_BATCH_ROWS 32

#define NO_GROUP (-1)

/* Where a pass takes the next rows of a group from. It goes through these in order. */
typedef enum Stage
{
	STAGE_START,
	STAGE_HASHED,  /* the kept rows with the parameters' hash */
	STAGE_UNKNOWN, /* those with SF_UNKNOWN_HASH */
	STAGE_FILES,
	STAGE_END
} Stage;

typedef struct RowGroup
{
	int64 nrows; /* that have been read, and kept if any pass may want them */
	bool is_complete;
} RowGroup;

struct SfRescanCache
{
	SfKeptFields kept; /* starts with the scan's source */
	int64 bytes_read;  /* by the passes without the cache */
	int64 npasses;     /* with the cache */

	SfRescanKeys *keys; /* NULL until the cache is used */
	bool has_hashed_rows;
	bool has_unknown_rows;
	bool is_by_file;
	RowGroup *groups;
	int ngroups;
	int open_group; /* that the scan's reader is in */
	int64 position; /* the rows that it has read of that */

	/* The settings under which the keys were converted. */
	pg_tz *zone;
	int date_order;

	/* The current pass. */
	int group;
	Stage stage;
	bool knows_hash;
	uint32 hash;
	int batch_rows;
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
	sf_hash_rows_to_keep(cache->keys, batch, hashes);
	sf_scan_set_reading(cache->kept.scan, reading);

	if (batch->selection.count > 0)
		sf_keep_fields(&cache->kept, batch->selection, cache->group, hashes);
	SF_EACH_ROW(batch->selection, cache->has_hashed_rows |= hashes[row] != SF_UNKNOWN_HASH;
				cache->has_unknown_rows |= hashes[row] == SF_UNKNOWN_HASH);
}

/*
 * Returns the hash that the pass looks for, which is SF_UNKNOWN_HASH as long as no row has another.
 */
static uint32
wanted_hash(SfRescanCache *cache)
{
	if (!cache->knows_hash)
		cache->hash = cache->has_hashed_rows ? sf_hash_parameters(cache->keys) : SF_UNKNOWN_HASH;
	cache->knows_hash = cache->has_hashed_rows;
	return cache->hash;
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

	hash = wanted_hash(cache);
	wanted = MemoryContextAlloc(batch->memory, kept.count * sizeof(SfRow));
	SF_EACH_ROW(kept, wanted[count] = (SfRow) row;
				count += hashes[row] == hash || hashes[row] == SF_UNKNOWN_HASH);
	batch->selection = sf_scan_checks_rows(cache->kept.scan) ? all : (SfSelection){wanted, count};
	return batch;
}

/* Moves on to the pass's next stage that may have rows. */
static void
next_stage(SfRescanCache *cache)
{
	if (cache->stage < STAGE_HASHED && wanted_hash(cache) != SF_UNKNOWN_HASH)
	{
		cache->stage = STAGE_HASHED;
		sf_search_kept_rows(&cache->kept, cache->group, cache->hash);
	}
	else if (cache->stage < STAGE_UNKNOWN && cache->has_unknown_rows)
	{
		cache->stage = STAGE_UNKNOWN;
		sf_search_kept_rows(&cache->kept, cache->group, SF_UNKNOWN_HASH);
	}
	else
		cache->stage = STAGE_FILES;
}

/* Makes a batch of the next kept rows for the pass, or returns NULL if there are none. */
static SfColumnBatch *
replay_rows(SfRescanCache *cache)
{
	int limit = Min(cache->batch_rows, sf_scan_batch_size(cache->kept.scan));
	SfColumnBatch *batch = NULL;

	while (cache->stage != STAGE_FILES &&
		   (cache->stage == STAGE_START ||
			(batch = sf_fetch_kept_fields(&cache->kept, limit)) == NULL))
		next_stage(cache);
	cache->batch_rows = 4 * limit;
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
	cache->stage = STAGE_START;
	return cache->group < cache->ngroups;
}

/* See SfBatchSource. */
static SfColumnBatch *
next_batch(SfBatchSource *source)
{
	SfRescanCache *cache = (SfRescanCache *) source;
	SfColumnBatch *batch = NULL;

	while (batch == NULL && (cache->stage != STAGE_END || next_group(cache)))
		if ((batch = replay_rows(cache)) == NULL && (batch = read_files(cache)) == NULL)
			cache->stage = STAGE_END;
	return batch;
}

/* Sets up the keys and the groups, and becomes the scan's source. */
static void
start_cache(SfRescanCache *cache, ForeignScanState *node, SfScan *scan, bool has_read_all)
{
	const ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	MemoryContext outer = MemoryContextSwitchTo(node->ss.ps.state->es_query_cxt);

	cache->is_by_file = sf_changes_on_rescan((Node *) plan->fdw_exprs);
	cache->ngroups = cache->is_by_file ? list_length(sf_scan_files(scan)) : 1;
	cache->groups = palloc(cache->ngroups * sizeof(RowGroup));
	cache->keys = sf_rescan_keys_create(
		&node->ss, list_concat_copy(plan->fdw_recheck_quals, plan->scan.plan.qual),
		((SfScanNode *) node->fdw_state)->counters,
		sf_scan_reading(scan) == SF_READS_ALL_VECTORS || (has_read_all && !cache->is_by_file));
	sf_kept_fields_init(&cache->kept, scan, cache->is_by_file);
	cache->kept.source.next_batch = next_batch;
	sf_scan_set_source(scan, &cache->kept.source);
	MemoryContextSwitchTo(outer);
}

/* Drops any rows that have been kept, so that the files are read from their start. */
static void
empty_cache(SfRescanCache *cache)
{
	sf_kept_rows_clear(&cache->kept);
	memset(cache->groups, 0, cache->ngroups * sizeof(RowGroup));
	cache->has_hashed_rows = cache->has_unknown_rows = false;
	cache->open_group = NO_GROUP;
	cache->zone = session_timezone;
	cache->date_order = DateOrder;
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
	return cache != NULL && cache->keys != NULL;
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
	if (cache->zone != session_timezone || cache->date_order != DateOrder)
		empty_cache(cache);
	cache->knows_hash = false;
	cache->group = NO_GROUP;
	cache->stage = STAGE_END;
	cache->batch_rows = FIRST_BATCH_ROWS;
	cache->npasses++;
}

/* Deletes the cache's temporary files. */
void
sf_end_rescan_cache(SfRescanCache *cache)
{
	if (is_in_use(cache))
		sf_kept_rows_clear(&cache->kept);
}

static void
explain_size(const char *label, int64 size, ExplainState *state)
{
	if (size > 0 || state->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyInteger(label, "kB", (size + 1023) / 1024, state);
}

/* Shows the cache in EXPLAIN ANALYZE, if the scan has come to have one. */
void
sf_explain_rescan_cache(const SfRescanCache *cache, ExplainState *state)
{
	if (!is_in_use(cache))
		return;
	ExplainPropertyInteger("Cached Rescans", NULL, cache->npasses, state);
	ExplainPropertyInteger("Cache Keys", NULL, sf_count_rescan_keys(cache->keys), state);
	if (cache->kept.rows == NULL)
		return;
	explain_size("Cache Memory Usage", (int64) sf_hashed_rows_memory_size(cache->kept.rows), state);
	explain_size("Cache Disk Usage", sf_hashed_rows_disk_size(cache->kept.rows), state);
}
