/*
 * header.c
 *		Reading a header, and skipping or checking it.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "common/printable.h"
#include "format/header.h"

/* No header that is mapped or compared has more fields. */
#define MAX_NAMES (1024 * 1024)

/* Decodes the window's one record into the reader's work area. */
SfHeader
sf_read_names(SfReader *reader)
{
	SfHeader header = {.record = sf_record_at(reader, 0)};
	char *out;

	header.count = Min(header.record.nfields, MAX_NAMES);
	out = sf_scratch_reserve(&reader->work, header.count * sizeof(SfLabel) + header.record.eol);
	header.names = (SfLabel *) out;
	out += header.count * sizeof(SfLabel);

	for (uint32 i = 0; i < header.count; i++)
	{
		SfSpan span = sf_field_span(reader, &header.record, i);
		SfLabel *name = &header.names[i];

		if (reader->dialect.padded)
			span = sf_trim(reader, span);
		*name = (SfLabel){reader->window.data + span.start, span.end - span.start,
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
static SfLabel
without_spaces(SfLabel name)
{
	for (; name.len > 0 && sf_is_pad(name.text[0]); name.len--)
		name.text++;
	while (name.len > 0 && sf_is_pad(name.text[name.len - 1]))
		name.len--;
	return name;
}

/* Is a name the wanted one, if ASCII case and outer spaces do not count? */
static bool
resembles(SfLabel name, const char *wanted)
{
	SfLabel other = without_spaces((SfLabel){.text = wanted, .len = (uint32) strlen(wanted)});

	name = without_spaces(name);
	if (name.len != other.len)
		return false;
	for (uint32 i = 0; i < name.len; i++)
		if (pg_ascii_tolower(name.text[i]) != pg_ascii_tolower(other.text[i]))
			return false;
	return true;
}

/* The field of a name, SF_NOT_FOUND or SF_FOUND_TWICE. */
int
sf_find_name(const SfHeader *header, const char *wanted)
{
	int found = SF_NOT_FOUND;

	CHECK_FOR_INTERRUPTS();
	for (int exactly = 1; exactly >= 0 && found == SF_NOT_FOUND; exactly--)
		for (uint32 i = 0; i < header->count; i++)
		{
			SfLabel name = header->names[i];

			if (exactly ? sf_spells(name.text, name.len, wanted) : resembles(name, wanted))
				found = found == SF_NOT_FOUND ? (int) i : SF_FOUND_TWICE;
		}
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
SfVerdict
sf_inspect_header(SfReader *reader)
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
		if (sf_inspect_header(reader) == SF_RECORD_GOOD)
			return true;
	return false;
}

/* Warns if the header that is being skipped has a column's name at another position. */
static void
check_order(SfReader *reader)
{
	const SfOptions *options = reader->options;
	SfHeader header = sf_read_names(reader);
	SfFault fault;

	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfColumnOptions *column = &options->columns[i];
		uint32 own = (uint32) reader->field_of[i];
		int found;

		if (column->source != SF_SOURCE_FIELD ||
			(own < header.count && resembles(header.names[own], column->header_name)) ||
			(found = sf_find_name(&header, column->header_name)) < 0)
			continue;
		sf_set_fault(&fault, SF_FAULT_HEADER_WARNING,
					 "column \"%s\" is read from field %u, but the header has its name in field %d",
					 column->name, own + 1, found + 1);
		sf_report_record(reader, &header.record, &fault);
		return;
	}
}

/* Raises an error unless the header has the columns' names, in order and byte for byte. */
static void
match_names(SfReader *reader, const SfHeader *header)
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
		const SfLabel *name = &header->names[Max(field, 0)];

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
verify_names(SfReader *reader, const SfHeader *header)
{
	SfFault fault;

	for (uint32 i = 0; i < header->count; i++)
	{
		const SfLabel *name = &header->names[i];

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
		SfHeader header = sf_read_names(reader);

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

/* Does what the option header asks. Its last record may be left as the window. */
void
sf_read_header(SfReader *reader)
{
	const SfOptions *options = reader->options;

	if (options->header == SF_HEADER_NAMES)
		sf_map_header(reader);
	else if (options->header == SF_HEADER_MATCH)
		match_header(reader);
	else
		for (int64 i = 0; i < options->header_count && next_header_record(reader); i++)
			if (options->header_count == 1)
				check_order(reader);
}
