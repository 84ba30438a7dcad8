/*
 * layout.c
 *		From the samples of the files to the table's options and columns, all but their types.
 */
#include "postgres.h"

#include "common/option_values.h"
#include "sniff/check.h"

#define SAMPLE_SIZE ((size_t) 128 * 1024)

/* Returns whether a row has only units, such as (kg) or [m/s], dashes, or words above values. */
static bool
has_only_labels(const SfHeading *heading, const SfSampleRow *row)
{
	int nwords = sf_count_fields(row, SF_FIELD_TEXT);
	int nunits = 0;

	for (int i = 0; i < sf_row_width(row); i++)
		nunits += sf_row_field(row, i)->kind == SF_FIELD_TEXT &&
				  strchr("([", sf_row_field(row, i)->text[0]) != NULL;
	return row->filled > 0 && sf_row_width(row) == heading->width && heading->width > 1 &&
		   nwords + sf_count_fields(row, SF_FIELD_MARKER) == row->filled &&
		   (nunits == nwords || (row->filled > 1 && !sf_reads_as_record(heading, row)));
}

/* Says which lines were passed over, and what was made of the first that was not. */
static void
explain_heading(SfGuess *guess, const SfSampleLayout *layout)
{
	const SfHeading *heading = &layout->heading;
	const SfSampleRow *next = layout->body != NIL ? linitial(layout->body) : NULL;
	long long line = sf_row_at(layout->rows, heading->first)->line;

	if (heading->first > 0)
		sf_add_notice(guess, psprintf("the lines above line %lld are taken for titles", line),
					  "To start elsewhere, set skip to the number of lines above the table.");
	if (heading->row_names && !sf_is_given(guess, "row_names"))
		sf_add_notice(guess, "the header is one name short, so the first field names the rows",
					  "If the last field lacks its name instead, set row_names 'false'.");
	else if (layout->labels != NIL && list_length(layout->labels) < layout->width)
		sf_add_notice(
			guess,
			psprintf("the header has %d names for %d fields, and is taken to name the first",
					 list_length(layout->labels), layout->width),
			"If the first field has no name, set row_names 'true'.");
	if (sf_is_given(guess, "header"))
		return;
	if (heading->nrows == 0)
		sf_add_notice(guess, psprintf("no header was found, so line %lld is read as a row", line),
					  "If it holds the columns' names, set header 'true'.");
	else if (heading->nrows > 1)
		sf_add_notice(
			guess,
			psprintf("the header on line %lld is taken to have %d rows", line, heading->nrows),
			"If the second is data, set header 'true'.");
	else if (!heading->proven)
		sf_add_notice(guess, psprintf("line %lld is taken for the header", line),
					  "If it is data, set header 'false'.");
	if (heading->nrows == 1 && list_length(layout->body) > 1 && has_only_labels(heading, next) &&
		!has_only_labels(heading, lsecond(layout->body)))
		sf_add_notice(guess, "the first row is kept, though it may hold units or names",
					  psprintf("If it holds the names, set skip '%lld'. If it holds units, set "
							   "header '2'.",
							   (long long) next->line - 1));
}

/* What the sample's rows have in one field. */
typedef struct FieldCounts
{
	int present;
	int quoted;
	int bare;           /* and not empty */
	int padded;         /* of those */
	int width;          /* that all of those have, or else 0 */
	int bare_markers;   /* of those */
	const char *marker; /* the last of them */
	bool has_null;      /* one of them is NULL */
	bool quoted_empty;
	bool formula;
} FieldCounts;

/* Counts them. */
static FieldCounts
count_field(List *rows, int index)
{
	FieldCounts counts = {0};

	for (int i = 0; i < list_length(rows); i++)
	{
		const SfSampleRow *row = sf_row_at(rows, i);
		const SfSampleField *field = index < sf_row_width(row) ? sf_row_field(row, index) : NULL;

		if (field == NULL)
			continue;
		counts.present++;
		counts.quoted += field->quoted;
		counts.quoted_empty |= field->quoted && field->kind == SF_FIELD_EMPTY;
		counts.formula |= field->formula;
		if (field->quoted || field->kind == SF_FIELD_EMPTY)
			continue;
		counts.width = counts.bare++ == 0 || counts.width == field->width ? field->width : 0;
		counts.padded += field->padded;
		counts.bare_markers += field->kind == SF_FIELD_MARKER;
		counts.marker = field->kind == SF_FIELD_MARKER ? field->text : counts.marker;
		counts.has_null |= strcmp(field->text, "NULL") == 0;
	}
	return counts;
}

/* Sets the options of a column of text, whose values are not examined any further. */
static void
guess_text_options(SfGuess *guess, SfGuessedColumn *column, const FieldCounts *counts,
				   bool quotes_strings)
{
	/* Spaces are padding if all values have them, or many do and so have one width. */
	if (sf_option_in(guess->options, "trim") == NULL && counts->bare > 1 &&
		(counts->padded == counts->bare ||
		 (counts->width > 0 && counts->padded * 2 > counts->bare)))
		column->options = sf_with_option(column->options, "trim", "true");

	/* Where all strings are in quotes, as R writes them, a bare NA is no string. */
	if (counts->quoted > 0 && counts->bare > 0 && counts->bare == counts->bare_markers &&
		quotes_strings && sf_option_in(guess->options, "null_values") == NULL &&
		!sf_is_given(guess, "null") && strcmp(counts->marker, "\\N") != 0)
		column->options = sf_with_option(column->options, "null_values",
										 sf_array_literal(list_make1((char *) counts->marker)));
	else if (counts->has_null && guess->null_in_text == NULL)
		guess->null_in_text = column->name;
}

/* Adds the columns. */
static void
make_columns(SfGuess *guess, const SfSampleLayout *layout)
{
	const SfSampleRow *first = sf_row_at(layout->rows, layout->heading.first);
	bool all_quoted = true;
	bool empty_string = false;

	for (int i = layout->is_framed && sf_options_parse(guess->options)->header == SF_HEADER_NAMES;
		 i < layout->width; i++)
	{
		FieldCounts counts = count_field(layout->body, i);
		SfGuessedColumn *column = sf_guess_column(
			guess, i < list_length(layout->labels) ? list_nth(layout->labels, i) : NULL);

		if (i == 0 && layout->heading.row_names)
			column->name = "row_name";
		column->is_string = counts.formula;
		column->looks_typed = !counts.formula && i < layout->heading.width &&
							  layout->heading.kinds[i] != SF_FIELD_TEXT;
		if (!column->looks_typed)
			guess_text_options(guess, column, &counts, first->quoted == sf_row_width(first));
		all_quoted &= counts.quoted == counts.present;
		empty_string |= counts.quoted_empty && !column->looks_typed;
	}
	if (all_quoted && empty_string && !sf_is_given(guess, "force_null"))
		sf_add_notice(guess,
					  "every field is in quotes, so an empty one in a text column is not NULL",
					  "To make it NULL, set force_null 'true'.");
}

/* Returns the sample of the first file that is not blank, at which a walk then stands. */
static SfSample
first_sample(SfFileWalk *walk)
{
	while (sf_walk_on(walk))
	{
		MemoryContext outer = MemoryContextSwitchTo(walk->scratch);
		SfSample sample = sf_sample_head(walk->guess, walk->input, SAMPLE_SIZE);

		MemoryContextSwitchTo(outer);
		if (sample.text[strspn(sample.text, " \r\n")] != '\0' || walk->count == walk->guess->nfiles)
			return sample;
	}
	ereport(ERROR, (errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
					errmsg("files were changed during inference"), errhint("Try again.")));
}

/* Raises the error for a sample without a record. */
static void
refuse_sample(const SfSample *sample)
{
	if (sample->len >= SF_LARGEST_SAMPLE)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("first record is longer than the %d MB that inference looks at",
							   SF_LARGEST_SAMPLE / (1024 * 1024)),
						errhint("Declare the table with CREATE FOREIGN TABLE. A scan reads records "
								"up to max_record_size.")));
	ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
					errmsg("file has no whole record to infer columns from"),
					sample->whole ? 0 : errhint("If a quote is left open, set quote ''.")));
}

/* Sets the options that say where the records and fields are, and makes the columns. */
SfRestart
sf_guess_layout(SfGuess *guess)
{
	SfFileWalk walk = sf_begin_walk(guess, true);
	SfSample sample = first_sample(&walk);
	SfGuess blank = *guess;
	SfSampleLayout layout;

	/* The walk is not ended, since the guess may keep parts of its sample. */
	sf_input_close(walk.input);
	if (!sf_choose_reading(guess, &sample))
		return sf_judge_ends(guess, &sample);
	layout = sf_guess_records(guess, &sample);
	if (layout.rows == NIL)
		refuse_sample(&sample);
	if (!sf_is_convincing(guess, &layout))
	{
		*guess = blank;
		sf_read_as_lines(guess, &sample);
		return SF_RESTART_NOTHING;
	}
	if (sf_has_several_tables(layout.rows))
		sf_refuse_several_tables(guess);
	layout.file = walk.count;
	guess->heading = memcpy(palloc(sizeof(SfHeading)), &layout.heading, sizeof(SfHeading));
	make_columns(guess, &layout);
	explain_heading(guess, &layout);
	sf_admit_files(guess, &layout);
	sf_guess_footer(guess);
	return sf_judge_ends(guess, &sample);
}
