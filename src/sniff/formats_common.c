/*
 * formats_common.c
 *		Reading files and adding columns for the recognisers of formats.
 */
#include "postgres.h"

#include "sniff/check.h"
#include "sniff/formats_common.h"

typedef struct Visit
{
	SfRecordVisitor visitor;
	void *argument;
} Visit;

/* A line that lasts, with a NUL and SF_PADDING after it. */
SfTextLine *
sf_copy_text_line(const char *text, size_t len, int64 number)
{
	SfTextLine *line = palloc0(sizeof(SfTextLine) + len + SF_PADDING);

	*line = (SfTextLine){memcpy(line + 1, text, len), len, number};
	return line;
}

/* Adds a column whose type the format settles; NULL leaves that to the values. */
SfGuessedColumn *
sf_guess_typed_column(SfGuess *guess, const char *label, const char *type)
{
	SfGuessedColumn *column = sf_guess_column(guess, label != NULL ? pstrdup(label) : NULL);

	column->type_is_known = type != NULL;
	if (type != NULL)
		column->type = type;
	return column;
}

/* An SfFaultCallback. A record that can be skipped is left to the pass that types the columns. */
static bool
pass_fault(SfTrial *trial, const SfFault *fault)
{
	return sf_fault_can_be_passed(fault) || sf_refuse_fault(trial, fault);
}

/* See SfBatchCallback. */
static bool
visit_batch(SfTrial *trial)
{
	const Visit *visit = trial->state;

	for (int row = 0; row < trial->reader->nrows; row++)
	{
		size_t len;
		const char *text = sf_reader_record(trial->reader, row, &len);

		visit->visitor(visit->argument,
					   &(SfTextLine){text, len, sf_reader_line(trial->reader, row)});
	}
	return true;
}

/*
 * Shows a visitor the good records of some files, as the options so far would have them read. Under
 * format 'fixed' they are the lines. Returns false if sample_rows has stopped it before the end.
 */
bool
sf_visit_records(SfGuess *guess, List *files, const char *format, SfRecordVisitor visit,
				 void *argument)
{
	List *list = sf_with_option(guess->options, "format", format);
	SfOptions *options = sf_options_parse(sf_with_option(list, "log_format", NULL));
	Visit state = {visit, argument};
	SfTrial *trial = sf_trial_create(options, visit_batch, pass_fault, &state);

	options->root = guess->root;
	options->ignore_extra_fields = trial->reader->checks_all = true;
	trial->max_rows = guess->sample_rows;
	sf_trial_read_files(trial, guess, files);
	return !trial->ended;
}
