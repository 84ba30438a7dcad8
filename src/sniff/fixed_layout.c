/*
 * fixed_layout.c
 *		Telling the titles, header, ruler and footer of aligned text from its rows.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "core/split_words.h"
#include "format/pages.h"
#include "sniff/fixed.h"

/* How often does a line have two blanks in a row between its words? Prose hardly does. */
static int
count_gaps(const SfTextLine *line)
{
	int count = 0;

	for (const char *p = line->text + strspn(line->text, " "); (p = strstr(p, "  ")) != NULL;)
		count += *(p += strspn(p, " ")) != '\0';
	return count;
}

#define is_ruler(line) sf_is_ruler((line)->text, (line)->len)
#define is_spread(line) (count_gaps(line) > 0)

/* The words of a line. */
List *
sf_words_of_line(const SfTextLine *line)
{
	SfFieldSpan spans[SF_MAX_ALIGNED_WORDS];
	uint32 count = sf_split_words(line->text, line->len, spans, SF_MAX_ALIGNED_WORDS);
	List *words = NIL;

	for (uint32 i = 0; i < Min(count, SF_MAX_ALIGNED_WORDS); i++)
		words = lappend(words, pnstrdup(line->text + spans[i].start, spans[i].len));
	return words;
}

/* Are at least half of some lines spread, or indented as numbers that align to the right are? */
bool
sf_lines_are_spread(List *lines)
{
	int count = 0;

	for (int i = 0; i < list_length(lines); i++)
	{
		const SfTextLine *line = sf_text_line(lines, i);

		count +=
			is_spread(line) || (line->text[0] == ' ' && strpbrk(line->text, "0123456789") != NULL);
	}
	return count > 0 && count * 2 >= list_length(lines);
}

/* The index of the ruler below the header, or -1. */
static int
find_ruler(List *lines)
{
	int last = Min(list_length(lines) - 1, SF_MAX_TITLE_LINES);

	for (int i = 1; i <= last; i++)
	{
		const SfTextLine *line = sf_text_line(lines, i);
		const SfTextLine *above = sf_text_line(lines, i - 1);

		/* One below a title underlines that, and one below numbers comes before totals. */
		if (is_ruler(line) && !is_ruler(above) && above->number + 1 == line->number &&
			(list_length(sf_words_of_line(line)) > 1 || is_spread(above)) &&
			(i == 1 || i + SF_MAX_ALIGNED_FOOTER <= list_length(lines) ||
			 strpbrk(above->text, "0123456789") == NULL))
			return i;
	}
	return -1;
}

/* Do a line's first two words start where all of some rows have one start? */
static bool
starts_like_rows(const SfTextLine *line, const SfOverlay *rows)
{
	SfFieldSpan words[2];

	return sf_split_words(line->text, line->len, words, 2) > 1 &&
		   (int) words[1].start < rows->width && rows->at[words[0].start].starts == rows->nlines &&
		   rows->at[words[1].start].starts == rows->nlines;
}

/*
 * Finds the header as in delimited text. The lower lines show the columns: their words if all have
 * as many, and else their positions. A line of prose above rows that are spread is one field.
 */
static SfHeading
find_heading(const SfGuess *guess, List *lines)
{
	List *lower =
		list_truncate(list_copy(lines), list_length(lines) - sf_count_aligned_footer(lines));
	SfOverlay *overlay =
		sf_overlay_of_lines(lower = list_copy_tail(lower, list_length(lower) * 2 / 3), false);
	List *columns =
		overlay->fewest_words < overlay->most_words ? sf_columns_of_overlay(overlay, NULL) : NIL;
	int width = columns != NIL ? list_length(columns) : overlay->most_words;
	bool are_spread = sf_lines_are_spread(lower);
	List *rows = NIL;
	SfHeading heading;

	for (int i = 0; i < list_length(lines); i++)
	{
		const SfTextLine *line = sf_text_line(lines, i);
		SfSampleRow *row = sf_make_row(line->text, line->len, line->number, '\n');
		List *cells = sf_words_of_line(line);

		if (are_spread && count_gaps(line) * 4 < list_length(cells) && line->text[0] != ' ' &&
			!(is_spread(line) && starts_like_rows(line, overlay)) &&
			(list_length(cells) != width || strchr(".:", line->text[line->len - 1]) != NULL ||
			 (i < list_length(lines) / 2 && !is_spread(sf_text_line(lines, i + 1)))))
			cells = list_make1((char *) row->start);
		else if (columns != NIL)
		{
			cells = NIL;
			for (int j = 0; j < width; j++)
				cells = lappend(cells, sf_aligned_text(line, list_nth(columns, j), false));
		}
		for (int j = 0; j < list_length(cells); j++)
			sf_add_field(row, list_nth(cells, j));
		sf_follow_row(row, rows != NIL ? llast(rows) : NULL);
		rows = lappend(rows, row);
	}
	heading = sf_find_heading(guess, rows);

	/* A row with few gaps, or none if its values fill their columns, looks like a title. */
	while (heading.nrows == 0 && heading.first > 0 &&
		   sf_row_at(rows, heading.first)->line == sf_row_at(rows, heading.first - 1)->line + 1 &&
		   (is_spread(sf_text_line(lines, heading.first - 1)) ||
			starts_like_rows(sf_text_line(lines, heading.first - 1), overlay)))
		heading.first--;
	return heading;
}

/*
 * Counts the positions that are filled, and those where a word starts. Lines that align have few.
 */
static int
count_edges(List *lines, bool in_bytes)
{
	SfOverlay *overlay = sf_overlay_of_lines(lines, in_bytes);
	int count = 0;

	for (int i = 0; i <= overlay->width; i++)
		count += (overlay->at[i].starts > 0) + (overlay->at[i].filled > 0);
	return count;
}

/* Has the file been padded by a program that counts bytes? Only the server's can be seen here. */
static bool
counts_bytes(const SfGuess *guess, List *lines)
{
	const char *unit = sf_option_in(guess->given, "width_unit");
	const char *encoding = sf_option_in(guess->options, "encoding");

	if (encoding != NULL && pg_char_to_encoding(encoding) != GetDatabaseEncoding())
		return false;
	if (unit != NULL)
		return pg_strcasecmp(unit, "bytes") == 0;
	return count_edges(lines, true) < count_edges(lines, false);
}

/* Tells the parts of the first lines apart, as far as the caller has not. */
SfAlignedLayout
sf_find_aligned_layout(const SfGuess *guess, List *all)
{
	SfAlignedLayout layout = {0};
	const char *header = sf_option_in(guess->given, "header");
	List *lines = NIL;
	SfHeading heading;
	int ruler;
	int first;

	layout.has_comments = list_length(all) > 1 && !sf_is_given(guess, "comment") &&
						  sf_text_line(all, 0)->text[0] == '#' && !is_ruler(sf_text_line(all, 1));
	for (int i = 0; i < list_length(all); i++)
		if (!layout.has_comments || sf_text_line(all, i)->text[0] != '#')
			lines = lappend(lines, list_nth(all, i));
	if (lines == NIL)
		return layout;

	ruler = find_ruler(lines);
	if (ruler > 0 && header == NULL)
		heading = (SfHeading){.first = sf_is_given(guess, "skip") ? 0 : ruler - 1};
	else
		heading = find_heading(guess, lines);
	first = heading.first;
	layout.nheaders = ruler > 0 && header == NULL ? ruler + 1 - first : heading.nrows;

	if (first > 0 || layout.nheaders > 0)
		layout.skip =
			layout.has_comments && first == 0 ? 0 : sf_text_line(lines, first)->number - 1;
	layout.ruler = ruler > 0 && ruler < first + layout.nheaders ? sf_text_line(lines, ruler) : NULL;
	if (layout.nheaders > 0)
		layout.header = sf_text_line(lines, layout.ruler != NULL ? ruler - 1 : first);
	layout.rows = list_copy_tail(lines, first + layout.nheaders);
	layout.in_bytes = counts_bytes(guess, list_copy_tail(lines, first));
	return layout;
}

/* Is a line a count of rows, such as "(2 rows)" or "22 rows selected."? */
static bool
is_row_count(const SfTextLine *line)
{
	return !is_spread(line) && (line->text[0] == '(' || (isdigit((unsigned char) line->text[0]) &&
														 strstr(line->text, " rows selected")));
}

/* How many of a table's last lines are no rows: what follows a blank line or ruler, or a count. */
int
sf_count_aligned_footer(List *all)
{
	List *lines = list_copy_tail(all, Max(0, list_length(all) - SF_MAX_ALIGNED_FOOTER - 1));
	int nlines = list_length(lines);
	const SfTextLine *last = nlines > 1 ? llast(lines) : NULL;
	int count = last != NULL && is_row_count(last);
	bool are_notes = true;

	for (int i = nlines - 1; i > 0; i--)
	{
		const SfTextLine *line = sf_text_line(lines, i);
		const SfTextLine *above = sf_text_line(lines, i - 1);

		are_notes &= !is_spread(line) && list_length(sf_words_of_line(line)) !=
											 list_length(sf_words_of_line(sf_text_line(lines, 0)));
		if (is_ruler(line) || (are_notes && line->number > above->number + 1))
			count = nlines - i;
	}
	return count;
}
