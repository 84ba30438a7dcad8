/*
 * cached_column.c
 *		The columns of a scan's batch, from the column cache.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/guc.h"

#include "scan/cached_column.h"
#include "scan/cached_text.h"

/* Returns the settings as they are now. The string is the setting's own. */
SfTimeSettings
sf_time_settings(void)
{
	return (SfTimeSettings){session_timezone, DateOrder,
							GetConfigOption("timezone_abbreviations", false, false)};
}

/* Are the settings still those under which the file was opened? A cursor may outlast them. */
bool
sf_cached_settings_hold(const SfCachedScan *cache)
{
	SfTimeSettings now = sf_time_settings();

	return now.zone == cache->settings.zone && now.date_order == cache->settings.date_order &&
		   strcmp(now.abbreviations, cache->settings.abbreviations) == 0;
}

/* Reads a column's part of the current block, with or without its body. */
static void
read_block(SfCachedScan *cache, SfCachedColumn *column, SfBlockState wanted)
{
	SfCachedBlock *block = column->block;
	bool is_found;

	if (block == NULL)
	{
		block = column->block = MemoryContextAllocZero(cache->memory, sizeof(SfCachedBlock));
		block->body.context = block->arrays.context = cache->memory;
	}
	is_found = sf_cache_read_block(&cache->entry, column->attribute, cache->block, &block->header,
								   wanted == SF_BLOCK_LOADED ? &block->body : NULL);
	column->state = is_found ? wanted : SF_BLOCK_MISSING;
	if (column->state == SF_BLOCK_LOADED)
		sf_block_prepare(block);
}

/* Returns the header of a column's part of the current block, or NULL if that is missing. */
const SfBlockHeader *
sf_cached_header(SfCachedScan *cache, SfCachedColumn *column)
{
	if (column->state == SF_BLOCK_UNSOUGHT)
		read_block(cache, column, SF_BLOCK_FOUND);
	return column->state != SF_BLOCK_MISSING ? &column->block->header : NULL;
}

/* Reads the body too, and returns false if it is missing. */
bool
sf_cached_load(SfCachedScan *cache, SfCachedColumn *column)
{
	if (column->state != SF_BLOCK_LOADED && column->state != SF_BLOCK_MISSING)
		read_block(cache, column, SF_BLOCK_LOADED);
	return column->state == SF_BLOCK_LOADED;
}

/* Returns a column of the scan if the cache may have a part in its batch, or else NULL. */
static SfCachedColumn *
column_of_batch(const SfScan *scan, int index)
{
	const SfCachedScan *cache = scan->cache;
	SfCachedColumn *column = cache != NULL && cache->has_batch ? cache->by_index[index] : NULL;
	SfTypeClass class = column != NULL ? sf_type_of(column->type)->key_class : SF_CLASS_NONE;

	if (class >= SF_CLASS_DATE && class <= SF_CLASS_TIMESTAMPTZ && !sf_cached_settings_hold(cache))
		column->state = SF_BLOCK_MISSING;
	return column;
}

/* Loads a column's block. One of a file that is being changed may have too few rows. */
static bool
covers_batch(SfCachedScan *cache, SfCachedColumn *column)
{
	return column != NULL && sf_cached_load(cache, column) &&
		   cache->position <= column->block->header.nrows;
}

/* Fills a column's vector for the batch's selected rows, if it is cached. */
bool
sf_cached_vector(SfScan *scan, SfColumn *column)
{
	SfCachedColumn *cached = column_of_batch(scan, column->index);

	if (!covers_batch(scan->cache, cached))
		return false;
	sf_block_vector(cached->block, scan->cache->first, scan->batch.selection, column->vector,
					&column->fields);
	scan->ncached += scan->batch.selection.count;
	return true;
}

/* Is it known without unpacking a column that none of the batch's values is pending? */
bool
sf_cached_is_clean(SfScan *scan, const SfColumn *column)
{
	const SfCachedColumn *cached = column_of_batch(scan, column->index);

	return cached != NULL && cached->state >= SF_BLOCK_FOUND &&
		   !(cached->block->header.states & SF_PENDING);
}

/* Copies a column's fields from some of the reader's rows to the batch's, from a row on. */
static void
recover_fields(SfCachedScan *cache, SfCachedColumn *column, SfSelection selection, int to)
{
	SfReader *reader = cache->scan->reader;
	const char *text[SF_MAX_BATCH_ROWS];
	uint32 len[SF_MAX_BATCH_ROWS];
	uint8 state[SF_MAX_BATCH_ROWS];
	SfScratch decoded = SF_NEW_SCRATCH;

	if (column->column->options->source != SF_SOURCE_FIELD)
		return;
	sf_reader_extract(reader, column->column->index, selection, &(SfFields){text, len, state},
					  &decoded);
	SF_EACH_ROW(selection, {
		Size size = state[row] == 0 ? len[row] : 0;
		SfScratch room = SF_NEW_SCRATCH;
		char *copy = sf_scratch_reserve(&room, size);

		column->recovered.text[to] = size > 0 ? memcpy(copy, text[row], size) : copy;
		column->recovered.len[to] = size;
		column->recovered.state[to++] = state[row];
	});
}

/* Has the reader find the fields of a batch that was to be replayed, and read the block's rest. */
static void
recover_batch(SfCachedScan *cache)
{
	MemoryContext outer = MemoryContextSwitchTo(cache->scan->batch.memory);
	int nrows = cache->rows.count;
	ListCell *cell;

	foreach (cell, cache->columns)
		((SfCachedColumn *) lfirst(cell))->recovered = (SfFields){
			palloc(nrows * sizeof(char *)), palloc(nrows * sizeof(uint32)), palloc(nrows)};
	for (int done = 0, count; done < nrows; done += count)
	{
		int start = sf_text_seek_row(cache, cache->first + done);

		if (start < 0)
			ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
							errmsg("file \"%s\" was changed while it was being read",
								   sf_queue_name(cache->scan->queue))));
		count = Min(nrows - done, cache->text.nrows - start);
		foreach (cell, cache->columns)
			recover_fields(cache, lfirst(cell), (SfSelection){sf_all_rows(0).rows + start, count},
						   done);
	}
	sf_source_check_not_truncated(cache->scan->queue->source);
	cache->is_recovered = cache->reads_text = true;
	MemoryContextSwitchTo(outer);
}

/* Gives the fields of a column that the reader would have extracted, if the batch is replayed. */
bool
sf_cached_fields(SfScan *scan, int index, SfSelection selection, const SfFields *fields)
{
	SfCachedScan *cache = scan->cache;
	SfCachedColumn *column;

	if (!sf_batch_is_cached(scan))
		return false;
	column = column_of_batch(scan, index);
	if (!column->column->is_fast && covers_batch(cache, column))
	{
		sf_block_fields(column->block, cache->first, selection, fields);
		return true;
	}
	if (!cache->is_recovered)
		recover_batch(cache);
	SF_EACH_ROW(selection, fields->text[row] = column->recovered.text[row];
				fields->len[row] = column->recovered.len[row];
				fields->state[row] = column->recovered.state[row]);
	return true;
}

SfOrigin
sf_cached_origin(SfScan *scan, SfRow row)
{
	const SfCachedBlock *lines = scan->cache->lines.block;
	const char *member = lines->header.text.member;
	int number = scan->cache->first + row;
	int64 line;

	sf_unpack_64(&lines->header.values, lines->body.data, number, sf_all_rows(1), &line);
	return (SfOrigin){sf_queue_name(scan->queue), member[0] != '\0' ? member : NULL, line + number};
}

/* Has the reader find a row for an error's hint, and returns its number there if not negative. */
int
sf_cached_find_record(SfScan *scan, SfRow row)
{
	return sf_text_seek_row(scan->cache, scan->cache->first + row);
}
