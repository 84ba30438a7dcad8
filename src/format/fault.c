/*
 * fault.c
 *		Describing a bad record.
 */
#include "postgres.h"

#include "common/printable.h"
#include "format/reader.h"

/* Begins a fault, with no place yet. */
void
sf_set_fault(SfFault *fault, SfFaultKind kind, const char *format, ...)
{
	va_list arguments;

	*fault = (SfFault){.kind = kind, .column = -1};
	va_start(arguments, format);
	vsnprintf(fault->message, sizeof(fault->message), format, arguments);
	va_end(arguments);
}

/* Begins the fault of the invalid byte at p in the reader's buffer. */
void
sf_set_encoding_fault(SfFault *fault, const SfReader *reader, const char *p)
{
	SfBadBytes bad = sf_input_bad_bytes(reader->input, p);
	const char *encoding = sf_encoding_name(reader->input->encoding);
	char hex[sizeof(" 0x00") * sizeof(bad.bytes)] = " ";

	for (size_t i = 0; i < bad.nshown; i++)
		sprintf(hex + i * strlen(" 0x00"), " 0x%02x", (unsigned char) bad.bytes[i]);

	if (bad.untranslatable)
		sf_set_fault(fault, SF_FAULT_UNTRANSLATABLE,
					 "character in encoding \"%s\" has no equivalent in encoding \"%s\"", encoding,
					 GetDatabaseEncodingName());
	else
		sf_set_fault(fault, SF_FAULT_INVALID_BYTES, "invalid byte sequence for encoding \"%s\"",
					 encoding);

	/* UTF-16 has become UTF-8 by now, so these are not the file's bytes. */
	if (reader->input->encoding < SF_UTF16LE)
		snprintf(fault->telling, sizeof(fault->telling), "%s:%s", fault->message, hex);
}

/* Begins the fault of a record that is too long. */
void
sf_set_length_fault(SfFault *fault, const SfReader *reader)
{
	sf_set_fault(fault, SF_FAULT_TOO_LONG, "record is longer than max_record_size (%d bytes)",
				 reader->options->max_record_size);
}

/* The SQLSTATE that COPY gives for such a fault. */
int
sf_fault_sqlstate(const SfFault *fault)
{
	switch (fault->kind)
	{
		case SF_FAULT_INVALID_BYTES:
			return ERRCODE_CHARACTER_NOT_IN_REPERTOIRE;
		case SF_FAULT_UNTRANSLATABLE:
			return ERRCODE_UNTRANSLATABLE_CHARACTER;
		case SF_FAULT_TOO_LONG:
			return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
		default:
			return sf_fault_is_warning(fault->kind) ? ERRCODE_WARNING
													: ERRCODE_BAD_COPY_FILE_FORMAT;
	}
}

/* Bytes of the reader's buffer as a string, with \xNN for those of the file that are invalid. */
char *
sf_record_text(const SfReader *reader, const char *record, size_t len)
{
	const char *end = record + len;
	bool marked = reader->input->transcoder != NULL;
	StringInfoData text;

	initStringInfo(&text);
	for (const char *nul; marked && (nul = memchr(record, '\0', end - record)); record = nul + 1)
	{
		SfBadBytes bad = sf_input_bad_bytes(reader->input, nul);

		sf_append_printable(&text, record, nul - record);
		for (int i = 0; i < bad.nreplaced; i++)
			appendStringInfo(&text, "\\x%02x", (unsigned char) bad.bytes[i]);
	}
	sf_append_printable(&text, record, end - record);
	return text.data;
}

/* As much of that as a message shows. */
char *
sf_record_excerpt(const SfReader *reader, const char *record, size_t len)
{
	char *start = sf_record_text(reader, record, Min(len, (size_t) 2 * SF_SHOWN_BYTES));

	return sf_excerpt(start, strlen(start));
}
