/*
 * reading.c
 *		Choosing among the readings that the formats propose, by one measure.
 *
 * A reading is a table's options and perhaps its columns. The scan's own reader tries it on the
 * sample, and it scores well if it gives records of one width whose fields look like whole values,
 * and leaves few lines over. If none is convincing, the table has a row of text for each line.
 */
#include "postgres.h"

#include "sniff/log.h"

#define MAX_HEAD_LINES 1000
#define SCORED_ROWS 200

/* How much a title or a note counts beside a row of the table. */
#define TITLE_WEIGHT 0.2

/*
 * Each sets the options and adds all columns, if it knows a file's first lines. Those whose type it
 * does not know are typed by their values. Few files pass for a log by chance, so that reading
 * beats any delimiter if it explains half of the sample. None pass for JSON, whose bad records are
 * errors.
 */
static const struct
{
	const char *format;
	bool (*propose)(SfGuess *guess, const SfFileHead *head);
	double weight;
} formats[] = {{"json", sf_guess_json, 20},
			   {"log", sf_guess_log, 2},
			   {"csv", sf_guess_csvlog, 2},
			   {"fixed", sf_guess_fixed, 0.95}};

/* Returns how much a field looks like one whole value, from 0 to 1. */
static double
score_field(const SfSampleField *field)
{
	const char *comma = strchr(field->text, ',');

	if (field->kind == SF_FIELD_EMPTY)
		return 0.9;
	if (field->quoted)
		return 1;
	if (field->text[0] == '"' || strpbrk(field->text, "\t\x01\x1f") != NULL)
		return 0;
	if (strpbrk(field->text, ";|") != NULL || strstr(field->text, "│") != NULL ||
		strstr(field->text, "  ") != NULL ||
		(comma != NULL && (field->kind == SF_FIELD_TEXT ? comma[1] != ' ' : comma[1] == '\0')))
		return 0.5;
	return 1;
}

/* Scores a row likewise, which should also have the usual width, and adds it to the counts. */
static double
score_row(const SfSampleRow *row, SfMeasure *measure)
{
	int width = sf_row_width(row);
	int nnumbers = sf_count_fields(row, SF_FIELD_NUMBER);
	double sum = 0;
	double score;

	for (int i = 0; i < width; i++)
		sum += score_field(sf_row_field(row, i));
	measure->nnumbers += nnumbers;
	measure->nvalues += nnumbers + sf_count_fields(row, SF_FIELD_VALUE);
	measure->nfitting += width == measure->width;
	measure->nquoted += row->quoted > 0;
	measure->nmalformed += row->malformed;

	/* A file that is cut short within its last quotes has quoting all the same. */
	measure->needs_quotes |=
		row->needs_quotes || (row->refused && !sf_is_multiline(row) && measure->nquoted > 0);
	if (row->refused || (width == 1 && measure->width > 1))
		return row->refused ? 0.1 : 0;
	score = (0.5 + 0.5 * sum / width) * (width == measure->width ? 1 : 0.6);
	return row->malformed ? score * (sf_is_multiline(row) ? 0.1 : 0.7) : score;
}

/* Tries a reading. Rows above the first one of the usual width or below the last count little. */
SfMeasure
sf_measure(const SfSample *sample, const SfOptions *options)
{
	MemoryContext outer = MemoryContextSwitchTo(sf_new_context("reading"));
	List *rows = sf_sample_rows(sample, options, SCORED_ROWS);
	SfMeasure measure = {.nrows = list_length(rows), .width = sf_usual_width(rows)};
	int first = 0;
	int last = measure.nrows - 1;
	int nsplit = 0;
	double sum = 0;
	double weights = 0;

	measure.first_width = rows != NIL ? sf_row_width(sf_row_at(rows, 0)) : 0;
	while (first < last && sf_row_width(sf_row_at(rows, first)) != measure.width)
		first++;
	while (last > first && sf_row_width(sf_row_at(rows, last)) != measure.width)
		last--;
	measure.nbody = last + 1 - first;
	for (int i = 0; i < measure.nrows; i++)
	{
		const SfSampleRow *row = sf_row_at(rows, i);
		bool is_remark =
			sf_row_width(row) != measure.width && sf_comment_prefix(row->start) != NULL;
		double weight = (i < first || i > last || is_remark) && !row->refused ? TITLE_WEIGHT : 1;

		/* A line that is drawn between rows says nothing of their delimiter. */
		weight = sf_row_width(row) == 1 && sf_is_rule(row) ? TITLE_WEIGHT / 10 : weight;
		sum += weight * score_row(row, &measure);
		weights += weight;
		nsplit += sf_row_width(row) > 1 || measure.width == 1;
	}

	/* Quotes that most rows have are no data, even if their fields could do without them. */
	measure.needs_quotes |=
		measure.nquoted * 2 >= measure.nrows && measure.nquoted > measure.nmalformed;
	if (nsplit > 1 || measure.nrows == 1 || (rows != NIL && options->ncolumns > 0))
		measure.score = sum / weights;
	MemoryContextDelete(MemoryContextSwitchTo(outer));
	return measure;
}

/* The lines of a sample. The last is left out if it may be cut short. */
static List *
lines_of(const SfGuess *guess, const SfSample *sample)
{
	const char *comment = sf_option_in(guess->given, "comment");
	int64 number = sample->line;
	List *lines = NIL;

	for (const char *p = sample->text, *eol;
		 list_length(lines) < MAX_HEAD_LINES && (eol = strchr(p, sample->eol)) != NULL;
		 p = eol + 1, number++)
	{
		size_t len = eol - (p += strspn(p, "\f"));

		if (sample->nomitted > 0 && number == sample->gap_line)
			number += sample->nomitted;
		while (len > 0 && p[len - 1] == '\r')
			len--;
		if (strspn(p, " \t\f\x1a") < len && !(comment && strncmp(p, comment, strlen(comment)) == 0))
			lines = lappend(lines, sf_copy_text_line(p, len, number));
	}
	return lines;
}

/* Returns a guess that can be changed while the original stays. */
static SfGuess
copy_guess(const SfGuess *guess)
{
	SfGuess copy = *guess;

	copy.columns = list_copy(guess->columns);
	copy.notices = list_copy(guess->notices);
	return copy;
}

/* Returns whether the caller's options leave room for one of the formats. */
static bool
may_propose(const SfGuess *guess, const char *format)
{
	const char *given = sf_option_in(guess->given, "format");
	const SfOptions *options =
		sf_options_parse(sf_with_option(NIL, "header", sf_option_in(guess->given, "header")));

	if (given != NULL)
		return strcmp(given, format) == 0;

	/* A header says that the file is a table, and one that is matched that it is delimited. */
	return options->header == SF_HEADER_SKIP &&
		   (options->header_count == 0 || strcmp(format, "fixed") == 0) &&
		   sf_options_allow_format(guess->given, format);
}

/*
 * Makes the guess the best reading of a sample. Returns true if that is a dialect, whose records
 * and columns are yet to be found. A format that could not win is not asked.
 */
bool
sf_choose_reading(SfGuess *guess, const SfSample *sample)
{
	SfFileHead head = {sample, lines_of(guess, sample), sf_is_given(guess, "format")};
	SfGuess delimited = copy_guess(guess);
	double rival = -1;

	for (size_t i = 0; i < lengthof(formats); i++)
	{
		SfGuess reading = copy_guess(guess);
		bool is_fixed = formats[i].propose == sf_guess_fixed;
		SfMeasure measure;

		if (!may_propose(guess, formats[i].format))
			continue;
		if (!head.asked && formats[i].weight < 1 &&
			(rival = sf_guess_dialect(&delimited, sample)) >= formats[i].weight)
			continue;

		/* Positions are taken from all rows of all files, but only once the sample's have won. */
		reading.files = is_fixed && !head.asked ? NIL : guess->files;
		if (!formats[i].propose(&reading, &head))
			continue;

		/* A sample that ends within the first record has nothing against a reading. */
		if (!head.asked &&
			(measure = sf_measure(sample, sf_guessed_options(&reading))).nrows > !is_fixed &&
			measure.score * formats[i].weight <= (formats[i].weight < 1 ? rival : 1))
			continue;
		if (reading.files != guess->files)
		{
			reading = copy_guess(guess);
			if (!formats[i].propose(&reading, &head))
				continue;
		}
		*guess = reading;
		return false;
	}
	if (rival < 0)
		sf_guess_dialect(&delimited, sample);
	*guess = delimited;
	return true;
}

/* Makes a guess that has no dialect yet read each line as it is, into one column. */
void
sf_read_as_lines(SfGuess *guess, const SfSample *sample)
{
	SfGuessedColumn *column = sf_guess_typed_column(guess, "line", "text");

	column->label = NULL;
	guess->reads_lines = true;

	/* A line may hold any byte, but a record of csv may not. */
	if (sf_options_allow_format(guess->given, "fixed"))
	{
		sf_guess_option(guess, "format", "fixed");
		sf_guess_option(guess, "trim", "false");
		sf_guess_option(guess, "skip_empty_rows", "false");
		sf_guess_column_option(guess, column, "position", "1");
	}
	else
	{
		sf_guess_option(guess, "delimiter", "\x1f");
		sf_guess_option(guess, "quote", "");
		sf_guess_option(guess, "ignore_control_z", sample->has_control_z ? "true" : NULL);
	}
	sf_add_notice(guess, "no columns were found, so each line is a row of text",
				  "If there are columns, set delimiter, log_format or format 'fixed'. If the first "
				  "line is a name, set header 'true'.");
}
