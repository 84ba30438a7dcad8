/*
 * odd_rows.h
 *		Rows that the guessed table reads without a fault, but that may be no data.
 */
#ifndef SF_SNIFF_ODD_ROWS_H
#define SF_SNIFF_ODD_ROWS_H

#include "format/reader.h"
#include "sniff/guess.h"

typedef struct SfOddRows SfOddRows;

extern SfOddRows *sf_odd_rows_create(SfGuess *guess);
extern void sf_note_odd_rows(SfOddRows *odd, SfReader *reader, const SfFields *first);
extern void sf_explain_odd_rows(const SfOddRows *odd, bool has_numbers);

#endif
