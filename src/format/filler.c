/*
 * filler.c
 *		Records that can have the shape of a row but hold none: the header again, and empty rows.
 *
 * Every record of a file has to be tested, so SfFiller.prefixes rules nearly all of them out by
 * their first byte or two.
 */
#include "postgres.h"

#include "core/grammar.h"
#include "format/filler.h"
#include "format/lines.h"

/* Files that were joined with cat each keep theirs. */
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The kinds of start that filler can have, as bits of SfPrefixes. */
#define EMPTY_START 1
#define NAME_START 2
#define QUOTED_NAME_START 4
#define ANY_START 8 /* only the first byte is known */

/* Starts on a file, of which no record is filler yet. */
void
sf_forget_filler(SfReader *reader)
{
	sf_delimited(reader)->filler = (SfFiller){.header = sf_delimited(reader)->filler.header};
	memset(sf_delimited(reader)->filler.prefixes.second, ANY_START,
		   sizeof(sf_delimited(reader)->filler.prefixes.second));
}

/* Gives a kind of start to some bytes, in one of the tables of SfPrefixes. */
static void
allow(uint8 *table, const char *bytes, size_t count, uint8 kind)
{
	for (size_t i = 0; i < count; i++)
		table[(uint8) bytes[i]] |= kind;
}

/* Does the same for all that can stand between two fields' values, or after the last. */
static void
allow_punctuation(const SfDialect *dialect, uint8 *table, uint8 kind)
{
	allow(table, dialect->delimiter, dialect->delimiter_len, kind);
	allow(table, &dialect->quote, dialect->quoting, kind);
	allow(table, "\r\n \t", dialect->padded ? 4 : 2, kind);
}

/* A field of the header without its padding and its outer quotes. */
static SfSpan
bare_name(const SfReader *reader, const SfRecord *header, uint32 field)
{
	const SfDialect *dialect = &reader->dialect;
	const char *data = reader->window->data;
	SfSpan span = sf_field_span(reader, header, field);

	if (dialect->padded)
		span = sf_trim(reader, span);
	if (dialect->quoting && span.end - span.start >= 2 && data[span.start] == dialect->quote &&
		data[span.end - 1] == dialect->quote)
		return (SfSpan){span.start + 1, span.end - 1};
	return span;
}

/* Notes how a record starts whose first field is this name. */
static void
allow_name(const SfDialect *dialect, SfPrefixes *prefixes, const char *name, uint32 len)
{
	allow(prefixes->first, BYTE_ORDER_MARK, 1, ANY_START);
	allow(prefixes->first, " \t", dialect->padded ? 2 : 0, ANY_START);
	if (len == 0)
	{
		allow_punctuation(dialect, prefixes->first, ANY_START);
		return;
	}
	allow(prefixes->first, &dialect->quote, dialect->quoting, QUOTED_NAME_START);
	allow(prefixes->second, name, 1, QUOTED_NAME_START);
	allow(prefixes->first, name, 1, len > 1 ? NAME_START : ANY_START);
	allow(prefixes->second, name + 1, len > 1, NAME_START);
}

/*
 * Makes filler of the records that repeat the header, which is the window. One name alone could
 * well be a value, and a header with no names is an empty row.
 */
void
sf_drop_repeats_of_header(SfReader *reader, const SfRecord *header)
{
	SfFiller *filler = &sf_delimited(reader)->filler;
	uint32 *lens;
	char *names;
	char *out;

	if (reader->options->repeated_header == SF_REPEATED_KEEP || header->nfields < 2)
		return;
	lens = (uint32 *) sf_scratch_reserve(&filler->header,
										 header->nfields * sizeof(uint32) + header->eol);
	names = out = (char *) (lens + header->nfields);
	for (uint32 field = 0; field < header->nfields; field++)
	{
		SfSpan span = bare_name(reader, header, field);

		lens[field] = span.end - span.start;
		memcpy(out, reader->window->data + span.start, lens[field]);
		out += lens[field];
	}
	if (out == names)
		return;
	filler->nnames =
		header->nfields - (reader->options->trailing_delimiter && lens[header->nfields - 1] == 0);
	filler->name_lens = lens;
	filler->names = names;
	allow_name(&reader->dialect, &filler->prefixes, names, lens[0]);
}

/* Makes filler of the records whose fields are all empty. */
void
sf_drop_empty_rows(SfReader *reader)
{
	SfPrefixes *prefixes = &sf_delimited(reader)->filler.prefixes;

	sf_delimited(reader)->filler.has_empty_rows = true;
	allow_punctuation(&reader->dialect, prefixes->first, EMPTY_START);
	allow_punctuation(&reader->dialect, prefixes->second, EMPTY_START);
	allow(prefixes->first, &reader->dialect.eol, 1, ANY_START);
}

/* Moves *p past some bytes if they come next, and returns whether they do. */
static inline bool
take(const char **p, const char *end, const char *bytes, size_t len)
{
	if ((size_t) (end - *p) < len || !sf_starts_with(*p, bytes, (uint32) len))
		return false;
	*p += len;
	return true;
}

static inline void
take_padding(const SfDialect *dialect, const char **p, const char *end)
{
	while (dialect->padded && *p < end && sf_is_pad(**p) &&
		   !sf_starts_with(*p, dialect->delimiter, dialect->delimiter_len))
		(*p)++;
}

/* The same for a field that holds these bytes, with or without quotes and padding. */
static bool
take_field(const SfDialect *dialect, const char **p, const char *end, const char *bytes, size_t len)
{
	bool is_quoted;

	take_padding(dialect, p, end);
	is_quoted = dialect->quoting && take(p, end, &dialect->quote, 1);
	if (!take(p, end, bytes, len) || (is_quoted && !take(p, end, &dialect->quote, 1)))
		return false;
	take_padding(dialect, p, end);
	return true;
}

static inline bool
take_delimiter(const SfDialect *dialect, const char **p, const char *end)
{
	return take(p, end, dialect->delimiter, dialect->delimiter_len);
}

/* Does the line end at p? */
static bool
at_line_end(const SfDialect *dialect, const char *p, const char *end)
{
	while (p < end && *p == '\r' && *p != dialect->eol)
		p++;
	return p == end || *p == dialect->eol;
}

/* Has the record at p only empty fields? */
bool
sf_is_empty_row(const SfDialect *dialect, const char *p, const char *end)
{
	while (take_field(dialect, &p, end, "", 0))
		if (!take_delimiter(dialect, &p, end))
			return at_line_end(dialect, p, end);
	return false;
}

/* Has the record at p the header's names? */
static bool
repeats_header(const SfReader *reader, const char *p, const char *end)
{
	const SfDialect *dialect = &reader->dialect;
	const SfFiller *filler = &sf_delimited(reader)->filler;
	const char *name = filler->names;

	take(&p, end, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK));
	for (uint32 i = 0; i < filler->nnames; name += filler->name_lens[i++])
		if ((i > 0 && !take_delimiter(dialect, &p, end)) ||
			!take_field(dialect, &p, end, name, filler->name_lens[i]))
			return false;
	if (reader->options->trailing_delimiter && take_delimiter(dialect, &p, end))
		take_padding(dialect, &p, end);
	return at_line_end(dialect, p, end);
}

/* Is the record at p filler? It ends at end, or before. */
bool
sf_is_filler(const SfReader *reader, const char *p, const char *end)
{
	const SfFiller *filler = &sf_delimited(reader)->filler;

	return p < end && ((filler->has_empty_rows && sf_is_empty_row(&reader->dialect, p, end)) ||
					   (filler->nnames > 0 && repeats_header(reader, p, end)));
}

/*
 * Is a line neither blank, nor a comment, nor filler, nor with SF_RECORDS too short for a record?
 */
bool
sf_holds_data(const SfReader *reader, const char *line, const char *end, SfData wanted)
{
	const SfDialect *dialect = &reader->dialect;

	if (wanted == SF_RECORDS && !reader->options->null_padding &&
		memmem(line, end - line, dialect->delimiter, dialect->delimiter_len) == NULL)
		return false;
	return !sf_is_blank(line, end) && !sf_is_filler(reader, line, end) &&
		   !(dialect->comment_len > 0 && take(&line, end, dialect->comment, dialect->comment_len));
}

/* The same for the bytes after the buffer's whole lines. */
static bool
rest_holds_data(const SfReader *reader, SfData wanted)
{
	const char *next = sf_input_next(reader->input);

	return !reader->lines->seeks_footer &&
		   sf_holds_data(reader, next + reader->lines->whole, next + sf_input_len(reader->input),
						 wanted);
}

/*
 * Finds the first line that holds data, from an offset among the unused bytes on. Returns its
 * offset, or -1 if the file has none. It may move the buffer. To bound that, it gives up after
 * SF_MAX_FOOTER_SIZE, and returns the offset that it has come to.
 */
ssize_t
sf_next_line_with_data(SfReader *reader, size_t from, SfData wanted)
{
	for (size_t start = from, end;; start = end)
	{
		if (start == reader->lines->whole && !sf_more_lines(reader))
			return rest_holds_data(reader, wanted) ? (ssize_t) start : -1;
		end = sf_lines_from(reader, start, 0);
		if (start - from > SF_MAX_FOOTER_SIZE ||
			sf_holds_data(reader, sf_input_next(reader->input) + start,
						  sf_input_next(reader->input) + end, wanted))
			return (ssize_t) start;
	}
}
