/*
 * dialect.c
 *		Proposing a delimiter, quote and escape: those of the candidates that measure best.
 */
#include "postgres.h"

#include "sniff/sample.h"

/* A delimiter that scores no better than this is taken for part of one column's text. */
#define LEAST_SCORE 0.5

typedef struct Delimiter
{
	char *text;
	double weight;
	bool common_in_text; /* so it must split every line alike */
} Delimiter;

/* On a tie the first wins: the rarer a character is in values, the likelier it delimits. */
static const Delimiter delimiters[] = {
	{"\t", 1, false},  {"\x01", 1, false}, {"\x1f", 1, false}, {"|~|", 1, false},
	{"~|~", 1, false}, {";", 1, false},    {"||", 1, false},   {"|", 0.99, false},
	{"│", 1, false},   {"║", 1, false},    {",", 0.99, false}, {"::", 0.9, false},
	{"^", 0.9, false}, {"~", 0.8, false},  {":", 0.7, true},   {" ", 0.65, true},
};

/* A dialect, and how well it suits the sample. */
typedef struct Candidate
{
	SfOptions options;
	SfMeasure measure;
} Candidate;

/* Reads the sample one way. Lines that may be comments are left out; if all are, fewer. */
static Candidate
try_dialect(const SfSample *sample, SfOptions options)
{
	Candidate candidate = {options, sf_measure(sample, &options)};

	options.comment =
		sample->text[0] == '#' && strchr("# ", sample->text[1]) ? pnstrdup(sample->text, 2) : NULL;
	if (candidate.measure.nrows < 2)
		candidate.measure = sf_measure(sample, &options);
	return candidate;
}

/* Does the same with another quote and escape. */
static Candidate
try_quote(const SfSample *sample, SfOptions options, char *quote, char *escape)
{
	options.quote = quote;
	options.escape = escape;
	return try_dialect(sample, options);
}

/* Returns the best quoting for a delimiter. All but the usual must be borne out by the sample. */
static Candidate
try_quotes(const SfGuess *guess, const SfSample *sample, SfOptions options)
{
	static char *const rare_quotes[] = {"'", "~"};
	Candidate best = try_dialect(sample, options);
	Candidate other;

	if (options.quote[0] != '\0' && !sf_is_given(guess, "escape") && !options.backslash_escapes &&
		strstr(sample->text, psprintf("\\%s", options.quote)) != NULL &&
		(other = try_quote(sample, options, options.quote, "\\")).measure.score >
			best.measure.score)
		best = other;
	if (options.format == SF_FORMAT_TEXT || sf_is_given(guess, "quote") ||
		sf_is_given(guess, "escape"))
		return best;

	for (size_t i = 0; i < lengthof(rare_quotes) && !best.measure.needs_quotes; i++)
	{
		if (!strstr(sample->text, rare_quotes[i]) || strstr(options.delimiter, rare_quotes[i]))
			continue;
		other = try_quote(sample, options, rare_quotes[i], rare_quotes[i]);
		if (other.measure.nmalformed == 0 && other.measure.nquoted > best.measure.nquoted &&
			other.measure.score >= best.measure.score &&
			(other.measure.nquoted * 2 >= other.measure.nrows ||
			 other.measure.nfitting > best.measure.nfitting))
			best = other;
	}

	/* MySQL quotes all strings or none, and if none, it leaves the quotes in them as they are. */
	other = options.backslash_escapes || (best.measure.nmalformed > 0 && !best.measure.needs_quotes)
				? try_quote(sample, options, "", "")
				: best;
	if (other.measure.score > best.measure.score ||
		(options.backslash_escapes && best.measure.nquoted == 0))
		return other;
	return best;
}

/* Returns the best way to read the sample with a delimiter. */
static Candidate
try_delimiter(const SfGuess *guess, const SfSample *sample, SfOptions options, char *delimiter)
{
	uint32 uses = guess->backslashes | sf_find_backslashes(sample->text, sample->len, delimiter);
	bool is_csv = options.format == SF_FORMAT_CSV;
	Candidate best;
	Candidate other;

	options.delimiter = delimiter;
	options.backslash_escapes |=
		is_csv && sf_judge_backslashes(guess, uses, delimiter) == SF_BACKSLASH_MYSQL;
	best = try_quotes(guess, sample, options);
	if (!is_csv || options.backslash_escapes || !sf_may_need_escapes(uses) ||
		sf_judge_backslashes(guess, uses | SF_ESCAPES_NEEDED, delimiter) != SF_BACKSLASH_MYSQL)
		return best;
	options.backslash_escapes = true;
	other = try_quotes(guess, sample, options);
	return other.measure.nfitting == other.measure.nrows &&
				   best.measure.nfitting < best.measure.nrows
			   ? other
			   : best;
}

/* Returns whether a delimiter would only cut up one column's values, such as 2,50 or 12:30:00. */
static bool
cuts_values(const Delimiter *delimiter, const SfMeasure *split, const SfMeasure *single)
{
	bool short_header = split->first_width == split->width - 1;

	if (!delimiter->common_in_text)
		return split->first_width == 1 && single->nvalues == single->nrows - 1;

	/* Even rows of numbers below a header may have titles above them. */
	if (split->nfitting == split->nbody && split->nbody > 2 && split->width > 2 &&
		split->nnumbers * 2 > split->nbody * split->width &&
		split->nvalues < split->nbody * split->width)
		return false;
	if (split->nfitting + short_header < split->nrows || split->nrows < 2)
		return true;
	if (split->nquoted == split->nrows && split->nmalformed == 0)
		return false;
	return split->nnumbers == 0 || single->nvalues * 2 > single->nrows ||
		   (split->width < 3 && (short_header || split->nnumbers < split->nrows - 1));
}

/* Returns the delimiter that a first line such as sep=; announces, or NULL. */
static char *
announced_delimiter(const SfSample *sample)
{
	const char *p = sample->text + (sample->text[0] == '"');

	if (pg_strncasecmp(p, "sep=", 4) != 0 || strcspn(p + 4, "\"\r\n") != 1)
		return NULL;
	return pnstrdup(p + 4, 1);
}

/* Returns a delimiter for a file of one column: one that the sample lacks. */
static char *
unused_delimiter(const SfSample *sample)
{
	if (strchr(sample->text, ',') == NULL)
		return ",";
	return strchr(sample->text, '\t') == NULL ? "\t" : "\x1f";
}

/* Returns the best of all delimiters, with its weighted score, or else a single column. */
static Candidate
try_delimiters(const SfGuess *guess, const SfSample *sample, SfOptions options)
{
	Candidate single = try_delimiter(guess, sample, options, unused_delimiter(sample));
	Candidate best = single;
	double best_score = LEAST_SCORE;

	for (size_t i = 0; i < lengthof(delimiters); i++)
	{
		const Delimiter *delimiter = &delimiters[i];
		Candidate candidate;

		if (!strstr(sample->text, delimiter->text) || strpbrk(delimiter->text, options.quote) ||
			delimiter->weight <= best_score)
			continue;
		candidate = try_delimiter(guess, sample, options, delimiter->text);
		if (candidate.measure.width > 1 &&
			candidate.measure.score * delimiter->weight > best_score &&
			!cuts_values(delimiter, &candidate.measure, &single.measure))
		{
			best = candidate;
			best_score = candidate.measure.score * delimiter->weight;
		}
	}
	best.measure.score = best_score;
	return best;
}

/* Sets the quote and the escape, where they are not the usual ones. */
static void
keep_quoting(SfGuess *guess, const SfOptions *best)
{
	if (strcmp(best->quote, "\"") != 0 && sf_guess_option(guess, "quote", best->quote))
	{
		if (best->quote[0] != '\0')
			sf_add_notice(guess, psprintf("%s is taken for the quote", best->quote),
						  "If it is data, set quote '\"'.");
		else if (!best->backslash_escapes)
			sf_add_notice(guess, "quotes do not enclose whole fields, and are read as data",
						  "If they are meant to, set quote '\"'.");
	}
	if (strcmp(best->escape, best->quote) != 0)
		sf_guess_option(guess, "escape", best->escape);
}

/* Sets the options of the best candidate. */
static void
keep_dialect(SfGuess *guess, const SfSample *sample, const Candidate *best)
{
	const char *delimiter = best->options.delimiter;

	guess->needs_quotes = best->measure.needs_quotes;
	guess->backslashes |= sf_find_backslashes(sample->text, sample->len, delimiter);
	if (best->options.backslash_escapes)
		guess->backslashes |= SF_ESCAPES_NEEDED;
	if (best->options.format == SF_FORMAT_CSV)
		sf_keep_backslashes(guess, delimiter);
	if (strcmp(sf_option_in(guess->options, "format"), "csv") == 0)
		keep_quoting(guess, &best->options);
	sf_guess_option(guess, "delimiter", delimiter);
}

/* Sets the options that say how records are split into fields, and returns their score. */
double
sf_guess_dialect(SfGuess *guess, const SfSample *sample)
{
	SfOptions options = *sf_options_parse(guess->options);
	char *known = options.delimiter_given ? options.delimiter : announced_delimiter(sample);
	Candidate best;

	if (options.comment == NULL)
		options.comment = (char *) sf_comment_prefix(sample->text);
	if (options.comment == NULL)
		options.comment = "# ";
	best = known != NULL ? try_delimiter(guess, sample, options, known)
						 : try_delimiters(guess, sample, options);
	if (known == NULL && best.measure.width == 1)
		sf_add_notice(guess, "no delimiter was found, so each line is one value",
					  "If there are several columns, set delimiter, or format 'fixed'.");
	else if (known == NULL && strstr(": ", best.options.delimiter) != NULL)
		sf_add_notice(
			guess, psprintf("\"%s\" is taken for the delimiter", best.options.delimiter),
			"If each line is one value, set delimiter to a character that the file lacks.");
	keep_dialect(guess, sample, &best);
	sf_guess_option(guess, "ignore_control_z", sample->has_control_z ? "true" : NULL);
	return known != NULL ? 1 : best.measure.score;
}
