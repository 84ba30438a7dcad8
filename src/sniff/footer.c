/*
 * footer.c
 *		Finding notes and totals below the last row.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "common/printable.h"
#include "format/words.h"
#include "input/files.h"
#include "sniff/sample.h"

#define MOST_FOOTER_LINES 20

typedef enum Verdict
{
	DATA,
	EMPTY,
	NOTE,
	TOTALS,
	PERHAPS_TOTALS
} Verdict;

typedef struct Footer
{
	int nlines;
	const char *first_line;
	const char *totals; /* a last row that is kept, though it could be totals */
} Footer;

/* How many of a row's fields are of a kind. */
static int
count_cells(const SfSampleRow *row, SfCellKind kind)
{
	int count = 0;

	for (int i = 0; i < sf_row_width(row); i++)
		count += sf_row_cell(row, i)->kind == kind;
	return count;
}

/* Has a row a number, and a word for a sum? */
bool
sf_has_totals(const SfSampleRow *row)
{
	for (int i = 0; i < sf_row_width(row); i++)
		if (sf_says_total(sf_row_cell(row, i)->text, false))
			return count_cells(row, SF_CELL_NUMBER) > 0;
	return false;
}

/* A row is surely totals if the word stands in a column of values, or beside only sums and gaps. */
static Verdict
judge_totals(const SfSampleRow *row, const SfHeading *heading)
{
	if (!sf_has_totals(row))
		return DATA;
	if (count_cells(row, SF_CELL_TEXT) == 1 && sf_says_total(sf_row_cell(row, 0)->text, true) &&
		(heading->kinds[0] != SF_CELL_TEXT || row->filled < heading->width))
		return TOTALS;
	return PERHAPS_TOTALS;
}

/* A note fills only the first field, with text that the first column would not have. */
static Verdict
judge_row(const SfSampleRow *row, const SfHeading *heading)
{
	const SfCell *first = sf_row_cell(row, 0);

	if (row->filled == 0)
		return EMPTY;
	if (row->filled > 1)
		return judge_totals(row, heading);
	if (first->kind != SF_CELL_TEXT || heading->width == 1)
		return DATA;
	if (heading->kinds[0] != SF_CELL_TEXT || strstr(first->text, ": ") != NULL ||
		(sf_row_width(row) == 1 && strpbrk(first->text, " `=*") != NULL))
		return NOTE;
	return DATA;
}

/* Cuts the last line off a sample, and returns it; NULL if it is the first, which is no footer. */
static char *
cut_last_line(SfSample *tail)
{
	char *end = memrchr(tail->text, tail->eol, tail->len);

	if (end == NULL)
		return NULL;
	*end = '\0';
	tail->len = end - tail->text;
	return end + 1;
}

/* Could a line be the end of a record that began on an earlier one? */
static bool
has_odd_quotes(const char *line, char quote)
{
	bool odd = false;

	for (const char *p = line; *p != '\0'; p++)
		odd ^= *p == quote;
	return odd;
}

/* The footer of the guess's file. Empty rows are part of it only if they stand above a note. */
static Footer
find_footer(const SfGuess *guess, const SfSyntax *syntax, const SfHeading *heading)
{
	SfSample tail = sf_sample_tail(guess);
	Footer footer = {0};
	int count = 0;
	char *line;

	while ((line = cut_last_line(&tail)) != NULL && !has_odd_quotes(line, syntax->quote))
	{
		SfSample one = {line, strlen(line), true, tail.eol, 1};
		List *rows = sf_sample_rows(&one, syntax, 1);
		Verdict verdict = rows == NIL ? EMPTY : judge_row(linitial(rows), heading);

		if (strncmp(line, "\\.", 2) == 0 || count == MOST_FOOTER_LINES)
			return (Footer){0};
		if (verdict == PERHAPS_TOTALS)
			footer.totals = sf_excerpt(line, strcspn(line, "\r"));
		if (verdict == DATA || verdict == PERHAPS_TOTALS)
			return footer;
		count += line[strspn(line, " \r")] != '\0';
		if (verdict != EMPTY)
			footer.first_line = sf_excerpt(line, strcspn(line, "\r"));
		if (footer.first_line != NULL)
			footer.nlines = count;
	}
	return line == NULL ? (Footer){0} : footer;
}

/* How many of some last lines a pattern's other files can spare too. */
static int
count_spare_lines(const SfGuess *guess, const SfSyntax *syntax, const SfHeading *heading, int spare)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw footer", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	SfGuess other = *guess;
	ListCell *cell;

	foreach (cell, guess->files)
	{
		int nlines;

		other.path = ((SfFile *) lfirst(cell))->path;
		if (spare == 0 || other.path == guess->path || ((SfFile *) lfirst(cell))->size == 0)
			continue;
		nlines = find_footer(&other, syntax, heading).nlines;
		spare = Min(spare, nlines);
		MemoryContextReset(context);
	}
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(context);
	return spare;
}

/* Sets skip_footer to the lines that every file can spare. */
void
sf_guess_footer(SfGuess *guess, const SfSyntax *syntax, const SfHeading *heading)
{
	Footer footer;
	int spare;

	if (sf_is_given(guess, "skip_footer"))
		return;
	footer = find_footer(guess, syntax, heading);
	spare = count_spare_lines(guess, syntax, heading, footer.nlines);
	guess->totals_doubted = spare < footer.nlines || footer.totals != NULL;
	if (spare > 0 && sf_guess_option(guess, "skip_footer", psprintf("%d", spare)))
		sf_add_notice(guess,
				 psprintf("the last %s taken for a footer: \"%s\"",
						  spare == 1 ? "line is" : psprintf("%d lines are", spare),
						  footer.first_line),
				 "To read to the end, set skip_footer '0'.");
	if (spare < footer.nlines)
		sf_add_notice(
			guess,
			psprintf("\"%s\" is kept, as not all files end in such a footer", footer.first_line),
			"To drop the last lines of every file, set skip_footer.");
	if (footer.totals != NULL)
		sf_add_notice(guess,
				 psprintf("the last row is kept, but may hold totals: \"%s\"", footer.totals),
				 psprintf("To leave it out, set skip_footer '%d'.", footer.nlines + 1));
}
