/*
 * formats.h
 *		Recognising the files that no delimiter describes: JSON, logs and fixed width.
 *
 * Each function looks at a file's first lines. If it knows them, it sets the table's options, adds
 * all columns and returns true; the columns whose type it does not know are left to be typed by
 * their values. If not, it changes nothing. It may read the guess's files, if there are any.
 */
#ifndef SF_SNIFF_FORMATS_H
#define SF_SNIFF_FORMATS_H

#include "sniff/sample.h"

/* The formats that cannot be mistaken, and any of these that the caller has asked for. */
extern bool sf_guess_record_format(SfGuess *guess, const SfSample *head);

/* Columns that are aligned with spaces. Ask only if no delimiter fits. */
extern bool sf_guess_aligned_format(SfGuess *guess, const SfSample *head);

#endif
