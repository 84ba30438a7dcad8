/*
 * survey.h
 *		Reading the whole input as a scan would, and mending the guess where that fails.
 */
#ifndef SF_SNIFF_SURVEY_H
#define SF_SNIFF_SURVEY_H

#include "format/reader.h"
#include "sniff/guess.h"

typedef enum SfRemedy
{
	SF_REMEDY_NONE,
	SF_REMEDY_OPTIONS, /* they have changed, so the survey starts again */
	SF_REMEDY_AFRESH   /* the encoding or the format has, so everything does */
} SfRemedy;

/* check.c */
extern SfRemedy sf_survey(SfGuess *guess);

/* adjust.c */
extern SfRemedy sf_find_remedy(SfGuess *guess, const SfReader *reader, const SfFault *fault);
extern SfRemedy sf_note_copy_marker(SfGuess *guess);
extern bool sf_may_be_totals(const SfReader *reader, const char *record, size_t len);
extern bool sf_is_runaway(const SfReader *reader, const char *record, size_t len);

#endif
