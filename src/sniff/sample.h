/*
 * sample.h
 *		The first or last lines of a file, and a forgiving way to split them.
 *
 * The reader cannot serve here: it has to be told the dialect, and stops at what does not fit.
 */
#ifndef SF_SNIFF_SAMPLE_H
#define SF_SNIFF_SAMPLE_H

#include "input/signature.h"
#include "sniff/guess.h"

/* Text in the server encoding, with a NUL after it. */
typedef struct SfSample
{
	char *text;
	size_t len;
	bool whole; /* it is all of the file */
	char eol;
	int64 line; /* on which it starts */
} SfSample;

typedef struct SfSyntax
{
	const char *delimiter;
	char quote; /* NUL for none */
	char escape;
	bool backslashes;    /* format 'text' */
	const char *comment; /* lines that start so are left out; may be NULL */
} SfSyntax;

typedef enum SfCellKind
{
	SF_CELL_EMPTY,
	SF_CELL_MARKER, /* could stand for NULL */
	SF_CELL_TEXT,
	SF_CELL_NUMBER,
	SF_CELL_VALUE /* like a date, a time, a boolean or a UUID */
} SfCellKind;

#define SF_CELL_KINDS (SF_CELL_VALUE + 1)

typedef struct SfCell
{
	char *text; /* without quotes and padding */
	int width;  /* with them */
	SfCellKind kind;
	bool quoted;
	bool padded_left;
	bool padded_right;
} SfCell;

/* A record that is not a blank line. */
typedef struct SfSampleRow
{
	const char *start;
	int64 line;
	List *cells;
	int filled;        /* how many are not empty */
	int quoted;        /* how many are well quoted */
	bool needs_quotes; /* one of those holds a delimiter, a quote or a line break */
	bool malformed;    /* a quote opens a field, and the next does not close it */
	bool multiline;
} SfSampleRow;

#define sf_row_width(row) list_length((row)->cells)
#define sf_row_cell(row, i) ((SfCell *) list_nth((row)->cells, i))
#define sf_row_at(rows, i) ((SfSampleRow *) list_nth(rows, i))

/* sample.c */
extern const SfFileKind *sf_kind_of_file(const char *path);
extern bool sf_is_blank_file(const char *path);
extern SfSample sf_sample_head(const SfGuess *guess, size_t size);
extern SfSample sf_sample_tail(const SfGuess *guess);

/* rows.c */
extern List *sf_sample_rows(const SfSample *sample, const SfSyntax *syntax, int max_rows);
extern int sf_usual_width(List *rows);
extern SfSyntax sf_syntax_of(const SfOptions *options);

/* dialect.c */
extern void sf_guess_dialect(SfGuess *guess, const SfSample *sample);

/* heading.c */
typedef struct SfHeading
{
	int first;         /* the index of the first row that is no title */
	int nrows;         /* that the header has, from there on; perhaps none */
	bool proven;       /* by labels above values that are not text */
	int width;         /* of most rows */
	SfCellKind *kinds; /* of most values, for each of those fields */
} SfHeading;

extern bool sf_is_rule(const SfSampleRow *row);
extern SfHeading sf_find_heading(const SfGuess *guess, List *rows);
extern List *sf_read_labels(List *rows, const SfHeading *heading);
extern int sf_find_label(List *labels, const char *label);

/* pattern.c */
extern void sf_admit_files(SfGuess *guess, List *labels, int64 titles);

/* footer.c */
extern bool sf_has_totals(const SfSampleRow *row);
extern void sf_guess_footer(SfGuess *guess, const SfSyntax *syntax, const SfHeading *heading);

#endif
