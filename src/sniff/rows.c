/*
 * rows.c
 *		Splits a sample with the scan's own kernel, and says what each field looks like.
 *
 * The dialect may be the wrong one, so it is made as forgiving as a table's can be: quotes count
 * only at a field's ends, and may have padding beside them. What a stricter one would refuse is
 * noted in the row.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "miscadmin.h"

#include "format/reader.h"
#include "format/window.h"
#include "format/words.h"
#include "sniff/numbers.h"
#include "sniff/sample.h"

/* Nothing that is longer looks like a number or a date. */
#define LONGEST_VALUE 64

/* This many are too many for a table, even with a trailing delimiter. */
#define MOST_FIELDS (MaxHeapAttributeNumber + 2)

/* Returns whether a word is among some, in any case. Each of those has a space on both sides. */
static bool
is_among(const char *word, size_t len, const char *words)
{
	for (const char *p = words; (p = strchr(p, ' ')) != NULL; p++)
		if (pg_strncasecmp(p + 1, word, len) == 0 && p[len + 1] == ' ')
			return true;
	return false;
}

/* Returns whether text is digits, punctuation and the words of a date, perhaps with a zone. */
static bool
looks_like_date(const char *text)
{
	static const char words[] = " jan feb mar apr may jun jul aug sep oct nov dec january february"
								" march april june july august september october november december"
								" mon tue wed thu fri sat sun monday tuesday wednesday thursday"
								" friday saturday sunday ";
	const char *time = strchr(text, ':');

	for (const char *p = text; *p != '\0';)
	{
		size_t len = 0;

		while (isalpha((unsigned char) p[len]) && !IS_HIGHBIT_SET(p[len]))
			len++;
		if (len > 0 && time != NULL && p > time + 2 && strchr(p, ' ') == NULL)
			return true;
		if (len == 0 ? strchr("0123456789 .,:/+-", *p) == NULL
					 : !is_among(p, len, words) && !(p > text && is_among(p, len, " t am pm utc ")))
			return false;
		p += Max(len, 1);
	}
	return true;
}

/* Returns whether text is a number in any spelling. */
static bool
looks_like_number(const char *text, uint32 len)
{
	SfNumberMarks marks = {0};
	const char *p;

	sf_strip_number_marks(&text, &len, NIL, &marks);

	/* The high bytes are those of no-break spaces in UTF-8. */
	p = text + strspn(text, "+-");
	p += strspn(p, "0123456789.,' \xc2\xa0\xe2\x80\xaf");
	if (p > text && (*p == 'e' || *p == 'E') && p[1] != '\0')
		p += 1 + strspn(p + 1, "+-0123456789");
	return p >= text + len;
}

/* Returns what a field's text looks like. Spaces are nothing, even no-break ones. */
static SfFieldKind
kind_of(const char *text, uint32 len)
{
	if (strspn(text, " \xc2\xa0") == len)
		return SF_FIELD_EMPTY;
	if (len > LONGEST_VALUE)
		return SF_FIELD_TEXT;
	if (sf_is_null_word(text, len))
		return SF_FIELD_MARKER;
	if (is_among(text, len, " true false ") ||
		(len == 36 && text[8] == '-' && strspn(text, "0123456789abcdefABCDEF-") == len))
		return SF_FIELD_VALUE;
	if (strpbrk(text, "0123456789") == NULL)
		return SF_FIELD_TEXT;
	if (looks_like_number(text, len))
		return SF_FIELD_NUMBER;
	return looks_like_date(text) ? SF_FIELD_VALUE : SF_FIELD_TEXT;
}

/* Returns whether the quote that opens a field is closed by its last byte, and not before. */
static bool
is_well_quoted(const SfDialect *dialect, const char *p, const char *end)
{
	for (p++; p < end; p++)
	{
		if (p + 1 < end && ((*p == '\\' && sf_has_backslashes(dialect)) ||
							(*p == dialect->escape && (p[1] == dialect->quote || p[1] == *p))))
			p++;
		else if (*p == dialect->quote)
			break;
	}
	return p == end - 1;
}

/* Notes in a row how one of its fields, which is given as it is written, uses quotes. */
static void
note_quotes(const SfDialect *dialect, SfSampleRow *row, const SfSampleField *field,
			const char *start, const char *end)
{
	const char breaks[] = {dialect->quote, '\r', '\n', '\0'};

	if (!field->quoted)
		return;
	row->pads_quotes |= field->padded;
	if (!is_well_quoted(dialect, start, end))
		row->malformed = true;
	else if (!row->malformed)
	{
		row->quoted++;
		row->needs_quotes |=
			strpbrk(field->text, breaks) != NULL ||
			memmem(start, end - start, dialect->delimiter, dialect->delimiter_len) != NULL;
	}
}

/* Adds the field between start and end to a row. */
static void
add_field(const SfDialect *dialect, SfSampleRow *row, const char *start, const char *end)
{
	SfSampleField *field = palloc0(sizeof(SfSampleField));
	uint32 len;

	field->width = (int) (end - start);
	while (start < end && sf_is_pad(*start))
		start++;
	while (end > start && sf_is_pad(end[-1]))
		end--;
	len = (uint32) (end - start);
	field->padded = (int) len < field->width;
	field->quoted = len > 0 && dialect->quoting && *start == dialect->quote;
	field->text = palloc0(len + 1);
	if (field->quoted || (sf_has_backslashes(dialect) && !sf_is_word(start, len, "\\N")))
		len = sf_decode_plain(dialect, start, len, field->text);
	else
		memcpy(field->text, start, len);

	field->formula = len >= 3 && strncmp(field->text, "=\"", 2) == 0 &&
					 strchr(field->text + 2, '"') == field->text + len - 1;
	note_quotes(dialect, row, field, start, end);
	if (field->formula)
		field->text = pnstrdup(field->text + 2, len -= 3);
	field->kind = kind_of(field->text, len);
	row->formula |= field->formula;
	row->filled += field->kind != SF_FIELD_EMPTY;
	row->fields = lappend(row->fields, field);
}

/* Splits whole lines that are one record, or that end while a quote is still open. */
static SfSampleRow *
split_row(const SfDialect *dialect, const char *start, uint32 len)
{
	SfSampleRow *row = palloc0(sizeof(SfSampleRow));
	size_t nwords = len / 64 + 1;
	uint64 *bitmaps = palloc(sizeof(uint64) * 3 * nwords);
	SfSplit split = {.seps = palloc(sizeof(uint32) * (len + SF_SEPS_SLACK)),
					 .coded = bitmaps,
					 .odd = bitmaps + nwords,
					 .foreign = bitmaps + 2 * nwords};
	uint32 from = 0;

	sf_kernel_plain.split(dialect, start, len, &split);
	if (split.nrecords > 1)
		elog(ERROR, "row of a sample holds several records");
	for (len--; len > 0 && start[len - 1] == '\r';)
		len--;
	for (uint32 i = 0; i < Min(Max(split.nseps, 1), MOST_FIELDS); i++)
	{
		uint32 to = i + 1 < split.nseps ? split.seps[i] : len;

		add_field(dialect, row, start + from, start + to);
		from = to + dialect->delimiter_len;
	}
	row->start = start;
	row->len = (int) len;
	row->malformed |= split.nrecords == 0;
	row->multiline = memchr(start, dialect->eol, len) != NULL;
	pfree(split.seps);
	pfree(bitmaps);
	return row;
}

/*
 * Returns the end of the record at start, or NULL if the sample cuts it short. A quote in what may
 * be a comment does not run on into the next comment.
 *
 * The kernel cannot be resumed after a line, since it is not told whether a quote or a backslash
 * has kept the record open. So it starts again, each time with twice as many bytes.
 */
static const char *
find_record_end(const SfSample *sample, const SfDialect *dialect, const char *start)
{
	const char *end = start;
	const char *eol = strchr(start, dialect->eol);

	while (eol != NULL)
	{
		ptrdiff_t wanted = 2 * (end - start);
		size_t len;
		bool is_last;

		CHECK_FOR_INTERRUPTS();
		do
		{
			end = eol + 1;
			is_last = (*start == '#' && *end == '#') || (*end == '\0' && sample->whole);
		} while (!is_last && end - start < wanted && (eol = strchr(end, dialect->eol)) != NULL);
		len = sf_kernel_plain.summarize(dialect, start, end - start, false).first_end;
		if (len > 0 || is_last)
			return len > 0 ? start + len : end;
		eol = strchr(end, dialect->eol);
	}
	return NULL;
}

/* Returns the first records that are neither blank nor comments, as a list of SfSampleRow. */
List *
sf_sample_rows(const SfSample *sample, const SfOptions *options, int max_rows)
{
	SfDialect dialect = sf_dialect_of(options);
	const char *p = sample->text;
	int64 line = sample->line;
	bool below_blank = false;
	List *rows = NIL;

	dialect.eol = sample->eol;
	dialect.padded = true;
	dialect.formulas = false;
	dialect.stray_quotes = sf_has_backslashes(&dialect) ? SF_STRAY_KEEP : SF_STRAY_LITERAL;
	while (list_length(rows) < max_rows)
	{
		const char *end = find_record_end(sample, &dialect, p);
		bool blank = strchr("\r\n", p[strspn(p, " ")]) != NULL;

		if (end == NULL)
			break;
		if (!blank && (!dialect.comment || strncmp(p, dialect.comment, dialect.comment_len) != 0))
		{
			SfSampleRow *row = split_row(&dialect, p, (uint32) (end - p));

			row->line = line;
			row->below_blank = below_blank;
			rows = lappend(rows, row);
		}
		below_blank = blank;
		for (; p < end; p++)
			line += (*p == dialect.eol) + (p + 1 == sample->gap ? sample->nomitted : 0);
	}
	return rows;
}

/* Splits one record, which lacks its line end. Returns NULL if it is blank, or far too long. */
SfSampleRow *
sf_split_record(const char *record, size_t len, char eol, const SfOptions *options)
{
	SfSample sample;
	List *rows;

	if (record == NULL || len > SF_LARGEST_SAMPLE)
		return NULL;
	sample = sf_make_sample(record, len, false);
	sample.text[sample.len++] = sample.eol = eol;
	sample.whole = true;
	rows = sf_sample_rows(&sample, options, 1);
	return rows != NIL ? linitial(rows) : NULL;
}

/* Returns how many of a row's fields are of a kind. */
int
sf_count_fields(const SfSampleRow *row, SfFieldKind kind)
{
	int count = 0;

	for (int i = 0; i < sf_row_width(row); i++)
		count += sf_row_field(row, i)->kind == kind;
	return count;
}

/*
 * Returns the number of fields that the table's rows have; one only if no row has more. Titles can
 * outnumber the rows of a small table, so a row that is as wide as the one above it counts once for
 * each of its values. On a tie the larger number wins.
 */
int
sf_usual_width(List *rows)
{
	int weights[MOST_FIELDS + 1] = {0};
	int usual = 1;

	for (int i = 0; i < list_length(rows); i++)
	{
		const SfSampleRow *row = sf_row_at(rows, i);
		int width = sf_row_width(row);
		bool repeats = i > 0 && sf_row_width(sf_row_at(rows, i - 1)) == width;

		if (width == 1)
			continue;
		weights[width] += repeats ? Max(row->filled, 2) : 1;
		if (weights[width] > weights[usual] || (weights[width] == weights[usual] && width > usual))
			usual = width;
	}
	return usual;
}
