/*
 * totals.c
 *		Refusing a row of totals at the end of a file, which would double every sum.
 *
 * Only the last line with data of each window is looked at. If that looks like totals, the reader
 * reads ahead to learn whether it is the file's last, which works alike in a chunk and in a stream.
 */
#include "postgres.h"

#include "format/filler.h"
#include "format/lines.h"
#include "format/totals.h"
#include "format/words.h"

/*
 * A table that gives footer_labels has the last word, unless they miss totals in another spelling.
 */
static bool
refuses_totals(const SfOptions *options)
{
	bool names_totals = false;
	ListCell *cell;

	foreach (cell, options->footer_labels)
		names_totals |= sf_says_total(lfirst(cell), false);
	return sf_reads_sheets(options) && (names_totals || !options->footer_labels_given);
}

/*
 * Returns where the last line with data starts among the buffer's first len bytes, if it looks like
 * a row of totals that is to be refused. Otherwise it returns len.
 */
size_t
sf_find_totals(const SfReader *reader, size_t len)
{
	const char *next = sf_input_next(reader->input);

	if (reader->nfields < 2 || !refuses_totals(reader->options))
		return len;
	for (size_t end = len, start; end > 0; end = start)
	{
		const char *before = memrchr(next, reader->dialect.eol, end - 1);

		start = before != NULL ? (size_t) (before - next) + 1 : 0;
		if (sf_holds_data(reader, next + start, next + end, SF_RECORDS))
			return sf_is_totals_line(reader, next + start, next + end) ? start : len;
	}
	return len;
}

/*
 * Reports the buffer's first line, which looks like totals, if no data follows it. Returns true if
 * it has been skipped for that.
 */
bool
sf_refuse_last_totals(SfReader *reader)
{
	size_t len = sf_lines_from(reader, 0, 0);
	ssize_t following = sf_next_line_with_data(reader, len, SF_RECORDS);
	SfFault fault;

	if (following >= 0 && (size_t) following - len <= SF_MAX_FOOTER_SIZE)
		return false;
	sf_set_fault(&fault, SF_FAULT_TOTALS, "last record looks like a row of totals");
	fault.hint = "To leave it out, give its label in footer_labels, such as 'Total'. To read it as "
				 "a row, set footer_labels '{}'.";
	fault.line = reader->line;
	fault.record = sf_input_next(reader->input);
	fault.record_len = len - 1 - (len > 1 && fault.record[len - 2] == '\r');
	sf_reader_report(reader, &fault);
	sf_use_lines(reader, len, 1);
	return true;
}
