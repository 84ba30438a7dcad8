/*
 * header.c
 *		Reading a header, and skipping or checking it.
 */
#include "postgres.h"

#include "common/printable.h"
#include "format/filler.h"
#include "format/header.h"
#include "format/header_fields.h"
#include "format/header_names.h"
#include "format/lines.h"
#include "format/records.h"

/* Makes the next record that is no comment or blank line the window. Returns false at the end. */
static bool
next_header_record(SfReader *reader)
{
	while (sf_next_window(reader, true))
		if (sf_inspect_header(reader) == SF_RECORD_GOOD)
			return true;
	return false;
}

/* Passes over some records, or as many as the file has. */
static void
skip_records(SfReader *reader, int64 count)
{
	while (count > 0 && next_header_record(reader))
		count--;
}

/* Raises an error if the header that is being skipped has a column's name at another position. */
static void
check_order(SfReader *reader, const SfHeader *header)
{
	const SfOptions *options = reader->options;
	SfFault fault;

	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfColumnOptions *column = &options->columns[i];
		int found = column->source == SF_SOURCE_FIELD
						? sf_find_misplaced_column(header, column, reader->field_of[i])
						: SF_NOT_FOUND;

		if (found == SF_NOT_FOUND)
			continue;
		sf_set_fault(&fault, SF_FAULT_HEADER,
					 "column \"%s\" takes field %d, but the header has its name in field %d",
					 column->name, reader->field_of[i] + 1, found + 1);
		fault.hint = "To take the columns by name, set header 'names'. To take them by position "
					 "all the same, set header '1'.";
		sf_refuse_header(reader, &header->record, &fault);
	}
}

/* Carries out header 'true'. A table that writes has always read its files by position. */
static void
skip_header(SfReader *reader)
{
	SfHeader header;

	if (!next_header_record(reader) || reader->options->write_to != NULL)
		return;
	header = sf_read_names(reader);
	check_order(reader, &header);
	sf_drop_repeats_of_header(reader, &header.record);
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
		fault.nfields = header->count;
		sf_refuse_header(reader, &header->record, &fault);
	}
	for (int i = 0; i < reader->options->ncolumns; i++)
	{
		const char *wanted = reader->options->columns[i].header_name;
		int field = reader->field_of[i];
		const SfLabel *name = &header->names[Max(field, 0)];

		if (field < 0 || (!name->is_null && sf_names_column(*name, &reader->options->columns[i])))
			continue;
		wanted = sf_excerpt(wanted, strlen(wanted));
		sf_set_fault(&fault, SF_FAULT_HEADER,
					 "column name mismatch in header line field %d: expected \"%s\"", field + 1,
					 wanted);
		snprintf(fault.telling, sizeof(fault.telling),
				 "column name mismatch in header line field %d: got %s\"%s\", expected \"%s\"",
				 field + 1, name->is_null ? "null value " : "", sf_excerpt(name->text, name->len),
				 wanted);
		fault.unmatched = i;
		sf_set_spare_name(&fault, *name);
		sf_refuse_header(reader, &header->record, &fault);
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

		if (name->is_null || !name->is_coded || pg_verifymbstr(name->text, (int) name->len, true))
			continue;
		sf_set_fault(&fault, SF_FAULT_INVALID_BYTES,
					 "escapes give an invalid byte sequence for encoding \"%s\"",
					 GetDatabaseEncodingName());
		sf_refuse_header(reader, &header->record, &fault);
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

		if (sf_has_backslashes(&reader->dialect))
			verify_names(reader, &header);
		match_names(reader, &header);
		sf_drop_repeats_of_header(reader, &header.record);
	}
	else if (!reader->tolerates_empty && reader->input->member == NULL &&
			 reader->options->unfinished_line == SF_UNFINISHED_READ && reader->nfields > 0)
	{
		sf_set_fault(&fault, SF_FAULT_HEADER, "file has no header line");
		fault.line = reader->line;
		sf_reader_report(reader, &fault);
	}
}

/* Lets the file's first record, which stays unread, tell which of the columns it has. */
static void
fit_to_first_record(SfReader *reader)
{
	size_t len = sf_find_record(reader, reader->options->max_record_size);

	if (len == 0 || len > (size_t) reader->options->max_record_size + 1)
		return;
	sf_split_window(reader, len);
	sf_reader_fit_fields(reader, sf_record_at(reader, 0).nfields);
	*reader->window = (SfWindow){0};
}

/* Carries out header and skip_after_header. Their last record may be left as the window. */
void
sf_read_header(SfReader *reader)
{
	const SfOptions *options = reader->options;

	if (options->header != SF_HEADER_NAMES && sf_reader_may_lack_last_field(reader))
		fit_to_first_record(reader);
	if (options->header == SF_HEADER_NAMES)
		sf_map_header(reader);
	else if (options->header == SF_HEADER_MATCH)
		match_header(reader);
	else if (options->header_has_names)
		skip_header(reader);
	else
		skip_records(reader, options->header_count);
	skip_records(reader, options->skip_after_header);
}
