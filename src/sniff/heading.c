/*
 * heading.c
 *		Telling titles, the header and the first row apart.
 *
 * A header shows itself by labels: text above a column whose values are numbers or dates. Where all
 * columns are text, the first full row is taken for the header if its words do not recur below.
 */
#include "postgres.h"

#include "sniff/names.h"
#include "sniff/sample.h"

/* How a row's fields compare with their columns, of which only those that are not text count. */
typedef struct Likeness
{
	int labels; /* of another kind */
	int values; /* of the column's kind */
} Likeness;

/* Returns the kind that nearly all of a column's fields have, allowing for a header; else text. */
static SfFieldKind
usual_kind(List *rows, int width, int field)
{
	const SfSampleRow *top = linitial(rows);
	int counts[SF_FIELD_KINDS] = {0};
	SfFieldKind kind;
	int others;
	ListCell *cell;

	foreach (cell, rows)
	{
		const SfSampleRow *row = lfirst(cell);

		/* Files that were joined repeat their header. */
		if (row != top && row->len == top->len && memcmp(row->start, top->start, row->len) == 0)
			continue;
		if (sf_row_width(row) == width &&
			(row->filled > 1 || sf_row_field(row, field)->kind != SF_FIELD_TEXT || width == 1))
			counts[sf_row_field(row, field)->kind]++;
	}
	kind = counts[SF_FIELD_NUMBER] >= counts[SF_FIELD_VALUE] ? SF_FIELD_NUMBER : SF_FIELD_VALUE;
	others =
		counts[SF_FIELD_TEXT] + counts[SF_FIELD_NUMBER] + counts[SF_FIELD_VALUE] - counts[kind];
	return counts[kind] >= Max(others - 1, 1) && others <= 3 + counts[kind] / 5 ? kind
																				: SF_FIELD_TEXT;
}

/* Compares a row with the columns. */
static Likeness
compare(const SfHeading *heading, const SfSampleRow *row)
{
	Likeness likeness = {0};

	for (int i = 0; i < Min(heading->width, sf_row_width(row)); i++)
	{
		SfFieldKind kind = sf_row_field(row, i)->kind;

		if (heading->kinds[i] == SF_FIELD_TEXT || kind < SF_FIELD_TEXT)
			continue;
		likeness.values += kind == heading->kinds[i];
		likeness.labels += kind != heading->kinds[i];
	}
	return likeness;
}

/* Returns whether a row's numbers are rising years, or four or more that count up beside a word. */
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
		long number = strtol(sf_row_field(row, i)->text, &end, 10);

		if (sf_row_field(row, i)->kind != SF_FIELD_NUMBER)
			continue;
		if (*end != '\0' || number <= last)
			return false;
		years &= number >= 1800 && number <= 2200;
		steps &= count++ == 0 || number == last + 1;
		last = number;
	}
	return (years && count >= 2) || (steps && count >= 4 && row->filled > count);
}

/* Returns whether the row at an index names the columns by years or numbers, unlike the next. */
static bool
has_series(List *rows, int index)
{
	return index + 1 < list_length(rows) && is_series(sf_row_at(rows, index)) &&
		   !is_series(sf_row_at(rows, index + 1));
}

/* Returns whether a row has enough fields to be part of the table. */
static bool
is_wide(const SfHeading *heading, const SfSampleRow *row)
{
	return sf_row_width(row) * 2 > heading->width && row->filled >= Min(heading->width, 2);
}

/* Returns whether a row has labels above the columns' values. A data frame's index has none. */
static bool
has_labels(const SfHeading *heading, const SfSampleRow *row)
{
	Likeness likeness = compare(heading, row);

	return likeness.labels > 0 && likeness.labels >= likeness.values &&
		   (is_wide(heading, row) || (sf_row_width(row) == 2 && heading->width == 2 &&
									  sf_row_field(row, 0)->text[0] == '\0'));
}

/* Returns whether a row with labels could be data with odd values, such as <5 among numbers. */
static bool
could_be_data(const SfHeading *heading, const SfSampleRow *row)
{
	int words = 0;

	for (int i = 0; i < Min(heading->width, sf_row_width(row)); i++)
	{
		const SfSampleField *name = sf_row_field(row, i);

		if (heading->kinds[i] != SF_FIELD_TEXT && name->kind == SF_FIELD_TEXT)
			words +=
				strpbrk(name->text, "0123456789") == NULL || isalpha((unsigned char) name->text[0]);
	}
	return compare(heading, row).values > 0 || words == 0;
}

/* Returns whether a row has so many fields filled that it cannot be a title. */
static bool
is_full(const SfHeading *heading, const SfSampleRow *row)
{
	return is_wide(heading, row) && row->filled * 2 > heading->width && row->start[0] != '#' &&
		   (sf_row_width(row) >= heading->width || row->filled > 2);
}

/* Returns whether a second row fills the gaps that the first has beside names that span columns. */
static bool
fills_gaps(const SfHeading *heading, const SfSampleRow *first, const SfSampleRow *second)
{
	int gaps = 0;

	if (sf_row_width(first) != sf_row_width(second) || compare(heading, second).values > 0)
		return false;
	for (int i = 1; i < sf_row_width(first); i++)
	{
		if (sf_row_field(first, i)->kind != SF_FIELD_EMPTY)
			continue;
		if (sf_row_field(second, i)->kind != SF_FIELD_TEXT)
			return false;
		gaps++;
	}
	return gaps >= 2 && second->filled < sf_row_width(second);
}

/* Returns whether the row below the header is more of it: units, or names under a spanning one. */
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
			 (likeness.labels == 1 &&
			  second->filled - sf_count_fields(second, SF_FIELD_MARKER) == 1 &&
			  sf_row_width(second) > 2))) ||
		   fills_gaps(heading, sf_row_at(rows, index), second);
}

/* Returns whether a row is a line of dashes, as psql, sqlcmd and Markdown draw below the header. */
bool
sf_is_rule(const SfSampleRow *row)
{
	bool drawn = false;

	for (int i = 0; i < sf_row_width(row); i++)
	{
		const char *text = sf_row_field(row, i)->text;

		if (text[strspn(text, "-+:")] != '\0')
			return false;
		drawn |= strstr(text, "---") != NULL;
	}
	return drawn;
}

/* Returns whether a row has the table's width, and values but no labels. */
static bool
is_plain_row(const SfHeading *heading, const SfSampleRow *row)
{
	Likeness likeness = compare(heading, row);

	return sf_row_width(row) == heading->width && likeness.values > 0 && likeness.labels == 0;
}

/* Returns whether a row can only be a header, and names about as many fields as the table has. */
static bool
is_whole_header(const SfHeading *heading, const SfSampleRow *row)
{
	return has_labels(heading, row) && !could_be_data(heading, row) &&
		   row->filled >= heading->width - 1 - (heading->width > 2) &&
		   sf_row_width(row) >= heading->width - 1;
}

/*
 * Returns the index of a whole header right above the first run of plain rows, or -1. This finds it
 * below titles of any shape. One that looks like a row, as in a bank statement, counts as a title
 * only if a gap sets the header apart.
 */
static int
find_labels_above_rows(const SfHeading *heading, List *rows)
{
	bool below_row = false;

	for (int i = 0; i + 1 < Min(list_length(rows), SF_MAX_TITLE_LINES); i++)
	{
		const SfSampleRow *row = sf_row_at(rows, i);
		const SfSampleRow *above = sf_row_at(rows, Max(i - 1, 0));
		bool apart = i == 0 || row->below_blank || above->filled == 0;

		if (is_plain_row(heading, row) && is_plain_row(heading, sf_row_at(rows, i + 1)))
			break;
		below_row |= is_plain_row(heading, row);
		if (!is_whole_header(heading, row) || !is_plain_row(heading, sf_row_at(rows, i + 1)))
			continue;

		/* A row of units looks like a header too. */
		if (!apart && (below_row ||
					   (is_whole_header(heading, above) &&
						sf_row_width(above) == sf_row_width(row) && above->filled >= row->filled)))
			break;
		return i;
	}
	return -1;
}

/* Returns the index of the header, or else of the fullest row of labels above the values, or -1. */
static int
find_labels(const SfHeading *heading, List *rows)
{
	int best = find_labels_above_rows(heading, rows);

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

/* Returns whether a row is a title, if no header follows. A row that is merely sparse is not. */
static bool
is_title(const SfHeading *heading, const SfSampleRow *row)
{
	const SfSampleField *first = sf_row_field(row, 0);

	if (row->start[0] == '#' &&
		(heading->width > 1 ? !is_wide(heading, row) : row->start[1] <= ' '))
		return true;
	if (heading->width == 1 || row->filled > 1)
		return pg_strncasecmp(first->text, "sep=", 4) == 0;
	return row->filled == 0 || (first->kind == SF_FIELD_TEXT &&
								(sf_row_width(row) == 1 || heading->kinds[0] != SF_FIELD_TEXT ||
								 pg_strncasecmp(first->text, "sep=", 4) == 0));
}

/* Returns whether a row could be the header of columns of text: its words do not recur below. */
static bool
could_be_names(const SfHeading *heading, List *rows, int index)
{
	const SfSampleRow *row = sf_row_at(rows, index);

	if (compare(heading, row).values > 0 || row->filled * 2 < sf_row_width(row))
		return false;
	for (int field = 0; field < sf_row_width(row); field++)
	{
		const SfSampleField *name = sf_row_field(row, field);
		int repeats = 0;

		if (name->kind > SF_FIELD_TEXT)
			return false;
		for (int i = index + 1; i < list_length(rows) && name->kind == SF_FIELD_TEXT; i++)
			repeats += field < sf_row_width(sf_row_at(rows, i)) &&
					   strcmp(sf_row_field(sf_row_at(rows, i), field)->text, name->text) == 0;
		if (repeats > 1)
			return false;
	}
	return true;
}

/*
 * Returns whether a row has at most one field filled, not its last, as a spreadsheet's title has.
 */
static bool
is_padded_title(const SfSampleRow *row)
{
	return row->filled <= 1 && sf_row_field(row, sf_row_width(row) - 1)->kind == SF_FIELD_EMPTY;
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

/*
 * Returns whether the first field of each row names it, below a header that is one name short. R
 * writes it so: the names are distinct, and are strings or else the rows' numbers.
 */
static bool
has_row_names(const SfHeading *heading, List *rows)
{
	const SfSampleRow *header = sf_row_at(rows, heading->first);
	List *names = NIL;
	bool has_last = false; /* else the header only lacks a trailing delimiter */

	if (heading->nrows != 1 || sf_row_width(header) != heading->width - 1 ||
		(!sf_row_field(header, 0)->quoted &&
		 pg_strcasecmp(sf_row_field(header, 0)->text, "id") == 0))
		return false;
	for (int i = heading->first + 1; i < list_length(rows); i++)
	{
		const SfSampleRow *row = sf_row_at(rows, i);
		const SfSampleField *name = sf_row_field(row, 0);

		if (sf_row_width(row) != heading->width || name->kind == SF_FIELD_EMPTY ||
			!(name->quoted || name->kind == SF_FIELD_TEXT ||
			  name->text[strspn(name->text, "0123456789")] == '\0'))
			return false;
		if (sf_row_field(row, heading->width - 1)->kind != SF_FIELD_EMPTY)
			has_last = true;
		names = lappend(names, name->text);
	}
	return has_last && sf_are_distinct(names);
}

/* Finds where the table starts in some rows, of which there is at least one. */
SfHeading
sf_find_heading(const SfGuess *guess, List *rows)
{
	const SfOptions *given =
		sf_options_parse(sf_with_option(NIL, "header", sf_option_in(guess->given, "header")));
	bool may_have_header = !sf_is_given(guess, "header") || given->header_count > 0;
	SfHeading heading = {.width = sf_usual_width(rows)};
	int labels;

	heading.kinds = palloc(sizeof(SfFieldKind) * heading.width);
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
	heading.row_names = sf_is_given(guess, "row_names")
							? sf_options_parse(guess->options)->row_names
							: has_row_names(&heading, rows);
	return heading;
}

/* Returns the header's names as C strings. A second row gives those that the first lacks. */
List *
sf_read_labels(List *rows, const SfHeading *heading)
{
	const SfSampleRow *first = sf_row_at(rows, heading->first);
	const SfSampleRow *last = sf_row_at(rows, heading->first + Max(heading->nrows - 1, 0));
	List *labels = heading->row_names ? list_make1("") : NIL;

	for (int i = 0; i < sf_row_width(first) && heading->nrows > 0; i++)
	{
		bool below = sf_row_field(first, i)->kind == SF_FIELD_EMPTY && i < sf_row_width(last);

		labels = lappend(labels, sf_row_field(below ? last : first, i)->text);
	}
	return labels;
}
