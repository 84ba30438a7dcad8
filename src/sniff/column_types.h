/*
 * column_types.h
 *		Choosing each column's type and options from its profile.
 */
#ifndef SF_SNIFF_COLUMN_TYPES_H
#define SF_SNIFF_COLUMN_TYPES_H

#include "sniff/profile.h"

extern void sf_type_column(SfGuess *guess, SfGuessedColumn *column, const SfProfile *profile,
						   const SfHabits *habits);
extern void sf_type_columns(SfGuess *guess, SfOptions *options, const SfProfile *profiles);

#endif
