/*
 * odd_rows.c
 *		Rows that the guessed table reads without a fault, but that may be no data.
 *
 * They are totals, the start of a second table, and empty rows unless header 'names' drops those.
 * They could be data after all, so inference keeps them, and names the first of each in a notice.
 */
#include "postgres.h"

#include "format/words.h"
#include "sniff/odd_rows.h"
#include "sniff/sample.h"

/* A file with more gaps than this is taken for one table whose rows come in groups. */
#define MAX_GAPS 20

/* A place is a line, with its file if there are several, as sf_place words it. */
struct SfOddRows
{
	SfGuess *guess;
	int64 nrows;  /* in the batches so far */
	int64 nempty; /* rows with nothing but delimiters */
	char *empty_place;
	char *totals_place; /* of the first row whose first field ends in the word total */
	bool below_totals;  /* a row follows it, so it is not the footer's matter */

	/* A gap is a run of blank lines, comments or empty rows between two rows with values. */
	int64 ngaps;
	const char *path;         /* of the file that the last row with values was in */
	int64 next_line;          /* the line below that row */
	char *second_table_place; /* of the first row below a gap that could be a title or a header */
	int64 second_table_row;   /* the number of rows above it */
};

/* Starts on a reading of a guess's files. */
SfOddRows *
sf_odd_rows_create(SfGuess *guess)
{
	SfOddRows *odd = palloc0(sizeof(SfOddRows));

	odd->guess = guess;
	return odd;
}

/* Returns whether a record has nothing but delimiters and quotes. */
static bool
is_empty(const SfOptions *options, const char *record, size_t len)
{
	while (len > 0 && (strchr(options->delimiter, record[len - 1]) != NULL ||
					   record[len - 1] == options->quote[0]))
		len--;
	return len == 0;
}

/* Notes the rows that start with # or are empty, given the first column. */
static void
note_lookalikes(SfOddRows *odd, SfReader *reader, const SfFields *first)
{
	for (int row = 0; row < reader->batch.nrows; row++)
	{
		size_t len;
		const char *record;

		if (first->state[row] == 0 && first->len[row] > 0 && first->text[row][0] != '#')
			continue;
		record = sf_reader_record(reader, row, &len);
		odd->guess->hash_rows |= len > 0 && record[0] == '#';
		if (is_empty(reader->options, record, len) && odd->nempty++ == 0)
			odd->empty_place = sf_place(odd->guess, sf_reader_line(reader, row));
	}
}

/* Notes the first row that is labelled like Total or North Total, given the first column. */
static void
note_totals(SfOddRows *odd, SfReader *reader, const SfFields *first)
{
	const uint32 size = strlen("total");

	for (int row = 0; row < reader->batch.nrows && !odd->below_totals; row++)
	{
		uint32 len = first->state[row] == 0 ? first->len[row] : 0;

		if (odd->totals_place != NULL)
			odd->below_totals = true;
		else if (len >= size && (first->text[row][len - size] | ('a' - 'A')) == 't' &&
				 sf_is_word(first->text[row] + len - size, size, "total"))
			odd->totals_place = sf_place(odd->guess, sf_reader_line(reader, row));
	}
}

/* Counts a gap, and notes the record below it if that has only words. */
static void
note_gap(SfOddRows *odd, SfReader *reader, int row)
{
	const SfSampleRow *split;
	const char *record;
	size_t len;

	if (++odd->ngaps > MAX_GAPS || odd->second_table_place != NULL)
		return;
	record = sf_reader_record(reader, row, &len);
	split = sf_split_record(record, len, reader->dialect.eol, reader->options);
	if (split == NULL || split->filled == 0 ||
		sf_count_fields(split, SF_FIELD_TEXT) < split->filled)
		return;
	odd->second_table_place = sf_place(odd->guess, sf_reader_line(reader, row));
	odd->second_table_row = odd->nrows + row;
}

/* Finds a batch's gaps by its line numbers. If those are consecutive, only its ends are read. */
static void
note_gaps(SfOddRows *odd, SfReader *reader, bool has_empty_rows)
{
	int last = reader->batch.nrows - 1;
	bool is_dense =
		!has_empty_rows && sf_reader_line(reader, last) - sf_reader_line(reader, 0) == last;

	for (int row = 0; row <= last; row += is_dense ? Max(last, 1) : 1)
	{
		int64 line = sf_reader_line(reader, row);
		size_t len;
		const char *record = sf_reader_record(reader, row, &len);

		if (is_empty(reader->options, record, len))
			continue;
		if (odd->path == odd->guess->path && line > odd->next_line && (row == 0 || !is_dense))
			note_gap(odd, reader, row);
		odd->path = odd->guess->path;
		odd->next_line = line + 1;
		for (size_t i = 0; i < len; i++)
			odd->next_line += record[i] == reader->dialect.eol;
	}
}

/* Looks at a batch of delimited text, given the fields of its first column. */
void
sf_note_odd_rows(SfOddRows *odd, SfReader *reader, const SfFields *first)
{
	int64 nempty = odd->nempty;

	note_lookalikes(odd, reader, first);
	note_totals(odd, reader, first);
	if (odd->guess->has_header && reader->nfields > 1)
		note_gaps(odd, reader, odd->nempty > nempty);
	odd->nrows += reader->batch.nrows;
}

/* Returns whether rows follow a likely heading, in a file whose rows do not all have gaps. */
static bool
may_have_second_table(const SfOddRows *odd)
{
	return odd->second_table_place != NULL && odd->second_table_row + 1 < odd->nrows &&
		   odd->ngaps <= MAX_GAPS && odd->ngaps * 2 < odd->nrows;
}

/* Says which rows are kept that may be no data. Totals matter only if a column has numbers. */
void
sf_explain_odd_rows(const SfOddRows *odd, bool has_numbers)
{
	SfGuess *guess = odd->guess;

	if (odd->nempty > 0 && !sf_is_given(guess, "skip_empty_rows"))
		sf_add_notice(guess,
					  psprintf("empty rows are kept: %lld, the first on %s",
							   (long long) odd->nempty, odd->empty_place),
					  "To leave them out, set skip_empty_rows 'true'.");
	if (may_have_second_table(odd))
		sf_add_notice(
			guess,
			psprintf("%s may start a second table, and is kept as a row", odd->second_table_place),
			"To read only the first table, set skip_footer to the number of lines below it. "
			"To read only the second, set skip to the number of lines above it.");
	if (odd->below_totals && has_numbers)
		sf_add_notice(guess,
					  psprintf("%s may hold totals, and is kept as a row", odd->totals_place),
					  "Leave such rows out with WHERE, or they count twice in a sum.");
}
