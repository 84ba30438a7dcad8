/*
 * header_fields.c
 *		The fields of a header, and finding a name among them.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "format/header_fields.h"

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
bool
sf_name_resembles(SfLabel name, const char *wanted)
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

			if (exactly ? sf_spells(name.text, name.len, wanted) : sf_name_resembles(name, wanted))
				found = found == SF_NOT_FOUND ? (int) i : SF_FOUND_TWICE;
		}
	return found;
}

/* Raises the error of a header. */
void
sf_refuse_header(SfReader *reader, const SfRecord *record, SfFault *fault)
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
		sf_refuse_header(reader, &record, &fault);
	}
	reader->finished = verdict == SF_RECORD_ENDS_DATA;
	return verdict == SF_RECORD_GOOD && sf_is_blank_record(reader, &record) ? SF_RECORD_DROPPED
																			: verdict;
}
