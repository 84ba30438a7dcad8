/*
 * delimited.c
 *		The routine tables of csv and text: from windows to batches.
 *
 * The two differ only in their dialect, for which the kernels have loops of their own.
 */
#include "postgres.h"

#include "format/delimited.h"
#include "format/extract.h"
#include "format/filler.h"
#include "format/header.h"
#include "format/header_names.h"
#include "format/inspect.h"
#include "format/lines.h"
#include "format/records.h"

/* Starts on a file, and reads up to the end of its header, which may be left as the window. */
void
sf_begin_delimited_header(SfReader *reader)
{
	const SfOptions *options = reader->options;

	if (reader->state == NULL)
	{
		reader->state = MemoryContextAllocZero(reader->work.context, sizeof(SfDelimited));
		sf_delimited(reader)->filler.header.context = reader->work.context;
	}
	reader->dialect = sf_dialect_of(options);
	if (reader->warned & (1U << SF_FAULT_STRAY_QUOTE_WARNING))
		reader->dialect.stray_quotes = SF_STRAY_COPY;

	/* Whoever seeks a footer from the file's end would take a Ctrl-Z for a line. */
	reader->sequential =
		options->ignore_control_z &&
		(options->skip_footer > 0 || options->footer_notes || options->footer_labels != NIL);
	sf_imply_trim(reader, false);
	sf_forget_filler(reader);
	sf_lines_begin(reader, NULL);
	sf_read_header(reader);
}

/* See SfFormat. */
static void
begin_delimited(SfReader *reader)
{
	const SfOptions *options = reader->options;

	sf_begin_delimited_header(reader);
	sf_leave_window(reader);

	/* With one field, an empty line is the only way to write a NULL. */
	if (options->skip_empty_rows_given ? options->skip_empty_rows
									   : sf_reads_sheets(options) && reader->nfields > 1)
		sf_drop_empty_rows(reader);
	sf_lines_begin_rows(reader);
}

/* Makes a batch of a regular window's next records. They are shared out evenly. */
static void
take_regular(SfReader *reader)
{
	SfWindow *window = reader->window;
	SfDelimited *batch = reader->state;
	uint32 left = window->split.nrecords - window->next_record;
	uint32 nbatches = (left + reader->max_rows - 1) / reader->max_rows;
	uint32 nrows = (left + nbatches - 1) / nbatches;
	uint32 nfields = reader->nfields;
	uint32 first = window->next_record * nfields;

	if (!window->counted)
		for (uint32 row = 0; row < nrows; row++, first += nfields)
			batch->first[row] = first;
	reader->nrows = (int) nrows;
	batch->first_record = window->next_record;
	window->next_record += nrows;
}

/* Adds a record to the batch. */
static void
add_row(SfReader *reader, const SfRecord *record)
{
	SfDelimited *batch = reader->state;

	batch->ragged |= record->nfields != reader->nfields;
	batch->first[reader->nrows] = record->first;
	batch->nfields[reader->nrows++] = record->nfields;
}

/* Reports a fault while the batch is empty. */
static void
report_row(SfReader *reader, const SfRecord *record, SfFault *fault)
{
	if (fault->kind == SF_FAULT_MISSING_DATA)
		add_row(reader, record);
	sf_report_record(reader, record, fault);
	reader->nrows = 0;

	/* The record has been skipped, and good ones may have gone with it. */
	if ((fault->kind == SF_FAULT_MISSING_DATA || fault->kind == SF_FAULT_EXTRA_DATA) &&
		reader->dialect.quoting &&
		sf_count_line_ends(reader, record->span.start, record->span.end) > 0)
	{
		SfFault warning;

		sf_set_joined_lines_fault(reader, record, &warning);
		sf_report_record(reader, record, &warning);
	}
}

/* Makes a batch, perhaps an empty one, of the next records up to a faulty one. */
static void
take_inspected(SfReader *reader)
{
	SfWindow *window = reader->window;

	while (window->next_record < window->split.nrecords && reader->nrows < reader->max_rows)
	{
		SfRecord record = sf_record_at(reader, window->next_sep);
		uint32 nseps = record.nfields;
		SfFault fault;
		SfVerdict verdict = sf_inspect_row(reader, &record, &fault);

		if (verdict == SF_RECORD_GOOD)
			add_row(reader, &record);
		else if (verdict == SF_RECORD_ENDS_DATA)
		{
			if (reader->nrows > 0)
				return;
			sf_check_after_marker(reader, &record);
			sf_lines_end(reader, record.span.start, sf_line_at(reader, record.span.start));
			window->next_record = window->split.nrecords;
			return;
		}
		else if (verdict == SF_RECORD_FAULTY)
		{
			if (reader->nrows > 0)
				return;
			report_row(reader, &record, &fault);
			if (sf_fault_is_warning(fault.kind))
				continue;
		}
		reader->counts.inspected++;
		window->next_record++;
		window->next_sep += nseps;
	}
}

/* See SfFormat. */
static bool
next_delimited(SfReader *reader)
{
	SfWindow *window = reader->window;

	reader->nrows = 0;
	while (reader->nrows == 0)
	{
		sf_delimited(reader)->ragged = false;
		if (window->next_record == window->split.nrecords && !sf_next_window(reader, false))
			return false;
		if (window->regular)
			take_regular(reader);
		else
			take_inspected(reader);
	}
	return true;
}

/* See SfFormat. */
static int64
line_of_row(SfReader *reader, SfRow row)
{
	const SfWindow *window = reader->window;

	if (window->regular && window->nlines == window->split.nrecords)
		return reader->line + sf_delimited(reader)->first_record + row;
	if (window->counted)
		return 0;
	return sf_line_at(reader, (window->split.seps + sf_delimited(reader)->first[row])[-1] + 1);
}

/* See SfFormat. */
static const char *
record_of_row(const SfReader *reader, SfRow row, size_t *len)
{
	SfSpan span;

	if (reader->window->counted)
		return NULL;
	span = sf_record_at(reader, sf_delimited(reader)->first[row]).span;
	*len = span.end - span.start;
	return reader->window->data + span.start;
}

const SfFormat sf_format_delimited = {.delimited = true,
									  .begin = begin_delimited,
									  .next = next_delimited,
									  .extract = sf_extract_delimited,
									  .line_of = line_of_row,
									  .record_of = record_of_row};
