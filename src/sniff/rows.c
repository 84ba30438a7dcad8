/*
 * rows.c
 *		Reads a sample with the scan's own reader, and says what each field looks like.
 *
 * A dialect may be the wrong one, so it is made as forgiving as a table's can be: records have any
 * width, and quotes count only at a field's ends and may have padding beside them. What a stricter
 * one would refuse is noted in the row.
 */
#include "postgres.h"

#include "access/htup_details.h"

#include "format/window.h"
#include "format/words.h"
#include "sniff/profile.h"
#include "sniff/sample.h"

/* Nothing that is longer looks like a number or a date. */
#define LONGEST_VALUE 64

/* This many are too many for a table, even with a trailing delimiter. */
#define MOST_FIELDS (MaxHeapAttributeNumber + 2)

/* The rows of a sample so far. */
typedef struct Collection
{
	const SfSample *sample;
	MemoryContext context;
	List *rows;
} Collection;

/* Returns whether a word is among some, in any case. Each of those has a space on both sides. */
bool
sf_is_among(const char *word, size_t len, const char *words)
{
	char key[LONGEST_VALUE];

	if (len + 2 > sizeof(key))
		return false;
	for (size_t i = 0; i < len; i++)
		key[i + 1] = (char) pg_ascii_tolower(word[i]);
	key[0] = key[len + 1] = ' ';
	return memmem(words, strlen(words), key, len + 2) != NULL;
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
					 : !sf_is_among(p, len, words) &&
						   !(p > text && sf_is_among(p, len, " t am pm utc ")))
			return false;
		p += Max(len, 1);
	}
	return true;
}

/* Returns whether text is a number in any spelling. */
static bool
looks_like_number(const char *text, uint32 len)
{
	SfAffixes marks = {0};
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
	if (sf_is_word(text, len, "true") || sf_is_word(text, len, "false") ||
		(len == 36 && text[8] == '-' && strspn(text, "0123456789abcdefABCDEF-") == len))
		return SF_FIELD_VALUE;
	if (strpbrk(text, "0123456789") == NULL)
		return SF_FIELD_TEXT;
	if (strspn(text, "0123456789.,") == len || looks_like_number(text, len))
		return SF_FIELD_NUMBER;
	return looks_like_date(text) ? SF_FIELD_VALUE : SF_FIELD_TEXT;
}

/* Adds a field to a row, which keeps its text. */
SfSampleField *
sf_add_field(SfSampleRow *row, char *text)
{
	SfSampleField *field = palloc(sizeof(SfSampleField));

	*field = (SfSampleField){.text = text, .kind = kind_of(text, (uint32) strlen(text))};
	row->filled += field->kind != SF_FIELD_EMPTY;
	row->fields = lappend(row->fields, field);
	return field;
}

/* Adds a field of delimited text, and notes how it is written. */
static void
add_written_field(const SfReader *reader, SfSampleRow *row, SfSpan span)
{
	const SfDialect *dialect = &reader->dialect;
	const char breaks[] = {dialect->quote, '\r', '\n', '\0'};
	SfSpan bare = sf_trim(reader, span);
	const char *start = reader->window->data + bare.start;
	uint32 len = bare.end - bare.start;
	bool quoted = len > 0 && dialect->quoting && *start == dialect->quote;
	char *text = pnstrdup(start, len);
	uint32 size = len;
	SfSampleField *field;
	bool formula;

	if (quoted || (sf_has_backslashes(dialect) && !sf_is_word(start, len, "\\N")))
		text[size = sf_decode_plain(dialect, start, len, text)] = '\0';
	formula = size >= 3 && strncmp(text, "=\"", 2) == 0 && strchr(text + 2, '"') == text + size - 1;
	field = sf_add_field(row, formula ? pnstrdup(text + 2, size - 3) : text);
	field->width = (int) (span.end - span.start);
	field->padded = (int) len < field->width;
	field->quoted = quoted;
	field->formula = formula;
	row->formula |= formula;
	row->pads_quotes |= quoted && field->padded;
	row->malformed |= quoted && !sf_is_well_quoted(dialect, start, start + len);
	if (!quoted || row->malformed)
		return;
	row->quoted++;
	row->needs_quotes |= strpbrk(text, breaks) != NULL ||
						 memmem(start, len, dialect->delimiter, dialect->delimiter_len) != NULL;
}

/* Returns a row with no fields yet. */
SfSampleRow *
sf_make_row(const char *record, size_t len, int64 line, char eol)
{
	SfSampleRow *row = palloc(sizeof(SfSampleRow));

	*row = (SfSampleRow){.start = pnstrdup(record, len), .line = line, .last_line = line};
	row->len = (int) strlen(row->start);
	for (int i = 0; i < row->len; i++)
		row->last_line += row->start[i] == eol;
	return row;
}

/* Returns a row of the reader's batch, with its fields if they are delimited; NULL if blank. */
SfSampleRow *
sf_batch_row(SfReader *reader, SfRow index)
{
	size_t len;
	const char *text = sf_reader_record(reader, index, &len);
	SfSampleRow *row = sf_make_row(text, len, sf_reader_line(reader, index), reader->dialect.eol);
	SfRecord record;

	if (!reader->format->delimited)
		return row;
	record = sf_record_at(reader, sf_delimited(reader)->first[index]);
	for (uint32 i = 0; i < Min(record.nfields, MOST_FIELDS); i++)
		add_written_field(reader, row, sf_field_span(reader, &record, i));
	return row->start[strspn(row->start, " ")] != '\0' ? row : NULL;
}

/* See SfBatchCallback. */
static bool
collect_batch(SfTrial *trial)
{
	Collection *self = trial->state;
	SfReader *reader = trial->reader;
	MemoryContext outer = MemoryContextSwitchTo(self->context);
	int first = list_length(self->rows);

	for (int i = 0; i < reader->nrows; i++)
	{
		SfSampleRow *row = sf_batch_row(reader, i);

		if (row != NULL)
			self->rows = lappend(self->rows, row);
	}
	for (int column = 0; column < reader->options->ncolumns; column++)
	{
		const SfFields *fields = sf_trial_extract(trial, column);

		/* A format that names its fields vouches for their bounds, as quotes do. */
		for (int i = 0; i < reader->nrows; i++)
			sf_add_field(sf_row_at(self->rows, first + i),
						 fields->state[i] == 0 ? pnstrdup(fields->text[i], fields->len[i]) : "")
				->quoted = reader->options->format != SF_FORMAT_FIXED;
	}
	MemoryContextSwitchTo(outer);
	return true;
}

/*
 * Is an SfFaultCallback that makes a row of one field, unless the sample has cut the record short.
 */
static bool
collect_fault(SfTrial *trial, const SfFault *fault)
{
	Collection *self = trial->state;
	MemoryContext outer;
	SfSampleRow *row;

	if (sf_fault_is_warning(fault->kind) || fault->record == NULL ||
		(fault->kind == SF_FAULT_UNTERMINATED_QUOTE && !self->sample->whole))
		return true;
	outer = MemoryContextSwitchTo(self->context);
	row = sf_make_row(fault->record, fault->record_len, fault->line, self->sample->eol);
	sf_add_field(row, pstrdup(row->start));
	row->malformed = row->refused = true;
	self->rows = lappend(self->rows, row);
	MemoryContextSwitchTo(outer);
	return list_length(self->rows) < trial->max_rows;
}

/* Returns options under which every record of a dialect is a row, whatever stands around it. */
SfOptions *
sf_forgiving_options(const SfOptions *table)
{
	SfOptions *options = palloc(sizeof(SfOptions));

	*options = *table;
	options->header = SF_HEADER_SKIP;
	options->header_count = options->skip = options->skip_after_header = options->ncolumns = 0;
	options->header_has_names = options->footer_notes = options->trailing_delimiter = false;
	options->skip_empty_rows = options->ignore_trailing_empty = options->formula_text = false;
	options->footer_labels = NIL;
	options->ignore_extra_fields = options->value.trim = true;
	options->stray_quotes = options->format == SF_FORMAT_TEXT || options->backslash_escapes
								? SF_STRAY_KEEP
								: SF_STRAY_LITERAL;
	return options;
}

/* Returns the first records that are neither blank nor comments, as a list of SfSampleRow. */
List *
sf_sample_rows(const SfSample *sample, const SfOptions *table, int max_rows)
{
	Collection self = {sample, CurrentMemoryContext, NIL};
	SfOptions options = sf_format_of(table)->delimited ? *sf_forgiving_options(table) : *table;
	int64 gap = sample->nomitted > 0 ? sample->gap_line : PG_INT64_MAX;
	SfTrial *trial;

	options.skip -=
		Min(options.skip, sample->line - 1 + (options.skip >= gap ? sample->nomitted : 0));
	options.skip_footer = sample->whole ? options.skip_footer : 0;
	MemoryContextSwitchTo(sf_new_context("sample"));
	trial = sf_trial_create(&options, collect_batch, collect_fault, &self);
	trial->max_rows = max_rows;
	sf_trial_read_sample(trial, sample, NULL);
	MemoryContextDelete(MemoryContextSwitchTo(self.context));
	for (int i = 0; i < list_length(self.rows); i++)
	{
		SfSampleRow *row = sf_row_at(self.rows, i);

		row->last_line += row->line >= gap ? sample->nomitted : 0;
		row->line += row->line >= gap ? sample->nomitted : 0;
		sf_follow_row(row, i > 0 ? sf_row_at(self.rows, i - 1) : NULL);
	}
	return self.rows;
}

/* Notes whether a row stands apart from the one above it, which is NULL for the first. */
void
sf_follow_row(SfSampleRow *row, const SfSampleRow *above)
{
	row->below_blank = above != NULL && row->line > above->last_line + 1;
	row->apart = row->below_blank || (above != NULL && above->filled == 0);
}

/* Splits one record, which lacks its line end. Returns NULL if it is blank, or far too long. */
SfSampleRow *
sf_split_record(const char *record, size_t len, const SfOptions *options)
{
	SfOptions whole = *options;
	SfSample sample;
	List *rows;

	if (record == NULL || len > SF_LARGEST_SAMPLE)
		return NULL;
	whole.skip_footer = 0;
	sample = sf_make_sample(record, len, true);
	rows = sf_sample_rows(&sample, &whole, 1);
	return rows != NIL ? linitial(rows) : NULL;
}

/* Returns the number of words in a field's text. */
int
sf_count_words(const char *text)
{
	int count = 0;

	for (const char *p = text; *p != '\0'; p++)
		count += *p != ' ' && (p == text || p[-1] == ' ');
	return count;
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
