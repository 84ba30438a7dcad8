/*
 * dialect.c
 *		Guessing the format, delimiter, quote and escape, by trying each on the sample.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "sniff/sample.h"

#define TRIAL_ROWS 200

/* A delimiter that rates no better than this is taken for part of one column's text. */
#define LEAST_RATING 0.5

typedef struct Delimiter
{
	const char *text;
	double weight;
	bool common_in_text; /* so it must split every line alike */
} Delimiter;

/* On a tie the first wins: the rarer a character is in values, the likelier it delimits. */
static const Delimiter delimiters[] = {
	{"\t", 1, false},   {"\x01", 1, false}, {"\x1f", 1, false}, {"|~|", 1, false},
	{"~|~", 1, false},  {";", 1, false},    {"||", 1, false},   {"|", 0.99, false},
	{",", 0.99, false}, {"::", 0.9, false}, {"^", 0.9, false},  {"~", 0.8, false},
	{":", 0.7, true},   {" ", 0.65, true},
};

/* How well a syntax suits the sample. */
typedef struct Trial
{
	SfSyntax syntax;
	double rating; /* from 0 to 1 */
	int nrows;
	int width;
	int nfitting;    /* rows of that width */
	int nquoted;     /* rows with a field that is well quoted */
	int nmalformed;  /* rows with one that is not */
	int nnumbers;    /* fields */
	int nvalues;     /* fields that are numbers or dates */
	bool first_fits; /* the first row has that width */
	bool needs_quotes;
} Trial;

/* How much a field looks like one whole value, from 0 to 1. */
static double
rate_cell(const SfCell *cell)
{
	const char *comma = strchr(cell->text, ',');

	if (cell->kind == SF_CELL_EMPTY)
		return 0.9;
	if (cell->quoted || cell->kind != SF_CELL_TEXT)
		return 1;
	if (cell->text[0] == '"' || strpbrk(cell->text, "\t\x01\x1f") != NULL)
		return 0;
	if (strpbrk(cell->text, ";|") != NULL || (comma != NULL && comma[1] != ' '))
		return 0.5;
	return 1;
}

/* The same for a record, which should also have the usual width. */
static double
rate_row(const SfSampleRow *row, Trial *trial)
{
	int width = sf_row_width(row);
	double sum = 0;

	for (int i = 0; i < width; i++)
	{
		sum += rate_cell(sf_row_cell(row, i));
		trial->nnumbers += sf_row_cell(row, i)->kind == SF_CELL_NUMBER;
		trial->nvalues += sf_row_cell(row, i)->kind >= SF_CELL_NUMBER;
	}
	trial->nfitting += width == trial->width;
	trial->nquoted += row->quoted > 0;
	trial->nmalformed += row->malformed;
	trial->needs_quotes |= row->needs_quotes;
	if (width == 1 && trial->width > 1)
		return 0;
	return (0.5 + 0.5 * sum / width) * (width == trial->width ? 1 : 0.6) *
		   (!row->malformed  ? 1
			: row->multiline ? 0.1
							 : 0.7);
}

/* Rates all rows. Titles and notes, above and below the table, count for little. */
static void
rate_rows(List *rows, Trial *trial)
{
	int first = 0;
	int end = list_length(rows);
	double sum = 0;

	trial->nrows = end;
	trial->width = sf_usual_width(rows);
	while (trial->width > 1 && sf_row_width(sf_row_at(rows, first)) == 1)
		first++;
	while (trial->width > 1 && sf_row_width(sf_row_at(rows, end - 1)) == 1)
		end--;
	for (int i = 0; i < trial->nrows; i++)
		sum += rate_row(sf_row_at(rows, i), trial);
	trial->first_fits = first == 0;
	if (end - first > 1 || trial->nrows == 1)
		trial->rating = sum / (end - first + 0.2 * (trial->nrows - (end - first)));
}

/* Splits the sample one way. Lines that may be comments are left out, unless all are such. */
static Trial
try_syntax(const SfSample *sample, SfSyntax syntax)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw trial", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	Trial trial = {.syntax = syntax};
	List *rows = sf_sample_rows(sample, &syntax, TRIAL_ROWS);

	syntax.comment = NULL;
	if (list_length(rows) < 2)
		rows = sf_sample_rows(sample, &syntax, TRIAL_ROWS);
	rate_rows(rows, &trial);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(context);
	return trial;
}

/* The same with another quote and escape. */
static Trial
try_quote(const SfSample *sample, SfSyntax syntax, char quote, char escape)
{
	syntax.quote = quote;
	syntax.escape = escape;
	return try_syntax(sample, syntax);
}

/* The best quoting for a delimiter. Anything but the usual has to be borne out by the sample. */
static Trial
try_quotes(const SfGuess *guess, const SfSample *sample, SfSyntax syntax)
{
	Trial best = try_syntax(sample, syntax);
	Trial other;

	if (syntax.quote != '\0' && !sf_is_given(guess, "escape") &&
		strstr(sample->text, (char[]){'\\', syntax.quote, '\0'}) != NULL &&
		(other = try_quote(sample, syntax, syntax.quote, '\\')).rating > best.rating)
		best = other;
	if (syntax.backslashes || sf_is_given(guess, "quote") || sf_is_given(guess, "escape"))
		return best;

	for (const char *quote = "'~"; *quote != '\0' && !best.needs_quotes; quote++)
	{
		if (strchr(sample->text, *quote) == NULL || strchr(syntax.delimiter, *quote) != NULL)
			continue;
		other = try_quote(sample, syntax, *quote, *quote);
		if (other.nmalformed == 0 && other.nquoted > best.nquoted && other.rating >= best.rating &&
			(other.nquoted * 2 >= other.nrows || other.nfitting > best.nfitting))
			best = other;
	}
	if (best.nmalformed > 0 && !best.needs_quotes &&
		(other = try_quote(sample, syntax, '\0', '\0')).rating > best.rating)
		best = other;
	return best;
}

/* Would a delimiter only cut up the values of a single column, such as 2,50 or 12:30:00? */
static bool
cuts_values(const Delimiter *delimiter, const Trial *split, const Trial *single)
{
	if (delimiter->common_in_text)
		return split->nfitting < split->nrows || split->nnumbers == 0 || split->nrows < 2 ||
			   single->nvalues * 2 > single->nrows ||
			   (split->width < 3 && split->nnumbers < split->nrows - 1);
	return !split->first_fits && single->nvalues == single->nrows - 1;
}

/* The delimiter that a first line such as sep=; announces, or NULL. */
static const char *
announced_delimiter(const SfSample *sample)
{
	const char *p = sample->text + (sample->text[0] == '"');

	if (pg_strncasecmp(p, "sep=", 4) != 0 || strcspn(p + 4, "\"\r\n") != 1)
		return NULL;
	return pnstrdup(p + 4, 1);
}

/* A delimiter for a file of one column: one that the sample lacks. */
static const char *
unused_delimiter(const SfSample *sample)
{
	if (strchr(sample->text, ',') == NULL)
		return ",";
	return strchr(sample->text, '\t') == NULL ? "\t" : "\x1f";
}

/* The best of all delimiters, or a single column. */
static Trial
try_delimiters(const SfGuess *guess, const SfSample *sample, SfSyntax syntax)
{
	double best_rating = LEAST_RATING;
	Trial single;
	Trial best;

	syntax.delimiter = unused_delimiter(sample);
	best = single = try_quotes(guess, sample, syntax);
	for (size_t i = 0; i < lengthof(delimiters); i++)
	{
		Trial trial;

		syntax.delimiter = delimiters[i].text;
		if (strstr(sample->text, syntax.delimiter) == NULL ||
			(syntax.quote != '\0' && strchr(syntax.delimiter, syntax.quote) != NULL))
			continue;
		trial = try_quotes(guess, sample, syntax);
		if (trial.width > 1 && trial.rating * delimiters[i].weight > best_rating &&
			!cuts_values(&delimiters[i], &trial, &single))
		{
			best = trial;
			best_rating = trial.rating * delimiters[i].weight;
		}
	}
	return best;
}

/* Is every backslash one that COPY would write? proven is set by a \N or \. that stands alone. */
static bool
has_copy_escapes(const SfSample *sample, bool *proven)
{
	const char *p = strchr(sample->text, '\\');
	bool any = *proven || p != NULL;

	for (; p != NULL && p[1] != '\0'; p = strchr(p + 2, '\\'))
	{
		if ((p[1] == 'N' || p[1] == '.') && strchr("\t\r\n", p[2]) != NULL &&
			(p == sample->text || strchr("\t\r\n", p[-1]) != NULL))
			*proven = true;
		else if (strchr("\\bfnrtv", p[1]) == NULL)
			return false;
	}
	return any;
}

/* Is it PostgreSQL's text format? Without proof, backslashes are kept: that loses nothing. */
static bool
is_text_format(SfGuess *guess, const SfSample *sample, const Trial *trial)
{
	bool proven = guess->copy_markers;

	if (sf_is_given(guess, "format"))
		return trial->syntax.backslashes;
	if (strcmp(trial->syntax.delimiter, "\t") != 0 || trial->needs_quotes ||
		sf_is_given(guess, "quote") || sf_is_given(guess, "escape") ||
		sf_is_given(guess, "stray_quotes") || !has_copy_escapes(sample, &proven))
		return false;
	proven &= !guess->odd_escapes;
	if (!proven)
		sf_add_notice(guess, "backslashes are read as data",
				 "If they are escapes, as in COPY's text format, set format 'text'.");
	return proven;
}

/* Writes the quote and the escape, where they are not the usual ones. */
static void
keep_quoting(SfGuess *guess, const SfSyntax *syntax)
{
	if (syntax->quote != '"' && sf_guess_option(guess, "quote", (char[]){syntax->quote, '\0'}))
	{
		if (syntax->quote == '\0')
			sf_add_notice(guess, "quotes do not enclose whole fields, and are read as data",
					 "If they are meant to, set quote '\"'.");
		else
			sf_add_notice(guess, psprintf("%c is taken for the quote", syntax->quote),
					 "If it is data, set quote '\"'.");
	}
	if (syntax->escape != syntax->quote)
		sf_guess_option(guess, "escape", (char[]){syntax->escape, '\0'});
}

/* Sets the options format, delimiter, quote and escape. */
void
sf_guess_dialect(SfGuess *guess, const SfSample *sample)
{
	SfSyntax syntax = sf_syntax_of(sf_options_parse(guess->options));
	const char *announced = announced_delimiter(sample);
	bool known = sf_is_given(guess, "delimiter") || announced != NULL;
	Trial best;

	if (syntax.comment == NULL)
		syntax.comment = "#";
	if (announced != NULL && !sf_is_given(guess, "delimiter"))
		syntax.delimiter = announced;
	best = known ? try_quotes(guess, sample, syntax) : try_delimiters(guess, sample, syntax);
	if (best.width == 1 && !known)
		sf_add_notice(
			guess, "no delimiter was found, so each line is one value",
			"If there are several columns, set delimiter. Columns that are aligned with spaces "
			"cannot be split.");

	if (!known &&
		(strcmp(best.syntax.delimiter, " ") == 0 || strcmp(best.syntax.delimiter, ":") == 0))
		sf_add_notice(guess, psprintf("\"%s\" is taken for the delimiter", best.syntax.delimiter),
				 "If each line is one value, set delimiter to a character that the file lacks.");

	guess->needs_quotes = best.needs_quotes;
	if (is_text_format(guess, sample, &best))
		sf_guess_option(guess, "format", "text");
	else
		keep_quoting(guess, &best.syntax);
	sf_guess_option(guess, "delimiter", best.syntax.delimiter);
}
