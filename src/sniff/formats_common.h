/*
 * formats_common.h
 *		What the recognisers of formats share.
 */
#ifndef SF_SNIFF_FORMATS_COMMON_H
#define SF_SNIFF_FORMATS_COMMON_H

#include "core/fields.h"
#include "sniff/sample.h"

/* A line without its line end. In a sample it is followed by a NUL and SF_PADDING. */
typedef struct SfTextLine
{
	const char *text;
	uint32 len;
	int64 number;
} SfTextLine;

/* The start of a file. */
typedef struct SfFileHead
{
	const SfSample *sample;
	List *lines; /* of SfTextLine; those that are whole, and neither blank nor a given comment */
	bool asked;  /* the caller has named the format, so it need not be recognised */
} SfFileHead;

#define sf_text_line(lines, i) ((const SfTextLine *) list_nth(lines, i))

typedef void (*SfRecordVisitor)(void *argument, const SfTextLine *record);

extern SfTextLine *sf_copy_text_line(const char *text, size_t len, int64 number);
extern bool sf_visit_records(SfGuess *guess, List *files, const char *format, SfRecordVisitor visit,
							 void *argument);
extern SfGuessedColumn *sf_guess_typed_column(SfGuess *guess, const char *label, const char *type);

/* These propose readings; see reading.c. */
extern bool sf_guess_fixed(SfGuess *guess, const SfFileHead *head);
extern bool sf_guess_json(SfGuess *guess, const SfFileHead *head);

#endif
