/*
 * inspect.c
 *		Checking one record of a window that is not regular.
 *
 * The checks come in COPY's order, so that a record with several faults has the same SQLSTATE.
 */
#include "postgres.h"

#include "common/compat.h"
#include "core/grammar.h"
#include "format/filler.h"
#include "format/inspect.h"
#include "format/lines.h"

/* Completes a fault with its record, and passes it on. */
void
sf_report_record(SfReader *reader, const SfRecord *record, SfFault *fault)
{
	fault->line = sf_line_at(reader, record->span.start);
	fault->record = reader->window->data + record->span.start;
	fault->record_len = record->span.end - record->span.start;
	sf_reader_report(reader, fault);
	if (fault->kind == SF_FAULT_STRAY_QUOTE_WARNING)
		reader->dialect.stray_quotes = SF_STRAY_COPY;
}

/* Sets a fault's column to that of the byte at an offset. */
static SfVerdict
locate_fault(const SfReader *reader, const SfRecord *record, uint32 offset, SfFault *fault)
{
	uint32 field = 0;

	while (field < record->nfields && reader->window->split.seps[record->first + field] < offset)
		field++;
	if (field < record->nfields)
		fault->column = sf_column_of_field(reader, field);
	return SF_RECORD_FAULTY;
}

/* Describes a line break that ends no line. */
static void
set_break_fault(const SfReader *reader, bool cr, SfFault *fault)
{
	sf_set_fault(fault, cr ? SF_FAULT_BARE_CR : SF_FAULT_BARE_LF, "%s %s found in data",
				 reader->dialect.backslashes ? "literal" : "unquoted",
				 cr ? "carriage return" : "newline");
}

/* Describes a stray opening quote, or the byte after a stray closing one. */
static void
set_quote_fault(const SfReader *reader, const char *p, SfFault *fault)
{
	SfDialect padded = reader->dialect;
	bool is_indented = *p == padded.quote && sf_quote_is_indented(&padded, reader->window->data, p);

	padded.padded = true;
	if (padded.stray_quotes == SF_STRAY_WARN)
		sf_set_fault(fault, SF_FAULT_STRAY_QUOTE_WARNING,
					 "a quote in the middle of a field opens a quoted stretch");
	else if (padded.stray_quotes == SF_STRAY_ERROR)
		sf_set_fault(fault, SF_FAULT_STRAY_QUOTE, "quote in the middle of a field");
	else if (!is_indented && !sf_at_field_end(&padded, p))
		sf_set_fault(fault, SF_FAULT_STRAY_QUOTE, "field goes on after its closing quote");
	else
	{
		sf_set_fault(fault, SF_FAULT_STRAY_QUOTE, "field has spaces %s quote",
					 is_indented ? "before its opening" : "after its closing");
		fault->hint = "If the spaces are padding, set trim 'true'. To keep them, as COPY does, set "
					  "stray_quotes 'copy'.";
	}
}

/* Checks a byte that the splitter marked as odd. Escapes like \x00 are left to inspect_escapes. */
static SfVerdict
inspect_odd_byte(const SfReader *reader, const SfRecord *record, uint32 offset, SfFault *fault)
{
	const SfDialect *dialect = &reader->dialect;
	const char *p = reader->window->data + offset;

	if (dialect->escapes_anywhere && offset > record->span.start &&
		(p[-1] == '\r' || (p[-1] == '\\' && *p == '0')))
		return SF_RECORD_GOOD;
	if (dialect->eol == '\n' ? p[-1] == '\r' && offset > record->span.start : *p == '\n')
		set_break_fault(reader, dialect->eol == '\n', fault);
	else if (dialect->backslashes && *p == '.')
	{
		if (record->span.end - record->span.start == 2 &&
			!(reader->window->unended && record->eol + 1 == reader->window->split.end))
			return SF_RECORD_ENDS_DATA;

		/* COPY reads the byte after a marker before it judges that, and may find it invalid. */
		if (offset + 1 == reader->window->invalid &&
			reader->options->on_error != SF_ON_ERROR_IGNORE)
			return SF_RECORD_GOOD;
		sf_set_fault(fault, SF_FAULT_MISPLACED_MARKER,
					 "end-of-copy marker is not alone on its line");
	}
	else if (dialect->backslashes || dialect->stray_quotes == SF_STRAY_COPY ||
			 dialect->stray_quotes == SF_STRAY_LITERAL)
		return SF_RECORD_GOOD;
	else
		set_quote_fault(reader, p, fault);
	return locate_fault(reader, record, offset, fault);
}

/* The checks that COPY makes while it looks for a record's end. The leftmost fault counts. */
SfVerdict
sf_inspect_bytes(SfReader *reader, const SfRecord *record, SfFault *fault)
{
	SfWindow *window = reader->window;
	uint32 start = record->span.start;
	uint32 end = record->eol + 1;
	uint32 odd_end = end;

	if (record->eol - start > (uint32) reader->options->max_record_size)
	{
		sf_set_length_fault(fault, reader);
		return SF_RECORD_FAULTY;
	}
	if (window->split.any_comment &&
		sf_starts_with(window->data + start, reader->dialect.comment, reader->dialect.comment_len))
		return SF_RECORD_DROPPED;

	/* If invalid bytes are skipped, they must not hide a fault that cannot be. */
	if (window->invalid < start)
		window->invalid = sf_next_invalid(reader, start, window->split.end);
	if (reader->options->on_error != SF_ON_ERROR_IGNORE)
		odd_end = Min(end, window->invalid);

	for (uint32 at = start;
		 window->split.any_odd && (at = sf_next_bit(window->split.odd, at, odd_end)) < odd_end;
		 at++)
	{
		SfVerdict verdict = inspect_odd_byte(reader, record, at, fault);

		if (verdict != SF_RECORD_GOOD)
			return verdict;
	}
	if (window->unended && odd_end == window->split.end && record->span.end < record->eol)
	{
		set_break_fault(reader, true, fault);
		return locate_fault(reader, record, record->eol, fault);
	}
	if (window->invalid >= end)
		return SF_RECORD_GOOD;
	sf_set_encoding_fault(fault, reader, window->data + window->invalid);
	return locate_fault(reader, record, window->invalid, fault);
}

/*
 * Raises an error if a regular file goes on after the end-of-copy marker. A program or a FIFO may
 * keep its output open after one, so it is not read any further.
 */
void
sf_check_after_marker(SfReader *reader, const SfRecord *marker)
{
	SfFault fault;

	if (!sf_source_is_regular(reader->input->source))
		return;
	sf_set_fault(&fault, SF_FAULT_DATA_AFTER_MARKER, "file goes on after the end-of-copy marker");
	fault.hint = "To read past such lines, set comment '\\.'.";
	fault.line = sf_line_at(reader, marker->span.start);
	if (sf_next_line_with_data(reader, marker->eol + 1, SF_ANY_TEXT) >= 0)
		sf_reader_report(reader, &fault);
	reader->window->data = sf_input_next(reader->input);
}

/* A field as it is compared with the markers. */
static SfSpan
marker_span(const SfReader *reader, const SfRecord *record, uint32 field, int column)
{
	SfSpan span = sf_field_span(reader, record, field);

	return column >= 0 && sf_trims_column(reader, column) ? sf_trim(reader, span) : span;
}

/* Do a field's escapes give bytes that are valid in the server encoding? */
static bool
decodes_validly(SfReader *reader, const SfRecord *record, uint32 field)
{
	SfSpan span = sf_field_span(reader, record, field);
	char *decoded = sf_scratch_reserve(&reader->work, span.end - span.start);
	uint32 len = sf_decode_plain(&reader->dialect, reader->window->data + span.start,
								 span.end - span.start, decoded);
	const char *marker = reader->options->default_marker;

	if (pg_verifymbstr(decoded, (int) len, true))
		return true;
	span = marker_span(reader, record, field, sf_column_of_field(reader, field));
	return sf_span_is(reader, span, reader->options->null_marker) ||
		   (marker != NULL && sf_span_is(reader, span, marker));
}

/* Checks the fields of text that spell a byte by its number, needed or not. */
static SfVerdict
inspect_escapes(SfReader *reader, const SfRecord *record, SfFault *fault)
{
	for (uint32 field = 0; field < record->nfields; field++)
	{
		SfSpan span = sf_field_span(reader, record, field);

		if (sf_next_bit(reader->window->split.odd, span.start, span.end) < span.end &&
			!decodes_validly(reader, record, field))
		{
			sf_set_fault(fault, SF_FAULT_INVALID_BYTES,
						 "escapes give an invalid byte sequence for encoding \"%s\"",
						 GetDatabaseEncodingName());
			return locate_fault(reader, record, span.start, fault);
		}
	}
	return SF_RECORD_GOOD;
}

/* Checks that no column without a default has the default marker, needed or not. */
static SfVerdict
inspect_defaults(const SfReader *reader, const SfRecord *record, SfFault *fault)
{
	const SfOptions *options = reader->options;

	for (int i = 0; i < options->ncolumns; i++)
	{
		uint32 field = (uint32) reader->field_of[i];

		if (field < record->nfields && !options->columns[i].has_default &&
			sf_span_is(reader, marker_span(reader, record, field, i), options->default_marker))
		{
			sf_set_fault(fault, SF_FAULT_UNEXPECTED_DEFAULT,
						 "unexpected default marker: column \"%s\" has no default value",
						 options->columns[i].name);
			fault->column = i;
			return SF_RECORD_FAULTY;
		}
	}
	return SF_RECORD_GOOD;
}

/* Is it a line of spaces or nothing, where that cannot be a record? */
bool
sf_is_blank_record(const SfReader *reader, const SfRecord *record)
{
	uint32 expected = reader->nfields + reader->options->trailing_delimiter;
	const char *data = reader->window->data;

	return expected >= 2 && record->nfields != expected &&
		   sf_is_blank(data + record->span.start, data + record->span.end);
}

/* Is there nothing in a field, or nothing between its quotes? */
static bool
is_empty_field(const SfReader *reader, const SfRecord *record, uint32 field)
{
	SfSpan span = sf_field_span(reader, record, field);
	const char *data = reader->window->data;

	if (reader->dialect.padded)
		span = sf_trim(reader, span);
	return span.start == span.end || (span.end - span.start == 2 && reader->dialect.quoting &&
									  data[span.start] == reader->dialect.quote &&
									  data[span.start + 1] == reader->dialect.quote);
}

/* Describes a record that ends too soon. */
static void
set_missing_fault(const SfReader *reader, uint32 nfields, SfFault *fault)
{
	int column = sf_column_of_field(reader, nfields);

	if (column >= 0)
		sf_set_fault(fault, SF_FAULT_MISSING_DATA, "missing data for column \"%s\"",
					 reader->options->columns[column].name);
	else
		sf_set_fault(fault, SF_FAULT_MISSING_DATA, "missing data for field %u of the header",
					 nfields + 1);
}

/* Checks the number of fields, and takes a trailing delimiter's off the record. */
static SfVerdict
inspect_count(const SfReader *reader, SfRecord *record, SfFault *fault)
{
	const SfOptions *options = reader->options;
	bool trails = options->trailing_delimiter && record->nfields > 1 &&
				  is_empty_field(reader, record, record->nfields - 1);

	if (trails || (reader->nfields == 0 && record->span.start == record->span.end))
		record->nfields--;
	while (record->nfields > reader->nfields && options->ignore_trailing_empty &&
		   is_empty_field(reader, record, record->nfields - 1))
		record->nfields--;

	if (record->nfields > reader->nfields && !options->ignore_extra_fields)
		sf_set_fault(fault, SF_FAULT_EXTRA_DATA, "extra data after last expected column");
	else if (record->nfields < reader->nfields && !options->null_padding)
		set_missing_fault(reader, record->nfields, fault);
	else if (record->nfields == reader->nfields && options->trailing_delimiter && !trails &&
			 !options->null_padding && !options->ignore_trailing_empty)
		sf_set_fault(fault, SF_FAULT_NO_TRAILING_DELIMITER, "record lacks its trailing delimiter");
	else
		return SF_RECORD_GOOD;
	fault->nfields = record->nfields;
	return SF_RECORD_FAULTY;
}

/* Describes a record that is probably several, joined by a quote that was not closed. */
void
sf_set_joined_lines_fault(const SfReader *reader, const SfRecord *record, SfFault *fault)
{
	sf_set_fault(fault, SF_FAULT_OPEN_QUOTE_WARNING,
				 "a quote that may have been left open joins %u lines into one record",
				 sf_count_line_ends(reader, record->span.start, record->span.end) + 1);
}

/* Has a field, after a line break, a single quote where a field of that line would start? */
static bool
swallows_quoted_field(const SfReader *reader, SfSpan field)
{
	const SfDialect *dialect = &reader->dialect;
	const char *end = reader->window->data + field.end;
	const char *p =
		memchr(reader->window->data + field.start, dialect->eol, field.end - field.start);

	for (; p != NULL && (p = memchr(p, dialect->quote, end - p)) != NULL; p++)
		if ((p[-1] == dialect->eol || p[-1] == dialect->delimiter[dialect->delimiter_len - 1]) &&
			p[1] != dialect->quote && !sf_at_field_end(dialect, p + 1))
			return true;
	return false;
}

/* Describes a warning that a record deserves and the scan has not given yet; false if none. */
static bool
find_warning(const SfReader *reader, const SfRecord *record, SfFault *fault)
{
	if (SF_COPY_ENDS_CSV_AT_MARKER && reader->options->format == SF_FORMAT_CSV &&
		(reader->warned & (1U << SF_FAULT_CSV_MARKER_WARNING)) == 0 &&
		sf_span_is(reader, record->span, "\\."))
	{
		sf_set_fault(fault, SF_FAULT_CSV_MARKER_WARNING,
					 "a line that holds only \\. is data in csv");
		return true;
	}
	for (uint32 field = 0; sf_checks_open_quotes(reader) && field < record->nfields; field++)
		if (swallows_quoted_field(reader, sf_field_span(reader, record, field)))
		{
			sf_set_joined_lines_fault(reader, record, fault);
			return true;
		}
	return false;
}

/* All the checks of a record that is not a header. After a warning, it is inspected again. */
SfVerdict
sf_inspect_row(SfReader *reader, SfRecord *record, SfFault *fault)
{
	const SfOptions *options = reader->options;
	const char *start = reader->window->data + record->span.start;
	SfVerdict verdict;

	if (sf_has_prefix(&sf_delimited(reader)->filler.prefixes, start) &&
		sf_is_filler(reader, start, reader->window->data + record->eol + 1))
		return SF_RECORD_DROPPED;
	verdict = sf_inspect_bytes(reader, record, fault);
	if (verdict != SF_RECORD_GOOD)
		return verdict;
	if (sf_is_blank_record(reader, record) ||
		(options->ignore_control_z && sf_span_is(reader, record->span, "\x1a")))
		return SF_RECORD_DROPPED;

	if (find_warning(reader, record, fault))
		return SF_RECORD_FAULTY;

	/* For a table with no columns COPY decodes nothing, and finds only that there is data. */
	if (sf_has_backslashes(&reader->dialect) && reader->window->split.any_odd &&
		reader->nfields > 0)
		verdict = inspect_escapes(reader, record, fault);
	if (verdict == SF_RECORD_GOOD && options->default_marker != NULL)
		verdict = inspect_defaults(reader, record, fault);
	return verdict == SF_RECORD_GOOD ? inspect_count(reader, record, fault) : verdict;
}
