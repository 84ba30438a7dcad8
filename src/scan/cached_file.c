/*
 * cached_file.c
 *		Takes a scan through a file by the blocks of the column cache.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "common/settings.h"
#include "index/index_scan.h"
#include "scan/cache_fill.h"
#include "scan/cached_column.h"
#include "scan/cached_file.h"
#include "scan/cached_text.h"

/* At the default chunk_size, a block has at most 64k rows and 16 MB of text. */
#define CHUNK_BYTES_PER_BLOCK_ROW 4
#define MAX_CHUNKS_PER_BLOCK 64

/* So much of a file's start tells how long its lines are. */
#define SAMPLE_SIZE ((size_t) 64 * 1024)
#define ASSUMED_LINE_LENGTH 256

/* Hashes the definition, unless that has been done under the present settings. */
static void
note_settings(SfCachedScan *cache)
{
	if (cache->settings.zone != NULL && sf_cached_settings_hold(cache))
		return;
	cache->settings = sf_time_settings();
	cache->settings.abbreviations =
		MemoryContextStrdup(cache->scan->context, cache->settings.abbreviations);
	cache->definition = sf_hash_definition(cache->relation, cache->scan->options, NULL);
}

/* Looks for the entry of the file that the queue has opened, and returns whether it has one. */
static bool
open_entry(SfCachedScan *cache)
{
	SfFileQueue *queue = cache->scan->queue;
	SfFile *file = &cache->file;

	note_settings(cache);
	*file = queue->source->file;
	file->path = ((SfFile *) list_nth(queue->files, queue->file))->path;
	cache->has_settled = sf_read_clock(CLOCK_REALTIME) >= sf_settled_at(file);
	cache->file_has_faults = false;
	cache->text = (SfTextPlace){0};
	cache->layout_is_stored =
		sf_cache_open(&cache->entry, cache->scan->options, cache->definition, file);
	for (int i = 0; i < list_length(cache->columns) && cache->layout_is_stored; i++)
		sf_cache_note_use(&cache->entry,
						  ((SfCachedColumn *) list_nth(cache->columns, i))->attribute);
	if (cache->layout_is_stored && cache->columns == NIL)
		sf_cache_note_use(&cache->entry, SF_ROWS_ATTRIBUTE);
	return cache->layout_is_stored;
}

/* Returns the mean length of the lines that the reader has in its buffer, or a guess. */
static int64
line_length(const SfReader *reader)
{
	const char *next = sf_input_next(reader->input);
	size_t len = Min(sf_input_len(reader->input), SAMPLE_SIZE);
	const char *end = next + len;
	int64 nlines = 0;

	for (; (next = memchr(next, '\n', end - next)) != NULL; next++)
		nlines++;
	return nlines > 0 ? (int64) len / nlines : ASSUMED_LINE_LENGTH;
}

/* Divides a file that has no entry into blocks. Returns false if it is better read as ever. */
static bool
make_layout(SfCachedScan *cache)
{
	SfCacheLayout *layout = &cache->entry.layout;
	SfReader *reader = cache->scan->reader;
	int64 max_size = (int64) MAX_CHUNKS_PER_BLOCK * Min(reader->chunk_size, 256 * 1024);
	int64 length;
	int64 nrows;

	if (!cache->has_settled || cache->is_refused)
		return false;
	sf_queue_begin_text(cache->scan->queue);
	length = line_length(reader);
	nrows = Min(max_size / MAX_CHUNKS_PER_BLOCK / CHUNK_BYTES_PER_BLOCK_ROW, 1 + max_size / length);
	if (reader->input->source->file.size > 2 * nrows * length &&
		sf_find_extent(reader, &layout->extent, &layout->first))
	{
		layout->block_size = nrows * length;
		layout->nblocks = (layout->extent.end - layout->extent.start - 1) / layout->block_size + 1;
	}
	else
		layout->block_rows = nrows;

	/* What is wrong with a header or a footer would not be found again. */
	return !cache->scan->has_faults;
}

/* See SfBlockReader. */
static bool
take_file(void *argument)
{
	SfCachedScan *cache = argument;
	SfFileQueue *queue = cache->scan->queue;
	const SfCacheLayout *layout = &cache->entry.layout;

	queue->reader->counts_only = cache->counts_only;
	if (!sf_source_is_regular(queue->source) || (!open_entry(cache) && !make_layout(cache)))
		return false;

	/* A remote file is opened without asking, so the right to read it has not been shown yet. */
	if (sf_source_is_remote(queue->source) && queue->reader->input->source == NULL &&
		!sf_cached_file_holds(cache))
		return false;

	/* Its blocks may all be there already, and then none would end with storing the layout. */
	sf_fill_stop(cache);
	if (sf_is_cut(cache))
		sf_fill_finish_block(cache);
	if (!cache->layout_is_stored && cache->is_refused)
		return false;
	queue->reader->counts_only = false;
	queue->seam = layout->first;
	queue->layout = (SfChunkLayout){.extent = layout->extent,
									.chunk_size = layout->block_size,
									.nchunks = layout->nblocks > 0 ? layout->nblocks : SF_NO_LIMIT,
									.identity = queue->source->file.identity,
									.is_cached = true,
									.block_rows = layout->block_rows,
									.version = layout->stamp.version};
	return true;
}

/* See SfBlockReader. It is up to the process that has taken the file to store its layout. */
static bool
join_file(void *argument)
{
	SfCachedScan *cache = argument;
	const SfChunkLayout *shared = &cache->scan->queue->layout;
	SfCacheLayout *layout = &cache->entry.layout;

	open_entry(cache);
	cache->scan->reader->counts_only = false;
	cache->layout_is_stored = true;
	*layout = (SfCacheLayout){.stamp = layout->stamp,
							  .extent = shared->extent,
							  .block_size = shared->chunk_size,
							  .block_rows = shared->block_rows,
							  .nblocks = shared->nchunks};
	return sf_same_version(&layout->stamp.version, &shared->version);
}

/* Returns the seam before the current block. In a parallel scan it passes on the one after it. */
static SfSeam
enter_block(SfCachedScan *cache)
{
	SfFileQueue *queue = cache->scan->queue;
	bool is_known = sf_cached_load(cache, &cache->lines);
	SfSeam before = queue->seam;

	if (sf_is_cut(cache) && queue->shares_chunks)
		before = sf_await_seam(queue->shared, queue->file, cache->block);
	sf_text_enter_block(cache, before);
	if (!sf_is_cut(cache))
		return (SfSeam){0};
	if (is_known && !before.stopped)
		queue->seam = cache->lines.block->header.text.after;
	else if (queue->shares_chunks)
		queue->seam = sf_text_seam_after_block(cache);
	if (queue->shares_chunks)
		sf_publish_seam(queue->shared, queue->file, queue->seam);
	return before;
}

/* Returns a column's header, if its part of the block can be had without the text. */
static const SfBlockHeader *
usable_header(SfCachedScan *cache, SfCachedColumn *column)
{
	const SfBlockHeader *header = sf_cached_header(cache, column);

	return header != NULL && !header->text.is_needed ? header : NULL;
}

/* Do the block's ranges rule out all its rows? One that may have a bad value is not skipped. */
static bool
can_skip_block(SfCachedScan *cache)
{
	SfIndexScan *index = cache->scan->queue->index;
	ListCell *cell;

	if (index == NULL || !sf_index_scan_has_tests(index) || !sf_cached_settings_hold(cache))
		return false;
	foreach (cell, cache->columns)
	{
		SfCachedColumn *column = lfirst(cell);
		const SfBlockHeader *header = usable_header(cache, column);

		if (bms_is_member(column->column->index, cache->tested) &&
			(header == NULL || (header->states & SF_PENDING)))
			return false;
		cache->summaries[column->column->index] =
			header != NULL ? &column->block->header.summary : NULL;
	}
	return !sf_index_scan_may_match(index, cache->summaries);
}

/* Decides how the current block is read, and returns the counter for that. */
static SfCounter
choose_reading(SfCachedScan *cache)
{
	ListCell *cell;

	cache->reads_text =
		cache->entry.layout.nblocks == 0 || usable_header(cache, &cache->lines) == NULL;
	if (!cache->reads_text && (cache->is_skipped = can_skip_block(cache)))
		return SF_COUNT_CACHE_SKIPPED;
	foreach (cell, cache->columns)
		cache->reads_text |= usable_header(cache, lfirst(cell)) == NULL;
	if (!cache->reads_text)
		return SF_COUNT_CACHE_READ;
	sf_fill_begin_block(cache);
	return SF_COUNT_CACHE_PARSED;
}

/* See SfBlockReader. */
static void
begin_block(void *argument, int64 block)
{
	SfCachedScan *cache = argument;
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	cache->block = block;
	cache->position = 0;
	sf_fill_stop(cache);
	cache->is_skipped = cache->reads_text = cache->scan->has_faults = false;
	cache->scan->reader->warned = 0;
	cache->noticed = (SfBlockText){0};
	cache->lines.state = SF_BLOCK_UNSOUGHT;
	foreach (cell, cache->columns)
		((SfCachedColumn *) lfirst(cell))->state = SF_BLOCK_UNSOUGHT;

	if (enter_block(cache).stopped)
		cache->is_skipped = true;
	else
		sf_counter_add(cache->scan->queue->counters, choose_reading(cache), 1);
}

/* Ends a block that has been read as text, and perhaps with it a file that is divided by rows. */
static void
finish_text(SfCachedScan *cache)
{
	SfFileQueue *queue = cache->scan->queue;
	SfCacheLayout *layout = &cache->entry.layout;

	cache->noticed.after = queue->seam = cache->text.seam;
	cache->noticed.is_needed |= cache->scan->has_faults;
	cache->file_has_faults |= cache->scan->has_faults;
	if (layout->nblocks == 0 && cache->text.is_at_end)
	{
		queue->layout.nchunks = cache->block + 1;

		/* Its blocks could not be passed over without reporting their faults. */
		if (!cache->file_has_faults)
		{
			layout->nblocks = cache->block + 1;
			cache->layout_is_stored = false;
		}
	}
	sf_fill_finish_block(cache);
}

/* Selects the rows of the reader's next batch that belong to the block. */
static SfSelection
next_text_rows(SfCachedScan *cache)
{
	int64 left = sf_is_cut(cache) ? SF_NO_LIMIT : cache->entry.layout.block_rows - cache->position;
	int start = left > 0 ? sf_text_seek_row(cache, cache->position) : -1;

	if (start >= 0)
		return (SfSelection){sf_all_rows(0).rows + start,
							 (int) Min(left, cache->text.nrows - start)};
	finish_text(cache);
	return sf_all_rows(0);
}

/* See SfBlockReader. */
static int
next_batch(void *argument)
{
	SfCachedScan *cache = argument;

	if (cache->is_skipped)
		return 0;
	cache->is_replayed = !cache->reads_text;
	cache->is_recovered = false;
	cache->rows = cache->reads_text
					  ? next_text_rows(cache)
					  : sf_all_rows((int) Min(cache->lines.block->header.nrows - cache->position,
											  cache->scan->reader->max_rows));
	cache->first = (int) cache->position - cache->rows.rows[0];
	cache->position += cache->rows.count;
	return cache->rows.count;
}

/* See SfBlockReader. */
static bool
has_skipped_rows(void *argument)
{
	const SfCachedScan *cache = argument;

	return cache->is_skipped && cache->lines.state == SF_BLOCK_LOADED &&
		   cache->lines.block->header.nrows > 0;
}

/* Gives the scan's new batch the rows that next_batch has counted, and adds them to the cache. */
void
sf_cached_begin_batch(SfScan *scan)
{
	scan->batch.selection = scan->cache->rows;
	scan->cache->has_batch = true;
	sf_fill_add_batch(scan->cache);
}

/* Frees the blocks of a scan that is at its end, as a plan may have a thousand such. */
void
sf_cached_release(SfScan *scan)
{
	SfCachedScan *cache = scan->cache;

	for (int i = 0; i <= list_length(cache->columns); i++)
	{
		SfCachedColumn *column = i > 0 ? list_nth(cache->columns, i - 1) : &cache->lines;

		*column = (SfCachedColumn){
			.column = column->column, .attribute = column->attribute, .type = column->type};
	}
	cache->filling = NIL;
	MemoryContextReset(cache->memory);
}

/* Has a new scan read its table's files through the cache. Its conditions read some columns. */
void
sf_scan_use_cache(SfScan *scan, Relation relation, Bitmapset *tested)
{
	SfCachedScan *cache = scan->cache = palloc(sizeof(SfCachedScan));

	*cache = (SfCachedScan){.scan = scan,
							.relation = relation,
							.tested = scan->checked != NIL ? scan->converted : tested,
							.counts_only = scan->reader->counts_only,
							.is_refused = sf_cache_size == 0,
							.is_full = sf_cache_size == 0,
							.lines = {.attribute = SF_ROWS_ATTRIBUTE, .type = INT8OID},
							.by_index = palloc0(scan->options->ncolumns * sizeof(SfCachedColumn *)),
							.summaries = palloc0(scan->options->ncolumns * sizeof(SfSummary *)),
							.memory = AllocSetContextCreate(CurrentMemoryContext, "simd_fdw cache",
															ALLOCSET_DEFAULT_SIZES)};
	for (int i = -1; (i = bms_next_member(scan->converted, i)) >= 0;)
		if (sf_is_cached_column(&scan->options->columns[i]))
		{
			Oid type = TupleDescAttr(scan->request.schema.descriptor, i)->atttypid;

			cache->by_index[i] = palloc(sizeof(SfCachedColumn));
			*cache->by_index[i] = (SfCachedColumn){.column = scan->columns[i],
												   .attribute = (AttrNumber) (i + 1),
												   .type = getBaseType(type)};
			cache->columns = lappend(cache->columns, cache->by_index[i]);
		}
	scan->queue->blocks =
		(SfBlockReader){take_file, join_file, begin_block, next_batch, has_skipped_rows, cache};
}
