/*
 * profile.h
 *		The types and spellings that all of a column's values so far would fit.
 */
#ifndef SF_SNIFF_PROFILE_H
#define SF_SNIFF_PROFILE_H

#include "core/parse_affixes.h"
#include "format/reader.h"
#include "sniff/dates.h"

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

/* The masks are of styles. */
typedef struct SfNumberProfile
{
	const SfNumberStyles *styles;
	uint32 fitting;
	uint32 fractional;      /* under which some value is no integer */
	uint32 huge;            /* under which some value is an integer that bigint cannot hold */
	int64 count;            /* of values, without those whose shape was known */
	int64 marked[2];        /* how many values have a point, a comma */
	uint32 places[2][2];    /* after each: a bit for each number of digits, by whether 0 is last */
	uint64 sizes[2];        /* see size_bit: of plain values, and of those like +1 or 1e3 */
	SfAffixes marks;        /* that some value has; with one currency at most */
	int64 negated;          /* how many values have parentheses or a trailing minus */
	int64 percents;         /* and a percent sign */
	int64 addresses;        /* and how many are like 192.168.100.200 */
	struct SfShape *shapes; /* NULL until a value is not simple */
	bool declared;          /* the column is a number anyway, so 007 is one */
	bool integer;           /* and has an integer type */
} SfNumberProfile;

typedef struct SfBooleanProfile
{
	const SfValueOptions *given;
	bool declared;         /* the column must be boolean */
	uint32 truths;         /* a bit for each word that was seen */
	uint64 last_truths[2]; /* the bytes of the last for true, and for false */
} SfBooleanProfile;

/* A column's first value settles which of these it can be, unless its type is declared. */
typedef enum SfValueKind
{
	SF_VALUE_UNKNOWN,
	SF_VALUE_NUMBER,
	SF_VALUE_DATE,
	SF_VALUE_TIME,
	SF_VALUE_BOOLEAN,
	SF_VALUE_UUID,
	SF_VALUE_TEXT,
	SF_VALUE_OTHER /* a declared type of which only the words for NULL are looked for */
} SfValueKind;

typedef struct SfProfile
{
	SfValueKind kind;
	Oid declared;   /* the base type that the column must have, or InvalidOid */
	bool is_string; /* see SfGuessedColumn */
	SfNumberProfile number;
	SfDateProfile date;
	SfBooleanProfile boolean;

	const SfValueOptions *given;
	bool short_times; /* such as 3:45, which is more likely a duration */
	bool afternoons;

	List *markers;       /* of C strings, to be NULL unless the column is text */
	bool padded_markers; /* some have spaces around them */
	bool quoted_markers;

	char *misfit; /* the value that made it text, and where it stands */
	char *misfit_place;
} SfProfile;

/* numbers.c */
extern bool sf_strip_number_marks(const char **text, uint32 *len, const List *currencies,
								  SfAffixes *marks);
extern SfNumberProfile sf_number_profile(const SfValueOptions *given);
extern bool sf_admit_number(SfNumberProfile *profile, const char *text, uint32 len);
extern int sf_admit_numbers(SfNumberProfile *profile, const SfFields *fields, int row, int nrows);
extern void sf_note_number_habits(const SfNumberProfile *profile, SfHabits *habits);
extern void sf_type_numbers(SfGuess *guess, SfGuessedColumn *column, const SfNumberProfile *profile,
							const SfHabits *habits);

/* booleans.c */
extern bool sf_admit_boolean(SfBooleanProfile *profile, const char *text, uint32 len);
extern int sf_admit_booleans(const SfBooleanProfile *profile, const SfFields *fields, int row,
							 int nrows);
extern void sf_type_booleans(const SfGuess *guess, SfGuessedColumn *column,
							 const SfBooleanProfile *profile);

/* profile.c */
extern SfProfile sf_new_profile(const SfValueOptions *given);
extern void sf_declare_profile(SfProfile *profile, Oid type);
extern void sf_profile_fields(const SfGuess *guess, SfProfile *profile, SfReader *reader,
							  const SfFields *fields, int row);

/* column_types.c */
extern void sf_type_column(SfGuess *guess, SfGuessedColumn *column, const SfProfile *profile,
						   const SfHabits *habits);
extern SfHabits sf_guess_habits(SfGuess *guess, SfOptions *options, const SfProfile *profiles);

#endif
