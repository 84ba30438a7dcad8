/*
 * adjust.h
 *		The change to a guess that lets a record be read which the sample did not foresee.
 */
#ifndef SF_SNIFF_ADJUST_H
#define SF_SNIFF_ADJUST_H

#include "format/reader.h"
#include "sniff/guess.h"

/* How much of the work a change to the guess undoes. */
typedef enum SfRestart
{
	SF_RESTART_NOTHING,
	SF_RESTART_READING, /* an option has changed */
	SF_RESTART_LAYOUT   /* the encoding or the meaning of backslashes has */
} SfRestart;

extern SfRestart sf_adjust_for_fault(SfGuess *guess, const SfReader *reader, const SfFault *fault);
extern SfRestart sf_adjust_for_backslashes(SfGuess *guess, const SfReader *reader);

#endif
