/*
 * guess.h
 *		What inference has worked out about a file or pattern so far, and the steps that add to it.
 */
#ifndef SF_SNIFF_GUESS_H
#define SF_SNIFF_GUESS_H

#include "common/options.h"

typedef struct SfGuessedColumn
{
	char *name;
	char *label; /* in the header, or NULL */
	const char *type;
	List *options;    /* of DefElem */
	bool type_is_known; /* from the format, so the values are not examined */
	bool is_string; /* a JSON string, which is never a number, a boolean or a word for NULL */
	bool looks_typed; /* most of the sample's values are not text */
} SfGuessedColumn;

typedef struct SfGuess
{
	List *files;           /* of SfFile */
	const char *path;      /* of the one that is being looked at */
	int64 sample_rows;     /* 0 for all */
	List *given;           /* the caller's options, which nothing replaces */
	List *options;         /* those and the inferred ones, as DefElem */
	List *columns;         /* of SfGuessedColumn */
	bool encoding_settled; /* by all of a file, and so not to be changed again */
	bool copy_markers;     /* the survey has met a \N or \. that stands alone */
	bool odd_escapes;      /* it has met a backslash that COPY would not write */
	bool hash_rows;        /* a row or the header starts with #, which is then no comment */
	bool totals_doubted;   /* a notice names a last row that is kept */
	bool has_header;
	bool header_trails; /* it has a field above the trailing delimiter's */
	bool needs_quotes;  /* the sample has a field that could not be written without them */
	List *notices;      /* notices, held back because a later step may start afresh */
} SfGuess;

/* guess.c */
extern const char *sf_option_in(List *options, const char *name);
extern List *sf_with_option(List *options, const char *name, const char *value);
extern bool sf_guess_option(SfGuess *guess, const char *name, const char *value);
extern SfGuessedColumn *sf_guess_column(SfGuess *guess, char *label);
extern char *sf_place(const SfGuess *guess, int64 line);
extern void sf_add_notice(SfGuess *guess, const char *message, const char *hint);
extern void sf_raise_notices(const SfGuess *guess, const char *table);

/* The steps, in their order. The survey comes between the first two and the others. */
extern bool sf_guess_encoding(SfGuess *guess, bool whole_file);
extern void sf_guess_layout(SfGuess *guess);
extern void sf_guess_partitions(SfGuess *guess);
extern char *sf_write_ddl(const SfGuess *guess, const char *table, const char *server);

/* infer.c */
extern char *sf_infer(const char *table, const char *server, const char *path, List *options);

#define sf_is_given(guess, name) (sf_option_in((guess)->given, name) != NULL)

#endif
