/*
 * fixed_layout.c
 *		Telling the titles, header, ruler and footer of aligned text from its rows.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "core/split_words.h"
#include "format/pages.h"
#include "sniff/fixed_layout.h"

#define MAX_TITLE_LINES 20
#define FIRST_YEAR 1900
#define LAST_YEAR 2100

/* Is a line nothing but dashes or the like, perhaps in several runs? */
static bool
is_ruler(const SfTextLine *line)
{
	return sf_is_ruler(line->text, line->len);
}

/* Does a line have two blanks in a row between its words? Prose does not. */
bool
sf_line_is_spread(const SfTextLine *line)
{
	const char *gap = strstr(line->text + strspn(line->text, " "), "  ");

	return gap != NULL && gap[strspn(gap, " ")] != '\0';
}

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

/* How many words of a text look like numbers, dates or times? */
static int
count_numbers(const char *text)
{
	int count = 0;

	for (const char *p = text; *(p += strspn(p, " \t")) != '\0'; p += strcspn(p, " \t"))
	{
		int nletters = 0;

		for (size_t i = strcspn(p, " \t"); i > 0; i--)
			nletters += isalpha((unsigned char) p[i - 1]) != 0;
		count += isdigit((unsigned char) p[strspn(p, "+-.$")]) && nletters <= 2;
	}
	return count;
}

/* Could a line be a header? Its only numbers may be years that follow each other, after a label. */
static bool
has_labels(const SfTextLine *line)
{
	List *words = sf_words_of_line(line);
	int nnumbers = count_numbers(line->text);
	int nyears = 0;
	long previous = 0;

	for (int i = 1; i < list_length(words); i++)
	{
		const char *word = list_nth(words, i);
		long year = strlen(word) == 4 ? strtol(word, NULL, 10) : 0;

		nyears += year >= FIRST_YEAR && year <= LAST_YEAR && (nyears == 0 || year == previous + 1);
		previous = year;
	}
	return nnumbers == 0 || (nyears > 1 && nyears == nnumbers);
}

/* Are at least half of some lines spread, or indented as numbers that align to the right are? */
bool
sf_lines_are_spread(List *lines)
{
	int count = 0;

	for (int i = 0; i < list_length(lines); i++)
	{
		const SfTextLine *line = sf_text_line(lines, i);

		count += sf_line_is_spread(line) || (line->text[0] == ' ' && count_numbers(line->text) > 1);
	}
	return count > 0 && count * 2 >= list_length(lines);
}

/* The index of the ruler below the header, or -1. */
static int
find_ruler(List *lines)
{
	int last = Min(list_length(lines) - 1, MAX_TITLE_LINES);

	for (int i = 1; i <= last; i++)
	{
		const SfTextLine *line = sf_text_line(lines, i);
		const SfTextLine *above = sf_text_line(lines, i - 1);

		/* One below a title underlines that, and one below numbers comes before totals. */
		if (is_ruler(line) && !is_ruler(above) && above->number + 1 == line->number &&
			(list_length(sf_words_of_line(line)) > 1 || sf_line_is_spread(above)) &&
			(i == 1 || has_labels(above)))
			return i;
	}
	return -1;
}

/* The number of lines above a table that has no ruler: those before a blank line, and prose. */
static int
count_titles(List *lines)
{
	int nlines = list_length(lines);
	int count = 0;

	for (int i = 1; i * 2 <= nlines && i <= MAX_TITLE_LINES; i++)
		if (sf_text_line(lines, i)->number > sf_text_line(lines, i - 1)->number + 1 &&
			!sf_line_is_spread(sf_text_line(lines, i - 1)) &&
			list_length(sf_words_of_line(sf_text_line(lines, i - 1))) !=
				list_length(sf_words_of_line(sf_text_line(lines, i))))
			count = i;
	if (!sf_lines_are_spread(lines))
		return count;
	while (count + 2 < nlines && count < MAX_TITLE_LINES &&
		   !sf_line_is_spread(sf_text_line(lines, count)) &&
		   list_length(sf_words_of_line(sf_text_line(lines, count))) !=
			   list_length(sf_words_of_line(llast(lines))) &&
		   list_length(sf_words_of_line(sf_text_line(lines, count))) !=
			   list_length(sf_words_of_line(sf_text_line(lines, count + 1))))
		count++;
	return count;
}

/* Lays some lines on top of each other. */
SfOverlay *
sf_overlay_of_lines(List *lines, bool in_bytes)
{
	SfOverlay *overlay = sf_overlay_create(in_bytes);

	for (int i = 0; i < list_length(lines); i++)
		sf_overlay_add(overlay, sf_text_line(lines, i));
	return overlay;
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
	int ruler;
	int first = 0;

	layout.has_comments = list_length(all) > 1 && !sf_is_given(guess, "comment") &&
						  sf_text_line(all, 0)->text[0] == '#' && !is_ruler(sf_text_line(all, 1));
	for (int i = 0; i < list_length(all); i++)
		if (!layout.has_comments || sf_text_line(all, i)->text[0] != '#')
			lines = lappend(lines, list_nth(all, i));
	if (lines == NIL)
		return layout;

	ruler = find_ruler(lines);
	if (!sf_is_given(guess, "skip"))
		first = ruler > 0 ? ruler - 1 : count_titles(lines);
	if (header != NULL)
		layout.nheaders =
			(int) Min(sf_options_parse(sf_with_option(NIL, "header", header))->header_count,
					  list_length(lines) - first);
	else if (ruler > 0)
		layout.nheaders = ruler + 1 - first;
	else
		layout.nheaders = has_labels(sf_text_line(lines, first));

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
	return !sf_line_is_spread(line) &&
		   (line->text[0] == '(' ||
			(isdigit((unsigned char) line->text[0]) && strstr(line->text, " rows selected")));
}

/* How many of a table's last lines are no rows: what follows a blank line or ruler, or a count. */
int
sf_count_aligned_footer(List *lines)
{
	int nlines = list_length(lines);
	const SfTextLine *last = nlines > 1 ? llast(lines) : NULL;
	int count = last != NULL && is_row_count(last);
	bool are_notes = true;

	for (int i = nlines - 1; i > 0; i--)
	{
		const SfTextLine *line = sf_text_line(lines, i);
		const SfTextLine *above = sf_text_line(lines, i - 1);

		are_notes &=
			!sf_line_is_spread(line) && list_length(sf_words_of_line(line)) !=
											list_length(sf_words_of_line(sf_text_line(lines, 0)));
		if (is_ruler(line) || (are_notes && line->number > above->number + 1))
			count = nlines - i;
	}
	return count;
}
