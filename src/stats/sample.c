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
#include "format/estimate.h"
#include "format/trial.h"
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

/* Each stretch of a remote file of more than this size takes a request, so there are few. */
#define FEW_REQUESTS_SIZE ((int64) 1024 * 1024)
#define MAX_REMOTE_STRETCHES 4

typedef struct Sampler
{
	SfTrial *trial;
	List *samples;    /* of SfColumnSample */
	const char *path; /* of the current file */
	int nrows;
	int nfaults; /* in that file */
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

/* Is an SfFaultCallback that gives up on a file with too many. */
static bool
count_fault(SfTrial *trial, const SfFault *fault)
{
	return ++((Sampler *) trial->state)->nfaults <= MAX_FAULTS;
}

/* Adds a column's values in some rows of the reader's batch. */
static void
add_fields(SfTrial *trial, SfColumnSample *sample, SfSelection rows)
{
	const SfFields *fields = sf_trial_extract(trial, sample->column);
	const uint8 *state = fields->state;
	Datum values[SF_MAX_BATCH_ROWS];
	int16 type_len;
	bool by_value;

	get_typlenbyval(sample->type, &type_len, &by_value);
	sf_convert_fields(sample->converter, fields, rows, values);
	for (int row = 0; row < rows.count; row++)
	{
		if (state[row] & SF_NULL)
			sample->null_weight++;
		else if (state[row] == 0 || (state[row] == SF_PENDING &&
									 sf_try_convert_value(sample->converter, fields->text[row],
														  fields->len[row], &values[row]) == NULL))
			add_value(sample, datumCopy(values[row], by_value, type_len), 1, trial->nplaces);
	}
}

/* See SfBatchCallback. */
static bool
add_batch(SfTrial *trial)
{
	Sampler *sampler = trial->state;
	SfSelection rows = {trial->rows, Min(CAPACITY - sampler->nrows, trial->reader->nrows)};

	for (int i = 0; i < list_length(sampler->samples); i++)
		add_fields(trial, list_nth(sampler->samples, i), rows);
	sampler->nrows += rows.count;
	return rows.count == trial->reader->nrows;
}

/* Reads the current file, under sf_try. */
static void
read_file(void *argument)
{
	Sampler *sampler = argument;

	sf_trial_read_file(sampler->trial, sampler->path);
}

/* Samples about so many rows of a file. Returns whether that was all of them. */
static bool
sample_file(Sampler *sampler, const SfFile *file, double rows)
{
	SfTrial *trial = sampler->trial;
	bool is_read;

	sampler->path = file->path;
	sampler->nfaults = 0;
	trial->nrows = 0;
	trial->ended = false;
	trial->nstretches = (int) Max(2, rows / STRETCH_ROWS);
	trial->max_rows = (int64) 2 * Max((int) rows, 2 * STRETCH_ROWS) + 1;
	if (sf_is_remote(&trial->reader->options->root, file->path) && file->size > FEW_REQUESTS_SIZE)
	{
		trial->stretch_size = MAX_STRETCH_SIZE;
		trial->nstretches = Min(trial->nstretches, MAX_REMOTE_STRETCHES);
	}
	is_read = sf_try(read_file, sampler);
	sf_reader_close(trial->reader);
	return is_read && !trial->ended;
}

/*
 * Fills the samples of some columns from regular files that are thought to have so many rows. The
 * reader and the samples stay in the current memory context.
 */
void
sf_sample_columns(const SfOptions *options, List *samples, List *files, double rows)
{
	List *chosen = sf_files_to_look_at(files);
	SfOptions lenient = *options;
	Sampler sampler = {.samples = samples};
	double wanted = Max(MIN_SAMPLE_ROWS, Min(MAX_SAMPLE_ROWS, rows / ROWS_PER_SAMPLED_ROW));
	double total = (double) sf_total_size(files);
	bool is_complete = sf_total_size(chosen) == sf_total_size(files);
	ListCell *cell;

	if (options->skip + options->header_count > MAX_SKIPPED_LINES)
		return;
	lenient.on_error = SF_ON_ERROR_IGNORE;
	lenient.max_record_size = Min(options->max_record_size, MAX_RECORD_SIZE);
	sampler.trial = sf_trial_create(&lenient, add_batch, count_fault, &sampler);
	sampler.trial->max_bytes = MAX_HEAD_SIZE;
	sampler.trial->stretch_size = (int64) Min(STRETCH_ROWS * total / rows + 1, MAX_STRETCH_SIZE);
	sampler.trial->reader->chunk_size = MAX_STRETCH_SIZE;
	memset(sampler.trial->reader->unused, true, options->ncolumns);
	foreach (cell, samples)
	{
		SfColumnSample *sample = lfirst(cell);

		sample->values = palloc(CAPACITY * sizeof(SfSampledValue));
		sampler.trial->reader->unused[sample->column] = false;
	}
	foreach (cell, chosen)
		is_complete &= sample_file(&sampler, lfirst(cell),
								   wanted * (double) ((SfFile *) lfirst(cell))->size /
									   (double) sf_total_size(chosen));
	foreach (cell, samples)
		((SfColumnSample *) lfirst(cell))->is_complete = is_complete;
}
