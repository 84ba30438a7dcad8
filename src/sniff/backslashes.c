/*
 * backslashes.c
 *		Telling whether backslashes are data, or escapes as COPY or MySQL write them.
 *
 * Each backslash is put in a class by what follows it, and the set of classes that a file has
 * decides. The set only grows, so reading on can overturn the decision only a few times.
 */
#include "postgres.h"

#include "sniff/sample.h"

enum
{
	MARKER = SF_ESCAPES_NEEDED << 1, /* \N or \. as a whole field */
	DOUBLED = MARKER << 1,           /* \\ */
	CONTROL = DOUBLED << 1,          /* \t and the like, which only COPY writes */
	SEPARATOR = CONTROL << 1,        /* before a delimiter or a line end */
	MYSQL_ONLY = SEPARATOR << 1,     /* before a quote, 0 or Z */
	UNKNOWN = MYSQL_ONLY << 1        /* neither would write it */
};

/* Returns the classes of the backslashes in some lines, as a set of bits. */
uint32
sf_find_backslashes(const char *text, size_t len, const char *delimiter)
{
	const char edges[] = {'\r', '\n', delimiter[0], '\0'};
	const char *end = text + len;
	uint32 uses = 0;

	for (const char *p = text; p + 1 < end && (p = memchr(p, '\\', end - 1 - p)) != NULL; p += 2)
	{
		if (p[1] == 'N' || p[1] == '.')
			uses |= strchr(edges, p[2]) && (p == text || strchr(edges, p[-1])) ? MARKER : UNKNOWN;
		else if (p[1] == '\\')
			uses |= DOUBLED;
		else if (strchr(edges, p[1]) != NULL)
			uses |= SEPARATOR;
		else if (strchr("bfnrtv", p[1]) != NULL)
			uses |= CONTROL;
		else
			uses |= strchr("\"'0Z", p[1]) != NULL ? MYSQL_ONLY : UNKNOWN;
	}
	return uses;
}

/* Returns whether it is worth splitting a sample with escapes, though no \N proves them. */
bool
sf_may_need_escapes(uint32 uses)
{
	return (uses & SEPARATOR) && !(uses & (CONTROL | UNKNOWN));
}

/* Decides what backslashes mean. Without proof they are data, which loses nothing. */
SfBackslashes
sf_judge_backslashes(const SfGuess *guess, uint32 uses, const char *delimiter)
{
	if (!(uses & (MARKER | SF_ESCAPES_NEEDED)))
		return SF_BACKSLASH_DATA;
	if (!(uses & UNKNOWN) && !sf_is_given(guess, "escape") && !sf_is_given(guess, "stray_quotes") &&
		!sf_is_given(guess, "backslash_escapes"))
	{
		if (strcmp(delimiter, "\t") == 0 && !(uses & (SEPARATOR | MYSQL_ONLY)) &&
			!guess->needs_quotes && !sf_is_given(guess, "format") && !sf_is_given(guess, "quote"))
			return SF_BACKSLASH_COPY;
		if (!(uses & CONTROL) && (uses & (DOUBLED | SEPARATOR | MYSQL_ONLY)))
			return SF_BACKSLASH_MYSQL;
	}
	return uses & MARKER ? SF_BACKSLASH_NULL : SF_BACKSLASH_DATA;
}

/* Sets the options for the uses of backslashes that the guess has seen, in a file taken for csv. */
void
sf_keep_backslashes(SfGuess *guess, const char *delimiter)
{
	SfBackslashes meaning = sf_judge_backslashes(guess, guess->backslashes, delimiter);

	if (meaning == SF_BACKSLASH_COPY)
		sf_guess_option(guess, "format", "text");
	else if (meaning == SF_BACKSLASH_MYSQL)
		sf_guess_option(guess, "backslash_escapes", "true");
	else if (meaning == SF_BACKSLASH_NULL && !sf_is_given(guess, "null") &&
			 !sf_options_parse(guess->options)->backslash_escapes)
		sf_guess_option(guess, "null_values", "{\"\\\\N\"}");
}

/* Says what backslashes are taken for, if the files have any that could mean something else. */
void
sf_explain_backslashes(SfGuess *guess, const SfOptions *options)
{
	uint32 uses = guess->backslashes;

	if (sf_is_given(guess, "backslash_escapes") || (uses & ~MARKER) == 0)
		return;
	if (options->backslash_escapes)
		sf_add_notice(guess, "backslashes are read as escapes, as MySQL writes them",
					  "If they are data, set backslash_escapes 'false'.");
	else if (sf_is_given(guess, "format"))
		return;
	else if (options->format == SF_FORMAT_TEXT && (uses & CONTROL))
		sf_add_notice(guess,
					  "backslashes are read as escapes, so that \\t is a tab and \\n a line break",
					  "If they are data, set format 'csv'.");
	else if (options->format == SF_FORMAT_CSV && options->escape[0] != '\\' &&
			 ((uses & MARKER) || (options->delimiter[0] == '\t' && !(uses & UNKNOWN))))
		sf_add_notice(guess, "backslashes are read as data",
					  "If they are escapes, set format 'text' for a file from COPY, or "
					  "backslash_escapes 'true' for one from MySQL.");
}
