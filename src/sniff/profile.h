/*
 * profile.h
 *		The types and spellings that all of a column's values so far would fit.
 */
#ifndef SF_SNIFF_PROFILE_H
#define SF_SNIFF_PROFILE_H

#include "core/parse_separators.h"
#include "core/parse_template.h"
#include "sniff/guess.h"

/* No two kinds share a value, so a column's first value settles which it can be. */
typedef enum SfValueKind
{
	SF_VALUE_UNKNOWN,
	SF_VALUE_NUMBER,
	SF_VALUE_DATE,
	SF_VALUE_TIME,
	SF_VALUE_BOOLEAN,
	SF_VALUE_UUID,
	SF_VALUE_TEXT
} SfValueKind;

#define SF_MAX_STYLES 12

/* The ways to write numbers that are tried. Each mask has a bit for each of them. */
typedef struct SfNumberStyles
{
	int count;
	const char *decimal[SF_MAX_STYLES];
	const char *thousands[SF_MAX_STYLES];
	SfSeparators separators[SF_MAX_STYLES];
	uint32 with_decimal[2];   /* a point, a comma */
	uint32 with_thousands[2]; /* likewise */
	bool given;
} SfNumberStyles;

/* The masks are of styles. */
typedef struct SfNumberProfile
{
	const SfNumberStyles *styles;
	uint32 fitting;
	uint32 fractional; /* under which some value is no integer */
	uint32 huge;       /* under which some value is an integer that bigint cannot hold */
	bool marked[2];    /* some value has a point, a comma */
} SfNumberProfile;

typedef struct SfDateStyle
{
	const char *source;
	SfTemplate compiled;
	bool has_time;
	bool given;
	char order; /* D or M, whichever comes first, if the other way round is a style too */
} SfDateStyle;

typedef struct SfDateProfile
{
	List *fitting;  /* of SfDateStyle, the likeliest first */
	bool iso;       /* all values are ISO 8601 */
	bool has_given; /* the caller has given a format, so ISO 8601 is not the last word */
	bool has_time;
	bool with_zone;
	bool without_zone;
} SfDateProfile;

typedef struct SfProfile
{
	SfValueKind kind;
	SfNumberProfile number;
	SfDateProfile date;
	uint32 truths;       /* a bit for each boolean word that was seen */
	bool takes_markers;  /* force_not_null is not set */
	List *markers;       /* of C strings, to be NULL unless the column is text */
	bool padded_markers; /* some have spaces around them */
	bool quoted_markers;
	char *misfit; /* the value that made it text, and where it stands */
	char *misfit_place;
} SfProfile;

/* What the columns that leave no doubt say of the file's habits. Zero is nothing, or both ways. */
typedef struct SfHabits
{
	int decimal_comma; /* more for a comma, less for a point */
	int day_first;
	bool semicolons; /* delimit the fields */
	bool commas;
} SfHabits;

/* numbers.c */
extern SfNumberProfile sf_number_profile(const SfValueOptions *given);
extern bool sf_admit_number(SfNumberProfile *profile, const char *text, uint32 len);
extern int sf_admit_numbers(SfNumberProfile *profile, const SfFields *fields, int row, int nrows);
extern void sf_note_number_habits(const SfNumberProfile *profile, SfHabits *habits);
extern void sf_type_numbers(SfGuess *guess, SfGuessedColumn *column, const SfNumberProfile *profile,
							const SfHabits *habits);

/* dates.c */
extern SfDateProfile sf_date_profile(const SfValueOptions *given);
extern bool sf_admit_date(SfDateProfile *profile, const char *text, uint32 len);
extern int sf_admit_dates(SfDateProfile *profile, const SfFields *fields, int row, int nrows);
extern void sf_note_date_habits(const SfDateProfile *profile, SfHabits *habits);
extern void sf_type_dates(SfGuess *guess, SfGuessedColumn *column, const SfDateProfile *profile,
						  const SfHabits *habits);

/* profile.c */
struct SfReader;

extern SfProfile sf_new_profile(const SfValueOptions *given);
extern void sf_profile_fields(const SfGuess *guess, SfProfile *profile, struct SfReader *reader,
							  const SfFields *fields);
extern void sf_type_columns(SfGuess *guess, const SfOptions *options, const SfProfile *profiles);

#endif
