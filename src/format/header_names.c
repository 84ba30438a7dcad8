/*
 * header_names.c
 *		header 'names': finding the header, and mapping columns by it.
 */
#include "postgres.h"

#include "common/printable.h"
#include "common/settings.h"
#include "core/grammar.h"
#include "format/filler.h"
#include "format/header_fields.h"
#include "format/header_names.h"
#include "format/lines.h"
#include "format/records.h"

/* How long a header may be if it has to be searched for. */
#define MAX_SOUGHT_SIZE (1024 * 1024)

/* The line that lacks the fewest names, for the error. It is copied, since the search moves on. */
typedef struct BestLine
{
	int nmissing;
	SfFault fault;
	char line[16384];
} BestLine;

/* Must a column's name be in the header? */
static bool
is_required(const SfColumnOptions *column)
{
	return column->source == SF_SOURCE_FIELD && !column->optional;
}

/* Maps the columns by name, and returns how many required ones are not found. */
static int
map_names(SfReader *reader, const SfHeader *header)
{
	const SfOptions *options = reader->options;
	int missing = 0;

	for (int i = 0; i < options->ncolumns; i++)
		if (options->columns[i].source == SF_SOURCE_FIELD)
			reader->field_of[i] = sf_find_column(header, &options->columns[i]);
	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfColumnOptions *column = &options->columns[i];

		if (column->source == SF_SOURCE_FIELD && reader->field_of[i] == SF_NOT_FOUND)
			reader->field_of[i] = sf_find_column_by_words(reader, header, column);
		missing += is_required(column) && reader->field_of[i] == SF_NOT_FOUND;
	}
	return missing;
}

/* Notes a column whose name is missing, and the name of a field that it may once have taken. */
static void
note_unmatched(const SfReader *reader, const SfHeader *header, int column, SfFault *fault)
{
	fault->unmatched = column;
	for (uint32 field = 0; field < header->count && fault->spare_name[0] == '\0'; field++)
		if (sf_column_of_field(reader, field) < 0 &&
			!sf_is_among_names(header->names[field], reader->options->dropped_names))
			sf_set_spare_name(fault, header->names[field]);
}

/* Describes the first name that is missing or stands twice, and returns false if none does. */
static bool
find_mapping_fault(SfReader *reader, const SfHeader *header, SfFault *fault)
{
	SfSpan span = header->record.span;

	for (int i = 0; i < reader->options->ncolumns; i++)
	{
		const SfColumnOptions *column = &reader->options->columns[i];
		bool twice = reader->field_of[i] == SF_FOUND_TWICE;

		if (!twice && !(is_required(column) && reader->field_of[i] == SF_NOT_FOUND))
			continue;
		sf_set_fault(fault, SF_FAULT_HEADER, "header has %s field named \"%s\"",
					 twice ? "more than one" : "no",
					 sf_excerpt(column->header_name, strlen(column->header_name)));
		snprintf(
			fault->telling, sizeof(fault->telling), "%s: \"%s\"", fault->message,
			sf_record_excerpt(reader, reader->window->data + span.start, span.end - span.start));

		/* A name in another encoding cannot match, and that is the better thing to be told. */
		if (!twice && reader->window->invalid < span.end)
			sf_set_encoding_fault(fault, reader, reader->window->data + reader->window->invalid);
		else if (!twice && reader->options->write_to != NULL)
			note_unmatched(reader, header, i, fault);
		fault->column = i;
		fault->line = reader->line;
		fault->record = reader->window->data + span.start;
		fault->record_len = span.end - span.start;
		fault->in_header = true;
		return true;
	}
	return false;
}

/* The delimiters to try on a line. Each is put in the dialect's first byte. */
static const char *
delimiters_to_try(const SfReader *reader, char *buffer)
{
	const SfOptions *options = reader->options;
	int count = 0;

	buffer[count++] = options->delimiter[0];
	if (options->format == SF_FORMAT_CSV && !options->delimiter_given)
		for (const char *c = ";\t|"; *c != '\0'; c++)
			if (*c != options->quote[0] && strchr(options->null_marker, *c) == NULL)
				buffer[count++] = *c;
	buffer[count] = '\0';
	return buffer;
}

/* Keeps the line of the fault that has just been described. */
static void
keep_best_line(const SfReader *reader, BestLine *best, int nmissing)
{
	SfFault *fault = &best->fault;

	best->nmissing = nmissing;

	/* What a transcoder's NUL stands for is known only by its place in the buffer. */
	if (reader->input->transcoder != NULL)
	{
		fault->record =
			sf_record_text(reader, fault->record, Min(fault->record_len, sizeof(best->line)));
		fault->record_len = strlen(fault->record);
	}
	fault->record_len = Min(fault->record_len, sizeof(best->line));
	fault->record = memcpy(best->line, fault->record, fault->record_len);
}

/*
 * Tries the record that starts on the next line as the header, and leaves it as the window if it
 * has all names. Else, if it misses fewer than any before it, it becomes the best line.
 */
static bool
try_line(SfReader *reader, BestLine *best)
{
	char buffer[8];

	for (const char *delimiter = delimiters_to_try(reader, buffer); *delimiter; delimiter++)
	{
		SfHeader header;
		size_t len;
		int missing;

		reader->dialect.delimiter[0] = *delimiter;
		len = sf_find_record(reader, Max(MAX_SOUGHT_SIZE, sf_peek_line(reader)));
		if (len == 0)
			continue;
		sf_split_window(reader, len);
		header = sf_read_names(reader);
		missing = map_names(reader, &header);
		if (missing == 0)
			return true;
		if (missing < best->nmissing && find_mapping_fault(reader, &header, &best->fault))
			keep_best_line(reader, best, missing);
	}
	*reader->window = (SfWindow){0};
	return false;
}

/* Drops comments and blank lines, and returns the length of the line after them, or 0. */
static size_t
peek_filled_line(SfReader *reader)
{
	size_t len;

	while ((len = sf_peek_line(reader)) > 0 &&
		   !sf_holds_data(reader, sf_input_next(reader->input), sf_input_next(reader->input) + len,
						  SF_ANY_TEXT))
		sf_use_lines(reader, len, 1);
	return len;
}

/*
 * Makes the first record with all required names the window. It is an error if there is none,
 * unless it may be the line that is still being written; then the result is false.
 */
static bool
seek_header(SfReader *reader, int nrequired)
{
	BestLine best;
	size_t len = 0;

	best.nmissing = PG_INT32_MAX;
	sf_set_fault(&best.fault, SF_FAULT_UNTERMINATED_QUOTE, "unterminated CSV quoted field");
	best.fault.line = reader->line;
	for (int i = 0; i < SF_MAX_TITLE_LINES && (len = peek_filled_line(reader)) > 0; i++)
	{
		if (try_line(reader, &best))
			return true;
		sf_use_lines(reader, len, 1);
	}
	reader->dialect.delimiter[0] = reader->options->delimiter[0];

	/* A file that has only its titles so far is left for a later scan, if there is to be one. */
	if (len == 0 && best.nmissing >= nrequired && reader->tracks_end &&
		reader->options->unfinished_line == SF_UNFINISHED_SKIP)
		reader->left_unfinished = true;
	if (len > 0 || !reader->left_unfinished)
		sf_reader_report(reader, &best.fault);
	return false;
}

/* Says whether the open file is read as if the table had trim. */
void
sf_imply_trim(SfReader *reader, bool implied)
{
	sf_delimited(reader)->implies_trim = implied;
	reader->dialect.padded = implied || sf_dialect_of(reader->options).padded;
	reader->lines->kernel = sf_kernel_for_dialect(sf_chosen_kernel(), &reader->dialect);
}

/* Has the window's one record a space after each delimiter, but perhaps for one at its end? */
static bool
is_padded_header(const SfReader *reader)
{
	SfRecord record = sf_record_at(reader, 0);
	uint32 count = record.nfields;

	count -= sf_field_span(reader, &record, count - 1).start >= record.span.end;
	for (uint32 field = 1; field < count; field++)
		if (reader->window->data[sf_field_span(reader, &record, field).start] != ' ')
			return false;
	return count > 1;
}

/* Has the line at an offset a value right after a delimiter, and nowhere a space after one? */
static bool
is_unpadded_line(const SfReader *reader, size_t offset)
{
	const SfDialect *dialect = &reader->dialect;
	const char *p = sf_input_next(reader->input) + offset;
	const char *end = sf_input_next(reader->input) + sf_lines_from(reader, offset, 0);
	bool has_value = false;

	while ((p = memmem(p, end - p, dialect->delimiter, dialect->delimiter_len)) != NULL)
	{
		p += dialect->delimiter_len;
		if (*p == ' ')
			return false;
		has_value |= !sf_at_field_end(dialect, p);
	}
	return has_value;
}

/*
 * Decides whether the header, which has been split as if it did, implies trim. That takes a space
 * after each of its delimiters, and a first row that is not plainly without them. Splits the header
 * again, and returns whether it is still whole.
 */
static bool
settle_trim(SfReader *reader)
{
	bool implied = is_padded_header(reader);
	ssize_t row =
		implied ? sf_next_line_with_data(reader, reader->window->split.end, SF_ANY_TEXT) : -1;

	sf_imply_trim(reader, implied && !(row >= 0 && (size_t) row < reader->lines->whole &&
									   is_unpadded_line(reader, row)));
	*reader->window = (SfWindow){0};
	return sf_next_window(reader, true);
}

/* Makes the header the window, and returns false if the file has none yet. */
static bool
find_header(SfReader *reader)
{
	const SfOptions *options = reader->options;
	bool may_trim = sf_reads_sheets(options) && !options->value.trim_given;
	int nrequired = 0;

	for (int i = 0; i < options->ncolumns; i++)
		nrequired += is_required(&options->columns[i]);
	sf_imply_trim(reader, may_trim);
	return peek_filled_line(reader) > 0 &&
		   (nrequired >= 2 ? seek_header(reader, nrequired) : sf_next_window(reader, true)) &&
		   (!may_trim || settle_trim(reader));
}

/* Raises an error if the optional columns that a header lacks cannot simply be NULL. */
static void
check_lacking_columns(SfReader *reader, const SfHeader *header)
{
	const SfColumnOptions *columns = reader->options->columns;
	int nsought = 0;
	int nlacking = 0;
	int not_null = -1;
	SfFault fault;

	for (int i = reader->options->ncolumns - 1; i >= 0; i--)
	{
		bool is_lacking = columns[i].source == SF_SOURCE_FIELD && reader->field_of[i] < 0;

		nsought += columns[i].source == SF_SOURCE_FIELD;
		nlacking += is_lacking;
		if (is_lacking && columns[i].not_null && columns[i].missing_value == NULL)
			not_null = i;
	}

	/* Such a line is more likely a title, or has been split wrongly. */
	if (nlacking > 0 && nlacking == nsought)
	{
		sf_set_fault(&fault, SF_FAULT_HEADER, "header has the name of no column");
		snprintf(fault.telling, sizeof(fault.telling), "%s: \"%s\"", fault.message,
				 sf_record_excerpt(reader, reader->window->data, header->record.span.end));
		fault.hint = "With fewer than two required columns, the header is not searched for. Set "
					 "delimiter, skip or header_name.";
		sf_refuse_header(reader, &header->record, &fault);
	}

	/* The planner trusts NOT NULL, so IS NULL would not find these rows. */
	if (not_null >= 0)
	{
		sf_set_fault(&fault, SF_FAULT_HEADER,
					 "header has no field for column \"%s\", which is NOT NULL",
					 columns[not_null].name);
		fault.hint = "Give the column a missing_value, or drop its NOT NULL.";
		sf_refuse_header(reader, &header->record, &fault);
	}
}

/* Carries out header 'names'. */
void
sf_map_header(SfReader *reader)
{
	SfHeader header;
	SfFault fault;

	if (!find_header(reader))
	{
		reader->finished = true;
		return;
	}
	if (sf_inspect_header(reader) == SF_RECORD_ENDS_DATA)
		return;

	header = sf_read_names(reader);
	map_names(reader, &header);
	if (find_mapping_fault(reader, &header, &fault))
		sf_reader_report(reader, &fault);
	if (sf_reads_sheets(reader->options))
		check_lacking_columns(reader, &header);
	reader->nfields = header.count;
	sf_drop_repeats_of_header(reader, &header.record);
}
