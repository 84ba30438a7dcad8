/*
 * odd_rows.c
 *		Watching for lines that are no records, and would pass for rows in silence.
 *
 * A second table is an error. Totals and empty rows could be data after all, so inference keeps
 * them, and names the first of each in a notice.
 */
#include "postgres.h"

#include "format/filler.h"
#include "format/words.h"
#include "sniff/check.h"

/* A file with more gaps than this is taken for one table whose rows come in groups. */
#define MAX_GAPS 20
#define ROWS_BELOW_GAP 30

/* Notes the rows that start with # or are empty, given the first column. */
static void
note_lookalikes(SfRowWatch *watch, SfReader *reader, const SfFields *first)
{
	for (int row = 0; row < reader->nrows; row++)
	{
		size_t len;
		const char *record;

		if (first->state[row] == 0 && first->len[row] > 0 && first->text[row][0] != '#')
			continue;
		record = sf_reader_record(reader, row, &len);
		watch->guess->hash_rows |= len > 0 && record[0] == '#';
		if (sf_is_empty_row(&reader->dialect, record, record + len) && watch->nempty++ == 0)
			watch->empty_place = sf_place(watch->guess, sf_reader_line(reader, row));
	}
}

/* Notes the first row that is labelled like Total or North Total, given the first column. */
static void
note_totals(SfRowWatch *watch, SfReader *reader, const SfFields *first)
{
	const uint32 size = strlen("total");

	for (int row = 0; row < reader->nrows && !watch->below_totals; row++)
	{
		uint32 len = first->state[row] == 0 ? first->len[row] : 0;

		if (watch->totals_place != NULL)
			watch->below_totals = true;
		else if (len >= size && (first->text[row][len - size] | ('a' - 'A')) == 't' &&
				 sf_is_word(first->text[row] + len - size, size, "total"))
			watch->totals_place = sf_place(watch->guess, sf_reader_line(reader, row));
	}
}

/* Reads the file again for other tables, but only once, and only if a header follows a gap. */
static void
note_gap(SfRowWatch *watch, SfReader *reader, int first)
{
	MemoryContext outer;
	List *rows = NIL;
	bool is_suspect;

	if (++watch->ngaps > MAX_GAPS)
		return;
	outer = MemoryContextSwitchTo(watch->scratch);
	for (int i = first; i < Min(first + ROWS_BELOW_GAP, reader->nrows); i++)
	{
		SfSampleRow *row = sf_batch_row(reader, i);

		rows = row != NULL ? lappend(rows, row) : rows;
	}
	is_suspect = rows != NIL && sf_find_heading(&(SfGuess){0}, rows).nrows > 0;
	MemoryContextReset(MemoryContextSwitchTo(outer));
	if (!is_suspect)
		return;
	watch->ngaps = MAX_GAPS;
	sf_refuse_several_tables(watch->guess);
}

/* Finds a batch's gaps by its line numbers. If those are consecutive, only its ends are read. */
static void
note_gaps(SfRowWatch *watch, SfReader *reader, bool has_empty_rows)
{
	int last = reader->nrows - 1;
	bool is_dense =
		!has_empty_rows && sf_reader_line(reader, last) - sf_reader_line(reader, 0) == last;

	for (int row = 0; row <= last; row += is_dense ? Max(last, 1) : 1)
	{
		int64 line = sf_reader_line(reader, row);
		size_t len;
		const char *record = sf_reader_record(reader, row, &len);

		if (sf_is_empty_row(&reader->dialect, record, record + len))
			continue;
		if (watch->path == watch->guess->path && line > watch->next_line && (row == 0 || !is_dense))
			note_gap(watch, reader, row);
		watch->ngaps = watch->path == watch->guess->path ? Min(watch->ngaps, MAX_GAPS) : 0;
		watch->path = watch->guess->path;
		watch->next_line = line + 1;
		for (size_t i = 0; i < len; i++)
			watch->next_line += record[i] == reader->dialect.eol;
	}
}

/* Looks at a batch of delimited text, given the fields of its first column. */
void
sf_watch_rows(SfRowWatch *watch, SfReader *reader, const SfFields *first)
{
	int64 nempty = watch->nempty;

	note_lookalikes(watch, reader, first);
	note_totals(watch, reader, first);
	if (watch->guess->has_header && reader->nfields > 1)
		note_gaps(watch, reader, watch->nempty > nempty);
}

/* Says which rows are kept that may be no data. Totals matter only if a column has numbers. */
void
sf_explain_rows(const SfRowWatch *watch, bool has_numbers)
{
	SfGuess *guess = watch->guess;

	if (watch->nempty > 0 && !sf_is_given(guess, "skip_empty_rows"))
		sf_add_notice(guess,
					  psprintf("empty rows are kept: %lld, the first on %s",
							   (long long) watch->nempty, watch->empty_place),
					  "To leave them out, set skip_empty_rows 'true'.");
	if (watch->below_totals && has_numbers)
		sf_add_notice(guess,
					  psprintf("%s may hold totals, and is kept as a row", watch->totals_place),
					  "Leave such rows out with WHERE, or they count twice in a sum.");
}
