/*
 * header.c
 *		Skipping a header, checking it, or mapping columns by its names.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/grammar.h"
#include "format/delimited.h"
#include "format/header.h"
#include "printable.h"

/* How far down a header may stand, and how long it may be if it has to be searched for. */
#define MAX_TITLE_LINES 100
#define MAX_SOUGHT_SIZE (1024 * 1024)

/* No header that is mapped or compared has more fields. */
#define MAX_NAMES (1024 * 1024)

#define NOT_FOUND (-1)
#define FOUND_TWICE (-2)

typedef struct Label
{
	const char *text;
	uint32 len;
	bool is_null;
} Label;

typedef struct Header
{
	SfRecord record;
	uint32 count;
	Label *names;
} Header;

/* Why no header was found. The line to blame is kept, since the search moves on. */
typedef struct Complaint
{
	int nmissing;
	SfFault fault;
	char line[16384];
} Complaint;

/* Decodes the window's one record into the reader's work area. */
static Header
read_names(SfReader *reader)
{
	Header header = {.record = sf_record_at(reader, 0)};
	char *out;

	header.count = Min(header.record.nfields, MAX_NAMES);
	out = sf_scratch_reserve(&reader->work, header.count * sizeof(Label) + header.record.eol);
	header.names = (Label *) out;
	out += header.count * sizeof(Label);

	for (uint32 i = 0; i < header.count; i++)
	{
		SfSpan span = sf_field_span(reader, &header.record, i);
		Label *name = &header.names[i];

		if (reader->dialect.padded)
			span = sf_trim(reader, span);
		*name = (Label){reader->window.data + span.start, span.end - span.start,
						sf_span_is(reader, span, reader->options->null_marker)};
		if (sf_field_is_coded(reader, &header.record, i))
		{
			name->len = sf_decode_plain(&reader->dialect, name->text, name->len, out);
			name->text = out;
			out += name->len;
		}
	}
	if (reader->options->trailing_delimiter && header.count > 1 &&
		header.names[header.count - 1].len == 0)
		header.count--;

	/* As in rows, an empty line has no field if none is expected. */
	if (reader->nfields == 0 && header.record.span.start == header.record.span.end)
		header.count = 0;
	return header;
}

/* A name without the spaces around it. */
static Label
without_spaces(Label name)
{
	for (; name.len > 0 && sf_is_pad(name.text[0]); name.len--)
		name.text++;
	while (name.len > 0 && sf_is_pad(name.text[name.len - 1]))
		name.len--;
	return name;
}

/* Is a name the wanted one, if ASCII case and outer spaces do not count? */
static bool
resembles(Label name, const char *wanted)
{
	Label other = without_spaces((Label){.text = wanted, .len = (uint32) strlen(wanted)});

	name = without_spaces(name);
	if (name.len != other.len)
		return false;
	for (uint32 i = 0; i < name.len; i++)
		if (pg_ascii_tolower(name.text[i]) != pg_ascii_tolower(other.text[i]))
			return false;
	return true;
}

/* The field of a name, NOT_FOUND or FOUND_TWICE. */
static int
find_name(const Header *header, const char *wanted)
{
	int found = NOT_FOUND;

	CHECK_FOR_INTERRUPTS();
	for (int exactly = 1; exactly >= 0 && found == NOT_FOUND; exactly--)
		for (uint32 i = 0; i < header->count; i++)
		{
			Label name = header->names[i];

			if (exactly ? sf_spells(name.text, name.len, wanted) : resembles(name, wanted))
				found = found == NOT_FOUND ? (int) i : FOUND_TWICE;
		}
	return found;
}

/* Does a byte part the words of a name? */
static bool
parts_words(char c)
{
	return sf_is_pad(c) || c == '_' || c == '-';
}

/* Is a name the wanted one, if ASCII case and what parts its words do not count? */
bool
sf_has_same_words(const char *name, size_t len, const char *wanted)
{
	const char *end = name + len;

	for (bool any = false;; name++, wanted++, any = true)
	{
		while (name < end && parts_words(*name))
			name++;
		while (parts_words(*wanted))
			wanted++;
		if (name == end || *wanted == '\0')
			return any && name == end && *wanted == '\0';
		if (pg_ascii_tolower(*name) != pg_ascii_tolower(*wanted))
			return false;
	}
}

/* Like find_name, so that unit_price finds Unit Price; but only among the fields still free. */
static int
find_words(const SfReader *reader, const Header *header, const char *wanted)
{
	int found = NOT_FOUND;

	CHECK_FOR_INTERRUPTS();
	for (uint32 i = 0; i < header->count; i++)
		if (sf_has_same_words(header->names[i].text, header->names[i].len, wanted) &&
			sf_column_of_field(reader, i) < 0)
			found = found == NOT_FOUND ? (int) i : FOUND_TWICE;
	return found;
}

/* Raises the error of a header. */
static void
refuse_header(SfReader *reader, const SfRecord *record, SfFault *fault)
{
	fault->in_header = true;
	sf_report_record(reader, record, fault);
}

/* Judges the window's one record. Invalid bytes in it are let pass if they are in rows. */
static SfVerdict
inspect_header(SfReader *reader)
{
	SfRecord record = sf_record_at(reader, 0);
	SfFault fault;
	SfVerdict verdict;

	while ((verdict = sf_inspect_bytes(reader, &record, &fault)) == SF_RECORD_FAULTY)
	{
		if (sf_fault_is_skippable(fault.kind) && reader->options->on_error == SF_ON_ERROR_IGNORE)
			return SF_RECORD_GOOD;
		fault.column = -1;
		refuse_header(reader, &record, &fault);
	}
	reader->finished = verdict == SF_RECORD_ENDS_DATA;
	return verdict == SF_RECORD_GOOD && sf_is_blank_record(reader, &record) ? SF_RECORD_DROPPED
																			: verdict;
}

/* Makes the next record that is no comment or blank line the window. Returns false at the end. */
static bool
next_header_record(SfReader *reader)
{
	while (sf_next_window(reader, true))
		if (inspect_header(reader) == SF_RECORD_GOOD)
			return true;
	return false;
}

/* Warns if the header that is being skipped has a column's name at another position. */
static void
check_order(SfReader *reader)
{
	const SfOptions *options = reader->options;
	Header header = read_names(reader);
	SfFault fault;

	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfColumnOptions *column = &options->columns[i];
		uint32 own = (uint32) reader->field_of[i];
		int found;

		if (column->source != SF_SOURCE_FIELD ||
			(own < header.count && resembles(header.names[own], column->header_name)) ||
			(found = find_name(&header, column->header_name)) < 0)
			continue;
		sf_set_fault(&fault, SF_FAULT_HEADER_ORDER_WARNING,
					 "column \"%s\" is read from field %u, but the header has its name in field %d",
					 column->name, own + 1, found + 1);
		sf_report_record(reader, &header.record, &fault);
		return;
	}
}

/* Raises an error unless the header has the columns' names, in order and byte for byte. */
static void
match_names(SfReader *reader, const Header *header)
{
	SfFault fault;

	if (header->count != reader->nfields)
	{
		sf_set_fault(&fault, SF_FAULT_HEADER,
					 "wrong number of fields in header line: got %u, expected %u", header->count,
					 reader->nfields);
		refuse_header(reader, &header->record, &fault);
	}
	for (int i = 0; i < reader->options->ncolumns; i++)
	{
		const char *wanted = reader->options->columns[i].header_name;
		int field = reader->field_of[i];
		const Label *name = &header->names[Max(field, 0)];

		if (field < 0 || (!name->is_null && sf_spells(name->text, name->len, wanted)))
			continue;
		wanted = sf_excerpt(wanted, strlen(wanted));
		sf_set_fault(&fault, SF_FAULT_HEADER,
					 "column name mismatch in header line field %d: expected \"%s\"", field + 1,
					 wanted);
		snprintf(fault.telling, sizeof(fault.telling),
				 "column name mismatch in header line field %d: got %s\"%s\", expected \"%s\"",
				 field + 1, name->is_null ? "null value " : "", sf_excerpt(name->text, name->len),
				 wanted);
		refuse_header(reader, &header->record, &fault);
	}
}

/* Raises an error if the escapes in a name give invalid bytes. */
static void
verify_names(SfReader *reader, const Header *header)
{
	SfFault fault;

	for (uint32 i = 0; i < header->count; i++)
	{
		const Label *name = &header->names[i];

		if (name->is_null || !sf_field_is_coded(reader, &header->record, i) ||
			pg_verifymbstr(name->text, (int) name->len, true))
			continue;
		sf_set_fault(&fault, SF_FAULT_INVALID_BYTES,
					 "escapes give an invalid byte sequence for encoding \"%s\"",
					 GetDatabaseEncodingName());
		refuse_header(reader, &header->record, &fault);
	}
}

/* Carries out header 'match'. */
static void
match_header(SfReader *reader)
{
	SfFault fault;

	if (next_header_record(reader))
	{
		Header header = read_names(reader);

		if (reader->dialect.backslashes)
			verify_names(reader, &header);
		match_names(reader, &header);
	}
	else if (!reader->tolerates_empty && reader->nfields > 0)
	{
		sf_set_fault(&fault, SF_FAULT_HEADER, "file has no header line");
		fault.line = reader->line;
		sf_reader_report(reader, &fault);
	}
}

/* Must a column's name be in the header? */
static bool
is_required(const SfColumnOptions *column)
{
	return column->source == SF_SOURCE_FIELD && !column->optional;
}

/* Maps the columns by name, and returns how many required ones are not found. */
static int
map_names(SfReader *reader, const Header *header)
{
	const SfOptions *options = reader->options;
	int missing = 0;

	for (int i = 0; i < options->ncolumns; i++)
		if (options->columns[i].source == SF_SOURCE_FIELD)
			reader->field_of[i] = find_name(header, options->columns[i].header_name);
	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfColumnOptions *column = &options->columns[i];

		if (column->source == SF_SOURCE_FIELD && reader->field_of[i] == NOT_FOUND)
			reader->field_of[i] = find_words(reader, header, column->header_name);
		missing += is_required(column) && reader->field_of[i] == NOT_FOUND;
	}
	return missing;
}

/* Describes the first name that is missing or stands twice, and returns false if none does. */
static bool
find_mapping_fault(SfReader *reader, const Header *header, SfFault *fault)
{
	SfSpan span = header->record.span;

	for (int i = 0; i < reader->options->ncolumns; i++)
	{
		const SfColumnOptions *column = &reader->options->columns[i];
		bool twice = reader->field_of[i] == FOUND_TWICE;

		if (!twice && !(is_required(column) && reader->field_of[i] == NOT_FOUND))
			continue;
		sf_set_fault(fault, SF_FAULT_HEADER, "header has %s field named \"%s\"",
					 twice ? "more than one" : "no",
					 sf_excerpt(column->header_name, strlen(column->header_name)));
		snprintf(fault->telling, sizeof(fault->telling), "%s: \"%s\"", fault->message,
				 sf_excerpt(reader->window.data + span.start, span.end - span.start));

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

/* Makes the fault that has just been described the one to complain of. */
static void
keep_complaint(Complaint *complaint, int nmissing)
{
	SfFault *fault = &complaint->fault;

	complaint->nmissing = nmissing;
	fault->record_len = Min(fault->record_len, sizeof(complaint->line));
	fault->record = memcpy(complaint->line, fault->record, fault->record_len);
}

/*
 * Tries the record that starts on the next line as the header, and leaves it as the window if it
 * has all names. Else, if it misses fewer than any before it, it becomes the one to complain of.
 */
static bool
try_line(SfReader *reader, Complaint *complaint)
{
	char buffer[8];

	for (const char *delimiter = delimiters_to_try(reader, buffer); *delimiter; delimiter++)
	{
		Header header;
		size_t len;
		int missing;

		reader->dialect.delimiter[0] = *delimiter;
		len = sf_find_record(reader, Max(MAX_SOUGHT_SIZE, sf_peek_line(reader)));
		if (len == 0)
			continue;
		sf_split_window(reader, len);
		header = read_names(reader);
		missing = map_names(reader, &header);
		if (missing == 0)
			return true;
		if (missing < complaint->nmissing && find_mapping_fault(reader, &header, &complaint->fault))
			keep_complaint(complaint, missing);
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

/* Makes the first record with all required names the window. It is an error if there is none. */
static void
seek_header(SfReader *reader)
{
	Complaint complaint;
	size_t len;

	complaint.nmissing = PG_INT32_MAX;
	sf_set_fault(&complaint.fault, SF_FAULT_UNTERMINATED_QUOTE, "unterminated CSV quoted field");
	complaint.fault.line = reader->line;
	for (int i = 0; i < MAX_TITLE_LINES && (len = peek_filled_line(reader)) > 0; i++)
	{
		if (try_line(reader, &complaint))
			return;
		sf_use_lines(reader, len, 1);
	}
	reader->dialect.delimiter[0] = reader->options->delimiter[0];
	sf_reader_report(reader, &complaint.fault);
}

/* Has the header a space after each delimiter, and does no column trim? */
static bool
is_padded(const SfReader *reader, const Header *header)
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

	/* This is the header's one kind of warning, and under header 'names' order cannot be wrong. */
	sf_set_fault(&fault, SF_FAULT_HEADER_ORDER_WARNING,
				 "spaces after the delimiters are read as part of the values");
	fault.line = reader->line;
	sf_reader_report(reader, &fault);
}

/* Carries out header 'names'. */
static void
map_header(SfReader *reader)
{
	int nrequired = 0;
	Header header;
	SfFault fault;

	for (int i = 0; i < reader->options->ncolumns; i++)
		nrequired += is_required(&reader->options->columns[i]);
	if (peek_filled_line(reader) == 0)
		return;

	if (nrequired >= 2)
		seek_header(reader);
	else
		sf_next_window(reader, true);
	if (inspect_header(reader) == SF_RECORD_ENDS_DATA)
		return;

	header = read_names(reader);
	map_names(reader, &header);
	if (find_mapping_fault(reader, &header, &fault))
		sf_reader_report(reader, &fault);
	reader->nfields = header.count;
	if (is_padded(reader, &header))
		check_padding(reader);
}

/* Does what the option header asks. Its last record may be left as the window. */
void
sf_read_header(SfReader *reader)
{
	const SfOptions *options = reader->options;

	if (options->header == SF_HEADER_NAMES)
		map_header(reader);
	else if (options->header == SF_HEADER_MATCH)
		match_header(reader);
	else
		for (int64 i = 0; i < options->header_count && next_header_record(reader); i++)
			if (options->header_count == 1)
				check_order(reader);
}
