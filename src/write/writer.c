/*
 * writer.c
 *		What the formats share in turning rows into records.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/memutils.h"

#include "common/settings.h"
#include "write/writer.h"

/* A long value is escaped in slices, so that the room for the worst case stays small. */
#define ESCAPE_SLICE 16384

/* Returns a format's writing routines, or raises an error if it has none. */
const SfWriteFormat *
sf_write_format(SfFormatKind kind)
{
	switch (kind)
	{
		case SF_FORMAT_TEXT:
		case SF_FORMAT_CSV:
			return &sf_write_delimited;
		case SF_FORMAT_BINARY:
			return &sf_write_binary;
		case SF_FORMAT_JSON:
			return &sf_write_json;
		default:
			ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
							errmsg("format '%s' cannot be written", sf_format_name(kind)),
							errhint("The formats csv, text, binary and json can.")));
	}
}

/* Returns a writer in the current memory context. It keeps the columns. */
SfWriter *
sf_writer_create(const SfWriteOptions *options, SfWrittenColumn *columns, int ncolumns)
{
	SfWriter *writer = palloc0(sizeof(SfWriter));

	writer->options = *options;
	writer->format = sf_write_format(options->format);
	writer->columns = columns;
	writer->ncolumns = ncolumns;
	writer->transcodes =
		options->encoding != GetDatabaseEncoding() && options->encoding != PG_SQL_ASCII;
	writer->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw row", ALLOCSET_DEFAULT_SIZES);
	for (int i = 0; i < ncolumns; i++)
		sf_printer_init(&columns[i].printer, columns[i].type, options->must_read_back);
	writer->format->prepare(writer);
	return writer;
}

/* Appends what precedes a file's first record. */
void
sf_writer_begin_file(SfWriter *writer, StringInfo out)
{
	if (writer->options.byte_order_mark)
		appendStringInfoString(out, "\xef\xbb\xbf");
	if (writer->format->append_header != NULL)
		writer->format->append_header(writer, out);
}

/* Appends the record of some values. Those that are NULL are not looked at. */
void
sf_writer_add_values(SfWriter *writer, const Datum *values, const bool *nulls, StringInfo out)
{
	MemoryContext outer = MemoryContextSwitchTo(writer->row_context);

	writer->format->append_row(writer, values, nulls, out);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(writer->row_context);
}

/* Appends what follows a file's last record. */
void
sf_writer_end_file(SfWriter *writer, StringInfo out)
{
	if (writer->format->append_trailer != NULL)
		writer->format->append_trailer(writer, out);
}

/* Some conversions map two characters to one, such as the yen sign and the backslash in SJIS. */
static void
check_converts_back(SfText original, SfText converted, int encoding)
{
	const char *back = pg_any_to_server(converted.data, converted.len, encoding);

	if (strlen(back) != (size_t) original.len || memcmp(back, original.data, original.len) != 0)
		ereport(ERROR, (errcode(ERRCODE_UNTRANSLATABLE_CHARACTER),
						errmsg("a value would not read back the same in encoding \"%s\"",
							   pg_encoding_to_char(encoding)),
						errhint("Set the table's option \"encoding\" to 'UTF8'.")));
}

/* Converts text from the server encoding, in the current memory context. */
SfText
sf_to_file_encoding(const SfWriter *writer, SfText text)
{
	const char *converted;

	if (!writer->transcodes)
		return text;
	converted = pg_server_to_any(text.data, text.len, writer->options.encoding);
	if (converted == text.data)
		return text;
	if (writer->options.must_read_back)
		check_converts_back(text, sf_text_from_string(converted), writer->options.encoding);
	return sf_text_from_string(converted);
}

/* Appends text with its escapes. */
void
sf_append_escaped(StringInfo out, SfText text, const SfEscapes *escapes)
{
	for (int done = 0; done < text.len; done += ESCAPE_SLICE)
	{
		int len = Min(text.len - done, ESCAPE_SLICE);
		char *p = sf_make_room(out, len * SF_ESCAPE_GROWTH + SF_ESCAPE_SLACK);

		CHECK_FOR_INTERRUPTS();
		sf_advance_to(out, sf_enable_fast_printing
							   ? sf_escape(p, text.data + done, len, escapes)
							   : sf_escape_plain(p, text.data + done, len, escapes));
	}
}
