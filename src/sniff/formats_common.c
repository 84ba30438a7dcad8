/*
 * formats_common.c
 *		Reading files and adding columns for the recognisers of formats.
 */
#include "postgres.h"

#include "format/reader.h"
#include "sniff/formats_common.h"
#include "store/files.h"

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

/* An SfFaultHandler. A record that can be skipped is left to the pass that types the columns. */
static void
handle_fault(void *argument, const SfFault *fault)
{
	if (!sf_fault_is_warning(fault->kind) && !sf_fault_is_skippable(fault->kind))
		ereport(ERROR, (errcode(sf_fault_sqlstate(fault)), errmsg("%s", fault->message),
						errdetail("The fault is on line %lld.", (long long) fault->line),
						fault->hint != NULL ? errhint("%s", fault->hint) : 0));
}

/* A reader that checks each record of a format and takes nothing from it. */
static SfReader *
create_reader(const SfGuess *guess, const char *format)
{
	List *list = sf_with_option(guess->options, "format", format);
	SfOptions *options = sf_options_parse(sf_with_option(list, "log_format", NULL));
	SfReader *reader;

	options->root = guess->root;
	options->ignore_extra_fields = true;
	reader = sf_reader_create(options, handle_fault, NULL);
	reader->checks_all = true;
	return reader;
}

/*
 * Shows a visitor the good records of some files, as the options so far would have them read. Under
 * format 'fixed' they are the lines. Returns false if sample_rows has stopped it before the end.
 */
bool
sf_visit_records(SfGuess *guess, List *files, const char *format, SfRecordVisitor visit,
				 void *argument)
{
	SfReader *reader = create_reader(guess, format);
	const char *path = guess->path;
	int64 left = guess->sample_rows > 0 ? guess->sample_rows : PG_INT64_MAX;

	for (int i = 0; i < list_length(files) && left >= 0; i++)
	{
		guess->path = ((SfFile *) list_nth(files, i))->path;
		sf_reader_open(reader, guess->path);
		while (left >= 0 && sf_reader_next(reader))
			for (int row = 0; row < reader->nrows && --left >= 0; row++)
			{
				size_t len;
				const char *text = sf_reader_record(reader, row, &len);

				visit(argument, &(SfTextLine){text, len, sf_reader_line(reader, row)});
			}
	}
	sf_reader_close(reader);
	sf_reader_release(reader);
	guess->path = path;
	return left >= 0;
}
