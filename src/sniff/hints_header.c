/*
 * hints_header.c
 *		Hints for a header that was read as data, or lacks a name.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/varlena.h"

#include "common/printable.h"
#include "format/words.h"
#include "sniff/hints.h"

/* Longer names are not compared for likeness. */
#define MAX_NAME_LEN 100

/* Would header 'names' take this field for the column? */
static bool
is_name_of(const char *field, const SfColumnOptions *column)
{
	return column->source == SF_SOURCE_FIELD &&
		   sf_has_same_words(field, strlen(field), column->header_name);
}

/* How many fields have a column's name. */
static int
count_name(const SfSampleFields *fields, const SfColumnOptions *column)
{
	int count = 0;

	CHECK_FOR_INTERRUPTS();
	for (uint32 i = 0; i < fields->count; i++)
		count += is_name_of(fields->values[i], column);
	return count;
}

/* How many required columns a line does not name. With no fields, that is all of them. */
static int
count_missing(const SfOptions *options, const SfSampleFields *fields)
{
	int missing = 0;

	for (int i = 0; i < options->ncolumns; i++)
		missing += options->columns[i].source == SF_SOURCE_FIELD && !options->columns[i].optional &&
				   count_name(fields, &options->columns[i]) == 0;
	return missing;
}

/* The first trial under which a line names every required column, or NULL. */
static const SfTrial *
find_naming_trial(const SfHintSample *sample, int line, const List *trials)
{
	for (int i = 0; i < list_length(trials); i++)
	{
		const SfTrial *trial = list_nth(trials, i);
		SfSampleFields fields = sf_sample_fields(sample, line, &trial->dialect);

		if (count_missing(sample->reader->options, &fields) == 0)
			return trial;
	}
	return NULL;
}

/* Tells how to read a header that stands on a line. */
static const char *
describe_header(const SfOptions *options, const SfTrial *trial, int64 line, int nrequired)
{
	List *settings = list_copy(trial->settings);

	if (line - 1 - options->skip >= (nrequired >= 2 ? SF_MAX_TITLE_LINES : 1))
		settings = lappend(settings, psprintf("skip '%lld'", (long long) line - 1));
	if (options->header != SF_HEADER_NAMES)
		settings = lappend(settings, "header 'names'");
	if (settings == NIL)
		return NULL;
	return psprintf("Line %lld has the columns' names. Set %s.", (long long) line,
					sf_list_settings(settings));
}

/* The hint for a bad record that is a header, or stands above one. */
const char *
sf_unread_header_hint(const SfHintSample *sample)
{
	const SfOptions *options = sample->reader->options;
	bool has_header = options->header != SF_HEADER_SKIP || options->header_count > 0;
	int nrequired = count_missing(options, &(SfSampleFields){0});
	List *trials = sf_trials(sample->reader);

	for (int i = 0; nrequired > 0 && i < (sample->at_start ? sample->nlines : 1); i++)
	{
		const SfTrial *trial = find_naming_trial(sample, i, trials);
		int64 line = sample->lines[i].number;

		if (trial == NULL)
			continue;
		if (sample->at_start || (!has_header && line <= SF_MAX_TITLE_LINES))
			return describe_header(options, trial, line, nrequired);
		return "The header is repeated here. To drop such records, set on_error 'ignore'.";
	}
	return NULL;
}

/* A name in lower case, with only its letters and digits. */
static char *
bare_name(const char *name)
{
	char *bare = palloc0(strlen(name) + 1);

	for (char *out = bare; *name != '\0'; name++)
		if (IS_HIGHBIT_SET(*name) || isalnum((unsigned char) *name))
			*out++ = (char) pg_ascii_tolower(*name);
	return bare;
}

/* How unlike two names are; PG_INT32_MAX if they are too unlike to be meant for each other. */
static int
name_distance(const char *field, const char *wanted)
{
	const char *a = bare_name(field);
	const char *b = bare_name(wanted);
	int a_len = (int) strlen(a);
	int b_len = (int) strlen(b);
	int distance;

	if (a_len == 0 || b_len == 0 || Max(a_len, b_len) > MAX_NAME_LEN)
		return PG_INT32_MAX;
	distance = varstr_levenshtein(a, a_len, b, b_len, 1, 1, 1, true);

	/* The second test is for a name whose letters are all in the other, as qty's in quantity. */
	if (distance * 5 <= Max(a_len, b_len) * 2 ||
		(distance == abs(a_len - b_len) && Min(a_len, b_len) >= 2))
		return distance;
	return PG_INT32_MAX;
}

/* Of the fields that no column takes, the one most like a name; or NULL. */
static const char *
nearest_name(const SfOptions *options, const SfSampleFields *fields, const char *wanted)
{
	const char *nearest = NULL;
	int least = PG_INT32_MAX;

	for (uint32 i = 0; i < fields->count; i++)
	{
		const char *name = sf_printable(sf_trimmed(fields->values[i]));
		int distance = name_distance(name, wanted);

		for (int column = 0; column < options->ncolumns && distance < least; column++)
			if (is_name_of(name, &options->columns[column]))
				distance = PG_INT32_MAX;
		if (distance < least)
		{
			nearest = name;
			least = distance;
		}
	}
	return nearest;
}

/* The fields of the first line, split so that it names most columns, or else has most fields. */
static SfSampleFields
likeliest_names(const SfHintSample *sample)
{
	const SfOptions *options = sample->reader->options;
	List *trials = sf_trials(sample->reader);
	SfSampleFields best = {0};
	int fewest = PG_INT32_MAX;

	for (int i = 0; i < list_length(trials); i++)
	{
		const SfDialect *dialect = &((SfTrial *) list_nth(trials, i))->dialect;
		SfSampleFields fields = sf_sample_fields(sample, 0, dialect);
		int missing = count_missing(options, &fields);

		if ((i == 0 || dialect->delimiter[0] != ' ') &&
			(missing < fewest || (missing == fewest && best.count <= 1)))
		{
			best = fields;
			fewest = missing;
		}
	}
	return best;
}

/* The hint for a column whose name is not in the header, or is there twice. */
const char *
sf_missing_name_hint(const SfHintSample *sample, int column)
{
	const SfOptions *options = sample->reader->options;
	const SfColumnOptions *wanting = &options->columns[column];
	SfSampleFields fields = likeliest_names(sample);
	const char *nearest = nearest_name(options, &fields, wanting->header_name);

	if (count_name(&fields, wanting) > 1)
		return "To take the columns by position, set header 'true'.";
	if (count_name(&fields, wanting) == 1)
		return NULL;
	if (nearest != NULL)
		return psprintf("The header has a similar name. Set %s on column \"%s\".",
						sf_setting("header_name", nearest), wanting->name);
	if (count_missing(options, &fields) == count_missing(options, &(SfSampleFields){0}))
		return "No column's name is there. If the file has no header, set header 'false'. If it "
			   "has other names, set header_name on the columns.";
	return NULL;
}
