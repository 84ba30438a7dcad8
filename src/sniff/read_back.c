/*
 * read_back.c
 *		Reading the finished table as a scan would, before it is handed out.
 *
 * Every value has been through the parsers by now, so this is a test of the options as a whole, and
 * the first rows suffice. Only a type that the caller chose has to be tried on all rows.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sniff/check.h"

/* About this many values are converted. */
#define VALUES_READ_BACK 20000

typedef struct ReadBack
{
	SfGuess *guess;
	SfConverter **converters; /* NULL for a column of text */
	int64 first_rows;
	MemoryContext scratch;
} ReadBack;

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

/* Raises the error for a value that its column's type refuses. */
static void
refuse_value(SfTrial *trial, const SfGuessedColumn *column, const SfBadValues *bad)
{
	ereport(ERROR,
			(errcode(bad->error->sqlerrcode), errmsg_internal("%s", bad->error->message),
			 errdetail("The value is in column \"%s\" on line %lld.", column->name,
					   (long long) sf_reader_line(trial->reader, bad->row)),
			 errhint("Give the column another type with the option types, or set null_values or "
					 "on_error.")));
}

/* See SfBatchCallback. */
static bool
convert_batch(SfTrial *trial)
{
	ReadBack *self = trial->state;
	bool goes_on = trial->nrows + trial->reader->nrows < self->first_rows;

	for (int i = 0; i < list_length(self->guess->columns); i++)
	{
		const SfGuessedColumn *column = list_nth(self->guess->columns, i);
		MemoryContext outer;
		SfBadValues bad;

		if (self->converters[i] == NULL ||
			(trial->nrows >= self->first_rows && !OidIsValid(column->given_type)))
			continue;
		outer = MemoryContextSwitchTo(self->scratch);
		bad = sf_trial_convert(trial, i, self->converters[i], 0);
		if (bad.count > 0)
			refuse_value(trial, column, &bad);
		MemoryContextSwitchTo(outer);
		MemoryContextReset(self->scratch);
		goes_on |= OidIsValid(column->given_type);
	}
	return goes_on;
}

/* See SfBatchCallback. */
static bool
note_implied_trim(SfTrial *trial)
{
	*(bool *) trial->state = sf_reader_view(trial->reader).implies_trim;
	return false;
}

/* Drops the options that were guessed, but that a scan would arrive at by itself. */
void
sf_drop_defaults(SfGuess *guess)
{
	List *without = sf_with_option(guess->options, "encoding", NULL);
	bool is_implied = false;

	if (sf_options_parse(without)->encoding == sf_options_parse(guess->options)->encoding)
		sf_guess_option(guess, "encoding", NULL);

	/* Each file's header decides on trim anew, so several files keep the option. */
	if (guess->nfiles > 1 || guess->reads_lines || !sf_guess_option(guess, "trim", NULL))
		return;
	sf_trial_read_files(
		sf_trial_create(sf_guessed_options(guess), note_implied_trim, NULL, &is_implied), guess,
		guess->files);
	sf_guess_option(guess, "trim", is_implied ? NULL : "true");
}

/* Raises an error unless the guessed table can be read. */
void
sf_read_back(SfGuess *guess)
{
	SfOptions *options = sf_guessed_options(guess);
	ReadBack self = {.guess = guess,
					 .converters = palloc0(sizeof(SfConverter *) * options->ncolumns),
					 .first_rows = VALUES_READ_BACK / Max(options->ncolumns, 1)};
	SfTrial *trial = sf_trial_create(options, convert_batch, sf_refuse_fault, &self);

	for (int i = 0; i < options->ncolumns && options->on_error == SF_ON_ERROR_STOP; i++)
	{
		const SfGuessedColumn *column = list_nth(guess->columns, i);
		int32 typmod;
		Oid type;

		if (strcmp(column->type, "text") == 0)
			continue;
		sf_parse_type(column->type, &type, &typmod);
		options->columns[i].type = type;
		self.converters[i] = sf_converter_create(type, typmod, &options->columns[i].value, false);
	}
	self.scratch = sf_new_context("values");
	trial->max_rows = guess->sample_rows;
	sf_trial_read_files(trial, guess, guess->files);
}
