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
#include "utils/memutils.h"

#include "common/compat.h"
#include "common/settings.h"
#include "expr/equality.h"
#include "index/index_scan.h"
#include "rescan/cache.h"
#include "rescan/kept_rows.h"
#include "rescan/keys.h"
#include "scan/column_batch.h"
#include "scan/convert.h"
#include "scan/scan.h"

/* A batch of kept rows ends once those that were read from disk take so much memory. */
#define MAX_BATCH_SIZE ((Size) 1024 * 1024)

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

typedef struct Cache
{
	SfKeptRows kept;   /* starts with the scan's SfReplay */
	int64 bytes_read;  /* by the passes without the cache */
	bool has_read_all; /* the last of them went through every row */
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
} Cache;

/*
 * Narrows a batch to the rows that on_error 'ignore' does not drop, so that each is counted once.
 */
static void
leave_out_bad_rows(SfScan *scan, SfRow *rows)
{
	for (int i = 0; i < scan->checked.count && scan->batch.selection.count > 0; i++)
	{
		const uint8 *state = sf_column_vector(scan, scan->checked.columns[i])->state;
		int count = 0;

		SF_EACH_ROW(scan->batch.selection, rows[count] = (SfRow) row;
					count += (state[row] & (SF_PENDING | SF_DEFAULT)) != SF_PENDING);
		scan->batch.selection = (SfSelection){rows, count};
	}
}

/* Keeps the rows of a batch from the files that some pass may want, and narrows it to them. */
static void
keep_rows(Cache *cache, SfScan *scan, uint32 *hashes, SfRow *rows)
{
	bool reads_all = scan->producer.reads_all;

	/*
	 * This has input functions called ahead, which leaves a bad value pending and raises nothing.
	 */
	scan->producer.reads_all = true;
	leave_out_bad_rows(scan, rows);
	sf_hash_rows_to_keep(cache->keys, &scan->batch, hashes);
	scan->producer.reads_all = reads_all;

	if (scan->batch.selection.count > 0)
		sf_keep_rows(&cache->kept, scan, cache->group, hashes);
	SF_EACH_ROW(scan->batch.selection, cache->has_hashed_rows |= hashes[row] != SF_UNKNOWN_HASH;
				cache->has_unknown_rows |= hashes[row] == SF_UNKNOWN_HASH);
}

/*
 * Returns the hash that the pass looks for, which is SF_UNKNOWN_HASH as long as no row has another.
 */
static uint32
wanted_hash(Cache *cache)
{
	if (!cache->knows_hash)
		cache->hash = cache->has_hashed_rows ? sf_hash_parameters(cache->keys) : SF_UNKNOWN_HASH;
	cache->knows_hash = cache->has_hashed_rows;
	return cache->hash;
}

/* Sets the scan's reader on the start of the pass's group. */
static void
open_group(Cache *cache, SfScan *scan)
{
	scan->is_reading = false;
	if (cache->is_by_file)
		sf_queue_restart_with_file(scan->queue, cache->group);
	else
		sf_queue_restart(scan->queue);
	cache->open_group = cache->group;
	cache->position = 0;
}

/* Has the scan read on to a batch, and selects its rows that have not been read before. */
static bool
read_new_rows(Cache *cache, SfScan *scan)
{
	RowGroup *group = &cache->groups[cache->group];
	SfSelection *selection = &scan->batch.selection;
	int count;

	if (cache->open_group != cache->group)
		open_group(cache, scan);
	do
	{
		group->is_complete = sf_scan_next_batch(scan) == NULL;
		if (group->is_complete)
			return false;
		cache->position += selection->count;
	} while (cache->position <= group->nrows);
	count = (int) (cache->position - group->nrows);
	*selection = (SfSelection){selection->rows + selection->count - count, count};
	group->nrows = cache->position;
	return true;
}

/*
 * Reads the next batch of the files into the cache, and begins it afresh for the pass. That needs
 * only the rows with its hash, unless it must see bad rows in order to report them.
 */
static bool
read_files(Cache *cache, SfScan *scan)
{
	SfColumnBatch *batch = &scan->batch;
	uint32 hashes[SF_MAX_BATCH_ROWS];
	SfRow good_rows[SF_MAX_BATCH_ROWS];
	SfSelection all;
	SfSelection kept;
	SfRow *wanted;
	uint32 hash;
	int count = 0;

	if (cache->groups[cache->group].is_complete || !read_new_rows(cache, scan))
		return false;
	all = batch->selection;
	keep_rows(cache, scan, hashes, good_rows);
	kept = batch->selection;
	sf_batch_begin(batch, 0);

	hash = wanted_hash(cache);
	wanted = MemoryContextAlloc(batch->memory, kept.count * sizeof(SfRow));
	SF_EACH_ROW(kept, wanted[count] = (SfRow) row;
				count += hashes[row] == hash || hashes[row] == SF_UNKNOWN_HASH);
	batch->selection = scan->checked.count > 0 ? all : (SfSelection){wanted, count};
	return true;
}

/* Moves on to the pass's next stage that may have rows. */
static void
next_stage(Cache *cache)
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

/* Makes the scan's batch of the next kept rows for the pass. Returns false if there are none. */
static bool
replay_rows(Cache *cache, SfScan *scan)
{
	SfColumnBatch *batch = &scan->batch;
	int limit = Min(cache->batch_rows, scan->reader->max_rows);
	int nrows = 0;

	sf_batch_begin(batch, 0);
	sf_clear_rows(scan->nulled);
	while (cache->stage != STAGE_FILES && nrows < limit &&
		   (nrows == 0 || MemoryContextMemAllocated(batch->memory, false) < MAX_BATCH_SIZE))
	{
		if (cache->stage != STAGE_START &&
			sf_fetch_kept_row(&cache->kept, (SfRow) nrows, batch->memory))
			nrows++;
		else
			next_stage(cache);
	}
	cache->batch_rows = 4 * limit;
	batch->selection = sf_all_rows(nrows);
	return nrows > 0;
}

/* Asks the scan whether its conditions let a file be read, as its queue would. */
static bool
wants_file(SfScan *scan, int file)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->econtext->ecxt_per_tuple_memory);
	SfFileQueue *queue = scan->queue;
	int open_file = queue->file;
	bool is_wanted;

	CHECK_FOR_INTERRUPTS();
	queue->file = file;
	is_wanted = queue->handler(queue->handler_argument, list_nth(queue->files, file));
	queue->file = open_file;
	MemoryContextSwitchTo(outer);
	return is_wanted;
}

/* Moves on to the next group that the pass wants. Returns false if there is none. */
static bool
next_group(Cache *cache, SfScan *scan)
{
	do
		cache->group++;
	while (cache->group < cache->ngroups && cache->is_by_file && !wants_file(scan, cache->group));
	cache->stage = STAGE_START;
	return cache->group < cache->ngroups;
}

/* Makes a batch for the scan's producer. */
static SfColumnBatch *
make_batch(void *maker)
{
	SfScan *scan = maker;
	Cache *cache = (Cache *) scan->replay;

	if (scan->batch.routines == NULL)
		sf_scan_allocate_batch(scan);
	scan->replay->is_active = false;
	while (cache->stage != STAGE_END || next_group(cache, scan))
	{
		scan->replay->is_active = cache->stage != STAGE_FILES && replay_rows(cache, scan);
		if (scan->replay->is_active || read_files(cache, scan))
		{
			sf_scan_check_rows(scan);
			return &scan->batch;
		}
		cache->stage = STAGE_END;
	}
	return NULL;
}

/* Sets up the keys and the groups, and has the scan take its batches from the cache. */
static void
take_over(Cache *cache, SfScan *scan)
{
	SfProducer *producer = &scan->producer;
	const ForeignScan *plan = (const ForeignScan *) producer->node->plan;
	MemoryContext outer = MemoryContextSwitchTo(producer->owner);

	cache->is_by_file = sf_changes_on_rescan((Node *) plan->fdw_exprs);
	cache->ngroups = cache->is_by_file ? list_length(scan->queue->files) : 1;
	cache->groups = palloc(cache->ngroups * sizeof(RowGroup));
	cache->keys = sf_rescan_keys_create(
		producer, list_concat_copy(scan->request.pushed, plan->scan.plan.qual),
		producer->reads_all || (cache->has_read_all && !cache->is_by_file));
	sf_kept_rows_init(&cache->kept, scan);
	producer->make_batch = make_batch;
	MemoryContextSwitchTo(outer);

	/* The index would leave out rows that other parameters want. */
	if (scan->queue->index != NULL)
		sf_index_scan_release(scan->queue->index);
	scan->queue->index = NULL;
}

/* Drops any rows that have been kept, so that the files are read from their start. */
static void
empty_cache(Cache *cache)
{
	sf_kept_rows_clear(&cache->kept);
	memset(cache->groups, 0, cache->ngroups * sizeof(RowGroup));
	cache->has_hashed_rows = cache->has_unknown_rows = false;
	cache->open_group = NO_GROUP;
	cache->zone = session_timezone;
	cache->date_order = DateOrder;
}

/* Is a scan sure to find the same rows in a file each time? */
static bool
can_cache(const SfScan *scan)
{
	return sf_enable_rescan_cache && scan->options->program == NULL &&
		   !scan->has_volatile_default && !scan->request.node->plan->parallel_aware;
}

/*
 * Takes note of a pass without the cache that has ended, and returns whether to start one now.
 * Passes that skip by an index go on doing so until they have read as much as all the files.
 */
static bool
pays_to_cache(SfScan *scan)
{
	SfCounters *counters = scan->queue->counters;
	Cache *cache;

	if (!can_cache(scan) || sf_counter_get(counters, SF_COUNT_ROWS) == 0)
		return false;
	if (scan->replay == NULL)
		scan->replay = MemoryContextAllocZero(scan->producer.owner, sizeof(Cache));
	cache = (Cache *) scan->replay;
	sf_scan_update_counters(scan);
	cache->bytes_read += sf_counter_get(counters, SF_COUNT_BYTES);
	if (sf_counter_get(counters, SF_COUNT_BLOCKS_SKIPPED) > 0)
		return cache->bytes_read >= scan->queue->total_size;
	cache->has_read_all = scan->producer.at_end;
	return true;
}

static bool
is_in_use(const SfScan *scan)
{
	return scan->replay != NULL && ((const Cache *) scan->replay)->keys != NULL;
}

/* Starts another pass of a scan, with the cache if that can be used. */
void
sf_rescan_with_cache(SfScan *scan)
{
	Cache *cache;

	if (!is_in_use(scan) && !pays_to_cache(scan))
	{
		sf_scan_restart(scan);
		return;
	}
	cache = (Cache *) scan->replay;
	if (!is_in_use(scan))
		take_over(cache, scan);
	if (cache->zone != session_timezone || cache->date_order != DateOrder)
		empty_cache(cache);
	sf_producer_rescan(&scan->producer);

	/* As without the cache, the values that are set to NULL are counted for one pass. */
	pg_atomic_write_u64(&scan->queue->counters->values[SF_COUNT_NULLED], 0);
	scan->replay->is_active = cache->knows_hash = false;
	cache->group = NO_GROUP;
	cache->stage = STAGE_END;
	cache->batch_rows = FIRST_BATCH_ROWS;
	cache->npasses++;
}

/* Deletes the cache's temporary files. */
void
sf_end_rescan_cache(SfScan *scan)
{
	if (is_in_use(scan))
		sf_kept_rows_clear(&((Cache *) scan->replay)->kept);
	scan->replay = NULL;
}

static void
explain_size(const char *label, int64 size, ExplainState *state)
{
	if (size > 0 || state->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyInteger(label, "kB", (size + 1023) / 1024, state);
}

/* Shows the cache in EXPLAIN ANALYZE, if the scan has come to have one. */
void
sf_explain_rescan_cache(SfScan *scan, ExplainState *state)
{
	const Cache *cache = (const Cache *) scan->replay;

	if (!is_in_use(scan))
		return;
	ExplainPropertyInteger("Cached Rescans", NULL, cache->npasses, state);
	ExplainPropertyInteger("Cache Keys", NULL, sf_count_rescan_keys(cache->keys), state);
	if (cache->kept.store == NULL)
		return;
	explain_size("Cache Memory Usage", (int64) sf_store_memory_size(cache->kept.store), state);
	explain_size("Cache Disk Usage", sf_store_disk_size(cache->kept.store), state);
}
