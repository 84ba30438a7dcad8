/*
 * json.c
 *		Writing JSON Lines.
 *
 * A record is what row_to_json gives, on one line and in UTF-8. An INSERT departs from that where a
 * scan could not undo it: a value such as a composite becomes a string that holds its usual text.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/json.h"
#include "utils/lsyscache.h"

#include "format/json_walk.h"
#include "write/writer.h"

/* How a column's values are written if no fast printer takes them. */
typedef enum JsonForm
{
	AS_STRING,   /* the text of its output function */
	AS_JSON,     /* what to_json gives */
	AS_DOCUMENT, /* json or jsonb that must read back */
	AS_ARRAY     /* to_json's array, unless that would lose the array's bounds */
} JsonForm;

typedef struct Json
{
	SfEscapes escapes;
	JsonForm forms[FLEXIBLE_ARRAY_MEMBER];
} Json;

/* Does to_json spell a type's values as its input function takes them? It does those we print. */
static bool
is_plain_scalar(Oid type)
{
	return sf_type_of(getBaseType(type))->printer != SF_TYPE_OTHER;
}

static JsonForm
choose_form(const SfWriter *writer, Oid type)
{
	Oid element = get_base_element_type(type);

	if (!writer->options.must_read_back || is_plain_scalar(type))
		return AS_JSON;
	if (getBaseType(type) == JSONOID || getBaseType(type) == JSONBOID)
		return AS_DOCUMENT;
	return OidIsValid(element) && is_plain_scalar(element) ? AS_ARRAY : AS_STRING;
}

/* Prepares a call of to_json, which learns its argument's type from the calling expression. */
static void
prepare_to_json(SfWrittenColumn *column)
{
	List *arguments = list_make1(makeNullConst(column->type, -1, InvalidOid));

	fmgr_info(F_TO_JSON, &column->encoder);
	fmgr_info_set_expr((Node *) makeFuncExpr(F_TO_JSON, JSONOID, arguments, InvalidOid, InvalidOid,
											 COERCE_EXPLICIT_CALL),
					   &column->encoder);
}

/* See SfWriteFormat. */
static void
prepare(SfWriter *writer)
{
	Json *self = writer->state =
		palloc(offsetof(Json, forms) + sizeof(JsonForm) * writer->ncolumns);

	self->escapes = sf_json_escapes();
	for (int i = 0; i < writer->ncolumns; i++)
	{
		SfWrittenColumn *column = &writer->columns[i];
		StringInfo key = makeStringInfo();

		appendStringInfoString(key, i > 0 ? "," : "");
		escape_json(key, column->name);
		appendStringInfoChar(key, ':');
		column->key = sf_to_file_encoding(writer, sf_text_from_string(key->data));
		self->forms[i] = choose_form(writer, column->type);
		prepare_to_json(column);
	}
}

static void
append_string(const SfWriter *writer, SfText text, StringInfo out)
{
	const Json *self = writer->state;

	text = sf_to_file_encoding(writer, text);
	appendStringInfoCharMacro(out, '"');
	if (sf_copy_if_free_of(sf_make_room(out, text.len), text.data, text.len,
						   &self->escapes.candidates))
		out->len += text.len;
	else
		sf_append_escaped(out, text, &self->escapes);
	appendStringInfoCharMacro(out, '"');
}

/* Appends JSON text on one line. A line break in it can only be white space between tokens. */
static void
append_json(const SfWriter *writer, SfText json, StringInfo out)
{
	char *p;

	json = sf_to_file_encoding(writer, json);
	p = sf_make_room(out, json.len);
	for (int i = 0; i < json.len; i++)
		p[i] = (char) (json.data[i] == '\n' || json.data[i] == '\r' ? ' ' : json.data[i]);
	out->len += json.len;
}

/* Returns how deeply valid JSON text nests its objects and arrays. */
static int
depth_of(SfText json)
{
	bool in_string = false;
	int depth = 0;
	int deepest = 0;

	for (int i = 0; i < json.len; i++)
	{
		char c = json.data[i];

		i += c == '\\';
		in_string ^= c == '"';
		if (!in_string)
			depth += (c == '[' || c == '{') - (c == ']' || c == '}');
		deepest = Max(deepest, depth);
	}
	return deepest;
}

/* Returns whether valid JSON text is the value null. */
static bool
is_json_null(SfText json)
{
	int i = 0;

	while (i < json.len && strchr(" \t\r\n", json.data[i]) != NULL)
		i++;
	return i < json.len && json.data[i] == 'n';
}

/* Refuses the json and jsonb values that a scan would not return. */
static void
check_document(const SfWrittenColumn *column, SfText json)
{
	if (is_json_null(json))
		ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION),
						errmsg("the JSON value null in column \"%s\" would read back as NULL in "
							   "format 'json'",
							   column->name),
						errhint("Insert NULL in its place, or use format 'csv'.")));
	if (depth_of(json) >= SF_JSON_MAX_DEPTH)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("a value in column \"%s\" is nested too deeply to read back in "
							   "format 'json'",
							   column->name)));
}

/* Returns whether every subscript of an array starts at 1. */
static bool
has_default_bounds(Datum value)
{
	ArrayType *array = DatumGetArrayTypeP(value);

	for (int i = 0; i < ARR_NDIM(array); i++)
		if (ARR_LBOUND(array)[i] != 1)
			return false;
	return true;
}

/* Appends a value by way of the server's functions. */
static void
append_slowly(const SfWriter *writer, SfWrittenColumn *column, JsonForm form, Datum value,
			  StringInfo out)
{
	char room[SF_NUMERIC_ROOM];
	SfText json;

	if (form == AS_STRING || (form == AS_ARRAY && !has_default_bounds(value)))
	{
		append_string(writer, sf_print(&column->printer, value, room), out);
		return;
	}
	json = sf_text_of(sf_printer_call(&column->printer, &column->encoder, value));
	if (form == AS_DOCUMENT)
		check_document(column, json);
	append_json(writer, json, out);
}

/* Appends a value by a fast printer, and returns false if there is none or it declines. */
static bool
append_fast(const SfWriter *writer, const SfPrinter *printer, Datum value, StringInfo out)
{
	bool quoted = printer->kind == SF_TYPE_DATE || printer->kind == SF_TYPE_TIMESTAMP ||
				  printer->kind == SF_TYPE_TIMESTAMPTZ || printer->kind == SF_TYPE_UUID;
	char *start = sf_make_room(out, sf_printer_room(printer));
	char *end;

	if (printer->kind == SF_TYPE_TEXT)
		append_string(writer, sf_text_of(value), out);
	else if (printer->kind == SF_TYPE_BOOL)
		appendStringInfoString(out, DatumGetBool(value) ? "true" : "false");
	else if ((end = sf_print_fast(start + quoted, printer, value, true)) == NULL)
		return false;
	else
	{
		if (quoted)
			*start = *end++ = '"';
		sf_advance_to(out, end);
	}
	return true;
}

/* See SfWriteFormat. */
static void
append_row(SfWriter *writer, const Datum *values, const bool *nulls, StringInfo out)
{
	const Json *self = writer->state;

	appendStringInfoCharMacro(out, '{');
	for (int i = 0; i < writer->ncolumns; i++)
	{
		SfWrittenColumn *column = &writer->columns[i];

		appendBinaryStringInfo(out, column->key.data, column->key.len);
		if (nulls[column->index])
			appendBinaryStringInfo(out, "null", 4);
		else if (!append_fast(writer, &column->printer, values[column->index], out))
			append_slowly(writer, column, self->forms[i], values[column->index], out);
	}
	appendBinaryStringInfo(out, "}\n", 2);
}

const SfWriteFormat sf_write_json = {.prepare = prepare, .append_row = append_row};
