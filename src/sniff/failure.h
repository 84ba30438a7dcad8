/*
 * failure.h
 *		A record that a scan could not read, and the text around it on which options can be tried.
 */
#ifndef SF_SNIFF_FAILURE_H
#define SF_SNIFF_FAILURE_H

#include "lib/stringinfo.h"

#include "sniff/check.h"

#define SF_STILL_FAILS (-1)

typedef struct SfFailure
{
	/* The caller sets these. */
	SfReader *reader;
	const SfFault *fault; /* NULL if it was a value that failed */
	const char *record;   /* may be NULL */
	size_t len;
	int64 line;
	int column;      /* of that value or of a name that the header lacks; else -1 */
	SfRow batch_row; /* of that value */
	Oid type;        /* of that value */
	int32 typmod;
	bool may_show_record;

	SfGuess guess;    /* says how to open the file */
	StringInfo bytes; /* from the record on, as the reader has them */
	SfSample rest;    /* as much of those as is valid text */
	SfSample head;    /* from the file's start, if that is near; else its text is NULL */
	SfSampleRow *row; /* the record's first line as the table splits it, or NULL */
	bool unfinished;  /* the record is the file's last, and has no line end */
	SfTrial *trial;   /* whose reader stands at a batch with the value, as batch_row */

	const char *hint;
	const char *last_resort; /* advice about the column's type */
} SfFailure;

/*
 * Tries some changes, which are DefElems. Returns SF_STILL_FAILS if the record is still not read,
 * and otherwise how many of the records near it are not.
 */
typedef int (*SfTryChanges)(const SfFailure *failure, List *changes);

/* changes.c */
extern SfOptions *sf_changed_options(const SfFailure *failure, List *options, List *column_changes);
extern bool sf_hint_at_changes(SfFailure *failure, SfTryChanges try, List *changes);

/* failure.c */
extern void sf_gather_evidence(SfFailure *failure);
extern List *sf_options_for_rest(const SfFailure *failure);
extern int sf_try_on_head(const SfFailure *failure, List *changes);
extern int sf_try_on_rest(const SfFailure *failure, List *changes);
extern bool sf_repeats_header(const SfFailure *failure);

/* layout_hints.c */
extern void sf_find_layout_hint(SfFailure *failure);
extern const char *sf_line_hint(SfFailure *failure);

/* value_hints.c */
extern void sf_find_value_hint(SfFailure *failure);

#endif
