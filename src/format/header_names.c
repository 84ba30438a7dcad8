/*
 * header_names.c
 *		header 'names': finding the header, and mapping columns by it.
 */
#include "postgres.h"

#include "common/printable.h"
#include "core/grammar.h"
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
			sf_record_excerpt(reader, reader->window.data + span.start, span.end - span.start));

		/* A name in another encoding cannot match, and that is the better thing to be told. */
		if (!twice && reader->window.invalid < span.end)
			sf_set_encoding_fault(fault, reader, reader->window.data + reader->window.invalid);
		fault->column = i;
		fault->line = reader->line;
		fault->record = reader->window.data + span.start;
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
	reader->window = (SfWindow){0};
	return false;
}

/* Drops comments and blank lines, and returns the length of the line after them, or 0. */
static size_t
peek_filled_line(SfReader *reader)
{
	const SfDialect *dialect = &reader->dialect;
	size_t len;

	while ((len = sf_peek_line(reader)) > 0)
	{
		const char *line = sf_input_next(reader->input);

		if (!sf_is_blank(line, line + len) &&
			!(dialect->comment && sf_starts_with(line, dialect->comment, dialect->comment_len)))
			break;
		sf_use_lines(reader, len, 1);
	}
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

/* Has the header a space after each delimiter, and does no column trim? */
static bool
is_padded(const SfReader *reader, const SfHeader *header)
{
	for (uint32 i = 1; i < header->count; i++)
		if (header->names[i].len == 0 || header->names[i].text[0] != ' ')
			return false;
	return header->count > 1 && !reader->dialect.padded;
}

/* Warns if the line after a padded header is padded too. It gives up the window. */
static void
check_padding(SfReader *reader)
{
	char padded[SF_MAX_DELIMITER + 1];
	size_t len;
	SfFault fault;

	memcpy(padded, reader->dialect.delimiter, reader->dialect.delimiter_len);
	padded[reader->dialect.delimiter_len] = ' ';
	sf_leave_window(reader);
	len = sf_peek_line(reader);
	if (memmem(sf_input_next(reader->input), len, padded, reader->dialect.delimiter_len + 1) ==
		NULL)
		return;

	sf_set_fault(&fault, SF_FAULT_PADDING_WARNING,
				 "spaces after the delimiters are read as part of the values");
	fault.line = reader->line;
	sf_reader_report(reader, &fault);
}

/* Warns if a header names none of several optional columns: it may be a title, or split wrongly. */
static void
check_any_found(SfReader *reader, const SfHeader *header)
{
	int count = 0;
	SfFault fault;

	for (int i = 0; i < reader->options->ncolumns; i++)
	{
		if (reader->options->columns[i].source != SF_SOURCE_FIELD)
			continue;
		if (reader->field_of[i] != SF_NOT_FOUND)
			return;
		count++;
	}
	sf_set_fault(&fault, SF_FAULT_HEADER_WARNING,
				 "header has no column's name, so all are read as NULL");
	if (count > 1)
		sf_report_record(reader, &header->record, &fault);
}

/* Carries out header 'names'. */
void
sf_map_header(SfReader *reader)
{
	int nrequired = 0;
	SfHeader header;
	SfFault fault;

	for (int i = 0; i < reader->options->ncolumns; i++)
		nrequired += is_required(&reader->options->columns[i]);
	if (peek_filled_line(reader) == 0 ||
		!(nrequired >= 2 ? seek_header(reader, nrequired) : sf_next_window(reader, true)))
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
	check_any_found(reader, &header);
	reader->nfields = header.count;
	if (is_padded(reader, &header))
		check_padding(reader);
}
