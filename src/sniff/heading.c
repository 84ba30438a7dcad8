/*
 * heading.c
 *		Telling titles, the header and the first row apart.
 */
#include "postgres.h"

#include "sniff/sample.h"

/* How a row's fields compare with their columns, of which only those that are not text count. */
typedef struct Likeness
{
	int labels; /* of another kind */
	int values; /* of the column's kind */
} Likeness;

/* The kind that nearly all of a column's fields have, allowing for a header; else text. */
static SfCellKind
usual_kind(List *rows, int width, int field)
{
	int counts[SF_CELL_KINDS] = {0};
	SfCellKind kind;
	int others;
	ListCell *cell;

	foreach (cell, rows)
	{
		const SfSampleRow *row = lfirst(cell);

		if (sf_row_width(row) > field && sf_row_width(row) * 2 > width &&
			(row->filled > 1 || sf_row_cell(row, field)->kind != SF_CELL_TEXT || width == 1))
			counts[sf_row_cell(row, field)->kind]++;
	}
	kind = counts[SF_CELL_NUMBER] >= counts[SF_CELL_VALUE] ? SF_CELL_NUMBER : SF_CELL_VALUE;
	others = counts[SF_CELL_TEXT] + counts[SF_CELL_NUMBER] + counts[SF_CELL_VALUE] - counts[kind];
	return counts[kind] >= Max(others - 1, 1) && others <= 3 + counts[kind] / 5 ? kind
																				: SF_CELL_TEXT;
}

/* Compares a row with the columns. */
static Likeness
compare(const SfHeading *heading, const SfSampleRow *row)
{
	Likeness likeness = {0};

	for (int i = 0; i < Min(heading->width, sf_row_width(row)); i++)
	{
		SfCellKind kind = sf_row_cell(row, i)->kind;

		if (heading->kinds[i] == SF_CELL_TEXT || kind < SF_CELL_TEXT)
			continue;
		likeness.values += kind == heading->kinds[i];
		likeness.labels += kind != heading->kinds[i];
	}
	return likeness;
}

/* Are a row's numbers two or more rising years, or four or more that count up beside a word? */
static bool
is_series(const SfSampleRow *row)
{
	long last = 0;
	int count = 0;
	bool years = true;
	bool steps = true;

	for (int i = 0; i < sf_row_width(row); i++)
	{
		char *end;
		long number = strtol(sf_row_cell(row, i)->text, &end, 10);

		if (sf_row_cell(row, i)->kind != SF_CELL_NUMBER)
			continue;
		if (*end != '\0' || number <= last)
			return false;
		years &= number >= 1800 && number <= 2200;
		steps &= count++ == 0 || number == last + 1;
		last = number;
	}
	return (years && count >= 2) || (steps && count >= 4 && row->filled > count);
}

/* Does the row at an index name the columns by years or numbers, unlike the next? */
static bool
has_series(List *rows, int index)
{
	return index + 1 < list_length(rows) && is_series(sf_row_at(rows, index)) &&
		   !is_series(sf_row_at(rows, index + 1));
}

/* Has a row enough fields to be part of the table? */
static bool
is_wide(const SfHeading *heading, const SfSampleRow *row)
{
	return sf_row_width(row) * 2 > heading->width && row->filled >= Min(heading->width, 2);
}

/* Has a row labels where the columns have values? A data frame's index column has no label. */
static bool
has_labels(const SfHeading *heading, const SfSampleRow *row)
{
	Likeness likeness = compare(heading, row);

	return likeness.labels > 0 && likeness.labels >= likeness.values &&
		   (is_wide(heading, row) || (sf_row_width(row) == 2 && heading->width == 2 &&
									  sf_row_cell(row, 0)->text[0] == '\0'));
}

/* Could a row with labels be data with a few odd values, such as <5 among numbers? */
static bool
could_be_data(const SfHeading *heading, const SfSampleRow *row)
{
	int words = 0;

	for (int i = 0; i < Min(heading->width, sf_row_width(row)); i++)
	{
		const SfCell *name = sf_row_cell(row, i);

		if (heading->kinds[i] != SF_CELL_TEXT && name->kind == SF_CELL_TEXT)
			words +=
				strpbrk(name->text, "0123456789") == NULL || isalpha((unsigned char) name->text[0]);
	}
	return compare(heading, row).values > 0 || words == 0;
}

/* Has a row so many fields filled that it cannot be a title? */
static bool
is_full(const SfHeading *heading, const SfSampleRow *row)
{
	return is_wide(heading, row) && row->filled * 2 > heading->width && row->start[0] != '#' &&
		   (sf_row_width(row) >= heading->width || row->filled > 2);
}

/* Does the second row fill the gaps that the first leaves beside names that span columns? */
static bool
fills_gaps(const SfHeading *heading, const SfSampleRow *first, const SfSampleRow *second)
{
	int gaps = 0;

	if (sf_row_width(first) != sf_row_width(second) || compare(heading, second).values > 0)
		return false;
	for (int i = 1; i < sf_row_width(first); i++)
	{
		if (sf_row_cell(first, i)->kind != SF_CELL_EMPTY)
			continue;
		if (sf_row_cell(second, i)->kind != SF_CELL_TEXT)
			return false;
		gaps++;
	}
	return gaps >= 2 && second->filled < sf_row_width(second);
}

/* Is the row below the header more of it: units, or the names under a spanning one? */
static bool
has_second_row(const SfHeading *heading, List *rows, int index)
{
	const SfSampleRow *second;
	Likeness likeness;

	if (index + 2 >= list_length(rows))
		return false;
	second = sf_row_at(rows, index + 1);
	likeness = compare(heading, second);
	return (likeness.values == 0 &&
			(likeness.labels >= 2 ||
			 (likeness.labels == 1 && second->filled == 1 && sf_row_width(second) > 2))) ||
		   fills_gaps(heading, sf_row_at(rows, index), second);
}

/* Is a row a line of dashes, such as psql, sqlcmd and Markdown draw below the header? */
bool
sf_is_rule(const SfSampleRow *row)
{
	bool drawn = false;

	for (int i = 0; i < sf_row_width(row); i++)
	{
		const char *text = sf_row_cell(row, i)->text;

		if (text[strspn(text, "-+:")] != '\0')
			return false;
		drawn |= strstr(text, "---") != NULL;
	}
	return drawn;
}

/* A whole header that follows narrower rows and a blank line, as in a bank statement; or -1. */
static int
find_labels_below_summary(const SfHeading *heading, List *rows)
{
	for (int i = 1; i < Min(list_length(rows), SF_MAX_TITLE_LINES); i++)
	{
		const SfSampleRow *above = sf_row_at(rows, i - 1);
		const SfSampleRow *row = sf_row_at(rows, i);

		if (sf_row_width(above) >= heading->width)
			break;
		if (sf_row_width(row) >= heading->width && row->line > above->line + 1 &&
			!above->multiline && has_labels(heading, row) && !could_be_data(heading, row) &&
			row->filled >= heading->width - 1 && row->filled > sf_row_at(rows, 0)->filled)
			return i;
	}
	return -1;
}

/* The fullest row of labels above the first row of values, or -1. */
static int
find_labels(const SfHeading *heading, List *rows)
{
	int best = find_labels_below_summary(heading, rows);

	if (best >= 0)
		return best;
	for (int i = 0; i < Min(list_length(rows), SF_MAX_TITLE_LINES); i++)
	{
		const SfSampleRow *row = sf_row_at(rows, i);

		if (has_labels(heading, row) || (best < 0 && has_series(rows, i)))
		{
			if (best < 0 || row->filled > sf_row_at(rows, best)->filled ||
				sf_row_at(rows, best)->start[0] == '#')
				best = i;
		}
		else if (is_full(heading, row) || (best >= 0 && compare(heading, row).values > 0))
			break;
	}
	return best;
}

/* Is a row a title, if no header follows? A row that is merely sparse is not. */
static bool
is_title(const SfHeading *heading, const SfSampleRow *row)
{
	const SfCell *first = sf_row_cell(row, 0);

	if (row->start[0] == '#' &&
		(heading->width > 1 ? !is_wide(heading, row) : row->start[1] <= ' '))
		return true;
	if (heading->width == 1 || row->filled > 1)
		return pg_strncasecmp(first->text, "sep=", 4) == 0;
	return row->filled == 0 || (first->kind == SF_CELL_TEXT &&
								(sf_row_width(row) == 1 || heading->kinds[0] != SF_CELL_TEXT ||
								 pg_strncasecmp(first->text, "sep=", 4) == 0));
}

/* Could a row be the header of columns of text? Its fields are words that do not recur below. */
static bool
could_be_names(const SfHeading *heading, List *rows, int index)
{
	const SfSampleRow *row = sf_row_at(rows, index);

	if (compare(heading, row).values > 0 || row->filled * 2 < sf_row_width(row))
		return false;
	for (int field = 0; field < sf_row_width(row); field++)
	{
		const SfCell *name = sf_row_cell(row, field);
		int repeats = 0;

		if (name->kind > SF_CELL_TEXT)
			return false;
		for (int i = index + 1; i < list_length(rows) && name->kind == SF_CELL_TEXT; i++)
			repeats += field < sf_row_width(sf_row_at(rows, i)) &&
					   strcmp(sf_row_cell(sf_row_at(rows, i), field)->text, name->text) == 0;
		if (repeats > 1)
			return false;
	}
	return true;
}

/* Has a row at most one field filled, and not its last, as a spreadsheet saves a title? */
static bool
is_padded_title(const SfSampleRow *row)
{
	return row->filled <= 1 && sf_row_cell(row, sf_row_width(row) - 1)->kind == SF_CELL_EMPTY;
}

/* Settles the heading of a file in which no labels stand out. */
static void
settle_without_labels(SfHeading *heading, List *rows, bool may_have_header)
{
	int count = Min(list_length(rows), SF_MAX_TITLE_LINES);
	int full;

	while (heading->first < count - 1 && is_title(heading, sf_row_at(rows, heading->first)))
		heading->first++;
	full = heading->first;
	while (full < count - 1 && is_padded_title(sf_row_at(rows, full)))
		full++;
	if (may_have_header && could_be_names(heading, rows, full))
	{
		heading->first = full;
		heading->nrows = 1;
	}
}

/* Where the table starts in some rows, of which there is at least one. */
SfHeading
sf_find_heading(const SfGuess *guess, List *rows)
{
	const SfOptions *given =
		sf_options_parse(sf_with_option(NIL, "header", sf_option_in(guess->given, "header")));
	bool may_have_header = !sf_is_given(guess, "header") || given->header_count > 0;
	SfHeading heading = {.width = sf_usual_width(rows)};
	int labels;

	heading.kinds = palloc(sizeof(SfCellKind) * heading.width);
	for (int i = 0; i < heading.width; i++)
		heading.kinds[i] = usual_kind(rows, heading.width, i);
	labels = may_have_header ? find_labels(&heading, rows) : -1;
	if (labels > 0 && has_labels(&heading, sf_row_at(rows, labels - 1)) &&
		fills_gaps(&heading, sf_row_at(rows, labels - 1), sf_row_at(rows, labels)))
		labels--;
	if (labels >= 0)
	{
		heading.first = labels;
		heading.nrows = 1 + has_second_row(&heading, rows, labels);
		heading.proven = has_labels(&heading, sf_row_at(rows, labels)) &&
						 !could_be_data(&heading, sf_row_at(rows, labels));
	}
	else
		settle_without_labels(&heading, rows, may_have_header);
	if (heading.nrows == 1 && heading.first + 1 < list_length(rows) &&
		sf_is_rule(sf_row_at(rows, heading.first + 1)))
		heading.nrows = 2;

	if (sf_is_given(guess, "skip") || given->header_count > 1)
		heading.first = 0;
	if (sf_is_given(guess, "header"))
		heading.nrows = (int) Min(given->header_count, list_length(rows) - heading.first);
	else if (labels > heading.first)
		heading.proven = false;
	return heading;
}

/* The header's names as C strings. A second row gives those that the first lacks. */
List *
sf_read_labels(List *rows, const SfHeading *heading)
{
	const SfSampleRow *first = sf_row_at(rows, heading->first);
	const SfSampleRow *last = sf_row_at(rows, heading->first + Max(heading->nrows - 1, 0));
	List *labels = NIL;

	for (int i = 0; i < sf_row_width(first) && heading->nrows > 0; i++)
	{
		bool below = sf_row_cell(first, i)->kind == SF_CELL_EMPTY && i < sf_row_width(last);

		labels = lappend(labels, sf_row_cell(below ? last : first, i)->text);
	}
	return labels;
}

/* The index of a label in a list, as header 'names' compares them; else -1. */
int
sf_find_label(List *labels, const char *label)
{
	ListCell *cell;

	foreach (cell, labels)
		if (pg_strcasecmp(lfirst(cell), label) == 0)
			return foreach_current_index(cell);
	return -1;
}
