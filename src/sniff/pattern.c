/*
 * pattern.c
 *		Checking that a pattern's other files start like the first, and adding their columns.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "common/printable.h"
#include "format/words.h"
#include "input/files.h"
#include "sniff/sample.h"

/* Only the heading is wanted. */
#define GLIMPSE_SIZE 8192
#define GLIMPSE_ROWS 120

/* How a file starts. */
typedef struct Glimpse
{
	bool blank;
	int64 above; /* the lines above the table */
	SfHeading heading;
	List *labels; /* and then those of a second row that is guessed */
} Glimpse;

/* Does the table drop a second row only because its first file has one below the header? */
static bool
guesses_second_row(const SfGuess *guess, const SfOptions *options)
{
	return options->header_count == 2 && !sf_is_given(guess, "header");
}

/* The fields of a header's second row. All lines of dashes are alike, whatever their widths. */
static List *
second_labels(List *rows, int index)
{
	if (sf_is_rule(sf_row_at(rows, index)))
		return list_make1("---");
	return sf_read_labels(rows, &(SfHeading){.first = index, .nrows = 1});
}

/* Looks at the guess's file. What it returns lives in the given context. */
static Glimpse
glimpse_file(const SfGuess *guess, const SfOptions *options, MemoryContext context)
{
	MemoryContext outer = MemoryContextSwitchTo(context);
	SfSample sample = sf_sample_head(guess, GLIMPSE_SIZE);
	SfSyntax syntax = sf_syntax_of(options);
	List *rows = sf_sample_rows(&sample, &syntax, GLIMPSE_ROWS);
	Glimpse file = {.blank = rows == NIL};

	if (!file.blank)
	{
		file.heading = sf_find_heading(guess, rows);
		file.above = sf_row_at(rows, file.heading.first)->line - 1;
		file.heading.nrows =
			(int) Min(options->header_count, list_length(rows) - file.heading.first);
		file.labels = sf_read_labels(rows, &file.heading);
	}
	if (options->trailing_delimiter && list_length(file.labels) > 1 &&
		*(char *) llast(file.labels) == '\0')
		file.labels = list_delete_last(file.labels);
	if (file.heading.nrows == 2 && guesses_second_row(guess, options))
		file.labels = list_concat(file.labels, second_labels(rows, file.heading.first + 1));
	MemoryContextSwitchTo(outer);
	return file;
}

/* Would header 'names' pair one of its own labels with one of the others? */
static bool
has_partner(const char *label, List *own, List *others)
{
	ListCell *cell;

	if (sf_find_label(others, label) >= 0)
		return true;
	foreach (cell, others)
		if (sf_has_same_words(label, strlen(label), lfirst(cell)) &&
			sf_find_label(own, lfirst(cell)) < 0)
			return true;
	return false;
}

/* Lets a column be missing from some files. */
static void
make_optional(SfGuessedColumn *column)
{
	if (sf_option_in(column->options, "optional") == NULL)
		column->options = sf_with_option(column->options, "optional", "true");
}

/* Adds the labels of another file to the known ones. Returns false if the two share none. */
static bool
merge_labels(SfGuess *guess, List **known, List *labels)
{
	bool shared = false;
	ListCell *cell;

	foreach (cell, *known)
	{
		if (has_partner(lfirst(cell), *known, labels))
			shared = true;
		else
			make_optional(list_nth(guess->columns, foreach_current_index(cell)));
	}
	foreach (cell, labels)
		if (!has_partner(lfirst(cell), labels, *known))
		{
			*known = lappend(*known, pstrdup(lfirst(cell)));
			make_optional(sf_guess_column(guess, llast(*known)));
		}
	return shared;
}

/* Has a file two labels that differ only in case, of which no column would read one? */
static bool
hides_field(List *labels, List *known)
{
	ListCell *cell;

	foreach (cell, labels)
	{
		const char *first = list_nth(labels, sf_find_label(labels, lfirst(cell)));
		int namesakes = 0;

		if (strcmp(first, lfirst(cell)) == 0)
			continue;
		for (int i = 0; i < list_length(known); i++)
			namesakes += pg_strcasecmp(list_nth(known, i), first) == 0;
		if (namesakes < 2)
			return true;
	}
	return false;
}

/* Do the table's options read a file well? With seeks, a scan finds the header below any titles. */
static bool
admit_file(SfGuess *guess, const SfOptions *options, const Glimpse *file, List **known, bool seeks)
{
	if (file->blank)
		return true;
	if (file->above < options->skip ||
		(file->above > options->skip && file->heading.first > 0 && !seeks))
		return false;
	if (!guess->has_header)
		return !file->heading.proven;
	if (options->header == SF_HEADER_NAMES)
		return !hides_field(file->labels, *known) && merge_labels(guess, known, file->labels);
	for (int i = 0; i < list_length(*known); i++)
		if (i >= list_length(file->labels) ||
			pg_strcasecmp(list_nth(file->labels, i), list_nth(*known, i)) != 0)
			return false;
	return true;
}

/* The same for all files but the guess's. It is an error if one is not read well. */
static void
admit_others(SfGuess *guess, List **known, bool seeks)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw glimpse", ALLOCSET_DEFAULT_SIZES);
	const SfOptions *options = sf_options_parse(guess->options);
	const char *first = guess->path;
	ListCell *cell;

	foreach (cell, guess->files)
	{
		Glimpse file;

		guess->path = ((SfFile *) lfirst(cell))->path;
		if (guess->path == first)
			continue;
		file = glimpse_file(guess, options, context);
		if (!admit_file(guess, options, &file, known, seeks))
			ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
							errmsg("file does not start like \"%s\"", sf_printable(first)),
							errhint("Narrow the pattern to files of one kind.")));
		MemoryContextReset(context);
	}
	MemoryContextDelete(context);
	guess->path = first;
}

/* Says that some files lack some columns, if they do. Returns how many columns all files have. */
static int
doubt_optional(SfGuess *guess)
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
		sf_add_notice(guess,
				 psprintf("columns that some files lack, such as \"%s\", are NULL there", name),
				 "If the files are not of one kind, narrow the pattern.");
	return required;
}

/* Checks a pattern's other files, given the first one's labels and its lines of titles. */
void
sf_admit_files(SfGuess *guess, List *labels, int64 titles)
{
	const SfOptions *options = sf_options_parse(guess->options);
	bool by_name = options->header == SF_HEADER_NAMES;

	if (guesses_second_row(guess, options))
		labels = glimpse_file(guess, options, CurrentMemoryContext).labels;
	admit_others(guess, &labels, by_name);

	/* A scan seeks the header only by two required names. Else skip must lead to it. */
	if (by_name && doubt_optional(guess) < 2)
	{
		if (titles > 0)
			sf_guess_option(guess, "skip", psprintf("%lld", (long long) titles));
		admit_others(guess, &labels, false);
	}
}
