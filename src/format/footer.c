/*
 * footer.c
 *		Finding the lines at a file's end that are not rows, by their number or by their content.
 *
 * The search by content goes back from the end until it meets a line that is surely a record. Of
 * the lines that it passed, the first that is surely no record starts the footer. A line that could
 * be either, such as "pin,,", is therefore dropped only below one that could not, such as
 * "Total,,30".
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"

#include "common/settings.h"
#include "core/grammar.h"
#include "format/footer.h"
#include "format/words.h"

/* A footer that is found by its content has at most so many lines, of at most so many bytes. */
#define MAX_FOOTER_LINES 1000
#define MAX_FOOTER_LINE_LEN 4096

/*
 * So many of them may have a label and as many fields as a row. Fewer may be whole records whose
 * label has a * and says nothing of totals, since that can as well be the start of a row's value.
 */
#define MAX_LABELLED_LINES 20
#define MAX_DOUBTFUL_RECORDS 2

typedef struct Text
{
	const char *start;
	const char *end;
} Text;

/* A line that a kernel has split. */
typedef struct Line
{
	uint32 nfields;
	uint32 nfilled; /* counted up to two */
	Text first;     /* the first field */
	Text label;     /* the first that is not empty */
	uint32 seps[MAX_FOOTER_LINE_LEN + 1 + SF_SEPS_SLACK];
	char bytes[SF_PADDING + MAX_FOOTER_LINE_LEN + 1 + SF_PADDING];
} Line;

typedef enum LineKind
{
	LINE_RECORD,
	LINE_EITHER,
	LINE_FOOTER,
	LINE_LABELLED, /* part of the footer by its label, and as wide as a row */
	LINE_DOUBTFUL  /* the same, and see MAX_DOUBTFUL_RECORDS */
} LineKind;

/* Is there nothing but spaces before the line end? */
bool
sf_is_blank(const char *p, const char *end)
{
	while (p < end && *p == ' ')
		p++;
	while (p < end && (*p == '\r' || *p == '\n'))
		p++;
	return p == end;
}

/* Where the last nlines lines that are not blank start; 0 if there are no more than that. */
size_t
sf_footer_start(const char *data, size_t len, int64 nlines, char eol)
{
	while (nlines > 0 && len > 0)
	{
		const char *before = memrchr(data, eol, len - 1);
		size_t start = before != NULL ? (size_t) (before - data) + 1 : 0;

		nlines -= !sf_is_blank(data + start, data + len);
		len = start;
	}
	return len;
}

/* One field of a line, without the padding and the quotes around it. */
static Text
field_of(const SfDialect *dialect, const Line *line, uint32 i)
{
	const char *data = line->bytes + SF_PADDING;
	Text field = {i > 0 ? data + line->seps[i - 1] + dialect->delimiter_len : data,
				  data + line->seps[i]};

	while (field.start < field.end &&
		   (sf_is_pad(*field.start) || (dialect->quoting && *field.start == dialect->quote)))
		field.start++;
	while (field.start < field.end &&
		   (sf_is_pad(field.end[-1]) || (dialect->quoting && field.end[-1] == dialect->quote)))
		field.end--;
	return field;
}

/* Splits a line with no line end. Returns false if it is too long, or its record stays open. */
static bool
split_line(const SfKernel *kernel, const SfDialect *dialect, Text text, Line *line)
{
	uint64 bitmaps[3][MAX_FOOTER_LINE_LEN / 64 + 1];
	SfSplit split = {
		.seps = line->seps, .coded = bitmaps[0], .odd = bitmaps[1], .foreign = bitmaps[2]};
	SfDialect own = *dialect;
	size_t len = text.end - text.start;
	char *data = line->bytes + SF_PADDING;

	if (len > MAX_FOOTER_LINE_LEN)
		return false;
	memset(line->bytes, 0, SF_PADDING);
	memcpy(data, text.start, len);
	memset(data + len, 0, 1 + SF_PADDING);
	data[len] = dialect->eol;

	/* A note may start with a word in quotes, which would otherwise stay open. */
	if (own.stray_quotes == SF_STRAY_LITERAL)
		own.stray_quotes = SF_STRAY_KEEP;
	sf_kernel_for_dialect(kernel, &own)->split(&own, data, (uint32) len + 1, &split);
	if (split.nrecords != 1)
		return false;
	line->nfields = split.nseps;
	line->nfilled = 0;
	line->first = line->label = field_of(dialect, line, 0);
	for (uint32 i = 0; i < line->nfields && line->nfilled < 2; i++)
	{
		Text field = field_of(dialect, line, i);

		if (field.start < field.end && line->nfilled++ == 0)
			line->label = field;
	}
	return true;
}

/*
 * Would a line have as many fields if every quote in it opened or closed? If not, it may be the end
 * of a record that began above it, whose quotes only seem to be data.
 */
static bool
quotes_pair_up(const SfDialect *dialect, Text text, uint32 nfields)
{
	SfDialect strict = *dialect;
	Line line;

	strict.stray_quotes = SF_STRAY_COPY;
	return split_line(&sf_kernel_plain, &strict, text, &line) && line.nfields == nfields;
}

/* Does a text match a pattern in which * stands for anything? ASCII case does not count. */
static bool
matches(Text text, const char *pattern)
{
	const char *p = text.start;
	const char *after_star = NULL;
	const char *retry = NULL;

	while (p < text.end)
	{
		if (*pattern == '*')
		{
			after_star = ++pattern;
			retry = p;
		}
		else if (*pattern != '\0' && pg_ascii_tolower(*pattern) == pg_ascii_tolower(*p))
		{
			pattern++;
			p++;
		}
		else if (after_star == NULL)
			return false;
		else
		{
			pattern = after_star;
			p = ++retry;
		}
	}
	return pattern[strspn(pattern, "*")] == '\0';
}

/* The one of footer_labels that a line has, or NULL. '' stands for an empty first field. */
static const char *
find_label(const SfOptions *options, const Line *line)
{
	ListCell *cell;

	foreach (cell, options->footer_labels)
	{
		const char *label = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (matches(label[0] == '\0' ? line->first : line->label, label))
			return label;
	}
	return NULL;
}

/* Is a field a number or a date: digits, with nothing but their punctuation? */
static bool
is_numeric(Text field)
{
	bool any_digit = false;

	for (const char *p = field.start; p < field.end; p++)
	{
		any_digit |= isdigit((unsigned char) *p) != 0;
		if (!isdigit((unsigned char) *p) && strchr("+-.,:/ ", *p) == NULL)
			return false;
	}
	return any_digit;
}

/* Is a line that is too short a note, and not a record that has been cut? */
static bool
is_note(const Line *line)
{
	return (line->nfields == 1 && !is_numeric(line->first)) || line->label.end[-1] == ':';
}

/* Tells what a line that is not empty would be if it had no label. */
static LineKind
classify_by_shape(const SfReader *reader, const Line *line)
{
	const SfOptions *options = reader->options;
	uint32 least = reader->nfields;
	uint32 most = least + options->trailing_delimiter;

	if (line->nfields < least)
		return options->footer_notes && !options->null_padding && is_note(line) ? LINE_FOOTER
																				: LINE_EITHER;
	if (line->nfields > most && !options->ignore_extra_fields && !options->ignore_trailing_empty)
		return LINE_EITHER;
	return least > 1 && line->nfilled == 1 && line->label.start == line->first.start ? LINE_EITHER
																					 : LINE_RECORD;
}

/* Tells what a line of the file's end is, from its content alone. */
static LineKind
classify(const SfReader *reader, Text text)
{
	const SfDialect *dialect = &reader->dialect;
	const char *label;
	LineKind kind;
	Line line;

	if (text.end - text.start > MAX_FOOTER_LINE_LEN)
		return LINE_RECORD;
	if (dialect->comment_len > 0 && text.end - text.start >= dialect->comment_len &&
		sf_starts_with(text.start, dialect->comment, dialect->comment_len))
		return LINE_EITHER;
	if (!split_line(sf_chosen_kernel(), dialect, text, &line) ||
		!quotes_pair_up(dialect, text, line.nfields))
		return LINE_RECORD;
	if (line.nfilled == 0)
		return reader->options->footer_notes && reader->nfields > 1 ? LINE_FOOTER : LINE_EITHER;
	kind = classify_by_shape(reader, &line);
	if ((label = find_label(reader->options, &line)) == NULL)
		return kind;
	if (kind == LINE_RECORD && strchr(label, '*') != NULL && !sf_says_total(label, false))
		return LINE_DOUBTFUL;
	return line.nfields >= reader->nfields ? LINE_LABELLED : LINE_FOOTER;
}

/* The bytes from start to end, without the line end that they may close with. */
static Text
without_line_end(const char *start, const char *end)
{
	while (end > start && (end[-1] == '\n' || end[-1] == '\r'))
		end--;
	return (Text){start, end};
}

/* Does a backslash join the line that starts at an offset to the one before it? */
static bool
is_continuation(const SfDialect *dialect, const char *data, size_t start)
{
	size_t run = 0;

	if (sf_has_backslashes(dialect))
		while (run + 2 <= start && data[start - run - 2] == '\\')
			run++;
	return run % 2 == 1;
}

/* Seeks a footer by its content. The reader must know how many fields a record has. */
SfFooter
sf_find_footer(const SfReader *reader, const char *data, size_t len)
{
	SfFooter footer = {.start = len, .earliest = len};
	int nlabelled = 0;
	int ndoubtful = 0;

	if (!reader->options->footer_notes && reader->options->footer_labels == NIL)
		return footer;
	for (int i = 0; i < MAX_FOOTER_LINES && footer.earliest > 0; i++)
	{
		const char *before = memrchr(data, reader->dialect.eol, footer.earliest - 1);
		size_t start = before != NULL ? (size_t) (before - data) + 1 : 0;
		LineKind kind = classify(reader, without_line_end(data + start, data + footer.earliest));

		if (kind == LINE_RECORD || is_continuation(&reader->dialect, data, start))
			break;
		footer.earliest = start;
		if (kind != LINE_EITHER)
			footer.start = start;
		nlabelled += kind == LINE_LABELLED || kind == LINE_DOUBTFUL;
		ndoubtful += kind == LINE_DOUBTFUL;
	}
	footer.drops_rows = nlabelled > MAX_LABELLED_LINES || ndoubtful > MAX_DOUBTFUL_RECORDS;
	footer.may_drop_rows = ndoubtful > 0;
	return footer;
}

/* Is a field text? An amount is not, even in a column of a string type or in no column. */
static bool
is_text(const SfReader *reader, uint32 number, Text field)
{
	int column = sf_column_of_field(reader, number);
	bool has_digit = false;
	int nforeign = 0;

	if (sf_is_null_word(field.start, (uint32) (field.end - field.start)) ||
		(column >= 0 && OidIsValid(reader->options->columns[column].type) &&
		 TypeCategory(reader->options->columns[column].type) != TYPCATEGORY_STRING))
		return false;
	for (const char *p = field.start; p < field.end; p++)
	{
		if (!IS_HIGHBIT_SET(*p) && isalpha((unsigned char) *p))
			return true;
		has_digit |= isdigit((unsigned char) *p) != 0;
		nforeign += IS_HIGHBIT_SET(*p) != 0;
	}

	/* A currency sign and a no-break space take a few such bytes, and a word takes more. */
	return !has_digit || nforeign > 2 * 3;
}

/* Is the first field of a line that is not empty a word for a sum, and no other field text? */
bool
sf_is_totals_line(const SfReader *reader, const char *start, const char *end)
{
	Text text = without_line_end(start, end);
	char label[32] = {0};
	Line line;

	if (!split_line(sf_chosen_kernel(), &reader->dialect, text, &line) ||
		(size_t) (line.label.end - line.label.start) >= sizeof(label) ||
		!sf_says_total(memcpy(label, line.label.start, line.label.end - line.label.start), true))
		return false;
	for (uint32 i = 0; i < line.nfields; i++)
	{
		Text field = field_of(&reader->dialect, &line, i);

		if (field.start > line.label.start && is_text(reader, i, field))
			return false;
	}
	return quotes_pair_up(&reader->dialect, text, line.nfields);
}

/* Do all values of a type have a digit? */
static bool
needs_digit(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID || type == NUMERICOID ||
		   type == FLOAT4OID || type == FLOAT8OID || type == DATEOID || type == TIMESTAMPOID ||
		   type == TIMESTAMPTZOID;
}

/* Has a line no word for a sum, and a digit in each field whose column needs one? */
static bool
fits_columns(const SfReader *reader, const Line *line)
{
	for (uint32 i = 0; i < line->nfields; i++)
	{
		Text field = field_of(&reader->dialect, line, i);
		int column = sf_column_of_field(reader, i);
		char *value = pnstrdup(field.start, field.end - field.start);
		bool fits = !sf_says_total(value, false) &&
					(column < 0 || !needs_digit(reader->options->columns[column].type) ||
					 strpbrk(value, "0123456789") != NULL || sf_is_null_word(value, strlen(value)));

		pfree(value);
		if (!fits)
			return false;
	}
	return true;
}

/*
 * Warns if the lines that skip_footer drops begin with what looks like a record: this file has a
 * shorter footer than the table expects. line is their first line's number, or 0 if it is unknown.
 */
void
sf_check_skipped_footer(SfReader *reader, const char *data, size_t len, int64 line)
{
	const char *eol = memchr(data, reader->dialect.eol, len);
	Text text = without_line_end(data, eol != NULL ? eol : data + len);
	Line fields;
	SfFault fault;

	if (!reader->format->delimited || (reader->warned & (1U << SF_FAULT_FOOTER_WARNING)) != 0 ||
		classify(reader, text) != LINE_RECORD ||
		!split_line(sf_chosen_kernel(), &reader->dialect, text, &fields) ||
		!quotes_pair_up(&reader->dialect, text, fields.nfields) ||
		fields.first.start == fields.first.end ||
		(fields.nfields == 1 && !is_numeric(fields.first)) || !fits_columns(reader, &fields))
		return;
	sf_set_fault(&fault, SF_FAULT_FOOTER_WARNING,
				 "skip_footer drops a line that looks like a good record");
	fault.line = line;
	sf_reader_report(reader, &fault);
}
