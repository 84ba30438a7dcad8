/*
 * builder.c
 *		Makes a file's entry from the batches of a scan.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "common/settings.h"
#include "index/builder.h"
#include "index/summary.h"

/* A block grows by a chunk for each so many bytes of its summaries, which are then 0.6% of it. */
#define SUMMARY_BYTES_PER_CHUNK 1536
#define MAX_BLOCK_SIZE (INT64CONST(64) * 1024 * 1024)

#define LOOKUP_DIVISOR 4
#define MIN_DIVIDED_SIZE (INT64CONST(64) * 1024)

/* A segment describes about this much of a file, or less if it has many Bloom filters. */
#define SEGMENT_SPAN (INT64CONST(64) * 1024 * 1024)
#define MAX_BLOCKS_PER_SEGMENT 1024

/* The blocks of a file that cannot be cut only bound the memory for building Bloom filters. */
#define UNCUT_BLOCK_ROWS 131072
#define UNCUT_BLOCKS_PER_SEGMENT 8

/* What has been seen of a column in the current block. */
typedef struct Column
{
	SfSummary summary;
	uint64 *hashes; /* of its values; NULL unless it is a lookup column */
	Size nhashes;
	Size capacity;
} Column;

struct SfEntryBuilder
{
	const SfIndex *index;
	SfEntry entry;
	SfSegmentWriter segment;
	bool in_block;
	SfBlock block;
	Column *columns;
};

/*
 * Returns the size of the blocks into which a table's files are cut. A value that is looked up may
 * be in many blocks, which are all read, so an index for lookups spends more room on smaller ones.
 */
int64
sf_index_block_size(const SfIndex *index)
{
	int64 nchunks = 1 + (int64) sf_stored_size_of_block(index) / SUMMARY_BYTES_PER_CHUNK;
	int64 size = Min(nchunks * sf_chunk_size, MAX_BLOCK_SIZE);

	return index->lookup_columns != NULL && size >= MIN_DIVIDED_SIZE ? size / LOOKUP_DIVISOR : size;
}

/* Returns a builder that serves one file after another. It lives in the current memory context. */
SfEntryBuilder *
sf_builder_create(const SfIndex *index)
{
	SfEntryBuilder *builder = palloc0(sizeof(SfEntryBuilder));

	builder->index = index;
	builder->segment = sf_segment_writer_create(index);
	builder->columns = palloc0(index->options->ncolumns * sizeof(Column));
	for (int i = 0; i < index->options->ncolumns; i++)
		if (bms_is_member(i, index->lookup_columns) && index->classes[i] != SF_CLASS_NONE)
		{
			builder->columns[i].capacity = SF_MAX_BATCH_ROWS;
			builder->columns[i].hashes = palloc(SF_MAX_BATCH_ROWS * sizeof(uint64));
		}
	return builder;
}

/* Starts a file's entry. Without an extent, the file is not cut. Its old entry must be gone. */
void
sf_builder_begin_entry(SfEntryBuilder *builder, const SfFile *file, const SfExtent *extent)
{
	const SfIndex *index = builder->index;
	SfEntryHeader *header = &builder->entry.header;

	builder->entry = (SfEntry){.index = index, .id = sf_index_file_id(index, file->path)};
	header->stamp = (SfStamp){file->version, index->definition};
	if (extent == NULL)
	{
		header->blocks_per_segment = UNCUT_BLOCKS_PER_SEGMENT;
		sf_builder_begin_block(builder, (SfSeam){0});
		return;
	}
	header->extent = *extent;
	header->block_size = sf_index_block_size(index);
	header->blocks_per_segment =
		SEGMENT_SPAN / header->block_size / Max(1, bms_num_members(index->lookup_columns));
	header->blocks_per_segment = Max(1, Min(MAX_BLOCKS_PER_SEGMENT, header->blocks_per_segment));
}

/* Adds the current block to its segment, and stores that if it is full or the last. */
static void
finish_block(SfEntryBuilder *builder, bool is_last)
{
	const SfIndex *index = builder->index;
	SfEntryHeader *header = &builder->entry.header;

	sf_segment_add_block(&builder->segment, &builder->block);
	for (int i = 0; i < index->options->ncolumns; i++)
	{
		const Column *column = &builder->columns[i];

		if (index->classes[i] != SF_CLASS_NONE)
			sf_segment_add_summary(&builder->segment, i, column->summary, column->hashes,
								   column->summary.is_trusted ? column->nhashes : 0);
	}
	header->nrows += builder->block.nrows;
	header->nblocks++;
	if (is_last || header->nblocks % header->blocks_per_segment == 0)
		sf_segment_store(&builder->segment, &builder->entry, header->nblocks - 1);
	builder->in_block = false;
}

/* Ends the current block, if there is one, and starts the next. */
void
sf_builder_begin_block(SfEntryBuilder *builder, SfSeam seam)
{
	if (builder->in_block)
		finish_block(builder, false);
	builder->in_block = true;
	builder->block = (SfBlock){.seam = seam, .count_is_trusted = true};
	for (int i = 0; i < builder->index->options->ncolumns; i++)
	{
		builder->columns[i].summary = (SfSummary){.is_trusted = true};
		memset(builder->columns[i].summary.extremes.least, 0xff, SF_NEXTREMES * sizeof(uint64));
		builder->columns[i].nhashes = 0;
	}
}

/* Stores what is left of the entry. */
void
sf_builder_finish_entry(SfEntryBuilder *builder)
{
	finish_block(builder, true);
	sf_entry_store_header(&builder->entry);
}

/* Notes that a scan may drop a record of the current block. */
void
sf_builder_distrust_count(SfEntryBuilder *builder)
{
	builder->block.count_is_trusted = false;
}

/* Puts a word in its place in a list of extremes, unless it is there. The last one drops out. */
static inline void
insert_extreme(uint64 *list, uint64 word, bool is_least)
{
	for (int i = 0; i < SF_NEXTREMES && word != list[i]; i++)
		if ((word < list[i]) == is_least)
		{
			uint64 displaced = list[i];

			list[i] = word;
			word = displaced;
		}
}

/* Adds a value whose key is one word. */
static inline void
add_word(Column *column, uint64 word)
{
	SfExtremes *extremes = &column->summary.extremes;

	if (word < extremes->least[SF_NEXTREMES - 1])
		insert_extreme(extremes->least, word, true);
	if (word > extremes->greatest[SF_NEXTREMES - 1])
		insert_extreme(extremes->greatest, word, false);
	if (column->hashes != NULL)
		column->hashes[column->nhashes++] = sf_index_hash_of_word(word);
}

/* Adds values whose keys are one word. Only a wide numeric has to become a Datum first. */
static void
add_words(Column *column, const SfVector *vector, SfSelection rows)
{
	if (vector->kind == SF_KIND_WORD)
		SF_EACH_ROW(rows, add_word(column, sf_word_of_integer(vector->values[row])))
	else if (vector->kind == SF_KIND_FLOAT)
		SF_EACH_ROW(rows, add_word(column, sf_word_of_float(vector->reals[row])))
	else if (vector->kind == SF_KIND_NUMERIC && !vector->is_wide)
		SF_EACH_ROW(rows, add_word(column, sf_word_of_scaled(vector->values[row], vector->scale)))
	else
		SF_EACH_ROW(
			rows, add_word(column, sf_index_key_of_datum(vector->type, sf_vector_datum(vector, row))
									   .key.words[0]))
	column->summary.has_values = true;
}

/* Adds strings or UUIDs. */
static void
add_strings(Column *column, SfTypeClass class, const SfVector *vector, SfSelection rows)
{
	SF_EACH_ROW(rows, {
		const char *text = vector->text[row];
		size_t len = vector->len[row];

		sf_summarize_string(&column->summary, class, text, len);
		if (column->hashes != NULL)
			column->hashes[column->nhashes++] = sf_index_hash_of_bytes(
				text, class == SF_CLASS_BPCHAR ? sf_unpadded_len(text, len) : len);
	});
}

/* Adds a column's values, none of which is pending. */
static void
add_vector(Column *column, SfTypeClass class, const SfVector *vector, SfSelection selection)
{
	SfRow buffer[SF_MAX_BATCH_ROWS];
	SfSelection rows = sf_rows_with_value(vector, selection, buffer);

	column->summary.nnulls += selection.count - rows.count;
	if (rows.count == 0)
		return;
	if (column->hashes != NULL && column->nhashes + rows.count > column->capacity)
	{
		column->capacity *= 2;
		column->hashes = repalloc_huge(column->hashes, column->capacity * sizeof(uint64));
	}

	if (sf_class_is_bytes(class))
		add_strings(column, class, vector, rows);
	else
		add_words(column, vector, rows);
}

/* Adds one column of a batch. Under on_error 'ignore', any pending value may cost its row. */
static void
add_column(SfEntryBuilder *builder, SfColumnBatch *batch, int number)
{
	const SfOptions *options = builder->index->options;
	SfTypeClass class = builder->index->classes[number];
	Column *column = &builder->columns[number];
	bool is_summarized = class != SF_CLASS_NONE && column->summary.is_trusted;
	bool decides_count = options->on_error == SF_ON_ERROR_IGNORE && builder->block.count_is_trusted;
	const SfVector *vector;

	if (options->columns[number].source == SF_SOURCE_NOTHING || (!is_summarized && !decides_count))
		return;
	vector = sf_batch_column(batch, number);
	if ((vector->states & SF_PENDING) &&
		(sf_unite_states(vector->state, batch->selection) & SF_PENDING))
	{
		column->summary.is_trusted = false;
		if (decides_count)
			sf_builder_distrust_count(builder);
	}
	else if (is_summarized)
		add_vector(column, class, vector, batch->selection);
}

/* Adds a batch of a scan that has no conditions. Its pending values are left as they are. */
void
sf_builder_add_batch(SfEntryBuilder *builder, SfColumnBatch *batch)
{
	MemoryContext outer = MemoryContextSwitchTo(batch->memory);

	if (builder->entry.header.block_size == 0 && builder->block.nrows >= UNCUT_BLOCK_ROWS)
		sf_builder_begin_block(builder, (SfSeam){0});
	builder->block.nrows += batch->selection.count;
	for (int i = 0; i < builder->index->options->ncolumns; i++)
		add_column(builder, batch, i);
	MemoryContextSwitchTo(outer);
}
