/*
 * check.h
 *		Reading all files under a guess, and changing it where they do not bear it out.
 */
#ifndef SF_SNIFF_CHECK_H
#define SF_SNIFF_CHECK_H

#include "column/converter.h"
#include "sniff/profile.h"
#include "sniff/sample.h"

/* How much of the work a change to the guess undoes. */
typedef enum SfRestart
{
	SF_RESTART_NOTHING,
	SF_RESTART_READING, /* an option has changed */
	SF_RESTART_LAYOUT /* the encoding or the meaning of backslashes has, or a record was dropped */
} SfRestart;

/* What is known of the rows so far. A place is as sf_place words it. */
typedef struct SfRowWatch
{
	SfGuess *guess;
	MemoryContext scratch; /* holds nothing beyond one look at some rows */
	int64 nempty;          /* rows with nothing but delimiters */
	char *empty_place;
	char *totals_place; /* of the first row whose first field ends in the word total */
	bool below_totals;  /* a row follows it, so it is not the footer's matter */
	const char *path;   /* of the file that the last row with values was in */
	int64 next_line;    /* the line below that row */
	int ngaps;          /* in that file that have been looked at */
} SfRowWatch;

/* The values of a column that its type refuses. */
typedef struct SfBadValues
{
	int count;
	int row; /* of the first, as is the error */
	ErrorData *error;
} SfBadValues;

/* Returns whether a scan would skip the record of a fault. */
static inline bool
sf_is_ignored(const SfReader *reader, const SfFault *fault)
{
	return sf_fault_is_skippable(fault->kind) && !fault->in_header &&
		   reader->options->on_error == SF_ON_ERROR_IGNORE;
}

/* read_back.c */
extern SfBadValues sf_trial_convert(SfTrial *trial, int column, SfConverter *converter, int from);

/* check.c */
extern const char *sf_general_hint(const SfReader *reader, const SfFault *fault);
extern bool sf_refuse_fault(SfTrial *trial, const SfFault *fault);
extern SfRestart sf_check_files(SfGuess *guess);

/* adjust.c */
extern SfRestart sf_adjust_for_fault(SfGuess *guess, const SfReader *reader, const SfFault *fault);
extern SfRestart sf_adjust_for_backslashes(SfGuess *guess, const SfReader *reader);

/* rules.c */
extern bool sf_is_convincing(const SfGuess *guess, const SfSampleLayout *layout);
extern SfRestart sf_judge_ends(SfGuess *guess, const SfSample *head);
extern SfRestart sf_judge_comments(SfGuess *guess, const SfReader *reader);
extern void sf_judge_values(SfGuess *guess, SfOptions *options, const SfProfile *profiles,
							int64 nrows);

/* layout.c */
extern SfRestart sf_guess_layout(SfGuess *guess);

/* odd_rows.c */
extern void sf_watch_rows(SfRowWatch *watch, SfReader *reader, const SfFields *first);
extern void sf_explain_rows(const SfRowWatch *watch, bool has_numbers);

#endif
