/*
 * cached_text.c
 *		Brings the reader to a row of a block of the column cache.
 *
 * A block of a file that is cut is a run of chunks. Any other file is read from its start, and the
 * rows of blocks that have been replayed are passed over. The reader never has to go back.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "scan/cached_text.h"

/* Notes where the current block starts. It reads nothing. */
void
sf_text_enter_block(SfCachedScan *cache, SfSeam before)
{
	const SfCacheLayout *layout = &cache->entry.layout;

	if (sf_is_cut(cache))
		cache->text = (SfTextPlace){
			.offset = layout->extent.start + cache->block * layout->block_size, .seam = before};
}

/* Loads the chunk at a place, and moves that on. Returns false at the end of the block. */
static bool
load_chunk(SfCachedScan *cache, SfTextPlace *place, SfChunk *chunk)
{
	const SfCacheLayout *layout = &cache->entry.layout;
	SfReader *reader = cache->scan->reader;
	int64 start = place->offset;
	int64 end =
		Min(layout->extent.start + (cache->block + 1) * layout->block_size, layout->extent.end);

	if (start >= end || place->seam.stopped)
		return false;
	CHECK_FOR_INTERRUPTS();
	if ((start - layout->extent.start) % layout->block_size == 0)
		sf_source_expect(reader->input->source, start, end);
	place->offset = Min(start + reader->chunk_size, end);
	*chunk = sf_load_chunk(reader, &layout->extent, start, place->offset);
	sf_summarize_chunk(reader, chunk);
	place->seam = sf_seam_after(reader, chunk, place->seam);
	return true;
}

/* Works out the seam after a cut block before it is read, for a process that is waiting for it. */
SfSeam
sf_text_seam_after_block(SfCachedScan *cache)
{
	SfTextPlace place = cache->text;
	SfChunk chunk;

	sf_queue_begin_text(cache->scan->queue);
	while (load_chunk(cache, &place, &chunk))
		continue;
	return place.seam;
}

/* Moves the reader on to its next batch, and returns false at the end of a cut block or a file. */
static bool
read_on(SfCachedScan *cache)
{
	SfReader *reader = cache->scan->reader;
	SfTextPlace *place = &cache->text;

	if (!sf_is_cut(cache))
		return sf_reader_next(reader);
	while (!place->is_in_chunk || !sf_reader_next(reader))
	{
		SfSeam before = place->seam;
		SfChunk chunk;

		if (!(place->is_in_chunk = load_chunk(cache, place, &chunk)))
		{
			sf_source_check_not_truncated(reader->input->source);
			return false;
		}
		sf_enter_chunk(reader, &chunk, before);
	}
	return true;
}

/* Gives up the block's cached columns if the text just read may be of a newer version than they. */
static void
keep_versions_apart(SfCachedScan *cache)
{
	bool has_changed = false;
	ListCell *cell;

	foreach (cell, cache->columns)
	{
		SfCachedColumn *column = lfirst(cell);

		if (column->state == SF_BLOCK_MISSING)
			continue;
		if (!has_changed && sf_cached_file_holds(cache))
			return;
		has_changed = true;
		column->state = SF_BLOCK_MISSING;
	}
}

/*
 * Reads on to the batch that has a row of the current block, and returns the row's number in that.
 * The result is negative if there is no such row, or if the reader is past it.
 */
int
sf_text_seek_row(SfCachedScan *cache, int64 row)
{
	SfTextPlace *place = &cache->text;

	sf_queue_begin_text(cache->scan->queue);
	row += cache->block * cache->entry.layout.block_rows;
	while (row >= place->first_row + place->nrows)
	{
		CHECK_FOR_INTERRUPTS();
		place->first_row += place->nrows;
		place->nrows = 0;
		if (place->is_at_end || (place->is_at_end = !read_on(cache)))
			return -1;
		place->nrows = cache->scan->reader->nrows;
	}

	/* A remote store sends no other version than the one that was opened. */
	if (!sf_source_is_remote(cache->scan->queue->source))
		keep_versions_apart(cache);
	return (int) (row - place->first_row);
}
