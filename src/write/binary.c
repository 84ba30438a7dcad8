/*
 * binary.c
 *		Writing COPY's binary format.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "mb/pg_wchar.h"
#include "utils/lsyscache.h"

#include "common/binary_encoding.h"
#include "write/writer.h"

/* The size of a column whose Datum's bits are sent, in network order; 0 for any other. */
static int
integer_width(const SfWrittenColumn *column)
{
	const SfType *type = sf_type_of(getBaseType(column->type));

	return column->printer.kind != SF_TYPE_OTHER && type->kind <= SF_KIND_FLOAT ? type->len : 0;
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
		column->width = integer_width(column);
		column->is_copied = column->printer.kind == SF_TYPE_TEXT &&
							writer->options.encoding == GetDatabaseEncoding();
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

static void
append_integer(Datum value, int width, StringInfo out)
{
	pq_writeint32(out, width);
	if (width == 1)
		pq_writeint8(out, DatumGetBool(value));
	else if (width == 2)
		pq_writeint16(out, DatumGetInt16(value));
	else if (width == 4)
		pq_writeint32(out, DatumGetInt32(value));
	else
		pq_writeint64(out, DatumGetInt64(value));
}

/* Appends a numeric as numeric_send does: four words that describe it, and then its groups. */
static void
append_decimal(SfStoredDecimal decimal, StringInfo out)
{
	int len = (4 + decimal.ngroups) * (int) sizeof(uint16);

	sf_make_room(out, (int) sizeof(int32) + len);
	pq_writeint32(out, len);
	pq_writeint16(out, decimal.ngroups);
	pq_writeint16(out, decimal.weight);
	pq_writeint16(out, decimal.negative ? 0x4000 : 0);
	pq_writeint16(out, decimal.scale);
	for (int i = 0; i < decimal.ngroups; i++)
		pq_writeint16(out, sf_group_at(decimal, i));
}

static void
append_bytes(SfText bytes, StringInfo out)
{
	pq_writeint32(out, bytes.len);
	appendBinaryStringInfo(out, bytes.data, bytes.len);
}

/* Appends a value's length and bytes. There is room for the length and an integer. */
static void
append_value(SfWrittenColumn *column, Datum value, StringInfo out)
{
	SfStoredDecimal decimal;

	if (column->width > 0)
		append_integer(value, column->width, out);
	else if (column->printer.kind == SF_TYPE_NUMERIC && sf_unpack_numeric(value, &decimal))
		append_decimal(decimal, out);
	else if (column->printer.kind == SF_TYPE_UUID)
		append_bytes((SfText){DatumGetPointer(value), UUID_LEN}, out);
	else
		append_bytes(sf_text_of(column->is_copied ? value : FunctionCall1(&column->encoder, value)),
					 out);
}

static void
append_fields(SfWriter *writer, const Datum *values, const bool *nulls, StringInfo out)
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

/* Does the same in a session whose encoding is not the file's. */
static void
append_fields_in_encoding(SfWriter *writer, const Datum *values, const bool *nulls, StringInfo out)
{
	int before = sf_lend_client_encoding(writer->options.encoding);

	PG_TRY();
	{
		append_fields(writer, values, nulls, out);
	}
	PG_FINALLY();
	{
		sf_lend_client_encoding(before);
	}
	PG_END_TRY();
}

/* See SfWriteFormat. */
static void
append_row(SfWriter *writer, const Datum *values, const bool *nulls, StringInfo out)
{
	if (pg_get_client_encoding() == writer->options.encoding)
		append_fields(writer, values, nulls, out);
	else
		append_fields_in_encoding(writer, values, nulls, out);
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
