/*
 * sample.c
 *		A small sample of a table's values, taken while a query is planned.
 *
 * The sample is a few thousand rows in short stretches, spread evenly over a few of the files. A
 * file that cannot be cut gives only its first rows. Unlike a scan, the sample assumes that a
 * stretch does not start inside quotes, since a wrong guess can only spoil an estimate. Bad records
 * and values are passed over, and no error about a file gets out.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "common/catch.h"
#include "common/printable.h"
#include "format/chunk.h"
#include "format/estimate.h"
#include "stats/sample.h"

/*
 * One row in so many is sampled, within these bounds. A table of up to twice the least is all read.
 */
#define ROWS_PER_SAMPLED_ROW 32
#define MIN_SAMPLE_ROWS 512
#define MAX_SAMPLE_ROWS 4096
#define CAPACITY (2 * MAX_SAMPLE_ROWS)

#define STRETCH_ROWS 64
#define MAX_STRETCH_SIZE 16384

/* These bound the work on a file that is not what its table says, or has very long rows. */
#define MAX_RECORD_SIZE (256 * 1024)
#define MAX_HEAD_SIZE (1024 * 1024)
#define MAX_SKIPPED_LINES 10000
#define MAX_FAULTS 1000
#define MAX_FAILED_STRETCHES 4

typedef struct Sampler
{
	SfOptions options;
	SfReader *reader;
	List *samples; /* of SfColumnSample */
	SfScratch decoded;
	int nrows;
	int nfaults;
	int stretch;      /* the number of the current one */
	bool is_complete; /* no row has been left out so far */

	/* The current file, and what is to be read of it next. */
	const SfFile *file;
	bool is_cut;
	SfExtent extent;
	int64 start;
	int64 end;
	int wanted_rows;
} Sampler;

/* Returns whether a column can be sampled. Other types' input functions might run any code. */
bool
sf_can_sample_column(Relation relation, const SfOptions *options, int column)
{
	SfColumnSource source = options->columns[column].source;

	return (source == SF_SOURCE_FIELD || sf_is_file_metadata(source)) &&
		   sf_type_of(getBaseType(TupleDescAttr(RelationGetDescr(relation), column)->atttypid))
				   ->key_class != SF_CLASS_NONE;
}

/* Returns an empty sample of such a column. */
SfColumnSample *
sf_column_sample_create(Relation relation, const SfOptions *options, int column)
{
	Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(relation), column);
	const SfColumnOptions *own = &options->columns[column];
	SfColumnSample *sample = palloc0(sizeof(SfColumnSample));
	int32 typmod = attribute->atttypmod;

	sample->column = column;
	sample->type = getBaseTypeAndTypmod(attribute->atttypid, &typmod);
	sample->converter =
		sf_converter_create(sample->type, typmod, &own->value,
							own->source == SF_SOURCE_FIELD && sf_format_of(options)->binary_fields);
	sf_converter_set_encoding(sample->converter, options);
	return sample;
}

/* Adds a value of a given stretch, which is not copied. */
static void
add_value(SfColumnSample *sample, Datum value, double weight, int stretch)
{
	SfSampledValue *added = &sample->values[sample->nvalues];
	bool starts_stretch = sample->nvalues == 0 || sample->last_stretch != stretch;

	*added = (SfSampledValue){.value = value,
							  .keyed = sf_index_key_of_datum(sample->type, value),
							  .weight = weight,
							  .position = sample->nvalues++};
	added->starts_run = starts_stretch || added->keyed.hash != added[-1].keyed.hash;
	sample->nstretches += starts_stretch;
	sample->last_stretch = stretch;
}

/* Makes the value that a metadata column has in a file. Returns false if it is a bad one. */
bool
sf_file_value(const SfOptions *options, const SfColumnSample *sample, const SfFile *file,
			  Datum *value, bool *is_null)
{
	size_t len = 0;
	const char *text = sf_file_metadata(options, &options->columns[sample->column], file, &len);
	StringInfoData padded;

	*is_null = text == NULL;
	if (*is_null)
		return true;
	initStringInfo(&padded);
	appendStringInfoSpaces(&padded, SF_PADDING);
	sf_append_printable(&padded, text, len);
	len = padded.len - SF_PADDING;
	enlargeStringInfo(&padded, SF_PADDING);
	return sf_try_convert_value(sample->converter, padded.data + SF_PADDING, len, value) == NULL;
}

/* Fills the sample of a metadata column with each file's value, weighted by the file's size. */
void
sf_sample_file_metadata(const SfOptions *options, SfColumnSample *sample, List *files)
{
	int step = list_length(files) / CAPACITY + 1;

	sample->values = palloc(Min(list_length(files), CAPACITY) * sizeof(SfSampledValue));
	sample->is_complete = true;
	for (int i = 0; i < list_length(files); i += step)
	{
		const SfFile *file = list_nth(files, i);
		Datum value;
		bool is_null;

		CHECK_FOR_INTERRUPTS();
		if (file->size <= 0 || !sf_file_value(options, sample, file, &value, &is_null))
			continue;
		if (is_null)
			sample->null_weight += (double) file->size;
		else
			add_value(sample, value, (double) file->size, i);
	}
}

/* An SfFaultHandler, which gives up where a scan could not go on. */
static void
pass_over_fault(void *argument, const SfFault *fault)
{
	Sampler *sampler = argument;

	if (!sf_fault_is_warning(fault->kind) &&
		(fault->in_header || !sf_fault_is_skippable(fault->kind) ||
		 ++sampler->nfaults > MAX_FAULTS))
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg("%s", fault->message)));
}

/* Adds a column's values in some rows of the reader's batch. */
static void
add_fields(Sampler *sampler, SfColumnSample *sample, SfSelection rows)
{
	const char *text[SF_MAX_BATCH_ROWS];
	uint32 len[SF_MAX_BATCH_ROWS];
	uint8 state[SF_MAX_BATCH_ROWS];
	Datum values[SF_MAX_BATCH_ROWS];
	SfFields fields = {text, len, state};
	int16 type_len;
	bool by_value;

	get_typlenbyval(sample->type, &type_len, &by_value);
	sf_reader_extract(sampler->reader, sample->column, rows, &fields, &sampler->decoded);
	sf_convert_fields(sample->converter, &fields, rows, values);
	for (int row = 0; row < rows.count; row++)
	{
		if (state[row] & SF_NULL)
			sample->null_weight++;
		else if (state[row] == 0 ||
				 (state[row] == SF_PENDING && sf_try_convert_value(sample->converter, text[row],
																   len[row], &values[row]) == NULL))
			add_value(sample, datumCopy(values[row], by_value, type_len), 1, sampler->stretch);
	}
}

/* Samples up to wanted_rows rows from where the reader is. Returns true if there are no more. */
static bool
read_rows(Sampler *sampler)
{
	SfReader *reader = sampler->reader;
	int left = Min(sampler->wanted_rows, CAPACITY - sampler->nrows);
	uint64 start = reader->input->moved + reader->input->start;
	SfRow all_rows[SF_MAX_BATCH_ROWS];
	ListCell *cell;

	for (int i = 0; i < SF_MAX_BATCH_ROWS; i++)
		all_rows[i] = (SfRow) i;
	sampler->stretch++;
	while (sf_reader_next(reader))
	{
		SfSelection rows = {all_rows, Min(left, reader->nrows)};

		sampler->nrows += rows.count;
		left -= rows.count;
		foreach (cell, sampler->samples)
			add_fields(sampler, lfirst(cell), rows);
		if (rows.count < reader->nrows ||
			reader->input->moved + reader->input->start - start > MAX_HEAD_SIZE)
			return false;
	}
	return true;
}

/* Opens the current file. This and the next two are called under sf_try. */
static void
open_file(void *argument)
{
	Sampler *sampler = argument;
	SfSeam first;

	sf_reader_open(sampler->reader, sampler->file->path);
	sampler->is_cut = sf_find_extent(sampler->reader, &sampler->extent, &first);
}

/* Samples the first rows of the current file. */
static void
read_head(void *argument)
{
	Sampler *sampler = argument;
	SfSource *source = sampler->reader->input->source;

	source->limit = Min(source->limit, source->offset + MAX_HEAD_SIZE);
	if (!read_rows(sampler) || source->offset >= source->limit)
		sampler->is_complete = false;
}

/* Samples the rows that start between two offsets of the current file. */
static void
read_stretch(void *argument)
{
	Sampler *sampler = argument;
	SfChunk chunk = sf_load_chunk(sampler->reader, &sampler->extent, sampler->start, sampler->end);

	sf_enter_chunk(sampler->reader, &chunk, (SfSeam){.line = 1});
	read_rows(sampler);
}

/* Samples stretches of a given size from the start of the current file to its end. */
static void
read_stretches(Sampler *sampler, int count, int64 size)
{
	int64 span = sampler->extent.end - sampler->extent.start - size;
	int nfailed = 0;

	sampler->is_complete = false;
	sampler->wanted_rows = 4 * STRETCH_ROWS;
	for (int i = 0; i < count && nfailed < MAX_FAILED_STRETCHES; i++)
	{
		sampler->start = sampler->extent.start + span * i / (count - 1);
		sampler->end = sampler->start + size;
		nfailed += !sf_try(read_stretch, sampler);
	}
}

/* Samples about so many rows of a file. */
static void
sample_file(Sampler *sampler, const SfFile *file, double rows, double row_size)
{
	int nstretches = (int) Max(2, rows / STRETCH_ROWS);
	int64 size = (int64) Min(STRETCH_ROWS * row_size + 1, MAX_STRETCH_SIZE);
	bool is_open;

	sampler->file = file;
	sampler->nfaults = 0;
	sampler->wanted_rows = (int) Max(2 * rows, STRETCH_ROWS);
	is_open = sf_try(open_file, sampler);
	if (is_open && sampler->is_cut &&
		sampler->extent.end - sampler->extent.start > 2 * size * nstretches)
		read_stretches(sampler, nstretches, size);
	else if (!is_open || !sf_try(read_head, sampler))
		sampler->is_complete = false;
	sf_reader_close(sampler->reader);
}

/* Sets up a reader that extracts only the sampled columns, and skips what it can of bad records. */
static void
prepare_sampler(Sampler *sampler)
{
	ListCell *cell;

	sampler->options.on_error = SF_ON_ERROR_IGNORE;
	sampler->options.max_record_size = Min(sampler->options.max_record_size, MAX_RECORD_SIZE);
	sampler->reader = sf_reader_create(&sampler->options, pass_over_fault, sampler);
	sampler->reader->chunk_size = MAX_STRETCH_SIZE;
	memset(sampler->reader->unused, true, sampler->options.ncolumns);
	foreach (cell, sampler->samples)
	{
		SfColumnSample *sample = lfirst(cell);

		sample->values = palloc(CAPACITY * sizeof(SfSampledValue));
		sampler->reader->unused[sample->column] = false;
	}
}

/*
 * Fills the samples of some columns from regular files that are thought to have so many rows. The
 * reader and the samples stay in the current memory context.
 */
void
sf_sample_columns(const SfOptions *options, List *samples, List *files, double rows)
{
	List *chosen = sf_files_to_look_at(files);
	Sampler sampler = {.options = *options,
					   .samples = samples,
					   .decoded = SF_NEW_SCRATCH,
					   .is_complete = sf_total_size(chosen) == sf_total_size(files)};
	double wanted = Max(MIN_SAMPLE_ROWS, Min(MAX_SAMPLE_ROWS, rows / ROWS_PER_SAMPLED_ROW));
	ListCell *cell;

	if (options->skip + options->header_count > MAX_SKIPPED_LINES)
		return;
	prepare_sampler(&sampler);
	foreach (cell, chosen)
	{
		const SfFile *file = lfirst(cell);

		sample_file(&sampler, file, wanted * (double) file->size / (double) sf_total_size(chosen),
					(double) sf_total_size(files) / rows);
	}
	foreach (cell, samples)
		((SfColumnSample *) lfirst(cell))->is_complete = sampler.is_complete;
}
