/*
 * fixed.c
 *		Recognising text in aligned columns: its titles, header, ruler and footer, and whether its
 *		fields are better found by position or at runs of blanks.
 *
 * The first lines decide whether a file is such a table at all. The boundaries are then taken from
 * all its rows, since a boundary that one long value crosses would cut that value without an error.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "core/split_words.h"
#include "sniff/fixed.h"
#include "sniff/fixed_columns.h"

#define MAX_TITLE_LINES 20
#define MAX_FOOTER_LINES 4
#define MAX_WORDS 1600

/* The parts of a file's first lines. */
typedef struct Layout
{
	bool has_comments;
	int64 skip; /* physical lines */
	int nheaders;
	const SfTextLine *header; /* or NULL */
	const SfTextLine *ruler;  /* or NULL */
	List *rows;
	bool in_bytes;
} Layout;

/* The last lines of a file. */
typedef struct Tail
{
	List *lines;
} Tail;

/* Is a line nothing but dashes or the like, perhaps in several runs? */
static bool
is_ruler(const SfTextLine *line)
{
	return strspn(line->text, "-=_ ") == line->len &&
		   (strstr(line->text, "--") || strstr(line->text, "==") || strstr(line->text, "__"));
}

/* Does a line have two blanks in a row between its words? Prose does not. */
static bool
is_spread(const SfTextLine *line)
{
	const char *gap = strstr(line->text + strspn(line->text, " "), "  ");

	return gap != NULL && gap[strspn(gap, " ")] != '\0';
}

/* The words of a line. */
static List *
words_of(const SfTextLine *line)
{
	SfFieldSpan spans[MAX_WORDS];
	uint32 count = sf_split_words(line->text, line->len, spans, MAX_WORDS);
	List *words = NIL;

	for (uint32 i = 0; i < Min(count, MAX_WORDS); i++)
		words = lappend(words, pnstrdup(line->text + spans[i].start, spans[i].len));
	return words;
}

/* How many words of a text begin as numbers and dates do? */
static int
count_numbers(const char *text)
{
	int count = 0;

	for (const char *p = text; *(p += strspn(p, " \t")) != '\0'; p += strcspn(p, " \t"))
		count += isdigit((unsigned char) p[strspn(p, "+-.$")]) != 0;
	return count;
}

/* Are at least half of some lines spread, or indented as numbers that align to the right are? */
static bool
are_spread(List *lines)
{
	int count = 0;

	for (int i = 0; i < list_length(lines); i++)
	{
		const SfTextLine *line = sf_text_line(lines, i);

		count += is_spread(line) || (line->text[0] == ' ' && count_numbers(line->text) > 1);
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
			(list_length(words_of(line)) > 1 || is_spread(above)) &&
			(i == 1 || count_numbers(above->text) == 0))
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
			!is_spread(sf_text_line(lines, i - 1)) &&
			list_length(words_of(sf_text_line(lines, i - 1))) !=
				list_length(words_of(sf_text_line(lines, i))))
			count = i;
	if (!are_spread(lines))
		return count;
	while (
		count + 2 < nlines && count < MAX_TITLE_LINES && !is_spread(sf_text_line(lines, count)) &&
		list_length(words_of(sf_text_line(lines, count))) != list_length(words_of(llast(lines))) &&
		list_length(words_of(sf_text_line(lines, count))) !=
			list_length(words_of(sf_text_line(lines, count + 1))))
		count++;
	return count;
}

/* Lays some lines on top of each other. */
static SfOverlay *
overlay_of(List *lines, bool in_bytes)
{
	SfOverlay *overlay = sf_overlay_create(in_bytes);

	for (int i = 0; i < list_length(lines); i++)
		sf_overlay_add(overlay, sf_text_line(lines, i));
	return overlay;
}

/* Counts the positions that are filled, and those where a word starts. Lines that align have few.
 */
static int
count_edges(List *lines, bool in_bytes)
{
	SfOverlay *overlay = overlay_of(lines, in_bytes);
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
static Layout
find_layout(const SfGuess *guess, List *all)
{
	Layout layout = {0};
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
		layout.nheaders = count_numbers(sf_text_line(lines, first)->text) == 0;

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

/* How many of a table's last lines are no rows: what follows a blank line or a ruler, or a count.
 */
static int
count_footer(const Tail *tail)
{
	int nlines = list_length(tail->lines);
	const SfTextLine *last = nlines > 1 ? llast(tail->lines) : NULL;
	int count = last != NULL && last->text[0] == '(' && !is_spread(last);
	bool are_notes = true;

	for (int i = nlines - 1; i > 0; i--)
	{
		const SfTextLine *line = sf_text_line(tail->lines, i);
		const SfTextLine *above = sf_text_line(tail->lines, i - 1);

		are_notes &= !is_spread(line) && list_length(words_of(line)) !=
											 list_length(words_of(sf_text_line(tail->lines, 0)));
		if (is_ruler(line) || (are_notes && line->number > above->number + 1))
			count = nlines - i;
	}
	return count;
}

/* An SfRecordVisitor that keeps the last lines. */
static void
keep_in_tail(void *argument, const SfTextLine *line)
{
	Tail *tail = argument;

	tail->lines = lappend(tail->lines, sf_copy_text_line(line->text, line->len, line->number));
	if (list_length(tail->lines) > MAX_FOOTER_LINES + 1)
	{
		pfree(linitial(tail->lines));
		tail->lines = list_delete_first(tail->lines);
	}
}

/* The columns by position. A ruler tells them, unless it is one long run. */
static List *
find_columns(const Layout *layout, const SfOverlay *rows)
{
	List *columns = layout->ruler != NULL ? sf_columns_of_ruler(layout->ruler) : NIL;

	return list_length(columns) > 1 ? columns : sf_columns_of_overlay(rows, layout->header);
}

/* Do the columns give each of most rows single values, not several numbers or spread words? */
static bool
columns_are_clean(const Layout *layout, List *columns, bool in_bytes)
{
	int nmixed = 0;

	for (int i = 0; i < list_length(layout->rows); i++)
		for (int j = 0; j < list_length(columns); j++)
		{
			char *text =
				sf_aligned_text(sf_text_line(layout->rows, i), list_nth(columns, j), in_bytes);
			bool is_mixed =
				strstr(text, "  ") != NULL ||
				(strchr(text, ' ') != NULL && text[strspn(text, "0123456789+-.eE ")] == '\0');

			pfree(text);
			nmixed += is_mixed;
			if (is_mixed)
				break;
		}
	return nmixed * 2 < Max(1, list_length(layout->rows));
}

/*
 * Chooses how to split the rows. Returns the number of columns, or 0 if they are no table, and sets
 * *columns to their positions, or to NIL to split at blanks.
 */
static int
choose_split(const Layout *layout, const SfOverlay *rows, List **columns)
{
	int nwords = rows->most_words;
	bool is_uniform = rows->fewest_words == nwords && nwords > 1 && nwords <= MAX_WORDS &&
					  (layout->header == NULL || list_length(words_of(layout->header)) == nwords);
	int count;

	*columns = rows->has_tabs ? NIL : find_columns(layout, rows);
	count = list_length(*columns);

	/* Where both ways agree, a header suggests a report, and bare values a program's output. */
	if (count > 1 &&
		(layout->ruler != NULL || columns_are_clean(layout, *columns, rows->in_bytes)) &&
		(!is_uniform || (layout->header != NULL ? count == nwords : count != nwords)))
		return count;
	*columns = NIL;
	return is_uniform ? nwords : 0;
}

/* Sets a table option to a number, unless that is zero. */
static void
guess_count(SfGuess *guess, const char *name, int64 count)
{
	if (count > 0)
		sf_guess_option(guess, name, psprintf("%lld", (long long) count));
}

/* Sets the options for all that is not a row. */
static void
guess_frame(SfGuess *guess, const Layout *layout)
{
	Tail tail = {0};

	sf_guess_option(guess, "format", "fixed");
	if (layout->has_comments)
		sf_guess_option(guess, "comment", "#");
	if (!sf_is_given(guess, "skip"))
		guess_count(guess, "skip", layout->skip);
	if (layout->nheaders == 1)
		sf_guess_option(guess, "header", "true");
	else
		guess_count(guess, "header", layout->nheaders);
	if (!sf_is_given(guess, "skip_footer") && guess->files != NIL &&
		sf_visit_records(guess, list_make1(linitial(guess->files)), "fixed", keep_in_tail, &tail))
		guess_count(guess, "skip_footer", count_footer(&tail));
}

/* Adds the columns at their positions, and returns those for a notice. */
static char *
add_positioned_columns(SfGuess *guess, const Layout *layout, List *columns)
{
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfo(&text, "columns start at %s", layout->in_bytes ? "bytes" : "characters");
	if (layout->in_bytes)
		sf_guess_option(guess, "width_unit", "bytes");
	for (int i = 0; i < list_length(columns); i++)
	{
		const SfAlignedColumn *place = list_nth(columns, i);
		char *label =
			layout->header ? sf_aligned_text(layout->header, place, layout->in_bytes) : NULL;
		SfGuessedColumn *column = sf_guess_typed_column(guess, label, NULL);

		column->options = sf_with_option(NIL, "position", psprintf("%d", place->start + 1));
		if (place->end != PG_INT32_MAX)
			column->options =
				sf_with_option(column->options, "width", psprintf("%d", place->end - place->start));
		appendStringInfo(&text, "%s %d", i > 0 ? "," : "", place->start + 1);
	}
	return text.data;
}

/* Adds the columns that blanks separate, and returns that for a notice. */
static char *
add_word_columns(SfGuess *guess, const Layout *layout, int count)
{
	List *labels = layout->header != NULL ? words_of(layout->header) : NIL;

	for (int i = 0; i < count; i++)
		sf_guess_typed_column(guess, labels != NIL ? list_nth(labels, i) : NULL, NULL)->options =
			NIL;
	return psprintf("%d columns are separated by runs of blanks", count);
}

/* Says what has been chosen. */
static void
tell_choice(SfGuess *guess, const Layout *layout, const char *columns)
{
	const char *footer = sf_option_in(guess->options, "skip_footer");
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfoString(&text, columns);
	if (layout->header != NULL)
		appendStringInfo(&text, "; line %lld is the header", (long long) layout->header->number);
	if (layout->skip > 0 && !sf_is_given(guess, "skip"))
		appendStringInfo(&text, "; lines skipped at the top: %lld", (long long) layout->skip);
	if (footer != NULL && !sf_is_given(guess, "skip_footer"))
		appendStringInfo(&text, "; lines skipped at the end: %s", footer);
	sf_add_notice(guess, text.data,
				  "If that is wrong, set position and width on the columns, or header, skip or "
				  "skip_footer on the table.");
}

/* Do the first lines look like a table? Their last few may be a footer, and are left out. */
static bool
looks_aligned(const Layout *layout, bool is_whole)
{
	Tail tail = {
		list_copy_tail(layout->rows, Max(0, list_length(layout->rows) - MAX_FOOTER_LINES - 1))};
	List *rows = list_truncate(list_copy(layout->rows),
							   list_length(layout->rows) - (is_whole ? count_footer(&tail) : 0));
	List *columns;

	if (layout->ruler == NULL && (list_length(rows) + layout->nheaders < 2 || !are_spread(rows)))
		return false;
	return choose_split(layout, overlay_of(rows, layout->in_bytes), &columns) > 0;
}

/* A recogniser. */
bool
sf_guess_fixed(SfGuess *guess, const SfFileHead *head)
{
	Layout layout = find_layout(guess, head->lines);
	List *options = guess->options;
	SfOverlay *rows;
	List *columns;
	int count;

	if (!head->asked && !looks_aligned(&layout, head->sample->whole))
		return false;
	guess_frame(guess, &layout);
	if (guess->files == NIL)
		return true;

	rows = sf_overlay_create(layout.in_bytes);
	sf_visit_records(guess, guess->files, "fixed", sf_overlay_add, rows);
	count = choose_split(&layout, rows, &columns);
	if (count == 0 && head->asked)
		ereport(ERROR,
				(errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				 errmsg("no boundaries between columns can be seen in the file"),
				 errhint("Declare the table, with a position and a width for each column.")));
	if (count == 0)
		guess->options = options;
	else
		tell_choice(guess, &layout,
					columns != NIL ? add_positioned_columns(guess, &layout, columns)
								   : add_word_columns(guess, &layout, count));
	return count > 0;
}
