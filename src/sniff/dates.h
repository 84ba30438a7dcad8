/*
 * dates.h
 *		Which template a column's dates or timestamps follow.
 */
#ifndef SF_SNIFF_DATES_H
#define SF_SNIFF_DATES_H

#include "core/fields.h"
#include "sniff/guess.h"

typedef struct SfDateProfile
{
	List *fitting; /* the templates that all values follow, the likeliest first */
	struct SfKnownZones *zones;
	bool iso;       /* all values are ISO 8601 */
	bool has_given; /* the caller has given a format, so ISO 8601 is not the last word */
	bool has_time;
	bool has_nanoseconds; /* the seconds of some value will be rounded */
	bool with_zone;
	bool without_zone;
	const char *abbreviation; /* of a zone, if a value has one that several zones may share */
	Oid declared;             /* see SfProfile */
} SfDateProfile;

extern SfDateProfile sf_date_profile(const SfValueOptions *given);
extern bool sf_has_nanoseconds(const char *text, uint32 len);
extern bool sf_follows_given_format(SfDateProfile *profile, const char *text, uint32 len);
extern bool sf_admit_date(SfDateProfile *profile, const char *text, uint32 len);
extern int sf_admit_dates(SfDateProfile *profile, const SfFields *fields, int row, int nrows);
extern void sf_note_date_habits(const SfDateProfile *profile, SfHabits *habits);
extern void sf_type_dates(SfGuess *guess, SfGuessedColumn *column, const SfDateProfile *profile,
						  const SfHabits *habits);

#endif
