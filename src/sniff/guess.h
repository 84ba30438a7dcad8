/*
 * guess.h
 *		The one place that guesses: what is known so far about a file or pattern, and the steps
 *		that add to it.
 *
 * This folder takes files, and returns the options and columns of a table that reads them, with a
 * notice for each choice that could be wrong. It works in three steps:
 *
 * 1. The layout comes from a sample. Each format proposes readings, which the scan's own reader
 *    tries and one measure scores (reading.c). Titles, the header and the footer are then told from
 *    the rows by what their fields look like (layout.c and what it calls).
 * 2. The same reader reads all files (check.c). A fault that an option would mend changes the guess
 *    and starts the reading again (adjust.c). Meanwhile each column's values narrow down the types
 *    and spellings that it can have (profile.c), and column_types.c chooses among them.
 * 3. The finished table is read back with the scan's converters (read_back.c).
 *
 * All of that only proposes. rules.c judges what comes of it, whatever the format.
 *
 * Inference writes the result as DDL. A hint (hints.h) runs the same steps near a record that a
 * scan could not read, and names what they would change. Since all reading is done by the code that
 * scans, a guess cannot mean one thing here and another in a query.
 */
#ifndef SF_SNIFF_GUESS_H
#define SF_SNIFF_GUESS_H

#include "catalog/pg_attribute.h"
#include "nodes/parsenodes.h"
#include "utils/memutils.h"

#include "common/option_values.h"
#include "common/options.h"
#include "input/input.h"

/* Returns a new memory context below the current one. */
#define sf_new_context(name)                                                                       \
	AllocSetContextCreate(CurrentMemoryContext, "simd_fdw " name, ALLOCSET_DEFAULT_SIZES)

typedef struct SfNotice
{
	const char *message;
	const char *hint; /* names the option that changes the choice */
	bool names_rival; /* the values can be read in a second way, which the hint gives */
} SfNotice;

typedef struct SfGuessedColumn
{
	char *name;
	char *label;  /* in the header, or NULL */
	List *labels; /* that one, and those that it has in other files */
	const char *type;
	List *options;      /* of DefElem */
	bool type_is_known; /* from the format, so the values are not examined */
	Oid given_type;     /* by the caller, so only their spelling is looked for; or InvalidOid */
	bool is_string;     /* marked as a string, so never a number, a boolean or a word for NULL */
	bool looks_typed;   /* most of the sample's values are not text */
	SfNotice doubt;     /* why a type might change its values, as the end of a sentence; or zeros */
	Form_pg_attribute target; /* the one of the guess's targets that it fills, or NULL */
} SfGuessedColumn;

/* How a file writes values, by the columns that can be read in only one way. Zero is no lead. */
typedef struct SfHabits
{
	int decimal_comma;  /* more for a comma, less for a point */
	int decimal_points; /* the columns that have one */
	int day_first;
	bool semicolons; /* delimit the fields */
	bool commas;
} SfHabits;

/* The members of a zip that are data, if only some are. */
typedef struct SfMembers
{
	const char *pattern;
	int nothers;
	const char *other; /* the first of those */
} SfMembers;

typedef struct SfGuess
{
	/* What the caller asks for. */
	SfRoot root;
	List *files;       /* of SfFile */
	int64 sample_rows; /* 0 for all */
	int64 read_limit;  /* a file's start seems to end after so many bytes, unless it is 0 */
	List *given;       /* options that nothing replaces, as DefElem */
	List *types;       /* of DefElem, from a column's name or label to its type */
	bool all_text;
	bool flatten;        /* nested JSON objects into columns */
	List *metadata;      /* of C strings: the kinds of such columns to add */
	bool types_may_miss; /* they are for several tables, so some name no column of this one */
	int usual_encoding;  /* of text that is not Unicode; PG_SQL_ASCII if that is to be guessed */

	/* The Form_pg_attributes of a table that exists, if the rows are for one. */
	List *targets;
	bool needs_all_targets;
	bool is_for_load; /* the rows are stored, in that table or a new one, with no review */

	/* The result so far. Notices are held back because a later step may start over. */
	List *options; /* the given and the guessed ones */
	List *columns; /* of SfGuessedColumn */
	List *notices; /* of SfNotice */

	/* What one step tells another. */
	const char *path;     /* of the file that is being looked at */
	const SfInput *input; /* that has it open and knows which member of a zip it is; or NULL */
	int nfiles;           /* where each member of a zip counts as one */
	SfMembers members;
	bool encoding_settled;       /* by all of a file, and so not to be changed again */
	const char *foreign_word;    /* from the file, if its encoding is only a guess */
	uint32 backslashes;          /* the uses that have been seen; see backslashes.c */
	bool hash_rows;              /* a row or the header starts with #, which is then no comment */
	List *record_labels;         /* C strings that match a record, and so label no footer */
	const struct SfSample *tail; /* of the only file, once it has been read */
	bool has_header;
	bool reads_lines;                /* no reading was convincing */
	const struct SfHeading *heading; /* of the first file, if it is delimited */
	bool header_trails;              /* it has a field above the trailing delimiter's */
	bool needs_quotes;               /* they enclose fields of the sample, and so are no data */
	const char *null_in_text;        /* a text column of the sample that holds the word NULL */
} SfGuess;

/* guess.c */
extern List *sf_with_option(List *options, const char *name, const char *value);
extern List *sf_with_options(List *options, List *changes);
extern char *sf_write_option(const char *name, const char *value);
extern bool sf_guess_option(SfGuess *guess, const char *name, const char *value);
extern SfGuessedColumn *sf_guess_column(SfGuess *guess, char *label);
extern void sf_guess_column_option(const SfGuess *guess, SfGuessedColumn *column, const char *name,
								   const char *value);
extern SfOptions *sf_guessed_options(const SfGuess *guess);
extern void sf_parse_type(const char *name, Oid *type, int32 *typmod);
extern const char *sf_guess_member(const SfGuess *guess);
extern char *sf_name_file(const SfGuess *guess);
extern char *sf_place(const SfGuess *guess, int64 line);
extern SfNotice *sf_add_notice(SfGuess *guess, const char *message, const char *hint);

/* sniff.c */
extern void sf_sniff(SfGuess *guess, const char *pattern);

/* Its steps. */
extern bool sf_guess_encoding(SfGuess *guess, bool whole_file);
extern void sf_guess_partitions(SfGuess *guess, const char *pattern);
extern void sf_match_targets(SfGuess *guess, bool last);
extern void sf_drop_defaults(SfGuess *guess);
extern void sf_read_back(SfGuess *guess);

#define sf_is_given(guess, name) (sf_option_in((guess)->given, name) != NULL)

#endif
