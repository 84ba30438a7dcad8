/*
 * entry.c
 *		The layout of a file's entry in the index.
 *
 * Record 0 is the header, and the segments follow. A segment starts with the offsets of its parts
 * and of its end. The first part is an array of SfBlock. Each column then has two: its summaries,
 * with either min and max or the extremes, and its Bloom filters.
 */
#include "postgres.h"

#include "common/compat.h"
#include "index/bloom.h"
#include "index/entry.h"

#define HEADER_RECORD 0

#define BLOCKS_PART 0
#define SUMMARIES_PART(column) (1 + 2 * (column))
#define FILTERS_PART(column) (2 + 2 * (column))
#define NPARTS(index) (1 + 2 * (index)->options->ncolumns)

/* The bytes of a summary that come before its keys. */
#define SUMMARY_HEAD_SIZE offsetof(SfSummary, min)

/* Returns where the part of a summary starts that is stored after its head. */
static Size
tail_offset(SfTypeClass class)
{
	return sf_class_is_bytes(class) ? offsetof(SfSummary, min) : offsetof(SfSummary, extremes);
}

static Size
tail_size(SfTypeClass class)
{
	return sf_class_is_bytes(class) ? 2 * sizeof(SfIndexKey) : sizeof(SfExtremes);
}

/* Returns how many bytes an entry takes for each block, apart from Bloom filters. */
Size
sf_stored_size_of_block(const SfIndex *index)
{
	Size size = sizeof(SfBlock);

	for (int i = 0; i < index->options->ncolumns; i++)
		if (index->classes[i] != SF_CLASS_NONE)
			size += SUMMARY_HEAD_SIZE + tail_size(index->classes[i]);
	return size;
}

/* Finds the entry for a file's path, and returns whether it counts. Its id is set in any case. */
bool
sf_entry_find(const SfIndex *index, const SfFile *file, SfEntry *entry)
{
	Datum record;

	*entry = (SfEntry){.index = index, .id = sf_index_file_id(index, file->path)};
	if (!sf_storage_find_record(&entry->id, HEADER_RECORD, index->snapshot, &record) ||
		VARSIZE_ANY_EXHDR(DatumGetPointer(record)) != sizeof(SfEntryHeader))
		return false;
	memcpy(&entry->header, sf_storage_read(record, 0, sizeof(SfEntryHeader)),
		   sizeof(SfEntryHeader));
	return sf_stamp_counts(&entry->header.stamp, index->definition, file);
}

/* Returns a record of some size, for the caller to fill in. */
static bytea *
new_record(Size size)
{
	bytea *record = palloc(VARHDRSZ + size);

	SET_VARSIZE(record, VARHDRSZ + size);
	return record;
}

/* Stores the header, which completes an entry. */
void
sf_entry_store_header(const SfEntry *entry)
{
	bytea *record = new_record(sizeof(SfEntryHeader));

	memcpy(VARDATA(record), &entry->header, sizeof(SfEntryHeader));
	sf_storage_add_record(&entry->id, HEADER_RECORD, record);
}

/* The number of the record that describes a block. */
static int
record_of_block(const SfEntry *entry, int64 block)
{
	return (int) (HEADER_RECORD + 1 + block / entry->header.blocks_per_segment);
}

static void *
read_aligned(const SfSegment *segment, Size offset, Size size)
{
	return memcpy(palloc(size), sf_storage_read(segment->record, offset, size), size);
}

/* Opens the segment that describes a block. All of it is read into the current memory context. */
SfSegment *
sf_segment_open(const SfEntry *entry, int64 block)
{
	const SfIndex *index = entry->index;
	const SfEntryHeader *header = &entry->header;
	SfSegment *segment = palloc0(sizeof(SfSegment));
	Size offsets_size = (NPARTS(index) + 1) * sizeof(uint32);

	if (!sf_storage_find_record(&entry->id, record_of_block(entry, block), index->snapshot,
								&segment->record))
		ereport(ERROR, (errcode(ERRCODE_DATA_CORRUPTED), errmsg("an index entry is incomplete"),
						errhint("Remove the index with simd_fdw_drop_index().")));
	segment->index = index;
	segment->first_block = block - block % header->blocks_per_segment;
	segment->nblocks =
		(int) Min(header->blocks_per_segment, header->nblocks - segment->first_block);
	segment->summaries = palloc0(index->options->ncolumns * sizeof(SfSummary *));
	segment->offsets = read_aligned(segment, 0, offsets_size);
	return segment;
}

/* Returns the array of a segment's blocks. */
const SfBlock *
sf_segment_blocks(SfSegment *segment)
{
	if (segment->blocks == NULL)
		segment->blocks = read_aligned(segment, segment->offsets[BLOCKS_PART],
									   segment->nblocks * sizeof(SfBlock));
	return segment->blocks;
}

/* Returns a column's summaries, one for each block of a segment. */
const SfSummary *
sf_segment_summaries(SfSegment *segment, int column)
{
	SfTypeClass class = segment->index->classes[column];
	Size size = SUMMARY_HEAD_SIZE + tail_size(class);
	SfSummary *summaries = segment->summaries[column];
	const char *stored;

	if (summaries != NULL)
		return summaries;
	stored = sf_storage_read(segment->record, segment->offsets[SUMMARIES_PART(column)],
							 segment->nblocks * size);
	summaries = segment->summaries[column] = palloc0(segment->nblocks * sizeof(SfSummary));
	for (int i = 0; i < segment->nblocks; i++, stored += size)
	{
		memcpy(&summaries[i], stored, SUMMARY_HEAD_SIZE);
		memcpy((char *) &summaries[i] + tail_offset(class), stored + SUMMARY_HEAD_SIZE,
			   tail_size(class));
		if (!sf_class_is_bytes(class))
		{
			summaries[i].min.words[0] = summaries[i].extremes.least[0];
			summaries[i].max.words[0] = summaries[i].extremes.greatest[0];
		}
	}
	return summaries;
}

/* Fetches the Bloom filters of a column that lie between two offsets. */
const char *
sf_segment_filters(const SfSegment *segment, int column, uint32 start, uint32 end)
{
	return sf_storage_read(segment->record, segment->offsets[FILTERS_PART(column)] + start,
						   end - start);
}

/* Returns a writer with no blocks yet. */
SfSegmentWriter
sf_segment_writer_create(const SfIndex *index)
{
	SfSegmentWriter writer = {index, palloc(NPARTS(index) * sizeof(StringInfoData))};

	for (int i = 0; i < NPARTS(index); i++)
		initStringInfo(&writer.parts[i]);
	return writer;
}

/* Adds a block. The caller must also add a summary for each column that has a class. */
void
sf_segment_add_block(SfSegmentWriter *writer, const SfBlock *block)
{
	appendBinaryStringInfo(&writer->parts[BLOCKS_PART], (const char *) block, sizeof(SfBlock));
}

/* Adds a column's summary of a block, with a Bloom filter if there are any hashes. */
void
sf_segment_add_summary(SfSegmentWriter *writer, int column, SfSummary summary, const uint64 *hashes,
					   Size nhashes)
{
	StringInfo summaries = &writer->parts[SUMMARIES_PART(column)];
	StringInfo filters = &writer->parts[FILTERS_PART(column)];
	SfTypeClass class = writer->index->classes[column];

	summary.filter_start = filters->len;
	if (nhashes > 0)
		sf_bloom_append(filters, hashes, nhashes);
	summary.filter_size = filters->len - summary.filter_start;

	appendBinaryStringInfo(summaries, (const char *) &summary, SUMMARY_HEAD_SIZE);
	appendBinaryStringInfo(summaries, (const char *) &summary + tail_offset(class),
						   (int) tail_size(class));
}

/* Stores the segment that ends with a given block, and empties the writer for the next. */
void
sf_segment_store(SfSegmentWriter *writer, const SfEntry *entry, int64 block)
{
	int nparts = NPARTS(writer->index);
	Size offset = (nparts + 1) * sizeof(uint32);
	Size size = offset;
	bytea *record;
	uint32 *offsets;

	for (int i = 0; i < nparts; i++)
		size += writer->parts[i].len;
	record = new_record(size);
	offsets = (uint32 *) VARDATA(record);
	for (int i = 0; i < nparts; i++)
	{
		offsets[i] = (uint32) offset;
		memcpy(VARDATA(record) + offset, writer->parts[i].data, writer->parts[i].len);
		offset += writer->parts[i].len;
		resetStringInfo(&writer->parts[i]);
	}
	offsets[nparts] = (uint32) offset;
	sf_storage_add_record(&entry->id, record_of_block(entry, block), record);
	pfree(record);
}
