/*
 * pattern.c
 *		Checking that other files, or members of a zip, start like the first; adding their columns.
 */
#include "postgres.h"

#include "common/option_values.h"
#include "common/printable.h"
#include "sniff/names.h"
#include "sniff/sample.h"

/* Only the heading is wanted. */
#define HEAD_SIZE 8192
#define HEAD_ROWS 120

/* How a file starts. */
typedef struct FileStart
{
	bool blank;
	int64 above; /* the lines above the table */
	SfHeading heading;
	List *labels;
	List *second; /* the fields of a second row of the header, if that is only a guess */
} FileStart;

/* Looks at the start of a walk's file. The first file's heading says what a header is like. */
static FileStart
read_start(const SfFileWalk *walk, const SfOptions *options, const SfSampleLayout *layout)
{
	const SfHeading *first = &layout->heading;
	const SfGuess *guess = walk->guess;
	SfSample sample = sf_sample_head(guess, walk->input, HEAD_SIZE);
	List *rows = sf_sample_rows(&sample, options, HEAD_ROWS);
	FileStart file = {.blank = rows == NIL};

	if (file.blank)
		return file;
	file.heading = sf_find_heading(guess, rows);
	file.above = sf_row_at(rows, file.heading.first)->line - 1;
	file.heading.nrows = Min(first->nrows, list_length(rows) - file.heading.first);
	file.heading.row_names = first->row_names;
	file.labels = sf_read_labels(rows, &file.heading);
	if (options->trailing_delimiter && list_length(file.labels) > 1 &&
		*(char *) llast(file.labels) == '\0')
		file.labels = list_delete_last(file.labels);

	if (layout->is_framed && options->header == SF_HEADER_NAMES && file.labels != NIL)
		file.labels = list_delete_first(file.labels);

	/* All lines of dashes are alike, whatever their widths. */
	if (file.heading.nrows >= 2 && !sf_is_given(guess, "header"))
		file.second =
			sf_is_rule(sf_row_at(rows, file.heading.first + 1))
				? list_make1("---")
				: sf_read_labels(rows, &(SfHeading){.first = file.heading.first + 1, .nrows = 1});
	return file;
}

/* Returns whether some labels start with the wanted ones, in any case. */
static bool
starts_with(List *labels, List *wanted)
{
	for (int i = 0; i < list_length(wanted); i++)
		if (i >= list_length(labels) ||
			pg_strcasecmp(list_nth(labels, i), list_nth(wanted, i)) != 0)
			return false;
	return true;
}

/* Returns whether a new label in a column's place looks like another spelling of its name. */
static bool
is_new_name(const SfGuessedColumn *column, const char *label)
{
	/* Names that differ in a number, such as q1 and q2, are those of different columns. */
	return strpbrk(label, "0123456789") == NULL && strpbrk(column->label, "0123456789") == NULL &&
		   sf_label_distance(column->label, label) < PG_INT32_MAX;
}

/* Lets a column have another name in some files. */
static void
add_name(SfGuess *guess, SfGuessedColumn *column, const char *label)
{
	column->labels = lappend(column->labels, pstrdup(label));
	column->options =
		sf_with_option(column->options, "header_name", sf_array_literal(column->labels));
	sf_add_notice(guess,
				  psprintf("\"%s\" in %s is taken for another name of column \"%s\"",
						   sf_excerpt(label, strlen(label)), sf_name_file(guess), column->name),
				  "If it is another column, take it out of header_name and declare it optional.");
}

/* Returns whether a header has a column under any of its names. Mostly that is in its old place. */
static bool
has_column(List *labels, const SfGuessedColumn *column, int place)
{
	bool found = place < list_length(labels) && strcmp(list_nth(labels, place), column->label) == 0;

	for (int i = 0; i < list_length(column->labels) && !found; i++)
		found = sf_has_label(labels, list_nth(column->labels, i));
	return found;
}

/* Adds the labels of another file to the columns. Returns false if the two have none in common. */
static bool
merge_labels(SfGuess *guess, List *labels)
{
	int ncolumns = list_length(guess->columns);
	bool shared = false;
	List *names = NIL;

	for (int i = 0; i < ncolumns; i++)
		names = list_concat(names, ((SfGuessedColumn *) list_nth(guess->columns, i))->labels);
	for (int i = 0; i < Max(ncolumns, list_length(labels)); i++)
	{
		SfGuessedColumn *column = i < ncolumns ? list_nth(guess->columns, i) : NULL;
		char *label = i < list_length(labels) ? list_nth(labels, i) : NULL;
		bool is_missing = column != NULL && !has_column(labels, column, i);
		bool is_new = label != NULL && (column == NULL || strcmp(label, column->label) != 0) &&
					  !sf_has_label(names, label);

		shared |= column != NULL && !is_missing;
		if (is_missing && is_new && is_new_name(column, label))
		{
			add_name(guess, column, label);
			continue;
		}
		if (is_missing && sf_option_in(column->options, "optional") == NULL)
			column->options = sf_with_option(column->options, "optional", "true");
		if (!is_new)
			continue;
		column = sf_guess_column(guess, pstrdup(label));
		column->options = sf_with_option(column->options, "optional", "true");
	}
	list_free(names);
	return shared;
}

/* Returns whether the table's options read a file well. With seeks, titles do not matter. */
static bool
starts_alike(const SfGuess *guess, const SfOptions *options, const FileStart *first,
			 const FileStart *file, bool seeks)
{
	if (file->above < options->skip ||
		(file->above > options->skip && file->heading.first > 0 && !seeks))
		return false;
	if (!guess->has_header)
		return !file->heading.proven;
	if (!starts_with(file->second, first->second))
		return false;
	if (options->header == SF_HEADER_NAMES && sf_are_distinct(file->labels))
		return true;
	return starts_with(file->labels, first->labels) &&
		   (options->header != SF_HEADER_NAMES || starts_with(first->labels, file->labels));
}

/* Checks the files after the first. It is an error if one would not be read well. */
static void
admit_others(SfGuess *guess, const SfSampleLayout *layout, bool seeks)
{
	const SfOptions *options = sf_options_parse(guess->options);
	SfFileWalk walk = sf_begin_walk(guess, true);
	const char *first_name = NULL;
	FileStart first = {0};

	while (sf_walk_on(&walk))
	{
		MemoryContext outer;
		FileStart file;
		bool alike;

		if (walk.count == layout->file)
		{
			first = read_start(&walk, options, layout);
			first_name = sf_name_file(guess);
		}
		if (walk.count <= layout->file)
			continue;
		outer = MemoryContextSwitchTo(walk.scratch);
		file = read_start(&walk, options, layout);
		alike = file.blank || starts_alike(guess, options, &first, &file, seeks);
		MemoryContextSwitchTo(outer);
		if (!alike || (seeks && !file.blank && !merge_labels(guess, file.labels)))
			ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
							errmsg("file does not start like %s", first_name),
							errhint(walk.input->member != NULL
										? "Choose members of one kind with archive_members."
										: "Narrow the pattern to files of one kind.")));
	}
}

/* Says that some files lack some columns, if they do. Returns how many columns all files have. */
static int
explain_optional(SfGuess *guess)
{
	const char *name = NULL;
	int required = 0;
	ListCell *cell;

	foreach (cell, guess->columns)
	{
		const SfGuessedColumn *column = lfirst(cell);

		if (sf_option_in(column->options, "optional") == NULL)
			required++;
		else if (name == NULL)
			name = column->name;
	}
	if (name != NULL)
		sf_add_notice(
			guess, psprintf("columns that some files lack, such as \"%s\", are NULL there", name),
			"If one was renamed, give it both names, as in header_name '{old,new}'. If the "
			"files are not of one kind, narrow the pattern.");
	return required;
}

/* Checks the other files, given the first one's layout. */
void
sf_admit_files(SfGuess *guess, const SfSampleLayout *layout)
{
	bool by_name = sf_options_parse(guess->options)->header == SF_HEADER_NAMES;
	const SfSampleRow *header = sf_row_at(layout->rows, layout->heading.first);

	if (guess->nfiles == 1)
		return;
	admit_others(guess, layout, by_name && list_length(layout->labels) == layout->width);

	/* A scan seeks the header only by two required names. Else skip must lead to it. */
	if (by_name && explain_optional(guess) < 2)
	{
		if (layout->heading.first > 0)
			sf_guess_option(guess, "skip", psprintf("%lld", (long long) header->line - 1));
		admit_others(guess, layout, false);
	}
}
