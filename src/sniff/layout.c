/*
 * layout.c
 *		From the samples of the files to the table's options and columns, all but their types.
 */
#include "postgres.h"

#include "input/files.h"
#include "sniff/sample.h"

#define SAMPLE_SIZE (128 * 1024)
#define SAMPLE_ROWS 1000

/* Sets comment if lines that start with # stand among the rows, and mostly are not like them. */
static void
guess_comment(SfGuess *guess, const SfSample *sample, SfSyntax *syntax)
{
	List *rows = sf_sample_rows(sample, syntax, SAMPLE_ROWS);
	int width = sf_usual_width(rows);
	int balance = 0;
	int64 line = 0;
	bool begun = false;
	ListCell *cell;

	foreach (cell, rows)
	{
		const SfSampleRow *row = lfirst(cell);
		bool like_row =
			width > 1 ? sf_row_width(row) == width && row->filled > 1 : row->start[1] > ' ';

		begun |= row->start[0] != '#' || foreach_current_index(cell) >= SF_MAX_TITLE_LINES / 2;
		if (row->start[0] != '#' || !begun)
			continue;
		balance += like_row ? -1 : 1;
		line = line > 0 ? line : row->line;
	}
	guess->hash_rows |= line > 0 && balance <= 0;
	if (balance <= 0 || !sf_guess_option(guess, "comment", "#"))
		return;
	syntax->comment = "#";
	sf_add_notice(guess,
			 psprintf("lines that start with \"#\", such as line %lld, are taken for comments",
					  (long long) line),
			 "To read them, set comment to a string that starts no line.");
}

/* Sets trim if there are spaces beside quotes, or beside nearly every delimiter. */
static void
guess_trim(SfGuess *guess, List *rows)
{
	int cells = 0;
	int padded = 0;
	bool beside_quotes = false;
	ListCell *cell;

	foreach (cell, rows)
		for (int i = 0; i < sf_row_width((SfSampleRow *) lfirst(cell)); i++)
		{
			const SfCell *field = sf_row_cell((SfSampleRow *) lfirst(cell), i);
			bool has_padding = field->padded_left || field->padded_right;

			beside_quotes |= field->quoted && has_padding;
			cells += field->kind != SF_CELL_EMPTY && (i > 0 || has_padding);
			padded += field->kind != SF_CELL_EMPTY && has_padding;
		}
	if (beside_quotes || (padded > 1 && padded * 10 >= cells * 9))
		sf_guess_option(guess, "trim", "true");
}

/* Are a column's values all padded, or many of them and to one width? Other spaces are data. */
static bool
is_padded(List *rows, int field)
{
	int cells = 0;
	int padded = 0;
	int width = -1;
	ListCell *cell;

	foreach (cell, rows)
	{
		const SfSampleRow *row = lfirst(cell);
		const SfCell *value = field < sf_row_width(row) ? sf_row_cell(row, field) : NULL;

		if (value == NULL || value->kind == SF_CELL_EMPTY || value->quoted)
			continue;
		cells++;
		padded += value->padded_left || value->padded_right;
		width = width < 0 || width == value->width ? value->width : 0;
	}
	return cells > 1 && (padded == cells || (width > 0 && padded * 2 > cells));
}

/* Does any row have an unquoted \N, as MySQL and Hive write NULL? */
static bool
has_backslash_null(List *rows)
{
	ListCell *row;
	ListCell *cell;

	foreach (row, rows)
		foreach (cell, ((SfSampleRow *) lfirst(row))->cells)
			if (!((SfCell *) lfirst(cell))->quoted &&
				strcmp(((SfCell *) lfirst(cell))->text, "\\N") == 0)
				return true;
	return false;
}

/* Where every field is in quotes, nothing tells an empty string from NULL. */
static void
doubt_empty_strings(SfGuess *guess, List *body, const SfHeading *heading)
{
	bool empty = false;
	ListCell *cell;

	foreach (cell, body)
	{
		const SfSampleRow *row = lfirst(cell);

		if (row->quoted < sf_row_width(row))
			return;
		for (int i = 0; i < Min(row->quoted, heading->width); i++)
			empty |= heading->kinds[i] == SF_CELL_TEXT && sf_row_cell(row, i)->text[0] == '\0';
	}
	if (empty && !sf_is_given(guess, "force_null"))
		sf_add_notice(guess, "every field is in quotes, so an empty one in a text column is not NULL",
				 "To make it NULL, set force_null 'true'.");
}

/* Can header 'names' find each label? Escapes in the text format are not undone here. */
static bool
are_distinct(List *labels, const SfSyntax *syntax)
{
	ListCell *cell;

	foreach (cell, labels)
		if (sf_find_label(labels, lfirst(cell)) != foreach_current_index(cell) ||
			(syntax->backslashes && strchr(lfirst(cell), '\\') != NULL))
			return false;
	return true;
}

/* Is the last of this many fields empty in every row that has it, and without a label? */
static bool
has_trailing_delimiter(List *body, List *labels, int width)
{
	ListCell *cell;

	if (width < 2 || (list_length(labels) >= width && *(char *) llast(labels) != '\0'))
		return false;
	foreach (cell, body)
	{
		const SfSampleRow *row = lfirst(cell);

		if (sf_row_width(row) >= width && sf_row_cell(row, width - 1)->kind != SF_CELL_EMPTY)
			return false;
	}
	return true;
}

/* Has a row nothing but gaps and at least one mark such as -, as a row of units may? */
static bool
has_only_markers(const SfSampleRow *row)
{
	for (int i = 0; i < sf_row_width(row); i++)
		if (sf_row_cell(row, i)->kind > SF_CELL_MARKER)
			return false;
	return row->filled > 0 && sf_row_width(row) > 1;
}

/* Says which lines were passed over, and what was made of the first that was not. */
static void
doubt_heading(SfGuess *guess, List *rows, const SfHeading *heading)
{
	long long line = sf_row_at(rows, heading->first)->line;

	if (heading->first > 0)
		sf_add_notice(guess, psprintf("the lines above line %lld are taken for titles", line),
				 "To start elsewhere, set skip to the number of lines above the table.");
	if (sf_is_given(guess, "header"))
		return;
	if (heading->nrows == 0)
		sf_add_notice(guess, psprintf("no header was found, so line %lld is read as a row", line),
				 "If it holds the columns' names, set header 'true'.");
	else if (heading->nrows > 1)
		sf_add_notice(guess, psprintf("the header on line %lld is taken to have two rows", line),
				 "If the second is data, set header 'true'.");
	else if (!heading->proven)
		sf_add_notice(guess, psprintf("line %lld is taken for the header", line),
				 "If it is data, set header 'false'.");
	if (heading->nrows == 1 && heading->first + 1 < list_length(rows) &&
		has_only_markers(sf_row_at(rows, heading->first + 1)))
		sf_add_notice(guess, "the first row is kept, though it has no values",
				 "If it is part of the header, set header '2'.");
}

/* Sets header and skip. Names are best, since they hold when columns move or titles change. */
static void
keep_heading(SfGuess *guess, List *rows, const SfHeading *heading, bool by_name)
{
	int64 above = sf_row_at(rows, heading->first)->line - 1;
	const char *header = by_name ? "names" : heading->nrows == 1 ? "true" : "2";

	guess->has_header = heading->nrows > 0;
	guess->hash_rows |= sf_row_at(rows, heading->first)->start[0] == '#';
	if (guess->has_header)
		sf_guess_option(guess, "header", header);
	by_name = guess->has_header && strcmp(sf_option_in(guess->options, "header"), "names") == 0;

	/* Blank lines are dropped anyway, except where they could be a single column's NULLs. */
	if ((heading->first > 0 || (heading->width == 1 && guess->has_header && above > 0)) &&
		!(by_name && list_length(guess->files) > 1 && list_length(guess->columns) > 1 &&
		  above < SF_MAX_TITLE_LINES))
		sf_guess_option(guess, "skip", psprintf("%lld", (long long) above));
	doubt_heading(guess, rows, heading);
}

/* Adds the columns, and returns the labels that they have. */
static List *
make_columns(SfGuess *guess, List *body, const SfHeading *heading, List *labels)
{
	int width = Max(heading->width, list_length(labels));
	const SfOptions *options;

	if (has_trailing_delimiter(body, labels, width))
		guess->header_trails =
			sf_guess_option(guess, "trailing_delimiter", "true") && list_length(labels) == width;
	options = sf_options_parse(guess->options);
	width -= options->trailing_delimiter && width > 1;
	if (labels != NIL && options->ignore_extra_fields)
		width = Min(width, list_length(labels));
	labels = list_truncate(labels, width);
	if (labels != NIL && list_length(labels) < width)
	{
		sf_add_notice(
			guess,
			psprintf("the header has %d names for %d fields, so the columns are numbered",
					 list_length(labels), width),
			"Rename them, or set ignore_extra_fields 'true' if the names are the first fields'.");
		labels = NIL;
	}
	for (int i = 0; i < width; i++)
	{
		SfGuessedColumn *column = sf_guess_column(guess, labels ? list_nth(labels, i) : NULL);

		column->looks_typed = i < heading->width && heading->kinds[i] != SF_CELL_TEXT;
		if (!options->value.trim && !sf_is_given(guess, "trim") && !column->looks_typed &&
			is_padded(body, i))
			column->options = sf_with_option(column->options, "trim", "true");
	}
	return labels;
}

/* The sample of the first file that is not blank, which becomes the guess's. */
static SfSample
first_sample(SfGuess *guess)
{
	ListCell *cell;

	foreach (cell, guess->files)
	{
		SfSample sample;

		guess->path = ((SfFile *) lfirst(cell))->path;
		sample = sf_sample_head(guess, SAMPLE_SIZE);
		if (sample.text[strspn(sample.text, " \r\n")] != '\0')
			return sample;
	}
	return (SfSample){.text = "", .whole = true};
}

/* Sets the options that say where the records and fields are, and makes the columns. */
void
sf_guess_layout(SfGuess *guess)
{
	SfSample sample = first_sample(guess);
	SfSyntax syntax;
	SfHeading heading;
	List *rows;
	List *body;
	List *labels;

	sf_guess_dialect(guess, &sample);
	syntax = sf_syntax_of(sf_options_parse(guess->options));
	guess_comment(guess, &sample, &syntax);
	rows = sf_sample_rows(&sample, &syntax, SAMPLE_ROWS);
	if (rows == NIL)
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("file has no whole record to infer columns from")));

	heading = sf_find_heading(guess, rows);
	guess_trim(guess, list_copy_tail(rows, heading.first));
	if (!syntax.backslashes && !sf_is_given(guess, "null") &&
		(guess->copy_markers || has_backslash_null(rows)))
		sf_guess_option(guess, "null_values", "{\"\\\\N\"}");
	body = list_copy_tail(rows, heading.first + heading.nrows);
	labels = make_columns(guess, body, &heading, sf_read_labels(rows, &heading));
	doubt_empty_strings(guess, body, &heading);
	keep_heading(guess, rows, &heading,
				 heading.nrows == 1 && labels != NIL && are_distinct(labels, &syntax));
	sf_admit_files(guess, labels, heading.first > 0 ? sf_row_at(rows, heading.first)->line - 1 : 0);
	sf_guess_footer(guess, &syntax, &heading);
}
