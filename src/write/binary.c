/*
 * binary.c
 *		Writing COPY's binary format.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "mb/pg_wchar.h"
#include "utils/lsyscache.h"

#include "write/writer.h"

/* The size of the types that are sent as their Datum's bits in network order; 0 for others. */
static int
integer_width(SfPrintKind kind)
{
	switch (kind)
	{
		case SF_PRINT_INT2:
			return 2;
		case SF_PRINT_INT4:
		case SF_PRINT_FLOAT4:
		case SF_PRINT_DATE:
			return 4;
		case SF_PRINT_INT8:
		case SF_PRINT_FLOAT8:
		case SF_PRINT_TIMESTAMP:
		case SF_PRINT_TIMESTAMPTZ:
			return 8;
		default:
			return 0;
	}
}

/* See SfWriteFormat. */
static void
prepare(SfWriter *writer)
{
	for (int i = 0; i < writer->ncolumns; i++)
	{
		SfWrittenColumn *column = &writer->columns[i];
		Oid function;
		bool is_varlena;

		getTypeBinaryOutputInfo(column->type, &function, &is_varlena);
		fmgr_info(function, &column->encoder);
		column->width = integer_width(column->printer.kind);

		/* Send functions convert text to the client's encoding, whatever the options say. */
		column->is_copied = column->printer.kind == SF_PRINT_TEXT &&
							pg_get_client_encoding() == GetDatabaseEncoding();
	}
}

/* Appends the signature, the flags and the length of the header's extension. */
static void
append_header(SfWriter *writer, StringInfo out)
{
	static const char signature[] = "PGCOPY\n\xff\r\n";

	appendBinaryStringInfo(out, signature, sizeof(signature));
	pq_sendint32(out, 0);
	pq_sendint32(out, 0);
}

/* Appends a value's length and bytes. There is room for both unless its length varies. */
static void
append_value(SfWrittenColumn *column, Datum value, StringInfo out)
{
	SfText bytes;

	if (column->width == 0)
	{
		bytes = sf_text_of(column->is_copied ? value : FunctionCall1(&column->encoder, value));
		pq_writeint32(out, bytes.len);
		appendBinaryStringInfo(out, bytes.data, bytes.len);
		return;
	}
	pq_writeint32(out, column->width);
	if (column->width == 2)
		pq_writeint16(out, DatumGetInt16(value));
	else if (column->width == 4)
		pq_writeint32(out, DatumGetInt32(value));
	else
		pq_writeint64(out, DatumGetInt64(value));
}

/* See SfWriteFormat. */
static void
append_row(SfWriter *writer, const Datum *values, const bool *nulls, StringInfo out)
{
	pq_sendint16(out, writer->ncolumns);
	for (int i = 0; i < writer->ncolumns; i++)
	{
		SfWrittenColumn *column = &writer->columns[i];

		sf_make_room(out, sizeof(int32) + sizeof(int64));
		if (nulls[column->index])
			pq_writeint32(out, -1);
		else
			append_value(column, values[column->index], out);
	}
}

/* See SfWriteFormat. */
static void
append_trailer(SfWriter *writer, StringInfo out)
{
	pq_sendint16(out, -1);
}

const SfWriteFormat sf_write_binary = {.prepare = prepare,
									   .append_header = append_header,
									   .append_row = append_row,
									   .append_trailer = append_trailer};
