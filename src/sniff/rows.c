/*
 * rows.c
 *		Splits a sample by a syntax that may be the wrong one, and says what each field looks like.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "format/words.h"
#include "sniff/sample.h"

/* Nothing that is longer looks like a number or a date. */
#define LONGEST_VALUE 64

typedef struct Splitter
{
	const SfSyntax *syntax;
	size_t delimiter_len;
	char eol;
	const char *next;
	int64 line;
	StringInfoData field;
} Splitter;

/* Is the word of len letters one of these, in any case? Each has a space on both sides. */
static bool
is_among(const char *word, size_t len, const char *words)
{
	for (const char *p = words; (p = strchr(p, ' ')) != NULL; p++)
		if (pg_strncasecmp(p + 1, word, len) == 0 && p[len + 1] == ' ')
			return true;
	return false;
}

/* Is it digits and punctuation, with no other words than a date or a time may have? */
static bool
looks_like_date(const char *text)
{
	static const char months[] = " jan feb mar apr may jun jul aug sep oct nov dec january february"
								 " march april june july august september october november"
								 " december ";

	for (const char *p = text; *p != '\0';)
	{
		size_t len = 0;

		while (isalpha((unsigned char) p[len]) && !IS_HIGHBIT_SET(p[len]))
			len++;
		if (len == 0 ? strchr("0123456789 .,:/+-", *p) == NULL
					 : !is_among(p, len, months) &&
						   !(p > text && is_among(p, len, " t z am pm utc gmt ")))
			return false;
		p += Max(len, 1);
	}
	return true;
}

/* Is it a number in any spelling, perhaps with a currency or a per cent sign? */
static bool
looks_like_number(const char *text)
{
	const char *p = text + strspn(text, "+-($");

	/* The high bytes are those of no-break spaces, the pound and the euro in UTF-8. */
	p += strspn(p, "0123456789.,' \xc2\xa0\xe2\x80\xaf\xa3\x82\xac");
	if (p > text && (*p == 'e' || *p == 'E') && p[1] != '\0')
		p += 1 + strspn(p + 1, "+-0123456789");
	return p[strspn(p, "%)")] == '\0';
}

/* A loose judgement, good enough to tell a header from a row. Types are left to the survey. */
static SfCellKind
kind_of(const char *text, size_t len)
{
	if (len == 0)
		return SF_CELL_EMPTY;
	if (len > LONGEST_VALUE)
		return SF_CELL_TEXT;
	if (sf_is_null_word(text, (uint32) len))
		return SF_CELL_MARKER;
	if (is_among(text, len, " true false ") ||
		(len == 36 && text[8] == '-' && strspn(text, "0123456789abcdefABCDEF-") == len))
		return SF_CELL_VALUE;
	if (strpbrk(text, "0123456789") == NULL)
		return SF_CELL_TEXT;
	if (looks_like_number(text))
		return SF_CELL_NUMBER;
	return looks_like_date(text) ? SF_CELL_VALUE : SF_CELL_TEXT;
}

/* Does a delimiter start at p? */
static inline bool
at_delimiter(const Splitter *self, const char *p)
{
	return *p == self->syntax->delimiter[0] &&
		   strncmp(p, self->syntax->delimiter, self->delimiter_len) == 0;
}

/* Does a field end at p? */
static inline bool
at_field_end(const Splitter *self, const char *p)
{
	return *p == '\0' || *p == self->eol || at_delimiter(self, p) ||
		   (*p == '\r' && (p[1] == '\n' || p[1] == '\r' || p[1] == '\0'));
}

/* Steps over spaces and tabs that are not the delimiter. */
static const char *
skip_padding(const Splitter *self, const char *p)
{
	while ((*p == ' ' || *p == '\t') && !at_delimiter(self, p))
		p++;
	return p;
}

/* Takes a field from just after its opening quote, as stray_quotes 'literal' would. */
static const char *
take_quoted(Splitter *self, const char *p, SfSampleRow *row)
{
	const SfSyntax *syntax = self->syntax;
	bool needs_quotes = false;

	for (; *p != '\0' && !(*p == self->eol && row->start[0] == '#' && p[1] == '#'); p++)
	{
		if (*p == syntax->escape && (p[1] == syntax->quote || p[1] == syntax->escape))
			p++;
		else if (*p == syntax->quote && at_field_end(self, skip_padding(self, p + 1)))
		{
			row->quoted += !row->malformed;
			row->needs_quotes |= needs_quotes && !row->malformed;
			return p + 1;
		}
		else if (*p == syntax->quote)
			row->malformed = true;
		needs_quotes |= *p == syntax->quote || at_field_end(self, p);
		row->multiline |= *p == self->eol;
		self->line += *p == self->eol;
		appendStringInfoCharMacro(&self->field, *p);
	}
	row->malformed = true;
	return p;
}

/* Takes a field that has no quotes, and returns where its padding starts. */
static const char *
take_bare(Splitter *self, const char *p)
{
	const char *start = p;

	while (!at_field_end(self, p))
		p += self->syntax->backslashes && *p == '\\' && at_delimiter(self, p + 1) ? 2 : 1;
	while (p > start && (p[-1] == ' ' || p[-1] == '\t'))
		p--;
	appendBinaryStringInfo(&self->field, start, (int) (p - start));
	return p;
}

/* Adds the next field to a row, and stops at its end. */
static void
take_cell(Splitter *self, SfSampleRow *row)
{
	SfCell *cell = palloc0(sizeof(SfCell));
	const char *start = self->next;
	const char *p = skip_padding(self, start);

	resetStringInfo(&self->field);
	cell->padded_left = p > start;
	cell->quoted = *p != '\0' && *p == self->syntax->quote;
	p = cell->quoted ? take_quoted(self, p + 1, row) : take_bare(self, p);
	self->next = skip_padding(self, p);
	cell->padded_right = self->next > p;
	cell->width = (int) (self->next - start);
	cell->text = pstrdup(self->field.data);
	cell->kind = kind_of(cell->text, self->field.len);
	row->filled += cell->kind != SF_CELL_EMPTY;
	row->cells = lappend(row->cells, cell);
}

/* Takes the next record, up to its line end. */
static SfSampleRow *
take_row(Splitter *self)
{
	SfSampleRow *row = palloc0(sizeof(SfSampleRow));

	row->start = self->next;
	row->line = self->line;
	for (take_cell(self, row); at_delimiter(self, self->next); take_cell(self, row))
		self->next += self->delimiter_len;
	return row;
}

/* Is the next line blank, or a comment? */
static bool
at_dropped_line(const Splitter *self)
{
	const char *comment = self->syntax->comment;
	char c = self->next[strspn(self->next, " ")];

	return c == '\0' || c == '\r' || c == '\n' ||
		   (comment != NULL && strncmp(self->next, comment, strlen(comment)) == 0);
}

/* The first records as a list of SfSampleRow. One that the sample cuts short is left out. */
List *
sf_sample_rows(const SfSample *sample, const SfSyntax *syntax, int max_rows)
{
	Splitter self = {syntax, strlen(syntax->delimiter), sample->eol, sample->text, sample->line,
					 {0}};
	List *rows = NIL;

	initStringInfo(&self.field);
	while (self.next != NULL && *self.next != '\0' && list_length(rows) < max_rows)
	{
		SfSampleRow *row = at_dropped_line(&self) ? NULL : take_row(&self);

		CHECK_FOR_INTERRUPTS();
		self.next = strchr(self.next, self.eol);
		if (row != NULL && (self.next != NULL || sample->whole))
			rows = lappend(rows, row);
		if (self.next != NULL)
			self.next++;
		self.line++;
	}
	return rows;
}

/* The commonest number of fields above one, and the larger on a tie; else one. */
int
sf_usual_width(List *rows)
{
	int usual = 1;
	int most = 0;
	ListCell *cell;
	ListCell *other;

	foreach (cell, rows)
	{
		int width = sf_row_width((SfSampleRow *) lfirst(cell));
		int count = 0;

		if (width == 1 || width == usual)
			continue;
		foreach (other, rows)
			count += sf_row_width((SfSampleRow *) lfirst(other)) == width;
		if (count > most || (count == most && width > usual))
		{
			usual = width;
			most = count;
		}
	}
	return usual;
}

/* The syntax that a table's options describe. */
SfSyntax
sf_syntax_of(const SfOptions *options)
{
	return (SfSyntax){options->delimiter, options->quote[0], options->escape[0],
					  options->format == SF_FORMAT_TEXT, options->comment};
}
