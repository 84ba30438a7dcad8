/*
 * fixed.c
 *		Recognising text in aligned columns, and choosing between positions and runs of blanks.
 *
 * The first lines decide whether a file is such a table at all. The boundaries are then taken from
 * all its rows, since a boundary that one long value crosses would cut that value without an error.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "sniff/fixed.h"

/* An SfRecordVisitor that keeps the last lines. */
static void
keep_in_tail(void *argument, const SfTextLine *line)
{
	List **tail = argument;

	*tail = lappend(*tail, sf_copy_text_line(line->text, line->len, line->number));
	if (list_length(*tail) > SF_MAX_ALIGNED_FOOTER + 1)
	{
		pfree(linitial(*tail));
		*tail = list_delete_first(*tail);
	}
}

/* Do the columns give each of most rows single values, not several numbers or spread words? */
static bool
columns_are_clean(const SfAlignedLayout *layout, List *columns, bool in_bytes)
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

			CHECK_FOR_INTERRUPTS();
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
choose_split(const SfAlignedLayout *layout, const SfOverlay *rows, List **columns)
{
	int nwords = rows->most_words;
	bool is_uniform =
		rows->fewest_words == nwords && nwords > 1 && nwords <= SF_MAX_ALIGNED_WORDS &&
		(layout->header == NULL || list_length(sf_words_of_line(layout->header)) == nwords);
	int count;

	/* A ruler tells the positions, unless it is one long run. */
	*columns = layout->ruler != NULL && !rows->has_tabs ? sf_columns_of_ruler(layout->ruler) : NIL;
	if (list_length(*columns) <= 1 && !rows->has_tabs)
		*columns = sf_columns_of_overlay(rows, layout->header);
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
guess_frame(SfGuess *guess, const SfAlignedLayout *layout)
{
	List *tail = NIL;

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
		guess_count(guess, "skip_footer", sf_count_aligned_footer(tail));
}

/* An SfRecordVisitor that wants a line with the given one's number to have words where that has. */
static void
compare_heading(void *argument, const SfTextLine *line)
{
	const SfTextLine *first = argument;
	SfOverlay *both;

	if (line->number != first->number)
		return;
	both = sf_overlay_of_lines(list_make2((void *) first, (void *) line), false);
	for (int i = 0; i < both->width; i++)
		if (both->at[i].starts == 1)
			ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
							errmsg("columns are not at the same positions as in the first file"),
							errdetail("Line %lld differs.", (long long) line->number),
							errhint("Make a table for each layout.")));
	pfree(both);
}

/*
 * Refuses files whose headers are laid out differently, since the same positions would cut values.
 */
static void
check_other_files(SfGuess *guess, const SfAlignedLayout *layout)
{
	const SfTextLine *line = layout->ruler != NULL ? layout->ruler : layout->header;
	List *options = guess->options;
	int64 sample_rows = guess->sample_rows;

	if (line == NULL)
		return;
	guess->options = sf_with_option(sf_with_option(options, "header", NULL), "skip_footer", NULL);
	guess->sample_rows = line->number;
	for (int i = 1; i < list_length(guess->files); i++)
		sf_visit_records(guess, list_make1(list_nth(guess->files, i)), "fixed", compare_heading,
						 (void *) line);
	guess->options = options;
	guess->sample_rows = sample_rows;
}

/* Adds the columns at their positions, and lists those for a notice. */
static void
add_positioned_columns(SfGuess *guess, const SfAlignedLayout *layout, List *columns,
					   StringInfo text)
{
	appendStringInfo(text, "columns start at %s", layout->in_bytes ? "bytes" : "characters");
	if (layout->in_bytes)
		sf_guess_option(guess, "width_unit", "bytes");
	for (int i = 0; i < list_length(columns); i++)
	{
		const SfAlignedColumn *place = list_nth(columns, i);
		SfGuessedColumn *column = sf_guess_column(
			guess,
			layout->header ? sf_aligned_text(layout->header, place, layout->in_bytes) : NULL);

		column->options = sf_with_option(NIL, "position", psprintf("%d", place->start + 1));
		if (place->end != PG_INT32_MAX)
			column->options =
				sf_with_option(column->options, "width", psprintf("%d", place->end - place->start));
		appendStringInfo(text, "%s %d", i > 0 ? "," : "", place->start + 1);
	}
}

/* Adds the columns that choose_split has found, and says what has been chosen. */
static void
add_columns(SfGuess *guess, const SfAlignedLayout *layout, List *columns, int count)
{
	const char *footer = sf_option_in(guess->options, "skip_footer");
	List *labels = layout->header != NULL ? sf_words_of_line(layout->header) : NIL;
	StringInfoData text;

	initStringInfo(&text);
	if (columns != NIL)
		add_positioned_columns(guess, layout, columns, &text);
	else
	{
		for (int i = 0; i < count; i++)
			sf_guess_column(guess, labels != NIL ? list_nth(labels, i) : NULL)->options = NIL;
		appendStringInfo(&text, "%d columns are separated by runs of blanks", count);
	}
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

/* Proposes a reading. If the guess has no files, that is from the sample alone. */
bool
sf_guess_fixed(SfGuess *guess, const SfFileHead *head)
{
	SfAlignedLayout layout = sf_find_aligned_layout(guess, head->lines);
	int nfooters = head->sample->whole ? sf_count_aligned_footer(layout.rows) : 0;
	List *sample_rows = list_truncate(list_copy(layout.rows), list_length(layout.rows) - nfooters);
	SfOverlay *rows;
	List *columns;
	int count;

	if (!head->asked && layout.ruler == NULL &&
		(list_length(sample_rows) + layout.nheaders < 2 || !sf_lines_are_spread(sample_rows)))
		return false;
	guess_frame(guess, &layout);
	rows = sf_overlay_of_lines(guess->files == NIL ? sample_rows : NIL, layout.in_bytes);
	sf_visit_records(guess, guess->files, "fixed", sf_overlay_add, rows);
	count = choose_split(&layout, rows, &columns);
	if (count == 0 && head->asked)
		ereport(ERROR,
				(errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				 errmsg("no boundaries between columns can be seen in the file"),
				 errhint("Declare the table, with a position and a width for each column.")));
	if (columns != NIL)
		check_other_files(guess, &layout);
	if (count > 0)
		add_columns(guess, &layout, columns, count);
	return count > 0;
}
