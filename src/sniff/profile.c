/*
 * profile.c
 *		Checking a column's values a batch at a time, to find the types that they all fit.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"

#include "column/types.h"
#include "common/printable.h"
#include "core/parse_datetime.h"
#include "core/parse_uuid.h"
#include "format/words.h"
#include "sniff/profile.h"

#define MOST_MARKERS 12

/* Returns the profile of a column with no values yet. It may be copied for many columns. */
SfProfile
sf_new_profile(const SfValueOptions *given)
{
	return (SfProfile){.kind = SF_PARSERS_USABLE ? SF_VALUE_UNKNOWN : SF_VALUE_TEXT,
					   .number = sf_number_profile(given),
					   .date = sf_date_profile(given),
					   .boolean = {.given = given},
					   .given = given};
}

/* Settles the type of a profile's column, so that only its spelling is left to find. */
void
sf_declare_profile(SfProfile *profile, Oid type)
{
	const SfType *known;

	type = profile->declared = profile->date.declared = getBaseType(type);
	known = sf_type_of(type);
	profile->number.declared = profile->boolean.declared = true;
	profile->number.integer = known->key_class == SF_CLASS_INTEGER;
	if (!SF_PARSERS_USABLE || TypeCategory(type) == TYPCATEGORY_STRING ||
		TypeCategory(type) == TYPCATEGORY_ENUM || type == JSONOID || type == JSONBOID)
		profile->kind = SF_VALUE_TEXT;
	else if ((known->groups & SF_NUMBERS) && (known->parser != NULL || type == MONEYOID))
		profile->kind = SF_VALUE_NUMBER;
	else if (known->groups & (SF_DATES | SF_TIMESTAMPS))
		profile->kind = SF_VALUE_DATE;
	else
		profile->kind = known->groups & SF_BOOLEANS ? SF_VALUE_BOOLEAN : SF_VALUE_OTHER;
}

/* Admits a time of day, such as 17:30, 9:03:10.5 or 5:30 PM. */
static bool
admit_time(SfProfile *profile, const char *text, uint32 len)
{
	bool has_half =
		len > 3 && (sf_is_word(text + len - 3, 3, " AM") || sf_is_word(text + len - 3, 3, " PM"));
	char buffer[SF_PADDING + sizeof("HH:MI:SS.FFFFFFFFF") + SF_PADDING] = {0};
	char *padded = memcpy(buffer + SF_PADDING, "00:00:00", sizeof("00:00:00"));
	uint32 missing = len > 1 && text[1] == ':';
	SfTimestamp time = {0};

	len -= has_half ? 3 : 0;
	if (len + missing != strlen("HH:MI") &&
		(len + missing < strlen("HH:MI:SS") || len + missing > strlen("HH:MI:SS.FFFFFFFFF")))
		return false;
	memcpy(padded + missing, text, len);
	if (!sf_parse_time(padded, padded + strlen(padded), &time) || time.zone != SF_ZONE_NONE ||
		(has_half && strncmp(padded, "13", 2) >= 0))
		return false;
	profile->date.has_nanoseconds |= sf_has_nanoseconds(text, len);
	profile->short_times |= missing && len == strlen("H:MI") && !has_half;
	profile->afternoons |= has_half || strncmp(padded, "13", 2) >= 0;
	return true;
}

/* Admits a value as one of a kind. Every type but uuid takes spaces around it. */
static bool
admit_as(SfProfile *profile, SfValueKind kind, const char *text, uint32 len)
{
	uint8 bytes[16];

	if (kind == SF_VALUE_UUID)
		return len == 36 && sf_parse_uuid(text, len, bytes);
	sf_strip_spaces(&text, &len);
	if (len == 0 || kind == SF_VALUE_OTHER)
		return false;
	if (kind == SF_VALUE_DATE)
		return sf_admit_date(&profile->date, text, len);
	if (kind == SF_VALUE_TIME)
		return admit_time(profile, text, len);
	if (profile->is_string)
		return false;
	return kind == SF_VALUE_NUMBER ? sf_admit_number(&profile->number, text, len)
								   : sf_admit_boolean(&profile->boolean, text, len);
}

/* Admits a value as one of the column's kind, which the first value settles. */
static bool
admit_value(SfProfile *profile, const char *text, uint32 len)
{
	if (profile->kind == SF_VALUE_UNKNOWN && profile->date.has_given &&
		sf_follows_given_format(&profile->date, text, len))
		profile->kind = SF_VALUE_DATE;
	if (profile->kind != SF_VALUE_UNKNOWN)
		return admit_as(profile, profile->kind, text, len);
	for (SfValueKind kind = SF_VALUE_NUMBER; kind < SF_VALUE_TEXT; kind++)
		if (admit_as(profile, kind, text, len))
		{
			profile->kind = kind;
			return true;
		}
	return false;
}

/* Returns whether a word stands for NULL. A declared type rules out more than inference may. */
static bool
is_marker(const SfProfile *profile, const char *text, uint32 len)
{
	static const char *const more[] = {"ND",      "TBD",     "k.A.",    ":",
									   "missing", "unknown", "#DIV/0!", "#VALUE!"};

	for (size_t i = 0; i < lengthof(more) && OidIsValid(profile->declared); i++)
		if (sf_is_word(text, len, more[i]))
			return true;
	return sf_is_null_word(text, len) || (len <= NAMEDATALEN && strspn(text, " \xc2\xa0") >= len) ||
		   sf_is_word(text, len, "0000-00-00") || sf_is_word(text, len, "0000-00-00 00:00:00");
}

/* Is a value NaN, in a column whose declared type has that? */
static bool
is_declared_nan(const SfProfile *profile, const char *text, uint32 len)
{
	sf_strip_spaces(&text, &len);
	return (profile->declared == FLOAT4OID || profile->declared == FLOAT8OID ||
			profile->declared == NUMERICOID) &&
		   sf_is_word(text, len, "NaN");
}

/* Admits a value as NULL, and notes the options that a scan needs to read it so. */
static bool
admit_marker(SfProfile *profile, const SfReader *reader, const char *text, uint32 len)
{
	const char *word = text;
	uint32 word_len = len;
	bool coded = sf_reader_was_coded(reader, text);
	ListCell *cell;

	while (word_len > 0 && sf_is_pad(word[word_len - 1]))
		word_len--;
	for (; word_len > 0 && sf_is_pad(word[0]); word_len--)
		word++;
	if (profile->given->force_not_null || profile->is_string ||
		!is_marker(profile, word, word_len) || (coded && !reader->dialect.quoting))
		return false;
	profile->quoted_markers |= coded;
	profile->padded_markers |= !coded && word_len < len;

	/* trim leaves what is inside quotes. */
	text = coded ? text : word;
	len = coded ? len : word_len;
	if (len == 0 && reader->options->null_marker[0] == '\0' && reader->format->delimited)
		return true;
	foreach (cell, profile->markers)
		if (strlen(lfirst(cell)) == len && memcmp(lfirst(cell), text, len) == 0)
			return true;
	if (list_length(profile->markers) == MOST_MARKERS)
		return false;
	profile->markers = lappend(profile->markers, pnstrdup(text, len));
	return true;
}

/* Returns the first row from this one on whose value needs a closer look. */
static int
admit_run(SfProfile *profile, const SfFields *fields, int row, int nrows)
{
	if (profile->kind == SF_VALUE_NUMBER)
		return sf_admit_numbers(&profile->number, fields, row, nrows);
	if (profile->kind == SF_VALUE_BOOLEAN)
		return sf_admit_booleans(&profile->boolean, fields, row, nrows);
	if (profile->kind == SF_VALUE_DATE)
		row = sf_admit_dates(&profile->date, fields, row, nrows);
	for (; row < nrows; row++)
	{
		SfTimestamp time = {0};

		if (fields->state[row] == 0 &&
			(profile->kind != SF_VALUE_TIME || fields->len[row] != strlen("HH:MI:SS") ||
			 !sf_parse_time(fields->text[row], fields->text[row] + fields->len[row], &time) ||
			 time.zone != SF_ZONE_NONE))
			break;
	}
	return row;
}

/* Checks a column's fields in the reader's batch, from a row on. A declared one stays as it is. */
void
sf_profile_fields(const SfGuess *guess, SfProfile *profile, SfReader *reader,
				  const SfFields *fields, int row)
{
	int nrows = reader->nrows;

	for (; (row = admit_run(profile, fields, row, nrows)) < nrows; row++)
	{
		const char *text = fields->text[row];
		uint32 len = fields->len[row];

		if (admit_value(profile, text, len) ||
			(guess->is_for_load && is_declared_nan(profile, text, len)) ||
			admit_marker(profile, reader, text, len) || OidIsValid(profile->declared))
			continue;
		profile->kind = SF_VALUE_TEXT;
		profile->misfit = sf_excerpt(text, len);
		profile->misfit_place = sf_place(guess, sf_reader_line(reader, row));
		return;
	}
}
