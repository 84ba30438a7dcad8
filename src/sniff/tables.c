/*
 * tables.c
 *		Refusing a sheet that holds several tables, since no one set of columns is right for it.
 *
 * A gap or a title divides the rows into blocks. A block is a table if it starts with a header of
 * its own. Any other block goes on with the table above it.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "sniff/sample.h"

/* Only so many blocks are judged, each by so many rows. */
#define MOST_BLOCKS 100
#define JUDGED_ROWS 30

typedef struct Block
{
	List *rows;        /* the first of those with several values */
	bool is_titled;    /* a row with one value stands above them */
	int64 last_line;   /* of all its rows */
	int64 lines_above; /* that are not blank, down to that one */
} Block;

typedef struct Sheet
{
	List *blocks;
	int64 nlines;    /* that are not blank, as skip_footer counts */
	int64 next_line; /* below the last row with values */
	bool has_gap;    /* since the last row with several */
	bool has_title;
	MemoryContext scratch;
} Sheet;

/* Adds a row to the sheet's last block, or to a new one. Returns the block if it wants the row. */
static Block *
add_row(Sheet *sheet, const SfSampleRow *row)
{
	Block *block = sheet->blocks != NIL ? llast(sheet->blocks) : NULL;
	bool is_title = row->filled == 1 && sf_row_field(row, 0)->kind == SF_FIELD_TEXT;

	sheet->nlines += row->last_line - row->line + 1;
	sheet->has_gap |= row->filled == 0 || row->line > sheet->next_line;
	sheet->has_title |= is_title;
	sheet->next_line = row->last_line + 1;
	if (row->filled == 0 || is_title || (row->filled == 1 && block == NULL))
		return NULL;
	if (block == NULL || ((sheet->has_gap || sheet->has_title) && row->filled > 1 &&
						  list_length(sheet->blocks) < MOST_BLOCKS))
	{
		sheet->blocks = lappend(sheet->blocks, block = palloc0(sizeof(Block)));
		block->is_titled = sheet->has_gap && sheet->has_title;
	}
	sheet->has_gap = sheet->has_title = false;
	block->last_line = row->last_line;
	block->lines_above = sheet->nlines;
	return list_length(block->rows) < JUDGED_ROWS ? block : NULL;
}

/*
 * Returns whether a block starts a table, given the table above it or NULL. Its first row takes
 * more evidence than at a file's top, where a header is to be expected, unless it has a title or a
 * shape of its own. A few pairs of a name and a value above the first table are its titles.
 */
static bool
starts_table(const Block *block, const Block *above)
{
	const SfSampleRow *top = linitial(block->rows);
	const SfSampleRow *other = above != NULL ? linitial(above->rows) : NULL;
	int nrows = list_length(block->rows);
	SfHeading heading;

	if (nrows < (above == NULL ? 3 : 2) || sf_comment_prefix(top->start) != NULL)
		return false;
	heading = sf_find_heading(&(SfGuess){0}, block->rows);
	if (heading.first > 0 || heading.nrows == nrows)
		return false;
	if (above == NULL)
		return nrows == JUDGED_ROWS || heading.proven ||
			   heading.evidence >= (top->filled > 2 ? 2 : 4);
	if (strcmp(other->start, top->start) == 0)
		return block->is_titled;
	if (heading.evidence >= (heading.proven ? 4 : 2 * top->filled) ||
		(heading.proven && top->filled != other->filled))
		return true;
	return sf_count_fields(top, SF_FIELD_TEXT) == top->filled &&
		   top->filled >= sf_row_at(block->rows, 1)->filled &&
		   (top->filled > sf_row_width(other) ||
			(block->is_titled && (top->filled != other->filled ||
								  sf_count_fields(llast(above->rows), SF_FIELD_NUMBER) > 0)));
}

/* Returns the blocks that start tables, each of which then reaches to its table's end. */
static List *
find_tables(const Sheet *sheet)
{
	List *tables = NIL;

	for (int i = 0; i < list_length(sheet->blocks) && list_length(sheet->blocks) > 1; i++)
	{
		Block *block = list_nth(sheet->blocks, i);
		Block *last = tables != NIL ? llast(tables) : NULL;

		if (starts_table(block, last))
			tables = lappend(tables, block);
		else if (last != NULL)
		{
			last->last_line = block->last_line;
			last->lines_above = block->lines_above;
		}
	}
	return tables;
}

/* Returns whether a sample's rows are those of several tables. */
bool
sf_has_several_tables(List *rows)
{
	Sheet sheet = {0};
	Block *block;

	for (int i = 0; i < list_length(rows); i++)
		if ((block = add_row(&sheet, list_nth(rows, i))) != NULL)
			block->rows = lappend(block->rows, list_nth(rows, i));
	return list_length(find_tables(&sheet)) > 1;
}

/* See SfBatchCallback. */
static bool
add_batch(SfTrial *trial)
{
	Sheet *sheet = trial->state;
	Block *block;

	MemoryContextReset(sheet->scratch);
	for (int i = 0; i < trial->reader->nrows; i++)
	{
		MemoryContext outer = MemoryContextSwitchTo(sheet->scratch);
		const SfSampleRow *row = sf_batch_row(trial->reader, i);

		MemoryContextSwitchTo(outer);
		if (row != NULL && (block = add_row(sheet, row)) != NULL)
			block->rows = lappend(block->rows, sf_batch_row(trial->reader, i));
	}
	return true;
}

/* Reads the guess's file, and refuses it if it has several tables and the caller chose none. */
void
sf_refuse_several_tables(SfGuess *guess)
{
	Sheet sheet = {.scratch = sf_new_context("rows")};
	StringInfo lines = makeStringInfo();
	StringInfo options = makeStringInfo();
	List *tables;

	if (sf_is_given(guess, "skip") || sf_is_given(guess, "skip_footer") ||
		sf_guess_member(guess) != NULL)
		return;
	sf_trial_read_file(
		sf_trial_create(sf_forgiving_options(sf_guessed_options(guess)), add_batch, NULL, &sheet),
		guess->path);
	tables = find_tables(&sheet);
	for (int i = 0; i < list_length(tables); i++)
	{
		const Block *table = list_nth(tables, i);
		long long first = sf_row_at(table->rows, 0)->line;

		appendStringInfo(lines, "%s%lld to %lld", i > 0 ? ", " : "", first,
						 (long long) table->last_line);
		appendStringInfo(options, "For table %d, set skip '%lld'", i + 1, first - 1);
		if (table->lines_above < sheet.nlines)
			appendStringInfo(options, " and skip_footer '%lld'",
							 (long long) (sheet.nlines - table->lines_above));
		appendStringInfoString(options, ". ");
	}
	if (list_length(tables) > 1)
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("file holds %d tables", list_length(tables)),
						errdetail("They are on lines %s.", lines->data),
						errhint("%sTo read the file as one table, set skip '0'.", options->data)));
}
