/*
 * trial.c
 *		Reading a file or a sample with the scan's own reader and converters, to try some options.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "sniff/trial.h"
#include "store/files.h"

/* See SfFaultHandler. The reader can be left only by an error, which read_source catches. */
static void
handle_fault(void *argument, const SfFault *fault)
{
	SfTrial *trial = argument;

	if ((trial->on_fault == NULL || trial->on_fault(trial, fault)) &&
		(sf_fault_is_warning(fault->kind) ||
		 (sf_fault_is_skippable(fault->kind) && !fault->in_header)))
		return;
	trial->ended = true;
	ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION), errmsg_internal("trial has ended")));
}

/* Sets up a trial of some options. Without on_fault, it passes over the records that it can. */
SfTrial *
sf_trial_create(const SfOptions *options, SfBatchCallback on_batch, SfFaultCallback on_fault,
				void *state)
{
	SfTrial *trial = palloc(sizeof(SfTrial));

	*trial =
		(SfTrial){.reader = sf_reader_create(options, handle_fault, trial),
				  .on_batch = on_batch,
				  .on_fault = on_fault,
				  .state = state,
				  .fields = {palloc(sizeof(char *) * SF_MAX_BATCH_ROWS),
							 palloc(sizeof(uint32) * SF_MAX_BATCH_ROWS), palloc(SF_MAX_BATCH_ROWS)},
				  .rows = palloc(sizeof(SfRow) * SF_MAX_BATCH_ROWS),
				  .decoded = SF_NEW_SCRATCH};
	for (int row = 0; row < SF_MAX_BATCH_ROWS; row++)
		trial->rows[row] = row;
	trial->reader->tolerates_empty = true;
	return trial;
}

/* Opens a sample. If it resumes a scan, it has no header, and its fields are mapped as there. */
static void
open_sample(SfReader *reader, const SfSample *sample, const SfReader *resumed)
{
	SfOptions as_is = {.encoding = GetDatabaseEncoding(), .encoding_given = true};
	const char *last = memrchr(sample->text, sample->eol, sample->len);

	sf_input_open_bytes(reader->input, &as_is, sample->text, last ? last + 1 - sample->text : 0);
	sf_fill_input(reader->input, sample->len);
	sf_reader_begin(reader);
	reader->line += sample->line - 1;
	if (resumed == NULL)
		return;
	if (reader->format->delimited && sf_delimited(resumed)->implies_trim)
		sf_imply_trim(reader, true);
	reader->nfields = resumed->nfields;
	memcpy(reader->field_of, resumed->field_of, sizeof(int) * reader->options->ncolumns);
}

/* Hands each batch of the open input to the callback. */
static void
read_batches(SfTrial *trial)
{
	SfReader *reader = trial->reader;

	while (!trial->ended)
	{
		if (trial->max_rows > 0)
			reader->max_rows = (int) Min(trial->max_rows - trial->nrows, SF_MAX_BATCH_ROWS);
		if (!sf_reader_next(reader))
			return;
		trial->ended = !trial->on_batch(trial);
		trial->nrows += reader->nrows;
		trial->ended |= trial->nrows == trial->max_rows;
	}
}

/*
 * Reads a file, or else a sample. Catching our own error needs no subtransaction, because a reader
 * holds nothing but memory and a descriptor, which closing it gives back.
 */
static void
read_source(SfTrial *trial, const char *path, const SfSample *sample, const SfReader *resumed)
{
	MemoryContext context = CurrentMemoryContext;

	PG_TRY();
	{
		if (sample != NULL)
			open_sample(trial->reader, sample, resumed);
		else
			sf_reader_open(trial->reader, path);
		read_batches(trial);
	}
	PG_CATCH();
	{
		if (!trial->ended || geterrcode() != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		FlushErrorState();
	}
	PG_END_TRY();
	sf_reader_close(trial->reader);
}

/* Reads one file. */
void
sf_trial_read_file(SfTrial *trial, const char *path)
{
	read_source(trial, path, NULL, NULL);
}

/* Reads the files of a guess, each of which becomes its path in turn. */
void
sf_trial_read_files(SfTrial *trial, SfGuess *guess)
{
	guess->input = trial->reader->input;
	for (int i = 0; i < list_length(guess->files) && !trial->ended; i++)
	{
		guess->path = ((SfFile *) list_nth(guess->files, i))->path;
		read_source(trial, guess->path, NULL, NULL);
	}
}

/* Reads the whole lines of a sample. resumed is the scan that it continues, or NULL. */
void
sf_trial_read_sample(SfTrial *trial, const SfSample *sample, const SfReader *resumed)
{
	read_source(trial, NULL, sample, resumed);
}

/* Returns a column's fields for all rows of the batch. */
const SfFields *
sf_trial_extract(SfTrial *trial, int column)
{
	sf_reader_extract(trial->reader, column, (SfSelection){trial->rows, trial->reader->nrows},
					  &trial->fields, &trial->decoded);
	return &trial->fields;
}

/* Converts a column's fields from a row of the batch on, as a scan does. */
SfBadValues
sf_trial_convert(SfTrial *trial, int column, SfConverter *converter, int from)
{
	const SfFields *fields = sf_trial_extract(trial, column);
	int nrows = trial->reader->nrows;
	SfBadValues bad = {0};

	for (int row = from; row < nrows; row++)
	{
		Datum value;
		ErrorData *error;

		CHECK_FOR_INTERRUPTS();
		if (fields->state[row] != 0)
			continue;
		error = sf_try_convert_value(converter, fields->text[row], fields->len[row], &value);
		if (error != NULL && bad.count++ == 0)
			bad = (SfBadValues){1, row, error};
	}
	return bad;
}
