/*
 * profile.h
 *		The types and spellings that all of a column's values so far would fit.
 */
#ifndef SF_SNIFF_PROFILE_H
#define SF_SNIFF_PROFILE_H

#include "format/reader.h"
#include "sniff/booleans.h"
#include "sniff/dates.h"
#include "sniff/numbers.h"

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

/* profile.c */
extern SfProfile sf_new_profile(const SfValueOptions *given);
extern void sf_declare_profile(SfProfile *profile, Oid type);
extern void sf_profile_fields(const SfGuess *guess, SfProfile *profile, SfReader *reader,
							  const SfFields *fields, int row);

/* column_types.c */
extern void sf_type_column(SfGuess *guess, SfGuessedColumn *column, const SfProfile *profile,
						   const SfHabits *habits);
extern void sf_type_columns(SfGuess *guess, SfOptions *options, const SfProfile *profiles);

#endif
