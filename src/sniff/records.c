/*
 * records.c
 *		Guessing which lines of a sample are records, and how many fields those have.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "sniff/names.h"
#include "sniff/sample.h"

#define SAMPLE_ROWS 1000

/* Returns the usual mark of a comment with which a line starts, or NULL. */
const char *
sf_comment_prefix(const char *line)
{
	/* Some count only before more bytes. The last four start the rules of a boxed table. */
	static const char *const marks[][2] = {{"#", "#"},   {"//", "//"}, {"-- ", "--"}, {"% ", "%"},
										   {"%%", "%"},  {"!", "!"},   {"@", "@"},    {"+--", "+"},
										   {"+-+", "+"}, {"├─", "├"},  {"╠═", "╠"}};

	for (size_t i = 0; i < lengthof(marks); i++)
		if (strncmp(line, marks[i][0], strlen(marks[i][0])) == 0)
			return marks[i][1];
	return NULL;
}

/* Returns whether a line with a comment's mark is a row. None has it twice, or before a space. */
bool
sf_is_marked_record(const SfHeading *heading, const SfSampleRow *row)
{
	char after = row->start[strlen(sf_comment_prefix(row->start))];

	return after > ' ' && after != row->start[0] && row->filled <= heading->width &&
		   sf_reads_as_record(heading, row);
}

/*
 * Sets comment if lines that start as one does are no records, and stand among the rows or are too
 * many for titles. If the header or a row starts with # too, only "# " or "##" can mark them.
 */
static bool
guess_comment(SfGuess *guess, const SfSample *sample, List *rows)
{
	const SfSampleRow *first = NULL;
	const SfSampleRow *header;
	const char *prefix;
	List *unmarked = NIL;
	bool is_among_rows = false;
	bool are_alike = true;
	SfHeading heading;
	int top = 0;

	/* The lines at the top may outnumber the rows, so they have no say in what a row is like. */
	while (top < list_length(rows) && sf_comment_prefix(sf_row_at(rows, top)->start) != NULL)
		top++;
	for (int i = Max(top - 1, 0); i < list_length(rows); i++)
		if (i < top || sf_comment_prefix(sf_row_at(rows, i)->start) == NULL)
			unmarked = lappend(unmarked, list_nth(rows, i));
	if (top == 0 && list_length(unmarked) == list_length(rows))
		return false;
	heading = sf_find_heading(guess, unmarked);
	header = top > 0 && heading.nrows > 0 && heading.first == 0 ? linitial(unmarked) : NULL;
	for (int i = 0; i < list_length(rows); i++)
	{
		const SfSampleRow *row = sf_row_at(rows, i);

		if (sf_comment_prefix(row->start) == NULL || row == header)
			continue;
		guess->hash_rows |= sf_is_marked_record(&heading, row);
		if (sf_is_marked_record(&heading, row) || (sf_has_weak_mark(row) && i >= top) ||
			(first != NULL && row->start[0] != first->start[0]))
			continue;

		/* A row whose key is marked, as in #7,nut, is too near a record to show comments. */
		is_among_rows |= !sf_has_weak_mark(row) && (i > top || guess->hash_rows) &&
						 (sf_row_width(row) != heading.width || row->start[1] == ' ');
		first = first != NULL ? first : row;
		are_alike &= row->start[1] == first->start[1];
	}
	if (first == NULL || (top == list_length(rows) && !guess->hash_rows) ||
		!(is_among_rows || top > SF_MAX_TITLE_LINES / 2 || sample->nomitted > 0))
		return false;

	/* Comments among the rows must go, even if the header has to go with them. */
	prefix = first->start[1] == ' ' ? "# " : "##";
	if (!(guess->hash_rows || (header != NULL && are_alike && header->start[1] != prefix[1])) ||
		strncmp(first->start, prefix, strlen(prefix)) != 0)
	{
		if (guess->hash_rows || (header != NULL && !is_among_rows))
			return false;
		prefix = sf_comment_prefix(first->start);
	}
	for (int i = top > 0; i < list_length(unmarked); i++)
		if (sf_row_width(sf_row_at(unmarked, i)) > 1 &&
			strncmp(sf_row_at(unmarked, i)->start, prefix, strlen(prefix)) == 0)
			prefix = pnstrdup(first->start,
							  strlen(prefix) + pg_encoding_mblen(GetDatabaseEncoding(),
																 first->start + strlen(prefix)));
	if (!sf_guess_option(guess, "comment", prefix))
		return false;
	sf_add_notice(
		guess,
		psprintf("lines that start with \"%s\", such as line %lld, are taken for comments", prefix,
				 (long long) first->line),
		"To read them, set comment to a string that starts no line.");
	return true;
}

/* Sets trim if there are spaces beside quotes, or beside nearly every field that has none. */
static void
guess_trim(SfGuess *guess, List *rows)
{
	int count = 0;
	int padded = 0;
	bool beside_quotes = false;

	for (int row = 0; row < list_length(rows); row++)
		for (int i = 0; i < sf_row_width(sf_row_at(rows, row)); i++)
		{
			const SfSampleField *field = sf_row_field(sf_row_at(rows, row), i);

			beside_quotes |= sf_row_at(rows, row)->pads_quotes;
			count += field->kind != SF_FIELD_EMPTY && ((i > 0 && !field->quoted) || field->padded);
			padded += field->kind != SF_FIELD_EMPTY && field->padded;
		}
	if (beside_quotes || (padded > 1 && padded * 10 >= count * 9))
		sf_guess_option(guess, "trim", "true");
}

/* Sets the options for Excel's formulas, and for a header whose quotes a scan would refuse. */
static void
guess_inner_quotes(SfGuess *guess, List *rows)
{
	for (int i = 0; i < list_length(rows); i++)
	{
		const SfSampleRow *row = sf_row_at(rows, i);

		if (row->formula)
			sf_guess_option(guess, "formula_text", "true");
		if (i == 0 && row->malformed && !sf_is_multiline(row))
			sf_allow_stray_quotes(guess, row->line);
	}
}

/* Sets stray_quotes 'literal' because of a line, and says so. Returns whether that is a change. */
bool
sf_allow_stray_quotes(SfGuess *guess, int64 line)
{
	if (sf_option_in(guess->options, "backslash_escapes") != NULL ||
		!sf_guess_option(guess, "stray_quotes", "literal"))
		return false;
	sf_add_notice(guess,
				  psprintf("%s has a quote inside a quoted field, which is read as data",
						   sf_place(guess, line)),
				  "To refuse such lines, set stray_quotes 'keep'.");
	return true;
}

/*
 * Returns whether records end in a delimiter. A long record whose last field is empty looks the
 * same, so it takes a header that has one too, or far more records with one than without.
 */
static bool
has_trailing_delimiter(const SfSampleLayout *layout)
{
	int width = layout->width;
	int with = 0;
	int without = 0;

	if (width < 2 || (list_length(layout->labels) >= width && *(char *) llast(layout->labels)))
		return false;
	for (int i = 0; i < list_length(layout->body); i++)
	{
		const SfSampleRow *row = sf_row_at(layout->body, i);

		if (sf_row_width(row) >= width && sf_row_field(row, width - 1)->kind != SF_FIELD_EMPTY)
			return false;
		with += sf_row_width(row) >= width;
		without += sf_row_width(row) == width - 1 && row->filled > 1;
	}
	return list_length(layout->labels) == width || with > 3 * without;
}

/* Returns whether some row has just the fields that the header names, or none has more values. */
static bool
header_fits(const SfSampleLayout *layout)
{
	int nlabels = list_length(layout->labels);
	bool has_more = false;

	for (int i = 0; i < list_length(layout->body); i++)
	{
		const SfSampleRow *row = sf_row_at(layout->body, i);

		if (sf_row_width(row) == nlabels && row->filled > 1)
			return true;
		for (int field = nlabels; field < sf_row_width(row); field++)
			has_more |= sf_row_field(row, field)->kind != SF_FIELD_EMPTY;
	}
	return !has_more;
}

/* Returns whether the table is boxed, and has nothing before the first bar of any line. */
static bool
is_framed(const SfSampleLayout *layout)
{
	for (int i = 0; i < list_length(layout->body); i++)
		if (sf_row_width(sf_row_at(layout->body, i)) > 1 &&
			!sf_is_boxed(sf_row_at(layout->body, i)))
			return false;
	return sf_is_boxed(sf_row_at(layout->rows, layout->heading.first));
}

/* Settles the number of columns. Records that are longer than a header that fits are faults. */
static void
guess_width(SfGuess *guess, SfSampleLayout *layout)
{
	int nlabels = list_length(layout->labels);
	const SfOptions *options;

	layout->width = Max(layout->heading.width, nlabels);
	if (has_trailing_delimiter(layout))
		guess->header_trails =
			sf_guess_option(guess, "trailing_delimiter", "true") && nlabels == layout->width;
	options = sf_options_parse(guess->options);
	layout->width -= options->trailing_delimiter && layout->width > 1;
	if (nlabels > 0 && (options->ignore_extra_fields || header_fits(layout)))
		layout->width = Min(layout->width, nlabels);
	layout->labels = list_truncate(layout->labels, layout->width);
	layout->is_framed = is_framed(layout);
}

/* Returns whether the header's first row has a name of its own for each column. */
static bool
has_usable_names(const SfSampleLayout *layout)
{
	const SfSampleRow *first = sf_row_at(layout->rows, layout->heading.first);

	if (list_length(layout->labels) < layout->width || !sf_are_distinct(layout->labels))
		return false;
	for (int i = 0; i < Min(sf_row_width(first), layout->width) && layout->heading.nrows > 1; i++)
		if (strcmp(sf_row_field(first, i)->text, list_nth(layout->labels, i)) != 0)
			return false;
	return true;
}

/* Sets header and skip. Names are best, since they hold when columns move or titles change. */
static void
keep_heading(SfGuess *guess, const SfSampleLayout *layout)
{
	const SfHeading *heading = &layout->heading;
	const SfSampleRow *first = sf_row_at(layout->rows, heading->first);
	bool by_name = heading->nrows > 0 && has_usable_names(layout);

	guess->has_header = heading->nrows > 0;
	guess->hash_rows |= sf_comment_prefix(first->start) != NULL;
	if (guess->has_header &&
		sf_guess_option(guess, "header",
						by_name               ? "names"
						: heading->nrows == 1 ? "true"
											  : psprintf("%d", heading->nrows)) &&
		by_name && heading->nrows > 1)
		sf_guess_option(guess, "skip_after_header", psprintf("%d", heading->nrows - 1));
	by_name = guess->has_header && strcmp(sf_option_in(guess->options, "header"), "names") == 0;
	if (by_name && heading->row_names)
		sf_guess_option(guess, "row_names", "true");

	/* Blank lines are dropped anyway, except where they could be a single column's NULLs. */
	if ((heading->first > 0 || (heading->width == 1 && guess->has_header && first->line > 1)) &&
		!(by_name && layout->width > 1 + layout->is_framed && first->line <= SF_MAX_TITLE_LINES))
		sf_guess_option(guess, "skip", psprintf("%lld", (long long) first->line - 1));
}

/*
 * Sets the options that say which lines of a delimited sample are records, once its dialect is
 * known. The result has no rows if the sample has no whole record.
 */
SfSampleLayout
sf_guess_records(SfGuess *guess, const SfSample *sample)
{
	SfSampleLayout layout = {
		.rows = sf_sample_rows(sample, sf_options_parse(guess->options), SAMPLE_ROWS)};

	if (guess_comment(guess, sample, layout.rows))
		layout.rows = sf_sample_rows(sample, sf_options_parse(guess->options), SAMPLE_ROWS);
	if (layout.rows == NIL)
		return layout;
	layout.heading = sf_find_heading(guess, layout.rows);
	layout.body = list_copy_tail(layout.rows, layout.heading.first + layout.heading.nrows);
	layout.labels = sf_read_labels(layout.rows, &layout.heading);
	guess_trim(guess, list_copy_tail(layout.rows, layout.heading.first));
	if (sf_options_parse(guess->options)->format == SF_FORMAT_CSV)
		guess_inner_quotes(guess, list_copy_tail(layout.rows, layout.heading.first));
	guess_width(guess, &layout);
	if (layout.is_framed)
		sf_guess_option(guess, "trim", "true");
	keep_heading(guess, &layout);
	return layout;
}
