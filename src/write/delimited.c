/*
 * delimited.c
 *		Writing csv and text.
 *
 * Most values are printed or copied straight into the buffer by append_row. All others go through
 * append_field, which knows every rule of COPY TO and is the only path if fast printing is off.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "mb/pg_wchar.h"
#include "utils/lsyscache.h"

#include "write/writer.h"

/* A spreadsheet may take a cell that starts with one of these for a formula. */
#define FORMULA_STARTS "=+-@\t\r"

typedef struct Delimited
{
	bool is_csv;
	char quote;
	bool embeds_ascii;  /* a character's later bytes can look like ASCII in the file's encoding */
	SfText null_marker; /* in the server encoding */
	SfText null_field;  /* in the file's */
	int row_room;       /* enough for a row's delimiters, NULLs and fast printers */
	SfByteSet special;  /* a value with one of these bytes is quoted or escaped */
	SfEscapes escapes;
	bool is_guarded[256]; /* a value that starts with such a byte is left to append_field */
} Delimited;

/* A scan would take a file that starts so for compressed, or drop its byte order mark. */
static const char *const signatures[] = {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff", "\x1f\x8b",
										 "\x28\xb5",     "\x02\x21", "\x04\x22", "PK\x03",
										 "PK\x05",       "PK\x07",   "BZh",      "\xfd\x37"};

static bool
starts_with_signature(SfText text)
{
	/* A skippable frame of zstd or lz4 has one of 16 first bytes. */
	if (text.len >= 4 && memcmp(text.data + 1, "*M\x18", 3) == 0)
		return true;
	for (size_t i = 0; i < lengthof(signatures); i++)
		if ((size_t) text.len >= strlen(signatures[i]) &&
			memcmp(text.data, signatures[i], strlen(signatures[i])) == 0)
			return true;
	return false;
}

/* A record may wait in a sort, so the first field of any can turn out to start its file. */
static bool
may_mislead(const SfWriter *writer, const SfWrittenColumn *column)
{
	return writer->options.must_read_back && column == writer->columns;
}

static bool
is_same_text(SfText a, SfText b)
{
	return a.len == b.len && memcmp(a.data, b.data, a.len) == 0;
}

/* Text format does not escape double quotes, but a spreadsheet would look behind one. */
static bool
starts_formula(const Delimited *self, char first)
{
	return first != '\0' && (strchr(FORMULA_STARTS, first) || (!self->is_csv && first == '"'));
}

/* Puts an apostrophe before text that a spreadsheet could evaluate. */
static SfText
hide_formula(const Delimited *self, SfText text)
{
	char *hidden;

	if (text.len == 0 || !starts_formula(self, text.data[0]))
		return text;
	hidden = palloc(text.len + 1);
	hidden[0] = '\'';
	memcpy(hidden + 1, text.data, text.len);
	return (SfText){hidden, text.len + 1};
}

/* The length of a character in the file's encoding, if that matters, or else 1. */
static int
step_at(const SfWriter *writer, SfText text, int pos)
{
	const Delimited *self = writer->state;

	if (!self->embeds_ascii || !IS_HIGHBIT_SET(text.data[pos]))
		return 1;
	return Min(pg_encoding_mblen(writer->options.encoding, text.data + pos), text.len - pos);
}

/* Appends text with its escapes. Only the first byte of a character can need one. */
static void
append_escaped(const SfWriter *writer, SfText text, StringInfo out)
{
	const Delimited *self = writer->state;
	int start = 0;

	for (int pos = 0, step; self->embeds_ascii && pos < text.len; pos += step)
	{
		step = step_at(writer, text, pos);
		if (step == 1)
			continue;
		sf_append_escaped(out, (SfText){text.data + start, pos + 1 - start}, &self->escapes);
		appendBinaryStringInfo(out, text.data + pos + 1, step - 1);
		start = pos + step;
	}
	sf_append_escaped(out, (SfText){text.data + start, text.len - start}, &self->escapes);
}

/* Returns whether a csv value has a character that calls for quotes. */
static bool
has_special_character(const SfWriter *writer, SfText text)
{
	for (int pos = 0; pos < text.len; pos += step_at(writer, text, pos))
	{
		char c = text.data[pos];

		if (c == writer->options.delimiter || c == writer->options.quote || c == '\n' || c == '\r')
			return true;
	}
	return false;
}

/* Appends a csv field that is in the file's encoding, in quotes if they are forced or needed. */
static void
append_csv_field(const SfWriter *writer, SfText text, bool quoted, StringInfo out)
{
	const Delimited *self = writer->state;

	/* Before PostgreSQL 18, a line that holds only \. ends the data. */
	quoted |= writer->ncolumns == 1 && is_same_text(text, (SfText){"\\.", 2});
	if (!quoted &&
		sf_copy_if_free_of(sf_make_room(out, text.len), text.data, text.len, &self->special))
		out->len += text.len;
	else if (!quoted && self->embeds_ascii && !has_special_character(writer, text))
		appendBinaryStringInfo(out, text.data, text.len);
	else
	{
		appendStringInfoCharMacro(out, writer->options.quote);
		append_escaped(writer, text, out);
		appendStringInfoCharMacro(out, writer->options.quote);
	}
}

/* Appends a field of text format with its first character escaped, whether or not it must be. */
static void
append_respelled(const SfWriter *writer, SfText text, StringInfo out)
{
	const Delimited *self = writer->state;
	uint8 first = (uint8) text.data[0];

	/* An octal escape is a byte of the server encoding, so it can stand only for ASCII. */
	if (IS_HIGHBIT_SET(first))
	{
		if (self->escapes.letters[first] == 0)
			appendStringInfoChar(out, '\\');
		append_escaped(writer, text, out);
		return;
	}
	appendStringInfo(out, "\\%03o", first);
	append_escaped(writer, (SfText){text.data + 1, text.len - 1}, out);
}

/* Returns whether what has been appended since start is the NULL marker. */
static bool
reads_as_null(const Delimited *self, StringInfo out, int start)
{
	return is_same_text((SfText){out->data + start, out->len - start}, self->null_field);
}

/*
 * Appends a field of text format. Unlike COPY, an INSERT must keep it apart from the NULL marker.
 */
static void
append_text_field(const SfWriter *writer, SfText text, bool respelled, StringInfo out)
{
	const Delimited *self = writer->state;
	int start = out->len;

	if (sf_copy_if_free_of(sf_make_room(out, text.len), text.data, text.len, &self->special))
		out->len += text.len;
	else
		append_escaped(writer, text, out);
	if (!writer->options.must_read_back || !(respelled || reads_as_null(self, out, start)))
		return;

	out->len = start;
	if (text.len > 0)
		append_respelled(writer, text, out);
	if (reads_as_null(self, out, start))
		ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION),
						errmsg("a value would read back as NULL, because option \"null\" is '%s'",
							   writer->options.null_marker),
						errhint("Use another NULL marker, or format 'csv'.")));
}

/* Appends any field, given its text in the server encoding. */
static void
append_field(const SfWriter *writer, const SfWrittenColumn *column, SfText text, bool is_name,
			 StringInfo out)
{
	const Delimited *self = writer->state;
	bool quoted;
	bool misleads;

	if (is_name ? writer->options.escape_formulas : column->hides_formula)
		text = hide_formula(self, text);
	quoted = (column->force_quote && !is_name) || is_same_text(text, self->null_marker);
	text = sf_to_file_encoding(writer, text);
	misleads = may_mislead(writer, column) && starts_with_signature(text);
	if (self->is_csv)
		append_csv_field(writer, text, quoted || misleads, out);
	else
		append_text_field(writer, text, misleads, out);
}

/* Appends a value that append_row could not deal with, and makes room for the rest of the row. */
static pg_noinline char *
append_hard_value(const SfWriter *writer, SfWrittenColumn *column, Datum value, StringInfo out)
{
	const Delimited *self = writer->state;
	char room[SF_NUMERIC_ROOM];

	append_field(writer, column, sf_print(&column->printer, value, room), false, out);
	return sf_make_room(out, self->row_room);
}

/*
 * Writes a value that has a special byte at p, and returns its end. Returns NULL if it might not
 * fit, or might have become the NULL marker.
 */
static char *
escape_text(const Delimited *self, SfText text, char *p, const char *limit)
{
	char *end;

	if ((int64) text.len * SF_ESCAPE_GROWTH + SF_ESCAPE_SLACK >= limit - p)
		return NULL;
	if (self->is_csv)
	{
		end = sf_escape(p + 1, text.data, text.len, &self->escapes);
		*p = *end = self->quote;
		return end + 1;
	}
	end = sf_escape(p, text.data, text.len, &self->escapes);
	return *p == self->null_field.data[0] && end - p == self->null_field.len ? NULL : end;
}

/* Copies a text value to p and returns its end, or returns NULL if it needs a closer look. */
SF_INLINE char *
copy_text(const Delimited *self, Datum value, char *p, const char *limit)
{
	const struct varlena *stored = (const struct varlena *) DatumGetPointer(value);
	const char *text = VARDATA_ANY(stored);
	int len;

	if (unlikely(VARATT_IS_COMPRESSED(stored) || VARATT_IS_EXTERNAL(stored)))
		return NULL;
	len = (int) VARSIZE_ANY_EXHDR(stored);
	if (len == 0)
		return self->null_marker.len > 0 ? p : NULL;
	if (len >= limit - p || self->is_guarded[(uint8) text[0]])
		return NULL;
	return sf_copy_if_free_of(p, text, len, &self->special)
			   ? p + len
			   : escape_text(self, (SfText){text, len}, p, limit);
}

/* See SfWriteFormat. */
static void
append_row(SfWriter *writer, const Datum *values, const bool *nulls, StringInfo out)
{
	const Delimited *self = writer->state;
	SfWrittenColumn *last = writer->columns + writer->ncolumns;
	char delimiter = writer->options.delimiter;
	char *p = sf_make_room(out, self->row_room);

	for (SfWrittenColumn *column = writer->columns; column < last; column++)
	{
		Datum value = values[column->index];
		char *end = NULL;

		if (nulls[column->index])
			end = (char *) memcpy(p, self->null_field.data, self->null_field.len) +
				  self->null_field.len;
		else if (column->is_bare)
			end = sf_print_fast(p, &column->printer, value, false);
		else if (column->is_copied)
			end = copy_text(self, value, p, out->data + out->maxlen - self->row_room);

		if (unlikely(end == NULL))
		{
			sf_advance_to(out, p);
			end = append_hard_value(writer, column, value, out);
		}
		*end = delimiter;
		p = end + 1;
	}

	/* The line end takes the place of the last delimiter. */
	p -= writer->ncolumns > 0;
	*p++ = '\n';
	sf_advance_to(out, p);
}

/* See SfWriteFormat. */
static void
append_header(SfWriter *writer, StringInfo out)
{
	if (!writer->options.header)
		return;
	for (int i = 0; i < writer->ncolumns; i++)
	{
		if (i > 0)
			appendStringInfoChar(out, writer->options.delimiter);
		append_field(writer, &writer->columns[i], sf_text_from_string(writer->columns[i].name),
					 true, out);
	}
	appendStringInfoChar(out, '\n');
}

/* Returns whether nothing that a fast printer writes has a meaning in the dialect. */
static bool
leaves_printed_text_alone(const SfWriteOptions *options)
{
	const char punctuation[] = {options->delimiter, options->quote, '\0'};
	const char *marker = options->null_marker;

	return strpbrk(punctuation, SF_PRINTED_CHARACTERS) == NULL &&
		   (marker[0] == '\0' || marker[strspn(marker, SF_PRINTED_CHARACTERS)] != '\0');
}

/* Decides which path a column's values try first. */
static void
prepare_column(const SfWriter *writer, SfWrittenColumn *column)
{
	SfTypeId kind = column->printer.kind;

	column->hides_formula = writer->options.escape_formulas &&
							!(sf_type_of(getBaseType(column->type))->groups & SF_NUMBERS);
	if (column->force_quote || kind == SF_TYPE_OTHER)
		return;
	column->is_copied = kind == SF_TYPE_TEXT && !writer->transcodes && !may_mislead(writer, column);
	column->is_bare = kind != SF_TYPE_TEXT && leaves_printed_text_alone(&writer->options);
}

/* Notes the first bytes of the values that append_field has a special rule for. */
static void
guard_first_bytes(const SfWriteOptions *options, Delimited *self)
{
	self->is_guarded[(uint8) options->null_marker[0]] = true;
	self->is_guarded['\\'] = true;
	for (int byte = 0; byte < 128 && options->escape_formulas; byte++)
		self->is_guarded[byte] |= starts_formula(self, (char) byte);
}

/* See SfWriteFormat. */
static void
prepare(SfWriter *writer)
{
	const SfWriteOptions *options = &writer->options;
	Delimited *self = writer->state = palloc0(sizeof(Delimited));
	int64 room = 1;

	/* An encoding that the server cannot convert to is an error even if all values are numbers. */
	sf_to_file_encoding(writer, sf_text_from_string("0"));

	self->is_csv = options->format == SF_FORMAT_CSV;
	self->quote = options->quote;
	self->embeds_ascii = PG_ENCODING_IS_CLIENT_ONLY(options->encoding);
	self->null_marker = sf_text_from_string(options->null_marker);
	self->null_field = sf_to_file_encoding(writer, self->null_marker);
	self->escapes = self->is_csv ? sf_csv_escapes(options->quote, options->escape)
								 : sf_text_escapes(options->delimiter);
	self->special = self->is_csv
						? sf_byte_set(options->delimiter, options->quote, '\n', '\r', false)
						: self->escapes.candidates;
	guard_first_bytes(options, self);
	for (int i = 0; i < writer->ncolumns; i++)
	{
		prepare_column(writer, &writer->columns[i]);
		room += Max(sf_printer_room(&writer->columns[i].printer), self->null_field.len) + 1;
	}

	/* With an absurd NULL marker, making this much room raises the error. */
	self->row_room = (int) Min(room, PG_INT32_MAX);
}

const SfWriteFormat sf_write_delimited = {
	.prepare = prepare, .append_header = append_header, .append_row = append_row};
