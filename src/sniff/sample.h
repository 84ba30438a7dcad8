/*
 * sample.h
 *		Some lines of a file, their rows under a dialect, and the steps that judge those.
 */
#ifndef SF_SNIFF_SAMPLE_H
#define SF_SNIFF_SAMPLE_H

#include "format/trial.h"
#include "input/signature.h"
#include "sniff/guess.h"

/* Opens them in turn, with memory that does not grow with their number. */
typedef struct SfFileWalk
{
	SfGuess *guess; /* whose path and input follow the walk */
	SfInput *input;
	const SfOptions *options;
	int npaths;            /* that have been opened */
	int count;             /* of files and members, with the current one */
	MemoryContext scratch; /* is emptied for each */
} SfFileWalk;

/* A head of long lines grows to this size at most. */
#define SF_LARGEST_SAMPLE (8 * 1024 * 1024)

/* Text in the server encoding, with a NUL after it. */
typedef struct SfSample
{
	char *text;
	size_t len;
	bool whole; /* it reaches the file's end, and then ends in a line end */
	char eol;
	int64 line;         /* on which it starts */
	bool has_control_z; /* the file ends in one, which is left out */

	/* A long run of comments at the start is cut short: so many lines are missing above gap_line.
	 */
	int64 nomitted;
	int64 gap_line;
} SfSample;

/* What a field looks like. This is loose, and only serves to tell a header or a note from a row. */
typedef enum SfFieldKind
{
	SF_FIELD_EMPTY,
	SF_FIELD_MARKER, /* could stand for NULL */
	SF_FIELD_TEXT,
	SF_FIELD_NUMBER,
	SF_FIELD_VALUE /* like a date, a time, a boolean or a UUID */
} SfFieldKind;

#define SF_FIELD_KINDS (SF_FIELD_VALUE + 1)

typedef struct SfSampleField
{
	char *text; /* without quotes and padding */
	int width;  /* with them */
	SfFieldKind kind;
	bool quoted;
	bool padded;
	bool formula; /* written as ="text" */
} SfSampleField;

/* A record that is not a blank line. */
typedef struct SfSampleRow
{
	const char *start;
	int len;
	int64 line;
	int64 last_line;
	List *fields;      /* at most a few more than a table can have columns */
	int filled;        /* how many are not empty */
	int quoted;        /* how many are well quoted */
	bool needs_quotes; /* one of those holds a delimiter, a quote or a line break */
	bool malformed;    /* a quote opens a field, and the next does not close it */
	bool pads_quotes;  /* a field in quotes has spaces outside them */
	bool formula;      /* some field is one */
	bool refused;      /* by the reader, so it is one malformed field */
	bool below_blank;  /* a blank line or a comment comes before it */
	bool apart;        /* that, or an empty row */
} SfSampleRow;

#define sf_row_width(row) list_length((row)->fields)
#define sf_is_multiline(row) ((row)->last_line > (row)->line)
#define sf_row_field(row, i) ((SfSampleField *) list_nth((row)->fields, i))
#define sf_row_at(rows, i) ((SfSampleRow *) list_nth(rows, i))

/* Values start with ! and @ too, so those mark comments only in a long run at a file's top. */
#define sf_has_weak_mark(row) ((row)->start[0] == '!' || (row)->start[0] == '@')

/* How much of a sample a reading explains, and the counts behind that. */
typedef struct SfMeasure
{
	double score; /* from 0 to 1 */
	int nrows;
	int width;
	int first_width; /* of the first row */
	int nfitting;    /* rows of the usual width */
	int nbody;       /* from the first of those to the last */
	int nquoted;     /* rows with a field that is well quoted */
	int nmalformed;  /* rows with one that is not */
	int nnumbers;    /* fields */
	int nvalues;     /* fields that are numbers or dates */
	bool needs_quotes;
} SfMeasure;

/* Where the table starts among some rows. */
typedef struct SfHeading
{
	int first;          /* the index of the first row that is no title */
	int nrows;          /* that the header has, from there on; perhaps none */
	int evidence;       /* for the header; see heading.c */
	bool proven;        /* by words above values that are not text */
	bool row_names;     /* the header has no name for the first field */
	int width;          /* of most rows */
	SfFieldKind *kinds; /* of most values, for each of those fields */
} SfHeading;

/* A sample as the guessed dialect splits it. */
typedef struct SfSampleLayout
{
	List *rows;
	List *body; /* the rows below the header */
	SfHeading heading;
	List *labels;   /* of C strings; NIL without a header */
	int width;      /* the number of columns */
	bool is_framed; /* a delimiter starts each line, so the first field is no column */
	int file;       /* the count at which a walk comes to the sample's file */
} SfSampleLayout;

/* Notes and totals below the last row. */
typedef struct SfSampleFooter
{
	const SfSampleRow *first;   /* NULL if there is no footer */
	const SfSampleRow *suspect; /* the last row above it, if that could be a part of it */
	char *suspect_label;        /* as the option would have it, once a notice has named that row */
	bool below_total;           /* the last row above it is labelled Total or the like */
	List *labels;               /* of C strings, for the option footer_labels */
} SfSampleFooter;

/* What a backslash means. */
typedef enum SfBackslashes
{
	SF_BACKSLASH_DATA,
	SF_BACKSLASH_NULL, /* data, except that \N is NULL */
	SF_BACKSLASH_COPY,
	SF_BACKSLASH_MYSQL
} SfBackslashes;

/* Returns whether a fault, which may be NULL, is about bytes that are not valid text. */
static inline bool
sf_is_about_bytes(const SfFault *fault)
{
	return fault != NULL &&
		   (fault->kind == SF_FAULT_INVALID_BYTES || fault->kind == SF_FAULT_UNTRANSLATABLE);
}

/* walk.c */
extern SfInput *sf_open_file(const SfGuess *guess, bool decoded);
extern void sf_discard_input(SfInput *input);
extern SfFileWalk sf_begin_walk(SfGuess *guess, bool decoded);
extern bool sf_walk_on(SfFileWalk *walk);
extern void sf_trial_read_files(SfTrial *trial, SfGuess *guess, List *files);

/* sample.c */
extern bool sf_fill_input(SfInput *input, size_t size);
extern const SfFileKind *sf_kind_of_file(SfInput *input);
extern bool sf_is_blank_file(SfInput *input);
extern SfSample sf_make_sample(const char *text, size_t len, bool whole);
extern SfSample sf_sample_lines(SfInput *input, size_t size);
extern SfSample sf_sample_head(const SfGuess *guess, SfInput *input, size_t size);
extern SfSample sf_sample_tail(SfGuess *guess, SfInput *input);
extern void sf_trial_read_sample(SfTrial *trial, const SfSample *sample, const SfReader *resumed);

/* members.c */
extern SfMembers sf_choose_members(const SfGuess *guess);

/* encoding.c */
extern int sf_detect_encoding(const char *bytes, size_t len, const char **unsupported);
extern bool sf_is_utf32(const SfInput *input, const char *start, size_t len);

/* rows.c */
extern bool sf_is_among(const char *word, size_t len, const char *words);
extern SfSampleRow *sf_make_row(const char *record, size_t len, int64 line, char eol);
extern SfSampleField *sf_add_field(SfSampleRow *row, char *text);
extern SfSampleRow *sf_batch_row(SfReader *reader, SfRow index);
extern void sf_follow_row(SfSampleRow *row, const SfSampleRow *above);
extern SfOptions *sf_forgiving_options(const SfOptions *table);
extern List *sf_sample_rows(const SfSample *sample, const SfOptions *table, int max_rows);
extern SfSampleRow *sf_split_record(const char *record, size_t len, const SfOptions *options);
extern int sf_count_words(const char *text);
extern int sf_count_fields(const SfSampleRow *row, SfFieldKind kind);
extern int sf_usual_width(List *rows);

/* backslashes.c */
extern uint32 sf_find_backslashes(const char *text, size_t len, const char *delimiter);
extern SfBackslashes sf_judge_backslashes(const SfGuess *guess, uint32 uses, const char *delimiter);
extern bool sf_may_need_escapes(uint32 uses);
extern void sf_keep_backslashes(SfGuess *guess, const char *delimiter);
extern void sf_explain_backslashes(SfGuess *guess, const SfOptions *options);

/* A use for sf_judge_backslashes: the records are regular only if backslashes escape. */
#define SF_ESCAPES_NEEDED 1

/* dialect.c */
extern double sf_guess_dialect(SfGuess *guess, const SfSample *sample);

/* reading.c */
extern SfMeasure sf_measure(const SfSample *sample, const SfOptions *options);
extern bool sf_choose_reading(SfGuess *guess, const SfSample *sample);
extern void sf_read_as_lines(SfGuess *guess, const SfSample *sample);

/* heading.c */
extern bool sf_is_rule(const SfSampleRow *row);
extern bool sf_is_boxed(const SfSampleRow *row);
extern bool sf_reads_as_record(const SfHeading *heading, const SfSampleRow *row);
extern bool sf_has_values(const SfHeading *heading, const SfSampleRow *row);
extern SfHeading sf_find_heading(const SfGuess *guess, List *rows);
extern List *sf_read_labels(List *rows, const SfHeading *heading);

/* targets.c */
extern bool sf_names_targets(const SfGuess *guess, const SfSampleRow *row);

/* records.c */
extern bool sf_allow_stray_quotes(SfGuess *guess, int64 line);
extern bool sf_is_marked_record(const SfHeading *heading, const SfSampleRow *row);
extern const char *sf_comment_prefix(const char *line);
extern SfSampleLayout sf_guess_records(SfGuess *guess, const SfSample *sample);

/* tables.c */
extern bool sf_has_several_tables(List *rows);
extern void sf_refuse_several_tables(SfGuess *guess);

/* pattern.c */
extern void sf_admit_files(SfGuess *guess, const SfSampleLayout *layout);

/* footer.c */
extern SfSampleFooter sf_sample_footer(const SfSample *tail, const SfOptions *options,
									   const SfHeading *heading);
extern List *sf_records_above_footer(const SfGuess *guess, const SfSample *sample,
									 const SfOptions *options);
extern void sf_guess_footer(SfGuess *guess);

#endif
