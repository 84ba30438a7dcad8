/*
 * numbers.h
 *		Which separators and marks a column's numbers have, and which type holds them all exactly.
 */
#ifndef SF_SNIFF_NUMBERS_H
#define SF_SNIFF_NUMBERS_H

#include "core/fields.h"
#include "core/parse_separators.h"
#include "sniff/guess.h"

#define SF_MAX_STYLES 14

/* The pairs of separators that are tried. Each mask has a bit for each of them. */
typedef struct SfNumberStyles
{
	int count;
	const char *decimal[SF_MAX_STYLES];
	const char *thousands[SF_MAX_STYLES];
	SfSeparators separators[SF_MAX_STYLES];
	uint32 with_decimal[2];   /* a point, a comma */
	uint32 with_thousands[2]; /* likewise */
	bool given;
	List *currencies; /* that the caller gave */
} SfNumberStyles;

/* What stands around the digits of some numbers. */
typedef struct SfNumberMarks
{
	const char *currency; /* NULL for none */
	bool percent;
	bool parentheses;
	bool trailing_minus;
	bool unicode_minus;
} SfNumberMarks;

/* The masks are of styles. */
typedef struct SfNumberProfile
{
	const SfNumberStyles *styles;
	uint32 fitting;
	uint32 fractional; /* under which some value is no integer */
	uint32 huge;       /* under which some value is an integer that bigint cannot hold */
	int64 count;       /* of values, without those whose shape was known */
	int64 marked[2];   /* how many values have a point, a comma */
	uint32 places[2];  /* a bit for each number of digits after a comma, and if the last is 0 */
	SfNumberMarks marks;
	int64 negated;          /* how many values have parentheses or a trailing minus */
	int64 percents;         /* and a percent sign */
	int64 addresses;        /* and how many are like 192.168.100.200 */
	struct SfShape *shapes; /* NULL until a value is not simple */
	bool declared;          /* the column is a number anyway, so 007 is one */
	bool integer;           /* and has an integer type */
} SfNumberProfile;

extern bool sf_strip_number_marks(const char **text, uint32 *len, const List *currencies,
								  SfNumberMarks *marks);
extern SfNumberProfile sf_number_profile(const SfValueOptions *given);
extern bool sf_admit_number(SfNumberProfile *profile, const char *text, uint32 len);
extern int sf_admit_numbers(SfNumberProfile *profile, const SfFields *fields, int row, int nrows);
extern void sf_note_number_habits(const SfNumberProfile *profile, SfHabits *habits);
extern void sf_type_numbers(SfGuess *guess, SfGuessedColumn *column, const SfNumberProfile *profile,
							const SfHabits *habits);

#endif
