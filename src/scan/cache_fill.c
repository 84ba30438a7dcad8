/*
 * cache_fill.c
 *		Adds the missing columns of a block that is read as text to the column cache.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "scan/cache_fill.h"
#include "scan/cached_column.h"
#include "scan/convert.h"

/* A block is given up if it takes more memory, as its rows are nothing like the file's first. */
#define MAX_BLOCK_MEMORY ((Size) 128 * 1024 * 1024)

static void
begin_column(SfCachedScan *cache, SfCachedColumn *column)
{
	if (sf_cached_header(cache, column) != NULL)
		return;
	if (column->builder == NULL)
		column->builder = sf_block_builder_create(column->type);
	sf_block_builder_begin(column->builder);
	cache->filling = lappend(cache->filling, column);
}

/*
 * A cut file goes on adding its lines when there is no room for columns. They are small, and have
 * the seams, without which workers would read each block twice, and one after the other.
 */
static bool
may_fill(const SfCachedScan *cache)
{
	return cache->has_settled && !cache->is_full && (!cache->is_refused || sf_is_cut(cache));
}

void
sf_fill_begin_block(SfCachedScan *cache)
{
	MemoryContext outer;
	ListCell *cell;

	if (!may_fill(cache))
		return;
	outer = MemoryContextSwitchTo(cache->memory);
	begin_column(cache, &cache->lines);
	foreach (cell, cache->columns)
		if (!cache->is_refused)
			begin_column(cache, lfirst(cell));
	MemoryContextSwitchTo(outer);
}

/* Drops what has been built of the current block. */
void
sf_fill_stop(SfCachedScan *cache)
{
	list_free(cache->filling);
	cache->filling = NIL;
}

/* Adds the lines of the batch's rows. Mostly each has the one after that of the row before. */
static Size
add_lines(SfCachedScan *cache)
{
	SfReader *reader = cache->scan->reader;
	SfRow low = cache->rows.rows[0];
	SfRow high = cache->rows.rows[cache->rows.count - 1];
	int64 line = sf_reader_line(reader, low);
	bool are_adjacent =
		reader->format->delimited && sf_reader_line(reader, high) - line == high - low;
	int64 values[SF_MAX_BATCH_ROWS];
	uint8 state[SF_MAX_BATCH_ROWS] = {0};

	if (are_adjacent)
		SF_EACH_ROW(cache->rows, values[row] = line - low - cache->first)
	else
		SF_EACH_ROW(cache->rows,
					values[row] = sf_reader_line(reader, (SfRow) row) - (int64) row - cache->first)
	return sf_block_builder_add(cache->lines.builder,
								&(SfVector){.kind = SF_KIND_WORD, .state = state, .values = values},
								NULL, cache->rows);
}

/* A block has room for the name of one member of a zip. With any more it needs its text. */
static void
note_member(SfCachedScan *cache, const char *member)
{
	SfBlockText *noticed = &cache->noticed;

	if (cache->position == cache->rows.count)
		strlcpy(noticed->member, member, sizeof(noticed->member));
	noticed->is_needed |= strcmp(noticed->member, member) != 0;
}

/* Converts all the rows of a new batch, before any condition has narrowed it. */
void
sf_fill_add_batch(SfCachedScan *cache)
{
	SfScan *scan = cache->scan;
	Size memory = 0;
	ListCell *cell;

	if (cache->filling == NIL)
		return;
	if (scan->reader->input->member != NULL)
		note_member(cache, scan->reader->input->member);
	foreach (cell, cache->filling)
	{
		SfCachedColumn *cached = lfirst(cell);
		SfColumn *column = cached->column;

		memory += column == NULL
					  ? add_lines(cache)
					  : sf_block_builder_add(cached->builder, sf_column_fast_vector(scan, column),
											 &column->fields, cache->rows);
	}
	if (memory > MAX_BLOCK_MEMORY || !sf_cached_settings_hold(cache))
		sf_fill_stop(cache);
}

/* Returns whether a write has succeeded. */
static bool
note_write(SfCachedScan *cache, SfCacheWrite result)
{
	cache->is_refused |= result == SF_CACHE_REFUSED;
	return result == SF_CACHE_WRITTEN;
}

static void
write_columns(SfCachedScan *cache)
{
	StringInfoData body;
	ListCell *cell;

	initStringInfo(&body);
	foreach (cell, cache->filling)
	{
		SfCachedColumn *column = lfirst(cell);
		SfBlockHeader header = sf_block_builder_finish(column->builder, &body);
		SfCacheWrite result;

		CHECK_FOR_INTERRUPTS();
		header.text = cache->noticed;
		result =
			sf_cache_write_block(&cache->entry, column->attribute, cache->block, &header, &body);
		cache->is_full |= result == SF_CACHE_REFUSED && column == &cache->lines;
		if (!note_write(cache, result))
			break;
		sf_counter_add(cache->scan->queue->counters, SF_COUNT_CACHE_BYTES, body.len);
	}
	pfree(body.data);
}

/* Stores what has been built, and a new layout, if the file still is what the stamp says. */
void
sf_fill_finish_block(SfCachedScan *cache)
{
	const SfCacheEntry *entry = &cache->entry;

	if ((cache->filling != NIL || !cache->layout_is_stored) && may_fill(cache) &&
		(cache->has_settled = sf_cached_file_holds(cache)))
	{
		if (!cache->layout_is_stored)
			cache->layout_is_stored = note_write(cache, sf_cache_write_layout(entry));
		if (cache->layout_is_stored)
			write_columns(cache);
		else
			cache->is_full = cache->is_refused;
	}
	sf_fill_stop(cache);
}
